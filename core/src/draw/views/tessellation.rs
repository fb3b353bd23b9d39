//! Boxes, rings, arcs and prisms, for the views that are made of them.

use core::f32::consts::TAU;

use crate::{
    draw::{Color, Pen},
    math::{Aabb, UpAxis, Vec3},
};

/// A corner's number has a bit for each of x, y and z on which it is at the box's maximum.
pub(super) fn box_corners(&Aabb { min, max }: &Aabb) -> [Vec3; 8] {
    core::array::from_fn(|corner| {
        let side = |bit: usize| if corner & bit == 0 { min } else { max };
        Vec3::new(side(1).x, side(2).y, side(4).z)
    })
}

#[rustfmt::skip]
pub(super) const BOX_EDGES: [[u32; 2]; 12] = [
    [0, 1], [2, 3], [4, 5], [6, 7], // along x
    [0, 2], [1, 3], [4, 6], [5, 7], // along y
    [0, 4], [1, 5], [2, 6], [3, 7], // along z
];

#[rustfmt::skip]
pub(super) const BOX_FACES: [[u32; 3]; 12] = [
    [0, 4, 6], [0, 6, 2], [1, 3, 7], [1, 7, 5], // -x and +x
    [0, 1, 5], [0, 5, 4], [2, 6, 7], [2, 7, 3], // -y and +y
    [0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6], // -z and +z
];

/// The halves of four corners in order.
pub(super) const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

/// A level circle about the origin with y up, anticlockwise from above.
pub(super) fn ring(radius: f32) -> [Vec3; 16] {
    core::array::from_fn(|corner| {
        let (sine, cosine) = libm::sincosf(corner as f32 * (TAU / 16.0));
        Vec3::new(sine, 0.0, cosine) * radius
    })
}

/// Points on a leap from one end to the other.
pub(super) fn arc([from, to]: [Vec3; 2], up: UpAxis) -> [Vec3; 13] {
    core::array::from_fn(|step| {
        let along = step as f32 / 12.0;
        from.lerp(to, along) + up.vector() * (from.distance(to) * along * (1.0 - along))
    })
}

/// An upright solid.
pub(super) struct Prism<'a> {
    /// Convex, with y up, and anticlockwise from above.
    pub(super) outline: &'a [Vec3],
    pub(super) heights: [f32; 2],
    pub(super) up: UpAxis,
}

impl Prism<'_> {
    /// The corners of each wall, anticlockwise from outside and from the bottom.
    fn walls(&self) -> impl Iterator<Item = [Vec3; 4]> {
        let [bottom, top] = self.heights;
        let next = self.outline.iter().cycle().skip(1);
        self.outline.iter().zip(next).map(move |(&from, &to)| {
            [(from, bottom), (to, bottom), (to, top), (from, top)]
                .map(|(corner, y)| self.up.to_world(Vec3 { y, ..corner }))
        })
    }

    pub(super) fn faces(&self, pen: &mut Pen<'_, 3>, color: Color) {
        let Some([first_low, .., first_high]) = self.walls().next() else { return };
        for (index, wall @ [low, next_low, next_high, high]) in self.walls().enumerate() {
            pen.add_indexed(&wall, &QUAD, color);
            if (1..self.outline.len() - 1).contains(&index) {
                pen.add([first_high, high, next_high], color);
                pen.add([first_low, next_low, low], color);
            }
        }
    }

    /// A round one has only some of its upright edges.
    pub(super) fn edges(&self, pen: &mut Pen<'_, 2>, color: Color) {
        for (index, wall) in self.walls().enumerate() {
            pen.add_indexed(&wall, &[[0, 1], [3, 2]], color);
            if self.outline.len() < 16 || index % 4 == 0 {
                pen.add_indexed(&wall, &[[0, 3]], color);
            }
        }
    }
}
