//! The header of a stored mesh.

use bytemuck::{Pod, Zeroable};

use crate::{
    math::Aabb,
    memory::{Envelope, SectionTag, StoredFormat},
};

pub(super) const FORMAT: StoredFormat = StoredFormat {
    magic: *b"TCMS",
    version: 2,
    is_summed: true,
    wrong_magic_message: "it is not a Trailcast mesh",
};

/// The section that gives each triangle's position among the lanes of the blocks.
pub(super) const TRIANGLE_INDEX: SectionTag = *b"tris";

/// The format of a triangle mesh. One with no sections is written in version 1, which more
/// releases read.
pub(super) const fn format_for(has_sections: bool) -> StoredFormat {
    StoredFormat { version: if has_sections { FORMAT.version } else { 1 }, ..FORMAT }
}

/// The counts of a mesh's sections, and its bounds.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MeshHeader {
    pub(super) envelope: Envelope,
    pub(super) triangles: u32,
    pub(super) blocks: u32,
    pub(super) nodes: u32,
    /// The number of materials: zero, or one for each triangle.
    pub(super) materials: u32,
    pub(super) bounds: Aabb,
    /// The byte offset of a heightfield's grid, or zero for a triangle mesh.
    pub(super) heightfield_offset: u32,
    /// The number of vertices of a compact mesh, or zero for any other.
    pub(super) vertices: u32,
}

const _: () = assert!(size_of::<MeshHeader>() == 64);
