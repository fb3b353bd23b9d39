//! The character controller's public types: its settings, its state, and the result of a move.

use super::move_filter::FacePlane;
use crate::{
    error::{Result, require},
    geometry::{Convex, ConvexCore},
    math::{IntoVec3, MAX_COORDINATE, Rotation, Transform, UpAxis, Vec3, max},
    scene::{Hit, ShapeHandle},
};

/// A character's size, and the limits on what it can walk on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct MoverSettings {
    /// The capsule's radius.
    pub radius: f32,
    /// The capsule's height from feet to head: at least twice the radius.
    pub height: f32,
    /// The tallest step that the character climbs, from the ground at its foot to its top: PhysX's
    /// step offset.
    pub climb: f32,
    /// The slope limit, under 90. The character slides down anything steeper.
    pub max_slope_degrees: f32,
    /// How far down the character snaps to ground that falls away.
    pub snap_distance: f32,
    /// The gap that the capsule keeps from everything: PhysX's contact offset. It must be well
    /// above the rounding error of the character's coordinates.
    pub skin: f32,
    /// The axis that points up.
    pub up: UpAxis,
    /// Whether the character is carried by the shape that it stands on, when that is moved or
    /// turned between two moves. If not, the ground's motion belongs in the displacement.
    pub rides_ground: bool,
}

impl MoverSettings {
    /// Settings with a slope limit of 45°, a skin of 2.5% of the radius, and y up. The snap
    /// distance is `climb`, or half the radius if that is more, which keeps the character on a
    /// slope that it walks down.
    pub const fn for_agent(radius: f32, height: f32, climb: f32) -> Self {
        Self {
            radius,
            height,
            climb,
            max_slope_degrees: 45.0,
            snap_distance: if climb < 0.5 * radius { 0.5 * radius } else { climb },
            skin: 0.025 * radius,
            up: UpAxis::Y,
            rides_ground: false,
        }
    }

    /// The same settings for a character that [rides](Self::rides_ground) lifts and platforms.
    #[must_use]
    pub const fn riding(self) -> Self {
        Self { rides_ground: true, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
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

/// The result of [`Mover::advance`]: how far the character went, and what it collided with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Movement {
    /// The character's displacement, including any depenetration and any ride.
    pub offset: Vec3,
    /// The part of `offset` by which the ground [carried](MoverSettings::rides_ground) the
    /// character. Keep adding it during a jump, to land on the same spot of a moving platform.
    pub carried: Vec3,
    /// How the ground that carried the character turned. Apply it to the character's facing.
    pub turned: Rotation,
    /// The ground that the character stands on after the move.
    pub ground: Option<Hit>,
    /// The last wall that the character slid along or stopped at.
    pub wall: Option<Hit>,
    /// The ceiling that the character hit on the way up.
    pub ceiling: Option<Hit>,
    /// Whether the move began in an overlap that no short push could end. A wedged character
    /// doesn't fall.
    pub is_wedged: bool,
}

/// The shape that a character stands on, and where that was when it last landed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct GroundPose {
    pub(super) shape: ShapeHandle,
    pub(super) transform: Transform,
    /// The point on which the character stood, and the contact's normal.
    pub(super) contact: Vec3,
    pub(super) normal: Vec3,
}

/// The rounding error that is allowed in the cosine of a walkable slope.
const SLOPE_TOLERANCE: f32 = 1e-4;

/// A kinematic character controller. Its capsule isn't a shape in the scene, so no query hits it.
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
    pub(super) settings: MoverSettings,
    /// The least upward component of a walkable surface's normal: the cosine of the slope limit,
    /// less a tolerance.
    pub(super) min_slope_cos: f32,
    pub(super) position: Vec3,
    /// While the character is grounded: its last point of walkable ground, from which a step must
    /// be within reach.
    pub(super) foothold: Option<Vec3>,
    pub(super) ground_pose: Option<GroundPose>,
    /// The direction in which the character is sliding off a blocked shape.
    pub(super) slide_direction: Option<Vec3>,
    /// The one-way surface that the capsule is passing through.
    pub(super) passing: Option<FacePlane>,
    /// Whether the character was created or teleported since its last move, and so must look for
    /// ground first.
    pub(super) needs_ground_probe: bool,
}

impl Mover {
    /// A character with its feet at `position`.
    ///
    /// # Errors
    /// A setting is out of range, or the position isn't finite.
    pub fn new(settings: &MoverSettings, position: impl IntoVec3) -> Result<Self> {
        settings.check()?;
        // The tolerance must not make a vertical wall walkable, as moving along it would divide by
        // 0.
        let slope_cos = libm::cosf(settings.max_slope_degrees.to_radians());
        let min_slope_cos = (slope_cos - SLOPE_TOLERANCE).max(SLOPE_TOLERANCE);
        let position = position.into_vec3().checked("a mover's position")?;
        Ok(Self {
            settings: *settings,
            min_slope_cos,
            position,
            foothold: None,
            ground_pose: None,
            slide_direction: None,
            passing: None,
            needs_ground_probe: true,
        })
    }

    /// The character's settings, with its [present height](Self::try_set_height).
    pub fn settings(&self) -> &MoverSettings {
        &self.settings
    }

    /// The lowest point of the capsule. On level ground, this point rests one skin above the
    /// surface.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// The character's body, without its skin.
    pub fn capsule(&self) -> Convex<'static> {
        self.capsule_of(self.settings.height, self.settings.radius)
    }

    /// The capsule that is swept. Its skin is a little thinner overhead, so that rounding can't
    /// stop it at a ceiling that is exactly high enough.
    pub(super) fn capsule_with_skin(&self) -> Convex<'static> {
        let MoverSettings { radius, height, skin, .. } = self.settings;
        self.capsule_of(max(height - skin / 16.0, 2.0 * radius), radius + skin)
    }

    fn capsule_of(&self, height: f32, outer_radius: f32) -> Convex<'static> {
        let up = self.settings.up.vector();
        Convex {
            center: self.position + up * (0.5 * height),
            core: ConvexCore::Segment(up * (0.5 * height - self.settings.radius)),
            radius: outer_radius,
        }
    }

    /// Whether the character stood on something after its last move.
    pub fn is_grounded(&self) -> bool {
        self.foothold.is_some()
    }

    /// Puts the character at `position`, whatever is in the way.
    ///
    /// # Errors
    /// The position isn't finite.
    pub fn teleport(&mut self, position: impl IntoVec3) -> Result<()> {
        Self::new(&self.settings, position).map(|moved| *self = moved)
    }
}
