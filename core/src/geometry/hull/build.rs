//! Builds a convex hull as Quickhull does: each face in turn adds the farthest point beyond it.

use bytemuck::Zeroable;

use super::view::{FORMAT, HullHeader, VertexBlock};
use crate::{
    error::{Buffer, Error, Limit, Result},
    geometry::polytope::{Polytope, PolytopeFace, PolytopeVertex, faces_for},
    math::{Aabb, Vec3},
    memory::{Arena, SLACK, SplitBorrow, const_clamp},
};

const COPLANAR: Error =
    Error::Invalid { what: "a hull's points", expected: "at least four, and not all in one plane" };

/// Points from which to build a [`Hull`](super::Hull). Interior and duplicate points are allowed.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct HullData<'a> {
    points: &'a [[f32; 3]],
}

impl<'a> HullData<'a> {
    /// The points, in any order.
    pub const fn new(points: &'a [[f32; 3]]) -> Self {
        Self { points }
    }

    /// An upper bound on the hull's bytes. A smaller storage works too, if the finished hull fits
    /// in it.
    pub const fn storage_bytes(&self) -> usize {
        bytes_for(self.max_vertices()) + SLACK
    }

    /// Bytes of scratch that building takes.
    pub const fn scratch_bytes(&self) -> usize {
        self.max_vertices() * size_of::<PolytopeVertex>()
            + faces_for(self.max_vertices()) * size_of::<PolytopeFace>()
            + SLACK
    }

    const fn max_vertices(&self) -> usize {
        const_clamp(self.points.len(), 4, Limit::HullVertices.maximum())
    }

    pub(super) fn build(&self, storage: &mut [u8], scratch: &mut [u8]) -> Result<()> {
        let mut bounds = Aabb::EMPTY;
        for &point in self.points {
            let point = Vec3::from(point).checked("a hull's point")?;
            bounds = bounds.union(&Aabb::new(point, point));
        }
        if self.points.len() < 4 {
            return Err(COPLANAR);
        }
        let center = bounds.center();
        let max_abs = (bounds.min - center).abs().max(bounds.max - center).max_element();
        let tolerance = 8.0 * f32::EPSILON * max_abs;
        let points = || self.points.iter().map(|&point| Vec3::from(point) - center);
        let support = |direction: Vec3| {
            points()
                .reduce(
                    |best, point| if (point - best).dot(direction) > 0.0 { point } else { best },
                )
                .unwrap_or_default()
        };

        let mut arena = Arena::new(Buffer::HullScratch, scratch)?;
        arena.check_room(self.scratch_bytes() - SLACK)?;
        let (vertices, faces) =
            (arena.take(self.max_vertices())?, arena.take(faces_for(self.max_vertices()))?)
                .split(scratch);
        let mut polytope =
            Polytope::tetrahedron_in(support, Vec3::AXES[0], [max_abs, tolerance], vertices, faces)
                .or(Err(COPLANAR))?;
        while let Some(face) = polytope.faces().iter_mut().rfind(|face| face.is_visited == 0) {
            face.is_visited = 1;
            let face = *face;
            // There is no tolerance here: a point that is barely beyond a face of a thin hull can
            // be far outside the hull's edges.
            if let Some(point) = polytope.farthest_beyond(&face, points()) {
                if polytope.is_full() {
                    return Err(Error::Limit(Limit::HullVertices));
                }
                polytope.add(point);
            }
        }
        write(polytope, center, storage)
    }
}

const fn bytes_for(vertices: usize) -> usize {
    size_of::<HullHeader>()
        + vertices.div_ceil(8) * size_of::<VertexBlock>()
        + faces_for(vertices) * size_of::<[u16; 3]>()
}

fn write(mut polytope: Polytope<'_>, center: Vec3, storage: &mut [u8]) -> Result<()> {
    let triangles = polytope.faces().len();
    let vertices = triangles / 2 + 2;
    let mut arena = Arena::new(Buffer::HullStorage, storage)?;
    arena.check_room(bytes_for(vertices))?;
    let sections = (
        arena.take::<HullHeader>(1)?,
        arena.take::<VertexBlock>(vertices.div_ceil(8))?,
        arena.take::<[u16; 3]>(triangles)?,
    );
    let (header, blocks, indices) = sections.split(storage);

    let mut index = 0;
    let mut half_extents = Vec3::ZERO;
    polytope.compact(|vertex| {
        if index == 0 {
            blocks.fill(vertex.to_array().map(|coordinate| [coordinate; 8]));
        }
        for (values, coordinate) in blocks[index / 8].iter_mut().zip(vertex.to_array()) {
            values[index % 8] = coordinate;
        }
        index += 1;
        half_extents = half_extents.max(vertex.abs());
    });
    debug_assert_eq!(index, vertices, "Euler's formula holds for a closed surface");
    indices.iter_mut().zip(polytope.faces()).for_each(|(triangle, face)| *triangle = face.vertices);
    header.fill(HullHeader {
        vertices: vertices as u32,
        triangles: triangles as u32,
        center,
        half_extents,
        ..HullHeader::zeroed()
    });
    FORMAT.seal(&mut storage[..arena.used()]);
    Ok(())
}
