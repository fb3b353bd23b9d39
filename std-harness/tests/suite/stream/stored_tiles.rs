//! Streaming tiles that were baked earlier, with a baker and without.

use trailcast::{
    Aabb, Buffer, Error, Focus, Geometry, NavMesh, NavMeshSize, PathStatus, Scene, Shape, Tile,
    TileCoord, TileSet, Vec3,
};

use crate::support::{
    streaming::{StreamedNavMesh, cylinder_obstacle, empty_navmesh, floor_scene, streamer},
    *,
};

#[test]
fn stored_tiles_are_used_in_place_until_something_changes_them() {
    let mut scene = floor_scene();
    let set = bake_within(&scene, &scene.bounds(), &person_settings());
    let size = NavMeshSize::new(30, 99_999);
    let navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    let mut streamed = StreamedNavMesh {
        navmesh,
        streamer: streamer(&person_settings(), 30, 1),
        foci: vec![Focus::new([16.0, 0.0, 16.0], 9.0)],
    };
    let summary = |streamed: &mut StreamedNavMesh<_>, scene: &Scene<_>| {
        (
            streamed.settle(scene),
            streamed.navmesh.usage().tile_bytes.used > 0,
            height(&streamed.navmesh, [16.0, 0.0, 16.0]).is_some(),
        )
    };
    assert_eq!(summary(&mut streamed, &scene), (0, false, true));
    let handle = streamed.streamer.add_obstacle(cylinder_obstacle(16.0, 16.0, 1.0)).unwrap();
    assert_eq!(summary(&mut streamed, &scene), (1, true, false));
    streamed.streamer.remove_obstacle(handle).unwrap();
    assert_eq!(summary(&mut streamed, &scene), (0, false, true));

    // The edit is made while its tile isn't loaded.
    scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0; 3])).at([48.0, 1.0, 48.0])).unwrap();
    assert_eq!(summary(&mut streamed, &scene), (0, false, true));
    streamed.foci[0] = Focus::new([48.0, 0.0, 48.0], 1.0);
    assert_eq!((streamed.settle(&scene), height(&streamed.navmesh, [48.0, 0.0, 48.0])), (1, None));
}

#[test]
fn a_set_is_not_trusted_where_the_world_has_changed_and_no_stale_tile_stays_loaded() {
    let pads = [floor([0.0, 6.0], 0.0, [0.0, 6.0]), floor([20.0, 25.0], 0.0, [0.0, 6.0])].concat();
    let set = bake(&pads, &person_settings());
    let size = NavMeshSize::of(&set);
    let mut navmesh =
        NavMesh::with_tile_set(set.clone(), &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    let mut streamed = StreamedNavMesh {
        navmesh,
        streamer: streamer(&person_settings(), 9, 1),
        foci: vec![Focus::over(bounds(&pads))],
    };
    // An obstacle in the void has nothing to cut.
    streamed.streamer.add_obstacle(cylinder_obstacle(9.6, 3.2, 0.5)).unwrap();
    assert_eq!(streamed.settle(&pads[..]), 0);

    let size = NavMeshSize::new(9, 9999);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    let mut streamed = StreamedNavMesh {
        navmesh,
        streamer: streamer(&person_settings(), 9, 1),
        foci: vec![Focus::new([3.0, 0.0, 3.0], 1.0)],
    };
    streamed.settle(&pads[..]);
    assert_eq!(streamed.navmesh.coords().collect::<Vec<_>>(), [TileCoord::new(0, 0)]);
    let bridge = floor([6.0, 20.0], 0.0, [0.0, 6.0]);
    streamed.streamer.invalidate(&bounds(&bridge));
    streamed.foci.push(Focus::new([22.0, 0.0, 3.0], 1.0));
    for status in [PathStatus::TileNotLoaded, PathStatus::Complete] {
        streamed.settle(&[&pads[..], &bridge].concat()[..]);
        assert_eq!(find_path(&streamed.navmesh, [3.0, 0.0, 3.0], [22.0, 0.0, 3.0]).status, status);
        streamed.foci.push(Focus::over(bounds(&bridge)));
    }
}

#[test]
fn stored_tiles_stream_with_no_baker_from_a_set_or_from_the_caller() {
    let set = bake_within(&floor_scene(), &floor_scene().bounds(), &person_settings());
    let at = |x: f32| [Focus::new([x, 0.0, 30.0], 7.0)];
    let size = NavMeshSize::new(Focus::most_tiles(7.0, set.grid().tile_size()), 0);
    let mut in_place = NavMesh::with_tile_set(
        TileSet::from_bytes(set.as_bytes()).unwrap(),
        &size,
        vec![0; size.storage_bytes()],
    )
    .unwrap();
    let mut copied = empty_navmesh(&person_settings(), 16, 99_999);
    copied.set_extent(set.grid().tiles_in(&Aabb::new([1.0; 3], [63.0; 3])));
    assert_eq!(
        (in_place.load_around(&at(30.0), 1), in_place.coords().collect::<Vec<_>>()),
        (Ok(false), vec![TileCoord::new(4, 4)])
    );
    for x in (8..56_u8).map(f32::from) {
        while !in_place.load_around(&at(x), 2).unwrap() {}
        copied.unload_unwanted(&at(x)).unwrap();
        while let Some(tile) = copied.next_wanted(&at(x)).unwrap() {
            copied
                .add_tile(&Tile::from_bytes(set.tile(tile).unwrap().unwrap().as_bytes()).unwrap())
                .unwrap();
        }
        let ends = ([x - 6.9, 0.0, 23.1], [x + 6.9, 0.0, 36.9]);
        assert_eq!(
            [
                find_path(&in_place, ends.0, ends.1).points.len(),
                find_path(&copied, ends.0, ends.1).points.len()
            ],
            [2; 2]
        );
    }
    assert!(in_place.coords().all(|coord| coord != TileCoord::new(4, 4)));
    assert!(matches!(
        in_place.load_around(&[Focus::new(Vec3::ZERO, 1e9)], 99),
        Err(Error::Full { buffer: Buffer::Tiles, .. })
    ));
    assert!(matches!(copied.load_around(&at(9.0), 1), Err(Error::Invalid { .. })));
}

#[test]
fn spare_tile_bytes_let_stored_tiles_be_rebaked_round_an_obstacle() {
    let scene = floor_scene();
    let focus = Focus::new([30.0, 0.0, 30.0], 7.0);
    let set = bake_within(&scene, &scene.bounds(), &person_settings());
    let size = NavMeshSize::of(&set).and_tiles(0, 4 * person_settings().tile_bytes(1));
    let navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    let mut streamed = StreamedNavMesh {
        navmesh,
        streamer: streamer(&person_settings(), 16, 1),
        foci: vec![focus],
    };
    streamed.streamer.add_obstacle(cylinder_obstacle(32.0, 32.0, 1.0)).unwrap();
    assert_eq!(streamed.settle(&scene), 4);
    assert!(
        height(&streamed.navmesh, [32.0, 0.0, 32.0]).is_none() && streamed.navmesh.has_islands()
    );
}
