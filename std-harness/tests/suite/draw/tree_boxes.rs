//! The boxes of a tree, against boxes worked out from its triangles.

use fastrand::Rng;
use trailcast::{
    Aabb, Branch, Buffer, Error, Mesh, Shape, Transform, Vec3,
    draw::{Boxes, Kind},
};

use super::{PrimitiveLog, changes, large_outputs};
use crate::support::{meshes::with_mesh_data, *};

/// A tree's boxes are larger than their contents by a few rounding errors.
const PADDING: f32 = 5e-5;

fn is_near(left: &Aabb, right: &Aabb) -> bool {
    (left.min - right.min).abs().max((left.max - right.max).abs()).max_element() < PADDING
}

/// Each chosen branch's box, from the triangles under it and not from the tree's own boxes.
fn expected_boxes(mesh: &Mesh<Vec<u8>>, depth: u32, has_parents: bool) -> Vec<Aabb> {
    let branches: Vec<Branch> = mesh.walk().collect();
    let around = |(index, branch): (usize, &Branch)| {
        let under = branches[index + 1..].iter().take_while(|it| it.depth > branch.depth);
        let leaves = [branch].into_iter().chain(under).filter_map(|it| it.leaf.clone());
        Aabb::around(leaves.flat_map(|range| mesh.triangles_in(range)).flat_map(|it| it.1))
    };
    let is_chosen =
        |it: &Branch| it.depth == depth || (it.depth < depth && (has_parents || it.leaf.is_some()));
    branches.iter().enumerate().filter(|(_, it)| is_chosen(it)).map(around).collect()
}

fn fill_buffers(boxes: Boxes, mesh: &Mesh<Vec<u8>>) -> (Vec<Vec3>, Vec<u32>) {
    let count = boxes.count(mesh.walk());
    let mut vertices = vec![Vec3::splat(f32::NAN); count.vertices];
    let mut indices = vec![u32::MAX; count.indices];
    assert_eq!(boxes.fill(mesh.walk(), &mut vertices, &mut indices), Ok(count));
    assert_eq!(count.vertices, 8 * count.boxes);
    (vertices, indices)
}

/// A bit for each axis on which a vertex is at the box's maximum.
fn vertex_index(bounds: &Aabb, vertex: Vec3) -> usize {
    let [vertex, low, high] = [vertex, bounds.min, bounds.max].map(Vec3::to_array);
    let side = |axis: usize| {
        [low, high].iter().position(|end| (end[axis] - vertex[axis]).abs() < PADDING).unwrap()
    };
    (0..3).map(|axis| side(axis) << axis).sum()
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}

fn check_edges(bounds: &Aabb, ends: &[Vec3]) {
    let numbers = |edge: &[Vec3]| sorted(edge.iter().map(|&end| vertex_index(bounds, end)));
    let along_one_axis = (0..64).map(|it| vec![it / 8, it % 8]);
    let wanted =
        along_one_axis.filter(|it: &Vec<usize>| it[0] < it[1] && (it[0] ^ it[1]).is_power_of_two());
    assert_eq!(sorted(ends.chunks(2).map(numbers)), wanted.collect::<Vec<_>>());
}

fn check_faces(bounds: &Aabb, positions: &[Vec3]) {
    let triangles = positions.as_chunks().0;
    for &[a, b, c] in triangles {
        let normal = (b - a).cross(c - a).normalized().unwrap();
        assert!(normal.dot(a - bounds.center()) > 0.0 && normal.abs().max_element() > 0.9999);
    }
    // The box is closed: each edge occurs once in each direction.
    let edges = || triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let numbered = |edge: [Vec3; 2]| edge.map(|end| vertex_index(bounds, end));
    let forwards = sorted(edges().map(numbered));
    assert_eq!(forwards, sorted(edges().map(|[from, to]| numbered([to, from]))));
    assert!(forwards.len() == 36 && forwards.windows(2).all(|pair| pair[0] != pair[1]));
}

fn check_every_depth(mesh: &Mesh<Vec<u8>>) {
    let choices =
        (0..=mesh.stats().max_depth + 1).flat_map(|depth| [(depth, false), (depth, true)]);
    for ((depth, has_parents), has_faces) in choices.flat_map(|it| [(it, false), (it, true)]) {
        let boxes = Boxes::at_depth(depth).with_parents(has_parents).with_faces(has_faces);
        let (vertices, indices) = fill_buffers(boxes, mesh);
        let wanted = expected_boxes(mesh, depth, has_parents);
        let each = if has_faces { 36 } else { 24 };
        assert_eq!([vertices.len(), indices.len()], [8 * wanted.len(), each * wanted.len()]);
        let positions: Vec<Vec3> = indices.iter().map(|&index| vertices[index as usize]).collect();
        for ((bounds, own), used) in
            wanted.iter().zip(vertices.chunks(8)).zip(positions.chunks(each))
        {
            assert!(sorted(own.iter().map(|&it| vertex_index(bounds, it))).into_iter().eq(0..8));
            if has_faces { check_faces(bounds, used) } else { check_edges(bounds, used) }
        }

        let mut outputs = large_outputs();
        outputs.update(&boxes.of_mesh(mesh)).unwrap();
        assert_eq!(outputs.len(), usize::from(depth > 0));
        for output in outputs.iter() {
            assert_eq!((output.kind == Kind::Triangles, output.indices), (has_faces, &indices[..]));
            assert!(output.vertices.iter().map(|it| it.position).eq(vertices.iter().copied()));
        }
    }
}

#[test]
fn counts_vertices_and_winding_are_right_at_every_depth_and_after_a_refit() {
    for (seed, count) in [(0, 1), (1, 9), (2, 100), (3, 2500)] {
        let triangles = random::soup(&mut Rng::with_seed(seed), count, 9.0, 0.5);
        let mut mesh = mesh(&triangles);
        check_every_depth(&mesh);
        assert_eq!(expected_boxes(&mesh, 1, true), [bounds(&triangles)]);

        let mut outputs = large_outputs();
        let boxes = Boxes::at_depth(2);
        outputs.update(&boxes.of_mesh(&mesh)).unwrap();
        let bent = transformed(triangles, |at| Vec3::new(at.x, at.y + at.x.sin(), 2.0 * at.z));
        with_mesh_data(&bent, |data| mesh.refit(&data)).unwrap();
        check_every_depth(&mesh);
        assert_eq!(expected_boxes(&mesh, 1, true), [bounds(&bent)]);
        assert_eq!(changes(&mut outputs, &boxes.of_mesh(&mesh)), "g");
    }
}

#[test]
fn leaves_above_the_depth_still_show() {
    // The far triangle is a leaf of the root, and the cluster's leaves are deeper.
    let cluster = random::soup(&mut Rng::with_seed(4), 900, 1.0, 0.1);
    let far = transformed(cluster[..1].to_vec(), |at| at + 20.0);
    let mesh = mesh(&[cluster, far.clone()].concat());
    assert!(mesh.stats().max_depth > 3);
    for depth in 2..=mesh.stats().max_depth {
        let positions = fill_buffers(Boxes::at_depth(depth), &mesh).0;
        let boxes = positions.chunks(8).map(|positions| Aabb::around(positions.iter().copied()));
        assert_eq!(boxes.filter(|it| is_near(it, &bounds(&far))).count(), 1);
    }
}

#[test]
fn buffers_that_are_too_small_are_left_alone() {
    let mesh = mesh(&tiled_floor(4));
    let root = Boxes::at_depth(1);
    let mut vertices = [Vec3::splat(7.0); 8];
    let mut indices = [77; 24];
    let full = |buffer, had| Err(Error::Full { buffer, had, needed: had + 1 });
    assert_eq!(
        root.fill(mesh.walk(), &mut vertices[1..], &mut indices),
        full(Buffer::BoxVertices, 7)
    );
    assert_eq!(
        root.fill(mesh.walk(), &mut vertices, &mut indices[1..]),
        full(Buffer::BoxIndices, 23)
    );
    assert_eq!((vertices, indices), ([Vec3::splat(7.0); 8], [77; 24]));
}

#[test]
fn roots_come_and_go_with_the_scene_and_follow_their_shapes() {
    let cube = closed_box([0.0, 1.0], [0.0, 1.0], [0.0, 1.0]);
    let mut scene = scene(&[(1, cube.clone()), (2, cube)]);
    let mut outputs = large_outputs();
    let root = Boxes::at_depth(1);
    let [first, second] = [1, 2].map(|id| scene.find_shape(id).unwrap());
    assert_eq!(changes(&mut outputs, &root.of_shapes(&scene)), "+ +");

    let gone = scene.remove_shape(first).unwrap();
    assert_eq!(changes(&mut outputs, &root.of_shapes(&scene)), "-");
    scene
        .set_transform(second, Transform::at([5.0, 0.0, 0.0]).with_scale([2.0, 3.0, 4.0]))
        .unwrap();
    assert_eq!(changes(&mut outputs, &root.of_shapes(&scene)), "t");
    let ends = PrimitiveLog::of_outputs(&outputs).lines.into_iter().flat_map(|line| line.0);
    assert!(is_near(&Aabb::around(ends), &Aabb::new([5.0, 0.0, 0.0], [7.0, 3.0, 4.0])));

    scene.add_shape(&Shape::new(3, gone.geometry)).unwrap();
    assert_eq!(changes(&mut outputs, &root.of_shapes(&scene)), "+");
    assert_eq!(PrimitiveLog::of(&Boxes::at_depth(9).of_scene(&scene)).lines.len(), 2 * 12);
}
