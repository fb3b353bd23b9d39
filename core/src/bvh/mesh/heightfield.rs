//! A heightfield: a mesh whose triangles are generated from a grid of heights when a query reaches
//! them.
//!
//! A leaf is a block of two cells by two: eight triangles. Above the blocks, each node groups four
//! by two, or two by four, of the level below, so the tree's topology follows from the grid's size
//! alone. The tree is stored root first, in ordinary nodes, for the ordinary traversal.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::{
    header::MeshHeader,
    leaf::{Leaf, LeafId, TriangleBlock},
};
use crate::{
    bvh::node::{BvhNode, LEAF, MAX_DEPTH},
    error::{Limit, Result, require, require_intact},
    math::{Aabb, MAX_COORDINATE, Vec3, lanes::LaneIndices},
    memory::{NONE, SectionReader},
};

/// The start of a [`HeightfieldView`]'s bytes. The heights follow row by row, and then a byte for
/// each block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub(super) struct HeightfieldGrid {
    /// The number of heights in a row, and the number of rows.
    pub(super) samples: [u32; 2],
    pub(super) spacing: [f32; 2],
    /// 1 if heights are along z and rows advance along y; 0 if heights are along y and rows advance
    /// along z.
    pub(super) z_up: u32,
}

impl HeightfieldGrid {
    pub(super) fn check(&self) -> Result<()> {
        for (samples, spacing) in self.samples.into_iter().zip(self.spacing) {
            require(samples >= 2, "a heightfield", "at least two heights long each way")?;
            Limit::HeightfieldSide.check(samples as usize)?;
            let in_range = spacing > 0.0 && spacing * (samples - 1) as f32 <= MAX_COORDINATE;
            require(in_range, "a heightfield's spacing", "above zero, and keep it within 1e9")?;
        }
        Limit::MeshTriangles.check(2 * self.cell_count()).map(drop)
    }

    pub(super) const fn cells(&self) -> [u32; 2] {
        [self.samples[0].saturating_sub(1), self.samples[1].saturating_sub(1)]
    }

    pub(super) const fn cell_count(&self) -> usize {
        grid_len(self.cells())
    }

    /// The cells on each axis, halved and rounded up.
    pub(super) const fn blocks(&self) -> [u32; 2] {
        [self.samples[0] / 2, self.samples[1] / 2]
    }

    pub(super) const fn block_count(&self) -> usize {
        grid_len(self.blocks())
    }

    /// The bytes of this header, the heights and the holes.
    pub(super) const fn stored_bytes(&self) -> usize {
        size_of::<Self>() + 4 * grid_len(self.samples) + self.block_count().next_multiple_of(4)
    }

    pub(super) const fn node_count(&self) -> usize {
        let mut level = 1;
        let mut nodes = 1;
        while grid_len(self.level_size(level)) > 1 {
            nodes += grid_len(self.level_size(level));
            level += 1;
        }
        nodes
    }

    /// The tree's nodes in stored order, with their children set and their boxes empty.
    pub(super) fn nodes(&self) -> impl Iterator<Item = BvhNode> + use<> {
        let grid = *self;
        let top = (0..MAX_DEPTH as u32).find(|&level| grid_len(grid.level_size(level + 1)) <= 1);
        let mut nodes_so_far = 0;
        (0..top.map_or(0, |top| top + 1)).rev().flat_map(move |level| {
            let [columns_below, rows_below] = grid.level_size(level);
            let size @ [width, _] = grid.level_size(level + 1);
            // How many of a lane's three bits give its column. Levels alternate between four by two
            // and two by four.
            let column_bits = 2 - level % 2;
            nodes_so_far += grid_len(size) as u32;
            let first_below = nodes_so_far;
            (0..grid_len(size) as u32).map(move |index| {
                let column = (index % width.max(1)) << column_bits;
                let row = (index / width.max(1)) << (3 - column_bits);
                let children_at = (0..8)
                    .map(|lane| (column + lane % (1 << column_bits), row + (lane >> column_bits)));
                let below = children_at
                    .filter(|&(x, z)| x < columns_below && z < rows_below)
                    .map(|(x, z)| z * columns_below + x);
                let mut node = BvhNode::EMPTY;
                for (child, below) in node.children.iter_mut().zip(below) {
                    *child = if level == 0 {
                        LEAF | LeafId::new(below, 0xff).0
                    } else {
                        first_below + below
                    };
                }
                node
            })
        })
    }

    /// The columns and rows of a level of the tree. Level 0 is the blocks. Going up, the columns
    /// shrink by 4, 2, 4 and so on, and the rows by 2, 4, 2.
    pub(super) const fn level_size(&self, level: u32) -> [u32; 2] {
        let [columns, rows] = self.blocks();
        [
            columns.div_ceil(1 << (level + level.div_ceil(2))),
            rows.div_ceil(1 << (level + level / 2)),
        ]
    }

    /// The index of the triangle in each lane of a block, or [`NONE`] beyond the grid's edge.
    #[inline]
    pub(super) fn triangles_in(&self, block: u32) -> [u32; 8] {
        let [column, row] = self.first_cell(block);
        let [width, length] = self.cells();
        [0, 1, 2, 3, 4, 5, 6, 7].map(|lane: u32| {
            let column = column + lane / 2 % 2;
            let row = row + lane / 4;
            if column < width && row < length {
                2 * (row * width + column) + lane % 2
            } else {
                NONE
            }
        })
    }

    /// The block that holds a triangle.
    pub(super) fn block_of(&self, triangle: u32) -> u32 {
        let width = self.cells()[0].max(1);
        let cell = triangle / 2;
        cell / width / 2 * self.blocks()[0] + cell % width / 2
    }

    /// The column and row of a block's first cell.
    #[inline]
    fn first_cell(&self, block: u32) -> [u32; 2] {
        let width = self.blocks()[0].max(1);
        [block % width * 2, block / width * 2]
    }
}

pub(super) const fn grid_len([columns, rows]: [u32; 2]) -> usize {
    (columns as usize).saturating_mul(rows as usize)
}

/// The grid section of a stored heightfield, read in place.
#[derive(Clone, Copy)]
pub(super) struct HeightfieldView<'a> {
    pub(super) layout: &'a HeightfieldGrid,
    pub(super) heights: &'a [f32],
    /// For each block, a bit for each lane that is a hole or beyond the grid's edge.
    pub(super) holes: &'a [u8],
}

impl<'a> HeightfieldView<'a> {
    #[inline]
    pub(super) fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = SectionReader(bytes);
        let layout: &HeightfieldGrid = reader.read()?;
        let heights = reader.read_slice(grid_len(layout.samples).try_into().ok()?)?;
        Some(Self { layout, heights, holes: reader.read_slice(layout.block_count() as u32)? })
    }

    pub(super) fn check(&self, header: &MeshHeader, nodes: &[BvhNode]) -> Result<()> {
        let is_valid = self.layout.check().is_ok()
            && self.heights.iter().all(|height| height.abs() <= MAX_COORDINATE);
        require_intact(
            is_valid
                && header.blocks == 0
                && header.triangles as usize == 2 * self.layout.cell_count(),
            "its grid is out of range",
        )?;
        let unused_lanes_are_empty =
            |node: &BvhNode| (node.len()..8).all(|lane| node.boxes.get(lane) == Aabb::EMPTY);
        let has_grid_topology = nodes
            .iter()
            .map(|node| node.children)
            .eq(self.layout.nodes().map(|node| node.children));
        require_intact(
            has_grid_topology && nodes.iter().all(unused_lanes_are_empty),
            "its nodes don't form a tree",
        )?;
        let edges_are_holes = |(block, &holes): (u32, &u8)| {
            (0..)
                .zip(self.layout.triangles_in(block))
                .all(|(lane, triangle)| triangle != NONE || holes >> lane & 1 == 1)
        };
        require_intact((0..).zip(self.holes).all(edges_are_holes), "a triangle is out of range")
    }

    /// The box of a leaf.
    pub(super) fn bounds_of(&self, leaf: u32) -> Aabb {
        let mut block = TriangleBlock::EMPTY;
        self.unpack(LeafId(leaf).block(), &mut block);
        Leaf { block: &block, lanes: block.used() }.bounds()
    }

    /// Generates the triangles of block `block_index` into `block`.
    #[inline]
    pub(super) fn unpack(&self, block_index: u32, block: &mut TriangleBlock) -> Option<()> {
        let holes = *self.holes.get(block_index as usize)?;
        let HeightfieldGrid { samples: [width, _], spacing, z_up } = *self.layout;
        let [column, row] = self.layout.first_cell(block_index);
        let [x0, x1, x2] = [0, 1, 2].map(|step| (column + step) as i32 as f32 * spacing[0]);
        let [z0, z1, z2] = [0, 1, 2].map(|step| (row + step) as i32 as f32 * spacing[1]);
        let height = |across: u32, along: u32| {
            self.heights
                .get(((row + along) * width + column + across) as usize)
                .copied()
                .unwrap_or(0.0)
        };
        let [[a, b, c], [d, e, f], [g, h, i]] =
            [0, 1, 2].map(|along| [height(0, along), height(1, along), height(2, along)]);
        let [x, y, z] = &mut block.vertices.0;
        let (up, along) = if z_up == 0 { (y, z) } else { (z, y) };
        // Each table has a row for each vertex and a column for each lane. `a` to `i` are the
        // block's nine heights, row by row. Both triangles of a cell start at its vertex of least
        // row and column, and share the diagonal from there.
        *x = [
            [x0, x0, x1, x1, x0, x0, x1, x1],
            [x0, x1, x1, x2, x0, x1, x1, x2],
            [x1, x1, x2, x2, x1, x1, x2, x2],
        ];
        *along = [
            [z0, z0, z0, z0, z1, z1, z1, z1],
            [z1, z1, z1, z1, z2, z2, z2, z2],
            [z1, z0, z1, z0, z2, z1, z2, z1],
        ];
        *up = [[a, a, b, b, d, d, e, e], [d, e, e, f, g, h, h, i], [e, b, f, c, h, e, i, f]];
        // Swapping two axes mirrors the winding, and swapping two vertices restores it.
        if z_up != 0 {
            for [_, second, third] in &mut block.vertices.0 {
                core::mem::swap(second, third);
            }
        }
        block.triangles = self.layout.triangles_in(block_index);
        for lane in LaneIndices(holes.into()) {
            block.vertices.set(lane, [Vec3::ZERO; 3]);
            *block.triangles.get_mut(lane)? = NONE;
        }
        Some(())
    }
}
