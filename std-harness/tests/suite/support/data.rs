//! Reads the real levels under `TRAILCAST_DATA`, and Recast's and Detour's results for them.

use std::{collections::HashMap, env, fs, path::PathBuf};

use trailcast_std::{Level, read};

/// Every real level's file, and the scale that brings it to metres.
pub(crate) const LEVELS: [(&str, f64); 10] = [
    ("pandora.obj", 0.125),
    ("auster.obj", 0.125),
    ("dutility.obj", 0.125),
    ("steelribs.obj", 0.125),
    ("nav_test.obj", 1.0),
    ("dungeon.obj", 1.0),
    ("undulating.obj", 1.0),
    ("proto-level.glb", 1.0),
    ("building.obj", 1.0),
    ("tower-big.glb", 3.0),
];

pub(crate) fn read_level(file: &str, scale: f64) -> Level {
    read::level(&data(&format!("levels/{file}")), scale).unwrap()
}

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
