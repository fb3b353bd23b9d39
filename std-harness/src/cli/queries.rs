//! `trailcast raycast`, `sweep` and `overlap`: scene queries against a level.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use trailcast::{Convex, Query, Ray, Rotation, Sweep, Transform, UpAxis, Vec3};
use trailcast_std::{memory, read::text::on_line};

use super::{
    flags::{self, LevelFlags},
    hits::HitFlags,
    output::Output,
};
use crate::read::batch::{Batch, Role};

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
        self.hits.claim_picture()?;
        let level = self.level.read()?;
        let (lines, rays) = self.cast.build_queries(Ray::new)?;
        if self.cast.batch.is_some() && !self.hits.has_touches() {
            return self.hits.run_ray_batches(&level, (&lines, &rays), output);
        }
        self.hits.run_casts(
            (level, &self.level),
            Query::new(),
            lines.into_iter().zip(&rays),
            output,
        )
    }
}

impl SweepSolid {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        self.hits.claim_picture()?;
        let level = self.level.read()?;
        let up = self.level.up(&level);
        let (lines, sweeps) = self.cast.build_queries(|center, direction, range| {
            Sweep::new(self.solid.at(center, up)?, direction, range)
        })?;
        let query = Query::new().depth(self.depth).sliding(self.sliding);
        self.hits.run_casts((level, &self.level), query, lines.into_iter().zip(&sweeps), output)
    }
}

impl Overlap {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        self.hits.claim_picture()?;
        let level = self.level.read()?;
        let solid = self.solid.at(self.at, self.level.up(&level))?;
        self.hits.run_casts(
            (level, &self.level),
            Query::new().depth(true),
            [(None, &solid)],
            output,
        )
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
    /// Read a start, and a direction or an end, from each row, and print a line of JSON for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "dir", "picture"])]
    batch: Option<PathBuf>,
    /// The greatest distance to travel
    #[arg(long, value_name = "D", default_value = "inf", value_parser = flags::distance, allow_negative_numbers = true)]
    max_distance: f32,
}

impl CastFlags {
    /// Builds a query from each origin, direction and range: one from the flags, or one for each
    /// row of the batch. Returns them after their rows' lines.
    fn build_queries<T>(
        &self,
        make: impl Fn(Vec3, Vec3, f32) -> trailcast::Result<T>,
    ) -> Result<(Vec<Option<usize>>, Vec<T>)> {
        let Some(file) = &self.batch else {
            let [start, direction] = [self.from, self.dir].map(Option::unwrap_or_default);
            return Ok((vec![None], vec![make(start, direction, self.max_distance)?]));
        };
        let Batch { rows, second } = flags::read_batch(file, Role::Direction)?;
        let in_file = || file.display().to_string();
        memory::check(rows.len(), 2 * size_of::<T>(), "hold its queries; split it")
            .with_context(in_file)?;
        let build = |[start, other]: [Vec3; 2]| {
            if second == Role::Direction {
                return Ok(make(start, other, self.max_distance)?);
            }
            ensure!(
                start != other,
                "the start and the end are one point, so there is no direction"
            );
            Ok(make(start, other - start, self.max_distance.min(start.distance(other)))?)
        };
        let queries = rows
            .iter()
            .map(|row| Ok((Some(row.line), build(row.vectors).map_err(on_line(row.line))?)));
        queries.collect::<Result<_>>().with_context(in_file)
    }
}

#[derive(Args)]
struct SolidFlags {
    /// sphere:R, capsule:R,HALF_LENGTH, cylinder:R,HALF_LENGTH or box:HX,HY,HZ; a capsule or a
    /// cylinder is upright, and HALF_LENGTH runs from its centre to the centre of a cap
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
    Cylinder([f32; 2]),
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
                "cylinder" => sizes(text).map(Self::Cylinder),
                "box" => sizes(text).map(Self::Box),
                _ => None,
            });
        solid.ok_or(
            "expected sphere:R, capsule:R,HALF_LENGTH, cylinder:R,HALF_LENGTH or box:HX,HY,HZ, \
             with sizes from 0 to 1e9",
        )
    }
}

impl SolidFlags {
    fn at(&self, center: Vec3, up: UpAxis) -> trailcast::Result<Convex<'static>> {
        let up = up.vector();
        match self.shape {
            SolidShape::Sphere([radius]) => Convex::sphere(center, radius),
            SolidShape::Capsule([radius, half]) => {
                Convex::capsule(center - up * half, center + up * half, radius)
            }
            SolidShape::Cylinder([radius, half]) => {
                let upright = Rotation::between([0., 1., 0.], up);
                Convex::cylinder(Transform::at(center).with_rotation(upright), radius, half)
            }
            SolidShape::Box(half_extents) => Convex::cuboid(center, half_extents),
        }?
        .inflated(self.skin)
    }
}
