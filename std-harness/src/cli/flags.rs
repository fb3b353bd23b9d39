//! The flags and value parsers that several commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Deserialize;
use trailcast::{Aabb, MAX_COORDINATE, UpAxis, Vec3};

use super::output::warn;
use crate::{
    level::Level,
    read::{
        self, LevelOrNavMesh,
        batch::{self, Row},
    },
};

#[derive(Clone, Copy, Debug, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Up {
    #[serde(alias = "Y")]
    Y,
    #[serde(alias = "Z")]
    Z,
}

impl From<Up> for UpAxis {
    fn from(up: Up) -> Self {
        match up {
            Up::Y => Self::Y,
            Up::Z => Self::Z,
        }
    }
}

#[derive(Args)]
pub(super) struct LevelFlags {
    /// The level: an OBJ, glTF, GLB, STL or .gset file
    #[arg(value_name = "LEVEL")]
    pub(super) path: PathBuf,
    /// Multiply the file's coordinates by this; all other flags and all output use the resulting
    /// units
    #[arg(long, value_name = "F", default_value = "1", value_parser = scale, allow_negative_numbers = true)]
    pub(super) scale: f64,
    /// The axis that points up [default: y]
    #[arg(long, ignore_case = true)]
    pub(super) up: Option<Up>,
}

impl LevelFlags {
    pub(super) fn up(&self) -> UpAxis {
        self.up.map_or(UpAxis::Y, UpAxis::from)
    }

    pub(super) fn read(&self) -> Result<Level> {
        read::level(&self.path, self.scale).inspect(|level| self.warn_of(level))
    }

    /// Reads the file as a level or a navmesh, for commands that take either.
    pub(super) fn read_any(&self) -> Result<LevelOrNavMesh> {
        let input = read::input(&self.path, self.scale)?;
        if let LevelOrNavMesh::Level(level) = &input {
            self.warn_of(level);
        }
        Ok(input)
    }

    fn warn_of(&self, level: &Level) {
        level.warnings.iter().for_each(|it| warn(format_args!("{}: {it}", self.path.display())));
    }
}

/// The rows of a `--batch` file.
pub(super) fn batch_rows(path: &Path) -> Result<Vec<Row>> {
    let rows = batch::read(path)?;
    if rows.is_empty() {
        warn(format_args!("{} has no rows", path.display()));
    }
    Ok(rows)
}

pub(super) fn scale(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|scale: &f64| scale.is_finite() && *scale > 0.0)
        .ok_or("expected a number above zero")
}

pub(super) fn distance(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&distance| distance >= 0.0).ok_or("expected a number, zero or more")
}

pub(super) fn length(text: &str) -> Result<f32, &'static str> {
    distance(text)
        .ok()
        .filter(|&length| length <= MAX_COORDINATE)
        .ok_or("expected a number from 0 to 1e9")
}

pub(super) fn numbers<const COUNT: usize>(text: &str) -> Option<[f32; COUNT]> {
    let number =
        |word: &str| word.trim().parse().ok().filter(|value: &f32| value.abs() <= MAX_COORDINATE);
    text.split(',').map(number).collect::<Option<Vec<f32>>>()?.try_into().ok()
}

pub(super) fn point(text: &str) -> Result<Vec3, &'static str> {
    numbers(text).map(Vec3::from).ok_or("expected three numbers within 1e9, such as 1.5,0,-2")
}

pub(super) fn corners(text: &str) -> Result<Aabb, &'static str> {
    let (first, second) =
        text.split_once(':').ok_or("expected two corners, such as 6,0,12:9,3,13")?;
    Ok(Aabb::around([point(first)?, point(second)?]))
}

pub(super) fn direction(text: &str) -> Result<Vec3, &'static str> {
    point(text).and_then(|direction| {
        direction.normalized().map(|_| direction).ok_or("a direction can't be zero")
    })
}

pub(super) fn half_extents(text: &str) -> Result<Vec3, &'static str> {
    point(text).and_then(|reach| {
        (reach == reach.abs()).then_some(reach).ok_or("no distance can be negative")
    })
}

pub(super) fn mask(text: &str) -> Result<u32, &'static str> {
    let (digits, radix) = text.trim().strip_prefix("0x").map_or((text.trim(), 10), |hex| (hex, 16));
    u32::from_str_radix(digits, radix).or(Err("expected flags as one number, such as 5 or 0x5"))
}
