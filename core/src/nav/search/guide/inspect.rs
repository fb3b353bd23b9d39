//! A read-only view of the guide, for debug drawing.

use super::store::Guide;
use crate::{
    math::{Aabb, Vec3},
    memory::Storage,
    nav::tiles::NavMesh,
    tile::TileRange,
};

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Calls `visit` with each block's rectangle, and whether the block awaits repair. The rectangle
    /// has y up, and is at the mean height of the block's gates.
    pub(crate) fn for_each_guide_block(&self, mut visit: impl FnMut(Aabb, bool)) {
        let Some(guide) = Guide::of(&self.loaded_tiles()) else { return };
        let grid = self.grid();
        for (block, range) in guide.blocks().iter() {
            let TileRange { first, last } = range.intersection(&guide.blocks().extent);
            let gates = guide.record(block).map_or(&[][..], |record| record.gates);
            let y = gates.iter().fold(0.0, |sum, gate| sum + gate.position.y)
                / gates.len().max(1) as f32;
            let [low, high] =
                [first, last].map(|tile| grid.up().box_to_y_up(&grid.footprint(tile)));
            visit(
                Aabb::new(Vec3 { y, ..low.min }, Vec3 { y, ..high.max }),
                guide.needs_repair(block),
            );
        }
    }

    /// Calls `visit` with each gate's position, and those of the gates that its edges lead to.
    pub(crate) fn for_each_gate(
        &self,
        mut visit: impl FnMut(Vec3, &mut dyn Iterator<Item = Vec3>),
    ) {
        let Some(guide) = Guide::of(&self.loaded_tiles()) else { return };
        let up = self.grid().up();
        for record in guide.blocks().iter().filter_map(|(block, _)| guide.record(block)) {
            for (index, gate) in record.gates.iter().enumerate() {
                let ends = record
                    .edges_from(index)
                    .iter()
                    .filter_map(|edge| record.gates.get(usize::from(edge.to)));
                visit(up.to_world(gate.position), &mut ends.map(|end| up.to_world(end.position)));
            }
        }
    }
}
