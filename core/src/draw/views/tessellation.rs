//! Vertices and indices for the boxes, circles, arcs and prisms that views draw.

use core::f32::consts::TAU;

use crate::{
    draw::{Color, PrimitiveWriter},
    math::{Aabb, UpAxis, Vec3},
    tile::Link,
};

pub(super) fn box_vertices(bounds: &Aabb) -> [Vec3; 8] {
    core::array::from_fn(|vertex| bounds.corner(vertex))
}

#[rustfmt::skip]
pub(super) const BOX_EDGES: [[u32; 2]; 12] = [
    [0, 1], [2, 3], [4, 5], [6, 7], // along x
    [0, 2], [1, 3], [4, 6], [5, 7], // along y
    [0, 4], [1, 5], [2, 6], [3, 7], // along z
];

#[rustfmt::skip]
pub(super) const BOX_TRIANGLES: [[u32; 3]; 12] = [
    [0, 4, 6], [0, 6, 2], [1, 3, 7], [1, 7, 5], // -x and +x
    [0, 1, 5], [0, 5, 4], [2, 6, 7], [2, 7, 3], // -y and +y
    [0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6], // -z and +z
];

/// The two triangles of a quad whose vertices are in winding order.
pub(super) const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

/// A horizontal circle about the origin with y up, anticlockwise from above.
pub(super) fn circle(radius: f32) -> [Vec3; 16] {
    core::array::from_fn(|vertex| {
        let (sine, cosine) = libm::sincosf(vertex as f32 * (TAU / 16.0));
        Vec3::new(sine, 0.0, cosine) * radius
    })
}

/// Points on a parabola between two ends, whose rise is a quarter of the distance between them.
fn arc([from, to]: [Vec3; 2], up: UpAxis) -> [Vec3; 13] {
    core::array::from_fn(|step| {
        let along = step as f32 / 12.0;
        from.lerp(to, along) + up.vector() * (from.distance(to) * along * (1.0 - along))
    })
}

/// The arc of a link. A generated one's is a cubic curve that passes over the middle of its way
/// across.
pub(super) fn link_arc(link: &Link, up: UpAxis) -> [Vec3; 13] {
    let Some([start, over_start, over_end, end]) = link.way(up) else { return arc(link.ends, up) };
    let middle = over_start.lerp(over_end, 0.5);
    let hump = up.vector() * (0.3 * over_start.distance(over_end));
    let raise = (middle - start.lerp(end, 0.5)) * (1.0 / 3.0) + hump;
    let [first, second] = [over_start + raise, over_end + raise];
    core::array::from_fn(|step| {
        let along = step as f32 / 12.0;
        let between = first.lerp(second, along);
        let [before, after] = [start.lerp(first, along), second.lerp(end, along)];
        before.lerp(between, along).lerp(between.lerp(after, along), along)
    })
}

/// A convex polygon extruded along the up axis.
pub(super) struct UprightPrism<'a> {
    /// Convex, with y up, and anticlockwise from above.
    pub(super) outline: &'a [Vec3],
    pub(super) heights: [f32; 2],
    pub(super) up: UpAxis,
}

impl UprightPrism<'_> {
    /// The vertices of each side, anticlockwise from outside, starting with the bottom edge.
    fn side_quads(&self) -> impl Iterator<Item = [Vec3; 4]> {
        let [bottom, top] = self.heights;
        let next = self.outline.iter().cycle().skip(1);
        self.outline.iter().zip(next).map(move |(&from, &to)| {
            [(from, bottom), (to, bottom), (to, top), (from, top)]
                .map(|(vertex, y)| self.up.to_world(Vec3 { y, ..vertex }))
        })
    }

    pub(super) fn write_triangles(&self, writer: &mut PrimitiveWriter<'_, 3>, color: Color) {
        let Some([first_low, .., first_high]) = self.side_quads().next() else { return };
        for (index, quad @ [low, next_low, next_high, high]) in self.side_quads().enumerate() {
            writer.add_indexed(&quad, &QUAD, color);
            if (1..self.outline.len() - 1).contains(&index) {
                writer.add([first_high, high, next_high], color);
                writer.add([first_low, next_low, low], color);
            }
        }
    }

    /// A cylinder, taken to be a prism of 16 sides or more, gets only every fourth vertical edge.
    pub(super) fn write_edges(&self, writer: &mut PrimitiveWriter<'_, 2>, color: Color) {
        for (index, quad) in self.side_quads().enumerate() {
            writer.add_indexed(&quad, &[[0, 1], [3, 2]], color);
            if self.outline.len() < 16 || index % 4 == 0 {
                writer.add_indexed(&quad, &[[0, 3]], color);
            }
        }
    }
}
