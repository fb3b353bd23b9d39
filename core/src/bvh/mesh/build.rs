//! The top-down builder of a mesh's BVH.
//!
//! Each node starts as one range of triangles, and splits the range with the highest priority until
//! it has eight. Blocks are written from the front of the storage and nodes from the back, since
//! neither count is known before the end. Then the nodes move down to follow the blocks.

use bytemuck::{Pod, Zeroable};

use super::{
    MeshData, MeshTree,
    compact::{CompactBlock, VERTEX_WINDOW},
    header::{MeshHeader, TRIANGLE_INDEX, format_for},
    leaf::{LeafPacker, TriangleBlock},
};
use crate::{
    bvh::{
        node::{BvhNode, LEAF, MAX_DEPTH, MAX_PENDING},
        simd_aabb::SimdAabb,
        split::{self, Bipartition, BuildPrimitive, LeafSize, bounds_of},
    },
    error::{Buffer, Result},
    geometry::padded_bounds,
    log::log,
    math::lanes::LaneIndices,
    memory::{Arena, Extent, NONE, SectionHeader},
};

/// Builds the tree at the start of `storage`.
pub(crate) fn build(data: &MeshData<'_>, storage: &mut [u8], scratch: &mut [u8]) -> Result<()> {
    data.check_counts()?;
    let primitives = Arena::new(Buffer::MeshScratch, scratch)?.take(data.len())?.slice_mut(scratch);
    for (triangle, primitive) in (0..).zip(&mut *primitives) {
        *primitive =
            BuildPrimitive::new(triangle, &padded_bounds(data.checked_vertices(triangle)?));
    }

    let mut arena = Arena::new(Buffer::MeshStorage, storage)?;
    let leaf_size = data.leaf_size();
    arena.check_room(data.min_bytes())?;
    arena.take::<MeshHeader>(1)?;
    let root = arena.take_back(1)?;
    let spare_leaves = data.max_leaves() - leaf_size.leaves(data.len());
    let mut builder = MeshBuilder {
        data,
        primitives,
        storage,
        arena,
        packer: LeafPacker::default(),
        nodes: 1,
        leaf_size,
        spare_leaves,
    };

    let root = PendingNode { node: root, start: 0, end: data.len() as u32, depth: 1 };
    let mut stack = PendingNodes::from_array([root]);
    while let Some(pending) = stack.pop() {
        builder.fill_node(pending, &mut stack)?;
    }
    builder.finish()
}

/// A node that is allocated but has no children yet, and the range of primitives under it.
#[derive(Clone, Copy)]
struct PendingNode {
    node: Extent<BvhNode>,
    start: u32,
    end: u32,
    depth: u32,
}

type PendingNodes = heapless::Vec<PendingNode, MAX_PENDING>;

/// A range of primitives that will become one child, and its box.
#[derive(Clone, Copy)]
struct PrimitiveRange {
    start: usize,
    end: usize,
    bounds: SimdAabb,
}

impl PrimitiveRange {
    fn len(&self) -> usize {
        self.end - self.start
    }

    /// Rays hit a range in proportion to its area. But a range that fits in a single node gains
    /// from a split only if all its leaves can then move up into this node. The weights were found
    /// by trial, and save a fifth of the nodes.
    fn split_priority(&self, leaf_size: LeafSize, spare_lanes: usize) -> f32 {
        let weight = match leaf_size.leaves(self.len()).saturating_sub(1) {
            8.. => 1.0,
            more_lanes if more_lanes <= spare_lanes => 3.0 / more_lanes as f32,
            _ => 0.2,
        };
        self.bounds.half_area().abs() * weight
    }
}

struct MeshBuilder<'a> {
    data: &'a MeshData<'a>,
    primitives: &'a mut [BuildPrimitive],
    storage: &'a mut [u8],
    arena: Arena,
    packer: LeafPacker,
    nodes: u32,
    leaf_size: LeafSize,
    /// How many more splits may add a leaf, by leaving both sides with a partly filled one.
    spare_leaves: usize,
}

impl MeshBuilder<'_> {
    fn fill_node(&mut self, pending: PendingNode, stack: &mut PendingNodes) -> Result<()> {
        debug_assert!(pending.depth as usize <= MAX_DEPTH);
        let mut node = BvhNode::EMPTY;
        for (lane, range) in self.split_into_children(pending).iter().enumerate() {
            let child = if range.len() <= self.leaf_size.triangles {
                self.write_leaf(range)?
            } else {
                let start = range.start as u32;
                let end = range.end as u32;
                let pushed = stack.push(PendingNode {
                    node: self.arena.take_back(1)?,
                    start,
                    end,
                    depth: pending.depth + 1,
                });
                debug_assert!(pushed.is_ok(), "the depth limit bounds the pending nodes");
                self.nodes += 1;
                self.nodes - 1
            };
            node.set(lane, child, &range.bounds.to_aabb());
        }
        pending.node.slice_mut(self.storage).fill(node);
        Ok(())
    }

    fn split_into_children(&mut self, pending: PendingNode) -> heapless::Vec<PrimitiveRange, 8> {
        let start = pending.start as usize;
        let end = pending.end as usize;
        let whole = PrimitiveRange { start, end, bounds: bounds_of(&self.primitives[start..end]) };
        let mut ranges: heapless::Vec<PrimitiveRange, 8> =
            (start < end).then_some(whole).into_iter().collect();
        // If one lopsided split could leave a child more leaves than fit in the depth below, only
        // median splits are safe.
        let must_balance =
            self.leaf_size.leaves(whole.len()) > self.data.leaves_below(pending.depth + 1);
        while !ranges.is_full() {
            let leaf_size = self.leaf_size;
            let spare_lanes = ranges.capacity() - ranges.len();
            let priority = |range: &PrimitiveRange| match must_balance {
                true => range.len() as u32,
                false => range.split_priority(leaf_size, spare_lanes).to_bits(),
            };
            let splittable =
                ranges.iter_mut().filter(|range| range.len() > self.leaf_size.triangles);
            let Some(range) = splittable.max_by_key(|range| priority(range)) else { break };
            let Bipartition { first_len, sides } = self.split_range(range, must_balance);
            debug_assert!(
                0 < first_len && first_len < range.len(),
                "neither side of a split is empty"
            );
            let second =
                PrimitiveRange { start: range.start + first_len, end: range.end, bounds: sides[1] };
            *range = PrimitiveRange { start: range.start, end: second.start, bounds: sides[0] };
            let pushed = ranges.push(second);
            debug_assert!(pushed.is_ok());
        }
        ranges
    }

    fn split_range(&mut self, range: &PrimitiveRange, must_balance: bool) -> Bipartition {
        let primitives = &mut self.primitives[range.start..range.end];
        let leaves = |triangles| self.leaf_size.leaves(triangles);
        if !must_balance && let Some(partition) = self.data.split.apply(primitives, self.leaf_size)
        {
            let added = leaves(partition.first_len) + leaves(range.len() - partition.first_len)
                - leaves(range.len());
            if added <= self.spare_leaves {
                self.spare_leaves -= added;
                return partition;
            }
        }
        split::at_median(primitives, self.leaf_size)
    }

    fn write_leaf(&mut self, range: &PrimitiveRange) -> Result<u32> {
        let data = self.data;
        let blocks_before = self.packer.blocks;
        let leaf = self.packer.allocate(range.len());
        let is_new = leaf.block() == blocks_before;
        let triangles = LaneIndices(leaf.lanes())
            .zip(self.primitives[range.start..range.end].iter().map(|primitive| primitive.id));
        let memory = (&mut self.arena, &mut *self.storage);
        if data.is_compact {
            let block = block_at(memory, leaf.block(), is_new.then_some(&CompactBlock::EMPTY))?;
            triangles.for_each(|(lane, triangle)| block.triangles[lane] = triangle);
        } else {
            let block = block_at(memory, leaf.block(), is_new.then_some(&TriangleBlock::EMPTY))?;
            for (lane, triangle) in triangles {
                block.triangles[lane] = triangle;
                block.vertices.set(lane, data.triangle_vertices(triangle));
            }
        }
        Ok(LEAF | leaf.0)
    }

    fn finish(self) -> Result<()> {
        let Self { data, storage, mut arena, packer: LeafPacker { blocks, .. }, nodes, .. } = self;
        let at_back = Extent::<BvhNode>::new(arena.back_offset(), nodes as usize);
        at_back.slice_mut(storage).reverse();
        let bounds = at_back.slice(storage)[0].boxes.union();
        arena.rewind_back(Default::default());
        let at_front = arena.take::<BvhNode>(at_back.len())?;
        storage.copy_within(at_back.offset()..at_back.end(), at_front.offset());

        let materials = data.materials();
        let padded = arena.take::<u16>(materials.len().next_multiple_of(2))?.slice_mut(storage);
        padded.fill(0);
        padded[..materials.len()].copy_from_slice(materials);

        let compact =
            Extent::new(size_of::<MeshHeader>(), if data.is_compact { blocks as usize } else { 0 });
        let vertices = add_vertices(data, compact, &mut arena, storage)?;
        let triangles = data.len() as u32;
        let materials = materials.len() as u32;
        let header = MeshHeader {
            triangles,
            blocks,
            nodes,
            materials,
            bounds,
            vertices,
            ..MeshHeader::zeroed()
        };
        Extent::new(0, 1).slice_mut(storage).fill(header);
        if data.has_index {
            add_index(&mut arena, storage, data.len())?;
        }
        format_for(data.has_index).seal(&mut storage[..arena.used()]);
        log!(debug, "built a mesh of {} triangles in {} bytes", triangles, arena.used());
        Ok(())
    }
}

/// Appends the section that leads from a triangle's index to its lane, to an otherwise whole mesh.
fn add_index(arena: &mut Arena, storage: &mut [u8], triangles: usize) -> Result<()> {
    let start = arena.used();
    let header = SectionHeader { tag: TRIANGLE_INDEX, len: 4 * triangles as u32 };
    arena.take(1)?.slice_mut(storage).fill(header);
    let positions = arena.take::<u32>(triangles)?;
    for block in 0.. {
        let tree = MeshTree::from_checked_bytes(&storage[..start]);
        let Some(&triangles) = tree.triangles_of_block(block) else { break };
        for (position, triangle) in (8 * block..).zip(triangles).filter(|&(_, it)| it != NONE) {
            positions.slice_mut(storage)[triangle as usize] = position;
        }
    }
    Ok(())
}

/// The block at `index`, compact or not. If `new` is given, the block is first allocated and set to
/// that value.
#[inline]
fn block_at<'a, B: Pod>(
    (arena, storage): (&mut Arena, &'a mut [u8]),
    index: u32,
    new: Option<&B>,
) -> Result<&'a mut B> {
    if let Some(empty) = new {
        arena.take(1)?.slice_mut(storage).fill(*empty);
    }
    Ok(&mut Extent::new(size_of::<MeshHeader>() + index as usize * size_of::<B>(), 1)
        .slice_mut(storage)[0])
}

/// Writes the vertex indices of compact blocks that so far have only triangle indices. Allocates
/// the vertices from the arena, and returns their count.
#[deny(clippy::indexing_slicing)]
fn add_vertices(
    data: &MeshData<'_>,
    blocks: Extent<CompactBlock>,
    arena: &mut Arena,
    storage: &mut [u8],
) -> Result<u32> {
    // Vertices are compared as bits, so that the sign of a zero is kept too.
    let mut vertices = arena.take::<[u32; 3]>(0)?;
    for index in 0..blocks.len() {
        let Some(mut block) = blocks.slice(storage).get(index).copied() else { break };
        let first = vertices.len().saturating_sub(VERTEX_WINDOW);
        block.first_vertex = first as u32;
        let used = block.triangles.into_iter().take_while(|&triangle| triangle != NONE);
        for (offset, position) in block
            .vertex_offsets
            .as_flattened_mut()
            .iter_mut()
            .zip(used.flat_map(|triangle| data.triangle_vertices(triangle)))
        {
            let bits = position.to_array().map(f32::to_bits);
            let recent = vertices.slice(storage).get(first..).unwrap_or_default();
            let known = recent.iter().rposition(|vertex| *vertex == bits);
            let next = recent.len();
            debug_assert!(known.unwrap_or(next) <= u8::MAX.into());
            *offset = known.unwrap_or(next) as u8;
            if known.is_none() {
                arena.take(1)?.slice_mut(storage).fill(bits);
                vertices = vertices.with_len(vertices.len() + 1);
            }
        }
        blocks.slice_mut(storage).get_mut(index).into_iter().for_each(|stored| *stored = block);
    }
    Ok(vertices.len() as u32)
}
