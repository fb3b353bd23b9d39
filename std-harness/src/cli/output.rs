//! Prints reports to standard output, as text or as lines of JSON, and warnings to standard error.

use std::{
    fmt,
    io::{self, BufWriter, StdoutLock, Write},
    path::Path,
};

use anyhow::Result;
use serde::Serialize;

use trailcast_std::LoadedNavMesh;

use crate::write;

/// The settings that the library's messages name, and the flag of each.
const FLAGS: [(&str, &str); 15] = [
    ("BakeSettings::tile_cells", "--tile-size"),
    ("BakeSettings::cell_size", "--cell-size"),
    ("BakeSettings::cell_height", "--cell-height"),
    ("BakeSettings::origin", "--origin"),
    ("BakeSettings::bounds", "--bounds"),
    ("BakeSettings::agent_radius", "--agent-radius"),
    ("BakeSettings::agent_height", "--agent-height"),
    ("BakeSettings::agent_climb", "--agent-climb"),
    ("BakeSettings::up", "--up"),
    ("BakeSettings::max_slope_degrees", "--max-slope"),
    ("BakeSettings::detail_spacing_cells", "--detail-spacing"),
    ("BakeSettings::detail_error_cells", "--detail-error"),
    ("LevelOptions::scale", "--scale"),
    ("LevelOptions::keep_out", "--keep-out"),
    ("BakeOptions::memory", "--memory"),
];

pub(super) struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
    pub(super) json: bool,
}

impl Output {
    pub(super) fn new(json: bool) -> Self {
        Self { stdout: BufWriter::new(io::stdout().lock()), json }
    }

    pub(super) fn print(&mut self, report: &(impl Serialize + fmt::Display)) -> Result<()> {
        if self.json {
            return self.text(&serde_json::to_string(report)?);
        }
        self.text(&escaped_lines(&report.to_string()))
    }

    /// Prints the answer to a row of a batch as JSON with the row's line, or to the flags as usual.
    pub(super) fn answer(
        &mut self,
        line: Option<usize>,
        report: &(impl Serialize + fmt::Display),
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Answer<T> {
            line: usize,
            #[serde(flatten)]
            report: T,
        }
        match line {
            Some(line) => self.text(&serde_json::to_string(&Answer { line, report })?),
            None => self.print(report),
        }
    }

    pub(super) fn text(&mut self, text: &str) -> Result<()> {
        let out: &mut dyn Write =
            if write::is_stdout_taken() { &mut io::stderr() } else { &mut self.stdout };
        Ok(writeln!(out, "{}", text.trim_end())?)
    }

    pub(super) fn finish(mut self) -> Result<()> {
        Ok(self.stdout.flush()?)
    }
}

pub(super) fn warn(message: impl fmt::Display) {
    say("warning", message);
}

/// Prints a message to standard error, with flags in place of the library's names for settings.
pub(super) fn say(kind: &str, message: impl fmt::Display) {
    let message = FLAGS
        .iter()
        .fold(message.to_string(), |text, (name, flag)| text.replace(&format!("`{name}`"), flag));
    let _ = writeln!(io::stderr(), "{kind}: {}", escaped_lines(&message));
}

/// Text from a user's file, without the characters that a terminal would act on.
pub(super) fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || reorders {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

fn escaped_lines(text: &str) -> String {
    text.split('\n').map(escaped).collect::<Vec<_>>().join("\n")
}

/// Formats a vector as `x,y,z`, the form that flags take.
pub(super) fn vector([x, y, z]: [f32; 3]) -> String {
    [x, y, z].map(|value| number(value.into())).join(",")
}

/// Formats a number to four decimals, without trailing zeros.
pub(super) fn number(value: f64) -> String {
    ((value * 1e4).round() / 1e4 + 0.0).to_string()
}

pub(super) fn warn_of_unknown_tags(navmesh: &LoadedNavMesh, tags: &[u32]) {
    let has_tag = |tag: u32| {
        navmesh.tiles().flat_map(|tile| tile.polygons()).any(|polygon| polygon.tag() == tag)
    };
    for tag in tags.iter().filter(|&&tag| !has_tag(tag)) {
        warn(format_args!("no polygon has the tag {tag}; a volume in the bake's config gives one"));
    }
}

/// Serialises a path lossily, since JSON can't hold a name that isn't Unicode.
pub(super) fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
