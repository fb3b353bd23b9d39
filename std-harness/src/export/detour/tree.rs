//! A tile's tree of boxes, in the order of a depth-first walk. Without it Detour would bound a
//! polygon by its corners alone, and miss the hills between them.

use trailcast::{Aabb, Vec3};

use super::{layout::Node, piece::Piece};

/// The nodes, and how many of their units make one of the world's.
pub(super) fn build(pieces: &[Piece], bounds: &Aabb, cell_size: f32) -> (Vec<Node>, f32) {
    let scale = (1.0 / cell_size).min(f32::from(u16::MAX - 4) / bounds.size().max_element());
    let units = |corner: Vec3, round: fn(f32) -> f32| {
        ((corner - bounds.min) * scale).to_array().map(|part| round(part) as u16)
    };
    let leaf = |(index, Aabb { min, max }): (i32, Aabb)| Node {
        low: units(min, f32::floor),
        high: units(max, f32::ceil),
        index,
    };
    let mut leaves: Vec<Node> = (0..).zip(pieces.iter().map(Piece::bounds)).map(leaf).collect();
    let mut nodes = Vec::new();
    append_branch(&mut leaves, &mut nodes);
    (nodes, scale)
}

fn append_branch(leaves: &mut [Node], nodes: &mut Vec<Node>) {
    let union = |a: Node, b: Node| Node {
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
        append_branch(first, nodes);
        append_branch(second, nodes);
    }
}
