//! A level and its markup as one source, from which any number of agents can be baked.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use trailcast::{Aabb, Area, Chunk, Cursor, MAX_COORDINATE, Source, Supply, Triangle, Volume};

use super::markup::{AreaRule, Markup, Pattern};
use crate::level::{Level, Object};

/// A level that is ready to bake.
pub struct Site<'a> {
    pub(crate) level: &'a Level,
    pub(crate) markup: &'a Markup,
    faces: Vec<Face>,
    /// The box around the triangles.
    pub(crate) bounds: Aabb,
    /// What making it took.
    pub(crate) time: Duration,
}

/// A triangle's vertex indices, its area, and whether it is solid.
type Face = ([u32; 3], Area, bool);

impl<'a> Site<'a> {
    /// Gives each triangle its markup.
    pub fn new(level: &'a Level, markup: &'a Markup) -> Result<Self> {
        let started = Instant::now();
        let mut faces =
            Vec::with_capacity(level.objects.iter().map(|object| object.triangles.len()).sum());
        for object in &level.objects {
            marked_triangles(level, markup, object).for_each(|face| faces.push(face));
        }
        let mut is_used = vec![false; level.vertices.len()];
        for &vertex in faces.iter().flat_map(|(vertices, ..)| vertices) {
            *is_used.get_mut(vertex as usize).context("a triangle names a missing vertex")? = true;
        }
        let mut bounds = Aabb::EMPTY;
        for (&vertex, _) in level.vertices.iter().zip(is_used).filter(|(_, is_used)| *is_used) {
            let is_sound = vertex.iter().all(|part| part.abs() <= MAX_COORDINATE);
            ensure!(is_sound, "a triangle's corners must be finite and within 1e9 of the origin");
            bounds = bounds.union(&Aabb::new(vertex, vertex));
        }
        Ok(Self { level, markup, faces, bounds, time: started.elapsed() })
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.faces.len()
    }

    #[inline]
    pub(crate) fn triangle(&self, index: usize) -> Triangle {
        let ([a, b, c], area, solid) = self.faces[index];
        let corner = |vertex: u32| self.level.vertices[vertex as usize];
        Triangle::new([corner(a), corner(b), corner(c)]).with_area(area).with_solid(solid)
    }

    /// Does [`Source::pull`] for the first `count` triangles that `index_of` names.
    #[inline]
    pub(crate) fn pull_some(
        &self,
        (count, index_of): (usize, impl Fn(usize) -> usize),
        bounds: &Aabb,
        Cursor([next, _]): &mut Cursor,
        chunk: &mut Chunk,
    ) -> Supply {
        let first = *next as usize;
        for place in (first..count).take(256) {
            let triangle = self.triangle(index_of(place));
            if triangle.bounds().overlaps(bounds) && chunk.push(triangle).is_err() {
                break;
            }
            *next += 1;
        }
        chunk.charge((*next as usize - first) as u32);
        if (*next as usize) < count { Supply::More } else { Supply::Done }
    }

    /// Every triangle as it is baked, with its object.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = (Triangle, &Object)> {
        let owners = self
            .level
            .objects
            .iter()
            .flat_map(|object| object.triangles.iter().map(move |_| object));
        (0..self.faces.len()).map(|index| self.triangle(index)).zip(owners)
    }

    /// The markup's patterns that match nothing, which are likely misspelt.
    pub(crate) fn idle_patterns(&self) -> impl Iterator<Item = String> {
        let Self { level, markup, .. } = self;
        let objects =
            markup.solids.iter().chain(markup.areas.iter().filter_map(|rule| rule.object.as_ref()));
        let objects =
            objects.filter(|pattern| !level.objects.iter().any(|object| is_named(object, pattern)));
        let materials = markup.areas.iter().filter_map(|rule| rule.material.as_ref());
        let materials =
            materials.filter(|pattern| !level.materials.iter().any(|name| pattern.matches(name)));
        let objects = objects.map(|pattern| format!("\"{pattern}\" matches no object"));
        objects.chain(materials.map(|pattern| format!("\"{pattern}\" matches no material")))
    }
}

fn is_named(object: &Object, pattern: &Pattern) -> bool {
    object.names().any(|name| pattern.matches(name))
}

fn marked_triangles(level: &Level, markup: &Markup, object: &Object) -> impl Iterator<Item = Face> {
    let solid = markup.solids.iter().any(|pattern| is_named(object, pattern));
    object.runs().flat_map(move |(material, triangles)| {
        let material = material.map(|index| &level.materials[index]);
        let applies = |rule: &&AreaRule| {
            rule.object.as_ref().is_none_or(|pattern| is_named(object, pattern))
                && rule
                    .material
                    .as_ref()
                    .is_none_or(|pattern| material.is_some_and(|name| pattern.matches(name)))
        };
        let area = markup.areas.iter().rfind(applies).map_or(Area::GROUND, |rule| rule.area.0);
        triangles.iter().map(move |&indices| (indices, area, solid))
    })
}

/// Every tile looks at every triangle, which suits a look at one or two.
impl Source for Site<'_> {
    fn pull(
        &self,
        bounds: &Aabb,
        cursor: &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        Ok(self.pull_some((self.faces.len(), |place| place), bounds, cursor, chunk))
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        self.markup.volumes.get(index as usize).map(|spec| spec.volume())
    }
}
