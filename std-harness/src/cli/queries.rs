//! `trailcast raycast`, `sweep` and `overlap`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use trailcast::{Convex, Query, Ray, Sweep, Vec3};

use super::{
    flags::{
        LevelFlags, {self},
    },
    hits::HitFlags,
    output::Output,
};

#[derive(Args)]
pub(super) struct Raycast {
    #[command(flatten)]
    level: LevelFlags,
    #[command(flatten)]
    way: WayFlags,
    #[command(flatten)]
    hits: HitFlags,
}

#[derive(Args)]
pub(super) struct SweepSolid {
    #[command(flatten)]
    level: LevelFlags,
    #[command(flatten)]
    solid: SolidFlags,
    #[command(flatten)]
    way: WayFlags,
    #[command(flatten)]
    hits: HitFlags,
    /// If it starts in overlap, give the depth, and the way out as the normal
    #[arg(long)]
    depth: bool,
    /// Pass over contacts that it leaves or runs along
    #[arg(long)]
    sliding: bool,
}

#[derive(Args)]
#[command(mut_arg("touch", |touch| touch.help(
    "Report the part of a shape whose material matches as a shape of its own; it can be given again"
)))]
#[command(mut_arg("capacity", |capacity| capacity.help("The most touches to keep: the first in the level")))]
#[command(mut_arg("any_hit", |any_hit| any_hit.help("Stop at the first touch found")))]
pub(super) struct Overlap {
    #[command(flatten)]
    level: LevelFlags,
    #[command(flatten)]
    solid: SolidFlags,
    /// The solid's centre, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true)]
    at: Vec3,
    #[command(flatten)]
    hits: HitFlags,
}

impl Raycast {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let level = self.level.read()?;
        let rays = self.way.each(output, Ray::new)?;
        self.hits.answer((level, &self.level), Query::new(), &rays, output)
    }
}

impl SweepSolid {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let level = self.level.read()?;
        let sweeps = self.way.each(output, |center, direction, range| {
            Sweep::new(self.solid.at(center, &self.level)?, direction, range)
        })?;
        self.hits.answer(
            (level, &self.level),
            Query::new().depth(self.depth).sliding(self.sliding),
            &sweeps,
            output,
        )
    }
}

impl Overlap {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let level = self.level.read()?;
        let solid = self.solid.at(self.at, &self.level)?;
        self.hits.answer((level, &self.level), Query::new().depth(true), [&solid], output)
    }
}

#[derive(Args)]
struct WayFlags {
    /// The ray's origin or the solid's centre, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, required_unless_present = "batch")]
    from: Option<Vec3>,
    /// Its direction, as x,y,z, of any length
    #[arg(long, value_name = "V", value_parser = flags::direction, allow_hyphen_values = true, required_unless_present = "batch")]
    dir: Option<Vec3>,
    /// Read a start and a direction from each row, and print a line of JSON for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "dir", "picture"])]
    batch: Option<PathBuf>,
    /// How far it reaches
    #[arg(long, value_name = "D", default_value = "inf", value_parser = flags::distance, allow_negative_numbers = true)]
    max_distance: f32,
}

impl WayFlags {
    /// A query for each start, direction and range.
    fn each<T>(
        &self,
        output: &mut Output,
        make: impl Fn(Vec3, Vec3, f32) -> trailcast::Result<T>,
    ) -> Result<Vec<T>> {
        let make = |[start, direction]: [Vec3; 2]| make(start, direction, self.max_distance);
        let Some(file) = &self.batch else {
            return Ok(vec![make([self.from, self.dir].map(Option::unwrap_or_default))?]);
        };
        output.json = true;
        let rows = flags::batch_rows(file)?.into_iter();
        rows.map(|row| {
            make(row.vectors).with_context(|| format!("{}: line {}", file.display(), row.line))
        })
        .collect()
    }
}

#[derive(Args)]
struct SolidFlags {
    /// sphere:R, capsule:R,HALF_LENGTH (upright; to the centre of either end) or box:HX,HY,HZ
    #[arg(long, value_name = "S", value_parser = Solid::parse)]
    shape: Solid,
    /// Grow the solid by this much on every side
    #[arg(long, value_name = "D", default_value = "0")]
    #[arg(value_parser = flags::length, allow_negative_numbers = true)]
    skin: f32,
}

#[derive(Clone, Copy)]
enum Solid {
    Sphere([f32; 1]),
    Capsule([f32; 2]),
    Box([f32; 3]),
}

impl Solid {
    fn parse(text: &str) -> Result<Self, &'static str> {
        fn sizes<const COUNT: usize>(text: &str) -> Option<[f32; COUNT]> {
            flags::numbers(text).filter(|sizes| sizes.iter().all(|&size| size >= 0.0))
        }
        let solid =
            text.split_once(':').and_then(|(kind, text)| match &*kind.trim().to_lowercase() {
                "sphere" => sizes(text).map(Self::Sphere),
                "capsule" => sizes(text).map(Self::Capsule),
                "box" => sizes(text).map(Self::Box),
                _ => None,
            });
        solid.ok_or(
            "expected sphere:R, capsule:R,HALF_LENGTH or box:HX,HY,HZ, with sizes from 0 to 1e9",
        )
    }
}

impl SolidFlags {
    fn at(&self, center: Vec3, level: &LevelFlags) -> trailcast::Result<Convex<'static>> {
        let up = level.up().vector();
        match self.shape {
            Solid::Sphere([radius]) => Convex::sphere(center, radius),
            Solid::Capsule([radius, half]) => {
                Convex::capsule(center - up * half, center + up * half, radius)
            }
            Solid::Box(half_extents) => Convex::cuboid(center, half_extents),
        }?
        .inflated(self.skin)
    }
}
