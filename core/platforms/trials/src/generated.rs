//! Trials on small seeded worlds, with every kind of shape and bake setting, at several scales.

use trailcast::{
    Aabb, Area, BakeSettings, Baker, Geometry, HeightfieldData, Hull, HullData, Link, Mesh,
    MeshData, Mover, MoverSettings, NavMeshSize, Obstacle, PathQuery, Rotation, SceneSize, Shape,
    Split, Transform, UpAxis, Vec3, Volume, WithVolumes,
};

use crate::{
    Dice, Memory, Outcome, Scene, questions,
    witness::{Digest, Witness},
};

/// Each world's metre, its middle in metres, and its up axis.
const WORLDS: [(f32, f32, UpAxis); 4] = [
    (1.0, 0.0, UpAxis::Y),
    (1000.0, 0.0, UpAxis::Z),
    (1.0 / 1024.0, 0.0, UpAxis::Y),
    (1.0, 9000.0, UpAxis::Z),
];

const SHAPES: u32 = 32;

/// Heights along a side of the ground, two metres apart.
const SIDE: usize = 9;

pub(crate) fn trials(mut memory: Memory<'_>, report: &mut dyn FnMut(&str, &Digest)) -> Outcome {
    let mut digests = Digests::default();
    for (seed, (unit, middle, up)) in (0..).zip(WORLDS) {
        let center = up.to_world(Vec3::new(middle, 0.0, -middle)) * unit;
        let bounds = Aabb::centered(center, up.to_world(Vec3::new(8.0, 2.5, 8.0)).abs() * unit);
        let dice = Dice::new(seed, bounds, unit);
        World { dice, bounds, up, memory: memory.lend(), digests: &mut digests }.run()?;
    }
    let Digests { trees, rays, solids, strides, tiles, paths } = &digests;
    report("worlds/trees", trees);
    report("worlds/tiles", tiles);
    report("worlds/rays", rays);
    report("worlds/solids", solids);
    report("worlds/paths", paths);
    report("worlds/strides", strides);
    Ok(())
}

#[derive(Default)]
struct Digests {
    trees: Digest,
    tiles: Digest,
    rays: Digest,
    solids: Digest,
    paths: Digest,
    strides: Digest,
}

struct World<'a> {
    dice: Dice,
    bounds: Aabb,
    up: UpAxis,
    memory: Memory<'a>,
    digests: &'a mut Digests,
}

impl<'a> World<'a> {
    fn run(mut self) -> Outcome {
        let soup = self.soup()?;
        let ground = self.ground()?;
        let hull = self.hull()?;
        let scene = self.scene(&soup, &ground, &hull)?;
        let dice = &mut self.dice;
        let digests = &mut *self.digests;
        digests.trees.see(&scene.stats());
        digests.solids.ask(|witness| questions::toolbox(&soup, &scene, dice, witness));
        for _ in 0..400 {
            digests.rays.ask(|witness| questions::scene_ray(&scene, dice, witness));
        }
        for _ in 0..80 {
            digests.solids.ask(|witness| questions::scene_solid(&scene, dice, witness));
        }
        let mut settings =
            MoverSettings::for_agent(0.4 * dice.unit, 1.8 * dice.unit, 0.4 * dice.unit);
        settings.up = self.up;
        let mut mover = Mover::new(&settings, self.bounds.center())?;
        for _ in 0..15 {
            digests.strides.ask(|witness| questions::stride(&scene, &mut mover, dice, witness));
        }
        self.navigate(&scene)
    }

    /// Triangles that share corners, many with no area, in every kind of tree.
    fn soup(&mut self) -> Outcome<Mesh<&'a [u8]>> {
        let dice = &mut self.dice;
        let mut vertices: [[f32; 3]; 24] = core::array::from_fn(|_| dice.offset(2.0).into());
        let triangles: [[u32; 3]; 60] =
            core::array::from_fn(|_| [(); 3].map(|()| dice.number() % 24));
        let data = MeshData::new(&vertices, &triangles);
        let scratch = self.memory.take(data.scratch_bytes());
        let mut last = &mut [][..];
        for data in [data.with_split(Split::Center).with_leaf_size(3), data.compact(true), data] {
            let storage = self.memory.take(data.storage_bytes());
            last = Mesh::build(&data, storage, scratch)?.into_storage();
            let mesh = Mesh::from_bytes(&*last)?;
            self.digests.trees.see_product(mesh.as_bytes());
            let dice = &mut Dice::new(dice.number().into(), mesh.bounds(), dice.unit);
            for mark in vertices.into_iter().cycle().take(60).map(Vec3::from) {
                self.digests.rays.ask(|witness| questions::mesh_ray(&mesh, mark, dice, witness));
            }
            for mark in vertices.into_iter().take(8).map(Vec3::from) {
                self.digests
                    .solids
                    .ask(|witness| questions::mesh_solid(&mesh, mark, dice, witness));
            }
        }
        vertices = vertices.map(|vertex| (Vec3::from(vertex) * 0.5).into());
        let mut mesh = Mesh::from_bytes(last)?;
        mesh.refit(&MeshData::new(&vertices, &triangles))?;
        self.digests.trees.see_product(mesh.as_bytes());
        Ok(Mesh::from_bytes(&*mesh.into_storage())?)
    }

    fn ground(&mut self) -> Outcome<Mesh<&'a [u8]>> {
        let heights: [f32; SIDE * SIDE] = core::array::from_fn(|_| self.dice.length(0.9));
        let holes: [bool; (SIDE - 1) * (SIDE - 1)] = core::array::from_fn(|_| self.dice.one_in(24));
        let data = HeightfieldData::new(&heights, SIDE, [2.0 * self.dice.unit; 2]);
        let data = data.with_holes(&holes).with_up(self.up);
        let mesh = Mesh::heightfield(&data, self.memory.take(data.storage_bytes()))?;
        self.digests.trees.see_product(mesh.as_bytes());
        Ok(Mesh::from_bytes(&*mesh.into_storage())?)
    }

    fn hull(&mut self) -> Outcome<Hull<&'a mut [u8]>> {
        let points: [[f32; 3]; 20] = core::array::from_fn(|_| self.dice.offset(1.0).into());
        let data = HullData::new(&points);
        let storage = self.memory.take(data.storage_bytes());
        let scratch = self.memory.take(data.scratch_bytes());
        let hull = Hull::build(&data, storage, scratch)?;
        self.digests.trees.see_product(hull.as_bytes());
        Ok(hull)
    }

    /// The ground, and shapes of every kind that are then moved about.
    fn scene(
        &mut self,
        soup: &Mesh<&[u8]>,
        ground: &Mesh<&[u8]>,
        hull: &Hull<&mut [u8]>,
    ) -> Outcome<Scene<'a>> {
        let size = SceneSize::of([soup, ground]).and_hull(hull).and_shapes(SHAPES as usize);
        let mut scene = Scene::with_rom(&size, self.memory.take(size.storage_bytes()), &[][..])?;
        let soup = scene.add_mesh(soup)?;
        let ground = scene.add_mesh(ground)?;
        let hull = scene.add_hull(hull)?;
        scene.add_shape(&Shape::new(0, ground).at(self.bounds.min))?;
        let dice = &mut self.dice;
        for id in 1..=SHAPES {
            let round = Vec3::splat(dice.pick([1.0, 0.5]));
            let uneven = dice.pick([[1.0; 3], [0.5, -1.0, 1.25]]).into();
            let kinds = [
                (Geometry::sphere(dice.length(1.0)), round),
                (Geometry::capsule(dice.length(0.7), dice.length(1.0)), round),
                (Geometry::cuboid(dice.offset(1.2).abs()), uneven),
                (hull.into(), uneven),
                (soup.into(), uneven),
            ];
            let (geometry, scale) = dice.pick(kinds);
            let shape = scene.add_shape(&Shape::new(id, geometry).at(dice.point()))?;
            let turn = dice.rotation()
                * Rotation::about(self.up.vector(), dice.pick([0.0, 0.0, 0.7, -400.0]));
            scene.set_transform(
                shape,
                Transform::at(dice.point()).with_rotation(turn).with_scale(scale),
            )?;
        }
        scene.repair(4);
        Ok(scene)
    }

    fn settings(&mut self) -> BakeSettings {
        let unit = self.dice.unit;
        let dice = &mut self.dice;
        let mut settings = BakeSettings::for_agent(dice.pick([0.5, 0.6]) * unit, unit, 0.5 * unit);
        settings.up = self.up;
        settings.max_slope_degrees = dice.between(40.0, 60.0);
        settings.strict_clearance = self.up == UpAxis::Z;
        settings.tile_cells = dice.pick([17, 32]);
        settings.min_region_cells = 4;
        settings.detail_spacing_cells = dice.pick([3, 6]);
        settings
    }

    /// Bakes the scene with some volumes, joins it with some links, and finds ways across it.
    fn navigate(&mut self, scene: &Scene<'_>) -> Outcome {
        let settings = self.settings();
        let dice = &mut self.dice;
        let digests = &mut *self.digests;
        let up = self.up.vector();
        let bottom = self.bounds.min.dot(up);
        let height = self.bounds.size().dot(up);
        let on_the_floor = |point: Vec3| point + up * (bottom - point.dot(up));
        let outline = [(); 3].map(|()| dice.inside());
        let pond = Aabb::around([on_the_floor(dice.point()), dice.point() + up * height]);
        let volumes = [
            Volume::cuboid(pond).with_area(Area::new(1)?),
            Volume::prism(&outline, bottom, bottom + height).with_area(Area::new(2)?).with_tag(7),
            Obstacle::cylinder(on_the_floor(dice.point()), dice.unit, height).into(),
        ];

        let mut baker = Baker::new(&settings, self.memory.take(settings.scratch_bytes(4)))?;
        let tiles = baker.grid().tiles_in(&scene.bounds());
        let size = NavMeshSize::new(tiles.count() as usize, 128 * 1024).with_links(4);
        let mut navmesh =
            trailcast::NavMesh::new(baker.grid(), &size, self.memory.take(size.storage_bytes()))?;
        navmesh.set_extent(tiles);
        for coord in tiles.iter() {
            let tile = baker.bake(coord, &WithVolumes::new(scene, &volumes))?;
            digests.tiles.see_product(if tile.is_empty() { &[] } else { tile.as_bytes() });
            navmesh.add_tile(&tile)?;
        }
        digests.tiles.see(&baker.scratch_usage());
        for id in 0..4 {
            let ends = [(); 2].map(|()| navmesh.navigator().random_point(dice.number().into()));
            let [start, end] = ends.map(|end| end.unwrap_or_default().position);
            navmesh.add_link(&Link::two_way(id, start, end, dice.unit))?;
        }
        navmesh.update_islands(u32::MAX)?;

        let scratch = self.memory.take(PathQuery::scratch_bytes(1024));
        for _ in 0..150 {
            digests.paths.ask(|witness| questions::navigate(&navmesh, scratch, dice, witness));
        }
        Ok(())
    }
}
