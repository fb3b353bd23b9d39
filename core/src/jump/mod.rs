//! Generated links: drops from ledges, and jumps over gaps and fences.
//!
//! A navmesh and the level's triangles come in. Out go one-way [links](crate::Link), a tile at a
//! time, along each of which the agent's capsule has been swept.
//!
//! ```
//! use trailcast::{LinkGenerator, LinkKind, prelude::*};
//!
//! // A balcony, three metres over a yard.
//! let floor = |y: f32, side: f32| Triangle::new([[0., y, 0.], [0., y, side], [side, y, 0.]]);
//! let level = [floor(3.0, 5.0), floor(0.0, 20.0)];
//! let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
//! settings.max_drop = 4.0;
//!
//! // `TileSet::bake` and a `Streamer` would do all of this by themselves.
//! let mut baker = Baker::new(&settings, vec![0; settings.scratch_bytes(2)])?;
//! let size = NavMeshSize::new(1, settings.tile_bytes(2)).with_links(16);
//! let mut navmesh = NavMesh::new(baker.grid(), &size, vec![0; size.storage_bytes()])?;
//! let tile = TileCoord::new(0, 0);
//! navmesh.add_tile(&baker.bake(tile, &level[..])?)?;
//!
//! let mut generator = LinkGenerator::new(&settings, vec![0; LinkGenerator::scratch_bytes(16)])?;
//! navmesh.set_generated_links(&generator.generate(tile, &navmesh, &level[..])?)?;
//! assert!(navmesh.links().next().is_some_and(|link| link.kind() == LinkKind::Drop));
//! # Ok::<(), trailcast::Error>(())
//! ```
#![deny(clippy::indexing_slicing)]

// `job` walks a tile's wall edges. Each `probe` from one finds ground to land on, `pruning` drops
// the candidates that aren't worth a link, and a `survey` of the triangles proves the rest, with a
// `floor_profile` at each end and a `ladder` of the heights at which the capsule can cross.

mod config;
mod floor_profile;
mod generator;
mod job;
mod ladder;
mod probe;
mod pruning;
mod survey;
mod tile_links;
mod whole_level;

pub use generator::{LinkGenerator, LinkStep};
pub use tile_links::GeneratedLinks;

pub(crate) use job::LinkJob;
