//! Raw contours, as they are traced.

use bytemuck::{Pod, Zeroable};

use crate::{bake::raster::CompactHeightfield, memory::Extent, tile::TilePoint};

/// What lies beyond an edge of a contour.
pub(crate) mod beyond {
    /// There is no edge: a mitre has replaced the vertex.
    pub(crate) const NOTHING: u8 = 0;
    pub(crate) const WALL: u8 = 1;
    pub(crate) const NEXT_TILE: u8 = 2;
    /// Another region of the same area class.
    pub(crate) const SAME_CLASS: u8 = 3;
    /// A region of another area class.
    pub(crate) const OTHER_CLASS: u8 = 4;
}

/// A vertex of a raw contour: a corner of a cell, or the end of a gate.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RawVertex {
    pub(crate) position: TilePoint,
    /// What lies [`beyond`] the edge that starts here.
    pub(crate) beyond: u8,
    pub(super) flags: u8,
}

impl RawVertex {
    /// The neighbouring region changes here, so simplification must keep the vertex.
    pub(super) const JUNCTION: u8 = 1;
    /// A blocked volume begins right beyond the vertex, with no margin for an edge to cut into.
    pub(super) const NO_MARGIN: u8 = 2;
}

/// One closed loop around a region or a hole in it, like Recast's `rcContour`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Contour {
    pub(crate) first_raw_vertex: u32,
    pub(crate) raw_vertex_count: u32,
    pub(crate) region: u16,
    pub(crate) area_class: u16,
    // The remaining fields are filled in when the contour is simplified.
    /// Any one of the ring of kept vertices.
    pub(crate) any_vertex: u16,
    pub(crate) vertex_count: u16,
    /// The index of the region's next contour.
    pub(crate) next: u32,
}

impl Contour {
    pub(crate) fn raw_vertices<'a>(&self, all: &'a [RawVertex]) -> &'a [RawVertex] {
        &all[self.first_raw_vertex as usize..][..self.raw_vertex_count as usize]
    }
}

/// The `Trace` stage's output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawContours {
    pub(crate) field: CompactHeightfield,
    pub(crate) region_count: usize,
    pub(crate) raw_vertices: Extent<RawVertex>,
    pub(crate) contours: Extent<Contour>,
}

impl RawContours {
    /// Whether the contours are of known regions, and account for all raw vertices. For assertions.
    pub(super) fn is_consistent(&self, bytes: &[u8]) -> bool {
        let contours = self.contours.slice(bytes);
        let total: usize = contours.iter().map(|contour| contour.raw_vertex_count as usize).sum();
        total == self.raw_vertices.len()
            && contours.iter().all(|contour| usize::from(contour.region) < self.region_count)
    }
}
