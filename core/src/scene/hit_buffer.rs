//! The hit buffer and its collector: the nearest block, and the nearest touches before it, in a
//! fixed number of slots.
//!
//! Hits arrive in no order of distance, so a nearer block can turn up after touches were stored.
//! Touches beyond the block are purged in place by swap-remove, when the slots fill and when a
//! query ends. If the slots are still full, the farthest touch is evicted. The distance of the
//! nearest touch ever evicted is enough to tell, once the block is final, whether a touch before
//! the block was lost.
#![deny(clippy::indexing_slicing)]

use core::ops::Range;

use super::Hit;
use crate::{geometry::Ray, math::min, memory::sort_by};

/// Where a query puts its answer. The slots are an array, a slice or a `Vec` of [`Hit`]s.
#[derive(Clone, Debug)]
pub struct HitBuffer<Slots> {
    slots: Slots,
    state: CollectorState,
}

/// All that a hit buffer holds apart from its slots.
#[derive(Clone, Debug)]
pub(super) struct CollectorState {
    /// How many slots hold touches.
    len: usize,
    pub(super) block: Option<Hit>,
    /// The distance of the nearest touch that was dropped for lack of a slot, or infinity.
    nearest_evicted: f32,
}

impl CollectorState {
    #[inline]
    pub(super) const fn new() -> Self {
        Self { len: 0, block: None, nearest_evicted: f32::INFINITY }
    }

    pub(super) const fn starting_from(block: Option<Hit>) -> Self {
        Self { block, ..Self::new() }
    }

    /// No hit beyond this distance can matter.
    #[inline]
    pub(super) fn cutoff(&self) -> f32 {
        self.block.as_ref().map_or(f32::MAX, |block| block.distance)
    }

    /// Whether any touch is stored, or one no farther than the block was evicted.
    pub(super) fn has_touches(&self) -> bool {
        self.len > 0 || self.nearest_evicted <= self.cutoff()
    }
}

impl<Slots: AsRef<[Hit]> + AsMut<[Hit]>> HitBuffer<Slots> {
    /// A buffer for a block, and as many touches as there are slots: `[Hit::EMPTY; 8]`, say.
    pub const fn new(slots: Slots) -> Self {
        Self { slots, state: CollectorState::new() }
    }

    /// The nearest blocking hit. Of equally near hits, the one with the lowest shape id wins.
    pub fn block(&self) -> Option<&Hit> {
        self.state.block.as_ref()
    }

    /// The nearest touches no farther than the block: by distance, then shape id, then triangle.
    pub fn touches(&self) -> &[Hit] {
        self.slots.as_ref().get(..self.state.len).unwrap_or_default()
    }

    /// Whether more touches lie no farther than the block than there are slots.
    pub fn overflow(&self) -> bool {
        self.state.nearest_evicted <= self.state.cutoff()
    }

    /// For each shape that `ray` touched: the first hit, and the length of the ray inside that
    /// shape. The query must have asked for [every crossing](super::Query::every_crossing), and
    /// meshes must be closed. Lengths are measured up to the block, the ray's end, or the first
    /// touch that had no slot.
    pub fn thicknesses(&self, ray: &Ray) -> impl Iterator<Item = (&Hit, f32)> {
        let end = min(ray.max_distance(), min(self.state.cutoff(), self.state.nearest_evicted));
        let start = ray.min_distance();
        let touches = self.touches();
        touches.iter().filter_map(move |first| {
            let crossings =
                touches.iter().filter(|hit| (hit.id, hit.shape) == (first.id, first.shape));
            core::ptr::eq(crossings.clone().next()?, first)
                .then(|| (first, length_inside(crossings, start..end)))
        })
    }

    /// Forgets the block and all touches.
    pub fn clear(&mut self) {
        self.state = CollectorState::new();
    }

    #[inline]
    pub(super) fn collector(&mut self) -> Collector<'_> {
        Collector { slots: self.slots.as_mut(), state: &mut self.state, callback: None }
    }
}

/// The length of a ray inside one shape, from the ray's sorted crossings of that shape. Parts of
/// the shape that overlap count once.
fn length_inside<'a>(crossings: impl Iterator<Item = &'a Hit> + Clone, range: Range<f32>) -> f32 {
    let steps = crossings.map(|hit| (hit.distance, if hit.entering { 1 } else { -1 }));
    let intervals =
        steps.chain([(range.end, 0)]).scan((range.start, 0), |(from, winding), (to, step)| {
            let interval = (*from..to, *winding);
            *from = to;
            *winding += step;
            Some(interval)
        });
    // An exit with no entry before it means that the ray started inside. At a graze, though, entry
    // and exit come in either order, so very short intervals don't count as evidence.
    let is_long = |(interval, _): &(Range<f32>, i32)| interval.start < (1.0 - 1e-4) * interval.end;
    let outside_winding =
        intervals.clone().filter(is_long).fold(0, |least, (_, winding)| winding.min(least));
    let inside = intervals.filter(|&(_, winding)| winding > outside_winding);
    inside.fold(0.0, |length, (interval, _)| length + (interval.end - interval.start))
}

/// A callback that takes touches out of a collector, a batch at a time.
pub(super) type TouchCallback<'a> = &'a mut dyn FnMut(&[Hit]);

/// Receives a query's hits. It borrows a hit buffer's parts, so that queries aren't generic over
/// the type of the slots.
pub(super) struct Collector<'a> {
    pub(super) slots: &'a mut [Hit],
    pub(super) state: &'a mut CollectorState,
    /// If set, full slots are flushed to this callback and nothing is evicted, so the block must
    /// already be final. With no slots at all, the callback gets each touch as it is found.
    pub(super) callback: Option<TouchCallback<'a>>,
}

impl Collector<'_> {
    #[inline]
    pub(super) fn add_block(&mut self, hit: &Hit) {
        if self.state.block.as_ref().is_none_or(|block| hit.is_before(block)) {
            self.state.block = Some(*hit);
        }
    }

    /// Stores a touch, which the caller has found to be within the cutoff.
    #[inline]
    pub(super) fn add_touch(&mut self, hit: &Hit) {
        if self.state.len == self.slots.len() {
            self.make_room();
        }
        match self.slots.get_mut(self.state.len) {
            Some(slot) => {
                *slot = *hit;
                self.state.len += 1;
            }
            None => self.evict_for(hit),
        }
    }

    /// Purges and sorts the touches, and flushes them to the callback if there is one.
    #[inline]
    pub(super) fn finish(&mut self) {
        if self.state.len > 0 {
            self.sort_touches();
        }
    }

    fn sort_touches(&mut self) {
        self.purge();
        let touches = self.slots.get_mut(..self.state.len).unwrap_or_default();
        sort_by(touches, Hit::is_before);
        debug_assert!(touches.is_sorted_by(|earlier, later| !later.is_before(earlier)));
        if let Some(callback) = &mut self.callback {
            callback(touches);
            self.state.len = 0;
        }
    }

    fn make_room(&mut self) {
        if self.callback.is_some() { self.finish() } else { self.purge() }
    }

    /// With every slot full, drops the farthest of the stored touches and `hit`.
    fn evict_for(&mut self, hit: &Hit) {
        debug_assert!(self.state.len >= self.slots.len(), "a slot is still free");
        if let Some(callback) = &mut self.callback {
            callback(core::slice::from_ref(hit));
        }
        let farthest = self
            .slots
            .iter_mut()
            .reduce(|farthest, touch| if farthest.is_before(touch) { touch } else { farthest });
        let evicted = match farthest {
            Some(farthest) if hit.is_before(farthest) => {
                core::mem::replace(farthest, *hit).distance
            }
            _ => hit.distance,
        };
        self.state.nearest_evicted = min(self.state.nearest_evicted, evicted);
    }

    /// Removes the touches that lie beyond the block.
    fn purge(&mut self) {
        let cutoff = self.state.cutoff();
        let mut kept = 0;
        while let Some([touch, rest @ ..]) = self.slots.get_mut(kept..self.state.len) {
            if touch.distance <= cutoff {
                kept += 1;
            } else {
                *touch = rest.last().copied().unwrap_or(*touch);
                self.state.len -= 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::memory::hash_u64;

    fn hit(id: u32, distance: f32) -> Hit {
        Hit { id, distance, entering: true, ..Hit::EMPTY }
    }

    #[test]
    fn a_buffer_keeps_what_sorting_all_hits_would() {
        for seed in 0..500_u64 {
            let slot_count = seed as usize % 5;
            let mut buffer = HitBuffer::new(vec![Hit::EMPTY; slot_count]);
            let mut collector = buffer.collector();
            let mut blocks = Vec::new();
            let mut touches = Vec::new();
            for index in 0..10 {
                let random = hash_u64(seed * 16 + index) >> 32;
                // Few distances, so that many hits tie, and ids that arrive out of order.
                let key = (random % 6, index as u32 * 7 % 10);
                let hit = hit(key.1, key.0 as f32);
                if (random / 6).is_multiple_of(8) {
                    blocks.push(key);
                    collector.add_block(&hit);
                } else {
                    touches.push(key);
                    if hit.distance <= collector.state.cutoff() {
                        collector.add_touch(&hit);
                    }
                }
            }
            collector.finish();

            let block = blocks.into_iter().min();
            touches.retain(|touch| block.is_none_or(|block| touch.0 <= block.0));
            touches.sort();
            let key = |hit: &Hit| (hit.distance as u64, hit.id);
            assert_eq!(buffer.block().map(key), block);
            assert_eq!(buffer.overflow(), touches.len() > slot_count);
            touches.truncate(slot_count);
            assert_eq!(buffer.touches().iter().map(key).collect::<Vec<_>>(), touches);
        }
    }

    #[test]
    fn a_late_block_in_front_of_an_evicted_touch_clears_the_overflow() {
        let mut buffer = HitBuffer::new([Hit::EMPTY]);
        buffer.collector().add_touch(&hit(0, 1.0));
        buffer.collector().add_touch(&hit(1, 5.0));
        assert!(buffer.overflow());
        buffer.collector().add_block(&hit(2, 3.0));
        assert!(!buffer.overflow());
        assert_eq!(buffer.touches(), [hit(0, 1.0)]);
    }

    #[test]
    fn a_callback_gets_every_touch_in_sorted_batches() {
        let mut batches: Vec<Vec<u32>> = Vec::new();
        let mut record = |batch: &[Hit]| batches.push(batch.iter().map(|hit| hit.id).collect());
        let mut collector = Collector {
            slots: &mut [Hit::EMPTY; 2],
            state: &mut CollectorState::new(),
            callback: Some(&mut record),
        };
        for id in [4, 1, 3, 0, 2] {
            collector.add_touch(&hit(id, id as f32));
        }
        collector.finish();
        assert_eq!(batches, [vec![1, 4], vec![0, 3], vec![2]]);
    }

    #[test]
    fn thickness_counts_overlapping_parts_once_and_open_ends_to_the_limit() {
        let enter = |distance| hit(0, distance);
        let leave = |distance| Hit { entering: false, ..hit(0, distance) };
        let length = |crossings: &[Hit]| length_inside(crossings.iter(), 0.0..10.0);
        assert_eq!(length(&[enter(1.0), leave(2.0), enter(5.0), leave(7.0)]), 3.0);
        assert_eq!(length(&[enter(1.0), enter(2.0), leave(3.0), leave(5.0)]), 4.0);
        assert_eq!(length(&[leave(2.0)]), 2.0, "a start inside");
        assert_eq!(length(&[enter(7.0)]), 3.0, "an end inside");
        assert_eq!(length(&[leave(4.0), enter(4.0)]), 0.0, "a graze");
    }
}
