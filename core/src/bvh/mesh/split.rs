//! Cuts a run of triangles in two: by the surface area heuristic over bins, at a plane, or at the
//! median.
//!
//! A full leaf costs the same to test as a leaf of one triangle, so the heuristic counts leaves,
//! not triangles. That fills them.

use bytemuck::{Pod, Zeroable};
use wide::{f32x4, i32x4};

use crate::{
    bvh::simd_aabb::Bounds,
    math::{
        Aabb,
        lanes::{round, widen},
    },
    memory::sort_by,
};

const BINS: usize = 16;

/// How a mesh's builder chooses where to cut. No choice changes any query's answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Split {
    /// Halfway along the longest axis: the quickest to build.
    Center,
    /// At the triangles' mean place on the longest axis.
    Average,
    /// Where rays will cost least, by the surface area heuristic: the smallest and fastest tree.
    #[default]
    SurfaceArea,
}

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

pub(super) fn bounds_of(items: &[Item]) -> Bounds {
    items.iter().map(Item::bounds).fold(Bounds::EMPTY, Bounds::union)
}

fn centroid_bounds(items: &[Item]) -> Bounds {
    let point = |center| Bounds { low: center, high: center };
    items.iter().map(Item::center).map(point).fold(Bounds::EMPTY, Bounds::union)
}

/// The most triangles in a leaf.
#[derive(Clone, Copy)]
pub(super) struct LeafSize {
    pub(super) triangles: usize,
    /// 2³² over that, rounded up. The heuristic divides too often to use a division.
    inverse: u64,
}

impl LeafSize {
    pub(super) fn new(triangles: usize) -> Self {
        let triangles = triangles.clamp(1, 8);
        Self { triangles, inverse: (1_u64 << 32).div_ceil(triangles as u64) }
    }

    /// The leaves that up to 2²⁸ triangles need at least.
    #[inline]
    pub(super) fn leaves(self, triangles: usize) -> usize {
        (((triangles + self.triangles - 1) as u64 * self.inverse) >> 32) as usize
    }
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
    fn cost(self, leaf_size: LeafSize) -> f32 {
        self.bounds.half_area() * leaf_size.leaves(self.count) as i32 as f32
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

impl Split {
    /// The cut, unless it would leave a side empty.
    pub(super) fn cut(self, items: &mut [Item], leaf_size: LeafSize) -> Option<Cut> {
        if self == Self::SurfaceArea {
            return by_surface_area(items, leaf_size);
        }
        let (axis, [low, high]) = longest_axis(items);
        let center = |item: &Item| item.center().as_array()[axis];
        let plane = match self {
            Self::Average => {
                low + items.iter().map(|item| center(item) - low).sum::<f32>() / items.len() as f32
            }
            _ => 0.5 * (low + high),
        };
        let at = partition(items, |item| center(item) < plane);
        (0 < at && at < items.len()).then(|| Cut::at(items, at))
    }
}

impl Cut {
    fn at(items: &[Item], at: usize) -> Self {
        Self { at, sides: [bounds_of(&items[..at]), bounds_of(&items[at..])] }
    }
}

/// The cheapest cut between bins, unless all centres coincide.
fn by_surface_area(items: &mut [Item], leaf_size: LeafSize) -> Option<Cut> {
    let binning = Binning::new(centroid_bounds(items));
    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for item in &*items {
        for (bins, index) in bins.iter_mut().zip(binning.bins(item).to_array()) {
            let bin = &mut bins[index as usize % BINS];
            *bin = bin.merge(Bin { bounds: item.bounds(), count: 1 });
        }
    }

    let mut best = None;
    let mut best_cost = f32::INFINITY;
    for (axis, bins) in bins.iter().enumerate() {
        let mut above = *bins;
        for index in (1..BINS).rev() {
            above[index - 1] = above[index - 1].merge(above[index]);
        }
        let mut below = Bin::EMPTY;
        for index in (1..BINS).filter(|index| bins[index - 1].count > 0) {
            below = below.merge(bins[index - 1]);
            let cost = below.cost(leaf_size) + above[index].cost(leaf_size);
            if above[index].count > 0 && cost < best_cost {
                (best, best_cost) =
                    (Some((axis, index, [below.bounds, above[index].bounds])), cost);
            }
        }
    }

    let (axis, first_above, sides) = best?;
    let at = partition(items, |item| binning.bins(item).as_array()[axis] < first_above as i32);
    Some(Cut { at, sides })
}

/// Halves the leaves along the longest axis. It adds no leaf, and always halves the depth to go.
pub(super) fn at_median(items: &mut [Item], leaf_size: LeafSize) -> Cut {
    let (axis, [low, high]) = longest_axis(items);
    if low < high {
        sort_by(items, |left, right| {
            left.center().as_array()[axis] < right.center().as_array()[axis]
        });
    }
    Cut::at(items, leaf_size.leaves(items.len()) / 2 * leaf_size.triangles)
}

/// The axis on which the centres spread most, and their range on it.
fn longest_axis(items: &[Item]) -> (usize, [f32; 2]) {
    let Bounds { low, high } = centroid_bounds(items);
    let size = (high - low).to_array();
    let axis =
        (1..3).fold(0, |longest, axis| if size[axis] > size[longest] { axis } else { longest });
    (axis, [low, high].map(|corner| corner.as_array()[axis]))
}

/// Moves the items that are below to the front, and counts them.
#[inline(always)]
fn partition(items: &mut [Item], is_below: impl Fn(&Item) -> bool) -> usize {
    let mut at = 0;
    for index in 0..items.len() {
        // Swapping whatever the side leaves no branch to mispredict.
        let goes_first = is_below(&items[index]);
        items.swap(at, index);
        at += usize::from(goes_first);
    }
    at
}
