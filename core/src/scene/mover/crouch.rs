//! Changing a character's height.

use super::{Mover, MoverSettings, move_state::Move};
use crate::{
    error::Result,
    memory::Storage,
    scene::{Filter, Query, Scene},
};

impl Mover {
    /// Crouches or stands up: changes the character's height if there is room, and returns whether
    /// there was. The feet stay where they are. There is always room to get shorter.
    ///
    /// # Errors
    /// The height is under twice the radius, or isn't finite.
    pub fn try_set_height(
        &mut self,
        scene: &Scene<impl Storage, impl Storage>,
        query: &Query<impl Filter>,
        height: f32,
    ) -> Result<bool> {
        let settings = MoverSettings { height, ..self.settings };
        settings.check()?;
        let growth = height - self.settings.height;
        let has_room = growth <= 0.0
            || Move::new(self, scene, query, None).sweep(settings.up.vector() * growth).is_none();
        if has_room {
            self.settings = settings;
        }
        Ok(has_room)
    }
}
