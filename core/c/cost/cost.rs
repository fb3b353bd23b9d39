//! The Rust side of the comparison of instructions. `cost FOLDER` reads the files that
//! `trailcast budget` wrote there, and adds the trips that `cost.c` takes too.

use std::{env, error::Error, fs, hint::black_box, path::PathBuf};

use trailcast::{
    Geometry, Mesh, NavMesh, NavMeshSize, PathQuery, PathStatus, Query, Ray, Result, Scene,
    SceneSize, Shape, TileSet, Vec3,
};

const TRIPS: u64 = 2000;

/// A start and an end on the ground.
type Trip = [Vec3; 2];

/// From eye level at the start, at the end.
#[inline(always)]
fn ray_of(&[from, to]: &Trip) -> Result<Ray> {
    let eye = Vec3 { y: from.y + 1.5, ..from };
    Ray::new(eye, to - eye, 1000.0)
}

#[inline(never)]
fn measured_mesh_rays(mesh: &Mesh<&[u8]>, trips: &[Trip]) -> Result<usize> {
    let mut found = 0;
    for trip in trips {
        found += usize::from(black_box(&mesh.raycast(&ray_of(trip)?)).is_some());
    }
    Ok(found)
}

#[inline(never)]
fn measured_scene_rays(scene: &Scene<&mut [u8]>, trips: &[Trip]) -> Result<usize> {
    let mut found = 0;
    for trip in trips {
        let hit = scene.raycast_block(&ray_of(trip)?, &Query::new());
        found += usize::from(black_box(&hit).is_some());
    }
    Ok(found)
}

#[inline(never)]
fn measured_paths(
    navmesh: &NavMesh<&mut [u8]>,
    trips: &[Trip],
    scratch: &mut [u8],
) -> Result<usize> {
    let mut points = [Vec3::ZERO; 256];
    let mut found = 0;
    for &[from, to] in trips {
        let path = navmesh.find_path(&PathQuery::new(from, to), scratch, &mut points)?;
        found += usize::from(black_box(&path).status == PathStatus::Complete);
    }
    Ok(found)
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("name a level's folder")?);
    let mesh = Mesh::from_bytes(&*fs::read(folder.join("level.mesh"))?.leak())?;
    let size = SceneSize::new(1, 1, mesh.as_bytes().len());
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()].leak())?;
    let handle = scene.add_mesh(&mesh)?;
    scene.add_shape(&Shape::new(0, Geometry::Mesh(handle)))?;

    let tiles = TileSet::from_bytes(&*fs::read(folder.join("level.nav"))?.leak())?;
    let size = NavMeshSize::of(&tiles).with_portal_table(tiles.portal_count());
    let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()].leak())?;
    navmesh.load_all()?;

    let point = |seed| navmesh.navigator().random_point(seed).map(|point| point.position);
    let trips: Vec<Trip> = (0..TRIPS).filter_map(|it| Some([point(it)?, point(!it)?])).collect();
    fs::write(folder.join("trips"), bytemuck::cast_slice(&trips))?;

    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    println!("{}", measured_mesh_rays(&mesh, &trips)?);
    println!("{}", measured_scene_rays(&scene, &trips)?);
    println!("{}", measured_paths(&navmesh, &trips, &mut scratch)?);
    Ok(())
}
