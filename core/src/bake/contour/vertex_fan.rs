//! The open spans around one vertex of the cell grid, which give that vertex its height.

use crate::{
    bake::{input::BakeConfig, raster::OpenSpan},
    tile::Side,
};

/// The spans that meet at a grid vertex and are connected around it.
pub(crate) struct VertexFan {
    /// The lowest and highest of the spans' floors.
    floors: [u16; 2],
    /// Whether four spans surround the vertex, in two regions with one border between them.
    pub(crate) is_plain_border: bool,
    pub(crate) len: usize,
}

impl VertexFan {
    /// The fan around the vertex at which `start_side` of the span `start` begins.
    #[inline]
    pub(crate) fn around(spans: &[OpenSpan], start: usize, start_side: Side) -> Self {
        let mut floors = [spans[start].floor(); 2];
        let mut region_changes = 0;
        let mut len = 1;
        // Goes round one way and, if a connection is missing, round the other way too.
        for (first_turn, next_turn) in [(0, 3), (3, 1)] {
            let mut index = start;
            let mut side = start_side;
            while let Some(next) = spans[index].neighbor(index, side.turned(first_turn)) {
                region_changes += u32::from(spans[next].region != spans[index].region);
                if next == start {
                    return Self { floors, is_plain_border: len == 4 && region_changes == 2, len };
                }
                index = next;
                side = side.turned(next_turn);
                len += 1;
                floors = [floors[0].min(spans[index].floor()), floors[1].max(spans[index].floor())];
            }
        }
        Self { floors, is_plain_border: false, len }
    }

    /// The ground's height at the vertex. Each floor is at or above the ground all over its cell,
    /// so the lowest floor is the closest. But the top of a tall step must not sink into a storey
    /// under it.
    #[inline]
    pub(crate) fn height(&self, config: &BakeConfig) -> u16 {
        self.floors[0].max(self.floors[1].saturating_sub((config.height_cells / 2) as u16))
    }
}
