//! Two groups swap storeys in the sample level, by the stairs and by drops, while a dog chases one
//! of them. Run it with `cargo run --example crowd`.

use anyhow::{Result, ensure};
use trailcast::{
    BakeSettings, Crowd, CrowdAgentSettings, CrowdEvent, CrowdSize, CrowdStatus, NavMesh,
    NavMeshSize, TileSet,
};
use trailcast_harness::level::sample;

const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// The most search nodes in a frame. Agents whose routes don't fit wait their turn.
const PLANNING_BUDGET: u32 = 500;

const PERSON: CrowdAgentSettings = CrowdAgentSettings::new(0.5, 3.5, 8.0);
const DOG: CrowdAgentSettings = CrowdAgentSettings::new(0.3, 5.0, 15.0);

fn main() -> Result<()> {
    let scene = sample::level().scene()?;
    let mut settings = BakeSettings::for_agent(PERSON.radius, 1.8, 0.4);
    settings.max_drop = 4.0;
    let tiles = TileSet::bake(&settings, &scene, &scene.bounds(), Vec::new(), &mut Vec::new())?;
    let size = NavMeshSize::of(&tiles);
    let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()])?;
    navmesh.load_all()?;

    let size = CrowdSize::new(32, navmesh.search_scratch_bytes());
    let mut crowd = Crowd::new(navmesh.grid(), &size, vec![0; size.storage_bytes()])?;
    let mut people = Vec::new();
    for [start, goal] in sample::trips() {
        let person = crowd.add(start, &PERSON)?;
        crowd.send_to(person, goal)?;
        people.push(person);
    }
    let dog = crowd.add([30.0, 0.0, 24.0], &DOG)?;
    crowd.chase(dog, people[0])?;

    let mut seconds = 0.0;
    let mut drops = 0;
    while crowd.agents().any(|(_, agent)| agent.status != CrowdStatus::Arrived) {
        crowd.step(&navmesh, FRAME_SECONDS, PLANNING_BUDGET)?;
        seconds += FRAME_SECONDS;
        ensure!(seconds < 90.0, "the crowd is stuck");
        // A game would copy each agent's position to its entity here, and start its animations.
        for (agent, event) in crowd.events() {
            if let CrowdEvent::LinkStarted(_) = event {
                println!(
                    "{seconds:4.1} s: an agent drops from {:.1?}",
                    crowd.agent(agent)?.position
                );
                drops += 1;
            }
        }
    }
    let agents = crowd.usage().used;
    println!(
        "all {agents} arrived in {seconds:.1} s, with {drops} drops, in {} bytes",
        size.storage_bytes()
    );
    Ok(())
}
