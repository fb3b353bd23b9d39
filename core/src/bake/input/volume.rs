//! An upright volume that gives the ground inside it an area and a tag.

use core::f32::consts::FRAC_1_SQRT_2;

use super::rules::Rules;
use crate::{
    error::{Result, require},
    geometry::Area,
    math::{Aabb, IntoVec3, MAX_COORDINATE, UpAxis, Vec2, Vec3, max, min},
};

/// A box, cylinder or convex prism that gives ground an area or a tag: water, a road, a doorway.
///
/// It marks the cells whose middles are inside, after the agent's radius has been kept clear. One
/// that is thinner than a cell is widened to one, so that no door leaks. Where volumes overlap the
/// highest area wins, [`Area::BLOCKED`] above all, and apart from that the highest tag. A volume's
/// area wins over a triangle's own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Volume<'a> {
    pub(crate) form: Form<'a>,
    pub(crate) area: Option<Area>,
    pub(crate) tag: u32,
    pub(crate) is_grown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) enum Form<'a> {
    /// It holds a place in a list, so that the others keep their numbers.
    Nothing,
    Box(Aabb),
    Cylinder {
        base: Vec3,
        radius: f32,
        height: f32,
    },
    Prism {
        outline: &'a [Vec3],
        bottom: f32,
        top: f32,
    },
}

impl<'a> Volume<'a> {
    pub(crate) const NOTHING: Self =
        Self { form: Form::Nothing, area: None, tag: 0, is_grown: false };

    /// An axis-aligned box.
    pub const fn cuboid(bounds: Aabb) -> Self {
        Self { form: Form::Box(bounds), ..Self::NOTHING }
    }

    /// An upright cylinder, from the middle of its base.
    pub fn cylinder(base: impl IntoVec3, radius: f32, height: f32) -> Self {
        Self { form: Form::Cylinder { base: base.into_vec3(), radius, height }, ..Self::NOTHING }
    }

    /// A convex outline of 3 to 32 points, wound either way, between two heights. The points' own
    /// heights don't matter.
    pub const fn prism(outline: &'a [Vec3], bottom: f32, top: f32) -> Self {
        Self { form: Form::Prism { outline, bottom, top }, ..Self::NOTHING }
    }

    /// The same volume with an area. Without one, the ground keeps its own.
    #[must_use]
    pub const fn with_area(self, area: Area) -> Self {
        Self { area: Some(area), ..self }
    }

    /// The same volume with a number of the caller's, which its polygons carry.
    #[must_use]
    pub const fn with_tag(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// The same volume, made to mark all ground on which the agent would touch it: out to the
    /// agent's radius, and down to its height.
    #[must_use]
    pub const fn grown(self) -> Self {
        Self { is_grown: true, ..self }
    }

    /// Says whether a baker with this up axis would take it.
    ///
    /// # Errors
    /// It isn't finite, a size is negative, or a prism's outline isn't convex with 3 to 32 points.
    pub fn validate(&self, up: UpAxis) -> Result<()> {
        self.bounds(up)?;
        let Form::Prism { outline, .. } = self.form else { return Ok(()) };
        let size = Aabb::around(outline.iter().copied());
        // Points that are meant to be in line may be a little out of it.
        let slack = 1e-3 * size.size().max_element() + 4.0 * f32::EPSILON * size.reach();
        let faces_inwards = |sense: f32| {
            edges(plan(outline, up)).all(|[from, to]| {
                plan(outline, up).all(|point| {
                    sense * (to - from).cross(point - from) >= -slack * from.distance(to)
                })
            })
        };
        require(
            faces_inwards(1.0) || faces_inwards(-1.0),
            "a prism's outline",
            "convex; cut it into several",
        )
    }

    /// How far beyond its outline the middle of a cell that it marks may be.
    pub(super) fn margin(&self, rules: &Rules) -> f32 {
        let up = rules.grid.up();
        let cell = rules.grid.cell_size;
        let width = match self.form {
            Form::Nothing => 0.0,
            Form::Box(bounds) => {
                let size = up.to_y_up(bounds.size()).abs();
                min(size.x, size.z)
            }
            Form::Cylinder { radius, .. } => 2.0 * radius,
            Form::Prism { outline, .. } => {
                let across = |[from, to]: [Vec2; 2]| {
                    let depths =
                        plan(outline, up).map(|point| (to - from).cross(point - from).abs());
                    depths.fold(0.0, max) / from.distance(to)
                };
                edges(plan(outline, up)).map(across).fold(cell, |least, width| min(width, least))
            }
        };
        self.margin_at(width, rules)
    }

    fn margin_at(&self, width: f32, rules: &Rules) -> f32 {
        let cell = rules.grid.cell_size;
        let to_cells_edge = if rules.is_strict { FRAC_1_SQRT_2 } else { 0.5 };
        // The thousandths keep a middle that is exactly on the margin from being a matter of
        // rounding.
        let growth = if self.is_grown {
            rules.grid.agent_radius + (to_cells_edge - 1e-3) * cell
        } else {
            0.0
        };
        max(growth, 0.5 * (cell - width) + 1e-3 * cell)
    }

    /// Checks the volume's numbers, and returns a box with y up outside which it marks nothing.
    pub(super) fn reach(&self, rules: &Rules) -> Result<Option<Aabb>> {
        let Some(Aabb { min, max }) = self.bounds(rules.grid.up())? else { return Ok(None) };
        let margin = Vec3::new(1.0, 0.0, 1.0) * self.margin_at(0.0, rules);
        let depth =
            if self.is_grown { (rules.height - 1) as f32 * rules.grid.cell_height } else { 0.0 };
        Ok(Some(Aabb::new(min - Vec3 { y: depth, ..margin }, max + margin)))
    }

    fn bounds(&self, up: UpAxis) -> Result<Option<Aabb>> {
        let sound = |low: Vec3, high: Vec3| {
            let in_range =
                [low, high].iter().all(|corner| corner.all_within(Vec3::splat(MAX_COORDINATE)));
            let bounds = Aabb::new(low, high);
            require(in_range && !bounds.is_empty(), "a volume", "finite, with no negative size")
                .map(|()| Some(bounds))
        };
        match self.form {
            Form::Nothing => Ok(None),
            Form::Box(bounds) => {
                Ok(sound(bounds.min, bounds.max)?.map(|bounds| up.box_to_y_up(&bounds)))
            }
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

    /// Whether a point with y up is within a [margin](Self::margin) of it in plan.
    pub(super) fn covers(&self, point: Vec3, margin: f32, up: UpAxis) -> bool {
        let here = Vec2::default();
        let from_point = |other: Vec3| Vec2::of(up.to_y_up(other) - point);
        match self.form {
            Form::Nothing => false,
            Form::Box(bounds) => {
                let Aabb { min, max } = up.box_to_y_up(&bounds);
                Vec2::of(point.max(min).min(max) - point).distance(here) <= margin
            }
            Form::Cylinder { base, radius, .. } => {
                from_point(base).distance(here) <= radius + margin
            }
            Form::Prism { outline, .. } => {
                let mut edges = edges(outline.iter().map(|&corner| from_point(corner)));
                let mut turns = edges.clone().map(|[from, to]| from.cross(to));
                turns.clone().all(|turn| turn >= 0.0)
                    || turns.all(|turn| turn <= 0.0)
                    || (margin > 0.0
                        && edges.any(|edge| here.nearest_on(edge).distance(here) <= margin))
            }
        }
    }

    /// The work of one [`Self::covers`].
    pub(super) fn cost(&self) -> usize {
        if let Form::Prism { outline, .. } = self.form { outline.len() } else { 1 }
    }
}

fn plan(outline: &[Vec3], up: UpAxis) -> impl Iterator<Item = Vec2> + Clone {
    outline.iter().map(move |&point| Vec2::of(up.to_y_up(point)))
}

fn edges(corners: impl Iterator<Item = Vec2> + Clone) -> impl Iterator<Item = [Vec2; 2]> + Clone {
    corners.clone().zip(corners.cycle().skip(1)).map(Into::into)
}

/// Something to walk round, at the agent's radius: a [grown](Volume::grown) volume of
/// [`Area::BLOCKED`]. It blocks however low it is, and can't be stood on. As with a wall, the
/// whole radius is certain only with [`strict_clearance`](super::BakeSettings::strict_clearance).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Obstacle<'a>(Volume<'a>);

impl<'a> Obstacle<'a> {
    /// An axis-aligned box.
    pub const fn cuboid(bounds: Aabb) -> Self {
        Self(Volume::cuboid(bounds))
    }

    /// An upright cylinder, from the middle of its base.
    pub fn cylinder(base: impl IntoVec3, radius: f32, height: f32) -> Self {
        Self(Volume::cylinder(base, radius, height))
    }

    /// A convex outline between two heights, as in [`Volume::prism`]. A box that is turned is one.
    pub const fn prism(outline: &'a [Vec3], bottom: f32, top: f32) -> Self {
        Self(Volume::prism(outline, bottom, top))
    }
}

impl<'a> From<Obstacle<'a>> for Volume<'a> {
    fn from(Obstacle(volume): Obstacle<'a>) -> Self {
        volume.with_area(Area::BLOCKED).grown()
    }
}
