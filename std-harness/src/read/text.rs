//! Text as editors and spreadsheets save it: any byte-order mark, line ending or decimal mark.

use std::borrow::Cow;

/// The text of a file in UTF-8 or UTF-16. Bytes of other encodings, which only names and comments
/// hold, are written as `\xNN`, so that different names stay different.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        Cow::Owned(String::from_utf16_lossy(
            &bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>(),
        ))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, 1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, 0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => {
            let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
                bytes
                    .utf8_chunks()
                    .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
                    .collect()
            })
        }
    }
}

/// Each line, trimmed, with its number from 1.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // Joined files leave byte-order marks at the starts of lines, and old tools an end-of-file
    // mark.
    let is_blank =
        |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}' | '\0');
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines.map(move |line| line.trim_matches(is_blank)))
}

/// Reads the numbers of one file, which has decimal points or decimal commas but not both.
#[derive(Default)]
pub(super) struct Numbers {
    mark: Option<char>,
}

impl Numbers {
    pub(super) fn parse(&mut self, word: &str) -> Result<f64, String> {
        let value =
            parse_number(word).ok_or_else(|| format!("\"{}\" is not a number", shorten(word)))?;
        if !value.is_finite() {
            return Err(format!("\"{}\" is not a finite number", shorten(word)));
        }
        match word.bytes().find(|byte| matches!(byte, b'.' | b',')).map(char::from) {
            Some(mark) if *self.mark.get_or_insert(mark) != mark => Err(format!(
                "\"{}\" mixes commas and points with the numbers before it; use one decimal mark and no thousands separator",
                shorten(word)
            )),
            _ => Ok(value),
        }
    }
}

/// A number with a decimal point or a decimal comma.
pub(super) fn parse_number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| word.replace(',', ".").replace('\u{2212}', "-").parse().ok())
}

/// As much of a word as suits a message.
pub(super) fn shorten(word: &str) -> String {
    word.chars().take(40).flat_map(char::escape_debug).collect()
}
