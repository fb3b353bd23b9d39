//! The part of a convex outline that lies within one cell.

use crate::math::{Vec2, clamp, max, min};

/// Calls `visit` with each vertex of the intersection of a convex outline, wound either way, and a
/// square. Two points are a segment. The vertices are relative to the square's centre.
#[inline(always)]
pub(crate) fn clip_to_square(
    outline: &[Vec2],
    center: Vec2,
    half_side: f32,
    mut visit: impl FnMut(Vec2),
) {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]]
        .map(|[x, z]| Vec2 { x, z } * half_side);
    let mut is_left = [true; 4];
    let mut is_right = [true; 4];
    let Some(&last) = outline.last() else { return };
    let is_segment = outline.len() <= 2;
    let mut from = last - center;
    for &vertex in if is_segment { &outline[..1] } else { outline } {
        let to = vertex - center;
        if let Some(fractions) = clip_segment([from, to], half_side) {
            for fraction in fractions {
                let Vec2 { x, z } = from.lerp(to, fraction);
                visit(Vec2 {
                    x: clamp(x, -half_side, half_side),
                    z: clamp(z, -half_side, half_side),
                });
            }
        }
        if is_segment {
            return;
        }
        for (index, &corner) in corners.iter().enumerate() {
            let turn = (to - from).cross(corner - from);
            is_left[index] &= turn >= 0.0;
            is_right[index] &= turn <= 0.0;
        }
        from = to;
    }
    // A corner on both sides of every edge is only in line with an outline that has no area.
    (0..4)
        .filter(|&index| is_left[index] != is_right[index])
        .for_each(|index| visit(corners[index]));
}

/// The fractions of a segment at which it enters and leaves a square around the origin (Liang and
/// Barsky, 1984).
#[inline(always)]
fn clip_segment([from, to]: [Vec2; 2], half_side: f32) -> Option<[f32; 2]> {
    let mut enter = 0.0;
    let mut leave = 1.0;
    for [from, to] in [[from.x, to.x], [from.z, to.z]] {
        if min(from, to) > half_side || max(from, to) < -half_side {
            return None;
        }
        if from != to {
            let [first, second] = [-half_side, half_side].map(|side| (side - from) / (to - from));
            enter = max(enter, min(first, second));
            leave = min(leave, max(first, second));
        }
    }
    (enter <= leave).then_some([enter, leave])
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    /// The distinct vertices within the square of side 2 at (10, 0), in order.
    fn clipped(outline: &[[f32; 2]]) -> Vec<[f32; 2]> {
        let outline: Vec<Vec2> = outline.iter().map(|&[x, z]| Vec2 { x: x + 10.0, z }).collect();
        let mut found = Vec::new();
        clip_to_square(&outline, Vec2 { x: 10.0, z: 0.0 }, 1.0, |at| found.push([at.x, at.z]));
        found.sort_by(|left, right| left.partial_cmp(right).unwrap());
        found.dedup();
        found
    }

    #[test]
    fn a_segment_keeps_its_part_inside() {
        assert_eq!(clipped(&[[-2.0, -1.0], [2.0, 1.0]]), [[-1.0, -0.5], [1.0, 0.5]]);
        assert!(clipped(&[[0.0, 3.0], [3.0, 0.0]]).is_empty());
    }

    #[test]
    fn an_outline_wound_either_way_gains_the_corners_that_it_covers() {
        let mut triangle = [[0.0, -4.0], [0.0, 4.0], [8.0, 0.0]];
        for _ in 0..2 {
            assert_eq!(clipped(&triangle), [[0.0, -1.0], [0.0, 1.0], [1.0, -1.0], [1.0, 1.0]]);
            triangle.reverse();
        }
    }

    #[test]
    fn a_flat_outline_in_line_with_a_corner_does_not_cover_it() {
        assert!(clipped(&[[2.0, 2.0], [3.0, 3.0], [4.0, 4.0]]).is_empty());
    }
}
