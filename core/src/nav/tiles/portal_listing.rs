//! Rebuilds the portal table within a budget: first each tile's portals, and then the dead ends.

use super::{
    adjacency::ListedPortal,
    dead_ends::PortalArrays,
    loaded::LoadedTiles,
    portal_table::{ListedPolygon, PortalPhase, PortalTable},
    reference::PolygonIndex,
    tables::NavTables,
};
use crate::{
    memory::{Extent, SplitBorrow},
    tile::SetDirectory,
};

/// The work of listing one polygon's portals, and of one step of the walk, in the islands' units.
const LISTING_WORK: u32 = 32;
const WALKING_WORK: u32 = 8;

/// Works on a stale table for about `budget` units, and returns the work done.
pub(super) fn advance_portal_table(
    tables: &mut NavTables,
    bytes: &mut [u8],
    set: Option<SetDirectory<'_>>,
    budget: u32,
) -> u32 {
    let mut table = tables.portals;
    let start = table.first_polygons.offset();
    let (rest, own) = bytes.split_at_mut_checked(start).unwrap_or_default();
    let (first_polygons, polygons, portals) = (
        Extent::new(0, table.first_polygons.len()),
        Extent::new(table.polygons.offset() - start, table.polygons.len()),
        Extent::new(table.portals.offset() - start, table.portals.len()),
    )
        .split(own);
    let mut arrays = PortalArrays { first_polygons, polygons, portals };
    let tiles = LoadedTiles::new(tables, rest, set);
    let mut work = 0_u32;
    while work < budget.max(1) || budget == u32::MAX {
        work = work.saturating_add(match table.phase {
            PortalPhase::List { tile, polygons } => table.list(&tiles, &mut arrays, tile, polygons),
            PortalPhase::FindDeadEnds { tile, polygon, numbered } => {
                table.phase = walk(&tiles, &mut arrays, tile, polygon, numbered);
                WALKING_WORK
            }
            PortalPhase::Current | PortalPhase::TooSmall => break,
        });
    }
    tables.portals = table;
    work
}

impl PortalTable {
    /// Lists the tile at a rank, whose polygons follow `listed` others. Returns the work done.
    fn list(
        &mut self,
        tiles: &LoadedTiles<'_>,
        arrays: &mut PortalArrays<'_>,
        tile: u32,
        mut listed: u32,
    ) -> u32 {
        if tile == 0 {
            self.portal_count = 0;
        }
        let Some(&slot) = tiles.order().get(tile as usize) else {
            let fits = listed as usize <= arrays.polygons.len()
                && self.portal_count as usize <= arrays.portals.len();
            let first_root =
                PortalPhase::FindDeadEnds { tile: 0, polygon: PolygonIndex::NONE, numbered: 0 };
            self.phase = if fits { first_root } else { PortalPhase::TooSmall };
            return 1;
        };
        arrays.first_polygons.get_mut(slot as usize).into_iter().for_each(|first| *first = listed);
        let mut work = 4;
        for view in tiles.polygons_in(slot) {
            let first_portal = self.portal_count;
            let meets_missing_tile = tiles.for_each_portal(&view, |portal| {
                if let Some(entry) = arrays.portals.get_mut(self.portal_count as usize) {
                    *entry = ListedPortal::new(portal);
                }
                self.portal_count = self.portal_count.saturating_add(1);
            });
            let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
            if let Some(entry) = arrays.polygons.get_mut(listed as usize) {
                *entry = ListedPolygon {
                    first_portal,
                    portal_count: (self.portal_count - first_portal).min(u16::MAX.into()) as u16,
                    area: view.stored.area,
                    flags: flag(view.stored.tag != 0, ListedPolygon::IS_TAGGED)
                        | flag(!tiles.links_from(view.index).is_empty(), ListedPolygon::HAS_LINKS)
                        | flag(meets_missing_tile, ListedPolygon::MEETS_MISSING_TILE),
                    order: 0,
                    last: 0,
                };
            }
            listed += 1;
            work += LISTING_WORK;
        }
        self.high_water = self.high_water.max(self.portal_count);
        self.phase = PortalPhase::List { tile: tile + 1, polygons: listed };
        work
    }
}

/// Takes one step of the depth-first walk, whose roots are tried tile by tile.
fn walk(
    tiles: &LoadedTiles<'_>,
    arrays: &mut PortalArrays<'_>,
    mut tile: u32,
    at: PolygonIndex,
    mut numbered: u32,
) -> PortalPhase {
    let next = if at == PolygonIndex::NONE {
        let Some(&slot) = tiles.order().get(tile as usize) else { return PortalPhase::Current };
        let mut indices = tiles.polygons_in(slot).map(|view| view.index);
        let root = indices.find(|&index| arrays.enter(index, &mut numbered).is_some());
        tile += u32::from(root.is_none());
        root
    } else {
        arrays.walk_on(at, &mut numbered)
    };
    PortalPhase::FindDeadEnds { tile, polygon: next.unwrap_or(PolygonIndex::NONE), numbered }
}
