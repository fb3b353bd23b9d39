//! A convex solid in the world: a core, mostly a polytope, rounded by a radius.
//!
//! A sphere is a rounded point and a capsule a rounded segment. Tests work on the cores and add the
//! radii afterwards, so only a cylinder needs iteration over a curved surface.

use super::{ConvexCore, Hull, HullView, cylinder::Cylinder};
use crate::{
    error::{Result, require},
    math::{Aabb, IntoVec3, MAX_COORDINATE, PreparedTransform, Transform, Vec3},
    memory::Storage,
};

/// A validated sphere, capsule, cylinder, box, hull or triangle in the world: the query shape of a
/// sweep or an overlap.
///
/// ```
/// use trailcast::Convex;
///
/// let ball = Convex::sphere([0., 1.25, 0.], 0.5)?;
/// let table = Convex::cuboid([0., 0., 0.], [2., 1., 2.])?;
/// let separation = ball.separation(&table);
/// assert_eq!((separation.distance, separation.normal.y), (-0.25, 1.0));
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Convex<'a> {
    pub(crate) center: Vec3,
    pub(crate) core: ConvexCore<'a>,
    pub(crate) radius: f32,
}

/// A scale that was decomposed from a matrix is only nearly uniform.
pub(crate) const UNIFORM_SCALE_TOLERANCE: f32 = 1e-5;

/// Passes a caller's length through if it is from 0 to [`MAX_COORDINATE`].
#[inline]
pub(crate) fn checked_length(length: f32, what: &'static str) -> Result<f32> {
    require((0.0..=MAX_COORDINATE).contains(&length), what, "from 0 to 1e9").map(|()| length)
}

impl<'a> Convex<'a> {
    /// A sphere.
    ///
    /// # Errors
    /// A number isn't finite, or the radius is negative.
    #[inline]
    pub fn sphere(center: impl IntoVec3, radius: f32) -> Result<Self> {
        Self::point(center.into_vec3().checked("a sphere's centre")?).inflated(radius)
    }

    /// A capsule: all points within `radius` of the segment between two points.
    ///
    /// # Errors
    /// A number isn't finite, or the radius is negative.
    #[inline]
    pub fn capsule(from: impl IntoVec3, to: impl IntoVec3, radius: f32) -> Result<Self> {
        let from = from.into_vec3().checked("a capsule's end")?;
        let to = to.into_vec3().checked("a capsule's end")?;
        Self {
            center: (from + to) * 0.5,
            core: ConvexCore::Segment((to - from) * 0.5),
            radius: 0.0,
        }
        .inflated(radius)
    }

    /// A cylinder along y, about its centre.
    ///
    /// # Errors
    /// A number isn't finite, a length is negative, or the transform is invalid or scales x and z
    /// differently.
    pub fn cylinder(
        transform: impl Into<Transform>,
        radius: f32,
        half_length: f32,
    ) -> Result<Self> {
        let transform = transform.into();
        transform.check()?;
        let scale = transform.scale.abs();
        let is_round = (scale.z - scale.x).abs() <= UNIFORM_SCALE_TOLERANCE * scale.x;
        require(is_round, "a cylinder's scale", "the same on x and z")?;
        checked_length(radius * scale.x, "a cylinder's radius")?;
        checked_length(half_length * scale.y, "a cylinder's half length")?;
        Ok(Self::cylinder_in(&transform.prepared(), radius, half_length))
    }

    /// A box about its centre.
    ///
    /// # Errors
    /// A number isn't finite, a half extent is negative, or the transform is invalid.
    #[inline]
    pub fn cuboid(transform: impl Into<Transform>, half_extents: impl IntoVec3) -> Result<Self> {
        let transform = transform.into();
        let half_extents = half_extents.into_vec3();
        transform.check()?;
        for half_extent in (half_extents * transform.scale.abs()).to_array() {
            checked_length(half_extent, "a half extent")?;
        }
        Ok(Self::box_in(&transform.prepared(), half_extents))
    }

    /// A two-sided triangle.
    ///
    /// # Errors
    /// A corner isn't finite.
    pub fn triangle(corners: [impl IntoVec3; 3]) -> Result<Self> {
        let corners = corners.map(IntoVec3::into_vec3);
        corners.iter().try_for_each(|corner| corner.checked("a triangle's corner").map(drop))?;
        Ok(Self::triangle_from(Aabb::around(corners).center(), corners))
    }

    /// A convex hull, placed by `transform`.
    ///
    /// # Errors
    /// The transform is invalid, or takes the hull out of range.
    pub fn hull(transform: impl Into<Transform>, hull: &'a Hull<impl Storage>) -> Result<Self> {
        let transform = transform.into();
        transform.check()?;
        let solid = Self::hull_in(&transform.prepared(), hull.view());
        solid.center.checked("a hull's centre")?;
        checked_length(solid.core.max_abs(), "a hull's size").map(|_| solid)
    }

    /// The solid grown to hold all points within `skin` of its surface.
    ///
    /// # Errors
    /// The skin is negative or isn't finite.
    #[inline]
    pub fn inflated(self, skin: f32) -> Result<Self> {
        Ok(Self { radius: self.radius + checked_length(skin, "a radius or skin")?, ..self })
    }

    /// The solid's bounding box, padded by a rounding error.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let Aabb { min, max } = self.projected_bounds(&Vec3::AXES, |vector| vector);
        Aabb::new(self.center + min, self.center + max).padded()
    }

    #[inline]
    pub(crate) fn point(center: Vec3) -> Self {
        Self { center, core: ConvexCore::Point, radius: 0.0 }
    }

    #[inline]
    pub(crate) fn triangle_from(center: Vec3, vertices: [Vec3; 3]) -> Self {
        Self {
            center,
            core: ConvexCore::Triangle(vertices.map(|vertex| vertex - center)),
            radius: 0.0,
        }
    }

    #[inline]
    pub(crate) fn box_in(transform: &PreparedTransform, half_extents: Vec3) -> Self {
        let core = ConvexCore::Box {
            axes: transform.axes,
            half_extents: half_extents * transform.scale.abs(),
        };
        Self { center: transform.position, core, radius: 0.0 }
    }

    #[inline]
    pub(crate) fn cylinder_in(
        transform: &PreparedTransform,
        radius: f32,
        half_length: f32,
    ) -> Self {
        let cylinder = Cylinder {
            axes: transform.axes,
            radius: radius * transform.scale.x.abs(),
            half_length: half_length * transform.scale.y.abs(),
        };
        Self { center: transform.position, core: ConvexCore::Cylinder(cylinder), radius: 0.0 }
    }

    #[inline]
    pub(crate) fn hull_in(transform: &PreparedTransform, hull: HullView<'a>) -> Self {
        Self {
            center: transform.to_world(hull.center()),
            core: ConvexCore::Hull { hull, scaled_axes: transform.scaled_axes() },
            radius: 0.0,
        }
    }

    /// The solid's extent from its centre along each of three unit axes, padded for rounding.
    #[inline(always)]
    pub(crate) fn extents_along(&self, axes: &[Vec3; 3]) -> Aabb {
        self.projected_bounds(axes, |vector| vector.dot_axes(axes))
    }

    /// As [`Self::extents_along`]. `project` gives a vector's coordinates on `axes`, which costs
    /// nothing when those are the world's.
    #[inline(always)]
    fn projected_bounds(&self, axes: &[Vec3; 3], project: impl Fn(Vec3) -> Vec3) -> Aabb {
        let symmetric = |half_size: Vec3| Aabb::new(-half_size, half_size);
        let core = match &self.core {
            ConvexCore::Point => symmetric(Vec3::ZERO),
            ConvexCore::Segment(half) => symmetric(project(*half).abs()),
            ConvexCore::Box { axes: box_axes, half_extents } => {
                symmetric(half_extents.combine_axes(&box_axes.map(|axis| project(axis).abs())))
            }
            core => {
                let farthest = |sign: f32| axes.map(|axis| core.support(axis * sign).dot(axis));
                Aabb::new(farthest(-1.0), farthest(1.0))
            }
        };
        let margin = self.radius + (core.max_abs() + self.radius) * (8.0 * f32::EPSILON);
        Aabb::new(core.min - margin, core.max + margin)
    }
}
