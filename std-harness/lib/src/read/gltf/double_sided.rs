//! Turns double-sided floors over, if they are wound to face down.
//!
//! Modellers export nearly every material as double-sided, so the undersides of solids are too, and
//! those must stay as they are. A floor is told from them by being a sheet, with no top of its own.

use trailcast::{UpAxis, Vec3};

use crate::level::{orientation::face_down, welded};

/// Reverses the double-sided triangles of each sheet of one object that faces down. A sheet is the
/// triangles that edges join with the same winding.
pub(super) fn turn_floors_up(
    triangles: &mut [[u32; 3]],
    is_double_sided: &[bool],
    vertices: &[[f32; 3]],
) {
    let up = UpAxis::Y.vector();
    let corners =
        |triangle: &[u32; 3]| triangle.map(|vertex| Vec3::from(vertices[vertex as usize]));
    let is_in_doubt = |(triangle, &is_double_sided): (&[u32; 3], &bool)| {
        is_double_sided && face_down([corners(triangle)].into_iter(), up)
    };
    if !triangles.iter().zip(is_double_sided).any(is_in_doubt) {
        return;
    }
    let mut members: Vec<(u32, usize)> = sheets(triangles, vertices).into_iter().zip(0..).collect();
    members.sort_unstable();
    for sheet in members.chunk_by(|left, right| left.0 == right.0) {
        if face_down(sheet.iter().map(|&(_, index)| corners(&triangles[index])), up) {
            let turned = sheet.iter().filter(|&&(_, index)| is_double_sided[index]);
            turned.for_each(|&(_, index)| triangles[index].swap(1, 2));
        }
    }
}

/// For each triangle, the index of one that stands for its sheet, by union-find.
fn sheets(triangles: &[[u32; 3]], vertices: &[[f32; 3]]) -> Vec<u32> {
    fn root(parents: &mut [u32], mut index: u32) -> u32 {
        while parents[index as usize] != index {
            parents[index as usize] = parents[parents[index as usize] as usize];
            index = parents[index as usize];
        }
        index
    }
    let first = triangles.as_flattened().iter().min().map_or(0, |&it| it as usize);
    let welded = welded(&vertices[first..]);
    let edges = triangles.iter().zip(0..).flat_map(|(triangle, index)| {
        let [a, b, c] = triangle.map(|vertex| welded[vertex as usize - first]);
        [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], from < to, index))
    });
    let mut edges: Vec<([u32; 2], bool, u32)> = edges.collect();
    edges.sort_unstable();

    let mut parents: Vec<u32> = (0..triangles.len() as u32).collect();
    for uses in edges.chunk_by(|left, right| left.0 == right.0) {
        // The uses that run each way are sorted apart.
        if uses[0].1 != uses[uses.len() - 1].1 {
            for &(.., index) in uses {
                let [own, other] = [index, uses[0].2].map(|it| root(&mut parents, it));
                parents[own as usize] = other;
            }
        }
    }
    (0..triangles.len() as u32).map(|index| root(&mut parents, index)).collect()
}
