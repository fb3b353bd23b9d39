//! The [`PathFollower`] type, and the steps of its one call.

use super::{
    heading::{FollowerHeading, FollowerStatus, body_reach},
    link_crossing::{LinkCrossing, LinkProgress},
    replanning::PlanHistory,
};
use crate::{
    error::{Error, Result},
    math::{Vec3, min},
    memory::{Storage, StorageMut},
    nav::{
        corridor::{Corridor, Footing},
        filter::NavFilter,
        navigator::Navigator,
        path::{Waypoint, WaypointKind},
        route::{PathQuery, PathStatus},
        tiles::{LoadedTiles, NavPoint},
    },
};

/// How far from its target a body stops when another body stands there, in radii: one for each, and
/// some room for their skins.
const CONTACT_RADII: f32 = 2.25;

/// Steers a body that moves itself, such as a [`Mover`](crate::Mover) or a robot, to a target that
/// may move too. It keeps a [`Corridor`] under the body, and plans when it must.
///
/// ```
/// # use trailcast::*;
/// # let floor = [Triangle::new([[0., 0., 0.], [0., 0., 40.], [40., 0., 0.]])];
/// # let tiles = TileSet::bake(&BakeSettings::default(), &floor[..], &floor[0].bounds(), Vec::new(), &mut Vec::new())?;
/// # let size = NavMeshSize::of(&tiles);
/// # let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()])?;
/// # navmesh.load_all()?;
/// let mut scratch = vec![0; navmesh.search_scratch_bytes()];
/// let mut follower = PathFollower::new(vec![0; Corridor::storage_bytes(64)])?;
/// let mut body = Vec3::new(2., 0., 2.);
/// let target = Vec3::new(14., 0., 18.);
/// for _frame in 0..200 {
///     let query = PathQuery::new(body, target);
///     body += follower.steer(&navmesh.navigator(), &query, &mut scratch)?.step(0.2);
/// }
/// assert!(body.distance(target) < 0.1 && follower.plans() == 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct PathFollower<S> {
    corridor: Corridor<S>,
    history: Option<PlanHistory>,
    link: Option<LinkCrossing>,
    /// Where the body last had ground. The corridor slides on after it, perhaps round a wall.
    last_ground: Option<NavPoint>,
    /// The body's distance at the last call from the point that it is to stop at, or zero once it
    /// is there.
    last_gap: f32,
    /// The point that `last_gap` was measured to.
    last_stop: Vec3,
    plans: u32,
}

impl<S: StorageMut + Clone> Clone for PathFollower<S> {
    fn clone(&self) -> Self {
        Self { corridor: self.corridor.clone(), ..*self }
    }
}

impl<S: StorageMut> PathFollower<S> {
    /// A follower whose corridor is in `storage`, which [`Corridor::storage_bytes`] sizes.
    ///
    /// # Errors
    /// As [`Corridor::new`].
    pub fn new(storage: S) -> Result<Self> {
        let corridor = Corridor::new(Vec3::ZERO, storage)?;
        Ok(Self {
            corridor,
            history: None,
            link: None,
            last_ground: None,
            last_gap: f32::INFINITY,
            last_stop: Vec3::ZERO,
            plans: 0,
        })
    }

    /// Says where the body should go now. Call it once for each of the body's moves, with a query
    /// from its feet to its target. The query's options work as in [`Corridor::plan_with`], but a
    /// [reach](PathQuery::snap_within) is for the target only.
    ///
    /// A call plans once at most. It does so at once if the route is broken, or if the body or the
    /// target has gone where the corridor can't follow. While the route falls short, is roundabout,
    /// or trails a target that has come far, it looks for a better one every 16 calls at most, and
    /// only if the target or the navmesh has changed.
    ///
    /// # Errors
    /// As [`Navigator::find_route`]. The next call tries again.
    pub fn steer(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        query: &PathQuery,
        scratch: &mut [u8],
    ) -> Result<FollowerHeading> {
        let body = query.from;
        navigator.tiles.checked_point(body)?;
        navigator.tiles.checked_point(query.to)?;
        if let Some(heading) = self.cross_link(navigator, body) {
            return Ok(heading);
        }
        if !self.follow_body(navigator, body)? {
            return head_for_ground(navigator, body, self.last_ground);
        }
        self.last_ground = Some(self.corridor.position());
        let mut history = self.history.take();
        if let Some(last) = &mut history
            && !last.keep_up(&mut self.corridor, navigator, query)?
        {
            history = None;
        }
        let history = match history {
            Some(history) => history,
            None => {
                self.plans = self.plans.wrapping_add(1);
                PlanHistory::plan(&mut self.corridor, navigator, query, scratch)?
            }
        };
        self.history = Some(history);
        self.head_along_route(navigator, body, &history)
    }

    /// Makes the next call plan, as it should after a change of filter or a teleport. It also ends
    /// the crossing of a link, and forgets where the body left the navmesh.
    pub fn replan(&mut self) {
        self.link = None;
        self.last_ground = None;
        self.history = None;
    }

    /// The heading of a body that is between the ends of a link.
    fn cross_link(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        body: Vec3,
    ) -> Option<FollowerHeading> {
        let link = self.link.take()?;
        match link.progress(navigator, body) {
            LinkProgress::Between => return Some(self.head_over(&navigator.tiles, link, body)),
            LinkProgress::Landed if self.corridor.take_link(navigator).is_err() => {
                self.corridor.teleport(body);
            }
            LinkProgress::Landed | LinkProgress::Off => {}
        }
        None
    }

    fn head_over(
        &mut self,
        tiles: &LoadedTiles<'_>,
        link: LinkCrossing,
        body: Vec3,
    ) -> FollowerHeading {
        self.link = Some(LinkCrossing { last_body: body, ..link });
        FollowerHeading::up_to(tiles, FollowerStatus::OnLink(link.id), body, link.end)
    }

    /// Moves the corridor's agent to the body's ground, and returns whether it has any.
    fn follow_body(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        body: Vec3,
    ) -> Result<bool> {
        let corridor = &mut self.corridor;
        let has_ground = navigator.can_enter(corridor.position().polygon)
            && !corridor.route().polygons.is_empty();
        let footing = match has_ground.then(|| corridor.slide(navigator, body)) {
            None | Some(Err(Error::Full { .. })) => {
                navigator.snap_point(body)?.map_or(Footing::OffMesh, Footing::Elsewhere)
            }
            Some(slid) => navigator.footing(slid?, body)?,
        };
        if let Footing::Elsewhere(ground) = footing {
            corridor.relocate(navigator, ground)?;
        }
        Ok(footing != Footing::OffMesh)
    }

    fn head_along_route(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        body: Vec3,
        history: &PlanHistory,
    ) -> Result<FollowerHeading> {
        let tiles = &navigator.tiles;
        let status_at_end = match self.corridor.status() {
            _ if history.holds_target => FollowerStatus::Arrived,
            Some(PathStatus::Complete) | None => FollowerStatus::Blocked(PathStatus::EndOffMesh),
            Some(status) => FollowerStatus::Blocked(status),
        };
        let last_gap = core::mem::replace(&mut self.last_gap, f32::INFINITY);
        let mut corners = [Waypoint::default(); 2];
        let (next, after) = match self.corridor.corners(navigator, &mut corners)?.found() {
            [next, rest @ ..] if !history.is_staying => (next, rest.first().unwrap_or(next)),
            _ => return Ok(FollowerHeading::still(status_at_end, body)),
        };
        let gap = tiles.gap(next.position, body);
        if next.kind == WaypointKind::Corner
            || (next.kind == WaypointKind::End && self.corridor.can_get_farther())
        {
            // Only rounding keeps a body that is right on a corner from having passed it.
            let corner = if gap.across > 0.0 { next } else { after };
            let aim = self.aim(tiles, body, corner.position);
            return Ok(FollowerHeading::through(tiles.grid(), FollowerStatus::Moving, body, aim));
        }

        // A wall or another body can keep this one from the very point.
        let reach = body_reach(tiles.grid());
        let near = if next.kind == WaypointKind::End { CONTACT_RADII * reach } else { reach };
        let last_stop = core::mem::replace(&mut self.last_stop, next.position);
        let is_same_stop = last_stop.distance(next.position) <= reach;
        let is_held_back = is_same_stop && gap.across <= near && gap.across >= last_gap;
        let is_there = (gap.across <= tiles.slack_at(body) || is_held_back)
            && gap.rise.abs() < tiles.grid().agent_height();
        self.last_gap = if is_there { 0.0 } else { gap.across };
        Ok(match next.kind {
            _ if !is_there => {
                let aim = self.aim(tiles, body, next.position);
                FollowerHeading::up_to(tiles, FollowerStatus::Moving, body, aim)
            }
            WaypointKind::LinkStart(id) => {
                let link =
                    LinkCrossing { id, start: next.position, end: after.position, last_body: body };
                self.head_over(tiles, link, body)
            }
            _ => FollowerHeading::up_to(tiles, status_at_end, body, next.position),
        })
    }
}

impl<S: Storage> PathFollower<S> {
    /// The body's corridor, which has its route, that route's status and the distance left.
    pub fn corridor(&self) -> &Corridor<S> {
        &self.corridor
    }

    /// How many searches the follower has asked for.
    pub fn plans(&self) -> u32 {
        self.plans
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.corridor.into_storage()
    }

    /// The point to head for on the way to `corner`. Only the navmesh is known to be clear, so a
    /// body that is well off it slants back to its path first.
    fn aim(&self, tiles: &LoadedTiles<'_>, body: Vec3, corner: Vec3) -> Vec3 {
        let ground = self.corridor.position().position;
        let astray = tiles.gap(ground, body).across;
        let ahead = tiles.gap(ground, corner).across;
        if astray <= 0.5 * body_reach(tiles.grid()) + tiles.slack_at(body) || ahead == 0.0 {
            return corner;
        }
        ground.lerp(corner, min(astray / ahead, 1.0))
    }
}

/// The heading of a body that has no ground under it. It goes back to where it left the navmesh if
/// it can, since nearer ground may be behind a wall.
fn head_for_ground(
    navigator: &Navigator<'_, impl NavFilter>,
    body: Vec3,
    last_ground: Option<NavPoint>,
) -> Result<FollowerHeading> {
    let tiles = &navigator.tiles;
    if tiles.is_missing(tiles.grid().tile_at(body)) {
        return Ok(FollowerHeading::still(
            FollowerStatus::Blocked(PathStatus::TileNotLoaded),
            body,
        ));
    }
    let can_go_back = |ground: &NavPoint| {
        navigator.can_enter(ground.polygon)
            && tiles.gap(body, ground.position).rise.abs() <= tiles.step_height()
    };
    let ground = match last_ground.filter(can_go_back) {
        None => navigator.nearest_on_storey(body)?,
        ground => ground,
    };
    Ok(match ground {
        Some(ground) => {
            FollowerHeading::through(tiles.grid(), FollowerStatus::OffMesh, body, ground.position)
        }
        None => FollowerHeading::still(FollowerStatus::OffMesh, body),
    })
}
