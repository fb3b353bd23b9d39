//! Reads a TOML file, with errors that give the line, and the likeliest key for an unknown one.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use trailcast_std::{
    limits, memory,
    read::{file, text},
};

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let config = file::read(path, limits::SETTINGS_BYTES).and_then(|bytes| parse(&bytes));
    config.with_context(|| path.display().to_string())
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let text = text::decode(bytes);
    check_size(&text)?;
    toml::from_str(&text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start).min(text.len());
        let number = text.as_bytes()[..start].iter().filter(|&&byte| byte == b'\n').count();
        let line = text::shorten(text.lines().nth(number).unwrap_or_default());
        let cause = unknown_key(error.message());
        let cause = cause.unwrap_or_else(|| format!("{}, in `{line}`", error.message()));
        anyhow!("line {}: {}", number + 1, cause.replace("\\\"", "\""))
    })
}

/// The parser holds the whole document as a tree, so a large one is refused before it starts.
fn check_size(text: &str) -> Result<()> {
    const BYTES_A_TABLE: usize = 2048;
    const BYTES_A_LETTER: usize = 64;
    let tables = text.lines().filter(|line| line.trim_start().starts_with("[[")).count()
        + text.matches('{').count();
    let limit = limits::CONFIG_TABLES;
    ensure!(
        tables <= limit,
        "it has {tables} tables, and the limit is {limit} areas, volumes and links together"
    );
    memory::check(1, tables * BYTES_A_TABLE + text.len().saturating_mul(BYTES_A_LETTER), "read it")
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`", with the likeliest key.
fn unknown_key(message: &str) -> Option<String> {
    let (key, known) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected")?;
    let known: Vec<&str> = known.split('`').skip(1).step_by(2).collect();
    let key = text::shorten(key);
    let lower = key.to_lowercase().replace('-', "_");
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
