//! Measures how costs grow with ten times the triangles, the shapes or the walkable area.
//!
//! Builds and bakes are timed for the same amount of input: ten small ones against one large.

use std::hint::black_box;

use fastrand::Rng;
use trailcast::{Query, Ray, Vec3};
use trailcast_benches::{
    Bench, Implementation, bake_level, is_timing, random_rays,
    scene_description::SceneDescription,
    solids::{SolidKind, random_direction},
    town,
};

const SIZES: [&str; 2] = ["small", "ten times"];
const RAY_COUNT: usize = 20_000;

fn main() {
    let mut bench = Bench::default();
    scale_towns(&mut bench);
    scale_scenes(&mut bench);
}

fn scale_towns(bench: &mut Bench) {
    let towns = if is_timing() { [5, 16] } else { [1, 3] }.map(town);
    time_builds(bench, ["growth of a build", "town"], |size| drop(black_box(towns[size].mesh())));
    time_builds(bench, ["growth of a bake", "town"], |size| {
        drop(black_box(bake_level(&towns[size], 1)));
    });
    for (size, town) in SIZES.iter().zip(&towns) {
        bench.record(
            "growth of bake scratch, KiB",
            "town",
            size,
            bake_level(town, 1).scratch_peak_bytes as f64 / 1024.0,
        );
    }
    let [small, large] = towns.map(|town| {
        let mesh = town.mesh().expect("a sound level");
        let rays = random_rays(&town, RAY_COUNT);
        move |&index: &usize| {
            let [origin, direction] = rays[index];
            Some(black_box(mesh.raycast(&Ray::new(origin, direction, 1e4).ok()?))?.distance)
        }
    });
    time_raycasts(bench, "town", [&small, &large]);
}

fn scale_scenes(bench: &mut Bench) {
    let shapes = if is_timing() { [10_000, 100_000] } else { [100, 1000] };
    let descriptions = shapes.map(|shapes| SceneDescription::new(shapes, SolidKind::MIXED));
    time_builds(bench, ["growth of a build", "scene"], |size| {
        drop(black_box(descriptions[size].build_scene()));
    });
    let [small, large] = descriptions.map(|description| {
        let scene = description.build_scene().0;
        let rng = &mut Rng::with_seed(7);
        let rays: Vec<[Vec3; 2]> = (0..RAY_COUNT)
            .map(|_| [description.random_point(rng), random_direction(rng)])
            .collect();
        move |&index: &usize| {
            let [origin, direction] = rays[index];
            let ray = Ray::new(origin, direction, 100.0).ok()?;
            Some(black_box(scene.raycast_block(&ray, &Query::new()))?.distance)
        }
    });
    time_raycasts(bench, "scene", [&small, &large]);
}

fn time_builds(bench: &mut Bench, title: [&str; 2], build: impl Fn(usize)) {
    bench.time(
        title,
        1,
        &[(SIZES[0], &|| (0..10).for_each(|_| build(0))), (SIZES[1], &|| build(1))],
    );
}

fn time_raycasts(bench: &mut Bench, level: &str, [small, large]: [&dyn Implementation<usize>; 2]) {
    let indices: Vec<usize> = (0..RAY_COUNT).collect();
    bench.time_queries(
        ["growth of a ray", level],
        &indices,
        &[(SIZES[0], small), (SIZES[1], large)],
    );
}
