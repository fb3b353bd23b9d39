//! Cylinders against every kind of shape. Each answer is checked by its own certificate, in `f64`: a
//! plane that separates the two solids, and a point that lies on both.

use fastrand::Rng;
use trailcast::{
    Convex, Geometry, Hit, Mover, MoverSettings, PathStatus, Query, Ray, Shape, Sweep, Transform,
    Vec3,
};

use super::{UP, overlap_touches};
use crate::support::{
    mover_driver::follow_path,
    reference::{Vector, dot, sub, to_f64},
    separating_axes::{RoundedHull, add_scaled},
    shapes::{Sampling, ShapeKind, TestGeometry, TestShape, empty_scene, hull},
    *,
};

const TOLERANCE: f64 = 1e-4;

/// A cylinder, or one part of another shape.
#[derive(Clone, Debug)]
enum Part {
    Cylinder { center: Vector, axis: Vector, radius: f64, half_length: f64 },
    Other(RoundedHull),
}

impl Part {
    fn all_of(shape: &TestShape) -> Vec<Self> {
        let TestGeometry::Primitive(Geometry::Cylinder { radius, half_length }) = shape.geometry
        else {
            return shape.parts().into_iter().map(Self::Other).collect();
        };
        let center = shape.to_world(Vec3::ZERO);
        let scale = to_f64(shape.transform.scale.abs());
        let axis = sub(shape.to_world(UP), center).map(|part| part / scale[1]);
        let radius = f64::from(radius) * scale[0];
        vec![Self::Cylinder {
            center,
            axis,
            radius,
            half_length: f64::from(half_length) * scale[1],
        }]
    }

    /// The greatest projection on a unit vector.
    fn reach(&self, along: Vector) -> f64 {
        match *self {
            Self::Cylinder { center, axis, radius, half_length } => {
                let across = add_scaled(along, axis, -dot(along, axis));
                dot(center, along)
                    + half_length * dot(axis, along).abs()
                    + radius * dot(across, across).sqrt()
            }
            Self::Other(ref hull) => {
                hull.points.iter().map(|&it| dot(it, along)).fold(f64::MIN, f64::max) + hull.radius
            }
        }
    }

    /// How far a point is outside.
    fn distance_to(&self, point: Vector) -> f64 {
        match *self {
            Self::Cylinder { center, axis, radius, half_length } => {
                let along = dot(sub(point, center), axis);
                let across = add_scaled(sub(point, center), axis, -along);
                let beside = dot(across, across).sqrt() - radius;
                (along.abs() - half_length).max(0.0).hypot(beside.max(0.0))
            }
            Self::Other(ref hull) => RoundedHull::point(point).separation(hull).0.max(0.0),
        }
    }

    /// The gap to `other` along a normal that points from that to this.
    fn gap(&self, other: &Self, normal: Vector) -> f64 {
        -self.reach(normal.map(|part| -part)) - other.reach(normal)
    }
}

/// A shape of a kind, or a cylinder for `None`.
fn random_shape(rng: &mut Rng, kind: Option<ShapeKind>, sampling: Sampling) -> TestShape {
    let mut shape = TestShape::random(rng, kind.unwrap_or(ShapeKind::Cuboid), sampling, 1.0);
    if let (None, TestGeometry::Primitive(Geometry::Cuboid { half_extents })) =
        (kind, &shape.geometry)
    {
        shape.geometry =
            TestGeometry::Primitive(Geometry::cylinder(half_extents.x, half_extents.y));
        shape.transform.scale.z = shape.transform.scale.x;
    }
    shape
}

/// The shape, with a cylinder replaced by a prism of 64 sides that fits inside it.
fn inscribed(shape: &TestShape) -> Option<TestShape> {
    let TestGeometry::Primitive(Geometry::Cylinder { radius, half_length }) = shape.geometry else {
        return Some(shape.clone());
    };
    let corner = |index: u8| {
        let (sine, cosine) = (f32::from(index / 2) * std::f32::consts::TAU / 64.0).sin_cos();
        [radius * sine, half_length * [1.0, -1.0][usize::from(index % 2)], radius * cosine]
    };
    let points: Vec<_> = (0..128).map(corner).collect();
    let geometry = TestGeometry::Hull(points.clone(), hull(&points).ok()?);
    Some(TestShape { geometry, transform: shape.transform })
}

/// Calls `check` with a mover, a target and a direction, for each pair of kinds with a cylinder.
fn for_each_pair(check: impl Fn(&mut Rng, [&TestShape; 2], Vec3) -> bool) {
    use ShapeKind::*;
    let movers = [Point, Sphere, Capsule, Cuboid, Hull].map(|kind| [Some(kind), None]);
    let targets = [Sphere, Capsule, Cuboid, Hull, Mesh, Heightfield].map(|kind| [None, Some(kind)]);
    for kinds in movers.into_iter().chain(targets).chain([[None; 2]]) {
        let is_hit = |&seed: &u64| {
            let rng = &mut Rng::with_seed(seed);
            let sampling =
                [Sampling::Any, Sampling::AxisAligned, Sampling::Degenerate][rng.usize(..3)];
            let start = sampling.point(rng, [0.7, 2.0, 4.0][seed as usize % 3]);
            let [mover, target] = kinds.map(|kind| random_shape(rng, kind, sampling));
            let direction = (sampling.point(rng, 1.0) - start).normalized().unwrap_or(-UP);
            check(rng, [&mover.at(start), &target], direction)
        };
        let hits = seeds(300).filter(is_hit).count();
        assert!(hits > 10, "{kinds:?}: {hits} hits");
    }
}

/// How far a hit is from being a contact of `target` with `mover`, once that is moved by `offset`.
fn contact_error(hit: &Hit, [mover, target]: [&TestShape; 2], offset: Vector) -> f64 {
    let mover = &Part::all_of(mover)[0];
    let [normal, position] = [hit.normal, hit.position].map(to_f64);
    let error = |part: &Part| {
        (mover.gap(part, normal) + dot(offset, normal)).abs().max(part.distance_to(position))
    };
    let on_target = Part::all_of(target).iter().map(error).fold(f64::MAX, f64::min);
    on_target.max(mover.distance_to(sub(position, offset)))
}

#[test]
fn sweeps_end_in_contact_and_no_later_than_an_inscribed_prisms() {
    for_each_pair(|_, pair @ [mover, target], direction| {
        let cast = |mover: &TestShape, target: &TestShape| {
            let sweep = Sweep::new(mover.convex(), direction, 20.0).unwrap();
            target.scene_alone(0).sweep_block(&sweep, &Query::new())
        };
        let found = cast(mover, target);
        if let [Some(inner_mover), Some(inner_target)] = pair.map(inscribed)
            && let Some(inner) = cast(&inner_mover, &inner_target)
        {
            // Where the prism only grazes, rounding decides.
            let closing_speed = -inner.normal.dot(direction);
            let delay = found.map_or(9.0, |hit| hit.distance - inner.distance);
            let skin = Sweep::new(mover.convex().inflated(2e-5).unwrap(), direction, 20.0).unwrap();
            let grazes = || target.scene_alone(0).sweep_block(&skin, &Query::new()).is_some();
            assert!(
                delay * closing_speed < 1e-4 || found.is_none() && grazes(),
                "{pair:?} {inner:?}"
            );
        }
        let Some(hit) = found.filter(|hit| hit.distance > 0.0) else { return false };
        let error = contact_error(&hit, pair, to_f64(direction * hit.distance));
        assert!(error < TOLERANCE, "{error}: {hit:?} {direction:?} {pair:?}");
        assert!(hit.normal.dot(direction) < 2e-3, "{hit:?} {direction:?} {pair:?}");
        true
    });
}

#[test]
fn a_separation_is_a_contact_that_no_other_direction_betters() {
    for_each_pair(|rng, pair @ [mover, target], _| {
        let overlaps = target.scene_alone(0).overlaps(&mover.convex(), &Query::new());
        let part = &Part::all_of(mover)[0];
        let gap_to = |other: &Part| {
            let tried = (0..200).filter_map(|_| random::point(rng, 1.0).normalized());
            tried.map(|normal| part.gap(other, to_f64(normal))).fold(f64::MIN, f64::max)
        };
        let sampled = Part::all_of(target).iter().map(gap_to).fold(f64::MAX, f64::min);
        assert!(!overlaps || sampled < TOLERANCE, "{pair:?}");
        if matches!(target.geometry, TestGeometry::Mesh(..)) {
            return overlaps;
        }
        let separation = mover.convex().separation(&target.convex());
        let mut hit = Hit::EMPTY;
        (hit.normal, hit.position) = (separation.normal, separation.position);
        let error = contact_error(&hit, pair, to_f64(hit.normal * -separation.distance));
        assert!(error < TOLERANCE, "{error}: {separation:?} {pair:?}");
        assert!(sampled < f64::from(separation.distance) + TOLERANCE, "{separation:?} {pair:?}");
        assert!(overlaps == (separation.distance < 0.0) || separation.distance.abs() < 1e-5);
        overlaps
    });
}

#[test]
fn a_ray_enters_and_leaves_a_cylinder_where_geometry_says() {
    let mut scene = empty_scene(1);
    let squat = Transform::at([10., 0., 0.]).with_scale([-2., 0.5, 2.]);
    scene.add_shape(&Shape::new(0, Geometry::cylinder(2.5, 4.0)).with_transform(squat)).unwrap();
    let cast = |from: [f32; 3], along: [f32; 3]| {
        let hit = scene.raycast_block(&Ray::new(from, along, 99.0).unwrap(), &Query::new());
        hit.map(|hit| (hit.distance, hit.normal.to_array()))
    };
    assert_eq!(cast([0., 1., 3.], [1., 0., 0.]), Some((6.0, [-0.8, 0., 0.6])));
    assert_eq!(cast([13., 9., 3.], [0., -1., 0.]), Some((7.0, [0., 1., 0.])));
    assert_eq!(cast([14., 9., 4.], [0., -1., 0.]), None, "the corner of its box");
    assert_eq!(cast([0., 2.01, 0.], [1., 0., 0.]), None);

    let ray = Ray::new([0., 1., 3.], [1., 0., 0.], 99.0).unwrap();
    let mut hits = trailcast::HitBuffer::new([Hit::EMPTY; 2]);
    scene.raycast(&ray, &Query::new().every_crossing(true).no_block(true), &mut hits);
    assert_near(hits.thicknesses(&ray).next().unwrap().1, 8.0, 1e-5);

    let closest = scene.closest_point([18., 6., 0.], 99.0, &Query::new()).unwrap().unwrap();
    assert_eq!((closest.distance, closest.position), (5.0, Vec3::new(15., 2., 0.)));
    let sunk = Convex::sphere([10., 1.5, 0.], 0.25).unwrap();
    let hit = overlap_touches(&scene, &sunk, Query::new().depth(true))[0];
    assert_eq!((hit.depth, hit.normal), (0.75, UP));
}

#[test]
fn a_cylinder_must_stay_round() {
    let squashed = Transform::IDENTITY.with_scale([1., 1., 2.]);
    let shape = Shape::new(0, Geometry::cylinder(1.0, 1.0)).with_transform(squashed);
    let message = empty_scene(1).add_shape(&shape).unwrap_err().to_string();
    assert_eq!(message, "a cylinder's scale must be the same on x and z");
    assert!(Convex::cylinder(Vec3::ZERO, f32::NAN, 1.0).is_err());
}

#[test]
fn agents_walk_round_a_tower_and_onto_a_dais() {
    let mut scene = empty_scene(3);
    scene.add_shape(&Shape::new(0, Geometry::cuboid([20., 1., 20.])).at([0., -1., 0.])).unwrap();
    scene.add_shape(&Shape::new(1, Geometry::cylinder(8.0, 5.0))).unwrap();
    scene.add_shape(&Shape::new(2, Geometry::cylinder(3.0, 0.3)).at([14., 0., 0.])).unwrap();
    let settings = person_settings();
    let navmesh = trailcast_std::navmesh::load_all(bake_within(&scene, &scene.bounds(), &settings));
    let navmesh = navmesh.unwrap();
    assert_eq!(
        (height(&navmesh, [0., 0., 0.]), height(&navmesh, [0., 5., 0.]).is_some()),
        (None, true)
    );

    let path = find_path(&navmesh, [-14., 0., 0.5], [14., 0.3, 0.]);
    assert_eq!(path.status, PathStatus::Complete);
    assert!(path.points.iter().all(|point| point.x.hypot(point.z) > 8.36), "{path:?}");
    follow_path(&scene, &MoverSettings::from(&settings), &path.points).unwrap();

    // Pushed straight on, a mover slides round the tower and keeps out of it.
    let mut mover = Mover::new(&MoverSettings::from(&settings), [-12., 0., 3.]).unwrap();
    for _ in 0..400 {
        mover.advance(&scene, &Query::new(), [0.07, -0.05, 0.]).unwrap();
        assert!(mover.position().x.hypot(mover.position().z) > 8.4 && mover.is_grounded());
    }
    assert!(mover.position().x > 5.0, "{mover:?}");
}
