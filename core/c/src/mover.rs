//! The mover
//!
//! A character controller: an upright capsule whose position is its feet. It isn't a shape, so no
//! query hits it.

use bytemuck::cast;
use trailcast::{Mover, MoverSettings};

use crate::{
    ffi::{Bool, Def, Definition, Memory, Mut, Object, Out, Ref, Room, object_bytes},
    math::{TC_UP_Y, tc_quat, tc_up, tc_vec3, up_axis},
    query::{Callbacks, gather, tc_hit, tc_hits, tc_query},
    scene::tc_scene,
    status::{call, tc_status},
};

/// A character that walks, slides and climbs steps.
pub struct tc_mover(Mover);

impl Object for tc_mover {
    const NAME: [u8; 4] = *b"move";
}

/// A character's size, and what it can walk on.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_mover_def {
    /// Set by the default.
    pub size: u32,
    /// Of the capsule.
    pub radius: f32,
    /// At least twice the radius.
    pub height: f32,
    /// The tallest step.
    pub climb: f32,
    /// 45 by default.
    pub max_slope_degrees: f32,
    /// How far down it follows the ground.
    pub snap_distance: f32,
    /// The gap that it keeps from everything.
    pub skin: f32,
    /// y by default.
    pub up: tc_up,
    /// Whether ground that moves carries it.
    pub rides_ground: Bool,
}

impl Definition for tc_mover_def {}

/// What a move did.
#[repr(C)]
pub struct tc_movement {
    /// Where the feet are now.
    pub position: tc_vec3,
    /// How far they went.
    pub offset: tc_vec3,
    /// The part of that which the ground gave.
    pub carried: tc_vec3,
    /// How that ground turned.
    pub turned: tc_quat,
    /// What the character stands on.
    pub ground: tc_hit,
    /// The last wall that it met.
    pub wall: tc_hit,
    /// What it hit on the way up.
    pub ceiling: tc_hit,
    /// Whether it is stuck in an overlap.
    pub is_wedged: Bool,
}

/// A character of this size, with a skin and a snap distance to suit.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mover_def_default(radius: f32, height: f32, climb: f32) -> tc_mover_def {
    let MoverSettings { max_slope_degrees, snap_distance, skin, rides_ground, .. } =
        MoverSettings::for_agent(radius, height, climb);
    tc_mover_def {
        size: tc_mover_def::SIZE,
        radius,
        height,
        climb,
        max_slope_degrees,
        snap_distance,
        skin,
        up: TC_UP_Y,
        rides_ground: rides_ground.into(),
    }
}

/// The memory that a mover takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mover_bytes() -> usize {
    object_bytes::<tc_mover>(0)
}

/// Makes a character with its feet at `position`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mover_create(
    def: Def<tc_mover_def>,
    position: tc_vec3,
    memory: Memory,
    bytes: usize,
    mover: Out<Mut<tc_mover>>,
) -> tc_status {
    call(|| {
        let def = def.get()?;
        let mut settings = MoverSettings::for_agent(def.radius, def.height, def.climb);
        settings.max_slope_degrees = def.max_slope_degrees;
        settings.snap_distance = def.snap_distance;
        settings.skin = def.skin;
        settings.up = up_axis(def.up)?;
        settings.rides_ground = def.rides_ground.get();
        // SAFETY: it is the caller's length for the object's memory.
        let memory = unsafe { memory.claim(bytes) }?;
        Room::create(memory, 0, mover, |_| Ok(tc_mover(Mover::new(&settings, position)?)))
    })
}

/// Makes a mover a copy of another, for rollback.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mover_copy(mover: Mut<tc_mover>, original: Ref<tc_mover>) -> tc_status {
    call(|| mover.with_original(&original).map(|(copy, original)| copy.0 = original.0))
}

/// Moves by as much of `displacement`, gravity included, as blocking shapes allow. Unless `touched`
/// is NULL, it gets each shape that the character met, triggers too.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mover_advance(
    mover: Mut<tc_mover>,
    scene: Ref<tc_scene>,
    displacement: tc_vec3,
    query: Def<tc_query>,
    touched: Out<tc_hits>,
    movement: Out<tc_movement>,
) -> tc_status {
    call(|| {
        let tc_mover(mover) = mover.get()?;
        let scene = &scene.get()?.scene;
        let query = Callbacks::query(scene, query)?;
        let out = movement.slot()?;
        tc_vec3::from(mover.position() + displacement.checked()?).checked()?;
        let movement = match touched.is_null() {
            true => mover.advance(scene, &query, displacement)?,
            false => gather(scene, touched, |hits| {
                Ok(mover.advance_with_touches(scene, &query, displacement, hits)?)
            })?,
        };
        out.set(tc_movement {
            position: mover.position().into(),
            offset: movement.offset.into(),
            carried: movement.carried.into(),
            turned: cast(movement.turned),
            ground: tc_hit::in_scene(scene, movement.ground.as_ref()),
            wall: tc_hit::in_scene(scene, movement.wall.as_ref()),
            ceiling: tc_hit::in_scene(scene, movement.ceiling.as_ref()),
            is_wedged: movement.is_wedged.into(),
        })
    })
}

/// Puts the feet at `position`, whatever is in the way.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mover_teleport(mover: Mut<tc_mover>, position: tc_vec3) -> tc_status {
    call(|| Ok(mover.get()?.0.teleport(position)?))
}

/// Crouches, or stands up if there is room. `fits` says whether the height was changed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mover_set_height(
    mover: Mut<tc_mover>,
    scene: Ref<tc_scene>,
    height: f32,
    query: Def<tc_query>,
    fits: Out<bool>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        let query = Callbacks::query(scene, query)?;
        fits.slot()?.set(mover.get()?.0.try_set_height(scene, &query, height)?)
    })
}
