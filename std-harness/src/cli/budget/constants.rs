//! Writes a memory budget as Rust constants, for firmware to include.

use trailcast::BakeSettings;

use super::{BudgetReport, DeviceBakedSizes, LiveSizes, StoredTileSizes};
use trailcast_std::Level;

pub(super) const FIRST_WORDS: &str = "// Written by `trailcast budget`.";

pub(super) fn write(report: &BudgetReport, level: &Level) -> String {
    let BudgetReport { mesh_file_bytes, nav_file_bytes, scene, stored, baked, .. } = report;
    let StoredTileSizes { tiles, polygons, links, .. } = stored;
    let DeviceBakedSizes { tile_slots, obstacles, tile_pool_bytes, .. } = baked;
    let guide = call("with_guide", Some(stored.guide_bytes).filter(|&bytes| bytes > 0));
    let live = live_module(&report.live, *obstacles, &guide);
    let baked_links = call("with_links", Some(baked.links).filter(|&links| links > 0));
    let generator = call("with_generated_links", baked.links_per_tile);
    let settings = settings(&report.settings);
    let objects = level.objects.len();
    let names: String =
        level.objects.iter().map(|object| format!("    {:?},\n", object.name)).collect();
    format!(
        "\
{FIRST_WORDS} Run that again when the level or a setting changes.

/// The settings that these sizes were measured with.
pub const SETTINGS: trailcast::BakeSettings = {settings};

/// The names of the level's objects. A hit's `material` is an index into this list.
pub static OBJECTS: [&str; {objects}] = [
{names}];

/// The flash that the mesh file takes.
pub const MESH_FILE_BYTES: usize = {mesh_file_bytes};
/// The flash that the navmesh file takes.
pub const NAV_FILE_BYTES: usize = {nav_file_bytes};

/// A scene that uses the level's mesh in place.
pub const SCENE_SIZE: trailcast::SceneSize = trailcast::SceneSize::new({}, 1, 0);
/// Its storage.
pub const SCENE_BYTES: usize = {};

/// With tiles that were baked beforehand, and are read in place.
pub mod stored {{
    /// Their polygons.
    pub const POLYGONS: usize = {polygons};
    /// A navmesh with all of them.
    pub const NAVMESH_SIZE: trailcast::NavMeshSize =
        trailcast::NavMeshSize::new({tiles}, 0).with_links({links}).with_islands(POLYGONS){guide};
    /// Its storage.
    pub const NAVMESH_BYTES: usize = {};
    /// Scratch in which no plain search runs out of nodes. Where costs differ, take
    /// `NAVMESH_SIZE.search_scratch_bytes()`.
    pub const SEARCH_SCRATCH_BYTES: usize = {};
}}

{live}
/// With tiles that the device bakes from the mesh.
pub mod baked {{
    /// Their polygons, with those that obstacles may add.
    pub const POLYGONS: usize = {};
    /// A navmesh with all of them.
    pub const NAVMESH_SIZE: trailcast::NavMeshSize =
        trailcast::NavMeshSize::new({tile_slots}, {tile_pool_bytes}){baked_links}.with_islands(POLYGONS);
    /// Its storage, the pool for tiles included.
    pub const NAVMESH_BYTES: usize = {};
    /// Scratch in which no plain search runs out of nodes. Where costs differ, take
    /// `NAVMESH_SIZE.search_scratch_bytes()`.
    pub const SEARCH_SCRATCH_BYTES: usize = {};
    /// The baker's scratch.
    pub const BAKE_SCRATCH_BYTES: usize = {};
    /// A streamer that keeps all of them.
    pub const STREAMER_SIZE: trailcast::StreamerSize = trailcast::StreamerSize::new({tile_slots}, {obstacles}){generator};
    /// Its storage.
    pub const STREAMER_BYTES: usize = {};
}}
",
        scene.shapes,
        scene.bytes,
        stored.navmesh_bytes,
        stored.search_scratch_bytes,
        baked.polygons,
        baked.navmesh_bytes,
        baked.search_scratch_bytes,
        baked.bake_scratch_bytes,
        baked.streamer_bytes,
    )
}

/// A call of a builder's method, if it has an argument.
fn call(method: &str, argument: Option<usize>) -> String {
    argument.map_or_else(String::new, |argument| format!(".{method}({argument})"))
}

fn live_module(sizes: &LiveSizes, obstacles: usize, guide: &str) -> String {
    let LiveSizes { tile_slots, streamer_slots, polygons, links, tile_pool_bytes, .. } = sizes;
    let generator = call("with_generated_links", sizes.links_per_tile);
    let LiveSizes {
        bake_scratch_bytes, navmesh_bytes, streamer_bytes, search_scratch_bytes, ..
    } = sizes;
    format!(
        "\
/// With those tiles in place, and the ones near obstacles rebaked from the mesh.
pub mod live {{
    /// The polygons, with those that rebaking may add.
    pub const POLYGONS: usize = {polygons};
    /// A navmesh with all the stored tiles, and a pool for the changed ones.
    pub const NAVMESH_SIZE: trailcast::NavMeshSize =
        trailcast::NavMeshSize::new({tile_slots}, {tile_pool_bytes}).with_links({links}).with_islands(POLYGONS){guide};
    /// Its storage.
    pub const NAVMESH_BYTES: usize = {navmesh_bytes};
    /// Scratch in which no plain search runs out of nodes. Where costs differ, take
    /// `NAVMESH_SIZE.search_scratch_bytes()`.
    pub const SEARCH_SCRATCH_BYTES: usize = {search_scratch_bytes};
    /// The baker's scratch.
    pub const BAKE_SCRATCH_BYTES: usize = {bake_scratch_bytes};
    /// A streamer that keeps all of them.
    pub const STREAMER_SIZE: trailcast::StreamerSize = trailcast::StreamerSize::new({streamer_slots}, {obstacles}){generator};
    /// Its storage.
    pub const STREAMER_BYTES: usize = {streamer_bytes};
}}
"
    )
}

/// A Rust expression for the settings: `for_agent`, then an assignment for each field that differs
/// from its defaults.
fn settings(settings: &BakeSettings) -> String {
    let BakeSettings { agent_radius, agent_height, agent_climb, .. } = *settings;
    let defaults = BakeSettings::for_agent(agent_radius, agent_height, agent_climb);
    let mut changes = String::new();
    // These fields' `Debug` output is valid Rust once its type names are qualified.
    macro_rules! compare {
        ($($field:ident),+) => {$(
            if settings.$field != defaults.$field {
                changes += &format!("    settings.{} = {:?};\n", stringify!($field), settings.$field);
            }
        )+};
    }
    compare!(max_slope_degrees, strict_clearance, up, origin, bounds, cell_size, cell_height);
    compare!(tile_cells, border_cells, max_edge_length, max_edge_error_cells, max_polygon_corners);
    compare!(min_region_cells, merge_region_cells, detail_spacing_cells, detail_error_cells);
    compare!(max_drop, max_jump_length, max_jump_height);
    let paths = [
        ("Vec3", "trailcast::Vec3"),
        ("Aabb", "trailcast::Aabb"),
        ("= Z", "= trailcast::UpAxis::Z"),
    ];
    let changes = paths.iter().fold(changes, |text, (name, path)| text.replace(name, path));

    let start = format!(
        "trailcast::BakeSettings::for_agent({agent_radius:?}, {agent_height:?}, {agent_climb:?})"
    );
    if changes.is_empty() {
        return start;
    }
    format!("{{\n    let mut settings = {start};\n{changes}    settings\n}}")
}
