//! A level that was baked beforehand stays right when it changes, and rebakes only what changed.

use fastrand::Rng;
use trailcast::{
    Aabb, Area, BakeSettings, Error, Focus, Geometry, Link, MeshData, Motion, NavMeshSize,
    Obstacle, PathStatus, STEP_OVERSHOOT, Scene, SceneSize, Selection, Shape, Tile, TileSet,
    TileSetData, Triangle, Vec3, Volume, WithVolumes,
};
use trailcast_harness::level::sample;
use trailcast_std::{Level, bake::bake as bake_level, level::build_mesh, navmesh::load_all};

use crate::support::{stored_level::*, streaming::*, *};

/// Both ways to make a room's set live.
fn both_ways(room: &Room, set: &TileSet<Vec<u8>>) -> [LiveLevel; 2] {
    [
        LiveLevel::open(set.clone(), 16, room.bounds()),
        LiveLevel::assemble(set.clone(), &room.settings, room.bounds()),
    ]
}

#[test]
fn a_baked_door_stays_shut_when_a_barrel_lands_beside_it() {
    for room in Room::variants(12) {
        let scene = room.scene();
        let door = [room.door()];
        let baked_from = WithVolumes::new(&scene, &door);
        for mut live in both_ways(&room, &room.bake(&baked_from)) {
            live.navmesh.set_flags(DOOR, 0).unwrap();
            assert_eq!(live.settle(&scene), 0);
            for [x, z] in [[8., 1.], [9., 6.5], [11., 1.5]] {
                live.streamer.add_obstacle(room.barrel(x, z)).unwrap();
                assert!((1..=4).contains(&live.settle(&scene)));
                assert_eq!(room.crossing(&live.navmesh), PathStatus::Unreachable);
            }
            live.assert_fresh(&baked_from, &room.bounds(), &room.settings);
            live.navmesh.set_flags(DOOR, 1).unwrap();
            assert_eq!(room.crossing(&live.navmesh), PathStatus::Complete);
        }
    }
}

#[test]
fn a_set_that_is_built_from_single_tiles_is_the_one_that_a_whole_bake_gives() {
    for room in Room::variants(4) {
        let mut triangles = room.triangles();
        let outline = [[3., 0., 3.], [5., 0., 3.], [3., 0., 6.]].map(|point| room.at(point));
        let mut volumes =
            [room.door(), Volume::prism(&outline, -1e6, 1e6), room.barrel(1., 1.).into()];
        let whole = room.bake(&WithVolumes::new(&triangles[..], &volumes));

        triangles.reverse();
        volumes.reverse();
        let mesh = mesh(&triangles);
        let source = WithVolumes::new(&mesh, &volumes);
        let mut baker = baker(&room.settings);
        let coords = whole.grid().tiles_in(&room.bounds()).iter();
        let baked: Vec<_> =
            coords.map(|coord| baker.bake(coord, &source).unwrap().as_bytes().to_vec()).collect();
        let tiles: Vec<_> = baked.iter().rev().map(|it| Tile::from_bytes(it).unwrap()).collect();
        let data = TileSetData::new(&room.settings, &source, &tiles);
        let built = TileSet::build(&data, vec![0xa5; data.storage_bytes()]).unwrap();
        assert!(built.volumes().unwrap().all(|volume| volumes.contains(&volume)));
        assert_eq!(built.volumes().unwrap().count(), 3);
        assert!(built.into_storage().starts_with(whole.as_bytes()));

        for tile in whole.tiles().map(Result::unwrap) {
            let rebaked = baker.bake(tile.coord(), &whole.source(&mesh).unwrap()).unwrap();
            assert!(rebaked.as_bytes() == tile.as_bytes());
        }
    }
}

#[test]
fn the_areas_of_materials_outlive_a_rebake_from_the_bare_mesh() {
    for room in Room::variants(6) {
        let level = level(&[room.triangles(), room.strip()].concat());
        let materials = [[0; 36].as_slice(), &[2; 2]].concat();
        let data = MeshData::new(&level.vertices, &level.objects[0].triangles);
        let mesh = build_mesh(&data.with_materials(&materials)).unwrap();
        let areas = [Area::new(3).unwrap(), Area::GROUND, Area::BLOCKED];
        let painted = Selection::of(&mesh).with_areas(&areas);
        let set = room.bake(&painted);
        assert!(set.area_rules().unwrap().material_areas().eq(areas));
        for mut live in both_ways(&room, &set) {
            assert_eq!(live.settle(&mesh), 0);
            live.streamer.add_obstacle(room.barrel(8., 1.)).unwrap();
            assert!((1..=4).contains(&live.settle(&mesh)));
            assert_eq!(room.crossing(&live.navmesh), PathStatus::Unreachable);
            live.assert_fresh(&painted, &room.bounds(), &room.settings);

            // The lava cools. A table of the source's own replaces the set's.
            let cooled = Selection::of(&mesh).with_areas(&areas[..2]);
            assert!(
                live.settle(&cooled) <= tiles_near(&room.settings, &bounds(&room.strip())).len()
            );
            assert_eq!(room.crossing(&live.navmesh), PathStatus::Complete);
            live.assert_fresh(&cooled, &room.bounds(), &room.settings);
        }
    }
}

#[test]
fn a_source_that_has_the_sets_volumes_can_move_them_and_one_that_has_others_adds_to_them() {
    for room in Room::variants(6) {
        let scene = room.scene();
        let [door, barrel, moved] =
            [room.door(), room.barrel(3., 8.).into(), room.barrel(17., 8.).into()];
        let set = room.bake(&WithVolumes::new(&scene, &[door, barrel]));
        let mut live = LiveLevel::open(set.clone(), 16, room.bounds());
        for (volumes, most_baked) in [(&[barrel, door][..], 0), (&[door, moved], 8), (&[], 10)] {
            let source = WithVolumes::new(&scene, volumes);
            assert!(live.settle(&source) <= most_baked);
            live.assert_fresh(&source, &room.bounds(), &room.settings);
        }
        assert_eq!(live.reloaded(16).settle(&scene), 0);

        let mut live = LiveLevel::open(set, 16, room.bounds());
        assert!((1..=4).contains(&live.settle(&WithVolumes::new(&scene, &[moved]))));
        let all = [door, barrel, moved];
        live.assert_fresh(&WithVolumes::new(&scene, &all), &room.bounds(), &room.settings);
    }
}

#[test]
fn an_edit_from_before_the_first_step_is_seen() {
    for room in Room::variants(10) {
        let mut scene = room.scene();
        let set = room.bake(&scene);
        let crate_ = scene.add_shape(&box_shape(3, &room.doorway())).unwrap();
        let near = tiles_near(&room.settings, &room.doorway()).len();
        for mut live in both_ways(&room, &set) {
            let mut scene = scene.clone();
            assert!((1..=near).contains(&live.settle(&scene)));
            assert_eq!(room.crossing(&live.navmesh), PathStatus::Unreachable);
            scene.remove_shape(crate_).unwrap();
            assert_eq!((live.settle(&scene), live.navmesh.usage().tile_bytes.used), (0, 0));
            assert_eq!(room.crossing(&live.navmesh), PathStatus::Complete);
        }

        // A source with no edit count, and one whose place another takes.
        let open = room.triangles();
        let shut = [open.clone(), box_triangles(&room.doorway())].concat();
        let mut live = LiveLevel::open(room.bake(&mesh(&open)), 16, room.bounds());
        assert!((1..=near).contains(&live.settle(&shut[..])));
        assert_eq!(room.crossing(&live.navmesh), PathStatus::Unreachable);
        assert_eq!((live.settle(&mesh(&shut)), live.settle(&mesh(&open))), (0, 0));
        assert_eq!(room.crossing(&live.navmesh), PathStatus::Complete);
    }
}

#[test]
fn ground_that_is_built_in_the_void_or_taken_away_comes_and_goes() {
    for room in Room::variants(6) {
        let mut scene = room.scene();
        let world = room.cuboid([-30., -1., -30.], [50., 3., 40.]);
        let pier = room.cuboid([20., -1., 2.], [45., 0., 6.]);
        let mut live = LiveLevel::open(room.bake(&scene), 40, world);
        let stored = live.navmesh.usage().tiles.used;
        let to_pier = |live: &LiveLevel| {
            find_path(&live.navmesh, room.at([2., 0., 4.]), room.at([44., 0., 4.]))
        };
        let added = scene.add_shape(&box_shape(3, &pier)).unwrap();
        live.settle(&scene);
        assert_eq!(to_pier(&live).status, PathStatus::Complete);
        live.assert_fresh(&scene, &world, &room.settings);

        // Beyond the foci, the streamer can't say what the void has become.
        live.foci = vec![Focus::over(room.cuboid([1., 0., 1.], [12., 0., 6.]))];
        live.settle(&scene);
        let mut reloaded = live.reloaded(40);
        reloaded.settle(&scene);
        assert_eq!([&live, &reloaded].map(|it| to_pier(it).status), [PathStatus::TileNotLoaded; 2]);

        live.foci = vec![Focus::over(world)];
        scene.remove_shape(added).unwrap();
        assert_eq!((live.settle(&scene), live.navmesh.usage().tiles.used), (0, stored));
        assert_eq!(to_pier(&live).status, PathStatus::EndOffMesh);
        scene.remove_shape(scene.find_shape(0).unwrap()).unwrap();
        live.settle(&scene);
        assert_eq!(live.assert_fresh(&scene, &world, &room.settings), 0);
    }
}

#[test]
fn the_void_beyond_a_levels_edge_is_still_known_to_be_void_after_an_edit() {
    let mut scene = floor_scene();
    let level = Aabb::new([0.0; 3], [63.9, 0.0, 63.9]);
    let mut live = LiveLevel::open(bake_set(&scene, &scene.bounds(), &person_settings()), 4, level);
    live.navmesh.add_link(&Link::two_way(1, [0.1, 0., 9.], [9., 0., 0.1], 1.0)).unwrap();
    live.settle(&scene);
    scene.add_shape(&Shape::new(1, Geometry::sphere(0.5)).at([35., 0., 35.])).unwrap();
    assert_eq!(live.settle(&scene), 1);
    assert!(live.navmesh.link_ends(1).iter().all(Option::is_some));
    let statuses =
        [-0.05, -30.0].map(|x| find_path(&live.navmesh, [9., 0., 9.], [x, 0., 20.]).status);
    assert_eq!(statuses, [PathStatus::Complete, PathStatus::EndOffMesh]);
}

/// Bakes a level as the command does, and drops crates on it one at a time, with a few spare slots
/// and a small budget. Returns the work of checking the level, and of baking it.
fn drop_crates_on(level: &Level, settings: &BakeSettings, crates: u64) -> [u64; 2] {
    const BUDGET: u32 = 5000;
    let settle = |live: &mut LiveLevel, scene: &Scene<Vec<u8>>| {
        let (mut baked, mut work) = (0, 0);
        loop {
            let progress = live.step(scene, BUDGET);
            assert!(progress.work <= BUDGET + STEP_OVERSHOOT, "{progress:?}");
            baked += progress.baked;
            work += u64::from(progress.work);
            if progress.is_settled {
                return (baked, work);
            }
        }
    };
    let set = bake_level(level, settings, &Default::default()).unwrap().set;
    let stored = set.coords().len();
    let mesh = level.mesh_with_object_ids(|data| data.compact(crates % 2 == 1)).unwrap();
    let size = SceneSize::of([&mesh]).and_shapes(1);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let handle = scene.add_mesh(&mesh).unwrap();
    scene.add_shape(&Shape::new(0, handle)).unwrap();

    let nothing = TileSet::write(set.grid(), &[], &[], vec![0; 999]).unwrap();
    let size = NavMeshSize::new(stored, set.as_bytes().len());
    let mut unbaked = LiveLevel::open(set.clone(), 0, level.bounds());
    unbaked.navmesh =
        trailcast::NavMesh::with_tile_set(nothing, &size, vec![0; size.storage_bytes()]).unwrap();
    let (_, baking) = settle(&mut unbaked, &scene);
    assert!(
        unbaked
            .navmesh
            .tiles()
            .map(|it| it.as_bytes())
            .eq(set.tiles().map(|it| it.unwrap().as_bytes()))
    );

    let mut live = LiveLevel::open(set, 4, level.bounds());
    let (baked, checking) = settle(&mut live, &scene);
    assert_eq!((baked, live.navmesh.usage().tiles.high_water), (0, stored));
    for seed in seeds(crates) {
        let ground = live.navmesh.navigator().random_point(seed).unwrap().position;
        let place = Aabb::centered(ground + Vec3::new(0.0, 0.5, 0.0), [0.5; 3]);
        let added = scene.add_shape(&box_shape(1, &place)).unwrap();
        let (baked, _) = settle(&mut live, &scene);
        assert!((1..=4).contains(&baked), "{baked} tiles for a crate at {ground:?}");
        live.assert_fresh(&scene, &Aabb::centered(ground, [2.0; 3]), settings);
        assert!(live.navmesh.coords().all(|coord| {
            live.navmesh.tile(coord).is_some() || tiles_near(settings, &place).contains(&coord)
        }));
        scene.remove_shape(added).unwrap();
        assert_eq!((settle(&mut live, &scene).0, live.navmesh.usage().tiles.used), (0, stored));
    }
    [checking, baking]
}

#[test]
fn a_crate_bakes_four_tiles_at_most_and_empty_ground_takes_no_slot() {
    let far = |level: Vec<Triangle>| transformed(level, |at| at + Vec3::new(150.0, 0.0, -120.0));
    let sample: Vec<_> = sample::level().triangles().map(Triangle::new).collect();
    let sparse = level(&[sample, far(random::level(&mut Rng::with_seed(3)))].concat());
    drop_crates_on(&sparse, &BakeSettings::default(), 20);
    drop_crates_on(&sparse, &person_settings(), 21);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn real_levels_are_checked_with_no_baking_and_a_crate_bakes_four_tiles_at_most() {
    for (crates, (file, scale)) in (10..).zip(data::LEVELS) {
        let level = data::read_level(file, scale);
        let [checking, baking] = drop_crates_on(&level, &BakeSettings::default(), crates);
        println!("{file}: checking takes {checking} units, and baking {baking}");
    }
}

#[test]
fn a_focus_that_walks_a_stored_level_bakes_only_where_it_has_changed() {
    for (sight, stride, crates) in [(10.0, 2.0, 0), (10.0, 2.0, 1), (25.0, 7.0, 1), (21.0, 0.9, 0)]
    {
        let size = SceneSize::new(3, 0, 0);
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        scene
            .add_shape(&box_shape(0, &Aabb::new([0., -1., 0.], [200., 0., 40.])).with_layers(1))
            .unwrap();
        let set = bake_set(&scene, &scene.bounds(), &person_settings());
        let mut live = LiveLevel::assemble(set, &person_settings(), scene.bounds());
        let ball = scene.add_shape(&Shape::new(1, Geometry::sphere(1.0)).with_layers(2)).unwrap();
        let corner = Aabb::new([195., 0., 12.], [196., 1., 13.]);
        let mut baked = 0;
        for frame in 0..(200.0 / stride) as u16 {
            let here = Vec3::new(stride * f32::from(frame), 0.0, 20.0);
            if frame == 5 && crates == 1 {
                scene.add_shape(&box_shape(2, &corner).with_layers(1)).unwrap();
            }
            scene.move_shape(ball, here).unwrap();
            live.foci[0] = Focus::new(here, sight);
            baked += live.settle(&Selection::of(&scene).layers(1));
        }
        assert_eq!(baked, 2 * crates, "the crate lies across a border");
        live.assert_fresh(&Selection::of(&scene).layers(1), &corner, &person_settings());
    }
}

#[test]
fn a_change_of_selection_is_an_edit() {
    let room = Room::variants(1).next().unwrap();
    let mut scene = room.scene();
    let door = box_shape(3, &room.doorway()).with_layers(2).with_motion(Motion::Dynamic);
    scene.add_shape(&door).unwrap();
    let all = Selection::of(&scene);
    let mut live = LiveLevel::open(room.bake(&all), 4, room.bounds());
    let (open, shut) = (PathStatus::Complete, PathStatus::Unreachable);
    for (source, status) in [
        (all, shut),
        (all.layers(1), open),
        (all.layers(3), shut),
        (all.only(Motion::Static), open),
    ] {
        live.settle(&source);
        assert_eq!(room.crossing(&live.navmesh), status);
    }
}

#[test]
fn a_pruned_level_stays_pruned_until_an_edit_reaches_a_tile() {
    let settings = person_settings();
    let island = floor([30.0, 50.0], 0.0, [0.0, 6.0]);
    let world =
        [floor([0.0, 19.0], 0.0, [0.0, 6.0]), floor([1.0, 18.0], 3.0, [0.0, 6.0]), island].concat();
    let spill = [Volume::cylinder([3., 0., 3.], 1.0, 1.0).with_tag(DOOR)];
    let baked_from = WithVolumes::new(&world[..], &spill);
    let whole = load_all(bake_set(&baked_from, &bounds(&world), &settings)).unwrap();
    let navigator = whole.navigator();
    let start = navigator.snap_point([9., 0., 3.]).unwrap().unwrap();
    let storage = vec![0xa5; navigator.reachable_storage_bytes()];
    let scratch = &mut vec![0; navigator.reachable_scratch_bytes()];
    let pruned = navigator.write_reachable(&[start], storage, scratch).unwrap();

    let mut live = LiveLevel::open(pruned, 4, bounds(&world));
    let places = [[3., 3., 3.], [15., 3., 3.], [35., 0., 3.], [48., 0., 3.]];
    let has_ground = |live: &LiveLevel| places.map(|at| height(&live.navmesh, at).is_some());
    assert_eq!((live.settle(&world[..]), has_ground(&live)), (0, [false; 4]));
    for x in [3.0, 35.0] {
        live.streamer.add_obstacle(cylinder_obstacle(x, 5.0, 0.2)).unwrap();
    }
    assert_eq!((live.settle(&world[..]), has_ground(&live)), (2, [true, false, true, false]));
    live.assert_fresh(&baked_from, &Aabb::centered([3., 0., 3.], [1.0; 3]), &settings);
    let mut reloaded = live.reloaded(4);
    assert_eq!((reloaded.settle(&world[..]), has_ground(&reloaded)), (0, has_ground(&live)));
}

#[test]
fn an_edit_that_changes_no_polygon_spoils_no_reference() {
    let mut scene = floor_scene();
    let set = bake_set(&scene, &scene.bounds(), &person_settings());
    let mut live = LiveLevel::open(set, 1, scene.bounds());
    let ground = live.navmesh.snap_point([16., 0., 16.]).unwrap().unwrap().polygon;
    let lamp = scene.add_shape(&Shape::new(1, Geometry::sphere(0.2)).at([16., 5., 16.])).unwrap();
    assert_eq!(live.settle(&scene), 1);
    live.assert_fresh(&scene, &Aabb::centered([16.0; 3], [1.0; 3]), &person_settings());
    assert!(live.navmesh.navigator().can_enter(ground));
    scene.remove_shape(lamp).unwrap();
    assert_eq!((live.settle(&scene), live.navmesh.usage().tile_bytes.used), (0, 0));
    assert!(live.navmesh.navigator().can_enter(ground));
}

#[test]
fn a_stale_tile_that_the_caller_loads_is_put_right() {
    let room = Room::variants(1).next().unwrap();
    let scene = room.scene();
    let mut live = LiveLevel::open(room.bake(&scene), 4, room.bounds());
    live.streamer.add_obstacle(Obstacle::cuboid(room.doorway())).unwrap();
    live.settle(&scene);
    live.navmesh.load_all().unwrap();
    live.settle(&scene);
    assert_eq!(room.crossing(&live.navmesh), PathStatus::Unreachable);
}

#[test]
fn no_move_of_the_foci_lets_a_tile_escape_its_check() {
    let mut scene = floor_scene();
    let set = bake_set(&scene, &scene.bounds(), &person_settings());
    let sheet = Shape::new(1, Geometry::cuboid([40.0, 0.1, 40.0])).at([32., 9., 32.]);
    scene.add_shape(&sheet.with_area(Area::BLOCKED)).unwrap();
    let over = |x: f32, width: f32| Focus::over(Aabb::new([x, 0., 1.], [x + width, 0., 12.]));
    let nowhere = Focus::new([9e8, 0., 0.], 1.0);
    let moves = [
        [vec![over(1.0, 40.0)], vec![over(8.0, 40.0)]],
        [vec![nowhere, over(1.0, 20.0), over(40.0, 20.0)], vec![over(1.0, 20.0), over(40.0, 20.0)]],
    ];
    for [before, after] in moves {
        for steps in [1, 3, 6, 10] {
            let mut copied = StreamedNavMesh::new(&person_settings(), 121, 0, nowhere);
            set.tiles().for_each(|tile| copied.navmesh.add_tile(&tile.unwrap()).unwrap());
            copied.foci = before.clone();
            (0..steps).for_each(|_| _ = copied.step(&scene, 90_000));
            copied.foci = after.clone();
            copied.settle(&scene);
            copied.assert_fresh(
                &scene,
                &Aabb::new([8., 0., 1.], [21., 0., 12.]),
                &person_settings(),
            );
        }
    }

    // One focus hops in every frame, and the other wants more tiles than a step admits.
    let mut live = LiveLevel::open(set, 200, Aabb::centered([32.0; 3], [60.0; 3]));
    let hop = |frame: u16| {
        live.foci.truncate(1);
        live.foci.push(over(f32::from(frame % 2) * 9.0, 1.0));
        live.step(&scene, 4000).baked
    };
    assert!((0..600).map(hop).sum::<usize>() > 10);
}

#[test]
fn new_ground_that_finds_no_room_is_reported_and_counts_as_missing() {
    let room = Room::variants(1).next().unwrap();
    let mut scene = room.scene();
    let mut live = LiveLevel::open(room.bake(&scene), 0, room.cuboid([0.0; 3], [60.0, 1.0, 9.0]));
    live.settle(&scene);
    scene.add_shape(&box_shape(3, &room.cuboid([46., -1., 1.], [50., 0., 5.]))).unwrap();
    let steps =
        [(); 3].map(|()| live.streamer.step(&mut live.navmesh, &scene, &live.foci, u32::MAX));
    assert!(matches!(steps[0].map_err(Error::from), Err(Error::Full { .. })));
    assert_eq!(steps[2].map(|progress| (progress.failed, progress.is_settled)), Ok((1, true)));
    assert_eq!(
        find_path(&live.navmesh, [2., 0., 4.], [48., 0., 3.]).status,
        PathStatus::TileNotLoaded
    );
}

#[test]
fn checks_that_never_end_bake_nothing_and_leave_the_islands_their_share() {
    let mut scene = floor_scene();
    let set = bake_set(&scene, &scene.bounds(), &person_settings());
    let mut live = LiveLevel::open(set, 0, Aabb::centered(Vec3::ZERO, [300.0; 3]));
    let ball = scene.add_shape(&Shape::new(1, Geometry::sphere(1.0)).with_layers(2)).unwrap();
    let floor = scene.find_shape(0).unwrap();
    scene.replace_shape(floor, &scene.shape(floor).unwrap().with_layers(1)).unwrap();
    live.settle(&Selection::of(&scene).layers(1));
    live.navmesh.add_link(&Link::two_way(1, [5., 0., 5.], [50., 0., 5.], 1.0)).unwrap();
    for frame in 0..10_u8 {
        assert!(frame > 0 || !live.navmesh.has_islands());
        scene.move_shape(ball, [f32::from(frame); 3]).unwrap();
        let progress = live.step(&Selection::of(&scene).layers(1), 20_000);
        assert_eq!((progress.baked, progress.is_settled), (0, false));
    }
    assert!(live.navmesh.has_islands());
}
