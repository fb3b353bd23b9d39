//! Sizes that nobody has to guess, and storage that is owned, moved and given back.

use fastrand::Rng;
use trailcast::*;
use trailcast_harness::{level::sample, navmesh::load_all};

use crate::support::{living::*, yard::Yard, *};

#[test]
fn a_whole_bake_grows_its_buffers_and_gives_the_bytes_of_one_tile_by_tile() {
    let tower: Vec<_> = (0..9_u8)
        .flat_map(|storey| floor([0.0, 9.0], 3.0 * f32::from(storey), [0.0, 9.0]))
        .collect();
    let levels = seeds(6).map(|seed| random::level(&mut Rng::with_seed(seed)));
    let mut most_scratch = 0;
    for triangles in levels.chain([tower, Vec::new()]) {
        let bounds = bounds(&triangles);
        let mut scratch = Vec::new();
        for storage in [Vec::new(), vec![0xa5; 101], vec![0xa5; 1 << 20]] {
            let whole = TileSet::bake(&person(), &triangles[..], &bounds, storage, &mut scratch);
            assert_eq!(whole.unwrap().as_bytes(), bake(&triangles, &person()).as_bytes());
        }
        most_scratch = most_scratch.max(scratch.len());
    }
    assert!(most_scratch > person().scratch_bytes(1));
}

#[test]
fn a_whole_bake_takes_its_bounds_as_one_tile_and_refuses_what_it_would_lose() {
    let whole = |triangles: &[Triangle], settings: &BakeSettings| {
        TileSet::bake(settings, triangles, &bounds(triangles), Vec::new(), &mut Vec::new())
    };
    let ground = floor([-9.0, 30.0], 0.0, [1.0, 20.0]);
    let mut one_tile = person();
    one_tile.tile_cells = 0;
    assert_eq!(
        whole(&ground, &one_tile).unwrap().as_bytes(),
        bake(&ground, &untiled(&ground, person())).as_bytes()
    );

    let fault = |x: [f32; 2], z: [f32; 2]| whole(&floor(x, 0.0, z), &person()).unwrap_err().cause;
    assert_eq!(fault([1e7, 1e7 + 9.0], [0.0, 9.0]), Error::Limit(Limit::GridReach));
    assert_eq!(fault([0.0, 1e4], [0.0, 1e4]), Error::Limit(Limit::NavMeshTiles));
    let nowhere = Aabb::new([0.0; 3], [9.0, f32::NAN, 9.0]);
    assert!(TileSet::bake(&person(), &ground[..], &nowhere, Vec::new(), &mut Vec::new()).is_err());
    let unsound = whole(&ground, &BakeSettings::for_agent(-1.0, 2.0, 0.5)).unwrap_err();
    assert!(matches!(unsound, BakeError { tile: None, cause: Error::Invalid { .. }, .. }));
}

#[test]
fn a_navmeshs_own_sizes_never_run_out() {
    for mut yard in seeds(9).map(Yard::new) {
        let listed: Vec<_> = yard.navmesh.polygons().map(|(reference, _)| reference).collect();
        assert_eq!(listed, all_polygons(&yard.navmesh));
        let mut scratch = vec![0xa5; yard.navmesh.search_scratch_bytes()];
        let mut points = vec![Vec3::ZERO; yard.navmesh.most_points()];
        for _ in 0..100 {
            let query = PathQuery::new(yard.point(), yard.point()).or_nearest();
            let status = yard.navmesh.find_path(&query, &mut scratch, &mut points).unwrap().status;
            assert!(matches!(status, PathStatus::Complete | PathStatus::Unreachable));
        }
    }
    let empty = load_all(bake(&[], &person())).unwrap();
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
        let mut settings = person();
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
        let mut settings = person();
        settings.cell_size = Some(cell_size);
        assert!(Baker::new(&settings, vec![0; settings.scratch_bytes(1)]).is_err());
    }
}

#[test]
fn constants_size_arrays_of_different_lengths_for_a_mesh_a_hull_and_a_streamer() {
    const FIELD: HeightfieldData<'_> = HeightfieldData::new(&[0.0; 81], 9, [2.0; 2]);
    const SHARD: HullData<'_> =
        HullData::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    const LEAF: MeshData<'_> = MeshData::new(&[[0.0; 3]], &[[0; 3]; 20]);
    const SETTINGS: BakeSettings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    const TILES: usize = Focus::most_tiles(5.0, SETTINGS.tile_size());
    const ROSTER: StreamerSize = StreamerSize::new(TILES, 0);
    const ROOM: NavMeshSize = NavMeshSize::new(TILES, TILES * SETTINGS.tile_bytes(1));

    Hull::build(
        &SHARD,
        Aligned([0; SHARD.storage_bytes()]),
        &mut Aligned([0; SHARD.scratch_bytes()]).0,
    )
    .unwrap();
    Mesh::build(
        &LEAF,
        Aligned([0; LEAF.storage_bytes()]),
        &mut Aligned([0; LEAF.scratch_bytes()]).0,
    )
    .unwrap();
    let field = Mesh::heightfield(&FIELD, Aligned([0; FIELD.storage_bytes()])).unwrap();
    assert_eq!(field.as_bytes().len(), FIELD.storage_bytes());

    let baker = Baker::new(&SETTINGS, Aligned([0; SETTINGS.scratch_bytes(1)])).unwrap();
    let mut navmesh =
        NavMesh::new(baker.grid(), &ROOM, Aligned([0; ROOM.storage_bytes()])).unwrap();
    let mut streamer = Streamer::new(baker, &ROSTER, Aligned([0; ROSTER.storage_bytes()])).unwrap();
    while !streamer
        .step(&mut navmesh, &field, &[Focus::new([8.0; 3], 5.0)], 9999)
        .unwrap()
        .is_settled
    {}

    let moved = Box::new(navmesh.clone());
    let (baker, _) = streamer.into_parts();
    assert!(moved.nearest([8.0, 0.0, 8.0], [0.1; 3]).unwrap().is_some() && moved.has_islands());
    assert!(ROOM.search_scratch_bytes() >= moved.search_scratch_bytes());
    assert_eq!(baker.into_scratch().len(), SETTINGS.scratch_bytes(1));
}

#[test]
fn stored_tiles_have_room_to_be_baked_again_round_an_obstacle() {
    let scene = plaza();
    let focus = Focus::new([30.0, 0.0, 30.0], 7.0);
    let set = bake_within(&scene, &scene.bounds(), &person());
    let size = NavMeshSize::of(&set).and_tiles(0, 4 * person().tile_bytes(1));
    let navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    let mut living = Living { navmesh, streamer: streamer(&person(), 16, 1), foci: vec![focus] };
    living.streamer.add_obstacle(post(32.0, 32.0, 1.0)).unwrap();
    assert_eq!(living.settle(&scene), 4);
    assert!(height(&living.navmesh, [32.0, 0.0, 32.0]).is_none() && living.navmesh.has_islands());
}

#[test]
fn a_streamer_asks_for_no_geometry_beyond_its_reach() {
    struct Fenced(Scene<Vec<u8>>, Aabb);

    impl Source for Fenced {
        fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
            assert!(self.1.contains(bounds), "{bounds:?} isn't in {:?}", self.1);
            self.0.pull(bounds, cursor, chunk)
        }
    }

    let mut living = Living::new(&person(), 99, 0, Focus::new([0.0; 3], 0.0));
    for x in [20.0, 23.0, 27.0, 45.0] {
        living.foci = vec![Focus::new([x, 0.0, 30.0], 7.0)];
        let reach = living.streamer.reach(&living.foci[0]);
        living.streamer.invalidate(&plaza().bounds());
        assert!(living.settle(&Fenced(plaza(), reach)) >= 9);
        assert!(reach.size().x < 14.0 + 4.0 * 6.4 + 2.0);
    }
}
