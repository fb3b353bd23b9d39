//! Where a path crosses from one cost per unit to another: the point at which it obeys Snell's law.

use crate::math::Vec2;

/// How far along a portal the cheapest path between `ends` crosses it, as a fraction that is good
/// to so many `bits`. The portal runs from the origin to `across`, and `unit_costs` apply on the
/// way from each end.
///
/// The cost is convex along the portal, so its slope changes sign once, and bisection finds where.
#[inline(never)]
pub(crate) fn snell_fraction(
    across: Vec2,
    ends: [Vec2; 2],
    unit_costs: [f32; 2],
    bits: u32,
) -> f32 {
    let slope = |point: Vec2, end: Vec2, unit_cost: f32| {
        unit_cost * across.dot(point - end) / (point.distance(end) + 1e-3)
    };
    let mut fraction = 0.5;
    let mut step = 0.25;
    for _ in 0..bits {
        let point = across * fraction;
        let is_rising =
            slope(point, ends[0], unit_costs[0]) + slope(point, ends[1], unit_costs[1]) > 0.0;
        fraction = if is_rising { fraction - step } else { fraction + step };
        step *= 0.5;
    }
    fraction
}
