//! Each kind of query solid against each kind of shape, compared with the `f64` reference.

use fastrand::Rng;
use trailcast::{Hit, HitBuffer, Query, Ray, Scene, Sweep, Transform, Vec3};

use crate::support::{
    reference::{Vector, dot, sub, to_f64},
    separating_axes::{RoundedHull, add_scaled},
    shapes::{SOLID_KINDS, Sampling, ShapeKind, TARGET_KINDS, TestGeometry, TestShape},
    *,
};

/// A random query solid and target shape, which often touch or graze each other.
struct PairCase {
    seed: u64,
    kinds: [ShapeKind; 2],
    query_shape: TestShape,
    target: TestShape,
    scene: Scene<Vec<u8>>,
    /// `query_shape`, for the reference.
    solid: RoundedHull,
    /// `target`, for the reference.
    parts: Vec<RoundedHull>,
    direction: Vec3,
    size: f64,
    /// The error allowed in a distance: 1e-4 at metre scale, near the origin.
    tolerance: f64,
    /// How far rounding may move a surface. At a grazing angle that moves a hit much farther.
    rounding: f64,
}

fn to_f32(vector: Vector) -> Vec3 {
    vector.map(|component| component as f32).into()
}

impl PairCase {
    fn new(seed: u64, kinds: [ShapeKind; 2]) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (size, origin) = [(1.0, 0.0), (1e-3, 0.0), (1e3, 0.0), (1.0, 2000.0)][rng.usize(..4)];
        let origin = Sampling::AxisAligned.point(rng, origin);
        let sampling = [Sampling::Any, Sampling::AxisAligned, Sampling::Degenerate][rng.usize(..3)];
        let target = TestShape::random(rng, kinds[1], sampling, size).at(origin);
        let reach = [0.7, 2.0, 4.0][rng.usize(..3)];
        let start = sampling.point(rng, reach);
        let mut query_shape =
            TestShape::random(rng, kinds[0], sampling, size).at(origin + start * size);
        let aim = if sampling == Sampling::AxisAligned && rng.bool() {
            sampling.point(rng, 0.6)
        } else {
            sampling.point(rng, 1.0) - start
        };
        let direction = aim.normalized().unwrap_or(Vec3::new(0.0, -1.0, 0.0));

        let size = f64::from(size);
        let parts = target.parts();
        let (distance, normal) = query_shape.parts()[0].separation(&parts[0]);
        let nudge = [0.0, 1e-6, -1e-6, 1e-4, -1e-4, -1e-2][rng.usize(..6)] * size;
        let touching = add_scaled(to_f64(query_shape.transform.position), normal, nudge - distance);
        let tangent = to_f32(normal).cross(direction).normalized().unwrap_or(direction);
        let (position, direction) = match rng.u8(..5) {
            0 => (touching, direction),
            1 => (add_scaled(touching, to_f64(tangent), -2.0 * size), tangent),
            _ => (to_f64(query_shape.transform.position), direction),
        };
        query_shape.transform.position = to_f32(position);
        let far = 2.0 * f64::from(f32::EPSILON * origin.abs().max_element());
        let scene = target.scene_alone(7);
        let solid = query_shape.parts().remove(0);
        Self {
            seed,
            kinds,
            query_shape,
            target,
            scene,
            solid,
            parts,
            direction,
            size,
            tolerance: 1e-4 * size + far,
            rounding: 1e-5 * size + far,
        }
    }

    fn each(query_kinds: &[ShapeKind], per_pair: u64, check: impl Fn(&Self) -> bool) {
        for kinds in query_kinds
            .iter()
            .flat_map(|&query_shape| TARGET_KINDS.map(|target| [query_shape, target]))
        {
            let cases = seeds(per_pair).map(|seed| Self::new(seed, kinds));
            let hits = cases.filter(&check).count() as u64;
            assert!(hits > per_pair / 20 && hits < seeds(per_pair).end, "{kinds:?}: {hits} hits");
        }
    }

    #[track_caller]
    fn expect(&self, holds: bool, what: &str, found: impl std::fmt::Debug) {
        let Self { seed, kinds, solid, parts, direction, size, .. } = self;
        assert!(
            holds,
            "{kinds:?}, seed {seed}, size {size}: {what}: {found:?}\n{solid:?}\n{parts:?}\n{direction:?}"
        );
    }

    /// The least signed distance from `solid` to any part of the target.
    fn distance_from(&self, solid: &RoundedHull) -> f64 {
        self.parts.iter().map(|part| solid.separation(part).0).fold(f64::MAX, f64::min)
    }

    fn time_of_impact(&self, threshold: f64) -> f64 {
        let times = self
            .parts
            .iter()
            .filter_map(|part| self.solid.time_of_impact(part, to_f64(self.direction), threshold));
        times.fold(f64::INFINITY, f64::min)
    }

    /// The hit's normal must be that of a plane with `solid` on one side, the target on the other,
    /// and the hit's position on both.
    fn check_contact(&self, hit: &Hit, solid: &RoundedHull) {
        let normal = to_f64(hit.normal);
        let position = RoundedHull::point(to_f64(hit.position));
        self.expect((dot(normal, normal) - 1.0).abs() < 1e-5, "a unit normal", hit);
        // Where a round surface runs into a flat one, they are within rounding over a small angle.
        let radius = solid.radius + self.parts[0].radius;
        let tilt = if radius > 0.0 { (1e-6 * self.size / radius).sqrt() } else { 0.0 };
        let fault = |part: &RoundedHull| {
            (solid.gap_along(part, normal).abs() - 3.0 * self.size * tilt)
                .max(position.separation(part).0.abs())
        };
        let least = self
            .parts
            .iter()
            .map(fault)
            .fold(f64::MAX, f64::min)
            .max(position.separation(solid).0.abs());
        self.expect(least <= self.tolerance, "a contact of both", (least, hit));
    }

    fn check_cast(&self, range: f32, found: Option<Hit>) -> bool {
        let earliest = self.time_of_impact(self.rounding);
        let latest = self.time_of_impact(-self.rounding);
        let Some(hit) = found else {
            self.expect(latest > f64::from(range) - self.tolerance, "no missed hit", latest);
            return false;
        };
        let distance = f64::from(hit.distance);
        self.expect(hit.distance <= range && hit.id == 7, "within range", hit);
        self.expect(
            earliest - self.tolerance <= distance && distance <= latest + self.tolerance,
            "the distance",
            (earliest, latest, hit),
        );
        if distance > 0.0 {
            self.check_contact(&hit, &self.solid.moved(to_f64(self.direction), distance));
        }
        true
    }

    fn range(&self) -> f32 {
        [2.0, 20.0, 20.0][self.seed as usize % 3] * self.size as f32
    }
}

#[test]
fn rays_equal_the_reference_on_every_shape() {
    PairCase::each(&[ShapeKind::Point], 1500, |case| {
        let ray =
            Ray::new(case.query_shape.transform.position, case.direction, case.range()).unwrap();
        let found = case.scene.raycast_block(&ray, &Query::new());
        let starts_inside =
            found.filter(|hit| hit.distance == 0.0 && SOLID_KINDS.contains(&case.kinds[1]));
        case.expect(
            starts_inside.is_none_or(|hit| hit.normal == -ray.direction()),
            "a normal against the ray",
            found,
        );
        case.check_cast(case.range(), found)
    });
}

#[test]
fn sweeps_equal_the_reference_for_every_pair() {
    PairCase::each(&SOLID_KINDS, 200, |case| {
        let sweep = Sweep::new(case.query_shape.convex(), case.direction, case.range()).unwrap();
        let found = case.scene.sweep_block(&sweep, &Query::new());
        case.expect(
            found.is_none_or(|hit| hit.distance > 0.0 || hit.normal == -sweep.path().direction()),
            "a normal against the sweep",
            found,
        );
        if let Some(hit) = found {
            let just_enough = Sweep::new(*sweep.solid(), case.direction, hit.distance).unwrap();
            case.expect(
                case.scene.sweep_block(&just_enough, &Query::new()) == found,
                "the same under any range",
                hit,
            );
        }
        case.check_cast(case.range(), found)
    });
}

/// Boxes have a test of their own against a mesh's triangles, so they get many more cases.
#[test]
fn boxes_on_meshes_equal_the_reference() {
    let mut hits = [0; 2];
    for seed in seeds(6000) {
        let case = PairCase::new(seed, [ShapeKind::Cuboid, ShapeKind::Mesh]);
        let solid = case.query_shape.convex();
        let sweep = Sweep::new(solid, case.direction, case.range()).unwrap();
        let found = case.scene.sweep_block(&sweep, &Query::new());
        case.check_cast(case.range(), found);

        let overlaps = case.scene.overlaps(&solid, &Query::new());
        let distance = case.distance_from(&case.solid);
        let is_right = overlaps == (distance < 0.0) || distance.abs() < case.rounding;
        case.expect(is_right, "an overlap", distance);
        if let TestGeometry::Mesh(_, mesh) = &case.target.geometry {
            // A bare mesh has a path of its own, and no transform.
            let mut in_place = case.target.clone();
            in_place.transform = Transform::IDENTITY;
            let moved = case
                .query_shape
                .clone()
                .at(case.query_shape.transform.position - case.target.transform.position);
            let expected = in_place.scene_alone(7).overlaps(&moved.convex(), &Query::new());
            case.expect(
                mesh.overlaps(&moved.convex()) == expected,
                "the same on a bare mesh",
                expected,
            );
        }
        let starts_in_overlap = found.is_some_and(|hit| hit.distance == 0.0);
        case.expect(starts_in_overlap || !overlaps, "a sweep that starts in the overlap", found);
        hits[usize::from(overlaps)] += usize::from(found.is_some());
    }
    assert!(hits.iter().all(|&count| count > 1000), "{hits:?}");
}

#[test]
fn a_skin_is_a_larger_radius() {
    PairCase::each(&SOLID_KINDS, 40, |case| {
        let mut case = PairCase::new(case.seed, case.kinds);
        let skin = [1e-5, 1e-3, 0.3][case.seed as usize % 3] * case.size as f32;
        case.solid.radius += f64::from(skin);
        let sweep = Sweep::new(
            case.query_shape.convex().inflated(skin).unwrap(),
            case.direction,
            case.range(),
        )
        .unwrap();
        case.check_cast(case.range(), case.scene.sweep_block(&sweep, &Query::new()))
    });
}

#[test]
fn overlaps_and_depths_equal_the_reference_for_every_pair() {
    PairCase::each(&SOLID_KINDS, 600, |case| {
        let solid = case.query_shape.convex();
        let distance = case.distance_from(&case.solid);
        let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
        case.scene.overlap(&solid, &Query::new().depth(true).every_crossing(true), &mut hits);
        let found = hits.touches().iter().max_by(|left, right| left.depth.total_cmp(&right.depth));
        case.expect(
            found.is_some() == (distance < 0.0) || distance.abs() < case.rounding,
            "an overlap",
            distance,
        );
        case.expect(
            found.is_some() == case.scene.overlaps(&solid, &Query::new()),
            "the same without depth",
            found,
        );
        if let Some(hit) = found {
            case.expect(
                (f64::from(hit.depth) + distance).abs() <= case.tolerance,
                "the depth",
                (distance, hit),
            );
            case.check_contact(hit, &case.solid.moved(to_f64(hit.normal), hit.depth.into()));

            let mut whole = HitBuffer::new([Hit::EMPTY]);
            case.scene.overlap(&solid, &Query::new().depth(true), &mut whole);
            let way_out = whole.touches()[0];
            let freed = case.solid.moved(to_f64(way_out.normal), way_out.depth.into());
            let is_wedged = || !case.scene.push_out(&solid, &Query::new()).is_free;
            case.expect(
                case.distance_from(&freed) >= -case.tolerance
                    || (way_out.depth == hit.depth && is_wedged()),
                "a way out of every part",
                way_out,
            );
        }
        if SOLID_KINDS.contains(&case.kinds[1]) {
            let separation = solid.separation(&case.target.convex());
            let along_normal = case.solid.gap_along(&case.parts[0], to_f64(separation.normal));
            let error =
                (f64::from(separation.distance) - distance).abs().max(distance - along_normal);
            case.expect(error <= case.tolerance, "the separation", (distance, separation));
        }
        found.is_some()
    });
}

#[test]
fn closest_points_equal_the_reference_on_every_shape() {
    PairCase::each(&[ShapeKind::Point], 1000, |case| {
        let point = case.query_shape.transform.position;
        let distance = case.distance_from(&case.solid).max(0.0);
        let found = case.scene.closest_point(point, case.range(), &Query::new()).unwrap();
        let spare = f64::from(case.range()) - distance;
        case.expect(
            found.is_some() == (spare > 0.0) || spare.abs() < case.rounding,
            "a point in range",
            distance,
        );
        let Some(hit) = found else { return false };
        let offset = sub(to_f64(point), to_f64(hit.position));
        let errors = [
            f64::from(hit.distance) - distance,
            dot(offset, offset).sqrt() - distance,
            dot(offset, to_f64(hit.normal)) - distance,
        ];
        case.expect(
            errors.iter().all(|error| error.abs() <= case.tolerance),
            "the distance",
            (distance, hit),
        );
        case.expect(
            case.distance_from(&RoundedHull::point(to_f64(hit.position))) <= case.tolerance,
            "a point of the shape",
            hit,
        );
        case.expect((hit.normal.length() - 1.0).abs() < 1e-5, "a unit normal", hit);
        true
    });
}

#[test]
fn sliding_passes_over_what_it_only_grazes_or_leaves_and_nothing_else() {
    PairCase::each(&SOLID_KINDS, 120, |case| {
        let direction = to_f64(case.direction);
        let range = 20.0 * case.size;
        let sweep = Sweep::new(case.query_shape.convex(), case.direction, range as f32).unwrap();
        let found = case.scene.sweep_block(&sweep, &Query::new().sliding(true));
        // Whether the sweep goes deeper into a part than it starts, or `None` if that is ambiguous.
        let penetration = |part: &RoundedHull| {
            let (distance, normal) = case.solid.separation(part);
            let freed = case.solid.moved(normal, -distance.min(0.0));
            let is_clear = distance > -case.rounding
                || dot(normal, direction).abs() > 0.1
                    && case.solid.radius + part.radius + distance > 0.01 * case.size;
            is_clear.then(|| {
                freed
                    .time_of_impact(part, direction, -4.0 * case.tolerance)
                    .is_some_and(|offset| offset < range)
            })
        };
        let must_hit = case.parts.iter().any(|part| penetration(part) == Some(true));
        case.expect(found.is_some() || !must_hit, "no missed hit", ());
        let Some(hit) = found else { return false };
        case.expect(hit.normal.dot(case.direction) < 0.0, "a normal against the sweep", hit);
        case.expect(
            f64::from(hit.distance) >= case.time_of_impact(case.rounding) - case.tolerance,
            "no early hit",
            hit,
        );
        true
    });
}
