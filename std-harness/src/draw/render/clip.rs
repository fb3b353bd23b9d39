//! Cutting lines and convex polygons by planes. A plane is a function that is negative outside it.

use std::ops::Deref;

use trailcast::Vec3;

/// Where a plane cuts an edge, from the inner end so that both its faces get the same point.
fn crossing((inner, inside): (Vec3, f32), (outer, outside): (Vec3, f32)) -> Vec3 {
    inner.lerp(outer, inside / (inside - outside))
}

/// The part of a line that is inside all of some planes.
pub(super) fn line<const PLANES: usize>(
    mut ends: [Vec3; 2],
    margins: impl Fn(Vec3) -> [f32; PLANES],
) -> Option<[Vec3; 2]> {
    for plane in 0..PLANES {
        let [from, to] = ends.map(|end| (end, margins(end)[plane]));
        ends = match (from.1 >= 0.0, to.1 >= 0.0) {
            (true, true) => ends,
            (true, false) => [from.0, crossing(from, to)],
            (false, true) => [crossing(to, from), to.0],
            (false, false) => return None,
        };
    }
    Some(ends)
}

/// Gives `each` the triangles that make up the part of one that is inside all of some planes, and
/// `cut` each edge along which it was cut.
#[inline]
pub(super) fn triangle<const PLANES: usize>(
    corners @ [a, b, c]: [Vec3; 3],
    margins: impl Fn(Vec3) -> [f32; PLANES],
    mut each: impl FnMut([Vec3; 3]),
    mut cut: impl FnMut([Vec3; 2]),
) {
    let outside = |corner| {
        margins(corner).iter().fold(0, |bits, &margin| bits << 1 | u32::from(margin < 0.0))
    };
    let [a, b, c] = [outside(a), outside(b), outside(c)];
    if a | b | c == 0 {
        each(corners);
    } else if a & b & c == 0 {
        let mut polygon = Polygon(corners.to_vec());
        for plane in 0..PLANES {
            let edge;
            (polygon, edge) = polygon.inside(|point| margins(point)[plane]);
            edge.into_iter().for_each(&mut cut);
        }
        (2..polygon.len()).for_each(|last| each([polygon[0], polygon[last - 1], polygon[last]]));
    }
}

/// A convex polygon.
#[derive(Clone, Debug, Default)]
pub(super) struct Polygon(pub(super) Vec<Vec3>);

impl Polygon {
    /// The part that is inside a plane, and the edge along which that was cut off.
    pub(super) fn inside(&self, margin: impl Fn(Vec3) -> f32) -> (Self, Option<[Vec3; 2]>) {
        let mut kept = Vec::with_capacity(self.len() + 1);
        let mut leaving = None;
        let mut entering = None;
        let corners = self.iter().map(|&corner| (corner, margin(corner)));
        for (from, to) in corners.clone().zip(corners.cycle().skip(1)) {
            match (from.1 >= 0.0, to.1 >= 0.0) {
                (true, true) => kept.push(from.0),
                (true, false) => kept.extend([from.0, *leaving.insert(crossing(from, to))]),
                (false, true) => kept.push(*entering.insert(crossing(to, from))),
                (false, false) => {}
            }
        }
        (Self(kept), leaving.zip(entering).map(Into::into))
    }
}

impl Deref for Polygon {
    type Target = [Vec3];

    fn deref(&self) -> &[Vec3] {
        &self.0
    }
}
