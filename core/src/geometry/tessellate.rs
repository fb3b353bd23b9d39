//! Tessellates a solid's surface, for baking and drawing. Spheres and capsules get sixteen sides.

use super::{Convex, ConvexCore};
use crate::math::Vec3;

const SIDES: u32 = 16;

/// The bands of quads from pole to pole: four on each hemisphere, and one for the cylinder between
/// them.
const BANDS: u32 = 9;

impl Convex<'_> {
    /// The solid's surface as outward-facing triangles, whose vertices lie on it. Those of a box or
    /// a hull leave out any inflation.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + use<'_> {
        (0..).map_while(|index| self.surface_triangle(index))
    }

    /// Triangle `index` of [`Self::triangles`], or `None` past the last.
    pub(crate) fn surface_triangle(&self, index: u32) -> Option<[Vec3; 3]> {
        let vertices = match self.core {
            ConvexCore::Point => capsule_triangle(Vec3::ZERO, self.radius, index)?,
            ConvexCore::Segment(half) => capsule_triangle(half, self.radius, index)?,
            ConvexCore::Triangle(vertices) => (index == 0).then_some(vertices)?,
            ConvexCore::Box { axes, half_extents } => {
                cube_triangle(index)?.map(|vertex| (vertex * half_extents).combine_axes(&axes))
            }
            ConvexCore::Hull { hull, scaled_axes: axes @ [x, y, z] } => {
                let [a, b, c] = hull.triangle(index)?.map(|vertex| vertex.combine_axes(&axes));
                if x.cross(y).dot(z) < 0.0 { [a, c, b] } else { [a, b, c] }
            }
        };
        Some(vertices.map(|vertex| self.center + vertex))
    }
}

/// One of the two triangles of an anticlockwise quad, chosen by the parity of `index`.
fn quad_triangle<T>([a, b, c, d]: [T; 4], index: u32) -> [T; 3] {
    if index.is_multiple_of(2) { [a, b, c] } else { [a, c, d] }
}

fn cube_triangle(index: u32) -> Option<[Vec3; 3]> {
    const FACES: [[u8; 4]; 6] =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let vertex =
        |bits: u8| Vec3::from([4, 2, 1].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    Some(quad_triangle(*FACES.get(index as usize / 2)?, index).map(vertex))
}

fn capsule_triangle(half: Vec3, radius: f32, index: u32) -> Option<[Vec3; 3]> {
    let band = index / 2 / SIDES;
    let side = index / 2 % SIDES;
    let pole = half.normalized().unwrap_or(Vec3::AXES[1]);
    let across = pole.perpendicular();
    let axes = [across, pole, across.cross(pole)];
    let vertex = |(ring, side): (u32, u32)| {
        let (end, from_pole) = if ring <= BANDS / 2 { (half, ring) } else { (-half, ring - 1) };
        let width = sine(from_pole);
        let height = sine(from_pole + 4);
        end + Vec3::new(width * sine(side), height, width * sine(side + 4)).combine_axes(&axes)
            * radius
    };
    let quad = [(band, side), (band + 1, side), (band + 1, side + 1), (band, side + 1)];
    (band < BANDS).then(|| quad_triangle(quad, index).map(vertex))
}

/// The sine of an angle in sixteenths of a turn.
fn sine(sixteenths: u32) -> f32 {
    use core::f32::consts::FRAC_1_SQRT_2 as MID;
    const HALF_TURN: [f32; 8] =
        [0.0, 0.382_683_43, MID, 0.923_879_5, 1.0, 0.923_879_5, MID, 0.382_683_43];
    HALF_TURN[sixteenths as usize % 8] * if sixteenths % SIDES < 8 { 1.0 } else { -1.0 }
}
