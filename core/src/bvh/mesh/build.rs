//! Triangles in, a sealed mesh tree out, from the top down.
//!
//! Each node starts as one run of triangles and keeps cutting the run most worth it until it has eight.
//! Blocks are written from the front of the storage and nodes from the back, since neither count is
//! known before the end; then the nodes move down.

use bytemuck::{Pod, Zeroable};

use super::{
    MeshData,
    compact::{CompactBlock, WINDOW},
    header::{FORMAT, Header},
    leaf::{Block, Packer},
    split::{self, Cut, Item, LeafSize, bounds_of},
};
use crate::{
    bvh::{
        node::{LEAF, MAX_DEPTH, MAX_PENDING, Node},
        simd_aabb::Bounds,
    },
    error::{Buffer, Result},
    geometry::padded_bounds,
    log::log,
    math::lanes::Lanes,
    memory::{Arena, Extent, NONE},
};

/// Builds the tree at the start of `storage`.
pub(crate) fn build(data: &MeshData<'_>, storage: &mut [u8], scratch: &mut [u8]) -> Result<()> {
    data.check_counts()?;
    let items = Arena::new(Buffer::MeshScratch, scratch)?.take(data.len())?.of_mut(scratch);
    for (triangle, item) in (0..).zip(&mut *items) {
        *item = Item::new(triangle, &padded_bounds(data.checked_corners(triangle)?));
    }

    let mut arena = Arena::new(Buffer::MeshStorage, storage)?;
    let leaf_size = data.leaf_size();
    arena.check_room(data.least_bytes())?;
    arena.take::<Header>(1)?;
    let root = arena.take_back(1)?;
    let spare_leaves = data.max_leaves() - leaf_size.leaves(data.len());
    let mut builder = Builder {
        data,
        items,
        storage,
        arena,
        packer: Packer::default(),
        nodes: 1,
        leaf_size,
        spare_leaves,
    };

    let root = Job { node: root, start: 0, end: data.len() as u32, depth: 1 };
    let mut jobs = Jobs::from_array([root]);
    while let Some(job) = jobs.pop() {
        builder.fill_node(job, &mut jobs)?;
    }
    builder.finish()
}

/// A node that has its place, but not yet its children.
#[derive(Clone, Copy)]
struct Job {
    node: Extent<Node>,
    start: u32,
    end: u32,
    depth: u32,
}

type Jobs = heapless::Vec<Job, MAX_PENDING>;

#[derive(Clone, Copy)]
struct Run {
    start: usize,
    end: usize,
    bounds: Bounds,
}

impl Run {
    fn len(&self) -> usize {
        self.end - self.start
    }

    /// Rays meet a run in proportion to its area. But one that fits in a single node is only the
    /// better for a cut if all its leaves can then move up. The weights were found by trial, and
    /// save a fifth of the nodes.
    fn worth_of_a_cut(&self, leaf_size: LeafSize, spare_lanes: usize) -> f32 {
        let weight = match leaf_size.leaves(self.len()).saturating_sub(1) {
            8.. => 1.0,
            more_lanes if more_lanes <= spare_lanes => 3.0 / more_lanes as f32,
            _ => 0.2,
        };
        self.bounds.half_area().abs() * weight
    }
}

struct Builder<'a> {
    data: &'a MeshData<'a>,
    items: &'a mut [Item],
    storage: &'a mut [u8],
    arena: Arena,
    packer: Packer,
    nodes: u32,
    leaf_size: LeafSize,
    /// How many more cuts may leave both sides with a part-full leaf.
    spare_leaves: usize,
}

impl Builder<'_> {
    fn fill_node(&mut self, job: Job, jobs: &mut Jobs) -> Result<()> {
        let mut node = Node::EMPTY;
        for (lane, run) in self.cut_into_children(job).iter().enumerate() {
            let child = if run.len() <= self.leaf_size.triangles {
                self.write_leaf(run)?
            } else {
                let start = run.start as u32;
                let end = run.end as u32;
                // The depth limit keeps the jobs within their capacity.
                let _ = jobs.push(Job {
                    node: self.arena.take_back(1)?,
                    start,
                    end,
                    depth: job.depth + 1,
                });
                self.nodes += 1;
                self.nodes - 1
            };
            node.set(lane, child, &run.bounds.to_aabb());
        }
        job.node.of_mut(self.storage).fill(node);
        Ok(())
    }

    fn cut_into_children(&mut self, job: Job) -> heapless::Vec<Run, 8> {
        let start = job.start as usize;
        let end = job.end as usize;
        let whole = Run { start, end, bounds: bounds_of(&self.items[start..end]) };
        let mut runs: heapless::Vec<Run, 8> = (start < end).then_some(whole).into_iter().collect();
        // Could one lopsided cut leave a child more leaves than fit in the depth below?
        let must_balance =
            self.leaf_size.leaves(whole.len()) > self.data.leaves_below(job.depth + 1);
        while !runs.is_full() {
            let leaf_size = self.leaf_size;
            let spare_lanes = runs.capacity() - runs.len();
            let urgency = |run: &Run| match must_balance {
                true => run.len() as u32,
                false => run.worth_of_a_cut(leaf_size, spare_lanes).to_bits(),
            };
            let cuttable = runs.iter_mut().filter(|run| run.len() > self.leaf_size.triangles);
            let Some(run) = cuttable.max_by_key(|run| urgency(run)) else { break };
            let Cut { at, sides } = self.cut(run, must_balance);
            let second = Run { start: run.start + at, end: run.end, bounds: sides[1] };
            *run = Run { start: run.start, end: second.start, bounds: sides[0] };
            let _ = runs.push(second);
        }
        runs
    }

    fn cut(&mut self, run: &Run, must_balance: bool) -> Cut {
        let items = &mut self.items[run.start..run.end];
        let leaves = |triangles| self.leaf_size.leaves(triangles);
        if !must_balance && let Some(cut) = self.data.split.cut(items, self.leaf_size) {
            let added = leaves(cut.at) + leaves(run.len() - cut.at) - leaves(run.len());
            if added <= self.spare_leaves {
                self.spare_leaves -= added;
                return cut;
            }
        }
        split::at_median(items, self.leaf_size)
    }

    fn write_leaf(&mut self, run: &Run) -> Result<u32> {
        let data = self.data;
        let blocks_before = self.packer.blocks;
        let leaf = self.packer.place(run.len());
        let is_new = leaf.block() == blocks_before;
        let triangles = Lanes(leaf.lanes())
            .zip(self.items[run.start..run.end].iter().map(|item| item.triangle));
        let room = (&mut self.arena, &mut *self.storage);
        if data.is_compact {
            let block = block_at(room, leaf.block(), is_new.then_some(&CompactBlock::EMPTY))?;
            triangles.for_each(|(lane, triangle)| block.triangles[lane] = triangle);
        } else {
            let block = block_at(room, leaf.block(), is_new.then_some(&Block::EMPTY))?;
            for (lane, triangle) in triangles {
                block.triangles[lane] = triangle;
                block.corners.set(lane, data.corners(triangle));
            }
        }
        Ok(LEAF | leaf.0)
    }

    fn finish(self) -> Result<()> {
        let Self { data, storage, mut arena, packer: Packer { blocks, .. }, nodes, .. } = self;
        let at_back = Extent::<Node>::new(arena.back_offset(), nodes as usize);
        at_back.of_mut(storage).reverse();
        let bounds = at_back.of(storage)[0].boxes.union();
        arena.rewind_back(Default::default());
        let at_front = arena.take::<Node>(at_back.len())?;
        storage.copy_within(at_back.offset()..at_back.end(), at_front.offset());

        let materials = data.materials();
        let padded = arena.take::<u16>(materials.len().next_multiple_of(2))?.of_mut(storage);
        padded.fill(0);
        padded[..materials.len()].copy_from_slice(materials);

        let compact =
            Extent::new(size_of::<Header>(), if data.is_compact { blocks as usize } else { 0 });
        let vertices = add_vertices(data, compact, &mut arena, storage)?;
        let triangles = data.len() as u32;
        let materials = materials.len() as u32;
        let header =
            Header { triangles, blocks, nodes, materials, bounds, vertices, ..Header::zeroed() };
        Extent::new(0, 1).of_mut(storage).fill(header);
        FORMAT.seal(&mut storage[..arena.used()]);
        log!(debug, "built a mesh of {} triangles in {} bytes", triangles, arena.used());
        Ok(())
    }
}

/// A block of either kind. If it is `new`, it is first taken from the arena and set to that.
#[inline]
fn block_at<'a, B: Pod>(
    (arena, storage): (&mut Arena, &'a mut [u8]),
    number: u32,
    new: Option<&B>,
) -> Result<&'a mut B> {
    if let Some(empty) = new {
        arena.take(1)?.of_mut(storage).fill(*empty);
    }
    Ok(&mut Extent::new(size_of::<Header>() + number as usize * size_of::<B>(), 1).of_mut(storage)
        [0])
}

/// Gives corners to blocks that have only their triangles' numbers. The vertices are taken from the
/// arena, and counted.
#[deny(clippy::indexing_slicing)]
fn add_vertices(
    data: &MeshData<'_>,
    blocks: Extent<CompactBlock>,
    arena: &mut Arena,
    storage: &mut [u8],
) -> Result<u32> {
    // Compared as bits, so that the sign of a zero is kept too.
    let mut vertices = arena.take::<[u32; 3]>(0)?;
    for number in 0..blocks.len() {
        let Some(mut block) = blocks.of(storage).get(number).copied() else { break };
        let first = vertices.len().saturating_sub(WINDOW);
        block.first_vertex = first as u32;
        let used = block.triangles.into_iter().take_while(|&triangle| triangle != NONE);
        for (offset, corner) in block
            .corners
            .as_flattened_mut()
            .iter_mut()
            .zip(used.flat_map(|triangle| data.corners(triangle)))
        {
            let bits = corner.to_array().map(f32::to_bits);
            let recent = vertices.of(storage).get(first..).unwrap_or_default();
            let known = recent.iter().rposition(|vertex| *vertex == bits);
            let next = recent.len();
            *offset = known.unwrap_or(next) as u8;
            if known.is_none() {
                arena.take(1)?.of_mut(storage).fill(bits);
                vertices = vertices.with_len(vertices.len() + 1);
            }
        }
        blocks.of_mut(storage).get_mut(number).into_iter().for_each(|stored| *stored = block);
    }
    Ok(vertices.len() as u32)
}
