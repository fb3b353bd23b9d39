//! Obstacles that the streamer carves out of the navmesh.

use trailcast::{Aabb, Buffer, Error, Focus, Obstacle, PathStatus, Vec3, WithVolumes};

use crate::support::{
    streaming::{StreamedNavMesh, cylinder_obstacle},
    *,
};

#[test]
fn two_obstacles_shut_a_corridor_by_the_agents_radius_and_either_alone_does_not() {
    let ground = floor([0.0, 10.0], 0.0, [0.0, 4.0]);
    for removed in 0..2 {
        let mut streamed =
            StreamedNavMesh::new(&person_settings(), 9, 2, Focus::over(bounds(&ground)));
        let obstacles = [0.85, 3.15]
            .map(|z| streamed.streamer.add_obstacle(cylinder_obstacle(5.0, z, 0.85)).unwrap());
        streamed.settle(&ground[..]);
        let status = |streamed: &StreamedNavMesh| {
            find_path(&streamed.navmesh, [1.0, 0.0, 2.0], [9.0, 0.0, 2.0]).status
        };
        assert_eq!(status(&streamed), PathStatus::Unreachable);
        streamed.streamer.remove_obstacle(obstacles[removed]).unwrap();
        // The old tile stays in use until the new one is ready.
        assert!(
            streamed.step(&ground[..], 1).due > 0 && status(&streamed) == PathStatus::Unreachable
        );
        streamed.settle(&ground[..]);
        assert_eq!(status(&streamed), PathStatus::Complete);
    }
}

#[test]
fn obstacles_far_from_all_tiles_come_and_go_and_a_fifth_of_four_is_refused() {
    let ground = floor([0.0, 6.0], 0.0, [0.0, 6.0]);
    let mut streamed = StreamedNavMesh::new(&person_settings(), 4, 4, Focus::over(bounds(&ground)));
    streamed.settle(&ground[..]);
    for _ in 0..100 {
        let handle = streamed.streamer.add_obstacle(cylinder_obstacle(500.0, 500.0, 1.0)).unwrap();
        assert_eq!(streamed.settle(&ground[..]), 0);
        streamed.streamer.remove_obstacle(handle).unwrap();
        assert_eq!(streamed.streamer.remove_obstacle(handle), Err(Error::StaleHandle));
    }
    let corners = [0, 1, 2, 3, 4, 5, 6, 7, 8_u8]
        .map(|step| (0.69 * f32::from(step)).sin_cos())
        .map(|(x, z)| Vec3::new(x, 0.0, z));
    let crooked = [corners[0], corners[4], corners[2], corners[6]];
    for invalid in [
        cylinder_obstacle(f32::NAN, 0.0, 1.0),
        cylinder_obstacle(0.0, 0.0, -1.0),
        Obstacle::prism(&crooked, 0.0, 1.0),
    ] {
        assert!(matches!(streamed.streamer.add_obstacle(invalid), Err(Error::Invalid { .. })));
    }
    let too_round = streamed.streamer.add_obstacle(Obstacle::prism(&corners, 0.0, 1.0));
    assert_eq!(too_round, Err(Error::Full { buffer: Buffer::ObstacleCorners, had: 8, needed: 9 }));
    let added = [(); 5]
        .map(|()| streamed.streamer.add_obstacle(cylinder_obstacle(500.0, 500.0, 1.0)).err());
    assert_eq!(
        added,
        [
            None,
            None,
            None,
            None,
            Some(Error::Full { buffer: Buffer::Obstacles, had: 4, needed: 5 })
        ]
    );
}

#[test]
fn an_obstacle_blocks_the_floors_whose_headroom_it_is_in() {
    let storeys = [0.0, 3.0].map(|y| floor([0.0, 6.0], y, [0.0, 6.0])).concat();
    let blocked = |bottom: f32, top: f32| {
        let obstacle = [Obstacle::cuboid(Aabb::new([2.0, bottom, 2.0], [4.0, top, 4.0])).into()];
        let navmesh = trailcast_std::navmesh::load_all(bake_within(
            &WithVolumes::new(&storeys[..], &obstacle),
            &bounds(&storeys),
            &person_settings(),
        ))
        .unwrap();
        [0.0, 3.0].map(|y| height(&navmesh, [1.7, y, 3.0]).is_none())
    };
    assert_eq!(
        [blocked(0.0, 0.1), blocked(1.65, 2.5), blocked(1.85, 2.5), blocked(2.0, 3.5)],
        [[true, false], [true, false], [false, false], [false, true]]
    );
}
