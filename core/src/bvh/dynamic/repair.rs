//! Keeps the tree good: each node in turn has its grandchildren dealt out afresh among its children.
//!
//! A repair sees at most 64 boxes, and changes nothing above the node, so its work is bounded.

use super::{DynamicTree, FIRST_INNER, MIN_CHILDREN, edit::Editor};
use crate::{
    bvh::node::{Child, LEAF},
    math::Aabb,
    memory::sort_by,
};

/// Edits between two repairs.
const WEAR_LIMIT: u32 = 32;

/// The most nodes that one repair passes over, in search of one that has grandchildren.
const SEARCH_LIMIT: u32 = 64;

const MAX_GRANDCHILDREN: usize = 64;

impl Editor<'_> {
    pub(super) fn wear(&mut self) {
        self.tree.wear = (self.tree.wear + 1) % WEAR_LIMIT;
        if self.tree.wear == 0 {
            self.repair_next();
        }
    }

    pub(super) fn repair_next(&mut self) {
        for _ in 0..SEARCH_LIMIT.min(self.tree.high_water) {
            self.tree.next_repair = (self.tree.next_repair + 1) % self.tree.high_water;
            let node = self.tree.next_repair;
            if node != DynamicTree::TOP && self.nodes[node as usize].children[0] & LEAF == 0 {
                return self.regroup(node);
            }
        }
    }

    fn regroup(&mut self, node: u32) {
        let old = self.nodes[node as usize];
        let mut members: heapless::Vec<Child, MAX_GRANDCHILDREN> =
            old.iter().flat_map(|child| self.nodes[child.id as usize].iter()).collect();
        let fewest = if node < FIRST_INNER { 1 } else { MIN_CHILDREN };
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

/// Makes the first cut towards `groups` nodes of the least surface area. It reorders the members, and
/// returns how many are on the first side, and how many of the groups.
pub(super) fn divide(members: &mut [Child], groups: usize) -> (usize, usize) {
    let sort_along = |members: &mut [Child], axis: usize| {
        let key = |child: &Child| (child.bounds.center().to_array()[axis], child.id);
        sort_by(members, |left, right| key(left) < key(right));
    };
    let fits =
        |members: usize, groups: usize| (MIN_CHILDREN * groups..=8 * groups).contains(&members);
    let (len, mut best) = (members.len(), (f32::INFINITY, 0, (0, 0)));
    for axis in 0..3 {
        sort_along(members, axis);
        let (mut areas_from, mut bounds) = ([0.0; MAX_GRANDCHILDREN], Aabb::EMPTY);
        for (area, member) in areas_from.iter_mut().zip(&*members).rev() {
            bounds = bounds.union(&member.bounds);
            *area = bounds.half_area();
        }
        bounds = Aabb::EMPTY;
        for at in 1..len {
            bounds = bounds.union(&members[at - 1].bounds);
            let first_groups = ((2 * at * groups + len) / (2 * len)).clamp(1, groups - 1);
            let cost = bounds.half_area() * first_groups as f32
                + areas_from[at] * (groups - first_groups) as f32;
            if cost < best.0 && fits(at, first_groups) && fits(len - at, groups - first_groups) {
                best = (cost, axis, (at, first_groups));
            }
        }
    }
    sort_along(members, best.1);
    best.2
}
