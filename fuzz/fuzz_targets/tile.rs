//! Forged tiles and sets: whatever loads answers every query, and exports or says why it can't.
#![no_main]

use trailcast::{Tile, TileSet, Vec3};
use trailcast_fuzz::{roam, rubbish, stored::resealed};
use trailcast_harness::{
    export::{detour, obj},
    navmesh::load_all,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let data = resealed(bytes);
    let set = match Tile::from_bytes(&data) {
        Ok(tile) => {
            TileSet::write(tile.grid(), &[tile], &[], rubbish(TileSet::storage_bytes(&[tile], &[])))
        }
        Err(_) => TileSet::from_bytes(data.clone()),
    };
    let Ok(navmesh) = set.and_then(load_all) else { return };
    navmesh.tiles().for_each(|tile| _ = tile.validate());

    let polygons = navmesh.tiles().flat_map(|tile| tile.polygons());
    let places: Vec<Vec3> =
        polygons.flat_map(|it| it.surface().next()).map(|[a, b, c]| (a + b + c) / 3.0).collect();
    for (&from, &to) in places.iter().zip(places.iter().rev()).step_by(places.len() / 4 + 1) {
        let _ = roam(&navmesh, [from, to], 64);
    }
    obj::write(&navmesh);
    let _ = detour::write(&navmesh, &detour::Flags::default());
});
