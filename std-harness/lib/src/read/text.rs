//! Text as editors and spreadsheets save it: its lines, its words, and numbers with either decimal
//! mark.

use std::{borrow::Cow, iter};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use memchr::memchr2;

use super::file::HEAD_BYTES;

/// Decodes UTF-8, or UTF-16 that has a byte-order mark. Any other byte becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether a file that starts with these bytes is text. Zeros at the very end are only padding.
pub fn is_text(bytes: &[u8]) -> bool {
    let head = decode(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let text = head.trim_end_matches(['\0', '\u{1a}']);
    !text.contains('\0') && (head.is_empty() || !text.is_empty())
}

/// Each line, with its number from 1.
pub fn untrimmed_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = Some(text);
    let lines = iter::from_fn(move || {
        let text = rest.take()?;
        let (line, after) =
            text.split_at(memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
        rest = ["\n", "\r\n", "\r\r\n", "\r"]
            .into_iter()
            .find_map(|ending| after.strip_prefix(ending));
        Some(line)
    });
    // Concatenated files have byte-order marks at the starts of lines, and old tools add an
    // end-of-file mark.
    (1..).zip(lines.map(|line| line.trim_matches(['\u{feff}', '\u{1a}', '\0'])))
}

/// Each line without its surrounding whitespace, with its number from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    untrimmed_lines(text).map(|(number, line)| (number, line.trim()))
}

/// Puts a line's number in front of an error.
pub fn on_line(number: usize) -> impl Fn(Error) -> Error {
    move |cause| anyhow!("line {number}: {cause:#}")
}

/// The first word of a trimmed line, and the rest.
pub fn first_word(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace)
        .map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

pub fn after_words(line: &str, count: usize) -> &str {
    (0..count).fold(line, |rest, _| first_word(rest).1)
}

/// Reads the numbers of one file, which has decimal points or decimal commas but not both.
#[derive(Default)]
pub struct NumberParser {
    /// The line that is being read.
    pub line: usize,
    /// The decimal mark that the file has used so far.
    mark: Option<u8>,
    /// The line and the text of the first number with a comma, for the error if it stays ambiguous,
    /// as `1,500` is.
    first_comma: Option<(usize, String)>,
    /// Whether the file has shown that its commas are decimal marks, not thousands separators.
    pub has_decimal_commas: bool,
}

impl NumberParser {
    pub fn parse(&mut self, word: &str) -> Result<f64> {
        let Some(value) = parse_number(word) else {
            bail!("\"{}\" is not a number", shorten(word))
        };
        ensure!(value.is_finite(), "\"{}\" is not a finite number", shorten(word));
        let mark = word.bytes().find(|byte| matches!(byte, b'.' | b','));
        ensure!(
            mark.is_none_or(|mark| *self.mark.get_or_insert(mark) == mark),
            "\"{}\" mixes commas and points with the numbers before it; use one decimal mark and no \
             thousands separator",
            shorten(word)
        );
        if mark == Some(b',') && !self.has_decimal_commas {
            self.has_decimal_commas = !may_have_thousands(word);
            self.first_comma.get_or_insert_with(|| (self.line, word.into()));
        }
        Ok(value)
    }

    /// Fails if every comma in the file could be a thousands separator.
    pub fn check_commas(&self) -> Result<()> {
        match &self.first_comma {
            Some((line, word)) if !self.has_decimal_commas => {
                bail!("line {line}: {}", ambiguous_comma_message(word))
            }
            _ => Ok(()),
        }
    }

    /// Parses the first three words as a point.
    pub fn point(&mut self, text: &str) -> Result<[f64; 3]> {
        let mut words = text.split_whitespace();
        let mut next = || {
            self.parse(
                words.next().context("a vertex needs three numbers with spaces between them")?,
            )
        };
        Ok([next()?, next()?, next()?])
    }
}

/// Parses a number with a decimal point or a decimal comma.
pub fn parse_number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| word.replace(',', ".").replace('\u{2212}', "-").parse().ok())
}

/// Whether a number such as `1,500` could be one and a half, or fifteen hundred.
pub fn may_have_thousands(word: &str) -> bool {
    let digits = word.trim_start_matches(['-', '+', '\u{2212}']).split_once(',');
    digits.is_some_and(|(whole, rest)| {
        let is_group = rest.len() == 3 && rest.bytes().all(|byte| byte.is_ascii_digit());
        is_group && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
    })
}

/// The error message for a number whose comma could be a decimal mark or a thousands separator.
pub fn ambiguous_comma_message(word: &str) -> String {
    let [fraction, whole] = [".", ""].map(|mark| word.replace(',', mark));
    format!("\"{word}\" could be {fraction} or {whole}; write the one that you mean")
}

/// Truncates and escapes a word, for use in a message.
pub fn shorten(word: &str) -> String {
    word.chars().take(60).flat_map(char::escape_debug).collect()
}
