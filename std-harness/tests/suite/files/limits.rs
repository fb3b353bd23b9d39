//! Input that is past a limit, and output that can't be written.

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

    for (far, words) in
        [("1e30", "line 3: the coordinate"), ("1e8", "stray vertex"), ("1e5", "stray vertex")]
    {
        folder.write("stray.obj", format!("v 0 0 0\nv 0 0 9\nv {far} 0 {far}\nf 1 2 3"));
        folder.fails("bake stray.obj -o a.nav", 1, words);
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

#[cfg(unix)]
mod unix {
    use std::{
        io,
        process::{Command, Stdio},
    };

    use super::Folder;

    const TRAILCAST: &str = env!("CARGO_BIN_EXE_trailcast");

    #[test]
    fn a_write_that_fails_or_is_killed_leaves_the_old_file_whole() {
        let folder = Folder::new();
        folder.json("bake level.obj -o a.nav");
        // At its limit on the size of files a process is killed, unless it ignores that signal.
        for (prelude, code) in [("", None), ("trap '' XFSZ;", Some(1))] {
            for call in ["bake level.obj", "export a.nav", "mesh level.obj", "render a.nav"] {
                folder.write("old", "precious");
                let script =
                    format!("{prelude} ulimit -c 0; ulimit -f 1; exec \"$0\" {call} -o old");
                let output = Command::new("sh")
                    .args(["-c", &script, TRAILCAST])
                    .current_dir(&folder.0)
                    .output()
                    .unwrap();
                assert_eq!(
                    (output.status.code(), folder.read("old")),
                    (code, "precious".into()),
                    "{call}"
                );
            }
        }
    }

    #[test]
    fn a_closed_pipe_is_no_panic() {
        let folder = Folder::new();
        folder.write("rays.csv", "5,9,5,0,-1,0\n".repeat(999));
        let calls = [
            ("raycast level.obj --batch rays.csv --touch none", 0),
            ("--help", 0),
            ("inspect lost.obj", 1),
        ];
        for (call, code) in calls {
            let closed = || Stdio::from(io::pipe().unwrap().1);
            let mut command = Command::new(TRAILCAST);
            command.args(call.split(' ')).current_dir(&folder.0).stdout(closed()).stderr(closed());
            assert_eq!(command.status().unwrap().code(), Some(code), "{call}");
        }
    }
}
