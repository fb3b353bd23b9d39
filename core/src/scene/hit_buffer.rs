//! The nearest block, and the nearest touches before it, in a fixed number of slots.
//!
//! Hits arrive in no order of distance, so a nearer block can turn up after touches were stored.
//! Those beyond it are purged in place by swap-remove, when the slots fill and when a query ends.
//! If the slots are still full the farthest touch is evicted. Remembering the nearest one ever
//! evicted is enough to tell, once the block is final, whether anything that counts was lost.
#![deny(clippy::indexing_slicing)]

use super::Hit;
use crate::{math::min, memory::sort_by};

/// Where a query puts its answer. The slots are an array, a slice or a `Vec` of [`Hit`]s.
#[derive(Clone, Debug)]
pub struct HitBuffer<Slots> {
    slots: Slots,
    len: usize,
    block: Option<Hit>,
    nearest_evicted: f32,
}

impl<Slots: AsRef<[Hit]> + AsMut<[Hit]>> HitBuffer<Slots> {
    /// A buffer for a block, and as many touches as there are slots: `[Hit::EMPTY; 8]`, say.
    pub const fn new(slots: Slots) -> Self {
        Self { slots, len: 0, block: None, nearest_evicted: f32::INFINITY }
    }

    /// The nearest blocking hit. Of equally near ones, that of the lowest shape id.
    pub fn block(&self) -> Option<&Hit> {
        self.block.as_ref()
    }

    /// The nearest touches no farther than the block: by distance, then shape id, then triangle.
    pub fn touches(&self) -> &[Hit] {
        self.slots.as_ref().get(..self.len).unwrap_or_default()
    }

    /// Whether more touches lie no farther than the block than there are slots.
    pub fn overflow(&self) -> bool {
        self.nearest_evicted <= self.cutoff()
    }

    /// Forgets the block and all touches.
    pub fn clear(&mut self) {
        (self.len, self.block, self.nearest_evicted) = (0, None, f32::INFINITY);
    }

    /// No hit beyond this distance can matter.
    #[inline]
    pub(super) fn cutoff(&self) -> f32 {
        self.block.as_ref().map_or(f32::MAX, |block| block.distance)
    }

    #[inline]
    pub(super) fn add_block(&mut self, hit: &Hit) {
        if self.block.as_ref().is_none_or(|block| hit.is_before(block)) {
            self.block = Some(*hit);
        }
    }

    /// `hit` is within the cutoff.
    pub(super) fn add_touch(&mut self, hit: &Hit) {
        if self.len == self.slots.as_ref().len() {
            self.purge();
        }
        if let Some(slot) = self.slots.as_mut().get_mut(self.len) {
            *slot = *hit;
            self.len += 1;
            return;
        }
        let farthest = self
            .slots
            .as_mut()
            .iter_mut()
            .reduce(|farthest, touch| if farthest.is_before(touch) { touch } else { farthest });
        let evicted = match farthest {
            Some(farthest) if hit.is_before(farthest) => {
                core::mem::replace(farthest, *hit).distance
            }
            _ => hit.distance,
        };
        self.nearest_evicted = min(self.nearest_evicted, evicted);
    }

    /// Makes the touches ready to be read.
    #[inline]
    pub(super) fn finish(&mut self) {
        self.purge();
        sort_by(self.slots.as_mut().get_mut(..self.len).unwrap_or_default(), Hit::is_before);
    }

    fn purge(&mut self) {
        let (cutoff, mut kept) = (self.cutoff(), 0);
        while let Some([touch, rest @ ..]) = self.slots.as_mut().get_mut(kept..self.len) {
            if touch.distance <= cutoff {
                kept += 1;
            } else {
                *touch = rest.last().copied().unwrap_or(*touch);
                self.len -= 1;
            }
        }
    }
}
