//! Convex solids: their separation, their triangulated surfaces and their argument checks.

use fastrand::Rng;
use trailcast::{Convex, Error, Query, Scene, Sweep, Transform, Triangle, Vec3};

use super::volume;
use crate::support::{
    reference::to_f64,
    shapes::{SOLID_KINDS, Sampling, ShapeKind, TestShape, empty_scene},
    *,
};

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

fn bounding_box_triangles(scene: &Scene<Vec<u8>>) -> Vec<Triangle> {
    let trailcast::Aabb { min, max } = scene.bounds();
    closed_box([min.x, max.x], [min.y, max.y], [min.z, max.z])
}

#[test]
fn upright_solids_are_as_far_apart_as_their_boxes_say() {
    let rng = &mut fastrand::Rng::with_seed(42);
    let mut hundredths = |reach: f32| {
        Vec3::from(random::point(rng, reach).to_array().map(|part| (100.0 * part).round() / 100.0))
    };
    for round in 0..200_000 {
        let center = hundredths(4.0);
        let own = hundredths(1.0).abs();
        let half = hundredths(1.0).abs();
        let (own, radius) = if round % 2 == 0 { (own, 0.0) } else { (own * UP, 0.4) };
        let solid = if round % 2 == 0 {
            Convex::cuboid(center, own)
        } else {
            Convex::capsule(center - own, center + own, radius)
        };
        let gaps = center.abs() - own - half;
        let expected = gaps.max(Vec3::ZERO).length() + gaps.max_element().min(0.0) - radius;
        let found = solid.unwrap().separation(&Convex::cuboid(Vec3::ZERO, half).unwrap());
        assert!(
            (found.distance - expected).abs() < 1e-5,
            "{center:?}, {own:?}, {half:?}: {found:?}"
        );
    }
}

#[test]
fn invalid_solids_and_sweeps_are_errors() {
    let nan = [f32::NAN, 0.0, 0.0];
    let ball = Convex::sphere(UP, 1.0).unwrap();
    let faults = [
        Convex::sphere(nan, 1.0).err(),
        Convex::sphere(UP, -1.0).err(),
        Convex::capsule(UP, nan, 1.0).err(),
        Convex::capsule(UP, UP, f32::INFINITY).err(),
        Convex::cuboid(UP, nan).err(),
        Convex::cuboid(UP, -UP).err(),
        Convex::cuboid(Transform::IDENTITY.with_rotation([0.0; 4]), UP).err(),
        Convex::cuboid(Transform::IDENTITY.with_scale(UP), UP).err(),
        Convex::triangle([nan; 3]).err(),
        ball.inflated(-0.1).err(),
        Sweep::new(ball, Vec3::ZERO, 1.0).err(),
        Sweep::new(ball, UP, f32::NAN).err(),
        empty_scene(0).closest_point(nan, 1.0, &Query::new()).err(),
        empty_scene(0).closest_point(UP, -1.0, &Query::new()).err(),
    ];
    assert!(faults.iter().all(|fault| matches!(fault, Some(Error::Invalid { .. }))), "{faults:?}");
}

#[test]
fn a_shapes_triangles_face_outwards_and_lie_on_its_surface() {
    let rng = &mut Rng::with_seed(63);
    for kind in SOLID_KINDS.into_iter().cycle().take(40) {
        let test_shape =
            TestShape::random(rng, kind, Sampling::Any, 1.0).at(random::point(rng, 3.0));
        let scene = test_shape.scene_alone(0);
        let part = test_shape.parts().remove(0);
        let triangles = || scene.triangles(scene.find_shape(0).unwrap()).unwrap();
        assert!(triangles().flatten().all(|corner| {
            separating_axes::RoundedHull::point(to_f64(corner)).separation(&part).0.abs() < 1e-5
        }));
        let share_of_box = volume(triangles())
            / volume(bounding_box_triangles(&scene).into_iter().map(|triangle| triangle.corners));
        assert!(
            share_of_box > 0.0
                && (kind != ShapeKind::Sphere || (0.48..0.524).contains(&share_of_box)),
            "{kind:?}: {share_of_box}"
        );
    }
}
