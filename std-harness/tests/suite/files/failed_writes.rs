//! Output that can't be written: a file size limit, a killed process and a closed pipe.

use std::{
    fs, io,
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

#[test]
fn a_file_that_was_not_named_as_an_output_is_never_replaced() {
    let folder = Folder::new();
    let calls = [
        ("demo --out d", &["level.obj", "level.nav", "path.png"][..]),
        ("budget level.obj --out d", &["level.mesh", "level.nav", "budget.rs"]),
        ("bake level.obj -o d/a.nav --agent rat:0.3,0.5,0.2 --agent cow:0.6,2,0.3", &["a.cow.nav"]),
    ];
    let out = folder.0.path().join("d");
    for (call, names) in calls {
        for name in names {
            fs::create_dir(&out).unwrap();
            folder.write(&format!("d/{name}"), "precious");
            folder.fails(call, 1, "so it stays");
            assert!(
                folder.read(&format!("d/{name}")) == b"precious"
                    && out.read_dir().unwrap().count() == 1
            );
            fs::remove_dir_all(&out).unwrap();
        }
        fs::create_dir(&out).unwrap();
        folder.run(call, 0);
        folder.run(call, 0);
        fs::remove_dir_all(&out).unwrap();
    }
}

#[test]
fn a_set_of_files_is_replaced_together() {
    let folder = Folder::new();
    let calls = [
        ("budget level.obj --out .", "level.mesh", "level.nav"),
        (
            "bake level.obj -o a.nav --agent rat:0.3,0.5,0.2 --agent cow:0.6,2,0.3",
            "a.rat.nav",
            "a.cow.nav",
        ),
    ];
    for (call, first, second) in calls {
        folder.run(call, 0);
        let old = folder.read(first);
        fs::remove_file(folder.0.path().join(second)).unwrap();
        std::os::unix::fs::symlink("/dev/full", folder.0.path().join(second)).unwrap();
        folder.fails(&format!("{call} --scale 1.1"), 1, "can't write");
        assert!(folder.read(first) == old, "{call}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_open_descriptor_is_appended_to_and_gets_no_report() {
    let folder = Folder::new();
    folder.json("bake level.obj -o a.nav");
    folder.json("export a.nav -o a.obj");
    for redirection in ["/dev/stdout >>log", "/dev/fd/3 3>>log"] {
        folder.write("log", "earlier\n");
        folder.shell(&format!("trailcast export a.nav --format obj -o {redirection}"), 0);
        assert!(
            folder.read("log") == [b"earlier\n".into(), folder.read("a.obj")].concat(),
            "{redirection}"
        );
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_work() {
    let folder = Folder::new();
    // Nothing of this level is walkable, which only a bake finds out.
    folder.write("wall.obj", "v 0 0 0\nv 0 9 0\nv 0 0 9\nf 1 2 3");
    folder.fails("bake wall.obj -o missing/a.nav", 1, "can't write missing/a.nav");
    folder.fails("bake wall.obj -o new/", 1, "it is a folder");
    folder.fails("bake wall.obj -o .", 1, "it is a folder");
    folder.fails("bake wall.obj -o ./wall.obj", 1, "is an input");
}
