//! The caller's triangles, as the builder reads them, and the room that they need.

use super::{
    MeshTree,
    leaf::Packer,
    split::{Item, LeafSize, Split},
};
use crate::{
    bvh::node::MAX_DEPTH,
    error::{Error, Limit, Result, require},
    math::Vec3,
    memory::{least, within},
};

/// Indexed triangles from which to build a [`Mesh`](crate::Mesh). They are read, never changed.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MeshData<'a> {
    vertices: &'a [[f32; 3]],
    triangles: &'a [[u32; 3]],
    materials: &'a [u16],
    pub(super) split: Split,
    pub(super) is_compact: bool,
    leaf_size: usize,
    max_depth: usize,
}

impl<'a> MeshData<'a> {
    /// Triangles of three vertex indices each. Degenerate ones are fine.
    pub const fn new(vertices: &'a [[f32; 3]], triangles: &'a [[u32; 3]]) -> Self {
        Self {
            vertices,
            triangles,
            materials: &[],
            split: Split::SurfaceArea,
            is_compact: false,
            leaf_size: 8,
            max_depth: MAX_DEPTH + 1,
        }
    }

    /// Adds a number for each triangle, which hits report. Without any they report 0.
    #[must_use]
    pub const fn with_materials(self, materials: &'a [u16]) -> Self {
        Self { materials, ..self }
    }

    /// Chooses how the tree is cut.
    #[must_use]
    pub const fn with_split(self, split: Split) -> Self {
        Self { split, ..self }
    }

    /// Stores each position once for the triangles around it, which about halves the mesh's bytes
    /// unless they share no corners. Every answer stays the same to the bit, but rays take half as
    /// long again, and the mesh can't be refitted.
    #[must_use]
    pub const fn compact(self, is_compact: bool) -> Self {
        Self { is_compact, ..self }
    }

    /// Sets the most triangles in a leaf, from 1 to 8. A leaf takes the time of eight however few
    /// it holds, so less than the default of 8 only serves a traversal of your own.
    #[must_use]
    pub const fn with_leaf_size(self, leaf_size: usize) -> Self {
        Self { leaf_size, ..self }
    }

    /// Sets the [depth](crate::Branch::depth) of the deepest leaf, from 2 to the default of 19.
    /// Each level below the root makes room for eight times the leaves, and there must be room for
    /// all.
    #[must_use]
    pub const fn with_max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// Bytes of storage that are sure to hold the mesh. It usually takes about half of them, as
    /// [`Mesh::as_bytes`](crate::Mesh::as_bytes) tells, and builds in any storage that it fits.
    pub const fn storage_bytes(&self) -> usize {
        let leaves = self.max_leaves();
        // A node with fewer than eight children has only leaves, at least two. So at most half as
        // many nodes as leaves are part full, and a seventh of that many again are above them.
        let nodes = leaves.saturating_mul(4) / 7 + 1;
        let blocks = least(Packer::max_blocks(self.len()), leaves);
        let vertices = if self.is_compact { self.len().saturating_mul(3) } else { 0 };
        MeshTree::bytes_for(nodes, blocks, self.materials.len(), vertices)
    }

    /// Bytes that no mesh of these triangles fits in less than.
    pub(super) fn least_bytes(&self) -> usize {
        let vertices = usize::from(self.is_compact).min(self.len());
        MeshTree::bytes_for(1, self.len().div_ceil(8), self.materials.len(), vertices)
    }

    /// Bytes of scratch that building takes.
    pub const fn scratch_bytes(&self) -> usize {
        self.len().saturating_mul(size_of::<Item>())
    }

    pub(crate) const fn len(&self) -> usize {
        self.triangles.len()
    }

    pub(super) fn materials(&self) -> &'a [u16] {
        self.materials
    }

    pub(super) fn leaf_size(&self) -> LeafSize {
        LeafSize::new(self.leaf_size)
    }

    /// The builder keeps within this. Left alone it fills about 85% of a leaf by surface area, and
    /// 65% by the other splits.
    pub(super) const fn max_leaves(&self) -> usize {
        let eighths_filled = if matches!(self.split, Split::SurfaceArea) { 5 } else { 4 };
        let room =
            self.len().saturating_mul(8).div_ceil(eighths_filled * within(self.leaf_size, 1, 8));
        least(least(room, self.len()), self.leaves_below(1))
    }

    /// The most leaves that fit under a node at this depth.
    pub(super) const fn leaves_below(&self, depth: u32) -> usize {
        8_usize.saturating_pow((least(self.max_depth, MAX_DEPTH + 1) as u32).saturating_sub(depth))
    }

    pub(super) fn check_counts(&self) -> Result<()> {
        Limit::MeshTriangles.check(self.len())?;
        let one_each = self.materials.is_empty() || self.materials.len() == self.len();
        require(one_each, "the number of materials", "the number of triangles")?;
        require((1..=8).contains(&self.leaf_size), "a leaf's size", "from 1 to 8")?;
        require((2..=MAX_DEPTH + 1).contains(&self.max_depth), "a tree's depth", "from 2 to 19")?;
        let fits = self.leaf_size().leaves(self.len()) <= self.leaves_below(1);
        require(fits, "a tree's depth", "enough for its triangles, at eight branches a level")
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
