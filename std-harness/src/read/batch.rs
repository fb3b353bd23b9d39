//! Reads a batch of queries: two vectors to a row, after any titles and header.
//!
//! Every row is read, or the file is refused with its line and the doubt. Only what stands above the
//! header, comments and repeats of the header are passed over.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;
use trailcast::Vec3;
use trailcast_std::{
    limits, memory,
    read::{
        file,
        text::{self, NumberParser},
    },
};

pub use super::columns::Role;
use super::{
    columns::{self, Columns},
    header::{self, Header},
    table::{Record, Separator, Table, is_number},
};

/// What spreadsheets and scripts write for a missing value, in lower case.
const MISSING: [&str; 7] = ["n/a", "na", "none", "null", "-", "?", "missing"];

/// How a spreadsheet's errors start.
const SHEET_ERRORS: [&str; 8] =
    ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#NULL!", "##"];

const MAX_TITLES: usize = 1000;

const SEPARATORS: &str = "separate them with commas, tabs, semicolons or spaces";

/// The queries of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// In the file's order.
    pub rows: Vec<Row>,
    /// What each row's second vector is.
    pub second: Role,
}

/// One query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    /// The line that the row starts on, from 1.
    pub line: usize,
    /// The start, and the end or the direction.
    pub vectors: [Vec3; 2],
}

pub(crate) fn read(path: &Path, wanted: Role) -> Result<Batch> {
    let batch = file::read(path, limits::FILE_BYTES).and_then(|bytes| parse(&bytes, wanted));
    batch.with_context(|| path.display().to_string())
}

/// Reads a batch file's bytes. `wanted` is what the second vector is if no heading says. Where that is a
/// direction, the headings may give an end instead.
pub fn parse(bytes: &[u8], wanted: Role) -> Result<Batch> {
    ensure!(text::is_text(bytes), "this is not text; save the sheet as CSV, in UTF-8");
    memory::check(bytes.len(), 8, "read it; split it")?;
    let table = Table::new(&text::decode(bytes));
    let Some(layout) = Layout::of(&table, wanted)? else {
        return Ok(Batch { rows: Vec::new(), second: wanted });
    };
    let mut numbers = NumberParser::default();
    numbers.has_decimal_commas = table.separator == Separator::Delimiter(b';');
    let mut rows = Vec::new();
    let mut spare_numbers_line = None;
    for record in table.records() {
        let record = record?;
        if layout.is_row(&record) {
            let line = record.line;
            rows.push(Row {
                line,
                vectors: layout.read(&record, &mut numbers).map_err(text::on_line(line))?,
            });
            spare_numbers_line =
                spare_numbers_line.or(layout.has_spare_numbers(&record).then_some(line));
        }
    }
    numbers.check_commas()?;
    if let Some(line) = spare_numbers_line {
        let firsts = || rows.iter().map(|row| row.vectors[0].x);
        let may_be_ids = firsts().all(|it| it.fract() == 0.0) || firsts().is_sorted();
        ensure!(
            !may_be_ids && Some(layout.columns.indices[0]) == layout.unnamed_from,
            "line {line}: the row has more than six numbers, and the first could be an id or an x; {}",
            columns::advice(wanted)
        );
    }
    Ok(Batch { rows, second: layout.columns.second })
}

/// Where a table's rows start, and how they are read.
struct Layout {
    columns: Columns,
    /// Where no heading names a coordinate: the first column that isn't a label.
    unnamed_from: Option<usize>,
    /// The most columns that have headings, if there is a header.
    width: Option<usize>,
    is_in_words: bool,
    /// The rows of the header, which files that were joined repeat.
    header: Vec<StringRecord>,
    first_line: usize,
}

impl Layout {
    /// `None` if the table has no rows.
    fn of(table: &Table, wanted: Role) -> Result<Option<Self>> {
        let mut above = Vec::new();
        let mut first_row = None;
        for record in table.records() {
            let record = record?;
            if is_first_row(&record) {
                first_row = Some(record);
                break;
            }
            above.push(record);
            // Comments may be any number, but only the first and the last few can be a header.
            if above.len() > 2 * MAX_TITLES {
                ensure!(
                    above.drain(MAX_TITLES / 2..3 * MAX_TITLES / 2).all(|it| is_comment(&it)),
                    "none of its first {MAX_TITLES} lines has six numbers; {SEPARATORS}"
                );
            }
        }
        let header = Header::among(&above, table.separator);
        let Some(first_row) = first_row else {
            let is_header = |record: &Record| {
                header.as_ref().is_some_and(|it| it.records.contains(&record.fields))
            };
            let other = above.iter().find(|it| !(is_comment(it) || is_header(it)));
            return other.map_or(Ok(None), |Record { line, .. }| {
                bail!("line {line}: no row has six numbers; {SEPARATORS}")
            });
        };
        let on_line = text::on_line(header.as_ref().map_or(first_row.line, |it| it.last_line));
        // With no header, a row that lacks most of its numbers would pass for a title.
        let is_like_a_row = |it: &&Record| {
            !is_comment(it)
                && it.width == first_row.width
                && (it.numbers() > 0 || header::is_repetitive(it))
        };
        let first_row =
            above.iter().find(is_like_a_row).filter(|_| header.is_none()).unwrap_or(&first_row);
        let Header { mut headings, records, last_line, is_in_words } = match header {
            Some(header) => header,
            None => Header::of_numbers(first_row, wanted).map_err(&on_line)?,
        };
        if !headings.is_empty() && has_unheaded_index(table, first_row.line, headings.len()) {
            headings.insert(0, String::new());
        }
        let (columns, unnamed_from) = match Columns::named_by(&headings, wanted)
            .map_err(&on_line)?
        {
            Some(columns) => (columns, None),
            None => {
                let labels = columns::label_count(&headings);
                let fields: Vec<&str> = first_row.fields.iter().skip(labels).collect();
                let first = fields.windows(6).position(|six| six.iter().all(|it| is_number(it)));
                (Columns::in_order(labels + first.unwrap_or(0), wanted), Some(labels))
            }
        };
        header::check_roles(&above, &records, &columns, wanted)?;
        let width = Some(headings.len()).filter(|&width| width > 0);
        Ok(Some(Self {
            columns,
            unnamed_from,
            width,
            is_in_words,
            header: records,
            first_line: last_line + 1,
        }))
    }

    fn is_row(&self, record: &Record) -> bool {
        // `#1` may be a row's name, but in the column of a coordinate it puts the row out of use.
        let first = &record.fields[0];
        let is_out_of_use = first.starts_with('#')
            && match self.columns.indices.contains(&0) {
                true => !(is_sheet_error(first) && record.fields.len() >= 6),
                false => record.numbers() < 3 && record.width < self.width.unwrap_or(7),
            };
        record.line >= self.first_line
            && !(record.is_comment || is_out_of_use || self.header.contains(&record.fields))
    }

    fn has_spare_numbers(&self, record: &Record) -> bool {
        self.unnamed_from.is_some_and(|first| {
            record.fields.iter().skip(first).filter(|it| is_number(it)).count() > 6
        })
    }

    fn read(&self, record: &Record, numbers: &mut NumberParser) -> Result<[Vec3; 2]> {
        let Record { line, fields, .. } = record;
        let len = fields.len();
        if let Some(width) = self.width {
            // A field too many before the coordinates pushes the last of them into a later column.
            let after = self.columns.indices.into_iter().max().unwrap_or(0) + 1;
            let may_be_shifted = len > width && fields.iter().skip(after).any(is_number);
            ensure!(
                !(may_be_shifted || self.is_in_words && record.width < width && len >= 6),
                "the row has {len} fields and the header {width}; give each column a heading, put quotes round \
                 names, and if numbers have decimal commas, separate them with semicolons"
            );
        }
        numbers.line = *line;
        let mut values = [0.0; 6];
        for (value, column) in values.iter_mut().zip(self.columns.indices) {
            match fields.get(column) {
                None => bail!("a row needs six numbers, and this ends after {len} fields"),
                Some("") => bail!("column {} is empty", column + 1),
                Some(field) => *value = numbers.parse(field)? as f32,
            }
            ensure!(value.is_finite(), "column {} is too large a number", column + 1);
        }
        let [a, b, c, d, e, f] = values;
        Ok([Vec3::new(a, b, c), Vec3::new(d, e, f)])
    }
}

fn is_sheet_error(field: &str) -> bool {
    SHEET_ERRORS.iter().any(|error| field.starts_with(error))
}

fn is_comment(record: &Record) -> bool {
    record.is_comment || record.fields[0].starts_with('#') && !is_sheet_error(&record.fields[0])
}

/// Whether a record is data, even with mistakes in it, and not a title, a header or a comment.
fn is_first_row(record: &Record) -> bool {
    let first = &record.fields[0];
    let numbers = record.numbers();
    if is_comment(record) {
        return !record.is_comment && numbers >= 6;
    }
    let is_missing = |field: &&str| {
        is_sheet_error(field) || MISSING.iter().any(|it| it.eq_ignore_ascii_case(field))
    };
    let values = numbers + record.fields.iter().filter(is_missing).count();
    let starts_with_digit =
        first.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
    let filled = record.filled();
    numbers >= 6 || values >= 3 && 2 * values > filled || filled >= 6 && starts_with_digit
}

/// Whether the rows are numbered in a column that has no heading, as R and pandas print them.
fn has_unheaded_index(table: &Table, first_line: usize, width: usize) -> bool {
    let rows = table.records().flatten().filter(|it| it.line >= first_line && !it.is_comment);
    let mut offsets = (0_i64..).zip(rows).map(|(index, row)| {
        row.fields[0]
            .parse::<i64>()
            .ok()
            .filter(|_| row.fields.len() == width + 1)?
            .checked_sub(index)
    });
    let first = offsets.next().flatten();
    matches!(table.separator, Separator::Spaces | Separator::Delimiter(b'\t'))
        && matches!(first, Some(0 | 1))
        && offsets.all(|offset| offset == first)
}
