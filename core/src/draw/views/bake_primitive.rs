//! The marks that show a stage of a bake come in; outputs go out.
//!
//! A mark is far smaller than the triangles that it stands for, so marks are what is recorded.

use bytemuck::{Pod, Zeroable};

use super::{
    figures::{BOX_FACES, QUAD, box_corners},
    lift,
};
use crate::{
    draw::{Color, Extractor, Style},
    math::{Aabb, Vec3, floor},
    tile::Grid,
};

/// What a mark's points are.
pub(super) mod form {
    /// A solid span's bottom and top.
    pub(crate) const COLUMN: u32 = 0;
    /// The middle of a level square.
    pub(crate) const CELL: u32 = 1;
    pub(crate) const TRIANGLE: u32 = 2;
    pub(crate) const THIN_LINE: u32 = 3;
    pub(crate) const LINE: u32 = 4;
    pub(crate) const DOT: u32 = 5;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mark {
    pub(super) form: u32,
    pub(super) color: Color,
    pub(super) points: [Vec3; 3],
}

/// Draws marks, with an output for each kind and width.
pub(super) fn draw(out: &mut Extractor<'_>, marks: &[Mark], grid: &Grid) {
    let up = grid.up();
    let half = 0.5 * grid.cell_size();
    let square = [[-half, -half], [-half, half], [half, half], [half, -half]]
        .map(|[x, z]| up.to_world(Vec3::new(x, 0.0, z)));
    let of = |form: u32| marks.iter().filter(move |mark| mark.form == form);
    out.with_transform(lift(grid, 1.0), |out| {
        out.triangles(|pen| {
            for &Mark { color, points: [bottom, top, _], .. } in of(form::COLUMN) {
                let corners = box_corners(&Aabb::around([bottom + square[0], top + square[2]]));
                pen.add_indexed(&corners, &BOX_FACES, checkered(Color::SOLID, top, grid));
                pen.add_indexed(
                    &square.map(|corner| top + corner + lift(grid, 0.1)),
                    &QUAD,
                    checkered(color, top, grid),
                );
            }
            for &Mark { color, points: [middle, ..], .. } in of(form::CELL) {
                pen.add_indexed(
                    &square.map(|corner| middle + corner),
                    &QUAD,
                    checkered(color, middle, grid),
                );
            }
            of(form::TRIANGLE).for_each(|mark| pen.add(mark.points, mark.color));
        });
        for (form, style) in [(form::THIN_LINE, Style::new(0.9)), (form::LINE, Style::new(2.0))] {
            out.lines(style, |pen| {
                of(form).for_each(|it| pen.add([it.points[0], it.points[1]], it.color));
            });
        }
        out.points(Style::new(5.0), |pen| {
            of(form::DOT).for_each(|it| pen.add([it.points[0]], it.color));
        });
    });
}

pub(super) const BLACK: Color = Color([0, 0, 0, 255]);

/// Every other cell is a little darker, so that their size shows.
fn checkered(color: Color, middle: Vec3, grid: &Grid) -> Color {
    let cells = (grid.up().to_y_up(middle) - grid.origin) / grid.cell_size();
    let is_dark = (floor(cells.x) ^ floor(cells.z)) & 1 == 1;
    if is_dark { color.mixed(BLACK.with_opacity(color.0[3]), 0.05) } else { color }
}
