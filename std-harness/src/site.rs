//! A level and its markup as one source, from which any number of agents can be baked.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use trailcast::{
    Aabb, Area, Chunk, Cursor, Mesh, MeshData, Scene, SceneSize, Shape, Source, Supply, Triangle,
    Volume,
};

use crate::{
    level::{Level, Object, build_mesh},
    markup::{AreaRule, Markup, Pattern},
};

/// A level that is ready to bake.
pub struct Site<'a> {
    pub(crate) level: &'a Level,
    pub(crate) markup: &'a Markup,
    geometry: Geometry,
    /// What making it took.
    pub(crate) time: Duration,
}

enum Geometry {
    Plain(Mesh<Vec<u8>>),
    /// A shape for each area, solid and not.
    Marked(Box<Scene<Vec<u8>>>),
}

impl<'a> Site<'a> {
    /// Builds the trees that the baker reads.
    pub fn new(level: &'a Level, markup: &'a Markup) -> Result<Self> {
        let started = Instant::now();
        let geometry = if markup.areas.is_empty() && markup.solids.is_empty() {
            Geometry::Plain(level.mesh()?)
        } else {
            Geometry::Marked(marked_scene(level, markup)?.into())
        };
        Ok(Self { level, markup, geometry, time: started.elapsed() })
    }

    /// Every triangle as it is baked, with its object.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = (Triangle, &Object)> {
        self.level.objects.iter().flat_map(move |object| {
            marked_triangles(self.level, self.markup, object).map(move |(indices, area, solid)| {
                let corners = indices.map(|vertex| self.level.vertices[vertex as usize]);
                (Triangle::new(corners).with_area(area).with_solid(solid), object)
            })
        })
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

/// Each of an object's triangles with its area, and whether it is solid.
fn marked_triangles(
    level: &Level,
    markup: &Markup,
    object: &Object,
) -> impl Iterator<Item = ([u32; 3], Area, bool)> {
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

fn marked_scene(level: &Level, markup: &Markup) -> Result<Scene<Vec<u8>>> {
    let mut kinds = BTreeMap::<_, Vec<[u32; 3]>>::new();
    for (indices, area, solid) in
        level.objects.iter().flat_map(|object| marked_triangles(level, markup, object))
    {
        kinds.entry((area, solid)).or_default().push(indices);
    }
    let build = |indices: &Vec<[u32; 3]>| build_mesh(&MeshData::new(&level.vertices, indices));
    let meshes = kinds.values().map(build).collect::<Result<Vec<_>, _>>()?;
    let size = SceneSize::of(&meshes);
    let mut scene = Scene::new(&size, vec![0; size.bytes()])?;
    for ((id, &(area, solid)), mesh) in (0..).zip(kinds.keys()).zip(meshes) {
        let mesh = scene.add_mesh(&mesh)?;
        scene.add_shape(&Shape::new(id, mesh).with_area(area).with_solid(solid))?;
    }
    Ok(scene)
}

impl Source for Site<'_> {
    fn pull(
        &self,
        bounds: &Aabb,
        cursor: &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        match &self.geometry {
            Geometry::Plain(mesh) => mesh.pull(bounds, cursor, chunk),
            Geometry::Marked(scene) => scene.pull(bounds, cursor, chunk),
        }
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        self.markup.volumes.get(index as usize).map(|spec| spec.volume())
    }
}
