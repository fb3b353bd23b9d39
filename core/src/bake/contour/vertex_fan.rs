//! The open spans around one vertex of the cell grid, which give that vertex its height.

use crate::{
    bake::raster::{HeightScale, OpenSpan, region},
    tile::Side,
};

/// The spans that meet at a grid vertex and are connected around it.
pub(crate) struct VertexFan {
    /// The lowest and highest of the spans' floors.
    floors: [u16; 2],
    /// Whether four spans surround the vertex, and all stay walkable.
    pub(crate) is_clear: bool,
    /// Whether the vertex is clear, and between two regions with one border between them.
    pub(crate) is_plain_border: bool,
    pub(crate) touches_blocked_volume: bool,
    pub(crate) len: usize,
}

impl VertexFan {
    /// The fan around the vertex at which `start_side` of the span `start` begins.
    #[inline(always)]
    pub(crate) fn around(spans: &[OpenSpan], start: usize, start_side: Side) -> Self {
        // Nearly every fan is four spans in a ring. A missing connection leads back to its own
        // span.
        let toward = |index: usize, turns: usize| {
            spans[index].neighbors(index)[start_side.turned(turns) as usize]
        };
        let second = toward(start, 0);
        let third = toward(second, 3);
        let fourth = toward(third, 2);
        if (second == start) | (third == second) | (fourth == third) | (toward(fourth, 1) != start)
        {
            return Self::broken(spans, start, start_side);
        }
        let [a, b, c, d] = [&spans[start], &spans[second], &spans[third], &spans[fourth]];
        let is_clear = !region::is_wall(a.region.max(b.region).max(c.region).max(d.region));
        let changes = |from: &OpenSpan, to: &OpenSpan| u32::from(from.region != to.region);
        let is_blocked = |span: &OpenSpan| span.region == region::BLOCKED;
        Self {
            floors: [
                a.floor().min(b.floor()).min(c.floor()).min(d.floor()),
                a.floor().max(b.floor()).max(c.floor()).max(d.floor()),
            ],
            is_clear,
            is_plain_border: is_clear
                && changes(a, b) + changes(b, c) + changes(c, d) + changes(d, a) == 2,
            touches_blocked_volume: is_blocked(b) | is_blocked(c) | is_blocked(d),
            len: 4,
        }
    }

    /// A fan with a gap in it, or one that winds up to another storey.
    #[inline(never)]
    fn broken(spans: &[OpenSpan], start: usize, start_side: Side) -> Self {
        let mut fan = Self {
            floors: [spans[start].floor(); 2],
            is_clear: false,
            is_plain_border: false,
            touches_blocked_volume: false,
            len: 1,
        };
        // Goes round one way and, if a connection is missing, round the other way too.
        for (first_turn, next_turn) in [(0, 3), (3, 1)] {
            let mut index = start;
            let mut side = start_side;
            while let Some(next) = spans[index].neighbor(index, side.turned(first_turn)) {
                let span = &spans[next];
                if next == start {
                    return fan;
                }
                index = next;
                side = side.turned(next_turn);
                fan.touches_blocked_volume |= span.region == region::BLOCKED;
                fan.floors = [fan.floors[0].min(span.floor()), fan.floors[1].max(span.floor())];
                fan.len += 1;
            }
        }
        fan
    }

    /// The ground's height at the vertex. Each floor is at or above the ground all over its cell,
    /// so the lowest floor is the closest. But the top of a tall step must not sink into a storey
    /// under it.
    #[inline]
    pub(crate) fn ground(&self, scale: &HeightScale) -> u16 {
        (i32::from(self.floors[1]) - scale.headroom / 2).max(self.floors[0].into()) as u16
    }
}

/// The height to store for a point in a span's cell, which is `1 << bits` units wide. A point on a
/// side gets the same height from the spans on both sides of it.
#[inline]
pub(super) fn height_in_cell(
    spans: &[OpenSpan],
    index: usize,
    (point, bits): ([i32; 2], u32),
    scale: &HeightScale,
) -> u16 {
    let mut sum = 0;
    for side in Side::ALL {
        let nearness =
            |axis: usize| (1 << bits) - (point[axis] - (side.start()[axis] << bits)).abs();
        let weight = nearness(0) * nearness(1);
        if weight > 0 {
            sum += weight * i32::from(VertexFan::around(spans, index, side).ground(scale));
        }
    }
    scale.round_up((sum >> (2 * bits)) as u16)
}
