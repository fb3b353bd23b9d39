//! One agent's route, kept up to date as the agent and its target move.

mod shortcuts;

use super::{
    Markers, NavFilter, NavPoint, Navigator, PathStatus, PolygonRef, Polygons, Route, Waypoint,
    Waypoints, route::Trail,
};
use crate::{
    error::{Buffer, Error, Result},
    math::Vec3,
    memory::{Arena, Extent, Storage, StorageMut, reverse},
};

/// The most polygons that one move or shortcut runs through.
const MAX_STRIDE: usize = 32;

/// Room that a new route leaves, for an agent that is pushed off it.
const SPARE: usize = 8;

type Stride = heapless::Vec<PolygonRef, MAX_STRIDE>;

/// The polygons and links between an agent and its target, at eight bytes each.
///
/// An agent needn't keep to its path. The corridor follows it wherever it moves, and gives the
/// corners from there.
///
/// ```
/// # use trailcast::*;
/// # fn frame(navmesh: &NavMesh<Vec<u8>>, corridor: &mut Corridor<Vec<u8>>, goal: Vec3, scratch: &mut [u8]) -> Result<()> {
/// let (navigator, here) = (navmesh.navigator(), corridor.position().position);
/// if !corridor.is_valid(&navigator) {
///     corridor.follow(&navigator, &navigator.find_route(&PathQuery::new(here, goal), scratch)?)?;
/// }
/// if let [next] = corridor.corners(&navigator, &mut [Waypoint::default()])?.found() {
///     let fraction = (0.1 / here.distance(next.position)).min(1.0);
///     corridor.move_to(&navigator, here.lerp(next.position, fraction))?;
///     if fraction == 1.0 && matches!(next.kind, WaypointKind::LinkStart(_)) {
///         corridor.take_link(&navigator)?;
///     }
/// }
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Corridor<S> {
    storage: S,
    room: Extent<PolygonRef>,
    len: usize,
    position: NavPoint,
    target: NavPoint,
}

impl Corridor<()> {
    /// The bytes of storage in which a corridor can follow a route of so many polygons.
    pub const fn bytes_for(polygons: usize) -> usize {
        polygons.saturating_add(SPARE).saturating_mul(size_of::<PolygonRef>())
    }
}

impl<S: StorageMut> Corridor<S> {
    /// A corridor that has no route yet.
    ///
    /// # Errors
    /// The storage is misaligned, or has no room for even one polygon.
    pub fn new(storage: S) -> Result<Self> {
        let (had, needed) = (storage.bytes().len() / size_of::<PolygonRef>(), SPARE + 1);
        let mut arena = Arena::new(Buffer::Route, storage.bytes())?;
        if had < needed {
            return Err(Error::Full { buffer: Buffer::Route, had, needed });
        }
        let start = arena.take(0)?;
        Ok(Self {
            storage,
            room: arena.stretch(start),
            len: 0,
            position: NavPoint::default(),
            target: NavPoint::default(),
        })
    }

    /// Takes a route in place of its own, and returns that route's status. One with no polygons
    /// changes nothing.
    ///
    /// Of a route that is too long it takes the start, and returns [`PathStatus::OutputFull`]. Its
    /// target is then a point on the way, near which the agent needs a new route.
    ///
    /// # Errors
    /// The route is stale.
    pub fn follow(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        route: &Route<'_>,
    ) -> Result<PathStatus> {
        let mut fitting = route.polygons.iter().enumerate().take(self.room.len() - SPARE);
        let Some((last, &polygon)) = fitting.rfind(|(_, polygon)| !polygon.is_link()) else {
            return Ok(route.status);
        };
        navigator.map.anchor(&route.start)?;
        let (status, target) = if last + 1 == route.polygons.len() {
            (route.status, route.end)
        } else {
            (PathStatus::OutputFull, navigator.nearest_in(polygon, route.end.position)?)
        };
        self.edit(|trail| {
            trail.splice(0..trail.len, route.polygons.get(..=last).unwrap_or_default())
        })?;
        (self.position, self.target) = (route.start, target);
        Ok(status)
    }

    /// [Moves](Navigator::move_along) the agent, and returns where it then is.
    ///
    /// # Errors
    /// Its polygon is stale, the move runs through more than 32 polygons, or the corridor has no
    /// room for the way back. The agent stays where it was.
    pub fn move_to(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        to: impl Into<Vec3>,
    ) -> Result<NavPoint> {
        let mut visited = [PolygonRef::NONE; MAX_STRIDE];
        let (mut position, mut visited) =
            navigator.move_through(&self.position, to, &mut visited)?;
        // A path often runs along an edge. An agent that is on one keeps to the route's side of it.
        let leg = self.polygons().iter().take(MAX_STRIDE).take_while(|polygon| !polygon.is_link());
        navigator.settle(&mut position, &mut visited, |polygon| {
            leg.clone().position(|&other| other == polygon)
        })?;
        let (passed, mut detour) = branch(&visited, self.polygons().iter())?;
        reverse(&mut detour);
        self.edit(|trail| trail.splice(0..passed + 1, &detour))?;
        self.position = position;
        // An agent that passes a vertex on the other side must not be sent back round it. If that
        // fails the route is still whole, and `is_valid` tells of anything stale in it.
        self.rejoin(navigator);
        let _ = self.tighten(navigator, 1).and_then(|()| self.pass_bends(navigator));
        Ok(self.position)
    }

    /// As [`Self::move_to`], for a target that moves.
    ///
    /// # Errors
    /// As [`Self::move_to`].
    pub fn move_target(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        to: impl Into<Vec3>,
    ) -> Result<NavPoint> {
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
    /// Where the agent is.
    pub fn position(&self) -> NavPoint {
        self.position
    }

    /// Where it is going.
    pub fn target(&self) -> NavPoint {
        self.target
    }

    /// What is left of its route.
    pub fn route(&self) -> Route<'_> {
        Route::new(self.position, self.target, self.polygons())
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
    if visited.overflow() > 0 {
        return Err(Error::Full {
            buffer: Buffer::Route,
            had: MAX_STRIDE,
            needed: MAX_STRIDE + visited.overflow(),
        });
    }
    let (mut passed, mut detour) = (0, Stride::new());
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
