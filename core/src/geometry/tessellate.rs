//! Tessellates a solid's surface, for baking and drawing. Spheres and capsules get sixteen sides.
//! A cylinder gets 64, since it may be as wide as a tower and agents walk round it.

use super::{Convex, ConvexCore, cylinder::Cylinder};
use crate::math::Vec3;

const SIDES: u32 = 16;
const CYLINDER_SIDES: u32 = 64;

/// The bands of quads from pole to pole: four on each hemisphere, and one for the cylinder between
/// them.
const BANDS: u32 = 9;

impl Convex<'_> {
    /// The solid's surface as outward-facing triangles, whose vertices lie on it. Those of a box, a
    /// cylinder or a hull leave out any inflation.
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
            ConvexCore::Cylinder(ref cylinder) => cylinder_triangle(cylinder, index)?,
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

/// Each side has two triangles of its own, and one on each cap.
fn cylinder_triangle(cylinder: &Cylinder, index: u32) -> Option<[Vec3; 3]> {
    let side = index / 4;
    let [top, bottom] = [1.0, -1.0].map(|y| Vec3::new(0.0, y, 0.0));
    let [from, to] = [side, side + 1].map(|at| Vec3::new(fine_sine(at), 0.0, fine_sine(at + 16)));
    let vertices = match index % 4 {
        0 | 1 => quad_triangle([top + from, bottom + from, bottom + to, top + to], index),
        2 => [top, top + from, top + to],
        _ => [bottom, bottom + to, bottom + from],
    };
    let to_world = |vertex: Vec3| (vertex * cylinder.half_extents()).combine_axes(&cylinder.axes);
    (side < CYLINDER_SIDES).then(|| vertices.map(to_world))
}

/// The sine of an angle in sixteenths of a turn.
fn sine(sixteenths: u32) -> f32 {
    fine_sine(4 * sixteenths)
}

/// The sine of an angle in 64ths of a turn.
fn fine_sine(angle: u32) -> f32 {
    use core::f32::consts::FRAC_1_SQRT_2;
    #[rustfmt::skip]
    const QUARTER_TURN: [f32; 17] = [
        0.0, 0.098_017_14, 0.195_090_32, 0.290_284_66, 0.382_683_43, 0.471_396_74,
        0.555_570_23, 0.634_393_3, FRAC_1_SQRT_2, 0.773_010_45, 0.831_469_6, 0.881_921_3,
        0.923_879_5, 0.956_940_34, 0.980_785_28, 0.995_184_7, 1.0,
    ];
    let from_peak = (angle % 32).abs_diff(16) as usize;
    QUARTER_TURN[16 - from_peak] * if angle % 64 < 32 { 1.0 } else { -1.0 }
}
