//! Divides children among nodes by the surface area heuristic, with a full sweep along each axis.

use wide::i32x8;

use crate::{
    bvh::{
        node::{Child, MAX_DEPTH},
        simd_aabb::Bounds,
    },
    error::Limit,
};

/// The fewest children of any node but the root. It bounds the tree's depth.
pub(super) const MIN_CHILDREN: usize = 3;

const _: () = assert!(MIN_CHILDREN.pow(MAX_DEPTH as u32 - 2) > Limit::SceneSlots.maximum());

const MAX_GRANDCHILDREN: usize = 64;

pub(super) type Members = heapless::Vec<Child, MAX_GRANDCHILDREN>;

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
