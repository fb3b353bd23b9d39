//! Reads Wavefront OBJ: vertices, faces, lines, objects, groups and material names. Everything else is
//! skipped.
//!
//! There are two passes, with vertices first, since a face may refer to a vertex that comes later.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use memchr::memchr_iter;

use super::{
    builder::{LevelBuilder, UNNAMED},
    text::{self, NumberParser, shorten},
    triangulate::triangulate,
};
use crate::level::Level;

/// Reads an OBJ file's bytes, with its coordinates multiplied by `scale`.
pub fn parse(bytes: &[u8], scale: f64) -> Result<Level> {
    let text = text::decode(bytes);
    let mut builder = LevelBuilder::new(scale);
    let mut numbers = NumberParser::default();
    for_each_statement(&text, b"vV", |line, keyword, rest| {
        if matches!(keyword, "v" | "V") {
            numbers.line = line;
            builder.add_vertex(numbers.point(rest)?)?;
        }
        Ok(())
    })?;
    numbers.check_commas()?;
    let mut faces = FaceReader::default();
    for_each_statement(&text, b"vVfFoOgGuUsl", |line, keyword, rest| {
        faces.read(line, keyword, rest, &mut builder)
    })?;
    if let Some(line) = faces.short_last_face {
        bail!("line {line}: a face needs at least three vertices; is the file cut short?");
    }
    builder.finish().context(
        "no faces were found; a level is an OBJ file with `f` lines, or a glTF, GLB, STL or .gset",
    )
}

/// Calls `read` with the line number, the keyword and the arguments of each statement that starts
/// with one of `initials`. An error gets the line number as a prefix.
fn for_each_statement(
    text: &str,
    initials: &[u8],
    mut read: impl FnMut(usize, &str, &str) -> Result<()>,
) -> Result<()> {
    let mut lines = text::lines(text);
    let mut joined = String::new();
    while let Some((number, line)) = lines.next() {
        // Skip normals and texture coordinates early, since they make up most of many files.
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

/// Strips a trailing comment. A `#` doesn't start one within a name such as `Wall#2` or `Material
/// #25`, or in `-1.#IND`, which is how old Windows programs write a NaN.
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

/// Whether a statement continues on the next line. Only vertices and faces do, since a name or a
/// path may itself end in a backslash.
fn is_continued(line: &str) -> bool {
    line.ends_with('\\') && line.starts_with(['v', 'f', 'V', 'F'])
}

/// How a group stands to the objects. The format keeps it until the next `g`, but most programs write
/// their groups within objects, and mean each to end with its object.
#[derive(Clone, Copy, Default, PartialEq)]
enum GroupScope {
    /// It came before any object.
    #[default]
    BeforeObjects,
    /// It came within an object, and has had no face yet.
    Undecided,
    WithinObject,
    AroundObjects,
}

/// The state of the second pass, which reads faces and their names.
#[derive(Default)]
struct FaceReader {
    /// The number of vertices so far, from which a negative index counts back.
    vertices_seen: i64,
    object_name: Option<Arc<str>>,
    group_name: Option<Arc<str>>,
    group_scope: GroupScope,
    material_name: Option<Arc<str>>,
    /// The indices of the current object and material, looked up at their first face.
    current: Option<(usize, Option<usize>)>,
    /// The line of the latest statement, if it is a face with too few vertices. At the end of the
    /// file, that suggests truncation.
    short_last_face: Option<usize>,
    face: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

impl FaceReader {
    fn read(
        &mut self,
        line: usize,
        keyword: &str,
        rest: &str,
        builder: &mut LevelBuilder,
    ) -> Result<()> {
        let name = || (!rest.is_empty()).then(|| rest.into());
        self.short_last_face = None;
        match keyword {
            "v" | "V" => self.vertices_seen += 1,
            "f" | "F" | "fo" => self.read_face(line, rest, builder)?,
            "o" | "O" => {
                self.object_name = name();
                if self.group_scope == GroupScope::WithinObject {
                    self.group_name = None;
                }
                self.group_scope = GroupScope::AroundObjects;
                self.current = None;
            }
            "g" | "G" => {
                self.group_name = name();
                self.group_scope = match self.object_name {
                    Some(_) => GroupScope::Undecided,
                    None => GroupScope::BeforeObjects,
                };
                self.current = None;
            }
            "usemtl" | "USEMTL" => {
                self.material_name = name();
                self.current = None;
            }
            "l" => self.read_line(rest, builder),
            "surf" => builder.warn("free-form surfaces are left out; export them as polygons"),
            _ => {}
        }
        Ok(())
    }

    fn read_face(&mut self, line: usize, rest: &str, builder: &mut LevelBuilder) -> Result<()> {
        self.face.clear();
        for word in rest.split_whitespace() {
            self.face.push(self.vertex(word, builder.vertices().len())?);
        }
        if self.face.len() < 3 {
            // Some programs write a loose edge as a face with two vertices.
            builder.warn("faces with under three vertices are left out");
            self.short_last_face = Some(line);
            return Ok(());
        }
        if self.group_scope == GroupScope::Undecided {
            self.group_scope = GroupScope::WithinObject;
        }
        triangulate(&self.face, builder.vertices(), &mut self.triangles)?;
        let (object, material) =
            self.current.unwrap_or_else(|| self.find_object_and_material(builder));
        self.current = Some((object, material));
        builder.add_triangles(object, material, self.triangles.drain(..))
    }

    /// Keeps the two ends of a line that is named as a link. Other lines are only drawings.
    fn read_line(&self, rest: &str, builder: &mut LevelBuilder) {
        let name = self.group_name.as_ref().or(self.object_name.as_ref());
        let Some(name) = name.filter(|name| name.starts_with("link")) else { return };
        let vertex = |word: Option<&str>| self.vertex(word?, builder.vertices().len()).ok();
        let mut words = rest.split_whitespace();
        match vertex(words.next()).zip(vertex(words.last())) {
            Some(ends) => builder.add_line(name.clone(), ends.into()),
            None => builder.warn("links that don't name two vertices are left out"),
        }
    }

    /// The zero-based vertex index of a face's element, such as `7/3/2` or `-1`.
    fn vertex(&self, element: &str, count: usize) -> Result<u32> {
        let digits = element.bytes().position(|byte| byte == b'/').unwrap_or(element.len());
        let Ok(number) = element[..digits].parse::<i64>() else {
            bail!("\"{}\" is not a vertex's number", shorten(element));
        };
        let (index, known) = match number {
            ..0 => (self.vertices_seen + number, self.vertices_seen),
            _ => (number - 1, count as i64),
        };
        ensure!(
            (0..known).contains(&index),
            "there is no vertex {number}; they count from 1, and {known} have been given"
        );
        Ok(index as u32)
    }

    fn find_object_and_material(&self, builder: &mut LevelBuilder) -> (usize, Option<usize>) {
        let object = match (self.object_name.clone(), self.group_name.clone()) {
            (object, Some(group)) => {
                // In the OBJ specification, each word of a `g` statement names a group.
                let words = group.split_whitespace().filter(|&word| word != &*group).take(16);
                let (name, other) = match object {
                    Some(object) if self.group_scope == GroupScope::AroundObjects => {
                        (object, Some(group.clone()))
                    }
                    _ => (group.clone(), object),
                };
                builder.object(name, other.into_iter().chain(words.map(Arc::from)).collect())
            }
            (object, None) => builder.object(object.unwrap_or_else(|| UNNAMED.into()), Vec::new()),
        };
        (object, self.material_name.as_ref().map(|name| builder.material(name)))
    }
}
