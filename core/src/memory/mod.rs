//! Memory that the caller hands over, and the structures that live in it.
//!
//! A long-lived type owns a [`Storage`] and a few plain descriptors: an `Extent`, a `Pool`, a
//! `List`, a `Heap`, an `Index`. Descriptors hold offsets, and are given the bytes on every call.
//! Nothing refers into the storage, so the whole can move.

mod arena;
mod envelope;
mod extent;
mod heap;
mod index;
mod list;
mod pool;
mod slice_vec;
mod sort;
mod storage;

pub use pool::Handle;
pub use storage::{Aligned, Storage, StorageMut, Usage};

pub(crate) use arena::{Arena, Mark};
pub(crate) use envelope::{Checksum, Envelope, Format, Reader};
pub(crate) use extent::{Extent, Split};
pub(crate) use heap::{Blocks, Heap};
pub(crate) use index::{Index, scramble};
pub(crate) use list::List;
pub(crate) use pool::Pool;
pub(crate) use slice_vec::SliceVec;
pub(crate) use sort::{reverse, sort_by};

/// The end of a list of indices.
pub(crate) const NONE: u32 = u32::MAX;
