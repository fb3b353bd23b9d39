//! An agent walks 10 km across a procedural world, in under 256 KiB. Doors shut ahead of it and
//! obstacles drop in its path. Run it with `cargo run --release --example journey`.

use anyhow::{Result, ensure};
use trailcast::{
    Aabb, BakeSettings, Baker, Chunk, Corridor, Cursor, DEFAULT_FLAGS, Focus, NavMesh, NavMeshSize,
    Obstacle, ObstacleHandle, PathQuery, PathStatus, Source, Streamer, StreamerSize, Supply,
    Triangle, Vec3, Volume,
};

const DISTANCE: f32 = 10_000.0;
const STRIDE: f32 = 0.1;
/// The radius around the agent within which tiles are kept.
const STREAM_RADIUS: f32 = 26.0;
/// How far ahead the agent plans.
const PLAN_DISTANCE: f32 = 20.0;
/// The baker's work budget for each frame.
const BAKE_BUDGET: u32 = 40_000;

/// The world is a grid of square plots of this size. Each has rolling ground, and may have a rock.
const PLOT: f32 = 8.0;
/// The distance between the walls that cross the route. Each wall has a door on the agent's line,
/// and an open arch beside it.
const WALL_SPACING: f32 = 400.0;
const DOOR: [f32; 2] = [-2.0, 2.0];
const ARCH: [f32; 2] = [12.0, 16.0];

/// A stateless source: each plot's triangles are generated from its coordinates when the baker
/// asks.
struct World;

impl World {
    fn ground(x: f32, z: f32) -> Vec3 {
        Vec3::new(x, 1.5 * (x / 23.0).sin() + (z / 17.0 + x / 41.0).cos(), z)
    }

    fn plot([column, row]: [i32; 2], chunk: &mut Chunk) {
        let [x, z] = [column, row].map(|index| index as f32 * PLOT);
        let mut quad = |[a, b, c, d]: [Vec3; 4]| {
            for corners in [[a, b, c], [a, c, d]] {
                chunk.push(Triangle::new(corners)).expect("a plot has at most 16 triangles");
            }
        };
        quad(
            [(x, z), (x, z + PLOT), (x + PLOT, z + PLOT), (x + PLOT, z)]
                .map(|(x, z)| Self::ground(x, z)),
        );
        let mut upright = |from: Vec3, to: Vec3| {
            quad(
                [(from, -1.0), (from, 3.0), (to, 3.0), (to, -1.0)]
                    .map(|(at, y)| at + Vec3::new(0.0, y, 0.0)),
            );
        };

        let from_wall = (x + PLOT).rem_euclid(WALL_SPACING) - PLOT;
        let hash = (column.wrapping_mul(0x2c1b_3c6d) ^ row.wrapping_mul(0x297a_2d39))
            .wrapping_mul(0x4f6c_dd1d)
            .cast_unsigned()
            >> 24;
        if from_wall == 0.0 {
            for z in [0.0, 2.0, 4.0, 6.0].map(|step| z + step) {
                if ![DOOR, ARCH].iter().any(|&[start, end]| (start..end).contains(&z)) {
                    upright(Self::ground(x + 0.1, z), Self::ground(x + 0.1, z + 2.0));
                }
            }
        } else if from_wall > 0.0 && hash < 100 {
            let x = x + 1.0 + (hash % 4) as f32;
            let z = z + 1.0 + (hash % 5) as f32;
            let corners =
                [(x, z), (x + 0.6, z + 2.0), (x + 2.0, z + 0.7)].map(|(x, z)| Self::ground(x, z));
            (0..3).for_each(|side| upright(corners[side], corners[(side + 1) % 3]));
        }
    }

    /// The tag of a wall's door is the wall's number.
    fn door(wall: u32) -> Volume<'static> {
        let x = wall as f32 * WALL_SPACING;
        Volume::cuboid(Aabb::new([x - 0.6, -9.0, DOOR[0]], [x + 0.6, 9.0, DOOR[1]])).with_tag(wall)
    }
}

impl Source for World {
    fn pull(
        &self,
        bounds: &Aabb,
        Cursor([next, _]): &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        let [first, last] = [bounds.min, bounds.max]
            .map(|corner| [corner.x, corner.z].map(|at| (at / PLOT).floor() as i32));
        let columns = last[0] - first[0] + 1;
        let index = *next as i32;
        let plot = [first[0] + index % columns, first[1] + index / columns];
        Self::plot(plot, chunk);
        *next += 1;
        Ok(if plot == last { Supply::Done } else { Supply::More })
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        (index as f32 * WALL_SPACING < DISTANCE).then(|| Self::door(index + 1))
    }
}

/// All the state that lasts from one frame to the next. Its buffers are borrowed from one block of
/// memory.
struct Game<'a> {
    navmesh: NavMesh<&'a mut [u8]>,
    streamer: Streamer<&'a mut [u8]>,
    corridor: Corridor<&'a mut [u8]>,
    scratch: &'a mut [u8],
    /// The four latest obstacles, oldest first.
    obstacles: [Option<ObstacleHandle>; 4],
    plans: u32,
    tiles_baked: usize,
}

impl<'a> Game<'a> {
    fn new(memory: &mut &'a mut [u8]) -> Result<Self> {
        let mut take =
            |bytes: usize| memory.split_off_mut(..bytes).ok_or(anyhow::anyhow!("out of memory"));
        let settings = BakeSettings::for_agent(0.5, 1.8, 0.5);
        let baker = Baker::new(&settings, take(settings.scratch_bytes(1))?)?;
        let tiles = Focus::most_tiles(STREAM_RADIUS, settings.tile_size());
        let navmesh_size = NavMeshSize::new(tiles, tiles * settings.tile_bytes(1));
        let size = StreamerSize::new(tiles, 4).with_corners(0);
        Ok(Self {
            navmesh: NavMesh::new(
                baker.grid(),
                &navmesh_size,
                take(navmesh_size.storage_bytes())?,
            )?,
            streamer: Streamer::new(baker, &size, take(size.storage_bytes())?)?,
            corridor: Corridor::new(World::ground(4.0, 0.0), take(Corridor::storage_bytes(64))?)?,
            scratch: take(PathQuery::scratch_bytes(512))?,
            obstacles: [None; 4],
            plans: 0,
            tiles_baked: 0,
        })
    }

    fn position(&self) -> Vec3 {
        self.corridor.position().position
    }

    /// Bakes within the frame's budget, replans if needed, and takes a stride once the tiles ahead
    /// are loaded.
    fn frame(&mut self) -> Result<()> {
        let here = self.position();
        let foci = [Focus::new(here, STREAM_RADIUS)];
        self.tiles_baked +=
            self.streamer.step(&mut self.navmesh, &World, &foci, BAKE_BUDGET)?.baked;

        let navigator = self.navmesh.navigator();
        let is_near_target = self.corridor.target().position.distance(here) < PLAN_DISTANCE / 4.0;
        if is_near_target || self.corridor.needs_route(&navigator) {
            let query = PathQuery::new(here, World::ground(here.x + PLAN_DISTANCE, 0.0));
            let route = navigator.find_route(&query.snap_within([4.0; 3]), self.scratch)?;
            if route.status == PathStatus::TileNotLoaded {
                return Ok(());
            }
            let status = self.corridor.follow(&navigator, &route)?;
            ensure!(status == PathStatus::Complete, "{status:?} at {here:?}");
            self.plans += 1;
        }
        self.corridor.advance(&navigator, STRIDE)?;
        Ok(())
    }

    fn drop_obstacle(&mut self, at: Vec3) -> Result<()> {
        self.obstacles.rotate_left(1);
        if let Some(oldest) = self.obstacles[3] {
            self.streamer.remove_obstacle(oldest)?;
        }
        self.obstacles[3] = Some(self.streamer.add_obstacle(Obstacle::cylinder(
            at - Vec3::new(0.0, 1.0, 0.0),
            1.0,
            3.0,
        ))?);
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut memory = vec![0; 256 * 1024 - size_of::<Game<'_>>()];
    let mut unused = &mut memory[..];
    let mut game = Game::new(&mut unused)?;
    let mut frames = 0_u32;
    let mut walked = 0.0_f64;
    let mut dropped = 0_u16;
    let mut doors_shut = 0_u16;
    let mut obstacle = Vec3::ZERO;
    let mut wall = 1;

    while game.position().x < DISTANCE {
        let before = game.position();
        game.frame()?;
        let Vec3 { x, z, .. } = game.position();
        frames += 1;
        walked += f64::from(before.distance(game.position()));
        ensure!(frames < 200_000, "stuck at {x},{z}");

        // Every hundred metres an obstacle drops ten metres ahead. Every other door shuts.
        if x > 100.0 * f32::from(dropped) + 40.0 {
            obstacle = World::ground(x + 10.0, z);
            dropped += 1;
            game.drop_obstacle(obstacle)?;
        }
        ensure!(
            (x - obstacle.x).hypot(z - obstacle.z) > 1.0,
            "it walked into the obstacle at {x},{z}"
        );
        let wall_x = wall as f32 * WALL_SPACING;
        let shuts = wall % 2 == 1;
        if shuts && x > wall_x - 5.0 && game.navmesh.flags(wall) != 0 {
            game.navmesh.set_flags(wall, 0)?;
            doors_shut += 1;
        }
        if x > wall_x {
            let [start, end] = if shuts { ARCH } else { DOOR };
            ensure!((start..end).contains(&z), "it passed wall {wall} at z = {z}");
            game.navmesh.set_flags(wall, DEFAULT_FLAGS)?;
            wall += 1;
        }
    }

    let tiles = game.navmesh.usage().tile_bytes;
    let scratch = game.streamer.usage().scratch;
    println!(
        "walked {walked:.0} m in {frames} frames, round {doors_shut} shut doors and {dropped} obstacles"
    );
    println!("{} tiles baked, {} routes planned", game.tiles_baked, game.plans);
    println!("{} bytes in all", 256 * 1024 - unused.len());
    println!(
        "tiles took at most {} of their {}, and baking {} of its {}",
        tiles.high_water, tiles.capacity, scratch.high_water, scratch.capacity
    );
    Ok(())
}
