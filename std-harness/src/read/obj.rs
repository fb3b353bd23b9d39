//! Wavefront OBJ: vertices, faces, objects, groups and the names of materials. All else in a file
//! is passed over.
//!
//! The text is read twice, vertices first, since a face may name a vertex that comes later.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use memchr::memchr_iter;

use super::{
    builder::{Builder, UNNAMED},
    face,
    text::{
        Numbers, shorten, {self},
    },
};
use crate::level::Level;

/// Reads an OBJ file's bytes, with its coordinates multiplied by `scale`.
pub fn parse(bytes: &[u8], scale: f64) -> Result<Level> {
    let text = text::decode(bytes);
    let mut builder = Builder::new(scale);
    let mut numbers = Numbers::default();
    for_each_statement(&text, b"vV", |line, keyword, rest| {
        if matches!(keyword, "v" | "V") {
            numbers.line = line;
            builder.add_vertex(numbers.point(rest)?)?;
        }
        Ok(())
    })?;
    numbers.check_commas()?;
    let mut faces = Faces::default();
    for_each_statement(&text, b"vVfFoOgGuUs", |line, keyword, rest| {
        faces.read(line, keyword, rest, &mut builder)
    })?;
    if let Some(line) = faces.short_last_face {
        bail!("line {line}: a face needs at least three vertices; is the file cut short?");
    }
    builder.finish().context(
        "no faces were found; a level is an OBJ file with `f` lines, or a glTF, GLB, STL or .gset",
    )
}

/// Calls `read` with the line, the keyword and the rest of each statement that has one of these
/// initials. It adds the line to an error.
fn for_each_statement(
    text: &str,
    initials: &[u8],
    mut read: impl FnMut(usize, &str, &str) -> Result<()>,
) -> Result<()> {
    let mut lines = text::lines(text);
    let mut joined = String::new();
    while let Some((number, line)) = lines.next() {
        // Normals and texture coordinates are most of many files.
        match line.as_bytes() {
            [b'v', b'n' | b't', ..] | [] => continue,
            [initial, ..] if !initials.contains(initial) => continue,
            _ => {}
        }
        let mut statement = without_comment(line);
        if is_continued(statement) {
            joined.replace_range(.., statement);
            while joined.ends_with('\\') {
                joined.pop();
                joined.extend([" ", lines.next().map_or("", |(_, line)| without_comment(line))]);
            }
            statement = &joined;
        }
        let (keyword, rest) = text::first_word(statement);
        read(number, keyword, rest).map_err(text::on_line(number))?;
    }
    Ok(())
}

/// A `#` starts no comment within a name such as `Wall#2` or `Material #25`, or in `-1.#IND`, which
/// is how old Windows programs write a NaN.
fn without_comment(line: &str) -> &str {
    let is_name = line.starts_with(['o', 'g', 'u', 'O', 'G', 'U']);
    let starts_comment = |&at: &usize| {
        let before = &line[..at];
        let after = &line[at + 1..];
        match is_name {
            true => before.ends_with(char::is_whitespace) && !after.starts_with(char::is_numeric),
            false => !before.ends_with("1."),
        }
    };
    let start = memchr_iter(b'#', line.as_bytes()).find(starts_comment);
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
    /// The line of the last statement, if that is a face with too few corners.
    short_last_face: Option<usize>,
    corners: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

impl Faces {
    fn read(
        &mut self,
        line: usize,
        keyword: &str,
        rest: &str,
        builder: &mut Builder,
    ) -> Result<()> {
        let name = || (!rest.is_empty()).then(|| rest.into());
        self.short_last_face = None;
        match keyword {
            "v" | "V" => self.vertices_passed += 1,
            "f" | "F" | "fo" => self.read_face(line, rest, builder)?,
            "o" | "O" => (self.object_name, self.group_name, self.places) = (name(), None, None),
            "g" | "G" => (self.group_name, self.places) = (name(), None),
            "usemtl" | "USEMTL" => (self.material_name, self.places) = (name(), None),
            "surf" => builder.warn("free-form surfaces are left out; export them as polygons"),
            _ => {}
        }
        Ok(())
    }

    fn read_face(&mut self, line: usize, rest: &str, builder: &mut Builder) -> Result<()> {
        self.corners.clear();
        for word in rest.split_whitespace() {
            self.corners.push(self.vertex(word, builder.vertices().len())?);
        }
        if self.corners.len() < 3 {
            // Some programs write a loose edge so.
            builder.warn("faces with under three vertices are left out");
            self.short_last_face = Some(line);
            return Ok(());
        }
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
            (object, Some(group)) => {
                // By the standard, each word names a group.
                let words = group.split_whitespace().filter(|&word| word != &*group).take(16);
                builder
                    .object(group.clone(), object.into_iter().chain(words.map(Arc::from)).collect())
            }
            (object, None) => builder.object(object.unwrap_or_else(|| UNNAMED.into()), Vec::new()),
        };
        (object, self.material_name.as_ref().map(|name| builder.material(name)))
    }
}
