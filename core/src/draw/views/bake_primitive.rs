//! The compact primitives that show a stage of a bake, and their expansion into outputs.
//!
//! A bake primitive is far smaller than its triangles, so a recording stores primitives.

use bytemuck::{Pod, Zeroable};

use super::{
    lift,
    tessellation::{BOX_TRIANGLES, QUAD, box_vertices},
};
use crate::{
    draw::{Color, Extractor, Style},
    math::{Aabb, Vec3, floor},
    tile::Grid,
};

/// What a primitive's points describe.
pub(super) mod kind {
    /// A solid span's bottom and top.
    pub(crate) const COLUMN: u32 = 0;
    /// The centre of a horizontal square, one cell wide.
    pub(crate) const CELL: u32 = 1;
    pub(crate) const TRIANGLE: u32 = 2;
    pub(crate) const THIN_LINE: u32 = 3;
    pub(crate) const LINE: u32 = 4;
    pub(crate) const DOT: u32 = 5;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BakePrimitive {
    pub(super) kind: u32,
    pub(super) color: Color,
    pub(super) points: [Vec3; 3],
}

/// Draws bake primitives, with one output for each kind and line width.
pub(super) fn draw(out: &mut Extractor<'_>, primitives: &[BakePrimitive], grid: &Grid) {
    let up = grid.up();
    let half = 0.5 * grid.cell_size();
    let square = [[-half, -half], [-half, half], [half, half], [half, -half]]
        .map(|[x, z]| up.to_world(Vec3::new(x, 0.0, z)));
    let of_kind = |kind: u32| primitives.iter().filter(move |primitive| primitive.kind == kind);
    out.with_transform(lift(grid, 1.0), |out| {
        out.triangles(|writer| {
            for &BakePrimitive { color, points: [bottom, top, _], .. } in of_kind(kind::COLUMN) {
                let vertices = box_vertices(&Aabb::around([bottom + square[0], top + square[2]]));
                writer.add_indexed(&vertices, &BOX_TRIANGLES, checkered(Color::SOLID, top, grid));
                writer.add_indexed(
                    &square.map(|vertex| top + vertex + lift(grid, 0.1)),
                    &QUAD,
                    checkered(color, top, grid),
                );
            }
            for &BakePrimitive { color, points: [center, ..], .. } in of_kind(kind::CELL) {
                writer.add_indexed(
                    &square.map(|vertex| center + vertex),
                    &QUAD,
                    checkered(color, center, grid),
                );
            }
            of_kind(kind::TRIANGLE)
                .for_each(|primitive| writer.add(primitive.points, primitive.color));
        });
        for (kind, style) in [(kind::THIN_LINE, Style::new(0.9)), (kind::LINE, Style::new(2.0))] {
            out.lines(style, |writer| {
                of_kind(kind).for_each(|primitive| {
                    writer.add([primitive.points[0], primitive.points[1]], primitive.color);
                });
            });
        }
        out.points(Style::new(5.0), |writer| {
            of_kind(kind::DOT)
                .for_each(|primitive| writer.add([primitive.points[0]], primitive.color));
        });
    });
}

pub(super) const BLACK: Color = Color([0, 0, 0, 255]);

/// Darkens alternate cells slightly, so that the cell size is visible.
fn checkered(color: Color, center: Vec3, grid: &Grid) -> Color {
    let cells = (grid.up().to_y_up(center) - grid.origin) / grid.cell_size();
    let is_dark = (floor(cells.x) ^ floor(cells.z)) & 1 == 1;
    if is_dark { color.mixed(BLACK.with_opacity(color.0[3]), 0.05) } else { color }
}
