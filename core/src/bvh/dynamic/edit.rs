//! Adding, removing and moving a leaf: nodes split when they overflow and merge when they run low.

use wide::f32x8;

use super::{
    link::Link,
    partition::{MIN_CHILDREN, divide},
};
use crate::{
    bvh::node::{Child, LEAF, MAX_PENDING, Node, ROOT},
    math::{
        Aabb,
        lanes::{Lanes, least_lane},
    },
    memory::NONE,
};

/// A leaf looks for a new place once it has moved by this share of its parent's size.
const PATIENCE: f32 = 0.2;

/// The most nodes that the search for a place looks at, once it has found one.
const MAX_LOOKS: u32 = 16;

/// The children of a node that overflows, or of a node that has too few and its sibling.
type Children = heapless::Vec<Child, { 8 + MIN_CHILDREN - 1 }>;

/// What a tree keeps between edits, besides its tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct EditState {
    /// The head of the list of free nodes.
    first_free: u32,
    /// Nodes from here on have never been used.
    pub(super) high_water: u32,
    /// The node that is next to be repaired.
    pub(super) next_repair: u32,
    /// Edits since the last repair.
    pub(super) wear: u32,
}

impl EditState {
    pub(super) const NEW: Self =
        Self { first_free: NONE, high_water: ROOT + 1, next_repair: 0, wear: 0 };
}

/// A tree's tables, borrowed for one edit. The `DynamicTree` fields of the same names describe them.
pub(super) struct Editor<'a> {
    pub(super) state: &'a mut EditState,
    pub(super) nodes: &'a mut [Node],
    pub(super) parents: &'a mut [Link],
    pub(super) homes: &'a mut [Link],
    pub(super) drifts: &'a mut [f32],
}

impl Editor<'_> {
    pub(super) fn insert(&mut self, mut newcomer: Child) {
        self.drifts[(newcomer.id ^ LEAF) as usize] = 0.0;
        let mut node = self.best_home(&newcomer.bounds);
        while self.nodes[node as usize].len() == 8 {
            let mut children: Children =
                self.nodes[node as usize].iter().chain([newcomer]).collect();
            let at = divide(&mut children, 2).0;
            let sibling = self.allocate();
            newcomer = self.adopt(sibling, &children[at..]);
            if node == ROOT {
                let other = self.allocate();
                let other = self.adopt(other, &children[..at]);
                self.adopt(ROOT, &[other]);
            } else {
                self.adopt(node, &children[..at]);
                self.refit(node);
                node = self.parents[node as usize].node();
            }
        }
        self.hang(Link::new(node, self.nodes[node as usize].len()), &newcomer);
        self.refit_upwards(node);
    }

    pub(super) fn remove(&mut self, leaf: u32) {
        let mut node = self.unhang(self.homes[leaf as usize]);
        while node != ROOT && self.nodes[node as usize].len() < MIN_CHILDREN {
            let link = self.parents[node as usize];
            let sibling = self.closest_child(
                link.node(),
                &self.nodes[node as usize].boxes.union(),
                link.lane(),
            );
            let mut children: Children = self.nodes[node as usize]
                .iter()
                .chain(self.nodes[sibling as usize].iter())
                .collect();
            let at = if children.len() > 8 { divide(&mut children, 2).0 } else { 0 };
            self.adopt(sibling, &children[at..]);
            self.refit(sibling);
            if at == 0 {
                self.free(node);
            } else {
                self.adopt(node, &children[..at]);
                self.refit(node);
            }
            node = if at == 0 { self.unhang(link) } else { link.node() };
        }
        self.shorten(node);
        self.refit_upwards(node);
    }

    /// A small move only stretches the boxes above the leaf.
    pub(super) fn update(&mut self, leaf: u32, bounds: &Aabb) {
        let home = self.homes[leaf as usize];
        let old = self.bounds_at(home);
        let parent = self.parents[home.node() as usize];
        let step = (bounds.min - old.min).abs().max((bounds.max - old.max).abs()).max_element();
        self.drifts[leaf as usize] += step;
        let drift = self.drifts[leaf as usize];
        if home.node() != ROOT && drift > PATIENCE * self.bounds_at(parent).size().max_element() {
            self.remove(leaf);
            self.insert(Child { id: LEAF | leaf, bounds: *bounds });
        } else {
            self.nodes[home.node() as usize].boxes.set(home.lane(), bounds);
            self.refit_upwards(home.node());
        }
    }

    /// The lowest node by which the tree's surface area grows least if it takes in `bounds`. The
    /// search follows the cheapest child first, and then looks at a few other ways.
    fn best_home(&self, bounds: &Aabb) -> u32 {
        let mut pending = heapless::Vec::<(u32, f32), MAX_PENDING>::from_array([(ROOT, 0.0)]);
        let mut best = (ROOT, f32::INFINITY);
        let mut looks = 0;
        while let Some((index, growth)) = pending.pop() {
            let node = &self.nodes[index as usize];
            if growth >= best.1 || (looks >= MAX_LOOKS && best.1.is_finite()) {
                continue;
            }
            if node.children[0] & LEAF != 0 {
                best = (index, growth);
                continue;
            }
            looks += 1;
            let costs = growths(node, bounds, 0);
            let (cheapest, _) = least_lane(costs);
            for lane in Lanes((costs + growth).simd_lt(best.1).to_bitmask() & !(1 << cheapest))
                .chain([cheapest])
            {
                let _ = pending.push((node.children[lane], growth + costs.as_array()[lane]));
            }
        }
        best.0
    }

    /// The child, other than that in lane `except`, that grows least by taking in `bounds`.
    fn closest_child(&self, node: u32, bounds: &Aabb, except: usize) -> u32 {
        let node = &self.nodes[node as usize];
        node.children[least_lane(growths(node, bounds, 1 << except)).0]
    }

    /// If `node` is the root, with one node under it, it takes that one's place.
    pub(super) fn shorten(&mut self, node: u32) {
        if let [only, NONE, ..] = self.nodes[node as usize].children
            && only & LEAF == 0
        {
            let children: Children = self.nodes[only as usize].iter().collect();
            self.adopt(node, &children);
            self.free(only);
        }
    }

    /// Makes `children` the node's, and returns the node as a child.
    pub(super) fn adopt(&mut self, node: u32, children: &[Child]) -> Child {
        self.nodes[node as usize] = Node::EMPTY;
        for (lane, child) in children.iter().enumerate() {
            self.hang(Link::new(node, lane), child);
        }
        Child { id: node, bounds: self.nodes[node as usize].boxes.union() }
    }

    fn hang(&mut self, link: Link, child: &Child) {
        self.nodes[link.node() as usize].set(link.lane(), child.id, &child.bounds);
        let links = if child.id & LEAF == 0 { &mut self.parents } else { &mut self.homes };
        links[(child.id & !LEAF) as usize] = link;
    }

    /// Takes a child out, moves the last into its lane, and returns the parent.
    fn unhang(&mut self, link: Link) -> u32 {
        let node = &self.nodes[link.node() as usize];
        let last = node.len() - 1;
        if link.lane() != last {
            self.hang(link, &node.child(last));
        }
        self.nodes[link.node() as usize].set(last, NONE, &Aabb::EMPTY);
        link.node()
    }

    fn bounds_at(&self, link: Link) -> Aabb {
        self.nodes[link.node() as usize].boxes.get(link.lane())
    }

    /// Updates the node's box in its parent, and returns whether it changed.
    fn refit(&mut self, node: u32) -> bool {
        let link = self.parents[node as usize];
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
            self.state.high_water += 1;
            return self.state.high_water - 1;
        }
        self.state.first_free = self.parents[node as usize].0;
        node
    }

    /// A free node is empty, so the repairs pass over it.
    pub(super) fn free(&mut self, node: u32) {
        self.nodes[node as usize].children = [NONE; 8];
        self.parents[node as usize] = Link(core::mem::replace(&mut self.state.first_free, node));
    }
}

/// How much each child would grow by taking in `bounds`: for ever, if its lane is unused or in
/// `barred`. Of those that wouldn't grow at all, the smallest comes out least.
#[inline]
fn growths(node: &Node, bounds: &Aabb, barred: u32) -> f32x8 {
    let before = node.boxes.half_areas_with(&Aabb::EMPTY);
    let after = node.boxes.half_areas_with(bounds);
    let mut growths = (after - before * 0.999).to_array();
    Lanes(barred | (0xff << node.len() & 0xff)).for_each(|lane| growths[lane] = f32::INFINITY);
    f32x8::from_array(growths)
}
