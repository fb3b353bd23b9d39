//! A navmesh bundled with its streamer and foci, and a scene and obstacles to stream.

use trailcast::{
    BakeSettings, Focus, Geometry, NavMesh, NavMeshSize, Obstacle, Progress, Scene, SceneSize,
    Shape, Source, Streamer, StreamerSize, Vec3,
};

use super::baker;

#[derive(Clone)]
pub(crate) struct StreamedNavMesh<R: trailcast::Storage = &'static [u8]> {
    pub(crate) navmesh: NavMesh<Vec<u8>, R>,
    pub(crate) streamer: Streamer<Vec<u8>>,
    pub(crate) foci: Vec<Focus>,
}

pub(crate) fn streamer(
    settings: &BakeSettings,
    tiles: usize,
    obstacles: usize,
) -> Streamer<Vec<u8>> {
    let size = StreamerSize::new(tiles, obstacles);
    Streamer::new(baker(settings), &size, vec![0xa5; size.storage_bytes()]).unwrap()
}

pub(crate) fn empty_navmesh(
    settings: &BakeSettings,
    tiles: usize,
    tile_bytes: usize,
) -> NavMesh<Vec<u8>> {
    let size = NavMeshSize::new(tiles, tile_bytes);
    NavMesh::new(&settings.grid().unwrap(), &size, vec![0xa5; size.storage_bytes()]).unwrap()
}

impl StreamedNavMesh {
    pub(crate) fn new(
        settings: &BakeSettings,
        tiles: usize,
        obstacles: usize,
        focus: Focus,
    ) -> Self {
        Self {
            navmesh: empty_navmesh(settings, tiles, 20_000 * tiles),
            streamer: streamer(settings, tiles, obstacles),
            foci: vec![focus],
        }
    }
}

impl<R: trailcast::Storage> StreamedNavMesh<R> {
    pub(crate) fn step(&mut self, source: &(impl Source + ?Sized), budget: u32) -> Progress {
        self.streamer.step(&mut self.navmesh, source, &self.foci, budget).unwrap()
    }

    /// Steps until no tile is due. Returns how many tiles were baked.
    pub(crate) fn settle(&mut self, source: &(impl Source + ?Sized)) -> usize {
        let mut baked = 0;
        for progress in std::iter::repeat_with(|| self.step(source, 20_000)).take(99_999) {
            baked += progress.baked;
            if progress.is_settled {
                return baked;
            }
        }
        panic!("the streamer never settles");
    }
}

/// A cylinder 2 high that stands on y = 0.
pub(crate) fn cylinder_obstacle(x: f32, z: f32, radius: f32) -> Obstacle<'static> {
    Obstacle::cylinder(Vec3::new(x, 0.0, z), radius, 2.0)
}

/// A scene with a 64 by 64 floor as shape 0, and slots for 39 more shapes.
pub(crate) fn floor_scene() -> Scene<Vec<u8>> {
    let size = SceneSize::new(40, 0, 0);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    scene
        .add_shape(&Shape::new(0, Geometry::cuboid([32.0, 0.5, 32.0])).at([32.0, -0.5, 32.0]))
        .unwrap();
    scene
}
