//! Cuts a run of triangles in two: by the surface area heuristic over bins, or at the median.
//!
//! A leaf of eight triangles costs the same to test as a leaf of one, so the heuristic counts
//! blocks of eight, not triangles. That fills the leaves.

use bytemuck::{Pod, Zeroable};
use wide::{f32x4, i32x4};

use crate::{
    math::{
        Aabb,
        lanes::{narrow, round, widen},
    },
    memory::sort_by,
};

const BINS: usize = 16;

/// A triangle, as far as the builder cares.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Item {
    low: [f32; 4],
    high: [f32; 4],
    pub(super) triangle: u32,
}

impl Item {
    pub(super) fn new(triangle: u32, bounds: &Aabb) -> Self {
        Self { low: widen(bounds.min).to_array(), high: widen(bounds.max).to_array(), triangle }
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds { low: f32x4::from_array(self.low), high: f32x4::from_array(self.high) }
    }

    /// Twice the centre, which orders the same.
    #[inline]
    fn center(&self) -> f32x4 {
        f32x4::from_array(self.low) + f32x4::from_array(self.high)
    }
}

/// A box in two registers.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    low: f32x4,
    high: f32x4,
}

impl Bounds {
    const EMPTY: Self =
        Self { low: f32x4::splat(f32::INFINITY), high: f32x4::splat(f32::NEG_INFINITY) };

    pub(super) fn around(items: &[Item]) -> Self {
        items.iter().map(Item::bounds).fold(Self::EMPTY, Self::union)
    }

    fn around_centers(items: &[Item]) -> Self {
        let point = |center| Self { low: center, high: center };
        items.iter().map(Item::center).map(point).fold(Self::EMPTY, Self::union)
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self { low: self.low.fast_min(other.low), high: self.high.fast_max(other.high) }
    }

    #[inline]
    pub(super) fn to_aabb(self) -> Aabb {
        // Adding zero turns -0 into +0: which of them a minimum picks depends on the CPU.
        Aabb::new(narrow(self.low + 0.0), narrow(self.high + 0.0))
    }

    #[inline]
    pub(super) fn half_area(self) -> f32 {
        Aabb::new(narrow(self.low), narrow(self.high)).half_area()
    }
}

/// The leaves that `triangles` need at least.
pub(super) fn blocks(triangles: usize) -> usize {
    triangles.div_ceil(8)
}

/// The items have been reordered, and the first `at` are one side.
pub(super) struct Cut {
    pub(super) at: usize,
    pub(super) sides: [Bounds; 2],
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Bounds,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, count: 0 };

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }

    #[inline]
    fn cost(self) -> f32 {
        self.bounds.half_area() * blocks(self.count) as i32 as f32
    }
}

/// Maps a centre to its bin on each of the three axes at once.
struct Binning {
    low: f32x4,
    scale: f32x4,
}

impl Binning {
    fn new(centers: Bounds) -> Self {
        let size = centers.high - centers.low;
        let scale = f32x4::splat(BINS as f32 - 0.02) / size;
        Self { low: centers.low, scale: size.simd_gt(1e-30).select(scale, f32x4::ZERO) }
    }

    #[inline]
    fn bins(&self, item: &Item) -> i32x4 {
        round((item.center() - self.low) * self.scale - 0.49)
    }
}

/// The cheapest cut between bins, unless all centres coincide.
pub(super) fn by_surface_area(items: &mut [Item]) -> Option<Cut> {
    let binning = Binning::new(Bounds::around_centers(items));
    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for item in &*items {
        for (bins, index) in bins.iter_mut().zip(binning.bins(item).to_array()) {
            let bin = &mut bins[index as usize % BINS];
            *bin = bin.merge(Bin { bounds: item.bounds(), count: 1 });
        }
    }

    let (mut best, mut best_cost) = (None, f32::INFINITY);
    for (axis, bins) in bins.iter().enumerate() {
        let mut above = *bins;
        for index in (1..BINS).rev() {
            above[index - 1] = above[index - 1].merge(above[index]);
        }
        let mut below = Bin::EMPTY;
        for index in (1..BINS).filter(|index| bins[index - 1].count > 0) {
            below = below.merge(bins[index - 1]);
            let cost = below.cost() + above[index].cost();
            if above[index].count > 0 && cost < best_cost {
                (best, best_cost) =
                    (Some((axis, index, [below.bounds, above[index].bounds])), cost);
            }
        }
    }

    let (axis, first_above, sides) = best?;
    let mut at = 0;
    for index in 0..items.len() {
        // Swapping whatever the side leaves no branch to mispredict.
        let is_below = binning.bins(&items[index]).as_array()[axis] < first_above as i32;
        items.swap(at, index);
        at += usize::from(is_below);
    }
    Some(Cut { at, sides })
}

/// Halves the blocks along the longest axis. It adds no leaf, and always halves the depth to go.
pub(super) fn at_median(items: &mut [Item]) -> Cut {
    let centers = Bounds::around_centers(items);
    let size = (centers.high - centers.low).to_array();
    let axis =
        (1..3).fold(0, |longest, axis| if size[axis] > size[longest] { axis } else { longest });
    if size[axis] > 0.0 {
        sort_by(items, |left, right| {
            left.center().as_array()[axis] < right.center().as_array()[axis]
        });
    }
    let at = blocks(items.len()) / 2 * 8;
    Cut { at, sides: [Bounds::around(&items[..at]), Bounds::around(&items[at..])] }
}
