//! Points in, a sealed hull out: a polytope grows by the farthest point beyond each face in turn.

use bytemuck::Zeroable;

use super::view::{Block, FORMAT, Header};
use crate::{
    error::{Buffer, Error, Limit, Result},
    geometry::polytope::{Corner, Face, Polytope, faces_for},
    math::{Aabb, Vec3},
    memory::{Arena, Split, within},
};

const FLAT: Error =
    Error::Invalid { what: "a hull's points", expected: "at least four, and not all in one plane" };

/// Points from which to build a [`Hull`](super::Hull). Inner and repeated ones are fine.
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

    /// Bytes of storage that are sure to hold the hull. It builds in any storage that it fits.
    pub const fn storage_bytes(&self) -> usize {
        bytes_for(self.max_corners())
    }

    /// Bytes of scratch that building takes.
    pub const fn scratch_bytes(&self) -> usize {
        self.max_corners() * size_of::<Corner>() + faces_for(self.max_corners()) * size_of::<Face>()
    }

    const fn max_corners(&self) -> usize {
        within(self.points.len(), 4, Limit::HullVertices.maximum())
    }

    pub(super) fn build(&self, storage: &mut [u8], scratch: &mut [u8]) -> Result<()> {
        let mut bounds = Aabb::EMPTY;
        for &point in self.points {
            let point = Vec3::from(point).checked("a hull's point")?;
            bounds = bounds.union(&Aabb::new(point, point));
        }
        if self.points.len() < 4 {
            return Err(FLAT);
        }
        let center = bounds.center();
        let reach = (bounds.min - center).abs().max(bounds.max - center).max_element();
        let tolerance = 8.0 * f32::EPSILON * reach;
        let points = || self.points.iter().map(|&point| Vec3::from(point) - center);
        let support = |direction: Vec3| {
            points()
                .reduce(
                    |best, point| if (point - best).dot(direction) > 0.0 { point } else { best },
                )
                .unwrap_or_default()
        };

        let mut arena = Arena::new(Buffer::HullScratch, scratch)?;
        arena.check_room(self.scratch_bytes())?;
        let (corners, faces) =
            (arena.take(self.max_corners())?, arena.take(faces_for(self.max_corners()))?)
                .split(scratch);
        let mut polytope =
            Polytope::inside(support, Vec3::AXES[0], [reach, tolerance], corners, faces)
                .or(Err(FLAT))?;
        while let Some(face) = polytope.faces().iter_mut().rfind(|face| face.mark == 0) {
            face.mark = 1;
            let face = *face;
            // No tolerance here: a point that is a hair beyond a thin hull's face can be far past
            // its rim.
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
    size_of::<Header>()
        + vertices.div_ceil(8) * size_of::<Block>()
        + faces_for(vertices) * size_of::<[u16; 3]>()
}

fn write(mut polytope: Polytope<'_>, center: Vec3, storage: &mut [u8]) -> Result<()> {
    let triangles = polytope.faces().len();
    let vertices = triangles / 2 + 2;
    let mut arena = Arena::new(Buffer::HullStorage, storage)?;
    arena.check_room(bytes_for(vertices))?;
    let sections = (
        arena.take::<Header>(1)?,
        arena.take::<Block>(vertices.div_ceil(8))?,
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
        (index, half_extents) = (index + 1, half_extents.max(vertex.abs()));
    });
    indices.iter_mut().zip(polytope.faces()).for_each(|(corners, face)| *corners = face.corners);
    header.fill(Header {
        vertices: vertices as u32,
        triangles: triangles as u32,
        center,
        half_extents,
        ..Header::zeroed()
    });
    FORMAT.seal(&mut storage[..arena.used()]);
    Ok(())
}
