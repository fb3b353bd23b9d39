//! Times queries and moves in a scene of 10,000 solids, beside parry3d's `Bvh` and PhysX's scene.

use std::{cell::RefCell, hint::black_box};

use fastrand::Rng;
use trailcast::{Hit, HitBuffer, Query, Ray, Response, Scene, Shape, Sweep, Transform, Vec3};
#[cfg(feature = "physx-calls")]
use trailcast_benches::peers::physx;
use trailcast_benches::{
    Agreement, Bench, CacheAligned, Implementation, Implementations, OURS, our_batches,
    peers::parry,
    scene_description::SceneDescription,
    solids::{Solid, SolidKind, random_direction},
};

const SHAPE_COUNT: usize = 10_000;
const QUERY_COUNT: usize = 10_000;
const RAY_RANGE: f32 = 100.0;
const SWEEP_RANGE: f32 = 20.0;

/// A query's origin and direction.
type QueryStart = [Vec3; 2];

/// The same scene in each library, and the queries to run on it.
struct SceneBench<'a> {
    bench: &'a RefCell<Bench>,
    name: &'static str,
    starts: Vec<QueryStart>,
    ours: Scene<CacheAligned>,
    parry: parry::ParryScene,
    /// `None` if the scene has hulls, which the PhysX shim doesn't support.
    #[cfg(feature = "physx-calls")]
    physx: Option<physx::PhysxScene>,
}

fn main() {
    let bench = &RefCell::default();
    let rng = &mut Rng::with_seed(4);
    for (name, kinds) in [("mixed", SolidKind::MIXED), ("hulls", &[SolidKind::Hull])] {
        let description = SceneDescription::new(SHAPE_COUNT, kinds);
        let scene_bench = SceneBench {
            bench,
            name,
            starts: (0..QUERY_COUNT)
                .map(|_| [description.random_point(rng), random_direction(rng)])
                .collect(),
            ours: description.build_scene().0,
            parry: parry::ParryScene::new(&description),
            #[cfg(feature = "physx-calls")]
            physx: physx::PhysxScene::new(&description),
        };
        scene_bench.loading(&description);
        scene_bench.rays();
        scene_bench.touching_rays();
        for (kind, kind_name) in SolidKind::ALL {
            scene_bench.sweeps(&Solid::new(kind, Vec3::new(0.4, 0.5, 0.4), rng), kind_name);
            scene_bench.overlaps(&Solid::new(kind, Vec3::new(2.0, 1.5, 2.0), rng), kind_name);
        }
        scene_bench.closest_points();
        scene_bench.moves(description, rng);
    }
}

fn closest(scene: &Scene<CacheAligned>, &[origin, direction]: &QueryStart) -> Option<f32> {
    let ray = Ray::new(origin, direction, RAY_RANGE).ok()?;
    Some(black_box(&scene.raycast_block(&ray, &Query::new())).as_ref()?.distance)
}

impl SceneBench<'_> {
    /// Leaves PhysX out if it answers no query at all, as happens when hulls are involved.
    fn compare(&self, benchmark: &str, implementations: &Implementations<'_, QueryStart>) {
        let has_answers = |implementation: &dyn Implementation<QueryStart>| {
            self.starts.iter().any(|start| implementation.answer(start).is_some())
        };
        let implementations: Vec<_> = implementations
            .iter()
            .copied()
            .filter(|&(name, implementation)| name != "PhysX" || has_answers(implementation))
            .collect();
        self.bench.borrow_mut().compare_queries(
            [&format!("scene: {benchmark}"), self.name],
            Agreement::SOLIDS,
            &self.starts,
            &implementations,
        );
    }

    /// Times loading in bulk and one shape at a time, and then rays on the two trees.
    fn loading(&self, description: &SceneDescription) {
        self.bench.borrow_mut().time(
            ["scene: loading", self.name],
            SHAPE_COUNT,
            &[
                (OURS, &|| drop(black_box(description.build_scene()))),
                ("one by one", &|| drop(black_box(description.grow_scene()))),
            ],
        );
        let grown = description.grow_scene();
        self.compare(
            "ray after loading",
            &[
                (OURS, &|start: &_| closest(&self.ours, start)),
                ("one by one", &|start: &_| closest(&grown, start)),
            ],
        );
    }

    fn rays(&self) {
        let single = |start: &_| closest(&self.ours, start);
        let batches = our_batches(
            RAY_RANGE,
            |rays, hits, scratch| self.ours.raycast_batch(rays, &Query::new(), hits, scratch),
            |hit| Some(hit.as_ref()?.distance),
        );
        for (benchmark, ours) in [("closest ray", &single as _), ("ray batch", &batches as _)] {
            self.compare(
                benchmark,
                &[
                    (OURS, ours),
                    ("parry", &|start: &_| self.parry.raycast(start, RAY_RANGE)),
                    #[cfg(feature = "physx-calls")]
                    ("PhysX", &|start: &_| self.physx.as_ref()?.raycast(start, RAY_RANGE)),
                ],
            );
        }
    }

    /// Half of the shapes touch and half block. The answer is the number of touches before the
    /// block.
    fn touching_rays(&self) {
        let query = Query::new().filter(|shape: &Shape| {
            if shape.id.is_multiple_of(2) { Response::Touch } else { Response::Block }
        });
        let hits = RefCell::new(HitBuffer::new([Hit::EMPTY; 32]));
        let touches = RefCell::default();
        let ours = |&[origin, direction]: &QueryStart| {
            let hits = &mut hits.borrow_mut();
            self.ours.raycast(&Ray::new(origin, direction, RAY_RANGE).ok()?, &query, hits);
            Some(hits.touches().len() as f32)
        };
        self.compare(
            "touch and block ray",
            &[
                (OURS, &ours),
                ("parry", &|start: &_| {
                    Some(self.parry.touches(start, RAY_RANGE, &mut touches.borrow_mut()) as f32)
                }),
                #[cfg(feature = "physx-calls")]
                ("PhysX", &|start: &_| Some(self.physx.as_ref()?.touches(start, RAY_RANGE) as f32)),
            ],
        );
    }

    fn sweeps(&self, solid: &Solid, kind: &str) {
        let ours = |&[start, direction]: &QueryStart| {
            let sweep = Sweep::new(solid.at(start)?, direction, SWEEP_RANGE).ok()?;
            Some(black_box(&self.ours.sweep_block(&sweep, &Query::new())).as_ref()?.distance)
        };
        self.compare(
            &format!("{kind} sweep"),
            &[
                (OURS, &ours),
                ("parry", &|start: &_| self.parry.sweep(solid, start, SWEEP_RANGE)),
                #[cfg(feature = "physx-calls")]
                ("PhysX", &|&[start, direction]: &QueryStart| {
                    self.physx.as_ref()?.sweep(
                        &physx::PhysxSolid::new(solid, start)?,
                        direction,
                        SWEEP_RANGE,
                    )
                }),
            ],
        );
    }

    /// Compares the number of shapes that `solid` overlaps, and then the sum of its penetration
    /// depths.
    fn overlaps(&self, solid: &Solid, kind: &str) {
        let hits = RefCell::new(HitBuffer::new([Hit::EMPTY; 32]));
        let ours = |position: Vec3, depth: bool| {
            let hits = &mut hits.borrow_mut();
            self.ours.overlap(&solid.at(position)?, &Query::new().depth(depth), hits);
            Some(if depth {
                hits.touches().iter().map(|hit| hit.depth).sum()
            } else {
                hits.touches().len() as f32
            })
        };
        self.compare(
            &format!("{kind} overlap"),
            &[
                (OURS, &|&[position, _]: &QueryStart| ours(position, false)),
                ("parry", &|&[position, _]: &QueryStart| {
                    Some(self.parry.overlaps(solid, position) as f32)
                }),
                #[cfg(feature = "physx-calls")]
                ("PhysX", &|&[position, _]: &QueryStart| {
                    Some(self.physx.as_ref()?.overlaps(&physx::PhysxSolid::new(solid, position)?)
                        as f32)
                }),
            ],
        );
        self.compare(
            &format!("{kind} depth"),
            &[
                (OURS, &|&[position, _]: &QueryStart| ours(position, true)),
                ("parry", &|&[position, _]: &QueryStart| Some(self.parry.depths(solid, position))),
            ],
        );
    }

    fn closest_points(&self) {
        let ours = |&[point, _]: &QueryStart| {
            Some(
                black_box(self.ours.closest_point(point, RAY_RANGE, &Query::new())).ok()??.distance,
            )
        };
        self.compare(
            "closest point",
            &[
                (OURS, &ours),
                ("parry", &|&[point, _]: &QueryStart| self.parry.distance(point, RAY_RANGE)),
            ],
        );
    }

    /// Times frames that move each dynamic shape up to 0.2 in a straight line, reflecting it at the
    /// scene's bounds. Then times rays on the tree that those moves leave.
    fn moves(&self, mut description: SceneDescription, rng: &mut Rng) {
        let random_motion =
            |(_, start): &(Solid, Transform)| (*start, random_direction(rng) * 0.2 * rng.f32());
        let motions: Vec<_> =
            description.solids[..description.dynamic_count].iter().map(random_motion).collect();
        let extent = description.extent;
        let reflect = |extents: f32| 1.0 - (extents.abs() % 2.0 - 1.0).abs();
        let transforms = |frame: u32| {
            motions.iter().map(move |&(start, velocity)| {
                let extents = (start.position + velocity * frame as f32) / extent;
                Transform {
                    position: Vec3::from(extents.to_array().map(reflect)) * extent,
                    ..start
                }
            })
        };
        let (scene, handles) = description.build_scene();
        let ours = RefCell::new((scene, 0));
        let parry = RefCell::new((parry::ParryScene::new(&description), 0));
        let our_frame = || {
            let (scene, frame) = &mut *ours.borrow_mut();
            *frame += 1;
            for (&handle, transform) in handles.iter().zip(transforms(*frame)) {
                scene.set_transform(handle, transform).expect("a live shape");
            }
        };
        let their_frame = || {
            let (scene, frame) = &mut *parry.borrow_mut();
            *frame += 1;
            scene.move_first_shapes(transforms(*frame));
        };
        let ten_frames = |frame: &dyn Fn()| (0..10).for_each(|_| frame());
        let mut bench = self.bench.borrow_mut();
        bench.time(
            ["scene: moving 1,000", self.name],
            10,
            &[(OURS, &|| ten_frames(&our_frame)), ("parry", &|| ten_frames(&their_frame))],
        );

        let our_count = ours.borrow().1;
        let their_count = parry.borrow().1;
        let last = our_count.max(their_count).max(500);
        (our_count..last).for_each(|_| our_frame());
        (their_count..last).for_each(|_| their_frame());
        description
            .solids
            .iter_mut()
            .zip(transforms(last))
            .for_each(|((_, transform), moved)| *transform = moved);
        let fresh = description.build_scene().0;
        let updated = ours.into_inner().0;
        let parry = parry.into_inner().0;
        drop(bench);
        self.compare(
            "ray after 500 frames",
            &[
                (OURS, &|start: &_| closest(&updated, start)),
                ("a fresh tree", &|start: &_| closest(&fresh, start)),
                ("parry", &|start: &_| parry.raycast(start, RAY_RANGE)),
            ],
        );
    }
}
