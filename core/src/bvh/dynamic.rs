//! A tree whose leaves come and go: an R-tree in the same eight-wide nodes.
//!
//! Every leaf is at the same depth, and every node but the root has three to eight children. So the
//! depth and the number of nodes are bounded whatever the order of edits, an edit touches one way
//! to the root, and nothing ever needs a rebuild. The root stays node 0.

use super::node::{LEAF, MAX_DEPTH, Node};
use crate::{
    error::{Limit, Result},
    math::Aabb,
    memory::{Arena, Extent, NONE, Split, sort_by},
};

const MIN_CHILDREN: usize = 3;

const _: () = assert!(MIN_CHILDREN.pow(MAX_DEPTH as u32 - 1) > Limit::SceneSlots.maximum());

#[derive(Clone, Copy, Debug)]
pub(crate) struct DynamicTree {
    nodes: Extent<Node>,
    /// Each node's parent. For a free node, the next free one.
    parents: Extent<u32>,
    /// Each leaf's parent.
    homes: Extent<u32>,
    first_free: u32,
    /// Nodes from here on have never been used.
    high_water: u32,
}

#[derive(Clone, Copy)]
struct Child {
    id: u32,
    bounds: Aabb,
}

/// The children of a node that overflows, or of a node that has too few and its sibling.
type Children = heapless::Vec<Child, { 8 + MIN_CHILDREN - 1 }>;

impl DynamicTree {
    /// The tree must be [cleared](Self::clear) before use.
    pub(crate) fn new(arena: &mut Arena, leaves: usize) -> Result<Self> {
        let nodes = leaves / (MIN_CHILDREN - 1) + 1;
        let (nodes, parents, homes) = (arena.take(nodes)?, arena.take(nodes)?, arena.take(leaves)?);
        Ok(Self { nodes, parents, homes, first_free: NONE, high_water: 1 })
    }

    pub(crate) fn clear(&self, bytes: &mut [u8]) {
        self.nodes.with_len(1).of_mut(bytes).fill(Node::EMPTY);
    }

    #[inline]
    pub(crate) fn nodes<'a>(&self, bytes: &'a [u8]) -> &'a [Node] {
        self.nodes.of(bytes)
    }

    pub(crate) fn bounds(&self, bytes: &[u8]) -> Aabb {
        self.nodes(bytes).first().map_or(Aabb::EMPTY, |root| root.boxes.union())
    }

    pub(crate) fn insert(&mut self, bytes: &mut [u8], leaf: u32, bounds: &Aabb) {
        self.edit(bytes).insert(Child { id: LEAF | leaf, bounds: *bounds });
    }

    pub(crate) fn remove(&mut self, bytes: &mut [u8], leaf: u32) {
        self.edit(bytes).remove(leaf);
    }

    fn edit<'a>(&'a mut self, bytes: &'a mut [u8]) -> Editor<'a> {
        let (nodes, parents, homes) = (self.nodes, self.parents, self.homes).split(bytes);
        Editor { tree: self, nodes, parents, homes }
    }
}

struct Editor<'a> {
    tree: &'a mut DynamicTree,
    nodes: &'a mut [Node],
    parents: &'a mut [u32],
    homes: &'a mut [u32],
}

impl Editor<'_> {
    fn insert(&mut self, mut newcomer: Child) {
        let mut node = 0;
        while self.nodes[node as usize].children[0] & LEAF == 0 {
            node = closest(&self.children(node, NONE), &newcomer.bounds);
        }
        loop {
            let mut children = self.children(node, NONE);
            children.extend([newcomer]);
            if children.len() <= 8 {
                self.adopt(node, &children);
                return self.refit_above(node);
            }
            let (first, second) = divide(&mut children);
            let sibling = self.allocate();
            newcomer = self.adopt(sibling, second);
            if node == 0 {
                let other = self.allocate();
                let both = [self.adopt(other, first), newcomer];
                self.adopt(0, &both);
                return;
            }
            self.adopt(node, first);
            node = self.refit(node);
        }
    }

    fn remove(&mut self, leaf: u32) {
        let (mut node, mut leaving) = (self.homes[leaf as usize], LEAF | leaf);
        loop {
            let mut children = self.children(node, leaving);
            if node == 0
                && let [only] = children[..]
                && only.id & LEAF == 0
            {
                children = self.children(only.id, NONE);
                self.free(only.id);
            }
            let remainder = self.adopt(node, &children);
            if node == 0 || children.len() >= MIN_CHILDREN {
                return self.refit_above(node);
            }
            let sibling =
                closest(&self.children(self.parents[node as usize], node), &remainder.bounds);
            children.extend(self.children(sibling, NONE));
            if children.len() > 8 {
                let (first, second) = divide(&mut children);
                self.adopt(node, first);
                self.adopt(sibling, second);
                self.refit(sibling);
                return self.refit_above(node);
            }
            self.adopt(sibling, &children);
            self.free(node);
            (node, leaving) = (self.refit(sibling), node);
        }
    }

    fn children(&self, node: u32, except: u32) -> Children {
        let node = &self.nodes[node as usize];
        let child = |lane| Child { id: node.children[lane], bounds: node.boxes.get(lane) };
        (0..node.len()).map(child).filter(|child| child.id != except).collect()
    }

    /// Makes `children` the node's, and returns the node as a child.
    fn adopt(&mut self, node: u32, children: &[Child]) -> Child {
        self.nodes[node as usize] = Node::EMPTY;
        for (lane, child) in children.iter().enumerate() {
            self.nodes[node as usize].set(lane, child.id, &child.bounds);
            let parents = if child.id & LEAF == 0 { &mut self.parents } else { &mut self.homes };
            parents[(child.id & !LEAF) as usize] = node;
        }
        Child { id: node, bounds: union(children) }
    }

    /// Updates the node's box in its parent, and returns the parent.
    fn refit(&mut self, node: u32) -> u32 {
        let (parent, bounds) =
            (self.parents[node as usize], self.nodes[node as usize].boxes.union());
        let above = &mut self.nodes[parent as usize];
        if let Some(lane) = above.children.iter().position(|&child| child == node) {
            above.boxes.set(lane, &bounds);
        }
        parent
    }

    fn refit_above(&mut self, mut node: u32) {
        while node != 0 {
            node = self.refit(node);
        }
    }

    fn allocate(&mut self) -> u32 {
        let node = self.tree.first_free;
        if node == NONE {
            self.tree.high_water += 1;
            return self.tree.high_water - 1;
        }
        self.tree.first_free = self.parents[node as usize];
        node
    }

    fn free(&mut self, node: u32) {
        self.parents[node as usize] = core::mem::replace(&mut self.tree.first_free, node);
    }
}

fn union(children: &[Child]) -> Aabb {
    children.iter().fold(Aabb::EMPTY, |union, child| union.union(&child.bounds))
}

/// The child that grows least by taking in `bounds`, and of those the smallest.
fn closest(children: &[Child], bounds: &Aabb) -> u32 {
    let cost = |child: &&Child| {
        let area = child.bounds.half_area();
        [child.bounds.union(bounds).half_area() - area, area].map(|area| area.abs().to_bits())
    };
    children.iter().min_by_key(cost).map_or(NONE, |child| child.id)
}

/// Parts more than eight children into the two groups with the least surface area.
fn divide(children: &mut [Child]) -> (&[Child], &[Child]) {
    let sort_along = |children: &mut [Child], axis: usize| {
        let key = |child: &Child| (child.bounds.center().to_array()[axis], child.id);
        sort_by(children, |left, right| key(left) < key(right));
    };
    let mut best = (f32::INFINITY, 0, MIN_CHILDREN);
    for axis in 0..3 {
        sort_along(children, axis);
        for at in MIN_CHILDREN..=children.len() - MIN_CHILDREN {
            let cost = union(&children[..at]).half_area() + union(&children[at..]).half_area();
            if cost < best.0 {
                best = (cost, axis, at);
            }
        }
    }
    sort_along(children, best.1);
    children.split_at(best.2)
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::{error::Buffer, math::Vec3};

    /// Checks the subtree, gathers its leaves, and returns its height.
    fn check(nodes: &[Node], index: u32, leaves: &mut [Option<Aabb>]) -> usize {
        let node = &nodes[index as usize];
        assert!(index == 0 || node.len() >= MIN_CHILDREN);
        let height = |lane| match (node.children[lane], node.boxes.get(lane)) {
            (child, bounds) if child & LEAF != 0 => {
                assert_eq!(leaves[(child ^ LEAF) as usize].replace(bounds), None);
                0
            }
            (child, bounds) => {
                assert_eq!(bounds, nodes[child as usize].boxes.union());
                check(nodes, child, leaves)
            }
        };
        let heights: Vec<usize> = (0..node.len()).map(height).collect();
        assert!(heights.iter().all(|&height| height == heights[0]));
        heights.first().map_or(1, |height| height + 1)
    }

    #[test]
    fn any_order_of_edits_leaves_a_tight_balanced_tree() {
        const LEAVES: usize = 300;
        let mut random = fastrand::Rng::with_seed(5);
        let bytes = &mut vec![0xff; 40_000];
        let mut arena = Arena::new(Buffer::SceneStorage, bytes).unwrap();
        let mut tree = DynamicTree::new(&mut arena, LEAVES).unwrap();
        tree.clear(bytes);
        let mut model = vec![None; LEAVES];
        for step in 0..12_000 {
            let (leaf, filling) = (random.usize(..LEAVES), step / 2000 % 2 == 0);
            if model[leaf].is_none() && filling {
                let corner = Vec3::from([(); 3].map(|()| f32::from(random.u8(..9))));
                let bounds = model[leaf].insert(Aabb::new(corner, corner + random.f32()));
                tree.insert(bytes, leaf as u32, bounds);
            } else if model[leaf].is_some() && (!filling || step % 9 == 0) {
                tree.remove(bytes, leaf as u32);
                model[leaf] = None;
            }
            let mut found = vec![None; LEAVES];
            assert!(check(tree.nodes(bytes), 0, &mut found) <= 5);
            assert_eq!(found, model);
        }
    }
}
