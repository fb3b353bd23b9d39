//! Makes outlines that run along each other share their vertices, by snap rounding: near vertices
//! become one, and an edge is bent through each vertex that is near it.

use super::{
    frame::TileFrame,
    outline::{OutlineVertex, is_same_outline},
};
use crate::{
    error::Result,
    memory::{SliceVec, sort_by},
    tile::{TilePoint, orient_2d},
};

/// Fills `points` with the vertices' positions, sorted by row and then by column.
pub(super) fn sort_points(vertices: &[OutlineVertex], points: &mut [TilePoint]) {
    points.iter_mut().zip(vertices).for_each(|(point, vertex)| *point = vertex.point);
    sort_by(points, |left, right| (left.key_2d(), left.y) < (right.key_2d(), right.y));
}

/// The sorted points within `reach` of the box round two points.
fn points_near(
    points: &[TilePoint],
    [from, to]: [TilePoint; 2],
    reach: u16,
) -> impl Iterator<Item = TilePoint> {
    let range = |a: u16, b: u16| a.min(b).saturating_sub(reach)..=a.max(b).saturating_add(reach);
    let [columns, rows] = [range(from.x, to.x), range(from.z, to.z)];
    let mut rest = points;
    core::iter::from_fn(move || {
        let mut least = TilePoint { x: *columns.start(), y: 0, z: *rows.start() };
        loop {
            let (&point, later) = rest.split_first().filter(|(point, _)| point.z <= *rows.end())?;
            if rows.contains(&point.z) && columns.contains(&point.x) {
                rest = later;
                return Some(point);
            }
            least.z = least.z.max(point.z + u16::from(point.x > *columns.end()));
            rest = &rest[rest.partition_point(|point| point.key_2d() < least.key_2d())..];
        }
    })
}

/// Moves each vertex onto an earlier one that is within the weld distance, and keeps its height.
/// `points` are the vertices', sorted, and are used up.
pub(super) fn merge_vertices(
    vertices: &mut [OutlineVertex],
    points: &mut [TilePoint],
    frame: &TileFrame,
) {
    let reach = frame.weld_distance;
    let mut kept = 0;
    for index in 0..points.len() {
        let point = points[index];
        if points_near(&points[..kept], [point; 2], reach).next().is_none() {
            points[kept] = point;
            kept += 1;
        }
    }
    for OutlineVertex { point, .. } in vertices {
        if let Some(near) = points_near(&points[..kept], [*point; 2], reach).next() {
            *point = TilePoint { y: point.y, ..near };
        }
    }
}

/// Copies the outlines, with a vertex added wherever an edge passes one of the sorted `points`.
pub(super) fn split_edges(
    vertices: &[OutlineVertex],
    points: &[TilePoint],
    frame: &TileFrame,
    split: &mut SliceVec<'_, OutlineVertex>,
) -> Result<()> {
    for outline in vertices.chunk_by(is_same_outline) {
        for (&vertex, next) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            let ends @ [from, to] = [vertex.point, next.point];
            let first = split.push(vertex)? + 1;
            if vertex.is_wall != 0 || frame.border_under(from, to).is_some() {
                continue;
            }
            for point in points_near(points, ends, frame.weld_distance) {
                let is_new = split.last().is_some_and(|last| last.point.key_2d() != point.key_2d());
                if let Some(y) = height_where_passing(ends, point, frame).filter(|_| is_new) {
                    split.push(OutlineVertex { point: TilePoint { y, ..point }, ..vertex })?;
                }
            }
            // A tie is broken the same way on the ground from both sides of the edge.
            let order =
                |it: &OutlineVertex| (from.dot(to, it.point), orient_2d(from, to, it.point));
            sort_by(&mut split[first..], |left, right| order(left) < order(right));
        }
    }
    Ok(())
}

/// An edge's height beside a point, if that is between its ends, within the weld distance, and
/// within a step up or down.
fn height_where_passing(
    [from, to]: [TilePoint; 2],
    point: TilePoint,
    frame: &TileFrame,
) -> Option<u16> {
    let along = from.dot(to, point);
    let length_squared = from.dot(to, to);
    let reach = i64::from(frame.weld_distance);
    let is_beside = 0 < along
        && along < length_squared
        && orient_2d(from, to, point).pow(2) <= reach * reach * length_squared;
    is_beside.then_some(())?;
    let sum = i64::from(from.y) * (length_squared - along) + i64::from(to.y) * along;
    let height = ((sum + length_squared / 2) / length_squared) as u16;
    (height.abs_diff(point.y) <= frame.step).then_some(height)
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn the_points_near_a_box_are_those_that_a_scan_finds() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut point = || TilePoint { x: rng.u16(..30), y: 0, z: rng.u16(..30) };
        let mut points: Vec<TilePoint> = (0..200).map(|_| point()).collect();
        points.sort_by_key(|point| point.key_2d());
        for reach in (0..4).cycle().take(300) {
            let [a, b] = [point(), point()];
            let is_within =
                |at: u16, a: u16, b: u16| a.min(b) <= at + reach && at <= a.max(b) + reach;
            let scanned =
                points.iter().filter(|it| is_within(it.x, a.x, b.x) && is_within(it.z, a.z, b.z));
            assert!(points_near(&points, [a, b], reach).eq(scanned.copied()));
        }
    }
}
