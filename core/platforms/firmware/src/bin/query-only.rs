//! Rays and paths in 32 KiB of RAM. The mesh and the tiles were made on a desktop, and stay in
//! flash.
#![no_std]
#![no_main]

use defmt::info;
use static_cell::{ConstStaticCell, StaticCell};
use trailcast::{Aligned, Error, Mesh, NavMesh, PathQuery, Ray, TileSet, Vec3};
use trailcast_firmware::level::{self, stored};

struct Memory {
    navmesh: Aligned<[u8; stored::NAVMESH_BYTES]>,
    search: Aligned<[u8; stored::SEARCH_SCRATCH_BYTES]>,
    points: [Vec3; 32],
}

static MEMORY: ConstStaticCell<Memory> = ConstStaticCell::new(Memory {
    navmesh: Aligned([0; _]),
    search: Aligned([0; _]),
    points: [Vec3::ZERO; _],
});

#[board::entry]
fn main() -> ! {
    trailcast_firmware::run(program)
}

fn program() -> Result<(), Error> {
    let Memory { navmesh, search, points } = MEMORY.take();
    let mesh = Mesh::from_bytes(level::MESH)?;
    let navmesh = load(&mut navmesh[..])?;

    if let Some(hit) = mesh.raycast(&Ray::new(level::MUZZLE, level::AIM, f32::INFINITY)?) {
        info!("ray: hits {} after {}", level::object(&hit), hit.distance);
    }

    let path =
        navmesh.find_path(&PathQuery::new(level::START, level::GOAL), &mut search[..], points)?;
    info!("path: {}, {} long with {} points", path.status, path.length(), path.points.len());
    Ok(())
}

/// Validates the tiles and links them. It is not inlined, so that its stack is free again for
/// queries.
#[inline(never)]
fn load(storage: &'static mut [u8]) -> Result<&'static NavMesh<&'static mut [u8]>, Error> {
    static NAVMESH: StaticCell<NavMesh<&mut [u8]>> = StaticCell::new();
    let tiles = TileSet::from_bytes(level::TILES)?;
    let navmesh = NAVMESH.init(NavMesh::with_tile_set(tiles, &stored::NAVMESH_SIZE, storage)?);
    navmesh.load_all()?;
    Ok(navmesh)
}
