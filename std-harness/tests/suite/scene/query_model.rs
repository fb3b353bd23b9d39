//! Queries on scenes of every kind of shape, compared with a model that tests each shape alone.

use std::collections::BTreeMap;

use fastrand::Rng;
use trailcast::{
    Buffer, Cast, Error, Filter, Geometry, Hit, HitBuffer, Motion, Query, Ray, Response, Scene,
    Shape, ShapeHandle, Sweep, Vec3,
};

use crate::support::{
    shapes::{SOLID_KINDS, Sampling, TARGET_KINDS, TestShape, empty_scene},
    *,
};

/// Responds by shape id, and overrides the response for some hits. The field varies the pattern.
#[derive(Clone, Copy)]
pub(super) struct PatternFilter(u32);

impl Filter for PatternFilter {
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

/// A shape, and a scene that holds only that shape.
struct IsolatedShape {
    shape: Shape,
    alone: Scene<Vec<u8>>,
}

pub(super) fn random_shape(rng: &mut Rng, sampling: Sampling, reach: f32) -> TestShape {
    let kind = TARGET_KINDS[rng.usize(..6)];
    TestShape::random(rng, kind, sampling, 1.0).at(sampling.point(rng, reach))
}

fn add(
    scene: &mut Scene<Vec<u8>>,
    test_shape: &TestShape,
    id: u32,
) -> (ShapeHandle, IsolatedShape) {
    let motion = [Motion::Static, Motion::Dynamic][id as usize / 3 % 2];
    let shape = test_shape.shape(scene, id).with_layers(1 << (id % 3)).with_motion(motion);
    (scene.add_shape(&shape).unwrap(), IsolatedShape { shape, alone: test_shape.scene_alone(id) })
}

/// Clears a hit's shape handle, since handles differ from scene to scene.
fn without_handle(hit: &Hit) -> Hit {
    let mut hit = *hit;
    hit.shape = Hit::EMPTY.shape;
    hit
}

fn with_random_cast(
    rng: &mut Rng,
    sampling: Sampling,
    reach: f32,
    check: impl FnOnce(&mut Rng, Cast<'_>),
) {
    let kind = SOLID_KINDS[rng.usize(..4)];
    let start = sampling.point(rng, reach);
    let solid = TestShape::random(rng, kind, sampling, 1.0).at(start);
    let direction =
        (sampling.point(rng, 0.8 * reach) - start).normalized().unwrap_or(Vec3::new(1.0, 0.0, 0.0));
    match rng.u8(..3) {
        0 => check(rng, Cast::Ray(&Ray::new(start, direction, 2.0 * reach).unwrap())),
        1 => check(rng, Cast::Sweep(&Sweep::new(solid.convex(), direction, reach).unwrap())),
        _ => check(rng, Cast::Overlap(&solid.convex())),
    }
}

/// A query's options, as plain data for the model to read.
#[derive(Clone, Copy, Debug)]
pub(super) struct QueryOptions {
    pattern: u32,
    layers: u32,
    only: Option<Motion>,
    no_block: bool,
    every_crossing: bool,
    /// The options that change individual hits, but not how hits are sorted.
    cull_depth_sliding: [bool; 3],
}

impl QueryOptions {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let [no_block, every_crossing, cull, depth, sliding] = [(); 5].map(|()| rng.u8(..4) == 0);
        let only = [Motion::Static, Motion::Dynamic].get(rng.usize(..8)).copied();
        Self {
            pattern: rng.u32(..99),
            layers: rng.u32(1..16).min(7),
            only,
            no_block,
            every_crossing,
            cull_depth_sliding: [cull, depth, sliding],
        }
    }

    fn per_hit_query(&self) -> Query {
        let [cull, depth, sliding] = self.cull_depth_sliding;
        Query::new()
            .cull_back_faces(cull)
            .depth(depth)
            .sliding(sliding)
            .every_crossing(self.every_crossing)
    }

    pub(super) fn query(&self) -> Query<PatternFilter> {
        let query = self
            .per_hit_query()
            .filter(PatternFilter(self.pattern))
            .layers(self.layers)
            .no_block(self.no_block);
        self.only.map_or(query, |motion| query.only(motion))
    }

    /// The touches and the block, from every hit on every shape. A ray through a seam is left to
    /// other tests, since which triangle touches then depends on the flags.
    fn model<'a>(
        &self,
        isolated_shapes: impl Iterator<Item = &'a IsolatedShape>,
        cast: Cast<'_>,
    ) -> Option<(Vec<Hit>, Option<Hit>)> {
        let pattern = PatternFilter(self.pattern);
        let mut all = Vec::new();
        for IsolatedShape { shape, alone } in isolated_shapes {
            let response = pattern.before(shape);
            if shape.layers & self.layers == 0
                || self.only.is_some_and(|only| only != shape.motion)
                || response == Response::Ignore
            {
                continue;
            }
            let recorder = HitRecorder::default();
            alone.gather(cast, &self.per_hit_query().filter(&recorder), &mut HitBuffer::new([]));
            let mut own: Vec<Hit> = recorder.0.take();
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
            // The way out of a whole mesh is known only after the post-filter has seen its triangles.
            let with_way_out = |mut hit: Hit| {
                if hit.depth > 0.0 && !self.every_crossing {
                    let mut whole = HitBuffer::new([Hit::EMPTY]);
                    alone.gather(cast, &self.per_hit_query().filter(pattern), &mut whole);
                    if let Some(whole) = whole.block().or(whole.touches().first()) {
                        hit.normal = whole.normal;
                        hit.depth = whole.depth;
                    }
                }
                hit
            };
            let kept = own
                .iter()
                .map(|hit| (with_way_out(without_handle(hit)), pattern.after(hit, response)))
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

/// A filter that records each hit and ignores it, so that no cutoff hides the next.
#[derive(Default)]
struct HitRecorder(std::cell::RefCell<Vec<Hit>>);

impl Filter for &HitRecorder {
    fn after(&self, hit: &Hit, _: Response) -> Response {
        self.0.borrow_mut().push(*hit);
        Response::Ignore
    }
}

fn gather(
    scenes: &[&Scene<Vec<u8>>],
    cast: Cast<'_>,
    query: &Query<PatternFilter>,
    capacity: usize,
) -> (Vec<Hit>, Option<Hit>, bool) {
    let mut hits = HitBuffer::new(vec![Hit::EMPTY; capacity]);
    scenes.iter().for_each(|scene| scene.gather(cast, query, &mut hits));
    (
        hits.touches().iter().map(without_handle).collect(),
        hits.block().map(without_handle),
        hits.overflow(),
    )
}

#[test]
fn touches_block_and_overflow_equal_a_sorted_list_in_any_order_of_insertion() {
    let mut overflows = 0;
    let mut blocks = 0;
    let mut ties = 0;
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let sampling = [Sampling::Any, Sampling::AxisAligned][rng.usize(..2)];
        let mut test_shapes: Vec<(u32, TestShape)> =
            (0..rng.u32(1..70)).map(|id| (id, random_shape(rng, sampling, 3.0))).collect();
        test_shapes
            .extend((100..).zip(test_shapes.clone()).step_by(4).map(|(id, (_, twin))| (id, twin)));
        let [mut whole, mut first, mut second] = [(); 3].map(|()| empty_scene(test_shapes.len()));
        let (handles, isolated_shapes): (Vec<_>, Vec<_>) =
            test_shapes.iter().map(|(id, test_shape)| add(&mut whole, test_shape, *id)).unzip();
        rng.shuffle(&mut test_shapes);
        test_shapes.iter().for_each(|(id, test_shape)| {
            _ = add(if rng.bool() { &mut first } else { &mut second }, test_shape, *id);
        });
        first.repair(9);
        second.rebuild_tree();

        for _ in 0..100 {
            with_random_cast(rng, sampling, 4.0, |rng, cast| {
                let options = QueryOptions::random(rng);
                let capacity = rng.usize(..6);
                let Some((touches, block)) = options.model(isolated_shapes.iter(), cast) else {
                    return;
                };
                let expected = (
                    touches[..touches.len().min(capacity)].to_vec(),
                    block,
                    touches.len() > capacity,
                );
                let query = options.query();
                let cached = handles[rng.usize(..handles.len())];
                assert_eq!(
                    gather(&[&whole], cast, &query, capacity),
                    expected,
                    "seed {seed}: {options:?}"
                );
                assert_eq!(
                    gather(&[&whole], cast, &query.cached(cached), capacity),
                    expected,
                    "seed {seed}"
                );
                assert_eq!(
                    gather(&[&first, &second], cast, &query, capacity),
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
                        batched.extend(batch.iter().map(without_handle));
                    });
                batched.sort_by_key(|hit| (hit.distance.to_bits(), hit.id, hit.triangle));
                assert_eq!(
                    (&batched, batched_block.as_ref().map(without_handle)),
                    (&touches, block),
                    "seed {seed}"
                );

                let (any_touches, any_block, _) =
                    gather(&[&first, &second], cast, &query.any_hit(true).cached(cached), 2);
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
    let rng = &mut Rng::with_seed(41);
    let mut scene = empty_scene(CAPACITY);
    let mut present = BTreeMap::<u32, (ShapeHandle, IsolatedShape)>::new();
    let mut found = 0;
    let mut fullest = 0;
    for step in 0..40_000 {
        let id = rng.u32(..300);
        let is_filling = step / 5000 % 2 == 0;
        let is_full = present.len() == CAPACITY;
        match present.get_mut(&id) {
            None if is_full => {
                let full =
                    Error::Full { buffer: Buffer::Shapes, had: CAPACITY, needed: CAPACITY + 1 };
                assert_eq!(scene.add_shape(&Shape::new(id, Geometry::sphere(1.0))), Err(full));
            }
            None if is_filling => {
                _ = present.insert(id, add(&mut scene, &random_shape(rng, Sampling::Any, 9.0), id));
            }
            None => {}
            Some((handle, _)) if rng.u8(..if is_filling { 20 } else { 3 }) == 0 => {
                match scene.remove_shape(*handle).unwrap().geometry {
                    Geometry::Mesh(mesh) => scene.remove_mesh(mesh).unwrap(),
                    Geometry::Hull(hull) => scene.remove_hull(hull).unwrap(),
                    _ => {}
                }
                assert_eq!(scene.move_shape(*handle, Vec3::ZERO), Err(Error::StaleHandle));
                present.remove(&id);
            }
            Some((handle, IsolatedShape { shape, alone })) => {
                let nudged = shape.transform.position + random::point(rng, 0.2);
                shape.transform.position =
                    if rng.u8(..9) == 0 { random::point(rng, 9.0) } else { nudged };
                alone.set_transform(alone.find_shape(id).unwrap(), shape.transform).unwrap();
                scene.set_transform(*handle, shape.transform).unwrap();
                if rng.u8(..20) == 0 {
                    *shape = shape
                        .with_layers(rng.u32(..8))
                        .with_motion([Motion::Static, Motion::Dynamic][rng.usize(..2)]);
                    scene.replace_shape(*handle, shape).unwrap();
                }
                assert_eq!(scene.shape(*handle), Ok(*shape));
            }
        }
        fullest = fullest.max(present.len());
        if step % 1500 == 0 {
            scene.rebuild_tree();
        }
        if step % 8 == 0 {
            scene.validate().unwrap();
            with_random_cast(rng, Sampling::Any, 9.0, |rng, cast| {
                let options = QueryOptions::random(rng);
                let Some((touches, block)) =
                    options.model(present.values().map(|(_, isolated)| isolated), cast)
                else {
                    return;
                };
                found += touches.len();
                assert_eq!(
                    gather(&[&scene], cast, &options.query(), 99),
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
            let listed = present.values().filter(|(_, isolated)| isolated.shape.layers != 0);
            assert_eq!(
                closest(&scene),
                listed.filter_map(|(_, isolated)| closest(&isolated.alone)).min()
            );
        }
    }
    assert!(found > 1000 && fullest == CAPACITY, "{found} touches, {fullest} shapes");
}
