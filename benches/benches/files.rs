//! Measures each reader on a file of a usual size and on one ten times as large, with the bake or the
//! import that follows it. The time and the peak heap use are both given for each item of the file.

use std::{fmt::Write, hint::black_box};

use peak_alloc::PeakAlloc;
use trailcast::{BakeSettings, UpAxis};
use trailcast_benches::{Bench, bake_level, is_timing, town};
use trailcast_harness::{
    cli::check_config,
    level::sample,
    read::batch::{self, Role},
};
use trailcast_std::{
    Annotations, World, export, import,
    read::{map, obj},
};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const MAP_YAML: &[u8] =
    b"{image: a.pgm, resolution: 0.05, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.2}";

/// Records the time and the memory of some work on a file's bytes.
fn measure<T>(
    bench: &mut Bench,
    [what, items]: [&str; 2],
    count: usize,
    file: &[u8],
    work: impl Fn(&[u8]) -> T,
) {
    let name = format!("{count} {items}");
    let work = || drop(black_box(work(file)));
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    work();
    let peak = HEAP.peak_usage() - before + file.len();
    bench.record(&format!("{what}: peak bytes"), &name, "trailcast", peak as f64 / count as f64);
    bench.time([what, &name], count, &[("trailcast", &work)]);
}

/// A PGM of rooms 5 wide, with a door in each wall and a pillar in each room.
fn rooms(side: usize) -> Vec<u8> {
    let grey = |at: usize| match [at % side % 100, at / side % 100] {
        [0..3, 40..60] | [40..60, 0..3] => 254,
        [0..3, _] | [_, 0..3] | [30..36, 60..64] => 0,
        _ => 254,
    };
    format!("P5 {side} {side} 255\n").bytes().chain((0..side * side).map(grey)).collect()
}

fn lines(count: usize, first: &str, line: impl Fn(usize) -> String) -> String {
    (0..count).fold(first.into(), |mut text, number| {
        writeln!(text, "{}", line(number)).expect("a string takes it");
        text
    })
}

fn main() {
    const SOUND: &str = "a sound file";
    let bench = &mut Bench::default();
    let none = Annotations::default();
    let settings = BakeSettings::for_agent(0.25, 1.0, 0.1);
    let sizes = if is_timing() {
        [[15, 2000, 100_000], [49, 6325, 1_000_000]]
    } else {
        [[1, 100, 100], [2, 200, 1000]]
    };
    for [plots, side, rows] in sizes {
        let level = town(plots as _);
        let text = sample::to_obj(&level);
        let read = |bytes: &[u8]| obj::parse(bytes, 1.0).expect(SOUND);
        let triangles = level.triangle_count();
        measure(bench, ["an OBJ, read", "triangles"], triangles, text.as_bytes(), read);
        measure(bench, ["an OBJ, baked", "triangles"], triangles, text.as_bytes(), |it| {
            bake_level(&read(it), 1)
        });

        let world = World::bake(&level, &BakeSettings::default()).expect(SOUND);
        let drawn = export::obj::write(world.navmesh());
        let polygons = world.navmesh().polygons().count();
        measure(
            bench,
            ["a drawn navmesh, imported", "polygons"],
            polygons,
            drawn.as_bytes(),
            |bytes| import::drawn(&read(bytes), &BakeSettings::default(), &none).expect(SOUND),
        );

        let read_map = |image: &[u8]| {
            World::bake(&map::parse(MAP_YAML, image, 1.0).expect(SOUND), &settings).expect(SOUND)
        };
        let image = rooms(side);
        measure(bench, ["a map, baked", "pixels"], side * side, &image, read_map);

        let world = read_map(&image);
        let tiles =
            export::detour::write(world.navmesh(), &export::detour::PolygonFlagRules::default())
                .expect(SOUND);
        measure(
            bench,
            ["Detour's tiles, imported", "polygons"],
            tiles.polygons,
            &tiles.bytes,
            |bytes| import::detour(bytes, UpAxis::Z, &none).expect(SOUND),
        );

        let csv = lines(rows, "name,sx,sy,sz,ex,ey,ez\n", |row| {
            format!("\"trip, {row}\",{row}.5,0,2.25,18,0.125,-{row}")
        });
        measure(bench, ["a batch, read", "rows"], rows, csv.as_bytes(), |it| {
            batch::parse(it, Role::End).expect(SOUND)
        });
        let toml = lines(rows / 10, "", |link| {
            format!("[[links]]\nfrom = [{link}, 0, 1]\nto = [{link}, 2, 4]")
        });
        measure(bench, ["a config, read", "links"], rows / 10, toml.as_bytes(), |it| {
            check_config(it).expect(SOUND);
        });
    }
}
