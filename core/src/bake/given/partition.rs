//! Cuts an outline into strictly convex polygons, by clipping ears of up to six vertices.
//!
//! Rounding and welding leave an outline only nearly convex, and may pinch its thin parts to
//! nothing. Those parts have no ears, and are what is left over.

use super::outline::OutlineVertex;
use crate::{
    error::Result,
    tile::{MAX_POLYGON_VERTICES, TilePoint, orient_2d},
};

pub(super) type Ear = heapless::Vec<OutlineVertex, MAX_POLYGON_VERTICES>;

/// Calls `emit` with each polygon, and uses the outline up.
pub(super) fn partition(
    mut outline: &mut [OutlineVertex],
    mut emit: impl FnMut(&Ear) -> Result<()>,
) -> Result<()> {
    loop {
        outline = without_spikes(outline);
        let lengths = 3..=outline.len().min(MAX_POLYGON_VERTICES);
        let mut starts = 0..outline.len();
        let found = starts.find_map(|start| {
            lengths.clone().rev().find_map(|len| Some((start, ear_at(outline, start, len)?)))
        });
        let Some((start, ear)) = found else { return Ok(()) };
        emit(&ear)?;
        // The next search starts after the ear, which spreads the ears round the outline.
        let end = (start + ear.len() - 1) % outline.len();
        outline[start].is_wall = 0;
        outline.rotate_left(end);
        let left = outline.len() + 2 - ear.len();
        outline = &mut outline[..left];
    }
}

/// Removes the edges that have no length, and those that only double back.
fn without_spikes(mut outline: &mut [OutlineVertex]) -> &mut [OutlineVertex] {
    loop {
        let len = outline.len();
        let key = |index: usize| outline[index % len].point.key_2d();
        let is_spare =
            |&index: &usize| key(index) == key(index + 1) || key(index) == key(index + 2);
        let Some(index) = (0..len).find(is_spare) else { return outline };
        let spare = if key(index) == key(index + 1) { 1 } else { 2 };
        outline.rotate_left(index);
        outline = &mut outline[spare..];
    }
}

/// The `len` vertices from `start` on, if they are strictly convex and hold no other vertex.
fn ear_at(outline: &[OutlineVertex], start: usize, len: usize) -> Option<Ear> {
    let mut vertices = outline[start..].iter().chain(&outline[..start]);
    let mut ear: Ear = vertices.by_ref().take(len).copied().collect();
    let edges = || ear.iter().zip(ear.iter().cycle().skip(1)).map(|(a, b)| (a.point, b.point));
    let is_convex = edges().all(|(from, to)| {
        ear.iter().filter(|it| orient_2d(from, to, it.point) > 0).count() == len - 2
    });
    let holds = |point: TilePoint| {
        edges().all(|(from, to)| orient_2d(from, to, point) >= 0 && from.key_2d() != point.key_2d())
    };
    (is_convex && !vertices.any(|it| holds(it.point))).then_some(())?;
    if len < outline.len() {
        ear.last_mut()?.is_wall = 0;
    }
    Some(ear)
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    /// The number of vertices and twice the area of each piece.
    fn pieces(points: &[[u16; 2]]) -> Vec<(usize, i64)> {
        let vertex = |&[x, z]: &[u16; 2]| OutlineVertex {
            point: TilePoint { x, y: 0, z },
            is_wall: 0,
            source: 0,
        };
        let mut pieces = Vec::new();
        let add = |ear: &Ear| {
            let fan =
                ear.windows(2).map(|edge| orient_2d(ear[0].point, edge[0].point, edge[1].point));
            pieces.push((ear.len(), fan.sum()));
            Ok(())
        };
        partition(&mut points.iter().map(vertex).collect::<Vec<_>>(), add).unwrap();
        pieces
    }

    #[test]
    fn a_convex_outline_stays_whole_and_a_vertex_on_an_edge_cuts_it() {
        assert_eq!(pieces(&[[0, 0], [0, 4], [4, 4], [4, 0]]), [(4, 32)]);
        assert_eq!(pieces(&[[0, 0], [0, 4], [4, 4], [4, 0], [1, 0]]), [(3, 16), (3, 12), (3, 4)]);
    }

    #[test]
    fn spikes_repeats_and_slivers_leave_no_piece() {
        assert_eq!(pieces(&[[0, 0], [0, 4], [0, 4], [4, 4], [9, 9], [4, 4], [4, 0]]), [(4, 32)]);
        assert_eq!(pieces(&[[0, 0], [2, 2], [5, 5]]), []);
        assert_eq!(pieces(&[[3, 3]; 4]), []);
    }
}
