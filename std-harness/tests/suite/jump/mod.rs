//! Generated links: where they are made, that a body passes along them, and that they follow changes.

mod changes;
mod generator;
mod limits;
mod obstructions;
mod routes;
mod whole_levels;

use std::collections::HashSet;

use trailcast::{
    Aabb, BakeSettings, Link, LinkGenerator, LinkKind, NavMesh, NavMeshSize, PathStatus, Storage,
    TileSet, Triangle, UpAxis, Vec3, WithVolumes,
};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

use crate::support::{
    placement::Placement, reference::to_f64, separating_axes::RoundedHull, stored_level::bake_set,
    *,
};

/// The agent's cells are 0.2 wide and 0.18 high.
const fn jumper([drop, length, height]: [f32; 3]) -> BakeSettings {
    let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    settings.max_drop = drop;
    settings.max_jump_length = length;
    settings.max_jump_height = height;
    settings
}

const ATHLETE: BakeSettings = jumper([4.0, 2.5, 1.0]);

/// A slab whose top is at `y`, with sides down to -10.
fn cliff(x: [f32; 2], y: f32) -> Vec<Triangle> {
    solid(closed_box(x, [-10.0, y], [-3.0, 3.0]))
}

/// Bakes a level with its links, and checks each of them.
fn linked(triangles: &[Triangle], settings: &BakeSettings) -> LoadedNavMesh {
    let navmesh = load_all(bake_set(triangles, &bounds(triangles), settings)).unwrap();
    assert_passable(&navmesh, triangles, settings);
    navmesh
}

/// Whether paths lead from the first point to the second, and back. It is asserted to be the same at
/// many angles and offsets, in other units, and with z up.
#[track_caller]
fn ways(triangles: &[Triangle], settings: &BakeSettings, [from, to]: [[f32; 3]; 2]) -> [bool; 2] {
    let mut first = None;
    for seed in seeds(12) {
        let metre = [1.0, 1.0, 100.0, 1.0, 0.01][seed as usize % 5];
        let up = if seed % 3 == 2 { UpAxis::Z } else { UpAxis::Y };
        let placement = Placement::new(seed).in_world(metre, up);
        let navmesh = linked(&placement.triangles(triangles), &placement.settings(*settings));
        let [from, to] = [from, to].map(|point| placement.to_world(point.into()));
        let found = [[from, to], [to, from]].map(|[from, to]| {
            let status = find_path(&navmesh, from, to).status;
            assert!(matches!(status, PathStatus::Complete | PathStatus::Unreachable), "{status:?}");
            status == PathStatus::Complete
        });
        assert_eq!(*first.get_or_insert(found), found, "seed 0, and seed {seed}");
    }
    first.unwrap()
}

fn generated(navmesh: &NavMesh<Vec<u8>, impl Storage>) -> Vec<Link> {
    let mut links: Vec<Link> = navmesh.links().filter(|it| it.kind() != LinkKind::Custom).collect();
    links.sort_by_key(|link| link.id);
    links
}

/// Asserts that every generated link is attached and within the settings, and that the agent's capsule
/// touches no triangle along its way, by separating axes in `f64`.
#[track_caller]
fn assert_passable(
    navmesh: &NavMesh<Vec<u8>, impl Storage>,
    triangles: &[Triangle],
    settings: &BakeSettings,
) {
    let BakeSettings { agent_radius: radius, agent_height: height, up, .. } = *settings;
    let grid = navmesh.grid();
    let boxes: Vec<Aabb> = triangles.iter().map(Triangle::bounds).collect();
    for link in generated(navmesh) {
        assert!(!link.is_two_way && !navmesh.link_ends(link.id).contains(&None), "{link:?}");
        let rise = up.to_y_up(link.ends[1] - link.ends[0]).y;
        let allowed =
            -settings.max_drop - grid.cell_height()..=settings.max_jump_height + grid.cell_height();
        assert!(allowed.contains(&rise), "{link:?}");
        let is_drop = link.kind() == LinkKind::Drop;
        assert!(
            is_drop == (rise < -settings.agent_climb)
                || (rise / settings.agent_climb + 1.0).abs() < 1e-3
        );

        let way = link.way(up).unwrap();
        assert_eq!([way[0], way[3]], link.ends);
        for feet in way.windows(2) {
            let centers = [radius, (height - radius).max(radius)]
                .map(|over| [feet[0], feet[1]].map(|foot| foot + up.vector() * over));
            let reach = Aabb::around(centers.into_iter().flatten());
            let reach = Aabb::new(reach.min - radius, reach.max + radius);
            let points = centers.into_iter().flatten().map(to_f64).collect();
            let swept = RoundedHull { points, radius: radius.into() };
            for (triangle, _) in triangles.iter().zip(&boxes).filter(|(_, it)| it.overlaps(&reach))
            {
                let obstacle =
                    RoundedHull { points: triangle.corners.map(to_f64).into(), radius: 0.0 };
                let (gap, _) = swept.separation(&obstacle);
                assert!(gap >= 0.0, "{link:?} cuts {triangle:?} by {gap} between {feet:?}");
            }
        }
    }
}

/// A set's tiles with room for more links.
fn with_room(set: TileSet<Vec<u8>>, links: usize) -> LoadedNavMesh {
    let size = NavMeshSize::of(&set).with_links(set.links().len() + links);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0xa5; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    navmesh
}

fn generator(settings: &BakeSettings, links: usize) -> LinkGenerator<Vec<u8>> {
    LinkGenerator::new(settings, vec![0xa5; LinkGenerator::scratch_bytes(links)]).unwrap()
}

/// Platforms of random sizes and heights, with gaps between them, over a floor.
fn platforms(seed: u64) -> Vec<Triangle> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut triangles = floor([-2.0, 26.0], 0.0, [-2.0, 26.0]);
    for index in 0..16_u8 {
        let [x, z] = [index % 4, index / 4].map(|at| {
            let start = 6.0 * f32::from(at);
            [start + random::between(rng, 0.1, 1.5), start + random::between(rng, 4.0, 5.9)]
        });
        let top = random::between(rng, 0.3, 4.0);
        let bottom = if rng.bool() { -0.1 } else { top - 0.2 };
        triangles.extend(solid(closed_box(x, [bottom, top], z)));
    }
    triangles
}
