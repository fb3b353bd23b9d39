//! Adding and removing tiles: load order, missing tiles and stale references.

use fastrand::Rng;
use trailcast::{
    Error, FloodQuery, NavMesh, NavMeshSize, PathQuery, PathStatus, Tile, TileCoord, TileSet, Vec3,
};

use crate::support::*;

fn navmesh_sized_for(set: &TileSet<Vec<u8>>) -> NavMesh<Vec<u8>> {
    let size = NavMeshSize::new(99, set.as_bytes().len());
    NavMesh::new(set.grid(), &size, vec![0xa5; size.storage_bytes()]).unwrap()
}

#[test]
fn load_order_does_not_affect_paths() {
    let mut rng = Rng::with_seed(82);
    // The level is symmetric, so that there are ties to break.
    let pillars = (0..9_u8).map(|index| {
        [index % 3, index / 3].map(|step| [5.4, 7.4].map(|at| at + 6.4 * f32::from(step)))
    });
    let set = bake(
        &[
            floor([0.0, 25.6], 0.0, [0.0, 25.6]),
            pillars.flat_map(|[x, z]| closed_box(x, [0.0, 3.0], z)).collect(),
        ]
        .concat(),
        &person_settings(),
    );
    let mut tiles: Vec<Tile<'_>> = set.tiles().map(Result::unwrap).collect();
    let points: Vec<_> = (0..16_u8)
        .map(|index| [3.2 + 6.4 * f32::from(index % 4), 0.0, 3.2 + 6.4 * f32::from(index / 4)])
        .collect();
    let all_routes = |navmesh: &NavMesh<Vec<u8>>| {
        points
            .iter()
            .flat_map(|&from| points.iter().map(move |&to| find_path(navmesh, from, to)))
            .collect::<Vec<_>>()
    };

    let mut navmesh = navmesh_sized_for(&set);
    tiles.iter().for_each(|tile| navmesh.add_tile(tile).unwrap());
    let expected = all_routes(&navmesh);
    for _ in 0..8 {
        rng.shuffle(&mut tiles);
        tiles[..9].iter().for_each(|tile| assert!(navmesh.remove_tile(tile.coord())));
        rng.shuffle(&mut tiles);
        tiles.iter().for_each(|tile| navmesh.add_tile(tile).unwrap());
        assert_eq!(all_routes(&navmesh), expected);
    }
}

#[test]
fn a_missing_tile_is_told_from_an_empty_one() {
    let triangles = floor([0.0, 19.0], 0.0, [0.0, 6.0]);
    let set = bake(&triangles, &person_settings());
    let middle = TileCoord::new(1, 0);
    let west = [1.0, 0.0, 3.0];
    let between = [9.0, 0.0, 3.0];
    let east = [18.0, 0.0, 3.0];
    let outside = [50.0, 0.0, 50.0];

    let mut copied = navmesh_sized_for(&set);
    set.tiles().for_each(|tile| copied.add_tile(&tile.unwrap()).unwrap());
    assert_eq!(find_path(&copied, west, outside).status, PathStatus::TileNotLoaded);
    copied.set_extent(set.grid().tiles_in(&bounds(&triangles)));
    assert_eq!(
        [find_path(&copied, outside, west).status, find_path(&copied, west, outside).status],
        [PathStatus::StartOffMesh, PathStatus::EndOffMesh]
    );
    copied.remove_tile(middle);
    let partial = find_path(&copied, west, east);
    assert_eq!(
        (partial.status, partial.points.last()),
        (PathStatus::TileNotLoaded, Some(&Vec3::new(6.4, 0.0, 3.0)))
    );
    copied.add_tile(&baker(&person_settings()).bake(middle, &mesh(&[])).unwrap()).unwrap();
    assert_eq!(
        [find_path(&copied, west, east).status, find_path(&copied, west, between).status],
        [PathStatus::Unreachable, PathStatus::EndOffMesh]
    );

    let size = NavMeshSize::of(&set);
    let mut in_place = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    assert_eq!(
        [0, 2, 3].map(|x| in_place.load_tile(TileCoord::new(x, 0))),
        [Ok(true), Ok(true), Ok(false)]
    );
    let statuses = [between, east, outside].map(|end| find_path(&in_place, west, end).status);
    assert_eq!(
        statuses,
        [PathStatus::TileNotLoaded, PathStatus::TileNotLoaded, PathStatus::EndOffMesh]
    );
    in_place.load_tile(middle).unwrap();
    assert_eq!(
        (find_path(&in_place, west, east).status, in_place.usage().tile_bytes.high_water),
        (PathStatus::Complete, 0)
    );
}

#[test]
fn stale_references_other_settings_and_invalid_points_are_refused() {
    let triangles = floor([0.0, 6.0], 0.0, [0.0, 6.0]);
    let set = bake(&triangles, &person_settings());
    let mut navmesh = navmesh_sized_for(&set);
    let tile = set.tiles().next().unwrap().unwrap();
    navmesh.add_tile(&tile).unwrap();
    let reference = navmesh.nearest([3.0, 0.0, 3.0], [1.0; 3]).unwrap().unwrap().polygon;
    assert_eq!(navmesh.polygon(reference).unwrap().corners().len(), 4);
    navmesh.add_tile(&tile).unwrap();
    assert_eq!(navmesh.polygon(reference).unwrap_err(), Error::StaleHandle);

    let mut other = person_settings();
    other.max_slope_degrees = 30.0;
    assert_eq!(
        navmesh.add_tile(&bake(&triangles, &other).tiles().next().unwrap().unwrap()),
        Err(Error::OtherSettings)
    );

    let query = PathQuery::new(Vec3::ZERO, Vec3::ZERO);
    for query in [
        PathQuery::new([f32::NAN; 3], Vec3::ZERO),
        PathQuery::new(Vec3::ZERO, [f32::INFINITY; 3]),
        query.snap_within([-1.0; 3]),
    ] {
        assert!(matches!(
            navmesh.find_path(&query, &mut vec![0; 999], &mut []),
            Err(Error::Invalid { .. })
        ));
    }
}

#[test]
fn the_edge_of_the_loaded_tiles_is_a_wall_that_says_so() {
    let mut navmesh = navmesh(&floor([0.0, 19.0], 0.0, [0.0, 6.0]), &person_settings());
    navmesh.remove_tile(TileCoord::new(1, 0));
    let navigator = navmesh.navigator();
    let from = navmesh.nearest([6.0, 0.0, 3.0], [1.0; 3]).unwrap().unwrap();
    let walls = [[18.0, 0.0, 3.0], [-9.0, 0.0, 3.0]]
        .map(|to| navigator.raycast(&from, to).unwrap().wall.unwrap());
    assert_eq!(walls.map(|wall| (wall.is_unloaded, wall.normal.x)), [(true, -1.0), (false, 1.0)]);
    assert!(
        navigator.nearest_wall(&from, 9.0, &mut search_scratch()).unwrap().unwrap().is_unloaded
    );
    assert_eq!(
        navigator.flood(&FloodQuery::new(&from), &mut search_scratch()).unwrap().status(),
        PathStatus::TileNotLoaded
    );
}
