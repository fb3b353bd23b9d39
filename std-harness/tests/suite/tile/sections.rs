//! The tagged sections of format version 2, as docs/formats.md gives them.

use fastrand::Rng;
use trailcast::{
    Aabb, Area, Error, Focus, LiveSize, Obstacle, PathStatus, Selection, Tile, TileSet, Volume,
    WithVolumes,
};
use trailcast_std::navmesh::load_all;

use crate::support::{stored_level::*, *};

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

fn add_to_word(bytes: &mut [u8], at: usize, amount: usize) {
    let sum = (word(bytes, at) + amount) as u32;
    bytes[at..at + 4].copy_from_slice(&sum.to_le_bytes());
}

/// Where a set's sections lie.
fn sections_of(set: &[u8]) -> std::ops::Range<usize> {
    96 + 16 * word(set, 84) + 40 * word(set, 88)..word(set, 8)
}

/// A tile or a set, with one more section at the end of what its envelope covers.
fn with_section(bytes: &[u8], tag: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    let section = [&tag[..], &(contents.len() as u32).to_le_bytes(), contents].concat();
    let (covered, tiles) = bytes.split_at(word(bytes, 8));
    let mut covered = [covered, &section].concat();
    add_to_word(&mut covered, 8, section.len());
    if bytes.starts_with(b"TCNV") {
        (0..word(bytes, 84))
            .for_each(|tile| add_to_word(&mut covered, 104 + 16 * tile, section.len()));
    }
    [reseal(covered), tiles.to_vec()].concat()
}

/// A saved game that has every kind of section but that of triangles' rules.
fn saved_game(room: &Room) -> Vec<u8> {
    let scene = room.scene();
    let outline = [[3., 0., 6.], [5., 0., 6.], [3., 0., 9.]].map(|point| room.at(point));
    let volumes = [room.door(), Volume::prism(&outline, -1.0, 1.0).with_tag(2)];
    let source = Selection::of(&scene).with_areas(&[Area::BLOCKED]);
    let mut live =
        LiveLevel::open(room.bake(&WithVolumes::new(&source, &volumes)), 8, room.bounds());
    live.streamer.add_obstacle(Obstacle::prism(&outline, 0.0, 1.0)).unwrap();
    live.streamer.invalidate(&room.doorway());
    live.navmesh.set_flags(2, 0).unwrap();
    live.settle(&scene);
    live.reloaded(0).navmesh.tile_set().unwrap().as_bytes().to_vec()
}

#[test]
fn a_sets_sections_follow_its_links_and_a_tile_ends_with_its_digest() {
    let file = saved_game(&Room::variants(1).next().unwrap());
    let mut rest = &file[sections_of(&file)];
    let mut found = Vec::new();
    while !rest.is_empty() {
        found.push((str::from_utf8(&rest[..4]).unwrap(), word(rest, 4)));
        rest = &rest[8 + word(rest, 4)..];
    }
    let lengths = [("sett", 104), ("vols", 4 + 104 + 36), ("mats", 4), ("empt", 0), ("flag", 8)];
    assert_eq!(found, [&lengths[..], &[("obst", 4 + 52 + 36), ("edit", 32)]].concat());

    let set = TileSet::from_bytes(&file[..]).unwrap();
    assert_eq!((word(&file, 4), set.section_bytes()), (2, sections_of(&file).len()));
    for tile in set.tiles().map(|tile| tile.unwrap().as_bytes()) {
        assert_eq!((word(tile, 4), &tile[tile.len() - 16..][..8]), (2, &b"dgst\x08\0\0\0"[..]));
    }
}

#[test]
fn an_unknown_section_is_passed_over_unless_it_is_required() {
    let room = Room::variants(1).next().unwrap();
    let file = saved_game(&room);
    let later = TileSet::from_bytes(with_section(&file, b"soon", b"anything")).unwrap();
    let mut live = LiveLevel::open(later.clone(), 0, room.bounds());
    assert_eq!(
        (live.settle(&room.scene()), room.crossing(&live.navmesh)),
        (0, PathStatus::Complete)
    );
    let refusal = TileSet::from_bytes(with_section(&file, b"Must", b"")).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "the baked data needs its section \"Must\", unknown to this release"
    );

    let tile = later.tiles().next().unwrap().unwrap();
    let longer = with_section(tile.as_bytes(), b"soon", b"1234");
    let longer_tile = Tile::from_bytes(&longer).unwrap();
    assert_eq!(
        (longer_tile.as_bytes(), longer_tile.walkable_area()),
        (&longer[..], tile.walkable_area())
    );
    let required = with_section(tile.as_bytes(), b"Must", b"1234");
    assert_eq!(Tile::from_bytes(&required).err(), Some(Error::UnknownSection(*b"Must")));
}

#[test]
fn damaged_sections_are_refused_or_are_safe_to_stream_and_save() {
    let room = Room::variants(1).next().unwrap();
    let scene = room.scene();
    let file = saved_game(&room);
    let sections = sections_of(&file);
    let rng = &mut Rng::with_seed(20);
    let foci = [Focus::over(Aabb::centered(room.at([4., 0., 8.]), [0.5; 3]))];
    let mut outcomes = [0; 3];
    for _ in 0..1500 {
        let mut covered = file[..sections.end].to_vec();
        for _ in 0..rng.usize(1..4) {
            covered[rng.usize(sections.clone())] = [0, 0xff, 0x7f, 1, rng.u8(..)][rng.usize(..5)];
        }
        let bytes = [reseal(covered), file[sections.end..].to_vec()].concat();
        let opened = TileSet::from_bytes(bytes).and_then(|set| {
            let _ = (load_all(set.clone()), set.area_rules(), set.source(&scene).map(drop));
            set.into_live(&LiveSize::new(1, 0).with_scratch_bytes(99_996), |bytes| {
                vec![0xa5; bytes]
            })
        });
        let Ok((mut navmesh, mut streamer)) = opened else {
            outcomes[0] += 1;
            continue;
        };
        let stepped = streamer.step(&mut navmesh, &scene, &foci, u32::MAX);
        outcomes[1 + usize::from(stepped.is_ok())] += 1;
        streamer.save(&navmesh, vec![0xa5; streamer.save_bytes(&navmesh)]).unwrap();
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}
