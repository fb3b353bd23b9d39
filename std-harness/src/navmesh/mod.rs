//! Navmeshes on the heap: a tile set comes in, and a navmesh with every tile loaded goes out.

mod path_finder;

pub(crate) use path_finder::{OwnedPath, PathFilter, PathFinder, status_name};

use anyhow::{Context, Result};
use trailcast::{NavMesh, NavMeshSize, NavPoint, TileSet, Vec3};

/// A navmesh with all of a file's tiles loaded in place.
pub type LoadedNavMesh = NavMesh<Vec<u8>, Vec<u8>>;

/// Loads all of a set's tiles.
pub fn load_all(set: TileSet<Vec<u8>>) -> trailcast::Result<LoadedNavMesh> {
    load_with_size(NavMeshSize::of(&set), set)
}

/// A copy of a fully loaded navmesh, in which the polygons with these tags are shut.
pub(crate) fn with_shut_tags(navmesh: &LoadedNavMesh, tags: &[u32]) -> Result<LoadedNavMesh> {
    let set = navmesh.tile_set().context("the navmesh has no stored tiles")?.clone();
    let mut copy = load_with_size(NavMeshSize::of(&set).with_tags(tags.len()), set)?;
    tags.iter().try_for_each(|&tag| copy.set_flags(tag, 0))?;
    Ok(copy)
}

/// Loads all of a set's tiles into a navmesh of the given capacity.
pub(crate) fn load_with_size(
    size: NavMeshSize,
    set: TileSet<Vec<u8>>,
) -> trailcast::Result<LoadedNavMesh> {
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()])?;
    navmesh.load_all()?;
    Ok(navmesh)
}

/// The nearest ground within a few bodies of `point`, for advice on a point that doesn't snap.
pub(crate) fn ground_nearby(
    navmesh: &LoadedNavMesh,
    point: Vec3,
) -> trailcast::Result<Option<NavPoint>> {
    navmesh.nearest(point, navmesh.grid().snap_reach() * 3.0)
}
