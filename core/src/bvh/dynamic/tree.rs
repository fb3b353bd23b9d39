//! The dynamic tree's tables, and the reads and edits that a scene makes.

use super::{
    bulk::staging_nodes,
    edit::{EditState, Editor},
    link::ParentLink,
    partition::node_capacity,
};
use crate::{
    bvh::{
        Probe, TreeStats, Walk,
        frontier::{round_down_distance, round_up_cutoff},
        node::{BvhChild, BvhNode, LEAF, ROOT},
        split::BuildPrimitive,
    },
    math::{Aabb, lanes::lane},
    memory::{Extent, Layout, SplitBorrow},
};

/// An R-tree in a scene's storage. A leaf's id is its shape's slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DynamicTree {
    nodes: Extent<BvhNode>,
    /// Each node's link to its parent. For a free node, the index of the next free node.
    pub(super) parents: Extent<ParentLink>,
    /// Each leaf's link to its parent.
    pub(super) leaf_parents: Extent<ParentLink>,
    /// How far each leaf has moved since it was inserted.
    drifts: Extent<f32>,
    state: EditState,
}

impl DynamicTree {
    /// The tree must be [cleared](Self::clear) before use.
    pub(crate) const fn new(layout: &mut Layout, leaves: usize) -> Self {
        let node_count = node_capacity(leaves);
        let nodes = layout.take(node_count);
        let parents = layout.take(node_count);
        let leaf_parents = layout.take(leaves);
        let drifts = layout.take(leaves);
        Self { nodes, parents, leaf_parents, drifts, state: EditState::NEW }
    }

    pub(crate) fn clear(&mut self, bytes: &mut [u8]) {
        self.edit(bytes).set_children(ROOT, &[]);
    }

    /// Becomes a copy of another tree. It must have room for every leaf that that has had.
    pub(crate) fn copy_from(&mut self, bytes: &mut [u8], from: &Self, from_bytes: &[u8]) {
        self.nodes.copy_from(
            bytes,
            from.nodes.with_len(from.state.high_water as usize),
            from_bytes,
        );
        self.parents.copy_from(bytes, from.parents, from_bytes);
        self.leaf_parents.copy_from(bytes, from.leaf_parents, from_bytes);
        self.drifts.copy_from(bytes, from.drifts, from_bytes);
        self.state = from.state;
    }

    #[inline]
    pub(crate) fn nodes<'a>(&self, bytes: &'a [u8]) -> &'a [BvhNode] {
        self.nodes.slice(bytes)
    }

    pub(crate) fn bounds(&self, bytes: &[u8]) -> Aabb {
        self.nodes(bytes).first().map_or(Aabb::EMPTY, |root| root.boxes.union())
    }

    /// The distance that a traversal with `probe` would report for a leaf, if the probe hits the
    /// leaf's box within `cutoff`.
    pub(crate) fn leaf_distance(
        &self,
        bytes: &[u8],
        leaf: u32,
        probe: &impl Probe,
        cutoff: f32,
    ) -> Option<f32> {
        let link = self.leaf_parents.slice(bytes).get(leaf as usize)?;
        let hits = probe.test_boxes(
            &self.nodes(bytes).get(link.node() as usize)?.boxes,
            round_up_cutoff(cutoff),
        );
        let distance = round_down_distance(lane(hits.distances.as_array(), link.lane()));
        (hits.lanes() >> link.lane() & 1 == 1).then_some(distance)
    }

    pub(crate) fn walk<'a>(&self, bytes: &'a [u8]) -> Walk<'a> {
        Walk::new(self.nodes(bytes), None)
    }

    pub(crate) fn stats(&self, bytes: &[u8]) -> TreeStats {
        let stats = TreeStats::from_walk(self.walk(bytes));
        let leaf_bytes = size_of::<ParentLink>() + size_of::<f32>();
        TreeStats {
            bytes: stats.nodes * (size_of::<BvhNode>() + size_of::<ParentLink>())
                + stats.leaves * leaf_bytes,
            ..stats
        }
    }

    pub(crate) fn insert(&mut self, bytes: &mut [u8], leaf: u32, bounds: &Aabb) {
        let mut editor = self.edit(bytes);
        editor.insert(BvhChild { id: LEAF | leaf, bounds: *bounds });
        editor.count_edit();
    }

    pub(crate) fn remove(&mut self, bytes: &mut [u8], leaf: u32) {
        let mut editor = self.edit(bytes);
        editor.remove(leaf);
        editor.count_edit();
    }

    /// Moves a leaf to new bounds.
    pub(crate) fn update(&mut self, bytes: &mut [u8], leaf: u32, bounds: &Aabb) {
        let mut editor = self.edit(bytes);
        editor.update(leaf, bounds);
        editor.count_edit();
    }

    /// Replaces the tree with a new one of at most `most` leaves. `next_leaf` gives each leaf and
    /// its box in turn. It is lent the storage, but must not read the tree's tables.
    pub(crate) fn load(
        &mut self,
        bytes: &mut [u8],
        most: usize,
        mut next_leaf: impl FnMut(&[u8]) -> Option<(u32, Aabb)>,
    ) {
        // Fewer than two leaves need no splits, and their table may have no room for staging.
        if most < 2 {
            self.state = EditState::NEW;
            self.clear(bytes);
            next_leaf(bytes)
                .into_iter()
                .for_each(|(leaf, bounds)| self.insert(bytes, leaf, &bounds));
            return;
        }
        let kept = self.nodes.with_len(self.nodes.len() - staging_nodes(most));
        let staged = Extent::<BuildPrimitive>::new(kept.end(), most);
        let mut len = 0;
        while let Some((leaf, bounds)) = next_leaf(bytes) {
            staged.slice_mut(bytes)[len] = BuildPrimitive::new(LEAF | leaf, &bounds);
            self.drifts.slice_mut(bytes)[leaf as usize] = 0.0;
            len += 1;
        }
        self.state = EditState::NEW;
        let (nodes, parents, leaf_parents, drifts, leaves) =
            (kept, self.parents, self.leaf_parents, self.drifts, staged.with_len(len)).split(bytes);
        Editor { state: &mut self.state, nodes, parents, leaf_parents, drifts }.load(leaves);
    }

    /// Repairs the next few nodes, each in bounded time.
    pub(crate) fn repair(&mut self, bytes: &mut [u8], steps: usize) {
        let mut editor = self.edit(bytes);
        (0..steps).for_each(|_| editor.repair_next());
    }

    fn edit<'a>(&'a mut self, bytes: &'a mut [u8]) -> Editor<'a> {
        let (nodes, parents, leaf_parents, drifts) =
            (self.nodes, self.parents, self.leaf_parents, self.drifts).split(bytes);
        Editor { state: &mut self.state, nodes, parents, leaf_parents, drifts }
    }
}
