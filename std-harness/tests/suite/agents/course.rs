//! Courses: small levels with one hurdle between two points, and what is expected of them.

use trailcast::{BakeSettings, MoverSettings, PathStatus, Triangle, UpAxis, Vec3};

use super::{
    PERSON,
    placement::{Footprint, Placement},
};
use crate::support::{mover_driver::follow_path_in_units, *};

/// The z of a course's sides.
pub(super) const WIDTH: [f32; 2] = [-2.0, 2.0];

/// What must hold at every placement, there and back. A mover must also walk each complete path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Expected {
    Open,
    /// Both ends are on the navmesh, and no path joins them.
    Shut,
    /// The hurdle is too near the body's limit for the grid to decide.
    Either,
}

/// A level in metres with y up, whose hurdle starts at x = 0.
#[derive(Clone, Debug)]
pub(super) struct Course {
    pub(super) name: String,
    pub(super) triangles: Vec<Triangle>,
    pub(super) obstacles: Vec<Footprint>,
    pub(super) ends: [Vec3; 2],
    pub(super) settings: BakeSettings,
    /// The world's units in a metre.
    metre: f32,
    placements: u64,
}

impl Course {
    /// A course for a person, from (-2, `y[0]`, 0) to (`end_x`, `y[1]`, 0), at 40 placements.
    pub(super) fn new(name: String, parts: &[Vec<Triangle>], end_x: f32, y: [f32; 2]) -> Self {
        Self {
            name,
            triangles: parts.concat(),
            obstacles: Vec::new(),
            ends: [Vec3::new(-2.0, y[0], 0.0), Vec3::new(end_x, y[1], 0.0)],
            settings: PERSON,
            metre: 1.0,
            placements: 40,
        }
    }

    pub(super) fn baked_with(self, settings: BakeSettings) -> Self {
        Self { settings, ..self }
    }

    pub(super) fn in_world(mut self, metre: f32, up: UpAxis) -> Self {
        self.settings.up = up;
        Self { name: format!("{}, {metre} to a metre, {up:?} up", self.name), metre, ..self }
    }

    pub(super) fn placements(self, placements: u64) -> Self {
        Self { placements, ..self }
    }

    /// Prints a tally, and returns a message for each path that isn't as expected.
    fn faults(&self, expected: Expected) -> Vec<String> {
        let walls = self.obstacles.iter().flat_map(Footprint::walls);
        let solids: Vec<_> = self.triangles.iter().copied().chain(walls).collect();
        let mut faults = Vec::new();
        let mut open = 0;
        for seed in seeds(self.placements) {
            let placement = Placement::new(seed).in_world(self.metre, self.settings.up);
            let navmesh = placement.bake(&self.triangles, &self.obstacles, &self.settings);
            let [start, end] = self.ends.map(|end| placement.to_world(end));
            let paths = [find_path(&navmesh, start, end), find_path(&navmesh, end, start)];
            let status = paths[0].status;
            open += u32::from(status == PathStatus::Complete);
            let is_expected = match status {
                PathStatus::Complete => expected != Expected::Shut,
                PathStatus::Unreachable => expected != Expected::Open,
                _ => false,
            };
            if !is_expected || paths[1].status != status {
                faults.push(format!("seed {seed}: {status:?}, and back {:?}", paths[1].status));
            }
            if paths.iter().all(|path| path.status == PathStatus::Complete) {
                let scene = scene(&[(0, placement.triangles(&solids))]);
                let mover = self.mover(placement);
                let walks = paths
                    .iter()
                    .map(|path| follow_path_in_units(&scene, &mover, &path.points, self.metre));
                faults
                    .extend(walks.filter_map(Result::err).map(|why| format!("seed {seed}: {why}")));
            }
        }
        println!("{}: {open} of {} are open", self.title(), seeds(self.placements).end);
        faults
    }

    fn mover(&self, placement: Placement) -> MoverSettings {
        let mut body = self.settings;
        // A mover can't be a line.
        body.agent_radius = body.agent_radius.max(0.02);
        MoverSettings::from(&placement.settings(body))
    }

    fn title(&self) -> String {
        let BakeSettings { agent_radius, agent_height, agent_climb, cell_size, .. } = self.settings;
        let cells = cell_size.map_or(String::new(), |size| format!(" in cells of {size}"));
        format!("{} (agent {agent_radius}, {agent_height}, {agent_climb}{cells})", self.name)
    }
}

/// Tries every course, and then fails if any was not as expected.
#[track_caller]
pub(super) fn check(courses: impl IntoIterator<Item = (Course, Expected)>) {
    let failures: Vec<String> = courses
        .into_iter()
        .filter_map(|(course, expected)| {
            let faults = course.faults(expected);
            let first = &faults[..faults.len().min(2)];
            let title = course.title();
            (!faults.is_empty()).then(|| {
                format!("{title}, expected {expected:?}: {} faults, first {first:?}", faults.len())
            })
        })
        .collect();
    assert!(failures.is_empty(), "{failures:#?}");
}
