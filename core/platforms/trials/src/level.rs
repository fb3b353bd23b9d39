//! Trials on a level from the host's files, in exactly the memory that `trailcast budget` printed.

use core::ffi::CStr;

use trailcast::{
    Baker, Focus, LiveSize, Mesh, MeshData, Mover, MoverSettings, Obstacle, Shape, Split, Streamer,
    TileSet, Vec3,
};

use crate::{
    Arena, InputRng, NavMesh, Scene, TrialResult, queries,
    sink::{AnswerSink, Digest},
};

/// The sizes and settings that go with the level.
pub mod budget {
    include!(concat!(env!("LEVEL_DIR"), "/budget.rs"));
}

/// The level's two files.
#[derive(Clone, Copy)]
pub struct LevelFiles<'a> {
    /// The stored mesh: the triangles and their BVH.
    pub mesh: &'a [u8],
    /// The tile set, as the desktop baked it.
    pub nav: &'a [u8],
}

impl<'a> LevelFiles<'a> {
    /// Reads both files into `memory`. `read` fills a buffer from the file at a path.
    pub fn read(memory: &mut Arena<'a>, read: impl Fn(&CStr, &mut [u8])) -> Self {
        let mut file = |path: &str, len: usize| {
            let bytes = memory.alloc(len);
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
    /// The level's mesh.
    pub mesh: Mesh<&'a [u8]>,
    /// A scene whose only shape is the mesh.
    pub scene: Scene<'a>,
    /// A navmesh with all of the stored tiles loaded.
    pub navmesh: NavMesh<'a>,
    /// Scratch for any search.
    pub search: &'a mut [u8],
}

impl<'a> Level<'a> {
    /// Checks the files, and loads them.
    pub fn load(files: LevelFiles<'a>, memory: &mut Arena<'a>) -> TrialResult<Self> {
        let mut scene =
            Scene::with_rom(&budget::SCENE_SIZE, memory.alloc(budget::SCENE_BYTES), files.mesh)?;
        let mesh = scene.add_mesh_in_place(0)?;
        scene.add_shape(&Shape::new(0, mesh))?;
        let size = budget::stored::NAVMESH_SIZE;
        let storage = memory.alloc(budget::stored::NAVMESH_BYTES);
        let mut navmesh = NavMesh::with_tile_set(TileSet::from_bytes(files.nav)?, &size, storage)?;
        navmesh.load_all()?;
        let search = memory.alloc(budget::stored::SEARCH_SCRATCH_BYTES);
        Ok(Self { mesh: Mesh::from_bytes(files.mesh)?, scene, navmesh, search })
    }
}

pub(crate) fn run_trials<'a>(
    files: LevelFiles<'a>,
    mut memory: Arena<'a>,
    report: &mut dyn FnMut(&str, &Digest),
) -> TrialResult {
    let Level { mesh, scene, navmesh, search } = Level::load(files, &mut memory)?;
    report("level/trees", &build_trees(&mesh, memory.scope())?);
    report("level/tiles", &bake(&mesh, &navmesh, memory.scope())?);
    report("level/live", &change_and_save(&mesh, files.nav, memory.scope())?);

    let rng = &mut InputRng::new(1, mesh.bounds(), 1.0);
    let targets = |count: usize| {
        let triangles = mesh.triangles().step_by(mesh.triangle_count().div_ceil(count));
        triangles
            .zip([0.0, 0.5].into_iter().cycle())
            .map(|((_, [a, b, _]), along)| a.lerp(b, along))
    };
    let [mut rays, mut solids, mut paths, mut mover_steps]: [Digest; 4] = Default::default();
    for target in targets(900) {
        rays.run_query(|sink| queries::mesh_ray(&mesh, target, rng, sink));
        rays.run_query(|sink| queries::mesh_ray(&mesh, target, rng, sink));
        rays.run_query(|sink| queries::scene_ray(&scene, rng, sink));
    }
    for target in targets(200) {
        solids.run_query(|sink| queries::mesh_solid(&mesh, target, rng, sink));
    }
    for _ in 0..400 {
        paths.run_query(|sink| queries::navmesh_queries(&navmesh, search, rng, sink));
    }
    for start in (0..4).filter_map(|seed| navmesh.navigator().random_point(seed)) {
        let mut mover = Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), start.position)?;
        (0..10).for_each(|_| {
            mover_steps.run_query(|sink| queries::mover_step(&scene, &mut mover, rng, sink))
        });
    }
    for (name, digest) in [
        ("level/rays", rays),
        ("level/solids", solids),
        ("level/paths", paths),
        ("level/strides", mover_steps),
    ] {
        report(name, &digest);
    }
    Ok(())
}

/// Rebuilds the level's mesh, in the default layout and the compact one, and hashes both.
fn build_trees(mesh: &Mesh<&[u8]>, mut memory: Arena<'_>) -> TrialResult<Digest> {
    let vertices = memory.alloc_values::<[[f32; 3]; 3]>(mesh.triangle_count());
    let indices = memory.alloc_values::<[u32; 3]>(mesh.triangle_count());
    for (index, triangle) in mesh.triangles() {
        vertices[index as usize] = triangle.map(Vec3::to_array);
        indices[index as usize] = [0, 1, 2].map(|vertex| 3 * index + vertex);
    }
    let data = MeshData::new(vertices.as_flattened(), indices);
    let mut digest = Digest::default();
    for data in [data, data.with_split(Split::Average).compact(true)] {
        let mut memory = memory.scope();
        let built = Mesh::build(
            &data,
            memory.alloc(data.storage_bytes()),
            memory.alloc(data.scratch_bytes()),
        )?;
        digest.record_bytes(built.as_bytes());
    }
    Ok(digest)
}

/// Bakes every tile in steps, and asserts that the tiles equal those that the desktop stored.
fn bake(mesh: &Mesh<&[u8]>, stored: &NavMesh<'_>, mut memory: Arena<'_>) -> TrialResult<Digest> {
    use budget::baked::*;
    let baker = Baker::new(&budget::SETTINGS, memory.alloc(BAKE_SCRATCH_BYTES))?;
    let mut navmesh =
        trailcast::NavMesh::new(baker.grid(), &NAVMESH_SIZE, memory.alloc(NAVMESH_BYTES))?;
    let mut streamer = Streamer::new(baker, &STREAMER_SIZE, memory.alloc(STREAMER_BYTES))?;
    let mut digest = Digest::default();
    loop {
        let progress = streamer.step(&mut navmesh, mesh, &[Focus::over(mesh.bounds())], 50_000)?;
        digest.record(&progress);
        if progress.is_settled {
            break;
        }
    }
    digest.record(&(streamer.usage(), navmesh.usage()));
    navmesh.tiles().for_each(|tile| digest.record_bytes(tile.as_bytes()));
    let [ours, theirs] =
        [&navmesh, stored].map(|navmesh| navmesh.tiles().map(|tile| tile.as_bytes()));
    assert!(ours.eq(theirs), "the tiles differ from the desktop's");
    Ok(digest)
}

/// Checks the desktop's tiles against the mesh, rolls a barrel through one, and saves the game.
fn change_and_save(mesh: &Mesh<&[u8]>, nav: &[u8], mut memory: Arena<'_>) -> TrialResult<Digest> {
    let size = LiveSize::new(8, 1);
    let (mut navmesh, mut streamer) =
        TileSet::from_bytes(nav)?.into_live(&size, |bytes| memory.alloc(bytes))?;
    let everywhere = [Focus::over(mesh.bounds())];
    let start = navmesh.navigator().random_point(0).map_or(Vec3::ZERO, |point| point.position);
    let barrel = |x: f32| Obstacle::cylinder(start + Vec3::new(x, 0.0, 0.0), 0.5, 1.0);
    let mut digest = Digest::default();
    let mut handle = None;
    let mut frames_rolled = 0;
    loop {
        let progress = streamer.step(&mut navmesh, mesh, &everywhere, 20_000)?;
        digest.record(&progress);
        match handle {
            None if progress.is_settled => handle = Some(streamer.add_obstacle(barrel(0.0))?),
            None => assert_eq!(progress.baked, 0, "a digest differs from the desktop's"),
            Some(handle) if frames_rolled < 12_u8 => {
                frames_rolled += 1;
                streamer.replace_obstacle(handle, barrel(0.05 * f32::from(frames_rolled)))?;
            }
            Some(_) if progress.is_settled => break,
            Some(_) => {}
        }
    }
    let saved = streamer.save(&navmesh, memory.alloc(streamer.save_bytes(&navmesh)))?;
    digest.record_bytes(saved.as_bytes());
    Ok(digest)
}
