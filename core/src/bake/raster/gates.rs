//! Gates: the stretch of each cell side that erosion leaves open.
//!
//! Erosion works on the sides of cells, not on whole cells, so a contour can pass anywhere through
//! a cell. What remains of a cell is the convex hull of its gates.

use bytemuck::{Pod, Zeroable};

/// The gates on a span's west and south sides. Its other two are its neighbours'.
///
/// Each is stored as two *insets*: the lengths that are blocked at the side's lower and upper end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(4))]
pub(crate) struct SpanGates([[u8; 2]; 2]);

impl SpanGates {
    /// A flag in the first inset, which is at most 64.
    const SQUARE_CORNER: u8 = 0x80;

    /// The insets of the side that lies across x (0) or z (1).
    #[inline(always)]
    pub(crate) fn insets(self, axis: usize) -> [i32; 2] {
        let [lower, upper] = self.0[axis % 2];
        [(lower & !Self::SQUARE_CORNER).into(), upper.into()]
    }

    /// Raises one side's insets.
    #[inline(always)]
    pub(crate) fn narrow(&mut self, axis: usize, insets: [u8; 2]) {
        let [lower, upper] = &mut self.0[axis % 2];
        *lower = insets[0].max(*lower);
        *upper = insets[1].max(*upper);
    }

    #[inline(always)]
    pub(crate) fn are_wide_open(self) -> bool {
        bytemuck::cast::<Self, u32>(self) == 0
    }

    /// Whether the span has two adjacent gates, and the whole rectangle that they span is clear.
    /// That keeps the corner of a room square.
    #[inline]
    pub(crate) fn has_square_corner(self) -> bool {
        self.0[0][0] & Self::SQUARE_CORNER != 0
    }

    /// Only for use once no gate will be narrowed again.
    pub(crate) fn set_square_corner(&mut self) {
        self.0[0][0] |= Self::SQUARE_CORNER;
    }
}
