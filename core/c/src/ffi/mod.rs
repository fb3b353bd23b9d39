//! The boundary with C: checked pointers, objects in the caller's memory, and failures.

pub(crate) mod batch;
mod failure;
mod object;
#[cfg(feature = "panic-handler")]
mod panic;
mod pointer;

pub(crate) use failure::{Failure, Result, invalid, require};
pub(crate) use object::{Memory, Mut, Object, Ref, Room, object_bytes};
pub(crate) use pointer::{Bool, Data, Def, Definition, In, Out};
