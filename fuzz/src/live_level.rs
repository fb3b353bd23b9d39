//! Edits a stored level, moves its focus, and saves and loads it. Once settled, each tile in focus
//! must be a fresh bake's, and a tile that no edit has come near must still be the stored one.

use std::{collections::BTreeSet, sync::LazyLock};

use trailcast::{
    Aabb, Area, BakeSettings, Baker, DEFAULT_FLAGS, Focus, Geometry, LiveSize, Obstacle, Scene,
    SceneSize, Shape, Streamer, TileCoord, TileSet, Vec3, Volume, WithVolumes,
};
use trailcast_std::LoadedNavMesh;

use crate::{FuzzInput, dirty_buffer};

/// The level, and the void around it that edits may build in.
const HALF_EXTENT: f32 = 4.7;
const DOOR: u32 = 1;
const SHAPES: usize = 3;
const OBSTACLES: usize = 3;

static STORED: LazyLock<TileSet<Vec<u8>>> = LazyLock::new(|| {
    let scene = yard();
    let door = [door()];
    let source = WithVolumes::new(&scene, &door);
    TileSet::bake(&settings(), &source, &scene.bounds(), Vec::new(), &mut Vec::new())
        .expect("a bake")
});

fn settings() -> BakeSettings {
    let mut settings = BakeSettings::for_agent(0.2, 1.0, 0.3);
    settings.cell_size = Some(0.2);
    settings.tile_cells = 12;
    settings.min_region_cells = 4;
    settings
}

/// A floor and a gallery, as the shapes that come after those of the edits.
fn yard() -> Scene<Vec<u8>> {
    let size = SceneSize::new(SHAPES + 2, 0, 0);
    let mut scene = Scene::new(&size, dirty_buffer(size.storage_bytes())).expect("room");
    let parts = [([-1.2, -0.5, -1.2], [3.0, 0.5, 3.0]), ([-2.0, 2.0, 0.0], [1.0, 0.1, 3.0])];
    for (id, (center, half_extents)) in (SHAPES as u32..).zip(parts) {
        scene.add_shape(&Shape::new(id, Geometry::cuboid(half_extents)).at(center)).expect("room");
    }
    scene
}

fn door() -> Volume<'static> {
    Volume::cuboid(Aabb::new([-5.0, -1.0, -0.3], [5.0, 3.0, 0.0])).with_tag(DOOR).grown()
}

struct Game {
    scene: Scene<Vec<u8>>,
    navmesh: LoadedNavMesh,
    streamer: Streamer<Vec<u8>>,
    view: Aabb,
    door_flags: u32,
    /// The tiles that any edit has come near.
    reached: BTreeSet<TileCoord>,
}

/// Plays one game with the rest of the input.
pub fn run_live_level(input: &mut FuzzInput<'_>) {
    let (navmesh, streamer) = open(STORED.clone());
    let view = Aabb::centered(Vec3::ZERO, [HALF_EXTENT; 3]);
    let reached = BTreeSet::new();
    let mut game =
        Game { scene: yard(), navmesh, streamer, view, door_flags: DEFAULT_FLAGS, reached };
    for _ in 0..40 {
        if input.is_exhausted() {
            break;
        }
        match input.below(12) {
            0..=2 => game.edit_shape(input),
            3..=5 => game.edit_obstacle(input),
            6 => {
                game.door_flags = input.pick(&[0, DEFAULT_FLAGS, 6]);
                game.navmesh.set_flags(DOOR, game.door_flags).expect("room");
            }
            7 => game.view = input.bounds(HALF_EXTENT),
            8 => {
                _ = game.navmesh.remove_tile(game.navmesh.grid().tile_at(input.point(HALF_EXTENT)))
            }
            9 | 10 => game.save_and_load(),
            _ => game.settle_and_compare(),
        }
        for _ in 0..input.below(3) {
            game.step(input.pick(&[1, 700, 4000, 30_000]));
        }
    }
    game.settle_and_compare();
}

fn open(set: TileSet<Vec<u8>>) -> (LoadedNavMesh, Streamer<Vec<u8>>) {
    set.into_live(&LiveSize::new(36, OBSTACLES), dirty_buffer).expect("room")
}

impl Game {
    /// Returns whether the streamer is settled.
    fn step(&mut self, budget: u32) -> bool {
        let foci = [Focus::over(self.view)];
        self.streamer
            .step(&mut self.navmesh, &self.scene, &foci, budget)
            .expect("a step")
            .is_settled
    }

    /// A place and a size for an edit, whose tiles are noted as reached.
    fn place(&mut self, input: &mut FuzzInput<'_>) -> (Vec3, f32) {
        let center = input.point(HALF_EXTENT) * Vec3::new(1.0, 0.3, 1.0);
        let size = 0.05 + input.up_to(1.5);
        // A window's border is three cells wide, and a volume may grow by two more.
        let reach = Aabb::centered(center, [size + 1.1; 3]);
        self.reached.extend(self.navmesh.grid().tiles_in(&reach).iter());
        (center, size)
    }

    fn edit_shape(&mut self, input: &mut FuzzInput<'_>) {
        let id = input.below(SHAPES) as u32;
        if let Some(old) = self.scene.find_shape(id) {
            self.scene.remove_shape(old).expect("a live shape");
        }
        if input.below(4) > 0 {
            let (center, size) = self.place(input);
            let geometry =
                input.pick(&[Geometry::sphere(size), Geometry::cuboid([size, 0.1, size])]);
            let area = input.pick(&[Area::GROUND, Area::BLOCKED]);
            self.scene
                .add_shape(&Shape::new(id, geometry).at(center).with_area(area))
                .expect("room");
        }
    }

    fn edit_obstacle(&mut self, input: &mut FuzzInput<'_>) {
        let old = self.streamer.obstacles().nth(input.below(OBSTACLES)).map(|(handle, _)| handle);
        if let Some(old) = old.filter(|_| input.below(3) == 0) {
            return self.streamer.remove_obstacle(old).expect("a live obstacle");
        }
        let (center, size) = self.place(input);
        let outline =
            [[-size, 0., 0.], [size, 0., size], [0., 0., -size]].map(|by| center + Vec3::from(by));
        let volume = input.pick(&[
            Obstacle::cylinder(center, size, 1.0).into(),
            Obstacle::prism(&outline, -1.0, 1.0).into(),
            Volume::cuboid(Aabb::centered(center, [size; 3])).with_tag(2).grown(),
        ]);
        match old {
            Some(old) => self.streamer.replace_obstacle(old, volume),
            None => self.streamer.add_obstacle(volume).map(drop),
        }
        .expect("room");
    }

    fn save_and_load(&mut self) {
        let storage = dirty_buffer(self.streamer.save_bytes(&self.navmesh));
        let file = self.streamer.save(&self.navmesh, storage).expect("room").into_storage();
        let (navmesh, streamer) = open(TileSet::from_bytes(file).expect("a saved game"));
        assert!(streamer.obstacles().eq(self.streamer.obstacles()));
        self.navmesh = navmesh;
        self.streamer = streamer;
    }

    fn settle_and_compare(&mut self) {
        assert!((0..1000).any(|_| self.step(50_000)), "the streamer never settles");
        assert_eq!(self.navmesh.flags(DOOR), self.door_flags);
        let mut volumes = vec![door()];
        volumes.extend(self.streamer.obstacles().map(|(_, volume)| volume));
        let world = WithVolumes::new(&self.scene, &volumes);
        let mut baker = Baker::new(&settings(), dirty_buffer(1 << 18)).expect("sound settings");
        let stored = self.navmesh.tile_set().expect("a set").as_bytes().as_ptr_range();
        for coord in self.navmesh.grid().tiles_in(&self.view).iter() {
            let fresh = Some(baker.bake(coord, &world).expect("room")).filter(|it| !it.is_empty());
            let [live, fresh] = [self.navmesh.tile(coord), fresh].map(|it| Some(it?.as_bytes()));
            assert!(live == fresh && !self.navmesh.is_missing(coord), "tile {coord}");
            let is_copy = live.is_some_and(|bytes| !stored.contains(&bytes.as_ptr()));
            assert!(
                !is_copy || self.reached.contains(&coord),
                "tile {coord} was baked for nothing"
            );
        }
    }
}
