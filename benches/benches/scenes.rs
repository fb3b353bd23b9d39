//! Queries and moves in a scene of 10,000 solids, beside parry3d's `Bvh` over the same.

use std::{cell::RefCell, hint::black_box};

use criterion::Criterion;
use fastrand::Rng;
use parry3d::{
    bounding_volume::Aabb,
    math::{Pose, Vector},
    partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace},
    query::{self, RayCast, ShapeCastOptions},
    shape::SharedShape,
};
use trailcast::{
    Geometry, Hit, HitBuffer, Motion, Query, Ray, Response, Rotation, Scene, SceneSize, Shape,
    ShapeHandle, Sweep, Transform, Vec3,
};
use trailcast_benches::{
    Contests, criterion,
    solids::{Kind, Solid, direction, pose, vector},
};

const SHAPES: usize = 10_000;
const MOVING: usize = 1000;
const QUESTIONS: usize = 10_000;
const WORLD: Vec3 = Vec3::new(200.0, 30.0, 200.0);

/// The same shapes for both sides.
struct World {
    name: &'static str,
    ours: Scene<Vec<u8>>,
    handles: Vec<ShapeHandle>,
    transforms: Vec<Transform>,
    theirs: Vec<(Pose, SharedShape)>,
    tree: Bvh,
}

struct Bench {
    criterion: Criterion,
    contests: Contests,
    /// Places and directions.
    starts: Vec<[Vec3; 2]>,
}

fn main() {
    let random = &mut Rng::with_seed(3);
    let starts = (0..QUESTIONS).map(|_| [somewhere(random), direction(random)]).collect();
    let mut bench = Bench { criterion: criterion(), contests: Contests::new("parry"), starts };
    for (name, kinds) in
        [("mixed", &[Kind::Box, Kind::Sphere, Kind::Capsule][..]), ("hulls", &[Kind::Hull])]
    {
        let mut world = World::new(name, kinds, random);
        bench.rays(&world, "closest ray");
        bench.touching_rays(&world);
        for (kind, kind_name) in Kind::ALL {
            bench.sweeps(&world, &Solid::new(kind, Vec3::new(0.4, 0.5, 0.4), random), kind_name);
            bench.overlaps(&world, &Solid::new(kind, Vec3::new(2.0, 1.5, 2.0), random), kind_name);
        }
        bench.closest_points(&world);
        bench.moves(&mut world, random);
    }
    bench.contests.print();
}

fn somewhere(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f32())) * WORLD
}

impl World {
    /// Turned every way, and 0.6 to 3 across. The first thousand are dynamic.
    fn new(name: &'static str, kinds: &[Kind], random: &mut Rng) -> Self {
        let size = SceneSize::new(SHAPES, SHAPES, 700 * SHAPES);
        let mut ours = Scene::new(&size, vec![0; size.bytes()]).expect("room");
        let (mut handles, mut transforms, mut theirs) = (Vec::new(), Vec::new(), Vec::new());
        for (id, &kind) in (0..SHAPES as u32).zip(kinds.iter().cycle()) {
            let solid = Solid::new(kind, [(); 3].map(|()| 0.3 + 1.2 * random.f32()).into(), random);
            let geometry = match (kind, &solid.hull) {
                (_, Some(hull)) => ours.add_hull(hull).expect("room").into(),
                (Kind::Sphere, _) => Geometry::sphere(solid.size.x),
                (Kind::Capsule, _) => Geometry::capsule(solid.size.x, solid.size.y),
                _ => Geometry::cuboid(solid.size),
            };
            let transform = Transform::at(somewhere(random))
                .with_rotation(Rotation::about(direction(random), 6.3 * random.f32()));
            let motion = if handles.len() < MOVING { Motion::Dynamic } else { Motion::Static };
            handles.push(
                ours.add_shape(&Shape::new(id, geometry).at(transform).with_motion(motion))
                    .expect("room"),
            );
            transforms.push(transform);
            theirs.push((pose(transform), solid.theirs));
        }
        ours.repair(SHAPES / 10);
        let boxes: Vec<Aabb> =
            theirs.iter().map(|(pose, shape)| shape.compute_aabb(pose)).collect();
        Self {
            name,
            ours,
            handles,
            transforms,
            theirs,
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
        }
    }

    fn their_hit(&self, index: u32, ray: &query::Ray, range: f32) -> Option<f32> {
        let (pose, shape) = &self.theirs[index as usize];
        Some(black_box(shape.cast_ray_and_get_normal(pose, ray, range, true))?.time_of_impact)
    }
}

impl Bench {
    fn rays(&mut self, world: &World, work: &str) {
        let ours = |&[origin, direction]: &[Vec3; 2]| {
            Some(
                black_box(
                    world
                        .ours
                        .raycast_block(&Ray::new(origin, direction, 100.0).ok()?, &Query::new()),
                )?
                .distance,
            )
        };
        let theirs = |&[origin, direction]: &[Vec3; 2]| {
            let ray = query::Ray::new(vector(origin), vector(direction));
            Some(
                world
                    .tree
                    .cast_ray(&ray, 100.0, |index, range| world.their_hit(index, &ray, range))?
                    .1,
            )
        };
        self.contests.at(work).ask(&mut self.criterion, world.name, &self.starts, ours, theirs);
    }

    /// Half the shapes touch. The answer is the number of touches before the block.
    fn touching_rays(&mut self, world: &World) {
        let query = Query::new().filter(|shape: &Shape| {
            if shape.id.is_multiple_of(2) { Response::Touch } else { Response::Block }
        });
        let (hits, touches) =
            (RefCell::new(HitBuffer::new([Hit::EMPTY; 32])), RefCell::new(Vec::<f32>::new()));
        let ours = |&[origin, direction]: &[Vec3; 2]| {
            world.ours.raycast(
                &Ray::new(origin, direction, 100.0).ok()?,
                &query,
                &mut hits.borrow_mut(),
            );
            Some(hits.borrow().touches().len() as f32)
        };
        let theirs = |&[origin, direction]: &[Vec3; 2]| {
            let ray = query::Ray::new(vector(origin), vector(direction));
            touches.borrow_mut().clear();
            let block = world.tree.cast_ray(&ray, 100.0, |index, range| {
                let distance = world.their_hit(index, &ray, range)?;
                touches.borrow_mut().extend(index.is_multiple_of(2).then_some(distance));
                (index % 2 == 1).then_some(distance)
            });
            let mut touches = touches.borrow_mut();
            touches.retain(|&distance| block.is_none_or(|(_, block)| distance <= block));
            touches.sort_unstable_by(f32::total_cmp);
            Some(touches.len() as f32)
        };
        self.contests.at("touch and block ray").ask(
            &mut self.criterion,
            world.name,
            &self.starts,
            ours,
            theirs,
        );
    }

    fn sweeps(&mut self, world: &World, solid: &Solid, kind: &str) {
        const RANGE: f32 = 20.0;
        let ours = |&[start, direction]: &[Vec3; 2]| {
            Some(
                black_box(world.ours.sweep_block(
                    &Sweep::new(solid.at(start)?, direction, RANGE).ok()?,
                    &Query::new(),
                ))?
                .distance,
            )
        };
        let theirs = |&[start, direction]: &[Vec3; 2]| {
            let (start, direction) = (pose(start), vector(direction));
            let own = solid.theirs.compute_aabb(&start);
            let (ray, half) = (query::Ray::new(own.center(), direction), own.half_extents());
            let cast = |index: u32, range: f32| {
                let (pose, shape) = &world.theirs[index as usize];
                let options = ShapeCastOptions {
                    compute_impact_geometry_on_penetration: false,
                    ..ShapeCastOptions::with_max_time_of_impact(range)
                };
                Some(
                    black_box(query::cast_shapes(
                        pose,
                        Vector::ZERO,
                        &**shape,
                        &start,
                        direction,
                        &*solid.theirs,
                        options,
                    ))
                    .ok()??
                    .time_of_impact,
                )
            };
            let reach = |node: &parry3d::partitioning::BvhNode, range| {
                Aabb::new(node.mins() - half, node.maxs() + half)
                    .cast_local_ray(&ray, range, true)
                    .unwrap_or(f32::MAX)
            };
            Some(world.tree.find_best(RANGE, reach, cast)?.1)
        };
        self.contests.at(&format!("{kind} sweep, 20 m")).ask(
            &mut self.criterion,
            world.name,
            &self.starts,
            ours,
            theirs,
        );
    }

    /// The answers are the number of shapes, and the sum of their depths.
    fn overlaps(&mut self, world: &World, solid: &Solid, kind: &str) {
        let hits = RefCell::new(HitBuffer::new([Hit::EMPTY; 32]));
        for (work, depth) in [("overlap", false), ("depth", true)] {
            let ours = |&[at, _]: &[Vec3; 2]| {
                world.ours.overlap(
                    &solid.at(at)?,
                    &Query::new().depth(depth),
                    &mut hits.borrow_mut(),
                );
                Some(
                    hits.borrow()
                        .touches()
                        .iter()
                        .map(|hit| if depth { hit.depth } else { 1.0 })
                        .sum(),
                )
            };
            let theirs = |&[at, _]: &[Vec3; 2]| {
                let (at, own) = (pose(at), &*solid.theirs);
                let measure = |index: u32| {
                    let (pose, shape) = &world.theirs[index as usize];
                    match depth {
                        true => Some(
                            -black_box(query::contact(pose, &**shape, &at, own, 0.0)).ok()??.dist,
                        ),
                        false => query::intersection_test(pose, &**shape, &at, own)
                            .ok()?
                            .intersecting
                            .then_some(1.0),
                    }
                };
                Some(world.tree.intersect_aabb(&own.compute_aabb(&at)).filter_map(measure).sum())
            };
            self.contests.at(&format!("{kind} {work}")).ask(
                &mut self.criterion,
                world.name,
                &self.starts,
                ours,
                theirs,
            );
        }
    }

    fn closest_points(&mut self, world: &World) {
        let ours = |&[point, _]: &[Vec3; 2]| {
            Some(black_box(world.ours.closest_point(point, 100.0, &Query::new())).ok()??.distance)
        };
        let theirs = |&[point, _]: &[Vec3; 2]| {
            let project = |index: u32, _| {
                let (pose, shape) = &world.theirs[index as usize];
                Some(shape.project_point(pose, vector(point), true))
            };
            Some(black_box(world.tree.project_point(vector(point), 100.0, project))?.1.0)
        };
        self.contests.at("closest point").ask(
            &mut self.criterion,
            world.name,
            &self.starts,
            ours,
            theirs,
        );
    }

    /// A frame moves each dynamic shape by up to 0.2 along a straight way, which folds at the
    /// world's edge.
    fn moves(&mut self, world: &mut World, random: &mut Rng) {
        let velocities: Vec<Vec3> =
            (0..MOVING).map(|_| direction(random) * 0.2 * random.f32()).collect();
        let World { ours, handles, transforms, theirs, tree, .. } = world;
        let place = |index: usize, frame: u32| {
            let (laps, fold) = (
                (transforms[index].position + velocities[index] * frame as f32) / WORLD,
                |laps: f32| 1.0 - (laps.abs() % 2.0 - 1.0).abs(),
            );
            Transform {
                position: Vec3::from(laps.to_array().map(fold)) * WORLD,
                ..transforms[index]
            }
        };
        let mut our_frame = |frame| {
            (0..MOVING).for_each(|index| {
                ours.move_shape(handles[index], place(index, frame)).expect("a live shape");
            });
        };
        let mut workspace = BvhWorkspace::default();
        let mut their_frame = |frame| {
            for (index, (their_pose, shape)) in theirs[..MOVING].iter_mut().enumerate() {
                *their_pose = pose(place(index, frame));
                tree.insert_or_update_partially(shape.compute_aabb(their_pose), index as u32, 0.0);
            }
            tree.refit(&mut workspace);
            tree.optimize_incremental(&mut workspace);
        };
        let mut frames = [0, 0];
        let [ours_so_far, theirs_so_far] = &mut frames;
        let next = |frame: &mut u32| std::mem::replace(frame, *frame + 1);
        let contenders: [&mut dyn FnMut(); 2] =
            [&mut || (0..10).for_each(|_| our_frame(next(ours_so_far))), &mut || {
                (0..10).for_each(|_| their_frame(next(theirs_so_far)));
            }];
        self.contests.at("moving 1,000 shapes").run(
            &mut self.criterion,
            world.name,
            10,
            contenders,
        );

        let last = frames[0].max(frames[1]).max(500);
        (frames[0]..=last).for_each(&mut our_frame);
        (frames[1]..=last).for_each(&mut their_frame);
        self.rays(world, "ray after the moves");
    }
}
