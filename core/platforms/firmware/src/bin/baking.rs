//! Everything on the device, in 128 KiB of RAM: queries on a mesh in flash, a navmesh baked from it
//! a little in each frame, and a path that changes when an obstacle drops.
#![no_std]
#![no_main]

use defmt::info;
use static_cell::ConstStaticCell;
use trailcast::{
    Aligned, BakeError, Baker, Convex, Error, Filter, Focus, Geometry, Hit, HitBuffer, Mesh,
    NavMesh, Obstacle, PathQuery, Query, Ray, Response, Scene, Shape, Streamer, Sweep, Vec3,
};
use trailcast_firmware::level::{self, baked};

/// The baking that a frame may do, in the baker's work units.
const FRAME_BUDGET: u32 = 5000;

/// The ids of the scene's shapes.
const LEVEL: u32 = 0;
const TRIGGER: u32 = 1;

struct Memory {
    scene: Aligned<[u8; level::SCENE_BYTES]>,
    navmesh: Aligned<[u8; baked::NAVMESH_BYTES]>,
    bake: Aligned<[u8; baked::BAKE_SCRATCH_BYTES]>,
    streamer: Aligned<[u8; baked::STREAMER_BYTES]>,
    search: Aligned<[u8; baked::SEARCH_SCRATCH_BYTES]>,
}

static MEMORY: ConstStaticCell<Memory> = ConstStaticCell::new(Memory {
    scene: Aligned([0; _]),
    navmesh: Aligned([0; _]),
    bake: Aligned([0; _]),
    streamer: Aligned([0; _]),
    search: Aligned([0; _]),
});

type Bytes = &'static mut [u8];

#[board::entry]
fn main() -> ! {
    trailcast_firmware::run(program)
}

fn program() -> Result<(), BakeError> {
    let Memory { scene, navmesh, bake, streamer, search } = MEMORY.take();

    let mut scene = Scene::with_rom(&level::SCENE_SIZE, &mut scene[..], level::MESH)?;
    let mesh = scene.add_mesh_in_place(0)?;
    scene.add_shape(&Shape::new(LEVEL, mesh))?;
    shoot(&scene)?;
    roll_a_ball(&mut scene)?;

    let baker = Baker::new(&level::SETTINGS, &mut bake[..])?;
    let mut navigation = Navigation {
        mesh: scene.mesh(mesh)?,
        navmesh: NavMesh::new(baker.grid(), &baked::NAVMESH_SIZE, &mut navmesh[..])?,
        streamer: Streamer::new(baker, &baked::STREAMER_SIZE, &mut streamer[..])?,
        search: &mut search[..],
    };
    navigation.bake()?;
    if let Some(on_the_path) = navigation.find_path()? {
        let radius = level::SETTINGS.agent_radius;
        let height = level::SETTINGS.agent_height;
        navigation.streamer.add_obstacle(Obstacle::cylinder(on_the_path, radius, height))?;
        info!("obstacle: at {}", on_the_path.to_array());
        navigation.bake()?;
        navigation.find_path()?;
    }
    Ok(())
}

/// Glass and foliage only touch. They are parts of the level's one mesh, so the filter runs on each
/// hit.
struct Bullet;

impl Filter for Bullet {
    fn after(&self, hit: &Hit, _: Response) -> Response {
        let is_thin = ["glass", "foliage"].iter().any(|kind| level::object(hit).starts_with(kind));
        if is_thin { Response::Touch } else { Response::Block }
    }
}

fn shoot(scene: &Scene<Bytes>) -> Result<(), Error> {
    let query = Query::new().filter(Bullet).every_crossing(true).cull_back_faces(true);
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    scene.raycast(&Ray::new(level::MUZZLE, level::AIM, f32::INFINITY)?, &query, &mut hits);
    for hit in hits.touches() {
        info!("shot: touches {} after {}", level::object(hit), hit.distance);
    }
    if let Some(hit) = hits.block() {
        info!("shot: is blocked by {} after {}", level::object(hit), hit.distance);
    }
    Ok(())
}

/// Adds a trigger box, and sweeps a sphere from the start through the trigger and into the level.
fn roll_a_ball(scene: &mut Scene<Bytes>) -> Result<(), Error> {
    let center = Vec3::from(level::START) + level::SETTINGS.up.vector();
    let ahead = Vec3::new(1.0, 0.0, 0.0);
    scene.add_shape(&Shape::new(TRIGGER, Geometry::cuboid([1.0; 3])).at(center + ahead * 5.0))?;

    let query = Query::new().filter(|shape: &Shape| match shape.id {
        TRIGGER => Response::Touch,
        _ => Response::Block,
    });
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    scene.sweep(
        &Sweep::new(Convex::sphere(center, 0.5)?, ahead, f32::INFINITY)?,
        &query,
        &mut hits,
    );
    for hit in hits.touches() {
        info!("ball: touches shape {} after {}", hit.id, hit.distance);
    }
    if let Some(hit) = hits.block() {
        info!("ball: is blocked by {} after {}", level::object(hit), hit.distance);
    }
    Ok(())
}

struct Navigation<'a> {
    mesh: Mesh<&'a [u8]>,
    navmesh: NavMesh<Bytes>,
    streamer: Streamer<Bytes>,
    search: Bytes,
}

impl Navigation<'_> {
    /// Brings the navmesh up to date. A game would take one of these steps in each frame.
    fn bake(&mut self) -> Result<(), BakeError> {
        let everywhere = [Focus::over(self.mesh.bounds())];
        let mut tiles = 0;
        for frames in 1_u32.. {
            let step =
                self.streamer.step(&mut self.navmesh, &self.mesh, &everywhere, FRAME_BUDGET)?;
            tiles += step.baked;
            if step.is_settled {
                info!("bake: {} tiles in {} frames", tiles, frames);
                break;
            }
        }
        Ok(())
    }

    /// Logs the path to the goal, and returns the midpoint of its first segment.
    fn find_path(&mut self) -> Result<Option<Vec3>, Error> {
        let query = PathQuery::new(level::START, level::GOAL);
        let mut points = [Vec3::ZERO; 32];
        let path = self.navmesh.find_path(&query, self.search, &mut points)?;
        info!("path: {}, {} long with {} points", path.status, path.length(), path.points.len());
        Ok(path.points.first_chunk().map(|&[start, corner]| start.lerp(corner, 0.5)))
    }
}
