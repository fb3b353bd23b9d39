//! A buffer that is too small is named in an error. Any size that suffices gives the same answer.

use std::{collections::BTreeSet, fmt::Debug};

use crate::support::SLACK;
use fastrand::Rng;
use trailcast::{
    BakeSettings, Baker, Buffer, Error, Mesh, MeshData, NavMesh, NavMeshSize, PathQuery,
    PathStatus, Scene, SceneSize, Tile, TileCoord, TileSet, TileSetData, Triangle, Vec3,
};
use trailcast_harness::level::sample;

use crate::support::*;

/// Runs with buffers of sizes up to `enough`, which must suffice. Each run must give the same
/// answer or an error that names `buffer`. Returns the smallest size that sufficed.
#[track_caller]
fn smallest_size<T: PartialEq + Debug>(
    buffer: Buffer,
    enough: usize,
    step: usize,
    mut run: impl FnMut(Vec<u8>) -> Result<T, Error>,
) -> usize {
    let expected = run(vec![0; enough]).unwrap();
    let mut smallest = enough;
    for size in (0..enough).step_by(step).chain([enough - 1]) {
        match run(vec![0xa5; size]) {
            Ok(answer) => {
                assert_eq!(answer, expected, "with {size} bytes");
                smallest = smallest.min(size);
            }
            Err(Error::Full { buffer: named, had, needed }) => {
                assert_eq!((named, had), (buffer, size));
                assert!(
                    size < needed && needed <= enough && size < smallest,
                    "{size} bytes, {needed} needed, {smallest} worked"
                );
            }
            Err(other) => panic!("with {size} bytes: {other}"),
        }
    }
    smallest
}

#[test]
fn a_mesh_builds_in_exactly_the_bytes_that_it_takes() {
    let level = level(&random::soup(&mut Rng::with_seed(60), 201, 5.0, 1.0));
    let data =
        MeshData::new(&level.vertices, &level.objects[0].triangles).with_materials(&[3; 201]);
    let build = |storage, mut scratch: Vec<u8>| {
        Mesh::build(&data, storage, &mut scratch).map(|mesh| mesh.as_bytes().to_vec())
    };
    let storage = data.storage_bytes();
    let scratch = data.scratch_bytes() - SLACK;
    let taken = build(vec![0; storage], vec![0; scratch]).unwrap().len();
    assert_eq!(
        smallest_size(Buffer::MeshStorage, storage, 4, |bytes| build(bytes, vec![0; scratch])),
        taken
    );
    assert_eq!(
        smallest_size(Buffer::MeshScratch, scratch, 97, |bytes| build(vec![0; storage], bytes)),
        scratch
    );
}

#[test]
fn scenes_navmeshes_and_sets_need_exactly_what_their_sizing_functions_say() {
    let size = SceneSize::new(9, 4, 1000);
    assert_eq!(
        smallest_size(Buffer::SceneStorage, size.storage_bytes(), 1, |bytes| Scene::new(
            &size, bytes
        )
        .map(|scene| scene.usage())),
        size.storage_bytes() - SLACK
    );

    let size = NavMeshSize::new(9, 1000);
    let grid = person_settings().grid().unwrap();
    let create = |bytes| NavMesh::new(&grid, &size, bytes).map(|navmesh| navmesh.usage());
    assert_eq!(
        smallest_size(Buffer::NavMeshStorage, size.storage_bytes(), 1, create),
        size.storage_bytes() - SLACK
    );

    let set = bake(&floor([0.0, 9.0], 0.0, [0.0, 9.0]), &person_settings());
    let tiles: Vec<Tile<'_>> = set.tiles().map(Result::unwrap).collect();
    let write =
        |bytes| TileSet::write(&grid, &tiles, &[], bytes).map(|set| set.as_bytes().to_vec());
    let bare = TileSet::storage_bytes(&tiles, &[]);
    assert_eq!(smallest_size(Buffer::TileSet, bare, 1, write), bare - SLACK);

    let settings = person_settings();
    let data = TileSetData::new(&settings, &[] as &[Triangle], &tiles);
    let build = |bytes| TileSet::build(&data, bytes).map(|set| set.as_bytes().to_vec());
    assert_eq!(
        smallest_size(Buffer::TileSet, data.storage_bytes(), 1, build),
        set.as_bytes().len()
    );
}

#[test]
fn the_baker_runs_out_cleanly_in_any_stage_and_its_high_water_mark_suffices() {
    let mut stages = BTreeSet::new();
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let mesh = mesh(&random::level(&mut rng));
        let mut settings = random::settings(&mut rng);
        settings.tile_cells = 16;
        let mut ample = baker(&settings);
        ample.bake(TileCoord::new(0, 0), &mesh).unwrap();
        smallest_size(Buffer::BakeScratch, ample.scratch_usage().high_water, 53, |scratch| {
            let mut baker = Baker::new(&settings, scratch)?;
            let tile = baker
                .bake(TileCoord::new(0, 0), &mesh)
                .inspect_err(|error| _ = stages.insert(error.stage));
            tile.map(|tile| tile.as_bytes().to_vec()).map_err(|error| error.cause)
        });
    }
    assert!(stages.len() >= 6, "{stages:?}");
}

#[test]
fn too_few_nodes_or_points_are_a_status_with_a_partial_path() {
    let navmesh = trailcast_std::navmesh::load_all(bake_within(
        &sample::level().mesh().unwrap(),
        &sample::level().bounds(),
        &BakeSettings::default(),
    ))
    .unwrap();
    let query = PathQuery::new(sample::PATH[0], sample::PATH[1]);
    let whole = find_path(&navmesh, sample::PATH[0], sample::PATH[1]);
    let find = |nodes: usize, points: usize| {
        let mut points = vec![Vec3::ZERO; points];
        let path = navmesh.find_path(
            &query,
            &mut vec![0xa5; PathQuery::scratch_bytes(nodes)],
            &mut points,
        );
        path.map(|path| (path.status, path.points.to_vec(), path.nodes))
    };
    let needed = find(4096, 99).unwrap().2;
    assert_eq!(
        find(needed, whole.points.len()),
        Ok((PathStatus::Complete, whole.points.clone(), needed))
    );
    assert_eq!(
        find(0, 99),
        Err(Error::Full {
            buffer: Buffer::SearchScratch,
            had: 0,
            needed: PathQuery::scratch_bytes(1) - SLACK
        })
    );
    for nodes in 1..needed {
        let (status, points, _) = find(nodes, 99).unwrap();
        assert_eq!((status, points[0]), (PathStatus::OutOfNodes, whole.points[0]));
    }
    for points in 0..whole.points.len() {
        assert_eq!(
            find(needed, points),
            Ok((PathStatus::OutputFull, whole.points[..points].to_vec(), needed))
        );
    }
}

#[test]
fn a_full_navmesh_keeps_the_tiles_that_it_has() {
    let ground = floor([0.0, 19.0], 0.0, [0.0, 6.0]);
    let plain = bake(&ground, &person_settings());
    let holed = bake(
        &[ground, closed_box([3.0, 3.5], [0.0, 3.0], [3.0, 3.5])].concat(),
        &person_settings(),
    );
    let tiles: Vec<Tile<'_>> = plain.tiles().map(Result::unwrap).collect();
    let size = NavMeshSize::new(1, tiles[1].as_bytes().len());
    let mut navmesh = NavMesh::new(plain.grid(), &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.add_tile(&tiles[0]).unwrap();
    let kept = navmesh.nearest([3.2, 0.0, 3.2], [0.0; 3]).unwrap().unwrap();

    let larger = holed.tile(tiles[0].coord()).unwrap().unwrap();
    assert!(matches!(navmesh.add_tile(&larger), Err(Error::Full { buffer: Buffer::TilePool, .. })));
    let mut baker = baker(&person_settings());
    let empty = baker.bake(TileCoord::new(9, 9), &mesh(&[])).unwrap();
    assert_eq!(
        navmesh.add_tile(&empty),
        Err(Error::Full { buffer: Buffer::Tiles, had: 1, needed: 2 })
    );
    assert!(navmesh.polygon(kept.polygon).is_ok());
}

#[test]
fn misaligned_buffers_are_refused() {
    let mut bytes = vec![0; 9999];
    let data = MeshData::new(&[], &[]);
    assert_eq!(Mesh::build(&data, &mut bytes[1..], &mut []).unwrap_err(), Error::Misaligned);
    assert_eq!(
        Scene::new(&SceneSize::new(1, 1, 0), &mut bytes[2..]).unwrap_err(),
        Error::Misaligned
    );
    assert_eq!(Baker::new(&person_settings(), &mut bytes[3..]).unwrap_err(), Error::Misaligned);
    assert_eq!(
        NavMesh::new(&person_settings().grid().unwrap(), &NavMeshSize::new(1, 0), &mut bytes[1..])
            .unwrap_err(),
        Error::Misaligned
    );
}
