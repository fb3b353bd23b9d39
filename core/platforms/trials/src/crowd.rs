//! A trial of a crowd, on two rooms with a ramp and a link between them.

use trailcast::{
    Aabb, BakeSettings, Baker, Crowd, CrowdAgentSettings, CrowdSize, CrowdStatus, Link, NavMesh,
    NavMeshSize, PathQuery, Triangle, Vec3, WithVolumes,
};

use crate::{
    Arena, InputRng, TrialResult,
    sink::{AnswerSink, Digest},
};

const AGENTS: u8 = 20;

pub(crate) fn run_trials(
    mut memory: Arena<'_>,
    report: &mut dyn FnMut(&str, &Digest),
) -> TrialResult {
    let bounds = Aabb::new([0.0; 3], [15.0, 1.0, 9.0]);
    let level = [
        ramp([0.0, 6.0], [0.0, 0.0], [0.0, 9.0]),
        ramp([6.0, 9.0], [0.0, 1.0], [1.0, 4.0]),
        ramp([9.0, 15.0], [1.0, 1.0], [0.0, 9.0]),
    ];
    let source = WithVolumes::new(level.as_flattened(), &[]);
    let settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    let mut baker = Baker::new(&settings, memory.alloc(settings.scratch_bytes(2)))?;
    let size = NavMeshSize::new(8, 8 * 1024).with_links(1);
    let mut navmesh = NavMesh::new(baker.grid(), &size, memory.alloc(size.storage_bytes()))?;
    for coord in baker.grid().tiles_in(&bounds).iter() {
        navmesh.add_tile(&baker.bake(coord, &source)?)?;
    }
    navmesh.add_link(&Link::two_way(1, [5.0, 0.0, 8.0], [10.0, 1.0, 8.0], 1.0))?;

    let size = CrowdSize::new(AGENTS.into(), PathQuery::scratch_bytes(64));
    let mut crowd = Crowd::new(navmesh.grid(), &size, memory.alloc(size.storage_bytes()))?;
    let mut rng = InputRng::new(4, bounds, 1.0);
    for index in 0..AGENTS {
        let [x, z] = [index / 10, index / 2 % 5].map(|at| 1.5 + 1.5 * f32::from(at));
        let [low, high] = [Vec3::new(x, 0.0, z), Vec3::new(15.0 - x, 1.0, z)];
        // Those that go up share a goal, and so a flood.
        let [start, goal] =
            if index % 2 == 0 { [low, Vec3::new(12.5, 1.0, 4.5)] } else { [high, low] };
        let agent = CrowdAgentSettings::new(rng.between(0.3, 0.5), rng.between(2.5, 3.5), 8.0);
        let agent = crowd.add(start, &agent)?;
        crowd.send_to(agent, goal)?;
    }
    let mut digest = Digest::default();
    for _ in 0..100 {
        digest.record(&crowd.step(&navmesh, 0.1, 100)?.work);
        for (_, agent) in crowd.agents() {
            digest.record(&(agent.position, agent.velocity));
            digest.count_query(agent.status == CrowdStatus::Arrived);
        }
    }
    report("crowd/steps", &digest);
    Ok(())
}

/// A rectangle that rises along x.
fn ramp(x: [f32; 2], y: [f32; 2], z: [f32; 2]) -> [Triangle; 2] {
    let [a, b, c, d] = [[0, 0], [0, 1], [1, 1], [1, 0]].map(|[i, j]| [x[i], y[i], z[j]]);
    [[a, b, c], [a, c, d]].map(Triangle::new)
}
