//! A triangle as the rasteriser sees it: three silhouettes and a plane.
//!
//! The arithmetic is generic over one lane and four, so both rasterisers get the same bits.

use core::ops::{Add, Div, Mul, Neg, Sub};

use wide::f32x4;

use crate::math::{max, min};

/// A triangle that overlaps a cell by less than this, half the snapping step, doesn't enter the
/// cell.
pub(super) const SLIVER: f32 = 1.0 / 512.0;

/// What to subtract from a lower end, and add to an upper one, to round outwards to whole cells.
pub(super) const ALMOST_HALF: f32 = 0.5 - SLIVER;

/// One `f32`, or four.
pub(super) trait Lanes:
    Copy
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    fn least(self, other: Self) -> Self;

    fn greatest(self, other: Self) -> Self;

    fn magnitude(self) -> Self;

    /// `greater` where `self` is greater than `other`, and elsewhere `otherwise`.
    fn if_above(self, other: Self, greater: Self, otherwise: Self) -> Self;

    #[inline(always)]
    fn within(self, [low, high]: [Self; 2]) -> Self {
        self.greatest(low).least(high)
    }
}

impl Lanes for f32 {
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        min(self, other)
    }

    #[inline(always)]
    fn greatest(self, other: Self) -> Self {
        max(self, other)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn if_above(self, other: Self, greater: Self, otherwise: Self) -> Self {
        if self > other { greater } else { otherwise }
    }
}

impl Lanes for f32x4 {
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        self.fast_min(other)
    }

    #[inline(always)]
    fn greatest(self, other: Self) -> Self {
        self.fast_max(other)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn if_above(self, other: Self, greater: Self, otherwise: Self) -> Self {
        self.simd_gt(other).select(greater, otherwise)
    }
}

/// The least and the greatest of a triangle's three coordinates on one axis.
#[inline(always)]
pub(super) fn extent<T: Lanes>([a, b, c]: [T; 3]) -> [T; 2] {
    [a.least(b).least(c), a.greatest(b).greatest(c)]
}

/// The cross product of a triangle's edges from its first vertex, each given by its x, y and z.
#[inline(always)]
pub(super) fn cross<T: Lanes>([a, b]: [[T; 3]; 2]) -> [T; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// A triangle's coordinates on some axes, with its vertices sorted along the first.
#[inline(always)]
pub(super) fn sorted<T: Lanes, const AXES: usize>(mut axes: [[T; 3]; AXES]) -> [[T; 3]; AXES] {
    for first in [0, 1, 0] {
        let [left, right] = [axes[0][first], axes[0][first + 1]];
        axes[0][first] = left.least(right);
        axes[0][first + 1] = left.greatest(right);
        for axis in &mut axes[1..] {
            let [a, b] = [axis[first], axis[first + 1]];
            axis[first] = left.if_above(right, b, a);
            axis[first + 1] = left.if_above(right, a, b);
        }
    }
    axes
}

/// A triangle projected on two axes, `u` and `v`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Silhouette<T> {
    u: [T; 3],
    v: [T; 2],
    /// The slopes of the long edge and of the two short edges.
    slopes: [T; 3],
}

impl<T: Lanes> Silhouette<T> {
    /// The vertices must be [`sorted`] by `u`.
    #[inline(always)]
    pub(super) fn new(u: [T; 3], v: [T; 3]) -> Self {
        let zero = T::from(0.0);
        let slope = |from: usize, to: usize| {
            let run = u[to] - u[from];
            run.if_above(zero, (v[to] - v[from]) / run, zero)
        };
        // With no extent in `u`, only the first two of `v` are read, so they must be the extremes.
        let [low, high] = extent(v);
        Self {
            u,
            v: [u[2].if_above(u[0], v[0], low), u[2].if_above(u[0], v[1], high)],
            slopes: [slope(0, 2), slope(0, 1), slope(1, 2)],
        }
    }

    /// The least and greatest `v` over a cell along `u`.
    #[inline(always)]
    pub(super) fn range(&self, cell: T) -> [T; 2] {
        let zero = T::from(0.0);
        let [start, middle, end] = self.u;
        let from = cell.within([start, end]);
        let to = (cell + T::from(1.0)).within([start, end]);
        let long = |u: T| (u - start) * self.slopes[0] + self.v[0];
        let short = |u: T| {
            let offset = u - middle;
            offset.least(zero) * self.slopes[1] + offset.greatest(zero) * self.slopes[2] + self.v[1]
        };
        let [a, b] = [long(from), long(to)];
        let [low, high] = extent([short(from), short(to), short(middle.within([from, to]))]);
        [a.least(b).least(low), a.greatest(b).greatest(high)]
    }
}

/// The plane of a triangle that slopes over several rows and columns.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HeightPlane<T> {
    /// A point of the plane.
    origin: [T; 3],
    /// The plane's rise for a cell of x and of z.
    gradient: [T; 2],
    /// How far the plane rises or falls within a cell from its height at the centre.
    spread: T,
    /// The triangle's lowest and highest y.
    heights: [T; 2],
}

/// What bounds a sloping triangle's height over a whole column or row of cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct AxisBounds<T> {
    /// The range of the triangle's silhouette.
    pub(super) range: [T; 2],
    /// This axis's term in the plane's height at the cells' centres.
    pub(super) rise: T,
}

impl<T: Lanes> HeightPlane<T> {
    #[inline(always)]
    pub(super) fn new([x, y, z]: [[T; 3]; 3]) -> Self {
        let edge = |to: usize| [x[to] - x[0], y[to] - y[0], z[to] - z[0]];
        let normal = cross([edge(1), edge(2)]);
        let size = |[low, high]: [T; 2]| high - low;
        let length = size(extent(x)).greatest(size(extent(z)));
        // In 2D a wall or a sliver is a line. Its plane is then all rounding error, and says
        // nothing that the silhouettes don't.
        let unless_line = |value: T, otherwise: f32| {
            normal[1].magnitude().if_above(T::from(1e-4) * length * length, value, otherwise.into())
        };
        let gradient = [-normal[0] / normal[1], -normal[2] / normal[1]];
        let spread = T::from(0.5) * (gradient[0].magnitude() + gradient[1].magnitude());
        Self {
            origin: [x[0], y[0], z[0]],
            gradient: [unless_line(gradient[0], 0.0), unless_line(gradient[1], 0.0)],
            spread: unless_line(spread, 1e9),
            heights: extent(y),
        }
    }

    #[inline(always)]
    pub(super) fn column(&self, side_view: &Silhouette<T>, x: T) -> AxisBounds<T> {
        AxisBounds {
            range: side_view.range(x),
            rise: (x + T::from(0.5) - self.origin[0]) * self.gradient[0],
        }
    }

    #[inline(always)]
    pub(super) fn row(&self, front_view: &Silhouette<T>, z: T) -> AxisBounds<T> {
        let [low, high] = front_view.range(z);
        AxisBounds {
            range: [low.greatest(self.heights[0]), high.least(self.heights[1])],
            rise: self.origin[1] + (z + T::from(0.5) - self.origin[2]) * self.gradient[1],
        }
    }

    /// The bottom and top of the triangle in the cell where a column and a row meet.
    #[inline(always)]
    pub(super) fn heights(&self, column: &AxisBounds<T>, row: &AxisBounds<T>) -> [T; 2] {
        let center = column.rise + row.rise;
        // In a cell that is barely touched, rounding can make the plane and the two silhouettes
        // disagree.
        let range = [column.range[0].greatest(row.range[0]), column.range[1].least(row.range[1])];
        [(center - self.spread).within(range), (center + self.spread).within(range)]
    }
}

/// Copies one lane to all four.
#[inline(always)]
fn broadcast<const N: usize>(values: &[f32x4; N], lane: usize) -> [f32x4; N] {
    core::array::from_fn(|index| f32x4::splat(values[index].as_array()[lane % 4]))
}

impl Silhouette<f32x4> {
    /// One of four triangles, ready for four cells at a time.
    #[inline(always)]
    pub(super) fn lane(&self, lane: usize) -> Self {
        Self {
            u: broadcast(&self.u, lane),
            v: broadcast(&self.v, lane),
            slopes: broadcast(&self.slopes, lane),
        }
    }
}

impl HeightPlane<f32x4> {
    /// As [`Silhouette::lane`].
    #[inline(always)]
    pub(super) fn lane(&self, lane: usize) -> Self {
        Self {
            origin: broadcast(&self.origin, lane),
            gradient: broadcast(&self.gradient, lane),
            spread: f32x4::splat(self.spread.as_array()[lane % 4]),
            heights: broadcast(&self.heights, lane),
        }
    }
}

impl AxisBounds<f32x4> {
    /// One of four rows, ready for four columns at a time.
    #[inline(always)]
    pub(super) fn lane(&self, lane: usize) -> Self {
        Self {
            range: broadcast(&self.range, lane),
            rise: f32x4::splat(self.rise.as_array()[lane % 4]),
        }
    }
}
