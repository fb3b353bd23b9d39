//! Clips lines and convex polygons against planes, by the Sutherland-Hodgman method. A plane is
//! given as a signed distance that is negative outside.

use std::ops::Deref;

use trailcast::Vec3;

/// Where a plane cuts an edge. It interpolates from the inner end, so that both triangles on the
/// edge get the same point.
fn intersection((inner, inside): (Vec3, f32), (outer, outside): (Vec3, f32)) -> Vec3 {
    inner.lerp(outer, inside / (inside - outside))
}

/// The part of a line that is inside every plane.
pub(super) fn line<const PLANES: usize>(
    mut ends: [Vec3; 2],
    plane_distances: impl Fn(Vec3) -> [f32; PLANES],
) -> Option<[Vec3; 2]> {
    for plane in 0..PLANES {
        let [from, to] = ends.map(|end| (end, plane_distances(end)[plane]));
        ends = match (from.1 >= 0.0, to.1 >= 0.0) {
            (true, true) => ends,
            (true, false) => [from.0, intersection(from, to)],
            (false, true) => [intersection(to, from), to.0],
            (false, false) => return None,
        };
    }
    Some(ends)
}

/// Clips a triangle against every plane. `each` gets the triangles that remain, and `cut` gets each
/// edge that the clipping made.
#[inline]
pub(super) fn triangle<const PLANES: usize>(
    vertices @ [a, b, c]: [Vec3; 3],
    plane_distances: impl Fn(Vec3) -> [f32; PLANES],
    mut each: impl FnMut([Vec3; 3]),
    mut cut: impl FnMut([Vec3; 2]),
) {
    let outside = |vertex| {
        plane_distances(vertex)
            .iter()
            .fold(0, |bits, &distance| bits << 1 | u32::from(distance < 0.0))
    };
    let [a, b, c] = [outside(a), outside(b), outside(c)];
    if a | b | c == 0 {
        each(vertices);
    } else if a & b & c == 0 {
        let mut polygon = ClipPolygon(vertices.to_vec());
        for plane in 0..PLANES {
            let edge;
            (polygon, edge) = polygon.inside(|point| plane_distances(point)[plane]);
            edge.into_iter().for_each(&mut cut);
        }
        (2..polygon.len()).for_each(|last| each([polygon[0], polygon[last - 1], polygon[last]]));
    }
}

/// A convex polygon.
#[derive(Clone, Debug, Default)]
pub(super) struct ClipPolygon(pub(super) Vec<Vec3>);

impl ClipPolygon {
    /// The part of the polygon inside a plane, and the edge that the clipping made.
    pub(super) fn inside(&self, distance: impl Fn(Vec3) -> f32) -> (Self, Option<[Vec3; 2]>) {
        let mut kept = Vec::with_capacity(self.len() + 1);
        let mut leaving = None;
        let mut entering = None;
        let vertices = self.iter().map(|&vertex| (vertex, distance(vertex)));
        for (from, to) in vertices.clone().zip(vertices.cycle().skip(1)) {
            match (from.1 >= 0.0, to.1 >= 0.0) {
                (true, true) => kept.push(from.0),
                (true, false) => kept.extend([from.0, *leaving.insert(intersection(from, to))]),
                (false, true) => kept.push(*entering.insert(intersection(to, from))),
                (false, false) => {}
            }
        }
        (Self(kept), leaving.zip(entering).map(Into::into))
    }
}

impl Deref for ClipPolygon {
    type Target = [Vec3];

    fn deref(&self) -> &[Vec3] {
        &self.0
    }
}
