//! The validators of meshes and tiles name each kind of fault.

use trailcast::{Error, Mesh, Tile, TileCoord};

use super::hilly_set;
use crate::support::*;

const TILE_HEADER: usize = 112;
const POLYGON: usize = 68;

#[test]
fn the_mesh_validator_finds_a_stray_vertex_and_a_repeated_triangle() {
    let fault_after = |at: usize, word: [u8; 4]| {
        let mut bytes = mesh(&tiled_floor(2)).as_bytes().to_vec();
        bytes[64 + at..][..4].copy_from_slice(&word);
        Mesh::from_bytes(reseal(bytes)).unwrap().validate().unwrap_err()
    };
    assert_eq!(
        fault_after(0, 9.0_f32.to_le_bytes()),
        Error::Damaged("a box doesn't hold its contents")
    );
    assert_eq!(
        fault_after(288, 5_u32.to_le_bytes()),
        Error::Damaged("a triangle is missing or repeated")
    );
}

#[test]
fn the_validator_finds_each_kind_of_fault() {
    let set = hilly_set();
    let tile = set.tile(TileCoord::new(0, 0)).unwrap().unwrap();
    let fault_after = |bytes: &[u8], change: &dyn Fn(&mut [u8])| {
        let mut bytes = bytes.to_vec();
        change(&mut bytes[TILE_HEADER..]);
        let Err(Error::Damaged(fault)) = Tile::from_bytes(&reseal(bytes)).unwrap().validate()
        else {
            panic!("no fault found")
        };
        fault
    };
    let swap_corners = |polygons: &mut [u8]| (6..12).for_each(|at| polygons.swap(at, at + 6));
    assert_eq!(fault_after(tile.as_bytes(), &swap_corners), "a polygon isn't convex");
    assert_eq!(
        fault_after(tile.as_bytes(), &|polygons| polygons[36..48].fill(0xff)),
        "adjacency isn't symmetric"
    );
    let detailed = tile
        .polygons()
        .position(|polygon| polygon.surface().count() > polygon.corners().len() - 2)
        .unwrap();
    let drop_triangle = |polygons: &mut [u8]| polygons[detailed * POLYGON + 58] -= 1;
    assert_eq!(
        fault_after(tile.as_bytes(), &drop_triangle),
        "detail triangles don't cover their polygon"
    );

    // Two pads, one over the other, and then the upper one sunk into the lower.
    let pads = [
        floor([0.0, 6.0], 0.0, [0.0, 6.0]),
        floor([1.0, 5.0], 3.0, [1.0, 5.0]),
        floor([0.0, 6.0], 6.0, [0.0, 6.0]),
    ]
    .concat();
    let pads = bake(&pads, &person_settings());
    let sink = |polygons: &mut [u8]| {
        let polygon = polygons.chunks_mut(POLYGON).find(|polygon| polygon[2] == 30).unwrap();
        [2, 8, 14, 20, 26, 32, 48, 50].into_iter().for_each(|height| polygon[height] = 0);
    };
    assert_eq!(
        fault_after(pads.tiles().next().unwrap().unwrap().as_bytes(), &sink),
        "two polygons overlap"
    );
}
