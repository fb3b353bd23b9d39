//! Scenes of every kind of shape, beside a list of scenes of one shape each.

use std::collections::BTreeMap;

use fastrand::Rng;
use trailcast::{
    Buffer, Cast, Error, Filter, Geometry, Hit, HitBuffer, Motion, Query, Ray, Response, Scene,
    Shape, ShapeHandle, Sweep, Transform, Vec3,
};

use crate::support::{
    bodies::{Body, SOLIDS, Style, TARGETS, empty_scene},
    random, seeds,
};

/// Judges by id, and overrules that for some hits.
#[derive(Clone, Copy)]
struct Sieve(u32);

impl Filter for Sieve {
    fn before(&self, shape: &Shape) -> Response {
        [Response::Block, Response::Ignore]
            .get(((shape.id + self.0) % 7) as usize)
            .copied()
            .unwrap_or(Response::Touch)
    }

    fn after(&self, hit: &Hit, response: Response) -> Response {
        [Response::Ignore, Response::Touch, Response::Block]
            .get(((hit.id + 5 * hit.triangle + self.0) % 17) as usize)
            .copied()
            .unwrap_or(response)
    }
}

/// A shape, and a scene that has only that.
struct Single {
    shape: Shape,
    alone: Scene<Vec<u8>>,
}

fn body(random: &mut Rng, style: Style, reach: f32) -> Body {
    let kind = TARGETS[random.usize(..6)];
    Body::random(random, kind, style, 1.0).at(style.point(random, reach))
}

fn add(scene: &mut Scene<Vec<u8>>, body: &Body, id: u32) -> (ShapeHandle, Single) {
    let motion = [Motion::Static, Motion::Dynamic][id as usize / 3 % 2];
    let shape = body.shape(scene, id).with_layers(1 << (id % 3)).with_motion(motion);
    (scene.add_shape(&shape).unwrap(), Single { shape, alone: body.alone(id) })
}

/// Handles differ from scene to scene.
fn anonymous(hit: &Hit) -> Hit {
    let mut hit = *hit;
    hit.shape = Hit::EMPTY.shape;
    hit
}

fn with_random_cast(
    random: &mut Rng,
    style: Style,
    reach: f32,
    check: impl FnOnce(&mut Rng, Cast<'_>),
) {
    let kind = SOLIDS[random.usize(..4)];
    let start = style.point(random, reach);
    let solid = Body::random(random, kind, style, 1.0).at(start);
    let direction =
        (style.point(random, 0.8 * reach) - start).normalized().unwrap_or(Vec3::new(1.0, 0.0, 0.0));
    match random.u8(..3) {
        0 => check(random, Cast::Ray(&Ray::new(start, direction, 2.0 * reach).unwrap())),
        1 => check(random, Cast::Sweep(&Sweep::new(solid.convex(), direction, reach).unwrap())),
        _ => check(random, Cast::Overlap(&solid.convex())),
    }
}

/// Flags, as plain data for the model to read.
#[derive(Clone, Copy, Debug)]
struct Flags {
    sieve: u32,
    layers: u32,
    only: Option<Motion>,
    no_block: bool,
    every_crossing: bool,
    /// These change each hit, and not how hits are sorted.
    cull_depth_sliding: [bool; 3],
}

impl Flags {
    fn random(random: &mut Rng) -> Self {
        let [no_block, every_crossing, cull, depth, sliding] =
            [(); 5].map(|()| random.u8(..4) == 0);
        let only = [Motion::Static, Motion::Dynamic].get(random.usize(..8)).copied();
        Self {
            sieve: random.u32(..99),
            layers: random.u32(1..16).min(7),
            only,
            no_block,
            every_crossing,
            cull_depth_sliding: [cull, depth, sliding],
        }
    }

    fn for_each_hit(&self) -> Query {
        let [cull, depth, sliding] = self.cull_depth_sliding;
        Query::new()
            .cull_back_faces(cull)
            .depth(depth)
            .sliding(sliding)
            .every_crossing(self.every_crossing)
    }

    fn query(&self) -> Query<Sieve> {
        let query = self
            .for_each_hit()
            .filter(Sieve(self.sieve))
            .layers(self.layers)
            .no_block(self.no_block);
        self.only.map_or(query, |motion| query.only(motion))
    }

    /// The touches and the block, from every hit on every shape. A ray through a seam is left to
    /// other tests, since which triangle touches then depends on the flags.
    fn model<'a>(
        &self,
        singles: impl Iterator<Item = &'a Single>,
        cast: Cast<'_>,
    ) -> Option<(Vec<Hit>, Option<Hit>)> {
        let sieve = Sieve(self.sieve);
        let mut all = Vec::new();
        for Single { shape, alone } in singles {
            let response = sieve.before(shape);
            if shape.layers & self.layers == 0
                || self.only.is_some_and(|only| only != shape.motion)
                || response == Response::Ignore
            {
                continue;
            }
            let seen = Seen::default();
            alone.gather(cast, &self.for_each_hit().filter(&seen), &mut HitBuffer::new([]));
            let mut own: Vec<Hit> = seen.0.take();
            own.sort_by(|left, right| {
                (left.distance, -left.depth * f32::from(self.cull_depth_sliding[1]), left.triangle)
                    .partial_cmp(&(
                        right.distance,
                        -right.depth * f32::from(self.cull_depth_sliding[1]),
                        right.triangle,
                    ))
                    .unwrap()
            });
            if matches!(cast, Cast::Ray(_))
                && self.every_crossing
                && own.iter().any(|hit| {
                    hit.barycentrics.iter().any(|&weight| weight > 0.0)
                        && hit.barycentrics.contains(&0.0)
                })
            {
                return None;
            }
            let kept = own
                .iter()
                .map(|hit| (anonymous(hit), sieve.after(hit, response)))
                .filter(|(_, response)| *response != Response::Ignore);
            all.extend(kept.take(if self.every_crossing { usize::MAX } else { 1 }));
        }
        all.sort_by_key(|(hit, _)| (hit.distance.to_bits(), hit.id, hit.triangle));
        let blocks = |response: Response| {
            response == Response::Block && !self.no_block && !matches!(cast, Cast::Overlap(_))
        };
        let block = all.iter().find(|(_, response)| blocks(*response)).map(|(hit, _)| *hit);
        let touches = all.iter().filter(|(hit, response)| {
            !blocks(*response) && block.is_none_or(|block| hit.distance <= block.distance)
        });
        Some((touches.map(|(hit, _)| *hit).collect(), block))
    }
}

/// Notes each hit and ignores it, so that no cutoff hides the next.
#[derive(Default)]
struct Seen(std::cell::RefCell<Vec<Hit>>);

impl Filter for &Seen {
    fn after(&self, hit: &Hit, _: Response) -> Response {
        self.0.borrow_mut().push(*hit);
        Response::Ignore
    }
}

fn answer(
    scenes: &[&Scene<Vec<u8>>],
    cast: Cast<'_>,
    query: &Query<Sieve>,
    capacity: usize,
) -> (Vec<Hit>, Option<Hit>, bool) {
    let mut hits = HitBuffer::new(vec![Hit::EMPTY; capacity]);
    scenes.iter().for_each(|scene| scene.gather(cast, query, &mut hits));
    (hits.touches().iter().map(anonymous).collect(), hits.block().map(anonymous), hits.overflow())
}

#[test]
fn touches_block_and_overflow_equal_a_sorted_list_in_any_order_of_insertion() {
    let mut overflows = 0;
    let mut blocks = 0;
    let mut ties = 0;
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let style = [Style::Any, Style::Square][random.usize(..2)];
        let mut bodies: Vec<(u32, Body)> =
            (0..random.u32(1..70)).map(|id| (id, body(random, style, 3.0))).collect();
        bodies.extend((100..).zip(bodies.clone()).step_by(4).map(|(id, (_, twin))| (id, twin)));
        let [mut whole, mut first, mut second] = [(); 3].map(|()| empty_scene(bodies.len()));
        let (handles, singles): (Vec<_>, Vec<_>) =
            bodies.iter().map(|(id, body)| add(&mut whole, body, *id)).unzip();
        random.shuffle(&mut bodies);
        bodies.iter().for_each(|(id, body)| {
            _ = add(if random.bool() { &mut first } else { &mut second }, body, *id);
        });
        first.repair(9);

        for _ in 0..100 {
            with_random_cast(random, style, 4.0, |random, cast| {
                let flags = Flags::random(random);
                let capacity = random.usize(..6);
                let Some((touches, block)) = flags.model(singles.iter(), cast) else { return };
                let expected = (
                    touches[..touches.len().min(capacity)].to_vec(),
                    block,
                    touches.len() > capacity,
                );
                let query = flags.query();
                let cached = handles[random.usize(..handles.len())];
                assert_eq!(
                    answer(&[&whole], cast, &query, capacity),
                    expected,
                    "seed {seed}: {flags:?}"
                );
                assert_eq!(
                    answer(&[&whole], cast, &query.cached(cached), capacity),
                    expected,
                    "seed {seed}"
                );
                assert_eq!(
                    answer(&[&first, &second], cast, &query, capacity),
                    expected,
                    "seed {seed}"
                );

                let mut batched = Vec::new();
                let batched_block =
                    whole.in_batches(cast, &query, &mut vec![Hit::EMPTY; capacity], |batch| {
                        assert!(
                            (1..=capacity.max(1)).contains(&batch.len())
                                && batch.is_sorted_by_key(|hit| hit.distance)
                        );
                        batched.extend(batch.iter().map(anonymous));
                    });
                batched.sort_by_key(|hit| (hit.distance.to_bits(), hit.id, hit.triangle));
                assert_eq!(
                    (&batched, batched_block.as_ref().map(anonymous)),
                    (&touches, block),
                    "seed {seed}"
                );

                let (any_touches, any_block, _) =
                    answer(&[&first, &second], cast, &query.any_hit(true).cached(cached), 2);
                assert_eq!(
                    any_touches.len() + usize::from(any_block.is_some()),
                    usize::from(!touches.is_empty() || block.is_some())
                );
                overflows += usize::from(expected.2);
                blocks += usize::from(block.is_some());
                ties +=
                    usize::from(touches.windows(2).any(|pair| {
                        pair[0].distance > 0.0 && pair[0].distance == pair[1].distance
                    }));
            });
        }
    }
    assert!(
        overflows > 500 && blocks > 500 && ties > 100,
        "{overflows} overflows, {blocks} blocks, {ties} ties"
    );
}

#[test]
fn a_long_run_of_edits_agrees_with_each_shape_alone_and_keeps_the_trees_valid() {
    const CAPACITY: usize = 250;
    let random = &mut Rng::with_seed(41);
    let mut scene = empty_scene(CAPACITY);
    let mut present = BTreeMap::<u32, (ShapeHandle, Single)>::new();
    let mut found = 0;
    let mut fullest = 0;
    for step in 0..40_000 {
        let id = random.u32(..300);
        let is_filling = step / 5000 % 2 == 0;
        let is_full = present.len() == CAPACITY;
        match present.get_mut(&id) {
            None if is_full => {
                let full =
                    Error::Full { buffer: Buffer::Shapes, had: CAPACITY, needed: CAPACITY + 1 };
                assert_eq!(scene.add_shape(&Shape::new(id, Geometry::sphere(1.0))), Err(full));
            }
            None if is_filling => {
                _ = present.insert(id, add(&mut scene, &body(random, Style::Any, 9.0), id));
            }
            None => {}
            Some((handle, _)) if random.u8(..if is_filling { 20 } else { 3 }) == 0 => {
                match scene.remove_shape(*handle).unwrap().geometry {
                    Geometry::Mesh(mesh) => scene.remove_mesh(mesh).unwrap(),
                    Geometry::Hull(hull) => scene.remove_hull(hull).unwrap(),
                    _ => {}
                }
                assert_eq!(scene.move_shape(*handle, Vec3::ZERO), Err(Error::StaleHandle));
                present.remove(&id);
            }
            Some((handle, Single { shape, alone })) => {
                let nudged = shape.transform.position + random::point(random, 0.2);
                shape.transform.position =
                    if random.u8(..9) == 0 { random::point(random, 9.0) } else { nudged };
                alone.set_transform(alone.find_shape(id).unwrap(), shape.transform).unwrap();
                scene.set_transform(*handle, shape.transform).unwrap();
                if random.u8(..20) == 0 {
                    *shape = shape
                        .with_layers(random.u32(..8))
                        .with_motion([Motion::Static, Motion::Dynamic][random.usize(..2)]);
                    scene.replace_shape(*handle, shape).unwrap();
                }
                assert_eq!(scene.shape(*handle), Ok(*shape));
            }
        }
        fullest = fullest.max(present.len());
        if step % 8 == 0 {
            scene.validate().unwrap();
            with_random_cast(random, Style::Any, 9.0, |random, cast| {
                let flags = Flags::random(random);
                let Some((touches, block)) =
                    flags.model(present.values().map(|(_, single)| single), cast)
                else {
                    return;
                };
                found += touches.len();
                assert_eq!(
                    answer(&[&scene], cast, &flags.query(), 99),
                    (touches, block, false),
                    "step {step}"
                );
            });
            let closest = |scene: &Scene<_>| {
                scene
                    .closest_point([0.3, 0.2, 0.1], 30.0, &Query::new())
                    .unwrap()
                    .map(|hit| (hit.distance.to_bits(), hit.id))
            };
            let listed = present.values().filter(|(_, single)| single.shape.layers != 0);
            assert_eq!(
                closest(&scene),
                listed.filter_map(|(_, single)| closest(&single.alone)).min()
            );
        }
    }
    assert!(found > 1000 && fullest == CAPACITY, "{found} touches, {fullest} shapes");
}

#[test]
fn unsound_shapes_and_moves_are_refused_and_change_no_byte() {
    let size = trailcast::SceneSize::new(3, 1, 999);
    let fill = |bytes| {
        let mut scene = Scene::new(&size, bytes).unwrap();
        let hull = scene
            .add_hull(
                &crate::support::bodies::hull(&[[0.; 3], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]])
                    .unwrap(),
            )
            .unwrap();
        let handles = [Shape::new(0, Geometry::sphere(1.0)), Shape::new(1, hull)]
            .map(|shape| scene.add_shape(&shape).unwrap());
        (scene, hull, handles)
    };
    let [mut before, mut after] = [(); 2].map(|()| vec![0; size.storage_bytes()]);
    fill(&mut before[..]);
    let (mut scene, hull, [ball, rock]) = fill(&mut after[..]);

    let nan = [f32::NAN, 0.0, 0.0];
    let at = Transform::IDENTITY;
    let transforms = [
        Transform::at(nan),
        Transform::at([2e9; 3]),
        at.with_rotation([f32::NAN; 4]),
        at.with_scale(nan),
        at.with_scale([0.0; 3]),
        at.with_scale([1.0, 2.0, 1.0]),
    ];
    for transform in transforms {
        assert!(
            matches!(scene.set_transform(ball, transform), Err(Error::Invalid { .. })),
            "{transform:?}"
        );
        assert!(matches!(
            scene.add_shape(&Shape::new(5, Geometry::capsule(1.0, 1.0)).with_transform(transform)),
            Err(Error::Invalid { .. })
        ));
    }
    for geometry in [
        Geometry::sphere(-1.0),
        Geometry::capsule(1.0, f32::NAN),
        Geometry::cuboid([1.0, f32::INFINITY, 1.0]),
        Geometry::cuboid([1e4; 3]),
    ] {
        assert!(
            matches!(
                scene.replace_shape(
                    rock,
                    &Shape::new(1, geometry).with_transform(at.with_scale([1e6; 3]))
                ),
                Err(Error::Invalid { .. })
            ),
            "{geometry:?}"
        );
    }
    assert_eq!(scene.replace_shape(rock, &Shape::new(0, hull)), Err(Error::DuplicateId(0)));
    assert_eq!(
        scene.add_shape(&Shape::new(5, trailcast::MeshHandle::from_bits(hull.to_bits()))),
        Err(Error::StaleHandle)
    );
    assert_eq!(scene.remove_hull(hull), Err(Error::MeshInUse));
    assert!(before == after);
}
