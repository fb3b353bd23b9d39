//! An annotated level as a [`Source`] of triangles and volumes, from which a navmesh can be baked
//! for any number of agents.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use trailcast::{
    Aabb, Area, AreaRules, Chunk, Cursor, MAX_COORDINATE, Source, Supply, Triangle, TriangleRule,
    Volume,
};

use super::{
    annotations::{Annotations, AreaRule, NamePattern},
    rules::triangle_rules,
};
use crate::level::{Level, Object};

/// A level whose triangles have their areas and solid flags, ready to bake.
pub struct LevelSource<'a> {
    pub(crate) level: &'a Level,
    pub(crate) annotations: &'a Annotations,
    triangles: Vec<AnnotatedTriangle>,
    /// The same areas and solids, as a tile set stores them.
    rules: Vec<TriangleRule>,
    /// The bounding box of the triangles.
    pub(crate) bounds: Aabb,
    /// The time that [`Self::new`] took, which counts towards the bake's.
    pub(crate) time: Duration,
}

/// A triangle's vertex indices, its area, and whether it is solid.
type AnnotatedTriangle = ([u32; 3], Area, bool);

impl<'a> LevelSource<'a> {
    /// Applies the annotations to each triangle, and checks its vertices.
    pub fn new(level: &'a Level, annotations: &'a Annotations) -> Result<Self> {
        let started = Instant::now();
        let mut triangles =
            Vec::with_capacity(level.objects.iter().map(|object| object.triangles.len()).sum());
        let mut object_ends = Vec::new();
        for object in &level.objects {
            annotated_triangles(level, annotations, object)
                .for_each(|triangle| triangles.push(triangle));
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
        let mut source =
            Self { level, annotations, triangles, rules: Vec::new(), bounds, time: Duration::ZERO };
        if !(annotations.areas.is_empty() && annotations.solids.is_empty()) {
            let object_of = |index: usize| object_ends.partition_point(|&end| end <= index);
            source.rules =
                triangle_rules(source.triangle_count(), |index| source.triangle(index), object_of);
        }
        Ok(Self { time: started.elapsed(), ..source })
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    #[inline]
    pub(crate) fn triangle(&self, index: usize) -> Triangle {
        let ([a, b, c], area, solid) = self.triangles[index];
        let position = |vertex: u32| self.level.vertices[vertex as usize];
        Triangle::new([position(a), position(b), position(c)]).with_area(area).with_solid(solid)
    }

    /// Implements [`Source::pull`] for a subset of `count` triangles. `index_of` maps a position in
    /// the subset to a triangle's index.
    #[inline]
    pub(crate) fn pull_subset(
        &self,
        (count, index_of): (usize, impl Fn(usize) -> usize),
        bounds: &Aabb,
        Cursor([next, _]): &mut Cursor,
        chunk: &mut Chunk,
    ) -> Supply {
        let first = *next as usize;
        for position in (first..count).take(256) {
            let triangle = self.triangle(index_of(position));
            if triangle.bounds().overlaps(bounds) && chunk.push(triangle).is_err() {
                break;
            }
            *next += 1;
        }
        chunk.charge((*next as usize - first) as u32);
        if (*next as usize) < count { Supply::More } else { Supply::Done }
    }

    pub(crate) fn volumes(&self) -> impl Iterator<Item = Volume<'_>> {
        self.annotations.volumes.iter().map(|spec| spec.volume())
    }

    /// Every triangle as the baker sees it, with its object.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = (Triangle, &Object)> {
        let owners = self
            .level
            .objects
            .iter()
            .flat_map(|object| object.triangles.iter().map(move |_| object));
        (0..self.triangles.len()).map(|index| self.triangle(index)).zip(owners)
    }

    /// A message for each name pattern that matches nothing, and so is probably misspelt.
    pub(crate) fn unmatched_patterns(&self) -> impl Iterator<Item = String> {
        let Self { level, annotations, .. } = self;
        let objects = annotations
            .solids
            .iter()
            .chain(annotations.areas.iter().filter_map(|rule| rule.object.as_ref()));
        let objects =
            objects.filter(|pattern| !level.objects.iter().any(|object| is_named(object, pattern)));
        let materials = annotations.areas.iter().filter_map(|rule| rule.material.as_ref());
        let materials =
            materials.filter(|pattern| !level.materials.iter().any(|name| pattern.matches(name)));
        let objects = objects.map(|pattern| format!("\"{pattern}\" matches no object"));
        objects.chain(materials.map(|pattern| format!("\"{pattern}\" matches no material")))
    }
}

fn is_named(object: &Object, pattern: &NamePattern) -> bool {
    object.names().any(|name| pattern.matches(name))
}

fn annotated_triangles(
    level: &Level,
    annotations: &Annotations,
    object: &Object,
) -> impl Iterator<Item = AnnotatedTriangle> {
    let solid = annotations.solids.iter().any(|pattern| is_named(object, pattern));
    object.material_runs().flat_map(move |(material, triangles)| {
        let material = material.map(|index| &level.materials[index]);
        let applies = |rule: &&AreaRule| {
            rule.object.as_ref().is_none_or(|pattern| is_named(object, pattern))
                && rule
                    .material
                    .as_ref()
                    .is_none_or(|pattern| material.is_some_and(|name| pattern.matches(name)))
        };
        let area = annotations.areas.iter().rfind(applies).map_or(Area::GROUND, |rule| rule.area.0);
        triangles.iter().map(move |&indices| (indices, area, solid))
    })
}

/// Scans every triangle for each tile, which suits baking one or two tiles. Whole levels are binned
/// first.
impl Source for LevelSource<'_> {
    fn pull(
        &self,
        bounds: &Aabb,
        cursor: &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        Ok(self.pull_subset((self.triangles.len(), |position| position), bounds, cursor, chunk))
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
