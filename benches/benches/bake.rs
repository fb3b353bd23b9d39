//! Times the baking of whole levels, beside Recast.
//!
//! Each side starts from indexed triangles and ends with every tile's bytes, so choosing each
//! tile's triangles is timed too.

use std::{hint::black_box, thread};

#[cfg(feature = "recast")]
use trailcast_benches::peers::recast;
use trailcast_benches::{Bench, OURS, bake_level, levels};
use trailcast_harness::level::Level;

fn main() {
    let mut bench = Bench::default();
    for (name, level) in levels() {
        let ours = bake_level(&level, 1);
        assert_eq!(ours.set.as_bytes(), bake_level(&level, 2).set.as_bytes());
        bench.record("bake scratch, KiB", name, OURS, ours.scratch_peak_bytes as f64 / 1024.0);

        #[cfg(feature = "recast")]
        let indices: Vec<[u32; 3]> = level.indices().collect();
        #[cfg(feature = "recast")]
        {
            let theirs = recast::bake(&level.vertices, &indices);
            let tiles = ours.set.tiles().map(|tile| tile.expect("a sound tile"));
            let area: f64 = tiles.map(|tile| f64::from(tile.walkable_area())).sum();
            let agrees =
                theirs.failed_tiles == 0 && (area / theirs.walkable_area - 1.0).abs() < 0.07;
            assert!(agrees, "{name}: an area of {area}, and Recast has {theirs:?}");
        }
        bench.time(
            ["bake", name],
            1,
            &[
                (OURS, &|| drop(black_box(bake_level(&level, 1)))),
                #[cfg(feature = "recast")]
                ("Recast", &|| _ = black_box(recast::bake(&level.vertices, &indices))),
                ("two threads", &|| drop(black_box(bake_level(&level, 2)))),
                ("two at once", &|| bake_twice_in_parallel(&level)),
            ],
        );
    }
}

/// Runs two bakes at once that share nothing, to show the most that a second core can give.
fn bake_twice_in_parallel(level: &Level) {
    thread::scope(|scope| {
        scope.spawn(|| drop(black_box(bake_level(level, 1))));
        drop(black_box(bake_level(level, 1)));
    });
}
