//! Tracking a body along an off-mesh link, where there is no ground to track it on.

use super::heading::body_reach;
use crate::{
    math::{Vec2, Vec3, min},
    nav::{filter::NavFilter, navigator::Navigator},
};

/// A link that a body has been told to cross.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkCrossing {
    pub(super) id: u32,
    pub(super) start: Vec3,
    pub(super) end: Vec3,
    /// Where the body was at the last call.
    pub(super) last_body: Vec3,
}

/// Where a body is, compared with its link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LinkProgress {
    /// It is still at the start, has strayed or fallen from the link, or has stopped short on the
    /// ground; or the link is gone.
    Off,
    Between,
    Landed,
}

impl LinkCrossing {
    pub(super) fn progress(
        &self,
        navigator: &Navigator<'_, impl NavFilter>,
        body: Vec3,
    ) -> LinkProgress {
        let tiles = &navigator.tiles;
        let reach = body_reach(tiles.grid());
        let is_at = |end: Vec3| {
            let gap = tiles.gap(end, body);
            gap.across <= reach && gap.rise.abs() <= tiles.step_height()
        };
        if is_at(self.end) {
            return LinkProgress::Landed;
        } else if is_at(self.start)
            || tiles.find_link(self.id).is_none()
            || self.has_stopped_short(navigator, body)
        {
            return LinkProgress::Off;
        }
        // A jump arches, so a body may be at any height over the link's lower end.
        let [start, end, body] =
            [self.start, self.end, body].map(|point| tiles.grid().up().to_y_up(point));
        let point = Vec2::from_xz(body);
        let aside = point.closest_on_segment([start, end].map(Vec2::from_xz)).distance(point);
        let is_between = aside <= reach && body.y >= min(start.y, end.y) - tiles.step_height();
        if is_between { LinkProgress::Between } else { LinkProgress::Off }
    }

    /// Whether the body is on the ground, and has got no nearer to the far end, across or in height.
    fn has_stopped_short(&self, navigator: &Navigator<'_, impl NavFilter>, body: Vec3) -> bool {
        let tiles = &navigator.tiles;
        let [before, now] = [self.last_body, body].map(|point| tiles.gap(point, self.end));
        let is_nearer = now.across < before.across || now.rise.abs() < before.rise.abs();
        !is_nearer
            && navigator.snap_point(body).ok().flatten().is_some_and(|ground| {
                tiles.gap(ground.position, body).rise.abs() <= tiles.step_height()
            })
    }
}
