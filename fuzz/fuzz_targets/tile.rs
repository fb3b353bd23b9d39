//! Corrupt tiles and tile sets with valid checksums: whatever loads answers every query, and
//! exports or returns an error. So does making a set live, whatever its sections hold.
#![no_main]

use trailcast::{Aabb, Area, AreaFilter, Focus, LiveSize, Tile, TileSet, Triangle, Vec3};
use trailcast_fuzz::{checksums::with_valid_checksums, dirty_buffer, run_nav_queries};
use trailcast_std::{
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
    let Ok(set) = set else { return };
    let _ = stream_and_save(set.clone());
    let Ok(navmesh) = load_all(set) else { return };
    navmesh.tiles().for_each(|tile| _ = tile.validate());

    let even = AreaFilter::new();
    let filters = [even.clone().with_cost(Area::GROUND, 3.0).expect("a cost"), even];
    let polygons = navmesh.tiles().flat_map(|tile| tile.polygons());
    let centroids: Vec<Vec3> =
        polygons.flat_map(|it| it.surface().next()).map(|[a, b, c]| (a + b + c) / 3.0).collect();
    for (&from, &to) in
        centroids.iter().zip(centroids.iter().rev()).step_by(centroids.len() / 4 + 1)
    {
        for filter in &filters {
            let _ = run_nav_queries(&navmesh, filter, [from, to], 64);
        }
    }
    obj::write(&navmesh);
    let _ = detour::write(&navmesh, &detour::PolygonFlagRules::default());
});

/// Reads every section, rebakes some of the set's first tile, and saves the result.
fn stream_and_save(set: TileSet<Vec<u8>>) -> trailcast::Result<()> {
    let rules = set.area_rules()?;
    assert!(set.volumes()?.count() + rules.material_areas().count() <= set.section_bytes());
    let first = set.coords().next().unwrap_or_default();
    let Aabb { min, max } = set.grid().footprint(first);
    let floor = [Triangle::new([min, Vec3 { x: min.x, ..max }, max])];
    let foci = [Focus::new(min.lerp(max, 0.5), 0.0)];

    // A set may truly need gigabytes, which the fuzzer would take for a fault.
    let size = LiveSize::new(1, 0).with_scratch_bytes(1 << 17);
    let (mut navmesh, mut streamer) =
        set.into_live(&size, |bytes| dirty_buffer(bytes.min(1 << 20)))?;
    let _ = streamer.step(&mut navmesh, &floor[..], &foci, 200_000);
    let saved = streamer.save(&navmesh, dirty_buffer(streamer.save_bytes(&navmesh)))?;
    assert!(saved.tiles().all(|tile| tile.is_ok()));
    Ok(())
}
