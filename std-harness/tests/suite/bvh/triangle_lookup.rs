//! A mesh's triangles by their indices, and from buffers with strides.

use fastrand::Rng;
use trailcast::{Error, HeightfieldData, Mesh, MeshData, MeshIndices};

use crate::support::{
    meshes::with_mesh_data,
    shapes::{grid_triangles, heightfield},
    *,
};

fn build(data: &MeshData<'_>) -> trailcast::Result<Mesh<Vec<u8>>> {
    Mesh::build(data, vec![0xa5; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])
}

#[test]
fn every_triangle_is_found_with_or_without_an_index() {
    for count in [0, 1, 301] {
        let triangles = random::soup(&mut Rng::with_seed(1), count, 9.0, 1.0);
        let materials = vec![3; count];
        for [is_compact, has_index] in [[false; 2], [false, true], [true, false], [true; 2]] {
            let mesh = with_mesh_data(&triangles, |data| {
                let data = data.with_materials(&materials).compact(is_compact).indexed(has_index);
                let mut mesh = build(&data).unwrap();
                assert_eq!(mesh.refit(&data).is_ok(), !is_compact || count == 0);
                mesh
            });
            let mesh = Mesh::from_bytes(mesh.as_bytes()).unwrap();
            mesh.validate().unwrap();
            for index in 0..=count {
                assert_eq!(mesh.triangle(index as u32), triangles.get(index).map(|it| it.corners));
            }
        }
    }
}

#[test]
fn a_heightfield_gives_each_triangle_but_its_holes() {
    let heights: Vec<_> = (0..24_u8).map(f32::from).collect();
    let holes: Vec<_> = (0..30).map(|triangle| triangle % 7 == 0).collect();
    let field =
        heightfield(&HeightfieldData::new(&heights, 6, [1., 2.]).with_holes(&holes)).unwrap();
    for (index, triangle) in grid_triangles(&heights, 6, [1., 2.]).iter().enumerate() {
        assert_eq!(field.triangle(index as u32), (!holes[index]).then_some(triangle.corners));
    }
}

#[test]
fn a_mesh_with_a_required_section_is_refused_by_name() {
    let mesh = with_mesh_data(&tiled_floor(1), |data| build(&data.indexed(true))).unwrap();
    let mut bytes = mesh.as_bytes().to_vec();
    let tag = bytes.len() - 16;
    assert_eq!(&bytes[tag..][..4], b"tris");
    bytes[tag] = b'T';
    assert_eq!(Mesh::from_bytes(reseal(bytes)).err(), Some(Error::UnknownSection(*b"Tris")));
}

#[test]
fn interleaved_vertices_and_short_indices_give_the_same_mesh() {
    let packed = MeshData::new(&[[0., 0., 0.], [0., 1., 4.], [4., 2., 0.]], &[[2, 0, 1]]);
    let floats = [0., 0., 0., f32::NAN, 9., 0., 1., 4., f32::NAN, 9., 4., 2., 0.];
    let strided =
        |stride, indices| build(&MeshData::strided(&floats, stride, MeshIndices::U16(indices)));
    assert_eq!(strided(5, &[[2, 0, 1]]).unwrap().as_bytes(), build(&packed).unwrap().as_bytes());
    assert_eq!(strided(5, &[[3, 0, 1]]).err(), Some(Error::BadIndex { triangle: 0, vertex: 3 }));
    assert!(strided(0, &[[2, 0, 1]]).is_err());
}
