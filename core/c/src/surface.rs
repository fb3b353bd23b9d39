//! Queries on a navmesh's surface

use bytemuck::cast;
use trailcast::{NavPoint, Wall};

use crate::{
    ffi::{Bool, In, Memory, Out, Ref, Result},
    math::tc_vec3,
    nav_filter::{navigator, tc_ground, tc_nav_filter, tc_polygon_id},
    navmesh::tc_navmesh,
    status::{call, tc_status},
};

/// A point on a navmesh. Where a query finds none, `polygon` is null.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct tc_nav_point {
    /// At the height of the surface.
    pub position: tc_vec3,
    /// The polygon that holds it.
    pub polygon: tc_polygon_id,
}

/// A point where the ground ends. If `found` is false, all else is zero.
#[derive(Default)]
#[repr(C)]
pub struct tc_wall {
    /// At the height of the surface.
    pub position: tc_vec3,
    /// Level, and away from the wall.
    pub normal: tc_vec3,
    /// From the query's start, seen from above.
    pub distance: f32,
    /// Whether only a missing tile makes it a wall.
    pub is_unloaded: Bool,
    /// Whether there is a wall at all.
    pub found: Bool,
}

/// The nearest ground within `reach` on each axis. With no reach sideways, that gives the ground's
/// height. With NULL, it is the ground that a path would end on: under `position`, or out of a
/// wall's margin.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_nearest(
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    position: tc_vec3,
    reach: In<tc_vec3>,
    point: Out<tc_nav_point>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        let found = match reach.optional()? {
            Some(reach) => navigator.nearest(position, reach)?,
            None => navigator.snap_point(position)?,
        };
        point.slot()?.set(found.into())
    })
}

/// A polygon's or a link's area, flags and tag.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_get_ground(
    navmesh: Ref<tc_navmesh>,
    polygon: tc_polygon_id,
    ground: Out<tc_ground>,
) -> tc_status {
    call(|| ground.slot()?.set((&navmesh.get()?.0.navigator().ground(polygon.into())?).into()))
}

/// Walks straight towards `to` until a wall is met. `end` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_raycast(
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    from: In<tc_nav_point>,
    to: tc_vec3,
    wall: Out<tc_wall>,
    end: Out<tc_nav_point>,
) -> tc_status {
    call(|| {
        let (wall, end) = (wall.slot()?, end.optional()?);
        let hit = navigator(&navmesh, &filter)?.raycast(&from.get()?.point()?, to)?;
        wall.set(hit.wall.into())?;
        end.set(hit.end.into())
    })
}

/// Moves towards `to` without leaving the surface, and slides along any wall.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_move_along(
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    from: In<tc_nav_point>,
    to: tc_vec3,
    end: Out<tc_nav_point>,
) -> tc_status {
    call(|| {
        end.slot()?.set(navigator(&navmesh, &filter)?.move_along(&from.get()?.point()?, to)?.into())
    })
}

/// The nearest wall within `radius`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_nearest_wall(
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    center: In<tc_nav_point>,
    radius: f32,
    scratch: Memory,
    scratch_bytes: usize,
    wall: Out<tc_wall>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        // SAFETY: it is the caller's length for the scratch, which isn't kept.
        let scratch = unsafe { scratch.claim(scratch_bytes) }?;
        wall.slot()?.set(navigator.nearest_wall(&center.get()?.point()?, radius, scratch)?.into())
    })
}

/// A point that follows from `seed`, and can be walked to from `center` within `radius`, which may
/// be infinite. With NULL for `center`, it is a point of any loaded ground: that looks at every
/// polygon, and uses neither the radius nor the scratch.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_random_point(
    navmesh: Ref<tc_navmesh>,
    filter: Ref<tc_nav_filter>,
    center: In<tc_nav_point>,
    radius: f32,
    seed: u64,
    scratch: Memory,
    scratch_bytes: usize,
    point: Out<tc_nav_point>,
) -> tc_status {
    call(|| {
        let navigator = navigator(&navmesh, &filter)?;
        let Some(center) = center.optional()?.map(tc_nav_point::point).transpose()? else {
            return point.slot()?.set(navigator.random_point(seed).into());
        };
        // SAFETY: it is the caller's length for the scratch, which isn't kept.
        let scratch = unsafe { scratch.claim(scratch_bytes) }?;
        point.slot()?.set(navigator.random_point_near(&center, radius, seed, scratch)?.into())
    })
}

impl tc_nav_point {
    fn point(self) -> Result<NavPoint> {
        let mut point = NavPoint::default();
        point.position = self.position.checked()?;
        point.polygon = self.polygon.into();
        Ok(point)
    }
}

impl From<NavPoint> for tc_nav_point {
    fn from(point: NavPoint) -> Self {
        Self { position: cast(point.position), polygon: point.polygon.into() }
    }
}

impl From<Option<NavPoint>> for tc_nav_point {
    fn from(point: Option<NavPoint>) -> Self {
        point.map(Self::from).unwrap_or_default()
    }
}

impl From<Option<Wall>> for tc_wall {
    fn from(wall: Option<Wall>) -> Self {
        wall.map_or_else(Self::default, |wall| Self {
            position: wall.position.into(),
            normal: wall.normal.into(),
            distance: wall.distance,
            is_unloaded: wall.is_unloaded.into(),
            found: true.into(),
        })
    }
}
