//! Rust promises a `Vec<u8>` no alignment. Under this allocator, each starts at an odd address.

use std::alloc::{GlobalAlloc, Layout, System};

use trailcast::{
    Hull, HullData, Mesh, NavMesh, NavMeshSize, Scene, SceneSize, Shape, TileSet, Vec3,
};
use trailcast_harness::level::sample;
use trailcast_std::{Annotations, export::detour, import, prelude::*};

struct OddAllocator;

/// The offset that a block is handed out at, and the block that holds it.
fn widened(layout: Layout) -> (usize, Layout) {
    let offset = if layout.align() == 1 { 1 + layout.size() % 3 } else { 0 };
    (offset, Layout::from_size_align(layout.size() + offset, layout.align().max(4)).unwrap())
}

// SAFETY: each block lies within a larger one from the system, and keeps the alignment that was asked for.
unsafe impl GlobalAlloc for OddAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (offset, whole) = widened(layout);
        // SAFETY: the size isn't zero, since the caller's isn't.
        let block = unsafe { System.alloc(whole) };
        if block.is_null() { block } else { block.wrapping_add(offset) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let (offset, whole) = widened(layout);
        // SAFETY: this undoes `alloc`.
        unsafe { System.dealloc(pointer.wrapping_sub(offset), whole) }
    }
}

#[global_allocator]
static ALLOCATOR: OddAllocator = OddAllocator;

#[test]
fn the_core_works_in_buffers_of_the_sizes_that_it_names() -> trailcast::Result<()> {
    let bytes = std::hint::black_box(vec![0_u8; 64]);
    assert!(!bytes.as_ptr().cast::<u32>().is_aligned());
    let data = MeshData::new(&[[0., 0., 0.], [0., 0., 20.], [20., 0., 0.]], &[[0, 1, 2]]);
    let mesh =
        Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
    let mesh = Mesh::from_vec(mesh.as_bytes().to_vec())?;
    let corners = [[0., 0., 0.], [0., 0., 1.], [1., 0., 0.], [0., 1., 0.]];
    let data = HullData::new(&corners);
    let hull =
        Hull::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
    assert_eq!(Hull::from_vec(hull.as_bytes().to_vec())?.as_bytes(), hull.as_bytes());

    let size = SceneSize::of([&mesh]);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
    let ground = scene.add_mesh(&mesh)?;
    scene.add_shape(&Shape::new(1, ground))?;
    let hit = scene.raycast_block(&Ray::new([1., 2., 1.], [0., -1., 0.], 9.0)?, &Query::new());
    assert_eq!(hit.map(|hit| hit.distance), Some(2.0));

    let set = TileSet::bake(
        &BakeSettings::default(),
        &scene,
        &scene.bounds(),
        Vec::new(),
        &mut Vec::new(),
    )?;
    let set = TileSet::from_vec(set.as_bytes().to_vec())?;
    let size = NavMeshSize::of(&set);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()])?;
    navmesh.load_all()?;
    let mut points = [Vec3::ZERO; 8];
    let query = PathQuery::new([2., 0., 2.], [8., 0., 10.]);
    let path =
        navmesh.find_path(&query, &mut vec![0; navmesh.search_scratch_bytes()], &mut points)?;
    assert_eq!((path.status, path.length()), (PathStatus::Complete, 10.0));
    Ok(())
}

#[test]
fn a_world_bakes_changes_and_is_imported() -> trailcast_std::Result<()> {
    let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    settings.max_drop = 1.0;
    let annotations = Annotations { has_guide: true, ..Annotations::default() };
    let mut world =
        World::bake_with(&sample::level(), &settings, &annotations, &BakeOptions::default())?;
    world.add_obstacle(Obstacle::cylinder([6., 0., 24.], 0.5, 1.0))?;
    while !world.update(u32::MAX)?.is_settled {}

    let mut crowd = GrowingCrowd::new(world.navmesh())?;
    let agent = crowd.add(sample::PATH[0], &CrowdAgentSettings::new(0.4, 3.5, 8.0))?;
    crowd.send_to(agent, sample::PATH[1])?;
    for _ in 0..1200 {
        crowd.step(world.navmesh(), 1.0 / 30.0, u32::MAX)?;
    }
    assert_eq!(crowd.agent(agent)?.status, CrowdStatus::Arrived);

    let export = detour::write(world.navmesh(), &detour::PolygonFlagRules::default())?;
    let imported = import::detour(&export.bytes, settings.up, &Annotations::default())?;
    for tiles in [imported.tiles, TileSet::from_vec(world.save()?)?] {
        assert_eq!(
            World::from_tiles(tiles)?.find_path(sample::PATH[0], sample::PATH[1])?.status,
            PathStatus::Complete
        );
    }
    Ok(())
}
