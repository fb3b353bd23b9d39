//! Input that is past a limit is refused, and empty space counts towards no limit.

use std::fs::File;

use crate::support::{floor, folder::Folder};

#[test]
fn what_is_past_a_limit_is_refused_with_its_cause() {
    let folder = Folder::new();
    File::create(folder.0.path().join("huge.obj")).unwrap().set_len((1 << 32) + 1).unwrap();
    folder.fails("inspect huge.obj", 1, "it has 4294967297 bytes, and the limit is 4294967296");
    File::create(folder.0.path().join("huge.obj")).unwrap().set_len(1 << 31).unwrap();
    folder.fails("inspect huge.obj", 1, "this is no OBJ");
    folder.write("many.stl", [&[0; 80][..], &40_000_000_u32.to_le_bytes()].concat());
    File::options()
        .write(true)
        .open(folder.0.path().join("many.stl"))
        .unwrap()
        .set_len(2_000_000_084)
        .unwrap();
    folder.fails("inspect many.stl", 1, "over 33554432 triangles");
    folder.write("pointer.glb", "version https://git-lfs.github.com/spec/v1\n");
    folder.fails("inspect pointer.glb", 1, "git lfs pull");

    for (far, message_part) in
        [("1e30", "line 3: the coordinate"), ("1e8", "stray vertex"), ("1e5", "stray vertex")]
    {
        folder.write("stray.obj", format!("v 0 0 0\nv 0 0 9\nv {far} 0 {far}\nf 1 2 3"));
        folder.fails("bake stray.obj -o a.nav", 1, message_part);
    }
    folder.fails("bake level.obj -o a.nav --cell-size 1e-9", 2, "cell size");
    folder.fails("bake level.obj -o a.nav --cell-size 1e-9 --agent-radius 0", 1, "--cell-size");
    folder.fails(
        "bake level.obj -o a.nav --cell-size 0.0004 --agent-radius 0 --tile-size 4000",
        1,
        "cells with their borders",
    );
    folder.write(
        "heap.obj",
        format!("v 0 0 0\nv 0 0 3000\nv 3000 0 0\n{}", "f 1 2 3\n".repeat(10_000)),
    );
    folder.fails("bake heap.obj -o a.nav", 1, "tiles between them");
}

#[test]
fn empty_space_between_distant_parts_has_no_tiles_in_any_command() {
    let folder = Folder::new();
    let parts = [0.0, 96_000.0].map(|at| floor([at + 1.0, at + 9.0], 0.0, [at + 1.0, at + 9.0]));
    folder.write_level("far.obj", &parts.concat());
    assert_eq!(folder.json("bake far.obj -o a.nav")["tiles"], 2);
    assert_eq!(folder.json("path a.nav --from 5,0,5 --to 96005,0,96005")["status"], "unreachable");
    assert_eq!(folder.json("explain far.obj --at 5,0,5 --to 96005,0,96005")["connected"], false);
    assert_eq!(folder.json("export a.nav --format detour -o a.bin")["tiles"], 2);
    folder.json("render far.obj --stage regions --size 64x64 -o a.png");
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_cap_on_memory_each_call_answers_or_is_refused() {
    let folder = Folder::new();
    folder.write_level("quad.obj", &floor([0.0, 20.0], 0.0, [0.0, 20.0]));
    folder.write("links.toml", "[[links]]\nfrom = [1, 0, 1]\nto = [9, 0, 9]\n".repeat(1_048_577));
    folder.write("fewer.toml", "[[links]]\nfrom = [1, 0, 1]\nto = [9, 0, 9]\n".repeat(1_000_000));
    for (call, code, words) in [
        ("bake quad.obj -o a.nav --threads 200", 0, ""),
        ("bake quad.obj -o a.nav --memory 100000000000", 0, ""),
        ("bake quad.obj -o a.nav --tile-size 8000", 1, "--tile-size"),
        ("render quad.obj -o a.png --animate bake --size 8192x8192", 1, "at most 16777216 pixels"),
        ("render quad.obj -o a.png --size 8192x8192", 1, "not enough memory"),
        ("bake quad.obj -o a.nav --config links.toml", 1, "the limit is 1048576"),
        ("bake quad.obj -o a.nav --config fewer.toml", 1, "not enough memory"),
    ] {
        let error = folder.shell(&format!("ulimit -v 1000000; trailcast {call}"), code);
        assert!(error.contains(words), "{call}: {error}");
    }
}

#[test]
fn a_spike_too_tall_for_its_tile_is_refused_with_flags_that_exist() {
    let folder = Folder::new();
    folder.write("spike.obj", "v 0 0 0\nv 0 0 99\nv 99 0 99\nv 99 0 0\nf 1 2 3 4\nv 90 0 90\nv 90 0 91\nv 91 20000 90\nf 5 6 7");
    folder.fails("bake spike.obj -o a.nav", 1, "--cell-height");
}

#[test]
fn one_size_of_an_agent_is_enough_to_give() {
    let folder = Folder::new();
    assert_eq!(folder.json("bake level.obj -o a.nav --agent-radius 0")["agent_radius"], 0.0);
    assert_eq!(folder.json("bake level.obj -o a.nav --agent-height 1")["agent_climb"], 0.45);
    folder.json("export a.nav -o a.bin");
}

#[test]
fn a_volume_that_touches_no_ground_gets_a_warning() {
    let folder = Folder::new();
    folder.write_level("quad.obj", &floor([0.0, 20.0], 0.0, [0.0, 20.0]));
    let volume =
        |y: i32| format!("[[volumes]]\nmin = [2, {y}, 2]\nmax = [5, {}, 5]\narea = 2\n", y + 2);
    folder.write("a.toml", volume(-1) + &volume(7));
    let [_, warnings] = folder.run("bake quad.obj -o a.nav --config a.toml", 0);
    assert!(
        warnings.contains("volume 2 touches no ground") && !warnings.contains("volume 1"),
        "{warnings}"
    );
}
