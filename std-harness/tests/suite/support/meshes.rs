//! Building a mesh with options, and a fixed set of queries by which to compare two meshes.

use fastrand::Rng;
use trailcast::{Convex, Mesh, MeshData, Ray, Sweep, Triangle};

use super::{level, random};

/// Calls `work` with the `MeshData` of some triangles, which borrows temporary arrays.
pub(crate) fn with_mesh_data<T>(triangles: &[Triangle], work: impl FnOnce(MeshData<'_>) -> T) -> T {
    let level = level(triangles);
    work(MeshData::new(&level.vertices, &level.objects[0].triangles))
}

/// The results of 300 raycasts, sweeps and closest-point queries, which are the same on every call.
pub(crate) fn query_results(mesh: &Mesh<impl trailcast::Storage>) -> Vec<Option<trailcast::Hit>> {
    let rng = &mut Rng::with_seed(50);
    let query = |_| {
        let start = random::point(rng, 5.0);
        let direction = random::point(rng, 1.0);
        let capsule = Convex::capsule(start, start + random::point(rng, 0.4), 0.1).unwrap();
        let sweep = mesh.sweep(&Sweep::new(capsule, direction, 9.0).unwrap());
        [
            mesh.raycast(&Ray::new(start, direction, 9.0).unwrap()),
            sweep,
            mesh.closest_point(start, 0.7).unwrap(),
        ]
    };
    (0..300).flat_map(query).collect()
}
