//! The views of shapes and scene queries, against figures worked out by hand.

use fastrand::Rng;
use trailcast::{
    Aabb, Convex, Geometry, Hit, HitBuffer, Query, Ray, Response, Shape, Sweep, Trace, Triangle,
    Vec3,
    draw::{Color, QueryView, SceneView},
};

use super::{PrimitiveLog, RED};
use crate::support::{streaming::floor_scene, *};

#[test]
fn shapes_are_drawn_closed_and_in_their_places_or_not_at_all() {
    let mut scene = floor_scene();
    scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0, 2.0, 3.0])).at([0.0, 9.0, 0.0])).unwrap();
    scene.add_shape(&Shape::new(2, Geometry::sphere(1.0))).unwrap();
    scene.add_shape(&Shape::new(3, Geometry::capsule(1.0, 2.0))).unwrap();
    let only = |id| {
        PrimitiveLog::of(
            &SceneView::new(&scene).with_colors(&|shape| (shape.id == id).then_some(RED)),
        )
    };
    let vertices = only(1).triangles.into_iter().flat_map(|it| it.0);
    assert_eq!(Aabb::around(vertices), Aabb::new([-1.0, 7.0, -3.0], [1.0, 11.0, 3.0]));
    assert_near(only(1).volume(), 48.0, 1e-3);
    // Tessellated shapes are a little under their true volumes, of 4.19 and 16.76.
    assert!((3.6..4.19).contains(&only(2).volume()) && (15.0..16.76).contains(&only(3).volume()));
}

/// A vertical quad that crosses the x axis at `x`.
fn pane(x: f32) -> Vec<Triangle> {
    quad([[x, -1.0, -1.0], [x, 2.0, -1.0], [x, 2.0, 3.0], [x, -1.0, 3.0]])
}

fn odd_ids_touch(shape: &Shape) -> Response {
    if shape.id % 2 == 1 { Response::Touch } else { Response::Block }
}

#[test]
fn a_ray_shows_its_line_its_kept_and_purged_touches_and_its_block() {
    // The box of shape 3 is entered before the block, so its touch is found and then purged.
    let aside = transformed(pane(1.0), |at| at + Vec3::new(0.0, 9.0, 0.0));
    let scene = scene(&[(1, pane(2.0)), (2, pane(5.0)), (3, [aside, pane(8.0)].concat())]);
    let ray = Ray::new(Vec3::ZERO, [1.0, 0.0, 0.0], 99.0).unwrap();
    let query = Query::new().filter(odd_ids_touch);
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    scene.raycast(&ray, &query, &mut hits);

    let view = QueryView::new(&ray, &hits);
    let plain = PrimitiveLog::of(&view);
    let traced = PrimitiveLog::of(&view.traced(&scene, &query));
    let expected =
        [(0.0, Color::START), (8.0, Color::PURGED), (2.0, Color::TOUCH), (5.0, Color::BLOCK)];
    assert_eq!(traced.points, expected.map(|(x, color)| (Vec3::new(x, 0.0, 0.0), color)));
    assert_eq!((plain.point_xs(), plain.length_of_color(Color::RAY)), (vec![0.0, 2.0, 5.0], 5.0));
    let normal = plain.lines.iter().find(|line| line.1 == Color::BLOCK).unwrap().0;
    assert_eq!((normal[1] - normal[0]).normalized(), Some(Vec3::new(-1.0, 0.0, 0.0)));
    assert!(
        plain.length_of_color(Color::VISITED) == 0.0
            && traced.length_of_color(Color::VISITED) > 0.0
    );

    let back = Ray::new(Vec3::ZERO, [-1.0, 0.0, 0.0], f32::INFINITY).unwrap();
    hits.clear();
    assert_eq!(
        PrimitiveLog::of(&QueryView::new(&back, &hits).with_max_length(7.0))
            .length_of_color(Color::RAY),
        7.0
    );
}

#[test]
fn a_sweep_shows_its_solid_at_both_ends() {
    let sweep =
        Sweep::new(Convex::cuboid(Vec3::ZERO, [0.5; 3]).unwrap(), [1.0, 0.0, 0.0], 99.0).unwrap();
    let mut hits = HitBuffer::new([Hit::EMPTY; 1]);
    scene(&[(0, pane(5.0))]).sweep(&sweep, &Query::new(), &mut hits);
    let drawn = PrimitiveLog::of(&QueryView::new(&sweep, &hits));
    let swept = Aabb::around(drawn.triangles.iter().flat_map(|it| it.0));
    assert_near(drawn.volume(), 2.0, 1e-4);
    assert_near(swept.size().x, 5.5, 1e-3);
}

#[test]
fn a_trace_gives_the_querys_own_block_and_only_nodes_that_the_ray_meets() {
    let rng = &mut Rng::with_seed(7);
    let soups: Vec<_> = (0..6).map(|id| (id, random::soup(rng, 700, 6.0, 0.5))).collect();
    let scene = scene(&soups);
    let query = Query::new().filter(odd_ids_touch);
    let mut blocks = 0;
    for _ in 0..200 {
        let ray = Ray::new(random::point(rng, 6.0), random::point(rng, 1.0), 20.0).unwrap();
        let mut hits = HitBuffer::new([Hit::EMPTY; 6]);
        let mut nodes = Vec::new();
        let mut touches = Vec::new();
        scene.raycast(&ray, &query, &mut hits);
        let block = scene.trace(&ray, &query, |step| match step {
            Trace::Node { bounds, .. } => nodes.push(bounds),
            Trace::Touch(hit) => touches.push(hit),
            _ => {}
        });
        assert_eq!(block.as_ref(), hits.block());
        assert!(hits.touches().iter().all(|kept| touches.contains(kept)));
        let holds = |bounds: &Aabb, point: Vec3| {
            point.max(bounds.min).min(bounds.max).distance(point) < 0.011
        };
        assert!(
            nodes
                .iter()
                .all(|bounds| (0..=1000).any(|step| holds(bounds, ray.at(0.02 * step as f32))))
        );
        // The scene's root, the mesh's, and the node that has the leaf.
        assert!(
            block.is_none_or(|hit| nodes.iter().filter(|it| holds(it, hit.position)).count() >= 3)
        );
        blocks += usize::from(block.is_some());
    }
    assert!(blocks > 50);
}
