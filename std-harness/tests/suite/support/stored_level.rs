//! A room with a doorway, a stored level that is made live, and its comparison with a fresh bake.

use fastrand::Rng;
use trailcast::{
    Aabb, BakeSettings, Focus, Geometry, LiveSize, NavMesh, NavMeshSize, Obstacle, PathStatus,
    Scene, SceneSize, Shape, Source, Storage, TileCoord, TileSet, Triangle, UpAxis, Vec3, Volume,
    WithVolumes,
};

use super::{streaming::*, *};

pub(crate) type LiveLevel = StreamedNavMesh<Vec<u8>>;

pub(crate) const DOOR: u32 = 7;

/// A floor of 20 by 10, with a wall across it at x = 10 and a doorway from z = 3 to 5. It is placed
/// at random, in any units and with either axis up. Its methods take metres with y up.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub(crate) settings: BakeSettings,
    offset: Vec3,
    scale: f32,
}

impl Room {
    /// The plain room, and then others.
    pub(crate) fn variants(count: u64) -> impl Iterator<Item = Self> {
        seeds(count).map(|seed| {
            let rng = &mut Rng::with_seed(seed);
            let scale = [1.0, 1.0, 1000.0, 0.01][seed as usize % 4];
            let mut settings = BakeSettings::for_agent(0.4 * scale, 1.8 * scale, 0.4 * scale);
            settings.tile_cells = [32, 16, 24, 64, 32][seed as usize % 5];
            settings.up = if seed % 3 == 2 { UpAxis::Z } else { UpAxis::Y };
            let offset = if seed == 0 { Vec3::ZERO } else { random::point(rng, 40.0) };
            Self { settings, offset, scale }
        })
    }

    pub(crate) fn at(&self, point: [f32; 3]) -> Vec3 {
        self.settings.up.to_world((Vec3::from(point) + self.offset) * self.scale)
    }

    pub(crate) fn cuboid(&self, min: [f32; 3], max: [f32; 3]) -> Aabb {
        Aabb::around([self.at(min), self.at(max)])
    }

    pub(crate) fn boxes(&self) -> [Aabb; 3] {
        [
            self.cuboid([0., -1., 0.], [20., 0., 10.]),
            self.cuboid([9.9, 0., 0.], [10.1, 3., 3.]),
            self.cuboid([9.9, 0., 5.], [10.1, 3., 10.]),
        ]
    }

    /// The room as shapes 0 to 2, with slots for more.
    pub(crate) fn scene(&self) -> Scene<Vec<u8>> {
        let size = SceneSize::new(8, 0, 0);
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        for (id, bounds) in (0..).zip(self.boxes()) {
            scene.add_shape(&box_shape(id, &bounds)).unwrap();
        }
        scene
    }

    pub(crate) fn triangles(&self) -> Vec<Triangle> {
        self.boxes().iter().flat_map(box_triangles).collect()
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.cuboid([0., -1., 0.], [20., 3., 10.])
    }

    pub(crate) fn doorway(&self) -> Aabb {
        self.cuboid([9.5, 0., 3.], [10.5, 2., 5.])
    }

    pub(crate) fn door(&self) -> Volume<'static> {
        Volume::cuboid(self.doorway()).with_tag(DOOR).grown()
    }

    /// A strip of the floor, right across the room, before the doorway.
    pub(crate) fn strip(&self) -> Vec<Triangle> {
        transformed(floor([7., 8.5], 0.0, [0., 10.]), |corner| self.at(corner.into()))
    }

    pub(crate) fn barrel(&self, x: f32, z: f32) -> Obstacle<'static> {
        Obstacle::cylinder(self.at([x, 0., z]), 0.5 * self.scale, self.scale)
    }

    pub(crate) fn bake(&self, source: &(impl Source + ?Sized)) -> TileSet<Vec<u8>> {
        bake_set(source, &self.bounds(), &self.settings)
    }

    /// The status of the path from one end of the room to the other.
    pub(crate) fn crossing(&self, navmesh: &NavMesh<Vec<u8>, impl Storage>) -> PathStatus {
        find_path(navmesh, self.at([2., 0., 4.]), self.at([18., 0., 4.])).status
    }
}

pub(crate) fn box_shape(id: u32, bounds: &Aabb) -> Shape {
    Shape::new(id, Geometry::cuboid(bounds.size() * 0.5)).at(bounds.center())
}

pub(crate) fn box_triangles(&Aabb { min, max }: &Aabb) -> Vec<Triangle> {
    closed_box([min.x, max.x], [min.y, max.y], [min.z, max.z])
}

pub(crate) fn bake_set(
    source: &(impl Source + ?Sized),
    bounds: &Aabb,
    settings: &BakeSettings,
) -> TileSet<Vec<u8>> {
    TileSet::bake(settings, source, bounds, Vec::new(), &mut Vec::new()).unwrap()
}

/// The tiles whose windows overlap a box, worked out from the manual's width of a border.
pub(crate) fn tiles_near(settings: &BakeSettings, bounds: &Aabb) -> Vec<TileCoord> {
    let grid = settings.grid().unwrap();
    let border = grid.agent_radius() + 3.0 * grid.cell_size();
    grid.tiles_in(&Aabb::new(bounds.min - border, bounds.max + border)).iter().collect()
}

impl LiveLevel {
    /// Makes a set live in one call.
    pub(crate) fn open(set: TileSet<Vec<u8>>, changed_tiles: usize, over: Aabb) -> Self {
        let size = LiveSize::new(changed_tiles, 6);
        let (navmesh, streamer) = set.into_live(&size, |bytes| vec![0xa5; bytes]).unwrap();
        Self { navmesh, streamer, foci: vec![Focus::over(over)] }
    }

    /// Puts a navmesh with no tile loaded and a streamer together from their parts.
    pub(crate) fn assemble(set: TileSet<Vec<u8>>, settings: &BakeSettings, over: Aabb) -> Self {
        let size = NavMeshSize::of(&set).and_tiles(16, 99 * settings.tile_bytes(2));
        let slots = set.grid().tiles_in(&over).count() as usize;
        Self {
            navmesh: NavMesh::with_tile_set(set, &size, vec![0xa5; size.storage_bytes()]).unwrap(),
            streamer: streamer(settings, slots, 6),
            foci: vec![Focus::over(over)],
        }
    }
}

impl<R: Storage> StreamedNavMesh<R> {
    /// Saves the game, and opens the file.
    pub(crate) fn reloaded(&self, changed_tiles: usize) -> LiveLevel {
        let storage = vec![0xa5; self.streamer.save_bytes(&self.navmesh)];
        let saved = self.streamer.save(&self.navmesh, storage).unwrap();
        assert_eq!(saved.as_bytes().len() + super::SLACK, self.streamer.save_bytes(&self.navmesh));
        let set = TileSet::from_bytes(saved.into_storage()).unwrap();
        LiveLevel { foci: self.foci.clone(), ..LiveLevel::open(set, changed_tiles, Aabb::EMPTY) }
    }

    /// Asserts that each tile over `bounds` is known, and has the bytes that a fresh bake of
    /// `world` and the streamer's obstacles gives. Returns how many of them have polygons.
    #[track_caller]
    pub(crate) fn assert_fresh(
        &self,
        world: &(impl Source + ?Sized),
        bounds: &Aabb,
        settings: &BakeSettings,
    ) -> usize {
        let obstacles: Vec<_> = self.streamer.obstacles().map(|(_, volume)| volume).collect();
        let world = WithVolumes::new(world, &obstacles);
        let mut baker = baker(settings);
        let mut with_polygons = 0;
        for coord in self.navmesh.grid().tiles_in(bounds).iter() {
            let fresh = Some(baker.bake(coord, &world).unwrap()).filter(|tile| !tile.is_empty());
            let [live, fresh] = [self.navmesh.tile(coord), fresh].map(|it| Some(it?.as_bytes()));
            assert!(live == fresh, "tile {coord} isn't a fresh bake's");
            assert!(!self.navmesh.is_missing(coord), "tile {coord} is missing");
            with_polygons += usize::from(fresh.is_some());
        }
        with_polygons
    }
}
