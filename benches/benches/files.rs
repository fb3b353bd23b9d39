//! Measures reading an OBJ's text and baking it, for half a million triangles and for five million.
//! The time and the peak heap use are both given per triangle.

use std::hint::black_box;

use peak_alloc::PeakAlloc;
use trailcast_benches::{Bench, bake_level, is_timing, town};
use trailcast_harness::level::sample;
use trailcast_std::read::obj;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() {
    let mut bench = Bench::default();
    for plots in if is_timing() { [15, 49] } else { [1, 2] } {
        let level = town(plots);
        let text = sample::to_obj(&level);
        let triangles = level.indices().count();
        let name = format!("{triangles} triangles");
        let read = || obj::parse(text.as_bytes(), 1.0).expect("a sound file");
        let read_and_bake = || drop(black_box(bake_level(&read(), 1)));

        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        read_and_bake();
        let peak = HEAP.peak_usage() - before + text.len();
        bench.record(
            "peak bytes a triangle",
            &name,
            "read and baked",
            peak as f64 / triangles as f64,
        );
        bench.time(
            ["an OBJ", &name],
            triangles,
            &[("read", &|| drop(black_box(read()))), ("read and baked", &read_and_bake)],
        );
    }
}
