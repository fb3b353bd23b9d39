//! The nearest block, and the nearest touches before it, in a fixed number of slots.
//!
//! Hits arrive in no order of distance, so a nearer block can turn up after touches were stored.
//! Those beyond it are purged in place by swap-remove, when the slots fill and when a query ends.
//! If the slots are still full the farthest touch is evicted. Remembering the nearest one ever
//! evicted is enough to tell, once the block is final, whether anything that counts was lost.
#![deny(clippy::indexing_slicing)]

use core::ops::Range;

use super::Hit;
use crate::{geometry::Ray, math::min, memory::sort_by};

/// Where a query puts its answer. The slots are an array, a slice or a `Vec` of [`Hit`]s.
#[derive(Clone, Debug)]
pub struct HitBuffer<Slots> {
    slots: Slots,
    tally: Tally,
}

#[derive(Clone, Debug)]
pub(super) struct Tally {
    len: usize,
    pub(super) block: Option<Hit>,
    nearest_evicted: f32,
}

impl Tally {
    pub(super) const fn starting_from(block: Option<Hit>) -> Self {
        Self { len: 0, block, nearest_evicted: f32::INFINITY }
    }

    /// No hit beyond this distance can matter.
    #[inline]
    pub(super) fn cutoff(&self) -> f32 {
        self.block.as_ref().map_or(f32::MAX, |block| block.distance)
    }

    pub(super) fn has_touches(&self) -> bool {
        self.len > 0 || self.nearest_evicted <= self.cutoff()
    }
}

impl<Slots: AsRef<[Hit]> + AsMut<[Hit]>> HitBuffer<Slots> {
    /// A buffer for a block, and as many touches as there are slots: `[Hit::EMPTY; 8]`, say.
    pub const fn new(slots: Slots) -> Self {
        Self { slots, tally: Tally::starting_from(None) }
    }

    /// The nearest blocking hit. Of equally near ones, that of the lowest shape id.
    pub fn block(&self) -> Option<&Hit> {
        self.tally.block.as_ref()
    }

    /// The nearest touches no farther than the block: by distance, then shape id, then triangle.
    pub fn touches(&self) -> &[Hit] {
        self.slots.as_ref().get(..self.tally.len).unwrap_or_default()
    }

    /// Whether more touches lie no farther than the block than there are slots.
    pub fn overflow(&self) -> bool {
        self.tally.nearest_evicted <= self.tally.cutoff()
    }

    /// The first hit on each shape that `ray` touched, and how far it went inside that shape. The
    /// query must have asked for [every crossing](super::Query::every_crossing), and meshes must be
    /// closed. It counts up to the block, the ray's end, or the first touch that had no slot.
    pub fn thicknesses(&self, ray: &Ray) -> impl Iterator<Item = (&Hit, f32)> {
        let end = min(ray.max_distance(), min(self.tally.cutoff(), self.tally.nearest_evicted));
        let touches = self.touches();
        touches.iter().filter_map(move |first| {
            let own = touches.iter().filter(|hit| (hit.id, hit.shape) == (first.id, first.shape));
            core::ptr::eq(own.clone().next()?, first).then(|| (first, length_inside(own, end)))
        })
    }

    /// Forgets the block and all touches.
    pub fn clear(&mut self) {
        self.tally = Tally::starting_from(None);
    }

    #[inline]
    pub(super) fn collector(&mut self) -> Collector<'_> {
        Collector { slots: self.slots.as_mut(), tally: &mut self.tally, drain: None }
    }
}

/// How much of a ray lies in one shape, from its crossings. Parts that overlap count once.
fn length_inside<'a>(crossings: impl Iterator<Item = &'a Hit> + Clone, end: f32) -> f32 {
    let steps = crossings.map(|hit| (hit.distance, if hit.entering { 1 } else { -1 }));
    let stretches = steps.chain([(end, 0)]).scan((0.0, 0), |(from, depth), (to, step)| {
        let stretch = (*from..to, *depth);
        (*from, *depth) = (to, *depth + step);
        Some(stretch)
    });
    // A way out with no way in means a start inside. At a graze, though, the two come in any order.
    let is_long = |(stretch, _): &(Range<f32>, i32)| stretch.start < (1.0 - 1e-4) * stretch.end;
    let outside = stretches.clone().filter(is_long).fold(0, |least, (_, depth)| depth.min(least));
    let inside = stretches.filter(|&(_, depth)| depth > outside);
    inside.fold(0.0, |length, (stretch, _)| length + (stretch.end - stretch.start))
}

/// Takes touches away, a batch at a time.
pub(super) type Drain<'a> = &'a mut dyn FnMut(&[Hit]);

/// A buffer while a query fills it, whatever its slots are made of.
pub(super) struct Collector<'a> {
    pub(super) slots: &'a mut [Hit],
    pub(super) tally: &'a mut Tally,
    /// With one, full slots are emptied and nothing is evicted. The block must be final.
    /// With no slots at all, it is given each touch as that is found.
    pub(super) drain: Option<Drain<'a>>,
}

impl Collector<'_> {
    #[inline]
    pub(super) fn add_block(&mut self, hit: &Hit) {
        if self.tally.block.as_ref().is_none_or(|block| hit.is_before(block)) {
            self.tally.block = Some(*hit);
        }
    }

    /// `hit` is within the cutoff.
    #[inline]
    pub(super) fn add_touch(&mut self, hit: &Hit) {
        if self.tally.len == self.slots.len() {
            self.make_room();
        }
        match self.slots.get_mut(self.tally.len) {
            Some(slot) => (*slot, self.tally.len) = (*hit, self.tally.len + 1),
            None => self.evict_for(hit),
        }
    }

    /// Makes the touches ready to be read, or hands the last of them over.
    #[inline]
    pub(super) fn finish(&mut self) {
        if self.tally.len == 0 {
            return;
        }
        self.purge();
        let touches = self.slots.get_mut(..self.tally.len).unwrap_or_default();
        sort_by(touches, Hit::is_before);
        if let Some(drain) = &mut self.drain {
            drain(touches);
            self.tally.len = 0;
        }
    }

    fn make_room(&mut self) {
        if self.drain.is_some() { self.finish() } else { self.purge() }
    }

    fn evict_for(&mut self, hit: &Hit) {
        if let Some(drain) = &mut self.drain {
            drain(core::slice::from_ref(hit));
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
        self.tally.nearest_evicted = min(self.tally.nearest_evicted, evicted);
    }

    fn purge(&mut self) {
        let cutoff = self.tally.cutoff();
        let mut kept = 0;
        while let Some([touch, rest @ ..]) = self.slots.get_mut(kept..self.tally.len) {
            if touch.distance <= cutoff {
                kept += 1;
            } else {
                *touch = rest.last().copied().unwrap_or(*touch);
                self.tally.len -= 1;
            }
        }
    }
}
