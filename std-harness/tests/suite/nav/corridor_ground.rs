//! Corridors whose agents are at the edge of the ground, lose it, or are far from the origin.

use trailcast::{
    Aabb, BakeSettings, Corridor, Error, PathStatus, PolygonRef, TileCoord, TileSet, Triangle,
    Vec3, Volume,
};

use super::{
    DOOR, balcony, corridor_between, editable_navmesh, navmesh_with_volumes, rebake,
    walker_settings,
};
use crate::support::{flat_level::FlatLevel, *};

#[test]
fn a_short_move_beside_a_corner_ends_near_its_aim() {
    let level =
        [floor([0.0, 48.0], 0.0, [0.0, 48.0]), closed_box([4.1, 5.4], [0.0, 1.5], [4.5, 5.7])];
    let navmesh = navmesh(&level.concat(), &walker_settings());
    let mut agent = corridor_between(&navmesh, [3.81, 0.0, 6.26], [2.0, 0.0, 2.0]);
    let end = agent.move_to(&navmesh.navigator(), [3.8008, 0.0, 6.1975]).unwrap();
    assert_near(end.position.distance([3.8, 0.0, 6.2].into()), 0.0, 0.01);
}

#[test]
fn a_slide_beside_a_vertex_does_not_go_to_and_fro_between_polygons() {
    for mut flat in seeds(9).map(FlatLevel::new) {
        let navigator = flat.navmesh.navigator();
        for (polygon, corners) in &flat.polygons {
            for (&[x, z], reach) in corners.iter().cycle().zip([1e-3, 3e-3, 0.01, 0.1].repeat(5)) {
                let vertex = Vec3::new(x as f32, 0.0, z as f32);
                let from =
                    navigator.nearest_in(*polygon, vertex + random::point(&mut flat.rng, 0.1));
                let to = vertex + random::point(&mut flat.rng, reach);
                let from = from.unwrap();
                let mut polygons = [PolygonRef::NONE; 32];
                let (_, passed) = navigator.move_through(&from, to, &mut polygons).unwrap();
                let (_, straight) = navigator.raycast_through(&from, to, &mut []).unwrap();
                let slid = &passed.found()[straight.needed()..];
                let visits = |polygon| slid.iter().filter(|&other| other == polygon).count();
                assert!(slid.iter().all(|polygon| visits(polygon) <= 2), "{from:?} to {to:?}");
            }
        }
    }
}

#[test]
fn an_agent_that_stopped_at_a_missing_tile_can_plan_back() {
    let mut navmesh = navmesh(&floor([-30.0, 30.0], 0.0, [-30.0, 30.0]), &BakeSettings::default());
    navmesh.remove_tile(TileCoord::new(0, 0));
    let navigator = navmesh.navigator();
    for home in
        [[-5.0, 0.0, 5.0], [5.0, 0.0, -5.0], [15.0, 0.0, 5.0], [5.0, 0.0, 15.0], [-5.0, 0.0, -5.0]]
    {
        let mut agent = corridor_between(&navmesh, home, home);
        agent.move_to(&navigator, [5.0, 0.0, 5.0]).unwrap();
        assert_eq!(agent.plan(&navigator, home, &mut search_scratch()), Ok(PathStatus::Complete));
    }
}

#[test]
fn an_agent_that_an_obstacle_lands_on_is_put_on_the_nearest_ground_of_its_storey() {
    let storeys = [0.0, -3.0].map(|y| floor([0.0, 40.0], y, [0.0, 40.0])).concat();
    for (half, height) in
        [(1.0, 3.0), (4.0, 3.0), (4.0, 1.0), (12.0, 2.0), (4.0, 0.42), (4.0, 0.45), (4.0, 0.49)]
    {
        let mut navmesh = editable_navmesh(&storeys);
        let mut planner = corridor_between(&navmesh, [20.5, 0.0, 20.0], [2.0, 0.0, 2.0]);
        let mut newcomer =
            Corridor::new([20.5, 0.0, 20.0], vec![0; Corridor::storage_bytes(8)]).unwrap();
        let side = [20.0 - half, 20.0 + half];
        rebake(
            &mut navmesh,
            &[storeys.clone(), solid(closed_box(side, [0.0, height], side))].concat(),
        );

        let navigator = navmesh.navigator();
        assert!(planner.needs_route(&navigator));
        let status = planner.plan(&navigator, [2.0, 0.0, 2.0], &mut search_scratch());
        assert_eq!(status, Ok(PathStatus::Complete));
        assert_eq!(newcomer.recover(&navigator), Ok(Some(planner.position())));
        assert!(newcomer.needs_route(&navigator));
        let beside = Vec3::new(side[1] + 0.4, 0.0, 20.0);
        assert_near(planner.position().position.distance(beside), 0.0, 0.3);
    }
}

#[test]
fn an_agent_follows_a_body_that_falls_from_a_balcony() {
    for height in [0.8, 3.0, 9.0] {
        let navmesh = navmesh(&balcony(height), &walker_settings());
        let navigator = navmesh.navigator();
        let goal = [25.0, height, 2.0];
        let mut agent = corridor_between(&navmesh, [20.0, height, 4.0], goal);
        for step in 0..=10_u8 {
            let y = height * (1.0 - f32::from(step) / 10.0);
            agent.move_to(&navigator, [20.0, y, 5.5]).unwrap();
        }
        assert_near(agent.position().position.y, 0.0, 0.2);
        assert!(agent.needs_route(&navigator) && !agent.has_arrived(&navigator));
        assert_eq!(agent.plan(&navigator, goal, &mut search_scratch()), Ok(PathStatus::Complete));
        assert!(agent.distance_left(&navigator).unwrap() > 25.0);
    }
}

#[test]
fn a_jump_or_a_level_step_up_a_ramp_is_no_change_of_storey() {
    let navmesh = navmesh(&balcony(9.0), &walker_settings());
    let navigator = navmesh.navigator();
    let mut agent = corridor_between(&navmesh, [55.0, 0.0, 2.0], [5.0, 9.0, 2.0]);
    for to in [[54.0, 1.3, 2.0], [53.0, 5.0, 2.0], [35.0, 0.0, 2.0]] {
        agent.move_to(&navigator, to).unwrap();
        assert!(!agent.needs_route(&navigator), "{to:?}");
    }
    assert_near(agent.position().position.y, 6.75, 0.3);
}

/// A floor of 30 by 30 with a wall across part of it, and settings with the grid's origin there.
fn far_level(corner: Vec3, mut settings: BakeSettings) -> (Vec<Triangle>, BakeSettings) {
    let level =
        [floor([0.0, 30.0], 0.0, [0.0, 30.0]), closed_box([14.0, 15.0], [0.0, 3.0], [0.0, 20.0])];
    settings.origin = corner;
    (transformed(level.concat(), |at| at + corner), settings)
}

#[test]
fn agents_arrive_as_far_from_the_origin_as_a_level_bakes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let distances = [2e4, 1e5, 2.5e5, 5e5, 1e6].map(|far| (far, walker_settings()));
    for (far, settings) in distances.into_iter().chain([(2e6, BakeSettings::default())]) {
        for corner in [[far, 0.0, -far], [0.1 * far, 0.0, far]].map(Vec3::from) {
            let (level, settings) = far_level(corner, settings);
            let navmesh = navmesh(&level, &settings);
            let navigator = navmesh.navigator();
            for stride in [0.01, 0.1, 0.5, 3.0].repeat(seeds(5).end as usize) {
                let [from, to] = [2.0, 17.0]
                    .map(|x| corner + Vec3::new(x + 10.0 * rng.f32(), 0.0, 2.0 + 26.0 * rng.f32()));
                let mut agent = corridor_between(&navmesh, from, to);
                let frames = (1.5 * agent.distance_left(&navigator).unwrap() / stride) as u32 + 2;
                for _ in 0..frames {
                    agent.advance(&navigator, stride).unwrap();
                }
                assert!(
                    agent.has_arrived(&navigator),
                    "{from:?} to {to:?} by {stride}: {:?}",
                    agent.position()
                );
            }
        }
    }
}

#[test]
fn a_level_whose_cells_f32_cannot_resolve_is_refused_with_advice() {
    for corner in [[5e5, 0.0, 5.4e6], [-1.1e6, 0.0, 0.0], [0.0, 5.4e6, 0.0]] {
        let (level, settings) = far_level(corner.into(), walker_settings());
        let baked =
            TileSet::bake(&settings, &level[..], &bounds(&level), Vec::new(), &mut Vec::new());
        let error = baked.map(drop).unwrap_err();
        assert!(matches!(error.cause, Error::Invalid { .. }), "{error}");
        assert!(error.to_string().contains("subtract the level's centre"), "{error}");
    }
}

#[test]
fn an_agent_on_shut_ground_moves_no_farther_than_the_start_of_a_path() {
    let room = Volume::cuboid(Aabb::new([10.0, -1.0, 10.0], [30.0, 1.0, 30.0])).with_tag(DOOR);
    let goal = [2.0, 0.0, 20.0];
    for is_reloaded in [false, true] {
        for (x, status, end) in
            [(20.0, PathStatus::StartOffMesh, 20.0), (11.0, PathStatus::Complete, 10.0)]
        {
            let mut navmesh = navmesh_with_volumes(&floor([0.0, 40.0], 0.0, [0.0, 40.0]), &[room]);
            let start = [x, 0.0, 20.0];
            let mut agent = corridor_between(&navmesh, start, goal);
            navmesh.set_flags(DOOR, 0).unwrap();
            if is_reloaded {
                navmesh.load_tile(navmesh.grid().tile_at(start)).unwrap();
            }
            assert_eq!(agent.plan(&navmesh.navigator(), goal, &mut search_scratch()), Ok(status));
            assert_near(agent.position().position.x, end, 0.21);
        }
    }
}
