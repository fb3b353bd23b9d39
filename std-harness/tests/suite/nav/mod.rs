//! Queries on a navmesh: nearest points, paths, links and corridors.

mod area_costs;
mod area_queries;
mod corridor_advance;
mod corridors;
mod doors;
mod links;
mod nearest;
mod path_length;
mod paths;
mod sliced_search;
mod snapping;
mod surface_moves;
mod tile_loading;

use trailcast::{Aabb, Area, NavMesh, NavMeshSize, Triangle, Volume, WithVolumes};
use trailcast_harness::navmesh::{LoadedNavMesh, load_all};

use crate::support::*;

/// A floor of 128 by 12, in a navmesh with a slot for one link.
fn long_floor() -> LoadedNavMesh {
    let set = bake(&floor([0.0, 128.0], 0.0, [0.0, 12.0]), &person_settings());
    let size = NavMeshSize::of(&set).with_links(1);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    navmesh
}

const WATER: Area = area(1);
const ROAD: Area = area(2);

const fn area(id: u8) -> Area {
    let Ok(area) = Area::new(id) else { panic!() };
    area
}

/// A box round y = 0 that gives the ground an area.
fn area_box(x: [f32; 2], z: [f32; 2], area: Area) -> Volume<'static> {
    Volume::cuboid(Aabb::new([x[0], -1.0, z[0]], [x[1], 1.0, z[1]])).with_area(area)
}

fn navmesh_with_volumes(triangles: &[Triangle], volumes: &[Volume<'_>]) -> LoadedNavMesh {
    load_all(bake_within(
        &WithVolumes::new(triangles, volumes),
        &bounds(triangles),
        &person_settings(),
    ))
    .unwrap()
}

/// A floor of 30 by 30, marked by some volumes.
fn open_floor(volumes: &[Volume<'_>]) -> LoadedNavMesh {
    navmesh_with_volumes(&floor([0.0, 30.0], 0.0, [0.0, 30.0]), volumes)
}
