//! Meshes built in many ways, and questions to put to them.

use fastrand::Rng;
use trailcast::{Convex, Mesh, MeshData, Ray, Sweep, Triangle};

use super::{level, random};

pub(crate) fn with_data<T>(triangles: &[Triangle], work: impl FnOnce(MeshData<'_>) -> T) -> T {
    let level = level(triangles);
    work(MeshData::new(&level.vertices, &level.objects[0].triangles))
}

/// Rays, sweeps and closest points, the same for the same seed.
pub(crate) fn answers(mesh: &Mesh<impl trailcast::Storage>) -> Vec<Option<trailcast::Hit>> {
    let random = &mut Rng::with_seed(50);
    let ask = |_| {
        let start = random::point(random, 5.0);
        let direction = random::point(random, 1.0);
        let capsule = Convex::capsule(start, start + random::point(random, 0.4), 0.1).unwrap();
        let sweep = mesh.sweep(&Sweep::new(capsule, direction, 9.0).unwrap());
        [
            mesh.raycast(&Ray::new(start, direction, 9.0).unwrap()),
            sweep,
            mesh.closest_point(start, 0.7).unwrap(),
        ]
    };
    (0..300).flat_map(ask).collect()
}
