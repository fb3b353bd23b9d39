//! A random flat level with pillars, and its navmesh's polygons in 2D and `f64` for brute force.

use fastrand::Rng;
use trailcast::{NavPoint, PolygonRef, Triangle, Vec3};
use trailcast_std::LoadedNavMesh;

use super::{
    all_polygons, closed_box, floor, navmesh, person_settings, random::between, solid, transformed,
};

/// A floor 26 metres square, with pillars that are too thin to stand on. Half are axis-aligned.
pub(crate) fn triangles(rng: &mut Rng) -> Vec<Triangle> {
    let mut triangles = floor([0.0, 26.0], 0.0, [0.0, 26.0]);
    for _ in 0..rng.usize(4..22) {
        let position =
            Vec3::new(0.2 * f32::from(rng.u8(5..125)), 0.0, 0.2 * f32::from(rng.u8(5..125)));
        let quarters = if rng.bool() { f32::from(rng.u8(..4)) } else { between(rng, 0.0, 4.0) };
        let (sine, cosine) = (quarters * std::f32::consts::FRAC_PI_2).sin_cos();
        let pillar =
            solid(closed_box([0.0, 0.2 * f32::from(rng.u8(1..35))], [0.0, 3.0], [0.0, 0.6]));
        triangles.extend(transformed(pillar, |at| {
            position + Vec3::new(at.x * cosine + at.z * sine, at.y, at.z * cosine - at.x * sine)
        }));
    }
    triangles
}

pub(crate) struct FlatLevel {
    pub(crate) navmesh: LoadedNavMesh,
    pub(crate) polygons: Vec<(PolygonRef, Vec<[f64; 2]>)>,
    pub(crate) rng: Rng,
}

impl FlatLevel {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut settings = person_settings();
        settings.tile_cells = [32, 11, 200][seed as usize % 3];
        settings.min_region_cells = 0;
        settings.bounds = Some(trailcast::Aabb::new([0.0, -1.0, 0.0], [26.0, 2.5, 26.0]));
        let navmesh = navmesh(&triangles(&mut rng), &settings);
        let corners = |polygon| navmesh.polygon(polygon).unwrap().corners().map(to_2d).collect();
        let polygons =
            all_polygons(&navmesh).into_iter().map(|polygon| (polygon, corners(polygon))).collect();
        assert!(
            navmesh
                .tiles()
                .flat_map(|tile| tile.polygons())
                .flat_map(|polygon| polygon.corners())
                .all(|corner| corner.y == 0.0)
        );
        Self { navmesh, polygons, rng }
    }

    pub(crate) fn point(&mut self) -> NavPoint {
        self.navmesh.navigator().random_point(self.rng.u64(..)).unwrap()
    }

    /// The 2D distance from a point to the nearest polygon.
    pub(crate) fn distance_to_navmesh(&self, point: Vec3) -> f64 {
        self.polygons
            .iter()
            .map(|(_, corners)| distance_to_polygon(corners, to_2d(point)))
            .fold(f64::MAX, f64::min)
    }

    /// Whether three points of a path bend round a wall, so that cutting the corner leaves the
    /// navmesh.
    pub(crate) fn bends_at_wall(&self, bend: &[Vec3]) -> bool {
        let [back, on] = [bend[0], bend[2]].map(|end| (end - bend[1]).normalized().unwrap());
        let shortcut = |step: u8| bend[1] + back.lerp(on, f32::from(step) / 200.0) * 0.05;
        (1..200).any(|step| self.distance_to_navmesh(shortcut(step)) > 0.0)
    }

    /// Whether a segment stays on the navmesh, sampled every two centimetres.
    pub(crate) fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let steps = (from.distance(to) * 50.0) as u16 + 1;
        let near: Vec<_> = self.polygons.iter().map(|(_, corners)| corners).collect();
        let mut last = near[0];
        (0..=steps).map(|step| to_2d(from.lerp(to, f32::from(step) / f32::from(steps)))).all(
            |point| {
                let container = [last]
                    .iter()
                    .chain(&near)
                    .copied()
                    .find(|corners| distance_to_polygon(corners, point) < 1e-3);
                container.map(|container| last = container).is_some()
            },
        )
    }
}

pub(crate) fn to_2d(point: Vec3) -> [f64; 2] {
    [point.x, point.z].map(f64::from)
}

/// The distance from a point to a convex polygon, which is zero inside it.
pub(crate) fn distance_to_polygon(corners: &[[f64; 2]], [x, z]: [f64; 2]) -> f64 {
    let edges = || {
        corners
            .iter()
            .zip(corners.iter().cycle().skip(1))
            .map(|(a, b)| ([b[0] - a[0], b[1] - a[1]], [x - a[0], z - a[1]]))
    };
    if edges().all(|(edge, offset)| edge[1] * offset[0] - edge[0] * offset[1] >= 0.0) {
        return 0.0;
    }
    let to_edge = |(edge, offset): ([f64; 2], [f64; 2])| {
        let along = ((edge[0] * offset[0] + edge[1] * offset[1])
            / (edge[0].powi(2) + edge[1].powi(2)))
        .clamp(0.0, 1.0);
        (offset[0] - along * edge[0]).hypot(offset[1] - along * edge[1])
    };
    edges().map(to_edge).fold(f64::MAX, f64::min)
}
