//! The records in which a navmesh keeps its off-mesh links.

use bytemuck::{Pod, Zeroable};

use super::{point::Anchor, reference::PolygonIndex};
use crate::tile::{StoredLink, TileRange};

/// An off-mesh link, and where its two ends are attached.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LinkSlot {
    pub(crate) link: StoredLink,
    pub(crate) ends: [AttachedEnd; 2],
}

/// Where one end of a link meets the loaded tiles.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AttachedEnd {
    /// The point that the end snapped to. Its polygon is [`PolygonIndex::NONE`] if the end is
    /// unattached.
    pub(crate) anchor: Anchor,
    /// Not zero if the end is unattached because a tile within its reach is missing.
    pub(crate) awaits_tile: u32,
    /// Loading or removing any of these tiles makes the end snap again.
    pub(super) tiles_in_reach: TileRange,
}

/// Says that a link has an end in a polygon. Attachments are kept sorted, so that a polygon's links
/// lie together, in an order that their slots don't affect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LinkAttachment {
    pub(super) polygon: PolygonIndex,
    pub(super) id: u32,
    /// The link, as it is taken from that polygon.
    pub(crate) link: PolygonIndex,
}

impl LinkSlot {
    /// The near and far ends, for an agent that takes the link from `end`.
    #[inline]
    pub(crate) fn ends_from(&self, end: usize) -> [&AttachedEnd; 2] {
        let [start, finish] = &self.ends;
        if end == 0 { [start, finish] } else { [finish, start] }
    }

    pub(crate) fn can_be_taken_from(&self, end: usize) -> bool {
        end == 0 || self.link.is_two_way != 0
    }
}
