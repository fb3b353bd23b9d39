//! The solid behind an infinite plane, and the part of it that lies in a box.

use super::Convex;
use crate::math::{Aabb, Vec3, clamp};

#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace {
    /// A point of the plane.
    pub(crate) origin: Vec3,
    /// The plane's unit normal, which points out of the solid.
    pub(crate) normal: Vec3,
}

impl HalfSpace {
    /// The signed distance of a point in front of the plane.
    #[inline]
    pub(crate) fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.origin)
    }

    /// The signed distance of a solid in front of the plane, and the point of the plane that is
    /// closest to it or deepest in it.
    #[inline(never)]
    pub(crate) fn closest_to(&self, solid: &Convex<'_>) -> (f32, Vec3) {
        let lowest = solid.core.support(-self.normal);
        let height = self.height_of(solid.center) + self.normal.dot(lowest);
        (height - solid.radius, solid.center + (lowest - self.normal * height))
    }

    /// Whether any of a box is behind the plane or on it.
    pub(crate) fn reaches(&self, bounds: &Aabb) -> bool {
        (0..8).any(|corner| self.height_of(bounds.corner(corner)) <= 0.0)
    }

    /// The coordinate on `axis` at which the line through `point` along that axis meets the plane.
    /// It is exact for a plane at right angles to the axis.
    pub(crate) fn crossing(&self, point: Vec3, axis: usize) -> f32 {
        let unit = Vec3::AXES[axis];
        let beside = (point - self.origin).reject_from(unit);
        self.origin.dot(unit) - self.normal.dot(beside) / self.normal.dot(unit)
    }

    /// Two triangles of the plane that reach beyond a box, for drawing. With
    /// no box they are 20 across.
    pub(crate) fn patch(&self, bounds: &Aabb) -> [[Vec3; 3]; 2] {
        let [u, v] = self.normal.orthonormal_pair();
        let axes = [u, v, Vec3::ZERO];
        let covered = if bounds.is_empty() {
            Aabb::centered(Vec3::ZERO, Vec3::splat(5.0))
        } else {
            Aabb::around((0..8).map(|corner| (bounds.corner(corner) - self.origin).dot_axes(&axes)))
        };
        let margin = 0.5 * covered.size().max_element();
        let patch = Aabb::new(covered.min - margin, covered.max + margin);
        [[0, 1, 3], [0, 3, 2]]
            .map(|corners| corners.map(|at| self.origin + patch.corner(at).combine_axes(&axes)))
    }

    /// Gives `emit` the outward-facing triangles of the solid's part within a box, which are 16 at
    /// most and form a closed surface. Its flag is set for those that lie in the plane.
    pub(crate) fn clip(&self, bounds: &Aabb, mut emit: impl FnMut([Vec3; 3], bool)) {
        const FACES: [[usize; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let is_inside = |corner: usize| self.height_of(bounds.corner(corner)) <= 0.0;
        if bounds.is_empty() {
            return;
        }
        let mut apex = None;
        for [a, b, c, d] in FACES {
            let mut outline = heapless::Vec::<Vec3, 8>::new();
            // Where the face's outline leaves the solid, and where it enters it again.
            let mut cut = [None; 2];
            for (from, to) in [(a, b), (b, c), (c, d), (d, a)] {
                outline.extend(is_inside(from).then(|| bounds.corner(from)));
                if is_inside(from) != is_inside(to) {
                    let point = self.cut_edge(bounds, from & to, from | to);
                    outline.extend([point]);
                    cut[usize::from(is_inside(to))] = Some(point);
                }
            }
            for pair in outline.windows(2).skip(1) {
                emit([outline[0], pair[0], pair[1]], false);
            }
            // The faces' cuts outline the plane's own polygon, which is a fan over them.
            if let [Some(exit), Some(entry)] = cut
                && let apex = *apex.get_or_insert(exit)
                && apex != exit
                && apex != entry
            {
                emit([apex, entry, exit], true);
            }
        }
    }

    /// Where the plane cuts the edge from a box's lower corner to its higher one. Both faces of the
    /// edge get the same bits, so the surface has no cracks.
    fn cut_edge(&self, bounds: &Aabb, low: usize, high: usize) -> Vec3 {
        let axis = (high - low) / 2;
        let start = bounds.corner(low);
        let mut point = start.to_array();
        point[axis] = clamp(self.crossing(start, axis), point[axis], bounds.max.to_array()[axis]);
        point.into()
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn a_clipped_half_space_is_closed_and_has_the_volume_that_sampling_finds() {
        let rng = &mut fastrand::Rng::with_seed(2);
        let bounds = Aabb::new([-1., -1., -1.], [1., 1., 1.]);
        let mut point = |reach: f32| Vec3::from([(); 3].map(|()| (2.0 * rng.f32() - 1.0) * reach));
        for case in 0..200 {
            let tilted = point(1.0).normalized().unwrap();
            let normal = if case < 3 { Vec3::AXES[case] } else { tilted };
            let plane = HalfSpace { origin: point(1.2), normal };
            let mut edges = Vec::new();
            let mut volume = 0.0;
            plane.clip(&bounds, |[a, b, c], is_in_plane| {
                edges.extend([[a, b], [b, c], [c, a]]);
                volume += a.dot(b.cross(c)) / 6.0;
                assert!(!is_in_plane || (b - a).cross(c - a).dot(normal) >= 0.0);
            });
            assert!(edges.len() <= 3 * 16);
            assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])));
            let inside = (0..4000).filter(|_| plane.height_of(point(1.0)) <= 0.0).count();
            assert!((volume - inside as f32 / 500.0).abs() < 0.25, "{plane:?}");
            assert_eq!(plane.reaches(&bounds), !edges.is_empty());
        }
    }
}
