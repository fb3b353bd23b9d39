//! A route that is edited in place, in a fixed buffer.

use core::{cell::Cell, ops::Range};

use crate::{
    error::{Buffer, Result},
    nav::tiles::PolygonRef,
};

/// A route in the first `len` of `slots`. The other slots are room for it to grow.
#[derive(Debug)]
pub(crate) struct RouteBuffer<'a> {
    pub(super) slots: &'a mut [PolygonRef],
    pub(crate) len: usize,
    /// The most slots that a [`Self::try_splice`] has needed.
    most_needed: usize,
}

impl<'a> RouteBuffer<'a> {
    pub(crate) fn new(slots: &'a mut [PolygonRef], len: usize) -> Self {
        debug_assert!(len <= slots.len());
        Self { slots, len, most_needed: 0 }
    }

    pub(super) fn polygons(&self) -> &[PolygonRef] {
        self.slots.get(..self.len).unwrap_or_default()
    }

    /// As [`Self::splice`], for an edit that the route can do without. Returns whether it fitted.
    pub(super) fn try_splice(&mut self, old: Range<usize>, new: &[PolygonRef]) -> bool {
        self.most_needed = self.most_needed.max(self.len - old.len() + new.len());
        self.splice(old, new).is_ok()
    }

    /// Fails if any [`Self::try_splice`] didn't fit.
    pub(super) fn check_room(&self) -> Result<()> {
        Buffer::Route.check(self.slots.len(), self.most_needed)
    }

    /// Replaces the polygons in `old` with `new`. If the result wouldn't fit, it fails and changes
    /// nothing.
    pub(crate) fn splice(&mut self, old: Range<usize>, new: &[PolygonRef]) -> Result<()> {
        debug_assert!(old.start <= old.end && old.end <= self.len, "the range is in the route");
        let had = self.slots.len();
        let needed = self.len - old.len() + new.len();
        Buffer::Route.check(had, needed)?;
        let slots = Cell::from_mut(&mut *self.slots).as_slice_of_cells();
        let after = slots.get(old.end..self.len).unwrap_or_default();
        let moves = slots.iter().skip(old.start + new.len()).zip(after);
        if new.len() > old.len() {
            moves.rev().for_each(|(slot, polygon)| slot.set(polygon.get()));
        } else {
            moves.for_each(|(slot, polygon)| slot.set(polygon.get()));
        }
        slots.iter().skip(old.start).zip(new).for_each(|(slot, &polygon)| slot.set(polygon));
        self.len = needed;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::{Error, nav::tests::rng};

    #[test]
    fn a_splice_does_what_a_vec_s_does_or_else_nothing() {
        let mut slots = [PolygonRef::NONE; 12];
        let mut buffer = RouteBuffer::new(&mut slots, 0);
        let mut fresh = (1..).map(PolygonRef::from_bits);
        let mut below = rng(1);
        for _ in 0..2000 {
            let before = buffer.polygons().to_vec();
            let start = below(before.len() + 1);
            let old = start..start + below(before.len() - start + 1);
            let new: Vec<_> = fresh.by_ref().take(below(8)).collect();
            let mut model = before.clone();
            model.splice(old.clone(), new.clone());
            let result = buffer.splice(old, &new);
            if model.len() <= 12 {
                assert_eq!((result, buffer.polygons()), (Ok(()), model.as_slice()));
            } else {
                let full = Error::Full { buffer: Buffer::Route, had: 12, needed: model.len() };
                assert_eq!((result, buffer.polygons()), (Err(full), before.as_slice()));
            }
        }
    }
}
