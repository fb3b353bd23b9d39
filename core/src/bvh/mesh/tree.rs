//! A mesh's tree as bytes: its layout, the check on loading, and a view for reading it in place.
//!
//! The bytes are an envelope, a [`Header`], the blocks, the nodes, and the materials if any. A
//! compact mesh has smaller blocks, and its vertices last. A heightfield stores no blocks: its
//! [`Field`] comes last, and makes each when it is wanted.
#![deny(clippy::indexing_slicing)]

use core::ops::Range;

use super::{
    compact::CompactBlock,
    header::{FORMAT, Header},
    heightfield::Field,
    leaf::{Block, Leaf, LeafId},
};
use crate::{
    bvh::{
        node::{LEAF, MAX_DEPTH, Node, ROOT},
        traverse::{Probe, traverse},
    },
    error::{Error, Result, intact},
    geometry::{Crossing, ShearedRay},
    math::{Aabb, MAX_COORDINATE, Vec3},
    memory::{Envelope, NONE, Reader},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshTree<'a> {
    pub(super) header: &'a Header,
    /// Empty if the mesh is compact or a heightfield.
    blocks: &'a [Block],
    pub(crate) nodes: &'a [Node],
    pub(crate) materials: &'a [u16],
    bytes: &'a [u8],
}

impl<'a> MeshTree<'a> {
    /// With `vertices`, the blocks are compact.
    pub(super) const fn bytes_for(
        nodes: usize,
        blocks: usize,
        materials: usize,
        vertices: usize,
    ) -> usize {
        let block = if vertices == 0 { size_of::<Block>() } else { size_of::<CompactBlock>() };
        size_of::<Header>()
            .saturating_add(blocks.saturating_mul(block))
            .saturating_add(nodes.saturating_mul(size_of::<Node>()))
            .saturating_add(materials.div_ceil(2).saturating_mul(4))
            .saturating_add(vertices.saturating_mul(size_of::<Vec3>()))
    }

    /// Finds the sections of bytes that have passed [`Self::check`], or came from the builder.
    #[inline]
    pub(crate) fn of(bytes: &'a [u8]) -> Self {
        const NOTHING: &Header = &Header {
            envelope: Envelope::BLANK,
            triangles: 0,
            blocks: 0,
            nodes: 1,
            materials: 0,
            bounds: Aabb::EMPTY,
            field_offset: 0,
            vertices: 0,
        };
        Self::read(bytes).unwrap_or(Self {
            header: NOTHING,
            blocks: &[],
            nodes: &[Node::EMPTY],
            materials: &[],
            bytes: &[],
        })
    }

    #[inline]
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        let header: &Header = reader.one()?;
        let blocks = match header.vertices {
            0 => reader.many(header.blocks)?,
            _ => reader.many::<CompactBlock>(header.blocks).map(|_| &[][..])?,
        };
        let nodes = reader.many(header.nodes)?;
        Some(Self { header, blocks, nodes, materials: reader.many(header.materials)?, bytes })
    }

    /// The blocks and the vertices of a compact mesh.
    #[inline]
    fn compact(&self) -> Option<(&'a [CompactBlock], &'a [Vec3])> {
        let Header { blocks, nodes, materials, vertices, .. } = *self.header;
        let mut reader = Reader(self.bytes.get(size_of::<Header>()..).filter(|_| vertices > 0)?);
        let blocks = reader.many(blocks)?;
        reader.many::<Node>(nodes)?;
        reader.many::<[u16; 2]>(materials.div_ceil(2))?;
        Some((blocks, reader.many(vertices)?))
    }

    /// Checks the mesh at the start of `bytes`.
    #[inline(never)]
    pub(crate) fn check(bytes: &'a [u8]) -> Result<()> {
        const CUT: Error = Error::Damaged("its sections don't fit in it");
        let tree = Self::read(FORMAT.open(bytes)?).ok_or(CUT)?;
        let Header { triangles, materials, bounds, .. } = *tree.header;
        intact(
            materials == 0 || materials == triangles,
            "its materials don't match its triangles",
        )?;
        intact(triangles <= i32::MAX as u32, "it has too many triangles")?;
        intact(!tree.nodes.iter().any(|node| node.boxes.has_nan()), "a box holds NaN")?;
        let spare = &mut None;
        match tree.header.field_offset {
            0 => tree.check_shape(spare)?,
            _ => tree.field().ok_or(CUT)?.check(tree.header, tree.nodes)?,
        }
        let root_bounds = tree.nodes.first().map(|root| root.boxes.union());
        let in_range = |corner: Vec3| corner.all_within(Vec3::splat(1.01 * MAX_COORDINATE));
        let sound = bounds == Aabb::EMPTY || (in_range(bounds.min) && in_range(bounds.max));
        intact(sound && root_bounds == Some(bounds), "its bounds are wrong")?;
        intact(tree.header.vertices == 0 || tree.header.blocks > 0, "it has vertices to no use")?;
        for number in 0..tree.header.blocks {
            let block = tree.block(number, spare).ok_or(CUT)?;
            for (triangle, corners) in (0..8).map(|index| block.get(index)) {
                let unused = triangle == NONE && corners == [Vec3::ZERO; 3];
                let used = triangle < triangles && corners.into_iter().all(in_range);
                intact(used || unused, "a triangle is out of range")?;
            }
        }
        Ok(())
    }

    /// Nodes must be numbered in the order in which the builder's walk meets them. That proves that
    /// each has one parent, with no memory of which were seen.
    fn check_shape(&self, spare: &mut Option<Block>) -> Result<()> {
        const MISSHAPEN: &str = "its nodes don't form a tree";
        // At each depth, the nodes that have yet to be looked into.
        let roots = ROOT..ROOT + 1;
        let mut next_node = ROOT + 1;
        let mut pending = heapless::Vec::<Range<u32>, MAX_DEPTH>::from_array([roots]);
        while let Some(siblings) = pending.last_mut() {
            let Some(index) = siblings.next_back() else {
                pending.pop();
                continue;
            };
            let node = self.nodes.get(index as usize).ok_or(Error::Damaged(MISSHAPEN))?;
            let first = next_node;
            for (index, &child) in node.children.iter().enumerate() {
                if child == next_node {
                    next_node += 1;
                } else if child == NONE {
                    intact(node.boxes.get(index) == Aabb::EMPTY, MISSHAPEN)?;
                } else {
                    intact(
                        child & LEAF != 0 && self.is_sound(LeafId(child ^ LEAF), spare),
                        MISSHAPEN,
                    )?;
                }
            }
            intact(
                first == next_node || pending.push(first..next_node).is_ok(),
                "its tree is too deep",
            )?;
        }
        intact(next_node == self.header.nodes, MISSHAPEN)
    }

    /// Whether a leaf is one run of lanes that hold triangles.
    fn is_sound(&self, leaf: LeafId, spare: &mut Option<Block>) -> bool {
        let lanes = leaf.lanes();
        let block = self.block(leaf.block(), spare);
        let is_run = lanes != 0 && ((lanes >> lanes.trailing_zeros()) + 1).is_power_of_two();
        is_run && block.is_some_and(|block| lanes & !block.used() == 0)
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

    /// The part of the bytes that it takes.
    pub(crate) fn as_bytes(&self) -> &'a [u8] {
        Envelope::covered(self.bytes)
    }

    pub(super) fn field(&self) -> Option<Field<'a>> {
        let offset = Some(self.header.field_offset as usize).filter(|&offset| offset > 0)?;
        Field::read(self.bytes.get(offset..)?)
    }

    /// A leaf: in place, or made in `spare` if the mesh is compact or a heightfield.
    #[inline(always)]
    pub(crate) fn leaf<'b>(&'b self, id: u32, spare: &'b mut Option<Block>) -> Option<Leaf<'b>> {
        let id = LeafId(id);
        if let Some(block) = self.blocks.get(id.block() as usize) {
            return Some(Leaf { block, lanes: id.lanes() });
        }
        self.make_block(id.block(), spare);
        spare.as_ref().map(|block| Leaf { block, lanes: id.lanes() & block.used() })
    }

    #[inline(never)]
    fn make_block(&self, number: u32, spare: &mut Option<Block>) {
        let block = spare.insert(Block::EMPTY);
        let made = match self.compact() {
            Some((blocks, vertices)) => {
                blocks.get(number as usize).and_then(|packed| packed.unpack(vertices, block))
            }
            None => self.field().and_then(|field| field.unpack(number, block)),
        };
        if made.is_none() {
            *spare = None;
        }
    }

    fn block<'b>(&'b self, number: u32, spare: &'b mut Option<Block>) -> Option<&'b Block> {
        self.blocks.get(number as usize).or_else(|| {
            self.make_block(number, spare);
            spare.as_ref()
        })
    }

    /// Calls `visit` with each leaf that the probe reaches, and the cutoff so far. It returns the
    /// new cutoff.
    #[inline(always)]
    pub(crate) fn reach(
        &self,
        probe: &impl Probe,
        cutoff: f32,
        mut visit: impl FnMut(Leaf<'_>, f32) -> f32,
    ) {
        let mut spare = None;
        traverse(self.nodes, probe, cutoff, |number, _, cutoff| {
            self.leaf(number, &mut spare).map_or(cutoff, |leaf| visit(leaf, cutoff))
        });
    }

    /// Calls `found` with the block and lane of each triangle that the ray meets within the cutoff,
    /// in no order. It returns the new cutoff. The probe is the ray's.
    #[inline(always)]
    pub(crate) fn cast(
        &self,
        ray: &ShearedRay<'_>,
        probe: &impl Probe,
        cutoff: f32,
        mut found: impl FnMut(&Block, usize, Crossing) -> f32,
    ) {
        self.reach(probe, cutoff, |Leaf { block, lanes }, cutoff| {
            ray.cross_triangles(&block.corners, lanes, cutoff, |index, crossing| {
                found(block, index, crossing)
            })
        });
    }

    pub(crate) fn copy_of_block(&self, number: u32) -> Option<Block> {
        self.block(number, &mut None).copied()
    }

    /// Every triangle's number and corners, in the tree's order.
    pub(crate) fn triangles(self) -> impl Iterator<Item = (u32, [Vec3; 3])> + use<'a> {
        (0..).map_while(move |block| self.copy_of_block(block)).flat_map(Block::into_triangles)
    }
}
