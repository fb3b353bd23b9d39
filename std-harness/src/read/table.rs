//! A table's text comes in, and records with their line numbers go out.

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord};
use trailcast_std::read::text::{self, parse_number};

/// What stands between a record's fields.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Delimiter(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// Any mix of spaces and delimiters, as in points written for the command line: `1,2,3 4,5,6`.
    Mixed,
}

impl Separator {
    /// The first that parts a line into six numbers or more. Tabs and semicolons are tried before
    /// commas, which beside them are decimal marks.
    fn of(line: &str) -> Option<Self> {
        let delimiters = [b'\t', b';', b'|', b','].map(Self::Delimiter);
        delimiters
            .into_iter()
            .chain([Self::Spaces, Self::Mixed])
            .find(|it| it.parts_six_numbers(line))
    }

    fn parts_six_numbers(self, line: &str) -> bool {
        let pieces =
            line.split(|letter| letter == self.delimiter().into() || self.also_parts_at(letter));
        pieces.map(unquoted).filter(|piece| is_number(piece)).count() >= 6
    }

    fn delimiter(self) -> u8 {
        if let Self::Delimiter(delimiter) = self { delimiter } else { b' ' }
    }

    fn also_parts_at(self, letter: char) -> bool {
        let is_odd_space = letter.is_whitespace() && letter != ' ';
        match self {
            Self::Delimiter(_) => false,
            Self::Spaces => is_odd_space,
            Self::Mixed => is_odd_space || ",;|".contains(letter),
        }
    }

    pub(super) fn is_delimiter(self) -> bool {
        matches!(self, Self::Delimiter(_))
    }
}

fn unquoted(field: &str) -> &str {
    field.trim().trim_matches('"').trim()
}

pub(super) fn is_number(field: &str) -> bool {
    !field.ends_with(',') && parse_number(field).is_some()
}

pub(super) struct Record {
    /// The line that it starts on, from 1.
    pub(super) line: usize,
    /// Whether it starts with `#` and a space, which aren't among its fields.
    pub(super) is_comment: bool,
    /// Up to the last that isn't empty.
    pub(super) fields: StringRecord,
    /// The number of fields, with the empty ones at the end.
    pub(super) width: usize,
}

impl Record {
    /// The same record, parted at every kind of separator.
    pub(super) fn in_words(&self) -> Self {
        let words = self
            .fields
            .iter()
            .flat_map(|field| field.split(|it| it == ' ' || Separator::Mixed.also_parts_at(it)));
        let fields: StringRecord = words.map(unquoted).filter(|word| !word.is_empty()).collect();
        Self { width: fields.len(), fields, ..*self }
    }

    pub(super) fn numbers(&self) -> usize {
        self.fields.iter().filter(|field| is_number(field)).count()
    }

    pub(super) fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.is_empty()).count()
    }
}

pub(super) struct Table {
    /// Each line ends in `\n`. A comment's line has only its text, without any quotes.
    text: String,
    comment_lines: Vec<usize>,
    pub(super) separator: Separator,
}

impl Table {
    /// The first line with six numbers decides the separator.
    pub(super) fn new(source: &str) -> Self {
        let mut text = String::with_capacity(source.len() + 1);
        let mut comment_lines = Vec::new();
        let mut of_rows = None;
        // A line such as `#1,2,3` may be a row or a comment.
        let mut of_marked_rows = None;
        for (number, line) in text::untrimmed_lines(source) {
            let after_mark = line.trim_start().strip_prefix('#');
            if let Some(comment) = after_mark.and_then(|rest| rest.strip_prefix(' ')) {
                comment_lines.push(number);
                text.extend(comment.split('"'));
            } else {
                let found = if after_mark.is_some() { &mut of_marked_rows } else { &mut of_rows };
                *found = found.or_else(|| Separator::of(line));
                text.push_str(line);
            }
            text.push('\n');
        }
        Self {
            text,
            comment_lines,
            separator: of_rows.or(of_marked_rows).unwrap_or(Separator::Mixed),
        }
    }

    /// The records that aren't blank.
    pub(super) fn records(&self) -> impl Iterator<Item = Result<Record>> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator.delimiter());
        let mut reader = builder.from_reader(self.text.as_bytes());
        let mut raw = StringRecord::new();
        let records = std::iter::from_fn(move || {
            let start = reader.position().clone();
            let is_read = reader.read_record(&mut raw);
            let source = &self.text[start.byte() as usize..reader.position().byte() as usize];
            let blank_lines = source.len() - source.trim_start_matches('\n').len();
            match is_read {
                Ok(is_read) => {
                    is_read.then(|| self.record(&raw, source, start.line() as usize + blank_lines))
                }
                Err(error) => Some(Err(error.into())),
            }
        });
        records.filter(|record| !record.as_ref().is_ok_and(|it| it.fields.is_empty()))
    }

    fn record(&self, raw: &StringRecord, source: &str, line: usize) -> Result<Record> {
        // A stray quote makes one field of all the rows up to the next quote.
        for field in raw.iter().filter(|field| field.contains('\n')) {
            let is_closed = source.contains(&format!("\"{}\"", field.replace('"', "\"\"")));
            let mut outer_lines =
                [field.lines().next(), field.lines().last()].into_iter().flatten();
            ensure!(
                is_closed && !outer_lines.any(|it| self.separator.parts_six_numbers(it)),
                "line {line}: a quote is opened here, and is not closed before the next row"
            );
        }
        let pieces =
            raw.iter().flat_map(|field| field.split(|it| self.separator.also_parts_at(it)));
        let pieces =
            pieces.map(unquoted).filter(|piece| self.separator.is_delimiter() || !piece.is_empty());
        let mut fields = StringRecord::with_capacity(source.len(), raw.len());
        fields.extend(pieces);
        let width = fields.len();
        fields.truncate(
            (0..fields.len()).rfind(|&at| !fields[at].is_empty()).map_or(0, |last| last + 1),
        );
        Ok(Record {
            line,
            is_comment: self.comment_lines.binary_search(&line).is_ok(),
            fields,
            width,
        })
    }
}
