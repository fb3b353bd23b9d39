//! Statistics on the size and quality of a tree.

use super::Walk;

/// The size and quality of a tree. Depths count as [`Branch::depth`](super::Branch::depth) does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct TreeStats {
    /// The number of internal nodes.
    pub nodes: usize,
    /// The number of leaves.
    pub leaves: usize,
    /// How many leaves hold one item, how many two, and so on up to eight.
    pub leaves_by_size: [usize; 8],
    /// The depth of the shallowest leaf.
    pub min_depth: u32,
    /// The depth of the deepest leaf.
    pub max_depth: u32,
    /// The cost by the surface area heuristic: how many nodes and leaves a random line through the
    /// root's box is expected to hit.
    pub surface_area_cost: f32,
    /// The bytes that the tree takes. For a mesh, this includes the triangles.
    pub bytes: usize,
}

impl TreeStats {
    pub(crate) fn from_walk(walk: Walk<'_>) -> Self {
        let mut stats = Self::default();
        let mut root_area = None;
        let mut compensation = 0.0;
        for branch in walk {
            let area = branch.bounds.half_area();
            let root_area = *root_area.get_or_insert(area);
            // Kahan summation: a plain sum stops growing long before the millionth leaf.
            let term = if root_area > 0.0 { area / root_area } else { 1.0 } - compensation;
            let sum = stats.surface_area_cost + term;
            compensation = (sum - stats.surface_area_cost) - term;
            stats.surface_area_cost = sum;
            let Some(items) = branch.leaf else {
                stats.nodes += 1;
                continue;
            };
            stats.min_depth =
                if stats.leaves == 0 { branch.depth } else { stats.min_depth.min(branch.depth) };
            stats.max_depth = stats.max_depth.max(branch.depth);
            stats.leaves += 1;
            stats.leaves_by_size[items.len().clamp(1, 8) - 1] += 1;
        }
        stats
    }
}
