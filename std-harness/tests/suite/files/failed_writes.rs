//! Output that can't be written: a file size limit, a killed process and a closed pipe.

use std::{
    io,
    process::{Command, Stdio},
};

use crate::support::folder::Folder;

const TRAILCAST: &str = env!("CARGO_BIN_EXE_trailcast");

#[test]
fn a_write_that_fails_or_is_killed_leaves_the_old_file_whole() {
    let folder = Folder::new();
    folder.json("bake level.obj -o a.nav");
    // A process that exceeds its file size limit is killed, unless it ignores that signal.
    for (prelude, code) in [("", None), ("trap '' XFSZ;", Some(1))] {
        for call in ["bake level.obj", "export a.nav", "mesh level.obj", "render a.nav"] {
            folder.write("old", "precious");
            let script = format!("{prelude} ulimit -c 0; ulimit -f 1; exec \"$0\" {call} -o old");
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
