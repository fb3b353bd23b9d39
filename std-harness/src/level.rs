//! A level as a file gives it: named objects over one list of vertices.

use anyhow::{Context, Result};
use trailcast::{Aabb, Mesh, MeshData, Scene, SceneSize, Shape, Vec3};

/// Triangles, in named objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    /// All the objects' vertices.
    pub vertices: Vec<[f32; 3]>,
    /// Each has at least one triangle. An object's place here is its shape's id.
    pub objects: Vec<Object>,
    /// The names of the materials that any triangle has.
    pub materials: Vec<String>,
}

/// One shape of a level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    /// The name of its group, or else of its object.
    pub name: String,
    /// The name of the object that its group is in, if it has both.
    pub parent: Option<String>,
    /// Indices into [`Level::vertices`].
    pub triangles: Vec<[u32; 3]>,
    /// Where the material changes: a triangle's place, and the place in [`Level::materials`] of the
    /// material from there on. The first triangles may have none.
    pub material_changes: Vec<(usize, Option<usize>)>,
}

impl Object {
    /// Its own name, and its parent's.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parent.iter().chain([&self.name]).map(String::as_str)
    }

    /// Its triangles, in runs that have one material or none.
    pub fn runs(&self) -> impl Iterator<Item = (Option<usize>, &[[u32; 3]])> {
        let starts = [(0, None)].into_iter().chain(self.material_changes.iter().copied());
        let ends =
            self.material_changes.iter().map(|&(start, _)| start).chain([self.triangles.len()]);
        starts.zip(ends).map(|((start, material), end)| (material, &self.triangles[start..end]))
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

    /// The same with each triangle's object as its material, unless there are too many to number.
    pub fn tagged_mesh(&self, is_compact: bool) -> Result<Mesh<Vec<u8>>> {
        let tags = self.objects.iter().enumerate().flat_map(|(number, object)| {
            object.triangles.iter().map(move |_| u16::try_from(number).ok())
        });
        let (indices, tags): (Vec<_>, Option<Vec<u16>>) =
            (self.indices().collect(), tags.collect());
        let data = MeshData::new(&self.vertices, &indices).compact(is_compact);
        Ok(build_mesh(&data.with_materials(&tags.unwrap_or_default()))?)
    }

    /// A scene with a shape for each object.
    pub fn scene(&self) -> Result<Scene<Vec<u8>>> {
        let build = |object: &Object| {
            let mesh = build_mesh(&MeshData::new(&self.vertices, &object.triangles));
            mesh.with_context(|| format!("object \"{}\"", object.name))
        };
        let meshes = self.objects.iter().map(build).collect::<Result<Vec<_>>>()?;
        let size = SceneSize::of(&meshes);
        let mut scene = Scene::new(&size, vec![0; size.bytes()])?;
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
