//! Tells an [`Observer`] about solid spans. They last only as long as their strip, so they are
//! reported while it is filtered.

use super::{
    filter::{SpanRejection, is_walkable},
    height_scale::HeightScale,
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
    (config, scale): (&BakeConfig, &HeightScale),
    position_at: impl Fn(i32) -> Vec3,
    (solid, ceiling, rejection): (&SolidSpan, i32, Option<SpanRejection>),
) {
    let top = i32::from(solid.top);
    let is_ground = is_walkable(top, solid.surface, scale);
    observer.observe(Event::Solid {
        bottom: position_at(i32::from(solid.bottom) + scale.cell_height()),
        top: position_at(top),
        area: if is_ground { Area(solid.surface.area()) } else { Area::BLOCKED },
    });
    let Some(rejection) = rejection else { return };
    let reason = match rejection {
        SpanRejection::Unwalkable => DropReason::Unwalkable,
        SpanRejection::InsideSolid => DropReason::InsideSolid,
        SpanRejection::Headroom => {
            DropReason::Headroom(scale.in_cell_heights(ceiling - top) * config.grid.cell_height)
        }
        SpanRejection::Ledge => DropReason::Ledge,
        SpanRejection::Rim => DropReason::Rim,
    };
    observer.observe(Event::Dropped { position: position_at(top), reason });
}
