//! Divides children among nodes by the surface area heuristic, with a full sweep along each axis.

use core::ops::Range;

use wide::i32x8;

use crate::{
    bvh::{
        node::{BvhChild, MAX_DEPTH},
        simd_aabb::SimdAabb,
    },
    error::Limit,
};

/// The fewest children of any node but the root. It bounds the tree's depth.
pub(super) const MIN_CHILDREN: usize = 3;

const _: () = assert!(MIN_CHILDREN.pow(MAX_DEPTH as u32 - 2) > Limit::SceneSlots.maximum());

/// The most nodes that a tree of so many leaves can have.
pub(super) const fn node_capacity(leaves: usize) -> usize {
    leaves / (MIN_CHILDREN - 1) + 1
}

const MAX_GRANDCHILDREN: usize = 64;

pub(super) type Grandchildren = heapless::Vec<BvhChild, MAX_GRANDCHILDREN>;

/// The range of items in each group.
pub(super) type Groups = heapless::Vec<Range<usize>, 8>;

/// Reorders `children` into at most eight groups of a node's size, and returns each one's range.
pub(super) fn partition_into_groups(children: &mut [BvhChild], groups: usize) -> Groups {
    divide(children.len(), groups, |range, count| partition_children(&mut children[range], count))
}

/// Divides `0..len` into at most eight ranges. `bisect` is given a range and a number of groups,
/// and returns how many items and how many groups are on the first side.
#[inline]
pub(super) fn divide(
    len: usize,
    groups: usize,
    mut bisect: impl FnMut(Range<usize>, usize) -> (usize, usize),
) -> Groups {
    // Each range, and the number of groups that it must still be divided into.
    let mut ranges = heapless::Vec::<_, 8>::from_array([(0..len, groups)]);
    while let Some((range, count)) = ranges.iter_mut().find(|(_, count)| *count > 1) {
        let (split_at, first_count) = bisect(range.clone(), *count);
        let second = (range.start + split_at..range.end, *count - first_count);
        range.end = second.0.start;
        *count = first_count;
        let pushed = ranges.push(second);
        debug_assert!(pushed.is_ok(), "there are at most eight groups");
    }
    ranges.into_iter().map(|(range, _)| range).collect()
}

/// Makes the first split on the way to `groups` nodes of the least surface area. Reorders
/// `children`, and returns how many children and how many groups are on the first side.
pub(super) fn partition_children(children: &mut [BvhChild], groups: usize) -> (usize, usize) {
    let mut boxes = [SimdAabb::EMPTY; MAX_GRANDCHILDREN];
    boxes
        .iter_mut()
        .zip(&*children)
        .for_each(|(bounds, child)| *bounds = SimdAabb::from(&child.bounds));
    let len = children.len();
    debug_assert!(groups >= 2 && (MIN_CHILDREN * groups..=8 * groups).contains(&len));
    let orders = [0, 1, 2].map(|axis| order_along(children, axis));
    let fits =
        |children: usize, groups: usize| (MIN_CHILDREN * groups..=8 * groups).contains(&children);
    let mut best = (f32::INFINITY, 0, (0, 0));
    let groups_per_member = groups as f32 / len as f32;
    for (axis, order) in orders.iter().enumerate() {
        let box_at = |rank: usize| boxes[usize::from(order[rank]) % MAX_GRANDCHILDREN];
        let mut areas_from = [0.0; MAX_GRANDCHILDREN];
        let mut after = SimdAabb::EMPTY;
        let mut before = SimdAabb::EMPTY;
        for rank in (1..len).rev() {
            after = after.union(box_at(rank));
            areas_from[rank] = after.half_area();
        }
        for (rank, area_after) in (1..len).zip(&areas_from[1..]) {
            before = before.union(box_at(rank - 1));
            let first_groups =
                ((rank as i32 as f32 * groups_per_member + 0.5) as i32).clamp(1, groups as i32 - 1);
            let cost = before.half_area() * first_groups as f32
                + area_after * (groups as i32 - first_groups) as f32;
            let first_groups = first_groups as usize;
            if fits(rank, first_groups) & fits(len - rank, groups - first_groups) & (cost < best.0)
            {
                best = (cost, axis, (rank, first_groups));
            }
        }
    }
    debug_assert!(best.0.is_finite(), "some split leaves both sides a legal number of children");
    let unsorted: Grandchildren = children.iter().copied().collect();
    children
        .iter_mut()
        .zip(orders[best.1])
        .for_each(|(child, index)| *child = unsorted[usize::from(index)]);
    best.2
}

/// The children's indices, sorted by centre along `axis`. Each child's rank is the count of smaller
/// keys. That has no branch to mispredict, so a repair takes a fifth of the time that it would with
/// a comparison sort.
fn order_along(children: &[BvhChild], axis: usize) -> [u8; MAX_GRANDCHILDREN] {
    let mut keys = [i32::MAX; MAX_GRANDCHILDREN];
    for (index, (key, child)) in (0..).zip(keys.iter_mut().zip(children)) {
        // Map the floats to integers in the same order, with the index in the low bits to break
        // ties.
        let bits = child.bounds.center().to_array()[axis].to_bits() as i32;
        *key = (bits ^ (bits >> 31 & i32::MAX)) & !63 | index;
    }
    let blocks = &keys.as_chunks().0[..children.len().div_ceil(8)];
    let mut order = [0; MAX_GRANDCHILDREN];
    for (index, &key) in (0..).zip(&keys[..children.len()]) {
        let count = |sum: i32x8, &block: &[i32; 8]| {
            sum - i32x8::from_array(block).simd_lt(i32x8::splat(key))
        };
        order[blocks.iter().fold(i32x8::ZERO, count).reduce_add() as usize % MAX_GRANDCHILDREN] =
            index;
    }
    order
}
