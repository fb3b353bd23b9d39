//! Off-mesh links, islands, and pruning a navmesh to its reachable polygons.

use fastrand::Rng;
use trailcast::{
    Area, AreaFilter, Buffer, Error, FloodQuery, Link, Markers, NavMesh, NavMeshSize, PathQuery,
    PathStatus, Tile, TileCoord, TileSet, Vec3, WaypointKind,
};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

use crate::support::*;

const NEAR: [f32; 3] = [3.0, 0.0, 3.0];
const FAR: [f32; 3] = [35.0, 0.0, 3.0];
const NEAR_TILE: TileCoord = TileCoord::new(0, 0);
const FAR_TILE: TileCoord = TileCoord::new(5, 0);

fn two_platforms() -> TileSet<Vec<u8>> {
    let mut settings = person_settings();
    settings.min_region_cells = 0;
    bake(&[1.0, 33.0].map(|x| floor([x, x + 4.0], 0.0, [1.0, 5.0])).concat(), &settings)
}

/// A navmesh over `set`, with slots for `links` links and no tile loaded.
fn unloaded(set: TileSet<Vec<u8>>, links: usize) -> LoadedNavMesh {
    let size = NavMeshSize::of(&set).with_links(links);
    NavMesh::with_tile_set(set, &size, vec![0xa5; size.storage_bytes()]).unwrap()
}

fn with_links(set: &TileSet<Vec<u8>>, links: &[Link]) -> Result<TileSet<Vec<u8>>, Error> {
    let tiles: Vec<Tile<'_>> = set.tiles().map(Result::unwrap).collect();
    TileSet::write(set.grid(), &tiles, links, vec![0xa5; TileSet::storage_bytes(&tiles, links)])
}

/// A random level, and links between random points near its ground.
fn linked_level(rng: &mut Rng) -> (TileSet<Vec<u8>>, Vec<Link>) {
    let set = bake(&random::level(rng), &random::settings(rng));
    let plain = load_all(set.clone()).unwrap();
    let mut link = |id| {
        let [Some(start), Some(end)] =
            [(); 2].map(|()| plain.navigator().random_point(rng.u64(..)))
        else {
            return None;
        };
        let mut link =
            Link::one_way(id, start.position + random::point(rng, 0.4), end.position, 0.5);
        link.is_two_way = rng.bool();
        Some(link)
    };
    (set, (0..6).filter_map(&mut link).collect())
}

#[test]
fn a_one_way_link_works_whenever_both_its_tiles_are_loaded() {
    let link = Link::one_way(9, NEAR, FAR, 0.5);
    for order in permutations(&[Some(NEAR_TILE), Some(FAR_TILE), None]) {
        let mut navmesh = unloaded(two_platforms(), 1);
        for step in order {
            step.map_or_else(|| navmesh.add_link(&link), |_| Ok(())).unwrap();
            step.into_iter().for_each(|tile| assert_eq!(navmesh.load_tile(tile), Ok(true)));
        }
        let statuses = |navmesh: &LoadedNavMesh| {
            [find_path(navmesh, NEAR, FAR).status, find_path(navmesh, FAR, NEAR).status]
        };
        assert_eq!(statuses(&navmesh), [PathStatus::Complete, PathStatus::Unreachable]);
        assert_eq!(find_path(&navmesh, NEAR, FAR).points, [NEAR, FAR].map(Vec3::from));
        let old = navmesh.nearest(FAR, [1.0; 3]).unwrap().unwrap().polygon;
        navmesh.remove_tile(FAR_TILE);
        assert_eq!(statuses(&navmesh), [PathStatus::TileNotLoaded; 2]);
        assert_eq!(navmesh.link_ends(9).map(|end| end.is_some()), [true, false]);
        navmesh.load_tile(FAR_TILE).unwrap();
        assert_eq!(statuses(&navmesh), [PathStatus::Complete, PathStatus::Unreachable]);
        assert_eq!(navmesh.polygon(old).unwrap_err(), Error::StaleHandle);
    }
}

#[test]
fn waypoints_name_the_link_that_is_taken_which_is_the_cheapest_open_one() {
    let mut navmesh = unloaded(two_platforms(), 2);
    navmesh.load_all().unwrap();
    // Link 1 starts and ends beside the navmesh. The path over link 2 is 0.25 m longer.
    let slow = Area::new(3).unwrap();
    navmesh
        .add_link(&Link::two_way(1, [33.0, 0.0, 2.0], [5.0, 0.3, 2.0], 0.7).with_area(slow))
        .unwrap();
    navmesh
        .add_link(&Link::one_way(2, [4.0, 0.0, 4.0], [34.0, 0.0, 4.0], 0.0).with_flags(2))
        .unwrap();
    let ends = ([2.0, 0.0, 2.0], [36.0, 0.0, 2.0]);
    let waypoints = waypoints_with(&navmesh, &(), Markers::None, ends.0, ends.1);
    assert_eq!(
        waypoints
            .iter()
            .map(|waypoint| (
                waypoint.kind,
                (waypoint.position.x * 10.0).round() / 10.0,
                waypoint.area
            ))
            .collect::<Vec<_>>(),
        [
            (WaypointKind::Start, 2.0, Area::GROUND),
            (WaypointKind::LinkStart(1), 4.4, slow),
            (WaypointKind::LinkEnd(1), 33.6, Area::GROUND),
            (WaypointKind::End, 36.0, Area::GROUND)
        ]
    );
    assert_eq!(navmesh.navigator().ground(waypoints[1].polygon).unwrap().link(), navmesh.link(1));
    let taken = |navmesh: &LoadedNavMesh, filter: AreaFilter| {
        waypoints_with(navmesh, &filter, Markers::None, ends.0, ends.1)[1].kind
    };
    let expensive = AreaFilter::new().with_cost(slow, 1.1).unwrap();
    assert_eq!(
        [taken(&navmesh, expensive.clone()), taken(&navmesh, expensive.excluding(2))],
        [2, 1].map(WaypointKind::LinkStart)
    );
    assert!(navmesh.set_link_flags(1, 0) && !navmesh.set_link_flags(3, 0));
    assert_eq!(taken(&navmesh, AreaFilter::new()), WaypointKind::LinkStart(2));
    assert_eq!(navmesh.remove_link(2).map(|link| link.flags), Some(2));
    assert_eq!(
        (find_path(&navmesh, ends.0, ends.1).status, navmesh.remove_link(2)),
        (PathStatus::Unreachable, None)
    );
    assert!(!navmesh.navigator().can_enter(waypoints[1].polygon));
}

#[test]
fn invalid_duplicate_and_surplus_links_are_refused() {
    let mut navmesh = unloaded(two_platforms(), 1);
    let link = Link::one_way(1, NEAR, FAR, 0.5);
    for invalid in [
        Link::one_way(1, [f32::NAN; 3], FAR, 0.5),
        Link::one_way(1, NEAR, FAR, -1.0),
        link.with_area(Area::BLOCKED),
    ] {
        assert!(matches!(navmesh.add_link(&invalid), Err(Error::Invalid { .. })));
        assert!(matches!(with_links(&two_platforms(), &[invalid]), Err(Error::Invalid { .. })));
    }
    navmesh.add_link(&link).unwrap();
    assert_eq!(
        [navmesh.add_link(&link).err(), with_links(&two_platforms(), &[link; 2]).err()],
        [Some(Error::DuplicateId(1)); 2]
    );
    assert_eq!(
        navmesh.add_link(&Link::two_way(2, NEAR, FAR, 1e9)),
        Err(Error::Full { buffer: Buffer::Links, had: 1, needed: 2 })
    );
    assert_eq!(navmesh.links().collect::<Vec<_>>(), [link]);
}

#[test]
fn islands_refuse_without_a_search_but_only_what_no_loading_can_join() {
    let ground = [
        floor([0.0, 19.0], 0.0, [0.0, 6.0]),
        floor([1.0, 5.0], 5.0, [1.0, 5.0]),
        floor([33.0, 37.0], 0.0, [1.0, 5.0]),
    ];
    let mut navmesh = unloaded(bake(&ground.concat(), &person_settings()), 1);
    navmesh.load_all().unwrap();
    let roof = [3.0, 5.0, 3.0];
    let east = [18.0, 0.0, 3.0];
    let search = |navmesh: &LoadedNavMesh, to: [f32; 3]| {
        let mut scratch = vec![0; PathQuery::scratch_bytes(99)];
        let route =
            navmesh.navigator().find_route(&PathQuery::new(NEAR, to), &mut scratch).unwrap();
        (route.status, route.nodes > 0)
    };
    assert_eq!(
        [roof, east].map(|to| search(&navmesh, to)),
        [(PathStatus::Unreachable, false), (PathStatus::Complete, true)]
    );

    // While islands are stale, each query searches, and can't rule out a path by the missing tile.
    navmesh.remove_tile(TileCoord::new(1, 0));
    assert_eq!([roof, east].map(|to| search(&navmesh, to)), [(PathStatus::TileNotLoaded, true); 2]);
    let steps = std::iter::repeat_with(|| navmesh.update_islands(1).unwrap())
        .take_while(|is_done| !is_done)
        .count();
    assert!(steps > 5 && navmesh.has_islands());
    assert_eq!(
        [roof, east].map(|to| search(&navmesh, to)),
        [(PathStatus::Unreachable, false), (PathStatus::TileNotLoaded, true)]
    );

    // A link from the roof to a missing tile may lead anywhere.
    navmesh.add_link(&Link::two_way(0, roof, FAR, 0.5)).unwrap();
    navmesh.remove_tile(FAR_TILE);
    navmesh.update_islands(u32::MAX).unwrap();
    assert_eq!(search(&navmesh, roof), (PathStatus::TileNotLoaded, true));

    let size = NavMeshSize::of(&two_platforms()).with_islands(1);
    let mut one_island =
        NavMesh::with_tile_set(two_platforms(), &size, vec![0; size.storage_bytes()]).unwrap();
    one_island.load_all().unwrap();
    assert!(matches!(
        one_island.update_islands(99),
        Err(Error::Full { buffer: Buffer::Islands, had: 1, .. })
    ));
    assert_eq!(search(&one_island, FAR), (PathStatus::Unreachable, true));
}

#[test]
fn the_order_of_tiles_and_links_does_not_affect_paths_and_islands_agree_with_floods() {
    let mut links_reached = 0;
    for mut rng in seeds(25).map(Rng::with_seed) {
        let (set, mut links) = linked_level(&mut rng);
        let stored = with_links(&set, &links).unwrap();
        rng.shuffle(&mut links);
        assert_eq!(with_links(&set, &links).unwrap().as_bytes(), stored.as_bytes());
        let mut coords: Vec<_> = set.coords().collect();
        let mut shuffled = unloaded(set, 6);
        for round in 0..3 {
            rng.shuffle(&mut coords);
            coords.iter().for_each(|&tile| {
                _ = if round == 2 || rng.bool() {
                    shuffled.load_tile(tile).unwrap()
                } else {
                    shuffled.remove_tile(tile)
                }
            });
            links.iter().skip(2 * round).take(2).for_each(|link| shuffled.add_link(link).unwrap());
        }
        shuffled.update_islands(u32::MAX).unwrap();

        let navmesh = load_all(stored).unwrap();
        let mut scratch = vec![0; PathQuery::scratch_bytes(4096)];
        let navigator = navmesh.navigator();
        for _ in 0..30 {
            let [Some(from), Some(to)] = [(); 2]
                .map(|()| navigator.nearest(random::point(&mut rng, 6.0), [9.0; 3]).unwrap())
            else {
                break;
            };
            let expected = find_path(&navmesh, from.position, to.position);
            assert_eq!(find_path(&shuffled, from.position, to.position), expected);
            let [from, to] = [from, to]
                .map(|end| navigator.nearest(end.position, [1.8, 3.6, 1.8]).unwrap().unwrap());
            let flood = navigator.flood(&FloodQuery::new(&from), &mut scratch).unwrap();
            assert_eq!(
                flood.cost_to(&to).unwrap().is_some(),
                expected.status == PathStatus::Complete
            );
            let on_ground = flood.reached().filter(|reached| !reached.polygon.is_link());
            assert!(
                on_ground
                    .map(|reached| navmesh.island(reached.polygon))
                    .all(|island| island.is_some() && island == navmesh.island(from.polygon))
            );
            links_reached += flood.reached().filter(|reached| reached.polygon.is_link()).count();
        }
    }
    assert!(links_reached > 1000);
}

#[test]
fn keeping_what_is_reachable_leaves_just_what_a_flood_finds_and_the_same_paths() {
    let mut dropped = 0;
    for mut rng in seeds(25).map(Rng::with_seed) {
        let (set, links) = linked_level(&mut rng);
        let whole = load_all(with_links(&set, &links[..links.len() / 3]).unwrap()).unwrap();
        let navigator = whole.navigator();
        let mut scratch = vec![0xa5; PathQuery::scratch_bytes(4096)];
        let Some(from) = navigator.random_point(0) else { continue };
        let mut reachable_scratch = vec![0xa5; navigator.reachable_scratch_bytes()];
        let kept = navigator
            .write_reachable(
                &[from],
                vec![0xa5; navigator.reachable_storage_bytes()],
                &mut reachable_scratch,
            )
            .unwrap();
        kept.tiles().for_each(|tile| tile.unwrap().validate().unwrap());
        let kept = load_all(kept).unwrap();

        let flood = navigator.flood(&FloodQuery::new(&from), &mut scratch).unwrap();
        let reached: Vec<_> = flood.reached().map(|reached| reached.polygon).collect();
        let surfaces = |navmesh: &LoadedNavMesh, polygons: Vec<_>| -> Vec<Vec<[Vec3; 3]>> {
            polygons
                .into_iter()
                .map(|polygon| navmesh.polygon(polygon).unwrap().surface().collect())
                .collect()
        };
        let expected =
            all_polygons(&whole).into_iter().filter(|polygon| reached.contains(polygon)).collect();
        assert_eq!(surfaces(&kept, all_polygons(&kept)), surfaces(&whole, expected));
        dropped += all_polygons(&whole).len() - all_polygons(&kept).len();
        for to in (0..20).map(|seed| kept.navigator().random_point(seed).unwrap().position) {
            assert_eq!(find_path(&kept, from.position, to), find_path(&whole, from.position, to));
        }
    }
    assert!(dropped > 300);

    let mut half =
        load_all(bake(&floor([0.0, 12.0], 0.0, [0.0, 6.0]), &person_settings())).unwrap();
    half.remove_tile(TileCoord::new(1, 0));
    let navigator = half.navigator();
    let from = half.nearest(NEAR, [1.0; 3]).unwrap().unwrap();
    assert!(matches!(
        navigator.write_reachable(&[from], vec![0; 9999], &mut vec![0; 999]),
        Err(Error::Invalid { .. })
    ));
    assert!(matches!(
        navigator.write_reachable(&[from], vec![0; 9999], &mut []),
        Err(Error::Full { buffer: Buffer::SearchScratch, .. })
    ));
    assert!(matches!(
        navigator.write_reachable(&[from], vec![0; 99], &mut vec![0; 999]),
        Err(Error::Full { buffer: Buffer::TileSet, .. })
    ));
}
