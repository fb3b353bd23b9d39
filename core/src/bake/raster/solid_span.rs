//! A solid span, alone and in rows of eight.
//!
//! A merged span keeps its highest *walkable* top as well as its real top, and whether the two are
//! within the agent's climb is decided only after the last triangle.

use bytemuck::{Pod, Zeroable};
use wide::i16x8;

use super::surface::WINDING_MASK;

/// The value of every field of an empty span. It is below every height, so a merge ignores it.
pub(super) const NOTHING: i16 = i16::MIN;

/// A run of solid cells in one column, like Recast's `rcSpan`. Heights count from the tile's
/// `HeightEncoding::zero`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Solid<T> {
    /// The complement of the span's bottom, so that a merge takes the maximum of every field.
    pub(super) depth: T,
    pub(super) top: T,
    /// The highest top within the span that is walkable or blocked.
    pub(super) floor: T,
    /// That floor's area and slope, and the span's winding: see `surface`.
    pub(super) surface: T,
}

pub(super) type SolidSpan = Solid<i16>;
pub(super) type SolidRow = Solid<i16x8>;

impl<T: Copy + core::ops::Not<Output = T>> Solid<T> {
    /// The span's lower end, less a *skirt* of one cell height. Spans that are no farther apart
    /// than that touch and so merge, which keeps columns short.
    #[inline(always)]
    pub(super) fn bottom(&self) -> T {
        !self.depth
    }
}

impl SolidSpan {
    pub(super) const EMPTY: Self =
        Self { depth: NOTHING, top: NOTHING, floor: NOTHING, surface: NOTHING };

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.top == NOTHING
    }

    /// Whether this span exists, and doesn't touch `other`.
    #[inline(always)]
    pub(super) fn is_apart_from(&self, other: &Self) -> bool {
        // An empty span is both below and above any other.
        (other.bottom() > self.top) != (self.bottom() > other.top)
    }

    #[inline(always)]
    pub(super) fn merged(&self, other: &Self) -> Self {
        let ground = |span: &Self| (span.floor, span.surface & !WINDING_MASK);
        let (floor, surface) = ground(self).max(ground(other));
        Self {
            depth: self.depth.max(other.depth),
            top: self.top.max(other.top),
            floor,
            surface: surface | self.surface.wrapping_add(other.surface) & WINDING_MASK,
        }
    }
}

impl SolidRow {
    /// [`SolidSpan::is_apart_from`], as a mask.
    #[inline(always)]
    pub(super) fn is_apart_from(&self, other: &Self) -> i16x8 {
        other.bottom().simd_gt(self.top) ^ (!other.top).simd_gt(self.depth)
    }
}

/// A [`SolidRow`] as it lies in the scratch, which isn't aligned for SIMD.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredRow {
    depth: [i16; 8],
    top: [i16; 8],
    floor: [i16; 8],
    surface: [i16; 8],
}

impl StoredRow {
    pub(super) const EMPTY: Self =
        Self { depth: [NOTHING; 8], top: [NOTHING; 8], floor: [NOTHING; 8], surface: [NOTHING; 8] };

    /// The spans of `row` in the columns of a mask, and no others.
    #[inline(always)]
    pub(super) fn only(row: &SolidRow, mask: i16x8) -> Self {
        Self {
            depth: only(mask, row.depth).to_array(),
            top: only(mask, row.top).to_array(),
            floor: only(mask, row.floor).to_array(),
            surface: only(mask, row.surface).to_array(),
        }
    }

    /// The span of column `x`, which may be counted from any earlier block.
    #[inline(always)]
    pub(super) fn get(&self, x: usize) -> SolidSpan {
        let x = x % 8;
        Solid {
            depth: self.depth[x],
            top: self.top[x],
            floor: self.floor[x],
            surface: self.surface[x],
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, x: usize, span: SolidSpan) {
        let x = x % 8;
        self.depth[x] = span.depth;
        self.top[x] = span.top;
        self.floor[x] = span.floor;
        self.surface[x] = span.surface;
    }

    #[inline(always)]
    pub(super) fn load(&self) -> SolidRow {
        Solid {
            depth: i16x8::from_array(self.depth),
            top: i16x8::from_array(self.top),
            floor: i16x8::from_array(self.floor),
            surface: i16x8::from_array(self.surface),
        }
    }

    /// Merges in the bottoms and tops of `new`, in the columns of a mask. That is all that a wall
    /// has.
    #[inline(always)]
    pub(super) fn merge_extents(&mut self, new: &SolidRow, mask: i16x8) {
        let old = self.load();
        self.depth = old.depth.max(only(mask, new.depth)).to_array();
        self.top = old.top.max(only(mask, new.top)).to_array();
    }

    /// Merges in the floors of `new` likewise, but not its windings.
    #[inline(always)]
    pub(super) fn merge_floors(&mut self, new: &SolidRow, mask: i16x8) {
        let old = self.load();
        let floor = only(mask, new.floor);
        // Subtracting a mask adds one, so the surfaces break a tie.
        let wins = (floor - new.surface.simd_gt(old.surface)).simd_gt(old.floor);
        self.floor = old.floor.max(floor).to_array();
        self.surface = (wins & !WINDING_MASK).bitselect(new.surface, old.surface).to_array();
    }

    /// Adds the windings of `new` likewise.
    #[inline(always)]
    pub(super) fn add_windings(&mut self, new: &SolidRow, mask: i16x8) {
        let old = self.load().surface;
        self.surface = (mask & WINDING_MASK).bitselect(old + new.surface, old).to_array();
    }

    /// Swaps spans with `other`, in the columns of a mask.
    #[inline(always)]
    pub(super) fn swap_where(&mut self, other: &mut Self, mask: i16x8) {
        let [own, other] = [self, other].map(bytemuck::cast_mut::<Self, [[i16; 8]; 4]>);
        for (own, other) in own.iter_mut().zip(other) {
            let difference = (i16x8::from_array(*own) ^ i16x8::from_array(*other)) & mask;
            *own = (i16x8::from_array(*own) ^ difference).to_array();
            *other = (i16x8::from_array(*other) ^ difference).to_array();
        }
    }
}

/// `values` in the lanes of a mask, and [`NOTHING`] in the rest.
#[inline(always)]
fn only(mask: i16x8, values: i16x8) -> i16x8 {
    // Flipping the sign bit turns a mask's lanes into the greatest and the least number.
    values.min(mask ^ NOTHING)
}
