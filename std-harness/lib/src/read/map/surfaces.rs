//! Makes a map's triangles: rectangles of floor, and a wall along each straight stretch of its edge.
//!
//! The walls let the baker measure clearance from the pixels' true outline, and not from its cells.
//! They also give a simulated lidar something to hit.

use std::ops::Range;

use anyhow::{Context, Result};
use glam::DVec2;
use trailcast::Vec3;

use super::occupancy::{OccupancyGrid, Pixel};
use crate::{
    level::{Level, MapFrame},
    read::builder::LevelBuilder,
};

/// In metres.
const WALL_HEIGHT: f64 = 2.0;

/// The most pixels along a triangle's side, so that on a turned map its box reaches few tiles.
const BLOCK: usize = 128;

/// The level's objects: the floor, and the walls by what lies behind them.
const OBJECTS: [(Pixel, &str); 4] = [
    (Pixel::Free, "free"),
    (Pixel::KeptOut, "keep_out"),
    (Pixel::Occupied, "occupied"),
    (Pixel::Unknown, "unknown"),
];

pub(super) fn level(grid: &OccupancyGrid, scale: f64) -> Result<Level> {
    let mut builder = LevelBuilder::new(scale);
    let objects = OBJECTS.map(|(_, name)| builder.add_object(name.into(), None));
    let mut add_quad = |kind: Pixel, corners: [([usize; 2], f64); 4]| {
        let mut indices = [0; 4];
        for (index, (place, z)) in indices.iter_mut().zip(corners) {
            let point = grid.to_map.transform_point2(DVec2::from(place.map(|it| it as f64)));
            *index = builder.add_vertex([point.x, point.y, z])?;
        }
        let [a, b, c, d] = indices;
        builder.add_triangles(objects[kind as usize], None, [[a, b, c], [a, c, d]].into_iter())
    };
    for_each_rectangle(
        grid,
        |Range { start: left, end: right }, Range { start: low, end: high }| {
            add_quad(
                Pixel::Free,
                [[left, low], [right, low], [right, high], [left, high]].map(|it| (it, 0.0)),
            )
        },
    )?;
    for_each_wall(grid, |kind, [from, to]| {
        add_quad(kind, [(from, 0.0), (to, 0.0), (to, WALL_HEIGHT), (from, WALL_HEIGHT)])
    })?;

    let level = builder.finish().filter(|level| &*level.objects[0].name == OBJECTS[0].1);
    let level =
        level.context("no pixel is free; check negate, free_thresh and any keep-out mask")?;
    let origin = (grid.to_map.translation * scale).as_vec2();
    let frame = MapFrame {
        resolution: (grid.resolution * scale) as f32,
        origin: Vec3::new(origin.x, origin.y, 0.0),
        wall_height: (WALL_HEIGHT * scale) as f32,
    };
    Ok(Level { map: Some(frame), ..level })
}

/// The runs of `0..len` over which `value_at` gives one value, cut at each block's end.
fn runs<T: PartialEq>(
    len: usize,
    value_at: impl Fn(usize) -> Option<T>,
) -> impl Iterator<Item = (Range<usize>, T)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, value) = (next..len).find_map(|at| Some((at, value_at(at)?)))?;
        let limit = len.min((start + 1).next_multiple_of(BLOCK));
        next =
            (start + 1..limit).find(|&at| value_at(at).as_ref() != Some(&value)).unwrap_or(limit);
        Some((start..next, value))
    })
}

/// Covers the free pixels with rectangles, each of a run that several rows repeat. `visit` is given
/// the columns and the rows.
fn for_each_rectangle(
    grid: &OccupancyGrid,
    mut visit: impl FnMut(Range<usize>, Range<usize>) -> Result<()>,
) -> Result<()> {
    let [width, height] = grid.size;
    // The runs of the row below, each with the row that its rectangle starts in.
    let mut open = Vec::<(Range<usize>, usize)>::new();
    for row in 0..=height {
        let free = runs(width, |column| (grid.get([column, row]) == Pixel::Free).then_some(()));
        let mut next: Vec<_> = free.map(|(columns, ())| (columns, row)).collect();
        for (columns, first_row) in open {
            match next
                .binary_search_by_key(&(columns.start, columns.end), |(it, _)| (it.start, it.end))
            {
                Ok(index) if row % BLOCK != 0 => next[index].1 = first_row,
                _ => visit(columns, first_row..row)?,
            }
        }
        open = next;
    }
    Ok(())
}

/// Calls `visit` with what lies behind each wall, and its ends. The open side is on their right.
fn for_each_wall(
    grid: &OccupancyGrid,
    mut visit: impl FnMut(Pixel, [[usize; 2]; 2]) -> Result<()>,
) -> Result<()> {
    // Ground that is kept out of has the map's own walls too.
    let depth = |pixel: Pixel| (pixel as u8).min(Pixel::Occupied as u8);
    for across in 0..2 {
        let place =
            |line: usize, along: usize| if across == 0 { [line, along] } else { [along, line] };
        for line in 0..=grid.size[across] {
            let wall_at = |along: usize| {
                let [before, after] =
                    [line.wrapping_sub(1), line].map(|it| grid.get(place(it, along)));
                let faces_after = depth(after) < depth(before);
                (depth(before) != depth(after))
                    .then_some((if faces_after { before } else { after }, faces_after))
            };
            for (run, (kind, faces_after)) in runs(grid.size[1 - across], wall_at) {
                let [from, to] = [run.start, run.end].map(|along| place(line, along));
                visit(kind, if faces_after == (across == 0) { [from, to] } else { [to, from] })?;
            }
        }
    }
    Ok(())
}
