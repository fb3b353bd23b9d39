//! Sorting and reversing. The standard library's sorts recurse, and both they and its `reverse`
//! leave panic paths in the binary.

/// Shell sort, so that no item is `before` an earlier one. It isn't stable.
pub(crate) fn sort_by<T>(items: &mut [T], before: impl Fn(&T, &T) -> bool) {
    let mut gap = 1;
    while gap < items.len() / 9 {
        gap = 3 * gap + 1;
    }
    while gap > 0 {
        for mut index in gap..items.len() {
            while let Ok([earlier, later]) =
                items.get_disjoint_mut([index.wrapping_sub(gap), index])
                && before(later, earlier)
            {
                core::mem::swap(earlier, later);
                index -= gap;
            }
        }
        gap /= 3;
    }
}

pub(crate) fn reverse<T>(mut items: &mut [T]) {
    while let [first, between @ .., last] = items {
        core::mem::swap(first, last);
        items = between;
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    #[test]
    fn shell_sort_agrees_with_the_standard_sort() {
        let mut rng = fastrand::Rng::with_seed(2);
        for len in 0..300 {
            let mut ours: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
            let mut theirs = ours.clone();
            super::sort_by(&mut ours, |left, right| left < right);
            theirs.sort_unstable();
            assert_eq!(ours, theirs);
        }
    }
}
