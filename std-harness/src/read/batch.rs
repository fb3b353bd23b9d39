//! A batch of queries: six numbers a row, after any titles and header. Other columns are ignored.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use trailcast::Vec3;

use super::{
    columns::{self, FIRST_SIX},
    file,
    text::{self, Numbers, parse_number},
};
use crate::limits;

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
    let rows = file::read(path, limits::FILE_BYTES).and_then(|bytes| parse(&bytes));
    rows.with_context(|| path.display().to_string())
}

/// Reads a batch file's bytes.
pub fn parse(bytes: &[u8]) -> Result<Vec<Row>> {
    let text = text::decode(bytes);
    ensure!(text::is_text(bytes), "this is not text; save the sheet as CSV");
    let (mut rows, mut table, mut has_text) = (Vec::new(), Table::default(), false);
    let mut lines = text::untrimmed_lines(&text);
    while let Some((line, content)) = lines.next() {
        // A note in quotes may run over several lines.
        if leaves_quote_open(content) && !lines.any(|(_, rest)| has_odd_quotes(rest)) {
            bail!("line {line}: a quote is opened here, and never closed");
        }
        let fields = fields(content);
        if fields.iter().all(|field| field.is_empty()) {
            continue;
        }
        let is_comment = is_comment(&fields);
        if rows.is_empty() && is_heading(&fields) {
            // A header may be written as a comment, whose mark heads no column.
            table.read_heading(
                &fields[usize::from(content.starts_with("# ") && fields[0] == "#")..],
            );
            has_text |= !is_comment;
            continue;
        } else if is_comment {
            continue;
        }
        let vectors = table.read(&fields, content, line).map_err(text::on_line(line))?;
        rows.push(Row { line, vectors });
    }
    if let (Some((line, word)), false) = (table.doubtful, table.has_decimal_commas) {
        bail!("line {line}: {}", text::doubt_about(word));
    }
    ensure!(
        !rows.is_empty() || !has_text,
        "no row has six numbers; separate them with commas, tabs, semicolons or spaces"
    );
    Ok(rows)
}

#[derive(Default)]
struct Table<'a> {
    /// The columns that the header names, and how many it has.
    header: Option<([usize; 6], usize)>,
    numbers: Numbers,
    /// The first number such as `1,500`, and its line.
    doubtful: Option<(usize, &'a str)>,
    /// Whether anything shows that such a comma is a decimal mark.
    has_decimal_commas: bool,
}

impl<'a> Table<'a> {
    /// A line with six headings is a header, and any other a title.
    fn read_heading(&mut self, fields: &[&str]) {
        if fields.iter().filter(|field| !field.is_empty()).count() >= 6 {
            self.header = Some((columns::named_by(fields), fields.len()));
        }
    }

    fn read(&mut self, fields: &[&'a str], row: &str, line: usize) -> Result<[Vec3; 2]> {
        let (columns, width) = self.header.unwrap_or((FIRST_SIX, usize::MAX));
        let filled = fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
        // Decimal commas between commas cut numbers in two, and only a header can show it.
        let is_whole = |field: &&str| field.parse::<i64>().is_ok();
        ensure!(
            filled <= width
                || row.contains(['\t', ';'])
                || !row.contains(',')
                || !fields[..filled].iter().all(is_whole),
            "the row has {filled} fields and the header {width}; if numbers have decimal commas, \
             separate them with semicolons"
        );
        let mut values = [0.0; 6];
        for (value, column) in values.iter_mut().zip(columns) {
            let Some(&field) = fields.get(column) else {
                bail!("a row needs six numbers, and this ends after {filled} fields");
            };
            ensure!(!field.is_empty(), "column {} is empty", column + 1);
            *value = self.numbers.parse(field)? as f32;
            if text::may_have_thousands(field) && !row.contains(';') {
                self.doubtful.get_or_insert((line, field));
            } else {
                self.has_decimal_commas |= field.contains(',');
            }
        }
        let [a, b, c, d, e, f] = values;
        Ok([Vec3::new(a, b, c), Vec3::new(d, e, f)])
    }
}

fn has_odd_quotes(row: &str) -> bool {
    row.matches('"').count() % 2 == 1
}

/// A quote within a field, as in `5" pipe`, opens nothing.
fn leaves_quote_open(row: &str) -> bool {
    let starts_field = |(before, _): (&str, &str)| before.ends_with([',', ';', '\t']);
    has_odd_quotes(row)
        && !row.starts_with('#')
        && row.replace("\"\"", "").rsplit_once('"').is_some_and(starts_field)
}

/// A first row with one slip in it must not pass for a title or a header.
fn is_heading(fields: &[&str]) -> bool {
    let is_number = |field: &&&str| parse_number(field).is_some();
    let numbers = fields.iter().filter(is_number).count();
    let has_words = fields.iter().any(|field| !field.is_empty() && !is_number(&field));
    has_words && numbers <= if is_number(&&fields[0]) { 1 } else { 2 }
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
    let fits = |fields: &Vec<&str>| fields.len() >= 6 && fields[..6].iter().all(is_one_value);
    if let Some(fields) = ['\t', ';', '|'].into_iter().map(|mark| split(row, mark)).find(fits) {
        return fields;
    }
    let (words, parts): (Vec<&str>, _) = (row.split_whitespace().collect(), split(row, ','));
    // Headings and labels, such as `start x`, keep their spaces.
    let starts_with_letter = |text: &str| text.starts_with(char::is_alphabetic);
    let has_labels =
        parts.len() >= 6 && parts[1..].iter().take(5).any(|part| starts_with_letter(part));
    if fits(&words) && !has_labels {
        return words;
    }
    // Points written as on the command line, `1,2,3 4,5,6`, have both commas and spaces.
    let numbers = |part| {
        if str::is_empty(part) || parts.len() >= 6 && starts_with_letter(part) {
            return vec![part];
        }
        let is_gap = |letter: char| letter.is_whitespace() || letter == ';';
        part.split(is_gap).filter(|word| !word.is_empty()).collect()
    };
    parts.iter().copied().flat_map(numbers).collect()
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
