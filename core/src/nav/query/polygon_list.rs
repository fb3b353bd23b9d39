//! The polygons that a query returns, collected in the caller's buffer.

use crate::nav::tiles::PolygonRef;

/// The polygons that a query found, in a buffer of the caller's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Polygons<'a> {
    found: &'a [PolygonRef],
    needed: usize,
}

impl<'a> Polygons<'a> {
    /// The polygons that fitted in the buffer.
    pub fn found(&self) -> &'a [PolygonRef] {
        self.found
    }

    /// Whether the query found more polygons than the buffer holds.
    pub fn overflow(&self) -> bool {
        self.needed > self.found.len()
    }

    /// How many polygons the query found, including any that didn't fit.
    pub fn needed(&self) -> usize {
        self.needed
    }
}

/// Collects [`Polygons`] while a query runs.
#[derive(Debug)]
pub(crate) struct PolygonList<'a> {
    slots: &'a mut [PolygonRef],
    /// Counts the polygons that didn't fit too.
    pub(super) len: usize,
}

impl<'a> PolygonList<'a> {
    pub(crate) fn new(slots: &'a mut [PolygonRef]) -> Self {
        Self { slots, len: 0 }
    }

    pub(super) fn found(&self) -> &[PolygonRef] {
        self.slots.get(..self.len).unwrap_or(self.slots)
    }

    pub(crate) fn finish(self) -> Polygons<'a> {
        let slots = &*self.slots;
        Polygons { found: slots.get(..self.len).unwrap_or(slots), needed: self.len }
    }

    #[inline]
    pub(crate) fn push_with(&mut self, polygon: impl FnOnce() -> PolygonRef) {
        if let Some(slot) = self.slots.get_mut(self.len) {
            *slot = polygon();
        }
        self.len += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_list_keeps_its_first_polygons_and_counts_the_rest() {
        for pushed in 0..5 {
            let mut slots = [PolygonRef::NONE; 2];
            let mut list = PolygonList::new(&mut slots);
            (1..=pushed).for_each(|bits| list.push_with(|| PolygonRef::from_bits(bits)));
            let polygons = list.finish();
            assert!(polygons.found().iter().map(|it| it.to_bits()).eq(1..=pushed.min(2)));
            assert_eq!((polygons.needed() as u64, polygons.overflow()), (pushed, pushed > 2));
        }
    }
}
