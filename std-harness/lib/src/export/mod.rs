//! Exports a loaded navmesh in other programs' formats: Wavefront OBJ, and Detour's tile set.

pub mod detour;
pub mod obj;

use std::collections::HashMap;

use trailcast::Vec3;

/// Deduplicates points, and numbers them in order of first use.
#[derive(Default)]
struct VertexPool {
    points: Vec<[f32; 3]>,
    indices: HashMap<[u32; 3], usize>,
}

impl VertexPool {
    /// The index of `point`, which is added if it is new.
    fn index_of(&mut self, point: Vec3) -> usize {
        // Adding zero turns -0 into 0, so that equal points have equal bits.
        let point = (point + 0.0).to_array();
        *self.indices.entry(point.map(f32::to_bits)).or_insert_with(|| {
            self.points.push(point);
            self.points.len() - 1
        })
    }
}
