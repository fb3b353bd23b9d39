//! Times paths and nearest polygons, beside Detour on our exported polygons and on Recast's own bake.

use std::{cell::RefCell, hint::black_box};

use fastrand::Rng;
use trailcast::{NavMesh, NavMeshSize, PathQuery, PathStatus, Vec3};
#[cfg(feature = "recast")]
use trailcast_benches::peers::recast::Detour;
use trailcast_benches::{Agreement, Bench, OURS, bake_level, levels, solids::random_direction};
#[cfg(feature = "recast")]
use trailcast_std::export::detour::{self, PolygonFlagRules};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

const HALF_EXTENTS: Vec3 = Vec3::new(2.0, 4.0, 2.0);

/// Loose, because the two bakes differ a little and Detour's paths have needless bends.
const PATH_AGREEMENT: Agreement = Agreement { tolerance: 0.25, hits_per_mismatch: 20 };
const POINT_AGREEMENT: Agreement = Agreement { tolerance: 0.2, hits_per_mismatch: 20 };

fn main() {
    let mut bench = Bench::default();
    for (name, level) in levels() {
        // A search across the town needs more nodes than one across any other level.
        let (nodes, pairs): (u16, u64) = if name == "town" { (32_768, 100) } else { (2048, 2000) };
        let set = bake_level(&level, 1).set;
        let navmesh = load_all(set.clone()).expect("room");
        let size = NavMeshSize::of(&set);
        let mut without_table =
            NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).expect("room");
        without_table.load_all().expect("room");
        let table_bytes = size.with_portal_table(navmesh.usage().portals.capacity).storage_bytes()
            - size.storage_bytes();
        let bytes_a_polygon = table_bytes as f64 / navmesh.usage().islands.used as f64;
        bench.record("portal table, bytes a polygon", name, OURS, bytes_a_polygon);
        let buffers =
            RefCell::new((vec![0; PathQuery::scratch_bytes(nodes.into())], [Vec3::ZERO; 256]));
        #[cfg(feature = "recast")]
        let detour = Detour::new(&level.vertices, &level.indices().collect::<Vec<_>>(), nodes);
        #[cfg(feature = "recast")]
        let on_our_polygons = {
            let export = detour::write(&navmesh, &PolygonFlagRules::default()).expect("an export");
            Detour::of_export(&export, nodes)
        };
        if nodes == 2048 {
            const BENCHMARK: &str = "search memory, KiB";
            bench.record(BENCHMARK, name, OURS, buffers.borrow().0.len() as f64 / 1024.0);
            #[cfg(feature = "recast")]
            bench.record(BENCHMARK, name, "Detour", detour.search_bytes as f64 / 1024.0);
        }

        // Both libraries snap the ends, search, and string-pull.
        let length_on = |navmesh: &LoadedNavMesh, &[from, to]: &[Vec3; 2]| {
            let (scratch, points) = &mut *buffers.borrow_mut();
            let path = navmesh
                .find_path(&PathQuery::new(from, to).snap_within(HALF_EXTENTS), scratch, points)
                .ok()?;
            (path.status == PathStatus::Complete).then(|| path.length())
        };
        let ours = |pair: &[Vec3; 2]| length_on(&navmesh, pair);
        let point = |seed: u64| navmesh.navigator().random_point(seed).expect("ground").position;
        let all_pairs = || (0..).map(|pair| [point(2 * pair), point(2 * pair + 1)]);
        let random: Vec<_> = all_pairs().take(pairs as usize).collect();
        let reachable: Vec<_> =
            all_pairs().filter(|pair| ours(pair).is_some()).take(random.len()).collect();
        for (benchmark, pairs) in
            [("path, random pairs", random), ("path, reachable pairs", reachable)]
        {
            bench.compare_queries(
                [benchmark, name],
                PATH_AGREEMENT,
                &pairs,
                &[
                    (OURS, &ours),
                    ("no table", &|pair: &[Vec3; 2]| length_on(&without_table, pair)),
                    #[cfg(feature = "recast")]
                    ("Detour", &|&[from, to]: &[Vec3; 2]| on_our_polygons.path(from, to)),
                    #[cfg(feature = "recast")]
                    ("Detour, Recast's bake", &|&[from, to]: &[Vec3; 2]| detour.path(from, to)),
                ],
            );
        }

        // The points are within 1 of the navmesh, so most are over it and some are beside it.
        let rng = &mut Rng::with_seed(6);
        let points: Vec<Vec3> =
            (0..10_000).map(|seed| point(seed) + random_direction(rng) * rng.f32()).collect();
        bench.compare_queries(
            ["nearest polygon", name],
            POINT_AGREEMENT,
            &points,
            &[
                (OURS, &|&point: &Vec3| {
                    Some(weighted_distance(
                        black_box(navmesh.nearest(point, HALF_EXTENTS)).ok()??.position,
                        point,
                    ))
                }),
                #[cfg(feature = "recast")]
                ("Detour", &|&point: &Vec3| Some(weighted_distance(detour.nearest(point)?, point))),
            ],
        );
    }
}

/// A distance in which height counts for a quarter, since on a slope Recast's surface lies up to
/// three cells above ours.
fn weighted_distance(first: Vec3, second: Vec3) -> f32 {
    ((first - second) * Vec3::new(1.0, 0.25, 1.0)).length()
}
