//! Converts off-mesh links to Detour's off-mesh connections, each of which is stored in the tile
//! where it starts.

use std::collections::HashMap;

use anyhow::{Context, Result};
use trailcast::{Area, TileCoord};

use super::polygon::SourceTopology;
use crate::detour::{DtOffMeshConnection, Side};
use crate::navmesh::LoadedNavMesh;

/// A connection, with the area and flags for the polygon that will stand for it.
pub(super) struct OutgoingConnection {
    /// Its `polygon` field is filled in when the tile is written.
    pub(super) connection: DtOffMeshConnection,
    pub(super) area: Area,
    pub(super) flags: u16,
}

/// The connections that start in each tile, and the number that end in each.
#[derive(Default)]
pub(super) struct TileConnections {
    outgoing: HashMap<TileCoord, Vec<OutgoingConnection>>,
    incoming_counts: HashMap<TileCoord, usize>,
}

impl TileConnections {
    pub(super) fn starting_in(&self, tile: &TileCoord) -> &[OutgoingConnection] {
        self.outgoing.get(tile).map_or(&[], Vec::as_slice)
    }

    pub(super) fn ending_in(&self, tile: &TileCoord) -> usize {
        self.incoming_counts.get(tile).copied().unwrap_or(0)
    }

    pub(super) fn count(&self) -> usize {
        self.incoming_counts.values().sum()
    }
}

/// Converts each link and files it under its tile. A link with an end off the navmesh is left out,
/// with a warning.
pub(super) fn convert(
    navmesh: &LoadedNavMesh,
    topology: &SourceTopology,
    warnings: &mut Vec<String>,
) -> Result<TileConnections> {
    let grid = navmesh.grid();
    let mut links = TileConnections::default();
    for link in navmesh.links() {
        let id = link.id;
        let [Some(start), Some(end)] = navmesh.link_ends(id) else {
            warnings.push(format!("link {id} is left out, since an end of it is off the navmesh"));
            continue;
        };
        let [from, to] = [start, end].map(|end| topology.tiles[&end.polygon]);
        let side =
            if from == to { Some(u8::MAX) } else { Side::between(from, to).map(|side| side.0) };
        let side = side.with_context(|| {
            format!(
                "link {id} goes from tile {from} to tile {to}, and Detour's reach only a tile that \
                 touches their own; raise `BakeSettings::tile_cells`, or remove the link"
            )
        })?;
        let flags = u16::try_from(link.flags).ok().with_context(|| {
            format!("link {id} has the flags {:#x}, and Detour holds only 16 bits", link.flags)
        })?;
        let connection = DtOffMeshConnection {
            // Detour searches a smaller box for each end than Trailcast does, and looks at only 128
            // of the polygons in it. So give it the snapped ends, and a radius that holds few.
            ends: [start, end].map(|end| grid.up().to_y_up(end.position).into()),
            radius: link.radius.clamp(0.1 * grid.cell_size(), grid.cell_size()),
            polygon: 0,
            is_two_way: link.is_two_way.into(),
            side,
            id,
        };
        links.outgoing.entry(from).or_default().push(OutgoingConnection {
            connection,
            area: link.area,
            flags,
        });
        *links.incoming_counts.entry(to).or_default() += 1;
    }
    Ok(links)
}
