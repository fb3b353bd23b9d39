//! The levels that are measured, and the rays on them.

use std::{env, path::PathBuf};

use trailcast::{BakeSettings, Vec3};
use trailcast_harness::level::sample;
use trailcast_std::{
    BakeOptions, Level,
    bake::{BakedLevel, bake},
    read,
};

use crate::{BATCH_LEN, is_timing, town::town};

/// The real levels, or the sample level unless `TRAILCAST_DATA` is set, and then a town.
pub fn levels() -> Vec<(&'static str, Level)> {
    const REAL: [(&str, f64); 5] = [
        ("nav_test", 1.0),
        ("dungeon", 1.0),
        ("undulating", 1.0),
        ("building", 1.0),
        ("pandora", 0.125),
    ];
    let town = ("town", town(if is_timing() { 16 } else { 2 }));
    let Some(data) = env::var_os("TRAILCAST_DATA").map(PathBuf::from) else {
        eprintln!("TRAILCAST_DATA isn't set, so the sample level stands in for the real ones");
        return vec![("sample", sample::level()), town];
    };
    let read =
        |name: &str, scale: f64| read::level(&data.join(format!("levels/{name}.obj")), scale);
    let real =
        REAL.map(|(name, scale)| (name, read(name, scale).expect("a level in TRAILCAST_DATA")));
    real.into_iter().chain([town]).collect()
}

/// [`levels`] and, with `TRAILCAST_DATA`, a game map of several storeys.
pub fn levels_to_bake() -> Vec<(&'static str, Level)> {
    let auster = env::var_os("TRAILCAST_DATA").map(|data| {
        let path = PathBuf::from(data).join("levels/auster.obj");
        ("auster", read::level(&path, 0.125).expect("a level in TRAILCAST_DATA"))
    });
    levels().into_iter().chain(auster).collect()
}

/// Random rays, as origins and unit directions. Each starts from 0.2 to 2 in front of a uniformly
/// chosen point of the level's surface.
pub fn random_rays(level: &Level, count: usize) -> Vec<[Vec3; 2]> {
    let triangles: Vec<[Vec3; 3]> = level.triangles().collect();
    let mut total = 0.0;
    let mut add_area = |&[a, b, c]: &[Vec3; 3]| {
        total += f64::from((b - a).cross(c - a).length());
        total
    };
    let areas: Vec<f64> = triangles.iter().map(&mut add_area).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut ray = || {
        let pick = rng.f64() * total;
        let [a, b, c] = triangles[areas.partition_point(|&area| area < pick)];
        let surface = a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt());
        let origin = surface + (b - a).cross(c - a).normalized()? * (0.2 + 1.8 * rng.f32());
        let in_cube = Vec3::from([(); 3].map(|()| 2.0 * rng.f32() - 1.0));
        Some([origin, in_cube.normalized().filter(|_| in_cube.length() <= 1.0)?])
    };
    std::iter::repeat_with(&mut ray).flatten().take(count).collect()
}

/// Fans of [`BATCH_LEN`] rays, each about one of the [`random_rays`]. A fan is a square grid 60°
/// across, in tiles of four by four, which is the best order for packets.
pub fn ray_fans(level: &Level, count: usize) -> Vec<[Vec3; 2]> {
    const SIDE: usize = BATCH_LEN.isqrt();
    let offset = |index: usize| 1.155 * ((index as f32 + 0.5) / SIDE as f32 - 0.5);
    let fan = |[origin, ahead]: [Vec3; 2]| {
        let right = ahead.cross(Vec3::new(0.0, 1.0, 0.0)).normalized().expect("a slanted ray");
        (0..BATCH_LEN).map(move |index| {
            let (tile, within) = (index / 16, index % 16);
            let column = 4 * (tile % (SIDE / 4)) + within % 4;
            let row = 4 * (tile / (SIDE / 4)) + within / 4;
            let direction = ahead + right * offset(column) + right.cross(ahead) * offset(row);
            [origin, direction / direction.length()]
        })
    };
    random_rays(level, count).into_iter().flat_map(fan).collect()
}

/// Bakes a level at the default settings.
pub fn bake_level(level: &Level, threads: usize) -> BakedLevel {
    bake(level, &BakeSettings::default(), &BakeOptions { threads, ..BakeOptions::default() })
        .expect("a sound level")
}
