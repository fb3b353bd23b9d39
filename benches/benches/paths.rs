//! Paths and nearest polygons, beside Detour. Each side works on its own bake of the level.

use std::{cell::RefCell, hint::black_box};

use fastrand::Rng;
use trailcast::{PathQuery, PathStatus, Vec3};
#[cfg(feature = "recast")]
use trailcast_benches::peers::recast::Detour;
use trailcast_benches::{Agreement, Bench, OURS, baked, levels, solids::direction};
use trailcast_harness::navmesh::load_all;

const REACH: Vec3 = Vec3::new(2.0, 4.0, 2.0);

/// The two bakes differ a little, and Detour's paths bend where they needn't.
const PATHS: Agreement = Agreement { tolerance: 0.25, one_in: 20 };
const POINTS: Agreement = Agreement { tolerance: 0.2, one_in: 20 };

fn main() {
    let mut bench = Bench::default();
    for (name, level) in levels() {
        // A search across the town needs more nodes than one across any other level.
        let (nodes, pairs): (u16, u64) = if name == "town" { (32_768, 100) } else { (2048, 2000) };
        let navmesh = load_all(baked(&level, 1).set).expect("room");
        let room =
            RefCell::new((vec![0; PathQuery::scratch_bytes(nodes.into())], [Vec3::ZERO; 256]));
        #[cfg(feature = "recast")]
        let detour = Detour::new(&level.vertices, &level.indices().collect::<Vec<_>>(), nodes);
        if nodes == 2048 {
            const WORK: &str = "search memory, KiB";
            bench.note(WORK, name, OURS, room.borrow().0.len() as f64 / 1024.0);
            #[cfg(feature = "recast")]
            bench.note(WORK, name, "Detour", detour.search_bytes as f64 / 1024.0);
        }

        // Both sides snap the ends, search, and straighten.
        let ours = |&[from, to]: &[Vec3; 2]| {
            let (scratch, points) = &mut *room.borrow_mut();
            let path = navmesh
                .find_path(&PathQuery::new(from, to).snap_within(REACH), scratch, points)
                .ok()?;
            (path.status == PathStatus::Complete).then(|| path.length())
        };
        let point = |seed: u64| navmesh.navigator().random_point(seed).expect("ground").position;
        let all_pairs = || (0..).map(|pair| [point(2 * pair), point(2 * pair + 1)]);
        let random: Vec<_> = all_pairs().take(pairs as usize).collect();
        let reachable: Vec<_> =
            all_pairs().filter(|pair| ours(pair).is_some()).take(random.len()).collect();
        for (work, pairs) in [("path, random pairs", random), ("path, reachable pairs", reachable)]
        {
            bench.ask(
                [work, name],
                PATHS,
                &pairs,
                &[
                    (OURS, &ours),
                    #[cfg(feature = "recast")]
                    ("Detour", &|&[from, to]: &[Vec3; 2]| detour.path(from, to)),
                ],
            );
        }

        // Within 1 of the navmesh, so most are over it and some beside it.
        let random = &mut Rng::with_seed(6);
        let points: Vec<Vec3> =
            (0..10_000).map(|seed| point(seed) + direction(random) * random.f32()).collect();
        bench.ask(
            ["nearest polygon", name],
            POINTS,
            &points,
            &[
                (OURS, &|&point: &Vec3| {
                    Some(apart(black_box(navmesh.nearest(point, REACH)).ok()??.position, point))
                }),
                #[cfg(feature = "recast")]
                ("Detour", &|&point: &Vec3| Some(apart(detour.nearest(point)?, point))),
            ],
        );
    }
}

/// Height counts for less, since on a slope Recast's surface lies up to three cells above ours.
fn apart(first: Vec3, second: Vec3) -> f32 {
    ((first - second) * Vec3::new(1.0, 0.25, 1.0)).length()
}
