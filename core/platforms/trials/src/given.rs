//! Trials of tiles from given polygons: an uneven sheet of triangles with holes, across tiles' borders.

use trailcast::{Aabb, BakeSettings, PolygonData, Tile, TileData, Vec3};

use crate::{Arena, InputRng, TrialResult, sink::Digest};

const SIDE: usize = 5;

pub(crate) fn run_trials(
    mut memory: Arena<'_>,
    report: &mut dyn FnMut(&str, &Digest),
) -> TrialResult {
    let bounds = Aabb::new([-7.0; 3], [7.0; 3]);
    let mut rng = InputRng::new(4, bounds, 1.0);
    let vertices: [Vec3; SIDE * SIDE] = core::array::from_fn(|at| {
        Vec3::new((at / SIDE) as f32 - 2.0, 0.0, (at % SIDE) as f32 - 2.0) * 3.0 + rng.offset(0.6)
    });
    let triangles: [[Vec3; 3]; 26] = core::array::from_fn(|index| {
        let number = index + index / 5;
        let first = number / 2 / (SIDE - 1) * SIDE + number / 2 % (SIDE - 1);
        [first, first + SIDE + 1, first + [1, SIDE][number % 2]].map(|at| vertices[at])
    });
    let polygons = triangles.each_ref().map(|corners| PolygonData::new(corners));

    let grid = BakeSettings::default().grid()?;
    let data = TileData::new(&grid, &polygons);
    let scratch = memory.alloc(data.scratch_bytes());
    let mut digest = Digest::default();
    for coord in grid.tiles_in(&bounds).iter() {
        let tile = Tile::from_polygons(&data, coord, scratch)?;
        digest.record_bytes(tile.as_bytes());
    }
    report("given/tiles", &digest);
    Ok(())
}
