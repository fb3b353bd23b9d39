//! Finds the height sample that an edge or a triangle misses by most.
//!
//! Every vertex of the cell grid is a sample, so no kerb or platform is missed. Those on the
//! lattice of the detail spacing are held to the detail error, and the rest to a cell height more.
//! The lattice is the grid's, not the polygon's, so polygons that share an edge sample it alike,
//! across tiles too, and leave no crack.

use core::ops::{Range, RangeInclusive};

use super::ground_sampler::{GroundSampler, HeightHint};
use crate::{
    bake::{context::WorkMeter, raster::OpenSpan},
    math::{ceil, floor, nearest_integer},
    tile::{TilePoint, orient_2d},
};

/// What a sample off the lattice is allowed beyond the detail error: a cell height, less a little
/// for the ground between samples.
const OFF_LATTICE_ERROR: f32 = 0.75;

/// The most samples that are passed over between two looks at the meter.
const MAX_RUN: i32 = 256;

/// The widest polygon that is tested for being level. Every walk within it is short enough to be
/// followed to its end.
const MAX_LEVEL_CELLS: usize = 60;

/// Among more storeys than this, it is quicker to search each column than to test every span.
const FEW_STOREYS: usize = 6;

/// A search for the worst sample, which may take several batches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SampleSearch {
    /// How many rows of a triangle are done, and how many samples of the current row or edge.
    rows_done: i32,
    done: i32,
    /// The worst sample so far, and by how much it passes its allowed error.
    pub(super) worst: Option<(TilePoint, f32)>,
}

/// A point at which the ground is compared with the surface.
struct Sample<'a> {
    /// The point's x and z in subcells.
    position: [u16; 2],
    /// The grid vertex that gives its height.
    vertex: [u16; 2],
    is_on_lattice: bool,
    /// The surface's height.
    estimate: f32,
    regions: [u16; 2],
    known_points: &'a [TilePoint],
}

impl GroundSampler<'_> {
    /// The grid lines from `low` to `high` inclusive, which are in subcells.
    fn grid_lines(&self, low: i32, high: i32) -> Range<i32> {
        let bits = self.config.grid.subcell_bits();
        (low + (1 << bits) - 1) >> bits..(high >> bits) + 1
    }

    /// Whether one of the tile's grid lines on x (0) or z (1) belongs to the lattice.
    #[inline]
    fn is_on_lattice(&self, axis: usize, line: i32) -> bool {
        let spacing = self.config.detail_spacing_cells as i32;
        debug_assert!(spacing > 0, "with no spacing, no polygon is sampled");
        (self.window.first_cell[axis] + self.window.border as i32 + line) % spacing == 0
    }

    /// Whether a sample passes its allowed error.
    #[inline(always)]
    fn is_missed(&self, ground: f32, estimate: f32, is_on_lattice: bool) -> bool {
        let allowed = self.config.detail_error_cells;
        match is_on_lattice {
            true => (whole_above(ground) - estimate).abs() > allowed,
            false => (ground - estimate).abs() > allowed + OFF_LATTICE_ERROR,
        }
    }

    /// Whether a polygon is level, and every floor around it is either at its height or on another
    /// storey. No sample can then be missed, and this is several times as quick as taking them.
    pub(super) fn is_plainly_level(&self, vertices: &[TilePoint], meter: &mut WorkMeter) -> bool {
        let y = vertices[0].y;
        if self.config.detail_error_cells < 1.0 - OFF_LATTICE_ERROR
            || vertices.iter().any(|vertex| vertex.y != y)
        {
            return false;
        }
        let bits = self.config.grid.subcell_bits();
        // The cells around each vertex of the grid that a sample can round to.
        let cells = |along: fn(&TilePoint) -> u16, size: usize| {
            let cell = |vertex: &TilePoint| self.window.border + usize::from(along(vertex) >> bits);
            let [low, high] = vertices
                .iter()
                .map(cell)
                .fold([size, 0], |[low, high], at| [low.min(at), high.max(at)]);
            low.saturating_sub(1)..size.min(high + 2)
        };
        let xs = cells(|vertex| vertex.x, self.window.width);
        let mut zs = cells(|vertex| vertex.z, self.window.depth);
        if xs.len().max(zs.len()) > MAX_LEVEL_CELLS {
            return false;
        }
        let unit = self.scale.cell_height();
        let top = i32::from(y) * unit;
        // No fan, climb or walk joins floors that are farther apart than this.
        let storey = self.scale.max_step().max((self.config.height_cells + 1) * unit) + unit;
        let is_harmless = |span: &OpenSpan| {
            let below = top - i32::from(span.floor());
            ((below as u32) < unit as u32) | (below.abs() > storey)
        };
        let are_harmless =
            |spans: &[OpenSpan]| spans.iter().fold(true, |all, span| all & is_harmless(span));
        let is_harmless_column = |column: Range<usize>| {
            let spans = &self.graph.spans[column];
            let first = spans.partition_point(|span| i32::from(span.floor()) < top - storey);
            spans[first..]
                .iter()
                .take_while(|span| i32::from(span.floor()) <= top + storey)
                .all(is_harmless)
        };
        zs.all(|z| {
            let row = self.columns.row(z);
            let spans = &self.graph.spans[row.spans(xs.clone())];
            meter.charge(1 + spans.len().min(FEW_STOREYS * xs.len()) / 8);
            match spans.len() <= FEW_STOREYS * xs.len() {
                true => are_harmless(spans),
                false => row.columns(xs.clone()).all(is_harmless_column),
            }
        })
    }

    /// Makes a sample the worst, if it is.
    #[inline(never)]
    fn consider(&self, sample: Sample<'_>, search: &mut SampleSearch, meter: &mut WorkMeter) {
        let Sample { position: [x, z], vertex, estimate, regions, known_points, .. } = sample;
        let to_beat = search.worst.map_or(0.0, |(_, excess)| excess);
        let allowed = self.config.detail_error_cells;
        // On the lattice, the error is that of the rounded height which would be stored.
        let ignored: RangeInclusive<f32> = if sample.is_on_lattice {
            let error = allowed + to_beat;
            ceil(estimate - error) as f32 - 0.99..=floor(estimate + error) as f32
        } else {
            let error = allowed + OFF_LATTICE_ERROR + to_beat;
            estimate - error..=estimate + error
        };
        let hint = HeightHint { regions, known_points, estimate, ignored };
        if let Some(ground) = self.height(vertex, &hint, meter)
            && !hint.ignored.contains(&ground)
        {
            let y = ceil(ground) as u16;
            let error = if sample.is_on_lattice {
                (f32::from(y) - estimate).abs()
            } else {
                (ground - estimate).abs() - OFF_LATTICE_ERROR
            };
            search.worst = Some((TilePoint { x, y, z }, error - allowed));
        }
    }

    /// Searches `part`, a segment of `polygon_edge`, for one batch. Returns whether the search is
    /// finished.
    pub(super) fn search_edge(
        &self,
        polygon_edge: [TilePoint; 2],
        part: [TilePoint; 2],
        regions: [u16; 2],
        search: &mut SampleSearch,
        meter: &mut WorkMeter,
    ) -> bool {
        let run = polygon_edge[0].to(polygon_edge[1]);
        let major = usize::from(run[1].abs() > run[0].abs());
        let coordinates = |point: TilePoint| [point.x, point.z].map(i32::from);
        // Both polygons at an edge go along it the same way, so that they round alike.
        let is_reversed = run[major] < 0;
        let ordered = |[first, second]: [TilePoint; 2]| {
            if is_reversed { [second, first] } else { [first, second] }
        };
        let [start, end] = ordered(polygon_edge).map(coordinates);
        let [from, to] = ordered(part);
        let low = coordinates(from)[major];
        let high = coordinates(to)[major];
        let lines = self.grid_lines(low + 1, high - 1);
        let bits = self.config.grid.subcell_bits();
        let outside_is_higher = is_reversed == (major == 1);

        for line in lines.start + search.done..lines.end {
            if !meter.has_room() {
                return false;
            }
            let along = line << bits;
            search.done += 1;
            meter.charge(3);
            let rise = (along - start[major]) * (end[1 - major] - start[1 - major]);
            let run = end[major] - start[major];
            let across = start[1 - major] + rise.div_euclid(run);
            // Rounding outwards keeps the outline from crossing itself, however thin the polygon.
            let outwards = across + i32::from(outside_is_higher && rise.rem_euclid(run) != 0);
            let as_xz = |along: i32, across: i32| {
                if major == 0 {
                    [along as u16, across as u16]
                } else {
                    [across as u16, along as u16]
                }
            };
            let fraction = (along - low) as f32 / (high - low) as f32;
            let sample = Sample {
                position: as_xz(along, outwards),
                vertex: as_xz(line, (across + (1 << bits) / 2) >> bits),
                is_on_lattice: self.is_on_lattice(major, line),
                estimate: f32::from(from.y) + (f32::from(to.y) - f32::from(from.y)) * fraction,
                regions,
                known_points: &[from, to],
            };
            let [x, z] = [sample.vertex[0].into(), sample.vertex[1].into()];
            let is_missed =
                |_, ground| self.is_missed(ground, sample.estimate, sample.is_on_lattice);
            if self.find_in_row((x..x + 1, z), sample.estimate, is_missed).is_some() {
                self.consider(sample, search, meter);
            }
        }
        true
    }

    /// Searches a triangle for one batch, skipping samples on those of its sides that are on the
    /// outline. Returns whether the search is finished.
    pub(super) fn search_triangle(
        &self,
        [a, b, c]: [TilePoint; 3],
        on_outline: [bool; 3],
        region: u16,
        search: &mut SampleSearch,
        meter: &mut WorkMeter,
    ) -> bool {
        let [xs, zs] = [[a.x, b.x, c.x], [a.z, b.z, c.z]]
            .map(|[a, b, c]| self.grid_lines(a.min(b).min(c).into(), a.max(b).max(c).into()));
        let bits = self.config.grid.subcell_bits();
        // Barycentric weights by side: each is the weight of the vertex opposite that side.
        let steps = [a.to(b)[1] << bits, b.to(c)[1] << bits, c.to(a)[1] << bits];
        let opposite_heights = [c, a, b].map(|vertex| i64::from(vertex.y));
        let weighted = |weights: [i64; 3]| {
            (0..3).map(|side| weights[side] * opposite_heights[side]).sum::<i64>()
        };
        let area = orient_2d(a, b, c) as f32;
        let gradient = weighted(steps) as f32 / area;

        while zs.start + search.rows_done < zs.end {
            let z = zs.start + search.rows_done;
            if !meter.has_room() {
                return false;
            }
            meter.charge(8);
            let at = |x: i32| TilePoint { x: (x << bits) as u16, y: 0, z: (z << bits) as u16 };
            let weights_at =
                |x: i32| [orient_2d(a, b, at(x)), orient_2d(b, c, at(x)), orient_2d(c, a, at(x))];
            let inside = run_inside(xs.clone(), weights_at(xs.start), steps, on_outline);
            let first_estimate = weighted(weights_at(inside.start)) as f32 / area;
            let is_lattice_row = self.is_on_lattice(1, z);
            let start = inside.start + search.done;
            // A sample that needs a closer look may take long, so it ends the run.
            let end = inside.end.min(start + MAX_RUN);
            let estimate_at = |x: i32| first_estimate + gradient * (x - inside.start) as f32;
            let is_on_lattice = |x: i32| is_lattice_row && self.is_on_lattice(0, x);
            let doubtful = self.find_in_row((start..end, z), estimate_at(start), |x, ground| {
                self.is_missed(ground, estimate_at(x), is_on_lattice(x))
            });
            let next = doubtful.map_or(end, |x| x + 1);
            meter.charge((next - start).max(0) as usize);
            if let Some(x) = doubtful
                && [a, b, c].iter().all(|vertex| vertex.key_2d() != at(x).key_2d())
            {
                let sample = Sample {
                    position: [at(x).x, at(x).z],
                    vertex: [x as u16, z as u16],
                    is_on_lattice: is_on_lattice(x),
                    estimate: estimate_at(x),
                    regions: [region; 2],
                    known_points: &[a, b, c],
                };
                self.consider(sample, search, meter);
            }
            search.done = next - inside.start;
            if next < inside.end {
                continue;
            }
            search.rows_done += 1;
            search.done = 0;
        }
        true
    }
}

/// A span's height in cell heights, rounded up. It is a multiple of a sixteenth, so adding a little
/// under a half and rounding does that, without a saturating cast.
#[inline(always)]
fn whole_above(height: f32) -> f32 {
    nearest_integer(height + 15.0 / 32.0) as f32
}

/// The part of a row of vertices that is inside a triangle, given its barycentric weights at the
/// row's start and their steps. A vertex on a side is inside, unless that side is on the outline.
#[inline]
fn run_inside(
    row: Range<i32>,
    weights: [i64; 3],
    steps: [i64; 3],
    on_outline: [bool; 3],
) -> Range<i32> {
    let mut first = 0;
    let mut end = row.len() as i64;
    for side in 0..3 {
        let surplus = weights[side] - i64::from(on_outline[side]);
        match steps[side] {
            0 if surplus < 0 => end = 0,
            0 => {}
            step @ 1.. => first = first.max(-surplus.div_euclid(step)),
            step => end = end.min(surplus.div_euclid(-step) + 1),
        }
    }
    if first < end {
        row.start + first as i32..row.start + end as i32
    } else {
        row.start..row.start
    }
}
