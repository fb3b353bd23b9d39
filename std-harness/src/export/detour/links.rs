//! Off-mesh links as Detour's connections, each of which is stored in the tile where it starts.

use std::collections::HashMap;

use anyhow::{Context, Result};
use trailcast::{Area, TileCoord};

use super::{
    layout::{Connection, Side},
    piece::Sources,
};
use crate::navmesh::LoadedNavMesh;

pub(super) struct Departure {
    /// Its `polygon` is left for the tile to give.
    pub(super) connection: Connection,
    pub(super) area: Area,
    pub(super) flags: u16,
}

#[derive(Default)]
pub(super) struct Links {
    departures: HashMap<TileCoord, Vec<Departure>>,
    arrivals: HashMap<TileCoord, usize>,
}

impl Links {
    pub(super) fn starting_in(&self, tile: &TileCoord) -> &[Departure] {
        self.departures.get(tile).map_or(&[], Vec::as_slice)
    }

    pub(super) fn ending_in(&self, tile: &TileCoord) -> usize {
        self.arrivals.get(tile).copied().unwrap_or(0)
    }

    pub(super) fn count(&self) -> usize {
        self.arrivals.values().sum()
    }
}

pub(super) fn place(
    navmesh: &LoadedNavMesh,
    sources: &Sources,
    warnings: &mut Vec<String>,
) -> Result<Links> {
    let grid = navmesh.grid();
    let mut links = Links::default();
    for link in navmesh.links() {
        let id = link.id;
        let [Some(start), Some(end)] = navmesh.link_ends(id) else {
            warnings.push(format!("link {id} is left out, since an end of it is off the navmesh"));
            continue;
        };
        let [from, to] = [start, end].map(|end| sources.tiles[&end.polygon]);
        let side =
            if from == to { Some(u8::MAX) } else { Side::between(from, to).map(|side| side.0) };
        let side = side.with_context(|| {
            format!(
                "link {id} goes from tile {from} to tile {to}, and Detour's reach only a tile that \
                 touches their own; raise --tile-size, or remove the link"
            )
        })?;
        let flags = u16::try_from(link.flags).ok().with_context(|| {
            format!("link {id} has the flags {:#x}, and Detour holds only 16 bits", link.flags)
        })?;
        let connection = Connection {
            // Detour looks for ground in a smaller space than we do, so it gets what we found.
            ends: [start, end].map(|end| grid.up().to_y_up(end.position).into()),
            radius: link.radius.max(0.1 * grid.cell_size()),
            polygon: 0,
            is_two_way: link.is_two_way.into(),
            side,
            id,
        };
        links.departures.entry(from).or_default().push(Departure {
            connection,
            area: link.area,
            flags,
        });
        *links.arrivals.entry(to).or_default() += 1;
    }
    Ok(links)
}
