//! `trailcast budget`: a level and its settings come in. The RAM and flash that a device needs go
//! out, as a table, JSON or Rust constants.

mod constants;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use trailcast::{Limit, LinkKind, Mesh, NavMeshSize, PathQuery, SceneSize, TileSet};

use super::{
    UsageError,
    bake::{bake_nonempty, prepare_source},
    flags::LevelFlags,
    mesh::MeshFlags,
    output::{Output, warn},
    settings::{BakeFlags, BakeSetup},
};
use crate::write::{self, FileSet};
use trailcast_std::{
    Level,
    bake::{budget::DeviceBakeBudget, settings_for},
};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct MeasureBudget {
    #[command(flatten)]
    level: LevelFlags,
    /// Print the sizes and the settings as Rust constants
    #[arg(long)]
    rust: bool,
    /// Write level.mesh, level.nav and the Rust constants (budget.rs) to this folder, for firmware
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Leave room in the scene for this many shapes besides the level
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u32).range(..1 << 20))]
    shapes: u32,
    /// Leave room for this many obstacles at a time, each about the agent's size
    #[arg(long, value_name = "N", default_value = "0")]
    obstacles: u16,
    #[command(flatten)]
    mesh: MeshFlags,
    #[command(flatten)]
    settings: BakeFlags,
}

impl MeasureBudget {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        if self.rust && output.json {
            return Err(UsageError("--rust and --json don't go together".into()).into());
        }
        let level = self.level.read()?;
        let config = self.settings.resolve(&self.level, &level)?;
        config.one_agent()?;
        let paths = self.out.as_deref().map(claim_files).transpose()?;
        let in_level = || self.level.path.display().to_string();
        let (report, files) = self.measure(&level, &config).with_context(in_level)?;
        let constants = constants::write(&report, &level);
        let mut set = FileSet::default();
        let contents = [files.mesh.as_bytes(), files.set.as_bytes(), constants.as_bytes()];
        paths.iter().flatten().zip(contents).try_for_each(|(path, bytes)| set.add(path, bytes))?;
        set.commit()?;
        if self.rust { output.text(&constants) } else { output.print(&report) }
    }

    fn measure(&self, level: &Level, config: &BakeSetup) -> Result<(BudgetReport, FlashFiles)> {
        let source = prepare_source(level, &config.annotations)?;
        let settings = settings_for(&source, config.one_agent()?)?;
        let set = bake_nonempty(&source, &settings, &config.options)?.set;
        let polygons = set.polygon_count();
        let shapes = 1 + self.shapes as usize;
        let obstacles = usize::from(self.obstacles);

        let mesh = self.mesh.build(level)?;
        let mut device_bake = DeviceBakeBudget::measure(level, &mesh, &settings, obstacles)?;
        let mut rebake = device_bake;
        if config.annotations.affects_polygons() {
            let annotated = (&set.source(&mesh)?, &mesh.bounds());
            rebake = DeviceBakeBudget::measure_source(level, annotated, &settings, obstacles)?;
            warn(
                "a mesh holds no areas, solids or volumes, so the sizes for baking every tile on the device leave them out",
            );
        }
        if device_bake.tile_slots > Limit::NavMeshTiles.maximum() {
            device_bake.tile_slots = Limit::NavMeshTiles.maximum();
            warn(
                "the level's box covers more tiles than a navmesh holds, so a device must stream them",
            );
        }
        let stored = NavMeshSize::of(&set).with_guide(set.guide_bytes());
        let report = BudgetReport {
            settings,
            mesh_file_bytes: mesh.as_bytes().len(),
            nav_file_bytes: set.as_bytes().len(),
            section_bytes: set.section_bytes(),
            scene: SceneSizes { shapes, bytes: SceneSize::new(shapes, 1, 0).storage_bytes() },
            stored: StoredTileSizes {
                tiles: set.coords().len(),
                polygons,
                links: set.links().len(),
                guide_bytes: set.guide_bytes(),
                navmesh_bytes: stored.storage_bytes(),
                search_scratch_bytes: plain_scratch_bytes(polygons, set.links().len()),
                thorough_scratch_bytes: stored.search_scratch_bytes(),
            },
            live: LiveSizes::new(&set, &rebake, obstacles),
            baked: DeviceBakedSizes {
                tile_slots: device_bake.tile_slots,
                polygons: device_bake.totals.polygons,
                links: device_bake.links,
                links_per_tile: device_bake.links_per_tile,
                obstacles,
                tile_pool_bytes: device_bake.totals.bytes,
                largest_tile_bytes: device_bake.largest_tile_bytes,
                bake_scratch_bytes: device_bake.scratch_bytes,
                navmesh_bytes: device_bake.navmesh().storage_bytes(),
                streamer_bytes: device_bake
                    .streamer(device_bake.tile_slots, obstacles)
                    .storage_bytes(),
                search_scratch_bytes: plain_scratch_bytes(
                    device_bake.totals.polygons,
                    device_bake.links,
                ),
            },
        };
        Ok((report, FlashFiles { mesh, set }))
    }
}

/// The paths of the mesh, the navmesh and the constants. Old constants say which files are theirs.
fn claim_files(folder: &Path) -> Result<[PathBuf; 3]> {
    write::folder(folder)?;
    let [mesh, nav, rust] = ["level.mesh", "level.nav", "budget.rs"].map(|name| folder.join(name));
    let mut old_constants = String::new();
    write::claim_unnamed(&rust, |old| {
        old_constants = String::from_utf8_lossy(old).into();
        old_constants.starts_with(constants::FIRST_WORDS)
    })?;
    for (path, name) in [(&mesh, "MESH_FILE_BYTES"), (&nav, "NAV_FILE_BYTES")] {
        write::claim_unnamed(path, |old| {
            old_constants.contains(&format!("{name}: usize = {};", old.len()))
        })?;
    }
    Ok([mesh, nav, rust])
}

/// Scratch in which no plain search runs out of nodes. A link takes one for each direction.
fn plain_scratch_bytes(polygons: usize, links: usize) -> usize {
    PathQuery::scratch_bytes((polygons + 2 * links).max(1))
}

/// The files that go in flash.
struct FlashFiles {
    mesh: Mesh<Vec<u8>>,
    set: TileSet<Vec<u8>>,
}

#[derive(Serialize)]
struct BudgetReport {
    #[serde(skip)]
    settings: trailcast::BakeSettings,
    mesh_file_bytes: usize,
    nav_file_bytes: usize,
    /// The part of the navmesh file that says how it was baked.
    section_bytes: usize,
    scene: SceneSizes,
    stored: StoredTileSizes,
    live: LiveSizes,
    baked: DeviceBakedSizes,
}

#[derive(Serialize)]
struct SceneSizes {
    shapes: usize,
    bytes: usize,
}

/// The sizes when the navmesh file's tiles are used in place.
#[derive(Serialize)]
struct StoredTileSizes {
    tiles: usize,
    polygons: usize,
    links: usize,
    /// The part of the navmesh file that is its guide.
    guide_bytes: usize,
    navmesh_bytes: usize,
    search_scratch_bytes: usize,
    thorough_scratch_bytes: usize,
}

/// The sizes when those tiles are used in place, and the device rebakes the ones near obstacles.
#[derive(Serialize)]
struct LiveSizes {
    changed_tiles: usize,
    tile_slots: usize,
    streamer_slots: usize,
    polygons: usize,
    links: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    links_per_tile: Option<usize>,
    tile_pool_bytes: usize,
    bake_scratch_bytes: usize,
    navmesh_bytes: usize,
    streamer_bytes: usize,
    search_scratch_bytes: usize,
}

impl LiveSizes {
    fn new(set: &TileSet<Vec<u8>>, rebake: &DeviceBakeBudget, obstacles: usize) -> Self {
        let (changed_tiles, tile_pool_bytes) = rebake.changed_tiles(obstacles);
        // A tile that was pruned away comes back when it is rebaked.
        let tile_slots = (set.coords().len() + changed_tiles).min(rebake.covered_tiles);
        let polygons = rebake.totals.polygons;
        let links = rebake.links + set.links().filter(|it| it.kind() == LinkKind::Custom).count();
        let navmesh = NavMeshSize::new(tile_slots, tile_pool_bytes).with_links(links);
        let navmesh = navmesh.with_islands(polygons).with_guide(set.guide_bytes());
        Self {
            changed_tiles,
            tile_slots,
            streamer_slots: rebake.covered_tiles,
            polygons,
            links,
            links_per_tile: rebake.links_per_tile,
            tile_pool_bytes,
            bake_scratch_bytes: rebake.scratch_bytes,
            navmesh_bytes: navmesh.storage_bytes(),
            streamer_bytes: rebake.streamer(rebake.covered_tiles, obstacles).storage_bytes(),
            search_scratch_bytes: plain_scratch_bytes(polygons, links),
        }
    }
}

/// The sizes when the device bakes the tiles.
#[derive(Serialize)]
struct DeviceBakedSizes {
    tile_slots: usize,
    polygons: usize,
    links: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    links_per_tile: Option<usize>,
    obstacles: usize,
    tile_pool_bytes: usize,
    largest_tile_bytes: usize,
    bake_scratch_bytes: usize,
    navmesh_bytes: usize,
    streamer_bytes: usize,
    search_scratch_bytes: usize,
}

impl fmt::Display for BudgetReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            mesh_file_bytes, nav_file_bytes, section_bytes, scene, stored, live, baked, ..
        } = self;
        let mesh = ("mesh file", *mesh_file_bytes, String::new());
        let scene = ("scene", scene.bytes, format!("--shapes {}", scene.shapes - 1));
        let search =
            |bytes: usize| ("search scratch", bytes, "for any path on even ground".to_owned());
        let tiles = format!(
            "{} polygons in {} tiles; {section_bytes} say how it was baked",
            stored.polygons, stored.tiles
        );
        let flash = [mesh.clone(), ("navmesh file", *nav_file_bytes, tiles)];
        let obstacles = format!("--obstacles {}", baked.obstacles);
        let pool = format!(
            "{} are a pool for tiles; the largest takes {}",
            baked.tile_pool_bytes, baked.largest_tile_bytes
        );

        writeln!(out, "With tiles baked beforehand and read in place")?;
        table(out, "flash", &flash)?;
        let navmesh = ("navmesh", stored.navmesh_bytes, String::new());
        table(out, "RAM", &[scene.clone(), navmesh, search(stored.search_scratch_bytes)])?;
        writeln!(
            out,
            "  Where costs differ, the search scratch is {}.",
            stored.thorough_scratch_bytes
        )?;

        writeln!(out, "\nWith those tiles, and rebaking round obstacles")?;
        let changed =
            format!("{} are a pool for {} changed tiles", live.tile_pool_bytes, live.changed_tiles);
        table(
            out,
            "RAM",
            &[
                scene.clone(),
                ("navmesh", live.navmesh_bytes, changed),
                search(live.search_scratch_bytes),
                ("bake scratch", live.bake_scratch_bytes, String::new()),
                ("streamer", live.streamer_bytes, obstacles.clone()),
            ],
        )?;

        writeln!(out, "\nWith tiles baked on the device")?;
        table(out, "flash", &[mesh])?;
        table(
            out,
            "RAM",
            &[
                scene,
                ("navmesh", baked.navmesh_bytes, pool),
                search(baked.search_scratch_bytes),
                ("bake scratch", baked.bake_scratch_bytes, String::new()),
                ("streamer", baked.streamer_bytes, obstacles),
            ],
        )?;
        writeln!(out, "\nAll are in bytes. Code and the stack come on top.")
    }
}

/// Prints a total, then each of its parts with its bytes and a remark.
fn table(out: &mut fmt::Formatter<'_>, name: &str, parts: &[(&str, usize, String)]) -> fmt::Result {
    writeln!(out, "  {name:<16}{:>10}", parts.iter().map(|(_, bytes, _)| bytes).sum::<usize>())?;
    parts.iter().try_for_each(|(part, bytes, remark)| {
        writeln!(out, "{}", format!("    {part:<14}{bytes:>10}  {remark}").trim_end())
    })
}
