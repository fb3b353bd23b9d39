//! All of the command's drawing: the core's debug views come in, and pictures go out.

pub mod render;
pub(crate) mod show;
pub mod viewer;
