//! Conservative rasterisation. A triangle comes in; a solid span goes into every column that it
//! passes through.
//!
//! Nothing is clipped. By the separating axis theorem, the heights that a triangle has within a
//! column are those allowed by all of: its plane over the cell, its silhouette from the side over
//! the cell's x, and its silhouette from the front over the cell's z. The last two are found once
//! for each x and once for each z, so a cell costs one plane step. A triangle within one row or
//! column of cells, as most walls are, needs only one silhouette.
//!
//! `blocks` sets up four triangles at once, and writes sixteen columns at once. `plain` is its
//! twin, which also takes what is rare: a triangle that is clipped by the bounds, or is an error.
//! Both charge the same work and pause at the same blocks, so a bake takes the same steps on every
//! CPU. All arithmetic is in the grid's own cells, so a column is the same in every tile and strip.

mod blocks;
mod face;
mod plain;
mod rasterizer;
mod setup;
mod views;

use crate::{bake::input::Chunk, error::Result, math::batch::HAS_SIMD};
use setup::TriangleGroup;

pub(super) use rasterizer::{BlockCursor, Rasterizer, SideView};

impl Rasterizer<'_> {
    /// Takes triangles off the end of a chunk, until it is empty or the batch or the strip is full.
    pub(super) fn rasterize(&mut self, chunk: &mut Chunk) -> Result<()> {
        if HAS_SIMD { self.rasterize_in_groups(chunk) } else { self.rasterize_singly(chunk) }
    }

    #[inline(never)]
    pub(super) fn rasterize_in_groups(&mut self, chunk: &mut Chunk) -> Result<()> {
        let mut group = TriangleGroup::default();
        while self.may_go_on() && !chunk.triangles.is_empty() {
            let len = chunk.triangles.len();
            let members = [1, 2, 3, 4].map(|back| &chunk.triangles[len.saturating_sub(back)]);
            group.set_up(members, self);
            let mut done = 0;
            while done < len.min(4)
                && self.may_go_on()
                && self.write_member(&group, done, members[done])?
            {
                self.cursor = BlockCursor::default();
                done += 1;
            }
            chunk.triangles.truncate(len - done);
        }
        Ok(())
    }

    pub(super) fn rasterize_singly(&mut self, chunk: &mut Chunk) -> Result<()> {
        while let Some(triangle) = chunk.triangles.last().filter(|_| self.may_go_on()) {
            if self.write_plainly(triangle)? {
                self.cursor = BlockCursor::default();
                chunk.triangles.pop();
            }
        }
        Ok(())
    }
}
