//! Finds a batch's header among the lines above its rows.

use anyhow::{Result, ensure};
use csv::StringRecord;
use trailcast_std::read::text::parse_number;

use super::{
    columns::{self, Columns, Role},
    table::{Record, Separator},
};

#[derive(Default)]
pub(super) struct Header {
    /// One for each column, with what the header's other rows say of it. None if there is no header.
    pub(super) headings: Vec<String>,
    /// The header's rows as they stand in the file.
    pub(super) records: Vec<StringRecord>,
    /// All that follows this line is data.
    pub(super) last_line: usize,
    /// Whether spaces part its headings, so that one of two words would count twice.
    pub(super) is_in_words: bool,
}

impl Header {
    /// A header may have another separator than its rows, as NumPy's does.
    pub(super) fn among(above: &[Record], separator: Separator) -> Option<Self> {
        Self::parted_by(above, separator).or_else(|| {
            let in_words: Vec<Record> = above.iter().map(Record::in_words).collect();
            let header = Self::parted_by(&in_words, Separator::Mixed)?;
            let original = above.iter().filter(|it| it.line == header.last_line);
            Some(Self { records: original.map(|it| it.fields.clone()).collect(), ..header })
        })
    }

    /// The last line that names coordinates, or else the first that has six headings. A row of roles
    /// over it and a row of units under it are part of it.
    fn parted_by(above: &[Record], separator: Separator) -> Option<Self> {
        let is_wide = |record: &Record| record.filled() >= 6;
        // Parted at spaces, any sentence would pass for a header, and so would many a comment.
        let is_prose = |record: &Record| record.is_comment || !separator.is_delimiter();
        let names_axes = |record: &Record| {
            columns::axis_count(&headings(record)) >= if record.is_comment { 6 } else { 3 }
        };
        let is_plain = |record: &Record| {
            is_wide(record) && !is_prose(record) && !is_units(record) && !is_repetitive(record)
        };
        let named = above.iter().rposition(|it| is_wide(it) && names_axes(it));
        let index = named.or_else(|| above.iter().position(is_plain))?;
        let main = &above[index];
        let mut header = Self {
            headings: headings(main),
            records: vec![main.fields.clone()],
            last_line: main.line,
            is_in_words: !separator.is_delimiter(),
        };

        let names_roles =
            |it: &&Record| it.fields.iter().filter_map(columns::role_named_by).count() >= 2;
        if let Some(roles) = above[..index].last().filter(|it| names_roles(it) && !is_prose(it)) {
            header.prefix_with(roles);
        }
        for units in
            above[index + 1..].iter().filter(|it| !it.is_comment).take_while(|it| is_units(it))
        {
            header
                .headings
                .iter_mut()
                .zip(&units.fields)
                .for_each(|(heading, unit)| heading.extend([" ", unit]));
            header.records.push(units.fields.clone());
            header.last_line = units.line;
        }
        Some(header)
    }

    /// The header of a table that has only numbers. pandas heads such columns 0, 1, 2 and so on.
    pub(super) fn of_numbers(first_row: &Record, wanted: Role) -> Result<Self> {
        let Record { line, fields, .. } = first_row;
        let has_index = fields[0].is_empty();
        let mut numbers = (0_u32..).zip(fields.iter().skip(has_index.into()));
        if fields.len() < 6
            || !numbers.all(|(number, field)| {
                parse_number(field) == Some(number.into()) && !field.contains('.')
            })
        {
            return Ok(Self { last_line: line - 1, ..Self::default() });
        }
        ensure!(
            has_index,
            "this could be a header of column numbers, or a row; {}",
            columns::advice(wanted)
        );
        Ok(Self {
            headings: headings(first_row),
            records: vec![fields.clone()],
            last_line: *line,
            ..Self::default()
        })
    }

    /// Puts the role that stands over each heading in front of it. A merged cell has its text in its
    /// first column.
    fn prefix_with(&mut self, roles: &Record) {
        let mut last = ("", 0);
        for (column, heading) in self.headings.iter_mut().enumerate() {
            last = roles
                .fields
                .get(column)
                .filter(|it| !it.is_empty())
                .map_or(last, |it| (it, column));
            if column < last.1 + 3 {
                *heading = format!("{} {heading}", last.0);
            }
        }
        self.records.push(roles.fields.clone());
    }
}

/// A record's fields, less an opening word such as `columns:`.
fn headings(record: &Record) -> Vec<String> {
    let has_opening = record.is_comment && record.fields.get(0).is_some_and(|it| it.ends_with(':'));
    record.fields.iter().skip(has_opening.into()).map(String::from).collect()
}

/// Whether six fields in a row are the same, as where a placeholder stands for each number.
pub(super) fn is_repetitive(record: &Record) -> bool {
    let fields: Vec<&str> = record.fields.iter().collect();
    fields
        .chunk_by(|left, right| left == right)
        .any(|same| same.len() >= 6 && !same[0].is_empty() && !columns::is_unit(same[0]))
}

/// Fails if a line above the rows gives two roles that the columns weren't read by.
pub(super) fn check_roles(
    above: &[Record],
    header: &[StringRecord],
    columns: &Columns,
    wanted: Role,
) -> Result<()> {
    for record in above.iter().filter(|it| it.filled() <= 3 && !header.contains(&it.fields)) {
        let roles: Vec<Role> =
            record.in_words().fields.iter().filter_map(columns::role_named_by).collect();
        let is_in_order = roles == [Role::Start, columns.second] && columns.indices.is_sorted();
        ensure!(
            columns.are_roles_named
                || roles.len() != 2
                || record.in_words().width > 3
                || is_in_order,
            "line {}: this names the vectors, but not their columns; {}",
            record.line,
            columns::advice(wanted)
        );
    }
    Ok(())
}

/// Whether a record has only units, or only the dashes that Markdown rules a header off with.
fn is_units(record: &Record) -> bool {
    record.numbers() == 0
        && record.fields.iter().filter(|it| !it.is_empty() && columns::is_unit(it)).count() >= 3
}
