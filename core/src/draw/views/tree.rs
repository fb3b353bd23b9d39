//! The bounding boxes of a BVH at one depth, with one vertex buffer and one index buffer for each
//! root, after three-mesh-bvh's helper.

use super::{
    AnyScene, revision_of,
    tessellation::{BOX_EDGES, BOX_TRIANGLES, box_vertices},
};
use crate::{
    bvh::{Branch, Walk},
    draw::{Color, Extract, Extractor, Style, extract::hash_pair},
    error::{Buffer, Error, Result},
    math::Vec3,
    memory::Storage,
    scene::{Geometry, Mesh, Scene},
};

/// Which of a tree's boxes to show, and how.
///
/// ```
/// use trailcast::{HeightfieldData, Mesh, Vec3, draw::Boxes};
///
/// let data = HeightfieldData::new(&[0.0; 81], 9, [1., 1.]);
/// let mesh = Mesh::heightfield(&data, vec![0; data.storage_bytes()])?;
///
/// let boxes = Boxes::at_depth(2).with_parents(true);
/// let count = boxes.count(mesh.walk());
/// let mut vertices = vec![Vec3::ZERO; count.vertices];
/// let mut indices = vec![0; count.indices];
/// assert_eq!(boxes.fill(mesh.walk(), &mut vertices, &mut indices)?, count);
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Boxes {
    depth: u32,
    has_parents: bool,
    has_faces: bool,
}

/// The buffer lengths that some [`Boxes`] need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct BoxCount {
    /// How many boxes there are.
    pub boxes: usize,
    /// The number of vertices: eight for each box.
    pub vertices: usize,
    /// The number of indices: 12 edges or 12 triangles for each box.
    pub indices: usize,
}

impl Boxes {
    /// The edges of the boxes at a depth, and of the leaves above it. 1 is the root alone.
    pub const fn at_depth(depth: u32) -> Self {
        Self { depth, has_parents: false, has_faces: false }
    }

    /// Sets whether the boxes above the chosen depth are included too.
    pub const fn with_parents(self, on: bool) -> Self {
        Self { has_parents: on, ..self }
    }

    /// Sets whether boxes are triangles, anticlockwise from outside, instead of edges.
    pub const fn with_faces(self, on: bool) -> Self {
        Self { has_faces: on, ..self }
    }

    /// A view of these boxes in a mesh's tree.
    pub fn of_mesh<'a>(self, mesh: &'a Mesh<impl Storage>) -> TreeView<'a> {
        TreeView { boxes: self, roots: TreeRoots::Mesh(mesh.as_bytes()) }
    }

    /// A view of these boxes in a scene's own tree, whose leaves are its shapes.
    pub fn of_scene<'a>(self, scene: &'a Scene<impl Storage, impl Storage>) -> TreeView<'a> {
        TreeView { boxes: self, roots: TreeRoots::Scene(scene) }
    }

    /// A view of these boxes in every mesh of a scene, each under its shape's transform.
    pub fn of_shapes<'a>(self, scene: &'a Scene<impl Storage, impl Storage>) -> TreeView<'a> {
        TreeView { boxes: self, roots: TreeRoots::Shapes(scene) }
    }

    /// The buffer lengths that [`Self::fill`] needs.
    pub fn count(&self, tree: Walk<'_>) -> BoxCount {
        let boxes = self.selected(tree).count();
        BoxCount { boxes, vertices: 8 * boxes, indices: self.indices().len() * boxes }
    }

    /// Writes the boxes to your own buffers, and returns how much of them it filled.
    ///
    /// # Errors
    /// A buffer is too small. Nothing is written.
    pub fn fill(
        &self,
        tree: Walk<'_>,
        vertices: &mut [Vec3],
        indices: &mut [u32],
    ) -> Result<BoxCount> {
        let count = self.count(tree.clone());
        let check = |buffer, had, needed| {
            if had < needed { Err(Error::Full { buffer, had, needed }) } else { Ok(()) }
        };
        check(Buffer::BoxVertices, vertices.len(), count.vertices)?;
        check(Buffer::BoxIndices, indices.len(), count.indices)?;
        let slots = vertices
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(indices.chunks_exact_mut(self.indices().len()));
        for ((number, branch), (vertices, indices)) in (0..).zip(self.selected(tree)).zip(slots) {
            *vertices = box_vertices(&branch.bounds);
            indices
                .iter_mut()
                .zip(self.indices())
                .for_each(|(slot, vertex)| *slot = 8 * number + vertex);
        }
        Ok(count)
    }

    fn indices(&self) -> &'static [u32] {
        if self.has_faces { BOX_TRIANGLES.as_flattened() } else { BOX_EDGES.as_flattened() }
    }

    fn selected(self, mut tree: Walk<'_>) -> impl Iterator<Item = Branch> {
        let reached = core::iter::from_fn(move || {
            let branch = tree.next().filter(|branch| branch.depth <= self.depth)?;
            if branch.depth == self.depth {
                tree.skip_subtree();
            }
            Some(branch)
        });
        reached.filter(move |branch| self.has_parents || self.color(branch) != Color::TREE_PARENT)
    }

    fn color(&self, branch: &Branch) -> Color {
        match branch.leaf {
            Some(_) => Color::TREE_LEAF,
            None if branch.depth == self.depth => Color::TREE_BOX,
            None => Color::TREE_PARENT,
        }
    }

    fn draw(&self, out: &mut Extractor<'_>, tree: &Walk<'_>) {
        let boxes = || {
            self.selected(tree.clone())
                .map(|branch| (box_vertices(&branch.bounds), self.color(&branch)))
        };
        if self.has_faces {
            out.triangles(|writer| {
                boxes().for_each(|(vertices, color)| {
                    writer.add_indexed(&vertices, &BOX_TRIANGLES, color.with_opacity(60));
                });
            });
        } else {
            out.lines(Style::new(1.3).showing_through(), |writer| {
                boxes()
                    .for_each(|(vertices, color)| writer.add_indexed(&vertices, &BOX_EDGES, color));
            });
        }
    }

    fn draw_mesh(&self, out: &mut Extractor<'_>, mesh: &Mesh<&[u8]>) {
        let options = u64::from(self.depth) << 1 | u64::from(self.has_parents);
        out.with_revision(hash_pair(revision_of(mesh.as_bytes()), options), |out| {
            self.draw(out, &mesh.walk());
        });
    }
}

/// Some [`Boxes`] of one tree or of many, with an output for each root.
#[derive(Clone, Copy)]
#[must_use]
pub struct TreeView<'a> {
    boxes: Boxes,
    roots: TreeRoots<'a>,
}

#[derive(Clone, Copy)]
enum TreeRoots<'a> {
    Mesh(&'a [u8]),
    Scene(&'a dyn AnyScene),
    Shapes(&'a dyn AnyScene),
}

impl Extract for TreeView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        match self.roots {
            TreeRoots::Mesh(bytes) => self.boxes.draw_mesh(out, &Mesh::from_checked_bytes(bytes)),
            TreeRoots::Scene(scene) => self.boxes.draw(out, &scene.get().walk()),
            TreeRoots::Shapes(scene) => {
                let scene = scene.get();
                let meshes = scene.shapes().filter_map(|(handle, shape)| {
                    let Geometry::Mesh(mesh) = shape.geometry else { return None };
                    Some((handle.to_bits(), (shape.transform, scene.mesh(mesh).ok()?)))
                });
                out.group(meshes, |out, (transform, mesh)| {
                    out.with_transform(transform, |out| self.boxes.draw_mesh(out, &mesh));
                });
            }
        }
    }
}
