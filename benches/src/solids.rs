//! The same solids for Trailcast and for parry.

use fastrand::Rng;
use parry3d::{math::Vector, shape::SharedShape};
use trailcast::{Convex, Hull, HullData, Vec3};

/// A kind of solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolidKind {
    /// A sphere.
    Sphere,
    /// An upright capsule.
    Capsule,
    /// A box.
    Box,
    /// A hull of 24 points on an ellipsoid.
    Hull,
}

impl SolidKind {
    /// The kinds in the "mixed" scene: all but hulls.
    pub const MIXED: &[Self] = &[Self::Box, Self::Sphere, Self::Capsule];

    /// Every kind, with its name.
    pub const ALL: [(Self, &'static str); 4] = [
        (Self::Sphere, "sphere"),
        (Self::Capsule, "capsule"),
        (Self::Box, "box"),
        (Self::Hull, "hull"),
    ];
}

/// A solid's geometry, without a transform.
pub struct Solid {
    /// The kind of solid.
    pub kind: SolidKind,
    /// A radius is x, and a capsule's half length is y. A box or a hull has these half extents.
    pub size: Vec3,
    /// Trailcast's hull, if the solid is a hull.
    pub hull: Option<Hull<Vec<u8>>>,
    /// The same solid as parry's shape.
    pub parry_shape: SharedShape,
}

impl Solid {
    /// Makes a solid. Only a hull draws from `rng`, for its points.
    pub fn new(kind: SolidKind, size: Vec3, rng: &mut Rng) -> Self {
        let mut hull = None;
        let Vec3 { x, y, z } = size;
        let parry_shape = match kind {
            SolidKind::Sphere => SharedShape::ball(x),
            SolidKind::Capsule => SharedShape::capsule_y(y, x),
            SolidKind::Box => SharedShape::cuboid(x, y, z),
            SolidKind::Hull => {
                let points = [(); 24].map(|()| (random_direction(rng) * size).to_array());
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
        Self { kind, size, hull, parry_shape }
    }

    /// The solid as Trailcast's query shape, unrotated, at `position`.
    pub fn at(&self, position: Vec3) -> Option<Convex<'_>> {
        let half = Vec3::new(0.0, self.size.y, 0.0);
        match self.kind {
            SolidKind::Sphere => Convex::sphere(position, self.size.x),
            SolidKind::Capsule => Convex::capsule(position - half, position + half, self.size.x),
            SolidKind::Box => Convex::cuboid(position, self.size),
            SolidKind::Hull => Convex::hull(position, self.hull.as_ref()?),
        }
        .ok()
    }
}

/// A uniformly random unit vector.
pub fn random_direction(rng: &mut Rng) -> Vec3 {
    let in_cube = || Vec3::from([(); 3].map(|()| 2.0 * rng.f32() - 1.0));
    let in_ball = std::iter::repeat_with(in_cube).filter(|point| point.length() <= 1.0);
    in_ball.filter_map(Vec3::normalized).next().unwrap_or_default()
}
