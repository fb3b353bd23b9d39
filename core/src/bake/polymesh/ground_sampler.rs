//! The true height of the ground under a polygon, among all the storeys at one place.
//!
//! A region has one span in a column, so its number nearly always tells the storey. But simplifying
//! can carry a polygon a little past its region, and on a spiral that is over the region's other
//! end. So a height far from the polygon's surface counts only if it can be walked to from that
//! surface.

use super::{
    field::{Fan, Span, column},
    rules::Rules,
    workshop::{Frame, Meter},
};
use crate::{
    math::max,
    tile::{Point, Side},
};

/// A walk this long has left any such overhang behind.
const MAX_WALK_CELLS: usize = 128;

pub(super) struct Ground<'a> {
    pub(super) columns: &'a [u32],
    pub(super) spans: &'a [Span],
    pub(super) frame: &'a Frame,
    pub(super) rules: &'a Rules,
}

/// What is known of the ground at a corner of the grid before looking.
pub(super) struct Clues<'a> {
    /// Those of the polygon, and of the one across the edge in hand.
    pub(super) regions: [u16; 2],
    /// The ends of the edge, or the corners of the triangle. Their heights are right.
    pub(super) anchors: &'a [Point],
    /// The height of that edge or triangle here.
    pub(super) estimate: f32,
    /// A height this near the estimate won't be used, so it needs no check.
    pub(super) ignored_error: f32,
}

/// A span at a corner of the grid.
#[derive(Clone, Copy)]
struct Candidate {
    span: usize,
    /// Its side that starts at the corner.
    side: Side,
}

impl Ground<'_> {
    /// The height at a corner of the grid, unless the polygon has no ground there.
    #[inline]
    pub(super) fn height(
        &self,
        corner: [u16; 2],
        clues: &Clues<'_>,
        meter: &mut Meter,
    ) -> Option<u16> {
        let error = |height: u16| (f32::from(height) - clues.estimate).abs();
        let height =
            |found: Candidate| Fan::around(self.spans, found.span, found.side).height(self.rules);
        let trusted_error = max(clues.ignored_error, 0.5 * self.rules.height as f32);
        for found in self.candidates(corner) {
            meter.charge(2);
            if clues.regions.contains(&self.spans[found.span].region) {
                let height = height(found);
                let mut anchors = clues.anchors.iter();
                if error(height) <= trusted_error
                    || anchors.any(|&anchor| self.leads_to(found, corner, anchor, meter))
                {
                    return Some(height);
                }
            }
        }
        let is_near =
            |found: &Candidate| error(self.spans[found.span].floor()) <= self.rules.climb as f32;
        self.candidates(corner).find(is_near).map(height)
    }

    #[inline]
    fn candidates(&self, [x, z]: [u16; 2]) -> impl Iterator<Item = Candidate> {
        let Frame { width, border, .. } = *self.frame;
        let after = (usize::from(z) + border) * width + usize::from(x) + border;
        let columns =
            [after, after - width, after - width - 1, after - 1].into_iter().zip(Side::ALL);
        columns.flat_map(|(index, side)| {
            column(self.columns, index).map(move |span| Candidate { span, side })
        })
    }

    /// Whether walking straight from a span to an anchor's place arrives at the anchor's height.
    fn leads_to(
        &self,
        start: Candidate,
        corner: [u16; 2],
        anchor: Point,
        meter: &mut Meter,
    ) -> bool {
        let bits = self.rules.grid.subcell_bits();
        let goal = [anchor.x, anchor.z].map(|at| (i32::from(at) + (1 << bits) / 2) >> bits);
        let mut cell = [0, 1].map(|axis| i32::from(corner[axis]) - start.side.start()[axis]);
        let mut span = start.span;
        for _ in 0..MAX_WALK_CELLS {
            meter.charge(1);
            // Any of the four cells at the goal will do.
            let [east, north] =
                [0, 1].map(|axis| cell[axis].clamp(goal[axis] - 1, goal[axis]) - cell[axis]);
            if [east, north] == [0, 0] {
                let rise = i32::from(self.spans[span].floor()) - i32::from(anchor.y);
                return rise.abs() <= self.rules.height / 2;
            }
            let mut ways = [
                (east.abs(), if east > 0 { Side::East } else { Side::West }),
                (north.abs(), if north > 0 { Side::North } else { Side::South }),
            ];
            if ways[0].0 < ways[1].0 {
                ways.reverse();
            }
            let mut open = ways.into_iter().filter(|&(cells, _)| cells > 0);
            let step = open
                .find_map(|(_, side)| Some((self.spans[span].neighbor(span, side)?, side.step())));
            let Some((next, step)) = step else { return false };
            (span, cell) = (next, [cell[0] + step[0], cell[1] + step[1]]);
        }
        true
    }
}
