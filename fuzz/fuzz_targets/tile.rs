//! Corrupt tiles and tile sets with valid checksums: whatever loads answers every query, and
//! exports or returns an error.
#![no_main]

use trailcast::{Tile, TileSet, Vec3};
use trailcast_fuzz::{checksums::with_valid_checksums, dirty_buffer, run_nav_queries};
use trailcast_harness::{
    export::{detour, obj},
    navmesh::load_all,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let data = with_valid_checksums(bytes);
    let set = match Tile::from_bytes(&data) {
        Ok(tile) => TileSet::write(
            tile.grid(),
            &[tile],
            &[],
            dirty_buffer(TileSet::storage_bytes(&[tile], &[])),
        ),
        Err(_) => TileSet::from_bytes(data.clone()),
    };
    let Ok(navmesh) = set.and_then(load_all) else { return };
    navmesh.tiles().for_each(|tile| _ = tile.validate());

    let polygons = navmesh.tiles().flat_map(|tile| tile.polygons());
    let centroids: Vec<Vec3> =
        polygons.flat_map(|it| it.surface().next()).map(|[a, b, c]| (a + b + c) / 3.0).collect();
    for (&from, &to) in
        centroids.iter().zip(centroids.iter().rev()).step_by(centroids.len() / 4 + 1)
    {
        let _ = run_nav_queries(&navmesh, [from, to], 64);
    }
    obj::write(&navmesh);
    let _ = detour::write(&navmesh, &detour::PolygonFlagRules::default());
});
