//! `trailcast crowd`.

use trailcast::draw::Color;

use crate::support::{
    crowd_scenarios::rectangles,
    folder::*,
    pictures::{pixels_in, png_frames, svg_texts},
};

/// A hall in which two agents swap places, and an island.
fn hall() -> Folder {
    let folder = Folder::new();
    let level = rectangles(&[[[-12.0, 12.0], [-1.8, 1.8]], [[16.0, 24.0], [-4.0, 4.0]]]);
    folder.write_level("hall.obj", &level);
    folder.json("bake hall.obj -o hall.nav");
    folder.write("swap.csv", "-9,0,0,9,0,0\n9,0,0,-9,0,0\n");
    folder
}

fn trace(folder: &Folder) -> Vec<[f64; 5]> {
    let text = String::from_utf8(folder.read("trace.csv")).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    assert_eq!(header, "frame,agent,x,y,z");
    let numbers = |row: &str| row.split(',').map(|it| it.parse().unwrap()).collect::<Vec<f64>>();
    rows.lines().map(|row| numbers(row).try_into().unwrap()).collect()
}

#[test]
fn the_trace_has_each_agent_in_each_frame_at_the_rate_and_speed_asked_for() {
    let folder = hall();
    let call = "crowd hall.nav --batch swap.csv --seconds 12 --rate 20 --speed 2 --trace trace.csv";
    let report = folder.json(call);
    assert_eq!([&report["agents"], &report["arrived"]], [2, 2]);
    assert!((9.0..11.0).contains(&number(&report["arrival_seconds"])));

    let rows = trace(&folder);
    assert_eq!(rows.len(), 2 * 241);
    assert_eq!(rows[..2], [[0.0, 0.0, -9.0, 0.0, 0.0], [0.0, 1.0, 9.0, 0.0, 0.0]]);
    let distance = |a: [f64; 5], b: [f64; 5]| (a[2] - b[2]).hypot(a[4] - b[4]);
    assert!(rows.chunks(2).all(|frame| distance(frame[0], frame[1]) >= 1.1999));
    assert!(rows.windows(3).all(|rows| distance(rows[0], rows[2]) <= 0.1));
    assert!(distance(rows[481], rows[0]) < 0.1 && distance(rows[480], rows[1]) < 0.1);
}

#[test]
fn agents_leave_near_their_goals_and_those_that_cannot_arrive_are_named() {
    let folder = hall();
    folder.write("trips.csv", "-9,0,0,-2,0,0\n\n5,0,0,20,0,0\n");
    let call = "crowd hall.nav --batch trips.csv --seconds 5 --leave-within 3 --trace trace.csv";
    let report = folder.json(call);
    let late = &report["not_arrived"][0];
    assert_eq!([&report["arrived"], &late["agent"], &late["line"]], [1, 1, 3]);
    assert_eq!(late["status"], "unreachable");
    let last = trace(&folder).into_iter().rfind(|row| row[1] == 0.0).unwrap();
    assert!((-5.0..-4.85).contains(&last[2]), "{last:?}");
    assert!(folder.run(call, 0)[0].contains("agent 1, of line 3: unreachable"));
}

#[test]
fn the_picture_is_an_animation_in_which_the_agents_arrive() {
    let folder = hall();
    folder.json("crowd hall.nav --batch swap.csv --seconds 60 --picture run.png --size 320x200");
    let frames = png_frames(&folder.read("run.png"));
    assert!((60..130).contains(&frames.len()), "{}", frames.len());
    assert!(!pixels_in(&frames[20].0, Color::VELOCITY).is_empty());
    assert_ne!(frames[20].0.pixels, frames[40].0.pixels);

    folder.json("crowd hall.nav --batch swap.csv --seconds 60 --picture end.svg");
    let texts = svg_texts(&String::from_utf8(folder.read("end.svg")).unwrap());
    assert!(texts.iter().any(|text| text.ends_with("2 of 2 have arrived")), "{texts:?}");
}

#[test]
fn bad_calls_are_refused_before_the_work() {
    let folder = hall();
    let call = "crowd hall.nav --batch swap.csv --seconds";
    folder.fails(&format!("{call} -1"), 2, "--seconds");
    folder.fails(&format!("{call} 1 --rate 0"), 2, "from 0.1 to 10000");
    folder.fails(&format!("{call} 1 --speed nan"), 2, "--speed");
    folder.fails(&format!("{call} 1e9"), 1, "lower --seconds or --rate");
    folder.run(&format!("{call} 1 --trace swap.csv"), 1);
    assert_eq!(folder.read("swap.csv"), b"-9,0,0,9,0,0\n9,0,0,-9,0,0\n");
}

#[test]
fn the_demos_trips_all_end() {
    let folder = Folder::new();
    folder.json("demo --out demo");
    let report = folder.json("crowd demo/level.nav --batch demo/trips.csv --seconds 60");
    assert_eq!([&report["agents"], &report["arrived"]], [24, 24]);
}
