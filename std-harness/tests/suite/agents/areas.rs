//! Blocked ground is never walked, and an area stays on the ground that has it.

use trailcast::{Area, BakeSettings, PathStatus, Triangle, Vec3};

use super::{
    LARGE, PERSON,
    clearance::clearance_from,
    course::{Course, Expected::*, WIDTH, check},
    gradient,
    placement::{Footprint, Placement},
};
use crate::support::{flat_level::to_2d, *};

fn painted(triangles: Vec<Triangle>, area: Area) -> Vec<Triangle> {
    triangles.into_iter().map(|triangle| triangle.with_area(area)).collect()
}

/// A floor with something blocked across it, within x from 0 to 3.
fn blocked_by(name: String, barrier: Vec<Triangle>) -> Course {
    let parts = [floor([-5.0, 8.0], 0.0, WIDTH), painted(barrier, Area::BLOCKED)];
    Course::new(name, &parts, 5.0, [0.0; 2]).placements(8)
}

#[test]
fn a_blocked_sheet_within_a_step_of_the_floor_blocks_it() {
    check([0.0, 0.01, 0.1, 0.19, 0.35].into_iter().flat_map(|y| {
        let sheet = blocked_by(format!("a blocked sheet at {y}"), floor([0.0, 3.0], y, WIDTH));
        [PERSON, LARGE].map(|settings| (sheet.clone().baked_with(settings), Shut))
    }));
}

#[test]
fn a_blocked_box_is_not_a_step_however_low_or_thin() {
    check([0.05, 0.3, 0.75].into_iter().flat_map(|height| {
        [(PERSON, 3.0), (LARGE, 3.0), (PERSON, 0.02), (LARGE, 0.02)].map(|(settings, depth)| {
            let name = format!("a blocked box {height} high and {depth} deep");
            let barrier = closed_box([0.0, depth], [0.0, height], WIDTH);
            (blocked_by(name, barrier).baked_with(settings), Shut)
        })
    }));
}

#[test]
fn blocked_ground_overhead_or_buried_does_not_block_a_floor() {
    check([2.3, -0.05, -0.3].map(|y| {
        (blocked_by(format!("a blocked sheet at {y}"), floor([0.0, 3.0], y, WIDTH)), Open)
    }));
}

#[test]
fn a_blocked_wall_that_ends_flush_with_the_floor_above_does_not_block_it() {
    check([0.0, 20.0].into_iter().flat_map(|degrees| {
        let wall = Footprint::Rectangle { x: [0.0, 0.3], z: WIDTH }.walls();
        let lowered = transformed(wall, |at| Vec3 { y: at.y - 3.0, ..at });
        let name = format!("a blocked wall under a slope of {degrees}°");
        let mut course = blocked_by(name, lowered).placements(20);
        let tilt = |at: Vec3| Vec3 { y: at.y + gradient(degrees) * at.x, ..at };
        course.triangles = transformed(course.triangles, tilt);
        course.ends = course.ends.map(tilt);
        [PERSON, LARGE].map(|settings| (course.clone().baked_with(settings), Open))
    }));
}

#[test]
fn no_path_enters_a_blocked_volume_that_is_not_grown() {
    let ground = floor([-6.0, 6.0], 0.0, [-7.0, 7.0]);
    let footprints = [
        Footprint::Rectangle { x: [-2.0, 2.0], z: [-5.0, 5.0] },
        Footprint::Rectangle { x: [0.0, 0.05], z: [-3.0, 3.0] },
        Footprint::Circle { center: Vec3::ZERO, radius: 1.7 },
        Footprint::Wedge { length: 3.0, width: 1.0 },
    ];
    for (footprint, seed) in footprints.iter().flat_map(|at| seeds(24).map(move |seed| (at, seed)))
    {
        let settings: BakeSettings = if seed < 16 { LARGE } else { PERSON };
        let placement = Placement::new(seed);
        let navmesh = placement.bake_blocked(&ground, &[*footprint], false, &settings);
        let [from, to] = [-4.5, 4.5].map(|x| placement.to_world(Vec3::new(x, 0.0, 0.1)));
        assert_eq!(find_path(&navmesh, from, to).status, PathStatus::Complete);

        // The navmesh may touch the outline, so it is measured against one a little smaller.
        let outline = footprint.outline();
        let center = outline.iter().fold(Vec3::ZERO, |sum, &at| sum + at) / outline.len() as f32;
        let inner = outline.iter().map(|&at| to_2d(placement.to_world(at.lerp(center, 2e-3))));
        let gap = clearance_from(&navmesh, &[inner.collect()], placement.to_world(center).y);
        let cell = f64::from(navmesh.grid().cell_size());
        assert!(gap > 0.0 && gap < 1.5 * cell, "seed {seed}: {gap} from {footprint:?}");
    }
}

#[test]
fn an_area_painted_in_the_plane_of_a_slope_covers_it_without_speckles() {
    let road = Area::new(3).unwrap();
    for seed in seeds(60) {
        let rise = gradient([0.0, 7.0, 20.0, 33.0, 44.0][seed as usize % 5]);
        let part = |x: [f32; 2], z| slope(x, x.map(|x| rise * x), z);
        let paint = painted(part([-1.9, 2.3], [-1.3, 1.7]), road);
        let placement = Placement::new(seed);
        let navmesh =
            placement.bake(&[part([-4.0, 4.0], [-3.0, 3.0]), paint].concat(), &[], &PERSON);
        // Simplifying may move the paint's outline by a cell's diagonal and the edge error.
        for (x, z) in (-13..=17_i8).flat_map(|x| (-7..=11_i8).map(move |z| (x, z))) {
            let [x, z] = [x, z].map(|tenths| 0.1 * f32::from(tenths));
            let point = placement.to_world(Vec3::new(x, rise * x, z));
            let found = navmesh.nearest(point, [0.0, 1.0, 0.0]).unwrap().unwrap();
            assert_eq!(
                navmesh.polygon(found.polygon).unwrap().area(),
                road,
                "seed {seed}: {x}, {z}"
            );
        }
        let beside = placement.to_world(Vec3::new(-3.0, -3.0 * rise, 0.0));
        let found = navmesh.nearest(beside, [0.0, 1.0, 0.0]).unwrap().unwrap();
        assert_eq!(navmesh.polygon(found.polygon).unwrap().area(), Area::GROUND);
    }
}
