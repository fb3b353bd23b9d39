//! A search's first look at a polygon: which ways out lead anywhere new.
//!
//! Often none does, and the way into the polygon then needn't be worked out.

use super::{
    crossings::Crossing,
    map::{Face, Map},
    nodes::{Node, Nodes},
    place::Place,
};
use crate::tile::Point;

/// Ways into polygons that aren't closed, and their nodes. An edge on a tile's border can have any
/// number, so they are taken a few at a time.
pub(super) type Exits<'a> = heapless::Vec<(Crossing<'a>, u16), 8>;

/// What else was found.
pub(super) struct Survey {
    /// The opening back into the polygon that the search came from.
    pub(super) entrance: Option<[Point; 2]>,
    /// How many ways were looked at before the exits filled, and whether any are left.
    pub(super) looked_at: usize,
    pub(super) has_more: bool,
    pub(super) meets_missing_tile: bool,
}

impl<'a> Map<'a> {
    /// Lists the ways out of a polygon that lead on, after the first `skipped`. Two convex polygons
    /// share one opening at most, so taking one exit leaves the others' nodes as they were found.
    #[inline(always)]
    pub(super) fn survey(
        &self,
        nodes: &Nodes<'_>,
        face: &Face<'a>,
        (came_from, skipped): (Place, usize),
        exits: &mut Exits<'a>,
    ) -> Survey {
        let mut entrance = None;
        let mut seen = 0;
        let mut looked_at = 0;
        let meets_missing_tile = self.for_each_crossing(
            face,
            #[inline(always)]
            |crossing| {
                seen += 1;
                if crossing.into == came_from {
                    entrance = Some(crossing.ends);
                }
                if seen <= skipped || exits.is_full() {
                    return;
                }
                looked_at = seen;
                if crossing.into == came_from {
                    return;
                }
                let known = nodes.find(crossing.into);
                if !nodes.get(known).is_some_and(Node::is_closed) {
                    let _ = exits.push((crossing, known));
                }
            },
        );
        Survey { entrance, looked_at, has_more: looked_at < seen, meets_missing_tile }
    }
}
