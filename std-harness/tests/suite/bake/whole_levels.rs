//! `TileSet::bake`, which bakes a whole level in buffers that grow.

use fastrand::Rng;
use trailcast::{Aabb, BakeError, BakeSettings, Error, Limit, TileSet, Triangle};

use crate::support::*;

#[test]
fn a_whole_bake_grows_its_buffers_and_gives_the_bytes_of_one_tile_by_tile() {
    let tower: Vec<_> = (0..9_u8)
        .flat_map(|storey| floor([0.0, 9.0], 3.0 * f32::from(storey), [0.0, 9.0]))
        .collect();
    let levels = seeds(6).map(|seed| random::level(&mut Rng::with_seed(seed)));
    let mut most_scratch = 0;
    let mut tiles = 0;
    for triangles in levels.chain([tower, Vec::new()]) {
        let bounds = bounds(&triangles);
        let expected = bake(&triangles, &person_settings());
        tiles += expected.coords().len();
        let mut scratch = Vec::new();
        for storage in [Vec::new(), vec![0xa5; 101], vec![0xa5; 1 << 20]] {
            let whole =
                TileSet::bake(&person_settings(), &triangles[..], &bounds, storage, &mut scratch);
            assert_eq!(whole.unwrap().as_bytes(), expected.as_bytes());
        }
        most_scratch = most_scratch.max(scratch.len());
    }
    assert!(tiles > 0 && most_scratch > person_settings().scratch_bytes(1));
}

#[test]
fn a_whole_bake_takes_its_bounds_as_one_tile_and_refuses_what_it_would_lose() {
    let whole = |triangles: &[Triangle], settings: &BakeSettings| {
        TileSet::bake(settings, triangles, &bounds(triangles), Vec::new(), &mut Vec::new())
    };
    let ground = floor([-9.0, 30.0], 0.0, [1.0, 20.0]);
    let mut one_tile = person_settings();
    one_tile.tile_cells = 0;
    assert_eq!(
        whole(&ground, &one_tile).unwrap().as_bytes(),
        bake(&ground, &untiled(&ground, person_settings())).as_bytes()
    );

    let fault =
        |x: [f32; 2], z: [f32; 2]| whole(&floor(x, 0.0, z), &person_settings()).unwrap_err().cause;
    assert_eq!(fault([1e7, 1e7 + 9.0], [0.0, 9.0]), Error::Limit(Limit::GridReach));
    assert_eq!(fault([0.0, 1e4], [0.0, 1e4]), Error::Limit(Limit::NavMeshTiles));
    let nowhere = Aabb::new([0.0; 3], [9.0, f32::NAN, 9.0]);
    assert!(
        TileSet::bake(&person_settings(), &ground[..], &nowhere, Vec::new(), &mut Vec::new())
            .is_err()
    );
    let invalid = whole(&ground, &BakeSettings::for_agent(-1.0, 2.0, 0.5)).unwrap_err();
    assert!(matches!(invalid, BakeError { tile: None, cause: Error::Invalid { .. }, .. }));
}
