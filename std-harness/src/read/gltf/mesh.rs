//! A glTF's meshes as triangles: lists, strips and fans, with indices or without. Points and lines
//! have no surface, and are passed over.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use gltf::json::{
    Index,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    accessor::{Accessor, valid},
    buffers::Buffers,
    document::{Mesh, item},
};
use crate::read::builder::Builder;

/// A primitive, with only the vertices that it uses.
pub(super) struct Part {
    pub(super) vertices: Vec<DVec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// A place among the level's materials.
    pub(super) material: Option<usize>,
}

/// Reads each mesh once, however often it is used.
pub(super) struct Meshes<'a> {
    buffers: &'a Buffers<'a>,
    counts: HashMap<usize, usize>,
    parts: HashMap<usize, Vec<Part>>,
    /// For each vertex of an accessor, its place in the part being read plus one, or zero.
    places: Vec<u32>,
}

impl<'a> Meshes<'a> {
    pub(super) fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, counts: HashMap::new(), parts: HashMap::new(), places: Vec::new() }
    }

    pub(super) fn triangle_count(&mut self, mesh: Index<Mesh>) -> Result<usize> {
        if !self.counts.contains_key(&mesh.value()) {
            let counts = each_surface(self.buffers, mesh, |surface| Ok(surface.triangle_count()))?;
            self.counts.insert(mesh.value(), counts.into_iter().fold(0, usize::saturating_add));
        }
        Ok(self.counts[&mesh.value()])
    }

    pub(super) fn parts(&mut self, mesh: Index<Mesh>, builder: &mut Builder) -> Result<&[Part]> {
        if !self.parts.contains_key(&mesh.value()) {
            let read = |surface: Surface<'_>| surface.read(&mut self.places, builder);
            self.parts.insert(mesh.value(), each_surface(self.buffers, mesh, read)?);
        }
        Ok(&self.parts[&mesh.value()])
    }
}

fn each_surface<T>(
    buffers: &Buffers<'_>,
    mesh: Index<Mesh>,
    mut read: impl FnMut(Surface<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let primitives = item(&buffers.document.meshes, mesh, "mesh")?.primitives.iter();
    let surfaces = primitives.filter_map(|primitive| Surface::new(buffers, primitive).transpose());
    let results: Result<Vec<T>> = surfaces.map(|surface| read(surface?)).collect();
    results.with_context(|| format!("mesh {mesh}"))
}

/// A primitive that has triangles.
struct Surface<'a> {
    mode: Mode,
    positions: Accessor<'a, 3>,
    indices: Option<Accessor<'a, 1>>,
    material: Option<&'a str>,
}

impl<'a> Surface<'a> {
    fn new(buffers: &'a Buffers<'_>, primitive: &Primitive) -> Result<Option<Self>> {
        let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
        let mode = valid(primitive.mode)?;
        let (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan, Some(&positions)) =
            (mode, positions)
        else {
            return Ok(None);
        };
        let material =
            |index: Index<_>| buffers.document.materials.get(index.value())?.name.as_deref();
        let surface = Self {
            mode,
            positions: Accessor::new(buffers, positions)?,
            indices: primitive
                .indices
                .map(|indices| Accessor::new(buffers, indices))
                .transpose()?,
            material: primitive.material.and_then(material),
        };
        Ok((surface.triangle_count() > 0).then_some(surface))
    }

    fn triangle_count(&self) -> usize {
        let corners = self.indices.as_ref().map_or(self.positions.count, |indices| indices.count);
        if self.mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
    }

    fn corners(&self, triangle: usize) -> [usize; 3] {
        match self.mode {
            Mode::TriangleFan => [0, triangle + 1, triangle + 2],
            // Every other triangle of a strip runs the other way round.
            Mode::TriangleStrip => {
                [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2]
            }
            _ => [0, 1, 2].map(|corner| 3 * triangle + corner),
        }
    }

    fn vertex(&self, corner: usize) -> Result<usize> {
        let Some([index]) = self.indices.as_ref().map(|indices| indices.get(corner)) else {
            return Ok(corner);
        };
        let count = self.positions.count;
        ensure!((0.0..count as f64).contains(&index), "it uses vertex {index}, and has {count}");
        Ok(index as usize)
    }

    fn read(&self, places: &mut Vec<u32>, builder: &mut Builder) -> Result<Part> {
        if places.len() < self.positions.count {
            *places = vec![0; self.positions.count];
        }
        let mut used = Vec::new();
        let mut triangles = vec![[0; 3]; self.triangle_count()];
        for (number, triangle) in triangles.iter_mut().enumerate() {
            for (place, corner) in triangle.iter_mut().zip(self.corners(number)) {
                let vertex = self.vertex(corner)?;
                if places[vertex] == 0 {
                    used.push(vertex);
                    places[vertex] = used.len() as u32;
                }
                *place = places[vertex] - 1;
            }
        }
        used.iter().for_each(|&vertex| places[vertex] = 0);
        Ok(Part {
            vertices: used.iter().map(|&vertex| self.positions.get(vertex).into()).collect(),
            triangles,
            material: self.material.map(|name| builder.material(name)),
        })
    }
}
