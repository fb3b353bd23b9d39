//! What a bake is given. The user's settings, triangles and volumes come in; settings in cells
//! ([`BakeConfig`]) and chunks of triangles go out.

mod clearance;
mod config;
mod footprint;
mod selection;
mod settings;
mod source;
mod volume;

pub use selection::Selection;
pub use settings::BakeSettings;
pub use source::{Chunk, Cursor, Source, Supply, WithVolumes};
pub use volume::{Obstacle, Volume};

pub(crate) use volume::VolumeShape;

pub(super) use clearance::Clearance;
pub(super) use config::BakeConfig;
pub(super) use footprint::clip_to_square;
