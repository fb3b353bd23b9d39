//! Scene queries, edits and the character mover.

mod bulk_loading;
mod cylinders;
mod edits;
mod engine_calls;
mod hit_buffer;
mod internal_edges;
mod mover;
mod overlaps;
mod planes;
mod query_model;
mod ray_batches;
mod raycasts;
mod real_levels;
mod sweeps;
mod thickness;

use trailcast::{Convex, Geometry, Hit, HitBuffer, Query, Scene, Shape, Sweep, Vec3};

use crate::support::{
    shapes::{empty_scene, hull},
    *,
};

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const ALONG_X: [f32; 3] = [1.0, 0.0, 0.0];

/// Three scenes of the same box: as a cuboid, as a hull and as a closed mesh.
fn boxes(center: [f32; 3], half: [f32; 3]) -> [Scene<Vec<u8>>; 3] {
    let triangles = closed_box([-half[0], half[0]], [-half[1], half[1]], [-half[2], half[2]]);
    let corners: Vec<_> =
        triangles.iter().flat_map(|triangle| triangle.corners.map(Vec3::to_array)).collect();
    [0, 1, 2].map(|variant| {
        let mut scene = empty_scene(1);
        let geometry = match variant {
            0 => Geometry::cuboid(half),
            1 => scene.add_hull(&hull(&corners).unwrap()).unwrap().into(),
            _ => scene.add_mesh(&mesh(&triangles)).unwrap().into(),
        };
        scene.add_shape(&Shape::new(0, geometry).at(center)).unwrap();
        scene
    })
}

fn sweep(
    scene: &Scene<Vec<u8>>,
    solid: Convex<'_>,
    direction: [f32; 3],
    range: f32,
    query: Query,
) -> Option<Hit> {
    scene.sweep_block(&Sweep::new(solid, direction, range).unwrap(), &query)
}

/// The touches of an overlap query, which must have no block and no overflow.
fn overlap_touches(scene: &Scene<Vec<u8>>, solid: &Convex<'_>, query: Query) -> Vec<Hit> {
    let mut hits = HitBuffer::new([Hit::EMPTY; 16]);
    scene.overlap(solid, &query, &mut hits);
    assert_eq!((hits.block(), hits.overflow()), (None, false));
    hits.touches().to_vec()
}
