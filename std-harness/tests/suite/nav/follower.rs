//! A path follower drives a mover, whatever happens to the mover, its target or the navmesh.

use trailcast::{
    Aabb, Area, BakeSettings, Corridor, DEFAULT_FLAGS, FollowerHeading, FollowerStatus, Geometry,
    IntoVec3, Link, Motion, Mover, MoverSettings, PathFollower, PathQuery, PathStatus, Query,
    Scene, SceneSize, Shape, Triangle, UpAxis, Vec3, Volume,
};
use trailcast_std::LoadedNavMesh;

use super::{
    DOOR, balcony, corridor_between, editable_navmesh, navmesh_with_volumes, rebake, room,
    room_navmesh, walker_settings,
};
use crate::support::*;

/// A mover and its follower, in a level.
struct Walker {
    scene: Scene<Vec<u8>>,
    mover: Mover,
    follower: PathFollower<Vec<u8>>,
    scratch: Vec<u8>,
    options: fn(PathQuery) -> PathQuery,
    stride: f32,
    /// The length of the mover's moves so far, on the ground plane.
    walked: f64,
}

impl Walker {
    fn new(level: &[Triangle], at: impl IntoVec3, stride: f32) -> Self {
        Self {
            scene: scene(&[(0, level.to_vec())]),
            mover: Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), at).unwrap(),
            follower: PathFollower::new(vec![0xa5; Corridor::storage_bytes(64)]).unwrap(),
            scratch: search_scratch(),
            options: |query| query,
            stride,
            walked: 0.0,
        }
    }

    fn steer(&mut self, navmesh: &LoadedNavMesh, target: impl IntoVec3) -> FollowerHeading {
        let query = (self.options)(PathQuery::new(self.mover.position(), target));
        self.follower.steer(&navmesh.navigator(), &query, &mut self.scratch).unwrap()
    }

    fn push(&mut self, step: impl Into<Vec3>) {
        let fall = Vec3::new(0.0, -self.stride.max(0.05), 0.0);
        let movement = self.mover.advance(&self.scene, &Query::new(), step.into() + fall).unwrap();
        self.walked += length_2d(&[Vec3::ZERO, movement.offset]);
    }

    fn frame(&mut self, navmesh: &LoadedNavMesh, target: impl IntoVec3) -> FollowerHeading {
        let heading = self.steer(navmesh, target);
        self.push(heading.step(self.stride));
        heading
    }

    /// Runs until the status is neither `Moving` nor `OffMesh`, and returns it.
    #[track_caller]
    fn run(&mut self, navmesh: &LoadedNavMesh, target: impl IntoVec3 + Copy) -> FollowerStatus {
        let frames = (150.0 / self.stride) as usize + 100;
        let mut statuses = (0..frames).map(|_| self.frame(navmesh, target).status);
        let last = statuses
            .find(|status| !matches!(status, FollowerStatus::Moving | FollowerStatus::OffMesh));
        last.unwrap_or_else(|| panic!("stuck at {:?} by {}", self.mover.position(), self.stride))
    }

    #[track_caller]
    fn assert_arrives(&mut self, navmesh: &LoadedNavMesh, target: [f32; 3]) {
        assert_eq!(self.run(navmesh, target), FollowerStatus::Arrived);
        assert_near(self.mover.position().distance(target.into()), 0.0, 0.1);
    }
}

#[test]
fn a_mover_walks_random_paths_with_one_plan_and_no_detour_at_any_stride() {
    for seed in seeds(6) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let level = flat_level::triangles(&mut rng);
        let mut settings = walker_settings();
        settings.strict_clearance = seed % 2 == 1;
        let navmesh = navmesh(&level, &settings);
        for stride in [0.01, 0.07, 0.07, 0.2, 0.2, 0.5, 0.5, 2.0, 2.0, 50.0] {
            let [from, to] =
                [(); 2].map(|()| navmesh.navigator().random_point(rng.u64(..)).unwrap());
            let path = find_path(&navmesh, from, to);
            if path.status != PathStatus::Complete || from.position.y > 1.0 {
                continue;
            }
            let mut walker = Walker::new(&level, from, stride);
            assert_eq!(walker.run(&navmesh, to), FollowerStatus::Arrived);
            // Each corner may be overshot by half a radius, there and back.
            let most = f64::from(path.length) + 0.4 * path.points.len() as f64;
            assert!(
                walker.walked <= most,
                "seed {seed}: {} by {stride} for {path:?}",
                walker.walked
            );
            assert_eq!(walker.follower.plans(), 1, "seed {seed}: by {stride} for {path:?}");
        }
    }
}

#[test]
fn a_mover_keeps_its_speed_round_a_hairpin_and_never_turns_back() {
    for (degrees, stride) in (0..90_u8).step_by(7).zip([0.01, 0.05, 0.13].into_iter().cycle()) {
        let (sine, cosine) = f32::from(degrees).to_radians().sin_cos();
        let turn =
            |at: Vec3| Vec3::new(at.x * cosine - at.z * sine, at.y, at.x * sine + at.z * cosine);
        let wall = closed_box([-0.01, 0.01], [0.0, 3.0], [-9.0, 0.0]);
        let level = transformed([floor([-9.0, 9.0], 0.0, [-9.0, 9.0]), wall].concat(), turn);
        let navmesh = navmesh(&level, &walker_settings());
        let [from, to] = [-0.8, 0.8].map(|x| turn(Vec3::new(x, 0.0, -4.0)));
        let mut walker = Walker::new(&level, from, stride);
        let mut last = walker.frame(&navmesh, to);
        let mut frames = 0.0;
        while last.status == FollowerStatus::Moving {
            let heading = walker.frame(&navmesh, to);
            frames += 1.0;
            assert!(
                heading.direction.dot(last.direction) > -0.8,
                "{degrees}: {last:?}, {heading:?}"
            );
            assert!(frames * stride < 11.0, "{degrees}: {heading:?}");
            last = heading;
        }
        assert_eq!((last.status, walker.follower.plans()), (FollowerStatus::Arrived, 1));
    }
}

#[test]
fn a_mover_catches_prey_that_runs_through_a_doorway_with_few_plans() {
    let navmesh = room_navmesh();
    let mut prey = corridor_between(&navmesh, [8.0, 0.0, 9.0], [11.0, 0.0, 9.0]);
    let mut hunter = Walker::new(&room(), [1.0, 0.0, 1.0], 0.07);
    let mut frames = 0;
    while hunter.frame(&navmesh, prey.position()).status != FollowerStatus::Arrived {
        prey.advance(&navmesh.navigator(), 0.06).unwrap();
        frames += 1;
        assert!(frames < 300);
    }
    assert!(hunter.mover.position().distance(prey.position().position) < 0.41);
    assert!(hunter.mover.position().x > 10.0 && hunter.follower.plans() <= 5);
}

#[test]
fn a_mover_waits_at_a_door_that_shuts_and_goes_on_when_it_opens() {
    let mut navmesh = room_navmesh();
    let goal = [18.0, 0.0, 4.0];
    let mut walker = Walker::new(&room(), [2.0, 0.0, 4.0], 0.1);
    walker.frame(&navmesh, goal);
    navmesh.set_flags(DOOR, 0).unwrap();
    assert_eq!(walker.run(&navmesh, goal), FollowerStatus::Blocked(PathStatus::Unreachable));
    (0..100).for_each(|_| _ = walker.frame(&navmesh, goal));
    assert_near(walker.mover.position().x, 9.4, 0.21);
    navmesh.set_flags(DOOR, DEFAULT_FLAGS).unwrap();
    walker.assert_arrives(&navmesh, goal);
    assert_eq!(walker.follower.plans(), 3);
}

#[test]
fn a_mover_that_is_going_a_long_way_round_turns_back_for_a_door_that_opens() {
    let level = [room(), floor([0.0, 20.0], 0.0, [10.0, 14.0])].concat();
    let doorway = Volume::cuboid(Aabb::new([9.9, -1.0, 3.0], [10.1, 2.0, 5.0]));
    let mut navmesh = navmesh_with_volumes(&level, &[doorway.with_tag(DOOR).grown()]);
    let goal = [12.0, 0.0, 4.0];
    let mut walker = Walker::new(&level, [8.0, 0.0, 4.0], 0.05);
    navmesh.set_flags(DOOR, 0).unwrap();
    (0..20).for_each(|_| _ = walker.frame(&navmesh, goal));
    assert!(walker.mover.position().z > 4.8);
    navmesh.set_flags(DOOR, DEFAULT_FLAGS).unwrap();
    walker.assert_arrives(&navmesh, goal);
    assert!(walker.walked < 6.0 && walker.follower.plans() == 2);
}

#[test]
fn a_target_that_moves_out_of_reach_or_a_navmesh_that_keeps_changing_is_not_searched_every_frame() {
    let mut navmesh = room_navmesh();
    navmesh.set_flags(DOOR, 0).unwrap();
    for (y, status) in [(0.0, PathStatus::Unreachable), (50.0, PathStatus::EndOffMesh)] {
        let mut walker = Walker::new(&room(), [2.0, 0.0, 4.0], 0.1);
        let mut last = FollowerStatus::Moving;
        for frame in 0..320_u16 {
            navmesh.set_flags(99, frame.into()).unwrap();
            last = walker.frame(&navmesh, [12.0 + 0.02 * f32::from(frame), y, 4.0]).status;
        }
        assert!(last == FollowerStatus::Blocked(status) && walker.follower.plans() <= 21);
        // A new target far from the last doesn't wait its turn.
        walker.assert_arrives(&navmesh, [5.0, 0.0, 8.0]);
    }
}

#[test]
fn a_mover_that_is_pushed_off_a_balcony_goes_round_and_up_again() {
    for (height, stride) in [(0.8, 0.07), (3.0, 0.07), (3.0, 0.6), (9.0, 0.2)] {
        let level = balcony(height);
        let navmesh = navmesh(&level, &walker_settings());
        let goal = [25.0, height, 2.0];
        let mut walker = Walker::new(&level, [20.0, height, 4.0], stride);
        while walker.mover.position().z < 6.0 {
            walker.steer(&navmesh, goal);
            walker.push([0.0, 0.0, 0.2]);
        }
        while !walker.mover.is_grounded() {
            walker.steer(&navmesh, goal);
            walker.push(Vec3::ZERO);
        }
        walker.assert_arrives(&navmesh, goal);
        assert!(
            walker.walked > 25.0 && walker.follower.plans() == 2,
            "{height}: {}",
            walker.follower.plans()
        );
    }
}

#[test]
fn a_mover_that_is_jostled_into_margins_or_teleported_arrives() {
    let navmesh = room_navmesh();
    let goal = [12.0, 0.0, 9.0];
    for mut rng in seeds(10).map(fastrand::Rng::with_seed) {
        let mut walker = Walker::new(&room(), [9.45, 0.0, 9.0], 0.07);
        for _ in 0..100 {
            walker.frame(&navmesh, goal);
            walker.push(Vec3 { y: 0.0, ..random::point(&mut rng, 0.1) });
        }
        walker.assert_arrives(&navmesh, goal);
        assert_eq!(walker.follower.plans(), 1);
        walker.mover.teleport([9.0, 0.0, 9.0]).unwrap();
        walker.assert_arrives(&navmesh, goal);
    }
}

#[test]
fn a_mover_walks_out_of_an_obstacle_that_is_baked_over_it() {
    let level = floor([0.0, 40.0], 0.0, [0.0, 40.0]);
    let mut navmesh = editable_navmesh(&level);
    let goal = [2.0, 0.0, 20.0];
    let mut walker = Walker::new(&level, [21.0, 0.0, 20.0], 0.1);
    walker.frame(&navmesh, goal);
    let obstacle = solid(closed_box([16.0, 24.0], [0.0, 3.0], [16.0, 24.0]));
    rebake(&mut navmesh, &[level, obstacle].concat());
    let heading = walker.frame(&navmesh, goal);
    assert!(heading.status == FollowerStatus::OffMesh && heading.direction.x > 0.99);
    walker.assert_arrives(&navmesh, goal);
    assert_eq!(walker.follower.plans(), 2);

    navmesh.remove_tile(navmesh.grid().tile_at(goal));
    assert_eq!(walker.run(&navmesh, goal), FollowerStatus::Blocked(PathStatus::TileNotLoaded));
}

#[test]
fn a_link_is_reported_until_the_body_lands_and_again_if_it_falls_short() {
    let level =
        [floor([0.0, 10.0], 3.0, [0.0, 4.0]), floor([14.0, 24.0], 3.0, [0.0, 4.0])].concat();
    let mut navmesh = editable_navmesh(&level);
    let [start, end] = [[9.0, 3.0, 2.0], [15.0, 3.0, 2.0]].map(Vec3::from);
    navmesh.add_link(&Link::one_way(5, start, end, 0.5)).unwrap();
    let goal = [22.0, 3.0, 1.0];
    let mut walker = Walker::new(&level, [2.0, 3.0, 1.0], 0.1);
    assert_eq!(walker.run(&navmesh, goal), FollowerStatus::OnLink(5));
    walker.mover.teleport([12.0, 0.0, 2.0]).unwrap();
    assert_eq!(walker.steer(&navmesh, goal).status, FollowerStatus::OffMesh);
    walker.mover.teleport([2.0, 3.0, 1.0]).unwrap();
    assert_eq!(walker.run(&navmesh, goal), FollowerStatus::OnLink(5));

    for fraction in (0..10_u8).map(|step| f32::from(step) / 10.0) {
        let arch = Vec3::new(0.0, 12.0 * fraction * (1.0 - fraction), 0.0);
        walker.mover.teleport(start.lerp(end, fraction) + arch).unwrap();
        let heading = walker.steer(&navmesh, goal);
        assert!(heading.status == FollowerStatus::OnLink(5) && heading.point.distance(end) < 0.2);
    }
    walker.mover.teleport(end).unwrap();
    walker.assert_arrives(&navmesh, goal);
    assert_eq!(walker.follower.plans(), 1);
}

#[test]
fn small_buffers_take_a_long_way_in_parts_without_a_pause() {
    let level = floor([0.0, 100.0], 0.0, [0.0, 12.0]);
    let navmesh = navmesh(&level, &walker_settings());
    for (polygons, nodes) in [(0, 2048), (64, 6)] {
        let mut walker = Walker::new(&level, [2.0, 0.0, 3.0], 0.1);
        walker.follower = PathFollower::new(vec![0; Corridor::storage_bytes(polygons)]).unwrap();
        walker.scratch = vec![0; PathQuery::scratch_bytes(nodes)];
        (0..965).for_each(|_| _ = walker.frame(&navmesh, [98.0, 0.0, 3.0]));
        assert_eq!(walker.steer(&navmesh, [98.0, 0.0, 3.0]).status, FollowerStatus::Arrived);
        assert!((2..20).contains(&walker.follower.plans()));
    }
}

#[test]
fn a_change_of_options_takes_effect_at_once() {
    let mut navmesh = room_navmesh();
    navmesh.set_flags(DOOR, 0).unwrap();
    let goal = [18.0, 0.0, 4.0];
    let mut walker = Walker::new(&room(), [2.0, 0.0, 4.0], 0.1);
    walker.options = PathQuery::or_nothing;
    let heading = walker.frame(&navmesh, goal);
    assert_eq!(
        (heading.status, heading.direction),
        (FollowerStatus::Blocked(PathStatus::Unreachable), Vec3::ZERO)
    );
    walker.options = PathQuery::or_nearest;
    assert_eq!(walker.frame(&navmesh, goal).status, FollowerStatus::Moving);
}

#[test]
fn a_body_arrives_in_millimetres_with_z_up() {
    let to_world = |at: Vec3| UpAxis::Z.to_world(at * 1000.0);
    let mut settings = BakeSettings::for_agent(400.0, 1800.0, 400.0);
    settings.up = UpAxis::Z;
    let navmesh = navmesh(&transformed(room(), to_world), &settings);
    let [mut body, goal] = [[8.0, 0.0, 9.0], [12.0, 0.0, 9.0]].map(|at| to_world(at.into()));
    let mut follower = PathFollower::new(vec![0; Corridor::storage_bytes(64)]).unwrap();
    let mut scratch = search_scratch();
    for _ in 0..120 {
        let query = PathQuery::new(body, goal);
        body += follower.steer(&navmesh.navigator(), &query, &mut scratch).unwrap().step(100.0);
    }
    assert!(body.distance(goal) <= 50.0 && follower.plans() == 1);
}

#[test]
fn a_hunter_arrives_when_it_touches_the_capsule_of_its_prey() {
    let level = floor([0.0, 20.0], 0.0, [0.0, 20.0]);
    let navmesh = navmesh(&level, &walker_settings());
    let prey = Vec3::new(10.0, 0.0, 10.0);
    for (z, stride) in [(10.0, 0.01), (3.0, 0.07), (16.3, 0.3), (7.0, 2.0)] {
        let mut hunter = Walker::new(&level, [3.0, 0.0, z], stride);
        let size = SceneSize::new(2, 0, 0);
        hunter.scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        let ground = Shape::new(0, Geometry::cuboid([10.0, 0.5, 10.0])).at([10.0, -0.5, 10.0]);
        let capsule = Shape::new(1, Geometry::capsule(0.4, 0.5)).at([10.0, 0.9, 10.0]);
        for shape in [ground, capsule.with_area(Area::BLOCKED).with_motion(Motion::Dynamic)] {
            hunter.scene.add_shape(&shape).unwrap();
        }
        for _ in 0..10 {
            assert_eq!(hunter.run(&navmesh, prey), FollowerStatus::Arrived);
            assert_near(hunter.mover.position().distance(prey), 0.81, 0.02);
        }
    }
}

#[test]
fn a_mover_that_has_arrived_walks_all_the_way_to_a_new_target_nearby() {
    let navmesh = room_navmesh();
    let mut walker = Walker::new(&room(), [2.0, 0.0, 4.0], 0.05);
    for x in [4.0, 4.8, 5.4] {
        walker.assert_arrives(&navmesh, [x, 0.0, 4.0]);
    }
}

#[test]
fn a_crossing_ends_if_the_body_stops_short_or_the_link_is_removed_or_on_a_replan() {
    let level =
        [floor([-9.0, 9.0], 0.0, [-4.0, 4.0]), closed_box([1.5, 9.0], [0.0, 2.0], [-4.0, 4.0])]
            .concat();
    let goal = [6.0, 2.0, 0.0];
    let jump = || {
        let mut navmesh = editable_navmesh(&level);
        navmesh.add_link(&Link::one_way(5, [0.0, 0.0, 0.0], [2.5, 2.0, 0.0], 0.5)).unwrap();
        let mut walker = Walker::new(&level, [-5.0, 0.0, 0.0], 0.1);
        assert_eq!(walker.run(&navmesh, goal), FollowerStatus::OnLink(5));
        walker.mover.teleport([0.8, 1.0, 0.0]).unwrap();
        for _ in 0..3 {
            assert_eq!(walker.steer(&navmesh, goal).status, FollowerStatus::OnLink(5));
        }
        (navmesh, walker)
    };

    let (navmesh, mut walker) = jump();
    let home = [-5.0, 0.0, 2.0];
    (0..30).for_each(|_| _ = walker.frame(&navmesh, home));
    walker.assert_arrives(&navmesh, home);

    let (mut navmesh, mut walker) = jump();
    navmesh.remove_link(5).unwrap();
    assert_eq!(walker.run(&navmesh, goal), FollowerStatus::Blocked(PathStatus::Unreachable));

    let (navmesh, mut walker) = jump();
    walker.follower.replan();
    assert_eq!(walker.steer(&navmesh, goal).status, FollowerStatus::Moving);
}

#[test]
fn a_mover_that_is_pushed_into_a_passage_with_no_navmesh_leaves_the_way_it_came() {
    let walls = [[4.3, 4.5], [5.5, 5.7]].map(|z| closed_box([10.0, 20.0], [0.0, 3.0], z));
    let level = [floor([0.0, 20.0], 0.0, [0.0, 10.0]), walls.concat()].concat();
    let passage = Volume::cuboid(Aabb::new([10.0, -1.0, 4.5], [20.0, 1.0, 5.5]));
    let navmesh = navmesh_with_volumes(&level, &[passage.with_area(Area::BLOCKED)]);
    let goal = [2.0, 0.0, 5.0];
    let mut walker = Walker::new(&level, [9.0, 0.0, 5.0], 0.1);
    for _ in 0..40 {
        walker.steer(&navmesh, goal);
        walker.push([0.1, 0.0, 0.0]);
    }
    assert_eq!(walker.steer(&navmesh, goal).status, FollowerStatus::OffMesh);
    walker.assert_arrives(&navmesh, goal);
}
