//! The record that a search keeps for each polygon or off-mesh link that it has reached.

use bytemuck::{Pod, Zeroable};

use super::{
    funnel_tip::{FunnelTip, PackedFunnelTip},
    graph::SearchGraph,
};
use crate::nav::tiles::{Anchor, PolygonIndex};

/// The node index that stands for no node.
pub(crate) const NO_NODE: u16 = u16::MAX;

/// The node that a search starts from.
pub(crate) const FIRST_NODE: u16 = 0;

/// A polygon or a link that the search has reached.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NodeRecord {
    pub(crate) polygon: PolygonIndex,
    /// A*'s total cost: the cost so far, plus the heuristic to the goal. That is never negative, so
    /// the sign bit is used to mark the node as closed.
    pub(super) estimate: f32,
    /// The funnel with which the best path so far enters the polygon.
    pub(super) tip: PackedFunnelTip,
    pub(super) parent: u16,
    pub(super) next_in_bucket: u16,
}

impl NodeRecord {
    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        self.estimate.is_sign_negative()
    }

    #[inline]
    pub(crate) fn estimate(&self) -> f32 {
        self.estimate.abs()
    }

    /// The funnel with which a search from `start` entered this polygon from `previous`.
    #[inline(never)]
    pub(super) fn funnel_tip(
        &self,
        graph: &impl SearchGraph,
        previous: PolygonIndex,
        start: &Anchor,
    ) -> Option<FunnelTip> {
        Some(if previous == PolygonIndex::NONE {
            FunnelTip::from_point(start.local_2d())
        } else if previous.is_link() {
            FunnelTip::from_point(graph.link_ends(previous)?[1].local_2d())
        } else {
            let back = graph.portal_ends(self.polygon, previous)?;
            FunnelTip::unpack_from_beyond(
                self.tip,
                back,
                FunnelTip::apex_step(graph.tiles().grid()),
            )
        })
    }
}
