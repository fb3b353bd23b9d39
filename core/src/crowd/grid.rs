//! Finds the bodies near a point, in a grid that is sorted by counting at every substep.
//!
//! Rows are laid end to end and wrapped round the buckets, so the grid covers any world, and a row's cells
//! are one run of the sorted positions. Far cells that share a bucket only cost a lane each.

use core::ops::ControlFlow;

use super::{
    body::{AgentBody, Role},
    substep::Substep,
};
use crate::math::{
    Vec2,
    batch::{FloatBatch, batches},
    floor,
    lanes::LaneIndices,
};

/// A body is a contact within this many times the sum of the two radii, besides the moves of both.
pub(super) const CONTACT_RANGE: f32 = 1.1;

/// A search for the nearest bodies stops at so many, which only a pile of overlapping agents reaches.
const MAX_CANDIDATES: usize = 128;

/// Goes on with such a search, or not.
#[inline]
pub(super) fn unless_piled(candidates: usize) -> ControlFlow<()> {
    if candidates < MAX_CANDIDATES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

pub(super) struct ProximityGrid<'a> {
    /// The positions in order of bucket, each with room for a whole batch after the last.
    xs: &'a mut [f32],
    zs: &'a mut [f32],
    slots: &'a mut [u32],
    /// Where each bucket's run starts, and where the last one ends.
    starts: &'a mut [u32],
    /// One less than the number of buckets, which is a power of two.
    mask: u32,
    /// The buckets from one row to the next. It is odd, and about the square root of their number.
    stride: u32,
    cells_per_unit: f32,
}

impl<'a> ProximityGrid<'a> {
    pub(super) const fn buckets_for(agents: usize) -> usize {
        let agents = if agents < 16 { 16 } else { agents };
        match agents.saturating_mul(2).checked_next_power_of_two() {
            Some(buckets) => buckets,
            None => usize::MAX,
        }
    }

    pub(super) const fn coordinates_for(agents: usize) -> usize {
        agents.saturating_add(8).saturating_mul(2)
    }

    /// The buckets follow the number of agents, and not the room for them, so that room changes no order.
    pub(super) fn new(
        coordinates: &'a mut [f32],
        slots: &'a mut [u32],
        starts: &'a mut [u32],
        agents: usize,
    ) -> Self {
        let buckets = Self::buckets_for(agents);
        let (xs, zs) = coordinates.split_at_mut(coordinates.len() / 2);
        let starts = starts.get_mut(..=buckets).unwrap_or_default();
        let stride = (buckets as u32).isqrt() | 1;
        Self { xs, zs, slots, starts, mask: buckets as u32 - 1, stride, cells_per_unit: 0.0 }
    }

    /// The buckets, as scratch until the next sort.
    pub(super) fn borrow_buckets(&mut self) -> &mut [u32] {
        self.starts.get_mut(..=self.mask as usize).unwrap_or_default()
    }

    #[inline]
    fn cell(&self, coordinate: f32) -> i32 {
        floor(coordinate * self.cells_per_unit)
    }

    #[inline]
    fn bucket(&self, column: i32, row: i32) -> usize {
        ((row as u32).wrapping_mul(self.stride).wrapping_add(column as u32) & self.mask) as usize
    }

    pub(super) fn sort(&mut self, bodies: &mut [AgentBody], substep: &Substep) {
        let widest_range = 2.0 * (CONTACT_RANGE * substep.widest_radius + substep.longest_move);
        self.cells_per_unit = 1.0 / (2.0 * widest_range);
        self.starts.fill(0);
        for body in bodies.iter_mut().filter(|body| body.role != Role::FREE) {
            body.origin = body.position;
            let bucket = self.bucket(self.cell(body.position.x), self.cell(body.position.z));
            // This field is free until the agent steers.
            body.evicted_by = bucket as u32;
            self.starts.get_mut(bucket).into_iter().for_each(|count| *count += 1);
        }
        let mut total = 0;
        for start in &mut *self.starts {
            total += *start;
            *start = total;
        }
        for (slot, body) in
            bodies.iter().enumerate().rev().filter(|(_, body)| body.role != Role::FREE)
        {
            let Some(start) = self.starts.get_mut(body.evicted_by as usize) else { continue };
            *start -= 1;
            let at = *start as usize;
            if let Some(((x, z), sorted)) =
                self.xs.get_mut(at).zip(self.zs.get_mut(at)).zip(self.slots.get_mut(at))
            {
                [*x, *z] = [body.position.x, body.position.z];
                *sorted = slot as u32;
            }
        }
    }

    /// Calls `visit` once with the slot of each body that was within `range` of a point at the last sort,
    /// until it breaks.
    #[inline(always)]
    pub(super) fn for_each_near(
        &self,
        center: Vec2,
        range: f32,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) {
        let [west, east, first_row, last_row] =
            [center.x - range, center.x + range, center.z - range, center.z + range]
                .map(|it| self.cell(it));
        let columns = east.abs_diff(west).saturating_add(1);
        let buckets = self.mask as usize + 1;
        let span =
            u64::from(last_row.abs_diff(first_row)) * u64::from(self.stride) + u64::from(columns);
        // Rows that overlap, or wrap on to each other, would give a body twice.
        let (rows, columns) = if columns > self.stride || span > buckets as u64 {
            (first_row..=first_row, buckets)
        } else {
            (first_row..=last_row, columns as usize)
        };
        for row in rows {
            let mut first = self.bucket(west, row);
            let mut left = columns;
            while left > 0 {
                let end = buckets.min(first + left);
                if self.scan([first, end], (center, range), &mut visit).is_break() {
                    return;
                }
                left -= end - first;
                first = 0;
            }
        }
    }

    #[inline(always)]
    fn scan(
        &self,
        buckets: [usize; 2],
        (center, range): (Vec2, f32),
        visit: &mut impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [mut at, end] =
            buckets.map(|bucket| self.starts.get(bucket).map_or(0, |&it| it as usize));
        while at < end
            && let Some(xs) = self.xs.get(at..).and_then(<[f32]>::first_chunk::<8>)
            && let Some(zs) = self.zs.get(at..).and_then(<[f32]>::first_chunk::<8>)
        {
            let in_run = !(u32::MAX << (end - at).min(8));
            let mut near = 0;
            for part in batches(in_run) {
                let x = part.load(xs) - FloatBatch::splat(center.x);
                let z = part.load(zs) - FloatBatch::splat(center.z);
                near |= part.lanes((x * x + z * z).simd_le(FloatBatch::splat(range * range)));
            }
            LaneIndices(near & in_run)
                .filter_map(|lane| self.slots.get(at + lane))
                .try_for_each(|&slot| visit(slot))?;
            at += 8;
        }
        ControlFlow::Continue(())
    }
}
