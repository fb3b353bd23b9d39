//! Wavefront OBJ: vertices, faces, objects, groups and the names of materials. All else in a file
//! is passed over.
//!
//! The text is read twice, vertices first, since a face may name a vertex that comes later.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::{
    builder::{Builder, UNNAMED},
    face,
    text::{self, Numbers, shorten},
};
use crate::level::Level;

/// Reads an OBJ file's bytes, with its coordinates multiplied by `scale`.
pub fn parse(bytes: &[u8], scale: f64) -> Result<Level> {
    let text = text::decode(bytes);
    let (mut builder, mut numbers) = (Builder::new(scale), Numbers::default());
    for_each_statement(&text, |keyword, rest| {
        if matches!(keyword, "v" | "V") {
            builder.add_vertex(numbers.point(rest)?)?;
        }
        Ok(())
    })?;
    let mut faces = Faces::default();
    for_each_statement(&text, |keyword, rest| faces.read(keyword, rest, &mut builder))?;
    builder.finish().context(
        "no faces were found; a level is an OBJ file with `f` lines, or a glTF, GLB, STL or .gset",
    )
}

/// Calls `read` with each keyword and what follows it, and adds the line to its error.
fn for_each_statement(text: &str, mut read: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
    let mut lines = text::lines(text).map(|(number, line)| (number, without_comment(line)));
    let mut joined = String::new();
    while let Some((number, mut statement)) = lines.next() {
        if is_continued(statement) {
            joined.replace_range(.., statement);
            while joined.ends_with('\\') {
                joined.pop();
                joined.extend([" ", lines.next().map_or("", |(_, line)| line)]);
            }
            statement = &joined;
        }
        let (keyword, rest) = text::first_word(statement);
        read(keyword, rest).map_err(text::on_line(number))?;
    }
    Ok(())
}

/// A `#` starts no comment within a name such as `Wall#2`, or in `-1.#IND`, which is how old
/// Windows programs write a NaN.
fn without_comment(line: &str) -> &str {
    let is_name = line.starts_with(['o', 'g', 'u', 'O', 'G', 'U']);
    let starts_comment = |&at: &usize| {
        let before = &line[..at];
        before.ends_with(char::is_whitespace) || !(is_name || before.ends_with("1."))
    };
    let start = line.match_indices('#').map(|(at, _)| at).find(starts_comment);
    start.map_or(line, |at| line[..at].trim_end())
}

/// Only geometry goes on: a name or a path may end in a backslash of its own.
fn is_continued(line: &str) -> bool {
    line.ends_with('\\') && line.starts_with(['v', 'f', 'V', 'F'])
}

/// The second reading.
#[derive(Default)]
struct Faces {
    /// A negative index counts back from here.
    vertices_passed: i64,
    object_name: Option<Arc<str>>,
    group_name: Option<Arc<str>>,
    material_name: Option<Arc<str>>,
    /// The places of the object and the material in force, once they have a face.
    places: Option<(usize, Option<usize>)>,
    corners: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

impl Faces {
    fn read(&mut self, keyword: &str, rest: &str, builder: &mut Builder) -> Result<()> {
        let name = || (!rest.is_empty()).then(|| rest.into());
        match keyword {
            "v" | "V" => self.vertices_passed += 1,
            "f" | "F" | "fo" => self.read_face(rest, builder)?,
            "o" | "O" => (self.object_name, self.group_name, self.places) = (name(), None, None),
            "g" | "G" => (self.group_name, self.places) = (name(), None),
            "usemtl" | "USEMTL" => (self.material_name, self.places) = (name(), None),
            "surf" => builder.warn("free-form surfaces are left out; export them as polygons"),
            _ => {}
        }
        Ok(())
    }

    fn read_face(&mut self, rest: &str, builder: &mut Builder) -> Result<()> {
        self.corners.clear();
        for word in rest.split_whitespace() {
            self.corners.push(self.vertex(word, builder.vertices().len())?);
        }
        ensure!(
            self.corners.len() >= 3,
            "a face needs at least three vertices; is the file cut short?"
        );
        face::triangulate(&self.corners, builder.vertices(), &mut self.triangles)?;
        let (object, material) = self.places.unwrap_or_else(|| self.find_places(builder));
        self.places = Some((object, material));
        builder.add_triangles(object, material, self.triangles.drain(..))
    }

    /// The index that a corner such as `7/3/2` or `-1` stands for.
    fn vertex(&self, corner: &str, count: usize) -> Result<u32> {
        let digits = corner.bytes().position(|byte| byte == b'/').unwrap_or(corner.len());
        let Ok(number) = corner[..digits].parse::<i64>() else {
            bail!("\"{}\" is not a vertex's number", shorten(corner));
        };
        let (index, known) = match number {
            ..0 => (self.vertices_passed + number, self.vertices_passed),
            _ => (number - 1, count as i64),
        };
        ensure!(
            (0..known).contains(&index),
            "there is no vertex {number}; they count from 1, and {known} have been given"
        );
        Ok(index as u32)
    }

    fn find_places(&self, builder: &mut Builder) -> (usize, Option<usize>) {
        let object = match (self.object_name.clone(), self.group_name.clone()) {
            (object, Some(group)) => builder.object(group, object),
            (object, None) => builder.object(object.unwrap_or_else(|| UNNAMED.into()), None),
        };
        (object, self.material_name.as_ref().map(|name| builder.material(name)))
    }
}
