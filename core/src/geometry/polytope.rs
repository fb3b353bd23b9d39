//! An incremental convex hull, shared by the hull builder and EPA.
//!
//! Points are snapped to an integer grid finer than `f32`, and which side of a face they lie on is
//! then decided exactly. So coplanar and collinear points, which boxes give all the time, can't
//! tear or fold the surface.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec3, max};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PolytopeVertex {
    position: [i32; 3],
    /// While a point is being added, the next vertex around the horizon. During compaction, the
    /// vertex's new index.
    pub(super) link: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PolytopeFace {
    /// Vertex indices, anticlockwise from outside.
    pub(super) vertices: [u16; 3],
    /// Zero on a new face. The hull builder sets it once it has searched beyond the face.
    pub(super) is_visited: u16,
    /// The signed distance from the origin to the face's plane.
    pub(super) plane_distance: f32,
}

/// The most faces that a polytope with this many vertices can have, by Euler's formula.
pub(super) const fn faces_for(vertices: usize) -> usize {
    2 * vertices.saturating_sub(2)
}

pub(super) struct Polytope<'a> {
    vertices: &'a mut [PolytopeVertex],
    faces: &'a mut [PolytopeFace],
    vertex_count: usize,
    face_count: usize,
    /// The grid's spacing: a power of two, so that snapping leaves most numbers as they are.
    spacing: f32,
}

impl<'a> Polytope<'a> {
    /// A tetrahedron inside the convex body whose support function is `support`. Its first vertex
    /// is the support point in direction `first`. No coordinate's magnitude may exceed `max_abs`.
    /// If the body is no thicker than `tolerance`, the error is the direction in which it is flat.
    pub(super) fn tetrahedron_in(
        support: impl Fn(Vec3) -> Vec3,
        first: Vec3,
        [max_abs, tolerance]: [f32; 2],
        vertices: &'a mut [PolytopeVertex],
        faces: &'a mut [PolytopeFace],
    ) -> Result<Self, Vec3> {
        let farthest = |from: Vec3, directions: &[Vec3], flat_normal: Vec3| {
            let mut best = (tolerance, Err(flat_normal));
            for direction in directions.iter().flat_map(|&direction| [-direction, direction]) {
                if best.0 > 0.1 * max_abs {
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
        let normal = along.cross((c - a).reject_from(along)).normalized().unwrap_or(across);
        let d = farthest(a, &[normal], normal)?;

        // Coordinates stay under 2²⁹, so a normal fits in `i64`.
        let spacing =
            f32::from_bits(max(max_abs, 1e-25).to_bits() & 0x7f80_0000) / (1 << 28) as f32;
        let mut polytope = Self { vertices, faces, vertex_count: 0, face_count: 0, spacing };
        for point in [a, b, c] {
            polytope.push_vertex(polytope.snap(point));
        }
        polytope.push_face([0, 1, 2]);
        polytope.push_face([0, 2, 1]);
        if polytope.add(d) { Ok(polytope) } else { Err(normal) }
    }

    pub(super) fn faces(&mut self) -> &mut [PolytopeFace] {
        self.faces.get_mut(..self.face_count).unwrap_or_default()
    }

    pub(super) fn is_full(&self) -> bool {
        self.vertex_count == self.vertices.len()
    }

    pub(super) fn normal(&self, face: &PolytopeFace) -> Vec3 {
        let normal = self.rounded_normal(face.vertices);
        normal / normal.length()
    }

    /// The point that is farthest beyond a face, if any is. A tie goes to the point farthest from
    /// the origin, which is a true vertex rather than a point within a flat side.
    pub(super) fn farthest_beyond(
        &self,
        face: &PolytopeFace,
        points: impl Iterator<Item = Vec3>,
    ) -> Option<Vec3> {
        let normal = self.normal(face);
        let threshold = face.plane_distance - self.spacing * 1024.0;
        let ranked = |point: Vec3| {
            (
                self.orientation(self.snap(point), face.vertices),
                point.length_squared().to_bits(),
                point,
            )
        };
        let near = points.filter(|point| point.dot(normal) >= threshold).map(ranked);
        near.filter(|&(volume, ..)| volume > 0)
            .max_by_key(|&(volume, radius_bits, _)| (volume, radius_bits))
            .map(|(.., point)| point)
    }

    /// Adds a point if it is outside, and returns whether it was. The polytope must not be full.
    pub(super) fn add(&mut self, point: Vec3) -> bool {
        debug_assert!(!self.is_full());
        self.add_snapped(self.snap(point)).is_some()
    }

    /// Removes the faces that are visible from `point`, and joins the point to their horizon.
    fn add_snapped(&mut self, point: [i32; 3]) -> Option<()> {
        let mut kept = 0;
        let all = self.face_count;
        for index in 0..all {
            let face = *self.faces.get(index)?;
            if self.orientation(point, face.vertices) <= 0 {
                *self.faces.get_mut(index)? = core::mem::replace(self.faces.get_mut(kept)?, face);
                kept += 1;
            }
        }
        let first = self.link_horizon(kept..all)?;
        let apex = self.push_vertex(point)?;
        let mut from = first;
        self.face_count = kept;
        loop {
            let to = self.vertices.get(usize::from(from))?.link as u16;
            self.push_face([from, to, apex])?;
            from = to;
            if from == first {
                debug_assert!(
                    self.face_count.is_multiple_of(2),
                    "a closed surface has an even count"
                );
                return Some(());
            }
        }
    }

    /// Drops the vertices that ended up inside, renumbers the rest, and calls `each` with them in
    /// their new order.
    pub(super) fn compact(&mut self, mut each: impl FnMut(Vec3)) {
        const UNUSED: u32 = u32::MAX;
        self.vertices.iter_mut().for_each(|vertex| vertex.link = UNUSED);
        let mut count = 0;
        for index in self.faces.iter_mut().take(self.face_count).flat_map(|face| &mut face.vertices)
        {
            let Some(vertex) = self.vertices.get_mut(usize::from(*index)) else { continue };
            if vertex.link == UNUSED {
                each(Vec3::from(vertex.position.map(|part| part as f32)) * self.spacing);
                vertex.link = count;
                count += 1;
            }
            *index = vertex.link as u16;
        }
    }

    /// Links the vertices around the horizon of the `visible` faces, and returns one of them.
    fn link_horizon(&mut self, visible: core::ops::Range<usize>) -> Option<u16> {
        let edges =
            |&PolytopeFace { vertices: [a, b, c], .. }: &PolytopeFace| [[a, b], [b, c], [c, a]];
        let visible = self.faces.get(visible)?;
        let mut first = None;
        for [from, to] in visible.iter().flat_map(edges) {
            if !visible.iter().any(|face| edges(face).contains(&[to, from])) {
                self.vertices.get_mut(usize::from(from))?.link = to.into();
                first = Some(from);
            }
        }
        first
    }

    /// The exact orientation test: how far `point` lies beyond a face, times twice the face's area.
    #[inline]
    fn orientation(&self, point: [i32; 3], face: [u16; 3]) -> i128 {
        let normal = self.exact_normal(face);
        let offset = difference(point, self.position(face[0]));
        normal
            .into_iter()
            .zip(offset)
            .map(|(left, right)| i128::from(left) * i128::from(right))
            .sum()
    }

    /// A face's normal, scaled so that its squared length is within the range of `f32` and never
    /// zero.
    #[inline]
    fn rounded_normal(&self, face: [u16; 3]) -> Vec3 {
        self.exact_normal(face).map(|part| part as f32 * 1e-9).into()
    }

    #[inline]
    fn exact_normal(&self, [a, b, c]: [u16; 3]) -> [i64; 3] {
        let u = difference(self.position(b), self.position(a));
        let v = difference(self.position(c), self.position(a));
        [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
    }

    #[inline]
    fn position(&self, vertex: u16) -> [i32; 3] {
        self.vertices.get(usize::from(vertex)).map_or([0; 3], |vertex| vertex.position)
    }

    fn snap(&self, point: Vec3) -> [i32; 3] {
        (point / self.spacing).to_array().map(|part| (part as i32).clamp(-1 << 29, 1 << 29))
    }

    fn push_vertex(&mut self, position: [i32; 3]) -> Option<u16> {
        *self.vertices.get_mut(self.vertex_count)? = PolytopeVertex { position, link: 0 };
        self.vertex_count += 1;
        Some(self.vertex_count as u16 - 1)
    }

    fn push_face(&mut self, vertices: [u16; 3]) -> Option<()> {
        let normal = self.rounded_normal(vertices);
        let vertex = Vec3::from(self.position(vertices[0]).map(|part| part as f32));
        let plane_distance = normal.dot(vertex) / normal.length() * self.spacing;
        *self.faces.get_mut(self.face_count)? =
            PolytopeFace { vertices, is_visited: 0, plane_distance };
        self.face_count += 1;
        Some(())
    }
}

#[inline]
fn difference(to: [i32; 3], from: [i32; 3]) -> [i64; 3] {
    [i64::from(to[0] - from[0]), i64::from(to[1] - from[1]), i64::from(to[2] - from[2])]
}
