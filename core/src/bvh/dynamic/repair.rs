//! Keeps the tree good: each node in turn has its grandchildren dealt out afresh among its
//! children.
//!
//! A repair sees at most 64 boxes, and changes nothing above the node, so its work is bounded.

use wide::i32x8;

use super::{MIN_CHILDREN, edit::Editor};
use crate::{
    bvh::{
        node::{Child, LEAF, ROOT},
        split::Bounds,
    },
    math::Aabb,
};

/// Edits between two repairs.
const WEAR_LIMIT: u32 = 256;

/// The most nodes that one repair passes over, in search of one that has grandchildren.
const SEARCH_LIMIT: u32 = 64;

const MAX_GRANDCHILDREN: usize = 64;

type Members = heapless::Vec<Child, MAX_GRANDCHILDREN>;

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

/// Makes the first cut towards `groups` nodes of the least surface area. It reorders the members,
/// and returns how many are on the first side, and how many of the groups.
pub(super) fn divide(members: &mut [Child], groups: usize) -> (usize, usize) {
    let mut boxes = [Bounds::EMPTY; MAX_GRANDCHILDREN];
    boxes
        .iter_mut()
        .zip(&*members)
        .for_each(|(bounds, member)| *bounds = Bounds::from(&member.bounds));
    let len = members.len();
    let orders = [0, 1, 2].map(|axis| order_along(members, axis));
    let fits =
        |members: usize, groups: usize| (MIN_CHILDREN * groups..=8 * groups).contains(&members);
    let mut best = (f32::INFINITY, 0, (0, 0));
    let groups_per_member = groups as f32 / len as f32;
    for (axis, order) in orders.iter().enumerate() {
        let box_at = |at: usize| boxes[usize::from(order[at]) % MAX_GRANDCHILDREN];
        let mut areas_from = [0.0; MAX_GRANDCHILDREN];
        let mut after = Bounds::EMPTY;
        let mut before = Bounds::EMPTY;
        for at in (1..len).rev() {
            after = after.union(box_at(at));
            areas_from[at] = after.half_area();
        }
        for (at, area_after) in (1..len).zip(&areas_from[1..]) {
            before = before.union(box_at(at - 1));
            let first_groups =
                ((at as i32 as f32 * groups_per_member + 0.5) as i32).clamp(1, groups as i32 - 1);
            let cost = before.half_area() * first_groups as f32
                + area_after * (groups as i32 - first_groups) as f32;
            let first_groups = first_groups as usize;
            if fits(at, first_groups) & fits(len - at, groups - first_groups) & (cost < best.0) {
                best = (cost, axis, (at, first_groups));
            }
        }
    }
    let unsorted: Members = members.iter().copied().collect();
    members
        .iter_mut()
        .zip(orders[best.1])
        .for_each(|(member, index)| *member = unsorted[usize::from(index)]);
    best.2
}

/// The members' indices in the order of their centres. Each finds its place by counting those
/// before it, which has no branch to mispredict, so a repair takes a fifth of the time that it
/// would with a sort.
fn order_along(members: &[Child], axis: usize) -> [u8; MAX_GRANDCHILDREN] {
    let mut keys = [i32::MAX; MAX_GRANDCHILDREN];
    for (index, (key, member)) in (0..).zip(keys.iter_mut().zip(members)) {
        // As integers in the same order, with the index in the last bits to break ties.
        let bits = member.bounds.center().to_array()[axis].to_bits() as i32;
        *key = (bits ^ (bits >> 31 & i32::MAX)) & !63 | index;
    }
    let blocks = &keys.as_chunks().0[..members.len().div_ceil(8)];
    let mut order = [0; MAX_GRANDCHILDREN];
    for (index, &key) in (0..).zip(&keys[..members.len()]) {
        let count = |sum: i32x8, &block: &[i32; 8]| {
            sum - i32x8::from_array(block).simd_lt(i32x8::splat(key))
        };
        order[blocks.iter().fold(i32x8::ZERO, count).reduce_add() as usize % MAX_GRANDCHILDREN] =
            index;
    }
    order
}
