//! What `raycast`, `sweep` and `overlap` share: the flags that filter hits, running the queries,
//! and the report.

use std::fmt;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use trailcast::{Cast, Hit, HitBuffer, Query, Ray, Shape, draw::SceneView};

use super::{
    flags::LevelFlags,
    output::{Output, escaped, number, vector},
    picture::PictureFlags,
    touch_filter::TouchFilter,
};
use crate::draw::{
    compose::{DrawList, QueryDrawing, bounds_of, crop_to_subject},
    render::Caption,
};
use trailcast_std::{Level, annotations::NamePattern};

#[derive(Args)]
pub(super) struct HitFlags {
    /// Report shapes or materials whose names match as touches, while all others block; can be
    /// repeated
    #[arg(long, value_name = "GLOB")]
    touch: Vec<NamePattern>,
    /// The most touches to keep; the nearest are kept
    #[arg(long, value_name = "N", default_value = "256")]
    capacity: usize,
    /// Report every surface that a ray crosses, or every triangle that a solid meets, instead of
    /// one hit for each shape
    #[arg(long)]
    every_crossing: bool,
    /// Ignore triangles that are hit from behind
    #[arg(long)]
    cull_back_faces: bool,
    /// Stop at the first hit found, which need not be the nearest, and report it as the blocking
    /// hit
    #[arg(long)]
    any_hit: bool,
    #[command(flatten)]
    picture: PictureFlags,
    /// Draw the tree nodes that the query visited
    #[arg(long, requires = "picture", help_heading = "Picture")]
    nodes: bool,
}

/// The rays that are cast at a time, so that the hits of a long file needn't all be kept.
const BATCH_LEN: usize = 4096;

impl HitFlags {
    pub(super) fn claim_picture(&self) -> Result<()> {
        self.picture.claim()
    }

    pub(super) fn has_touches(&self) -> bool {
        !self.touch.is_empty()
    }

    fn apply_to(&self, query: Query) -> Query {
        query
            .every_crossing(self.every_crossing)
            .cull_back_faces(self.cull_back_faces)
            .any_hit(self.any_hit)
    }

    /// Casts rays in batches, and prints each one's block. There must be no touches to report.
    pub(super) fn run_ray_batches(
        &self,
        level: &Level,
        (lines, rays): (&[Option<usize>], &[Ray]),
        output: &mut Output,
    ) -> Result<()> {
        let scene = level.scene()?;
        let mut scratch = vec![0; Ray::batch_scratch_bytes(rays.len())];
        for (lines, batch) in lines.chunks(BATCH_LEN).zip(rays.chunks(BATCH_LEN)) {
            let mut blocks = vec![None; batch.len()];
            scene.raycast_batch(batch, &self.apply_to(Query::new()), &mut blocks, &mut scratch)?;
            for (&line, block) in lines.iter().zip(&blocks) {
                output.answer(line, &HitsReport::of_block(block.as_ref(), level))?;
            }
        }
        Ok(())
    }

    /// Runs each cast, which has its line if it is from a batch. Prints its hits, and draws them if a picture was asked for.
    pub(super) fn run_casts<'a>(
        &self,
        (mut level, file): (Level, &LevelFlags),
        query: Query,
        casts: impl IntoIterator<Item = (Option<usize>, impl Into<Cast<'a>>)>,
        output: &mut Output,
    ) -> Result<()> {
        TouchFilter::split_by_material(&self.touch, &mut level);
        let level = &level;
        let scene = level.scene()?;
        let touches = TouchFilter::new(&self.touch, level);
        let query = self.apply_to(query).filter(|shape: &Shape| touches.response(shape));
        let mut hits = HitBuffer::new(vec![Hit::EMPTY; self.capacity.min(level.indices().count())]);
        for (line, cast) in casts {
            let cast = cast.into();
            hits.clear();
            scene.gather(cast, &query, &mut hits);
            if self.picture.is_wanted() {
                let drawing = QueryDrawing::new(level, cast, &hits);
                let color_of = |shape: &Shape| Some(touches.color(shape));
                let mut list = DrawList::new(Caption::new(drawing.to_string()))?;
                list.add(SceneView::new(&scene).with_colors(&color_of))?;
                drawing.add_to(&mut list, (&scene, &query), self.nodes)?;
                let bounds = bounds_of(&drawing.view())?;
                let margin =
                    (0.5 * bounds.size().length()).max(0.1 * scene.bounds().size().length());
                self.picture.save(
                    &list,
                    crop_to_subject(
                        self.picture.view(file.up(level)),
                        &bounds,
                        margin,
                        &scene.bounds(),
                    ),
                )?;
            }
            output.answer(
                line,
                &HitsReport {
                    is_overlap: matches!(cast, Cast::Overlap(_)),
                    ..HitsReport::new(&hits, level)
                },
            )?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub(super) struct NamedHit<'a> {
    pub(super) distance: f32,
    position: [f32; 3],
    normal: [f32; 3],
    depth: f32,
    pub(super) name: &'a str,
    material: Option<&'a str>,
    triangle: u32,
    entering: bool,
}

#[derive(Serialize)]
pub(super) struct HitsReport<'a> {
    pub(super) block: Option<NamedHit<'a>>,
    pub(super) touches: Vec<NamedHit<'a>>,
    overflow: bool,
    #[serde(skip)]
    is_overlap: bool,
}

impl<'a> NamedHit<'a> {
    fn new(hit: &Hit, level: &'a Level) -> Self {
        Self {
            distance: hit.distance,
            position: hit.position.into(),
            normal: hit.normal.into(),
            depth: hit.depth,
            name: &level.objects[hit.id as usize].name,
            material: level.objects[hit.id as usize]
                .material_of(hit.triangle as usize)
                .map(|index| &*level.materials[index]),
            triangle: hit.triangle,
            entering: hit.entering,
        }
    }
}

impl<'a> HitsReport<'a> {
    pub(super) fn new(hits: &HitBuffer<Vec<Hit>>, level: &'a Level) -> Self {
        Self {
            touches: hits.touches().iter().map(|hit| NamedHit::new(hit, level)).collect(),
            overflow: hits.overflow(),
            ..Self::of_block(hits.block(), level)
        }
    }

    fn of_block(block: Option<&Hit>, level: &'a Level) -> Self {
        let block = block.map(|hit| NamedHit::new(hit, level));
        Self { block, touches: Vec::new(), overflow: false, is_overlap: false }
    }
}

impl fmt::Display for HitsReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |hit: &NamedHit<'_>| {
            let name = escaped(hit.name);
            let position = vector(hit.position);
            let normal = vector(hit.normal);
            if self.is_overlap || hit.depth > 0.0 {
                return format!(
                    "{name}, {} deep, at {position}, way out {normal}",
                    number(hit.depth.into())
                );
            }
            format!("{name} after {}, at {position}, normal {normal}", number(hit.distance.into()))
        };
        self.touches.iter().try_for_each(|touch| writeln!(out, "touch  {}", describe(touch)))?;
        if self.overflow {
            writeln!(out, "more touches than fit: raise --capacity")?;
        }
        match self.is_overlap {
            true if self.touches.is_empty() && !self.overflow => writeln!(out, "touch  nothing"),
            true => Ok(()),
            false => {
                writeln!(out, "block  {}", self.block.as_ref().map_or("nothing".into(), describe))
            }
        }
    }
}
