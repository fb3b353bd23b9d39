//! Shapes of [`Area::BLOCKED`], which a character doesn't step up onto, and slides off.
//!
//! A blocked shape may be another character or a crate, but it may also be a floor that only paths
//! must avoid, such as lava. So a character stands on one that it walked onto on the level, or that
//! has no lower ground beside it to slide to.

use super::move_state::Move;
use crate::{
    geometry::Area,
    math::{Vec3, clamp, min},
    memory::Storage,
    scene::{Filter, Geometry, Hit, Shape},
};

/// A blocked surface that is within this many radii of other ground is level with it.
const LIP_RADII: f32 = 0.125;

/// How far below a blocked shape the ground may be to which a character slides, in its own heights.
const MAX_DROP_HEIGHTS: f32 = 8.0;

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    /// The tallest step that the character climbs onto a hit's shape.
    pub(super) fn climb_onto(&self, hit: &Hit) -> f32 {
        let settings = &self.mover.settings;
        match self.blocked_shape(hit) {
            Some(shape) if is_round(&shape) || !self.stood_on(hit) => {
                min(settings.climb, LIP_RADII * settings.radius)
            }
            _ => settings.climb,
        }
    }

    /// If the character has landed on a blocked shape that it can leave, makes it airborne again
    /// and turns its `fall` towards the way off. `foothold` is where it stood before it landed.
    pub(super) fn slide_off_blocked_ground(&mut self, foothold: Option<Vec3>, fall: f32) {
        let Some(ground) = self.movement.ground else { return };
        let slide = self.mover.slide_direction.take();
        let Some(shape) = self.blocked_shape(&ground) else { return };
        let settings = self.mover.settings;
        let has_walked_on = foothold.is_some_and(|foothold| {
            let step = (ground.position - foothold).dot(ground.normal);
            self.stood_on(&ground) || step.abs() <= LIP_RADII * settings.radius
        });
        if has_walked_on && !is_round(&shape) {
            return;
        }
        let Some(direction) = self.way_off(&ground, &shape, slide) else { return };
        self.mover.slide_direction = Some(direction);
        self.mover.foothold = None;
        self.movement.ground = None;
        self.side_pass(direction * clamp(fall, settings.skin, 0.5 * settings.radius), None);
    }

    /// A horizontal direction that leads off a shape. That of a slide in progress is tried first,
    /// so that the character doesn't go to and fro, and then the one away from the shape's middle.
    #[inline(never)]
    fn way_off(&self, ground: &Hit, shape: &Shape, slide: Option<Vec3>) -> Option<Vec3> {
        let settings = &self.mover.settings;
        let up = self.up;
        let middle = self.scene.shape_bounds(ground.shape).ok()?.center();
        let outwards = (self.mover.position - middle).reject_from(up).normalized();
        let outwards = outwards.unwrap_or_else(|| up.perpendicular());
        let sideways = up.cross(outwards);
        let drops_off = |direction: Vec3, reach: f32| {
            let reach = self.sweep(direction * reach).map_or(reach, |wall| wall.distance);
            let fall = up * (-MAX_DROP_HEIGHTS * settings.height);
            self.sweep_from(direction * reach, fall).map_or(is_round(shape), |below| {
                let drop = (ground.position - below.position).dot(up);
                below.shape != ground.shape
                    && below.distance > 0.0
                    && drop > LIP_RADII * settings.radius
            })
        };
        let reaches = [4.0 * settings.radius, 2.0 * settings.height];
        let mut directions = slide.into_iter().chain([outwards, sideways, -sideways, -outwards]);
        directions.find(|&direction| reaches.iter().any(|&reach| drops_off(direction, reach)))
    }

    pub(super) fn blocked_shape(&self, hit: &Hit) -> Option<Shape> {
        self.scene.shape(hit.shape).ok().filter(|shape| shape.area == Area::BLOCKED)
    }

    fn stood_on(&self, hit: &Hit) -> bool {
        self.mover.ground_pose.as_ref().is_some_and(|pose| pose.shape == hit.shape)
    }
}

/// A sphere or a capsule is never a floor.
fn is_round(shape: &Shape) -> bool {
    matches!(shape.geometry, Geometry::Sphere { .. } | Geometry::Capsule { .. })
}
