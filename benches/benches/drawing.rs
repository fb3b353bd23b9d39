//! Times the viewer's frames as the camera orbits each level and its navmesh at 1280 by 720, and
//! the updates of the core's debug outputs when nothing has changed.

use std::time::{Duration, Instant};

use trailcast::draw::{Outputs, OutputsSize};
use trailcast_benches::{is_timing, levels};
use trailcast_harness::draw::{
    render::View,
    viewer::{Viewer, ViewerInput},
};
use trailcast_std::{Level, annotations::Annotations, bake::source::LevelSource};

/// Runs `work` `count` times, and returns its median and longest times in milliseconds.
fn median_and_longest_ms(count: usize, mut work: impl FnMut()) -> [f64; 2] {
    let once = |_| {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    let mut times: Vec<Duration> = (0..count).map(once).collect();
    times.sort_unstable();
    [count / 2, count - 1].map(|index| times[index].as_secs_f64() * 1e3)
}

fn time_frames(name: &str, level: &Level) {
    let annotations = Annotations::default();
    let view = View { size: [1280, 720], ..View::default() };
    let source = LevelSource::new(level, &annotations).expect("a sound level");
    let mut viewer = Viewer::new(&source, &Default::default(), view).expect("a bake");
    viewer.draw().expect("a picture");
    for (distance, notches) in [("whole", 0.0), ("close", 7.0)] {
        viewer.handle(ViewerInput::Zoom(notches, [640.0, 360.0]));
        let [median, longest] = median_and_longest_ms(if is_timing() { 120 } else { 1 }, || {
            // Orbits by three degrees.
            viewer.handle(ViewerInput::Orbit([10.0, 0.0]));
            viewer.draw().expect("a picture");
        });
        println!(
            "pictures/{name}/{distance}: {:.0} a second; half take under {median:.1} ms, and all under {longest:.1}",
            1e3 / median
        );
    }
}

fn time_updates(name: &str, level: &Level) {
    let navmesh = trailcast_std::navmesh::load_all(trailcast_benches::bake_level(level, 2).set)
        .expect("room");
    let subject = (level.scene().expect("a sound level"), navmesh);
    let size = OutputsSize::of(&subject);
    let mut outputs = Outputs::new(&size, vec![0; size.storage_bytes()]).expect("room");
    let [first, _] = median_and_longest_ms(1, || outputs.update(&subject).expect("room"));
    let [unchanged, _] = median_and_longest_ms(21, || outputs.update(&subject).expect("room"));
    assert_eq!(outputs.changes().count(), 0);
    println!(
        "updates/{name}: {} outputs in {} KiB; the first takes {first:.2} ms, and an unchanged one {unchanged:.3}",
        outputs.len(),
        size.storage_bytes() / 1024
    );
}

fn main() {
    for (name, level) in levels().iter().filter(|(name, _)| *name != "town") {
        time_frames(name, level);
        time_updates(name, level);
    }
}
