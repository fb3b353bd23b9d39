//! What a solid span knows of the highest ground within it, packed so that merging is one maximum.

use bytemuck::{Pod, Zeroable};
use wide::i32x4;

use super::cell_triangle::CellTriangle;
use crate::{bake::input::BakeConfig, geometry::Area};

/// From the highest bits to the lowest: the floor's height (16), its area (6), its slope code (3)
/// and the span's winding (7). The greater of two is the one that a merge keeps.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed(2))]
pub(super) struct SpanSurface(pub(super) u32);

impl SpanSurface {
    pub(super) const NONE: Self = Self(0);
    pub(super) const WINDING_MASK: u32 = 0x7f;
    const SLOPE_SHIFT: u32 = 7;
    const AREA_SHIFT: u32 = 10;
    /// The highest area with a slope code that no triangle has, so it wins every tie.
    const BLOCKED: u32 = 0xffff & !Self::WINDING_MASK;

    /// The height of the highest top within the span that is walkable or blocked, or else 0.
    #[inline(always)]
    pub(super) fn floor(self) -> i32 {
        (self.0 >> 16) as i32
    }

    #[inline(always)]
    pub(super) fn is_blocked(self) -> bool {
        self.0 & Self::BLOCKED == Self::BLOCKED
    }

    #[inline(always)]
    pub(super) fn area(self) -> u8 {
        (self.0 as u16 >> Self::AREA_SHIFT) as u8
    }

    #[inline(always)]
    pub(super) fn slope(self) -> u8 {
        (self.0 >> Self::SLOPE_SHIFT) as u8 & 7
    }

    /// Twice the sum over the faces of closed solids that cross the column's centre in this span:
    /// +1 for each that faces up, -1 for each that faces down. Doubling extends the sign.
    #[inline(always)]
    pub(super) fn double_winding(self) -> i8 {
        (self.0 << 1) as i8
    }

    #[inline(always)]
    pub(super) fn merged(self, other: Self) -> Self {
        let winding = self.0.wrapping_add(other.0) & Self::WINDING_MASK;
        Self(self.0.max(other.0) & !Self::WINDING_MASK | winding)
    }
}

/// Makes the surfaces of one triangle's spans from their tops.
#[derive(Clone, Copy, Debug)]
pub(super) struct SurfaceTemplate {
    /// All ones if the triangle is ground, walkable or blocked, and otherwise zero.
    mask: i32,
    /// The area and the slope code, and in the height's bits the triangle's rank.
    bits: i32,
}

impl SurfaceTemplate {
    #[inline(always)]
    pub(super) fn new(triangle: &CellTriangle, area: Area, config: &BakeConfig) -> Self {
        let is_blocked = area == Area::BLOCKED;
        if !triangle.is_gentle(config) {
            // A blocked fence blocks the floor under it, but a blocked wall that ends flush with a
            // floor doesn't. So it ranks a little below its top.
            return Self {
                mask: -i32::from(is_blocked),
                bits: -2 << 16 | SpanSurface::BLOCKED as i32,
            };
        }
        let slope = triangle.slope_code(config);
        // Two triangles in one sloping plane can round to different heights. Ranking a unit higher
        // keeps a painted area from being speckled by the plain ground beneath it.
        let rank = u32::from((slope != 0) & (area != Area::GROUND));
        let kind = if is_blocked {
            SpanSurface::BLOCKED
        } else {
            u32::from(area.id()) << SpanSurface::AREA_SHIFT
                | u32::from(slope) << SpanSurface::SLOPE_SHIFT
        };
        Self { mask: -1, bits: (rank << 16 | kind) as i32 }
    }

    /// The bits of four surfaces, with no winding.
    #[inline(always)]
    pub(super) fn pack(self, tops: i32x4) -> i32x4 {
        ((tops << 16_u32) + self.bits) & self.mask
    }
}
