//! `tour.c` in Rust, which must print the same.

use trailcast::{
    BakeSettings, Crowd, CrowdAgentSettings, CrowdSize, CrowdStatus, Mesh, MeshData, NavMesh,
    NavMeshSize, PathQuery, PathStatus, Ray, TileSet, Vec3,
};

const AGENTS: usize = 8;
const MAX_FRAMES: u32 = 1800;

#[rustfmt::skip]
const POSITIONS: [[f32; 3]; 8] = [
    [0., 0., 0.], [0., 0., 20.], [20., 0., 20.], [20., 0., 0.],
    [10., 0., 0.], [10., 0., 14.], [10., 3., 14.], [10., 3., 0.],
];
const INDICES: [[u32; 3]; 4] = [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut hash = 0_u32;
    let mut record = |point: Vec3| {
        for part in point.to_array() {
            hash = (hash ^ part.to_bits()).wrapping_mul(16_777_619);
        }
    };

    let data = MeshData::new(&POSITIONS, &INDICES);
    let mesh =
        Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
    let settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    let tiles = TileSet::bake(&settings, &mesh, &mesh.bounds(), Vec::new(), &mut Vec::new())?;
    let size = NavMeshSize::of(&tiles);
    let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()])?;
    navmesh.load_all()?;

    let hit = mesh.raycast(&Ray::between([2., 1., 2.], [18., 2., 5.])?).ok_or("the ray misses")?;
    println!("the ray hits triangle {} after {:.2}", hit.triangle, hit.distance);
    record(hit.position);

    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let mut points = [Vec3::ZERO; 64];
    let query = PathQuery::new([2., 0., 2.], [18., 0., 2.]);
    let path = navmesh.find_path(&query, &mut scratch, &mut points)?;
    let outcome = if path.status == PathStatus::Complete { "arrives" } else { "stops" };
    println!("the path {outcome} after {:.2}", path.length());
    path.points.iter().copied().for_each(&mut record);

    let size = CrowdSize::new(AGENTS, navmesh.search_scratch_bytes());
    let mut crowd = Crowd::new(navmesh.grid(), &size, vec![0; size.storage_bytes()])?;
    for index in 0..AGENTS {
        let start = Vec3::new(if index % 2 == 1 { 2. } else { 18. }, 0., (2 + index) as f32);
        let agent = crowd.add(start, &CrowdAgentSettings::new(0.4, 3.5, 8.0))?;
        crowd.send_to(agent, [20. - start.x, 0., start.z])?;
    }
    let mut frames = 0;
    let mut arrived = 0;
    while arrived < AGENTS && frames < MAX_FRAMES {
        crowd.step(&navmesh, 1.0 / 60.0, 500)?;
        arrived = crowd.agents().filter(|(_, agent)| agent.status == CrowdStatus::Arrived).count();
        crowd.agents().for_each(|(_, agent)| record(agent.position));
        frames += 1;
    }
    println!("{arrived} agents arrive in {frames} frames");
    println!("bits {hash:08x}");
    Ok(())
}
