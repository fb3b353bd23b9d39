//! Any two cores, known only by their farthest corners (Gilbert, Johnson and Keerthi, 1988; the
//! moving form is van den Bergen's, 2004).
//!
//! The simplex's nearest point bounds the distance from above, and the plane through the farthest
//! corner towards the mover bounds it from below. Each round tightens one of the two.

use super::{
    Contact, Pair,
    simplex::{Corner, Simplex},
};
use crate::math::{MAX_COORDINATE, Vec3};

/// It ends a cycle from rounding.
const MAX_ROUNDS: u32 = 100;

/// No two points within the range of coordinates are so far apart.
const OUT_OF_RANGE: f32 = 40.0 * MAX_COORDINATE;

/// The most by which rounding alone can part the two bounds.
#[inline(always)]
fn noise(tolerance: f32, distance: f32) -> f32 {
    0.5 * tolerance + 2.0 * f32::EPSILON * distance
}

impl Pair<'_> {
    pub(super) fn search_for_overlap(&self) -> bool {
        self.search_along(Vec3::ZERO, 0.0).is_some()
    }

    /// The shortest way between the cores, unless they touch.
    pub(super) fn search_for_gap(&self) -> Option<Contact> {
        let contact = self.converge(&mut Simplex::new(self.support(self.start)), self.start);
        (contact.distance > 0.0).then_some(contact)
    }

    /// The shortest way between the cores with the mover at `place`. If they touch, the distance is
    /// 0 and the point is one that they share.
    pub(super) fn converge(&self, simplex: &mut Simplex, place: Vec3) -> Contact {
        let tolerance = self.tolerance();
        let mut distance = 0.0;
        let mut normal = Vec3::ZERO;
        for _ in 0..MAX_ROUNDS {
            let offset = simplex.settle(place);
            distance = offset.length();
            if distance <= tolerance + 1e-18 {
                distance = 0.0;
                break;
            }
            normal = offset / distance;
            let corner = self.support(normal);
            if distance - normal.dot(place - corner.at) <= noise(tolerance, distance)
                || !simplex.add(corner)
            {
                break;
            }
        }
        Contact { distance, normal, point: simplex.on_target() }
    }

    /// As [`Pair::cast`]. Whenever the lower bound shows a gap, the mover goes up to that plane.
    pub(super) fn search_along(&self, direction: Vec3, limit: f32) -> Option<Contact> {
        let tolerance = self.tolerance();
        let mut place = self.start;
        let mut travelled = 0.0;
        let mut last_plane = Vec3::ZERO;
        let mut simplex = Simplex::new(self.support(place));
        for _ in 0..MAX_ROUNDS {
            let offset = simplex.settle(place);
            let distance = offset.length();
            if distance - self.radius <= tolerance + 1e-18 {
                // A rounded pair's normal is the way between its cores, which may not have settled
                // yet. Sharp cores end with no way between them, and the last plane gives theirs.
                if travelled > 0.0 && distance > 1e3 * tolerance {
                    return Some(Contact {
                        distance: travelled,
                        ..self.converge(&mut simplex, place)
                    });
                }
                break;
            }
            let normal = offset / distance;
            let corner = self.support(normal);
            let clearance = normal.dot(place - corner.at);
            let is_nearer = distance - clearance > noise(tolerance, distance - self.radius)
                && simplex.add(corner);
            if clearance - self.radius > 0.5 * tolerance {
                let approach = -normal.dot(direction);
                let step = (clearance - self.radius) / approach;
                travelled += step;
                if !(approach > 0.0 && travelled <= limit && step <= OUT_OF_RANGE) {
                    return None;
                }
                (place, last_plane) = (place + direction * step, normal);
            } else if !is_nearer {
                break;
            }
        }
        Some(Contact { distance: travelled, normal: last_plane, point: simplex.on_target() })
    }
}
