//! Splits border edges so that Detour links tiles exactly where Trailcast does.
//!
//! Detour knows only the two ends of a border edge. It links two overlapping edges if they cross in
//! height, or come within twice the climb at an end of the overlap, and it links each edge to at
//! most four others. So a long edge over a hill can miss its neighbour, or meet another storey.
//! Such edges are halved until Detour's rule agrees with the navmesh.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};
use trailcast::{Aabb, Grid, PolygonRef, TileCoord, Vec3};

use super::{
    PolygonsByTile, format_point,
    polygon::{ExportPolygon, Neighbor, SourceTopology, split_overdetailed},
    walkable_climb,
};
use crate::detour::Side;

/// The most polygons that Detour links to one border edge.
const MAX_LINKS_PER_EDGE: usize = 4;

/// Detour shortens each end of an edge by this much, whatever the world's units.
const END_MARGIN: f32 = 0.01;

const MIN_PORTAL_WIDTH: f32 = 2.0 * END_MARGIN;

/// Splits edges until Detour's links match the navmesh's. Returns the number of links that leave
/// each tile.
pub(super) fn match_links(
    tiles: &mut PolygonsByTile,
    topology: &SourceTopology,
    grid: &Grid,
    warnings: &mut Vec<String>,
) -> Result<HashMap<TileCoord, usize>> {
    loop {
        let check = check_borders(tiles, topology, grid)?;
        if check.to_split.is_empty() {
            let lost = check.lost_portals(grid);
            warnings.extend((lost > 0).then(|| {
                format!(
                    "Detour won't cross {lost} portals between tiles, which are under \
                     {MIN_PORTAL_WIDTH} wide; to keep them, bake in smaller units with `LevelOptions::scale`"
                )
            }));
            // An agent that Detour snapped to such a speck could never leave it.
            tiles.retain(|_, polygons| {
                polygons.retain(|polygon| speck_portals(polygon, grid).is_none());
                !polygons.is_empty()
            });
            return Ok(check.border_links);
        }
        for (coord, polygons) in tiles.iter_mut() {
            let splits = check.to_split.range((*coord, 0)..=(*coord, usize::MAX));
            for (&(_, polygon), &(edge, cut)) in splits {
                let half = polygons[polygon].split_edge(edge, cut, grid);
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
    /// The edges to split: by tile and polygon, the edge's index and where to cut it.
    to_split: BTreeMap<(TileCoord, usize), (usize, Vec3)>,
    /// The ends of the portals that Detour links.
    linked_ends: Vec<Vec3>,
    /// A point of each portal that is too narrow for that, and leads to more than a speck.
    too_narrow: Vec<Vec3>,
}

/// A polygon's edge on a tile border.
struct BorderEdge {
    tile: TileCoord,
    polygon: usize,
    index: usize,
    source: PolygonRef,
    start: Vec3,
    side: Side,
    /// Whether the polygon is a speck with no other portal.
    is_dead_end: bool,
    /// Where the edge would be cut, unless it is too short.
    cut: Option<Vec3>,
    /// Each end's coordinate along the border and its height, the lower coordinate first.
    ends: [[f32; 2]; 2],
}

fn check_borders(
    tiles: &PolygonsByTile,
    topology: &SourceTopology,
    grid: &Grid,
) -> Result<BorderCheck> {
    let borders = border_edges(tiles, grid);
    let mut check = BorderCheck::default();
    check.border_links.extend(tiles.keys().map(|&coord| (coord, 0)));
    for (&(tile, side), edges) in &borders {
        let facing = borders.get(&(Side(side).neighbor(tile), Side(side).opposite().0));
        for edge in edges {
            let mut border_links = 0;
            for other in facing.into_iter().flatten() {
                let is_linked = edge.is_linked_to(other, walkable_climb(grid));
                border_links += usize::from(is_linked == Some(true));
                let interval @ [start, end] = edge.overlap(other, 0.0);
                // Edges that only touch may overlap by rounding.
                if end - start <= 4.0 * f32::EPSILON * end.abs() + grid.cell_size() / 256.0 {
                    continue;
                }
                let is_wanted = topology.joined.contains(&[edge.source, other.source]);
                if is_linked == Some(!is_wanted)
                    && !(check.mark_for_split(edge) | check.mark_for_split(other))
                {
                    bail!(mismatch_message(is_wanted, &format_point(grid, edge.start)));
                }
                // Each portal is met from both sides, and noted from one.
                if is_wanted && edge.tile < other.tile {
                    if is_linked.is_some() {
                        check.linked_ends.extend(interval.map(|along| edge.point_at(along)));
                    } else if !edge.is_dead_end && !other.is_dead_end {
                        check.too_narrow.push(edge.point_at(start));
                    }
                }
            }
            if border_links > MAX_LINKS_PER_EDGE && !check.mark_for_split(edge) {
                bail!(mismatch_message(false, &format_point(grid, edge.start)));
            }
            *check.border_links.entry(tile).or_default() += border_links;
        }
    }
    Ok(check)
}

/// How many portals a polygon has, if it is a speck: a tip of ground that pokes into its tile by
/// less than a cell, through portals that are all too narrow for Detour.
fn speck_portals(polygon: &ExportPolygon, grid: &Grid) -> Option<usize> {
    let size = polygon.bounds().size();
    let mut portals = 0;
    for ([from, to], neighbor) in polygon.edges() {
        match neighbor {
            Neighbor::Wall => {}
            Neighbor::Tile(side)
                if (side.along(to) - side.along(from)).abs() < MIN_PORTAL_WIDTH =>
            {
                portals += 1;
            }
            _ => return None,
        }
    }
    (portals > 0 && size.x.max(size.z) < grid.cell_size()).then_some(portals)
}

fn mismatch_message(is_wanted: bool, location: &str) -> String {
    if is_wanted {
        format!(
            "Detour would not join the tiles at {location}, where their heights differ by over twice \
             the agent's climb; lower `BakeSettings::detail_spacing_cells` and \
             `BakeSettings::detail_error_cells`, or raise `BakeSettings::agent_climb`"
        )
    } else {
        format!(
            "Detour would join two storeys at {location}, since they are within twice the agent's \
             climb; lower `BakeSettings::agent_climb` to under half of `BakeSettings::agent_height`"
        )
    }
}

fn border_edges(tiles: &PolygonsByTile, grid: &Grid) -> BTreeMap<(TileCoord, u8), Vec<BorderEdge>> {
    let mut borders = BTreeMap::<_, Vec<BorderEdge>>::new();
    for (&tile, polygons) in tiles {
        for (polygon, part) in polygons.iter().enumerate() {
            for (index, (ends, neighbor)) in part.edges().enumerate() {
                let Neighbor::Tile(side) = neighbor else { continue };
                let start = ends[0];
                let mut ends = ends.map(|end| [side.along(end), end.y]);
                ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
                let source = part.source;
                let cut = part.cut_point(index, grid);
                let is_dead_end = speck_portals(part, grid) == Some(1);
                let edge = BorderEdge {
                    tile,
                    polygon,
                    index,
                    source,
                    start,
                    side,
                    is_dead_end,
                    cut,
                    ends,
                };
                borders.entry((tile, side.0)).or_default().push(edge);
            }
        }
    }
    borders
}

impl BorderCheck {
    /// Counts the narrow portals with no wider one beside them. A way that clips a tile's corner
    /// has both kinds, and loses nothing.
    fn lost_portals(&self, grid: &Grid) -> usize {
        let reach = Vec3::new(grid.cell_size(), 0.5 * grid.agent_height(), grid.cell_size());
        let is_lost = |&&portal: &&Vec3| {
            let around = Aabb::centered(portal, reach);
            !self.linked_ends.iter().any(|&end| around.contains(&Aabb::new(end, end)))
        };
        self.too_narrow.iter().filter(is_lost).count()
    }

    /// Marks an edge to be halved. Returns false if it is too short for that.
    fn mark_for_split(&mut self, edge: &BorderEdge) -> bool {
        self.to_split.extend(edge.cut.map(|cut| ((edge.tile, edge.polygon), (edge.index, cut))));
        edge.cut.is_some()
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

    fn point_at(&self, along: f32) -> Vec3 {
        Vec3 { y: self.height_at(along), ..self.side.with_along(self.start, along) }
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
