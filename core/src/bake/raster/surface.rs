//! What a solid span knows of the highest ground within it, packed so that merging is one maximum.
//!
//! From the highest bits to the lowest, a *surface* has the floor's area (6), its slope code (3)
//! and the span's winding (7). The sign bit is flipped, so that surfaces compare as signed numbers.
//!
//! A *winding* is the sum over the faces of closed solids that cross the column's centre in the
//! span: +1 for each that faces up, and -1 for each that faces down.

use crate::geometry::Area;

pub(super) const WINDING_MASK: i16 = 0x7f;

/// Shifting by this leaves just the winding, with its sign.
pub(super) const WINDING_TO_SIGN: u32 = 9;

/// The highest area with a slope code that no triangle has, so it wins every tie.
pub(super) const BLOCKED: i16 = i16::MAX & !WINDING_MASK;

const SIGN: i16 = i16::MIN;
const SLOPE_SHIFT: u32 = 7;
const AREA_SHIFT: u32 = 10;

#[inline(always)]
pub(super) fn area_of(surface: i16) -> u8 {
    ((surface ^ SIGN).cast_unsigned() >> AREA_SHIFT) as u8
}

#[inline(always)]
pub(super) fn slope_of(surface: i16) -> u8 {
    (surface >> SLOPE_SHIFT) as u8 & 7
}

/// What a triangle that is walkable or blocked puts in its spans.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    /// How far the span's floor is above its top.
    pub(super) rank: i16,
    pub(super) surface: i16,
}

impl Ground {
    /// `slope` is the triangle's slope code, if it is gentle enough to walk on.
    #[inline(always)]
    pub(super) fn new(slope: Option<u8>, area: Area) -> Option<Self> {
        let is_blocked = area == Area::BLOCKED;
        let Some(slope) = slope else {
            // A blocked fence blocks the floor under it, but a blocked wall that ends flush with a
            // floor doesn't. So it ranks a little below its top.
            return is_blocked.then_some(Self { rank: -2, surface: BLOCKED });
        };
        let walkable = i16::from(area.id()) << AREA_SHIFT | i16::from(slope) << SLOPE_SHIFT;
        Some(Self {
            // Two triangles in one sloping plane can round to different heights. Ranking a unit
            // higher keeps a painted area from being speckled by the plain ground beneath it.
            rank: i16::from((slope != 0) & (area != Area::GROUND)),
            surface: if is_blocked { BLOCKED } else { walkable ^ SIGN },
        })
    }
}
