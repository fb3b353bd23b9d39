//! Meshes and the mover on real levels, which `TRAILCAST_DATA` locates.

use trailcast::{MeshData, Mover, MoverSettings, PathStatus, Triangle, Vec3};
use trailcast_std::{Level, level::build_mesh, read};

use crate::support::{
    data::{data, table},
    *,
};

/// The dungeon, and the paths that its navmesh gives between random points of its polygons.
fn dungeon_routes(count: usize) -> (Level, Vec<Vec<Vec3>>) {
    let level = read::level(&data("levels/dungeon.obj"), 1.0).unwrap();
    let navmesh = bake_and_validate(&level, 32);
    let mut rng = fastrand::Rng::with_seed(70);
    let surface =
        navmesh.tiles().flat_map(|tile| tile.polygons()).flat_map(|polygon| polygon.surface());
    let centroids: Vec<Vec3> = surface.map(|[a, b, c]| (a + b + c) / 3.0).collect();
    let routes = std::iter::repeat_with(|| {
        find_path(
            &navmesh,
            centroids[rng.usize(..centroids.len())],
            centroids[rng.usize(..centroids.len())],
        )
    });
    let routes = routes
        .filter(|route| route.status == PathStatus::Complete && route.length > 10.0)
        .map(|route| route.points)
        .take(count)
        .collect();
    (level, routes)
}

/// Mover settings for the default agent, for which the navmesh is baked.
fn dungeon_mover() -> MoverSettings {
    MoverSettings::for_agent(0.6, 2.0, 0.9)
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_mover_takes_100_000_steps_in_the_dungeon_without_passing_through_a_triangle() {
    let (level, routes) = dungeon_routes(200);
    let triangles: Vec<Triangle> = level.triangles().map(Triangle::new).collect();
    let starts: Vec<Vec3> =
        routes.iter().map(|points| points[0] + Vec3::new(0.0, 0.3, 0.0)).collect();
    let mover = Mover::new(&dungeon_mover(), Vec3::ZERO).unwrap();
    let travelled = mover_driver::random_walk(
        &triangles,
        &mover,
        &starts,
        100_000,
        &mut fastrand::Rng::with_seed(71),
    );
    println!("the mover wandered {travelled:.0} m");
    assert!(travelled > 10_000.0);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_mover_arrives_along_200_of_the_dungeons_paths() {
    let (level, routes) = dungeon_routes(200);
    let scene = level.scene().unwrap();
    let faults: Vec<String> = routes
        .iter()
        .filter_map(|points| mover_driver::follow_path(&scene, &dungeon_mover(), points).err())
        .collect();
    let climbing = routes
        .iter()
        .filter(|points| points.iter().any(|point| point.y > points[0].y + 3.0))
        .count();
    println!("{climbing} of the mover's paths climb more than 3 m");
    assert!(faults.is_empty() && climbing > 40, "{} faults: {faults:#?}", faults.len());
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn every_level_is_a_small_mesh_and_a_smaller_compact_one() {
    for row in table("levels") {
        let level = read::level(&data(&format!("levels/{}", row["file"])), 1.0).unwrap();
        let indices: Vec<[u32; 3]> = level.indices().collect();
        let data = MeshData::new(&level.vertices, &indices);
        let [plain, compact] = [data, data.compact(true)].map(|data| build_mesh(&data).unwrap());
        assert!(
            plain.as_bytes().len() <= 56 * indices.len()
                && compact.as_bytes().len() <= 32 * indices.len(),
            "{}",
            row["name"]
        );
        assert!(compact.triangles().eq(plain.triangles()) && compact.validate().is_ok());
    }
}
