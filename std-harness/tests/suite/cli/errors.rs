//! Exit codes, and the messages for unusable input and output.

use crate::support::folder::Folder;

#[test]
fn failures_exit_with_1_and_usage_errors_with_2() {
    let folder = Folder::new();
    folder.write("bad.obj", "v 0 0 0\nv 1 oops 0\n");
    folder.fails("inspect bad.obj", 1, "bad.obj: line 2: \"oops\" is not a number");
    folder.fails("inspect absent.obj", 1, "absent.obj");
    folder.fails("path level.obj --from 0,0,0 --to 1,1,1", 1, "trailcast bake");
    folder.fails("bake level.obj -o absent/level.nav", 1, "can't write");
    folder.fails("bake level.obj -o x.nav --agent-radius -1", 2, "radius");
    folder.fails("raycast level.obj --from 0,0,0 --dir 0,0,0", 2, "zero");
    folder.fails("raycast level.obj --from 0,nan,0 --dir 0,1,0", 2, "three numbers");
    folder.fails("path level.nav --from 0,0,0", 2, "--to");
}

#[test]
fn a_binary_level_and_an_output_over_the_input_are_refused() {
    let folder = Folder::new();
    folder.write("level.glb", b"glTF\x02\0\0\0\nf 1\n");
    folder.fails("inspect level.glb", 1, "is it cut short?");
    folder.fails("bake level.obj -o ./level.obj", 1, "is an input");
    assert!(folder.read("level.obj").is_ascii());
}
