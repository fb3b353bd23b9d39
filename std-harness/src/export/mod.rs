//! A navmesh in other programs' formats.

pub mod detour;
pub mod obj;

use std::collections::HashMap;

use trailcast::Vec3;

/// Numbers points in the order in which they first come.
#[derive(Default)]
struct Vertices {
    points: Vec<[f32; 3]>,
    places: HashMap<[u32; 3], usize>,
}

impl Vertices {
    fn place(&mut self, point: Vec3) -> usize {
        // Adding zero makes -0 into 0.
        let point = (point + 0.0).to_array();
        *self.places.entry(point.map(f32::to_bits)).or_insert_with(|| {
            self.points.push(point);
            self.points.len() - 1
        })
    }
}
