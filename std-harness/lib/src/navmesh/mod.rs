//! Navmeshes on the heap: a tile set comes in, and a navmesh with every tile loaded goes out.

mod path_finder;

pub use path_finder::{OwnedPath, PathFinder, TakenLink};

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use trailcast::{Buffer, Error, NavMesh, NavMeshSize, NavPoint, TileSet, Vec3};

use crate::{level::area_vector, memory};

/// A navmesh that owns its tables and its tile set.
pub type LoadedNavMesh = NavMesh<Vec<u8>, Vec<u8>>;

/// Loads all of a set's tiles, with a portal table, and with its guide if it has one.
pub fn load_all(set: TileSet<Vec<u8>>) -> Result<LoadedNavMesh> {
    load_with_size(full_size(&set), set)
}

pub(crate) fn full_size(set: &TileSet<Vec<u8>>) -> NavMeshSize {
    NavMeshSize::of(set).with_portal_table(set.portal_count()).with_guide(set.guide_bytes())
}

/// A copy of a set. Unlike `clone`, this works under an allocator that doesn't align bytes.
pub fn copy_of(set: &TileSet<Vec<u8>>) -> Result<TileSet<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(set.as_bytes().len() + 4);
    bytes.extend_from_slice(set.as_bytes());
    Ok(TileSet::from_vec(bytes)?)
}

/// A copy of a set that has a guide.
pub fn with_guide(set: &TileSet<Vec<u8>>) -> Result<TileSet<Vec<u8>>> {
    let mut scratch = vec![0; set.guide_scratch_bytes()];
    let mut guided = set.write_with_guide(vec![0; set.guided_storage_bytes()], &mut scratch);
    if let Err(Error::Full { buffer: Buffer::TileSet, needed, .. }) = guided {
        // The new buffer may have to skip up to three bytes for alignment.
        guided = set.write_with_guide(vec![0; needed + 3], &mut scratch);
    }
    Ok(guided?)
}

/// A copy of a fully loaded navmesh, in which the polygons with these tags are shut.
pub fn with_shut_tags(navmesh: &LoadedNavMesh, tags: &[u32]) -> Result<LoadedNavMesh> {
    let set = copy_of(navmesh.tile_set().context("the navmesh has no stored tiles")?)?;
    let size = full_size(&set).with_tags(navmesh.usage().tags.used + tags.len());
    let mut copy = load_with_size(size, set)?;
    tags.iter().try_for_each(|&tag| copy.set_flags(tag, 0))?;
    Ok(copy)
}

/// Loads all of a set's tiles into a navmesh of the given capacity.
fn load_with_size(size: NavMeshSize, set: TileSet<Vec<u8>>) -> Result<LoadedNavMesh> {
    let storage = memory::zeroed(size.storage_bytes(), "load the navmesh")?;
    let mut navmesh = NavMesh::with_tile_set(set, &size, storage)?;
    navmesh.load_all()?;
    Ok(navmesh)
}

/// A warning for each of the first few links that no path can take, and one for the rest.
pub(crate) fn unattached_links(navmesh: &LoadedNavMesh) -> Vec<String> {
    let ids = navmesh.tile_set().into_iter().flat_map(TileSet::links).map(|link| link.id);
    let mut ids = ids.filter(|&id| navmesh.link_ends(id).contains(&None));
    let mut warnings: Vec<String> = (ids.by_ref().take(10))
        .map(|id| {
            format!(
                "link {id} has an end with no navmesh within its radius, so no path will take it"
            )
        })
        .collect();
    warnings.extend(ids.next().map(|_| format!("so have {} more links", 1 + ids.count())));
    warnings
}

/// Each island's number and its area on the ground plane, largest first.
pub fn island_areas(navmesh: &LoadedNavMesh) -> Vec<(u32, f64)> {
    let up = navmesh.grid().up();
    let mut areas = BTreeMap::<u32, f64>::new();
    for (reference, polygon) in navmesh.polygons() {
        let corners: Vec<Vec3> = polygon.corners().map(|corner| up.to_y_up(corner)).collect();
        let fan = corners.windows(2).map(|edge| area_vector([corners[0], edge[0], edge[1]])[1]);
        *areas.entry(navmesh.island(reference).unwrap_or(0)).or_default() += fan.sum::<f64>();
    }
    let mut areas: Vec<(u32, f64)> = areas.into_iter().collect();
    areas.sort_by(|left, right| right.1.total_cmp(&left.1));
    areas
}

/// The nearest ground within a few bodies of `point`, for advice on a point that doesn't snap.
pub fn ground_nearby(navmesh: &LoadedNavMesh, point: Vec3) -> trailcast::Result<Option<NavPoint>> {
    navmesh.nearest(point, navmesh.grid().snap_reach() * 3.0)
}
