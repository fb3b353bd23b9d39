//! Figures that say how good a tree is.

use super::Walk;

/// The size and quality of a tree. Depths count as [`Branch::depth`](super::Branch::depth) does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct TreeStats {
    /// Branches that aren't leaves.
    pub nodes: usize,
    /// Leaves.
    pub leaves: usize,
    /// How many leaves hold one item, how many two, and so on up to eight.
    pub leaves_by_size: [usize; 8],
    /// The depth of the highest leaf.
    pub min_depth: u32,
    /// The depth of the lowest leaf.
    pub max_depth: u32,
    /// The surface area heuristic: how many nodes and leaves a random line through the root meets.
    pub surface_area_cost: f32,
    /// The bytes that it takes: for a mesh, with the triangles.
    pub bytes: usize,
}

impl TreeStats {
    pub(crate) fn of(walk: Walk<'_>) -> Self {
        let mut stats = Self::default();
        let mut root_area = None;
        let mut lost = 0.0;
        for branch in walk {
            let area = branch.bounds.half_area();
            let root_area = *root_area.get_or_insert(area);
            // Kahan's sum: a plain one stops growing long before the millionth leaf.
            let term = if root_area > 0.0 { area / root_area } else { 1.0 } - lost;
            let sum = stats.surface_area_cost + term;
            (lost, stats.surface_area_cost) = ((sum - stats.surface_area_cost) - term, sum);
            let Some(places) = branch.leaf else {
                stats.nodes += 1;
                continue;
            };
            stats.min_depth =
                if stats.leaves == 0 { branch.depth } else { stats.min_depth.min(branch.depth) };
            stats.max_depth = stats.max_depth.max(branch.depth);
            stats.leaves += 1;
            stats.leaves_by_size[places.len().clamp(1, 8) - 1] += 1;
        }
        stats
    }
}
