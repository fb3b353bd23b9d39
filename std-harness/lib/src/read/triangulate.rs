//! Triangulates a face of an OBJ or STL file, keeping its winding: as a fan if possible, and
//! otherwise by ear clipping.

use anyhow::{Result, ensure};
use earcut::Earcut;

use crate::{level::area_vector, limits};

/// Appends the triangles of a face. `face` holds at least three indices into `vertices`.
pub(super) fn triangulate(
    face: &[u32],
    vertices: &[[f32; 3]],
    triangles: &mut Vec<[u32; 3]>,
) -> Result<()> {
    let fan = face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]);
    if face.len() == 3 {
        triangles.extend(fan);
        return Ok(());
    }
    let area_of =
        |triangle: [u32; 3]| area_vector(triangle.map(|vertex| vertices[vertex as usize].into()));
    let normal = fan
        .clone()
        .map(area_of)
        .fold([0.0; 3], |sum, area| [0, 1, 2].map(|axis| sum[axis] + area[axis]));
    let normal_axis = (1..3)
        .fold(0, |best, axis| if normal[axis].abs() > normal[best].abs() { axis } else { best });
    let is_reversed =
        |triangle: [u32; 3]| area_of(triangle)[normal_axis] * normal[normal_axis] < 0.0;

    // A fan is correct unless one of its triangles is flipped, and it matches how other tools split
    // a non-planar quad.
    if !fan.clone().any(is_reversed) {
        triangles.extend(fan);
        return Ok(());
    }
    let limit = limits::CONCAVE_FACE_VERTICES;
    ensure!(face.len() <= limit, "a concave face has over {limit} corners; export it as triangles");
    let projected = face.iter().map(|&vertex| {
        [1, 2].map(|step| f64::from(vertices[vertex as usize][(normal_axis + step) % 3]))
    });
    let mut ears: Vec<u32> = Vec::new();
    Earcut::new().earcut(projected, &[], &mut ears);
    triangles.extend(ears.as_chunks().0.iter().map(|ear: &[u32; 3]| {
        let [a, b, c] = ear.map(|index| face[index as usize]);
        if is_reversed([a, b, c]) { [a, c, b] } else { [a, b, c] }
    }));
    Ok(())
}
