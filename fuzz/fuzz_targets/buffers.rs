//! Every buffer, at any size, gives either the answer that an ample buffer gives, or an error or a
//! flag that says it was too small.
#![no_main]

use std::fmt::Debug;

use trailcast::{
    AreaFilter, BakeSettings, Baker, Error, Focus, HeightfieldData, Hit, HitBuffer, Hull, HullData,
    Mesh, MeshData, NavMesh, NavMeshSize, Obstacle, PathQuery, PathStatus, Query, Scene, SceneSize,
    Shape, Split, Streamer, StreamerSize, Tile, TileCoord, TileSet, Triangle, Vec3,
    draw::{Extract, NavMeshView, Outputs, OutputsSize, SceneView},
};
use trailcast_fuzz::{FuzzInput, dirty_buffer, generate, run_nav_queries};
use trailcast_std::navmesh::load_all;

const HALF_EXTENT: f32 = 3.2;
const AMPLE_BYTES: usize = 1 << 18;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (sizes, rest) = bytes.split_at(bytes.len().min(64));
    let input = &mut FuzzInput(sizes);
    let geometry_input = &mut FuzzInput(rest);
    let mut settings = generate::settings(geometry_input);
    settings.tile_cells = 16;
    let triangles = generate::triangles(geometry_input, 12, HALF_EXTENT);
    match input.below(4) {
        0 => check_builds(&triangles, input),
        1 => check_scene(&triangles, input),
        2 => check_navigation(&triangles, &settings, input),
        _ => check_streaming(&triangles, &settings, input),
    }
});

/// Calls `run` with `enough` bytes, and then with at most that many. The second call must give the
/// same result, or `Error::Full` with truthful sizes.
fn check_smaller_buffer<T: PartialEq + Debug>(
    input: &mut FuzzInput<'_>,
    enough: usize,
    mut run: impl FnMut(Vec<u8>) -> Result<T, Error>,
) {
    let expected = run(vec![0; enough]);
    let size = input.size_up_to(enough);
    assert!(!matches!(expected, Err(Error::Full { .. })), "{expected:?}");
    match run(dirty_buffer(size)) {
        Err(Error::Full { had, needed, .. }) => {
            assert!(had <= size && had < needed && size < enough)
        }
        found => assert_eq!(found, expected),
    }
}

fn check_builds(triangles: &[Triangle], input: &mut FuzzInput<'_>) {
    let level = generate::level(triangles);
    let data = MeshData::new(&level.vertices, &level.objects[0].triangles).compact(input.boolean());
    let data = data.with_split(input.pick(&[Split::SurfaceArea, Split::Center, Split::Average]));
    let data = data.with_leaf_size(1 + input.below(8)).with_max_depth(2 + input.below(18));
    let storage = data.storage_bytes();
    let scratch = data.scratch_bytes();
    let build = |storage: Vec<u8>, mut scratch: Vec<u8>| {
        Ok(Mesh::build(&data, storage, &mut scratch)?.as_bytes().to_vec())
    };
    check_smaller_buffer(input, storage, |bytes| build(bytes, dirty_buffer(scratch)));
    check_smaller_buffer(input, scratch, |bytes| build(dirty_buffer(storage), bytes));

    let data = HullData::new(&level.vertices);
    let storage = data.storage_bytes();
    let scratch = data.scratch_bytes();
    let build = |storage: Vec<u8>, mut scratch: Vec<u8>| {
        Ok(Hull::build(&data, storage, &mut scratch)?.as_bytes().to_vec())
    };
    check_smaller_buffer(input, storage, |bytes| build(bytes, dirty_buffer(scratch)));
    check_smaller_buffer(input, scratch, |bytes| build(dirty_buffer(storage), bytes));

    let data =
        HeightfieldData::new(level.vertices.as_flattened(), input.pick(&[3, 9, 2, 6]), [0.5; 2]);
    check_smaller_buffer(input, data.storage_bytes(), |bytes| {
        Ok(Mesh::heightfield(&data, bytes)?.as_bytes().to_vec())
    });
}

fn check_scene(triangles: &[Triangle], input: &mut FuzzInput<'_>) {
    let meshes: Vec<_> =
        triangles.chunks(7).map(|part| generate::level(part).mesh().expect("a mesh")).collect();
    let bytes = meshes.iter().map(|mesh| mesh.as_bytes().len() + 64).sum();
    let size = SceneSize::new(
        input.size_up_to(meshes.len()),
        input.size_up_to(meshes.len()),
        input.size_up_to(bytes),
    );
    check_smaller_buffer(input, size.storage_bytes(), |bytes| {
        Scene::new(&size, bytes).map(|scene| scene.usage())
    });
    let mut scene = Scene::new(&size, dirty_buffer(size.storage_bytes())).expect("room");
    for (id, mesh) in (0..).zip(&meshes) {
        let before = scene.shapes().count();
        match scene.add_mesh(mesh).and_then(|mesh| scene.add_shape(&Shape::new(id, mesh))) {
            Ok(_) => assert_eq!(scene.shapes().count(), before + 1),
            Err(error) => {
                assert!(matches!(error, Error::Full { .. }) && scene.shapes().count() == before)
            }
        }
    }
    assert_eq!(scene.validate(), Ok(()));
    check_outputs(&SceneView::new(&scene), input);

    let capacity = input.below(4);
    let query = Query::new().no_block(true).every_crossing(true);
    generate::with_cast(input, (Vec3::ZERO, HALF_EXTENT), |cast| {
        let [mut few, mut all] =
            [capacity, triangles.len()].map(|slots| HitBuffer::new(vec![Hit::EMPTY; slots]));
        [&mut few, &mut all].into_iter().for_each(|hits| scene.gather(cast, &query, hits));
        assert_eq!(few.touches(), &all.touches()[..capacity.min(all.touches().len())]);
        assert_eq!(few.overflow(), all.touches().len() > capacity);
    });
}

fn check_outputs(subject: &impl Extract, input: &mut FuzzInput<'_>) {
    let whole = OutputsSize::of(subject);
    let size = OutputsSize::new(
        input.size_up_to(whole.outputs()),
        input.size_up_to(whole.geometry_bytes()),
    );
    let mut outputs = Outputs::new(&size, dirty_buffer(size.storage_bytes())).expect("room");
    assert_eq!(outputs.update(subject).is_ok(), outputs.len() == whole.outputs());
    assert_eq!(outputs.needed(), whole);
}

fn check_navigation(triangles: &[Triangle], settings: &BakeSettings, input: &mut FuzzInput<'_>) {
    let mut baker = Baker::new(settings, dirty_buffer(AMPLE_BYTES)).expect("sound settings");
    let coords = [0, 1, 2, 3].map(|index| TileCoord::new(index / 2, index % 2));
    let stored =
        coords.iter().map(|&coord| Some(baker.bake(coord, triangles).ok()?.as_bytes().to_vec()));
    let Some(stored) = stored.collect::<Option<Vec<_>>>() else { return };
    let coord = input.pick(&coords);
    check_smaller_buffer(input, baker.scratch_usage().high_water, |scratch| {
        Ok(Baker::new(settings, scratch)?
            .bake(coord, triangles)
            .map_err(|error| error.cause)?
            .as_bytes()
            .to_vec())
    });

    let tiles: Vec<Tile<'_>> =
        stored.iter().map(|bytes| Tile::from_bytes(bytes).expect("a tile")).collect();
    let write = |bytes| TileSet::write(baker.grid(), &tiles, &[], bytes);
    let len = TileSet::storage_bytes(&tiles, &[]);
    check_smaller_buffer(input, len, |bytes| Ok(write(bytes)?.as_bytes().to_vec()));
    let navmesh = load_all(write(dirty_buffer(len)).expect("room")).expect("room");
    check_outputs(&NavMeshView::new(&navmesh), input);

    let ends @ [from, to] = [input.point(HALF_EXTENT), input.point(HALF_EXTENT)];
    let find = |nodes: usize, points: usize| {
        let mut scratch = dirty_buffer(PathQuery::scratch_bytes(nodes));
        let mut points = vec![Vec3::ZERO; points];
        let path = navmesh.find_path(
            &PathQuery::new(from, to).snap_within([9.0; 3]),
            &mut scratch,
            &mut points,
        );
        path.map(|path| (path.status, path.points.to_vec(), path.route_status, path.points_needed))
            .expect("a sound query")
    };
    let found = find(1 + input.below(40), input.below(8));
    let expected = find(4096, 999);
    let is_flagged = matches!(found.0, PathStatus::OutOfNodes | PathStatus::OutputFull);
    assert!(is_flagged || found.0 == expected.0 && found.1.last() == expected.1.last());
    assert_eq!(found.0 == PathStatus::OutputFull, found.3 > found.1.len());
    assert!(found.2 == PathStatus::OutOfNodes || found.2 == expected.0);
    let _ = run_nav_queries(&navmesh, &AreaFilter::new(), ends, input.below(12));
}

/// However small its buffers, a streamer settles or fails, and leaves only valid tiles.
fn check_streaming(triangles: &[Triangle], settings: &BakeSettings, input: &mut FuzzInput<'_>) {
    let size = NavMeshSize::new(input.size_up_to(4), input.size_up_to(1 << 13))
        .with_islands(input.size_up_to(64));
    let baker =
        Baker::new(settings, dirty_buffer(input.size_up_to(1 << 15))).expect("sound settings");
    let Ok(mut navmesh) = NavMesh::new(baker.grid(), &size, dirty_buffer(size.storage_bytes()))
    else {
        return;
    };
    let size = StreamerSize::new(input.size_up_to(4), input.below(3));
    let Ok(mut streamer) = Streamer::new(baker, &size, dirty_buffer(size.storage_bytes())) else {
        return;
    };
    for _ in 0..3 {
        let added = streamer.add_obstacle(Obstacle::cylinder(
            input.point(HALF_EXTENT),
            input.up_to(1.0),
            2.0,
        ));
        assert!(matches!(added, Ok(_) | Err(Error::Full { .. })));
        let foci = [Focus::new(input.point(0.5 * HALF_EXTENT), input.up_to(0.5 * HALF_EXTENT))];
        let mut steps = (0..10_000).map(|_| streamer.step(&mut navmesh, triangles, &foci, 5000));
        assert!(steps.any(|step| step.ok().is_none_or(|progress| progress.is_settled)));
        navmesh.tiles().for_each(|tile| tile.validate().expect("a valid tile"));
    }
}
