//! What the fuzz targets share: decoding their bytes, generating geometry, and checking results.

pub mod checksums;
pub mod generate;
mod guided_world;
mod input;
mod live_level;
mod nav_queries;

pub use guided_world::run_guided_world;
pub use input::FuzzInput;
pub use live_level::run_live_level;
pub use nav_queries::run_nav_queries;

use trailcast_harness::level::sample;
use trailcast_std::{Level, World, import::Imported, read::obj};

/// Asserts that a parsed level is consistent, builds a valid scene, and survives a round trip as
/// OBJ.
pub fn check_level(level: &Level) {
    assert!(level.surface_area().is_finite());
    let has_triangles = |object: &trailcast_std::level::Object| !object.triangles.is_empty();
    assert!(!level.objects.is_empty() && level.objects.iter().all(has_triangles));
    let materials =
        level.objects.iter().flat_map(|object| object.material_runs()).filter_map(|run| run.0);
    assert!(materials.max().is_none_or(|last| last < level.materials.len()));
    if level.indices().count() > 10_000 {
        return;
    }
    level.scene().expect("a level that was read builds").validate().expect("a sound scene");
    let mut plain = level.clone();
    plain.objects.iter_mut().for_each(|object| object.name = "plain".into());
    let again = obj::parse(sample::to_obj(&plain).as_bytes(), 1.0).expect("a written level reads");
    assert!(again.triangles().eq(level.triangles()));
}

/// Asserts that an import loads, and that paths between its points are found and are finite.
pub fn check_import(imported: Imported) {
    let world = World::from_tiles(imported.tiles).expect("an import loads");
    let navigator = world.navmesh().navigator();
    let points: Vec<_> = (0..4).filter_map(|seed| navigator.random_point(seed)).collect();
    for pair in points.windows(2) {
        let path = world.find_path(pair[0].position, pair[1].position).expect("finite points");
        assert!(path.length().is_finite());
    }
}

/// A buffer of non-zero bytes, to catch code that relies on zeroed memory.
pub fn dirty_buffer(len: usize) -> Vec<u8> {
    vec![0xa5; len]
}
