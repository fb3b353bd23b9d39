//! The same solids for Trailcast and for parry.

use fastrand::Rng;
use parry3d::{math::Vector, shape::SharedShape};
use trailcast::{Convex, Hull, HullData, Vec3};

/// A kind of solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A sphere.
    Sphere,
    /// An upright capsule.
    Capsule,
    /// A box.
    Box,
    /// A hull of 24 points on an ellipsoid.
    Hull,
}

impl Kind {
    /// Those that need no list of points.
    pub const MIXED: &[Self] = &[Self::Box, Self::Sphere, Self::Capsule];

    /// Each, with its name.
    pub const ALL: [(Self, &'static str); 4] = [
        (Self::Sphere, "sphere"),
        (Self::Capsule, "capsule"),
        (Self::Box, "box"),
        (Self::Hull, "hull"),
    ];
}

/// A solid with no place yet.
pub struct Solid {
    /// Its kind.
    pub kind: Kind,
    /// The radius is x, a capsule's half length y, and a box's or a hull's half extents all three.
    pub size: Vec3,
    /// Its hull, if it is one.
    pub hull: Option<Hull<Vec<u8>>>,
    /// The same for parry.
    pub theirs: SharedShape,
}

impl Solid {
    /// A solid of this size.
    pub fn new(kind: Kind, size: Vec3, random: &mut Rng) -> Self {
        let mut hull = None;
        let Vec3 { x, y, z } = size;
        let theirs = match kind {
            Kind::Sphere => SharedShape::ball(x),
            Kind::Capsule => SharedShape::capsule_y(y, x),
            Kind::Box => SharedShape::cuboid(x, y, z),
            Kind::Hull => {
                let points = [(); 24].map(|()| (direction(random) * size).to_array());
                let data = HullData::new(&points);
                hull = Some(
                    Hull::build(
                        &data,
                        vec![0; data.storage_bytes()],
                        &mut vec![0; data.scratch_bytes()],
                    )
                    .expect("a hull"),
                );
                SharedShape::convex_hull(&points.map(Vector::from_array)).expect("a hull")
            }
        };
        Self { kind, size, hull, theirs }
    }

    /// Ours, without a turn, at a position.
    pub fn at(&self, position: Vec3) -> Option<Convex<'_>> {
        let half = Vec3::new(0.0, self.size.y, 0.0);
        match self.kind {
            Kind::Sphere => Convex::sphere(position, self.size.x),
            Kind::Capsule => Convex::capsule(position - half, position + half, self.size.x),
            Kind::Box => Convex::cuboid(position, self.size),
            Kind::Hull => Convex::hull(position, self.hull.as_ref()?),
        }
        .ok()
    }
}

/// A uniform unit vector.
pub fn direction(random: &mut Rng) -> Vec3 {
    let in_cube = || Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
    let in_ball = std::iter::repeat_with(in_cube).filter(|point| point.length() <= 1.0);
    in_ball.filter_map(Vec3::normalized).next().unwrap_or_default()
}
