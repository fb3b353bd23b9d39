//! What a bake is given. The user's settings, triangles and volumes come in; settings in cells
//! ([`BakeConfig`]) and chunks of triangles go out.

mod clearance;
mod config;
mod footprint;
mod packed_volume;
mod rules;
mod selection;
mod settings;
mod source;
mod volume;
mod volume_faces;
mod volume_index;

pub use rules::{AreaRules, TriangleRule};
pub use selection::Selection;
pub use settings::BakeSettings;
pub use source::{Chunk, Cursor, Source, Supply, WithVolumes};
pub use volume::{Obstacle, Volume, VolumeShape};
pub use volume_index::VolumeIndex;

pub(crate) use packed_volume::PackedVolume;
pub(crate) use source::{for_each_triangle, next_volume_after, volumes_near, volumes_of};

pub(super) use clearance::Clearance;
pub(super) use config::BakeConfig;
pub(super) use footprint::clip_to_square;
pub(super) use rules::hash_of_corners;
pub(super) use volume_index::VolumeOrder;
