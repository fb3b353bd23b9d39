//! Ordered sets of a pool's slots, as treaps: binary search trees that are also heaps by a hash of
//! the slot, and so are balanced in whatever order they are filled. Every operation is one walk
//! from the root, with no rotations and no stack (Tarjan, Levy and Timmel's "zip" and "unzip").
//!
//! They store no keys. Each call is given `is_before`, which says whether an item of the tree sorts
//! before the one in question.
#![deny(clippy::indexing_slicing)]

use super::{Extent, Layout, NONE, hash_u64};

/// Several trees over one range of items. An item is in one of them at most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Treaps {
    /// The root of each tree, and then the left and right children of each item.
    pointers: Extent<u32>,
    trees: u32,
}

fn priority(item: u32) -> u64 {
    hash_u64(item.into())
}

impl Treaps {
    /// The trees must be [cleared](Self::clear) before use.
    pub(crate) const fn new(layout: &mut Layout, trees: usize, items: usize) -> Self {
        let pointers = layout.take(trees.saturating_add(items.saturating_mul(2)));
        Self { pointers, trees: trees as u32 }
    }

    pub(crate) fn clear(&self, bytes: &mut [u8]) {
        self.pointers.with_len(self.trees as usize).slice_mut(bytes).fill(NONE);
    }

    /// Becomes a copy of other trees. It must have room for all that they hold.
    pub(crate) fn copy_from(&self, bytes: &mut [u8], from: &Self, from_bytes: &[u8]) {
        let roots = |it: &Self| it.pointers.with_len(it.trees as usize);
        let children =
            |it: &Self| Extent::<u32>::new(roots(it).end(), it.pointers.len() - it.trees as usize);
        self.clear(bytes);
        roots(self).copy_from(bytes, roots(from), from_bytes);
        children(self).copy_from(bytes, children(from), from_bytes);
    }

    /// Some item of a tree, unless the tree is empty or out of range.
    #[inline]
    pub(crate) fn root(&self, bytes: &[u8], tree: u32) -> Option<u32> {
        self.follow(bytes, tree).filter(|_| tree < self.trees)
    }

    /// The first item of a tree for which `is_before` is false.
    #[inline]
    pub(crate) fn lower_bound(
        &self,
        bytes: &[u8],
        tree: u32,
        is_before: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let mut found = None;
        let mut next = self.root(bytes, tree);
        while let Some(node) = next {
            let goes_right = is_before(node);
            found = if goes_right { found } else { next };
            next = self.follow(bytes, self.child(node, goes_right));
        }
        found
    }

    pub(crate) fn insert(
        &self,
        bytes: &mut [u8],
        tree: u32,
        item: u32,
        is_before: &dyn Fn(&[u8], u32) -> bool,
    ) {
        let pointer = self.descend(bytes, tree, item, is_before);
        let mut rest = self.follow(bytes, pointer);
        debug_assert_ne!(rest, Some(item), "the item is already in the tree");
        self.point(bytes, pointer, Some(item));

        // The subtree that the item displaces is split by key into its two children.
        let [mut left, mut right] = [self.child(item, false), self.child(item, true)];
        while let Some(node) = rest {
            let goes_left = is_before(bytes, node);
            let pointer = if goes_left { &mut left } else { &mut right };
            self.point(bytes, *pointer, rest);
            *pointer = self.child(node, goes_left);
            rest = self.follow(bytes, *pointer);
        }
        self.point(bytes, left, None);
        self.point(bytes, right, None);
    }

    pub(crate) fn remove(
        &self,
        bytes: &mut [u8],
        tree: u32,
        item: u32,
        is_before: &dyn Fn(&[u8], u32) -> bool,
    ) {
        let mut pointer = self.descend(bytes, tree, item, is_before);
        debug_assert_eq!(self.follow(bytes, pointer), Some(item), "the item isn't in the tree");

        // The item's two subtrees are merged by priority.
        let mut left = self.follow(bytes, self.child(item, false));
        let mut right = self.follow(bytes, self.child(item, true));
        while let (Some(low), Some(high)) = (left, right) {
            let takes_left = priority(low) > priority(high);
            let (node, rest) = if takes_left { (low, &mut left) } else { (high, &mut right) };
            self.point(bytes, pointer, Some(node));
            pointer = self.child(node, takes_left);
            *rest = self.follow(bytes, pointer);
        }
        self.point(bytes, pointer, left.or(right));
    }

    /// The pointer at which `item` belongs.
    fn descend(
        &self,
        bytes: &[u8],
        tree: u32,
        item: u32,
        is_before: &dyn Fn(&[u8], u32) -> bool,
    ) -> u32 {
        debug_assert!(tree < self.trees);
        let outranks = |node: &u32| priority(*node) > priority(item);
        let mut pointer = tree;
        while let Some(node) = self.follow(bytes, pointer).filter(outranks) {
            pointer = self.child(node, is_before(bytes, node));
        }
        pointer
    }

    #[inline]
    fn child(&self, item: u32, is_right: bool) -> u32 {
        self.trees + 2 * item + u32::from(is_right)
    }

    #[inline]
    fn follow(&self, bytes: &[u8], pointer: u32) -> Option<u32> {
        self.pointers.slice(bytes).get(pointer as usize).copied().filter(|&item| item != NONE)
    }

    fn point(&self, bytes: &mut [u8], pointer: u32, item: Option<u32>) {
        if let Some(pointer) = self.pointers.slice_mut(bytes).get_mut(pointer as usize) {
            *pointer = item.unwrap_or(NONE);
        }
    }
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;
    use std::{collections::BTreeSet, vec, vec::Vec};

    use super::*;
    use crate::error::Buffer;

    fn treaps(trees: usize, items: usize) -> (Treaps, Vec<u8>) {
        let mut bytes = vec![0x5a; 4 * trees + 8 * items];
        let mut layout = Layout::over(Buffer::NavMeshStorage, &bytes, 0).unwrap();
        let treaps = Treaps::new(&mut layout, trees, items);
        treaps.clear(&mut bytes);
        (treaps, bytes)
    }

    #[test]
    fn each_tree_follows_a_sorted_set_through_random_edits() {
        let (treaps, mut bytes) = treaps(3, 100);
        let key = |item: u32| item * 37 % 101;
        let mut models = [(); 3].map(|()| BTreeSet::new());
        for edit in 0..3000 {
            let item = (hash_u64(edit) >> 40) as u32 % 100;
            let tree = item % 3;
            let model = models.get_mut(tree as usize).unwrap();
            let is_before = |_: &[u8], other: u32| key(other) < key(item);
            if model.insert(key(item)) {
                treaps.insert(&mut bytes, tree, item, &is_before);
            } else {
                model.remove(&key(item));
                treaps.remove(&mut bytes, tree, item, &is_before);
            }
            for least in 0..102 {
                let found = treaps.lower_bound(&bytes, tree, |other| key(other) < least);
                assert_eq!(found.map(key), model.range(least..).next().copied());
            }
        }
        assert_eq!(treaps.root(&bytes, 3), None);
    }

    #[test]
    fn a_tree_that_is_filled_in_order_stays_shallow() {
        const ITEMS: u32 = 1 << 14;
        let (treaps, mut bytes) = treaps(1, ITEMS as usize);
        (0..ITEMS).for_each(|item| treaps.insert(&mut bytes, 0, item, &|_, other| other < item));
        let depth = |item: u32| {
            let depth = Cell::new(0);
            treaps.lower_bound(&bytes, 0, |other| {
                depth.set(depth.get() + 1);
                other < item
            });
            depth.get()
        };
        assert!((0..ITEMS).map(depth).max() <= Some(3 * ITEMS.ilog2()));
    }
}
