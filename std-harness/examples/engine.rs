//! A mock engine keeps its vertex buffers current from the changes alone, while an agent walks and
//! a barrel drops. Run it with `cargo run --example engine`.

use anyhow::{Context, Result, ensure};
use trailcast::{
    BakeSettings, Baker, Focus, Geometry, NavMesh, NavMeshSize, Obstacle, Scene, SceneSize, Shape,
    Streamer, StreamerSize, Vec3,
    draw::{Agent, Change, Kind, Matrix, Output, Outputs, OutputsSize, Transformed, Vertex},
};

/// What a real engine would keep on the GPU for one draw call.
#[derive(Clone, PartialEq)]
struct DrawCall {
    kind: Kind,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    transform: Matrix,
}

impl DrawCall {
    fn upload(output: &Output<'_>) -> Self {
        let Output { kind, vertices, indices, transform, .. } = *output;
        Self { kind, vertices: vertices.into(), indices: indices.into(), transform }
    }
}

struct Engine {
    /// The draw calls, indexed by output id.
    calls: Vec<Option<DrawCall>>,
    order: Vec<usize>,
}

/// The GPU buffer traffic of one frame.
#[derive(Clone, Copy, Default, PartialEq)]
struct Traffic {
    uploads: usize,
    bytes: usize,
    moves: usize,
    frees: usize,
}

impl Engine {
    fn apply(&mut self, outputs: &Outputs<Vec<u8>>) -> Result<Traffic> {
        let mut traffic = Traffic::default();
        for change in outputs.changes() {
            match change {
                Change::Removed(id) => {
                    self.calls[id.index()] = None;
                    traffic.frees += 1;
                }
                Change::Changed(output, changed) if !changed.geometry => {
                    let call =
                        self.calls[output.id.index()].as_mut().context("an unknown output")?;
                    call.transform = output.transform;
                    traffic.moves += 1;
                }
                Change::Added(output) | Change::Changed(output, _) => {
                    self.calls[output.id.index()] = Some(DrawCall::upload(&output));
                    traffic.uploads += 1;
                    traffic.bytes += size_of_val(output.vertices) + size_of_val(output.indices);
                }
            }
        }
        if outputs.is_reordered() {
            self.order = outputs.iter().map(|output| output.id.index()).collect();
        }
        Ok(traffic)
    }

    fn draw_calls(&self) -> impl Iterator<Item = &DrawCall> {
        self.order.iter().flat_map(|&id| &self.calls[id])
    }
}

fn main() -> Result<()> {
    let size = SceneSize::new(1, 0, 0);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
    scene.add_shape(&Shape::new(0, Geometry::cuboid([20.0, 0.5, 20.0])).at([0.0, -0.5, 0.0]))?;
    let settings = BakeSettings::default();
    let foci = [Focus::over(scene.bounds())];
    let baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)])?;
    let agent = Agent::of(baker.grid());
    let tiles = baker.grid().tiles_in(&scene.bounds()).count() as usize;
    let navmesh_size = NavMeshSize::new(tiles, tiles * settings.tile_bytes(1));
    let size = StreamerSize::new(tiles, 1);
    let mut navmesh =
        NavMesh::new(baker.grid(), &navmesh_size, vec![0; navmesh_size.storage_bytes()])?;
    let mut streamer = Streamer::new(baker, &size, vec![0; size.storage_bytes()])?;

    let size = OutputsSize::new(3 * tiles + 8, 64 * 1024);
    let mut outputs = Outputs::new(&size, vec![0; size.storage_bytes()])?;
    let mut engine = Engine { calls: vec![None; size.outputs()], order: Vec::new() };
    let mut position = Vec3::ZERO;
    let mut barrel = None;

    for event in ["the level loads", "nothing happens", "a step", "a barrel drops", "it is gone"] {
        match event {
            "a step" => position.x += 0.7,
            "a barrel drops" => {
                barrel =
                    Some(streamer.add_obstacle(Obstacle::cylinder([5.0, 0.0, 5.0], 0.6, 1.2))?);
            }
            "it is gone" => streamer.remove_obstacle(barrel.context("no barrel")?)?,
            _ => {}
        }
        while !streamer.step(&mut navmesh, &scene, &foci, 40_000)?.is_settled {}

        outputs.update(&(&scene, &navmesh, &streamer, Transformed::new(position, agent)))?;
        let Traffic { uploads, bytes, moves, frees } = engine.apply(&outputs)?;
        println!("{event:16} {uploads:3} uploads of {bytes:5} bytes, {moves} moved, {frees} freed");

        let whole: Vec<DrawCall> = outputs.iter().map(|output| DrawCall::upload(&output)).collect();
        ensure!(engine.draw_calls().eq(&whole), "the engine's buffers have gone astray");
    }
    Ok(())
}
