//! Generates the drops and jumps of a whole level, on several threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::navmesh::copy_of;
use anyhow::{Context, Result};
use trailcast::{
    BakeSettings, Buffer, Error, Link, LinkGenerator, NavMesh, NavMeshSize, Source, TileCoord,
    TileSet,
};

use super::threads::run_on_threads;

/// The links of each of a set's tiles, in the set's order.
pub(super) fn generate_links(
    set: &TileSet<Vec<u8>>,
    settings: &BakeSettings,
    source: &(impl Source + Sync),
    threads: usize,
) -> Result<Vec<Vec<Link>>> {
    let size = NavMeshSize::of(set);
    let mut navmesh = NavMesh::with_tile_set(copy_of(set)?, &size, vec![0; size.storage_bytes()])?;
    navmesh.load_all()?;
    let coords: Vec<TileCoord> = set.coords().collect();
    let next = AtomicUsize::new(0);
    let drain = |_| {
        let mut room = 64;
        let mut generator = generator_with_room(settings, room)?;
        let mut found = Vec::new();
        while let Some(&coord) = coords.get(next.fetch_add(1, Ordering::Relaxed)) {
            let links = loop {
                match generator.generate(coord, &navmesh, source) {
                    Err(Error::Full { buffer: Buffer::GeneratedLinks, .. }) => {
                        room *= 4;
                        generator = generator_with_room(settings, room)?;
                    }
                    links => break links.with_context(|| format!("the links of tile {coord}"))?,
                }
            };
            found.push((coord, links.iter().collect()));
        }
        anyhow::Ok(found)
    };
    let mut found = Vec::new();
    for share in run_on_threads(threads.min(coords.len()), drain) {
        found.append(&mut share?);
    }
    found.sort_by_key(|&(coord, _)| coord);
    Ok(found.into_iter().map(|(_, links)| links).collect())
}

fn generator_with_room(settings: &BakeSettings, links: usize) -> Result<LinkGenerator<Vec<u8>>> {
    Ok(LinkGenerator::new(settings, vec![0; LinkGenerator::scratch_bytes(links)])?)
}
