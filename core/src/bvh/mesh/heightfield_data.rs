//! A heightfield builder's input: the caller's grid of heights, its storage size, and the code that
//! writes it as a mesh.

use bytemuck::Zeroable;

use super::{
    MeshTree,
    header::{FORMAT, MeshHeader},
    heightfield::{HeightfieldGrid, HeightfieldView, grid_len},
};
use crate::{
    bvh::node::{self, BvhNode},
    error::{Buffer, Limit, Result, require},
    math::{MAX_COORDINATE, UpAxis},
    memory::{Arena, NONE, SplitBorrow, const_clamp, const_min, with_slack},
};

/// A grid of heights from which to [build a mesh](crate::Mesh::heightfield), at about 6 bytes a
/// triangle.
///
/// The first height is over the origin. A row runs along +x, and rows follow each other along +z,
/// or +y if z is up. Cells are numbered the same way. Cell `n` is triangles `2n` and `2n + 1`,
/// split by the diagonal from its lowest corner; the first is on the side of the next row.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct HeightfieldData<'a> {
    layout: HeightfieldGrid,
    heights: &'a [f32],
    holes: &'a [bool],
    materials: &'a [u16],
}

impl<'a> HeightfieldData<'a> {
    /// Rows of `columns` heights each, with `spacing` between the heights of a row and between
    /// rows.
    pub const fn new(heights: &'a [f32], columns: usize, spacing: [f32; 2]) -> Self {
        let rows = heights.len() / const_clamp(columns, 1, usize::MAX);
        let samples = [
            const_min(columns, u32::MAX as usize) as u32,
            const_min(rows, u32::MAX as usize) as u32,
        ];
        Self {
            layout: HeightfieldGrid { samples, spacing, z_up: 0 },
            heights,
            holes: &[],
            materials: &[],
        }
    }

    /// Leaves out the triangles whose flag is `true`. `holes` has a flag for each cell, or one for
    /// each triangle.
    #[must_use]
    pub const fn with_holes(self, holes: &'a [bool]) -> Self {
        Self { holes, ..self }
    }

    /// Adds material indices, which hits report: one for each cell, or one for each triangle.
    #[must_use]
    pub const fn with_materials(self, materials: &'a [u16]) -> Self {
        Self { materials, ..self }
    }

    /// Chooses the axis of the heights, which is y by default.
    #[must_use]
    pub const fn with_up(self, up: UpAxis) -> Self {
        Self {
            layout: HeightfieldGrid { z_up: matches!(up, UpAxis::Z) as u32, ..self.layout },
            ..self
        }
    }

    /// The bytes of storage that the heightfield takes, or 0 if it exceeds a [`Limit`]. Building it
    /// takes no scratch.
    pub const fn storage_bytes(&self) -> usize {
        with_slack(self.stored_bytes())
    }

    const fn stored_bytes(&self) -> usize {
        let [columns, rows] = self.layout.samples;
        let side = Limit::HeightfieldSide.maximum() as u32;
        if columns > side
            || rows > side
            || self.layout.cell_count() > Limit::MeshTriangles.maximum() / 2
        {
            return 0;
        }
        MeshTree::bytes_for(self.layout.node_count(), 0, self.material_count(), 0)
            + self.layout.stored_bytes()
    }

    const fn material_count(&self) -> usize {
        if self.materials.is_empty() { 0 } else { 2 * self.layout.cell_count() }
    }

    fn check(&self) -> Result<()> {
        self.layout.check()?;
        require(
            self.heights.len() == grid_len(self.layout.samples),
            "the number of heights",
            "a multiple of the columns",
        )?;
        require(
            self.heights.iter().all(|height| height.abs() <= MAX_COORDINATE),
            "a height",
            "finite and within 1e9",
        )?;
        let fits =
            |len: usize| [0, 1, 2].map(|each| each * self.layout.cell_count()).contains(&len);
        require(
            fits(self.holes.len()) && fits(self.materials.len()),
            "the number of holes or materials",
            "that of the cells, or twice that",
        )
    }

    /// A triangle's entry in a list that has one for each cell, or for each triangle.
    fn entry<T: Copy + Default>(&self, list: &[T], triangle: usize) -> T {
        list.get(if list.len() == self.layout.cell_count() { triangle / 2 } else { triangle })
            .copied()
            .unwrap_or_default()
    }

    pub(crate) fn build(&self, storage: &mut [u8]) -> Result<()> {
        self.check()?;
        let layout = &self.layout;
        let mut arena = Arena::new(Buffer::MeshStorage, storage)?;
        arena.check_room(self.stored_bytes())?;
        let header = arena.take::<MeshHeader>(1)?;
        let nodes = arena.take::<BvhNode>(layout.node_count())?;
        let materials = arena.take::<u16>(self.material_count())?;
        let start = arena.take::<HeightfieldGrid>(1)?;
        let heights = arena.take::<f32>(self.heights.len())?;
        let holes = arena.take::<u8>(layout.block_count().next_multiple_of(4))?;
        start.slice_mut(storage).fill(*layout);
        heights.slice_mut(storage).copy_from_slice(self.heights);

        let (header, nodes, materials, holes) = (header, nodes, materials, holes).split(storage);
        materials
            .iter_mut()
            .enumerate()
            .for_each(|(triangle, material)| *material = self.entry(self.materials, triangle));
        for (block, bits) in (0..).zip(&mut *holes) {
            let is_hole =
                |triangle: u32| triangle == NONE || self.entry(self.holes, triangle as usize);
            *bits = layout
                .triangles_in(block)
                .into_iter()
                .rev()
                .fold(0, |bits, triangle| bits << 1 | u8::from(is_hole(triangle)));
        }
        nodes.iter_mut().zip(layout.nodes()).for_each(|(stored, node)| *stored = node);
        let heightfield = HeightfieldView { layout, heights: self.heights, holes };
        node::refit(nodes, |leaf| heightfield.bounds_of(leaf));
        header.fill(MeshHeader {
            triangles: 2 * layout.cell_count() as u32,
            nodes: nodes.len() as u32,
            materials: materials.len() as u32,
            bounds: nodes[0].boxes.union(),
            heightfield_offset: start.offset() as u32,
            ..MeshHeader::zeroed()
        });
        debug_assert_eq!(arena.used(), self.stored_bytes());
        FORMAT.seal(&mut storage[..arena.used()]);
        Ok(())
    }
}
