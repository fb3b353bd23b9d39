//! The boxes of a tree at one depth, with one vertex buffer and one index buffer for each root.

use super::{
    AnyScene,
    figures::{BOX_EDGES, BOX_FACES, box_corners},
    revision_of,
};
use crate::{
    bvh::{Branch, Walk},
    draw::{Color, Extract, Extractor, Style, extract::mix},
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
/// let (mut vertices, mut indices) = (vec![Vec3::ZERO; count.vertices], vec![0; count.indices]);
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

/// The room that some [`Boxes`] take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct BoxCount {
    /// How many boxes there are.
    pub boxes: usize,
    /// Eight for each.
    pub vertices: usize,
    /// For each, 12 edges or 12 triangles.
    pub indices: usize,
}

impl Boxes {
    /// The edges of the boxes at a depth, and of the leaves above it. 1 is the root alone.
    pub const fn at_depth(depth: u32) -> Self {
        Self { depth, has_parents: false, has_faces: false }
    }

    /// With the boxes above those too, or without.
    pub const fn with_parents(self, on: bool) -> Self {
        Self { has_parents: on, ..self }
    }

    /// As triangles that are anticlockwise from outside, or as edges.
    pub const fn with_faces(self, on: bool) -> Self {
        Self { has_faces: on, ..self }
    }

    /// Those of a mesh, to draw.
    pub fn of_mesh<'a>(self, mesh: &'a Mesh<impl Storage>) -> TreeView<'a> {
        TreeView { boxes: self, roots: Roots::Mesh(mesh.as_bytes()) }
    }

    /// Those of a scene's own tree, whose leaves are its shapes.
    pub fn of_scene<'a>(self, scene: &'a Scene<impl Storage, impl Storage>) -> TreeView<'a> {
        TreeView { boxes: self, roots: Roots::Scene(scene) }
    }

    /// Those of every mesh in a scene, each under its shape's transform.
    pub fn of_shapes<'a>(self, scene: &'a Scene<impl Storage, impl Storage>) -> TreeView<'a> {
        TreeView { boxes: self, roots: Roots::Shapes(scene) }
    }

    /// The room that [`Self::fill`] takes.
    pub fn count(&self, tree: Walk<'_>) -> BoxCount {
        let boxes = self.among(tree).count();
        BoxCount { boxes, vertices: 8 * boxes, indices: self.indices().len() * boxes }
    }

    /// Writes the boxes to buffers of your own, and returns what it filled.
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
        let rooms = vertices
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(indices.chunks_exact_mut(self.indices().len()));
        for ((number, branch), (corners, indices)) in (0..).zip(self.among(tree)).zip(rooms) {
            *corners = box_corners(&branch.bounds);
            indices
                .iter_mut()
                .zip(self.indices())
                .for_each(|(slot, corner)| *slot = 8 * number + corner);
        }
        Ok(count)
    }

    fn indices(&self) -> &'static [u32] {
        if self.has_faces { BOX_FACES.as_flattened() } else { BOX_EDGES.as_flattened() }
    }

    fn among(self, mut tree: Walk<'_>) -> impl Iterator<Item = Branch> {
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
        let boxes =
            || self.among(tree.clone()).map(|it| (box_corners(&it.bounds), self.color(&it)));
        if self.has_faces {
            out.triangles(|pen| {
                boxes().for_each(|(corners, color)| {
                    pen.add_indexed(&corners, &BOX_FACES, color.with_opacity(60));
                });
            });
        } else {
            out.lines(Style::new(1.3).showing_through(), |pen| {
                boxes().for_each(|(corners, color)| pen.add_indexed(&corners, &BOX_EDGES, color));
            });
        }
    }

    fn draw_mesh(&self, out: &mut Extractor<'_>, mesh: &Mesh<&[u8]>) {
        let choice = u64::from(self.depth) << 1 | u64::from(self.has_parents);
        out.with_revision(mix(revision_of(mesh.as_bytes()), choice), |out| {
            self.draw(out, &mesh.walk());
        });
    }
}

/// Some [`Boxes`] of one tree or of many, with an output for each root.
#[derive(Clone, Copy)]
#[must_use]
pub struct TreeView<'a> {
    boxes: Boxes,
    roots: Roots<'a>,
}

#[derive(Clone, Copy)]
enum Roots<'a> {
    Mesh(&'a [u8]),
    Scene(&'a dyn AnyScene),
    Shapes(&'a dyn AnyScene),
}

impl Extract for TreeView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        match self.roots {
            Roots::Mesh(bytes) => self.boxes.draw_mesh(out, &Mesh::from_checked_bytes(bytes)),
            Roots::Scene(scene) => self.boxes.draw(out, &scene.get().walk()),
            Roots::Shapes(scene) => {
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
