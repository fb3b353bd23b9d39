//! Gates: the stretch of each cell side that erosion leaves open.
//!
//! Erosion works on the sides of cells, not on whole cells, so a contour can pass anywhere through
//! a cell. What remains of a cell is the convex hull of its gates.

use bytemuck::{Pod, Zeroable};
use wide::u8x16;

use crate::{math::batch::HAS_SIMD, memory::Extent};

/// The gates on a span's west and south sides. Its other two are its neighbours'.
///
/// Each is stored as two *insets*: the lengths that are blocked at the side's lower and upper end.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(4))]
pub(crate) struct SpanGates(pub(crate) [[u8; 2]; 2]);

impl SpanGates {
    pub(crate) const WIDE_OPEN: Self = Self([[0; 2]; 2]);

    /// An inset is at most 64, so its top bit can be a flag once no gate will be narrowed again.
    const FLAG: u8 = 0x80;

    /// The insets of the side that lies across x (0) or z (1).
    #[inline(always)]
    pub(crate) fn insets(self, axis: usize) -> [u8; 2] {
        let [lower, upper] = self.0[axis % 2];
        [lower & !Self::FLAG, upper]
    }

    /// Raises each inset to `other`'s.
    #[inline(always)]
    pub(crate) fn narrow(&mut self, other: Self) {
        if HAS_SIMD {
            let widen = |gates: Self| {
                bytemuck::cast::<_, u8x16>([
                    gates,
                    Self::WIDE_OPEN,
                    Self::WIDE_OPEN,
                    Self::WIDE_OPEN,
                ])
            };
            *self = bytemuck::cast::<_, [Self; 4]>(widen(*self).max(widen(other)))[0];
        } else {
            let pairs = self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened());
            pairs.for_each(|(own, other)| *own = (*own).max(*other));
        }
    }

    #[inline(always)]
    pub(crate) fn are_wide_open(self) -> bool {
        bytemuck::cast::<Self, u32>(self) == 0
    }

    /// Whether the span has two adjacent gates, and the whole rectangle that they span is clear.
    /// That keeps the corner of a room square.
    #[inline]
    pub(crate) fn has_square_corner(self) -> bool {
        self.0[0][0] & Self::FLAG != 0
    }

    pub(crate) fn set_square_corner(&mut self) {
        self.0[0][0] |= Self::FLAG;
    }

    /// Whether a wall's margin holds one of the points that were tested inside the span's cell.
    #[inline]
    pub(crate) fn is_blocked_inside(self) -> bool {
        self.0[1][0] & Self::FLAG != 0
    }

    pub(crate) fn set_blocked_inside(&mut self) {
        self.0[1][0] |= Self::FLAG;
    }

    /// Forgets that test, which only a tile whose walls came in several shares has noted.
    #[inline(always)]
    pub(crate) fn untested(mut self) -> Self {
        self.0[1][0] &= !Self::FLAG;
        self
    }
}

/// Which of [`GateGroup::SPANS`] spans have gates in [`PackedGates`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GateGroup {
    /// The index of the first of those gates.
    pub(crate) first: u32,
    /// A bit for each span.
    pub(crate) members: u32,
}

impl GateGroup {
    pub(crate) const SPANS: usize = 32;
}

/// The gates that outlast erosion: those of the few spans that stay, and aren't wide open.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PackedGates {
    pub(crate) groups: Extent<GateGroup>,
    pub(crate) gates: Extent<SpanGates>,
}
