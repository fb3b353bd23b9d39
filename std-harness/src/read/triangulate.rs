//! Cuts a face with any number of corners into triangles that keep its winding.

use anyhow::{Result, ensure};
use earcut::Earcut;

use crate::{level::area_vector, limits};

/// Appends the triangles of the face with these corners.
pub(super) fn triangulate(
    corners: &[u32],
    vertices: &[[f32; 3]],
    triangles: &mut Vec<[u32; 3]>,
) -> Result<()> {
    let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
    if corners.len() == 3 {
        triangles.extend(fan);
        return Ok(());
    }
    let area_of =
        |triangle: [u32; 3]| area_vector(triangle.map(|vertex| vertices[vertex as usize].into()));
    let normal = fan
        .clone()
        .map(area_of)
        .fold([0.0; 3], |sum, area| [0, 1, 2].map(|axis| sum[axis] + area[axis]));
    let across = (1..3)
        .fold(0, |best, axis| if normal[axis].abs() > normal[best].abs() { axis } else { best });
    let is_reversed = |triangle: [u32; 3]| area_of(triangle)[across] * normal[across] < 0.0;

    // A fan is right unless one of its triangles is turned over, and it is what other tools make of
    // a quad that isn't flat.
    if !fan.clone().any(is_reversed) {
        triangles.extend(fan);
        return Ok(());
    }
    let most = limits::CONCAVE_CORNERS;
    ensure!(
        corners.len() <= most,
        "a concave face has over {most} corners; export it as triangles"
    );
    let flat = corners.iter().map(|&vertex| {
        [1, 2].map(|step| f64::from(vertices[vertex as usize][(across + step) % 3]))
    });
    let mut ears: Vec<u32> = Vec::new();
    Earcut::new().earcut(flat, &[], &mut ears);
    triangles.extend(ears.as_chunks().0.iter().map(|ear: &[u32; 3]| {
        let [a, b, c] = ear.map(|corner| corners[corner as usize]);
        if is_reversed([a, b, c]) { [a, c, b] } else { [a, b, c] }
    }));
    Ok(())
}
