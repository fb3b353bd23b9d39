//! The dynamic tree's tables, and the reads and edits that a scene makes.

use super::{
    edit::{EditState, Editor},
    link::Link,
    partition::MIN_CHILDREN,
};
use crate::{
    bvh::{
        Probe, TreeStats, Walk,
        frontier::{truncate, widen},
        node::{Child, LEAF, Node, ROOT},
    },
    math::{Aabb, lanes::lane},
    memory::{Extent, Layout, Split},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct DynamicTree {
    nodes: Extent<Node>,
    /// Where each node hangs. For a free node, the number of the next free one.
    pub(super) parents: Extent<Link>,
    /// Where each leaf hangs.
    pub(super) homes: Extent<Link>,
    /// How far each leaf has moved since its place was chosen.
    drifts: Extent<f32>,
    state: EditState,
}

impl DynamicTree {
    /// The tree must be [cleared](Self::clear) before use.
    pub(crate) const fn new(layout: &mut Layout, leaves: usize) -> Self {
        let node_count = leaves / (MIN_CHILDREN - 1) + 1;
        let nodes = layout.take(node_count);
        let parents = layout.take(node_count);
        let homes = layout.take(leaves);
        let drifts = layout.take(leaves);
        Self { nodes, parents, homes, drifts, state: EditState::NEW }
    }

    pub(crate) fn clear(&mut self, bytes: &mut [u8]) {
        self.edit(bytes).adopt(ROOT, &[]);
    }

    #[inline]
    pub(crate) fn nodes<'a>(&self, bytes: &'a [u8]) -> &'a [Node] {
        self.nodes.of(bytes)
    }

    pub(crate) fn bounds(&self, bytes: &[u8]) -> Aabb {
        self.nodes(bytes).first().map_or(Aabb::EMPTY, |root| root.boxes.union())
    }

    /// The distance at which a traversal would reach a leaf, if it would.
    pub(crate) fn reach_leaf(
        &self,
        bytes: &[u8],
        leaf: u32,
        probe: &impl Probe,
        cutoff: f32,
    ) -> Option<f32> {
        let home = self.homes.of(bytes).get(leaf as usize)?;
        let reach = probe.enter(&self.nodes(bytes).get(home.node() as usize)?.boxes, widen(cutoff));
        let distance = truncate(lane(reach.distances.as_array(), home.lane()));
        (reach.lanes() >> home.lane() & 1 == 1).then_some(distance)
    }

    pub(crate) fn walk<'a>(&self, bytes: &'a [u8]) -> Walk<'a> {
        Walk::new(self.nodes(bytes), None)
    }

    pub(crate) fn stats(&self, bytes: &[u8]) -> TreeStats {
        let stats = TreeStats::of(self.walk(bytes));
        let leaf_bytes = size_of::<Link>() + size_of::<f32>();
        TreeStats {
            bytes: stats.nodes * (size_of::<Node>() + size_of::<Link>())
                + stats.leaves * leaf_bytes,
            ..stats
        }
    }

    pub(crate) fn insert(&mut self, bytes: &mut [u8], leaf: u32, bounds: &Aabb) {
        let mut editor = self.edit(bytes);
        editor.insert(Child { id: LEAF | leaf, bounds: *bounds });
        editor.wear();
    }

    pub(crate) fn remove(&mut self, bytes: &mut [u8], leaf: u32) {
        let mut editor = self.edit(bytes);
        editor.remove(leaf);
        editor.wear();
    }

    /// Gives a leaf another box.
    pub(crate) fn update(&mut self, bytes: &mut [u8], leaf: u32, bounds: &Aabb) {
        let mut editor = self.edit(bytes);
        editor.update(leaf, bounds);
        editor.wear();
    }

    /// Repairs the next few nodes, each in bounded time.
    pub(crate) fn repair(&mut self, bytes: &mut [u8], steps: usize) {
        let mut editor = self.edit(bytes);
        (0..steps).for_each(|_| editor.repair_next());
    }

    fn edit<'a>(&'a mut self, bytes: &'a mut [u8]) -> Editor<'a> {
        let (nodes, parents, homes, drifts) =
            (self.nodes, self.parents, self.homes, self.drifts).split(bytes);
        Editor { state: &mut self.state, nodes, parents, homes, drifts }
    }
}
