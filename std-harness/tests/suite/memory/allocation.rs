//! A counting allocator shows that nothing in the core allocates.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use trailcast::{
    BakeSettings, Baker, Convex, Corridor, Crowd, CrowdAgentSettings, CrowdSize, Focus,
    HeightfieldData, HeightfieldPatch, Hit, HitBuffer, Hull, HullData, LiveSize, Mesh, MeshData,
    Mover, MoverSettings, NavMesh, NavMeshSize, Obstacle, PathFollower, PathQuery, PathStatus,
    PolygonData, Query, Ray, Scene, SceneSize, Shape, Streamer, StreamerSize, Sweep, Tile,
    TileCoord, TileData, Vec3, draw,
};
use trailcast_harness::level::sample;

thread_local! {
    /// Counted for each thread, since tests run in parallel.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct CountingAllocator;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises hold for this call too.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

draw::frame! { struct OneViewFrame<'a> { ..views[1] } }

struct LineCount(usize);

impl draw::Sink for LineCount {
    fn line(&mut self, _ends: [Vec3; 2], _color: draw::Color, _style: draw::Style) {
        self.0 += 1;
    }
}

#[test]
fn building_baking_querying_and_drawing_allocate_nothing() {
    let level = sample::level();
    let indices: Vec<_> = level.indices().collect();
    let at_start = ALLOCATIONS.get();
    let [mut for_mesh, mut for_scene, mut for_navmesh, mut scratch, mut for_save, mut for_live] =
        [(); 6].map(|()| vec![0; 300_000]);
    let [mut for_guided_set, mut for_guide, mut for_crowd] = [(); 3].map(|()| vec![0; 300_000]);
    let with_buffers = ALLOCATIONS.get();
    assert_eq!(with_buffers, at_start + 9);

    let mesh =
        Mesh::build(&MeshData::new(&level.vertices, &indices), &mut for_mesh[..], &mut scratch)
            .unwrap();
    let mut scene = Scene::new(&SceneSize::of([&mesh]), &mut for_scene[..]).unwrap();
    let handle = scene.add_mesh(&mesh).unwrap();
    scene.add_shapes(&[Shape::new(0, handle)]).unwrap();
    let rays = [Ray::new(sample::SHOT[0], sample::SHOT[1], 99.0).unwrap(); 8];
    mesh.raycast_batch(&rays, &mut [None; 8], &mut scratch).unwrap();
    mesh.is_hit_batch(&rays, &mut [false; 8], &mut scratch).unwrap();
    scene.raycast_batch(&rays, &Query::new(), &mut [None; 8], &mut scratch).unwrap();
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    scene.raycast(
        &Ray::new(sample::SHOT[0], sample::SHOT[1], 99.0).unwrap(),
        &Query::new().no_block(true).every_crossing(true),
        &mut hits,
    );

    let hit = scene.raycast_block(&rays[0], &Query::new()).unwrap();
    assert_eq!(scene.hit_triangle(&hit), Ok(mesh.triangle(hit.triangle)));
    scene.face_normal(&hit, sample::SHOT[1]).unwrap();
    let terrain = HeightfieldData::new(&[0.0; 16], 4, [1.0; 2]);
    let mut terrain = Mesh::heightfield(&terrain, &mut scratch[..]).unwrap();
    terrain.edit_heights(&HeightfieldPatch::new([1, 1], &[1.0], 1)).unwrap();

    let grid = BakeSettings::default().grid().unwrap();
    let corners = [[1., 0., 1.], [1., 0., 5.], [25., 1., 5.]].map(Vec3::from);
    let polygons = [PolygonData::new(&corners)];
    let tile =
        Tile::from_polygons(&TileData::new(&grid, &polygons), TileCoord::new(0, 0), &mut scratch);
    assert!(!tile.unwrap().is_empty());

    let hull =
        Hull::build(&HullData::new(&level.vertices[..8]), &mut for_navmesh[..], &mut scratch)
            .unwrap();
    let sweep =
        Sweep::new(Convex::hull([0.0, 0.1, 0.0], &hull).unwrap(), [0.0, -1.0, 0.0], 9.0).unwrap();
    let mut mover = Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), sample::PATH[0]).unwrap();
    assert!(
        scene.sweep_block(&sweep, &Query::new().depth(true)).is_some_and(|hit| hit.depth > 0.0)
    );
    assert!(mover.advance(&scene, &Query::new(), [1.0, -1.0, 0.0]).unwrap().ground.is_some());
    assert!(mover.try_set_height(&scene, &Query::new(), 1.9).unwrap());
    let mut touches = HitBuffer::new([Hit::EMPTY; 4]);
    mover.advance_with_touches(&scene, &Query::new(), [0.1, -0.1, 0.0], &mut touches).unwrap();
    assert!(!touches.touches().is_empty());

    let size = StreamerSize::new(32, 1).with_generated_links(32);
    let foci = [Focus::over(scene.bounds())];
    let (for_streamer, for_baker) = scratch.split_at_mut(size.storage_bytes());
    let mut settings = BakeSettings::default();
    settings.max_drop = 4.0;
    let baker = Baker::new(&settings, for_baker).unwrap();
    let room = NavMeshSize::new(32, 99_999).with_links(64);
    let mut navmesh = NavMesh::new(baker.grid(), &room, &mut for_navmesh[..]).unwrap();
    let mut streamer = Streamer::new(baker, &size, for_streamer).unwrap();
    streamer.add_obstacle(Obstacle::cylinder(Vec3::ZERO, 1.0, 1.0)).unwrap();
    while !streamer.step(&mut navmesh, &scene, &foci, 9999).unwrap().is_settled {}
    navmesh.tiles().for_each(|tile| tile.validate().unwrap());
    assert!(navmesh.links().count() > 0);
    let saved = streamer.save(&navmesh, &mut for_save[..]).unwrap();
    let guided = saved.write_with_guide(&mut for_guided_set[..], &mut for_guide).unwrap();
    let mut unused = &mut for_live[..];
    let size = LiveSize::new(4, 2).with_scratch_bytes(99_996).with_portal_table().with_guide();
    let (mut navmesh, mut streamer) =
        guided.into_live(&size, |bytes| unused.split_off_mut(..bytes).unwrap()).unwrap();
    streamer.add_obstacle(Obstacle::cylinder([34.0, 0.0, 1.0], 0.5, 1.0)).unwrap();
    while !streamer.step(&mut navmesh, &scene, &foci, 9999).unwrap().is_settled {}
    assert_eq!(navmesh.update_guide(u32::MAX, &mut for_guide), Ok(true));
    let mut points = [Vec3::ZERO; 32];
    let mut lines = LineCount(0);
    let path = navmesh
        .find_path(
            &PathQuery::new(sample::PATH[0], sample::PATH[1]).thorough(),
            &mut scratch,
            &mut points,
        )
        .unwrap();
    let (for_follower, for_search) = scratch.split_at_mut(Corridor::storage_bytes(64));
    let mut follower = PathFollower::new(for_follower).unwrap();
    for _ in 0..20 {
        let query = PathQuery::new(mover.position(), sample::PATH[1]);
        let heading = follower.steer(&navmesh.navigator(), &query, for_search).unwrap();
        mover.advance(&scene, &Query::new(), heading.step(0.2)).unwrap();
    }
    assert_eq!(follower.corridor().status(), Some(PathStatus::Complete));
    let mut crowd =
        Crowd::new(navmesh.grid(), &CrowdSize::new(10, 99_996), &mut for_crowd[..]).unwrap();
    for _ in 0..10 {
        let agent = crowd.add(sample::PATH[0], &CrowdAgentSettings::new(0.6, 3.5, 8.0)).unwrap();
        crowd.send_to(agent, sample::PATH[1]).unwrap();
    }
    crowd.step(&navmesh, 30.0, u32::MAX).unwrap();
    assert_eq!(crowd.events().count(), 10);
    draw::immediately(&draw::CrowdView::new(&crowd), &mut lines).unwrap();
    draw::immediately(&draw::GuideView::new(&navmesh), &mut lines).unwrap();
    let mut frame = draw::Frame::<OneViewFrame<'_>>::new();
    let timeline = (
        draw::Clip::still(1.0, [draw::NavMeshView::new(&navmesh)]),
        draw::Clip::still(1.0, [draw::Boxes::at_depth(3).of_shapes(&scene)]),
        draw::Clip::new(1.0, |_| [draw::PathView::new(path.points, navmesh.grid())]),
    );
    frame.evaluate(&timeline, 0.5).unwrap();
    draw::immediately(&frame, &mut lines).unwrap();
    let mut outputs = draw::Outputs::new(&draw::OutputsSize::of(&frame), &mut scratch[..]).unwrap();
    outputs.update(&frame).unwrap();
    assert_eq!(outputs.changes().count(), outputs.len());

    assert_eq!(ALLOCATIONS.get(), with_buffers);
    assert!(path.status == PathStatus::Complete && hits.overflow() && lines.0 > 100);
}
