//! Baking whole levels, beside Recast.
//!
//! Each side starts from indexed triangles and ends with every tile's bytes, so choosing each
//! tile's triangles is timed too.

use std::{
    hint::black_box,
    sync::atomic::{AtomicI32, Ordering},
    thread,
};

#[cfg(feature = "recast")]
use trailcast_benches::peers::recast;
use trailcast_benches::{Bench, OURS, baked, levels};

fn main() {
    let mut bench = Bench::default();
    for (name, level) in levels() {
        let ours = baked(&level, 1);
        assert_eq!(ours.set.as_bytes(), baked(&level, 2).set.as_bytes());
        bench.note("bake scratch, KiB", name, OURS, ours.scratch_peak_bytes as f64 / 1024.0);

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
        bench.run(
            ["bake", name],
            1,
            &[
                (OURS, &|| drop(black_box(baked(&level, 1)))),
                #[cfg(feature = "recast")]
                ("Recast", &|| _ = black_box(recast::bake(&level.vertices, &indices))),
                ("two threads", &|| drop(black_box(baked(&level, 2)))),
            ],
        );
    }
    arithmetic(&mut bench);
}

/// What a second thread can give on this machine: pieces of work that share nothing but a counter.
fn arithmetic(bench: &mut Bench) {
    let work = |left: &AtomicI32| {
        while left.fetch_sub(1, Ordering::Relaxed) > 0 {
            let step =
                |sums: [u64; 8], index: u64| black_box(sums.map(|sum| sum.wrapping_mul(3) ^ index));
            black_box((0..20_000).fold([1; 8], step));
        }
    };
    let on = |threads: usize| {
        let left = &AtomicI32::new(300);
        thread::scope(|scope| {
            (1..threads).for_each(|_| _ = scope.spawn(|| work(left)));
            work(left);
        });
    };
    bench.run(
        ["plain arithmetic", "this machine"],
        1,
        &[("one thread", &|| on(1)), ("two threads", &|| on(2))],
    );
}
