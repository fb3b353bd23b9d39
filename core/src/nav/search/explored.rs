//! A read-only view of a search's nodes, for debug drawing.

use super::node::NodeRecord;
use crate::{
    nav::{filter::Ground, tiles::LoadedTiles},
    tile::Grid,
};

/// The polygons and links that a search has reached.
#[derive(Clone, Copy, Debug)]
pub struct Explored<'a> {
    pub(in crate::nav) tiles: &'a LoadedTiles<'a>,
    pub(in crate::nav) nodes: &'a [NodeRecord],
}

/// A polygon or link that a search has reached.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SearchNode<'a> {
    /// The polygon or link.
    pub ground: Ground<'a>,
    /// The polygon or link that it was reached from, or `None` for the start's polygon.
    pub parent: Option<Ground<'a>>,
    /// Whether the node is in the open list, waiting to be expanded.
    pub is_open: bool,
}

impl<'a> Explored<'a> {
    /// The nodes, in the order in which they were reached.
    pub fn nodes(&self) -> impl Iterator<Item = SearchNode<'a>> + use<'a> {
        let Self { tiles, nodes } = *self;
        let ground = |node: &NodeRecord| Ground::at(tiles, node.polygon);
        nodes.iter().filter_map(move |node| {
            let parent = nodes.get(usize::from(node.parent)).and_then(ground);
            Some(SearchNode { ground: ground(node)?, parent, is_open: !node.is_closed() })
        })
    }

    pub(crate) fn grid(&self) -> &'a Grid {
        self.tiles.grid()
    }
}
