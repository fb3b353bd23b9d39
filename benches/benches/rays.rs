//! Times raycasts and BVH builds on one mesh, beside parry3d, Embree and PhysX.

use std::hint::black_box;

use parry3d::query::RayCast;
use trailcast::{Mesh, MeshData, Ray, Vec3};
#[cfg(feature = "embree")]
use trailcast_benches::peers::embree;
#[cfg(feature = "physx-calls")]
use trailcast_benches::peers::physx;
use trailcast_benches::{Agreement, Bench, CacheAligned, OURS, levels, peers::parry, random_rays};
use trailcast_harness::level::Level;

const RAY_COUNT: usize = 50_000;
const RANGE: f32 = 1e4;

fn main() {
    let mut bench = Bench::default();
    for (name, level) in levels() {
        time_raycasts(&mut bench, name, &level);
        time_builds(&mut bench, name, &level);
    }
}

/// The times include making each library's ray from two vectors, and the closest hit's normal and
/// triangle index.
fn time_raycasts(bench: &mut Bench, name: &str, level: &Level) {
    let vertices = &level.vertices;
    let indices = &level.indices().collect::<Vec<_>>();
    let data = MeshData::new(vertices, indices);
    let rays = random_rays(level, RAY_COUNT);
    let [ours, compact] = [data, data.compact(true)].map(|data| CacheAligned::mesh(&data));
    for (benchmark, mesh) in [("bytes a triangle", &ours), ("bytes a triangle, compact", &compact)]
    {
        bench.record(benchmark, name, OURS, mesh.as_bytes().len() as f64 / indices.len() as f64);
    }
    let closest = |mesh: &Mesh<CacheAligned>, &[origin, direction]: &[Vec3; 2]| {
        Some(black_box(&mesh.raycast(&Ray::new(origin, direction, RANGE).ok()?)).as_ref()?.distance)
    };
    let parry = parry::mesh(vertices, indices);
    #[cfg(feature = "embree")]
    let [embree, robust] =
        [false, true].map(|robust| embree::EmbreeMesh::new(vertices, indices, robust));
    #[cfg(feature = "physx-calls")]
    let physx = physx::PhysxMesh::new(vertices, indices);

    bench.compare_queries(
        ["closest ray", name],
        Agreement::RAYS,
        &rays,
        &[
            (OURS, &|ray: &_| closest(&ours, ray)),
            #[cfg(feature = "embree")]
            ("Embree", &|ray: &_| embree.raycast(ray, RANGE)),
            #[cfg(feature = "embree")]
            ("Embree, robust", &|ray: &_| robust.raycast(ray, RANGE)),
            #[cfg(feature = "physx-calls")]
            ("PhysX", &|ray: &_| physx.raycast(ray, RANGE, false)),
            ("parry", &|ray: &_| {
                Some(
                    black_box(&parry.cast_local_ray_and_get_normal(&parry::ray(ray), RANGE, false))
                        .as_ref()?
                        .time_of_impact,
                )
            }),
            ("compact", &|ray: &_| closest(&compact, ray)),
        ],
    );
    bench.compare_queries(
        ["any-hit ray", name],
        Agreement::RAYS,
        &rays,
        &[
            (OURS, &|&[origin, direction]: &[Vec3; 2]| {
                ours.is_hit(&Ray::new(origin, direction, RANGE).ok()?).then_some(1.0)
            }),
            #[cfg(feature = "embree")]
            ("Embree", &|ray: &_| embree.is_hit(ray, RANGE).then_some(1.0)),
            #[cfg(feature = "physx-calls")]
            ("PhysX", &|ray: &_| physx.raycast(ray, RANGE, true).map(|_| 1.0)),
        ],
    );
}

/// The times include each library's allocating and freeing of its memory.
fn time_builds(bench: &mut Bench, name: &str, level: &Level) {
    let vertices = &level.vertices;
    let indices = &level.indices().collect::<Vec<_>>();
    bench.time(
        ["tree build", name],
        indices.len(),
        &[
            (OURS, &|| drop(black_box(CacheAligned::mesh(&MeshData::new(vertices, indices))))),
            #[cfg(feature = "embree")]
            ("Embree", &|| drop(embree::EmbreeMesh::new(vertices, indices, false))),
            ("parry", &|| drop(black_box(parry::mesh(vertices, indices)))),
        ],
    );
}
