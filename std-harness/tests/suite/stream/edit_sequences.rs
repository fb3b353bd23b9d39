//! From stored tiles, after any edits, doors, moves of the foci, saves and loads, a settled navmesh
//! is a fresh bake's, and no tile was baked that no edit reached.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use trailcast::{
    Aabb, Area, BakeSettings, Focus, Geometry, Link, Obstacle, Scene, SceneSize, Selection, Shape,
    TileCoord, TileSet, Triangle, UpAxis, Vec3, Volume, WithVolumes,
};
use trailcast_std::{
    Level,
    annotations::Annotations,
    bake::{bake_source, source::LevelSource},
    level::Object,
    navmesh::load_all,
};

use crate::support::{stored_level::*, *};

const CHANGED_TILES: usize = 200;
const LAVA: Area = Area::BLOCKED;

/// One world twice: as the streamer is given it, and with all its areas and solids on its shapes.
struct World {
    settings: BakeSettings,
    bare: Scene<Vec<u8>>,
    explicit: Scene<Vec<u8>>,
    volumes: Vec<Volume<'static>>,
    /// The tiles that any edit has come near.
    reached: BTreeSet<TileCoord>,
}

impl World {
    /// Ground, lava and a solid rock. By its seed, the set is baked from a scene, from a mesh with
    /// a table of areas, or as the command bakes a level.
    fn bake(seed: u64, rng: &mut Rng) -> (Self, TileSet<Vec<u8>>) {
        let mut settings = person_settings();
        settings.tile_cells = [16, 32][seed as usize % 2];
        settings.up = if seed % 4 == 1 { UpAxis::Z } else { UpAxis::Y };
        let placed = |part: Vec<Triangle>| {
            transformed(part, |at| settings.up.to_world(at * Vec3::new(1.5, 1.0, 1.5)))
        };
        let lava = floor([-2.0, 0.0], 0.7, [-6.0, 3.0]);
        let parts =
            [random::level(rng), lava, closed_box([2.0, 5.0], [-1.0, 4.0], [1.0, 4.0])].map(placed);
        let mut level = level(&parts.concat());
        let mut indices = level.objects[0].triangles.clone().into_iter();
        level.objects = (parts.iter().zip(["ground", "lava", "rock"]))
            .map(|(part, name)| Object {
                name: name.into(),
                triangles: indices.by_ref().take(part.len()).collect(),
                ..Object::default()
            })
            .collect();

        let door = Aabb::new([3., -9., -9.], [3.5, 9., 9.]);
        let volumes = vec![Volume::cuboid(door).with_tag(1).grown()];
        let whole = level.mesh_with_object_ids(|data| data.compact(seed % 2 == 1)).unwrap();
        let is_rock_solid = seed % 3 != 1;
        let explicit = Self::explicit_scene(&level, is_rock_solid);
        let size = SceneSize::of([&whole]).and_shapes(8);
        let mut bare = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        let handle = bare.add_mesh(&whole).unwrap();
        bare.add_shape(&Shape::new(99, handle)).unwrap();
        let set = match seed % 3 {
            0 => {
                bare = explicit.clone();
                bake_set(&WithVolumes::new(&bare, &volumes), &level.bounds(), &settings)
            }
            1 => {
                let painted = Selection::of(&whole).with_areas(&[Area::GROUND, LAVA]);
                bake_set(&WithVolumes::new(&painted, &volumes), &level.bounds(), &settings)
            }
            _ => {
                let volume = "min = [3, -9, -9]\nmax = [3.5, 9, 9]\ntag = 1\ngrown = true";
                let annotations = Annotations {
                    solids: vec!["rock".parse().unwrap()],
                    areas: vec![toml::from_str("object = 'lava'\narea = 'blocked'").unwrap()],
                    volumes: vec![toml::from_str(volume).unwrap()],
                    ..Annotations::default()
                };
                let source = LevelSource::new(&level, &annotations).unwrap();
                bake_source(&source, &settings, &Default::default()).unwrap().set
            }
        };
        (Self { settings, bare, explicit, volumes, reached: BTreeSet::new() }, set)
    }

    fn explicit_scene(level: &Level, is_rock_solid: bool) -> Scene<Vec<u8>> {
        let part = |object: &Object| Level { objects: vec![object.clone()], ..level.clone() };
        let meshes: Vec<_> = level.objects.iter().map(|it| part(it).mesh().unwrap()).collect();
        let size = SceneSize::of(&meshes).and_shapes(8);
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        let kinds = [(Area::GROUND, false), (LAVA, false), (Area::GROUND, is_rock_solid)];
        for ((id, mesh), (area, is_solid)) in (97..).zip(&meshes).zip(kinds) {
            let shape = Shape::new(id, scene.add_mesh(mesh).unwrap());
            scene.add_shape(&shape.with_area(area).with_solid(is_solid)).unwrap();
        }
        scene
    }

    fn note_edit(&mut self, bounds: &Aabb) {
        self.reached.extend(tiles_near(&self.settings, bounds));
    }

    /// Adds, replaces or removes a shape.
    fn set_shape(&mut self, id: u32, shape: Option<Shape>) {
        for scene in [&mut self.bare, &mut self.explicit] {
            match (scene.find_shape(id), shape) {
                (None, Some(shape)) => _ = scene.add_shape(&shape).unwrap(),
                (Some(handle), Some(shape)) => scene.replace_shape(handle, &shape).unwrap(),
                (Some(handle), None) => _ = scene.remove_shape(handle).unwrap(),
                (None, None) => {}
            }
        }
        if let Some(handle) = self.bare.find_shape(id) {
            self.note_edit(&self.bare.shape_bounds(handle).unwrap());
        }
    }
}

/// Asserts that no tile has been baked into the pool unless an edit reached it.
fn assert_only_reached_tiles_are_copies(live: &LiveLevel, world: &World) {
    let stored = live.navmesh.tile_set().unwrap().as_bytes().as_ptr_range();
    for coord in live.navmesh.coords().filter(|coord| !world.reached.contains(coord)) {
        let tile = live.navmesh.tile(coord);
        assert!(
            tile.is_some_and(|tile| stored.contains(&tile.as_bytes().as_ptr())),
            "tile {coord}"
        );
    }
}

/// Asserts that random paths are those of a navmesh that is baked and loaded from nothing.
fn assert_fresh_paths(
    live: &LiveLevel,
    world: &World,
    flags: &BTreeMap<u32, u32>,
    links: &BTreeMap<u32, Link>,
) {
    let mut volumes = world.volumes.clone();
    volumes.extend(live.streamer.obstacles().map(|(_, volume)| volume));
    let source = WithVolumes::new(&world.explicit, &volumes);
    let set = bake_set(&source, &world.explicit.bounds(), &world.settings);
    let tiles: Vec<_> = set.tiles().map(Result::unwrap).collect();
    let links: Vec<_> = links.values().copied().collect();
    let storage = vec![0; TileSet::storage_bytes(&tiles, &links)];
    let mut fresh = load_all(TileSet::write(set.grid(), &tiles, &links, storage).unwrap()).unwrap();
    flags.iter().for_each(|(&tag, &flags)| fresh.set_flags(tag, flags).unwrap());
    for seed in 0..10 {
        let ends = [seed, seed + 10].map(|seed| fresh.navigator().random_point(seed));
        let [from, to] = ends.map(|end| end.map_or(Vec3::ZERO, |end| end.position));
        assert_eq!(find_path(&live.navmesh, from, to), find_path(&fresh, from, to));
    }
}

#[test]
fn after_any_edits_saves_and_loads_a_stored_level_is_a_fresh_bake() {
    let everywhere = Aabb::centered(Vec3::ZERO, [24.0; 3]);
    let mut tiles_compared = 0;
    let mut loads = 0;
    for seed in seeds(18) {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, set) = World::bake(seed, rng);
        let up = world.settings.up;
        let mut live = LiveLevel::open(set, CHANGED_TILES, everywhere);
        let mut views = [everywhere, Aabb::centered(Vec3::ZERO, [1.0; 3])];
        let mut flags = BTreeMap::new();
        let mut links = BTreeMap::new();
        for edit in 1..=80 {
            let mut position = || up.to_world(random::point(rng, 15.0) * Vec3::new(1.0, 0.05, 1.0));
            let [at, other] = [position(), position()];
            let id = rng.u32(..6);
            let size = random::between(rng, 0.1, 2.0);
            let outline = [[0., 0., 0.], [size, 0., 1.], [0., 0., 2.]]
                .map(|corner| at + up.to_world(corner.into()));
            let volume = match id % 3 {
                0 => Obstacle::cylinder(at, size, 2.0).into(),
                1 => Obstacle::prism(&outline, -1.0, 2.0).into(),
                _ => Volume::cuboid(Aabb::centered(at, [size; 3]))
                    .with_area(Area::new(1).unwrap())
                    .with_tag(2),
            };
            let obstacle = live.streamer.obstacles().nth(id as usize).map(|(handle, _)| handle);
            match (rng.u8(..10), obstacle) {
                (0, Some(handle)) => live.streamer.remove_obstacle(handle).unwrap(),
                (0 | 1, _) => {
                    match obstacle {
                        Some(handle) => live.streamer.replace_obstacle(handle, volume).unwrap(),
                        None => _ = live.streamer.add_obstacle(volume).unwrap(),
                    }
                    world.note_edit(&Aabb::centered(at, [2.1; 3]));
                }
                (2, _) => world.set_shape(id, None),
                (3 | 4, _) => {
                    let slab = Geometry::cuboid(up.to_world(Vec3::new(size + 1.0, 0.2, 3.0)).abs());
                    let geometry = [Geometry::sphere(size), slab][id as usize % 2];
                    world.set_shape(id, Some(Shape::new(id, geometry).at(at)));
                }
                (5, _) => {
                    let near = Aabb::centered(at, [3.0 * size; 3]);
                    views[id as usize % 2] = if id == 0 { everywhere } else { near };
                    live.foci = views.map(Focus::over).into();
                }
                (6, _) => {
                    flags.insert(1 + id % 2, id / 2);
                    live.navmesh.set_flags(1 + id % 2, id / 2).unwrap();
                }
                (7, _) => {
                    let link = Link::two_way(id, at, other, 1.5);
                    assert_eq!(live.navmesh.remove_link(id), links.insert(id, link));
                    live.navmesh.add_link(&link).unwrap();
                }
                (8, _) => _ = live.navmesh.remove_tile(live.navmesh.grid().tile_at(at)),
                _ => {
                    live = live.reloaded(CHANGED_TILES);
                    loads += 1;
                }
            }
            for _ in 0..rng.u8(..4) {
                live.step(&world.bare, [1, 900, 9000, 90_000][rng.usize(..4)]);
            }
            assert_only_reached_tiles_are_copies(&live, &world);
            if edit % 40 == 0 {
                views[0] = everywhere;
                live.foci = views.map(Focus::over).into();
            }
            if edit % 10 == 0 {
                live.settle(&world.bare);
                let source = WithVolumes::new(&world.explicit, &world.volumes);
                let compare = |view: &Aabb| live.assert_fresh(&source, view, &world.settings);
                tiles_compared += views.iter().map(compare).sum::<usize>();
                assert_eq!(live.reloaded(0).settle(&world.bare), 0, "seed {seed}");
            }
            if edit % 40 == 0 {
                assert_fresh_paths(&live, &world, &flags, &links);
            }
        }
    }
    assert!(tiles_compared > 1000 && loads > 100, "{tiles_compared} tiles, {loads} loads");
}
