//! The caller's triangles, as the builder reads them, and the room that they need.

use super::{mesh_tree::MeshTree, split::Item};
use crate::{
    error::{Error, Limit, Result, require},
    math::Vec3,
};

/// Indexed triangles from which to build a [`Mesh`](crate::Mesh). They are read, never changed.
#[derive(Clone, Copy, Debug)]
pub struct MeshData<'a> {
    vertices: &'a [[f32; 3]],
    triangles: &'a [[u32; 3]],
    materials: &'a [u16],
}

impl<'a> MeshData<'a> {
    /// Triangles of three vertex indices each. Degenerate ones are fine.
    pub fn new(vertices: &'a [[f32; 3]], triangles: &'a [[u32; 3]]) -> Self {
        Self { vertices, triangles, materials: &[] }
    }

    /// Adds a tag for each triangle, which hits report. Without tags they report 0.
    #[must_use]
    pub fn with_materials(self, materials: &'a [u16]) -> Self {
        Self { materials, ..self }
    }

    /// Bytes of storage that are sure to hold the mesh. It usually takes about 60% of them, as
    /// [`Mesh::as_bytes`](crate::Mesh::as_bytes) tells, and builds in any storage that it fits.
    pub fn storage_bytes(&self) -> usize {
        let leaves = self.max_leaves();
        // A node with fewer than eight children has only leaves, at least two. So at most half as
        // many nodes as leaves are part full, and a seventh of that many again are above them.
        let nodes = leaves.saturating_mul(4) / 7 + 1;
        MeshTree::bytes_for(nodes, leaves, self.materials.len())
    }

    /// Bytes of scratch that building takes.
    pub fn scratch_bytes(&self) -> usize {
        self.len().saturating_mul(size_of::<Item>())
    }

    pub(crate) fn len(&self) -> usize {
        self.triangles.len()
    }

    pub(super) fn materials(&self) -> &'a [u16] {
        self.materials
    }

    /// The builder keeps within this. Left alone it averages nearly seven triangles a leaf.
    pub(super) fn max_leaves(&self) -> usize {
        self.len().div_ceil(5)
    }

    pub(super) fn check_counts(&self) -> Result<()> {
        Limit::MeshTriangles.check(self.len())?;
        let one_each = self.materials.is_empty() || self.materials.len() == self.len();
        require(one_each, "the number of materials", "the number of triangles")
    }

    #[inline]
    pub(crate) fn checked_corners(&self, triangle: u32) -> Result<[Vec3; 3]> {
        let corner = |vertex: u32| {
            let position =
                self.vertices.get(vertex as usize).ok_or(Error::BadIndex { triangle, vertex })?;
            Vec3::from(*position).checked("a triangle's corner")
        };
        let [a, b, c] = self.triangles[triangle as usize];
        Ok([corner(a)?, corner(b)?, corner(c)?])
    }

    /// The corners of a triangle, once [`Self::checked_corners`] has passed them.
    #[inline]
    pub(super) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.vertices[vertex as usize].into())
    }
}
