//! Writes a navmesh as Wavefront OBJ, in the axes that it was baked in: its detail triangles, in a
//! group for each area and tag, and a line for each off-mesh link.

use std::{collections::BTreeMap, fmt::Write};

use super::VertexPool;
use crate::{names, navmesh::LoadedNavMesh};

/// Returns the OBJ file's text.
pub fn write(navmesh: &LoadedNavMesh) -> String {
    let mut vertices = VertexPool::default();
    let mut groups = BTreeMap::<_, String>::new();
    for polygon in navmesh.tiles().flat_map(|tile| tile.polygons()) {
        let faces = groups.entry((polygon.area().id(), polygon.tag())).or_default();
        for triangle in polygon.surface() {
            let [a, b, c] = triangle.map(|vertex| vertices.index_of(vertex) + 1);
            let _ = writeln!(faces, "f {a} {b} {c}");
        }
    }
    let mut links = String::new();
    for link in navmesh.links() {
        let [from, to] = link.ends.map(|end| vertices.index_of(end) + 1);
        let _ = writeln!(links, "g {}\nl {from} {to}", names::of_link(&link));
    }

    let mut text = String::from("# A Trailcast navmesh.\n");
    for [x, y, z] in vertices.points {
        let _ = writeln!(text, "v {x} {y} {z}");
    }
    for ((area, tag), faces) in groups {
        let _ = write!(text, "g {}\n{faces}", names::of_ground(area, tag));
    }
    text + &links
}
