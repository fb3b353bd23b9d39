//! An annotated level as a [`Source`] of triangles and volumes, from which a navmesh can be baked
//! for any number of agents.

use std::time::{Duration, Instant};

use crate::memory;
use anyhow::{Context, Result, ensure};
use trailcast::{
    Aabb, Area, AreaRules, Chunk, Cursor, MAX_COORDINATE, Source, Supply, Triangle, TriangleRule,
    Volume,
};

use super::{rule_matcher::RuleMatcher, rules::triangle_rules};
use crate::annotations::Annotations;
use crate::level::{Level, Object};

/// A level whose triangles have their areas and solid flags, ready to bake.
pub struct LevelSource<'a> {
    pub level: &'a Level,
    pub annotations: &'a Annotations,
    triangles: Vec<AnnotatedTriangle>,
    /// The same areas and solids, as a tile set stores them.
    rules: Vec<TriangleRule>,
    /// The bounding box of the triangles.
    pub bounds: Aabb,
    /// A message for each name pattern that matches nothing, and so is probably misspelt.
    unmatched_patterns: Vec<String>,
    /// The time that [`Self::new`] took, which counts towards the bake's.
    pub time: Duration,
}

/// A triangle's vertex indices, its area, and whether it is solid.
type AnnotatedTriangle = ([u32; 3], Area, bool);

impl<'a> LevelSource<'a> {
    /// Applies the annotations to each triangle, and checks its vertices.
    pub fn new(level: &'a Level, annotations: &'a Annotations) -> Result<Self> {
        let started = Instant::now();
        let has_rules = !(annotations.areas.is_empty() && annotations.solids.is_empty());
        let bytes_each = size_of::<AnnotatedTriangle>() * if has_rules { 4 } else { 1 };
        memory::check(level.triangle_count(), bytes_each, "bake it; simplify the level")?;
        let mut triangles = Vec::with_capacity(level.triangle_count());
        let mut object_ends = Vec::new();
        let mut matcher = RuleMatcher::new(annotations, &level.materials)?;
        for object in &level.objects {
            let solid = matcher.select(object);
            for (material, run) in object.material_runs() {
                let area = matcher.area(material);
                triangles.extend(run.iter().map(|&indices| (indices, area, solid)));
            }
            object_ends.push(triangles.len());
        }
        let mut is_used = vec![false; level.vertices.len()];
        for &vertex in triangles.iter().flat_map(|(vertices, ..)| vertices) {
            *is_used.get_mut(vertex as usize).context("a triangle names a missing vertex")? = true;
        }
        let mut bounds = Aabb::EMPTY;
        for (&vertex, _) in level.vertices.iter().zip(is_used).filter(|(_, is_used)| *is_used) {
            let is_in_range = vertex.iter().all(|part| part.abs() <= MAX_COORDINATE);
            ensure!(
                is_in_range,
                "a triangle's corners must be finite and within 1e9 of the origin"
            );
            bounds = bounds.union(&Aabb::new(vertex, vertex));
        }
        let unmatched_patterns = matcher.unmatched_patterns();
        let mut source = Self {
            level,
            annotations,
            triangles,
            rules: Vec::new(),
            bounds,
            unmatched_patterns,
            time: Duration::ZERO,
        };
        if has_rules {
            let object_of = |index: usize| object_ends.partition_point(|&end| end <= index);
            source.rules =
                triangle_rules(source.triangle_count(), |index| source.triangle(index), object_of);
        }
        Ok(Self { time: started.elapsed(), ..source })
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    #[inline]
    pub fn triangle(&self, index: usize) -> Triangle {
        let ([a, b, c], area, solid) = self.triangles[index];
        let position = |vertex: u32| self.level.vertices[vertex as usize];
        Triangle::new([position(a), position(b), position(c)]).with_area(area).with_solid(solid)
    }

    pub fn volumes(&self) -> impl Iterator<Item = Volume<'_>> {
        self.annotations.volumes.iter().map(|spec| spec.volume())
    }

    /// Every triangle as the baker sees it, with its object.
    pub fn triangles(&self) -> impl Iterator<Item = (Triangle, &Object)> {
        let owners = self
            .level
            .objects
            .iter()
            .flat_map(|object| object.triangles.iter().map(move |_| object));
        (0..self.triangles.len()).map(|index| self.triangle(index)).zip(owners)
    }

    pub fn unmatched_patterns(&self) -> impl Iterator<Item = String> {
        self.unmatched_patterns.iter().cloned()
    }
}

/// Scans every triangle for each tile, which suits baking one or two tiles. Whole levels are binned
/// first.
impl Source for LevelSource<'_> {
    fn pull(
        &self,
        bounds: &Aabb,
        Cursor([next, _]): &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        let first = *next as usize;
        for index in (first..self.triangles.len()).take(256) {
            let triangle = self.triangle(index);
            if triangle.bounds().overlaps(bounds) && chunk.push(triangle).is_err() {
                break;
            }
            *next += 1;
        }
        chunk.charge((*next as usize - first) as u32);
        Ok(if (*next as usize) < self.triangles.len() { Supply::More } else { Supply::Done })
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        self.annotations.volumes.get(index as usize).map(|spec| spec.volume())
    }

    fn area_rules(&self) -> AreaRules<'_> {
        AreaRules::by_triangle(&self.rules)
    }

    fn has_stable_cursors(&self) -> bool {
        true
    }
}
