//! Limits on a velocity or a move, each a half-plane.

use crate::math::{DIRECTIONS, Vec2, max};

/// The vectors whose part along `normal` is at most `limit`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HalfPlane {
    pub(super) normal: Vec2,
    pub(super) limit: f32,
}

/// Projects a vector into each half-plane in turn, for a few rounds. Where they conflict, the last ones
/// win. An exact linear program cost more, and brought no agent home sooner.
#[inline]
pub(super) fn fit(mut vector: Vec2, planes: &[HalfPlane]) -> Vec2 {
    for _ in 0..3 {
        let before = vector;
        for plane in planes {
            vector = vector - plane.normal * max(vector.dot(plane.normal) - plane.limit, 0.0);
        }
        if vector == before {
            break;
        }
    }
    vector
}

/// The direction from one body to another, and their distance. Two at one point part by their slots.
#[inline]
pub(super) fn bearing(offset: Vec2, [own, other]: [u32; 2]) -> (Vec2, f32) {
    let distance = offset.length();
    if distance > 1e-18 {
        return (offset * (1.0 / distance), distance);
    }
    let direction =
        DIRECTIONS.get(own.max(other).wrapping_mul(7) as usize % 16).copied().unwrap_or_default();
    (if own < other { direction } else { direction * -1.0 }, 0.0)
}
