//! One agent's route, kept up to date as the agent and its target move.

mod part;
mod shortcuts;
mod travel;

use super::{
    Markers, NavFilter, NavPoint, Navigator, PathQuery, PathStatus, PolygonRef, Polygons, Route,
    Waypoint, Waypoints, place::PolygonList, route::Trail,
};
use crate::{
    error::{Buffer, Error, Result, require},
    math::IntoVec3,
    memory::{Arena, Extent, Storage, StorageMut, reverse},
};

/// The most polygons that one move or shortcut runs through.
const MAX_STRIDE: usize = 32;

/// Room that a new route leaves, for an agent that is pushed off it.
const SPARE: usize = 8;

/// The shortest part of a route that always leads on: a link, and the polygon at each end.
const LEAST_PART: usize = 3;

type Stride = heapless::Vec<PolygonRef, MAX_STRIDE>;

/// The polygons and links between an agent and its target, at eight bytes each.
///
/// [`Self::advance`] walks the agent along its path. One that steers itself needn't keep to that:
/// the corridor follows it wherever it [moves](Self::move_to), and gives the
/// [corners](Self::corners) from there.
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
#[derive(Clone, Debug)]
pub struct Corridor<S> {
    storage: S,
    room: Extent<PolygonRef>,
    len: usize,
    position: NavPoint,
    target: NavPoint,
    plan: Option<Plan>,
}

/// How the last route that it was given turned out.
#[derive(Clone, Copy, Debug)]
struct Plan {
    status: PathStatus,
    /// The navmesh's, then.
    revision: u32,
    /// Whether a new search from its end could get farther, though nothing has changed.
    leads_on: bool,
}

impl Corridor<()> {
    /// The bytes of storage in which a corridor can follow a route of so many polygons. It takes a
    /// longer one [in parts](Corridor::follow), so any number works.
    pub const fn storage_bytes(polygons: usize) -> usize {
        let polygons = if polygons < LEAST_PART { LEAST_PART } else { polygons };
        polygons.saturating_add(SPARE).saturating_mul(size_of::<PolygonRef>())
    }
}

impl<S: StorageMut> Corridor<S> {
    /// A corridor for an agent at `position`, which has no route yet.
    ///
    /// # Errors
    /// The storage is misaligned, or smaller than any [`Corridor::storage_bytes`].
    pub fn new(position: impl IntoVec3, storage: S) -> Result<Self> {
        let len = Arena::new(Buffer::Route, storage.bytes())?.room() / size_of::<PolygonRef>();
        Buffer::Route.check(len, SPARE + LEAST_PART)?;
        let position = NavPoint { position: position.into_vec3(), polygon: PolygonRef::NONE };
        Ok(Self {
            storage,
            room: Extent::new(0, len),
            len: 0,
            position,
            target: position,
            plan: None,
        })
    }

    /// Drops its route, and puts the agent somewhere else.
    pub fn teleport(&mut self, position: impl IntoVec3) {
        self.position = NavPoint { position: position.into_vec3(), polygon: PolygonRef::NONE };
        (self.target, self.len, self.plan) = (self.position, 0, None);
    }

    /// Takes a route in place of its own, puts the agent at its start, and returns its status. If
    /// the route has no polygons, the agent stays where it is and goes nowhere.
    ///
    /// Of a route that is too long it takes the start, and returns [`PathStatus::OutputFull`]. Its
    /// target is then a point of the path, where it [needs](Self::needs_route) a new route.
    ///
    /// # Errors
    /// The route is stale. The corridor keeps the one that it had.
    pub fn follow(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        route: &Route<'_>,
    ) -> Result<PathStatus> {
        let part = navigator.first_part(route, self.room.len() - SPARE)?;
        if part.polygons.is_empty() {
            let is_on_ground = navigator.can_enter(self.position.polygon);
            (self.target, self.len) = (self.position, self.len.min(is_on_ground.into()));
        } else {
            navigator.map.anchor(&part.start)?;
            self.edit(|trail| trail.splice(0..trail.len, part.polygons))?;
            (self.position, self.target) = (part.start, part.end);
        }
        // A search that was cut short ends as near to the goal as it got, so the next starts nearer.
        let leads_on = match part.status {
            PathStatus::OutputFull => true,
            PathStatus::OutOfNodes | PathStatus::Stopped => !self.is_at_target(navigator),
            _ => false,
        };
        let revision = navigator.map.tables.revision;
        self.plan = Some(Plan { status: part.status, revision, leads_on });
        Ok(part.status)
    }

    /// [Finds a route](Navigator::find_route) from where the agent is, and [follows](Self::follow)
    /// it.
    ///
    /// # Errors
    /// As [`Navigator::find_route`]. The corridor keeps the route that it had.
    pub fn plan(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        goal: impl IntoVec3,
        scratch: &mut [u8],
    ) -> Result<PathStatus> {
        self.follow(
            navigator,
            &navigator.find_route(&PathQuery::new(self.position, goal), scratch)?,
        )
    }

    /// [Moves](Navigator::move_along) the agent, and returns where it then is.
    ///
    /// # Errors
    /// It has no route, its polygon is stale, the move runs through more than 32 polygons, or the
    /// corridor has no room for the way back. The agent stays where it was.
    pub fn move_to(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        to: impl IntoVec3,
    ) -> Result<NavPoint> {
        require(self.len > 0, "a corridor that moves", "given a route first")?;
        let mut visited = [PolygonRef::NONE; MAX_STRIDE];
        let mut visited = PolygonList::new(&mut visited);
        let mut position = navigator.stride(&self.position, to.into_vec3(), &mut visited)?;
        // A path often runs along an edge. An agent that is on one keeps to the route's side of it.
        let leg = self.polygons().iter().take(MAX_STRIDE).take_while(|polygon| !polygon.is_link());
        navigator.settle(&mut position, &mut visited, |polygon| {
            leg.clone().position(|&other| other == polygon)
        })?;
        let (passed, mut detour) = branch(&visited.finish(), self.polygons().iter())?;
        reverse(&mut detour);
        self.edit(|trail| trail.splice(0..passed + 1, &detour))?;
        self.position = position;
        // An agent that passes a vertex on the other side must not be sent back round it. If that
        // fails the route is still whole, and `is_valid` tells of anything stale in it.
        self.rejoin(navigator);
        let _ = self.tighten(navigator, 1).and_then(|()| self.pass_bends(navigator));
        Ok(self.position)
    }

    /// As [`Self::move_to`], for a target that moves. If the target stops short of `to`, at a wall
    /// or a door, only a new route can lead there.
    ///
    /// # Errors
    /// As [`Self::move_to`].
    pub fn move_target(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        to: impl IntoVec3,
    ) -> Result<NavPoint> {
        require(self.len > 0, "a corridor that moves", "given a route first")?;
        let mut visited = [PolygonRef::NONE; MAX_STRIDE];
        let (target, visited) = navigator.move_through(&self.target, to, &mut visited)?;
        let (passed, detour) = branch(&visited, self.polygons().iter().rev())?;
        self.edit(|trail| trail.splice(trail.len - passed - 1..trail.len, &detour))?;
        self.target = target;
        Ok(target)
    }

    /// Puts the agent at the far end of the next link, if there is one, and returns that place.
    /// Call it once the agent has reached a [`LinkStart`](super::WaypointKind::LinkStart).
    ///
    /// # Errors
    /// The link, or the polygon that it leads to, is stale.
    pub fn take_link(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
    ) -> Result<Option<NavPoint>> {
        let map = &navigator.map;
        let Some((index, link)) =
            self.polygons().iter().enumerate().find(|(_, polygon)| polygon.is_link())
        else {
            return Ok(None);
        };
        let landing = map.far_end(map.place(*link)?).map(|landing| map.point(landing));
        let landing = landing
            .filter(|landing| self.polygons().get(index + 1) == Some(&landing.polygon))
            .ok_or(Error::StaleHandle)?;
        self.edit(|trail| trail.splice(0..index + 1, &[]))?;
        self.position = landing;
        Ok(Some(landing))
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Trail<'_>) -> Result<()>) -> Result<()> {
        let mut trail = Trail::new(self.room.of_mut(self.storage.bytes_mut()), self.len);
        let result = edit(&mut trail);
        self.len = trail.len;
        result
    }
}

impl<S: Storage> Corridor<S> {
    /// Where the agent is. Before its first route, that is in no polygon.
    pub fn position(&self) -> NavPoint {
        self.position
    }

    /// Where it is going.
    pub fn target(&self) -> NavPoint {
        self.target
    }

    /// What [`Self::follow`] last returned, unless it has been given no route.
    pub fn status(&self) -> Option<PathStatus> {
        self.plan.map(|plan| plan.status)
    }

    /// What is left of its route.
    pub fn route(&self) -> Route<'_> {
        Route::new(self.position, self.target, self.polygons())
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    fn polygons(&self) -> &[PolygonRef] {
        self.room.with_len(self.len).of(self.storage.bytes())
    }

    /// Writes the next corners to steer for. The work is only for as many as `corners` holds.
    ///
    /// # Errors
    /// That stretch is stale.
    pub fn corners<'w>(
        &self,
        navigator: &Navigator<'_, impl NavFilter>,
        corners: &'w mut [Waypoint],
    ) -> Result<Waypoints<'w>> {
        navigator.write_waypoints(&self.route(), Markers::None, true, corners)
    }

    /// Whether it has a route that can still be followed: no tile or link of it has changed, and no
    /// door on it has shut. That can change only with the [revision](super::NavMesh::revision).
    pub fn is_valid(&self, navigator: &Navigator<'_, impl NavFilter>) -> bool {
        let map = &navigator.map;
        let (Ok(start), Ok(end)) = (map.anchor(&self.position), map.anchor(&self.target)) else {
            return false;
        };
        let mut steps = self.polygons().iter().zip(self.polygons().iter().skip(1));
        let can_step = |(&from, &to)| {
            navigator
                .ground(from)
                .ok()
                .zip(navigator.ground(to).ok())
                .is_some_and(|(from, to)| navigator.fare(&from, &to).is_some())
        };
        navigator.can_enter(self.position.polygon)
            && steps.all(can_step)
            && map.legs(start, self.polygons(), end).all(|leg| leg.is_ok())
    }
}

/// Where a move last left a route, whose polygons are given from the move's end of it. Returns how
/// many of those it passed, and its own from there on, without loops.
fn branch<'a>(
    visited: &Polygons<'_>,
    route: impl Iterator<Item = &'a PolygonRef> + Clone,
) -> Result<(usize, Stride)> {
    Buffer::Route.check(MAX_STRIDE, visited.needed())?;
    let mut passed = 0;
    let mut detour = Stride::new();
    for polygon in visited.found() {
        let mut leg = route.clone().take(4 * MAX_STRIDE).take_while(|other| !other.is_link());
        if let Some(index) = leg.position(|other| other == polygon) {
            passed = index;
            detour.clear();
        }
        detour.truncate(detour.iter().position(|other| other == polygon).unwrap_or(MAX_STRIDE));
        let _ = detour.push(*polygon);
    }
    Ok((passed, detour))
}
