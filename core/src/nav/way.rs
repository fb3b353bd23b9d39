//! What a search knows of the way into a polygon: its last corner, and what that corner can see.
//!
//! A way is not bent at each opening, as is usual. It runs straight from its last corner for as
//! long as that corner sees through the openings. So its length is nearly that of the taut path,
//! whatever the sizes of the polygons, and the search can tell which side of an obstacle is shorter.

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec2, clamp, max};

/// In the units of one tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub(super) corner: Vec2,
    /// The right and left ends of the part of the polygon's entrance that the corner sees.
    pub(super) window: [Vec2; 2],
}

/// A way in six bytes, from the entrance that it comes through. It is only rounded: the cost that a
/// node keeps is not worked out from it, and nor is the path.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PackedWay {
    /// From the entrance's right end.
    corner: [i16; 2],
    /// In 255ths of the entrance.
    window: [u8; 2],
}

impl Way {
    /// The way that starts at a point in the polygon, and so sees all of it.
    #[inline]
    pub(super) fn from_point(corner: Vec2) -> Self {
        Self { corner, window: [corner; 2] }
    }

    /// `step` is the length that the corner is rounded to.
    #[inline]
    pub(super) fn pack(&self, entrance @ [right, _]: [Vec2; 2], step: f32) -> PackedWay {
        let offset = self.corner - right;
        // A corner too far back to store is brought nearer, along the line to it.
        let offset =
            offset * (1.0 / max(step, max(offset.x.abs(), offset.z.abs()) * (1.0 / 32_767.0)));
        PackedWay {
            corner: [offset.x, offset.z]
                .map(|steps| (steps + 32_768.5) as u16 ^ 0x8000)
                .map(u16::cast_signed),
            window: self.window.map(|end| (end.fraction_along(entrance) * 255.0 + 0.5) as u8),
        }
    }

    #[inline]
    pub(super) fn unpack(packed: PackedWay, [right, left]: [Vec2; 2], step: f32) -> Self {
        let [x, z] = packed.corner.map(f32::from);
        let corner = right + Vec2 { x, z } * step;
        let window = packed.window.map(|end| right.lerp(left, f32::from(end) / 255.0));
        // A corner that is in line with its window, but for rounding, goes on from within it.
        let is_behind = (window[0] - corner).cross(window[1] - corner) > 0.0;
        if is_behind {
            Self { corner, window }
        } else {
            Self::from_point(corner.nearest_on(window))
        }
    }

    /// Goes on through one of the polygon's openings. Returns the new way, and how far it is from
    /// the old corner to the new one.
    ///
    /// If only a part of the opening is seen, the way turns a corner if `target` lies that way.
    #[inline]
    pub(super) fn through(&self, opening: [Vec2; 2], target: Option<Vec2>) -> (Self, f32) {
        let (corner, [right, left]) = (self.corner, self.window);
        // Each is negative for a point that is hidden on its side.
        let inside_right = |point: Vec2| (right - corner).cross(point - corner);
        let inside_left = |point: Vec2| (point - corner).cross(left - corner);
        let ([near_right, far_right], [far_left, near_left]) =
            (opening.map(inside_right), opening.map(inside_left));
        let lean = target.map_or([0.0; 2], |target| [inside_right(target), inside_left(target)]);
        let turn_at = |post: Vec2| (Self { corner: post, window: opening }, corner.distance(post));
        if near_right < 0.0 && (far_right <= 0.0 || (lean[0] < 0.0 && lean[0] < lean[1])) {
            return turn_at(right);
        }
        if near_left < 0.0 && (far_left <= 0.0 || (lean[1] < 0.0 && lean[1] <= lean[0])) {
            return turn_at(left);
        }
        let clip = |near: Vec2, far: Vec2, near_side: f32, far_side: f32| {
            if near_side < 0.0 { near.lerp(far, near_side / (near_side - far_side)) } else { near }
        };
        let window = [
            clip(opening[0], opening[1], near_right, far_right),
            clip(opening[1], opening[0], near_left, far_left),
        ];
        (Self { corner, window }, 0.0)
    }

    /// The point of the window that is best for going on to `target`, or with none, the nearest.
    #[inline]
    pub(super) fn entry(&self, target: Option<Vec2>) -> Vec2 {
        let [start, end] = self.window;
        let Some(target) = target else { return self.corner.nearest_on(self.window) };
        let along = |point: Vec2| (point - start).dot(end - start);
        // Taking no account of the side mirrors a target that is behind the window.
        let away = |point: Vec2| (end - start).cross(point - start).abs();
        let (near, far) = (away(self.corner), away(target) + 1.0);
        let meets_at =
            (along(self.corner) * far + along(target) * near) / ((near + far) * along(end));
        start.lerp(end, clamp(meets_at, 0.0, 1.0))
    }

    /// The cost from the corner to the window at one rate, and on to `target` at another.
    #[inline]
    pub(super) fn cost_to(&self, target: Option<Vec2>, [rate, rate_after]: [f32; 2]) -> f32 {
        let entry = self.entry(target);
        rate * self.corner.distance(entry)
            + target.map_or(0.0, |target| rate_after * entry.distance(target))
    }
}
