//! Rays and tree builds on one mesh, beside parry3d.

use std::hint::black_box;

use parry3d::{
    math::Vector,
    query::{self, RayCast},
    shape::TriMesh,
};
use trailcast::{MeshData, Ray, Vec3};
use trailcast_benches::{Contest, criterion, levels, rays};
use trailcast_harness::level::build_mesh;

const RAYS: usize = 50_000;
const RANGE: f32 = 1e4;

fn main() {
    let mut criterion = criterion();
    let mut closest = Contest::new("closest ray", "parry");
    let mut build = Contest::new("tree build", "parry");
    for (name, level) in levels() {
        let indices: Vec<[u32; 3]> = level.indices().collect();
        let our_mesh =
            || build_mesh(&MeshData::new(&level.vertices, &indices)).expect("a sound level");
        let their_mesh = || {
            let vertices = level.vertices.iter().copied().map(Vector::from_array).collect();
            TriMesh::new(vertices, indices.clone()).expect("a sound level")
        };
        let (ours, theirs, rays) = (our_mesh(), their_mesh(), rays(&level, RAYS));

        // Both make their ray from two vectors, and give a distance, a normal and a triangle.
        let our_cast = |&[origin, direction]: &[Vec3; 2]| {
            ours.raycast(&Ray::new(origin, direction, RANGE).ok()?)
        };
        let their_cast = |ray: &[Vec3; 2]| {
            let [origin, direction] = ray.map(|vector| Vector::from_array(vector.to_array()));
            theirs.cast_local_ray_and_get_normal(&query::Ray::new(origin, direction), RANGE, false)
        };
        let differs = |ray: &&[Vec3; 2]| match (our_cast(ray), their_cast(ray)) {
            (Some(ours), Some(theirs)) => {
                (ours.distance - theirs.time_of_impact).abs() > 1e-3 * (1.0 + ours.distance)
            }
            (ours, theirs) => ours.is_some() != theirs.is_some(),
        };
        let disagreements = rays.iter().filter(differs).count();
        assert!(disagreements <= RAYS / 10_000, "{name}: {disagreements} rays differ from parry's");
        println!(
            "{name}: {:.1} bytes a triangle",
            ours.as_bytes().len() as f64 / indices.len() as f64
        );

        closest.run(
            &mut criterion,
            name,
            RAYS,
            [&mut || rays.iter().for_each(|ray| _ = black_box(our_cast(ray))), &mut || {
                rays.iter().for_each(|ray| _ = black_box(their_cast(ray)));
            }],
        );
        build.run(
            &mut criterion,
            name,
            indices.len(),
            [&mut || drop(black_box(our_mesh())), &mut || drop(black_box(their_mesh()))],
        );
    }
    closest.print();
    build.print();
}
