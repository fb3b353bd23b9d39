//! A solid's surface as triangles, for baking and drawing. Round ones have sixteen sides.

use super::{Convex, Core};
use crate::math::Vec3;

const SIDES: u32 = 16;

/// Four bands on each half ball, and one for the cylinder between them.
const BANDS: u32 = 9;

impl Convex<'_> {
    /// Triangles that face outwards, with their corners on the surface. A box's or a hull's leave
    /// out any inflation.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + use<'_> {
        (0..).map_while(|index| self.skin_triangle(index))
    }

    pub(crate) fn skin_triangle(&self, index: u32) -> Option<[Vec3; 3]> {
        let corners = match self.core {
            Core::Point => round_triangle(Vec3::ZERO, self.radius, index)?,
            Core::Segment(half) => round_triangle(half, self.radius, index)?,
            Core::Triangle(corners) => (index == 0).then_some(corners)?,
            Core::Box { axes, half_extents } => {
                cube_triangle(index)?.map(|corner| (corner * half_extents).along(&axes))
            }
            Core::Hull { hull, steps: steps @ [x, y, z] } => {
                let [a, b, c] = hull.triangle(index)?.map(|corner| corner.along(&steps));
                if x.cross(y).dot(z) < 0.0 { [a, c, b] } else { [a, b, c] }
            }
        };
        Some(corners.map(|corner| self.center + corner))
    }
}

/// One half of a quad whose corners run anticlockwise.
fn half_of<T>([a, b, c, d]: [T; 4], index: u32) -> [T; 3] {
    if index.is_multiple_of(2) { [a, b, c] } else { [a, c, d] }
}

fn cube_triangle(index: u32) -> Option<[Vec3; 3]> {
    const FACES: [[u8; 4]; 6] =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let corner =
        |bits: u8| Vec3::from([4, 2, 1].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    Some(half_of(*FACES.get(index as usize / 2)?, index).map(corner))
}

fn round_triangle(half: Vec3, radius: f32, index: u32) -> Option<[Vec3; 3]> {
    let band = index / 2 / SIDES;
    let side = index / 2 % SIDES;
    let pole = half.normalized().unwrap_or(Vec3::AXES[1]);
    let across = pole.perpendicular();
    let axes = [across, pole, across.cross(pole)];
    let corner = |(ring, side): (u32, u32)| {
        let (end, from_pole) = if ring <= BANDS / 2 { (half, ring) } else { (-half, ring - 1) };
        let width = sine(from_pole);
        let height = sine(from_pole + 4);
        end + Vec3::new(width * sine(side), height, width * sine(side + 4)).along(&axes) * radius
    };
    let quad = [(band, side), (band + 1, side), (band + 1, side + 1), (band, side + 1)];
    (band < BANDS).then(|| half_of(quad, index).map(corner))
}

/// The sine of so many sixteenths of a turn.
fn sine(sixteenths: u32) -> f32 {
    use core::f32::consts::FRAC_1_SQRT_2 as MID;
    const HALF_TURN: [f32; 8] =
        [0.0, 0.382_683_43, MID, 0.923_879_5, 1.0, 0.923_879_5, MID, 0.382_683_43];
    HALF_TURN[sixteenths as usize % 8] * if sixteenths % SIDES < 8 { 1.0 } else { -1.0 }
}
