//! Splits a table's text into records, and a record into fields.

use anyhow::{Result, bail};

use super::text::{self, parse_number};

/// What stands between a record's fields.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Delimiter(char),
    Spaces,
    /// Any mix of whitespace and delimiters, as in points written for the command line: `1,2,3
    /// 4,5,6`.
    Any,
}

impl Separator {
    /// The first separator that splits the record into at least six numbers. Tabs and semicolons
    /// are tried before commas, which beside them are decimal marks.
    pub(super) fn of(record: &str) -> Option<Self> {
        let mut all =
            ['\t', ';', '|', ','].map(Self::Delimiter).into_iter().chain([Self::Spaces, Self::Any]);
        all.find(|separator| count_numbers(&separator.split(record)) >= 6)
    }

    pub(super) fn is_delimiter(self) -> bool {
        matches!(self, Self::Delimiter(_))
    }

    /// Splits a record into at least one field. Separators within double quotes don't count.
    pub(super) fn split(self, record: &str) -> Vec<&str> {
        let mut is_quoted = false;
        let fields = record.split(|letter: char| {
            is_quoted ^= letter == '"';
            !is_quoted
                && match self {
                    Self::Delimiter(delimiter) => letter == delimiter,
                    Self::Spaces => letter.is_whitespace(),
                    Self::Any => letter.is_whitespace() || ",;|".contains(letter),
                }
        });
        let fields = fields.filter(|field| self.is_delimiter() || !field.is_empty());
        let mut fields: Vec<&str> =
            fields.map(|field| field.trim().trim_matches('"').trim()).collect();
        fields.resize(fields.len().max(1), "");
        fields
    }
}

pub(super) fn count_numbers(fields: &[&str]) -> usize {
    fields.iter().filter(|field| !field.ends_with(',') && parse_number(field).is_some()).count()
}

/// The lines that hold more than separators, each with its number. If a quoted field runs over
/// several lines, only the first line is kept.
pub(super) fn records(text: &str) -> Result<Vec<(usize, &str)>> {
    let has_odd_quotes = |line: &str| line.matches('"').count() % 2 == 1;
    // A quote within a field, as in `5" pipe`, opens nothing.
    let opens_quote = |line: &str| {
        let starts_field = |(before, _): (&str, &str)| before.ends_with([',', ';', '\t']);
        !line.starts_with('#')
            && line.replace("\"\"", "").rsplit_once('"').is_some_and(starts_field)
    };
    let mut lines = text::untrimmed_lines(text);
    let mut records = Vec::new();
    while let Some((number, line)) = lines.next() {
        if has_odd_quotes(line) && opens_quote(line) && !lines.any(|(_, rest)| has_odd_quotes(rest))
        {
            bail!("line {number}: a quote is opened here, and never closed");
        }
        if line.contains(|letter: char| !letter.is_whitespace() && !",;|\"".contains(letter)) {
            records.push((number, line));
        }
    }
    Ok(records)
}
