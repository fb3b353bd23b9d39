//! The nodes of a search, laid open for whoever wants to see where it went.

use super::{
    Ground, NavFilter, Navigator, PathQuery,
    map::Map,
    nodes::{Node, Nodes},
};
use crate::{error::Result, tile::Grid};

/// The polygons and links that a search has reached.
#[derive(Clone, Copy, Debug)]
pub struct Explored<'a> {
    pub(super) map: &'a Map<'a>,
    pub(super) nodes: &'a [Node],
}

/// One of those.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SearchNode<'a> {
    /// The polygon or link.
    pub ground: Ground<'a>,
    /// The one that it was reached from, unless it is the start's.
    pub parent: Option<Ground<'a>>,
    /// Whether the search has yet to go on from it.
    pub is_open: bool,
}

impl<'a> Explored<'a> {
    /// The nodes, in the order in which they were reached.
    pub fn nodes(&self) -> impl Iterator<Item = SearchNode<'a>> + use<'a> {
        let Self { map, nodes } = *self;
        let ground = |node: &Node| Ground::at(map, node.place);
        nodes.iter().filter_map(move |node| {
            let parent = nodes.get(usize::from(node.parent)).and_then(ground);
            Some(SearchNode { ground: ground(node)?, parent, is_open: !node.is_closed() })
        })
    }

    pub(crate) fn grid(&self) -> &'a Grid {
        self.map.grid()
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Makes the search that [`Self::find_path`] would, and returns its nodes in place of a path.
    ///
    /// # Errors
    /// As [`Self::find_path`].
    pub fn explore<'a>(&'a self, query: &PathQuery, scratch: &'a mut [u8]) -> Result<Explored<'a>> {
        let mut nodes = Nodes::new(scratch, &self.map)?;
        if let Ok(mut errand) = self.prepare(query)? {
            self.run_to_end(&mut errand.quest, &mut nodes)?;
        }
        Ok(Explored { map: &self.map, nodes: nodes.into_all() })
    }
}
