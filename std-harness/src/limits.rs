//! Limits on the command's input. Each is far above real use, and is checked before the time or the
//! memory is spent. `docs/memory.md` lists them.

use trailcast::Limit;

/// Bytes in a level, a navmesh or a batch, and in all of a glTF's buffers together.
pub(crate) const FILE_BYTES: u64 = 1 << 32;

/// Bytes in a pipe or a device, whose length can't be known without reading it.
pub(crate) const STREAM_BYTES: u64 = 1 << 28;

/// Bytes in a config or a `.gset`.
pub(crate) const SETTINGS_BYTES: u64 = 1 << 28;

/// Triangles in a level.
pub(crate) const TRIANGLES: usize = Limit::MeshTriangles.maximum();

/// Vertices in a level.
pub(crate) const VERTICES: usize = 3 * TRIANGLES;

/// Vertices in one concave face, whose triangulation can take quadratic time.
pub(crate) const CONCAVE_FACE_VERTICES: usize = 10_000;

/// Ancestors of a glTF node.
pub(crate) const NODE_DEPTH: usize = 1000;

/// glTF nodes and instances in a scene, each counted as often as it is used.
pub(crate) const NODE_INSTANCES: usize = Limit::SceneSlots.maximum();

/// Tiles in a bake.
pub(crate) const TILES: usize = Limit::NavMeshTiles.maximum();

/// Heightfield columns in all the tiles of a bake, their borders included.
pub(crate) const COLUMNS: u64 = 1 << 32;

/// Triangles in a bake, each counted once for every tile that it affects.
pub(crate) const TRIANGLES_IN_TILES: u64 = 1 << 29;

/// Agents in a crowd.
pub(crate) const CROWD_AGENTS: usize = 1 << 20;

/// Steps of a crowd, each counted once for every agent.
pub(crate) const AGENT_STEPS: u64 = 1 << 34;
