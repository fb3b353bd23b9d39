//! The flags and value parsers that several commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Deserialize;
use trailcast::{Aabb, MAX_COORDINATE, UpAxis, Vec3};

use trailcast_std::{
    Level, LevelOptions, LoadedNavMesh,
    read::{self, LevelOrNavMesh},
};

use super::{UsageError, output::warn};
use crate::{
    read::batch::{self, Batch, Role},
    write,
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
    /// The level: an OBJ, glTF, GLB, STL or .gset file, or a ROS map's YAML
    #[arg(value_name = "LEVEL")]
    pub(super) path: PathBuf,
    /// Multiply the file's coordinates by this; all other flags and all output use the resulting
    /// units
    #[arg(long, value_name = "F", default_value = "1", value_parser = scale, allow_negative_numbers = true)]
    pub(super) scale: f64,
    /// The axis that points up [default: y, or z for a map]
    #[arg(long, ignore_case = true)]
    pub(super) up: Option<Up>,
    /// For a map: keep out of this mask's occupied pixels; can be repeated
    #[arg(long, value_name = "MASK.yaml")]
    pub(super) keep_out: Vec<PathBuf>,
}

impl LevelFlags {
    /// The up axis, if the flag gives it or the level's format has only one.
    pub(super) fn known_up(&self, level: &Level) -> Option<UpAxis> {
        self.up.map(UpAxis::from).or(fixed_up(level).map(|(up, _)| up))
    }

    pub(super) fn up(&self, level: &Level) -> UpAxis {
        self.known_up(level).unwrap_or(UpAxis::Y)
    }

    pub(super) fn read(&self) -> Result<Level> {
        let level = Level::open_with(&self.path, &self.options())?;
        self.accept(&level).map(|()| level)
    }

    /// Reads the file as a level or a navmesh, for commands that take either.
    pub(super) fn read_any(&self) -> Result<LevelOrNavMesh> {
        write::protect(&self.path)?;
        let input = read::input(&self.path, &self.options())?;
        if let LevelOrNavMesh::Level(level) = &input {
            self.accept(level)?;
        }
        Ok(input)
    }

    fn options(&self) -> LevelOptions {
        self.keep_out
            .iter()
            .fold(LevelOptions::default().with_scale(self.scale), LevelOptions::with_keep_out)
    }

    fn accept(&self, level: &Level) -> Result<()> {
        check_up(self.up, level)?;
        level.warnings.iter().for_each(|it| warn(format_args!("{}: {it}", self.path.display())));
        level.files.iter().try_for_each(|file| write::protect(file))
    }
}

/// The up axis of a format that has only one, and a sentence that says so.
fn fixed_up(level: &Level) -> Option<(UpAxis, &'static str)> {
    let of_gset = level.settings.map(|_| (UpAxis::Y, "a .gset always has y up"));
    of_gset.or(level.map.map(|_| (UpAxis::Z, "a map always has z up")))
}

pub(super) fn check_up(given: Option<Up>, level: &Level) -> Result<()> {
    match fixed_up(level).zip(given) {
        Some(((own, fault), given)) if own != given.into() => Err(UsageError(fault.into()).into()),
        _ => Ok(()),
    }
}

pub(super) fn read_navmesh(path: &Path) -> Result<LoadedNavMesh> {
    write::protect(path)?;
    read::navmesh(path)
}

/// Reads a `--batch` file. `wanted` is the command's own second vector.
pub(super) fn read_batch(path: &Path, wanted: Role) -> Result<Batch> {
    write::protect(path)?;
    let batch = batch::read(path, wanted)?;
    if batch.rows.is_empty() {
        warn(format_args!("{} has no rows", path.display()));
    }
    Ok(batch)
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
