//! A cylinder about the origin: the one core that is curved.

use crate::math::{Vec3, clamp, inverse_or_zero, square_root};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cylinder {
    /// Unit axes. The cylinder lies along the second.
    pub(crate) axes: [Vec3; 3],
    pub(crate) radius: f32,
    pub(crate) half_length: f32,
}

impl Cylinder {
    /// The half extents of the box around it, on its own axes.
    #[inline]
    pub(crate) fn half_extents(&self) -> Vec3 {
        Vec3::new(self.radius, self.half_length, self.radius)
    }

    /// A point of a rim that lies farthest in `direction`. It isn't inlined, so that GJK's loop
    /// stays small for polytopes.
    #[inline(never)]
    pub(super) fn support(&self, direction: Vec3) -> Vec3 {
        let local = direction.dot_axes(&self.axes);
        let y = self.half_length.copysign(local.y);
        Vec3 { y, ..outwards(local) * self.radius }.combine_axes(&self.axes)
    }

    /// The closest point to `point`, and the vector from there to `point`.
    pub(super) fn closest_point(&self, point: Vec3) -> [Vec3; 2] {
        let local = point.dot_axes(&self.axes);
        let from_axis = Vec3 { y: 0.0, ..local };
        let y = clamp(local.y, -self.half_length, self.half_length);
        let is_beyond_side = from_axis.length() > self.radius;
        let closest =
            Vec3 { y, ..if is_beyond_side { outwards(local) * self.radius } else { from_axis } };
        [closest, local - closest].map(|local| local.combine_axes(&self.axes))
    }

    /// The normal of the cap or the side that `point` is farthest in front of, or least far behind.
    pub(crate) fn nearest_face(&self, point: Vec3) -> Vec3 {
        let [(cap, cap_depth), (side, side_depth)] = self.faces_at(point);
        if cap_depth <= side_depth { cap } else { side }
    }

    /// The nearer cap's normal and then the side's, each with how far `point` is behind it.
    pub(crate) fn faces_at(&self, point: Vec3) -> [(Vec3, f32); 2] {
        let local = point.dot_axes(&self.axes);
        let side = outwards(local);
        [
            (self.axes[1] * 1.0_f32.copysign(local.y), self.half_length - local.y.abs()),
            (side.combine_axes(&self.axes), self.radius - side.dot(local)),
        ]
    }

    /// The times at which a moving point is within `radius` of the axis, in the cylinder's space.
    pub(super) fn times_within(start: Vec3, velocity: Vec3, radius: f32) -> Option<[f32; 2]> {
        let [start, velocity] = [start, velocity].map(|vector| Vec3 { y: 0.0, ..vector });
        // Measuring from the closest approach avoids the discriminant's cancellation from afar.
        let inverse = inverse_or_zero(velocity.length_squared());
        let closest_time = -start.dot(velocity) * inverse;
        let half_chord_squared =
            radius * radius - (start + velocity * closest_time).length_squared();
        (half_chord_squared >= 0.0).then(|| {
            let half =
                if inverse > 0.0 { square_root(half_chord_squared * inverse) } else { f32::MAX };
            [closest_time - half, closest_time + half]
        })
    }
}

/// The unit vector from the axis towards a point, in the cylinder's space.
#[inline]
pub(super) fn outwards(local: Vec3) -> Vec3 {
    Vec3 { y: 0.0, ..local }.normalized().unwrap_or(Vec3::AXES[0])
}
