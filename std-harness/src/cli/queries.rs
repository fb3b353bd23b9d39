//! `trailcast raycast`, `sweep` and `overlap`: scene queries against a level.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use trailcast::{Convex, Query, Ray, Sweep, Vec3};

use super::{
    flags::{self, LevelFlags},
    hits::HitFlags,
    output::Output,
};

#[derive(Args)]
pub(super) struct Raycast {
    #[command(flatten)]
    level: LevelFlags,
    #[command(flatten)]
    cast: CastFlags,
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
    cast: CastFlags,
    #[command(flatten)]
    hits: HitFlags,
    /// If the solid starts in overlap, report the penetration depth, with the direction out as the
    /// normal
    #[arg(long)]
    depth: bool,
    /// Ignore contacts that the solid moves away from or slides along
    #[arg(long)]
    sliding: bool,
}

#[derive(Args)]
#[command(mut_arg("touch", |touch| touch.help(
"Report the triangles whose material matches as a separate shape; can be repeated"
)))]
#[command(mut_arg("capacity", |capacity| capacity.help("The most touches to keep; the first in the level's order are kept")))]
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
        let rays = self.cast.build_queries(output, Ray::new)?;
        if self.cast.batch.is_some() && !self.hits.has_touches() {
            return self.hits.run_ray_batches(&level, &rays, output);
        }
        self.hits.run_casts((level, &self.level), Query::new(), &rays, output)
    }
}

impl SweepSolid {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let level = self.level.read()?;
        let sweeps = self.cast.build_queries(output, |center, direction, range| {
            Sweep::new(self.solid.at(center, &self.level)?, direction, range)
        })?;
        self.hits.run_casts(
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
        self.hits.run_casts((level, &self.level), Query::new().depth(true), [&solid], output)
    }
}

#[derive(Args)]
struct CastFlags {
    /// The ray's origin or the solid's centre, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, required_unless_present = "batch")]
    from: Option<Vec3>,
    /// The direction, as x,y,z; it need not be normalised
    #[arg(long, value_name = "V", value_parser = flags::direction, allow_hyphen_values = true, required_unless_present = "batch")]
    dir: Option<Vec3>,
    /// Read a start and a direction from each row, and print a line of JSON for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "dir", "picture"])]
    batch: Option<PathBuf>,
    /// The greatest distance to travel
    #[arg(long, value_name = "D", default_value = "inf", value_parser = flags::distance, allow_negative_numbers = true)]
    max_distance: f32,
}

impl CastFlags {
    /// Builds a query from each origin, direction and range: one from the flags, or one for each
    /// row of the batch.
    fn build_queries<T>(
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
    /// sphere:R, capsule:R,HALF_LENGTH or box:HX,HY,HZ; a capsule is upright, and HALF_LENGTH runs
    /// from its centre to the centre of a cap
    #[arg(long, value_name = "S", value_parser = SolidShape::parse)]
    shape: SolidShape,
    /// Grow the solid by this much on every side
    #[arg(long, value_name = "D", default_value = "0")]
    #[arg(value_parser = flags::length, allow_negative_numbers = true)]
    skin: f32,
}

#[derive(Clone, Copy)]
enum SolidShape {
    Sphere([f32; 1]),
    Capsule([f32; 2]),
    Box([f32; 3]),
}

impl SolidShape {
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
            SolidShape::Sphere([radius]) => Convex::sphere(center, radius),
            SolidShape::Capsule([radius, half]) => {
                Convex::capsule(center - up * half, center + up * half, radius)
            }
            SolidShape::Box(half_extents) => Convex::cuboid(center, half_extents),
        }?
        .inflated(self.skin)
    }
}
