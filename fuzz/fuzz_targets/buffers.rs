//! Every buffer, at any size: either the answer that ample room gives, or a clear sign that it was
//! too small.
#![no_main]

use std::fmt::Debug;

use trailcast::{
    BakeSettings, Baker, Error, Focus, HeightfieldData, Hit, HitBuffer, Hull, HullData, Mesh,
    MeshData, NavMesh, NavMeshSize, Obstacle, PathQuery, PathStatus, Query, Scene, SceneSize,
    Shape, Split, Streamer, StreamerSize, Tile, TileCoord, TileSet, Triangle, Vec3,
    draw::{Extract, NavMeshView, Outputs, OutputsSize, SceneView},
};
use trailcast_fuzz::{Dice, roam, rubbish, world};
use trailcast_harness::navmesh::load_all;

const REACH: f32 = 3.2;
const AMPLE: usize = 1 << 18;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (sizes, rest) = bytes.split_at(bytes.len().min(64));
    let dice = &mut Dice(sizes);
    let world = &mut Dice(rest);
    let mut settings = world::settings(world);
    settings.tile_cells = 16;
    let triangles = world::triangles(world, 12, REACH);
    match dice.below(4) {
        0 => builds(&triangles, dice),
        1 => scenes(&triangles, dice),
        2 => navigation(&triangles, &settings, dice),
        _ => streaming(&triangles, &settings, dice),
    }
});

/// Runs with `enough` bytes, and then with some number up to that.
fn squeeze<T: PartialEq + Debug>(
    dice: &mut Dice<'_>,
    enough: usize,
    mut run: impl FnMut(Vec<u8>) -> Result<T, Error>,
) {
    let expected = run(vec![0; enough]);
    let size = dice.size(enough);
    assert!(!matches!(expected, Err(Error::Full { .. })), "{expected:?}");
    match run(rubbish(size)) {
        Err(Error::Full { had, needed, .. }) => {
            assert!(had <= size && had < needed && size < enough)
        }
        found => assert_eq!(found, expected),
    }
}

fn builds(triangles: &[Triangle], dice: &mut Dice<'_>) {
    let level = world::level(triangles);
    let data = MeshData::new(&level.vertices, &level.objects[0].triangles).compact(dice.flip());
    let data = data.with_split(dice.pick(&[Split::SurfaceArea, Split::Center, Split::Average]));
    let data = data.with_leaf_size(1 + dice.below(8)).with_max_depth(2 + dice.below(18));
    let storage = data.storage_bytes();
    let scratch = data.scratch_bytes();
    let build = |storage: Vec<u8>, mut scratch: Vec<u8>| {
        Ok(Mesh::build(&data, storage, &mut scratch)?.as_bytes().to_vec())
    };
    squeeze(dice, storage, |bytes| build(bytes, rubbish(scratch)));
    squeeze(dice, scratch, |bytes| build(rubbish(storage), bytes));

    let data = HullData::new(&level.vertices);
    let storage = data.storage_bytes();
    let scratch = data.scratch_bytes();
    let build = |storage: Vec<u8>, mut scratch: Vec<u8>| {
        Ok(Hull::build(&data, storage, &mut scratch)?.as_bytes().to_vec())
    };
    squeeze(dice, storage, |bytes| build(bytes, rubbish(scratch)));
    squeeze(dice, scratch, |bytes| build(rubbish(storage), bytes));

    let data =
        HeightfieldData::new(level.vertices.as_flattened(), dice.pick(&[3, 9, 2, 6]), [0.5; 2]);
    squeeze(dice, data.storage_bytes(), |bytes| {
        Ok(Mesh::heightfield(&data, bytes)?.as_bytes().to_vec())
    });
}

fn scenes(triangles: &[Triangle], dice: &mut Dice<'_>) {
    let meshes: Vec<_> =
        triangles.chunks(7).map(|part| world::level(part).mesh().expect("a mesh")).collect();
    let bytes = meshes.iter().map(|mesh| mesh.as_bytes().len() + 64).sum();
    let size = SceneSize::new(dice.size(meshes.len()), dice.size(meshes.len()), dice.size(bytes));
    squeeze(dice, size.storage_bytes(), |bytes| {
        Scene::new(&size, bytes).map(|scene| scene.usage())
    });
    let mut scene = Scene::new(&size, rubbish(size.storage_bytes())).expect("room");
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
    drawing(&SceneView::new(&scene), dice);

    let capacity = dice.below(4);
    let query = Query::new().no_block(true).every_crossing(true);
    world::with_cast(dice, (Vec3::ZERO, REACH), |cast| {
        let [mut few, mut all] =
            [capacity, triangles.len()].map(|slots| HitBuffer::new(vec![Hit::EMPTY; slots]));
        [&mut few, &mut all].into_iter().for_each(|hits| scene.gather(cast, &query, hits));
        assert_eq!(few.touches(), &all.touches()[..capacity.min(all.touches().len())]);
        assert_eq!(few.overflow(), all.touches().len() > capacity);
    });
}

fn drawing(subject: &impl Extract, dice: &mut Dice<'_>) {
    let whole = OutputsSize::of(subject);
    let size = OutputsSize::new(dice.size(whole.outputs()), dice.size(whole.geometry_bytes()));
    let mut outputs = Outputs::new(&size, rubbish(size.storage_bytes())).expect("room");
    assert_eq!(outputs.update(subject).is_ok(), outputs.len() == whole.outputs());
    assert_eq!(outputs.needed(), whole);
}

fn navigation(triangles: &[Triangle], settings: &BakeSettings, dice: &mut Dice<'_>) {
    let mut baker = Baker::new(settings, rubbish(AMPLE)).expect("sound settings");
    let coords = [0, 1, 2, 3].map(|index| TileCoord::new(index / 2, index % 2));
    let stored =
        coords.iter().map(|&coord| Some(baker.bake(coord, triangles).ok()?.as_bytes().to_vec()));
    let Some(stored) = stored.collect::<Option<Vec<_>>>() else { return };
    let coord = dice.pick(&coords);
    squeeze(dice, baker.scratch_usage().high_water, |scratch| {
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
    squeeze(dice, len, |bytes| Ok(write(bytes)?.as_bytes().to_vec()));
    let navmesh = write(rubbish(len)).and_then(load_all).expect("room");
    drawing(&NavMeshView::new(&navmesh), dice);

    let ends @ [from, to] = [dice.point(REACH), dice.point(REACH)];
    let find = |nodes: usize, points: usize| {
        let mut scratch = rubbish(PathQuery::scratch_bytes(nodes));
        let mut points = vec![Vec3::ZERO; points];
        let path = navmesh.find_path(
            &PathQuery::new(from, to).snap_within([9.0; 3]),
            &mut scratch,
            &mut points,
        );
        path.map(|path| (path.status, path.points.to_vec())).expect("a sound query")
    };
    let found = find(1 + dice.below(40), dice.below(8));
    let expected = find(4096, 999);
    let is_flagged = matches!(found.0, PathStatus::OutOfNodes | PathStatus::OutputFull);
    assert!(is_flagged || found.0 == expected.0 && found.1.last() == expected.1.last());
    let _ = roam(&navmesh, ends, dice.below(12));
}

/// However little room it has, a streamer settles or fails, and leaves only sound tiles.
fn streaming(triangles: &[Triangle], settings: &BakeSettings, dice: &mut Dice<'_>) {
    let size = NavMeshSize::new(dice.size(4), dice.size(1 << 13)).with_islands(dice.size(64));
    let baker = Baker::new(settings, rubbish(dice.size(1 << 15))).expect("sound settings");
    let Ok(mut navmesh) = NavMesh::new(baker.grid(), &size, rubbish(size.storage_bytes())) else {
        return;
    };
    let size = StreamerSize::new(dice.size(4), dice.below(3));
    let Ok(mut streamer) = Streamer::new(baker, &size, rubbish(size.storage_bytes())) else {
        return;
    };
    for _ in 0..3 {
        let added =
            streamer.add_obstacle(Obstacle::cylinder(dice.point(REACH), dice.up_to(1.0), 2.0));
        assert!(matches!(added, Ok(_) | Err(Error::Full { .. })));
        let foci = [Focus::new(dice.point(0.5 * REACH), dice.up_to(0.5 * REACH))];
        let mut steps = (0..10_000).map(|_| streamer.step(&mut navmesh, triangles, &foci, 5000));
        assert!(steps.any(|step| step.ok().is_none_or(|progress| progress.is_settled)));
        navmesh.tiles().for_each(|tile| tile.validate().expect("a valid tile"));
    }
}
