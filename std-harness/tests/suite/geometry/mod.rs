//! Solids, hulls and the exact tests between two shapes.

mod hulls;
mod shape_pairs;
mod solids;

use trailcast::Vec3;

use crate::support::reference::{cross, dot, to_f64};

/// The signed volume of a closed surface, which is positive if its triangles face outwards.
fn volume(triangles: impl Iterator<Item = [Vec3; 3]>) -> f64 {
    triangles.map(|corners| corners.map(to_f64)).map(|[a, b, c]| dot(a, cross(b, c)) / 6.0).sum()
}
