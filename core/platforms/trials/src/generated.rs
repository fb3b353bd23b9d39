//! Trials on small generated scenes, with every kind of shape and bake setting, at several scales.

use trailcast::{
    Aabb, Area, BakeSettings, Baker, Error, Geometry, HeightfieldData, HeightfieldPatch, Hull,
    HullData, Link, Mesh, MeshData, Mover, MoverSettings, NavMeshSize, Obstacle, PathQuery, Query,
    Ray, Rotation, SceneSize, Shape, Split, Transform, UpAxis, Vec3, Volume, WithVolumes,
};

use crate::{
    Arena, InputRng, Scene, TrialResult, queries,
    sink::{AnswerSink, Digest},
};

/// For each scene: a metre in its units, its centre's offset in metres, and its up axis.
const SCENES: [(f32, f32, UpAxis); 4] = [
    (1.0, 0.0, UpAxis::Y),
    (1000.0, 0.0, UpAxis::Z),
    (1.0 / 1024.0, 0.0, UpAxis::Y),
    (1.0, 9000.0, UpAxis::Z),
];

const SHAPE_COUNT: u32 = 32;

/// The number of heights along a side of the terrain. They are two metres apart.
const HEIGHTS_PER_SIDE: usize = 9;

pub(crate) fn run_trials(
    mut memory: Arena<'_>,
    report: &mut dyn FnMut(&str, &Digest),
) -> TrialResult {
    let mut digests = Digests::default();
    for (seed, (metre, offset, up)) in (0..).zip(SCENES) {
        let center = up.to_world(Vec3::new(offset, 0.0, -offset)) * metre;
        let bounds = Aabb::centered(center, up.to_world(Vec3::new(8.0, 2.5, 8.0)).abs() * metre);
        let rng = InputRng::new(seed, bounds, metre);
        SceneTrial { rng, bounds, up, memory: memory.scope(), digests: &mut digests }.run()?;
    }
    let Digests { trees, rays, batches, solids, mover_steps, tiles, paths } = &digests;
    report("worlds/trees", trees);
    report("worlds/tiles", tiles);
    report("worlds/rays", rays);
    report("worlds/batches", batches);
    report("worlds/solids", solids);
    report("worlds/paths", paths);
    report("worlds/strides", mover_steps);
    Ok(())
}

#[derive(Default)]
struct Digests {
    trees: Digest,
    tiles: Digest,
    rays: Digest,
    batches: Digest,
    solids: Digest,
    paths: Digest,
    mover_steps: Digest,
}

struct SceneTrial<'a> {
    rng: InputRng,
    bounds: Aabb,
    up: UpAxis,
    memory: Arena<'a>,
    digests: &'a mut Digests,
}

impl<'a> SceneTrial<'a> {
    fn run(mut self) -> TrialResult {
        let soup = self.soup()?;
        let terrain = self.terrain()?;
        let hull = self.hull()?;
        let mut scene = self.scene(&soup, &terrain, &hull)?;
        let rng = &mut self.rng;
        let digests = &mut *self.digests;
        digests.trees.record(&scene.stats());
        digests.solids.run_query(|sink| queries::traversals_and_pairs(&soup, &scene, rng, sink));
        for _ in 0..400 {
            digests.rays.run_query(|sink| queries::scene_ray(&scene, rng, sink));
        }
        scene.rebuild_tree();
        digests.trees.record(&scene.stats());
        let mut memory = self.memory.scope();
        let scratch = memory.alloc(Ray::batch_scratch_bytes(usize::MAX));
        for mesh in [&soup, &terrain].into_iter().cycle().take(12) {
            let is_equal = queries::ray_batches(&scene, mesh, scratch, rng, &mut digests.batches)?;
            assert!(is_equal, "a batch of rays differs from single rays");
        }
        for _ in 0..80 {
            digests.solids.run_query(|sink| queries::scene_solid(&scene, rng, sink));
        }
        let mut settings =
            MoverSettings::for_agent(0.4 * rng.metre, 1.8 * rng.metre, 0.4 * rng.metre);
        settings.up = self.up;
        let mut mover = Mover::new(&settings.riding(), self.bounds.center())?;
        // It starts in the air, so it lands first.
        mover.advance(&scene, &Query::new(), self.up.vector() * (-3.0 * rng.metre))?;
        let ground = scene.find_shape(0).ok_or(Error::StaleHandle)?;
        for _ in 0..15 {
            scene.move_shape(ground, self.bounds.min + rng.offset(0.1))?;
            digests
                .mover_steps
                .run_query(|sink| queries::mover_step(&scene, &mut mover, rng, sink));
        }
        scene.move_shape(ground, self.bounds.min)?;
        self.navmesh_queries(&scene)
    }

    /// Builds a triangle soup with shared vertices and many degenerate triangles. Queries it in
    /// each kind of tree, and returns the last tree after a refit.
    fn soup(&mut self) -> TrialResult<Mesh<&'a [u8]>> {
        let rng = &mut self.rng;
        let mut vertices: [[f32; 3]; 24] = core::array::from_fn(|_| rng.offset(2.0).into());
        let triangles: [[u32; 3]; 60] =
            core::array::from_fn(|_| [(); 3].map(|()| rng.next_u32() % 24));
        let data = MeshData::new(&vertices, &triangles);
        let scratch = self.memory.alloc(data.scratch_bytes());
        let mut last = &mut [][..];
        for data in [data.with_split(Split::Center).with_leaf_size(3), data.compact(true), data] {
            let storage = self.memory.alloc(data.storage_bytes());
            last = Mesh::build(&data, storage, scratch)?.into_storage();
            let mesh = Mesh::from_bytes(&*last)?;
            self.digests.trees.record_bytes(mesh.as_bytes());
            let rng = &mut InputRng::new(rng.next_u32().into(), mesh.bounds(), rng.metre);
            for target in vertices.into_iter().cycle().take(60).map(Vec3::from) {
                self.digests.rays.run_query(|sink| queries::mesh_ray(&mesh, target, rng, sink));
            }
            for target in vertices.into_iter().take(8).map(Vec3::from) {
                self.digests.solids.run_query(|sink| queries::mesh_solid(&mesh, target, rng, sink));
            }
        }
        vertices = vertices.map(|vertex| (Vec3::from(vertex) * 0.5).into());
        let mut mesh = Mesh::from_bytes(last)?;
        mesh.refit(&MeshData::new(&vertices, &triangles))?;
        self.digests.trees.record_bytes(mesh.as_bytes());
        Ok(Mesh::from_bytes(&*mesh.into_storage())?)
    }

    fn terrain(&mut self) -> TrialResult<Mesh<&'a [u8]>> {
        let heights: [f32; HEIGHTS_PER_SIDE * HEIGHTS_PER_SIDE] =
            core::array::from_fn(|_| self.rng.length(0.9));
        let holes: [bool; (HEIGHTS_PER_SIDE - 1) * (HEIGHTS_PER_SIDE - 1)] =
            core::array::from_fn(|_| self.rng.one_in(24));
        let data = HeightfieldData::new(&heights, HEIGHTS_PER_SIDE, [2.0 * self.rng.metre; 2]);
        let data = data.with_holes(&holes).with_up(self.up);
        let mut mesh = Mesh::heightfield(&data, self.memory.alloc(data.storage_bytes()))?;
        mesh.edit_heights(&HeightfieldPatch::new([3, 4], &heights[..6], 3))?;
        self.digests.trees.record_bytes(mesh.as_bytes());
        Ok(Mesh::from_bytes(&*mesh.into_storage())?)
    }

    fn hull(&mut self) -> TrialResult<Hull<&'a mut [u8]>> {
        let points: [[f32; 3]; 20] = core::array::from_fn(|_| self.rng.offset(1.0).into());
        let data = HullData::new(&points);
        let storage = self.memory.alloc(data.storage_bytes());
        let scratch = self.memory.alloc(data.scratch_bytes());
        let hull = Hull::build(&data, storage, scratch)?;
        self.digests.trees.record_bytes(hull.as_bytes());
        Ok(hull)
    }

    /// Builds a scene of the terrain and shapes of every kind, each moved once after it is added.
    fn scene(
        &mut self,
        soup: &Mesh<&[u8]>,
        terrain: &Mesh<&[u8]>,
        hull: &Hull<&mut [u8]>,
    ) -> TrialResult<Scene<'a>> {
        let size =
            SceneSize::of([soup, terrain]).and_hull(hull).and_shapes(SHAPE_COUNT as usize + 1);
        let mut scene = Scene::with_rom(&size, self.memory.alloc(size.storage_bytes()), &[][..])?;
        let soup = scene.add_mesh(soup)?;
        let terrain = scene.add_mesh(terrain)?;
        let hull = scene.add_hull(hull)?;
        scene.add_shape(&Shape::new(0, terrain).at(self.bounds.min))?;
        let rng = &mut self.rng;
        for id in 1..=SHAPE_COUNT {
            let uniform_scale = Vec3::splat(rng.pick([1.0, 0.5]));
            let any_scale = rng.pick([[1.0; 3], [0.5, -1.0, 1.25]]).into();
            let kinds = [
                (Geometry::sphere(rng.length(1.0)), uniform_scale),
                (Geometry::capsule(rng.length(0.7), rng.length(1.0)), uniform_scale),
                (Geometry::cuboid(rng.offset(1.2).abs()), any_scale),
                (Geometry::cylinder(rng.length(0.7), rng.length(1.0)), uniform_scale),
                (hull.into(), any_scale),
                (soup.into(), any_scale),
            ];
            let (geometry, scale) = rng.pick(kinds);
            let area = if id % 7 == 1 { Area::BLOCKED } else { Area::GROUND };
            let shape =
                scene.add_shape(&Shape::new(id, geometry).at(rng.point()).with_area(area))?;
            let rotation = rng.rotation()
                * Rotation::about(self.up.vector(), rng.pick([0.0, 0.0, 0.7, -400.0]));
            scene.set_transform(
                shape,
                Transform::at(rng.point()).with_rotation(rotation).with_scale(scale),
            )?;
        }
        let tilted = self.up.vector() + self.up.to_world(Vec3::new(0.03, 0.0, -0.01));
        scene
            .add_shape(&Shape::new(SHAPE_COUNT + 3, Geometry::plane(tilted)).at(self.bounds.min))?;
        scene.repair(4);
        Ok(scene)
    }

    fn settings(&mut self) -> BakeSettings {
        let metre = self.rng.metre;
        let rng = &mut self.rng;
        let mut settings =
            BakeSettings::for_agent(rng.pick([0.5, 0.6]) * metre, metre, 0.5 * metre);
        settings.up = self.up;
        settings.max_slope_degrees = rng.between(40.0, 60.0);
        settings.strict_clearance = self.up == UpAxis::Z;
        settings.tile_cells = rng.pick([17, 32]);
        settings.min_region_cells = 4;
        settings.detail_spacing_cells = rng.pick([3, 6]);
        settings
    }

    /// Bakes the scene with some volumes, adds off-mesh links, and runs navmesh queries on the
    /// result.
    fn navmesh_queries(&mut self, scene: &Scene<'_>) -> TrialResult {
        let settings = self.settings();
        let rng = &mut self.rng;
        let digests = &mut *self.digests;
        let up = self.up.vector();
        let bottom = self.bounds.min.dot(up);
        let height = self.bounds.size().dot(up);
        let on_the_floor = |point: Vec3| point + up * (bottom - point.dot(up));
        let outline = [(); 3].map(|()| rng.uniform_point());
        let pond = Aabb::around([on_the_floor(rng.point()), rng.point() + up * height]);
        let volumes = [
            Volume::cuboid(pond).with_area(Area::new(1)?),
            Volume::prism(&outline, bottom, bottom + height).with_area(Area::new(2)?).with_tag(7),
            Obstacle::cylinder(on_the_floor(rng.point()), rng.metre, height).into(),
        ];

        let mut baker = Baker::new(&settings, self.memory.alloc(settings.scratch_bytes(4)))?;
        let tiles = baker.grid().tiles_in(&scene.bounds());
        let size = NavMeshSize::new(tiles.count() as usize, 128 * 1024).with_links(4);
        let size = size.with_portal_table(if self.up == UpAxis::Y { 2048 } else { 0 });
        let mut navmesh =
            trailcast::NavMesh::new(baker.grid(), &size, self.memory.alloc(size.storage_bytes()))?;
        navmesh.set_extent(tiles);
        for coord in tiles.iter() {
            let tile = baker.bake(coord, &WithVolumes::new(scene, &volumes))?;
            digests.tiles.record_bytes(if tile.is_empty() { &[] } else { tile.as_bytes() });
            navmesh.add_tile(&tile)?;
        }
        digests.tiles.record(&baker.scratch_usage());
        for id in 0..4 {
            let ends = [(); 2].map(|()| navmesh.navigator().random_point(rng.next_u32().into()));
            let [start, end] = ends.map(|end| end.unwrap_or_default().position);
            navmesh.add_link(&Link::two_way(id, start, end, rng.metre))?;
        }
        navmesh.update_islands(u32::MAX)?;

        let scratch = self.memory.alloc(PathQuery::scratch_bytes(1024));
        for _ in 0..150 {
            digests.paths.run_query(|sink| queries::navmesh_queries(&navmesh, scratch, rng, sink));
        }
        Ok(())
    }
}
