//! A program that is never run. It links only if no query, and no loading of baked data, can panic.
#![no_std]
#![no_main]

use core::{fmt::Debug, hint::black_box, panic::PanicInfo};

use trailcast::{Focus, Hull, Mesh, Mover, Path, Result, Tile, TileSet, Vec3};
use trailcast_trials::{AnswerSink, InputRng, NavMesh, Scene, queries};

/// Keeps every answer from being optimised away, and formats none, since formatting can panic.
struct BlackBoxSink;

impl AnswerSink for BlackBoxSink {
    fn record(&mut self, answer: &impl Debug) {
        black_box(answer);
    }

    fn count_query(&mut self, is_found: bool) {
        black_box(is_found);
    }
}

/// A value of which the optimiser can assume nothing.
fn unknown<T>() -> &'static mut T {
    black_box(None).unwrap_or_else(|| board::exit(true))
}

/// Makes every call that a program with stored tiles needs.
fn load_and_find_a_path(bytes: &'static [u8]) -> Result<Path<'static>> {
    let mut navmesh = NavMesh::with_tile_set(
        TileSet::from_bytes(bytes)?,
        unknown(),
        &mut **unknown::<&mut [u8]>(),
    )?;
    navmesh.load_all()?;
    navmesh.load_around(unknown::<&[Focus]>(), *unknown())?;
    navmesh.find_path(unknown(), unknown::<&mut [u8]>(), unknown::<&mut [Vec3]>())
}

#[board::entry]
fn main() -> ! {
    let bytes: &[u8] = unknown::<&[u8]>();
    if cfg!(feature = "control") {
        board::exit(bytes[0] == 0);
    }
    BlackBoxSink.record(&(Mesh::from_bytes(bytes), Hull::from_bytes(bytes)));
    BlackBoxSink.record(&Tile::from_bytes(bytes));
    BlackBoxSink.record(&load_and_find_a_path(bytes));

    let mesh: &Mesh<&[u8]> = unknown();
    let scene: &Scene<'_> = unknown();
    let navmesh: &NavMesh<'_> = unknown();
    let rng: &mut InputRng = unknown();
    let mover: &mut Mover = unknown();
    let scratch: &mut &mut [u8] = unknown();
    BlackBoxSink.record(&[
        queries::mesh_ray(mesh, *unknown(), rng, &mut BlackBoxSink),
        queries::mesh_solid(mesh, *unknown(), rng, &mut BlackBoxSink),
        queries::traversals_and_pairs(mesh, scene, rng, &mut BlackBoxSink),
        queries::scene_ray(scene, rng, &mut BlackBoxSink),
        queries::scene_solid(scene, rng, &mut BlackBoxSink),
        queries::mover_step(scene, mover, rng, &mut BlackBoxSink),
        queries::navmesh_queries(navmesh, scratch, rng, &mut BlackBoxSink),
    ]);
    BlackBoxSink.record(&queries::ray_batches(scene, mesh, scratch, rng, &mut BlackBoxSink));
    board::exit(true)
}

#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        /// Never defined, so the link fails if this handler is reachable.
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
