//! The [`Corridor`] type: its storage, and what can be read from it.

use crate::{
    error::{Buffer, Result},
    math::{IntoVec3, Vec3},
    memory::{Arena, Extent, Held, Storage, StorageMut, with_slack},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        path::{Markers, RouteBuffer, Waypoint, WaypointSpan, Waypoints},
        route::{PathStatus, Route},
        tiles::{NavPoint, PolygonRef},
    },
};

/// The most polygons that one move or shortcut runs through.
pub(super) const MAX_MOVE_POLYGONS: usize = 32;

/// How many slots a new route leaves free, for an agent that is pushed off it.
pub(super) const SPARE_POLYGONS: usize = 8;

/// The shortest prefix of a route that always makes progress: a link, and the polygon at each end.
pub(super) const MIN_PREFIX_POLYGONS: usize = 3;

/// The polygons and links between an agent and its target, at eight bytes each.
///
/// [`Self::advance`] walks the agent along its path. An agent that steers itself needn't keep to
/// the path: the corridor follows it wherever it [moves](Self::move_to), and gives the
/// [corners](Self::corners) from there. A [`PathFollower`](crate::PathFollower) does all of that
/// for a body.
///
/// ```
/// # use trailcast::*;
/// # let floor = [Triangle::new([[0., 0., 0.], [0., 0., 40.], [40., 0., 0.]])];
/// # let tiles = TileSet::bake(&BakeSettings::default(), &floor[..], &floor[0].bounds(), Vec::new(), &mut Vec::new())?;
/// # let size = NavMeshSize::of(&tiles);
/// # let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()])?;
/// # navmesh.load_all()?;
/// let mut scratch = vec![0; navmesh.search_scratch_bytes()];
/// let mut agent = Corridor::new([2., 0., 2.], vec![0; Corridor::storage_bytes(64)])?;
/// for _frame in 0..200 {
///     let navigator = navmesh.navigator();
///     if agent.needs_route(&navigator) {
///         agent.plan(&navigator, [14., 0., 18.], &mut scratch)?;
///     }
///     if let Some(WaypointKind::LinkStart(_)) = agent.advance(&navigator, 0.2)? {
///         agent.take_link(&navigator)?;
///     }
/// }
/// assert!(agent.has_arrived(&navmesh.navigator()));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Corridor<S> {
    pub(super) storage: Held<S>,
    pub(super) slots: Extent<PolygonRef>,
    pub(super) len: usize,
    pub(super) position: NavPoint,
    pub(super) target: NavPoint,
    pub(super) last_plan: Option<PlanOutcome>,
    /// The navmesh's revision when the route was last found to be valid.
    pub(super) valid_at: Option<u32>,
    /// The distance that [`Self::advance`] has saved up, since it was too short for `f32`.
    pub(super) unwalked: f32,
}

impl<S: StorageMut + Clone> Clone for Corridor<S> {
    fn clone(&self) -> Self {
        Self { storage: self.storage.clone(), ..*self }
    }
}

/// How the last route that a corridor was given turned out.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlanOutcome {
    pub(super) status: PathStatus,
    /// The status of the whole route, of which the corridor may hold only the first part.
    pub(super) route_status: PathStatus,
    /// How many polygons and links the whole route had.
    pub(super) route_len: u32,
    /// The navmesh's revision when this route was planned.
    pub(super) revision: u32,
    /// Whether a new search from the route's end could get farther, even if the navmesh hasn't
    /// changed.
    pub(super) can_get_farther: bool,
    /// Whether the agent or its goal has since gone where the route couldn't follow.
    pub(super) is_outdated: bool,
    /// The point that the route was meant to reach, if the corridor knows it. Once the route is
    /// outdated, the point that the next one should reach.
    pub(super) goal: Option<Vec3>,
    /// The length of the part of the path that the corridor had no room for.
    pub(super) length_beyond: f32,
}

impl PlanOutcome {
    pub(super) fn new(status: PathStatus, revision: u32) -> Self {
        Self {
            status,
            route_status: status,
            route_len: 0,
            revision,
            can_get_farther: false,
            is_outdated: false,
            goal: None,
            length_beyond: 0.0,
        }
    }

    pub(super) fn outdated(revision: u32) -> Self {
        Self { is_outdated: true, ..Self::new(PathStatus::Stopped, revision) }
    }
}

impl Corridor<()> {
    /// The bytes of storage in which a corridor can follow a route of so many polygons. It takes a
    /// longer route [in parts](Corridor::follow), so any number works.
    pub const fn storage_bytes(polygons: usize) -> usize {
        let polygons = if polygons < MIN_PREFIX_POLYGONS { MIN_PREFIX_POLYGONS } else { polygons };
        with_slack(polygons.saturating_add(SPARE_POLYGONS).saturating_mul(size_of::<PolygonRef>()))
    }
}

impl<S: StorageMut> Corridor<S> {
    /// A corridor for an agent at `position`, which has no route yet.
    ///
    /// # Errors
    /// The storage is misaligned, or smaller than [`Corridor::storage_bytes`] gives for no
    /// polygons.
    pub fn new(position: impl IntoVec3, storage: S) -> Result<Self> {
        let storage = Held::new(storage);
        let len =
            Arena::new(Buffer::Route, storage.bytes())?.free_bytes() / size_of::<PolygonRef>();
        Buffer::Route.check(len, SPARE_POLYGONS + MIN_PREFIX_POLYGONS)?;
        let position = NavPoint { position: position.into_vec3(), polygon: PolygonRef::NONE };
        Ok(Self {
            storage,
            slots: Extent::new(0, len),
            len: 0,
            position,
            target: position,
            last_plan: None,
            valid_at: None,
            unwalked: 0.0,
        })
    }

    /// Drops the route, and puts the agent at `position`.
    pub fn teleport(&mut self, position: impl IntoVec3) {
        self.position = NavPoint { position: position.into_vec3(), polygon: PolygonRef::NONE };
        self.target = self.position;
        self.len = 0;
        self.last_plan = None;
        self.unwalked = 0.0;
    }

    /// Makes the route just the ground that the agent is put on.
    pub(super) fn stand_on(&mut self, ground: NavPoint) -> Result<()> {
        self.edit(|buffer| buffer.splice(0..buffer.len, &[ground.polygon]))?;
        self.position = ground;
        self.target = ground;
        Ok(())
    }

    pub(super) fn edit(
        &mut self,
        edit: impl FnOnce(&mut RouteBuffer<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = RouteBuffer::new(self.slots.slice_mut(self.storage.bytes_mut()), self.len);
        let result = edit(&mut buffer);
        self.len = buffer.len;
        result
    }
}

impl<S: Storage> Corridor<S> {
    /// Where the agent is. Until it has a route, the point's polygon is [`PolygonRef::NONE`].
    pub fn position(&self) -> NavPoint {
        self.position
    }

    /// Where the agent is going: the end of the corridor.
    pub fn target(&self) -> NavPoint {
        self.target
    }

    /// Whether the route reaches its goal, and if not, why; or `None` if the corridor has been
    /// given no route. It is what [`Self::follow`] last returned, until a move changes that.
    pub fn status(&self) -> Option<PathStatus> {
        self.last_plan.map(|plan| plan.status)
    }

    /// As [`Self::status`], but in place of [`PathStatus::OutputFull`] it says whether the whole
    /// route reaches its goal.
    pub fn route_status(&self) -> Option<PathStatus> {
        self.last_plan.map(|plan| match plan.status {
            PathStatus::OutputFull => plan.route_status,
            status => status,
        })
    }

    /// How many polygons and links the route has. With [`PathStatus::OutputFull`] that is all of
    /// the route as it was given, which [`Corridor::storage_bytes`] of so many would hold.
    pub fn polygons_needed(&self) -> usize {
        let cut_short = self.last_plan.filter(|plan| plan.status == PathStatus::OutputFull);
        cut_short.map_or(self.len, |plan| plan.route_len as usize)
    }

    /// What is left of the route, from the agent to its target.
    pub fn route(&self) -> Route<'_> {
        let status = self.status().unwrap_or(PathStatus::Stopped);
        Route { status, ..Route::new(self.position, self.target, self.polygons()) }
    }

    /// The length of the path that is left, as [`Path::length`](crate::Path::length) measures it.
    /// That includes any part that the corridor had no room for. The work grows with the route.
    ///
    /// # Errors
    /// The route is stale.
    pub fn distance_left(&self, navigator: &Navigator<'_, impl NavFilter>) -> Result<f32> {
        let beyond = self.last_plan.map_or(0.0, |plan| plan.length_beyond);
        Ok(navigator.route_length(&self.route())? + beyond)
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage.into_inner()
    }

    pub(in crate::nav) fn is_at_target(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let target = self.target.position;
        let rise = navigator.tiles.gap(self.position.position, target).rise;
        self.is_over(navigator, target) && rise.abs() < 0.5 * navigator.tiles.grid().agent_height()
    }

    /// Whether the agent is at `point` in 2D.
    pub(super) fn is_over(&self, navigator: &Navigator<'_, impl NavFilter>, point: Vec3) -> bool {
        navigator.tiles.gap(self.position.position, point).across <= navigator.tiles.slack_at(point)
    }

    pub(super) fn polygons(&self) -> &[PolygonRef] {
        self.slots.with_len(self.len).slice(self.storage.bytes())
    }

    /// Writes the next corners to steer for. The work is only for as many as `corners` holds.
    ///
    /// # Errors
    /// The part of the route up to those corners is stale.
    pub fn corners<'w>(
        &self,
        navigator: &Navigator<'_, impl NavFilter>,
        corners: &'w mut [Waypoint],
    ) -> Result<Waypoints<'w>> {
        navigator.write_waypoints(&self.route(), Markers::None, WaypointSpan::Ahead, corners)
    }
}
