//! Keeps the tree good: each node in turn has its grandchildren dealt out afresh among its
//! children.
//!
//! A repair sees at most 64 boxes, and changes nothing above the node, so its work is bounded.

use super::{
    edit::Editor,
    partition::{MIN_CHILDREN, Members, divide},
};
use crate::{
    bvh::node::{Child, LEAF, ROOT},
    math::Aabb,
};

/// Edits between two repairs.
const WEAR_LIMIT: u32 = 256;

/// The most nodes that one repair passes over, in search of one that has grandchildren.
const SEARCH_LIMIT: u32 = 64;

impl Editor<'_> {
    pub(super) fn wear(&mut self) {
        self.state.wear = (self.state.wear + 1) % WEAR_LIMIT;
        if self.state.wear == 0 {
            self.repair_next();
        }
    }

    pub(super) fn repair_next(&mut self) {
        for _ in 0..SEARCH_LIMIT.min(self.state.high_water) {
            self.state.next_repair = (self.state.next_repair + 1) % self.state.high_water;
            let node = self.state.next_repair;
            if self.nodes[node as usize].children[0] & LEAF == 0 {
                return self.regroup(node);
            }
        }
    }

    fn regroup(&mut self, node: u32) {
        let old = self.nodes[node as usize];
        let mut members: Members =
            old.iter().flat_map(|child| self.nodes[child.id as usize].iter()).collect();
        let fewest = if node == ROOT { 1 } else { MIN_CHILDREN };
        let count = members.len().div_ceil(7).clamp(fewest, 8);

        // Each run of members, and the groups that it is still to become.
        let mut runs = heapless::Vec::<_, 8>::from_array([(0..members.len(), count)]);
        while let Some((run, count)) = runs.iter_mut().find(|(_, count)| *count > 1) {
            let (at, first_count) = divide(&mut members[run.clone()], *count);
            let second = (run.start + at..run.end, *count - first_count);
            (run.end, *count) = (second.0.start, first_count);
            let _ = runs.push(second);
        }
        let new_area: f32 =
            runs.iter().map(|(run, _)| union(&members[run.clone()]).half_area()).sum();
        if new_area >= old.iter().map(|child| child.bounds.half_area()).sum() {
            return;
        }
        old.iter().for_each(|child| self.free(child.id));
        let mut adopt = |(run, _): (core::ops::Range<usize>, usize)| {
            let child = self.allocate();
            self.adopt(child, &members[run])
        };
        let children: heapless::Vec<Child, 8> = runs.into_iter().map(&mut adopt).collect();
        self.adopt(node, &children);
        self.shorten(node);
    }
}

fn union(children: &[Child]) -> Aabb {
    children.iter().fold(Aabb::EMPTY, |union, child| union.union(&child.bounds))
}
