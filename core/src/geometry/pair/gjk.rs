//! GJK: distance, overlap and time of impact for any two cores, from their support points (Gilbert,
//! Johnson and Keerthi, 1988; the ray cast is van den Bergen's, 2004).
//!
//! The simplex's closest point bounds the distance from above, and the support plane towards the
//! mover bounds it from below. Each iteration tightens one of the two bounds.

use super::{Contact, ConvexPair, simplex::Simplex};
use crate::math::{MAX_COORDINATE, Vec3};

/// Stops the iteration if rounding makes it cycle.
const MAX_ITERATIONS: u32 = 100;

/// No two points within the range of coordinates are so far apart.
const OUT_OF_RANGE: f32 = 40.0 * MAX_COORDINATE;

/// The largest difference between the two bounds that rounding alone can explain.
#[inline(always)]
fn rounding_error(tolerance: f32, distance: f32) -> f32 {
    0.5 * tolerance + 2.0 * f32::EPSILON * distance
}

impl ConvexPair<'_> {
    pub(super) fn gjk_overlaps(&self) -> bool {
        self.gjk_cast(Vec3::ZERO, 0.0).is_some()
    }

    /// The distance between the cores, unless they touch.
    pub(super) fn gjk_distance(&self) -> Option<Contact> {
        let contact =
            self.gjk_distance_from(&mut Simplex::new(self.support(self.start)), self.start);
        (contact.distance > 0.0).then_some(contact)
    }

    /// The distance between the cores with the mover's centre at `center`. If they touch, the
    /// distance is 0 and the point is one that they share.
    pub(super) fn gjk_distance_from(&self, simplex: &mut Simplex, center: Vec3) -> Contact {
        let tolerance = self.tolerance();
        let mut distance = 0.0;
        let mut normal = Vec3::ZERO;
        for _ in 0..MAX_ITERATIONS {
            let offset = simplex.update_closest(center);
            distance = offset.length();
            if distance <= tolerance + 1e-18 {
                distance = 0.0;
                break;
            }
            normal = offset / distance;
            let support_point = self.support(normal);
            if distance - normal.dot(center - support_point.position)
                <= rounding_error(tolerance, distance)
                || !simplex.add(support_point)
            {
                break;
            }
        }
        Contact { distance, normal, point: simplex.on_target() }
    }

    pub(super) fn gjk_cast(&self, direction: Vec3, cutoff: f32) -> Option<Contact> {
        self.gjk_cast_from(&mut Simplex::new(self.support(self.start)), direction, cutoff)
    }

    /// As [`ConvexPair::cast`], by conservative advancement: whenever the lower bound shows a gap,
    /// the mover advances to the support plane.
    pub(super) fn gjk_cast_from(
        &self,
        simplex: &mut Simplex,
        direction: Vec3,
        cutoff: f32,
    ) -> Option<Contact> {
        let tolerance = self.tolerance();
        let mut center = self.start;
        let mut travelled = 0.0;
        let mut last_normal = Vec3::ZERO;
        for _ in 0..MAX_ITERATIONS {
            let offset = simplex.update_closest(center);
            let distance = offset.length();
            if distance - self.radius <= tolerance + 1e-18 {
                // A rounded pair's normal is the direction between its cores, which may not have
                // converged yet. Cores without a radius end up touching, so they take the last
                // support plane's normal.
                if travelled > 0.0 && distance > 1e3 * tolerance {
                    return Some(Contact {
                        distance: travelled,
                        ..self.gjk_distance_from(simplex, center)
                    });
                }
                break;
            }
            let normal = offset / distance;
            let support_point = self.support(normal);
            let lower_bound = normal.dot(center - support_point.position);
            let has_progressed = distance - lower_bound
                > rounding_error(tolerance, distance - self.radius)
                && simplex.add(support_point);
            if lower_bound - self.radius > 0.5 * tolerance {
                let closing_speed = -normal.dot(direction);
                let step = (lower_bound - self.radius) / closing_speed;
                travelled += step;
                if !(closing_speed > 0.0 && travelled <= cutoff && step <= OUT_OF_RANGE) {
                    return None;
                }
                center += direction * step;
                last_normal = normal;
            } else if !has_progressed {
                break;
            }
        }
        Some(Contact { distance: travelled, normal: last_normal, point: simplex.on_target() })
    }
}
