//! `trailcast-std`'s world and crowd, whose buffers grow, and the core's copies that they grow by.

use std::sync::mpsc;

use fastrand::Rng;
use trailcast::{Aabb, Error, Geometry, Link, Scene, SceneSize, Shape, TileSet, Vec3};
use trailcast_harness::level::sample;
use trailcast_std::prelude::*;

use crate::support::{DOWN, floor, level, mesh, person_settings, seeds};

fn field() -> Level {
    level(&floor([0.0, 60.0], 0.0, [0.0, 60.0]))
}

fn settle(world: &mut World) {
    while !world.update(u32::MAX).unwrap().is_settled {}
}

fn polygons(world: &World) -> Vec<Vec<[u32; 3]>> {
    let corners = world
        .navmesh()
        .polygons()
        .map(|(_, it)| it.corners().map(|at| at.to_array().map(f32::to_bits)).collect());
    let mut polygons: Vec<_> = corners.collect();
    polygons.sort();
    polygons
}

#[test]
fn progress_counts_every_tile_in_order_and_threads_share_a_world() {
    let (sender, reports) = mpsc::channel();
    let options = BakeOptions::default()
        .with_progress(move |done, total| sender.send((done, total)).unwrap());
    let world =
        World::bake_with(&sample::level(), &person_settings(), &Annotations::default(), &options)
            .unwrap();
    let reports: Vec<_> = reports.try_iter().collect();
    let total = reports[0].1;
    assert!(total > 20 && reports.into_iter().eq((0..=total).map(|done| (done, total))));

    let find = || world.find_path(sample::PATH[0], sample::PATH[1]).unwrap();
    let paths = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(find)).map(|it| it.join().unwrap())
    });
    assert!(find().status == PathStatus::Complete && paths.iter().all(|path| *path == find()));
}

#[test]
fn edits_between_partial_updates_end_as_the_same_edits_made_at_once() {
    for seed in seeds(4) {
        let mut settings = person_settings();
        settings.max_drop = if seed % 2 == 1 { 2.0 } else { 0.0 };
        let [mut busy, mut calm] = [(); 2].map(|()| World::bake(&field(), &settings).unwrap());
        for (world, budget) in [(&mut busy, 30_000), (&mut calm, 0)] {
            let mut rng = Rng::with_seed(seed);
            let mut obstacles = Vec::new();
            for id in 1..300 {
                let at = Vec3::new(rng.f32(), 0.0, rng.f32()) * 58.0 + Vec3::new(1.0, 0.0, 1.0);
                match rng.u8(..7) {
                    0 | 1 => obstacles
                        .push(world.add_obstacle(Obstacle::cylinder(at, 0.5, 1.0)).unwrap()),
                    2 if !obstacles.is_empty() => world
                        .remove_obstacle(obstacles.swap_remove(rng.usize(..obstacles.len())))
                        .unwrap(),
                    3 => {
                        let slab = world
                            .add_mesh(&mesh(&floor([at.x, at.x + 5.0], 1.0, [at.z, at.z + 5.0])))
                            .unwrap();
                        world.add_shape(&Shape::new(id, slab)).unwrap();
                    }
                    4 => world
                        .add_link(&Link::one_way(id, at, at + Vec3::new(0.5, 0.0, 0.0), 1.0))
                        .unwrap(),
                    5 => {
                        let outline =
                            [at, at + Vec3::new(0.0, 0.0, 1.0), at + Vec3::new(1.0, 0.0, 0.0)];
                        obstacles.push(
                            world
                                .add_obstacle(
                                    trailcast::Volume::prism(&outline, -1.0, 1.0)
                                        .with_area(trailcast::Area::BLOCKED),
                                )
                                .unwrap(),
                        );
                    }
                    _ => world.set_flags(id, 6).unwrap(),
                }
                if budget > 0 {
                    world.update(budget).unwrap();
                }
            }
            settle(world);
        }
        assert!(polygons(&busy) == polygons(&calm) && polygons(&busy).len() > 500, "seed {seed}");
        assert_eq!(busy.navmesh().links().count(), calm.navmesh().links().count());

        let saved = World::from_tiles(TileSet::from_vec(busy.save().unwrap()).unwrap()).unwrap();
        assert!(polygons(&saved) == polygons(&busy));
        assert!((1..300).all(|tag| saved.navmesh().flags(tag) == calm.navmesh().flags(tag)));
    }
}

#[test]
fn a_world_gains_ground_far_from_its_level() {
    let mut world = World::bake(&field(), &person_settings()).unwrap();
    let road = world.add_mesh(&mesh(&floor([60.0, 900.0], 0.0, [20.0, 26.0]))).unwrap();
    let road = world.add_shape(&Shape::new(1, road)).unwrap();
    let status = |world: &mut World| {
        settle(world);
        world.find_path([5., 0., 5.], [890., 0., 23.]).unwrap().status
    };
    assert_eq!(status(&mut world), PathStatus::Complete);
    world.scene_mut().remove_shape(road).unwrap();
    assert_eq!(status(&mut world), PathStatus::EndOffMesh);
}

#[test]
fn a_crowd_that_grows_as_it_walks_keeps_its_handles_and_arrives() {
    let world = World::bake(&field(), &person_settings()).unwrap();
    let mut crowd = GrowingCrowd::new(world.navmesh()).unwrap();
    let mut trips = Vec::new();
    for frame in 0..1200_u16 {
        if frame < 200 {
            let start =
                Vec3::new(f32::from(2 + frame / 25 * 2), 0.0, f32::from(2 + frame % 25 * 2));
            let goal = Vec3 { x: 60.0 - start.x, ..start };
            let agent = crowd.add(start, &CrowdAgentSettings::new(0.4, 3.5, 8.0)).unwrap();
            crowd.send_to(agent, goal).unwrap();
            trips.push((agent, goal));
        }
        crowd.step(world.navmesh(), 1.0 / 30.0, u32::MAX).unwrap();
    }
    for (agent, goal) in trips {
        let agent = crowd.agent(agent).unwrap();
        assert!(
            agent.status == CrowdStatus::Arrived && agent.position.distance(goal) < 1.0,
            "{agent:?}"
        );
    }
}

#[test]
fn a_copy_of_a_scene_keeps_live_and_stale_handles_and_one_too_small_is_unchanged() {
    let with_slots = |slots: usize| {
        let size = SceneSize::new(slots, 0, 0);
        Scene::new(&size, vec![0xa5; size.storage_bytes()]).unwrap()
    };
    let ball = |id: u16| {
        Shape::new(id.into(), Geometry::Sphere { radius: 0.4 })
            .with_transform(trailcast::Transform::at([id.into(), 0.0, 0.0]))
    };
    let mut scene = with_slots(40);
    let handles: Vec<_> = (0..40).map(|id| scene.add_shape(&ball(id)).unwrap()).collect();
    assert!(handles.iter().step_by(3).all(|&handle| scene.remove_shape(handle).is_ok()));

    let mut small = with_slots(39);
    assert!(
        matches!(small.copy_from(&scene), Err(Error::Full { .. })) && small.bounds() == Aabb::EMPTY
    );
    let mut large = with_slots(99);
    large.copy_from(&scene).unwrap();
    assert!((40..113).all(|id| large.add_shape(&ball(id)).is_ok()));
    for (id, &handle) in (0_u16..).zip(&handles) {
        let hit = large
            .raycast_block(&Ray::new([id.into(), 5.0, 0.0], DOWN, 9.0).unwrap(), &Query::new());
        let expected = (id % 3 != 0).then_some(u32::from(id));
        assert_eq!([hit.map(|it| it.id), large.shape(handle).ok().map(|it| it.id)], [expected; 2]);
    }
}
