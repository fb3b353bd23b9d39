//! Reads STL, as text or binary. Each `solid` is an object. A facet's winding gives its front: the
//! stored normals are often zero or NaN, and are ignored.

use anyhow::{Context, Result, bail, ensure};

use super::{
    builder::{LevelBuilder, UNNAMED, check_triangles},
    text::{self, NumberParser, shorten},
    triangulate::triangulate,
};
use crate::level::Level;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

/// Reads an STL file's bytes, with its coordinates multiplied by `scale`.
pub fn parse(bytes: &[u8], scale: f64) -> Result<Level> {
    let mut builder = LevelBuilder::new(scale);
    match binary_facets(bytes, bytes.len() as u64)? {
        Some(count) => read_binary(&bytes[HEADER_BYTES..], count, &mut builder)?,
        None => read_text(&text::decode(bytes), &mut builder)?,
    }
    builder.finish().context("it has no facets")
}

/// Whether a file of `len` bytes that starts with `head` is an STL, whatever its name.
pub(super) fn is_stl(head: &[u8], len: u64) -> bool {
    let text = text::decode(head);
    let is_keyword = |word: &str| ["solid", "facet"].iter().any(|it| it.eq_ignore_ascii_case(word));
    fills_the_file(head, len) || text.split_whitespace().next().is_some_and(is_keyword)
}

fn stated_facets(head: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*head.get(80..)?.first_chunk()?).into())
}

fn fills_the_file(head: &[u8], len: u64) -> bool {
    stated_facets(head).is_some_and(|count| HEADER_BYTES as u64 + count * FACET_BYTES as u64 == len)
}

/// The number of facets if the file is binary, or `None` if it is text. The word `solid` doesn't
/// decide, since many binary files start with it too.
pub(super) fn binary_facets(head: &[u8], len: u64) -> Result<Option<usize>> {
    if !fills_the_file(head, len) && text::is_text(head) {
        return Ok(None);
    }
    let stated = stated_facets(head).context("it is cut short within its header")?;
    let capacity = (len - HEADER_BYTES as u64) / FACET_BYTES as u64;
    ensure!(
        stated <= capacity,
        "its header counts {stated} facets, but its {len} bytes hold {capacity}; export it again"
    );
    // A program that streams its facets may leave the count in the header at zero.
    let count = if stated == 0 { capacity } else { stated } as usize;
    check_triangles(count).map(|()| Some(count))
}

fn read_binary(body: &[u8], count: usize, builder: &mut LevelBuilder) -> Result<()> {
    let (facets, rest) = body.split_at(count * FACET_BYTES);
    ensure!(
        rest.len() < FACET_BYTES || rest.iter().all(|&byte| matches!(byte, 0 | b' ' | 0x1a)),
        "its header counts {count} facets, and more follow them; export it again"
    );
    builder.reserve(3 * count, count)?;
    let object = builder.add_object(UNNAMED.into(), None);
    for (number, facet) in (1_usize..).zip(facets.as_chunks::<FACET_BYTES>().0) {
        let floats: &[[u8; 4]] = facet.as_chunks().0;
        let mut triangle = [0; 3];
        for (index, vertex) in triangle.iter_mut().zip(floats[3..].as_chunks().0) {
            let vertex = vertex.map(|bytes| f32::from_le_bytes(bytes).into());
            *index = builder.add_vertex(vertex).with_context(|| format!("facet {number}"))?;
        }
        builder.add_triangles(object, None, [triangle].into_iter())?;
    }
    Ok(())
}

fn read_text(text: &str, builder: &mut LevelBuilder) -> Result<()> {
    let mut reader = TextStlReader {
        object: builder.add_object(UNNAMED.into(), None),
        ..TextStlReader::default()
    };
    let mut last_line = 0;
    for (number, line) in text::lines(text).filter(|(_, line)| !line.is_empty()) {
        reader.numbers.line = number;
        reader.read(line, builder).map_err(text::on_line(number))?;
        last_line = number;
    }
    ensure!(
        !reader.is_in_facet && reader.facet.is_empty(),
        "line {last_line}: it ends in a facet; is it cut short?"
    );
    ensure!(!reader.is_in_solid, "line {last_line}: it ends with no `endsolid`; is it cut short?");
    reader.numbers.check_commas()
}

/// The state of reading a text STL.
#[derive(Default)]
struct TextStlReader {
    object: usize,
    numbers: NumberParser,
    is_in_solid: bool,
    is_in_facet: bool,
    /// The vertex indices of the current facet.
    facet: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

impl TextStlReader {
    /// Reads one line. A facet's keywords may be spread over lines in any way; only a solid's name
    /// ends with its line.
    fn read(&mut self, mut line: &str, builder: &mut LevelBuilder) -> Result<()> {
        while !line.is_empty() {
            let (word, rest) = text::first_word(line);
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            line = rest;
            if is("vertex") {
                self.facet.push(builder.add_vertex(self.numbers.point(rest)?)?);
                line = text::after_words(rest, 3);
            } else if is("normal") {
                line = text::after_words(rest, 3);
            } else if is("endloop") || is("endfacet") || is("facet") {
                self.is_in_facet = is("facet");
                self.close_facet(builder)?;
            } else if is("solid") {
                let name = if rest.is_empty() { UNNAMED } else { rest.trim_matches('"') };
                ensure!(
                    !self.is_in_solid,
                    "the solid before this one has no `endsolid`; is it cut short?"
                );
                self.object = builder.add_object(name.into(), None);
                self.is_in_solid = true;
                break;
            } else if is("endsolid")
                || (is("end") && text::first_word(rest).0.eq_ignore_ascii_case("solid"))
            {
                self.is_in_solid = false;
                break;
            } else if is("color") || word.starts_with(['#', ';']) {
                break;
            } else if is("end") {
                self.is_in_facet = false;
                return self.close_facet(builder);
            } else if !is("outer") && !is("loop") {
                bail!("\"{}\" is not a word of an STL file", shorten(word));
            }
        }
        Ok(())
    }

    fn close_facet(&mut self, builder: &mut LevelBuilder) -> Result<()> {
        if self.facet.is_empty() {
            return Ok(());
        }
        ensure!(self.facet.len() >= 3, "a facet needs at least three vertices");
        triangulate(&self.facet, builder.vertices(), &mut self.triangles)?;
        self.facet.clear();
        builder.add_triangles(self.object, None, self.triangles.drain(..))
    }
}
