//! The header of a stored mesh.

use bytemuck::{Pod, Zeroable};

use crate::{
    math::Aabb,
    memory::{Envelope, Format},
};

pub(super) const FORMAT: Format =
    Format { magic: *b"TCMS", version: 1, other_kind: "it is not a Trailcast mesh" };

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub(super) envelope: Envelope,
    pub(super) triangles: u32,
    pub(super) blocks: u32,
    pub(super) nodes: u32,
    /// Zero, or one for each triangle.
    pub(super) materials: u32,
    pub(super) bounds: Aabb,
    /// Where a heightfield's [`Field`] starts, and otherwise zero.
    pub(super) field_offset: u32,
    /// The vertices of a compact mesh, and otherwise zero.
    pub(super) vertices: u32,
}

const _: () = assert!(size_of::<Header>() == 64);
