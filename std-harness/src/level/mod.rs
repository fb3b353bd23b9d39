//! A level as a file gives it: named objects over one list of vertices.

pub mod sample;
pub(crate) mod survey;

use std::{iter, sync::Arc};

use anyhow::{Context, Result};
use trailcast::{Aabb, Mesh, MeshData, Scene, SceneSize, Shape, UpAxis, Vec3};

/// Triangles, in named objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    /// All the objects' vertices.
    pub vertices: Vec<[f32; 3]>,
    /// Each has at least one triangle. An object's place here is its shape's id.
    pub objects: Vec<Object>,
    /// The names of the materials that any triangle has.
    pub materials: Vec<String>,
    /// What the file has and the level lacks.
    pub warnings: Vec<&'static str>,
}

/// One shape of a level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    /// What hits on it are called.
    pub name: Arc<str>,
    /// What else it answers to.
    pub group: Option<Arc<Group>>,
    /// Indices into [`Level::vertices`].
    pub triangles: Vec<[u32; 3]>,
    /// Where the material changes: a triangle's place, and the place in [`Level::materials`] of the
    /// material from there on. The first triangles may have none.
    pub material_changes: Vec<(usize, Option<usize>)>,
}

/// A name that several objects may share: an OBJ's object, or a glTF's mesh or a node above it.
#[derive(Debug, PartialEq)]
pub struct Group {
    name: Arc<str>,
    outer: Option<Arc<Group>>,
}

impl Group {
    pub(crate) fn within(outer: Option<Arc<Self>>, name: Arc<str>) -> Arc<Self> {
        Arc::new(Self { name, outer })
    }
}

impl Object {
    /// Its own name, and then its groups' from the inside out.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let groups = iter::successors(self.group.as_deref(), |group| group.outer.as_deref());
        iter::once(&*self.name).chain(groups.map(|group| &*group.name))
    }

    /// The place in [`Level::materials`] of one of its triangles' material.
    pub(crate) fn material_of(&self, triangle: usize) -> Option<usize> {
        let changes = self.material_changes.partition_point(|&(start, _)| start <= triangle);
        self.material_changes[..changes].last()?.1
    }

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

    /// Its triangles, in runs that have one material or none.
    pub fn runs(&self) -> impl Iterator<Item = (Option<usize>, &[[u32; 3]])> {
        let starts = [(0, None)].into_iter().chain(self.material_changes.iter().copied());
        let ends =
            self.material_changes.iter().map(|&(start, _)| start).chain([self.triangles.len()]);
        let runs = starts.zip(ends).filter(|&((start, _), end)| start < end);
        runs.map(|((start, material), end)| (material, &self.triangles[start..end]))
    }
}

impl Level {
    /// The vertex indices of every triangle.
    pub fn indices(&self) -> impl Iterator<Item = [u32; 3]> {
        self.objects.iter().flat_map(|object| object.triangles.iter().copied())
    }

    /// The corners of every triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let corner = |vertex: u32| self.vertices[vertex as usize].into();
        self.indices().map(move |[a, b, c]| [corner(a), corner(b), corner(c)])
    }

    /// Makes two objects of one name out of each that has both materials that are chosen, by their
    /// places, and triangles that aren't.
    pub(crate) fn part_by_material(&mut self, is_chosen: &[bool]) {
        let halves = |whole: &Object| {
            let name = whole.name.clone();
            let group = whole.group.clone();
            let empty = Object { name, group, ..Object::default() };
            let mut halves = [empty.clone(), empty];
            for (material, run) in whole.runs() {
                let half = usize::from(material.is_some_and(|material| is_chosen[material]));
                halves[half].extend(material, run.iter().copied());
            }
            halves.into_iter().filter(|half| !half.triangles.is_empty())
        };
        if is_chosen.contains(&true) {
            self.objects = self.objects.iter().flat_map(halves).collect();
        }
    }

    /// The box around the triangles. Vertices that none uses don't count.
    pub fn bounds(&self) -> Aabb {
        self.triangles().fold(Aabb::EMPTY, |bounds, corners| bounds.union(&Aabb::around(corners)))
    }

    /// The summed area of the triangles.
    pub fn surface_area(&self) -> f64 {
        self.triangles()
            .map(|triangle| {
                area_vector(triangle).map(|part| part * part).iter().sum::<f64>().sqrt()
            })
            .sum()
    }

    /// All the triangles in one mesh.
    pub fn mesh(&self) -> Result<Mesh<Vec<u8>>> {
        Ok(build_mesh(&MeshData::new(&self.vertices, &self.indices().collect::<Vec<_>>()))?)
    }

    /// The same as `configure` has it, with each triangle's object as its material, unless there
    /// are too many to number.
    pub fn numbered_mesh(
        &self,
        configure: impl FnOnce(MeshData<'_>) -> MeshData<'_>,
    ) -> Result<Mesh<Vec<u8>>> {
        let numbers = self.objects.iter().enumerate().flat_map(|(number, object)| {
            object.triangles.iter().map(move |_| u16::try_from(number).ok())
        });
        let (indices, numbers): (Vec<_>, Option<Vec<u16>>) =
            (self.indices().collect(), numbers.collect());
        let data = configure(MeshData::new(&self.vertices, &indices));
        Ok(build_mesh(&data.with_materials(&numbers.unwrap_or_default()))?)
    }

    /// A scene with a shape for each object.
    pub fn scene(&self) -> Result<Scene<Vec<u8>>> {
        let build = |object: &Object| {
            let mesh = build_mesh(&MeshData::new(&self.vertices, &object.triangles));
            mesh.with_context(|| format!("object \"{}\"", object.name))
        };
        let meshes = self.objects.iter().map(build).collect::<Result<Vec<_>>>()?;
        let size = SceneSize::of(&meshes);
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
        for (id, mesh) in (0..).zip(meshes) {
            let mesh = scene.add_mesh(&mesh)?;
            scene.add_shape(&Shape::new(id, mesh))?;
        }
        Ok(scene)
    }
}

/// Builds a mesh on the heap.
pub fn build_mesh(data: &MeshData<'_>) -> trailcast::Result<Mesh<Vec<u8>>> {
    Mesh::build(data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])
}

/// A triangle's normal, as long as its area.
pub(crate) fn area_vector(corners: [Vec3; 3]) -> [f64; 3] {
    let [a, b, c] = corners.map(|corner| corner.to_array().map(f64::from));
    let part =
        |u: usize, v: usize| 0.5 * ((b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]));
    [part(1, 2), part(2, 0), part(0, 1)]
}

/// An up axis as the command line spells it.
pub(crate) fn up_name(up: UpAxis) -> &'static str {
    if up == UpAxis::Y { "y" } else { "z" }
}
