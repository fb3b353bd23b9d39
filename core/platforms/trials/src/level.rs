//! Trials on a level from the host's files, in exactly the memory that `trailcast budget` printed.

use core::ffi::CStr;

use trailcast::{
    Baker, Focus, Mesh, MeshData, Mover, MoverSettings, Shape, Split, Streamer, TileSet, Vec3,
};

use crate::{
    Dice, Memory, NavMesh, Outcome, Scene, questions,
    witness::{Digest, Witness},
};

/// The sizes and settings that go with the level.
pub mod budget {
    include!(concat!(env!("LEVEL_DIR"), "/budget.rs"));
}

/// The level's two files.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    /// Its triangles and their tree.
    pub mesh: &'a [u8],
    /// Its tiles, as the desktop baked them.
    pub nav: &'a [u8],
}

impl<'a> Files<'a> {
    /// Reads them into memory. `read` fills a buffer from the file at a path.
    pub fn read(memory: &mut Memory<'a>, read: impl Fn(&CStr, &mut [u8])) -> Self {
        let mut file = |path: &str, len: usize| {
            let bytes = memory.take(len);
            read(CStr::from_bytes_with_nul(path.as_bytes()).expect("it ends in a zero"), bytes);
            &*bytes
        };
        Self {
            mesh: file(concat!(env!("LEVEL_DIR"), "/level.mesh\0"), budget::MESH_FILE_BYTES),
            nav: file(concat!(env!("LEVEL_DIR"), "/level.nav\0"), budget::NAV_FILE_BYTES),
        }
    }
}

/// The level, used in place.
pub struct Level<'a> {
    /// Its mesh.
    pub mesh: Mesh<&'a [u8]>,
    /// A scene of that one shape.
    pub scene: Scene<'a>,
    /// All its stored tiles.
    pub navmesh: NavMesh<'a>,
    /// Scratch for any search.
    pub search: &'a mut [u8],
}

impl<'a> Level<'a> {
    /// Checks the files, and loads them.
    pub fn load(files: Files<'a>, memory: &mut Memory<'a>) -> Outcome<Self> {
        let mut scene =
            Scene::with_rom(&budget::SCENE_SIZE, memory.take(budget::SCENE_BYTES), files.mesh)?;
        let mesh = scene.add_mesh_in_place(0)?;
        scene.add_shape(&Shape::new(0, mesh))?;
        let size = budget::stored::NAVMESH_SIZE;
        let storage = memory.take(budget::stored::NAVMESH_BYTES);
        let mut navmesh = NavMesh::with_tile_set(TileSet::from_bytes(files.nav)?, &size, storage)?;
        navmesh.load_all()?;
        let search = memory.take(budget::stored::SEARCH_SCRATCH_BYTES);
        Ok(Self { mesh: Mesh::from_bytes(files.mesh)?, scene, navmesh, search })
    }
}

pub(crate) fn trials<'a>(
    files: Files<'a>,
    mut memory: Memory<'a>,
    report: &mut dyn FnMut(&str, &Digest),
) -> Outcome {
    let Level { mesh, scene, navmesh, search } = Level::load(files, &mut memory)?;
    report("level/trees", &build_trees(&mesh, memory.lend())?);
    report("level/tiles", &bake(&mesh, &navmesh, memory.lend())?);

    let dice = &mut Dice::new(1, mesh.bounds(), 1.0);
    let marks = |count: usize| {
        let triangles = mesh.triangles().step_by(mesh.triangle_count().div_ceil(count));
        triangles
            .zip([0.0, 0.5].into_iter().cycle())
            .map(|((_, [a, b, _]), along)| a.lerp(b, along))
    };
    let [mut rays, mut solids, mut paths, mut strides]: [Digest; 4] = Default::default();
    for mark in marks(900) {
        rays.ask(|witness| questions::mesh_ray(&mesh, mark, dice, witness));
        rays.ask(|witness| questions::mesh_ray(&mesh, mark, dice, witness));
        rays.ask(|witness| questions::scene_ray(&scene, dice, witness));
    }
    for mark in marks(200) {
        solids.ask(|witness| questions::mesh_solid(&mesh, mark, dice, witness));
    }
    for _ in 0..400 {
        paths.ask(|witness| questions::navigate(&navmesh, search, dice, witness));
    }
    for start in (0..4).filter_map(|seed| navmesh.navigator().random_point(seed)) {
        let mut mover = Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), start.position)?;
        (0..10).for_each(|_| {
            strides.ask(|witness| questions::stride(&scene, &mut mover, dice, witness))
        });
    }
    for (name, digest) in [
        ("level/rays", rays),
        ("level/solids", solids),
        ("level/paths", paths),
        ("level/strides", strides),
    ] {
        report(name, &digest);
    }
    Ok(())
}

/// Builds the level's tree again, whole and compact.
fn build_trees(mesh: &Mesh<&[u8]>, mut memory: Memory<'_>) -> Outcome<Digest> {
    let corners = memory.take_values::<[[f32; 3]; 3]>(mesh.triangle_count());
    let indices = memory.take_values::<[u32; 3]>(mesh.triangle_count());
    for (number, triangle) in mesh.triangles() {
        corners[number as usize] = triangle.map(Vec3::to_array);
        indices[number as usize] = [0, 1, 2].map(|corner| 3 * number + corner);
    }
    let data = MeshData::new(corners.as_flattened(), indices);
    let mut digest = Digest::default();
    for data in [data, data.with_split(Split::Average).compact(true)] {
        let mut memory = memory.lend();
        let built = Mesh::build(
            &data,
            memory.take(data.storage_bytes()),
            memory.take(data.scratch_bytes()),
        )?;
        digest.see_product(built.as_bytes());
    }
    Ok(digest)
}

/// Bakes every tile in steps. They must be those that the desktop stored.
fn bake(mesh: &Mesh<&[u8]>, stored: &NavMesh<'_>, mut memory: Memory<'_>) -> Outcome<Digest> {
    use budget::baked::*;
    let baker = Baker::new(&budget::SETTINGS, memory.take(BAKE_SCRATCH_BYTES))?;
    let mut navmesh =
        trailcast::NavMesh::new(baker.grid(), &NAVMESH_SIZE, memory.take(NAVMESH_BYTES))?;
    let mut streamer = Streamer::new(baker, &STREAMER_SIZE, memory.take(STREAMER_BYTES))?;
    let mut digest = Digest::default();
    loop {
        let progress = streamer.step(&mut navmesh, mesh, &[Focus::over(mesh.bounds())], 50_000)?;
        digest.see(&progress);
        if progress.is_settled {
            break;
        }
    }
    digest.see(&(streamer.usage(), navmesh.usage()));
    navmesh.tiles().for_each(|tile| digest.see_product(tile.as_bytes()));
    let [ours, theirs] =
        [&navmesh, stored].map(|navmesh| navmesh.tiles().map(|tile| tile.as_bytes()));
    assert!(ours.eq(theirs), "the tiles differ from the desktop's");
    Ok(digest)
}
