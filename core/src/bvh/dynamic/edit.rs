//! Inserting, removing and moving a leaf. Nodes split when they overflow and merge when they
//! underflow.

use wide::f32x8;

use super::{
    link::ParentLink,
    partition::{MIN_CHILDREN, partition_children},
};
use crate::{
    bvh::node::{BvhChild, BvhNode, LEAF, MAX_PENDING, ROOT},
    math::{
        Aabb,
        lanes::{LaneIndices, min_lane},
    },
    memory::NONE,
};

/// A leaf is reinserted once it has moved by this fraction of its parent's longest side.
const REINSERT_DRIFT: f32 = 0.2;

/// The search for a leaf's parent stops after expanding this many nodes, once it has a candidate.
const MAX_EXPANSIONS: u32 = 16;

/// The children of a node that overflows, or of a node that has too few and its sibling.
type SplitChildren = heapless::Vec<BvhChild, { 8 + MIN_CHILDREN - 1 }>;

/// What a tree keeps between edits, besides its tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct EditState {
    /// The head of the list of free nodes.
    first_free: u32,
    /// Nodes from here on have never been used.
    pub(super) high_water: u32,
    /// The node that the search for the next repair starts after.
    pub(super) next_repair: u32,
    /// Edits since the last repair.
    pub(super) edits_since_repair: u32,
}

impl EditState {
    pub(super) const NEW: Self =
        Self { first_free: NONE, high_water: ROOT + 1, next_repair: 0, edits_since_repair: 0 };
}

/// A tree's tables, borrowed for one edit. The `DynamicTree` fields of the same names describe
/// them.
pub(super) struct Editor<'a> {
    pub(super) state: &'a mut EditState,
    pub(super) nodes: &'a mut [BvhNode],
    pub(super) parents: &'a mut [ParentLink],
    pub(super) leaf_parents: &'a mut [ParentLink],
    pub(super) drifts: &'a mut [f32],
}

impl Editor<'_> {
    pub(super) fn insert(&mut self, mut new_child: BvhChild) {
        debug_assert!(new_child.leaf().is_some() && !new_child.bounds.is_empty());
        self.drifts[(new_child.id ^ LEAF) as usize] = 0.0;
        let mut node = self.choose_parent(&new_child.bounds);
        debug_assert!(self.nodes[node as usize].children[0] & LEAF != 0, "leaves share one depth");
        while self.nodes[node as usize].len() == 8 {
            let mut children: SplitChildren =
                self.nodes[node as usize].iter().chain([new_child]).collect();
            let split_at = partition_children(&mut children, 2).0;
            let sibling = self.allocate();
            new_child = self.set_children(sibling, &children[split_at..]);
            if node == ROOT {
                let other = self.allocate();
                let other = self.set_children(other, &children[..split_at]);
                self.set_children(ROOT, &[other]);
            } else {
                self.set_children(node, &children[..split_at]);
                self.refit(node);
                node = self.parents[node as usize].node();
            }
        }
        self.attach(ParentLink::new(node, self.nodes[node as usize].len()), &new_child);
        self.refit_upwards(node);
    }

    pub(super) fn remove(&mut self, leaf: u32) {
        debug_assert_eq!(
            self.child_at(self.leaf_parents[leaf as usize]),
            LEAF | leaf,
            "links are mutual"
        );
        let mut node = self.detach(self.leaf_parents[leaf as usize]);
        while node != ROOT && self.nodes[node as usize].len() < MIN_CHILDREN {
            let link = self.parents[node as usize];
            let sibling = self.closest_child(
                link.node(),
                &self.nodes[node as usize].boxes.union(),
                link.lane(),
            );
            debug_assert!(sibling != node && sibling & LEAF == 0, "a node has a sibling node");
            let mut children: SplitChildren = self.nodes[node as usize]
                .iter()
                .chain(self.nodes[sibling as usize].iter())
                .collect();
            let split_at =
                if children.len() > 8 { partition_children(&mut children, 2).0 } else { 0 };
            self.set_children(sibling, &children[split_at..]);
            self.refit(sibling);
            if split_at == 0 {
                self.free(node);
            } else {
                self.set_children(node, &children[..split_at]);
                self.refit(node);
            }
            node = if split_at == 0 { self.detach(link) } else { link.node() };
        }
        self.collapse_root(node);
        self.refit_upwards(node);
    }

    /// Moves a leaf. A small move only refits its ancestors, and a large drift reinserts it.
    pub(super) fn update(&mut self, leaf: u32, bounds: &Aabb) {
        let link = self.leaf_parents[leaf as usize];
        debug_assert_eq!(self.child_at(link), LEAF | leaf, "links are mutual");
        let old = self.bounds_at(link);
        let parent = self.parents[link.node() as usize];
        let step = (bounds.min - old.min).abs().max((bounds.max - old.max).abs()).max_element();
        self.drifts[leaf as usize] += step;
        let drift = self.drifts[leaf as usize];
        if link.node() != ROOT
            && drift > REINSERT_DRIFT * self.bounds_at(parent).size().max_element()
        {
            self.remove(leaf);
            self.insert(BvhChild { id: LEAF | leaf, bounds: *bounds });
        } else {
            self.nodes[link.node() as usize].boxes.set(link.lane(), bounds);
            self.refit_upwards(link.node());
        }
    }

    /// The bottom-level node whose taking `bounds` adds least to the tree's surface area. This is a
    /// branch and bound that follows the cheapest child first, and then tries a few other paths.
    fn choose_parent(&self, bounds: &Aabb) -> u32 {
        let mut pending = heapless::Vec::<(u32, f32), MAX_PENDING>::from_array([(ROOT, 0.0)]);
        let mut best = (ROOT, f32::INFINITY);
        let mut expansions = 0;
        while let Some((index, growth)) = pending.pop() {
            let node = &self.nodes[index as usize];
            if growth >= best.1 || (expansions >= MAX_EXPANSIONS && best.1.is_finite()) {
                continue;
            }
            if node.children[0] & LEAF != 0 {
                best = (index, growth);
                continue;
            }
            expansions += 1;
            let costs = growths(node, bounds, 0);
            let (cheapest, _) = min_lane(costs);
            for lane in
                LaneIndices((costs + growth).simd_lt(best.1).to_bitmask() & !(1 << cheapest))
                    .chain([cheapest])
            {
                let pushed = pending.push((node.children[lane], growth + costs.as_array()[lane]));
                debug_assert!(pushed.is_ok(), "the tree is no deeper than MAX_DEPTH");
            }
        }
        best.0
    }

    /// The child, other than that in lane `except`, that grows least by taking in `bounds`.
    fn closest_child(&self, node: u32, bounds: &Aabb, except: usize) -> u32 {
        let node = &self.nodes[node as usize];
        node.children[min_lane(growths(node, bounds, 1 << except)).0]
    }

    /// If the only child of `node` is a node, replaces `node` with that child. Only the root can
    /// have a single child.
    pub(super) fn collapse_root(&mut self, node: u32) {
        if let [only, NONE, ..] = self.nodes[node as usize].children
            && only & LEAF == 0
        {
            debug_assert_eq!(node, ROOT);
            let children: SplitChildren = self.nodes[only as usize].iter().collect();
            self.set_children(node, &children);
            self.free(only);
        }
    }

    /// Replaces the children of `node`, and returns `node` as a child for its own parent.
    pub(super) fn set_children(&mut self, node: u32, children: &[BvhChild]) -> BvhChild {
        debug_assert!(children.len() <= 8 && (node == ROOT || children.len() >= MIN_CHILDREN));
        self.nodes[node as usize] = BvhNode::EMPTY;
        for (lane, child) in children.iter().enumerate() {
            self.attach(ParentLink::new(node, lane), child);
        }
        BvhChild { id: node, bounds: self.nodes[node as usize].boxes.union() }
    }

    /// Writes `child` into the lane that `link` names, and points the child back at it.
    fn attach(&mut self, link: ParentLink, child: &BvhChild) {
        debug_assert!(link.lane() <= self.nodes[link.node() as usize].len(), "lanes have no gaps");
        self.nodes[link.node() as usize].set(link.lane(), child.id, &child.bounds);
        let links = if child.id & LEAF == 0 { &mut self.parents } else { &mut self.leaf_parents };
        links[(child.id & !LEAF) as usize] = link;
    }

    /// Removes a child, moves the last child into its lane, and returns the parent.
    fn detach(&mut self, link: ParentLink) -> u32 {
        let node = &self.nodes[link.node() as usize];
        debug_assert!(link.lane() < node.len());
        let last = node.len() - 1;
        if link.lane() != last {
            self.attach(link, &node.child(last));
        }
        self.nodes[link.node() as usize].set(last, NONE, &Aabb::EMPTY);
        link.node()
    }

    fn child_at(&self, link: ParentLink) -> u32 {
        self.nodes[link.node() as usize].children[link.lane()]
    }

    fn bounds_at(&self, link: ParentLink) -> Aabb {
        self.nodes[link.node() as usize].boxes.get(link.lane())
    }

    /// Updates the node's box in its parent, and returns whether it changed.
    fn refit(&mut self, node: u32) -> bool {
        let link = self.parents[node as usize];
        debug_assert_eq!(self.child_at(link), node, "links are mutual");
        let bounds = self.nodes[node as usize].boxes.union();
        let changed = self.bounds_at(link) != bounds;
        self.nodes[link.node() as usize].boxes.set(link.lane(), &bounds);
        changed
    }

    fn refit_upwards(&mut self, mut node: u32) {
        while node != ROOT && self.refit(node) {
            node = self.parents[node as usize].node();
        }
    }

    pub(super) fn allocate(&mut self) -> u32 {
        let node = self.state.first_free;
        if node == NONE {
            debug_assert!(
                (self.state.high_water as usize) < self.nodes.len(),
                "MIN_CHILDREN bounds the node count"
            );
            self.state.high_water += 1;
            return self.state.high_water - 1;
        }
        debug_assert_eq!(self.nodes[node as usize].len(), 0, "a free node has no children");
        self.state.first_free = self.parents[node as usize].0;
        node
    }

    /// Puts a node on the free list. It is left without children, so that repairs skip it.
    pub(super) fn free(&mut self, node: u32) {
        debug_assert!(node != ROOT && node < self.state.high_water);
        debug_assert_ne!(self.nodes[node as usize].len(), 0, "the node is already free");
        self.nodes[node as usize].children = [NONE; 8];
        self.parents[node as usize] =
            ParentLink(core::mem::replace(&mut self.state.first_free, node));
    }
}

/// How much each child's half area would grow by including `bounds`, or infinity if its lane is
/// unused or set in `excluded`. Among children that wouldn't grow at all, the smallest gets the
/// lowest cost.
#[inline]
fn growths(node: &BvhNode, bounds: &Aabb, excluded: u32) -> f32x8 {
    let before = node.boxes.half_areas_with(&Aabb::EMPTY);
    let after = node.boxes.half_areas_with(bounds);
    let mut growths = (after - before * 0.999).to_array();
    LaneIndices(excluded | (0xff << node.len() & 0xff))
        .for_each(|lane| growths[lane] = f32::INFINITY);
    f32x8::from_array(growths)
}
