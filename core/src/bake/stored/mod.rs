//! What a tile set stores of its bake: the settings, the volumes and the rules. With those and the
//! level's bare triangles, any tile can be baked again just as it was.

mod data;
mod settings;
mod source;
mod volumes;
mod whole_level;

pub use data::TileSetData;
pub use source::TileSetSource;

pub(crate) use settings::StoredSettings;
pub(crate) use volumes::VolumeList;
pub(crate) use whole_level::bake_tiles;
