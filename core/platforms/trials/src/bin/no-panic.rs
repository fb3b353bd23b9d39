//! Never run. It links only if no query, and no loading of baked data, has a way to a panic.
#![no_std]
#![no_main]

use core::{fmt::Debug, hint::black_box, panic::PanicInfo};

use trailcast::{Focus, Hull, Mesh, Mover, Path, Result, Tile, TileSet, Vec3};
use trailcast_trials::{Dice, NavMesh, Scene, Witness, questions};

/// Keeps every answer alive, and prints none, since printing can panic.
struct Blind;

impl Witness for Blind {
    fn see(&mut self, answer: &impl Debug) {
        black_box(answer);
    }

    fn count(&mut self, is_found: bool) {
        black_box(is_found);
    }
}

/// Something of which the compiler knows nothing.
fn unknown<T>() -> &'static mut T {
    black_box(None).unwrap_or_else(|| board::exit(true))
}

/// All that a program with stored tiles does.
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
    Blind.see(&(Mesh::from_bytes(bytes), Hull::from_bytes(bytes)));
    Blind.see(&Tile::from_bytes(bytes));
    Blind.see(&load_and_find_a_path(bytes));

    let (mesh, scene, navmesh): (&Mesh<&[u8]>, &Scene<'_>, &NavMesh<'_>) =
        (unknown(), unknown(), unknown());
    let (dice, mover, scratch): (&mut Dice, &mut Mover, &mut &mut [u8]) =
        (unknown(), unknown(), unknown());
    Blind.see(&[
        questions::mesh_ray(mesh, *unknown(), dice, &mut Blind),
        questions::mesh_solid(mesh, *unknown(), dice, &mut Blind),
        questions::toolbox(mesh, scene, dice, &mut Blind),
        questions::scene_ray(scene, dice, &mut Blind),
        questions::scene_solid(scene, dice, &mut Blind),
        questions::stride(scene, mover, dice, &mut Blind),
        questions::navigate(navmesh, scratch, dice, &mut Blind),
    ]);
    board::exit(true)
}

#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        /// Defined nowhere.
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
