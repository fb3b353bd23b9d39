//! Tells an [`Observer`] about solid spans. They last only as long as their strip, so they are
//! reported while it is filtered.

use super::{
    filter::{SpanFilter, SpanRejection, is_walkable},
    surface::area_of,
};
use crate::{
    bake::{
        context::TileWindow,
        input::BakeConfig,
        observer::{DropReason, Event, Observer},
    },
    geometry::Area,
};

/// Reports each of a column's solid spans and, if a filter rejected its top, the reason. `zero` is
/// the grid's level that heights count from.
pub(super) fn report_solids(
    observer: &mut impl Observer,
    (config, window): (&BakeConfig, &TileWindow),
    (filter, zero): (&SpanFilter<'_>, i32),
    cell: [usize; 2],
) {
    let scale = &filter.scale;
    let position_at = |height: i32| {
        let y = scale.in_cell_heights(zero + height);
        config.grid.up().to_world(window.cell_center(config, cell, y))
    };
    filter.filter_column(cell, |solid, outcome| {
        let top = position_at(solid.top.into());
        let is_ground = is_walkable(solid.top, solid, scale);
        observer.observe(Event::Solid {
            bottom: position_at(i32::from(solid.bottom()) + scale.cell_height()),
            top,
            area: if is_ground { Area(area_of(solid.surface)) } else { Area::BLOCKED },
        });
        let Err(rejection) = outcome else { return };
        let reason = match rejection {
            SpanRejection::Unwalkable => DropReason::Unwalkable,
            SpanRejection::InsideSolid => DropReason::InsideSolid,
            SpanRejection::Headroom(headroom) => {
                DropReason::Headroom(scale.in_cell_heights(headroom) * config.grid.cell_height)
            }
            SpanRejection::Ledge => DropReason::Ledge,
            SpanRejection::Rim => DropReason::Rim,
        };
        observer.observe(Event::Dropped { position: top, reason });
    });
}
