//! Queries on a navmesh: nearest points, paths, links and corridors.

mod area_costs;
mod area_queries;
mod cheapest_paths;
mod corridor_advance;
mod corridor_goals;
mod corridor_ground;
mod corridors;
mod doors;
mod follower;
mod guide;
mod guide_changes;
mod links;
mod many_links;
mod nearest;
mod path_length;
mod paths;
mod portal_table;
mod short_buffers;
mod sliced_search;
mod snapping;
mod surface_moves;
mod tile_loading;

use trailcast::{
    Aabb, Area, BakeSettings, Corridor, IntoVec3, NavMesh, NavMeshSize, PathStatus, Triangle,
    Volume, WithVolumes,
};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

use crate::support::*;

/// A floor of 128 by 12, in a navmesh with a slot for one link.
fn long_floor() -> LoadedNavMesh {
    let set = bake(&floor([0.0, 128.0], 0.0, [0.0, 12.0]), &person_settings());
    let size = NavMeshSize::of(&set).with_links(1);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    navmesh
}

/// The bake settings for a person, with the default cells.
fn walker_settings() -> BakeSettings {
    BakeSettings::for_agent(0.4, 1.8, 0.4)
}

const DOOR: u32 = 7;

/// A floor of 20 by 10, and a wall across it at x = 10 with a doorway at z = 3 to 5.
fn room() -> Vec<Triangle> {
    let walls = [[0.0, 3.0], [5.0, 10.0]].map(|z| closed_box([9.9, 10.1], [0.0, 3.0], z));
    [floor([0.0, 20.0], 0.0, [0.0, 10.0]), walls.concat()].concat()
}

/// The navmesh of [`room`], whose doorway has the tag [`DOOR`].
fn room_navmesh() -> LoadedNavMesh {
    let doorway = Aabb::new([9.9, -1.0, 3.0], [10.1, 2.0, 5.0]);
    navmesh_with_volumes(&room(), &[Volume::cuboid(doorway).with_tag(DOOR).grown()])
}

/// A floor of 60 by 10, and a balcony of 30 by 5 with a ramp down from its end.
fn balcony(height: f32) -> Vec<Triangle> {
    [
        floor([0.0, 60.0], 0.0, [0.0, 10.0]),
        floor([0.0, 30.0], height, [0.0, 5.0]),
        slope([30.0, 50.0], [height, 0.0], [0.0, 5.0]),
    ]
    .concat()
}

/// Replaces a navmesh's tiles with those of another level.
fn rebake(navmesh: &mut LoadedNavMesh, triangles: &[Triangle]) {
    for tile in bake(triangles, &walker_settings()).tiles() {
        navmesh.add_tile(&tile.unwrap()).unwrap();
    }
}

/// A navmesh with room to be [rebaked](rebake), and for one link.
fn editable_navmesh(triangles: &[Triangle]) -> LoadedNavMesh {
    let set = bake(triangles, &walker_settings());
    let size = NavMeshSize::of(&set).and_tiles(8, 200_000).with_links(1);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    navmesh
}

/// A corridor that has planned a complete route.
fn corridor_between(
    navmesh: &LoadedNavMesh,
    from: impl IntoVec3,
    to: impl IntoVec3,
) -> Corridor<Vec<u8>> {
    let mut corridor = Corridor::new(from, vec![0xa5; Corridor::storage_bytes(200)]).unwrap();
    let status = corridor.plan(&navmesh.navigator(), to, &mut search_scratch());
    assert_eq!(status, Ok(PathStatus::Complete));
    corridor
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
