//! The commands that draw: `render`, `view`, and queries with `--picture`.

use trailcast::draw::Color;

use crate::support::{
    folder::{Folder, number},
    pictures::{pixels_in, png_frames, svg_texts},
    *,
};

const PATH: &str = "--from 3,0,24 --to 15.5,3.6,9.5";
const TOUCH_FLAGS: &str = "--touch glass* --touch foliage*";

/// Runs `call` to write `out.svg`, and returns its caption, labels and legend, each between `|`s.
fn text(folder: &Folder, call: &str) -> String {
    folder.run(&format!("{call} out.svg --size 1000x400"), 0);
    format!("|{}|", svg_texts(&String::from_utf8(folder.read("out.svg")).unwrap()).join("|"))
}

#[track_caller]
fn assert_shows(folder: &Folder, call: &str, present: &[&str], absent: &[&str]) {
    let text = text(folder, call);
    assert!(
        present.iter().all(|it| text.contains(it)) && !absent.iter().any(|it| text.contains(it)),
        "{call}: {text}"
    );
}

#[test]
fn renders_flags_choose_what_is_shown() {
    let folder = Folder::new();
    folder.json("bake level.obj -o level.nav");
    let shows = |flags: &str, present: &[&str], absent: &[&str]| {
        assert_shows(&folder, &format!("render {flags} -o"), present, absent);
    };
    shows("level.obj", &["|level|", "|navmesh|"], &["|path|", "|tile border|"]);
    shows("level.obj --no-navmesh --names", &["|level|", "|ground|"], &["|navmesh|"]);
    shows("level.nav --tile-borders", &["|navmesh|", "|tile border|", "|1,2|"], &["|level|"]);
    shows("level.nav --tile-borders --tile 1,2", &["|tile 1,2|", "|1,2|"], &["|1,1|"]);
    shows("level.obj --nav level.nav --no-level", &["|navmesh|"], &["|level|"]);
    shows(
        "level.obj --stage erode",
        &["stage 4 of 13", "|within the agent's radius|"],
        &["|navmesh|"],
    );
    shows("level.obj --tree-depth 2", &["|box at this depth|"], &["|parent|", "|navmesh|"]);
    shows(
        "level.obj --tree-depth 2 --tree-parents --tree-faces --tree-of scene",
        &["|parent|"],
        &[],
    );
    shows(&format!("level.obj {PATH}"), &["path: complete", "|path|"], &["|corridor|"]);
    shows(&format!("level.nav {PATH} --search"), &["|corridor|", "|searched|"], &[]);
    shows("level.obj --door 6,0,12.6:9.4,2.7,13", &["|shut|"], &[]);
    let ray = format!("level.obj --ray 24,1.3,24.5:-0.93,0.02,-1 {TOUCH_FLAGS}");
    shows(&ray, &["|touch|", "|block and its normal|"], &["|node visited|"]);
    shows(&format!("{ray} --nodes"), &["|node visited|"], &[]);
    shows("level.obj --no-legend", &[], &["|level|"]);
}

#[test]
fn a_slice_shows_the_storey_under_another_whichever_way_is_up() {
    let folder = Folder::new();
    let storeys =
        [floor([0.0, 9.0], 0.0, [0.0, 9.0]), floor([-2.0, 11.0], 4.0, [-2.0, 11.0])].concat();
    folder.write_level("y.obj", &storeys);
    folder.write_level("z.obj", &transformed(storeys, |at| trailcast::UpAxis::Z.to_world(at)));
    let path_pixels = |flags: &str| {
        folder.json(&format!("render {flags} --top-down --no-legend --size 200x200 -o out.png"));
        pixels_in(&png_frames(&folder.read("out.png"))[0].0, Color::PATH).len()
    };
    for level in ["y.obj --from 2,0,2 --to 7,0,7", "z.obj --up z --from 2,-2,0 --to 7,-7,0"] {
        assert_eq!(path_pixels(level), 0);
        assert!(path_pixels(&format!("{level} --slice 3")) > 200);
    }
}

#[test]
fn queries_draw_their_answers_and_print_what_they_would_have() {
    let folder = Folder::new();
    folder.json("bake level.obj -o level.nav");
    let calls: [(String, &[&str]); 6] = [
        (
            format!("raycast level.obj --from 24,1.3,24.5 --dir -0.93,0.02,-1 {TOUCH_FLAGS}"),
            &["ray: 2 touches; blocked by", "|touch|"],
        ),
        (
            "sweep level.obj --shape capsule:0.4,0.5 --from 10,1,24 --dir 0,0,-1".into(),
            &["sweep: 0 touches; blocked by"],
        ),
        ("overlap level.obj --shape sphere:0.5 --at 10,0.4,26.4".into(), &["overlap:", "|touch|"]),
        (format!("path level.nav {PATH}"), &["path: complete", "|path|"]),
        ("explain level.obj --at 0.1,0,0.1".into(), &["stage"]),
        ("explain level.obj --at 3,0,24 --to 15.5,3.6,9.5 --agent-radius 1".into(), &["|navmesh|"]),
    ];
    for (call, present) in calls {
        assert_shows(&folder, &format!("{call} --picture"), present, &[]);
        assert_eq!(
            folder.json(&format!("{call} --picture out.png --size 90x60")),
            folder.json(&call)
        );
        assert_eq!(png_frames(&folder.read("out.png"))[0].0.size, [90, 60]);
    }
}

#[test]
fn a_bake_animation_has_a_frame_for_each_stage() {
    let folder = Folder::new();
    folder.json("render level.obj --animate bake --size 480x360 -o out.png");
    let delays: Vec<u32> =
        png_frames(&folder.read("out.png")).iter().map(|frame| frame.1).collect();
    assert_eq!(delays, [&[1500; 12][..], &[3000]].concat());
}

#[test]
fn an_animated_agent_replans_when_a_door_shuts_and_still_arrives() {
    let folder = Folder::new();
    // A wall across z = 10, with a door at x = 3 and a gap at the far end.
    let wall = |x| solid(closed_box(x, [0.0, 1.0], [9.8, 10.2]));
    folder.write_level(
        "yard.obj",
        &[floor([0.0, 20.0], 0.0, [0.0, 20.0]), wall([0.0, 2.0]), wall([4.0, 17.0])].concat(),
    );
    let call = "render yard.obj --animate path --from 3,0,2 --to 3,0,18 --top-down --no-legend --size 208x208 -o out.png";
    let agent_pixels = |call: &str| -> Vec<[u32; 2]> {
        let frames = png_frames(&(folder.json(call), folder.read("out.png")).1);
        frames
            .iter()
            .map(|(image, _)| *pixels_in(image, Color::AGENT).first().unwrap_or(&[0, 0]))
            .filter(|at| at[0] > 0)
            .collect()
    };
    let shut = format!("{call} --door 2,0,9.6:4,2,10.4");
    let open = agent_pixels(call);
    let detour = agent_pixels(&shut);
    assert!(
        open.iter().all(|at| at[0] < 45) && detour.iter().any(|at| at[0] > 170),
        "{open:?} {detour:?}"
    );
    assert!(detour.iter().take_while(|at| at[0] < 45).any(|at| at[1] > 60));
    assert!(
        [open, detour]
            .iter()
            .all(|agent_pixels| agent_pixels.last().is_some_and(|at| at[0] < 45 && at[1] > 170))
    );
    assert!(number(&folder.json(&shut)["route"]["length"]) > 30.0);
}

#[test]
fn wrong_calls_write_no_picture() {
    let folder = Folder::new();
    folder.json("bake level.obj -o level.nav");
    for (flags, code, text) in [
        ("level.nav --stage erode -o out.png", 2, "needs a level"),
        ("level.obj --stage baking -o out.png", 2, "regions"),
        ("level.obj --animate bake -o out.svg", 2, "not SVG"),
        ("level.obj --animate path -o out.png", 2, "--from"),
        ("level.obj --slice 5,2 -o out.png", 2, "a lower and a higher"),
        ("level.obj --size 0x9 -o out.png", 2, "up to 8192"),
        ("level.obj -o out.jpg", 2, ".png or .svg"),
        ("level.obj --tile 99,0 -o out.png", 1, "nothing to show"),
    ] {
        folder.fails(&format!("render {flags}"), code, text);
    }
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 2);
}

#[test]
#[cfg(not(any(windows, target_os = "macos")))]
fn with_no_display_view_says_so_and_points_to_render() {
    let folder = Folder::new();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_trailcast"));
    let output =
        command.args(["view", "level.obj"]).current_dir(&folder.0).env_clear().output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        error.contains("no display") && error.contains("trailcast render level.obj"),
        "{error}"
    );
}

#[test]
fn flags_that_would_show_nothing_say_so_or_take_effect() {
    let folder = Folder::new();
    folder.json("bake level.obj -o level.nav");
    folder.fails("render level.obj --slice -5 -o a.png", 1, "the heights go from");
    folder.fails("render level.nav --nav level.nav -o a.png", 2, "--nav needs a level");
    folder.json("render level.obj --stage regions --tile-borders --size 640x400 -o a.svg");
    assert!(String::from_utf8(folder.read("a.svg")).unwrap().contains(">1,1<"));
}

#[test]
fn a_far_point_leaves_the_level_in_sight() {
    let folder = Folder::new();
    for call in [
        "render level.obj --from 3,0,24 --to 5000,0,0 -o",
        "raycast level.obj --from 10,1000,20 --dir 0,-1,0 --picture",
        "explain level.obj --at 30,9,30 --picture",
    ] {
        folder.json(&format!("{call} a.png --no-legend --size 320x200"));
        let mut png =
            png::Decoder::new(std::io::Cursor::new(folder.read("a.png"))).read_info().unwrap();
        let mut pixels = vec![0; png.output_buffer_size().unwrap()];
        png.next_frame(&mut pixels).unwrap();
        assert!(
            pixels.iter().filter(|&&channel| channel < 235).count() * 12 > pixels.len(),
            "{call}"
        );
    }
}
