//! Splits border edges so that Detour links tiles exactly where Trailcast does.
//!
//! Detour knows only the two ends of a border edge. It links two overlapping edges if they cross in
//! height, or come within twice the climb at an end of the overlap, and it links each edge to at
//! most four others. So a long edge over a hill can miss its neighbour, or meet another storey.
//! Such edges are halved until Detour's rule agrees with the navmesh.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};
use trailcast::{Grid, PolygonRef, TileCoord, Vec3};

use super::{
    PolygonsByTile, format_point,
    layout::Side,
    polygon::{Neighbor, SourceTopology, split_overdetailed},
};

/// The most polygons that Detour links to one border edge.
const MAX_LINKS_PER_EDGE: usize = 4;

/// Detour shortens each end of an edge by this much, whatever the world's units.
const END_MARGIN: f32 = 0.01;

/// Splits edges until Detour's links match the navmesh's. Returns the number of links that leave
/// each tile.
pub(super) fn match_links(
    tiles: &mut PolygonsByTile,
    topology: &SourceTopology,
    grid: &Grid,
    warnings: &mut Vec<String>,
) -> Result<HashMap<TileCoord, usize>> {
    loop {
        let BorderCheck { border_links, to_split, too_narrow } =
            check_borders(tiles, topology, grid)?;
        if to_split.is_empty() {
            warnings.extend((too_narrow > 0).then(|| {
                format!(
                    "Detour won't cross {} portals between tiles, which are under {} wide; to \
                     keep them, bake in smaller units with --scale",
                    too_narrow / 2,
                    2.0 * END_MARGIN
                )
            }));
            return Ok(border_links);
        }
        for (coord, polygons) in tiles.iter_mut() {
            let splits = to_split.range((*coord, 0)..=(*coord, usize::MAX));
            for (&(_, polygon), &(edge, cells)) in splits {
                let half = polygons[polygon].split_edge(edge, cells, grid);
                polygons.push(half);
            }
            split_overdetailed(polygons, grid)?;
        }
    }
}

/// The result of applying Detour's linking rule to every border edge.
#[derive(Default)]
struct BorderCheck {
    /// The number of links that leave each tile.
    border_links: HashMap<TileCoord, usize>,
    /// The edges to split: by tile and polygon, the edge's index and its length in cells.
    to_split: BTreeMap<(TileCoord, usize), (usize, f32)>,
    /// The portals too narrow for Detour to link, counted once from each side.
    too_narrow: usize,
}

/// A polygon's edge on a tile border.
struct BorderEdge {
    tile: TileCoord,
    polygon: usize,
    index: usize,
    source: PolygonRef,
    start: Vec3,
    /// Each end's coordinate along the border and its height, the lower coordinate first.
    ends: [[f32; 2]; 2],
}

fn check_borders(
    tiles: &PolygonsByTile,
    topology: &SourceTopology,
    grid: &Grid,
) -> Result<BorderCheck> {
    let borders = border_edges(tiles);
    let mut check = BorderCheck::default();
    check.border_links.extend(tiles.keys().map(|&coord| (coord, 0)));
    for (&(tile, side), edges) in &borders {
        let facing = borders.get(&(Side(side).neighbor(tile), Side(side).opposite().0));
        for edge in edges {
            let mut border_links = 0;
            for other in facing.into_iter().flatten() {
                let is_linked = edge.is_linked_to(other, grid.agent_climb());
                let overlap = edge.overlap(other, 0.0);
                border_links += usize::from(is_linked == Some(true));
                let is_wanted = topology.joined.contains(&[edge.source, other.source]);
                match is_linked {
                    _ if overlap[1] - overlap[0] < 0.5 * grid.cell_size() => {}
                    None => check.too_narrow += usize::from(is_wanted),
                    Some(is_linked) if is_linked == is_wanted => {}
                    Some(_)
                        if check.mark_for_split(edge, grid) | check.mark_for_split(other, grid) => {
                    }
                    Some(_) => bail!(mismatch_message(is_wanted, &format_point(grid, edge.start))),
                }
            }
            if border_links > MAX_LINKS_PER_EDGE && !check.mark_for_split(edge, grid) {
                bail!(mismatch_message(false, &format_point(grid, edge.start)));
            }
            *check.border_links.entry(tile).or_default() += border_links;
        }
    }
    Ok(check)
}

fn mismatch_message(is_wanted: bool, location: &str) -> String {
    if is_wanted {
        format!(
            "Detour would not join the tiles at {location}, where their heights differ by over twice \
             the agent's climb; lower --detail-spacing and --detail-error, or raise --agent-climb"
        )
    } else {
        format!(
            "Detour would join two storeys at {location}, since they are within twice the agent's \
             climb; lower --agent-climb to under half of --agent-height"
        )
    }
}

fn border_edges(tiles: &PolygonsByTile) -> BTreeMap<(TileCoord, u8), Vec<BorderEdge>> {
    let mut borders = BTreeMap::<_, Vec<BorderEdge>>::new();
    for (&tile, polygons) in tiles {
        for (polygon, part) in polygons.iter().enumerate() {
            for (index, (ends, neighbor)) in part.edges().enumerate() {
                let Neighbor::Tile(side) = neighbor else { continue };
                let start = ends[0];
                let mut ends = ends.map(|end| [side.along(end), end.y]);
                ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
                let edge = BorderEdge { tile, polygon, index, source: part.source, start, ends };
                borders.entry((tile, side.0)).or_default().push(edge);
            }
        }
    }
    borders
}

impl BorderCheck {
    /// Marks an edge to be halved. Returns false if it is only one cell long, and so can't be.
    fn mark_for_split(&mut self, edge: &BorderEdge, grid: &Grid) -> bool {
        let cells = ((edge.ends[1][0] - edge.ends[0][0]) / grid.cell_size()).round();
        if cells >= 2.0 {
            self.to_split.insert((edge.tile, edge.polygon), (edge.index, cells));
        }
        cells >= 2.0
    }
}

impl BorderEdge {
    fn overlap(&self, other: &Self, margin: f32) -> [f32; 2] {
        [
            self.ends[0][0].max(other.ends[0][0]) + margin,
            self.ends[1][0].min(other.ends[1][0]) - margin,
        ]
    }

    fn height_at(&self, along: f32) -> f32 {
        let [[start, low], [end, high]] = self.ends;
        low + (high - low) * (along - start) / (end - start)
    }

    /// Whether Detour links the two edges, as `overlapSlabs` decides. `None` if they don't overlap
    /// once shortened.
    fn is_linked_to(&self, other: &Self, climb: f32) -> Option<bool> {
        let overlap = self.overlap(other, END_MARGIN);
        let [first, last] = overlap.map(|along| other.height_at(along) - self.height_at(along));
        let is_near = first.abs().min(last.abs()) <= 2.0 * climb;
        (overlap[0] <= overlap[1]).then_some(first * last < 0.0 || is_near)
    }
}
