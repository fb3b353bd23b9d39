//! The capacities of a crowd.

use super::tables::CrowdLayout;
use crate::memory::{Layout, const_clamp, size_to_allocate};

/// The capacities of a [`Crowd`](super::Crowd), from which the size of its storage follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct CrowdSize {
    agents: usize,
    search_bytes: usize,
    route_polygons: usize,
}

impl CrowdSize {
    /// Room for so many agents, and for one search that they take turns with.
    /// [`NavMesh::search_scratch_bytes`](crate::NavMesh::search_scratch_bytes) is enough for any.
    pub const fn new(agents: usize, search_scratch_bytes: usize) -> Self {
        Self { agents, search_bytes: search_scratch_bytes, route_polygons: 64 }
    }

    /// Sets how many polygons of its route each agent holds, at eight bytes each: 64 by default, and from 32
    /// to 4,096. It follows a longer route in parts, with a search for each.
    pub const fn with_route_polygons(self, polygons: usize) -> Self {
        Self { route_polygons: const_clamp(polygons, 32, 4096), ..self }
    }

    /// The bytes of storage that a crowd of this size takes, or 0 if no crowd can be so large.
    pub const fn storage_bytes(&self) -> usize {
        size_to_allocate(self.needed_bytes())
    }

    pub(super) const fn needed_bytes(&self) -> usize {
        let mut layout = Layout::MEASURE;
        self.lay_out(&mut layout);
        layout.bytes_with(0)
    }

    pub(super) const fn search_bytes(&self) -> usize {
        self.search_bytes
    }

    pub(super) const fn lay_out(&self, layout: &mut Layout) -> CrowdLayout {
        CrowdLayout::new(layout, self.agents, self.route_polygons, self.search_bytes)
    }
}
