//! A convex solid in its place: a sharp core, rounded by a radius.
//!
//! A sphere is a rounded point and a capsule a rounded segment. Tests work on the cores and add the
//! radii afterwards, so nothing ever iterates over a curved surface.

use super::{Core, Hull, HullView};
use crate::{
    error::{Result, require},
    math::{Aabb, Frame, IntoVec3, MAX_COORDINATE, Transform, Vec3},
    memory::Storage,
};

/// A sphere, capsule, box, hull or triangle, placed and known to be sound: what is swept or
/// overlapped.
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
    pub(crate) core: Core<'a>,
    pub(crate) radius: f32,
}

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

    /// All within `radius` of the segment between two points.
    ///
    /// # Errors
    /// A number isn't finite, or the radius is negative.
    #[inline]
    pub fn capsule(from: impl IntoVec3, to: impl IntoVec3, radius: f32) -> Result<Self> {
        let from = from.into_vec3().checked("a capsule's end")?;
        let to = to.into_vec3().checked("a capsule's end")?;
        Self { center: (from + to) * 0.5, core: Core::Segment((to - from) * 0.5), radius: 0.0 }
            .inflated(radius)
    }

    /// A box about its centre.
    ///
    /// # Errors
    /// A number isn't finite, a half extent is negative, or the transform is unsound.
    #[inline]
    pub fn cuboid(transform: impl Into<Transform>, half_extents: impl IntoVec3) -> Result<Self> {
        let transform = transform.into();
        let half_extents = half_extents.into_vec3();
        transform.check()?;
        for half_extent in (half_extents * transform.scale.abs()).to_array() {
            checked_length(half_extent, "a half extent")?;
        }
        Ok(Self::box_in(&transform.frame(), half_extents))
    }

    /// A triangle, with both its sides.
    ///
    /// # Errors
    /// A corner isn't finite.
    pub fn triangle(corners: [impl IntoVec3; 3]) -> Result<Self> {
        let corners = corners.map(IntoVec3::into_vec3);
        corners.iter().try_for_each(|corner| corner.checked("a triangle's corner").map(drop))?;
        Ok(Self::triangle_from(Aabb::around(corners).center(), corners))
    }

    /// A hull.
    ///
    /// # Errors
    /// The transform is unsound, or takes the hull out of range.
    pub fn hull(transform: impl Into<Transform>, hull: &'a Hull<impl Storage>) -> Result<Self> {
        let transform = transform.into();
        transform.check()?;
        let placed = Self::hull_in(&transform.frame(), hull.view());
        placed.center.checked("a hull's centre")?;
        checked_length(placed.core.reach(), "a hull's size").map(|_| placed)
    }

    /// All within `skin` of this solid.
    ///
    /// # Errors
    /// The skin is negative or isn't finite.
    #[inline]
    pub fn inflated(self, skin: f32) -> Result<Self> {
        Ok(Self { radius: self.radius + checked_length(skin, "a radius or skin")?, ..self })
    }

    /// The same solid somewhere else.
    ///
    /// # Errors
    /// The offset isn't finite, or takes it out of range.
    pub fn moved_by(self, offset: impl IntoVec3) -> Result<Self> {
        Ok(Self { center: (self.center + offset.into_vec3()).checked("a solid's centre")?, ..self })
    }

    /// Its centre. For a hull or a triangle, that of its box.
    pub fn center(&self) -> Vec3 {
        self.center
    }

    /// A box around it, a rounding error larger than the smallest.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let Aabb { min, max } = self.span_by(&Vec3::AXES, |vector| vector);
        Aabb::new(self.center + min, self.center + max).padded()
    }

    #[inline]
    pub(crate) fn point(center: Vec3) -> Self {
        Self { center, core: Core::Point, radius: 0.0 }
    }

    #[inline]
    pub(crate) fn triangle_from(center: Vec3, corners: [Vec3; 3]) -> Self {
        Self { center, core: Core::Triangle(corners.map(|corner| corner - center)), radius: 0.0 }
    }

    #[inline]
    pub(crate) fn box_in(frame: &Frame, half_extents: Vec3) -> Self {
        let core = Core::Box { axes: frame.axes, half_extents: half_extents * frame.scale.abs() };
        Self { center: frame.position, core, radius: 0.0 }
    }

    #[inline]
    pub(crate) fn hull_in(frame: &Frame, hull: HullView<'a>) -> Self {
        Self {
            center: frame.to_world(hull.center()),
            core: Core::Hull { hull, steps: frame.steps() },
            radius: 0.0,
        }
    }

    /// How far it reaches from its centre along each of three unit axes, rounding included.
    #[inline(always)]
    pub(crate) fn span(&self, axes: &[Vec3; 3]) -> Aabb {
        self.span_by(axes, |vector| vector.onto(axes))
    }

    /// `project` gives a vector's parts along the axes, which for the world's own takes no work.
    #[inline(always)]
    fn span_by(&self, axes: &[Vec3; 3], project: impl Fn(Vec3) -> Vec3) -> Aabb {
        let either_way = |reach: Vec3| Aabb::new(-reach, reach);
        let core = match &self.core {
            Core::Point => either_way(Vec3::ZERO),
            Core::Segment(half) => either_way(project(*half).abs()),
            Core::Box { axes: own, half_extents } => {
                either_way(half_extents.along(&own.map(|axis| project(axis).abs())))
            }
            core => {
                let farthest = |sign: f32| axes.map(|axis| core.support(axis * sign).dot(axis));
                Aabb::new(farthest(-1.0), farthest(1.0))
            }
        };
        let margin = self.radius + (core.reach() + self.radius) * (8.0 * f32::EPSILON);
        Aabb::new(core.min - margin, core.max + margin)
    }
}
