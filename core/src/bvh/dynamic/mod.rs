//! A scene's broad phase: an R-tree (Guttman, 1984) in the same eight-wide nodes as a mesh's BVH.
//! Insertions, removals and moves of leaf boxes come in, and nodes for the common traversal go out.
//!
//! Every leaf is at the same depth, and every node but the root has three to eight children. So the
//! depth and the number of nodes are bounded whatever the order of edits, and an edit touches one
//! path to the root.

mod bulk;
mod edit;
mod link;
mod partition;
mod repair;
mod tree;
mod validate;

pub(crate) use tree::DynamicTree;
