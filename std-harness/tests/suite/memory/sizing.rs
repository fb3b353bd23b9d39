//! The sizing functions: their results suffice, work in constants, and are zero when impossible.

use crate::support::SLACK;
use trailcast::{
    Aligned, BakeSettings, Baker, Error, Focus, HeightfieldData, Hull, HullData, Limit, Mesh,
    MeshData, NavMesh, NavMeshSize, PathQuery, PathStatus, Scene, SceneSize, Streamer,
    StreamerSize, Vec3,
};
use trailcast_harness::level::sample;
use trailcast_std::navmesh::load_all;

use crate::support::{flat_level::FlatLevel, *};

#[test]
fn a_navmeshs_own_sizes_never_run_out() {
    for mut flat in seeds(9).map(FlatLevel::new) {
        let listed: Vec<_> = flat.navmesh.polygons().map(|(reference, _)| reference).collect();
        assert_eq!(listed, all_polygons(&flat.navmesh));
        let mut scratch = vec![0xa5; flat.navmesh.search_scratch_bytes()];
        let mut points = vec![Vec3::ZERO; flat.navmesh.most_points()];
        for _ in 0..100 {
            let query = PathQuery::new(flat.point(), flat.point()).or_nearest();
            let status = flat.navmesh.find_path(&query, &mut scratch, &mut points).unwrap().status;
            assert!(matches!(status, PathStatus::Complete | PathStatus::Unreachable));
        }
    }
    let empty = load_all(bake(&[], &person_settings())).unwrap();
    let query = PathQuery::new([0.0; 3], [1.0; 3]);
    let mut scratch = vec![0; empty.search_scratch_bytes()];
    assert_eq!(
        empty.find_path(&query, &mut scratch, &mut []).unwrap().status,
        PathStatus::StartOffMesh
    );
}

#[test]
fn the_estimate_of_a_tiles_bytes_holds_the_sample_level() {
    let mesh = sample::level().mesh().unwrap();
    for cells in [16, 32, 64] {
        let mut settings = person_settings();
        settings.tile_cells = cells;
        let set = bake_within(&mesh, &mesh.bounds(), &settings);
        let estimate = set.coords().len() * settings.tile_bytes(1);
        assert!((estimate / 8..estimate).contains(&set.as_bytes().len()), "{cells}: {estimate}");
    }
}

#[test]
fn a_size_that_nothing_can_meet_is_zero_and_its_constructor_says_why() {
    let limit =
        |size: SceneSize| (size.storage_bytes(), Scene::new(&size, Vec::new()).unwrap_err());
    assert_eq!(limit(SceneSize::new(usize::MAX, 0, 0)), (0, Error::Limit(Limit::SceneSlots)));
    assert!(matches!(limit(SceneSize::new(1, 1, usize::MAX)), (0, Error::Full { had: 0, .. })));
    assert_eq!(NavMeshSize::new(1, 0).with_tags(usize::MAX).storage_bytes(), 0);
    assert_eq!(StreamerSize::new(1, usize::MAX).storage_bytes(), 0);
    for cell_size in [0.0, 1e-30, f32::NAN] {
        let mut settings = person_settings();
        settings.cell_size = Some(cell_size);
        assert!(Baker::new(&settings, vec![0; settings.scratch_bytes(1)]).is_err());
    }
}

#[test]
fn constants_size_arrays_of_different_lengths_for_a_mesh_a_hull_and_a_streamer() {
    const FIELD: HeightfieldData<'_> = HeightfieldData::new(&[0.0; 81], 9, [2.0; 2]);
    const HULL: HullData<'_> =
        HullData::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    const MESH: MeshData<'_> = MeshData::new(&[[0.0; 3]], &[[0; 3]; 20]);
    const SETTINGS: BakeSettings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    const TILES: usize = Focus::most_tiles(5.0, SETTINGS.tile_size());
    const STREAMER_SIZE: StreamerSize = StreamerSize::new(TILES, 0);
    const NAVMESH_SIZE: NavMeshSize = NavMeshSize::new(TILES, TILES * SETTINGS.tile_bytes(1));

    Hull::build(
        &HULL,
        Aligned([0; HULL.storage_bytes()]),
        &mut Aligned([0; HULL.scratch_bytes()]).0,
    )
    .unwrap();
    Mesh::build(
        &MESH,
        Aligned([0; MESH.storage_bytes()]),
        &mut Aligned([0; MESH.scratch_bytes()]).0,
    )
    .unwrap();
    let field = Mesh::heightfield(&FIELD, Aligned([0; FIELD.storage_bytes()])).unwrap();
    assert_eq!(field.as_bytes().len() + SLACK, FIELD.storage_bytes());

    let baker = Baker::new(&SETTINGS, Aligned([0; SETTINGS.scratch_bytes(1)])).unwrap();
    let mut navmesh =
        NavMesh::new(baker.grid(), &NAVMESH_SIZE, Aligned([0; NAVMESH_SIZE.storage_bytes()]))
            .unwrap();
    let mut streamer =
        Streamer::new(baker, &STREAMER_SIZE, Aligned([0; STREAMER_SIZE.storage_bytes()])).unwrap();
    while !streamer
        .step(&mut navmesh, &field, &[Focus::new([8.0; 3], 5.0)], 9999)
        .unwrap()
        .is_settled
    {}

    let moved = Box::new(navmesh.clone());
    let (baker, _) = streamer.into_parts();
    assert!(moved.nearest([8.0, 0.0, 8.0], [0.1; 3]).unwrap().is_some() && moved.has_islands());
    assert!(NAVMESH_SIZE.search_scratch_bytes() >= moved.search_scratch_bytes());
    assert_eq!(baker.into_scratch().len(), SETTINGS.scratch_bytes(1));
}

#[test]
fn a_navmesh_fits_in_the_storage_that_version_0_1_gave_for_it() {
    let sizes = [
        (0, 0, 0, 128),
        (0, 1, 0, 304),
        (1, 0, 1, 216),
        (1, 1, 1, 392),
        (12, 1, 123, 1804),
        (500, 0, 9000, 78128),
        (3, 2000, 50, 352580),
    ];
    for (tiles, links, polygons, released) in sizes {
        let size = NavMeshSize::new(tiles, 0).with_links(links).with_islands(polygons);
        let grid = BakeSettings::default().grid().unwrap();
        assert!(NavMesh::new(&grid, &size, vec![0; released]).is_ok(), "{size:?}");
    }
}

/// It is enough that this compiles: programs mix storage of different lifetimes.
#[test]
fn a_longer_borrow_stands_in_for_a_shorter_one() {
    type Borrowers<'a> = (
        Mesh<&'a [u8]>,
        trailcast::Scene<&'a mut [u8], &'a [u8]>,
        NavMesh<&'a mut [u8], &'a [u8]>,
        trailcast::Streamer<&'a mut [u8]>,
        trailcast::Crowd<&'a mut [u8]>,
    );
    fn shorten<'a>(long: Option<Borrowers<'static>>) -> Option<Borrowers<'a>> {
        long
    }
    assert!(shorten(None).is_none());
}
