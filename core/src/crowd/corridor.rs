//! An agent's route as plain data: a corridor without its storage, and the corner that it heads for.

use bytemuck::{Pod, Zeroable};

use crate::{
    math::{Vec2, Vec3},
    nav::{Corridor, LoadedTiles, NavFilter, NavPoint, Navigator, Outlook, PathStatus, PolygonRef},
};

/// The slots that a new route leaves free, for an agent that is pushed off it.
pub(super) const SPARE_POLYGONS: usize = 8;

/// A route's status, by its index here.
const STATUSES: [PathStatus; 7] = [
    PathStatus::Complete,
    PathStatus::Unreachable,
    PathStatus::StartOffMesh,
    PathStatus::EndOffMesh,
    PathStatus::TileNotLoaded,
    PathStatus::OutOfNodes,
    PathStatus::Stopped,
];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct AgentCorridor {
    /// The agent heads for the corner even once the route is gone, until it has another.
    pub(super) corner: Vec2,
    next: Vec2,
    /// As [`Outlook`] has them.
    pub(super) turn: f32,
    pub(super) link: PolygonRef,
    beyond_corner: f32,
    /// The length of the part of the path that the slots had no room for.
    beyond_slots: f32,
    /// The route's start and end, in the world's own axes. The start lags behind the agent.
    ends: [Vec3; 2],
    /// The goal that the route leads to, or as near as it can.
    pub(super) goal: Vec3,
    /// How far the goal has moved since the route was planned.
    pub(super) drift: f32,
    /// The navmesh's revision when the route was last found to be valid.
    pub(super) revision: u32,
    /// The polygons and links in the agent's slots, or 0 if it has no route.
    len: u16,
    status: u8,
    /// Whether there is a corner, whether it is a bend, and whether a new search would lead farther.
    pub(super) has_corner: u8,
    pub(super) is_bend: u8,
    pub(super) is_partial: u8,
    /// Whether the point after the corner seemed to be in sight when the corner was found.
    was_past: u8,
    padding: u8,
}

/// A route that has been written to an agent's slots.
pub(super) struct NewRoute {
    pub(super) status: PathStatus,
    pub(super) ends: [NavPoint; 2],
    pub(super) len: usize,
    /// Whether the slots hold all of it.
    pub(super) is_whole: bool,
    pub(super) length: f32,
}

impl AgentCorridor {
    /// The route of an agent that stands at its goal.
    pub(super) fn standing(
        tiles: &LoadedTiles<'_>,
        ground: &NavPoint,
        slots: &mut [PolygonRef],
    ) -> Self {
        slots.first_mut().into_iter().for_each(|slot| *slot = ground.polygon);
        let goal = tiles.grid().up().to_y_up(ground.position);
        Self {
            corner: Vec2::from_xz(goal),
            ends: [ground.position; 2],
            goal,
            revision: tiles.revision(),
            len: 1,
            has_corner: 1,
            ..Self::zeroed()
        }
    }

    /// Returns `None` if the route is stale.
    pub(super) fn along(
        (navigator, tiles): (&Navigator<'_, impl NavFilter>, &LoadedTiles<'_>),
        route: &NewRoute,
        goal: Vec3,
        slots: &mut [PolygonRef],
    ) -> Option<Self> {
        let [start, end] = route.ends;
        let last = slots.iter().take(route.len).rposition(|polygon| !polygon.is_link())?;
        let end =
            if route.is_whole { end } else { navigator.nearest_in(*slots.get(last)?, end).ok()? };
        let mut corridor = Self {
            ends: [start.position, end.position],
            goal,
            revision: tiles.revision(),
            len: last as u16 + 1,
            is_partial: (!route.is_whole).into(),
            ..Self::zeroed()
        };
        corridor.set_status(route.status);
        corridor.follow(navigator, &start, slots).then_some(())?;
        if !route.is_whole {
            let start = Vec2::from_xz(tiles.grid().up().to_y_up(start.position));
            corridor.beyond_slots =
                crate::math::max(route.length - corridor.distance_left(start), 0.0);
        }
        Some(corridor)
    }

    pub(super) fn status(&self) -> PathStatus {
        STATUSES.get(usize::from(self.status)).copied().unwrap_or(PathStatus::Stopped)
    }

    pub(super) fn set_status(&mut self, status: PathStatus) {
        self.status = STATUSES.iter().position(|&it| it == status).unwrap_or(STATUSES.len()) as u8;
    }

    pub(super) fn len(&self) -> usize {
        self.len.into()
    }

    /// Forgets the route, but not the corner.
    pub(super) fn drop_route(&mut self) {
        self.len = 0;
        self.link = PolygonRef::NONE;
    }

    #[inline]
    pub(super) fn beyond_corner(&self) -> f32 {
        self.beyond_corner + self.beyond_slots
    }

    #[inline]
    pub(super) fn distance_left(&self, position: Vec2) -> f32 {
        if self.has_corner == 0 {
            0.0
        } else {
            position.distance(self.corner) + self.beyond_corner()
        }
    }

    /// Whether the route goes straight to the goal itself.
    pub(super) fn is_on_last_stretch(&self) -> bool {
        self.len > 0 && self.beyond_corner() == 0.0 && self.status() == PathStatus::Complete
    }

    /// Whether an agent has just got round its corner, so that it can head for the next.
    #[inline]
    pub(super) fn has_just_passed_corner(&self, position: Vec2) -> bool {
        self.was_past == 0 && self.is_past(position)
    }

    #[inline]
    fn is_past(&self, position: Vec2) -> bool {
        let [before, after] = [self.corner - position, self.next - self.corner];
        let is_past = match self.turn {
            0.0 => before.dot(after) <= 0.0,
            turn => turn * before.cross(after) >= 0.0 && before.dot(after) > 0.0,
        };
        self.is_bend != 0 && self.len > 0 && is_past
    }

    /// Whether an agent is in the route's first polygon, and still near the line that it set out on.
    pub(super) fn is_on_course(
        &self,
        tiles: &LoadedTiles<'_>,
        (position, polygon): (Vec2, PolygonRef),
        slots: &[PolygonRef],
        tolerance: f32,
    ) -> bool {
        let start = Vec2::from_xz(tiles.grid().up().to_y_up(self.ends[0]));
        let nearest = position.closest_on_segment([start, self.corner]);
        slots.first() == Some(&polygon)
            && (nearest - position).length_squared() < tolerance * tolerance
            && !self.is_past(position)
    }

    fn resume<'s>(&self, slots: &'s mut [PolygonRef]) -> Option<Corridor<&'s mut [u8]>> {
        let route = slots.get(..self.len())?;
        let [start, end] = self.ends;
        let ends = [(start, *route.first()?), (end, *route.last()?)]
            .map(|(position, polygon)| NavPoint { position, polygon });
        Some(Corridor::resume(slots, self.len(), ends, self.revision))
    }

    fn keep(&mut self, corridor: &Corridor<&mut [u8]>) {
        self.len = corridor.route().polygons.len() as u16;
        self.ends = [corridor.position().position, corridor.target().position];
    }

    /// Whether no change to the navmesh has broken the route.
    pub(super) fn is_still_valid(
        &mut self,
        (navigator, tiles): (&Navigator<'_, impl NavFilter>, &LoadedTiles<'_>),
        slots: &mut [PolygonRef],
    ) -> bool {
        let revision = core::mem::replace(&mut self.revision, tiles.revision());
        let may_have_changed =
            |it: &PolygonRef| it.is_link() || tiles.has_changed_since(it.index.slot(), revision);
        revision == tiles.revision()
            || !slots.iter().take(self.len()).any(may_have_changed)
            || self.resume(slots).is_some_and(|corridor| corridor.is_valid(navigator))
    }

    /// Brings the route up to its agent, and finds the corner from there. Returns whether it could.
    pub(super) fn follow(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        agent: &NavPoint,
        slots: &mut [PolygonRef],
    ) -> bool {
        let Some(mut corridor) = self.resume(slots) else { return false };
        let outlook = corridor
            .catch_up(navigator, agent)
            .then(|| corridor.look_ahead(navigator, self.outlook()));
        self.keep(&corridor);
        let Some(Ok(Outlook { corner, next, turn, is_bend, link, beyond })) = outlook else {
            return false;
        };
        let link = link.unwrap_or(PolygonRef::NONE);
        *self = Self { corner, next, turn, link, beyond_corner: beyond, has_corner: 1, ..*self };
        self.is_bend = is_bend.into();
        self.was_past =
            self.is_past(Vec2::from_xz(navigator.grid().up().to_y_up(agent.position))).into();
        true
    }

    fn outlook(&self) -> Option<Outlook> {
        let Self { corner, next, turn, link, beyond_corner: beyond, .. } = *self;
        let link = Some(link).filter(|&link| link != PolygonRef::NONE);
        (self.has_corner != 0).then_some(Outlook {
            corner,
            next,
            turn,
            is_bend: self.is_bend != 0,
            link,
            beyond,
        })
    }

    /// Slides the route's end after a goal that has moved. Returns whether it got there.
    pub(super) fn move_goal(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        goal: Vec3,
        slots: &mut [PolygonRef],
    ) -> bool {
        let Some(mut corridor) = self.resume(slots) else { return false };
        let has_followed =
            corridor.move_target(navigator, navigator.grid().up().to_world(goal)).is_ok()
                && corridor.status() == Some(PathStatus::Complete);
        self.keep(&corridor);
        self.has_corner = 0;
        has_followed
    }

    /// Starts the route at the far end of its next link. Returns whether it could.
    pub(super) fn take_link(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        slots: &mut [PolygonRef],
    ) -> bool {
        let Some(mut corridor) = self.resume(slots) else { return false };
        let has_landed = corridor.take_link(navigator).is_ok_and(|landing| landing.is_some());
        self.keep(&corridor);
        self.has_corner = 0;
        has_landed
    }
}
