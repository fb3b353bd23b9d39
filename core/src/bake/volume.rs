//! An upright volume that gives the ground inside it an area and a tag.

use crate::{
    error::{Result, require},
    geometry::Area,
    math::{Aabb, MAX_COORDINATE, UpAxis, Vec3},
};

/// A box, cylinder or convex prism that marks ground: water, a road, a doorway.
///
/// It marks the cells whose middles are inside, after the agent's radius has been kept clear.
/// Where volumes overlap the highest area wins, [`Area::BLOCKED`] above all, and then the highest
/// tag. Any volume wins over a triangle's own area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume<'a> {
    form: Form<'a>,
    pub(super) area: Area,
    pub(super) tag: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form<'a> {
    Box(Aabb),
    Cylinder { base: Vec3, radius: f32, height: f32 },
    Prism { outline: &'a [Vec3], bottom: f32, top: f32 },
}

impl<'a> Volume<'a> {
    /// An axis-aligned box.
    pub const fn cuboid(bounds: Aabb, area: Area) -> Self {
        Self { form: Form::Box(bounds), area, tag: 0 }
    }

    /// An upright cylinder, from the middle of its base.
    pub const fn cylinder(base: Vec3, radius: f32, height: f32, area: Area) -> Self {
        Self { form: Form::Cylinder { base, radius, height }, area, tag: 0 }
    }

    /// A convex outline of 3 to 32 points, wound either way, between two heights. The points' own
    /// heights don't matter.
    pub const fn prism(outline: &'a [Vec3], bottom: f32, top: f32, area: Area) -> Self {
        Self { form: Form::Prism { outline, bottom, top }, area, tag: 0 }
    }

    /// The same volume with a number of the caller's, which its polygons carry.
    #[must_use]
    pub const fn with_tag(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// Checks the volume, and returns its box with y up.
    pub(super) fn bounds(&self, up: UpAxis) -> Result<Aabb> {
        let sound = |low: Vec3, high: Vec3| {
            let in_range =
                [low, high].iter().all(|corner| corner.all_within(Vec3::splat(MAX_COORDINATE)));
            let bounds = Aabb::new(low, high);
            require(in_range && !bounds.is_empty(), "a volume", "finite, with no negative size")
                .map(|()| bounds)
        };
        match self.form {
            Form::Box(bounds) => Ok(up.box_to_y_up(&sound(bounds.min, bounds.max)?)),
            Form::Cylinder { base, radius, height } => {
                let base = up.to_y_up(base);
                sound(
                    base - Vec3::new(radius, 0.0, radius),
                    base + Vec3::new(radius, height, radius),
                )
            }
            Form::Prism { outline, bottom, top } => {
                let usable = (3..=32).contains(&outline.len())
                    && outline.iter().all(|point| point.is_finite());
                require(usable, "a prism's outline", "3 to 32 finite points")?;
                let plan = Aabb::around(outline.iter().map(|&point| up.to_y_up(point)));
                sound(Vec3 { y: bottom, ..plan.min }, Vec3 { y: top, ..plan.max })
            }
        }
    }

    /// Whether a point with y up, which is within [`Self::bounds`] in plan, is inside in plan.
    pub(super) fn covers(&self, point: Vec3, up: UpAxis) -> bool {
        let from_point = |other: Vec3| Vec3 { y: 0.0, ..up.to_y_up(other) - point };
        match self.form {
            Form::Box(_) => true,
            Form::Cylinder { base, radius, .. } => from_point(base).length() <= radius,
            Form::Prism { outline, .. } => {
                let edges = outline.iter().zip(outline.iter().cycle().skip(1));
                let mut turns = edges.map(|(&from, &to)| from_point(from).cross(from_point(to)).y);
                turns.clone().all(|turn| turn >= 0.0) || turns.all(|turn| turn <= 0.0)
            }
        }
    }

    /// The work of one [`Self::covers`].
    pub(super) fn cost(&self) -> usize {
        if let Form::Prism { outline, .. } = self.form { outline.len() } else { 1 }
    }
}
