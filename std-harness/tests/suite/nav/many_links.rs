//! Navmeshes with many links, whose ends are looked up by tile and by polygon.

use fastrand::Rng;
use trailcast::{FloodQuery, Link, NavMesh, NavMeshSize, TileCoord, TileSet, Vec3};
use trailcast_std::LoadedNavMesh;

use crate::support::*;

fn unloaded(set: &TileSet<Vec<u8>>, links: usize) -> LoadedNavMesh {
    let size = NavMeshSize::of(set).with_links(links);
    NavMesh::with_tile_set(set.clone(), &size, vec![0xa5; size.storage_bytes()]).unwrap()
}

#[test]
fn ends_of_any_reach_follow_the_tiles_as_a_new_link_s_would() {
    const LINKS: u32 = 150;
    let set = bake(&floor([-30.0, 30.0], 0.0, [-20.0, 20.0]), &person_settings());
    let coords: Vec<TileCoord> = set.coords().collect();
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let mut navmesh = unloaded(&set, LINKS as usize + 1);
        for _ in 0..40 {
            for _ in 0..10 {
                let id = rng.u32(..LINKS);
                let [start, end] = [(); 2].map(|()| Vec3 { y: 0.0, ..random::point(rng, 40.0) });
                let radius = [0.1, 0.5, 4.0, 15.0, 1e6][rng.usize(..5)];
                if navmesh.remove_link(id).is_none() || rng.bool() {
                    navmesh.add_link(&Link::two_way(id, start, end, radius)).unwrap();
                }
                let coord = coords[rng.usize(..coords.len())];
                if rng.u8(..8) == 0 {
                    navmesh.remove_tile(coord);
                } else {
                    navmesh.load_tile(coord).unwrap();
                }
            }
            for mut link in navmesh.links().collect::<Vec<_>>() {
                let kept = navmesh.link_ends(std::mem::replace(&mut link.id, LINKS));
                navmesh.add_link(&link).unwrap();
                assert_eq!(kept, navmesh.link_ends(LINKS), "seed {seed}: {link:?}");
                navmesh.remove_link(LINKS).unwrap();
            }
        }
        assert!(
            navmesh.links().filter(|link| navmesh.link_ends(link.id)[0].is_some()).count() > 30
        );
    }
}

#[test]
fn a_polygon_s_links_are_met_in_order_of_id_however_they_were_added() {
    let set = bake(&floor([1.0, 5.0], 0.0, [1.0, 5.0]), &person_settings());
    let mut ids: Vec<u32> = (0..500).map(|id| id * 7).collect();
    Rng::with_seed(1).shuffle(&mut ids);
    let mut navmesh = unloaded(&set, ids.len());
    for (count, &id) in ids.iter().enumerate() {
        navmesh.add_link(&Link::one_way(id, [3., 0., 3.], [3.1, 0., 3.], 0.5)).unwrap();
        if count % 200 == 100 {
            navmesh.load_all().unwrap();
        }
    }
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let start = navigator.snap_point([3., 0., 3.]).unwrap().unwrap();
    let flood = navigator.flood(&FloodQuery::new(&start), &mut scratch).unwrap();
    let met = flood.explored().nodes().filter_map(|node| Some(node.ground.link()?.id));
    assert!(met.eq((0..500).map(|id| id * 7)));
}
