//! Any level and limits are refused, or give links that are attached and that the agent's capsule
//! passes along. The order of the triangles changes no link, and a streamer makes the same ones.
#![no_main]

use trailcast::{
    Aabb, BakeError, BakeSettings, Baker, Convex, Error, Focus, Link, NavMesh, NavMeshSize,
    Obstacle, Streamer, StreamerSize, Sweep, TileSet, Triangle, UpAxis, Vec3, WithVolumes,
};
use trailcast_fuzz::{FuzzInput, dirty_buffer, generate};
use trailcast_std::navmesh::load_all;

const HALF_EXTENT: f32 = 3.1;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut FuzzInput(bytes);
    let mut settings = generate::settings(input);
    settings.tile_cells = settings.tile_cells.max(16);
    for limit in
        [&mut settings.max_drop, &mut settings.max_jump_length, &mut settings.max_jump_height]
    {
        let usual = input.up_to(3.0);
        *limit = input.or_extreme(usual);
    }
    let budget = 1 + 50 * u32::from(input.byte());
    let obstacle = Obstacle::cuboid(input.bounds(HALF_EXTENT));
    let mut triangles: Vec<Triangle> = (0..input.below(6)).flat_map(|_| platform(input)).collect();
    triangles.extend(generate::triangles(input, 12, HALF_EXTENT));
    let bounds = Aabb::around(triangles.iter().flat_map(|triangle| triangle.corners));

    let volumes = [obstacle.into()];
    let source = WithVolumes::new(&triangles[..], &volumes);
    let set = match TileSet::bake(&settings, &source, &bounds, Vec::new(), &mut Vec::new()) {
        Ok(set) => set,
        Err(BakeError { cause: Error::Invalid { .. } | Error::Limit(_), .. }) => return,
        Err(error) => panic!("{error}"),
    };
    let links: Vec<Link> = set.links().collect();
    let navmesh = load_all(set).expect("room");
    for link in &links {
        assert!(!navmesh.link_ends(link.id).contains(&None), "{link:?}");
        assert_clear(link, &triangles, &settings);
    }

    // A focus needs something to be over.
    if triangles.is_empty() {
        return;
    }
    triangles.reverse();
    let size = NavMeshSize::new(64, 1 << 20).with_links(4096);
    let mut streamed =
        NavMesh::new(navmesh.grid(), &size, dirty_buffer(size.storage_bytes())).expect("room");
    let baker = Baker::new(&settings, dirty_buffer(1 << 20)).expect("sound settings");
    let size = StreamerSize::new(64, 1).with_generated_links(1024);
    let mut streamer =
        Streamer::new(baker, &size, dirty_buffer(size.storage_bytes())).expect("room");
    let foci = [Focus::over(bounds)];
    let mut step = |streamer: &mut Streamer<Vec<u8>>| {
        streamer.step(&mut streamed, &triangles[..], &foci, budget).expect("a step").is_settled
    };
    for _ in 0..input.byte() {
        step(&mut streamer);
    }
    streamer.add_obstacle(obstacle).expect("room");
    while !step(&mut streamer) {}
    let mut found: Vec<Link> = streamed.links().collect();
    found.sort_by_key(|link| link.id);
    assert_eq!(found, links);
});

/// A level rectangle, since random triangles seldom make a ledge.
fn platform(input: &mut FuzzInput<'_>) -> [Triangle; 2] {
    let Aabb { min, max } = input.bounds(HALF_EXTENT);
    let far = Vec3 { y: min.y, ..max };
    [[min, Vec3 { x: min.x, ..far }, far], [min, far, Vec3 { z: min.z, ..far }]].map(Triangle::new)
}

fn assert_clear(link: &Link, triangles: &[Triangle], settings: &BakeSettings) {
    let BakeSettings { agent_radius: radius, agent_height: height, .. } = *settings;
    for feet in link.way(UpAxis::Y).expect("a generated link").windows(2) {
        let [low, high] = [radius, radius.max(height - radius)].map(|y| Vec3::new(0.0, y, 0.0));
        let body = Convex::capsule(feet[0] + low, feet[0] + high, radius).expect("a capsule");
        let Ok(sweep) = Sweep::new(body, feet[1] - feet[0], feet[0].distance(feet[1])) else {
            continue;
        };
        for triangle in triangles {
            let hit = sweep.cast_at(&Convex::triangle(triangle.corners).expect("a triangle"));
            assert!(hit.is_none(), "{link:?} hits {triangle:?}: {hit:?}");
        }
    }
}
