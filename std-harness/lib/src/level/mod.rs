//! A level in memory: named objects that index one list of vertices.
//!
//! [`Level::open`] reads one from a file. It gives the core's meshes and scenes, and is what a
//! [`World`](crate::World) is baked from.

mod map_frame;
#[doc(hidden)]
pub mod orientation;

pub use map_frame::MapFrame;

use std::{iter, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use trailcast::{Aabb, BakeSettings, Mesh, MeshData, Scene, SceneSize, Shape, UpAxis, Vec3};

use crate::{
    annotations::{Annotations, LinkSpec, VolumeSpec},
    memory,
};

/// Triangles, in named objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    /// All the objects' vertices.
    pub vertices: Vec<[f32; 3]>,
    /// The objects, none of them empty. An object's index is its shape's id in [`Self::scene`].
    pub objects: Vec<Object>,
    /// The names of the materials that the triangles use.
    pub materials: Vec<String>,
    /// Messages about what the reader left out of the file.
    pub warnings: Vec<String>,
    /// A `.gset`'s settings, to start from.
    pub settings: Option<BakeSettings>,
    /// A `.gset`'s volumes, which every bake of the level has.
    pub volumes: Vec<VolumeSpec>,
    /// A `.gset`'s links, which every bake of the level has.
    pub links: Vec<LinkSpec>,
    /// An OBJ's lines whose names start with `link`, which an [import](crate::import) makes links of.
    pub lines: Vec<Line>,
    /// Where the pixels lie, if the level is an occupancy map.
    pub map: Option<MapFrame>,
    /// Every file that was read for it, such as a glTF's buffers or a map's image.
    pub files: Vec<PathBuf>,
}

/// A named line between two points.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The name of its group or its object.
    pub name: Arc<str>,
    /// Its start and its end.
    pub ends: [Vec3; 2],
}

/// One shape of a level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    /// The name that hits on this object report.
    pub name: Arc<str>,
    /// The innermost group that holds this object. Name patterns match groups too.
    pub group: Option<Arc<Group>>,
    /// Indices into [`Level::vertices`].
    pub triangles: Vec<[u32; 3]>,
    /// Each change of material, as the index of the first triangle that it applies to and an index
    /// into [`Level::materials`]. Triangles before the first change have no material.
    pub material_changes: Vec<(usize, Option<usize>)>,
}

/// A name that several objects may share: an OBJ's `o` or `g` name, or the name of a glTF's mesh or
/// of an ancestor node.
#[derive(Debug, PartialEq)]
pub struct Group {
    name: Arc<str>,
    parent: Option<Arc<Group>>,
}

impl Group {
    pub(crate) fn nested_in(parent: Option<Arc<Self>>, name: Arc<str>) -> Arc<Self> {
        Arc::new(Self { name, parent })
    }
}

impl Object {
    /// The object's own name, then its groups' names from the innermost outwards.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let groups = iter::successors(self.group.as_deref(), |group| group.parent.as_deref());
        iter::once(&*self.name).chain(groups.map(|group| &*group.name))
    }

    /// A triangle's material, as an index into [`Level::materials`].
    pub fn material_of(&self, triangle: usize) -> Option<usize> {
        let changes = self.material_changes.partition_point(|&(start, _)| start <= triangle);
        self.material_changes[..changes].last()?.1
    }

    /// Appends triangles that share one material.
    pub(crate) fn extend(
        &mut self,
        material: Option<usize>,
        triangles: impl Iterator<Item = [u32; 3]>,
    ) {
        if self.material_changes.last().and_then(|&(_, last)| last) != material {
            self.material_changes.push((self.triangles.len(), material));
        }
        self.triangles.extend(triangles);
    }

    /// The triangles in consecutive runs, each with its material if it has one.
    pub fn material_runs(&self) -> impl Iterator<Item = (Option<usize>, &[[u32; 3]])> {
        let starts = [(0, None)].into_iter().chain(self.material_changes.iter().copied());
        let ends =
            self.material_changes.iter().map(|&(start, _)| start).chain([self.triangles.len()]);
        let runs = starts.zip(ends).filter(|&((start, _), end)| start < end);
        runs.map(|((start, material), end)| (material, &self.triangles[start..end]))
    }
}

impl Level {
    /// A level of one object, from a program's own vertices and indices.
    pub fn from_triangles(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let object = Object { triangles: triangles.into(), ..Object::default() };
        Self { vertices: vertices.into(), objects: vec![object], ..Self::default() }
    }

    /// The number of triangles in all the objects.
    pub fn triangle_count(&self) -> usize {
        self.objects.iter().map(|object| object.triangles.len()).sum()
    }

    /// Some annotations, followed by the level's own volumes and links.
    #[must_use]
    pub fn annotated(&self, mut annotations: Annotations) -> Annotations {
        annotations.volumes.extend_from_slice(&self.volumes);
        annotations.links.extend_from_slice(&self.links);
        annotations
    }

    /// The vertex indices of every triangle.
    pub fn indices(&self) -> impl Iterator<Item = [u32; 3]> {
        self.objects.iter().flat_map(|object| object.triangles.iter().copied())
    }

    /// The vertex positions of every triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let position = |vertex: u32| self.vertices[vertex as usize].into();
        self.indices().map(move |[a, b, c]| [position(a), position(b), position(c)])
    }

    /// Splits each object that has triangles both with and without a selected material into two
    /// objects of the same name. `is_selected` is indexed by material.
    pub fn split_by_material(&mut self, is_selected: &[bool]) {
        let halves = |whole: &Object| {
            let name = whole.name.clone();
            let group = whole.group.clone();
            let empty = Object { name, group, ..Object::default() };
            let mut halves = [empty.clone(), empty];
            for (material, run) in whole.material_runs() {
                let half = usize::from(material.is_some_and(|material| is_selected[material]));
                halves[half].extend(material, run.iter().copied());
            }
            halves.into_iter().filter(|half| !half.triangles.is_empty())
        };
        if is_selected.contains(&true) {
            self.objects = self.objects.iter().flat_map(halves).collect();
        }
    }

    /// The bounding box of the triangles. Unused vertices don't count.
    pub fn bounds(&self) -> Aabb {
        self.triangles().fold(Aabb::EMPTY, |bounds, vertices| bounds.union(&Aabb::around(vertices)))
    }

    /// The summed area of the triangles.
    pub fn surface_area(&self) -> f64 {
        self.triangles()
            .map(|triangle| {
                area_vector(triangle)
                    .map(|component| component * component)
                    .iter()
                    .sum::<f64>()
                    .sqrt()
            })
            .sum()
    }

    /// All the triangles in one mesh.
    pub fn mesh(&self) -> Result<Mesh<Vec<u8>>> {
        self.mesh_with(|data| data)
    }

    /// All the triangles in one mesh, built with the options that `configure` sets.
    pub fn mesh_with(
        &self,
        configure: impl FnOnce(MeshData<'_>) -> MeshData<'_>,
    ) -> Result<Mesh<Vec<u8>>> {
        self.check_memory_for_trees()?;
        build_mesh(&configure(MeshData::new(&self.vertices, &self.indices().collect::<Vec<_>>())))
    }

    /// As [`Self::mesh_with`]. Each triangle's material is its object's index, unless there are more
    /// objects than a `u16` can number.
    pub fn mesh_with_object_ids(
        &self,
        configure: impl FnOnce(MeshData<'_>) -> MeshData<'_>,
    ) -> Result<Mesh<Vec<u8>>> {
        self.check_memory_for_trees()?;
        let numbers = self.objects.iter().enumerate().flat_map(|(number, object)| {
            object.triangles.iter().map(move |_| u16::try_from(number).ok())
        });
        let indices: Vec<_> = self.indices().collect();
        let numbers: Option<Vec<u16>> = numbers.collect();
        let data = configure(MeshData::new(&self.vertices, &indices));
        build_mesh(&data.with_materials(&numbers.unwrap_or_default()))
    }

    /// A scene with a shape for each object.
    pub fn scene(&self) -> Result<Scene<Vec<u8>>> {
        self.check_memory_for_trees()?;
        let build = |object: &Object| {
            let mesh = build_mesh(&MeshData::new(&self.vertices, &object.triangles));
            mesh.with_context(|| format!("object \"{}\"", object.name))
        };
        let meshes = self.objects.iter().map(build).collect::<Result<Vec<_>>>()?;
        let size = SceneSize::of(&meshes).with_user_data();
        let mut scene = Scene::new(&size, memory::zeroed(size.storage_bytes(), TREES)?)?;
        let shapes = (0..).zip(meshes).map(|(id, mesh)| Ok(Shape::new(id, scene.add_mesh(&mesh)?)));
        let shapes = shapes.collect::<Result<Vec<_>>>()?;
        scene.add_shapes(&shapes)?;
        Ok(scene)
    }

    fn check_memory_for_trees(&self) -> Result<()> {
        /// Its indices, the builder's scratch, and the most that it can take in a mesh.
        const BYTES_A_TRIANGLE: usize = 160;
        memory::check(self.triangle_count(), BYTES_A_TRIANGLE, TREES)
    }
}

const TREES: &str = "build the level's trees; simplify the level";

/// Builds a mesh on the heap.
pub fn build_mesh(data: &MeshData<'_>) -> Result<Mesh<Vec<u8>>> {
    let storage = memory::zeroed(data.storage_bytes(), TREES)?;
    Ok(Mesh::build(data, storage, &mut memory::zeroed(data.scratch_bytes(), TREES)?)?)
}

/// A triangle's normal, scaled so that its length is the triangle's area.
#[doc(hidden)]
pub fn area_vector(vertices: [Vec3; 3]) -> [f64; 3] {
    let [a, b, c] = vertices.map(|position| position.to_array().map(f64::from));
    let component =
        |u: usize, v: usize| 0.5 * ((b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]));
    [component(1, 2), component(2, 0), component(0, 1)]
}

/// An up axis as the command line spells it.
#[doc(hidden)]
pub fn up_name(up: UpAxis) -> &'static str {
    if up == UpAxis::Y { "y" } else { "z" }
}

/// For each vertex, the index of one that stands for all at its position. Many files repeat a vertex
/// for each face.
#[doc(hidden)]
pub fn welded(vertices: &[[f32; 3]]) -> Vec<u32> {
    let position_bits =
        |&vertex: &u32| vertices[vertex as usize].map(|part| (part + 0.0).to_bits());
    let mut by_position: Vec<u32> = (0..vertices.len() as u32).collect();
    by_position.sort_unstable_by_key(position_bits);
    let mut welded = vec![0; by_position.len()];
    for same in by_position.chunk_by(|a, b| position_bits(a) == position_bits(b)) {
        same.iter().for_each(|&vertex| welded[vertex as usize] = same[0]);
    }
    welded
}
