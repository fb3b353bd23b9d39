//! A tile that gives every part of the baker something to do.

use std::{cell::Cell, f32::consts::TAU};

use fastrand::Rng;
use trailcast::{
    Aabb, Area, Chunk, Cursor, DropReason, Event, Obstacle, Source, Supply, Triangle, Vec3, Volume,
    WithVolumes,
};

use crate::support::*;

/// A person's obstacle course in tile (0, 0), turned about the tile's centre.
pub(super) struct Course {
    /// The ground, a kerb on a slope, stairs shorter than a cell, a lintel before a step, a wall
    /// with a narrow door, two posts with a throat between them, and a perch so high that the tile
    /// starts again with coarser heights.
    pub(super) parts: Vec<Vec<Triangle>>,
    /// Obstacles, a blocked volume and a tagged one.
    pub(super) volumes: Vec<Volume<'static>>,
}

impl Course {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let angle = [0.0, 0.125, rng.f32(), rng.f32()][rng.usize(..4)] * TAU;
        let (sine, cosine) = angle.sin_cos();
        let center = Vec3::new(3.2, 0.0, 3.2) + random::point(rng, 0.1);
        let place = |at: Vec3| {
            center + Vec3::new(at.x * cosine + at.z * sine, at.y, at.z * cosine - at.x * sine)
        };
        let stair = |index: u8| {
            let index = f32::from(index);
            closed_box([1.2 + 0.15 * index, 3.2], [0.0, 0.12 * (index + 1.0)], [-3.2, -1.4])
        };
        let parts = [
            floor([-6.0, 6.0], 0.0, [-6.0, 6.0]),
            slope([-1.0, -2.0], [0.0, 0.4], [-1.4, -3.2]),
            closed_box([-3.2, -2.0], [0.0, 0.75], [-3.2, -1.4]),
            (0..6).flat_map(stair).collect(),
            closed_box([-1.7, -1.4], [1.9, 2.5], [1.0, 3.2]),
            closed_box([-3.2, -2.15], [0.0, 0.35], [1.0, 3.2]),
            closed_box([-3.2, -0.46], [0.0, 3.0], [-0.1, 0.1]),
            closed_box([0.46, 3.2], [0.0, 3.0], [-0.1, 0.1]),
            closed_box([0.9, 1.0], [0.0, 2.0], [1.2, 1.3]),
            closed_box([1.6, 1.7], [0.0, 2.0], [1.9, 2.0]),
            floor([0.0, 0.5], 300.0, [0.0, 0.5]),
        ];
        let cube = |x: f32, z: f32| Aabb::centered(place(Vec3::new(x, 0.0, z)), [0.25; 3]);
        Self {
            parts: parts.map(|part| transformed(part, place)).into(),
            volumes: vec![
                Obstacle::cylinder(place(Vec3::new(0.0, 0.0, -2.2)), 0.3, 1.0).into(),
                Volume::cuboid(cube(2.4, 0.9)).with_area(Area::BLOCKED),
                Volume::cuboid(cube(0.0, 0.0)).with_tag(7).grown(),
                Obstacle::cylinder(place(Vec3::new(0.0, 0.0, 2.6)), 0.05, 1.0).into(),
            ],
        }
    }

    pub(super) fn triangles(&self) -> Vec<Triangle> {
        self.parts.concat()
    }
}

/// A source that counts the passes over it.
struct CountedSource<'a>(&'a [Triangle], Cell<usize>);

impl Source for CountedSource<'_> {
    fn pull(&self, within: &Aabb, at: &mut Cursor, chunk: &mut Chunk) -> trailcast::Result<Supply> {
        self.1.set(self.1.get() + usize::from(*at == Cursor::default()));
        self.0.pull(within, at, chunk)
    }
}

#[test]
fn the_course_is_restarted_and_has_steps_walls_and_a_lintel_to_measure() {
    for seed in 0..8 {
        let course = Course::new(&mut Rng::with_seed(seed));
        let triangles = course.triangles();
        let source = CountedSource(&triangles, Cell::new(0));
        let mut starts = 0;
        let mut passes_before = Vec::new();
        let mut reasons = Vec::new();
        observe(
            &WithVolumes::new(&source, &course.volumes),
            &person_settings(),
            |event| match event {
                Event::Started(_) => starts += 1,
                Event::Finished(_) => passes_before.push(source.1.take()),
                Event::Dropped { reason, .. } => reasons.push(reason),
                _ => {}
            },
        );
        // Linking reads the triangles for doubtful steps, and erosion for walls.
        assert_eq!((starts, &passes_before[1..4]), (2, &[1, 1, 0][..]), "seed {seed}");
        for reason in [DropReason::Lintel, DropReason::Blocked, DropReason::Ledge] {
            assert!(reasons.contains(&reason), "seed {seed}: {reason:?}");
        }
    }
}
