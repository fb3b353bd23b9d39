//! A compact mesh is smaller than a plain one, and gives the same answers to the bit.

use fastrand::Rng;
use trailcast::{
    Error, Mesh, Scene, SceneSize, Shape, Split, TileCoord, Transform, Triangle, Vec3,
};
use trailcast_std::level::build_mesh;

use crate::support::{
    meshes::{query_results, with_mesh_data},
    *,
};

fn compact(triangles: &[Triangle]) -> Mesh<Vec<u8>> {
    with_mesh_data(triangles, |data| build_mesh(&data.compact(true))).unwrap()
}

/// A hilly surface whose triangles share vertices by position, but never by index.
fn hills() -> Vec<Triangle> {
    let bend = |at: Vec3| {
        Vec3::new(at.x / 4.0 - 5.0, (at.x / 3.0).sin() * (at.z / 4.0).cos(), at.z / 4.0 - 5.0)
    };
    transformed(tiled_floor(40), bend)
}

#[test]
fn a_compact_mesh_has_the_same_vertices_tree_and_answers_to_the_bit() {
    let rng = &mut Rng::with_seed(58);
    let zeros = transformed(closed_box([0.0, 1.0], [0.0, 1.0], [0.0, 1.0]), |at| -at);
    let mixed = [
        hills(),
        random::soup(rng, 300, 4.0, 0.8),
        zeros,
        closed_box([0.0, 1.0], [0.0, 1.0], [0.0, 1.0]),
    ]
    .concat();
    for triangles in
        [mixed, random::soup(rng, 700, 4.0, 0.8), floor([0.0, 3.0], 0.0, [0.0, 3.0]), vec![]]
    {
        for (split, leaf_size) in [(Split::SurfaceArea, 8), (Split::Center, 5), (Split::Average, 1)]
        {
            let [plain, small] = [false, true].map(|is_compact| {
                with_mesh_data(&triangles, |data| {
                    build_mesh(
                        &data.with_split(split).with_leaf_size(leaf_size).compact(is_compact),
                    )
                })
                .unwrap()
            });
            let small = Mesh::from_bytes(small.as_bytes()).unwrap();
            assert_eq!(small.validate(), Ok(()));
            let bits =
                |corners: [Vec3; 3]| corners.map(|corner| corner.to_array().map(f32::to_bits));
            assert!(
                small
                    .triangles()
                    .all(|(number, corners)| bits(corners)
                        == bits(triangles[number as usize].corners))
            );
            assert!(small.triangles().eq(plain.triangles()) && small.walk().eq(plain.walk()));
            assert!(query_results(&small) == query_results(&plain));
        }
    }
}

#[test]
fn a_surface_takes_under_56_bytes_a_triangle_and_under_32_when_compact() {
    let each = |mesh: Mesh<Vec<u8>>| mesh.as_bytes().len() / mesh.triangle_count();
    assert!(each(mesh(&hills())) < 56 && each(compact(&hills())) < 32);
    // A header, a node, a block, and a square's four corners.
    assert_eq!(
        compact(&floor([0.0, 1.0], 0.0, [0.0, 1.0])).as_bytes().len(),
        64 + 224 + 60 + 4 * 12
    );
}

#[test]
fn a_compact_mesh_builds_in_its_own_size_and_in_no_less_and_is_not_refitted() {
    let mut built = compact(&hills());
    with_mesh_data(&hills(), |data| {
        let data = data.compact(true);
        let len = built.as_bytes().len();
        let build_in = |bytes: usize| {
            Mesh::build(&data, vec![0xa5; bytes], &mut vec![0; data.scratch_bytes()])
        };
        assert_eq!(build_in(len).unwrap().as_bytes(), built.as_bytes());
        assert!(
            (4..len)
                .step_by(len / 40 * 4)
                .all(|less| matches!(build_in(len - less), Err(Error::Full { .. })))
        );
        assert!(matches!(built.refit(&data), Err(Error::Invalid { .. })));
    });
}

#[test]
fn a_compact_mesh_bakes_the_same_tile_from_a_scene() {
    let [plain, small] = [mesh(&hills()), compact(&hills())].map(|mesh| {
        let size = SceneSize::of([&mesh]);
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
        let mesh = scene.add_mesh(&mesh).unwrap();
        scene
            .add_shape(
                &Shape::new(0, mesh)
                    .with_transform(Transform::at([3.0, 0.0, 3.0]).with_scale([1.0, 0.3, 1.0])),
            )
            .unwrap();
        let mut baker = baker(&person_settings());
        let tile = baker.bake(TileCoord::new(0, 0), &scene).unwrap();
        assert!(tile.walkable_area() > 30.0);
        tile.as_bytes().to_vec()
    });
    assert_eq!(plain, small);
}
