//! Reads TOML as people type it: with keys spelt like flags, and numbers in quotes or with a
//! decimal comma. Each line is normalised in place, so that errors keep their line numbers.

use std::{borrow::Cow, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;

use super::{file, text};
use crate::limits;

/// Keys whose values are text, even if it looks like a number.
const TEXT_KEYS: [&str; 3] = ["name", "object", "material"];

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let config = file::read(path, limits::SETTINGS_BYTES).and_then(|bytes| parse(&bytes));
    config.with_context(|| path.display().to_string())
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let mut normalized = String::new();
    for (number, line) in text::lines(&text::decode(bytes)) {
        normalized.extend([&*normalize_line(line).map_err(text::on_line(number))?, "\n"]);
    }
    toml::from_str(&normalized).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start).min(normalized.len());
        let number = normalized.as_bytes()[..start].iter().filter(|&&byte| byte == b'\n').count();
        let line = text::shorten(normalized.lines().nth(number).unwrap_or_default());
        let cause = unknown_key(error.message());
        let cause = cause.unwrap_or_else(|| format!("{}, in `{line}`", error.message()));
        anyhow!("line {}: {}", number + 1, cause.replace("\\\"", "\""))
    })
}

/// Rewrites a `key = value` line as strict TOML. Other lines are returned unchanged.
fn normalize_line(line: &str) -> Result<Cow<'_, str>> {
    let is_bare = |key: &str| {
        key.starts_with(char::is_alphabetic)
            && key.chars().all(|letter| letter.is_alphabetic() || "-_".contains(letter))
    };
    let pair = line.split_once('=').map(|(key, value)| (key.trim(), value.trim()));
    let Some((key, value)) = pair.filter(|(key, _)| is_bare(key)) else { return Ok(line.into()) };
    let key = key.replace('-', "_");
    let word = value.split('#').next().unwrap_or(value).trim();
    let word = word.trim_matches(['"', '\'', '“', '”']).trim();
    let number = text::parse_number(word).filter(|_| !TEXT_KEYS.contains(&&*key));
    Ok(match number {
        _ if value.starts_with('[') && !value.contains(['"', '\'']) => {
            format!("{key} = {}", value.replace('\u{a0}', " ").replace('\u{2212}', "-"))
        }
        Some(_) if text::may_have_thousands(word) => bail!(text::ambiguous_comma_message(word)),
        Some(number) if number.is_finite() && !word.ends_with(',') => {
            format!("{key} = {}", format_number(number))
        }
        _ => format!("{key} = {value}"),
    }
    .into())
}

/// Formats a whole number as a TOML integer, since a count can't be a float, while a length can be
/// either.
fn format_number(number: f64) -> String {
    if number.abs() < 1e15 { number.to_string() } else { format!("{number:e}") }
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`", with the likeliest key.
fn unknown_key(message: &str) -> Option<String> {
    let (key, known) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected")?;
    let known: Vec<&str> = known.split('`').skip(1).step_by(2).collect();
    let key = text::shorten(key);
    let lower = key.to_lowercase();
    let words = |key: &str| key.split('_').map(String::from).collect::<Vec<_>>();
    // A shared word counts too: `walkable_radius` and `radius` both mean `agent_radius`.
    let similarity = |other: &str| {
        let shares_a_word = words(&lower).iter().any(|word| words(other).contains(word));
        let spelling = strsim::normalized_damerau_levenshtein(&lower, other);
        spelling + if shares_a_word { 0.2 } else { 0.0 }
    };
    let best = known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    Some(match best.filter(|best| similarity(best) >= 0.5) {
        Some(best) => format!("there is no key `{key}`; did you mean `{best}`?"),
        None => format!(
            "there is no key `{key}` here; the keys are {}. Settings go above the first [[table]]",
            known.join(", ")
        ),
    })
}
