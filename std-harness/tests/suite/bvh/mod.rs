//! The trees of meshes, heightfields and scenes: building them, and casting through them.

mod building;
mod compact_meshes;
mod heightfield_edits;
mod heightfields;
mod raycasts;
mod traversal;
mod triangle_lookup;
mod watertightness;

use fastrand::Rng;
use trailcast::{Geometry, Motion, Scene, Shape};

use crate::support::{shapes::empty_scene, *};

/// Spheres at random positions, alternately static and dynamic.
fn scene_of_spheres(rng: &mut Rng, count: u32) -> Scene<Vec<u8>> {
    let mut scene = empty_scene(count as usize);
    for id in 0..count {
        let motion = [Motion::Static, Motion::Dynamic][id as usize % 2];
        scene
            .add_shape(
                &Shape::new(id, Geometry::sphere(0.4))
                    .at(random::point(rng, 6.0))
                    .with_motion(motion),
            )
            .unwrap();
    }
    scene
}
