//! Levels with many volumes: each tile looks only at those near it, and misses none.

use std::cell::Cell;

use fastrand::Rng;
use trailcast::{
    Aabb, Area, Buffer, Chunk, Cursor, Error, Source, Supply, Triangle, Vec3, Volume, VolumeIndex,
    WithVolumes,
};

use crate::support::{stored_level::*, *};

/// Volumes of every kind, from a thin door to many tiles wide, in the room and round it.
fn scattered_volumes(room: &Room, rng: &mut Rng) -> Vec<Volume<'static>> {
    let volume = |_| {
        let [x, z] = [26.0, 16.0].map(|high| random::between(rng, -6.0, high));
        let most = [0.1, 1.0, 1.0, 4.0, 30.0][rng.usize(..5)];
        let [width, depth] = [(); 2].map(|()| random::between(rng, 0.0, most));
        let volume = Volume::cuboid(room.cuboid([x, -1.0, z], [x + width, 1.0, z + depth]));
        match rng.u8(..5) {
            0 => room.barrel(x, z).into(),
            1 if most < 2.0 => volume.with_area(Area::BLOCKED),
            2 => volume.with_tag(rng.u32(1..4)).grown(),
            _ => volume.with_area(Area::new(rng.u8(1..4)).unwrap()),
        }
    };
    (0..40).map(volume).collect()
}

#[test]
fn an_index_and_a_stored_set_give_the_tiles_of_a_plain_list() {
    for (room, seed) in Room::variants(8).zip(0..) {
        let triangles = room.triangles();
        let volumes = scattered_volumes(&room, &mut Rng::with_seed(seed));
        let plain = WithVolumes::new(&triangles[..], &volumes);
        let set = room.bake(&plain);
        let expected = bake_within(&plain, &room.bounds(), &room.settings);
        assert!(set.as_bytes() == expected.as_bytes(), "seed {seed}");

        // The index holds half of the volumes, and the others are listed before them.
        let (listed, indexed) = volumes.split_at(20);
        let mut storage = vec![0xa5; VolumeIndex::storage_bytes(20)];
        let index = VolumeIndex::new(indexed, set.grid(), &mut storage).unwrap();
        let indexed = WithVolumes::indexed(&triangles[..], &index);
        let stored = set.source(&triangles[..]).unwrap();
        let mut baker = baker(&room.settings);
        for source in [&WithVolumes::new(&indexed, listed) as &dyn Source, &stored] {
            for tile in expected.tiles().map(Result::unwrap) {
                assert!(baker.bake(tile.coord(), source).unwrap().as_bytes() == tile.as_bytes());
            }
        }
    }
}

#[test]
fn a_volume_that_isn_t_finite_is_still_reported_and_a_small_index_names_its_size() {
    let ground = super::ground();
    let volumes = [[500.0; 3], [f32::NAN; 3]].map(|base| Volume::cylinder(base, 1.0, 1.0));
    let mut baker = baker(&person_settings());
    let mut storage = vec![0; 32];
    assert_eq!(
        VolumeIndex::new(&volumes, baker.grid(), &mut storage[..28]).err(),
        Some(Error::Full { buffer: Buffer::VolumeIndex, had: 28, needed: 32 })
    );
    let index = VolumeIndex::new(&volumes, baker.grid(), &mut storage).unwrap();
    let error =
        baker.bake(super::ORIGIN_TILE, &WithVolumes::indexed(&ground[..], &index)).unwrap_err();
    assert!(matches!(error.cause, Error::Invalid { what: "a volume", .. }));
}

#[test]
fn a_large_volume_over_many_tags_bakes_the_same_before_or_after_them() {
    let ground = super::ground();
    let tagged = (0..144).map(|tag| {
        let corner = Vec3::new((tag % 12) as f32 * 0.5, -1.0, (tag / 12) as f32 * 0.5);
        Volume::cuboid(Aabb::new(corner, corner + Vec3::new(0.4, 2.0, 0.4))).with_tag(tag + 1)
    });
    let water = Volume::cuboid(Aabb::new([-99.0; 3], [99.0; 3])).with_area(Area::new(1).unwrap());
    let mut volumes: Vec<_> = tagged.chain([water]).collect();
    let mut baker = baker(&person_settings());
    let [last, first] = [(); 2].map(|()| {
        let source = WithVolumes::new(&ground[..], &volumes);
        let tile = baker.bake(super::ORIGIN_TILE, &source).unwrap();
        assert!((1..=144).all(|tag| tile.polygons().any(|polygon| polygon.tag() == tag)));
        let bytes = tile.as_bytes().to_vec();
        volumes.reverse();
        bytes
    });
    assert!(last == first);
}

#[test]
fn a_streamer_follows_an_index_that_changes_in_the_middle_of_its_bakes() {
    for (room, seed) in Room::variants(4).zip(0..) {
        let rng = &mut Rng::with_seed(seed);
        let triangles = room.triangles();
        let mut live = LiveLevel::open(room.bake(&triangles[..]), 99, room.bounds());
        let grid = *live.navmesh.grid();
        let mut volumes = Vec::new();
        let mut storage = vec![0; VolumeIndex::storage_bytes(40)];
        for (count, volume) in scattered_volumes(&room, rng).into_iter().enumerate() {
            volumes.push(volume);
            let index = VolumeIndex::new(&volumes, &grid, &mut storage).unwrap();
            let world = WithVolumes::indexed(&triangles[..], &index);
            live.step(&world, rng.u32(100..30_000));
            if count % 10 == 9 {
                live.settle(&world);
                let plain = WithVolumes::new(&triangles[..], &volumes);
                live.assert_fresh(&plain, &room.bounds(), &room.settings);
            }
        }
    }
}

#[test]
fn a_volume_that_only_shifts_the_others_indices_makes_no_tile_due() {
    let puddles = Puddles::new(8);
    let bounds = bounds(&puddles.floor);
    let mut volumes: Vec<_> = (1..).map_while(|index| puddles.volume(index)).collect();
    let set =
        bake_set(&WithVolumes::new(&puddles.floor[..], &volumes), &bounds, &person_settings());
    let mut live = LiveLevel::open(set, 0, bounds);
    live.settle(&WithVolumes::new(&puddles.floor[..], &volumes));
    let work = [volumes.len(), 0].map(|at| {
        volumes.insert(at, Volume::cylinder([-99., 0., 0.], 1.0, 1.0));
        live.step(&WithVolumes::new(&puddles.floor[..], &volumes), u32::MAX).work
    });
    assert!(work[1] < work[0] + work[0] / 20, "{work:?}");
}

/// A square floor with a puddle in each square of 6 by 6, and a mist over it all.
struct Puddles {
    side: u32,
    floor: Vec<Triangle>,
    reads: Cell<u64>,
}

impl Puddles {
    fn new(side: u32) -> Self {
        let across = [0.0, 6.0 * side as f32];
        Self { side, floor: floor(across, 0.0, across), reads: Cell::new(0) }
    }
}

impl Source for Puddles {
    fn pull(
        &self,
        bounds: &Aabb,
        cursor: &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        self.floor.pull(bounds, cursor, chunk)
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        self.reads.set(self.reads.get() + 1);
        let Some(index) = index.checked_sub(1) else {
            return Some(Volume::cuboid(Aabb::new([-1e4; 3], [1e4; 3])).with_tag(1));
        };
        let base = Vec3::new((index % self.side) as f32, 0.0, (index / self.side) as f32) * 6.0;
        let puddle = Volume::cylinder(base + Vec3::new(3.0, -1.0, 3.0), 1.0, 2.0).with_tag(2);
        (index < self.side * self.side).then_some(puddle)
    }
}

#[test]
fn the_work_for_each_volume_doesn_t_grow_with_their_number() {
    let [small, large] = [10, 30].map(|side| {
        let puddles = Puddles::new(side);
        let bounds = bounds(&puddles.floor);
        let set = bake_set(&puddles, &bounds, &person_settings());
        let mut live = LiveLevel::open(set, 0, bounds);
        let checked = live.step(&puddles.floor[..], u32::MAX);
        assert_eq!((checked.baked, checked.is_settled), (0, true));
        [puddles.reads.get(), checked.work.into()]
            .map(|total| total as f64 / f64::from(side * side))
    });
    // Nine times the volumes would take nine times as much for each, if every tile read them all.
    assert!(large[0] < 1.3 * small[0] && large[1] < 1.3 * small[1], "{small:?} and {large:?}");
}
