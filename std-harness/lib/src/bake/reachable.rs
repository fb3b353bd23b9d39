//! Prunes the polygons of a navmesh that can't be reached from a set of seed points.

use anyhow::{Result, bail};
use trailcast::{Ground, NavFilter, TileSet, Vec3};

use crate::navmesh::{LoadedNavMesh, ground_nearby};

/// The tiles with only the polygons that are reachable from `points`, or `None` if there are no
/// points.
pub fn keep_reachable(
    navmesh: &LoadedNavMesh,
    points: &[Vec3],
) -> Result<Option<TileSet<Vec<u8>>>> {
    if points.is_empty() {
        return Ok(None);
    }
    let on_mesh = |&point: &Vec3| {
        if let Some(ground) = navmesh.snap_point(point)? {
            return Ok(ground);
        }
        let Vec3 { x, y, z } = point;
        let nearest = ground_nearby(navmesh, point)?.map_or_else(String::new, |ground| {
            let Vec3 { x, y, z } = ground.position;
            format!("the nearest ground is at {x:.3},{y:.3},{z:.3}, and ")
        });
        bail!(
            "the point to keep, {x},{y},{z}, is not on the navmesh; \
             {nearest}`trailcast explain` without it says why"
        )
    };
    let points = points.iter().map(on_mesh).collect::<Result<Vec<_>>>()?;
    let navigator = navmesh.navigator_with(PassAll);
    let mut scratch = vec![0; navigator.reachable_scratch_bytes()];
    Ok(Some(navigator.write_reachable(
        &points,
        vec![0; navigator.reachable_storage_bytes()],
        &mut scratch,
    )?))
}

/// Passes every polygon and link, since a link that is shut when baked may be opened at run time.
struct PassAll;

impl NavFilter for PassAll {
    fn passes(&self, _: &Ground<'_>) -> bool {
        true
    }
}
