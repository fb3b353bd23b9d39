//! Real levels: every link is passable, they are few, and pruning cuts off next to no ground.

use trailcast::{FloodQuery, NavPoint, PolygonRef};
use trailcast_std::bake;

use super::*;
use crate::support::data::{LEVELS, read_level};

fn settings() -> BakeSettings {
    let mut settings = jumper([6.0, 3.0, 1.0]);
    settings.agent_climb = 0.55;
    settings
}

fn area_of(navmesh: &LoadedNavMesh, polygon: PolygonRef) -> f64 {
    let corners: Vec<Vec3> = navmesh.polygon(polygon).unwrap().corners().collect();
    let fan = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]).y);
    0.5 * f64::from(fan.sum::<f32>().abs())
}

/// The share of all ground that paths reach from a point, on average over these points.
fn share_reached(navmesh: &LoadedNavMesh, starts: &[NavPoint]) -> f64 {
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let reached = starts.iter().map(|start| {
        let flood = navigator.flood(&FloodQuery::new(start), &mut scratch).unwrap();
        assert_eq!(flood.status(), PathStatus::Complete);
        let polygons: HashSet<PolygonRef> = flood.reached().map(|it| it.polygon).collect();
        polygons
            .iter()
            .filter(|&&it| navmesh.polygon(it).is_ok())
            .map(|&it| area_of(navmesh, it))
            .sum::<f64>()
    });
    let all: f64 = navmesh.polygons().map(|(polygon, _)| area_of(navmesh, polygon)).sum();
    reached.sum::<f64>() / (all * starts.len() as f64)
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn links_are_few_and_reach_nearly_all_that_unpruned_ones_do() {
    for (name, most_links, least_share) in [("pandora", 428, 0.285), ("auster", 1200, 0.47)] {
        let level = read_level(&format!("{name}.obj"), 0.125);
        let set = bake::bake(&level, &settings(), &Default::default()).unwrap().set;
        let count = set.links().len();
        let mut navmesh = with_room(set, 50_000);
        let starts: Vec<_> =
            (0..500).map(|it| navmesh.navigator().random_point(it).unwrap()).collect();
        let pruned = share_reached(&navmesh, &starts);

        let mesh = level.mesh().unwrap();
        let mut exhaustive = generator(&settings(), 2000).exhaustive();
        for tile in navmesh.tiles().map(|tile| tile.coord()).collect::<Vec<_>>() {
            let links = exhaustive.generate(tile, &navmesh, &mesh).unwrap();
            navmesh.set_generated_links(&links).unwrap();
        }
        let all = generated(&navmesh);
        let unpruned = share_reached(&navmesh, &starts);
        assert!(all.iter().all(|link| navmesh.remove_link(link.id).is_some()));
        let on_foot = share_reached(&navmesh, &starts);
        println!(
            "{name}: {on_foot:.4} of the ground is reached on foot, {pruned:.4} with {count} links, and \
             {unpruned:.4} with {} unpruned ones",
            all.len()
        );
        assert!(count <= most_links && pruned >= 0.995 * unpruned && pruned >= least_share);
    }
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_body_passes_along_every_link_of_every_real_level() {
    for (name, scale) in LEVELS {
        let level = read_level(name, scale);
        let set = bake::bake(&level, &settings(), &Default::default()).unwrap().set;
        let triangles: Vec<Triangle> = level.triangles().map(Triangle::new).collect();
        println!("{name}: {} links", set.links().len());
        assert_passable(&load_all(set).unwrap(), &triangles, &settings());
    }
}
