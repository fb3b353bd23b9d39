//! Tells an [`Observer`] about solid spans. They last only as long as their strip, so they are
//! reported while it is filtered.

use super::{
    filter::{SpanRejection, is_walkable},
    heightfield::SolidSpan,
};
use crate::{
    bake::{
        input::BakeConfig,
        observer::{DropReason, Event, Observer},
    },
    geometry::Area,
    math::Vec3,
};

/// Reports a solid span and, if a filter rejected its top, the reason. `position_at` turns a height
/// in the span's column into a position in world space.
pub(super) fn report_solid(
    observer: &mut impl Observer,
    config: &BakeConfig,
    position_at: impl Fn(u16) -> Vec3,
    (solid, ceiling, outcome): (&SolidSpan, i32, Result<u8, SpanRejection>),
) {
    let area = if is_walkable(solid, config) { Area(solid.surface.area) } else { Area::BLOCKED };
    observer.observe(Event::Solid {
        bottom: position_at(solid.bottom),
        top: position_at(solid.top),
        area,
    });
    let reason = match outcome {
        Ok(_) => return,
        Err(SpanRejection::Unwalkable) => DropReason::Unwalkable,
        Err(SpanRejection::InsideSolid) => DropReason::InsideSolid,
        Err(SpanRejection::Headroom) => {
            DropReason::Headroom((ceiling - i32::from(solid.top)) as f32 * config.grid.cell_height)
        }
        Err(SpanRejection::Ledge) => DropReason::Ledge,
        Err(SpanRejection::Uneven) => DropReason::Uneven,
        Err(SpanRejection::Rim) => DropReason::Rim,
    };
    observer.observe(Event::Dropped { position: position_at(solid.top), reason });
}
