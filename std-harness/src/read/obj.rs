//! Wavefront OBJ: vertices, faces, objects, groups and the names of materials. All else in a file
//! is passed over.

use std::collections::HashMap;

use anyhow::{Result, anyhow, bail};
use trailcast::MAX_COORDINATE;

use super::{
    face,
    text::{self, Numbers, shorten},
};
use crate::level::{Level, Object};

/// Reads an OBJ file's bytes, with its coordinates multiplied by `scale`.
pub fn parse(bytes: &[u8], scale: f64) -> Result<Level> {
    let text = text::decode(bytes);
    // Zeros at the very end are only padding.
    if text.trim_end_matches(['\0', '\u{1a}']).bytes().take(4096).any(|byte| byte == 0) {
        bail!("this is not a text file; export the level as Wavefront OBJ");
    }
    let mut parser = Parser { scale, ..Parser::default() };
    let mut lines = text::lines(&text).map(|(number, line)| (number, without_comment(line)));
    while let Some((number, line)) = lines.next() {
        let mut joined;
        let mut statement = line;
        if is_continued(line) {
            joined = line.to_owned();
            while joined.ends_with('\\') {
                joined.pop();
                joined.extend([" ", lines.next().map_or("", |(_, line)| line)]);
            }
            statement = &joined;
        }
        parser.read(statement, number).map_err(|cause| anyhow!("line {number}: {cause}"))?;
    }
    parser.finish()
}

/// A `#` within a word, as in the name `Wall#2`, starts no comment.
fn without_comment(line: &str) -> &str {
    let is_name = line.starts_with(['o', 'g', 'u']);
    let starts_comment = |&at: &usize| !is_name || line[..at].ends_with(char::is_whitespace);
    line.match_indices('#')
        .map(|(at, _)| at)
        .find(starts_comment)
        .map_or(line, |at| line[..at].trim_end())
}

/// Only geometry goes on: a name or a path may end in a backslash of its own.
fn is_continued(line: &str) -> bool {
    line.ends_with('\\') && line.starts_with(['v', 'f', 'V', 'F'])
}

struct Face {
    /// Where its corners end in the list of all corners.
    end: usize,
    object: usize,
    material: Option<usize>,
    line: usize,
}

#[derive(Default)]
struct Parser {
    scale: f64,
    numbers: Numbers,
    level: Level,
    /// Faces wait until the end, since one may name a vertex that comes later.
    faces: Vec<Face>,
    corners: Vec<u32>,
    /// The names of the object and the group in force, and their place once they have a face.
    names: (Option<String>, Option<String>),
    object: Option<usize>,
    objects: HashMap<(Option<String>, Option<String>), usize>,
    /// Likewise, the material in force.
    material_name: Option<String>,
    material: Option<usize>,
    materials: HashMap<String, usize>,
}

impl Parser {
    fn read(&mut self, statement: &str, line: usize) -> Result<(), String> {
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        let name = || Some(rest.trim().to_owned()).filter(|name| !name.is_empty());
        match keyword {
            "v" | "V" => return self.read_vertex(rest),
            "f" | "F" | "fo" => return self.read_face(rest, line),
            "o" | "O" => (self.names, self.object) = ((name(), None), None),
            "g" | "G" => (self.names.1, self.object) = (name(), None),
            "usemtl" | "USEMTL" => (self.material_name, self.material) = (name(), None),
            _ => {}
        }
        Ok(())
    }

    fn read_vertex(&mut self, rest: &str) -> Result<(), String> {
        let (mut words, mut vertex) = (rest.split_whitespace(), [0.0; 3]);
        for coordinate in &mut vertex {
            let word =
                words.next().ok_or("a vertex needs three numbers with spaces between them")?;
            let value = self.numbers.parse(word)? * self.scale;
            if value.abs() > f64::from(MAX_COORDINATE) {
                return Err(format!(
                    "the coordinate {value:e} is beyond 1e9; remove the vertex or lower --scale"
                ));
            }
            *coordinate = value as f32;
        }
        self.level.vertices.push(vertex);
        Ok(())
    }

    fn read_face(&mut self, rest: &str, line: usize) -> Result<(), String> {
        let (start, known) = (self.corners.len(), self.level.vertices.len() as i64);
        for word in rest.split_whitespace() {
            let number = word.split('/').next().and_then(|number| number.parse::<i64>().ok());
            let number =
                number.ok_or_else(|| format!("\"{}\" is not a vertex's number", shorten(word)))?;
            let index = u32::try_from(if number < 0 { known + number } else { number - 1 });
            self.corners.push(index.map_err(|_| {
                format!(
                    "there is no vertex {number}; they count from 1, and {known} have been given"
                )
            })?);
        }
        if self.corners.len() < start + 3 {
            return Err("a face needs at least three vertices; is the file cut short?".into());
        }
        let object = self.object.unwrap_or_else(|| self.find_object());
        self.object = Some(object);
        self.material = self.material.or_else(|| self.find_material());
        self.faces.push(Face { end: self.corners.len(), object, material: self.material, line });
        Ok(())
    }

    fn find_object(&mut self) -> usize {
        *self.objects.entry(self.names.clone()).or_insert_with(|| {
            let (name, parent) = match self.names.clone() {
                (object, Some(group)) => (group, object),
                (object, None) => (object.unwrap_or_else(|| "default".into()), None),
            };
            self.level.objects.push(Object { name, parent, ..Object::default() });
            self.level.objects.len() - 1
        })
    }

    fn find_material(&mut self) -> Option<usize> {
        let name = self.material_name.clone()?;
        Some(*self.materials.entry(name).or_insert_with_key(|name| {
            self.level.materials.push(name.clone());
            self.level.materials.len() - 1
        }))
    }

    fn finish(self) -> Result<Level> {
        let (Level { vertices, mut objects, materials }, mut start) = (self.level, 0);
        for Face { end, object, material, line } in self.faces {
            let corners = &self.corners[std::mem::replace(&mut start, end)..end];
            if let Some(&missing) =
                corners.iter().find(|&&vertex| vertex as usize >= vertices.len())
            {
                bail!(
                    "line {line}: there is no vertex {}; the file has {}",
                    u64::from(missing) + 1,
                    vertices.len()
                );
            }
            let Object { triangles, material_changes, .. } = &mut objects[object];
            if material_changes.last().and_then(|&(_, last)| last) != material {
                material_changes.push((triangles.len(), material));
            }
            face::triangulate(corners, &vertices, triangles);
        }
        objects.retain(|object| !object.triangles.is_empty());
        if objects.is_empty() {
            bail!("no faces were found; a level must be a Wavefront OBJ file with `f` lines");
        }
        Ok(Level { vertices, objects, materials })
    }
}
