//! Touches, blocks and overflow in the bounded hit buffer.

use fastrand::Rng;
use trailcast::{Filter, Hit, HitBuffer, Query, Ray, Response, Scene, Shape, Triangle, Vec3};

use crate::support::*;

fn cast(
    scene: &Scene<Vec<u8>>,
    ray: &Ray,
    query: &Query<impl Filter>,
    capacity: usize,
) -> HitBuffer<Vec<Hit>> {
    let mut hits = HitBuffer::new(vec![Hit::EMPTY; capacity]);
    scene.raycast(ray, query, &mut hits);
    hits
}

/// The block's distance, the touches' distances, and the overflow flag.
fn distances(hits: &HitBuffer<Vec<Hit>>) -> (Option<f32>, Vec<f32>, bool) {
    let distance = |hit: &Hit| (hit.distance * 1e4).round() / 1e4;
    (hits.block().map(distance), hits.touches().iter().map(distance).collect(), hits.overflow())
}

fn blocking(ids: &[u32]) -> Query<impl Filter> {
    Query::new().filter(
        move |shape: &Shape| {
            if ids.contains(&shape.id) { Response::Block } else { Response::Touch }
        },
    )
}

fn pane(x: f32) -> Vec<Triangle> {
    quad([[x, -1.0, -1.0], [x, -1.0, 1.0], [x, 1.0, 1.0], [x, 1.0, -1.0]])
}

fn along_x() -> Ray {
    Ray::new(Vec3::ZERO, [1.0, 0.0, 0.0], 100.0).unwrap()
}

/// Responds by shape id before the exact test, and overrides the response for some triangles after.
struct ByIdAndTriangle;

impl ByIdAndTriangle {
    fn override_response(triangle: u32, response: Response) -> Response {
        [Response::Ignore, Response::Touch].get(triangle as usize % 7).copied().unwrap_or(response)
    }
}

impl Filter for ByIdAndTriangle {
    fn before(&self, shape: &Shape) -> Response {
        [Response::Block, Response::Ignore]
            .get(shape.id as usize % 9)
            .copied()
            .unwrap_or(Response::Touch)
    }

    fn after(&self, hit: &Hit, response: Response) -> Response {
        Self::override_response(hit.triangle, response)
    }
}

#[test]
fn a_tilted_slab_found_last_purges_the_touches_behind_it() {
    const LID: u32 = 0;
    const SLAB: u32 = 2;
    let turned = |at: Vec3| {
        Vec3::new(at.x - at.y, at.x + at.y, 0.0) * 0.5_f32.sqrt()
            + Vec3::new(0.0, 0.0, at.z)
            + 100.0
    };
    let shapes = [
        (LID, closed_box([-10.0, 10.0], [99.0, 101.0], [-10.0, 10.0])),
        (1, closed_box([-5.0, 5.0], [9.0, 11.0], [-5.0, 5.0])),
        (SLAB, transformed(closed_box([-200.0, 200.0], [-1.0, 1.0], [-200.0, 200.0]), turned)),
    ];
    let ray = Ray::new([0.0, -10.0, 0.0], [0.0, 1.0, 0.0], 10_000.0).unwrap();
    for order in permutations(&shapes) {
        let scene = scene(&order);
        let hits = cast(&scene, &ray, &blocking(&[LID, SLAB]), 10);
        assert_near(hits.block().unwrap().distance, 8.5858, 1e-4);
        assert_eq!((hits.touches(), hits.overflow()), (&[][..], false));

        let hits = cast(&scene, &ray, &blocking(&[LID]), 10);
        assert_eq!(
            (hits.block().unwrap().distance, hits.touches().len(), hits.overflow()),
            (109.0, 2, false)
        );
        assert_near(hits.touches()[0].distance, 8.5858, 1e-4);
        assert_near(hits.touches()[1].distance, 19.0, 1e-4);
    }
}

#[test]
fn the_nearest_touches_are_kept_and_overflow_is_exact_in_every_order() {
    let orders = permutations(&[7_u8, 3, 5, 1, 6].map(|x| (u32::from(x), pane(x.into()))));
    assert_eq!(orders.len(), 120);
    for order in orders {
        let answer =
            |capacity| distances(&cast(&scene(&order), &along_x(), &blocking(&[6]), capacity));
        assert_eq!(answer(0), (Some(6.0), vec![], true));
        assert_eq!(answer(1), (Some(6.0), vec![1.0], true));
        assert_eq!(answer(3), (Some(6.0), vec![1.0, 3.0, 5.0], false));
    }
}

#[test]
fn ties_go_to_the_lowest_id_and_a_touch_at_the_block_is_kept() {
    for order in permutations(&[1, 2, 3, 4].map(|id| (id, pane(2.0)))) {
        let hits = cast(&scene(&order), &along_x(), &blocking(&[2, 4]), 4);
        assert_eq!(hits.block().unwrap().id, 2);
        assert_eq!(hits.touches().iter().map(|touch| touch.id).collect::<Vec<_>>(), [1, 3]);
    }
}

#[test]
fn answers_equal_a_sorted_list_of_everything_under_all_flags() {
    let mut rng = Rng::with_seed(20);
    let mut overflows = 0;
    let mut blocks = 0;
    for _ in 0..30 {
        let mut shapes: Vec<_> =
            (0..rng.u32(1..40)).map(|id| (id, random::soup(&mut rng, 12, 2.0, 1.5))).collect();
        rng.shuffle(&mut shapes);
        let whole = scene(&shapes);
        let halves = [&shapes[..shapes.len() / 2], &shapes[shapes.len() / 2..]].map(scene);
        for _ in 0..300 {
            let ray =
                Ray::new(random::point(&mut rng, 3.0), random::point(&mut rng, 1.0), 5.0).unwrap();
            let [no_block, every_crossing, cull] = [(); 3].map(|()| rng.u8(..3) == 0);
            let query = Query::new()
                .filter(ByIdAndTriangle)
                .no_block(no_block)
                .every_crossing(every_crossing)
                .cull_back_faces(cull);

            let kept_of = |(id, triangles): &(u32, Vec<Triangle>)| {
                let response = ByIdAndTriangle.before(&whole.shape(whole.find_shape(*id)?).ok()?);
                let seen = reference::crossings(triangles, &ray)?
                    .into_iter()
                    .filter(|hit| response != Response::Ignore && (hit.entering || !cull));
                let filtered = seen.map(|hit| {
                    (
                        hit.distance,
                        *id,
                        hit.triangle,
                        ByIdAndTriangle::override_response(hit.triangle, response),
                    )
                });
                Some(
                    filtered
                        .filter(|hit| hit.3 != Response::Ignore)
                        .take(if every_crossing { usize::MAX } else { 1 })
                        .collect::<Vec<_>>(),
                )
            };
            let Some(mut all) =
                shapes.iter().map(kept_of).collect::<Option<Vec<_>>>().map(|all| all.concat())
            else {
                continue;
            };
            all.sort_by(|left, right| left.0.total_cmp(&right.0));
            if all.windows(2).any(|pair| pair[1].0 - pair[0].0 < 1e-4) {
                continue;
            }
            let touches = all.iter().take_while(|hit| no_block || hit.3 == Response::Touch).count();
            let names: Vec<_> = all.iter().map(|hit| (hit.1, hit.2)).collect();
            let capacity = rng.usize(..6);

            let mut gathered = HitBuffer::new(vec![Hit::EMPTY; capacity]);
            halves.iter().for_each(|half| half.gather(&ray, &query, &mut gathered));
            for hits in [cast(&whole, &ray, &query, capacity), gathered] {
                let name = |hit: &Hit| (hit.id, hit.triangle);
                assert_eq!(
                    hits.touches().iter().map(name).collect::<Vec<_>>(),
                    names[..touches.min(capacity)]
                );
                assert_eq!(hits.block().map(name).as_ref(), names.get(touches));
                assert_eq!(hits.overflow(), touches > capacity);
            }
            assert_eq!(whole.raycast_block(&ray, &query.any_hit(true)).is_some(), !all.is_empty());
            overflows += usize::from(touches > capacity);
            blocks += usize::from(touches < all.len());
        }
    }
    assert!(overflows > 500 && blocks > 500, "{overflows} overflows, {blocks} blocks");
}

#[test]
fn any_hit_gives_one_hit_that_passes_the_filter_and_no_touches() {
    let scene = scene(&[1_u8, 2, 3].map(|x| (u32::from(x), pane(x.into()))));
    let only_2 = |shape: &Shape| if shape.id == 2 { Response::Touch } else { Response::Ignore };
    assert_eq!(
        distances(&cast(&scene, &along_x(), &Query::new().filter(only_2).any_hit(true), 4)),
        (Some(2.0), vec![], false)
    );
}

#[test]
fn every_crossing_tells_entering_from_leaving() {
    let scene = scene(&[(0, closed_box([2.0, 3.0], [-1.0, 1.0], [-1.0, 1.0]))]);
    let hits = cast(&scene, &along_x(), &Query::new().no_block(true).every_crossing(true), 4);
    let crossings: Vec<_> =
        hits.touches().iter().map(|hit| (hit.distance, hit.entering, hit.normal.x)).collect();
    assert_eq!(crossings, [(2.0, true, -1.0), (3.0, false, -1.0)]);
}
