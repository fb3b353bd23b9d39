//! The streamer keeps the tiles around its foci, and reads no geometry beyond their reach.

use trailcast::{Aabb, Buffer, Chunk, Cursor, Error, Focus, Result, Scene, Source, Supply};

use crate::support::{
    streaming::{StreamedNavMesh, floor_scene},
    *,
};

#[test]
fn a_fixed_pool_follows_a_focus_and_one_that_is_too_small_is_an_error() {
    let scene = floor_scene();
    let at = |x: f32| Focus::new([x, 0.0, 30.0], 7.0);
    let tiles = Focus::most_tiles(7.0, person_settings().tile_size());
    for slots in [tiles, 99] {
        let mut streamed = StreamedNavMesh::new(&person_settings(), slots, 0, at(0.0));
        for x in (0..200_u8).map(|step| 0.3 * f32::from(step)) {
            streamed.foci[0] = at(x);
            streamed.settle(&scene);
            assert!(
                streamed
                    .navmesh
                    .coords()
                    .all(|tile| (6.4 * tile.x as f32 + 3.2 - x).abs() < 7.0 + 3.2 + 6.4)
            );
            let is_on_floor = f64::from(x + 4.0) < 64.0 - LEDGE_MARGIN;
            assert_eq!(height(&streamed.navmesh, [x + 4.0, 0.0, 36.9]).is_some(), is_on_floor);
        }
    }

    let mut streamed = StreamedNavMesh::new(&person_settings(), 4, 0, at(30.0));
    let error =
        streamed.streamer.step(&mut streamed.navmesh, &scene, &streamed.foci, 99).unwrap_err();
    assert_eq!(
        (error.tile, error.cause),
        (None, Error::Full { buffer: Buffer::StreamedTiles, had: 4, needed: 9 })
    );
    streamed.foci[0] = Focus::new([3.0, 0.0, 3.0], 1.0);
    assert_eq!(streamed.settle(&scene), 1);
    assert!(
        streamed
            .streamer
            .step(&mut streamed.navmesh, &scene, &[Focus::new([f32::NAN; 3], 1.0)], 99)
            .is_err()
    );
}

#[test]
fn a_streamer_asks_for_no_geometry_beyond_its_reach() {
    struct BoundedSource(Scene<Vec<u8>>, Aabb);

    impl Source for BoundedSource {
        fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
            assert!(self.1.contains(bounds), "{bounds:?} isn't in {:?}", self.1);
            self.0.pull(bounds, cursor, chunk)
        }
    }

    let mut streamed = StreamedNavMesh::new(&person_settings(), 99, 0, Focus::new([0.0; 3], 0.0));
    for x in [20.0, 23.0, 27.0, 45.0] {
        streamed.foci = vec![Focus::new([x, 0.0, 30.0], 7.0)];
        let reach = streamed.streamer.reach(&streamed.foci[0]);
        let mut scene = floor_scene();
        scene.move_shape(scene.find_shape(0).unwrap(), [32.0, -x, 32.0]).unwrap();
        streamed.streamer.invalidate(&scene.bounds());
        assert!(streamed.settle(&BoundedSource(scene, reach)) >= 9);
        assert!(reach.size().x < 14.0 + 4.0 * 6.4 + 2.0);
    }
}
