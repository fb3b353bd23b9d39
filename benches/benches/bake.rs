//! Times the baking of whole levels, beside Recast.
//!
//! Each side starts from indexed triangles and ends with every tile's bytes, so choosing each
//! tile's triangles is timed too.

use std::{hint::black_box, thread};

use trailcast::{Area, BakeSettings, TileSet};
#[cfg(feature = "recast")]
use trailcast_benches::peers::recast;
use trailcast_benches::{Bench, OURS, bake_level, is_timing, levels_to_bake, town_in_parts};
use trailcast_std::{
    BakeOptions, Level,
    annotations::{Annotations, AreaRule, AreaValue},
    bake::{bake, bake_source, source::LevelSource},
};

fn main() {
    let mut bench = Bench::default();
    for (name, level) in levels_to_bake() {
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
                #[cfg(feature = "recast")]
                ("Recast, finer", &|| {
                    _ = black_box(recast::bake_finely(&level.vertices, &indices));
                }),
                ("from a mesh", &|| bake_from_a_mesh(&level)),
                ("two threads", &|| drop(black_box(bake_level(&level, 2)))),
                ("two at once", &|| bake_twice_in_parallel(&level)),
            ],
        );
        time_links(&mut bench, name, &level);
    }
    time_areas_and_solids(&mut bench);
}

/// Bakes as a program with no harness does: builds a mesh, and gives it to `TileSet::bake`.
fn bake_from_a_mesh(level: &Level) {
    let mesh = level.mesh().expect("a sound level");
    let set =
        TileSet::bake(&BakeSettings::default(), &mesh, &mesh.bounds(), Vec::new(), &mut Vec::new());
    black_box(set.expect("a bake"));
}

/// The town with solid boxes and its ground in strips of four areas, beside the bare town.
fn time_areas_and_solids(bench: &mut Bench) {
    let level = town_in_parts(if is_timing() { 8 } else { 1 });
    let pattern = |name: String| name.parse().expect("a sound pattern");
    let rule = |id: u8| AreaRule {
        object: Some(pattern(format!("ground {id}"))),
        material: None,
        area: AreaValue(Area::new(id).expect("a sound area")),
    };
    let annotations = Annotations {
        areas: (0..4).map(rule).collect(),
        solids: vec![pattern("boxes".into())],
        ..Annotations::default()
    };
    let options = BakeOptions { threads: 1, ..BakeOptions::default() };
    let annotated = || {
        let source = LevelSource::new(&level, &annotations).expect("a sound level");
        black_box(bake_source(&source, &BakeSettings::default(), &options).expect("a bake"));
    };
    bench.time(
        ["bake with areas and solids", "town"],
        1,
        &[(OURS, &annotated), ("bare", &|| drop(black_box(bake_level(&level, 1))))],
    );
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
