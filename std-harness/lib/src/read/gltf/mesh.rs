//! Converts a glTF's meshes to triangles: lists, strips and fans, indexed or not. Points and lines
//! have no surface, and are skipped.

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
    document::{Material, Mesh, item},
};
use crate::read::builder::LevelBuilder;

/// A decoded primitive, with only the vertices that it uses.
pub(super) struct DecodedPrimitive<'a> {
    pub(super) source: &'a Primitive,
    /// The index of each vertex in the source's accessors.
    pub(super) used: Vec<usize>,
    pub(super) vertices: Vec<DVec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// An index into the level's materials.
    pub(super) material: Option<usize>,
    pub(super) is_double_sided: bool,
}

/// Reads each mesh once, however often it is used.
pub(super) struct MeshCache<'a> {
    buffers: &'a Buffers<'a>,
    counts: HashMap<usize, [usize; 2]>,
    primitives: HashMap<usize, Vec<DecodedPrimitive<'a>>>,
    /// Scratch that maps each vertex of an accessor to its index in the primitive being decoded,
    /// plus one. Zero means unused.
    remap: Vec<u32>,
}

impl<'a> MeshCache<'a> {
    pub(super) fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, counts: HashMap::new(), primitives: HashMap::new(), remap: Vec::new() }
    }

    /// The most vertices that a mesh uses, and its number of triangles.
    pub(super) fn counts(&mut self, mesh: Index<Mesh>) -> Result<[usize; 2]> {
        if !self.counts.contains_key(&mesh.value()) {
            let counts = map_triangle_primitives(self.buffers, mesh, |primitive| {
                let triangles = primitive.triangle_count();
                Ok([primitive.positions.count.min(triangles.saturating_mul(3)), triangles])
            })?;
            self.counts.insert(mesh.value(), counts.into_iter().fold([0; 2], add_counts));
        }
        Ok(self.counts[&mesh.value()])
    }

    pub(super) fn primitives(
        &mut self,
        mesh: Index<Mesh>,
        builder: &mut LevelBuilder,
    ) -> Result<&[DecodedPrimitive<'a>]> {
        if !self.primitives.contains_key(&mesh.value()) {
            let read = |primitive: TrianglePrimitive<'a>| primitive.read(&mut self.remap, builder);
            self.primitives
                .insert(mesh.value(), map_triangle_primitives(self.buffers, mesh, read)?);
        }
        Ok(&self.primitives[&mesh.value()])
    }
}

pub(super) fn add_counts(left: [usize; 2], right: [usize; 2]) -> [usize; 2] {
    [0, 1].map(|index| left[index].saturating_add(right[index]))
}

fn map_triangle_primitives<'a, T>(
    buffers: &'a Buffers<'a>,
    mesh: Index<Mesh>,
    mut read: impl FnMut(TrianglePrimitive<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let primitives = item(&buffers.document.meshes, mesh, "mesh")?.primitives.iter();
    let with_triangles =
        primitives.filter_map(|primitive| TrianglePrimitive::new(buffers, primitive).transpose());
    let results: Result<Vec<T>> = with_triangles.map(|primitive| read(primitive?)).collect();
    results.with_context(|| format!("mesh {mesh}"))
}

/// The accessors of a primitive that has triangles.
struct TrianglePrimitive<'a> {
    source: &'a Primitive,
    mode: Mode,
    positions: Accessor<'a, 3>,
    indices: Option<Accessor<'a, 1>>,
    material: Option<&'a Material>,
}

impl<'a> TrianglePrimitive<'a> {
    fn new(buffers: &'a Buffers<'_>, primitive: &'a Primitive) -> Result<Option<Self>> {
        let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
        let mode = valid(primitive.mode)?;
        let (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan, Some(&positions)) =
            (mode, positions)
        else {
            return Ok(None);
        };
        let material = |index: Index<_>| buffers.document.materials.get(index.value());
        let primitive = Self {
            source: primitive,
            mode,
            positions: Accessor::new(buffers, positions)?,
            indices: primitive
                .indices
                .map(|indices| Accessor::new(buffers, indices))
                .transpose()?,
            material: primitive.material.and_then(material),
        };
        Ok((primitive.triangle_count() > 0).then_some(primitive))
    }

    fn triangle_count(&self) -> usize {
        let elements = self.indices.as_ref().map_or(self.positions.count, |indices| indices.count);
        if self.mode == Mode::Triangles { elements / 3 } else { elements.saturating_sub(2) }
    }

    fn elements_of(&self, triangle: usize) -> [usize; 3] {
        match self.mode {
            Mode::TriangleFan => [0, triangle + 1, triangle + 2],
            // Every other triangle of a strip runs the other way round.
            Mode::TriangleStrip => {
                [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2]
            }
            _ => [0, 1, 2].map(|element| 3 * triangle + element),
        }
    }

    fn vertex(&self, element: usize) -> Result<usize> {
        let Some([index]) = self.indices.as_ref().map(|indices| indices.get(element)) else {
            return Ok(element);
        };
        let count = self.positions.count;
        ensure!((0.0..count as f64).contains(&index), "it uses vertex {index}, and has {count}");
        Ok(index as usize)
    }

    fn read(
        &self,
        remap: &mut Vec<u32>,
        builder: &mut LevelBuilder,
    ) -> Result<DecodedPrimitive<'a>> {
        if remap.len() < self.positions.count {
            *remap = vec![0; self.positions.count];
        }
        let mut used = Vec::new();
        let mut triangles = vec![[0; 3]; self.triangle_count()];
        for (number, triangle) in triangles.iter_mut().enumerate() {
            for (index, element) in triangle.iter_mut().zip(self.elements_of(number)) {
                let vertex = self.vertex(element)?;
                if remap[vertex] == 0 {
                    used.push(vertex);
                    remap[vertex] = used.len() as u32;
                }
                *index = remap[vertex] - 1;
            }
        }
        used.iter().for_each(|&vertex| remap[vertex] = 0);
        Ok(DecodedPrimitive {
            vertices: used.iter().map(|&vertex| self.positions.get(vertex).into()).collect(),
            source: self.source,
            used,
            triangles,
            material: self.material.and_then(|it| Some(builder.material(it.name.as_ref()?))),
            is_double_sided: self.material.is_some_and(|it| it.double_sided),
        })
    }
}
