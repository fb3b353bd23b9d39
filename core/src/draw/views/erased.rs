//! Scenes and navmeshes with their storage types erased, so that a view's type has no storage
//! parameter and `frame!` can register it.

use crate::{memory::Storage, nav::NavMesh, scene::Scene};

/// A scene of any storage.
pub(super) trait AnyScene {
    fn get(&self) -> Scene<&[u8], &[u8]>;
}

impl<S: Storage, R: Storage> AnyScene for Scene<S, R> {
    fn get(&self) -> Scene<&[u8], &[u8]> {
        self.borrowed()
    }
}

/// A navmesh of any storage.
pub(super) trait AnyNavMesh {
    fn get(&self) -> NavMesh<&[u8], &[u8]>;
}

impl<S: Storage, R: Storage> AnyNavMesh for NavMesh<S, R> {
    fn get(&self) -> NavMesh<&[u8], &[u8]> {
        self.borrowed()
    }
}
