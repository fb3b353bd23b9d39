//! The navmesh's surface follows the floor over platforms and pits.

use fastrand::Rng;
use trailcast::{BakeSettings, Vec3};

use super::{LARGE, PERSON, placement::Placement};
use crate::support::{random::between, *};

/// The worst error in the surface's height, in cell heights, over a floor whose strip from x = 0 to
/// `width` is raised or sunk. Points within a cell of a riser don't count.
fn worst_error(settings: &BakeSettings, width: f32, height: f32, seed: u64) -> f32 {
    let z = [-4.0, 4.0];
    let parts = [([-5.0, 0.0], 0.0), ([0.0, width], height), ([width, width + 5.0], 0.0)];
    let triangles = parts.map(|(x, y)| closed_box(x, [-1.0, y], z)).concat();
    let placement = Placement::new(seed);
    let navmesh = placement.bake(&triangles, &[], settings);
    let cell = navmesh.grid().cell_size();
    let mut rng = Rng::with_seed(seed);
    let mut worst = 0.0_f32;
    for (x, y) in [([-3.0, 0.0], 0.0), ([0.0, width], height), ([width, width + 3.0], 0.0)] {
        for _ in 0..150 {
            let x = between(&mut rng, x[0] + cell, x[1] - cell);
            let point = placement.to_world(Vec3::new(x, y, between(&mut rng, -2.8, 2.8)));
            let found = navmesh.nearest(point, [0.0, 3.0, 0.0]).unwrap();
            let found = found.unwrap_or_else(|| panic!("seed {seed}: a hole at x = {x}"));
            worst = worst.max((placement.to_local(found.position).y - y).abs());
        }
    }
    worst / navmesh.grid().cell_height()
}

#[test]
fn the_surface_is_within_two_cell_heights_of_the_floor_except_beside_a_riser() {
    let strips = [
        (LARGE, 1.5, 0.8),
        (LARGE, 0.8, 0.85),
        (LARGE, 3.0, 0.5),
        (LARGE, 1.5, -0.8),
        (PERSON, 0.6, 0.39),
        (PERSON, 1.5, -0.39),
    ];
    let errors = strips.map(|(settings, width, height)| {
        let errors = seeds(24).map(|seed| worst_error(&settings, width, height, seed));
        let worst = errors.fold(0.0, f32::max);
        println!("a strip {width} wide at {height}: off by {worst:.2} cell heights at worst");
        worst
    });
    assert!(errors.iter().all(|&error| error <= 2.0), "{errors:?}");
}
