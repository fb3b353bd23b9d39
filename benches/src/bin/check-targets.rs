//! Prints each target beside its figures in both builds, as a Markdown table, and fails on a miss.

use std::{env, fs, process::ExitCode};

use trailcast_benches::{
    figures::Figure,
    targets::{Build, TARGETS},
};

fn main() -> ExitCode {
    let Ok([native, plain]) = <[String; 2]>::try_from(env::args().skip(1).collect::<Vec<_>>())
    else {
        eprintln!("usage: check-targets NATIVE_FIGURES PLAIN_FIGURES");
        return ExitCode::from(2);
    };
    let builds = [(Build::Native, read(&native)), (Build::Plain, read(&plain))];
    println!("| Work | Target | Native | Plain | |\n|---|---|---|---|---|");
    let mut misses = 0;
    for target in TARGETS {
        let mut is_met = false;
        let [native, plain] = builds.each_ref().map(|(build, figures)| {
            let measured = target.measure(figures);
            let shown = measured.map_or("none".into(), |value| {
                format!("{value:.*}", if value < 10.0 { 2 } else { 1 })
            });
            is_met |= *build == target.build && target.is_met_by(measured);
            if *build == target.build { format!("**{shown}**") } else { shown }
        });
        misses += usize::from(!is_met);
        let mark = if is_met { "" } else { "missed " };
        println!(
            "| {} | {} | {native} | {plain} | {mark}|",
            target.title,
            target.describe_threshold()
        );
    }
    println!("\n{misses} of {} targets missed. Each is held to the figure in bold.", TARGETS.len());
    ExitCode::from(u8::from(misses > 0))
}

fn read(path: &str) -> Vec<Figure> {
    let text =
        fs::read_to_string(path).unwrap_or_else(|error| panic!("can't read {path}: {error}"));
    text.lines()
        .map(|row| Figure::parse(row).unwrap_or_else(|| panic!("{path}: a bad row: {row}")))
        .collect()
}
