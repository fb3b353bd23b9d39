//! Limits on input, the command's included. Each is far above real use, and is checked before the time or the
//! memory is spent. `docs/memory.md` lists them.

use trailcast::Limit;

/// Bytes in a level, a navmesh or a batch, and in all of a glTF's buffers together.
pub const FILE_BYTES: u64 = 1 << 32;

/// Bytes in a pipe or a device, whose length can't be known without reading it.
pub const STREAM_BYTES: u64 = 1 << 28;

/// Bytes in a config, a `.gset` or a map's YAML.
pub const SETTINGS_BYTES: u64 = 1 << 28;

/// Tables in a config: its areas, volumes, links and agents together.
pub const CONFIG_TABLES: usize = Limit::NavMeshLinks.maximum();

/// Pixels in an occupancy map, or in a keep-out mask.
pub const MAP_PIXELS: u64 = 1 << 28;

/// Triangles in a level.
pub const TRIANGLES: usize = Limit::MeshTriangles.maximum();

/// Vertices in a level.
pub const VERTICES: usize = 3 * TRIANGLES;

/// Vertices in one concave face, whose triangulation can take quadratic time.
pub const CONCAVE_FACE_VERTICES: usize = 10_000;

/// Ancestors of a glTF node.
pub const NODE_DEPTH: usize = 1000;

/// glTF nodes and instances in a scene, each counted as often as it is used.
pub const NODE_INSTANCES: usize = Limit::SceneSlots.maximum();

/// Tiles in a bake.
pub const TILES: usize = Limit::NavMeshTiles.maximum();

/// Heightfield columns in all the tiles of a bake, their borders included.
pub const COLUMNS: u64 = 1 << 32;

/// Triangles in a bake, each counted once for every tile that it affects.
pub const TRIANGLES_IN_TILES: u64 = 1 << 29;

/// Polygons of an import, each counted once for every tile that its box reaches.
pub const POLYGONS_IN_TILES: u64 = 1 << 26;

/// Pixels along a side of a picture.
pub const PICTURE_SIDE: u32 = 8192;

/// Pixels in one image of an animation.
pub const ANIMATION_PIXELS: u64 = 1 << 24;

/// Elements in an SVG file, past which librsvg refuses it.
pub const SVG_ELEMENTS: usize = 1_000_000;

/// Agents in a crowd.
pub const CROWD_AGENTS: usize = 1 << 20;

/// Steps of a crowd, each counted once for every agent.
pub const AGENT_STEPS: u64 = 1 << 34;
