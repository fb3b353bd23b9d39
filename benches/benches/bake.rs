//! Baking whole levels on one thread, beside Recast with the `recast` feature.
//!
//! Each side starts from indexed triangles and ends with every tile's bytes, so choosing each
//! tile's triangles is timed too: for Trailcast that means building the mesh's tree.

use std::hint::black_box;

use trailcast::Settings;
use trailcast_benches::{criterion, levels};
use trailcast_harness::{
    bake::{Baked, Options, bake},
    level::Level,
};

fn our_bake(level: &Level) -> Baked {
    bake(level, &Settings::default(), &Options { threads: 1, ..Options::default() })
        .expect("a sound level")
}

#[cfg(not(feature = "recast"))]
fn main() {
    let mut criterion = criterion();
    for (name, level) in levels() {
        criterion.bench_function(&format!("bake/{name}/trailcast"), |bencher| {
            bencher.iter(|| black_box(our_bake(&level)));
        });
    }
}

#[cfg(feature = "recast")]
fn main() {
    use trailcast_benches::{Contest, recast};

    let (mut criterion, mut contest) = (criterion(), Contest::new("bake", "Recast"));
    for (name, level) in levels() {
        let indices: Vec<[u32; 3]> = level.indices().collect();
        let (ours, theirs) = (our_bake(&level), recast::bake(&level.vertices, &indices));
        let tiles = || ours.set.tiles().map(|tile| tile.expect("a sound tile"));
        let area: f64 = tiles().map(|tile| f64::from(tile.walkable_area())).sum();
        let agrees = theirs.failed_tiles == 0 && (area / theirs.walkable_area - 1.0).abs() < 0.07;
        assert!(agrees, "{name}: an area of {area}, and Recast has {theirs:?}");
        let polygons: usize = tiles().map(|tile| tile.polygons().len()).sum();
        println!(
            "{name}: {polygons} polygons (Recast: {}), {} bytes of scratch",
            theirs.polygons, ours.scratch_peak_bytes
        );

        contest.run(
            &mut criterion,
            name,
            1,
            [&mut || drop(black_box(our_bake(&level))), &mut || {
                _ = black_box(recast::bake(&level.vertices, &indices));
            }],
        );
    }
    contest.print();
}
