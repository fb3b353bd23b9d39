//! A navmesh as one kind of agent sees it, and the points that queries take and give.

use bytemuck::{Pod, Zeroable};

use super::{
    Ground, NavFilter, NavMesh, PolygonRef,
    filter::payable,
    map::{Face, Map},
    nearest::closest_point,
    place::Place,
};
use crate::{
    error::{Error, Result, require},
    math::{MAX_COORDINATE, Vec2, Vec3},
    memory::Storage,
    tile::StoredPolygon,
};

/// For a tile that changed in the middle of a query, which only unsound storage can bring about,
/// or one whose polygons don't fit together.
pub(super) const BROKEN: Error = Error::Damaged("its polygons don't join up");

/// A point on the navmesh. It can be given wherever a position is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct NavPoint {
    /// Where it is, at the height of the surface.
    pub position: Vec3,
    /// The polygon that it is in.
    pub polygon: PolygonRef,
}

impl From<NavPoint> for [f32; 3] {
    fn from(point: NavPoint) -> Self {
        point.position.to_array()
    }
}

/// A point on the navmesh, as queries use it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Anchor {
    pub(super) place: Place,
    /// In the units of its tile.
    pub(super) local: Vec3,
    /// In the world, with y up.
    pub(super) position: Vec3,
}

impl Anchor {
    pub(super) const NONE: Self =
        Self { place: Place::NONE, local: Vec3::ZERO, position: Vec3::ZERO };

    /// The point of a polygon that is nearest in plan to one in its tile's units.
    pub(super) fn nearest_in(face: &Face<'_>, target: Vec2) -> Self {
        let (local, _) = closest_point(face.polygon(), target);
        Self { place: face.place, local, position: face.tile.placement().place(local) }
    }

    #[inline]
    pub(super) fn plan(&self) -> Vec2 {
        Vec2::of(self.local)
    }
}

/// All the queries on a navmesh, under one [filter](NavFilter). It costs next to nothing to make,
/// and many threads can use one.
///
/// Distances and costs on polygons are measured on the ground plane.
#[derive(Clone, Copy, Debug)]
pub struct Navigator<'a, F = ()> {
    pub(super) map: Map<'a>,
    pub(super) filter: F,
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// The queries, for an agent that takes all ground that has a flag, at a cost of 1.
    #[inline]
    pub fn navigator(&self) -> Navigator<'_> {
        self.navigator_with(())
    }

    /// The queries, for an agent with a filter such as an [`&AreaFilter`](super::AreaFilter).
    #[inline]
    pub fn navigator_with<F: NavFilter>(&self, filter: F) -> Navigator<'_, F> {
        Navigator { map: self.map(), filter }
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The area, flags and geometry of the polygon or link that a reference names.
    ///
    /// # Errors
    /// The reference is stale.
    pub fn ground(&self, reference: PolygonRef) -> Result<Ground<'_>> {
        Ground::at(&self.map, self.map.place(reference)?).ok_or(Error::StaleHandle)
    }

    /// Whether a reference is current, and the filter lets the agent in.
    pub fn can_enter(&self, reference: PolygonRef) -> bool {
        self.ground(reference).is_ok_and(|ground| self.rate(&ground).is_some())
    }

    /// The cost of a unit of length, unless the agent can't enter.
    #[inline]
    pub(super) fn rate(&self, ground: &Ground<'_>) -> Option<f32> {
        if self.filter.passes(ground) { payable(self.filter.cost(ground)) } else { None }
    }

    /// The cost of a unit of length beyond a step, and the step's toll, unless it can't be taken.
    #[inline]
    pub(super) fn fare(&self, from: &Ground<'_>, to: &Ground<'_>) -> Option<(f32, f32)> {
        Some((self.rate(to)?, payable(self.filter.toll(from, to))?))
    }

    #[inline]
    pub(super) fn ground_of<'g>(&'g self, place: Place, stored: &'g StoredPolygon) -> Ground<'g> {
        Ground::of_polygon(&self.map, place, stored)
    }

    #[inline]
    pub(super) fn admits(&self, place: Place, stored: &StoredPolygon) -> bool {
        self.rate(&self.ground_of(place, stored)).is_some()
    }
}

impl Map<'_> {
    pub(super) fn point(&self, anchor: &Anchor) -> NavPoint {
        let position = self.grid().up().to_world(anchor.position);
        NavPoint { position, polygon: self.reference(anchor.place) }
    }

    pub(super) fn anchor(&self, point: &NavPoint) -> Result<Anchor> {
        let face = self.checked_face(point.polygon)?;
        let position = self.checked_point(point.position)?;
        let plan = Vec2::of(face.tile.placement().localize(position));
        let nearest = Anchor::nearest_in(&face, plan);
        let gap = nearest.plan().distance(plan) * self.grid().subcell_size();
        require(gap <= 2.0 * self.grid().cell_size, "a point on the navmesh", "in its polygon")?;
        Ok(Anchor { position, ..nearest })
    }

    /// A caller's point, with y up.
    pub(super) fn checked_point(&self, point: Vec3) -> Result<Vec3> {
        Ok(self.grid().up().to_y_up(point.checked("a point to look for on the navmesh")?))
    }

    pub(super) fn checked_reach(&self, reach: Vec3) -> Result<Vec3> {
        let is_sound = reach.is_finite() && reach == reach.abs();
        require(is_sound, "the reach of a snap", "finite and not negative")?;
        Ok(self.grid().up().to_y_up(reach).abs())
    }

    /// A caller's distance, in the units of tiles.
    pub(super) fn checked_radius(&self, radius: f32) -> Result<f32> {
        require(radius >= 0.0, "a radius on the navmesh", "zero or more")?;
        Ok(crate::math::min(radius, 4.0 * MAX_COORDINATE) / self.grid().subcell_size())
    }
}
