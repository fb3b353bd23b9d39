//! Finds the height sample that an edge or a triangle misses by most.
//!
//! Samples lie on the grid's lines at multiples of the spacing, not on the polygon's own lattice.
//! So polygons that share an edge sample it alike, across tiles too, and leave no crack.

use super::ground_sampler::{GroundSampler, HeightHint};
use crate::{
    bake::context::WorkMeter,
    tile::{TilePoint, orient_2d},
};

/// A search for the worst sample, which may take several batches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SampleSearch {
    done: usize,
    /// The worst sample beyond the allowed error so far, and its error.
    pub(super) worst: Option<(TilePoint, f32)>,
}

impl SampleSearch {
    /// The error that a sample must exceed to become the worst.
    #[inline]
    fn error_to_beat(&self, allowed: f32) -> f32 {
        self.worst.map_or(allowed, |(_, worst)| worst)
    }

    #[inline]
    fn consider(&mut self, sample: TilePoint, hint: &HeightHint<'_>) {
        let error = (f32::from(sample.y) - hint.estimate).abs();
        if error > hint.ignored_error {
            self.worst = Some((sample, error));
        }
    }
}

/// The sample lines that cross a range of one axis.
#[derive(Clone, Copy)]
struct SampleLines {
    first: i32,
    step: i32,
    count: usize,
}

impl SampleLines {
    #[inline]
    fn at(&self, index: usize) -> u16 {
        (self.first + index as i32 * self.step) as u16
    }
}

impl GroundSampler<'_> {
    /// The sample lines from `low` to `high` inclusive, on x (0) or z (1).
    fn sample_lines(&self, axis: usize, low: i32, high: i32) -> SampleLines {
        let bits = self.config.grid.subcell_bits();
        let spacing = self.config.detail_spacing_cells as i32;
        debug_assert!(spacing > 0, "with no spacing, no polygon is sampled");
        let tile_start = self.window.first_cell[axis] + self.window.border as i32;
        let low = (low + (1 << bits) - 1) >> bits;
        let high = high >> bits;
        let first = low + (-tile_start - low).rem_euclid(spacing);
        let count = if first <= high { ((high - first) / spacing + 1) as usize } else { 0 };
        SampleLines { first: first << bits, step: spacing << bits, count }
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
        let sample_lines = self.sample_lines(major, low + 1, high - 1);
        let bits = self.config.grid.subcell_bits();
        let outside_is_higher = is_reversed == (major == 1);

        while search.done < sample_lines.count {
            if !meter.has_room() {
                return false;
            }
            let along = i32::from(sample_lines.at(search.done));
            search.done += 1;
            meter.charge(4);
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
            let nearest_vertex = as_xz(along >> bits, (across + (1 << bits) / 2) >> bits);
            let fraction = (along - low) as f32 / (high - low) as f32;
            let estimate = f32::from(from.y) + (f32::from(to.y) - f32::from(from.y)) * fraction;
            let ignored_error = search.error_to_beat(self.config.detail_error_cells);
            let hint = HeightHint { regions, known_points: &[from, to], estimate, ignored_error };
            if let Some(y) = self.height(nearest_vertex, &hint, meter) {
                let [x, z] = as_xz(along, outwards);
                search.consider(TilePoint { x, y, z }, &hint);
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
        let [x_lines, z_lines] =
            [(0, [a.x, b.x, c.x]), (1, [a.z, b.z, c.z])].map(|(axis, [a, b, c])| {
                self.sample_lines(axis, a.min(b).min(c).into(), a.max(b).max(c).into())
            });
        let area = orient_2d(a, b, c);
        let bits = self.config.grid.subcell_bits();
        while search.done < x_lines.count * z_lines.count {
            if !meter.has_room() {
                return false;
            }
            let mut point = TilePoint {
                x: x_lines.at(search.done % x_lines.count),
                y: 0,
                z: z_lines.at(search.done / x_lines.count),
            };
            search.done += 1;
            meter.charge(1);
            // Barycentric weights by side: each is the weight of the vertex opposite that side.
            let weights = [orient_2d(a, b, point), orient_2d(b, c, point), orient_2d(c, a, point)];
            if (0..3)
                .any(|side| weights[side] < i64::from(on_outline[side]) || weights[side] == area)
            {
                continue;
            }
            let weighted = weights[0] * i64::from(c.y)
                + weights[1] * i64::from(a.y)
                + weights[2] * i64::from(b.y);
            let estimate = weighted as f32 / area as f32;
            let ignored_error = search.error_to_beat(self.config.detail_error_cells);
            let hint = HeightHint {
                regions: [region; 2],
                known_points: &[a, b, c],
                estimate,
                ignored_error,
            };
            if let Some(y) = self.height([point.x >> bits, point.z >> bits], &hint, meter) {
                point.y = y;
                search.consider(point, &hint);
            }
        }
        true
    }
}
