//! Builds a tile's BV tree, with its nodes in depth-first order. Without the tree Detour would
//! bound a polygon by its vertices alone, and miss the hills between them.

use trailcast::{Aabb, Vec3};

use super::polygon::ExportPolygon;
use crate::detour::DtBvNode;

/// Returns the nodes, and the number of their quantised units in one world unit.
pub(super) fn build(
    polygons: &[ExportPolygon],
    bounds: &Aabb,
    cell_size: f32,
) -> (Vec<DtBvNode>, f32) {
    let scale = (1.0 / cell_size).min(f32::from(u16::MAX - 4) / bounds.size().max_element());
    let quantize = |corner: Vec3, round: fn(f32) -> f32| {
        ((corner - bounds.min) * scale).to_array().map(|part| round(part) as u16)
    };
    let leaf = |(index, Aabb { min, max }): (i32, Aabb)| DtBvNode {
        low: quantize(min, f32::floor),
        high: quantize(max, f32::ceil),
        index,
    };
    let mut leaves: Vec<DtBvNode> =
        (0..).zip(polygons.iter().map(ExportPolygon::bounds)).map(leaf).collect();
    let mut nodes = Vec::new();
    append_subtree(&mut leaves, &mut nodes);
    (nodes, scale)
}

/// Appends the subtree over `leaves`, splitting at the median of the longest axis.
fn append_subtree(leaves: &mut [DtBvNode], nodes: &mut Vec<DtBvNode>) {
    let union = |a: DtBvNode, b: DtBvNode| DtBvNode {
        low: [0, 1, 2].map(|axis| a.low[axis].min(b.low[axis])),
        high: [0, 1, 2].map(|axis| a.high[axis].max(b.high[axis])),
        index: 1 - 2 * leaves.len() as i32,
    };
    let Some(branch) = leaves.iter().copied().reduce(union) else { return };
    nodes.push(branch);
    if leaves.len() > 1 {
        let axis = (0..3)
            .max_by_key(|&axis| branch.high[axis].saturating_sub(branch.low[axis]))
            .unwrap_or(0);
        leaves.sort_by_key(|leaf| u32::from(leaf.low[axis]) + u32::from(leaf.high[axis]));
        let (first, second) = leaves.split_at_mut(leaves.len() / 2);
        append_subtree(first, nodes);
        append_subtree(second, nodes);
    }
}
