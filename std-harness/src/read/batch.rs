//! Reads a batch of queries: six numbers a row, after any titles and header. Other columns are
//! ignored.
//!
//! The first line with six numbers decides the field separator. The header must be a line above it
//! that splits by the same separator.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use trailcast::Vec3;

use super::{
    columns::{self, FIRST_SIX},
    fields::{self, Separator, count_numbers},
    file,
    text::{self, NumberParser},
};
use crate::limits;

/// One query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    /// The row's line number in the file, from 1.
    pub line: usize,
    /// The start, and the end or the direction.
    pub vectors: [Vec3; 2],
}

/// Reads a batch file.
pub(crate) fn read(path: &Path) -> Result<Vec<Row>> {
    let rows = file::read(path, limits::FILE_BYTES).and_then(|bytes| parse(&bytes));
    rows.with_context(|| path.display().to_string())
}

/// Reads a batch file's bytes.
pub fn parse(bytes: &[u8]) -> Result<Vec<Row>> {
    ensure!(text::is_text(bytes), "this is not text; save the sheet as CSV");
    let text = text::decode(bytes);
    let lines = fields::records(&text)?;
    let mut records = lines.iter().filter(|(_, record)| !is_comment(record));
    let found =
        records.clone().find_map(|&(line, record)| Some((line, record, Separator::of(record)?)));
    let (first_line, first, separator) = found.unwrap_or((usize::MAX, "", Separator::Any));

    let above: Vec<&str> =
        lines.iter().take_while(|&&(line, _)| line < first_line).map(|it| it.1).collect();
    let mut reader = RowReader::new(&above, separator, separator.split(first).len());
    let is_row = |&&(line, record): &&(usize, &str)| {
        line >= first_line || is_malformed_row(&separator.split(record))
    };
    let rows = records.clone().filter(is_row).map(|&(line, record)| {
        Ok(Row { line, vectors: reader.read(record, line).map_err(text::on_line(line))? })
    });
    let rows = rows.collect::<Result<Vec<Row>>>()?;
    reader.numbers.check_commas()?;
    ensure!(
        !rows.is_empty() || records.next().is_none(),
        "no row has six numbers; separate them with commas, tabs, semicolons or spaces"
    );
    Ok(rows)
}

/// Reads rows, once the separator and the columns are known.
struct RowReader {
    separator: Separator,
    /// The column of each of the six numbers.
    columns: [usize; 6],
    /// How many columns the header has.
    width: Option<usize>,
    numbers: NumberParser,
}

impl RowReader {
    /// `above` holds the lines before the first row, and `row_width` is the number of fields in
    /// that row.
    fn new(above: &[&str], separator: Separator, row_width: usize) -> Self {
        // A header may be written as a comment, whose `#` is not a column.
        let split = |record| separator.split(str::strip_prefix(record, "# ").unwrap_or(record));
        let is_wide = |header: &Vec<&str>| header.iter().filter(|it| !it.is_empty()).count() >= 6;
        let headers =
            || above.iter().map(|&record| (record, split(record))).filter(|(_, it)| is_wide(it));
        let named =
            headers().find_map(|(_, header)| Some((columns::named_by(&header)?, header.len())));
        // Split at spaces, any sentence would pass for a header, so there only recognised column
        // names count.
        let mut plain =
            headers().filter(|(record, _)| separator.is_delimiter() && !record.starts_with("# "));
        let header =
            named.or_else(|| plain.next().map(|(_, it)| (columns::after_labels(&it), it.len())));

        let (mut columns, mut width) =
            header.map_or((FIRST_SIX, None), |(at, width)| (at, Some(width)));
        // R and pandas number their rows in a column that has no heading.
        if width.is_some_and(|width| width + 1 == row_width) && separator == Separator::Spaces {
            columns = columns.map(|column| column + 1);
            width = Some(row_width);
        }
        let mut numbers = NumberParser::default();
        numbers.has_decimal_commas = separator == Separator::Delimiter(';');
        Self { separator, columns, width, numbers }
    }

    fn read(&mut self, record: &str, line: usize) -> Result<[Vec3; 2]> {
        let fields = self.separator.split(record);
        self.numbers.line = line;
        let filled = fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
        // In a comma-separated file, decimal commas split numbers in two. Only the header's width
        // reveals that.
        if let Some(width) = self.width.filter(|&width| filled > width) {
            ensure!(
                self.separator != Separator::Delimiter(',')
                    || fields[..filled].iter().any(|it| it.parse::<i64>().is_err()),
                "the row has {filled} fields and the header {width}; if numbers have decimal \
                 commas, separate them with semicolons"
            );
        }
        let mut values = [0.0; 6];
        for (value, column) in values.iter_mut().zip(self.columns) {
            match fields.get(column) {
                None => bail!("a row needs six numbers, and this ends after {filled} fields"),
                Some(&"") => bail!("column {} is empty", column + 1),
                Some(field) => *value = self.numbers.parse(field)? as f32,
            }
            ensure!(value.is_finite(), "column {} is too large a number", column + 1);
        }
        let [a, b, c, d, e, f] = values;
        Ok([Vec3::new(a, b, c), Vec3::new(d, e, f)])
    }
}

/// Whether a line looks like a data row with mistakes in it, which must be reported rather than
/// skipped as a title or a header.
fn is_malformed_row(fields: &[&str]) -> bool {
    let filled = fields.iter().filter(|field| !field.is_empty()).count();
    let starts_with_digit =
        fields[0].trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
    let numbers = count_numbers(fields);
    (numbers >= 3 && 2 * numbers > filled) || (filled >= 6 && starts_with_digit)
}

/// Whether a line is a comment. A data row that starts with a spreadsheet's error, such as
/// `#DIV/0!`, is not.
fn is_comment(record: &str) -> bool {
    let is_error = ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#NULL!", "##"];
    let record = record.trim_start();
    record.starts_with('#')
        && !(is_error.iter().any(|it| record.starts_with(it))
            && count_numbers(&Separator::Any.split(record)) >= 5)
}
