//! Memory that the caller hands over.
//!
//! A constructor takes its `storage` by value and keeps it. A call that needs `scratch` borrows it.
//! Both are plain bytes, whose sizes come from a function named `storage_bytes` or `scratch_bytes`.
//! Those are `const` wherever the size doesn't depend on data.
//!
//! No type holds a reference into its storage, so one struct can own everything and still be moved.
//! On a desktop, write `Vec<u8>` for each [`Aligned`] array here.
//!
//! ```
//! use trailcast::{Aligned, Buffer, Error, Result, Scene, Vec3, prelude::*};
//!
//! const SETTINGS: BakeSettings = BakeSettings::for_agent(0.4, 1.8, 0.4);
//! const SCENE: SceneSize = SceneSize::new(1, 0, 0);
//! const NAVMESH: NavMeshSize = NavMeshSize::new(4, 4 * SETTINGS.tile_bytes(1));
//!
//! struct World {
//!     scene: Scene<Aligned<[u8; SCENE.storage_bytes()]>>,
//!     navmesh: NavMesh<Aligned<[u8; NAVMESH.storage_bytes()]>>,
//! }
//!
//! fn world() -> Result<World> {
//!     let mut scene = Scene::new(&SCENE, Aligned([0; _]))?;
//!     scene.add_shape(&Shape::new(0, Geometry::cuboid([5., 1., 5.])))?;
//!
//!     let mut navmesh = NavMesh::new(&SETTINGS.grid()?, &NAVMESH, Aligned([0; _]))?;
//!     let mut baker = Baker::new(&SETTINGS, Aligned([0; SETTINGS.scratch_bytes(1)]))?;
//!     let tiles = baker.grid().tiles_in(&scene.bounds());
//!     for coord in tiles.iter() {
//!         navmesh.add_tile(&baker.bake(coord, &scene)?)?;
//!     }
//!     navmesh.set_extent(tiles); // Or else a path may wait for tiles beyond these.
//!     navmesh.update_islands(u32::MAX)?;
//!     Ok(World { scene, navmesh })
//! }
//!
//! let mut world = world()?;
//! let mut scratch = Aligned([0; NAVMESH.search_scratch_bytes()]);
//! let mut points = [Vec3::ZERO; 8];
//! let query = PathQuery::new([-3., 1., 0.], [3., 1., 0.]);
//! assert_eq!(world.navmesh.find_path(&query, &mut scratch.0, &mut points)?.length(), 6.0);
//!
//! let second = world.scene.add_shape(&Shape::new(1, Geometry::sphere(1.0)));
//! assert_eq!(second, Err(Error::Full { buffer: Buffer::Shapes, had: 1, needed: 2 }));
//! # Ok::<(), Error>(())
//! ```
//!
//! Moving such a struct copies its arrays, so firmware keeps large ones in statics, and hands over
//! `&'static mut [u8]`.

// A long-lived type owns a `Storage` and a few plain descriptors: extents, pools, vectors,
// heaps, hash indexes and treaps. A descriptor holds only offsets, so each of its methods takes the
// storage's bytes.

mod arena;
mod content_hash;
mod envelope;
mod extent;
mod hash_index;
mod heap;
mod held;
mod layout;
mod optional_code;
mod pool;
mod section_reader;
mod slice_vec;
mod sort;
mod storage;
mod storage_vec;
mod tagged;
mod treaps;

pub use pool::Handle;
pub use storage::{Aligned, Storage, StorageMut, Usage};

pub(crate) use arena::{Arena, ArenaMark};
pub(crate) use content_hash::{ContentHash, short_hash};
pub(crate) use envelope::{Checksum, Envelope, StoredFormat, SummedEditor};
pub(crate) use extent::{Extent, SplitBorrow};
pub(crate) use hash_index::{HashIndex, hash_u64};
pub(crate) use heap::{Heap, HeapBlocks};
pub(crate) use held::{Growable, Held, SLACK, aligned, aligned_ref, with_slack};
pub(crate) use layout::{Layout, addressable_or_zero, const_clamp, const_min, size_to_allocate};
pub(crate) use optional_code::OptionalCode;
pub(crate) use pool::Pool;
pub(crate) use section_reader::SectionReader;
pub(crate) use slice_vec::SliceVec;
pub(crate) use sort::{reverse, sort_by};
pub(crate) use storage_vec::StorageVec;
pub(crate) use tagged::{SectionHeader, SectionTag, TaggedSections, TaggedWriter};
pub(crate) use treaps::Treaps;

/// The null index: the end of a linked list, or an unused entry.
pub(crate) const NONE: u32 = u32::MAX;
