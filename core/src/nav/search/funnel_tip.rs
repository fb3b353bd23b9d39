//! What a search knows of the way into a polygon: its last corner, and what that corner can see.
//!
//! A way is not bent at each opening, as is usual. It carries the tip of a funnel: its last corner,
//! and the next vertex on each side that it would have to turn at. So its length is nearly that of
//! the taut path, whatever the sizes of the polygons, and the search can tell which side of an
//! obstacle is the shorter.

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec2, clamp, max, nearest_integer};

/// In the units of one tile. Pairs are right and then left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    corner: Vec2,
    /// The corner sees between them. Each is an end of the entrance, or of an opening before it.
    posts: [Vec2; 2],
    entrance: [Vec2; 2],
}

/// A way in eight bytes, given its entrance. The rounding only affects which route is chosen.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PackedWay {
    /// From the entrance's right end.
    corner: [i16; 2],
    /// For each post, in 255ths: where its shadow ends on the entrance, and how far it is from the
    /// corner to there.
    posts: [[u8; 2]; 2],
}

impl Way {
    /// The way that starts at a point in the polygon, and so sees all of it.
    #[inline(always)]
    pub(super) fn from_point(corner: Vec2) -> Self {
        Self { corner, posts: [corner; 2], entrance: [corner; 2] }
    }

    /// `step` is the length that the corner is rounded to.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn pack(&self, [right, left]: [Vec2; 2], step: f32) -> PackedWay {
        let offset = self.corner - right;
        let across = left - right;
        let in_255ths = |fraction: f32| nearest_integer(clamp(fraction, 0.0, 1.0) * 255.0) as u8;
        let pack_post = |post: Vec2, end: Vec2, at_end: u8| {
            let sight = post - self.corner;
            if post == end || post == self.corner {
                [at_end, 255]
            } else {
                let toward = sight.cross(across);
                [in_255ths(sight.cross(offset) / toward), in_255ths(toward / across.cross(offset))]
            }
        };
        // A corner too far back to store is brought nearer, along the line to it.
        let steps =
            offset * (1.0 / max(step, max(offset.x.abs(), offset.z.abs()) * (1.0 / 32_767.0)));
        PackedWay {
            corner: [nearest_integer(steps.x) as i16, nearest_integer(steps.z) as i16],
            posts: [pack_post(self.posts[0], right, 0), pack_post(self.posts[1], left, 255)],
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn unpack(
        packed: PackedWay,
        entrance @ [right, left]: [Vec2; 2],
        step: f32,
    ) -> Self {
        let [x, z] = packed.corner.map(f32::from);
        let corner = right + Vec2 { x, z } * step;
        let fraction = |part: u8| f32::from(part) * (1.0 / 255.0);
        // A corner that is in line with its entrance, but for rounding, goes on from within it.
        if (right - corner).cross(left - corner) <= 0.0 {
            return Self::from_point(corner.nearest_on(entrance));
        }
        let post = |[along, depth]: [u8; 2]| {
            right.lerp(left, fraction(along)).lerp(corner, fraction(255 - depth.max(1)))
        };
        Self { corner, posts: [post(packed.posts[0]), post(packed.posts[1])], entrance }
    }

    /// Negative if a point is hidden by the right post.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn inside_right(&self, point: Vec2) -> f32 {
        (self.posts[0] - self.corner).cross(point - self.corner)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn inside_left(&self, point: Vec2) -> f32 {
        (point - self.corner).cross(self.posts[1] - self.corner)
    }

    /// Turns at a post. Returns the way from there, and how far that is.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn turned_at(&self, post: Vec2) -> (Self, f32) {
        let is_in_polygon = self.entrance.contains(&post);
        let way = if is_in_polygon {
            Self::from_point(post)
        } else {
            Self { corner: post, posts: self.entrance, ..*self }
        };
        (way, self.corner.distance(post))
    }

    /// A side's post, moved on along its line of sight until it sees a point that it hides. A way
    /// round two vertices is then a little longer than the true one, and never shorter.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn post_for(&self, side: usize, point: Vec2) -> Vec2 {
        let ([post, end], sign) = if side == 0 {
            ([self.posts[0], self.entrance[0]], 1.0)
        } else {
            ([self.posts[1], self.entrance[1]], -1.0)
        };
        let sight = post - self.corner;
        let back = end - point;
        let behind = (end - post).cross(point - post) * sign;
        let closing = sight.cross(back) * sign;
        if behind < 0.0 && closing > 0.0 { post + sight * (-behind / closing) } else { post }
    }

    /// Goes on through one of the polygon's openings. Returns the new way, and how far it is from
    /// the old corner to the new one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn through(&self, opening @ [right, left]: [Vec2; 2]) -> (Self, f32) {
        let mut way = *self;
        let mut length = 0.0;
        // At most, it turns at a post and then at an end of the entrance.
        for _ in 0..2 {
            let hides = [way.inside_right(right) < 0.0, way.inside_left(left) < 0.0];
            let post = if way.inside_right(left) < 0.0 {
                way.posts[0]
            } else if way.inside_left(right) < 0.0 {
                way.posts[1]
            } else {
                let posts = [
                    if hides[0] { way.post_for(0, right) } else { right },
                    if hides[1] { way.post_for(1, left) } else { left },
                ];
                return (Self { corner: way.corner, posts, entrance: opening }, length);
            };
            let (turned, stretch) = way.turned_at(post);
            (way, length) = (turned, length + stretch);
        }
        (Self { corner: way.corner, posts: opening, entrance: opening }, length)
    }

    /// The point of the entrance that is best for going on to `target` at the second rate, or with
    /// no target the nearest; and how far it is from the corner.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn entry(&self, target: Option<Vec2>, rates: [f32; 2]) -> (Vec2, f32) {
        let point = best_point(self.corner, self.entrance, target, rates);
        let post = match (self.inside_right(point) < 0.0, self.inside_left(point) < 0.0) {
            (true, _) => self.posts[0],
            (_, true) => self.posts[1],
            _ => return (point, self.corner.distance(point)),
        };
        let point = best_point(post, self.entrance, target, rates);
        (point, self.corner.distance(post) + post.distance(point))
    }

    /// The cost from the corner to the entrance at one rate, and on to `target` at another.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn cost_to(
        &self,
        target: Option<Vec2>,
        rates @ [rate, rate_after]: [f32; 2],
    ) -> f32 {
        let (entry, length) = self.entry(target, rates);
        rate * length + target.map_or(0.0, |target| rate_after * entry.distance(target))
    }
}

/// The point of an opening that makes the way from `from` through it to `target` cheapest. With two
/// rates that is Snell's law, here for small angles.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn best_point(
    from: Vec2,
    opening @ [start, end]: [Vec2; 2],
    target: Option<Vec2>,
    rates: [f32; 2],
) -> Vec2 {
    let Some(target) = target else { return from.nearest_on(opening) };
    let along = |point: Vec2| (point - start).dot(end - start);
    // Taking no account of the side mirrors a target that is behind the opening.
    let away = |point: Vec2| (end - start).cross(point - start).abs();
    let near = away(from) * rates[1];
    let far = (away(target) + 1.0) * rates[0];
    start.lerp(
        end,
        clamp((along(from) * far + along(target) * near) / ((near + far) * along(end)), 0.0, 1.0),
    )
}
