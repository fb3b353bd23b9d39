//! Queries and moves in a scene of 10,000 solids, beside parry3d's `Bvh` and PhysX's scene.

use std::{cell::RefCell, hint::black_box};

use fastrand::Rng;
use trailcast::{Hit, HitBuffer, Query, Ray, Response, Scene, Shape, Sweep, Transform, Vec3};
#[cfg(feature = "physx-calls")]
use trailcast_benches::peers::physx;
use trailcast_benches::{
    Agreement, Answer, Bench, Entrants, Lines, OURS,
    crowd::Crowd,
    peers::parry,
    solids::{Kind, Solid, direction},
};

const SHAPES: usize = 10_000;
const QUESTIONS: usize = 10_000;
const RAY_RANGE: f32 = 100.0;
const SWEEP_RANGE: f32 = 20.0;

/// A place and a direction.
type Start = [Vec3; 2];

/// The same solids for each entrant.
struct World<'a> {
    bench: &'a RefCell<Bench>,
    name: &'static str,
    starts: Vec<Start>,
    ours: Scene<Lines>,
    parry: parry::Scene,
    /// It takes no part where there are hulls.
    #[cfg(feature = "physx-calls")]
    physx: Option<physx::Scene>,
}

fn main() {
    let bench = &RefCell::default();
    let random = &mut Rng::with_seed(4);
    for (name, kinds) in [("mixed", Kind::MIXED), ("hulls", &[Kind::Hull])] {
        let crowd = Crowd::new(SHAPES, kinds);
        let world = World {
            bench,
            name,
            starts: (0..QUESTIONS).map(|_| [crowd.somewhere(random), direction(random)]).collect(),
            ours: crowd.scene().0,
            parry: parry::Scene::new(&crowd),
            #[cfg(feature = "physx-calls")]
            physx: physx::Scene::new(&crowd),
        };
        world.rays();
        world.touching_rays();
        for (kind, kind_name) in Kind::ALL {
            world.sweeps(&Solid::new(kind, Vec3::new(0.4, 0.5, 0.4), random), kind_name);
            world.overlaps(&Solid::new(kind, Vec3::new(2.0, 1.5, 2.0), random), kind_name);
        }
        world.closest_points();
        world.moves(crowd, random);
    }
}

fn closest(scene: &Scene<Lines>, &[origin, direction]: &Start) -> Option<f32> {
    let ray = Ray::new(origin, direction, RAY_RANGE).ok()?;
    Some(black_box(&scene.raycast_block(&ray, &Query::new())).as_ref()?.distance)
}

impl World<'_> {
    /// An entrant that has no answer at all is left out.
    fn ask(&self, work: &str, entrants: &Entrants<'_, Start>) {
        let takes_part = |entrant: &dyn Answer<Start>| {
            self.starts.iter().any(|start| entrant.answer(start).is_some())
        };
        let entrants: Vec<_> = entrants
            .iter()
            .copied()
            .filter(|&(name, entrant)| name != "PhysX" || takes_part(entrant))
            .collect();
        self.bench.borrow_mut().ask(
            [&format!("scene: {work}"), self.name],
            Agreement::SOLIDS,
            &self.starts,
            &entrants,
        );
    }

    fn rays(&self) {
        self.ask(
            "closest ray",
            &[
                (OURS, &|start: &_| closest(&self.ours, start)),
                ("parry", &|start: &_| self.parry.raycast(start, RAY_RANGE)),
                #[cfg(feature = "physx-calls")]
                ("PhysX", &|start: &_| self.physx.as_ref()?.raycast(start, RAY_RANGE)),
            ],
        );
    }

    /// Half the shapes touch. The answer is the number of touches before the block.
    fn touching_rays(&self) {
        let query = Query::new().filter(|shape: &Shape| {
            if shape.id.is_multiple_of(2) { Response::Touch } else { Response::Block }
        });
        let hits = RefCell::new(HitBuffer::new([Hit::EMPTY; 32]));
        let touches = RefCell::default();
        let ours = |&[origin, direction]: &Start| {
            let hits = &mut hits.borrow_mut();
            self.ours.raycast(&Ray::new(origin, direction, RAY_RANGE).ok()?, &query, hits);
            Some(hits.touches().len() as f32)
        };
        self.ask(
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
        let ours = |&[start, direction]: &Start| {
            let sweep = Sweep::new(solid.at(start)?, direction, SWEEP_RANGE).ok()?;
            Some(black_box(&self.ours.sweep_block(&sweep, &Query::new())).as_ref()?.distance)
        };
        self.ask(
            &format!("{kind} sweep"),
            &[
                (OURS, &ours),
                ("parry", &|start: &_| self.parry.sweep(solid, start, SWEEP_RANGE)),
                #[cfg(feature = "physx-calls")]
                ("PhysX", &|&[start, direction]: &Start| {
                    self.physx.as_ref()?.sweep(
                        &physx::Solid::new(solid, start)?,
                        direction,
                        SWEEP_RANGE,
                    )
                }),
            ],
        );
    }

    /// The answers are the number of shapes, and the sum of their depths.
    fn overlaps(&self, solid: &Solid, kind: &str) {
        let hits = RefCell::new(HitBuffer::new([Hit::EMPTY; 32]));
        let ours = |at: Vec3, depth: bool| {
            let hits = &mut hits.borrow_mut();
            self.ours.overlap(&solid.at(at)?, &Query::new().depth(depth), hits);
            Some(if depth {
                hits.touches().iter().map(|hit| hit.depth).sum()
            } else {
                hits.touches().len() as f32
            })
        };
        self.ask(
            &format!("{kind} overlap"),
            &[
                (OURS, &|&[at, _]: &Start| ours(at, false)),
                ("parry", &|&[at, _]: &Start| Some(self.parry.overlaps(solid, at) as f32)),
                #[cfg(feature = "physx-calls")]
                ("PhysX", &|&[at, _]: &Start| {
                    Some(self.physx.as_ref()?.overlaps(&physx::Solid::new(solid, at)?) as f32)
                }),
            ],
        );
        self.ask(
            &format!("{kind} depth"),
            &[
                (OURS, &|&[at, _]: &Start| ours(at, true)),
                ("parry", &|&[at, _]: &Start| Some(self.parry.depths(solid, at))),
            ],
        );
    }

    fn closest_points(&self) {
        let ours = |&[point, _]: &Start| {
            Some(
                black_box(self.ours.closest_point(point, RAY_RANGE, &Query::new())).ok()??.distance,
            )
        };
        self.ask(
            "closest point",
            &[
                (OURS, &ours),
                ("parry", &|&[point, _]: &Start| self.parry.distance(point, RAY_RANGE)),
            ],
        );
    }

    /// A frame moves each dynamic shape by up to 0.2 along a straight way, which folds at the
    /// world's edge.
    fn moves(&self, mut crowd: Crowd, random: &mut Rng) {
        let journey =
            |(_, start): &(Solid, Transform)| (*start, direction(random) * 0.2 * random.f32());
        let journeys: Vec<_> = crowd.solids[..crowd.moving].iter().map(journey).collect();
        let extent = crowd.extent;
        let fold = |laps: f32| 1.0 - (laps.abs() % 2.0 - 1.0).abs();
        let places = |frame: u32| {
            journeys.iter().map(move |&(start, velocity)| {
                let laps = (start.position + velocity * frame as f32) / extent;
                Transform { position: Vec3::from(laps.to_array().map(fold)) * extent, ..start }
            })
        };
        let (scene, handles) = crowd.scene();
        let ours = RefCell::new((scene, 0));
        let parry = RefCell::new((parry::Scene::new(&crowd), 0));
        let our_frame = || {
            let (scene, frame) = &mut *ours.borrow_mut();
            *frame += 1;
            for (&handle, place) in handles.iter().zip(places(*frame)) {
                scene.set_transform(handle, place).expect("a live shape");
            }
        };
        let their_frame = || {
            let (scene, frame) = &mut *parry.borrow_mut();
            *frame += 1;
            scene.move_first(places(*frame));
        };
        let ten = |frame: &dyn Fn()| (0..10).for_each(|_| frame());
        let mut bench = self.bench.borrow_mut();
        bench.run(
            ["scene: moving 1,000", self.name],
            10,
            &[(OURS, &|| ten(&our_frame)), ("parry", &|| ten(&their_frame))],
        );

        let [our_count, their_count] = [ours.borrow().1, parry.borrow().1];
        let last = our_count.max(their_count).max(500);
        (our_count..last).for_each(|_| our_frame());
        (their_count..last).for_each(|_| their_frame());
        crowd.solids.iter_mut().zip(places(last)).for_each(|((_, place), now)| *place = now);
        let fresh = crowd.scene().0;
        let worn = ours.into_inner().0;
        let parry = parry.into_inner().0;
        drop(bench);
        self.ask(
            "ray after 500 frames",
            &[
                (OURS, &|start: &_| closest(&worn, start)),
                ("a fresh tree", &|start: &_| closest(&fresh, start)),
                ("parry", &|start: &_| parry.raycast(start, RAY_RANGE)),
            ],
        );
    }
}
