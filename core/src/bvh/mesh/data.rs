//! A mesh builder's input: the caller's triangles and options, and the buffer sizes that they need.

use super::{MeshTree, leaf::LeafPacker};
use crate::{
    bvh::{
        node::MAX_DEPTH,
        split::{BuildPrimitive, LeafSize, Split},
    },
    error::{Error, Limit, Result, require},
    math::Vec3,
    memory::{SectionHeader, const_clamp, const_min, with_slack},
};

/// Three vertex indices for each triangle.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum MeshIndices<'a> {
    /// Indices of 16 bits.
    U16(&'a [[u16; 3]]),
    /// Indices of 32 bits.
    U32(&'a [[u32; 3]]),
}

/// Indexed triangles from which to build a [`Mesh`](crate::Mesh). They are read, never changed.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MeshData<'a> {
    /// A vertex's position starts at its index times `stride`.
    floats: &'a [f32],
    stride: usize,
    triangles: MeshIndices<'a>,
    materials: &'a [u16],
    pub(super) split: Split,
    pub(super) is_compact: bool,
    pub(super) has_index: bool,
    leaf_size: usize,
    max_depth: usize,
}

impl<'a> MeshData<'a> {
    /// Triangles of three vertex indices each. Degenerate triangles are allowed.
    pub const fn new(vertices: &'a [[f32; 3]], triangles: &'a [[u32; 3]]) -> Self {
        Self::strided(vertices.as_flattened(), 3, MeshIndices::U32(triangles))
    }

    /// Triangles in a renderer's own buffers. Each vertex is `stride` floats, of which the first
    /// three are its position.
    pub const fn strided(floats: &'a [f32], stride: usize, triangles: MeshIndices<'a>) -> Self {
        Self {
            floats,
            stride,
            triangles,
            materials: &[],
            split: Split::SurfaceArea,
            is_compact: false,
            has_index: false,
            leaf_size: 8,
            // `MAX_DEPTH` counts nodes, and this counts the leaf too.
            max_depth: MAX_DEPTH + 1,
        }
    }

    /// Gives each triangle a material index, which hits report. Without materials, hits report 0.
    #[must_use]
    pub const fn with_materials(self, materials: &'a [u16]) -> Self {
        Self { materials, ..self }
    }

    /// Chooses how the builder splits nodes.
    #[must_use]
    pub const fn with_split(self, split: Split) -> Self {
        Self { split, ..self }
    }

    /// Shares each vertex among the triangles around it, which about halves the mesh's bytes unless
    /// they share no vertices. Every answer stays the same to the bit, but rays take 40% longer,
    /// and the mesh can't be refitted.
    #[must_use]
    pub const fn compact(self, is_compact: bool) -> Self {
        Self { is_compact, ..self }
    }

    /// Adds an index of four bytes a triangle, with which [`Mesh::triangle`](crate::Mesh::triangle)
    /// takes constant time.
    #[must_use]
    pub const fn indexed(self, has_index: bool) -> Self {
        Self { has_index, ..self }
    }

    /// Sets the most triangles in a leaf, from 1 to 8. Testing a leaf takes the same time however
    /// few it holds, so less than the default of 8 only helps a custom traversal.
    #[must_use]
    pub const fn with_leaf_size(self, leaf_size: usize) -> Self {
        Self { leaf_size, ..self }
    }

    /// Limits the [depth](crate::Branch::depth) of the deepest leaf, from 2 to the default of 19.
    /// Each level below the root allows eight times as many leaves, and the build fails if the
    /// limit allows too few.
    #[must_use]
    pub const fn with_max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// An upper bound on the mesh's bytes. A mesh usually takes about half of this, as
    /// [`Mesh::as_bytes`](crate::Mesh::as_bytes) shows, and builds in any storage that it fits.
    pub const fn storage_bytes(&self) -> usize {
        let leaves = self.max_leaves();
        // A node with fewer than eight children has only leaves, at least two. So at most half as
        // many nodes as leaves are part full, and a seventh of that many again are above them.
        let nodes = leaves.saturating_mul(4) / 7 + 1;
        let blocks = const_min(LeafPacker::max_blocks(self.len()), leaves);
        let vertices = if self.is_compact { self.len().saturating_mul(3) } else { 0 };
        let tree = MeshTree::bytes_for(nodes, blocks, self.materials.len(), vertices);
        with_slack(tree.saturating_add(self.index_bytes()))
    }

    const fn index_bytes(&self) -> usize {
        let bytes = self.len().saturating_mul(4).saturating_add(size_of::<SectionHeader>());
        if self.has_index { bytes } else { 0 }
    }

    /// A lower bound on the mesh's bytes.
    pub(super) fn min_bytes(&self) -> usize {
        let vertices = usize::from(self.is_compact).min(self.len());
        MeshTree::bytes_for(1, self.len().div_ceil(8), self.materials.len(), vertices)
            .saturating_add(self.index_bytes())
    }

    /// Bytes of scratch that building takes.
    pub const fn scratch_bytes(&self) -> usize {
        with_slack(self.len().saturating_mul(size_of::<BuildPrimitive>()))
    }

    pub(crate) const fn len(&self) -> usize {
        match self.triangles {
            MeshIndices::U16(triangles) => triangles.len(),
            MeshIndices::U32(triangles) => triangles.len(),
        }
    }

    pub(super) fn materials(&self) -> &'a [u16] {
        self.materials
    }

    pub(super) fn leaf_size(&self) -> LeafSize {
        LeafSize::new(self.leaf_size)
    }

    /// A quota of leaves that the builder keeps to, so that `storage_bytes` is a true bound. It
    /// allows for leaves that are 5/8 full with the surface area heuristic, and 4/8 with the other
    /// splits. Without a quota they would be about 85% and 65% full.
    pub(super) const fn max_leaves(&self) -> usize {
        let eighths_filled = if matches!(self.split, Split::SurfaceArea) { 5 } else { 4 };
        let estimate = self
            .len()
            .saturating_mul(8)
            .div_ceil(eighths_filled * const_clamp(self.leaf_size, 1, 8));
        const_min(const_min(estimate, self.len()), self.leaves_below(1))
    }

    /// The most leaves that fit under a node at this depth.
    pub(super) const fn leaves_below(&self, depth: u32) -> usize {
        8_usize
            .saturating_pow((const_min(self.max_depth, MAX_DEPTH + 1) as u32).saturating_sub(depth))
    }

    pub(super) fn check_counts(&self) -> Result<()> {
        Limit::MeshTriangles.check(self.len())?;
        require(self.stride >= 3, "a stride", "at least three floats")?;
        let one_each = self.materials.is_empty() || self.materials.len() == self.len();
        require(one_each, "the number of materials", "the number of triangles")?;
        require((1..=8).contains(&self.leaf_size), "a leaf's size", "from 1 to 8")?;
        require((2..=MAX_DEPTH + 1).contains(&self.max_depth), "a tree's depth", "from 2 to 19")?;
        let fits = self.leaf_size().leaves(self.len()) <= self.leaves_below(1);
        require(fits, "a tree's depth", "enough for its triangles, at eight branches a level")
    }

    #[inline]
    pub(crate) fn checked_vertices(&self, triangle: u32) -> Result<[Vec3; 3]> {
        let position_of = |vertex: u32| {
            let position = self.position(vertex).ok_or(Error::BadIndex { triangle, vertex })?;
            position.checked("a triangle's corner")
        };
        let [a, b, c] = self.indices(triangle);
        Ok([position_of(a)?, position_of(b)?, position_of(c)?])
    }

    /// The vertices of a triangle that has passed [`Self::checked_vertices`].
    #[inline]
    pub(super) fn triangle_vertices(&self, triangle: u32) -> [Vec3; 3] {
        self.indices(triangle).map(|vertex| self.position(vertex).unwrap_or_default())
    }

    #[inline(always)]
    fn indices(&self, triangle: u32) -> [u32; 3] {
        match self.triangles {
            MeshIndices::U16(triangles) => triangles[triangle as usize].map(u32::from),
            MeshIndices::U32(triangles) => triangles[triangle as usize],
        }
    }

    #[inline(always)]
    fn position(&self, vertex: u32) -> Option<Vec3> {
        let floats = self.floats.get((vertex as usize).checked_mul(self.stride)?..)?;
        floats.first_chunk().map(|&position| position.into())
    }
}
