//! The open spans around one vertex of the cell grid, which give that vertex its height.

use crate::{
    bake::raster::{HeightScale, SpanGraph, region},
    tile::Side,
};

/// The spans that meet at a grid vertex and are connected around it.
#[derive(Clone, Copy)]
pub(crate) enum VertexFan {
    /// Four spans in a ring, as nearly always.
    Ring([usize; 4]),
    /// A fan with a gap in it, or one that winds up to another storey. It is given by one span, and
    /// that span's side which begins at the vertex.
    Broken(usize, Side),
}

impl VertexFan {
    /// The fan around the vertex at which `start_side` of the span `start` begins.
    #[inline(always)]
    pub(crate) fn around(graph: SpanGraph<'_>, start: usize, start_side: Side) -> Self {
        // A missing connection leads back to its own span.
        let toward = |index: usize, turns: usize| graph.toward(index, start_side.turned(turns));
        let second = toward(start, 0);
        let third = toward(second, 3);
        let fourth = toward(third, 2);
        if (second == start) | (third == second) | (fourth == third) | (toward(fourth, 1) != start)
        {
            return Self::Broken(start, start_side);
        }
        Self::Ring([start, second, third, fourth])
    }

    /// The regions of four spans that surround the vertex, if all stay walkable.
    #[inline(always)]
    pub(super) fn clear_regions(self, regions: &[u16]) -> Option<[u16; 4]> {
        let Self::Ring([a, b, c, d]) = self else { return None };
        let [a, b, c, d] = [regions[a], regions[b], regions[c], regions[d]];
        (!region::is_wall(a.max(b).max(c.max(d)))).then_some([a, b, c, d])
    }

    #[inline(always)]
    pub(super) fn touches_blocked_volume(self, graph: SpanGraph<'_>, regions: &[u16]) -> bool {
        self.fold(graph, false, |touches, span| touches | (regions[span] == region::BLOCKED))
    }

    /// The ground's height at the vertex. Each floor is at or above the ground all over its cell,
    /// so the lowest floor is the closest. But the top of a tall step must not sink into a storey
    /// under it.
    #[inline(always)]
    pub(crate) fn ground(self, graph: SpanGraph<'_>, scale: &HeightScale) -> u16 {
        let [lowest, highest] = self.fold(graph, [u16::MAX, 0], |[lowest, highest], span| {
            [lowest.min(graph[span].floor()), highest.max(graph[span].floor())]
        });
        (i32::from(highest) - scale.headroom / 2).max(lowest.into()) as u16
    }

    #[inline(always)]
    fn fold<T>(self, graph: SpanGraph<'_>, initial: T, add: impl Fn(T, usize) -> T) -> T {
        match self {
            Self::Ring([a, b, c, d]) => add(add(add(add(initial, a), b), c), d),
            Self::Broken(start, side) => fold_broken(graph, (start, side), initial, add),
        }
    }
}

/// Goes round a vertex one way and, if a connection is missing, round the other way too.
#[inline(never)]
fn fold_broken<T>(
    graph: SpanGraph<'_>,
    (start, start_side): (usize, Side),
    initial: T,
    add: impl Fn(T, usize) -> T,
) -> T {
    let mut folded = add(initial, start);
    for (first_turn, next_turn) in [(0, 3), (3, 1)] {
        let mut index = start;
        let mut side = start_side;
        while let Some(next) = graph.neighbor(index, side.turned(first_turn)) {
            if next == start {
                return folded;
            }
            index = next;
            side = side.turned(next_turn);
            folded = add(folded, next);
        }
    }
    folded
}

/// The height to store for a point in a span's cell, which is `1 << bits` units wide. A point on a
/// side gets the same height from the spans on both sides of it.
#[inline]
pub(super) fn height_in_cell(
    graph: SpanGraph<'_>,
    index: usize,
    (point, bits): ([i32; 2], u32),
    scale: &HeightScale,
) -> u16 {
    let [east, north] = point;
    let [west, south] = [(1 << bits) - east, (1 << bits) - north];
    let weighted = |side: Side, weight: i32| match weight {
        ..=0 => 0,
        _ => weight * i32::from(VertexFan::around(graph, index, side).ground(graph, scale)),
    };
    let sum = weighted(Side::West, west * south)
        + weighted(Side::North, west * north)
        + weighted(Side::East, east * north)
        + weighted(Side::South, east * south);
    scale.round_up((sum >> (2 * bits)) as u16)
}
