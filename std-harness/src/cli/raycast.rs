//! `trailcast raycast`.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use globset::{Glob, GlobMatcher};
use serde::Serialize;
use trailcast::{Hit, HitBuffer, Query, Ray, Response, Shape, Vec3};

use super::{
    flags::{self, LevelFlags},
    output::{Output, number, vector, warn},
};
use crate::{
    level::{Level, Object},
    read::batch,
};

#[derive(Args)]
pub(super) struct Raycast {
    #[command(flatten)]
    level: LevelFlags,
    /// The ray's origin, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, required_unless_present = "batch")]
    from: Option<Vec3>,
    /// Its direction, as x,y,z, of any length
    #[arg(long, value_name = "V", value_parser = flags::direction, allow_hyphen_values = true, required_unless_present = "batch")]
    dir: Option<Vec3>,
    /// Read an origin and a direction from each row, and print a line of JSON for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "dir"])]
    batch: Option<PathBuf>,
    /// How far the ray reaches
    #[arg(long, value_name = "D", default_value = "inf", value_parser = flags::distance, allow_negative_numbers = true)]
    max_distance: f32,
    /// Shapes whose names match touch, and the rest block; it can be given again
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    touch: Vec<Glob>,
    /// The most touches to keep: the nearest
    #[arg(long, value_name = "N", default_value = "256")]
    capacity: usize,
    /// Report each place where the ray passes through a shape, not just the first
    #[arg(long)]
    every_crossing: bool,
    /// Ignore triangles that are met from behind
    #[arg(long)]
    cull_back_faces: bool,
    /// Stop at the first hit found, near or far, and report it as the block
    #[arg(long)]
    any_hit: bool,
}

impl Raycast {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let level = self.level.read()?;
        let (rays, scene, touches) = (self.rays()?, level.scene()?, self.touching(&level));
        let query = Query::new()
            .filter(
                |shape: &Shape| {
                    if touches[shape.id as usize] { Response::Touch } else { Response::Block }
                },
            )
            .every_crossing(self.every_crossing)
            .cull_back_faces(self.cull_back_faces)
            .any_hit(self.any_hit);
        let mut hits = HitBuffer::new(vec![Hit::EMPTY; self.capacity.min(level.indices().count())]);
        output.json |= self.batch.is_some();
        for ray in rays {
            scene.raycast(&ray, &query, &mut hits);
            output.print(&Report::new(&hits, &level))?;
        }
        Ok(())
    }

    fn rays(&self) -> Result<Vec<Ray>> {
        let ray = |[origin, direction]: [Vec3; 2]| Ray::new(origin, direction, self.max_distance);
        let Some(file) = &self.batch else {
            return Ok(vec![ray([self.from, self.dir].map(Option::unwrap_or_default))?]);
        };
        let rows = batch::read(file)?.into_iter();
        rows.map(|row| {
            ray(row.vectors).with_context(|| format!("{}: line {}", file.display(), row.line))
        })
        .collect()
    }

    /// For each object, whether it touches.
    fn touching(&self, level: &Level) -> Vec<bool> {
        let globs: Vec<GlobMatcher> = self.touch.iter().map(Glob::compile_matcher).collect();
        let matches = |glob: &GlobMatcher, object: &Object| {
            object.parent.iter().chain([&object.name]).any(|name| glob.is_match(name))
        };
        for glob in
            globs.iter().filter(|glob| !level.objects.iter().any(|object| matches(glob, object)))
        {
            warn(format_args!(
                "--touch {} matches no shape; `trailcast inspect` lists their names",
                glob.glob()
            ));
        }
        level.objects.iter().map(|object| globs.iter().any(|glob| matches(glob, object))).collect()
    }
}

#[derive(Serialize)]
pub(super) struct NamedHit<'a> {
    pub(super) distance: f32,
    position: [f32; 3],
    normal: [f32; 3],
    pub(super) name: &'a str,
    triangle: u32,
    entering: bool,
}

#[derive(Serialize)]
pub(super) struct Report<'a> {
    pub(super) block: Option<NamedHit<'a>>,
    pub(super) touches: Vec<NamedHit<'a>>,
    overflow: bool,
}

impl<'a> Report<'a> {
    pub(super) fn new(hits: &HitBuffer<Vec<Hit>>, level: &'a Level) -> Self {
        let named = |hit: &Hit| NamedHit {
            distance: hit.distance,
            position: hit.position.into(),
            normal: hit.normal.into(),
            name: &level.objects[hit.id as usize].name,
            triangle: hit.triangle,
            entering: hit.entering,
        };
        Self {
            block: hits.block().map(named),
            touches: hits.touches().iter().map(named).collect(),
            overflow: hits.overflow(),
        }
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |hit: &NamedHit<'_>| {
            format!(
                "{} after {}, at {}, normal {}",
                hit.name,
                number(hit.distance.into()),
                vector(hit.position),
                vector(hit.normal)
            )
        };
        self.touches.iter().try_for_each(|touch| writeln!(out, "touch  {}", describe(touch)))?;
        if self.overflow {
            writeln!(out, "more touches than fit: raise --capacity")?;
        }
        writeln!(out, "block  {}", self.block.as_ref().map_or("nothing".into(), describe))
    }
}
