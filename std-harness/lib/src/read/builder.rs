//! Collects any reader's vertices and triangles into a [`Level`], and enforces the limits.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result, ensure};
use trailcast::MAX_COORDINATE;

use crate::{
    level::{Group, Level, Line, Object},
    limits, memory,
};

/// The name of an object that has none.
pub(super) const UNNAMED: &str = "default";

const SHORTAGE: &str = "there is not enough memory to read it; simplify the level";

pub(super) struct LevelBuilder {
    level: Level,
    scale: f64,
    triangles: usize,
    /// Object indices, by name and group names.
    objects: HashMap<(Arc<str>, Vec<Arc<str>>), usize>,
    /// Material indices, by name.
    materials: HashMap<String, usize>,
}

impl LevelBuilder {
    /// Coordinates will be multiplied by `scale`.
    pub(super) fn new(scale: f64) -> Self {
        Self {
            level: Level::default(),
            scale,
            triangles: 0,
            objects: HashMap::new(),
            materials: HashMap::new(),
        }
    }

    pub(super) fn vertices(&self) -> &[[f32; 3]] {
        &self.level.vertices
    }

    /// Scales, checks and appends a vertex, and returns its index.
    pub(super) fn add_vertex(&mut self, vertex: [f64; 3]) -> Result<u32> {
        let vertex = vertex.map(|part| part * self.scale);
        let index = self.level.vertices.len();
        for part in vertex {
            ensure!(!part.is_nan(), "a coordinate is not a number; remove the vertex");
            ensure!(
                part.abs() <= f64::from(MAX_COORDINATE),
                "the coordinate {part:.3e} is beyond 1e9; remove the vertex or lower `LevelOptions::scale`"
            );
        }
        ensure!(index < limits::VERTICES, "there are over {} vertices; split the level", index);
        self.level.vertices.try_reserve(1).context(SHORTAGE)?;
        self.level.vertices.push(vertex.map(|part| part as f32));
        Ok(index as u32)
    }

    /// Appends an object, even if another has the same name, and returns its index.
    pub(super) fn add_object(&mut self, name: Arc<str>, group: Option<Arc<Group>>) -> usize {
        self.level.objects.push(Object { name, group, ..Object::default() });
        self.level.objects.len() - 1
    }

    /// The index of the object with this name and these groups, which is added if it is new.
    pub(super) fn object(&mut self, name: Arc<str>, groups: Vec<Arc<str>>) -> usize {
        let key = (name.clone(), groups.clone());
        self.objects.get(&key).copied().unwrap_or_else(|| {
            let group =
                groups.into_iter().rfold(None, |parent, name| Some(Group::nested_in(parent, name)));
            let index = self.add_object(name, group);
            self.objects.insert(key, index);
            index
        })
    }

    /// The index of the material with this name, which is added if it is new.
    pub(super) fn material(&mut self, name: &str) -> usize {
        self.materials.get(name).copied().unwrap_or_else(|| {
            self.materials.insert(name.into(), self.level.materials.len());
            self.level.materials.push(name.into());
            self.level.materials.len() - 1
        })
    }

    pub(super) fn add_triangles(
        &mut self,
        object: usize,
        material: Option<usize>,
        triangles: impl ExactSizeIterator<Item = [u32; 3]>,
    ) -> Result<()> {
        self.triangles += triangles.len();
        check_triangles(self.triangles)?;
        let object = &mut self.level.objects[object];
        object.triangles.try_reserve(triangles.len()).context(SHORTAGE)?;
        object.extend(material, triangles);
        Ok(())
    }

    /// Makes room for a level of a known size. It fails if the level could not then be used.
    pub(super) fn reserve(&mut self, vertices: usize, triangles: usize) -> Result<()> {
        /// What a triangle takes in the level, and in the leanest bake of it.
        const BYTES_A_TRIANGLE: usize = 64;
        check_triangles(triangles)?;
        let bytes = size_of::<[f32; 3]>() * vertices + BYTES_A_TRIANGLE * triangles;
        memory::check(bytes, 1, &format!("hold {triangles} triangles; simplify the level"))?;
        self.level.vertices.try_reserve_exact(vertices).context(SHORTAGE)
    }

    /// An object's triangles, and the vertices that they index.
    pub(super) fn triangles_mut(&mut self, object: usize) -> (&mut [[u32; 3]], &[[f32; 3]]) {
        (&mut self.level.objects[object].triangles, &self.level.vertices)
    }

    pub(super) fn add_line(&mut self, name: Arc<str>, ends: [u32; 2]) {
        let ends = ends.map(|vertex| self.level.vertices[vertex as usize].into());
        self.level.lines.push(Line { name, ends });
    }

    /// Records a warning about something that is left out of the level, unless it is already
    /// recorded.
    pub(super) fn warn(&mut self, warning: &str) {
        if !self.level.warnings.iter().any(|known| known == warning) {
            self.level.warnings.push(warning.into());
        }
    }

    /// The level without its empty objects, or `None` if it has no triangles.
    pub(super) fn finish(mut self) -> Option<Level> {
        self.level.objects.retain(|object| !object.triangles.is_empty());
        let is_garbled = |name: &str| name.contains(char::REPLACEMENT_CHARACTER);
        let materials = self.level.materials.iter().map(String::as_str);
        if self.level.objects.iter().map(|object| &*object.name).chain(materials).any(is_garbled) {
            self.warn(
                "some names are not UTF-8, and may not be told apart; save the file as UTF-8",
            );
        }
        (self.triangles > 0).then_some(self.level)
    }
}

pub(super) fn check_triangles(count: usize) -> Result<()> {
    let limit = limits::TRIANGLES;
    ensure!(count <= limit, "there are over {limit} triangles; split or simplify the level");
    Ok(())
}
