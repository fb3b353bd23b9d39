//! A batch of queries: six numbers a row, after any header. Further columns are ignored.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use trailcast::Vec3;

use super::text::{self, Numbers, parse_number};

/// One query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    /// Its line in the file, from 1.
    pub line: usize,
    /// Its two vectors.
    pub vectors: [Vec3; 2],
}

/// Reads a batch file.
pub fn read(path: &Path) -> Result<Vec<Row>> {
    parse(&super::bytes(path)?).with_context(|| path.display().to_string())
}

/// Reads a batch file's bytes.
pub fn parse(bytes: &[u8]) -> Result<Vec<Row>> {
    let text = text::decode(bytes);
    let (mut rows, mut numbers, mut has_text) = (Vec::new(), Numbers::default(), false);
    for (line, content) in text::lines(&text) {
        let fields = fields(content);
        if fields.iter().all(|field| field.is_empty()) || is_comment(&fields) {
            continue;
        }
        // A first row with one slip in it must not pass for a header.
        let is_number = |field: &&&str| parse_number(field).is_some();
        if rows.is_empty()
            && !is_number(&&fields[0])
            && fields.iter().take(6).filter(is_number).count() <= 2
        {
            has_text = true;
            continue;
        }
        if fields.len() < 6 {
            bail!("line {line}: a row needs six numbers, and this has {}", fields.len());
        }
        let mut values = [0.0; 6];
        for (value, field) in values.iter_mut().zip(fields) {
            *value = numbers.parse(field).map_err(|cause| anyhow!("line {line}: {cause}"))? as f32;
        }
        let [a, b, c, d, e, f] = values;
        rows.push(Row { line, vectors: [Vec3::new(a, b, c), Vec3::new(d, e, f)] });
    }
    if rows.is_empty() && has_text {
        bail!(
            "no row starts with six numbers; separate them with commas, tabs, semicolons or spaces"
        );
    }
    Ok(rows)
}

/// A row whose first cell is a spreadsheet's error, such as `#DIV/0!`, only looks like a comment.
fn is_comment(fields: &[&str]) -> bool {
    let Some(first) = fields[0].strip_prefix('#') else { return false };
    let is_number = |field: &&str| parse_number(field.trim()).is_some();
    first.is_empty()
        || is_number(&first)
        || !fields.get(1..6).is_some_and(|rest| rest.iter().all(is_number))
}

/// Splits a row at the first kind of separator that it has among its leading fields. Commas come
/// last, since beside any other separator they are decimal marks.
fn fields(row: &str) -> Vec<&str> {
    let is_one_value = |field: &&str| !field.ends_with(',') && field.matches(',').count() <= 1;
    let ways =
        [split(row, '\t'), split(row, ';'), split(row, '|'), row.split_whitespace().collect()];
    let chosen =
        ways.into_iter().find(|fields| fields.len() >= 6 && fields[..6].iter().all(is_one_value));
    chosen.unwrap_or_else(|| {
        // Points written as on the command line, `1,2,3 4,5,6`, have both commas and spaces.
        let words = |field| {
            if str::is_empty(field) {
                vec![field]
            } else {
                field.split([' ', '\t', ';']).filter(|word| !word.is_empty()).collect()
            }
        };
        split(row, ',').into_iter().flat_map(words).collect()
    })
}

/// Splits at each separator that is outside double quotes.
fn split(row: &str, separator: char) -> Vec<&str> {
    let mut is_quoted = false;
    let fields = row.split(|letter| {
        is_quoted ^= letter == '"';
        letter == separator && !is_quoted
    });
    fields.map(|field| field.trim().trim_matches('"').trim()).collect()
}
