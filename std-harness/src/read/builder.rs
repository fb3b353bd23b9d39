//! Gathers what any reader finds into a level, within the limits.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Result, ensure};
use trailcast::MAX_COORDINATE;

use crate::{
    level::{Group, Level, Object},
    limits,
};

/// The name of an object that has none.
pub(super) const UNNAMED: &str = "default";

pub(super) struct Builder {
    level: Level,
    scale: f64,
    triangles: usize,
    /// Places in the level, by name and group.
    objects: HashMap<(Arc<str>, Vec<Arc<str>>), usize>,
    materials: HashMap<String, usize>,
}

impl Builder {
    /// Coordinates will be multiplied by `scale`.
    pub(super) fn new(scale: f64) -> Self {
        let (objects, materials) = Default::default();
        Self { level: Level::default(), scale, triangles: 0, objects, materials }
    }

    pub(super) fn vertices(&self) -> &[[f32; 3]] {
        &self.level.vertices
    }

    /// Returns its index.
    pub(super) fn add_vertex(&mut self, vertex: [f64; 3]) -> Result<u32> {
        let vertex = vertex.map(|part| part * self.scale);
        let index = self.level.vertices.len();
        for part in vertex {
            ensure!(!part.is_nan(), "a coordinate is not a number; remove the vertex");
            ensure!(
                part.abs() <= f64::from(MAX_COORDINATE),
                "the coordinate {part:.3e} is beyond 1e9; remove the vertex or lower --scale"
            );
        }
        ensure!(index < limits::VERTICES, "there are over {} vertices; split the level", index);
        self.level.vertices.push(vertex.map(|part| part as f32));
        Ok(index as u32)
    }

    /// The place of a new object, whatever the others are called.
    pub(super) fn add_object(&mut self, name: Arc<str>, group: Option<Arc<Group>>) -> usize {
        self.level.objects.push(Object { name, group, ..Object::default() });
        self.level.objects.len() - 1
    }

    /// The place of the one object that has this name in these groups.
    pub(super) fn object(&mut self, name: Arc<str>, groups: Vec<Arc<str>>) -> usize {
        let key = (name.clone(), groups.clone());
        self.objects.get(&key).copied().unwrap_or_else(|| {
            let group =
                groups.into_iter().rfold(None, |outer, name| Some(Group::within(outer, name)));
            let place = self.add_object(name, group);
            self.objects.insert(key, place);
            place
        })
    }

    /// The place of the one material that has this name.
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
        self.level.objects[object].extend(material, triangles);
        Ok(())
    }

    /// Notes, once, something of the file's that the level lacks.
    pub(super) fn warn(&mut self, warning: &'static str) {
        if !self.level.warnings.contains(&warning) {
            self.level.warnings.push(warning);
        }
    }

    /// The level, unless it has no triangle.
    pub(super) fn finish(mut self) -> Option<Level> {
        self.level.objects.retain(|object| !object.triangles.is_empty());
        (self.triangles > 0).then_some(self.level)
    }
}

pub(super) fn check_triangles(count: usize) -> Result<()> {
    let most = limits::TRIANGLES;
    ensure!(count <= most, "there are over {most} triangles; split or simplify the level");
    Ok(())
}
