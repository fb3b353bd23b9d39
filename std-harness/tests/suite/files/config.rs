//! Config files, as people type them.

use trailcast_harness::cli::check_config;

use super::{assert_fails, utf16};
use crate::support::folder::Folder;

const CLEAN: &str = "agent_radius = 0.4\ntile_size = 48\n\n[[volumes]]\nmin = [2, -1, 11]\nmax = [5, 1, 13]\narea = 2\n";

#[test]
fn dialects_of_a_config_bake_the_same_bytes() {
    let folder = Folder::new();
    let bake = |config: &[u8]| {
        folder.write("a.toml", config);
        folder.json("bake level.obj -o a.nav --config a.toml");
        folder.read("a.nav")
    };
    let expected = bake(CLEAN.as_bytes());
    assert_ne!(expected, bake(b""));
    let dialects = [
        format!("\u{feff}{CLEAN}").into_bytes(),
        utf16(&format!("\u{feff}{CLEAN}").replace('\n', "\r\n"), u16::to_be_bytes),
        CLEAN.replace("0.4", "4e-1 # narrow").replace("48", "0x30").into(),
        [b"# \xe9t\xe9\n", CLEAN.as_bytes()].concat(),
    ];
    for dialect in dialects {
        assert!(bake(&dialect) == expected, "{}", dialect.escape_ascii());
    }
}

#[test]
fn a_fault_in_a_config_names_its_line_and_suggests_a_key() {
    for (text, message_part) in [
        (
            "\nagent_raduis = 1",
            "line 2: there is no key `agent_raduis`; did you mean `agent_radius`?",
        ),
        ("radius = 1", "did you mean `agent_radius`?"),
        ("walkable_climb = 1", "did you mean `agent_climb`?"),
        ("cellSize = 1", "did you mean `cell_size`?"),
        ("[[links]]\nform = [0, 0, 0]", "line 2: there is no key `form`; did you mean `from`?"),
        ("[[areas]]\narea = 1\ncell_size = 1", "Settings go above the first"),
        ("colour = 1", "the keys are agent_radius, "),
        ("agent_height = 1,8", "in `agent_height = 1,8`"),
        ("agent_height = '1.8'", "line 1: invalid type: string"),
        ("agent-height = 1.8", "did you mean `agent_height`?"),
        ("\n\ntile_size = 4.5", "line 3: invalid type"),
        ("origin = [2,5, 0, 3,5]", "line 1: a point is three numbers"),
        ("cell_size = 0.2m", "line 1: "),
    ] {
        assert_fails(check_config(text.as_bytes()), message_part);
    }
}
