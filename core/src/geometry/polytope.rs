//! A convex polytope that grows a point at a time, for building hulls and for finding depths.
//!
//! Points are snapped to an integer grid finer than `f32`, and which side of a face they lie on is
//! then decided exactly. So coplanar and collinear points, which boxes give all the time, can't
//! tear or fold the surface.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec3, max};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Corner {
    at: [i32; 3],
    /// While a point is added: the next corner around the hole that it makes.
    pub(super) link: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Face {
    /// Anticlockwise from outside.
    pub(super) corners: [u16; 3],
    /// Zero on a new face, and otherwise the caller's.
    pub(super) mark: u16,
    /// How far its plane lies beyond the origin.
    pub(super) height: f32,
}

/// The faces that so many corners can have.
pub(super) const fn faces_for(corners: usize) -> usize {
    2 * corners.saturating_sub(2)
}

pub(super) struct Polytope<'a> {
    corners: &'a mut [Corner],
    faces: &'a mut [Face],
    corner_count: usize,
    face_count: usize,
    /// The grid's spacing: a power of two, so that snapping leaves most numbers as they are.
    spacing: f32,
}

impl<'a> Polytope<'a> {
    /// A tetrahedron inside the body of which `support` gives the farthest point in any direction.
    /// It starts from the `first` of those. No coordinate may pass `reach`. If the body is no
    /// thicker than `tolerance`, the error is the direction in which it is thin.
    pub(super) fn inside(
        support: impl Fn(Vec3) -> Vec3,
        first: Vec3,
        [reach, tolerance]: [f32; 2],
        corners: &'a mut [Corner],
        faces: &'a mut [Face],
    ) -> Result<Self, Vec3> {
        let farthest = |from: Vec3, directions: &[Vec3], thin: Vec3| {
            let mut best = (tolerance, Err(thin));
            for direction in directions.iter().flat_map(|&direction| [-direction, direction]) {
                if best.0 > 0.1 * reach {
                    break;
                }
                let point = support(direction);
                if (point - from).dot(direction) > best.0 {
                    best = ((point - from).dot(direction), Ok(point));
                }
            }
            best.1
        };
        let a = support(first);
        let b = farthest(a, &[first, Vec3::AXES[0], Vec3::AXES[1], Vec3::AXES[2]], Vec3::AXES[1])?;
        let along = (b - a).normalized().unwrap_or_default();
        let across = along.perpendicular();
        let c = farthest(a, &[across, along.cross(across)], across)?;
        let normal = along.cross((c - a).across(along)).normalized().unwrap_or(across);
        let d = farthest(a, &[normal], normal)?;

        // Coordinates stay under 2²⁹, so a normal fits in `i64`.
        let spacing = f32::from_bits(max(reach, 1e-25).to_bits() & 0x7f80_0000) / (1 << 28) as f32;
        let mut polytope = Self { corners, faces, corner_count: 0, face_count: 0, spacing };
        for point in [a, b, c] {
            polytope.push_corner(polytope.snap(point));
        }
        polytope.push_face([0, 1, 2]);
        polytope.push_face([0, 2, 1]);
        if polytope.add(d) { Ok(polytope) } else { Err(normal) }
    }

    pub(super) fn faces(&mut self) -> &mut [Face] {
        self.faces.get_mut(..self.face_count).unwrap_or_default()
    }

    pub(super) fn is_full(&self) -> bool {
        self.corner_count == self.corners.len()
    }

    pub(super) fn normal(&self, face: &Face) -> Vec3 {
        let normal = self.rounded_normal(face.corners);
        normal / normal.length()
    }

    /// The point that is farthest beyond a face, if any is. Of those that tie it is the outermost,
    /// which is a corner and not some point of a flat side.
    pub(super) fn farthest_beyond(
        &self,
        face: &Face,
        points: impl Iterator<Item = Vec3>,
    ) -> Option<Vec3> {
        let normal = self.normal(face);
        let floor = face.height - self.spacing * 1024.0;
        let ranked = |point: Vec3| {
            (self.rise(self.snap(point), face.corners), point.squared().to_bits(), point)
        };
        let near = points.filter(|point| point.dot(normal) >= floor).map(ranked);
        near.filter(|&(rise, ..)| rise > 0)
            .max_by_key(|&(rise, outness, _)| (rise, outness))
            .map(|(.., point)| point)
    }

    /// Takes in a point, and returns whether it was outside. There must be room for it.
    pub(super) fn add(&mut self, point: Vec3) -> bool {
        self.stitch_in(self.snap(point)).is_some()
    }

    /// Takes out the faces that a point is beyond, and joins it to the rim of that hole.
    fn stitch_in(&mut self, point: [i32; 3]) -> Option<()> {
        let mut kept = 0;
        let all = self.face_count;
        for index in 0..all {
            let face = *self.faces.get(index)?;
            if self.rise(point, face.corners) <= 0 {
                *self.faces.get_mut(index)? = core::mem::replace(self.faces.get_mut(kept)?, face);
                kept += 1;
            }
        }
        let first = self.link_horizon(kept..all)?;
        let apex = self.push_corner(point)?;
        let mut from = first;
        self.face_count = kept;
        loop {
            let to = self.corners.get(usize::from(from))?.link as u16;
            self.push_face([from, to, apex])?;
            from = to;
            if from == first {
                return Some(());
            }
        }
    }

    /// Drops the corners that later points swallowed, and gives `each` the others in their new
    /// order.
    pub(super) fn compact(&mut self, mut each: impl FnMut(Vec3)) {
        const UNUSED: u32 = u32::MAX;
        self.corners.iter_mut().for_each(|corner| corner.link = UNUSED);
        let mut count = 0;
        for index in self.faces.iter_mut().take(self.face_count).flat_map(|face| &mut face.corners)
        {
            let Some(corner) = self.corners.get_mut(usize::from(*index)) else { continue };
            if corner.link == UNUSED {
                each(Vec3::from(corner.at.map(|part| part as f32)) * self.spacing);
                corner.link = count;
                count += 1;
            }
            *index = corner.link as u16;
        }
    }

    /// Links the corners around the hole that some faces leave, and returns one of them.
    fn link_horizon(&mut self, hole: core::ops::Range<usize>) -> Option<u16> {
        let edges = |&Face { corners: [a, b, c], .. }: &Face| [[a, b], [b, c], [c, a]];
        let hole = self.faces.get(hole)?;
        let mut first = None;
        for [from, to] in hole.iter().flat_map(edges) {
            if !hole.iter().any(|face| edges(face).contains(&[to, from])) {
                self.corners.get_mut(usize::from(from))?.link = to.into();
                first = Some(from);
            }
        }
        first
    }

    /// How far a point lies beyond a face, times the face's area.
    #[inline]
    fn rise(&self, point: [i32; 3], face: [u16; 3]) -> i128 {
        let normal = self.exact_normal(face);
        let offset = difference(point, self.at(face[0]));
        normal
            .into_iter()
            .zip(offset)
            .map(|(left, right)| i128::from(left) * i128::from(right))
            .sum()
    }

    /// Scaled so that its square is within the range of `f32`, and never zero.
    #[inline]
    fn rounded_normal(&self, face: [u16; 3]) -> Vec3 {
        self.exact_normal(face).map(|part| part as f32 * 1e-9).into()
    }

    #[inline]
    fn exact_normal(&self, [a, b, c]: [u16; 3]) -> [i64; 3] {
        let (u, v) = (difference(self.at(b), self.at(a)), difference(self.at(c), self.at(a)));
        [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
    }

    #[inline]
    fn at(&self, corner: u16) -> [i32; 3] {
        self.corners.get(usize::from(corner)).map_or([0; 3], |corner| corner.at)
    }

    fn snap(&self, point: Vec3) -> [i32; 3] {
        (point / self.spacing).to_array().map(|part| (part as i32).clamp(-1 << 29, 1 << 29))
    }

    fn push_corner(&mut self, at: [i32; 3]) -> Option<u16> {
        *self.corners.get_mut(self.corner_count)? = Corner { at, link: 0 };
        self.corner_count += 1;
        Some(self.corner_count as u16 - 1)
    }

    fn push_face(&mut self, corners: [u16; 3]) -> Option<()> {
        let normal = self.rounded_normal(corners);
        let corner = Vec3::from(self.at(corners[0]).map(|part| part as f32));
        let height = normal.dot(corner) / normal.length() * self.spacing;
        *self.faces.get_mut(self.face_count)? = Face { corners, mark: 0, height };
        self.face_count += 1;
        Some(())
    }
}

#[inline]
fn difference(to: [i32; 3], from: [i32; 3]) -> [i64; 3] {
    [i64::from(to[0] - from[0]), i64::from(to[1] - from[1]), i64::from(to[2] - from[2])]
}
