//! Doors: tagged polygons whose flags open and shut them.

use fastrand::Rng;
use trailcast::{
    Aabb, Area, AreaFilter, Buffer, DEFAULT_FLAGS, Error, Markers, PathStatus, TileCoord, Vec3,
    Volume,
};
use trailcast_std::LoadedNavMesh;

use super::{ROAD, area, area_box, navmesh_with_volumes};
use crate::support::*;

#[test]
fn a_shut_door_stays_shut_when_its_tile_is_loaded_again() {
    const DOOR: u32 = 77;
    const LOCKED: u32 = 4;
    let walls =
        [[0.0, 4.0], [7.0, 24.0], [27.0, 30.0]].map(|z| closed_box([15.0, 15.2], [0.0, 3.0], z));
    let door = area_box([14.8, 15.4], [4.0, 7.0], Area::GROUND).with_tag(DOOR);
    let mut navmesh = navmesh_with_volumes(
        &[floor([0.0, 30.0], 0.0, [0.0, 30.0]), walls.concat()].concat(),
        &[door],
    );
    let is_direct = |navmesh: &LoadedNavMesh, filter: AreaFilter| {
        let route = find_path_with(navmesh, &filter, [10.0, 0.0, 5.5], [20.0, 0.0, 5.5]);
        assert!(
            route.status == PathStatus::Complete && (route.length == 10.0 || route.length > 38.0)
        );
        route.length == 10.0
    };
    assert!(is_direct(&navmesh, AreaFilter::new()));
    navmesh.set_flags(DOOR, 0).unwrap();
    assert!(
        navmesh.remove_tile(TileCoord::new(2, 0))
            && navmesh.load_tile(TileCoord::new(2, 0)).unwrap()
    );
    assert!(!is_direct(&navmesh, AreaFilter::new()));
    assert_eq!(navmesh.nearest([15.1, 0.0, 5.5], [0.1, 1.0, 0.1]), Ok(None));

    navmesh.set_flags(DOOR, LOCKED).unwrap();
    let filters = [
        AreaFilter::new(),
        AreaFilter::new().excluding(LOCKED),
        AreaFilter::new().including(DEFAULT_FLAGS),
    ];
    assert_eq!(filters.map(|filter| is_direct(&navmesh, filter)), [true, false, false]);

    (1..16).for_each(|tag| navmesh.set_flags(tag, 2).unwrap());
    assert_eq!(
        navmesh.set_flags(16, 2),
        Err(Error::Full { buffer: Buffer::Tags, had: 16, needed: 17 })
    );
    navmesh
        .set_flags(3, DEFAULT_FLAGS)
        .and_then(|()| navmesh.set_flags(16, 8))
        .and_then(|()| navmesh.set_flags(0, 0))
        .unwrap();
    assert_eq!([0, 3, 4, 16, DOOR].map(|tag| navmesh.flags(tag)), [0, DEFAULT_FLAGS, 2, 8, LOCKED]);
    assert_eq!(
        find_path(&navmesh, [3.0, 0.0, 3.0], [4.0, 0.0, 4.0]).status,
        PathStatus::StartOffMesh
    );
}

#[test]
fn a_door_shuts_however_thin_or_slanted_it_is_and_whatever_volume_overlaps_it() {
    let hall =
        floor([0.0, 12.0], 0.0, [0.0, 5.0]).iter().map(|it| it.with_area(ROAD)).collect::<Vec<_>>();
    let mut rng = Rng::with_seed(102);
    for _ in 0..40 {
        let [near, far] = [(); 2].map(|()| random::between(&mut rng, 3.0, 9.0));
        let thickness = random::between(&mut rng, 0.0, 0.2);
        let outline = [
            [near, 0.0, 0.0],
            [far, 0.0, 5.0],
            [far + thickness, 0.0, 5.0],
            [near + thickness, 0.0, 0.0],
        ]
        .map(Vec3::from);
        for door in [
            Volume::cuboid(Aabb::new([near, -1.0, 0.0], [near + thickness, 1.0, 5.0])),
            Volume::prism(&outline, -1.0, 1.0),
        ] {
            let mut volumes = [door.with_tag(3), area_box([0.0, 12.0], [3.0, 5.0], area(9))];
            let mut navmesh = navmesh_with_volumes(&hall, &volumes);
            let waypoints =
                waypoints_with(&navmesh, &(), Markers::Areas, [1.0, 0.0, 1.1], [11.0, 0.0, 1.1]);
            assert!(waypoints.len() >= 4 && waypoints.iter().all(|waypoint| waypoint.area == ROAD));
            volumes.reverse();
            assert_eq!(
                navmesh.tile_set().unwrap().as_bytes(),
                navmesh_with_volumes(&hall, &volumes).tile_set().unwrap().as_bytes()
            );
            navmesh.set_flags(3, 0).unwrap();
            assert_eq!(
                find_path(&navmesh, [1.0, 0.0, 1.0], [11.0, 0.0, 1.0]).status,
                PathStatus::Unreachable
            );
        }
    }
}
