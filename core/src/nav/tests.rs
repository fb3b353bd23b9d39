//! Small baked levels for nav's unit tests, and tests of its layers working together.

use std::{vec, vec::Vec};

use crate::{memory::hash_u64, *};

pub(super) type TestNavMesh = NavMesh<Vec<u8>, Vec<u8>>;

/// Level floors at height 0, each `[low x, low z, high x, high z]`, with every tile loaded.
pub(super) fn floors(rectangles: &[[f32; 4]]) -> TestNavMesh {
    let halves = |&[x0, z0, x1, z1]: &[f32; 4]| {
        let [a, b, c, d] = [[x0, 0., z0], [x0, 0., z1], [x1, 0., z1], [x1, 0., z0]];
        [Triangle::new([a, b, c]), Triangle::new([a, c, d])]
    };
    let triangles: Vec<_> = rectangles.iter().flat_map(halves).collect();
    let bounds = Aabb::around(triangles.iter().flat_map(|it| [it.bounds().min, it.bounds().max]));
    let settings = BakeSettings { tile_cells: 16, ..BakeSettings::default() };
    let set = TileSet::bake(&settings, triangles.as_slice(), &bounds, Vec::new(), &mut Vec::new())
        .unwrap();
    let size = NavMeshSize::of(&set).with_links(8);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    navmesh
}

/// One open floor, several tiles wide each way.
pub(super) fn square() -> TestNavMesh {
    let navmesh = floors(&[[0., 0., 20., 20.]]);
    assert!(navmesh.coords().count() >= 9);
    navmesh
}

/// Gives a repeatable series of numbers, each under the bound that it is called with.
pub(super) fn rng(mut seed: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        seed += 1;
        (hash_u64(seed) >> 32) as usize % bound
    }
}

pub(super) fn point_at(navmesh: &TestNavMesh, x: f32, z: f32) -> NavPoint {
    navmesh.nearest([x, 0., z], [0., 1., 0.]).unwrap().unwrap()
}

fn path_points(navmesh: &TestNavMesh, query: &PathQuery) -> Vec<Vec3> {
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let mut points = vec![Vec3::ZERO; navmesh.most_points()];
    let path = navmesh.find_path(query, &mut scratch, &mut points).unwrap();
    assert_eq!(path.status, PathStatus::Complete);
    path.points.to_vec()
}

#[test]
fn a_path_over_open_tiles_has_no_corner() {
    assert_eq!(path_points(&square(), &PathQuery::new([2., 0., 3.], [18., 0., 15.])).len(), 2);
}

#[test]
fn a_path_round_a_bend_turns_only_at_the_inner_vertex() {
    let navmesh = floors(&[[0., 0., 20., 4.], [16., 4., 20., 20.]]);
    let points = path_points(&navmesh, &PathQuery::new([2., 0., 2.], [18., 0., 18.]));
    let [_, corners @ .., _] = points.as_slice() else { panic!("a path has two ends") };
    let is_near = |corner: &Vec3| corner.distance(Vec3::new(16., 0., 4.)) < 1.5;
    assert!(!corners.is_empty() && corners.iter().all(is_near), "{corners:?}");
}

#[test]
fn a_search_of_one_node_a_step_finds_the_whole_search_s_route() {
    let navmesh = floors(&[[0., 0., 20., 4.], [16., 4., 20., 20.]]);
    let navigator = navmesh.navigator();
    let query = PathQuery::new([2., 0., 2.], [18., 0., 18.]);
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let mut search = Search::new(&query, scratch.clone());
    while search.step(&navigator, 1).unwrap().is_none() {}
    assert_eq!(search.route(), navigator.find_route(&query, &mut scratch).ok());
}
