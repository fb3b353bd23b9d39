//! Reads the real levels under `TRAILCAST_DATA`, and Recast's and Detour's results for them.

use std::{collections::HashMap, env, fs, path::PathBuf};

/// A file of the real levels, or of their reference results.
pub(crate) fn data(name: &str) -> PathBuf {
    let folder = env::var_os("TRAILCAST_DATA");
    PathBuf::from(folder.expect("TRAILCAST_DATA names the folder with levels/ and reference/"))
        .join(name)
}

/// The rows of a table, each by column name.
pub(crate) fn table(name: &str) -> Vec<HashMap<String, String>> {
    let text = fs::read_to_string(data(&format!("reference/{name}.tsv"))).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').map(String::from));
    let header: Vec<String> = rows.next().unwrap().collect();
    rows.map(|row| header.iter().cloned().zip(row).collect()).collect()
}

/// A level's pairs of start and end points. The tower has none, since Recast's connectivity there
/// depends on a millimetre.
pub(crate) fn pairs(level: &str) -> Vec<HashMap<String, String>> {
    if level == "tower" { Vec::new() } else { table(level) }
}
