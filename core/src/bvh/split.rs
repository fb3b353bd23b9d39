//! Splits a range of triangles, or of other boxes, in two: by the binned surface area heuristic
//! (Wald, 2007), at a plane, or at the median.
//!
//! A full leaf costs the same to test as a leaf of one triangle, so the heuristic counts leaves,
//! not triangles. This favours full leaves.

use bytemuck::{Pod, Zeroable};
use wide::{f32x4, i32x4};

use super::simd_aabb::SimdAabb;
use crate::{
    math::{
        Aabb,
        lanes::{round, to_f32x4},
    },
    memory::sort_by,
};

const BINS: usize = 16;

/// How a mesh's builder chooses where to split a node. No choice changes any query's answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Split {
    /// Halfway along the longest axis: the quickest to build.
    Center,
    /// At the mean of the triangles' centres on the longest axis.
    Average,
    /// Where rays will cost least, by the surface area heuristic: the smallest and fastest tree.
    #[default]
    SurfaceArea,
}

/// A box and what it bounds: all that a builder needs to choose splits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BuildPrimitive {
    low: [f32; 4],
    high: [f32; 4],
    /// A triangle's index, or in a scene a child's id.
    pub(super) id: u32,
}

impl BuildPrimitive {
    pub(super) fn new(id: u32, bounds: &Aabb) -> Self {
        Self { low: to_f32x4(bounds.min).to_array(), high: to_f32x4(bounds.max).to_array(), id }
    }

    #[inline]
    pub(super) fn bounds(&self) -> SimdAabb {
        SimdAabb { low: f32x4::from_array(self.low), high: f32x4::from_array(self.high) }
    }

    /// Twice the box's centre, which sorts as the centre does and saves a multiplication.
    #[inline]
    fn center(&self) -> f32x4 {
        f32x4::from_array(self.low) + f32x4::from_array(self.high)
    }
}

pub(super) fn bounds_of(primitives: &[BuildPrimitive]) -> SimdAabb {
    primitives.iter().map(BuildPrimitive::bounds).fold(SimdAabb::EMPTY, SimdAabb::union)
}

fn centroid_bounds(primitives: &[BuildPrimitive]) -> SimdAabb {
    let point = |center| SimdAabb { low: center, high: center };
    primitives.iter().map(BuildPrimitive::center).map(point).fold(SimdAabb::EMPTY, SimdAabb::union)
}

/// The most triangles in a leaf.
#[derive(Clone, Copy)]
pub(super) struct LeafSize {
    pub(super) triangles: usize,
    /// 2³² divided by `triangles`, rounded up. The heuristic divides so often that multiplying by
    /// this pays.
    inverse: u64,
}

impl LeafSize {
    pub(super) fn new(triangles: usize) -> Self {
        let triangles = triangles.clamp(1, 8);
        Self { triangles, inverse: (1_u64 << 32).div_ceil(triangles as u64) }
    }

    /// The fewest leaves that hold `triangles`, which is at most 2²⁸.
    #[inline]
    pub(super) fn leaves(self, triangles: usize) -> usize {
        (((triangles + self.triangles - 1) as u64 * self.inverse) >> 32) as usize
    }
}

/// The result of a split. The primitives have been reordered so that the first `first_len` are one
/// side.
pub(super) struct Bipartition {
    pub(super) first_len: usize,
    pub(super) sides: [SimdAabb; 2],
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: SimdAabb,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: SimdAabb::EMPTY, count: 0 };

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
    fn new(centers: SimdAabb) -> Self {
        let size = centers.high - centers.low;
        let scale = f32x4::splat(BINS as f32 - 0.02) / size;
        Self { low: centers.low, scale: size.simd_gt(1e-30).select(scale, f32x4::ZERO) }
    }

    #[inline]
    fn bins(&self, primitive: &BuildPrimitive) -> i32x4 {
        round((primitive.center() - self.low) * self.scale - 0.49)
    }
}

impl Split {
    /// Partitions `primitives` by this rule, unless that would leave a side empty.
    pub(super) fn apply(
        self,
        primitives: &mut [BuildPrimitive],
        leaf_size: LeafSize,
    ) -> Option<Bipartition> {
        if self == Self::SurfaceArea {
            return by_surface_area(primitives, leaf_size);
        }
        let (axis, [low, high]) = longest_axis(primitives);
        let center = |primitive: &BuildPrimitive| primitive.center().as_array()[axis];
        let plane = match self {
            Self::Average => {
                low + primitives.iter().map(|primitive| center(primitive) - low).sum::<f32>()
                    / primitives.len() as f32
            }
            _ => 0.5 * (low + high),
        };
        let first_len = partition(primitives, |primitive| center(primitive) < plane);
        (0 < first_len && first_len < primitives.len())
            .then(|| Bipartition::new(primitives, first_len))
    }
}

impl Bipartition {
    fn new(primitives: &[BuildPrimitive], first_len: usize) -> Self {
        Self {
            first_len,
            sides: [bounds_of(&primitives[..first_len]), bounds_of(&primitives[first_len..])],
        }
    }
}

/// The cheapest split between two bins, unless all centres coincide.
fn by_surface_area(primitives: &mut [BuildPrimitive], leaf_size: LeafSize) -> Option<Bipartition> {
    let binning = Binning::new(centroid_bounds(primitives));
    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for primitive in &*primitives {
        for (bins, index) in bins.iter_mut().zip(binning.bins(primitive).to_array()) {
            let bin = &mut bins[index as usize % BINS];
            *bin = bin.merge(Bin { bounds: primitive.bounds(), count: 1 });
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
                best = Some((axis, index, [below.bounds, above[index].bounds]));
                best_cost = cost;
            }
        }
    }

    let (axis, first_above, sides) = best?;
    let first_len = partition(primitives, |primitive| {
        binning.bins(primitive).as_array()[axis] < first_above as i32
    });
    Some(Bipartition { first_len, sides })
}

/// Splits at the median leaf along the longest axis. This never adds a leaf, and halves the leaves
/// on each side, so it bounds the depth.
pub(super) fn at_median(primitives: &mut [BuildPrimitive], leaf_size: LeafSize) -> Bipartition {
    debug_assert!(primitives.len() > leaf_size.triangles, "a single leaf is never split");
    sort_along_longest_axis(primitives);
    Bipartition::new(primitives, leaf_size.leaves(primitives.len()) / 2 * leaf_size.triangles)
}

pub(super) fn sort_along_longest_axis(primitives: &mut [BuildPrimitive]) {
    let (axis, [low, high]) = longest_axis(primitives);
    if low < high {
        sort_by(primitives, |left, right| {
            left.center().as_array()[axis] < right.center().as_array()[axis]
        });
    }
}

/// The axis on which the centres spread most, and their range on it.
fn longest_axis(primitives: &[BuildPrimitive]) -> (usize, [f32; 2]) {
    let SimdAabb { low, high } = centroid_bounds(primitives);
    let size = (high - low).to_array();
    let axis =
        (1..3).fold(0, |longest, axis| if size[axis] > size[longest] { axis } else { longest });
    (axis, [low, high].map(|corner| corner.as_array()[axis]))
}

/// Moves the primitives that satisfy `is_below` to the front, and returns their count.
#[inline(always)]
fn partition(
    primitives: &mut [BuildPrimitive],
    is_below: impl Fn(&BuildPrimitive) -> bool,
) -> usize {
    let mut first_len = 0;
    for index in 0..primitives.len() {
        // Swapping unconditionally leaves no branch to mispredict.
        let goes_first = is_below(&primitives[index]);
        primitives.swap(first_len, index);
        first_len += usize::from(goes_first);
    }
    first_len
}
