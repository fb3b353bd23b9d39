//! Edits a rectangle of a heightfield in place. Only the boxes over it are refitted, so the time
//! follows the patch's size and not the terrain's.

use core::mem::offset_of;

use bytemuck::{bytes_of, cast_slice};

use super::{
    MeshTree,
    header::{FORMAT, MeshHeader},
    heightfield::{HeightfieldGrid, grid_len},
};
use crate::{
    bvh::node::BvhNode,
    error::{Error, Result, require},
    math::{Aabb, MAX_COORDINATE, Vec3},
    memory::SummedEditor,
};

/// New heights for a rectangle of a heightfield, for [`Mesh::edit_heights`](crate::Mesh::edit_heights).
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct HeightfieldPatch<'a> {
    first: [usize; 2],
    heights: &'a [f32],
    columns: usize,
    holes: &'a [bool],
    materials: &'a [u16],
}

impl<'a> HeightfieldPatch<'a> {
    /// Rows of `columns` heights each. The first replaces the one at the column and row `first`.
    pub const fn new(first: [usize; 2], heights: &'a [f32], columns: usize) -> Self {
        Self { first, heights, columns, holes: &[], materials: &[] }
    }

    /// Also opens and closes holes. `holes` has a flag for each cell between the patch's heights,
    /// or one for each triangle.
    #[must_use]
    pub const fn with_holes(self, holes: &'a [bool]) -> Self {
        Self { holes, ..self }
    }

    /// Also replaces materials, which are listed as holes are.
    #[must_use]
    pub const fn with_materials(self, materials: &'a [u16]) -> Self {
        Self { materials, ..self }
    }

    fn size(&self) -> [usize; 2] {
        [self.columns, self.heights.len() / self.columns.max(1)]
    }

    fn cell_count(&self) -> usize {
        self.size().map(|heights| heights.saturating_sub(1)).into_iter().product()
    }

    /// Fails unless [`Self::apply`] can take `tree`, and returns a box around what it would give.
    pub(crate) fn check(&self, tree: &MeshTree<'_>) -> Result<Aabb> {
        let not_heights =
            Error::Invalid { what: "a mesh that is patched", expected: "a heightfield" };
        let grid = tree.heightfield().ok_or(not_heights)?.layout;
        let size = self.size();
        let is_rectangle = !self.heights.is_empty() && size[0] * size[1] == self.heights.len();
        require(is_rectangle, "the number of heights", "a multiple of the columns, and not zero")?;
        let fits = |axis: usize| {
            self.first[axis].saturating_add(size[axis]) <= grid.samples[axis] as usize
        };
        require(fits(0) && fits(1), "a patch", "within its heightfield")?;
        let in_range = self.heights.iter().all(|height| height.abs() <= MAX_COORDINATE);
        require(in_range, "a height", "finite and within 1e9")?;
        let is_listed = |len: usize| [0, 1, 2].map(|each| each * self.cell_count()).contains(&len);
        require(
            is_listed(self.holes.len()) && is_listed(self.materials.len()),
            "the number of holes or materials",
            "that of the patch's cells, or twice that",
        )?;
        require(
            self.materials.is_empty() || !tree.materials.is_empty(),
            "a heightfield whose materials are patched",
            "built with materials",
        )?;

        let [width, length] = [0, 1].map(|axis| grid.cells()[axis] as f32 * grid.spacing[axis]);
        let corners = |&height: &f32| {
            let far =
                if grid.z_up == 0 { [width, height, length] } else { [width, length, height] };
            let near = if grid.z_up == 0 { [0.0, height, 0.0] } else { [0.0, 0.0, height] };
            [near, far].map(Vec3::from)
        };
        Ok(tree.bounds().union(&Aabb::around(self.heights.iter().flat_map(corners))))
    }

    /// Edits the heightfield at the start of `bytes`, once [`Self::check`] has passed it.
    pub(crate) fn apply(&self, bytes: &mut [u8]) {
        let tree = MeshTree::from_checked_bytes(bytes);
        let Some(&grid) = tree.heightfield().map(|heightfield| heightfield.layout) else { return };
        let heights = tree.header.heightfield_offset as usize + size_of::<HeightfieldGrid>();
        let holes = heights + 4 * grid_len(grid.samples);
        let materials = node_offset(tree.nodes.len());
        let editor = &mut FORMAT.editor(bytes);

        for (row, new) in (self.first[1]..).zip(self.heights.chunks(self.columns)) {
            let first = row * grid.samples[0] as usize + self.first[0];
            editor.write(heights + 4 * first, cast_slice(new));
        }
        for own in 0..2 * self.cell_count() {
            let column = self.first[0] + own / 2 % (self.columns - 1);
            let row = self.first[1] + own / 2 / (self.columns - 1);
            let triangle = 2 * (row * grid.cells()[0] as usize + column) + own % 2;
            let entry = |len: usize| if len == self.cell_count() { own / 2 } else { own };
            if let Some(material) = self.materials.get(entry(self.materials.len())) {
                editor.write(materials + 2 * triangle, bytes_of(material));
            }
            if let Some(&is_hole) = self.holes.get(entry(self.holes.len())) {
                let offset = holes + grid.block_of(triangle as u32) as usize;
                let lane = 4 * (row % 2) + 2 * (column % 2) + own % 2;
                let bits = editor.bytes()[offset] & !(1 << lane) | u8::from(is_hole) << lane;
                editor.write(offset, &[bits]);
            }
        }
        self.refit(&grid, editor);
    }

    /// Refits the nodes over the patch, a level at a time from the lowest, which is stored last.
    fn refit(&self, grid: &HeightfieldGrid, editor: &mut SummedEditor<'_>) {
        // A height is a corner of the cells on both sides of it.
        let mut range = [0, 1].map(|axis| {
            let first = self.first[axis] as u32;
            let last = first + self.size()[axis] as u32 - 1;
            [first.saturating_sub(1), last.min(grid.cells()[axis] - 1)].map(|cell| cell / 2)
        });
        let mut level_start = grid.node_count();
        let mut level = 0;
        while level_start > 0 {
            let [columns, rows] = range;
            range = [columns.map(|at| at >> (2 - level % 2)), rows.map(|at| at >> (1 + level % 2))];
            level += 1;
            let size = grid.level_size(level);
            level_start -= grid_len(size);
            for row in range[1][0]..=range[1][1] {
                for column in range[0][0]..=range[0][1] {
                    refit_node(level_start + (row * size[0] + column) as usize, editor);
                }
            }
        }
        let bounds = MeshTree::from_checked_bytes(editor.bytes()).nodes[0].boxes.union();
        editor.write(offset_of!(MeshHeader, bounds), bytes_of(&bounds));
    }
}

fn node_offset(index: usize) -> usize {
    size_of::<MeshHeader>() + index * size_of::<BvhNode>()
}

fn refit_node(index: usize, editor: &mut SummedEditor<'_>) {
    let tree = MeshTree::from_checked_bytes(editor.bytes());
    let Some(heightfield) = tree.heightfield() else { return };
    let mut node = tree.nodes[index];
    for (lane, child) in tree.nodes[index].iter().enumerate() {
        let bounds = match child.leaf() {
            Some(leaf) => heightfield.bounds_of(leaf),
            None => tree.nodes[child.id as usize].boxes.union(),
        };
        node.boxes.set(lane, &bounds);
    }
    editor.write(node_offset(index), bytes_of(&node));
}
