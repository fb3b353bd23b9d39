//! A convex shape as a 16-DOP: how far it reaches in each of sixteen directions. Adding a point is
//! a maximum, so the order of points leaves no trace, and growing by a radius is an addition.

use wide::{f32x4, f32x8};

use crate::math::{DIRECTIONS, Vec2, lanes::reduce_min, max};

/// How far a convex shape reaches in each of the [`DIRECTIONS`], in cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Supports(pub(super) [f32; 16]);

impl Supports {
    pub(super) const EMPTY: Self = Self([f32::MIN; 16]);

    pub(super) const WHOLE_CELL: Self = {
        let mut supports = [0.0; 16];
        let mut index = 0;
        while index < 16 {
            supports[index] = 0.5 * (DIRECTIONS[index].x.abs() + DIRECTIONS[index].z.abs());
            index += 1;
        }
        Self(supports)
    };

    pub(super) fn is_empty(&self) -> bool {
        self.0[0] == f32::MIN
    }

    #[inline(always)]
    pub(super) fn add_point(&mut self, point: Vec2) {
        for (support, direction) in self.0.iter_mut().zip(DIRECTIONS) {
            *support = max(*support, direction.dot(point));
        }
    }

    /// Lengthens the shape towards +x (0) or +z (1).
    #[inline(always)]
    pub(super) fn stretch(&mut self, axis: usize, length: f32) {
        let offset =
            if axis == 0 { Vec2 { x: length, z: 0.0 } } else { Vec2 { x: 0.0, z: length } };
        for (support, direction) in self.0.iter_mut().zip(DIRECTIONS) {
            *support += max(direction.dot(offset), 0.0);
        }
    }

    /// Whether a point is inside the shape by more than rounding.
    #[inline]
    pub(super) fn contains(&self, point: Vec2) -> bool {
        let is_within = |(support, direction): (&f32, Vec2)| direction.dot(point) < support - 0.01;
        self.0.iter().zip(DIRECTIONS).fold(true, |all, pair| all & is_within(pair))
    }

    /// The shape's chords on the lines where x (0) or z (1) is constant.
    #[inline(always)]
    pub(super) fn chords(&self, axis: usize) -> Chords {
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = self.0;
        // Swapping x and z mirrors the directions about the third.
        let [lower, upper] = if axis == 0 {
            [[j, j, k, l, m, n, o, p], [b, b, c, d, e, f, g, h]]
        } else {
            [[l, l, k, j, i, h, g, f], [d, d, c, b, a, p, o, n]]
        };
        Chords {
            lower: f32x8::from_array(lower) * Chords::COSECANTS,
            upper: f32x8::from_array(upper) * Chords::COSECANTS,
        }
    }
}

/// Where the seven sides that bound a shape's chords, at each end, cross the line through zero. The
/// first is there twice, to fill eight lanes.
pub(super) struct Chords {
    lower: f32x8,
    upper: f32x8,
}

impl Chords {
    const COSECANTS: f32x8 = Self::over_sines(false);
    const COTANGENTS: f32x8 = Self::over_sines(true);

    const fn over_sines(is_cosine: bool) -> f32x8 {
        let mut lanes = [0.0; 8];
        let mut lane = 0;
        while lane < 8 {
            let Vec2 { x, z } = DIRECTIONS[if lane == 0 { 1 } else { lane }];
            lanes[lane] = if is_cosine { x } else { 1.0 } / z;
            lane += 1;
        }
        f32x8::from_array(lanes)
    }

    /// The lower and upper end of the chord on a line that crosses the shape.
    #[inline(always)]
    pub(super) fn at(&self, line: f32) -> [f32; 2] {
        let shift = Self::COTANGENTS * line;
        [-reduce_min(self.lower + shift), reduce_min(self.upper - shift)]
    }

    /// [`Self::at`] for four lines, a unit apart.
    #[inline(always)]
    pub(super) fn at_four(&self, first_line: f32) -> [f32x4; 2] {
        let shift = |line: f32| Self::COTANGENTS * (first_line + line);
        let [a, b, c, d] = [shift(0.0), shift(1.0), shift(2.0), shift(3.0)];
        let lower = [self.lower + a, self.lower + b, self.lower + c, self.lower + d];
        let upper = [self.upper - a, self.upper - b, self.upper - c, self.upper - d];
        [-least_of_each(lower), least_of_each(upper)]
    }
}

/// The minimum of each of four vectors.
#[inline(always)]
fn least_of_each([a, b, c, d]: [f32x8; 4]) -> f32x4 {
    let halved = |lanes: f32x8| {
        let [low, high]: [f32x4; 2] = bytemuck::cast(lanes);
        low.fast_min(high)
    };
    let [a, b, c, d] = f32x4::transpose([halved(a), halved(b), halved(c), halved(d)]);
    a.fast_min(b).fast_min(c.fast_min(d))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(points: &[[f32; 2]]) -> Supports {
        let mut shape = Supports::EMPTY;
        points.iter().for_each(|&[x, z]| shape.add_point(Vec2 { x, z }));
        shape
    }

    #[test]
    fn a_triangle_with_sides_in_the_directions_has_its_own_chords() {
        let shape = around(&[[0.0, 0.0], [0.5, 0.0], [0.5, -0.5]]);
        for (axis, line, expected) in [(0, 0.2, [-0.2, 0.0]), (1, -0.1, [0.1, 0.5])] {
            let chord = shape.chords(axis).at(line);
            assert!((0..2).all(|end| (chord[end] - expected[end]).abs() < 1e-5), "{chord:?}");
        }
    }
}
