//! Area classes: what must be the same for two spans to share a region.
//!
//! A class below [`Area::COUNT`] is the triangle's area. From there on, classes index a table of
//! the [`AreaTag`]s that volumes have given, except for [`REMOVED_CLASS`].

use bytemuck::{Pod, Zeroable};

use crate::{bake::input::Volume, geometry::Area};

/// The class of a span that won't be walked on.
pub(crate) const REMOVED_CLASS: u8 = u8::MAX;

/// The area and the tag that volumes have left on a span.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AreaTag {
    pub(crate) tag: u32,
    /// The area, with [`AreaTag::BY_VOLUME`] set unless it is still the triangle's.
    ranked_area: u16,
    /// How many spans have this area and tag. Once at its maximum, it stays there.
    span_count: u16,
}

impl PartialEq for AreaTag {
    fn eq(&self, other: &Self) -> bool {
        (self.tag, self.ranked_area) == (other.tag, other.ranked_area)
    }
}

impl AreaTag {
    const BY_VOLUME: u16 = 0x100;

    pub(crate) fn of_class(area_tags: &[Self], area_class: u8) -> Self {
        let marked =
            area_class.checked_sub(Area::COUNT).and_then(|index| area_tags.get(usize::from(index)));
        marked.copied().unwrap_or(Self { tag: 0, ranked_area: area_class.into(), span_count: 0 })
    }

    pub(crate) fn area(self) -> Area {
        Area(self.ranked_area as u8)
    }

    /// Applies a volume. The area and the tag are chosen separately and the highest of each wins,
    /// so the order of volumes doesn't matter.
    pub(crate) fn with_volume(self, volume: &Volume<'_>) -> Self {
        let ranked_area = volume.area.map_or(0, |area| Self::BY_VOLUME | u16::from(area.id()));
        let ranked_area = self.ranked_area.max(ranked_area);
        Self { tag: self.tag.max(volume.tag), ranked_area, span_count: 0 }
    }

    /// Counts a span that enters a class, or with -1 one that leaves it.
    pub(crate) fn count_span(area_tags: &mut [Self], area_class: u8, change: i16) {
        let marked = area_tags.get_mut(usize::from(area_class).wrapping_sub(Area::COUNT.into()));
        if let Some(marked) = marked.filter(|marked| marked.span_count < u16::MAX) {
            marked.span_count = marked.span_count.wrapping_add_signed(change);
        }
    }

    pub(crate) fn is_unused(&self) -> bool {
        self.span_count == 0
    }
}
