//! A character as an upright capsule: it slides along walls, climbs steps and keeps to the ground.
//!
//! A move is a push out of any overlap, a rise, a stride and a descent. Each is made of sliding
//! sweeps of the capsule with its skin, so it only ever travels along a way that was found free.

mod advance;
mod contact_planes;
mod ground_probe;
mod side_pass;

use super::{Filter, Hit, Query, Scene};
use crate::{
    error::{Result, require},
    math::{IntoVec3, MAX_COORDINATE, UpAxis, Vec3},
    memory::Storage,
};
use advance::Trip;

/// A character's size, and what it can walk on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct MoverSettings {
    /// The capsule's radius.
    pub radius: f32,
    /// From its feet to its head: at least twice the radius.
    pub height: f32,
    /// The tallest step that it climbs.
    pub climb: f32,
    /// The steepest ground that it stands on, under 90. It slides down anything steeper.
    pub max_slope_degrees: f32,
    /// How far down it follows ground that falls away.
    pub snap_distance: f32,
    /// The gap that it keeps from everything. It must be well above the rounding of its
    /// coordinates.
    pub skin: f32,
    /// The axis that points up.
    pub up: UpAxis,
}

impl MoverSettings {
    /// A character that snaps as far as it steps, stands on 45°, has a skin of 2.5% of its radius,
    /// and has y up.
    pub const fn for_agent(radius: f32, height: f32, climb: f32) -> Self {
        Self {
            radius,
            height,
            climb,
            max_slope_degrees: 45.0,
            snap_distance: climb,
            skin: 0.025 * radius,
            up: UpAxis::Y,
        }
    }

    fn check(&self) -> Result<()> {
        let within = |length: f32, least: f32| (least..=MAX_COORDINATE).contains(&length);
        require(
            within(self.radius, 1e-9) && within(self.skin, 1e-9),
            "a mover's radius and skin",
            "above zero",
        )?;
        require(
            within(self.height, 2.0 * self.radius),
            "a mover's height",
            "at least twice its radius",
        )?;
        require(
            within(self.climb, 0.0) && within(self.snap_distance, 0.0),
            "a mover's step and snap",
            "zero or more",
        )?;
        require(
            (0.0..90.0).contains(&self.max_slope_degrees),
            "a mover's slope",
            "from 0 to under 90 degrees",
        )
    }
}

/// What a move met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Movement {
    /// How far the character went, with any push out.
    pub offset: Vec3,
    /// What it stands on now.
    pub ground: Option<Hit>,
    /// The last wall that it slid along or stopped at.
    pub wall: Option<Hit>,
    /// What its head hit on the way up.
    pub ceiling: Option<Hit>,
    /// Whether it began in an overlap that no short push could end. It doesn't fall then.
    pub is_wedged: bool,
}

/// A character's capsule. It isn't a shape, and so isn't in the way of anything.
///
/// ```
/// use trailcast::{Geometry, Mover, MoverSettings, Query, Scene, SceneSize, Shape};
///
/// let size = SceneSize::new(2, 0, 0);
/// let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
/// scene.add_shape(&Shape::new(0, Geometry::cuboid([9., 1., 9.])).at([0., -1., 0.]))?;
/// scene.add_shape(&Shape::new(1, Geometry::cuboid([2., 0.3, 9.])).at([4., 0., 0.]))?;
///
/// let mut mover = Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), [0., 0., 0.])?;
/// for _frame in 0..60 {
///     mover.advance(&scene, &Query::new(), [0.05, -0.1, 0.])?;
/// }
/// assert!(mover.is_grounded() && mover.position().distance([3., 0.3, 0.].into()) < 0.02);
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Mover {
    settings: MoverSettings,
    /// The least upward part of a walkable surface's normal.
    min_upness: f32,
    position: Vec3,
    /// While it stands: the height of the last walkable surface, from which a step is measured.
    footing: Option<f32>,
    /// Whether it has yet to look for the ground where it was put.
    is_new_here: bool,
}

impl Mover {
    /// A character with its feet at `position`.
    ///
    /// # Errors
    /// A setting is out of range, or the position isn't finite.
    pub fn new(settings: &MoverSettings, position: impl IntoVec3) -> Result<Self> {
        settings.check()?;
        let min_upness = libm::cosf(settings.max_slope_degrees.to_radians()) - 1e-4;
        let position = position.into_vec3().checked("a mover's position")?;
        Ok(Self { settings: *settings, min_upness, position, footing: None, is_new_here: true })
    }

    /// Its settings. To crouch, make a new mover in the same place.
    pub fn settings(&self) -> &MoverSettings {
        &self.settings
    }

    /// The lowest point of the capsule. On level ground it rests a skin above that.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// Whether it stood on something after its last move.
    pub fn is_grounded(&self) -> bool {
        self.footing.is_some()
    }

    /// Puts it somewhere else, whatever is in the way.
    ///
    /// # Errors
    /// The position isn't finite.
    pub fn teleport(&mut self, position: impl IntoVec3) -> Result<()> {
        Self::new(&self.settings, position).map(|moved| *self = moved)
    }

    /// Moves by as much of `displacement` as the shapes that block allow. Gravity and jumps are
    /// part of it, and one that points upwards leaves the ground. Its level part is kept up on
    /// slopes.
    ///
    /// # Errors
    /// The displacement isn't finite, or leads out of the range of coordinates. Nothing has moved.
    pub fn advance(
        &mut self,
        scene: &Scene<impl Storage, impl Storage>,
        query: &Query<impl Filter>,
        displacement: impl IntoVec3,
    ) -> Result<Movement> {
        let displacement = displacement.into_vec3();
        (self.position + displacement).checked("a mover's position")?;
        let (moved, movement) =
            Trip::new(*self, scene, query.obstacles().sliding(true)).make(displacement);
        *self = moved;
        Ok(movement)
    }
}
