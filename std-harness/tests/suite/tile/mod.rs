//! The stored formats: tiles and tile sets, and the meshes and hulls that share their envelope.

mod damaged_data;
mod released_files;
mod sections;
mod tile_sets;
mod validation;

use trailcast::TileSet;

use crate::support::*;

/// Four tiles of a ridge with a pillar on it, so that some polygons have detail triangles.
fn hilly_set() -> TileSet<Vec<u8>> {
    let hill =
        [slope([0.0, 4.0], [0.0, 2.0], [0.0, 12.0]), slope([4.0, 12.0], [2.0, 0.0], [0.0, 12.0])]
            .concat();
    bake(&[hill, closed_box([2.0, 2.5], [0.0, 5.0], [3.0, 3.5])].concat(), &person_settings())
}
