//! A mesh's tree as bytes: its layout, the check on loading, and a view for reading it in place.
//!
//! The bytes are an envelope, a [`Header`], the leaves, the nodes, and the materials if any.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::{
    node::{LEAF, MAX_DEPTH, MAX_PENDING, Node},
    traverse::traverse,
};
use crate::{
    error::{Error, Result, intact},
    geometry::{Crossing, ShearedRay, Triangles},
    math::{Aabb, MAX_COORDINATE, Vec3, lanes::lane},
    memory::{Envelope, Format, NONE, Reader},
};

pub(super) const FORMAT: Format =
    Format { magic: *b"TCMS", version: 1, other_kind: "it is not a Trailcast mesh" };

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub(super) envelope: Envelope,
    pub(super) triangles: u32,
    pub(super) leaves: u32,
    pub(super) nodes: u32,
    /// Zero, or one for each triangle.
    pub(super) materials: u32,
    pub(super) bounds: Aabb,
    /// Zero. It makes the header as long as a cache line.
    pub(super) reserved: [u32; 2],
}

/// Up to eight triangles. Their corners are here, so a test reads nothing else.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Leaf {
    pub(crate) corners: Triangles,
    /// Each triangle's place in the caller's list, or [`NONE`].
    pub(crate) triangles: [u32; 8],
}

const _: () = assert!(size_of::<Header>() == 64 && size_of::<Leaf>() == 320);

#[derive(Clone, Copy)]
pub(crate) struct MeshTree<'a> {
    header: &'a Header,
    pub(crate) leaves: &'a [Leaf],
    pub(crate) nodes: &'a [Node],
    materials: &'a [u16],
}

impl<'a> MeshTree<'a> {
    pub(super) fn bytes_for(nodes: usize, leaves: usize, materials: usize) -> usize {
        let sections =
            [(leaves, size_of::<Leaf>()), (nodes, size_of::<Node>()), (materials.div_ceil(2), 4)];
        let add =
            |sum: usize, (len, size): (usize, usize)| sum.saturating_add(len.saturating_mul(size));
        sections.into_iter().fold(size_of::<Header>(), add)
    }

    /// Finds the sections of bytes that have passed [`Self::check`], or came from the builder.
    #[inline]
    pub(crate) fn view(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        let header: &Header = reader.one()?;
        let (leaves, nodes) = (reader.many(header.leaves)?, reader.many(header.nodes)?);
        Some(Self { header, leaves, nodes, materials: reader.many(header.materials)? })
    }

    /// Checks the mesh at the start of `bytes`, and returns its length.
    pub(crate) fn check(bytes: &'a [u8]) -> Result<usize> {
        let bytes = FORMAT.open(bytes)?;
        let tree = Self::view(bytes).ok_or(Error::Damaged("its sections don't fit in it"))?;
        let Header { triangles, materials, bounds, .. } = *tree.header;
        intact(
            materials == 0 || materials == triangles,
            "its materials don't match its triangles",
        )?;
        tree.check_shape()?;
        let root_bounds = tree.nodes.first().map(|root| root.boxes.union());
        let in_range = |corner: Vec3| corner.all_within(Vec3::splat(1.01 * MAX_COORDINATE));
        let sound = bounds == Aabb::EMPTY || (in_range(bounds.min) && in_range(bounds.max));
        intact(sound && root_bounds == Some(bounds), "its bounds are wrong")?;
        for leaf in tree.leaves {
            for (index, triangle) in leaf.triangles.into_iter().enumerate() {
                let corners = leaf.corners.get(index);
                let unused = triangle == NONE && corners == [Vec3::ZERO; 3];
                let used = triangle < triangles && corners.into_iter().all(in_range);
                intact(used || unused, "a triangle is out of range")?;
            }
        }
        Ok(bytes.len())
    }

    /// Nodes and leaves must be numbered in the order in which the builder's walk meets them. That
    /// proves that each has one parent, with no memory of which were seen.
    fn check_shape(&self) -> Result<()> {
        const MISSHAPEN: &str = "its nodes don't form a tree";
        let mut pending = heapless::Vec::<(u32, usize), MAX_PENDING>::from_array([(0, 1)]);
        let (mut next_node, mut next_leaf) = (1, LEAF);
        while let Some((index, depth)) = pending.pop() {
            let node = self.nodes.get(index as usize).ok_or(Error::Damaged(MISSHAPEN))?;
            intact(!node.boxes.has_nan(), "a box holds NaN")?;
            for (index, child) in node.children.into_iter().enumerate() {
                if child == next_node {
                    let fits = depth < MAX_DEPTH && pending.push((child, depth + 1)).is_ok();
                    intact(fits, "its tree is too deep")?;
                    next_node += 1;
                } else if child == next_leaf {
                    next_leaf += 1;
                } else {
                    intact(child == NONE && node.boxes.get(index) == Aabb::EMPTY, MISSHAPEN)?;
                }
            }
        }
        intact(next_node == self.header.nodes && next_leaf - LEAF == self.header.leaves, MISSHAPEN)
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.header.bounds
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.header.triangles as usize
    }

    #[inline]
    pub(crate) fn material(&self, triangle: u32) -> u16 {
        self.materials.get(triangle as usize).copied().unwrap_or(0)
    }

    /// Calls `found` with the leaf and lane of each triangle that the ray meets within the cutoff,
    /// in no order. It returns the new cutoff.
    #[inline(always)]
    pub(crate) fn cast(
        &self,
        ray: &ShearedRay,
        cutoff: f32,
        mut found: impl FnMut(&'a Leaf, usize, Crossing) -> f32,
    ) {
        traverse(self.nodes, &ray.slabs, cutoff, |leaf, cutoff| {
            let Some(leaf) = self.leaves.get(leaf as usize) else { return cutoff };
            ray.cross_triangles(&leaf.corners, cutoff, |index, crossing| {
                found(leaf, index, crossing)
            })
        });
    }

    /// Every triangle's number and corners, in the tree's order.
    pub(crate) fn triangles(self) -> impl Iterator<Item = (u32, [Vec3; 3])> + 'a {
        let lanes =
            |leaf: &'a Leaf| (0..8).map(|at| (lane(&leaf.triangles, at), leaf.corners.get(at)));
        self.leaves.iter().flat_map(lanes).filter(|&(triangle, _)| triangle != NONE)
    }
}
