//! How costs grow with ten times the triangles, the shapes or the ground.
//!
//! Builds and bakes are timed for the same amount of input: ten small ones against one large.

use std::hint::black_box;

use fastrand::Rng;
use trailcast::{Query, Ray, Vec3};
use trailcast_benches::{
    Answer, Bench, baked,
    crowd::Crowd,
    is_timing, rays,
    solids::{Kind, direction},
    town,
};

const SIZES: [&str; 2] = ["small", "ten times"];
const RAYS: usize = 20_000;

fn main() {
    let mut bench = Bench::default();
    towns(&mut bench);
    crowds(&mut bench);
}

fn towns(bench: &mut Bench) {
    let towns = if is_timing() { [5, 16] } else { [1, 3] }.map(town);
    makers(bench, ["growth of a build", "town"], |size| drop(black_box(towns[size].mesh())));
    makers(bench, ["growth of a bake", "town"], |size| drop(black_box(baked(&towns[size], 1))));
    for (size, town) in SIZES.iter().zip(&towns) {
        bench.note(
            "growth of bake scratch, KiB",
            "town",
            size,
            baked(town, 1).scratch_peak_bytes as f64 / 1024.0,
        );
    }
    let [small, large] = towns.map(|town| {
        let mesh = town.mesh().expect("a sound level");
        let rays = rays(&town, RAYS);
        move |&index: &usize| {
            let [origin, direction] = rays[index];
            Some(black_box(mesh.raycast(&Ray::new(origin, direction, 1e4).ok()?))?.distance)
        }
    });
    casters(bench, "town", [&small, &large]);
}

fn crowds(bench: &mut Bench) {
    let shapes = if is_timing() { [10_000, 100_000] } else { [100, 1000] };
    let crowds = shapes.map(|shapes| Crowd::new(shapes, Kind::MIXED));
    makers(bench, ["growth of a build", "scene"], |size| drop(black_box(crowds[size].scene())));
    let [small, large] = crowds.map(|crowd| {
        let scene = crowd.scene().0;
        let random = &mut Rng::with_seed(7);
        let rays: Vec<[Vec3; 2]> =
            (0..RAYS).map(|_| [crowd.somewhere(random), direction(random)]).collect();
        move |&index: &usize| {
            let [origin, direction] = rays[index];
            let ray = Ray::new(origin, direction, 100.0).ok()?;
            Some(black_box(scene.raycast_block(&ray, &Query::new()))?.distance)
        }
    });
    casters(bench, "scene", [&small, &large]);
}

fn makers(bench: &mut Bench, title: [&str; 2], make: impl Fn(usize)) {
    bench.run(title, 1, &[(SIZES[0], &|| (0..10).for_each(|_| make(0))), (SIZES[1], &|| make(1))]);
}

fn casters(bench: &mut Bench, level: &str, [small, large]: [&dyn Answer<usize>; 2]) {
    let indices: Vec<usize> = (0..RAYS).collect();
    bench.race(["growth of a ray", level], &indices, &[(SIZES[0], small), (SIZES[1], large)]);
}
