//! Navmesh polygons in the form that the exporter edits: with y up, with each edge's neighbour, and
//! able to be split in two.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use trailcast::{Aabb, Area, Grid, PolygonRef, TileCoord, Vec3};

use super::{PolygonFlagRules, PolygonsByTile, format_point, tile_footprint};
use crate::detour::Side;
use crate::navmesh::LoadedNavMesh;

/// Detour counts a polygon's detail triangles in one byte. The polygon has at most two more
/// vertices than triangles, so their indices fit in a byte too.
pub(super) const MAX_DETAIL_TRIANGLES: usize = 254;

/// A navmesh polygon, or a convex part of one.
#[derive(Clone, Debug)]
pub(super) struct ExportPolygon {
    /// The navmesh polygon that this came from.
    pub(super) source: PolygonRef,
    /// Each vertex, with the neighbour across the edge that starts there.
    pub(super) outline: Vec<(Vec3, Neighbor)>,
    /// The detail triangles.
    pub(super) surface: Vec<[Vec3; 3]>,
    pub(super) area: Area,
    pub(super) flags: u16,
}

/// What lies across an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Neighbor {
    Wall,
    /// The polygon of the same tile that shares the edge.
    Internal,
    /// The tile on this side: the edge is a border portal.
    Tile(Side),
}

/// The source navmesh's connectivity, which the export must reproduce.
pub(super) struct SourceTopology {
    /// The tile of each polygon.
    pub(super) tiles: HashMap<PolygonRef, TileCoord>,
    /// The pairs of polygons that a border portal joins, in both orders.
    pub(super) joined: HashSet<[PolygonRef; 2]>,
}

/// Copies every polygon out of the navmesh, and records its connectivity.
pub(super) fn gather(
    navmesh: &LoadedNavMesh,
    flags: &PolygonFlagRules,
) -> Result<(PolygonsByTile, SourceTopology)> {
    let navigator = navmesh.navigator();
    let up = navmesh.grid().up();
    let coords = navmesh.tiles().flat_map(|tile| tile.polygons().map(move |_| tile.coord()));
    let tiles = navmesh.polygons().map(|(reference, _)| reference).zip(coords).collect();
    let mut polygons = PolygonsByTile::new();
    let mut topology = SourceTopology { tiles, joined: HashSet::new() };
    for (source, original) in navmesh.polygons() {
        let coord = topology.tiles[&source];
        let mut polygon = ExportPolygon {
            source,
            outline: original
                .corners()
                .map(|vertex| (up.to_y_up(vertex), Neighbor::Wall))
                .collect(),
            surface: original.surface().map(|triangle| triangle.map(|at| up.to_y_up(at))).collect(),
            area: original.area(),
            flags: flags.of(original.area(), original.tag(), navmesh.flags(original.tag())),
        };
        navigator.segments(source, |segment| {
            let Some(other) = segment.beyond else { return };
            let side = Side::between(coord, topology.tiles[&other]);
            topology.joined.extend(side.map(|_| [source, other]));
            let edge = polygon.edge_under(segment.ends.map(|end| up.to_y_up(end)));
            polygon.outline[edge].1 = side.map_or(Neighbor::Internal, Neighbor::Tile);
        })?;
        if let Some(polygon) = polygon.welded() {
            polygons.entry(coord).or_default().push(polygon);
        }
    }
    Ok((polygons, topology))
}

/// Splits polygons until none has more detail triangles than Detour can count.
pub(super) fn split_overdetailed(polygons: &mut Vec<ExportPolygon>, grid: &Grid) -> Result<()> {
    while let Some(polygon) =
        polygons.iter_mut().find(|polygon| polygon.surface.len() > MAX_DETAIL_TRIANGLES)
    {
        let location = format_point(grid, polygon.outline[0].0);
        let count = polygon.surface.len();
        let half = polygon.halve(grid).with_context(|| {
            format!(
                "the polygon at {location} has {count} detail triangles, and Detour holds \
                 {MAX_DETAIL_TRIANGLES}; lower `BakeSettings::tile_cells`, or raise \
                 `BakeSettings::detail_spacing_cells` or `BakeSettings::detail_error_cells`"
            )
        })?;
        polygons.push(half);
    }
    Ok(())
}

impl ExportPolygon {
    pub(super) fn edges(&self) -> impl Iterator<Item = ([Vec3; 2], Neighbor)> {
        let next = self.outline.iter().cycle().skip(1);
        self.outline.iter().zip(next).map(|(&(from, neighbor), &(to, _))| ([from, to], neighbor))
    }

    pub(super) fn bounds(&self) -> Aabb {
        Aabb::around(self.surface.iter().flatten().copied())
    }

    /// The index of the edge on which a segment lies.
    fn edge_under(&self, ends: [Vec3; 2]) -> usize {
        let gap = |edge: [Vec3; 2]| ends.iter().map(|&end| gap_2d(edge, end)).sum::<f32>();
        let gaps = self.edges().map(|(edge, _)| gap(edge)).enumerate();
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(edge, _)| edge)
    }

    /// The polygon without the edges and triangles that `f32` rounds away far from zero, or `None`
    /// if nothing is left. Its neighbours then share an edge with each other.
    fn welded(mut self) -> Option<Self> {
        let edges = self.edges().filter(|([from, to], _)| from != to);
        self.outline = edges.map(|([from, _], neighbor)| (from, neighbor)).collect();
        self.surface.retain(has_three_corners);
        (self.outline.len() >= 3).then_some(self)
    }

    /// Splits along a diagonal, and returns one half. A triangle is split from the middle of its
    /// longest edge that no polygon of the tile shares, if that can be cut.
    fn halve(&mut self, grid: &Grid) -> Option<Self> {
        if self.outline.len() > 3 {
            return Some(self.split_evenly(grid));
        }
        let free =
            self.edges().enumerate().filter(|(_, (_, neighbor))| *neighbor != Neighbor::Internal);
        let lengths = free.map(|(edge, ([from, to], _))| (edge, distance_2d(from, to)));
        let (edge, _) = lengths.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let cut = self.cut_point(edge, grid)?;
        Some(self.split_edge(edge, cut, grid))
    }

    /// Where to cut an edge: on the grid line that is nearest to its middle, so that the tiles on
    /// both sides of a border choose the same points. It is `None` if that line is too near an end.
    pub(super) fn cut_point(&self, edge: usize, grid: &Grid) -> Option<Vec3> {
        let (ends @ [from, to], _) = self.edges().nth(edge)?;
        let [origin, _] = tile_footprint(grid, TileCoord::new(0, 0));
        let is_along_x = (to.x - from.x).abs() > (to.z - from.z).abs();
        let along = |point: Vec3| f64::from(if is_along_x { point.x } else { point.z });
        let [start, end] = ends.map(|at| (along(at) - along(origin)) / f64::from(grid.cell_size()));
        let line = start.midpoint(end).round();
        let has_room = (start.min(end) + 0.25..=start.max(end) - 0.25).contains(&line);
        // This form keeps exact the coordinate that both ends share, so the point stays on a border.
        let cut = from + (to - from) * ((line - start) / (end - start)) as f32;
        let is_distinct = ends.iter().all(|&end| along(end) != along(cut));
        (has_room && is_distinct).then(|| Vec3 { y: self.height_at(cut), ..cut })
    }

    /// Splits from a point of an edge to a vertex, and returns one half. No other polygon of this
    /// tile may share the edge, since it would lack the new vertex.
    pub(super) fn split_edge(&mut self, edge: usize, cut: Vec3, grid: &Grid) -> Self {
        let (_, neighbor) = self.outline[edge];
        self.outline.rotate_left(edge + 1);
        self.outline.insert(0, (cut, neighbor));
        self.split_evenly(grid)
    }

    /// Splits along the diagonal from vertex 0 that comes nearest to halving the area. Vertices may
    /// be a hair apart, so counting them could cut off a sliver.
    fn split_evenly(&mut self, grid: &Grid) -> Self {
        let area_up_to = |vertex: usize| {
            let fan = fan(&self.outline[..=vertex]);
            fan.map(|[a, b, c]| doubled_area_2d(a, b, c)).sum::<f64>()
        };
        let last = self.outline.len() - 1;
        let imbalance = |vertex: usize| (2.0 * area_up_to(vertex) - area_up_to(last)).abs();
        let vertex = (2..last).min_by(|&a, &b| imbalance(a).total_cmp(&imbalance(b)));
        self.split_off(vertex.unwrap_or(2), grid)
    }

    /// Splits along the diagonal from vertex 0 to `vertex`, and returns the half that follows
    /// `vertex`.
    fn split_off(&mut self, vertex: usize, grid: &Grid) -> Self {
        let line = [self.outline[0].0, self.outline[vertex].0];
        let mut other = Self { outline: self.outline.split_off(vertex), ..self.clone() };
        self.outline.push((line[1], Neighbor::Internal));
        other.outline.push((line[0], Neighbor::Internal));
        let tolerance = f64::from(grid.cell_size()) / 256.0;
        for (half, sign) in [(&mut *self, -1.0), (&mut other, 1.0)] {
            let clipped = half.surface.iter().flat_map(|&whole| clip(whole, line, sign, tolerance));
            half.surface = clipped.collect();
            if half.surface.is_empty() {
                half.surface = fan(&half.outline).collect();
            }
        }
        other
    }

    /// The height of the detail surface at a point, from the triangle that holds it or most nearly
    /// does.
    fn height_at(&self, point: Vec3) -> f32 {
        let weigh = |&[a, b, c]: &[Vec3; 3]| {
            let weights =
                [[b, c], [c, a], [a, b]].map(|[from, to]| doubled_area_2d(from, to, point));
            let [u, v, w] = weights.map(|weight| (weight / doubled_area_2d(a, b, c)) as f32);
            (u.min(v).min(w), u * a.y + v * b.y + w * c.y)
        };
        let heights = self.surface.iter().map(weigh).filter(|(_, height)| height.is_finite());
        heights.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(point.y, |(_, height)| height)
    }
}

/// Clips a triangle to one side of a line, by Sutherland-Hodgman. Seen from above, a `sign` of 1
/// keeps the left and -1 the right.
fn clip(triangle: [Vec3; 3], line: [Vec3; 2], sign: f64, tolerance: f64) -> Vec<[Vec3; 3]> {
    let snapped = |point: Vec3| {
        let is_near = |end: &Vec3| f64::from(distance_2d(*end, point)) <= tolerance;
        line.into_iter().find(is_near).unwrap_or(point)
    };
    let side = |point: Vec3| {
        Some(signed_distance_2d(line, point)).filter(|it| it.abs() > tolerance / 2.0).unwrap_or(0.0)
    };
    let [a, b, c] = triangle.map(snapped);
    if [a, b, c].into_iter().all(|vertex| side(vertex) == 0.0) {
        // A sliver along the cut goes to one half, whole.
        return if sign > 0.0 && has_three_corners(&[a, b, c]) {
            vec![[a, b, c]]
        } else {
            Vec::new()
        };
    }
    let mut kept = Vec::new();
    for [from, to] in [[a, b], [b, c], [c, a]] {
        kept.extend((sign * side(from) >= 0.0).then_some(from));
        if side(from) * side(to) < 0.0 {
            // Always interpolate from the left, so that both triangles on an edge get the same
            // point.
            let [left, right] = if side(from) > 0.0 { [from, to] } else { [to, from] };
            kept.push(snapped(
                left + (right - left) * (side(left) / (side(left) - side(right))) as f32,
            ));
        }
    }
    let fan = (2..kept.len()).map(|last| [kept[0], kept[last - 1], kept[last]]);
    fan.filter(has_three_corners).collect()
}

/// The triangles between an outline's first vertex and its other edges.
fn fan(outline: &[(Vec3, Neighbor)]) -> impl Iterator<Item = [Vec3; 3]> {
    outline[1..].windows(2).map(|edge| [outline[0].0, edge[0].0, edge[1].0])
}

fn has_three_corners([a, b, c]: &[Vec3; 3]) -> bool {
    a != b && b != c && c != a
}

/// Twice a triangle's signed area in 2D: positive if it runs anticlockwise seen from above.
fn doubled_area_2d(a: Vec3, b: Vec3, c: Vec3) -> f64 {
    let [ab, ac] = [b - a, c - a].map(|edge| [edge.x, edge.z].map(f64::from));
    ab[1] * ac[0] - ab[0] * ac[1]
}

/// The signed 2D distance from a line to a point: positive on the left.
fn signed_distance_2d([from, to]: [Vec3; 2], point: Vec3) -> f64 {
    doubled_area_2d(from, to, point) / f64::from(distance_2d(from, to))
}

/// The 2D distance from a segment to a point.
fn gap_2d([from, to]: [Vec3; 2], point: Vec3) -> f32 {
    let [along, offset] = [to, point].map(|at| Vec3 { y: 0.0, ..at - from });
    let fraction = along.dot(offset) / along.dot(along).max(f32::MIN_POSITIVE);
    offset.distance(along * fraction.clamp(0.0, 1.0))
}

fn distance_2d(from: Vec3, to: Vec3) -> f32 {
    (to.x - from.x).hypot(to.z - from.z)
}
