//! Bake stages: their titles, and recording one for a whole level.

use anyhow::Result;
use trailcast::{
    BakeSettings, Error, Stage, TileRange, Volume, VolumeIndex, WithVolumes, draw::Recording,
};

use trailcast_std::{
    bake::{GrowingBaker, bin_by_tile, settings_for, source::LevelSource, stage_name},
    memory,
};

pub(crate) fn stage_title(stage: Stage) -> String {
    let meaning = match stage {
        Stage::Rasterize => "triangles become columns of solid spans",
        Stage::Filter => "tops that the agent can't stand on are dropped",
        Stage::Link => "spans find the neighbours that can be stepped to",
        Stage::Erode => "cells wholly within the agent's radius of an edge are dropped",
        Stage::Mark => "volumes give spans their areas",
        Stage::Distance => "the paler a span, the farther it is from an edge",
        Stage::Regions => "spans are gathered into regions, a colour each",
        Stage::Trace => "outlines are traced, at the agent's radius from walls",
        Stage::Simplify => "outlines are simplified into contours",
        Stage::Polygons => "contours are cut into flat, convex polygons",
        Stage::Portals => "edges on a tile's border become portals",
        Stage::Detail => "polygons gain triangles that follow the ground",
        _ => "the tiles are finished",
    };
    let number = Stage::ALL.partition_point(|&other| other <= stage);
    format!("stage {number} of {}, {}: {meaning}", Stage::ALL.len(), stage_name(stage))
}

/// Records one stage while baking the level's tiles, or only those in `tiles`. `volumes` are added
/// to the level's own.
pub(crate) fn record_stage(
    source: &LevelSource<'_>,
    volumes: &[Volume<'_>],
    settings: &BakeSettings,
    stage: Stage,
    tiles: Option<TileRange>,
) -> Result<Recording<Vec<u8>>> {
    let settings = settings_for(source, settings)?;
    let grid = settings.grid()?;
    let mut worker = GrowingBaker::new(&settings, None)?;
    let mut bins = bin_by_tile(source, &settings, 1)?;
    bins.retain(|bin| tiles.is_none_or(|tiles| tiles.contains(bin.coord)));
    bins.sort_by_key(|bin| bin.coord);
    let volumes: Vec<_> = source.volumes().chain(volumes.iter().copied()).collect();
    let mut index_storage = vec![0; VolumeIndex::storage_bytes(volumes.len())];
    let volumes = VolumeIndex::new(&volumes, &grid, &mut index_storage)?;
    let mut bytes = Recording::storage_bytes(&grid, bins.len()).min(MAX_RECORDING_BYTES);
    let mut gathered = Vec::new();
    loop {
        let mut recording = Recording::new(
            &grid,
            stage,
            memory::zeroed(bytes, "record the stage; pick a tile with --tile")?,
        )?;
        for bin in &bins {
            let triangles = bin.gather(&grid, &mut gathered);
            worker.bake(bin.coord, &WithVolumes::indexed(&triangles, &volumes), &mut recording)?;
        }
        match recording.check_room() {
            Err(Error::Full { needed, .. }) if needed <= MAX_RECORDING_BYTES => bytes = needed,
            Err(_) => {
                anyhow::bail!("this stage has too many spans to draw; pick a tile with --tile")
            }
            Ok(()) => return Ok(recording),
        }
    }
}

/// A recording's triangles take about twenty times as much memory as the recording.
const MAX_RECORDING_BYTES: usize = 1 << 27;
