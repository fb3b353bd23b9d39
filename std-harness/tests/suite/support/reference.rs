//! Brute-force raycasts and triangle clipping in `f64`, which share no code with the library.

use trailcast::{Ray, Triangle, Vec3};

pub(crate) type Vector = [f64; 3];

pub(crate) fn to_f64(vector: Vec3) -> Vector {
    vector.to_array().map(f64::from)
}

pub(crate) fn sub(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(u, v)| a[u] * b[v] - a[v] * b[u])
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ReferenceHit {
    pub(crate) distance: f64,
    pub(crate) triangle: u32,
    pub(crate) barycentrics: Vector,
    /// The unit normal of the triangle's front face.
    pub(crate) normal: Vector,
    pub(crate) entering: bool,
}

/// Every crossing within range, nearest first, by Möller and Trumbore's test. Returns `None` if
/// the ray passes so near an edge, or at so grazing an angle, that `f32` may answer differently.
pub(crate) fn crossings(triangles: &[Triangle], ray: &Ray) -> Option<Vec<ReferenceHit>> {
    let origin = to_f64(ray.origin());
    let direction = to_f64(ray.direction());
    let range = f64::from(ray.max_distance());
    let mut found = Vec::new();
    for (triangle, [a, b, c]) in
        (0..).zip(triangles.iter().map(|triangle| triangle.corners.map(to_f64)))
    {
        let ab = sub(b, a);
        let ac = sub(c, a);
        let offset = sub(origin, a);
        let p = cross(direction, ac);
        let q = cross(offset, ab);
        let normal = cross(ab, ac);
        let determinant = dot(ab, p);
        let [u, v, distance] =
            [dot(offset, p), dot(direction, q), dot(ac, q)].map(|value| value / determinant);
        let barycentrics = [1.0 - u - v, u, v];
        let size = dot(normal, normal).sqrt();
        let margin = barycentrics
            .into_iter()
            .chain([distance, range - distance].map(|gap| gap / size.sqrt()))
            .fold(1.0, f64::min);
        if margin.abs() < 2e-3 || (margin > 0.0 && determinant.abs() < 0.02 * size) {
            return None;
        }
        if margin > 0.0 && size > 0.0 {
            found.push(ReferenceHit {
                distance,
                triangle,
                barycentrics,
                normal: normal.map(|component| component / size),
                entering: determinant > 0.0,
            });
        }
    }
    found.sort_by(|left, right| left.distance.total_cmp(&right.distance));
    Some(found)
}

/// The lowest and highest y of the part of a triangle over a rectangle, by clipping it.
pub(crate) fn heights_over(corners: [Vec3; 3], x: [f64; 2], z: [f64; 2]) -> Option<[f64; 2]> {
    let mut polygon = corners.map(to_f64).to_vec();
    for (axis, limit, sign) in [(0, x[0], 1.0), (0, x[1], -1.0), (2, z[0], 1.0), (2, z[1], -1.0)] {
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|point| (point[axis] - limit) * sign);
            kept.extend((start >= 0.0).then_some(from));
            kept.extend((start * end < 0.0).then(|| {
                [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * start / (start - end))
            }));
        }
        polygon = kept;
    }
    polygon.iter().map(|point| [point[1]; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}
