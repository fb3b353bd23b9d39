//! Trials of generated links, among tilted platforms over a floor.

use trailcast::{
    Aabb, BakeSettings, Baker, Focus, NavMesh, NavMeshSize, Obstacle, Streamer, StreamerSize,
    Triangle, UpAxis, Vec3, WithVolumes,
};

use crate::{
    Arena, InputRng, TrialResult,
    sink::{AnswerSink, Digest},
};

const SIDE: f32 = 15.0;

pub(crate) fn run_trials(
    mut memory: Arena<'_>,
    report: &mut dyn FnMut(&str, &Digest),
) -> TrialResult {
    let bounds = Aabb::new([0.0; 3], [SIDE, 3.0, SIDE]);
    let level = platforms(&mut InputRng::new(3, bounds, 1.0));
    let source = WithVolumes::new(level.as_flattened(), &[]);
    let mut settings = BakeSettings::for_agent(0.5, 1.8, 0.4);
    settings.max_drop = 2.5;
    settings.max_jump_length = 2.0;
    settings.max_jump_height = 1.0;

    let baker = Baker::new(&settings, memory.alloc(settings.scratch_bytes(4)))?;
    let size = NavMeshSize::new(4, 32 * 1024).with_links(128);
    let mut navmesh = NavMesh::new(baker.grid(), &size, memory.alloc(size.storage_bytes()))?;
    let size = StreamerSize::new(4, 1).with_generated_links(64);
    let mut streamer = Streamer::new(baker, &size, memory.alloc(size.storage_bytes()))?;
    let mut digest = Digest::default();
    for has_obstacle in [false, true] {
        if has_obstacle {
            streamer.add_obstacle(Obstacle::cylinder([5.0, 0.0, 3.0], 1.0, 3.0))?;
        }
        while !streamer.step(&mut navmesh, &source, &[Focus::over(bounds)], 50_000)?.is_settled {}
        for link in navmesh.links() {
            digest.record(&(link, link.way(UpAxis::Y)));
            digest.count_query(true);
        }
    }
    report("jumps/links", &digest);
    Ok(())
}

/// Nine quadrilaterals in a grid, and then the floor.
fn platforms(rng: &mut InputRng) -> [[Triangle; 2]; 10] {
    core::array::from_fn(|index| {
        let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
        let [x, z] = [index % 3, index / 3].map(|at| 0.7 + 5.0 * at as f32);
        let origin = Vec3::new(x, rng.between(0.5, 3.0), z);
        let [a, b, c, d] = corners.map(|[x, z]| match index {
            9 => Vec3::new(x, 0.0, z) * SIDE,
            _ => origin + Vec3::new(x, 0.0, z) * 3.6 + rng.offset(0.3),
        });
        [[a, b, c], [a, c, d]].map(Triangle::new)
    })
}
