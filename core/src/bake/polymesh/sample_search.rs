//! Finds the height sample that an edge or a triangle misses by most.
//!
//! Samples lie on the grid's lines at multiples of the spacing, not on the polygon's own lattice.
//! So polygons that share an edge sample it alike, across tiles too, and leave no crack.

use super::{
    ground::{Clues, Ground},
    workshop::Meter,
};
use crate::tile::{Point, turn};

/// A search that may take several batches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Search {
    done: usize,
    /// The worst sample beyond the allowed error so far, and its error.
    pub(super) worst: Option<(Point, f32)>,
}

impl Search {
    /// What a sample's error must pass to become the worst.
    #[inline]
    fn error_to_beat(&self, allowed: f32) -> f32 {
        self.worst.map_or(allowed, |(_, worst)| worst)
    }

    #[inline]
    fn offer(&mut self, sample: Point, clues: &Clues<'_>) {
        let error = (f32::from(sample.y) - clues.estimate).abs();
        if error > clues.ignored_error {
            self.worst = Some((sample, error));
        }
    }
}

/// The sample lines that cross a range of one axis.
#[derive(Clone, Copy)]
struct Lines {
    first: i32,
    step: i32,
    count: usize,
}

impl Lines {
    #[inline]
    fn at(&self, index: usize) -> u16 {
        (self.first + index as i32 * self.step) as u16
    }
}

impl Ground<'_> {
    /// Those from `low` to `high` inclusive, on x (0) or z (1).
    fn lines(&self, axis: usize, low: i32, high: i32) -> Lines {
        let bits = self.rules.grid.subcell_bits();
        let spacing = self.rules.detail_spacing as i32;
        let tile_start = self.frame.first_cell[axis] + self.frame.border as i32;
        let low = (low + (1 << bits) - 1) >> bits;
        let high = high >> bits;
        let first = low + (-tile_start - low).rem_euclid(spacing);
        let count = if first <= high { ((high - first) / spacing + 1) as usize } else { 0 };
        Lines { first: first << bits, step: spacing << bits, count }
    }

    /// Searches the part of the polygon's edge `whole` between two points on it, for one batch.
    /// Returns whether it has finished.
    pub(super) fn search_edge(
        &self,
        whole: [Point; 2],
        part: [Point; 2],
        regions: [u16; 2],
        search: &mut Search,
        meter: &mut Meter,
    ) -> bool {
        let run = whole[0].to(whole[1]);
        let major = usize::from(run[1].abs() > run[0].abs());
        let coordinates = |point: Point| [point.x, point.z].map(i32::from);
        // Both polygons at an edge go along it the same way, so that they round alike.
        let is_reversed = run[major] < 0;
        let ordered = |[first, second]: [Point; 2]| {
            if is_reversed { [second, first] } else { [first, second] }
        };
        let [start, end] = ordered(whole).map(coordinates);
        let [from, to] = ordered(part);
        let low = coordinates(from)[major];
        let high = coordinates(to)[major];
        let lines = self.lines(major, low + 1, high - 1);
        let bits = self.rules.grid.subcell_bits();
        let outside_is_higher = is_reversed == (major == 1);

        while search.done < lines.count {
            if !meter.has_room() {
                return false;
            }
            let along = i32::from(lines.at(search.done));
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
            let nearest_corner = as_xz(along >> bits, (across + (1 << bits) / 2) >> bits);
            let fraction = (along - low) as f32 / (high - low) as f32;
            let estimate = f32::from(from.y) + (f32::from(to.y) - f32::from(from.y)) * fraction;
            let ignored_error = search.error_to_beat(self.rules.detail_error);
            let clues = Clues { regions, anchors: &[from, to], estimate, ignored_error };
            if let Some(y) = self.height(nearest_corner, &clues, meter) {
                let [x, z] = as_xz(along, outwards);
                search.offer(Point { x, y, z }, &clues);
            }
        }
        true
    }

    /// Searches a triangle for one batch, but for those of its sides that are on the outline.
    /// Returns whether it has finished.
    pub(super) fn search_triangle(
        &self,
        [a, b, c]: [Point; 3],
        on_outline: [bool; 3],
        region: u16,
        search: &mut Search,
        meter: &mut Meter,
    ) -> bool {
        let [across, down] =
            [(0, [a.x, b.x, c.x]), (1, [a.z, b.z, c.z])].map(|(axis, [a, b, c])| {
                self.lines(axis, a.min(b).min(c).into(), a.max(b).max(c).into())
            });
        let area = turn(a, b, c);
        let bits = self.rules.grid.subcell_bits();
        while search.done < across.count * down.count {
            if !meter.has_room() {
                return false;
            }
            let mut point = Point {
                x: across.at(search.done % across.count),
                y: 0,
                z: down.at(search.done / across.count),
            };
            search.done += 1;
            meter.charge(1);
            // By side, so each is the weight of the corner that faces that side.
            let weights = [turn(a, b, point), turn(b, c, point), turn(c, a, point)];
            if (0..3)
                .any(|side| weights[side] < i64::from(on_outline[side]) || weights[side] == area)
            {
                continue;
            }
            let weighted = weights[0] * i64::from(c.y)
                + weights[1] * i64::from(a.y)
                + weights[2] * i64::from(b.y);
            let estimate = weighted as f32 / area as f32;
            let ignored_error = search.error_to_beat(self.rules.detail_error);
            let clues =
                Clues { regions: [region; 2], anchors: &[a, b, c], estimate, ignored_error };
            if let Some(y) = self.height([point.x >> bits, point.z >> bits], &clues, meter) {
                point.y = y;
                search.offer(point, &clues);
            }
        }
        true
    }
}
