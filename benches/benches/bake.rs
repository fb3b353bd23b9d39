//! Times the baking of whole levels, beside Recast.
//!
//! Each side starts from indexed triangles and ends with every tile's bytes, so choosing each
//! tile's triangles is timed too.

use std::{hint::black_box, thread};

use trailcast::BakeSettings;
#[cfg(feature = "recast")]
use trailcast_benches::peers::recast;
use trailcast_benches::{Bench, OURS, bake_level, levels};
use trailcast_harness::{
    bake::{BakeOptions, bake},
    level::Level,
};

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
        time_links(&mut bench, name, &level);
    }
}

/// A bake with drops and jumps, beside the same bake without.
fn time_links(bench: &mut Bench, name: &str, level: &Level) {
    let on_foot = BakeSettings::for_agent(0.4, 1.8, 0.55);
    let mut jumping = on_foot;
    jumping.max_drop = 6.0;
    jumping.max_jump_length = 3.0;
    jumping.max_jump_height = 1.0;
    let options = BakeOptions { threads: 1, ..BakeOptions::default() };
    let bake_with = |settings| drop(black_box(bake(level, settings, &options).expect("a bake")));
    bench.time(
        ["bake with links", name],
        1,
        &[(OURS, &|| bake_with(&jumping)), ("no links", &|| bake_with(&on_foot))],
    );
}

/// Runs two bakes at once that share nothing, to show the most that a second core can give.
fn bake_twice_in_parallel(level: &Level) {
    thread::scope(|scope| {
        scope.spawn(|| drop(black_box(bake_level(level, 1))));
        drop(black_box(bake_level(level, 1)));
    });
}
