//! Prints reports to standard output, as text or as lines of JSON, and warnings to standard error.

use std::{
    fmt,
    io::{self, BufWriter, StdoutLock, Write},
    path::Path,
};

use anyhow::Result;
use serde::Serialize;

use crate::navmesh::LoadedNavMesh;

pub(super) struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
    pub(super) json: bool,
}

impl Output {
    pub(super) fn new(json: bool) -> Self {
        Self { stdout: BufWriter::new(io::stdout().lock()), json }
    }

    pub(super) fn print(&mut self, report: &(impl Serialize + fmt::Display)) -> Result<()> {
        let text = if self.json { serde_json::to_string(report)? } else { report.to_string() };
        self.text(&text)
    }

    pub(super) fn text(&mut self, text: &str) -> Result<()> {
        Ok(writeln!(self.stdout, "{}", text.trim_end())?)
    }

    pub(super) fn finish(mut self) -> Result<()> {
        Ok(self.stdout.flush()?)
    }
}

pub(super) fn warn(message: impl fmt::Display) {
    let _ = writeln!(io::stderr(), "warning: {message}");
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
