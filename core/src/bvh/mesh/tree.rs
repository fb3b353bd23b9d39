//! The stored format of a mesh, its check on loading, and a view that reads it in place.
//!
//! The bytes are an envelope, a [`MeshHeader`], the blocks, the nodes, and the materials if any. A
//! compact mesh has smaller blocks, and its vertices last. A heightfield stores no blocks: its
//! [`HeightfieldView`] comes last, and generates each block on demand. In version 2, tagged sections
//! may follow.
#![deny(clippy::indexing_slicing)]

use core::ops::Range;

use super::{
    compact::CompactBlock,
    header::{FORMAT, MeshHeader, TRIANGLE_INDEX},
    heightfield::HeightfieldView,
    leaf::{Leaf, LeafId, TriangleBlock},
};
use crate::{
    bvh::{
        node::{BvhNode, LEAF, MAX_DEPTH, ROOT},
        traverse::{Probe, traverse},
    },
    error::{Error, Result, require_intact},
    geometry::{ShearedRay, TriangleHit},
    math::{Aabb, MAX_COORDINATE, Vec3},
    memory::{Envelope, NONE, SectionReader, TaggedSections},
};

/// A view of the sections of a stored mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshTree<'a> {
    pub(super) header: &'a MeshHeader,
    /// Empty if the mesh is compact or a heightfield.
    blocks: &'a [TriangleBlock],
    pub(crate) nodes: &'a [BvhNode],
    pub(crate) materials: &'a [u16],
    bytes: &'a [u8],
}

impl<'a> MeshTree<'a> {
    /// The bytes of a mesh with these counts. If `vertices` isn't zero, the blocks are compact.
    pub(super) const fn bytes_for(
        nodes: usize,
        blocks: usize,
        materials: usize,
        vertices: usize,
    ) -> usize {
        let block =
            if vertices == 0 { size_of::<TriangleBlock>() } else { size_of::<CompactBlock>() };
        size_of::<MeshHeader>()
            .saturating_add(blocks.saturating_mul(block))
            .saturating_add(nodes.saturating_mul(size_of::<BvhNode>()))
            .saturating_add(materials.div_ceil(2).saturating_mul(4))
            .saturating_add(vertices.saturating_mul(size_of::<Vec3>()))
    }

    /// A mesh with no triangles.
    pub(crate) const EMPTY: MeshTree<'static> = MeshTree {
        header: &MeshHeader {
            envelope: Envelope::BLANK,
            triangles: 0,
            blocks: 0,
            nodes: 1,
            materials: 0,
            bounds: Aabb::EMPTY,
            heightfield_offset: 0,
            vertices: 0,
        },
        blocks: &[],
        nodes: &[BvhNode::EMPTY],
        materials: &[],
        bytes: &[],
    };

    /// Finds the sections of bytes that have passed [`Self::check`], or came from the builder.
    #[inline]
    pub(crate) fn from_checked_bytes(bytes: &'a [u8]) -> Self {
        // `unwrap_or` would build both in memory, and stall on copying one.
        let Some(tree) = Self::read(bytes) else { return Self::EMPTY };
        tree
    }

    #[inline]
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = SectionReader(bytes);
        let header: &MeshHeader = reader.read()?;
        let blocks = match header.vertices {
            0 => reader.read_slice(header.blocks)?,
            _ => reader.read_slice::<CompactBlock>(header.blocks).map(|_| &[][..])?,
        };
        let nodes = reader.read_slice(header.nodes)?;
        Some(Self { header, blocks, nodes, materials: reader.read_slice(header.materials)?, bytes })
    }

    /// The blocks and the vertices of a compact mesh.
    #[inline]
    fn compact(&self) -> Option<(&'a [CompactBlock], &'a [Vec3])> {
        let MeshHeader { blocks, nodes, materials, vertices, .. } = *self.header;
        let mut reader =
            SectionReader(self.bytes.get(size_of::<MeshHeader>()..).filter(|_| vertices > 0)?);
        let blocks = reader.read_slice(blocks)?;
        reader.read_slice::<BvhNode>(nodes)?;
        reader.read_slice::<[u16; 2]>(materials.div_ceil(2))?;
        Some((blocks, reader.read_slice(vertices)?))
    }

    /// Checks the mesh at the start of `bytes`.
    #[inline(never)]
    pub(crate) fn check(bytes: &'a [u8]) -> Result<()> {
        const TRUNCATED: Error = Error::Damaged("its sections don't fit in it");
        let tree = Self::read(FORMAT.open(bytes)?).ok_or(TRUNCATED)?;
        let MeshHeader { triangles, materials, bounds, .. } = *tree.header;
        require_intact(
            materials == 0 || materials == triangles,
            "its materials don't match its triangles",
        )?;
        require_intact(triangles <= i32::MAX as u32, "it has too many triangles")?;
        require_intact(!tree.nodes.iter().any(|node| node.boxes.has_nan()), "a box holds NaN")?;
        let unpacked = &mut None;
        match tree.header.heightfield_offset {
            0 => tree.check_topology(unpacked)?,
            _ => tree.heightfield().ok_or(TRUNCATED)?.check(tree.header, tree.nodes)?,
        }
        tree.sections().check()?;
        let root_bounds = tree.nodes.first().map(|root| root.boxes.union());
        let in_range = |corner: Vec3| corner.all_within(Vec3::splat(1.01 * MAX_COORDINATE));
        let is_valid = bounds == Aabb::EMPTY || (in_range(bounds.min) && in_range(bounds.max));
        require_intact(is_valid && root_bounds == Some(bounds), "its bounds are wrong")?;
        require_intact(
            tree.header.vertices == 0 || tree.header.blocks > 0,
            "it has vertices to no use",
        )?;
        for block_index in 0..tree.header.blocks {
            let block = tree.block(block_index, unpacked).ok_or(TRUNCATED)?;
            for (triangle, vertices) in (0..8).map(|index| block.get(index)) {
                let unused = triangle == NONE && vertices == [Vec3::ZERO; 3];
                let used = triangle < triangles && vertices.into_iter().all(in_range);
                require_intact(used || unused, "a triangle is out of range")?;
            }
        }
        Ok(())
    }

    /// Checks that the nodes form a tree. They must be numbered in the order in which the builder's
    /// walk meets them, which proves that each has one parent without a visited set.
    fn check_topology(&self, unpacked: &mut Option<TriangleBlock>) -> Result<()> {
        const MALFORMED: &str = "its nodes don't form a tree";
        // `pending` holds, for each depth, the nodes that have yet to be checked.
        let roots = ROOT..ROOT + 1;
        let mut next_node = ROOT + 1;
        let mut pending = heapless::Vec::<Range<u32>, MAX_DEPTH>::from_array([roots]);
        while let Some(siblings) = pending.last_mut() {
            let Some(index) = siblings.next_back() else {
                pending.pop();
                continue;
            };
            let node = self.nodes.get(index as usize).ok_or(Error::Damaged(MALFORMED))?;
            let first = next_node;
            for (index, &child) in node.children.iter().enumerate() {
                if child == next_node {
                    next_node += 1;
                } else if child == NONE {
                    require_intact(node.boxes.get(index) == Aabb::EMPTY, MALFORMED)?;
                } else {
                    require_intact(
                        child & LEAF != 0 && self.is_valid_leaf(LeafId(child ^ LEAF), unpacked),
                        MALFORMED,
                    )?;
                }
            }
            require_intact(
                first == next_node || pending.push(first..next_node).is_ok(),
                "its tree is too deep",
            )?;
        }
        require_intact(next_node == self.header.nodes, MALFORMED)
    }

    /// Whether a leaf's lanes are contiguous, and all hold triangles.
    fn is_valid_leaf(&self, leaf: LeafId, unpacked: &mut Option<TriangleBlock>) -> bool {
        let lanes = leaf.lanes();
        let block = self.block(leaf.block(), unpacked);
        let is_contiguous = lanes != 0 && ((lanes >> lanes.trailing_zeros()) + 1).is_power_of_two();
        is_contiguous && block.is_some_and(|block| lanes & !block.used() == 0)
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

    /// The mesh's bytes, without any unused storage after them.
    pub(crate) fn as_bytes(&self) -> &'a [u8] {
        Envelope::covered(self.bytes)
    }

    /// What follows the parts of version 1.
    pub(super) fn sections(&self) -> TaggedSections<'a> {
        let MeshHeader { nodes, blocks, materials, vertices, .. } = *self.header;
        let tree = Self::bytes_for(nodes as _, blocks as _, materials as _, vertices as _);
        let grid = self.heightfield().map_or(0, |heightfield| heightfield.layout.stored_bytes());
        let rest = self.as_bytes().get(tree.saturating_add(grid)..);
        TaggedSections(rest.filter(|_| Envelope::version(self.bytes) > 1).unwrap_or_default())
    }

    /// The index of the triangle in each lane of a stored block.
    pub(super) fn triangles_of_block(&self, block: u32) -> Option<&'a [u32; 8]> {
        match self.compact() {
            Some((blocks, _)) => Some(&blocks.get(block as usize)?.triangles),
            None => Some(&self.blocks.get(block as usize)?.triangles),
        }
    }

    /// The vertices of the triangle with this index, unless it is a hole.
    pub(crate) fn triangle(&self, triangle: u32) -> Option<[Vec3; 3]> {
        if triangle >= self.header.triangles {
            return None;
        }
        let index = self.sections().array::<u32>(TRIANGLE_INDEX).unwrap_or_default();
        let has_it = |triangles: &[u32; 8]| triangles.contains(&triangle);
        let block = match (self.heightfield(), index.get(triangle as usize)) {
            (Some(heightfield), _) => heightfield.layout.block_of(triangle),
            (None, Some(position)) => position / 8,
            (None, None) => {
                (0..).map_while(|it| self.triangles_of_block(it)).position(has_it)? as u32
            }
        };
        let mut triangles = self.copy_of_block(block)?.into_triangles();
        triangles.find_map(|(other, vertices)| (other == triangle).then_some(vertices))
    }

    /// A heightfield's heights, row by row. A triangle mesh has none.
    pub(crate) fn heights(&self) -> &'a [f32] {
        self.heightfield().map_or(&[], |heightfield| heightfield.heights)
    }

    pub(super) fn heightfield(&self) -> Option<HeightfieldView<'a>> {
        let offset = Some(self.header.heightfield_offset as usize).filter(|&offset| offset > 0)?;
        HeightfieldView::read(self.bytes.get(offset..)?)
    }

    /// Looks up a leaf. Its block is read in place, or unpacked into `unpacked` if the mesh is
    /// compact or a heightfield.
    #[inline(always)]
    pub(crate) fn leaf<'b>(
        &self,
        id: u32,
        unpacked: &'b mut Option<TriangleBlock>,
    ) -> Option<Leaf<'b>>
    where
        'a: 'b,
    {
        if let Some(leaf) = self.leaf_in_place(id) {
            return Some(leaf);
        }
        let id = LeafId(id);
        self.unpack_block(id.block(), unpacked);
        unpacked.as_ref().map(|block| Leaf { block, lanes: id.lanes() & block.used() })
    }

    /// Looks up a leaf, unless the mesh is compact or a heightfield.
    #[inline(always)]
    pub(crate) fn leaf_in_place(&self, id: u32) -> Option<Leaf<'a>> {
        let id = LeafId(id);
        Some(Leaf { block: self.blocks.get(id.block() as usize)?, lanes: id.lanes() })
    }

    #[inline(never)]
    fn unpack_block(&self, block_index: u32, unpacked: &mut Option<TriangleBlock>) {
        let block = unpacked.insert(TriangleBlock::EMPTY);
        let result = match self.compact() {
            Some((blocks, vertices)) => {
                blocks.get(block_index as usize).and_then(|packed| packed.unpack(vertices, block))
            }
            None => {
                self.heightfield().and_then(|heightfield| heightfield.unpack(block_index, block))
            }
        };
        if result.is_none() {
            *unpacked = None;
        }
    }

    fn block<'b>(
        &'b self,
        block_index: u32,
        unpacked: &'b mut Option<TriangleBlock>,
    ) -> Option<&'b TriangleBlock> {
        self.blocks.get(block_index as usize).or_else(|| {
            self.unpack_block(block_index, unpacked);
            unpacked.as_ref()
        })
    }

    /// Calls `visit` with each leaf that the probe hits, and the cutoff so far. `visit` returns the
    /// new cutoff.
    #[inline(always)]
    pub(crate) fn for_each_leaf(
        &self,
        probe: &impl Probe,
        cutoff: f32,
        mut visit: impl FnMut(Leaf<'_>, f32) -> f32,
    ) {
        let mut unpacked = None;
        traverse(self.nodes, probe, cutoff, |id, _, cutoff| {
            self.leaf(id, &mut unpacked).map_or(cutoff, |leaf| visit(leaf, cutoff))
        });
    }

    /// Calls `found` with the block and lane of each triangle that the ray hits within the cutoff,
    /// in no particular order. `found` returns the new cutoff. `probe` must be the slab test of
    /// `ray`.
    #[inline(always)]
    pub(crate) fn for_each_ray_hit(
        &self,
        ray: &ShearedRay<'_>,
        probe: &impl Probe,
        cutoff: f32,
        mut found: impl FnMut(&TriangleBlock, usize, TriangleHit) -> f32,
    ) {
        self.for_each_leaf(probe, cutoff, |Leaf { block, lanes }, cutoff| {
            ray.test_triangles(&block.vertices, lanes, cutoff, |index, hit| {
                found(block, index, hit)
            })
        });
    }

    pub(crate) fn copy_of_block(&self, block_index: u32) -> Option<TriangleBlock> {
        self.block(block_index, &mut None).copied()
    }

    /// Every triangle's index and vertices, in block order.
    pub(crate) fn triangles(self) -> impl Iterator<Item = (u32, [Vec3; 3])> + use<'a> {
        (0..)
            .map_while(move |block| self.copy_of_block(block))
            .flat_map(TriangleBlock::into_triangles)
    }
}
