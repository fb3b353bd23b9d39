//! Polygons with y up, which know what lies beyond each edge and can be cut in two.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use trailcast::{Aabb, Area, Grid, PolygonRef, TileCoord, Vec3};

use super::{Flags, Tiles, layout::Side, place_name};
use crate::navmesh::LoadedNavMesh;

/// Detour counts a polygon's detail triangles in one byte. Their vertices are never more than two
/// beyond that, and so fit in one too.
pub(super) const MOST_TRIANGLES: usize = 254;

/// One of our polygons, or a convex part of it.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) source: PolygonRef,
    /// Each corner, and what lies beyond the edge that starts there.
    pub(super) outline: Vec<(Vec3, Beyond)>,
    pub(super) surface: Vec<[Vec3; 3]>,
    pub(super) area: Area,
    pub(super) flags: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Beyond {
    Wall,
    /// The piece of this tile that has the same edge.
    Piece,
    Tile(Side),
}

/// What the navmesh says of its polygons.
pub(super) struct Sources {
    pub(super) tiles: HashMap<PolygonRef, TileCoord>,
    /// The pairs that join across a border, both ways round.
    pub(super) joined: HashSet<[PolygonRef; 2]>,
}

pub(super) fn gather(navmesh: &LoadedNavMesh, flags: &Flags) -> Result<(Tiles, Sources)> {
    let navigator = navmesh.navigator();
    let up = navmesh.grid().up();
    let coords = navmesh.tiles().flat_map(|tile| tile.polygons().map(move |_| tile.coord()));
    let tiles = navmesh.polygons().map(|(reference, _)| reference).zip(coords).collect();
    let mut pieces = Tiles::new();
    let mut sources = Sources { tiles, joined: HashSet::new() };
    for (source, polygon) in navmesh.polygons() {
        let coord = sources.tiles[&source];
        let mut piece = Piece {
            source,
            outline: polygon.corners().map(|corner| (up.to_y_up(corner), Beyond::Wall)).collect(),
            surface: polygon.surface().map(|corners| corners.map(|at| up.to_y_up(at))).collect(),
            area: polygon.area(),
            flags: flags.of(polygon.area(), polygon.tag()),
        };
        navigator.segments(source, |segment| {
            let Some(other) = segment.beyond else { return };
            let side = Side::between(coord, sources.tiles[&other]);
            sources.joined.extend(side.map(|_| [source, other]));
            let edge = piece.edge_under(segment.ends.map(|end| up.to_y_up(end)));
            piece.outline[edge].1 = side.map_or(Beyond::Piece, Beyond::Tile);
        })?;
        pieces.entry(coord).or_default().push(piece);
    }
    Ok((pieces, sources))
}

/// Cuts the pieces that have more detail than Detour can count.
pub(super) fn thin_out(pieces: &mut Vec<Piece>, grid: &Grid) -> Result<()> {
    while let Some(piece) = pieces.iter_mut().find(|piece| piece.surface.len() > MOST_TRIANGLES) {
        let place = place_name(grid, piece.outline[0].0);
        let count = piece.surface.len();
        let half = piece.halve(grid).with_context(|| {
            format!(
                "the polygon at {place} has {count} detail triangles, and Detour holds \
                 {MOST_TRIANGLES}; lower --tile-size, or raise --detail-spacing or --detail-error"
            )
        })?;
        pieces.push(half);
    }
    Ok(())
}

impl Piece {
    pub(super) fn edges(&self) -> impl Iterator<Item = ([Vec3; 2], Beyond)> {
        let next = self.outline.iter().cycle().skip(1);
        self.outline.iter().zip(next).map(|(&(from, beyond), &(to, _))| ([from, to], beyond))
    }

    pub(super) fn bounds(&self) -> Aabb {
        Aabb::around(self.surface.iter().flatten().copied())
    }

    fn edge_under(&self, ends: [Vec3; 2]) -> usize {
        let gap = |edge: [Vec3; 2]| ends.iter().map(|&end| offset(edge, end).abs()).sum::<f64>();
        let gaps = self.edges().map(|(edge, _)| gap(edge)).enumerate();
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(edge, _)| edge)
    }

    /// Cuts across from a corner, or in a triangle from its longest edge that no piece shares.
    fn halve(&mut self, grid: &Grid) -> Option<Self> {
        if self.outline.len() > 3 {
            return Some(self.split_off(self.outline.len() / 2, grid));
        }
        let free = self.edges().enumerate().filter(|(_, (_, beyond))| *beyond != Beyond::Piece);
        let cells = free.map(|(edge, ([from, to], _))| {
            (edge, (plan_distance(from, to) / grid.cell_size()).round())
        });
        let (edge, cells) = cells.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (cells >= 2.0).then(|| self.cut_edge(edge, cells, grid))
    }

    /// Cuts from the middle of an edge, so many cells long, to the far corner. Returns one half.
    /// The edge must not be shared with a piece of this tile, which would lack the new corner.
    pub(super) fn cut_edge(&mut self, edge: usize, cells: f32, grid: &Grid) -> Self {
        self.outline.rotate_left(edge + 1);
        let (to, _) = self.outline[0];
        let (from, beyond) = self.outline[self.outline.len() - 1];
        // This keeps the coordinate that the ends share, to the bit.
        let place = from + (to - from) * ((cells / 2.0).floor() / cells);
        self.outline.insert(0, (Vec3 { y: self.height_at(place), ..place }, beyond));
        self.split_off(self.outline.len() / 2, grid)
    }

    /// Cuts from the first corner to another, and returns the half that comes after it.
    fn split_off(&mut self, corner: usize, grid: &Grid) -> Self {
        let cut = [self.outline[0].0, self.outline[corner].0];
        let mut other = Self { outline: self.outline.split_off(corner), ..self.clone() };
        self.outline.push((cut[1], Beyond::Piece));
        other.outline.push((cut[0], Beyond::Piece));
        let tolerance = f64::from(grid.cell_size()) / 64.0;
        for (half, sense) in [(&mut *self, -1.0), (&mut other, 1.0)] {
            let clipped = half.surface.iter().flat_map(|&whole| clip(whole, cut, sense, tolerance));
            half.surface = clipped.collect();
        }
        other
    }

    /// On the triangle that the point is least outside.
    fn height_at(&self, point: Vec3) -> f32 {
        let weigh = |&[a, b, c]: &[Vec3; 3]| {
            let weights = [[b, c], [c, a], [a, b]].map(|[from, to]| turn(from, to, point));
            let [u, v, w] = weights.map(|weight| (weight / turn(a, b, c)) as f32);
            (u.min(v).min(w), u * a.y + v * b.y + w * c.y)
        };
        let heights = self.surface.iter().map(weigh).filter(|(_, height)| height.is_finite());
        heights.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(point.y, |(_, height)| height)
    }
}

/// The part of a triangle on one side of a cut: the left with a `sense` of 1, seen from above.
fn clip(triangle: [Vec3; 3], cut: [Vec3; 2], sense: f64, tolerance: f64) -> Vec<[Vec3; 3]> {
    let snapped = |point: Vec3| {
        let is_near = |end: &Vec3| f64::from(plan_distance(*end, point)) <= tolerance;
        cut.into_iter().find(is_near).unwrap_or(point)
    };
    let side = |point: Vec3| {
        Some(offset(cut, point)).filter(|it| it.abs() > tolerance / 2.0).unwrap_or(0.0)
    };
    let [a, b, c] = triangle.map(snapped);
    if [a, b, c].into_iter().all(|corner| side(corner) == 0.0) {
        // A sliver along the cut goes to one half, whole.
        return if sense > 0.0 && a != b && b != c && c != a {
            vec![[a, b, c]]
        } else {
            Vec::new()
        };
    }
    let mut kept = Vec::new();
    for [from, to] in [[a, b], [b, c], [c, a]] {
        kept.extend((sense * side(from) >= 0.0).then_some(from));
        if side(from) * side(to) < 0.0 {
            // Always from the left, so that both triangles on an edge find the same point.
            let [left, right] = if side(from) > 0.0 { [from, to] } else { [to, from] };
            kept.push(snapped(
                left + (right - left) * (side(left) / (side(left) - side(right))) as f32,
            ));
        }
    }
    let fan = (2..kept.len()).map(|last| [kept[0], kept[last - 1], kept[last]]);
    fan.filter(|[a, b, c]| a != b && b != c && c != a).collect()
}

/// Twice the triangle's area on the ground plane: positive if it runs anticlockwise from above.
fn turn(a: Vec3, b: Vec3, c: Vec3) -> f64 {
    let [ab, ac] = [b - a, c - a].map(|way| [way.x, way.z].map(f64::from));
    ab[1] * ac[0] - ab[0] * ac[1]
}

/// How far a point is to the left of a line, on the ground plane.
fn offset([from, to]: [Vec3; 2], point: Vec3) -> f64 {
    turn(from, to, point) / f64::from(plan_distance(from, to))
}

fn plan_distance(from: Vec3, to: Vec3) -> f32 {
    (to.x - from.x).hypot(to.z - from.z)
}
