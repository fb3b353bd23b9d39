//! The tile, link, flag and island tables, against plain models.

use std::{
    collections::{BTreeMap, BTreeSet},
    vec,
    vec::Vec,
};

use super::{LoadedTiles, PolygonIndex};
use crate::{
    DEFAULT_FLAGS, Error, Link, TileCoord, TileRange,
    nav::tests::{TestNavMesh, floors, point_at, rng, square},
    tile::Side,
};

/// Loads and removes tiles at random, and calls `check` with those that should then be loaded.
fn churn(navmesh: &mut TestNavMesh, mut check: impl FnMut(&mut TestNavMesh, &BTreeSet<TileCoord>)) {
    let all: Vec<_> = navmesh.coords().collect();
    let mut loaded: BTreeSet<_> = all.iter().copied().collect();
    let mut below = rng(1);
    for _ in 0..200 {
        let coord = *all.get(below(all.len())).unwrap();
        if below(3) == 0 {
            assert_eq!(navmesh.remove_tile(coord), loaded.remove(&coord));
        } else {
            assert!(navmesh.load_tile(coord).unwrap());
            loaded.insert(coord);
        }
        check(navmesh, &loaded);
    }
}

fn polygon_indices(tiles: &LoadedTiles<'_>) -> Vec<PolygonIndex> {
    tiles.order().iter().flat_map(|&slot| tiles.polygons_in(slot)).map(|view| view.index).collect()
}

#[test]
fn the_tile_table_lists_and_finds_what_a_sorted_set_does() {
    let range = TileRange::of(TileCoord::new(1, 2)).grown(1);
    churn(&mut square(), |navmesh, loaded| {
        assert!(navmesh.coords().eq(loaded.iter().copied()));
        assert_eq!(navmesh.polygon_count(), navmesh.polygons().count());
        let tiles = navmesh.loaded_tiles();
        let coord_in = |slot| tiles.slot(slot).map(|slot| slot.coord);
        let in_range = loaded.iter().copied().filter(|&coord| range.contains(coord));
        assert!(tiles.slots_in(range).filter_map(coord_in).eq(in_range));
        for &coord in loaded {
            let slot = tiles.slot(tiles.find(coord).unwrap()).unwrap();
            let expected = Side::ALL.map(|side| loaded.get(&coord.neighbor(side)).copied());
            assert_eq!(slot.neighbors.map(coord_in), expected);
        }
    });
}

#[test]
fn a_reference_goes_stale_only_when_its_own_tile_is_replaced() {
    let mut navmesh = square();
    let replaced = point_at(&navmesh, 2., 2.);
    let kept = point_at(&navmesh, 18., 18.);
    navmesh.load_tile(navmesh.grid().tile_at(replaced)).unwrap();
    assert_eq!(navmesh.polygon(replaced.polygon).err(), Some(Error::StaleHandle));
    assert!(navmesh.polygon(kept.polygon).is_ok());
    assert_eq!(point_at(&navmesh, 2., 2.).polygon.index, replaced.polygon.index);
}

#[test]
fn a_portal_is_the_same_segment_from_both_sides() {
    let navmesh = floors(&[[0., 0., 20., 4.], [16., 4., 20., 20.]]);
    let tiles = navmesh.loaded_tiles();
    let mut border_portals = 0;
    for index in polygon_indices(&tiles) {
        tiles.for_each_portal(&tiles.polygon(index).unwrap(), |portal| {
            let [left, right] =
                tiles.portal_between(&tiles.polygon(portal.into).unwrap(), index).unwrap();
            let offset = tiles.tile_offset(portal.into, index);
            assert_eq!([right, left].map(|end| end.to_vec2() + offset), portal.ends_2d());
            border_portals += usize::from(portal.into.slot() != index.slot());
        });
    }
    assert!(border_portals > 0);
}

#[test]
fn flags_read_back_as_from_a_map_until_the_tag_slots_run_out() {
    let mut navmesh = square();
    let capacity = navmesh.usage().tags.capacity;
    let mut model = BTreeMap::new();
    let mut below = rng(2);
    let mut refusals = 0;
    for _ in 0..500 {
        let tag = below(30) as u32;
        let flags = below(4) as u32;
        let mut wanted = model.clone();
        wanted.insert(tag, flags);
        let slots = wanted.iter().filter(|&(&tag, &flags)| tag != 0 && flags != DEFAULT_FLAGS);
        let fits = slots.count() <= capacity;
        assert_eq!(navmesh.set_flags(tag, flags).is_ok(), fits);
        if fits {
            model = wanted;
        } else {
            refusals += 1;
        }
        for tag in 0..30 {
            assert_eq!(navmesh.flags(tag), model.get(&tag).copied().unwrap_or(DEFAULT_FLAGS));
        }
    }
    assert!(refusals > 0);
}

#[test]
fn the_link_table_holds_what_a_map_does() {
    let mut navmesh = square();
    let mut model = BTreeMap::new();
    let mut below = rng(3);
    for _ in 0..300 {
        let id = below(16) as u32;
        if below(3) == 0 {
            assert_eq!(navmesh.remove_link(id), model.remove(&id));
        } else {
            let link = Link::one_way(id, [2. + below(16) as f32, 0., 2.], [9., 0., 17.], 0.5);
            let fits = !model.contains_key(&id) && model.len() < navmesh.usage().links.capacity;
            assert_eq!(navmesh.add_link(&link).is_ok(), fits);
            model.extend(fits.then_some((id, link)));
        }
        assert!((0..16).all(|id| navmesh.link(id) == model.get(&id).copied()));
        let tiles = navmesh.loaded_tiles();
        let attached = polygon_indices(&tiles).into_iter().flat_map(|it| tiles.links_from(it));
        assert_eq!(attached.count(), 2 * model.len());
    }
}

#[test]
fn a_link_end_is_attached_just_while_its_tile_is_loaded() {
    let mut navmesh = square();
    let [width, depth] = navmesh.grid().tile_size();
    let ends = [0.5, 1.5].map(|tiles| [tiles * width, 0., tiles * depth]);
    navmesh.add_link(&Link::two_way(7, ends[0], ends[1], 0.1)).unwrap();
    churn(&mut navmesh, |navmesh, loaded| {
        let expected = ends.map(|end| loaded.contains(&navmesh.grid().tile_at(end)));
        assert_eq!(navmesh.link_ends(7).map(|end| end.is_some()), expected);
    });
}

#[test]
fn a_link_joins_two_islands_until_it_is_removed() {
    let mut navmesh = floors(&[[0., 0., 8., 8.], [12., 0., 20., 8.]]);
    let polygons = [4., 16.].map(|x| point_at(&navmesh, x, 4.).polygon);
    let are_joined = |navmesh: &mut TestNavMesh| {
        assert!(navmesh.update_islands(u32::MAX).unwrap());
        let [first, second] = polygons.map(|polygon| navmesh.island(polygon).unwrap());
        first == second
    };
    assert!(!are_joined(&mut navmesh));
    navmesh.add_link(&Link::one_way(1, [6., 0., 4.], [14., 0., 4.], 0.5)).unwrap();
    assert!(!navmesh.has_islands() && are_joined(&mut navmesh));
    navmesh.remove_link(1);
    assert!(!are_joined(&mut navmesh));
}

#[test]
fn islands_built_in_small_steps_are_a_flood_fill_s_components() {
    let mut navmesh = floors(&[[0., 0., 3., 3.], [12., 0., 20., 8.], [0., 14., 12., 17.]]);
    churn(&mut navmesh, |navmesh, _| {
        while !navmesh.update_islands(1).unwrap() {}
        let tiles = navmesh.loaded_tiles();
        let island = |index| navmesh.island(tiles.reference(index)).unwrap();
        let all = polygon_indices(&tiles);
        for &start in &all {
            let mut component = BTreeSet::from([start]);
            let mut stack = vec![start];
            let mut meets_missing_tile = false;
            while let Some(index) = stack.pop() {
                meets_missing_tile |=
                    tiles.for_each_portal(&tiles.polygon(index).unwrap(), |portal| {
                        stack.extend(component.insert(portal.into).then_some(portal.into));
                    });
            }
            let members: BTreeSet<_> =
                all.iter().copied().filter(|&it| island(it) == island(start)).collect();
            assert_eq!(island(start) == 0, meets_missing_tile);
            assert!(meets_missing_tile || members == component);
        }
    });
}
