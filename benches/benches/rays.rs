//! Times raycasts, batches of them and BVH builds on one mesh, beside parry3d, Embree and PhysX.

use std::hint::black_box;

use parry3d::query::RayCast;
use trailcast::{Hit, Mesh, MeshData, Query, Ray, Scene, SceneSize, Shape, Vec3};
#[cfg(feature = "physx-calls")]
use trailcast_benches::peers::physx;
use trailcast_benches::{
    Agreement, BATCH_LEN, Bench, CacheAligned, OURS, levels, our_batches, peers::parry,
    random_rays, ray_fans,
};
#[cfg(feature = "embree")]
use trailcast_benches::{Batched, Implementation, peers::embree};
use trailcast_std::Level;

const RAY_COUNT: usize = 50_000;
const RANGE: f32 = 1e4;

fn main() {
    let mut bench = Bench::default();
    for (name, level) in levels() {
        time_raycasts(&mut bench, name, &level);
        time_batches(&mut bench, name, &level);
        time_builds(&mut bench, name, &level);
    }
}

#[inline]
fn closest(mesh: &Mesh<CacheAligned>, &[origin, direction]: &[Vec3; 2]) -> Option<f32> {
    Some(black_box(&mesh.raycast(&Ray::new(origin, direction, RANGE).ok()?)).as_ref()?.distance)
}

#[inline]
fn any_hit(mesh: &Mesh<CacheAligned>, &[origin, direction]: &[Vec3; 2]) -> Option<f32> {
    mesh.is_hit(&Ray::new(origin, direction, RANGE).ok()?).then_some(1.0)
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
    let parry = parry::mesh(vertices, indices);
    #[cfg(feature = "embree")]
    let [embree, robust] = [embree::Mode::HighQuality, embree::Mode::Robust]
        .map(|mode| embree::EmbreeMesh::new(vertices, indices, mode));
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
            (OURS, &|ray: &_| any_hit(&ours, ray)),
            #[cfg(feature = "embree")]
            ("Embree", &|ray: &_| embree.is_hit(ray, RANGE).then_some(1.0)),
            #[cfg(feature = "physx-calls")]
            ("PhysX", &|ray: &_| physx.raycast(ray, RANGE, true).map(|_| 1.0)),
        ],
    );
}

#[cfg(feature = "embree")]
fn packets<const N: usize>(
    mesh: &embree::EmbreeMesh,
    is_coherent: bool,
) -> impl Implementation<[Vec3; 2]> {
    Batched::new(
        move |rays, distances| mesh.raycast_packets::<N>(rays, RANGE, is_coherent, distances),
        |distance| *distance,
    )
}

/// Scattered rays, and fans from one point, in calls of [`BATCH_LEN`].
fn time_batches(bench: &mut Bench, name: &str, level: &Level) {
    let vertices = &level.vertices;
    let indices = &level.indices().collect::<Vec<_>>();
    let data = MeshData::new(vertices, indices);
    let [mesh, compact] = &[data, data.compact(true)].map(|data| CacheAligned::mesh(&data));
    let size = SceneSize::of([mesh]);
    let mut scene = Scene::new(&size, CacheAligned::new(size.storage_bytes())).expect("room");
    scene.add_mesh(mesh).and_then(|mesh| scene.add_shape(&Shape::new(0, mesh))).expect("room");
    let distance = |hit: &Option<Hit>| Some(hit.as_ref()?.distance);
    let [ours, compact] = &[mesh, compact].map(|mesh| {
        our_batches(RANGE, |rays, hits, scratch| mesh.raycast_batch(rays, hits, scratch), distance)
    });
    let in_scene = &our_batches(
        RANGE,
        |rays, hits, scratch| scene.raycast_batch(rays, &Query::new(), hits, scratch),
        distance,
    );
    #[cfg(feature = "embree")]
    let embree = &embree::EmbreeMesh::new(vertices, indices, embree::Mode::HighQuality);

    let scattered = &random_rays(level, RAY_COUNT);
    bench.compare_queries(
        ["ray batch", name],
        Agreement::RAYS,
        scattered,
        &[
            (OURS, ours),
            ("single rays", &|ray: &_| closest(mesh, ray)),
            #[cfg(feature = "embree")]
            ("Embree", &|ray: &_| embree.raycast(ray, RANGE)),
            #[cfg(feature = "embree")]
            ("Embree by 8", &packets::<8>(embree, false)),
            #[cfg(feature = "embree")]
            ("Embree by 16", &packets::<16>(embree, false)),
            ("in a scene", in_scene),
            ("compact", compact),
        ],
    );
    let any_hits = our_batches(
        RANGE,
        |rays, are_hit, scratch| mesh.is_hit_batch(rays, are_hit, scratch),
        |is_hit| is_hit.then_some(1.0),
    );
    bench.compare_queries(
        ["any-hit batch", name],
        Agreement::RAYS,
        scattered,
        &[
            (OURS, &any_hits),
            ("single rays", &|ray: &_| any_hit(mesh, ray)),
            #[cfg(feature = "embree")]
            ("Embree", &|ray: &_| embree.is_hit(ray, RANGE).then_some(1.0)),
        ],
    );
    bench.compare_queries(
        ["ray fan", name],
        Agreement::RAYS,
        &ray_fans(level, RAY_COUNT / BATCH_LEN),
        &[
            (OURS, ours),
            ("single rays", &|ray: &_| closest(mesh, ray)),
            #[cfg(feature = "embree")]
            ("Embree", &|ray: &_| embree.raycast(ray, RANGE)),
            #[cfg(feature = "embree")]
            ("Embree by 8", &packets::<8>(embree, true)),
            #[cfg(feature = "embree")]
            ("Embree by 16", &packets::<16>(embree, true)),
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
            ("Embree", &|| drop(embree::EmbreeMesh::new(vertices, indices, embree::Mode::Default))),
            ("parry", &|| drop(black_box(parry::mesh(vertices, indices)))),
        ],
    );
}
