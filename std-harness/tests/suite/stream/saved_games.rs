//! A saved game comes back as it was, and so does a snapshot.

use crate::support::SLACK;
use trailcast::{
    Aabb, Area, Buffer, DEFAULT_FLAGS, Error, Focus, Link, LiveSize, Obstacle, PathStatus, TileSet,
    Volume, WithVolumes,
};
use trailcast_std::navmesh::load_all;

use crate::support::{stored_level::*, streaming::*, *};

#[test]
fn a_doorway_that_was_blocked_when_saved_opens_when_its_obstacle_goes() {
    for room in Room::variants(10) {
        let scene = room.scene();
        let mut live = LiveLevel::open(room.bake(&scene), 8, room.bounds());
        let plug = Obstacle::cuboid(room.doorway());
        let handle = live.streamer.add_obstacle(plug).unwrap();
        let changed = live.settle(&scene);

        let mut loaded = live.reloaded(8);
        assert_eq!(room.crossing(&loaded.navmesh), PathStatus::Unreachable);
        assert_eq!(loaded.settle(&scene), 0);
        loaded.streamer.remove_obstacle(handle).unwrap();
        assert_eq!(loaded.settle(&scene), changed);
        assert_eq!(room.crossing(&loaded.navmesh), PathStatus::Complete);

        // A game may also save the tiles alone, and then add its obstacles itself, or not.
        let tiles: Vec<_> = live.navmesh.tiles().collect();
        let storage = vec![0; TileSet::storage_bytes(&tiles, &[])];
        let bare = TileSet::write(live.navmesh.grid(), &tiles, &[], storage).unwrap();
        for is_added_again in [true, false] {
            let mut loaded = LiveLevel::assemble(bare.clone(), &room.settings, room.bounds());
            if is_added_again {
                let handle = loaded.streamer.add_obstacle(plug).unwrap();
                loaded.settle(&scene);
                assert_eq!(room.crossing(&loaded.navmesh), PathStatus::Unreachable);
                loaded.streamer.remove_obstacle(handle).unwrap();
            }
            loaded.settle(&scene);
            assert_eq!(room.crossing(&loaded.navmesh), PathStatus::Complete);
            loaded.assert_fresh(&scene, &room.bounds(), &room.settings);
        }
    }
}

#[test]
fn tiles_obstacles_handles_links_and_flags_come_back() {
    for room in Room::variants(6) {
        let scene = room.scene();
        let set = room.bake(&WithVolumes::new(&scene, &[room.door()]));
        let mut live = LiveLevel::open(set, 24, room.bounds());
        let outline = [[3., 0., 6.], [5., 0., 6.], [3., 0., 9.]].map(|point| room.at(point));
        let spill = Volume::prism(&outline, -1e6, 1e6).with_area(Area::new(9).unwrap()).with_tag(3);
        let [gone, ..] = [room.barrel(15., 8.).into(), spill, room.barrel(15., 1.).into()]
            .map(|volume| live.streamer.add_obstacle(volume).unwrap());
        live.streamer.remove_obstacle(gone).unwrap();
        let ladder = Link::two_way(
            4,
            room.at([8., 0., 8.]),
            room.at([12., 0., 8.]),
            room.settings.agent_radius,
        );
        live.navmesh.add_link(&ladder).unwrap();
        live.navmesh.set_link_flags(4, 0);
        let flags = [(0, 5), (3, 2), (DOOR, 0), (99, DEFAULT_FLAGS)];
        flags.iter().for_each(|&(tag, flags)| live.navmesh.set_flags(tag, flags).unwrap());
        live.settle(&scene);

        let mut loaded = live.reloaded(24);
        assert!(loaded.streamer.obstacles().eq(live.streamer.obstacles()));
        assert!(loaded.navmesh.links().eq([ladder.with_flags(0)]));
        assert!(
            loaded
                .navmesh
                .tiles()
                .map(|it| it.as_bytes())
                .eq(live.navmesh.tiles().map(|it| it.as_bytes()))
        );
        let file = loaded.navmesh.tile_set().unwrap().clone();
        assert!(loaded.reloaded(0).navmesh.tile_set().unwrap().as_bytes() == file.as_bytes());
        // A program with no streamer gets the flags too.
        for navmesh in [&loaded.navmesh, &load_all(file).unwrap()] {
            assert_eq!(flags.map(|(tag, _)| (tag, navmesh.flags(tag))), flags);
            assert_eq!(room.crossing(navmesh), PathStatus::Unreachable);
        }
        assert_eq!(loaded.settle(&scene), 0);

        let new = loaded.streamer.add_obstacle(room.barrel(8.5, 1.)).unwrap();
        assert_eq!(loaded.streamer.remove_obstacle(gone), Err(Error::StaleHandle));
        assert!(new != gone && loaded.settle(&scene) > 0);
        assert_eq!(room.crossing(&loaded.navmesh), PathStatus::Unreachable);
    }
}

#[test]
fn a_world_that_was_baked_as_it_was_explored_is_saved_as_far_as_it_is_loaded() {
    let scene = floor_scene();
    let mut explored =
        StreamedNavMesh::new(&person_settings(), 16, 1, Focus::new([2., 0., 2.], 9.0));
    explored.settle(&scene);
    let mut loaded = explored.reloaded(20);
    assert_eq!(loaded.settle(&scene), 0);
    let onwards = |level: &LiveLevel| find_path(&level.navmesh, [2., 0., 2.], [30., 0., 2.]).status;
    loaded.foci.push(Focus::over(Aabb::new([0.0; 3], [31., 0., 3.])));
    // New ground is never taken for void, even while it waits for its turn.
    while !loaded.step(&scene, 2000).is_settled {
        assert!(matches!(onwards(&loaded), PathStatus::TileNotLoaded | PathStatus::Complete));
    }
    assert_eq!(onwards(&loaded), PathStatus::Complete);
}

#[test]
fn a_save_or_a_restore_that_lacks_room_says_so_and_changes_nothing() {
    let room = Room::variants(1).next().unwrap();
    let mut live = LiveLevel::open(room.bake(&room.scene()), 4, room.bounds());
    let handles = [1., 3.].map(|x| live.streamer.add_obstacle(room.barrel(x, 1.)).unwrap());
    let needed = live.streamer.save_bytes(&live.navmesh) - SLACK;
    let short = live.streamer.save(&live.navmesh, vec![0; needed - 4]);
    assert_eq!(short.err(), Some(Error::Full { buffer: Buffer::TileSet, had: needed - 4, needed }));

    let saved = live.streamer.save(&live.navmesh, vec![0; needed]).unwrap();
    let mut small = streamer(&room.settings, 9, 1);
    let full = Error::Full { buffer: Buffer::Obstacles, had: 1, needed: 2 };
    assert_eq!((small.restore_obstacles(&saved), small.obstacles().count()), (Err(full), 0));
    let mut exact = streamer(&room.settings, 9, 2);
    exact.restore_obstacles(&saved).unwrap();
    assert!(matches!(exact.restore_obstacles(&saved), Err(Error::Invalid { .. })));
    assert!(exact.obstacles().map(|(handle, _)| handle).eq(handles));
}

#[test]
fn every_door_of_a_level_can_be_shut_and_saved() {
    let scene = floor_scene();
    let door = |tag: u32| Volume::cylinder([tag as f32, -1., 9.], 0.4, 2.0).with_tag(tag);
    let doors: Vec<_> = (1..=50).map(door).collect();
    let set = bake_set(&WithVolumes::new(&scene, &doors), &scene.bounds(), &person_settings());
    let size = LiveSize::new(0, 0).with_tags(10);
    let (mut navmesh, streamer) = set.into_live(&size, |bytes| vec![0; bytes]).unwrap();
    (1..=60).for_each(|tag| navmesh.set_flags(tag, 0).unwrap());
    assert!(matches!(navmesh.set_flags(61, 0), Err(Error::Full { buffer: Buffer::Tags, .. })));
    let saved = streamer.save(&navmesh, vec![0; streamer.save_bytes(&navmesh)]).unwrap();
    let loaded = load_all(saved).unwrap();
    assert!((1..=61).all(|tag| loaded.flags(tag) == u32::from(tag == 61)));
}

#[test]
fn a_snapshot_from_any_frame_replays_the_same_frames() {
    let room = Room::variants(1).next().unwrap();
    let mut scene = room.scene();
    let mut live = LiveLevel::open(room.bake(&scene), 16, room.bounds());
    let barrel = live.streamer.add_obstacle(room.barrel(3., 3.)).unwrap();
    let cart = scene.add_shape(&box_shape(3, &room.doorway())).unwrap();
    let play = |(live, scene): &mut (LiveLevel, trailcast::Scene<Vec<u8>>), frame: u8| {
        let x = f32::from(frame) / 4.0;
        match frame % 9 {
            0 => live.streamer.replace_obstacle(barrel, room.barrel(x, 2.)).unwrap(),
            4 => scene.move_shape(cart, room.at([x, 1., 7.])).unwrap(),
            _ => {}
        }
        let progress = live.step(scene, 15_000);
        (
            progress,
            live.navmesh.tiles().flat_map(|tile| tile.as_bytes().to_vec()).collect::<Vec<_>>(),
        )
    };
    let mut game = (live, scene);
    let mut snapshots = Vec::new();
    let mut frames = Vec::new();
    for frame in 0..60 {
        snapshots.push(game.clone());
        frames.push(play(&mut game, frame));
    }
    assert!(frames.iter().map(|(progress, _)| progress.baked).sum::<usize>() > 8);
    for (first, mut snapshot) in (0..).zip(snapshots).step_by(7) {
        assert!((first..60).all(|frame| play(&mut snapshot, frame) == frames[usize::from(frame)]));
    }
}
