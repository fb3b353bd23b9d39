//! Finds a way out of several overlaps at once, by pushing a solid out of one deepest contact after
//! another.

use crate::{
    geometry::{Convex, ConvexCore},
    math::Vec3,
    scene::Hit,
};

const MAX_PUSHES: u32 = 12;

/// Which way a contact pushes a solid whose core it cuts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::scene) enum PushRule {
    /// By the minimum translational distance (MTD).
    Mtd,
    /// Along the normal of the triangle's or the box's face.
    FaceNormal,
}

/// The outcome of one series of pushes.
pub(in crate::scene) struct Push {
    pub(in crate::scene) offset: Vec3,
    /// As `offset`, but the solid still touches the last surface that it left.
    pub(super) touching: Vec3,
    /// The penetration depth that is left at `offset`, or a negative number if the solid is free.
    depth: f32,
    /// How many pushes were tried. If only one was, `offset` is the first contact's MTD.
    pub(super) count: u32,
}

impl Push {
    pub(in crate::scene) fn is_free(&self) -> bool {
        self.depth < 0.0
    }
}

/// The shortest way out that either rule finds, or else the offset that leaves the least
/// penetration. `deepest` gives a moved solid's deepest contact, and `first` is that of `solid`
/// itself, by MTD.
pub(in crate::scene) fn shortest_push(
    solid: &Convex<'_>,
    first: &Hit,
    deepest: impl Fn(&Convex<'_>, PushRule) -> Option<Hit>,
) -> Push {
    let by_mtd = push_series(solid, first, PushRule::Mtd, &deepest);
    let crosses_a_surface = |push: &Push| {
        let core = ConvexCore::Triangle([Vec3::ZERO, push.offset, push.offset]);
        // A hull's own centre may lie outside it.
        let center = solid.bounds().center();
        deepest(&Convex { center, core, radius: 0.0 }, PushRule::Mtd).is_some()
    };
    // Deep in a floor of small tiles, each tile's MTD leads sideways into the next. In a corner, it
    // may lead out through the back of a wall.
    if by_mtd.count == 1 && (first.depth < solid.radius || !crosses_a_surface(&by_mtd)) {
        return by_mtd;
    }
    let Some(first) = deepest(solid, PushRule::FaceNormal) else { return by_mtd };
    let by_faces = push_series(solid, &first, PushRule::FaceNormal, &deepest);
    // The faces win a near tie, since the MTDs drift sideways on the way.
    let rank = |push: &Push, handicap: f32| (push.depth, push.offset.length() * handicap);
    if rank(&by_faces, 1.0) < rank(&by_mtd, 1.001)
        || (by_faces.is_free() && crosses_a_surface(&by_mtd) && !crosses_a_surface(&by_faces))
    {
        Push { count: by_mtd.count + by_faces.count, ..by_faces }
    } else {
        by_mtd
    }
}

fn push_series(
    solid: &Convex<'_>,
    &Hit { mut normal, mut depth, .. }: &Hit,
    rule: PushRule,
    deepest: &impl Fn(&Convex<'_>, PushRule) -> Option<Hit>,
) -> Push {
    let mut best = Push { offset: Vec3::ZERO, touching: Vec3::ZERO, depth, count: MAX_PUSHES };
    let mut offset = Vec3::ZERO;
    let mut touching = Vec3::ZERO;
    let mut last_normal = Vec3::ZERO;
    let mut margin =
        (solid.center.max_abs() + solid.core.max_abs() + solid.radius) * (2.0 * f32::EPSILON);
    for count in 1..=MAX_PUSHES {
        // In a sharp corner the push follows the previous surface, or the solid would bounce
        // between the two.
        let tangent = normal.reject_from(last_normal);
        let direction = if normal.dot(last_normal) < 0.0 && tangent.length_squared() > 0.01 {
            tangent / tangent.length_squared()
        } else {
            normal
        };
        if depth > 0.0 {
            touching = offset + direction * depth;
        }
        offset += direction * (depth + margin);
        // A large shape's rounding error can exceed the margin, so the margin grows while only a
        // tiny overlap is left.
        margin *= if depth <= 4.0 * margin { 4.0 } else { 1.0 };
        last_normal = normal;

        let Some(next) = deepest(&Convex { center: solid.center + offset, ..*solid }, rule) else {
            return Push { offset, touching, depth: -1.0, count };
        };
        Hit { normal, depth, .. } = next;
        if depth < best.depth {
            best = Push { offset, touching, depth, ..best };
        }
    }
    best
}
