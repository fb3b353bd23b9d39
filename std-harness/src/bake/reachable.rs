//! Takes out of a navmesh what can't be reached from some points.

use anyhow::{Context, Result};
use trailcast::{Ground, NavFilter, TileSet, Vec3};

use crate::navmesh::{LoadedNavMesh, snap};

/// Only what can be reached from the points, if there are any.
pub(crate) fn keep_reachable(
    navmesh: &LoadedNavMesh,
    points: &[Vec3],
) -> Result<Option<TileSet<Vec<u8>>>> {
    if points.is_empty() {
        return Ok(None);
    }
    let on_mesh = |&point: &Vec3| {
        let Vec3 { x, y, z } = point;
        let advice = "`trailcast explain` without it says why";
        snap(navmesh, point)?.with_context(|| {
            format!("the point to keep, {x},{y},{z}, is not on the navmesh; {advice}")
        })
    };
    let points = points.iter().map(on_mesh).collect::<Result<Vec<_>>>()?;
    let navigator = navmesh.navigator_with(Anywhere);
    let mut scratch = vec![0; navigator.reachable_scratch_bytes()];
    Ok(Some(navigator.write_reachable(
        &points,
        vec![0; navigator.reachable_storage_bytes()],
        &mut scratch,
    )?))
}

/// A link that is shut now may be opened at run time.
struct Anywhere;

impl NavFilter for Anywhere {
    fn passes(&self, _: &Ground<'_>) -> bool {
        true
    }
}
