//! Each kind of query solid against each kind of shape, beside the `f64` reference.

use fastrand::Rng;
use trailcast::{Hit, HitBuffer, Query, Ray, Scene, Sweep, Vec3};

use crate::support::{
    bodies::{Body, Form, Kind, SOLIDS, Style, TARGETS},
    exact::{Piece, plus},
    mesh, moved, random,
    reference::{Vector, dot, sub, widen},
    seeds, tiled_floor,
};

struct Case {
    seed: u64,
    kinds: [Kind; 2],
    mover: Body,
    target: Body,
    scene: Scene<Vec<u8>>,
    /// The same two, for the reference.
    solid: Piece,
    pieces: Vec<Piece>,
    direction: Vec3,
    size: f64,
    /// 1e-4 at metre scale, near the origin.
    tolerance: f64,
    /// How far rounding may move a surface. At a grazing angle that moves a hit much farther.
    blur: f64,
}

fn narrow(vector: Vector) -> Vec3 {
    vector.map(|part| part as f32).into()
}

impl Case {
    fn new(seed: u64, kinds: [Kind; 2]) -> Self {
        let random = &mut Rng::with_seed(seed);
        let (size, origin) =
            [(1.0, 0.0), (1e-3, 0.0), (1e3, 0.0), (1.0, 2000.0)][random.usize(..4)];
        let origin = Style::Square.point(random, origin);
        let style = [Style::Any, Style::Square, Style::Degenerate][random.usize(..3)];
        let target = Body::random(random, kinds[1], style, size).at(origin);
        let reach = [0.7, 2.0, 4.0][random.usize(..3)];
        let start = style.point(random, reach);
        let mut mover = Body::random(random, kinds[0], style, size).at(origin + start * size);
        let aim = if style == Style::Square && random.bool() {
            style.point(random, 0.6)
        } else {
            style.point(random, 1.0) - start
        };
        let direction = aim.normalized().unwrap_or(Vec3::new(0.0, -1.0, 0.0));

        let size = f64::from(size);
        let pieces = target.pieces();
        let (distance, normal) = mover.pieces()[0].separation(&pieces[0]);
        let nudge = [0.0, 1e-6, -1e-6, 1e-4, -1e-4, -1e-2][random.usize(..6)] * size;
        let touching = plus(widen(mover.transform.position), normal, nudge - distance);
        let tangent = narrow(normal).cross(direction).normalized().unwrap_or(direction);
        let (position, direction) = match random.u8(..5) {
            0 => (touching, direction),
            1 => (plus(touching, widen(tangent), -2.0 * size), tangent),
            _ => (widen(mover.transform.position), direction),
        };
        mover.transform.position = narrow(position);
        let far = 2.0 * f64::from(f32::EPSILON * origin.abs().max_element());
        let scene = target.alone(7);
        let solid = mover.pieces().remove(0);
        Self {
            seed,
            kinds,
            mover,
            target,
            scene,
            solid,
            pieces,
            direction,
            size,
            tolerance: 1e-4 * size + far,
            blur: 1e-5 * size + far,
        }
    }

    fn each(movers: &[Kind], per_pair: u64, check: impl Fn(&Self) -> bool) {
        for kinds in movers.iter().flat_map(|&mover| TARGETS.map(|target| [mover, target])) {
            let cases = seeds(per_pair).map(|seed| Self::new(seed, kinds));
            let hits = cases.filter(&check).count() as u64;
            assert!(hits > per_pair / 20 && hits < seeds(per_pair).end, "{kinds:?}: {hits} hits");
        }
    }

    #[track_caller]
    fn expect(&self, holds: bool, what: &str, found: impl std::fmt::Debug) {
        let Self { seed, kinds, solid, pieces, direction, size, .. } = self;
        assert!(
            holds,
            "{kinds:?}, seed {seed}, size {size}: {what}: {found:?}\n{solid:?}\n{pieces:?}\n{direction:?}"
        );
    }

    /// The signed distance from the nearest piece, or to the deepest.
    fn distance_from(&self, solid: &Piece) -> f64 {
        self.pieces.iter().map(|piece| solid.separation(piece).0).fold(f64::MAX, f64::min)
    }

    fn travel(&self, level: f64) -> f64 {
        let travels = self
            .pieces
            .iter()
            .filter_map(|piece| self.solid.travel(piece, widen(self.direction), level));
        travels.fold(f64::INFINITY, f64::min)
    }

    /// The hit's normal must be that of a plane with `solid` on one side, a piece on the other, and
    /// the hit's position on both.
    fn check_contact(&self, hit: &Hit, solid: &Piece) {
        let normal = widen(hit.normal);
        let position = Piece::point(widen(hit.position));
        self.expect((dot(normal, normal) - 1.0).abs() < 1e-5, "a unit normal", hit);
        // Where a round surface runs into a flat one, they are within rounding over a small angle.
        let radius = solid.radius + self.pieces[0].radius;
        let tilt = if radius > 0.0 { (1e-6 * self.size / radius).sqrt() } else { 0.0 };
        let fault = |piece: &Piece| {
            (solid.gap_along(piece, normal).abs() - 3.0 * self.size * tilt)
                .max(position.separation(piece).0.abs())
        };
        let least = self
            .pieces
            .iter()
            .map(fault)
            .fold(f64::MAX, f64::min)
            .max(position.separation(solid).0.abs());
        self.expect(least <= self.tolerance, "a contact of both", (least, hit));
    }

    fn check_cast(&self, range: f32, found: Option<Hit>) -> bool {
        let earliest = self.travel(self.blur);
        let latest = self.travel(-self.blur);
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
            self.check_contact(&hit, &self.solid.moved(widen(self.direction), distance));
        }
        true
    }

    fn range(&self) -> f32 {
        [2.0, 20.0, 20.0][self.seed as usize % 3] * self.size as f32
    }
}

#[test]
fn rays_equal_the_reference_on_every_shape() {
    Case::each(&[Kind::Point], 1500, |case| {
        let ray = Ray::new(case.mover.transform.position, case.direction, case.range()).unwrap();
        let found = case.scene.raycast_block(&ray, &Query::new());
        let starts_inside =
            found.filter(|hit| hit.distance == 0.0 && SOLIDS.contains(&case.kinds[1]));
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
    Case::each(&SOLIDS, 200, |case| {
        let sweep = Sweep::new(case.mover.convex(), case.direction, case.range()).unwrap();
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

#[test]
fn a_skin_is_a_larger_radius() {
    Case::each(&SOLIDS, 40, |case| {
        let mut case = Case::new(case.seed, case.kinds);
        let skin = [1e-5, 1e-3, 0.3][case.seed as usize % 3] * case.size as f32;
        case.solid.radius += f64::from(skin);
        let sweep =
            Sweep::new(case.mover.convex().inflated(skin).unwrap(), case.direction, case.range())
                .unwrap();
        case.check_cast(case.range(), case.scene.sweep_block(&sweep, &Query::new()))
    });
}

#[test]
fn overlaps_and_depths_equal_the_reference_for_every_pair() {
    Case::each(&SOLIDS, 600, |case| {
        let solid = case.mover.convex();
        let distance = case.distance_from(&case.solid);
        let mut hits = HitBuffer::new([Hit::EMPTY; 2]);
        case.scene.overlap(&solid, &Query::new().depth(true), &mut hits);
        let found = hits.touches().first();
        case.expect(
            found.is_some() == (distance < 0.0) || distance.abs() < case.blur,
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
            case.check_contact(hit, &case.solid.moved(widen(hit.normal), hit.depth.into()));
        }
        if SOLIDS.contains(&case.kinds[1]) {
            let separation = solid.separation(&case.target.convex());
            let along_normal = case.solid.gap_along(&case.pieces[0], widen(separation.normal));
            let error =
                (f64::from(separation.distance) - distance).abs().max(distance - along_normal);
            case.expect(error <= case.tolerance, "the separation", (distance, separation));
        }
        found.is_some()
    });
}

#[test]
fn closest_points_equal_the_reference_on_every_shape() {
    Case::each(&[Kind::Point], 1000, |case| {
        let point = case.mover.transform.position;
        let distance = case.distance_from(&case.solid).max(0.0);
        let found = case.scene.closest_point(point, case.range(), &Query::new()).unwrap();
        let spare = f64::from(case.range()) - distance;
        case.expect(
            found.is_some() == (spare > 0.0) || spare.abs() < case.blur,
            "a point in range",
            distance,
        );
        let Some(hit) = found else { return false };
        let way = sub(widen(point), widen(hit.position));
        let errors = [
            f64::from(hit.distance) - distance,
            dot(way, way).sqrt() - distance,
            dot(way, widen(hit.normal)) - distance,
        ];
        case.expect(
            errors.iter().all(|error| error.abs() <= case.tolerance),
            "the distance",
            (distance, hit),
        );
        case.expect(
            case.distance_from(&Piece::point(widen(hit.position))) <= case.tolerance,
            "a point of the shape",
            hit,
        );
        case.expect((hit.normal.length() - 1.0).abs() < 1e-5, "a unit normal", hit);
        true
    });
}

#[test]
fn sliding_passes_over_what_it_only_grazes_or_leaves_and_nothing_else() {
    Case::each(&SOLIDS, 120, |case| {
        let direction = widen(case.direction);
        let range = 20.0 * case.size;
        let sweep = Sweep::new(case.mover.convex(), case.direction, range as f32).unwrap();
        let found = case.scene.sweep_block(&sweep, &Query::new().sliding(true));
        // How much deeper it gets than it starts, on the piece where that is most.
        let digging = |piece: &Piece| {
            let (distance, normal) = case.solid.separation(piece);
            let freed = case.solid.moved(normal, -distance.min(0.0));
            let is_clear = distance > -case.blur
                || dot(normal, direction).abs() > 0.1
                    && case.solid.radius + piece.radius + distance > 0.01 * case.size;
            is_clear.then(|| {
                freed.travel(piece, direction, -4.0 * case.tolerance).is_some_and(|way| way < range)
            })
        };
        let must_hit = case.pieces.iter().any(|piece| digging(piece) == Some(true));
        case.expect(found.is_some() || !must_hit, "no missed hit", ());
        let Some(hit) = found else { return false };
        case.expect(hit.normal.dot(case.direction) < 0.0, "a normal against the sweep", hit);
        case.expect(
            f64::from(hit.distance) >= case.travel(case.blur) - case.tolerance,
            "no early hit",
            hit,
        );
        true
    });
}

#[test]
fn a_solid_that_rests_on_a_tilted_tiled_floor_slides_over_every_seam() {
    let triangles = moved(tiled_floor(12), |at| at - Vec3::new(6.0, 0.0, 6.0));
    let mesh = mesh(&triangles);
    for seed in seeds(1500) {
        let random = &mut Rng::with_seed(seed);
        let kind = SOLIDS[seed as usize % 4];
        let style = [Style::Any, Style::Square][random.usize(..2)];
        let place = Style::Square.point(random, [1.0, 500.0][seed as usize / 4 % 2]);
        let tilt = Body::random(random, Kind::Sphere, style, 1.0).transform.with_scale([1.0; 3]);
        let ground =
            Body { form: Form::Mesh(triangles.clone(), mesh.clone()), transform: tilt }.at(place);
        let up = tilt.rotation * Vec3::new(0.0, 1.0, 0.0);
        let scene = ground.alone(0);

        let above =
            Body::random(random, kind, style, 1.0).at(place + up * 5.0 + style.point(random, 1.0));
        let fall = scene
            .sweep_block(&Sweep::new(above.convex(), -up, 9.0).unwrap(), &Query::new())
            .unwrap();
        let resting = above.clone().at(above.transform.position - up * fall.distance);
        let slide = |direction: Vec3| {
            scene.sweep_block(
                &Sweep::new(resting.convex(), direction, 3.0).unwrap(),
                &Query::new().sliding(true),
            )
        };
        let along = tilt.rotation
            * (random::point(random, 1.0) * Vec3::new(1.0, 0.0, f32::from(random.bool())))
                .normalized()
                .unwrap();
        assert_eq!([slide(along), slide(along + up * 0.01), slide(up)], [None; 3], "seed {seed}");
        let digging = slide(along - up * 0.1);
        assert!(
            digging.is_some_and(|hit| hit.distance < 0.01 && hit.normal.dot(up) > 0.99),
            "seed {seed}: {digging:?} {up:?}"
        );
    }
}
