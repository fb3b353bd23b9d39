//! Gives a polygon the heights of a given surface: the surface's vertices that lie within it, and the
//! points where the surface's edges cross its own, joined as the surface joins them.

use super::frame::TileFrame;
use crate::{
    bake::{
        context::WorkMeter,
        polymesh::{HalfEdgeMesh, NO_EDGE, Triangulator},
    },
    error::{Limit, Result},
    math::{Vec3, square_root},
    memory::{SliceVec, sort_by},
    tile::{PolygonEdge, StoredPolygon, TilePoint, orient_2d},
};

/// The half-edges that the detail mesh of a surface of so many triangles may take.
pub(super) fn most_half_edges(triangles: usize) -> Result<usize> {
    // Each of a triangle's edges brings one vertex at most, or crosses the outline twice.
    Limit::PatchVertices
        .check(triangles)
        .map(|count| (24 * count + 32).min(usize::from(NO_EDGE) - 2))
}

/// Appends a polygon's detail mesh to `details`, unless its corners alone give the surface. `mesh` is
/// empty.
pub(super) fn add_detail(
    polygon: &mut StoredPolygon,
    surface: &[[Vec3; 3]],
    frame: &TileFrame,
    (mut mesh, details): (HalfEdgeMesh<'_>, &mut SliceVec<'_, TilePoint>),
) -> Result<()> {
    let start = details.len();
    let triangles = || surface.iter().map(|triangle| triangle.map(|vertex| frame.local(vertex)));
    let number_of = |index: usize| u16::from(polygon.len) + (index - start) as u16;
    let mut last = None;
    for (corner, edge) in (0..).zip(polygon.edges()) {
        last = Some(mesh.extend_outline(last, edge.from, corner)?);
        let first = details.len();
        for [a, b, c] in triangles() {
            for ends in [[a, b], [b, c], [c, a]] {
                let along = |point: TilePoint| edge.from.dot(edge.to, point);
                if let Some(point) = point_on_edge(&edge, ends, frame)
                    && details[first..].iter().all(|&other| along(other) != along(point))
                {
                    details.push(point)?;
                }
            }
        }
        sort_by(&mut details[first..], |a, b| {
            edge.from.dot(edge.to, *a) < edge.from.dot(edge.to, *b)
        });
        for index in first..details.len() {
            last = Some(mesh.extend_outline(last, details[index], number_of(index))?);
        }
    }
    let mut triangulator = Triangulator::new(&mesh, false);
    while !triangulator.advance(&mut mesh, &mut WorkMeter::default())? {}

    for vertex in triangles().flatten() {
        let is_inside =
            polygon.edges().all(|edge| depth(&edge, vertex) > frame.weld_distance.into());
        let point = frame.round(vertex);
        if is_inside && let Some(triangle) = triangle_to_split(&mesh, point) {
            mesh.insert(triangle, point, number_of(details.push(point)?))?;
            while mesh.flip_queue != NO_EDGE {
                mesh.flip_next();
            }
        }
    }

    follow_edges(&mut mesh, surface, frame);

    let vertices = details.len() - start;
    let is_level = polygon.heights[0] == polygon.heights[1];
    if vertices == 0 && (is_level || polygon.len == 3) {
        return Ok(());
    }
    for point in &details[start..] {
        polygon.heights = [polygon.heights[0].min(point.y), polygon.heights[1].max(point.y)];
    }
    for first in triangles_of(&mesh) {
        let [x, y, z] = [first, mesh[first].next, mesh[first].previous].map(|it| mesh[it].vertex);
        details.push(TilePoint { x, y, z })?;
    }
    polygon.detail_start = start as u32;
    polygon.detail_vertices = vertices as u16;
    polygon.detail_triangles = (details.len() - start - vertices) as u16;
    Ok(())
}

/// Flips each diagonal whose other way crosses fewer of the surface's edges. While two triangulations
/// of the same points differ, there is such a flip (Hanke, Ottmann and Schuierer).
fn follow_edges(mesh: &mut HalfEdgeMesh<'_>, surface: &[[Vec3; 3]], frame: &TileFrame) {
    let reach = f32::from(frame.weld_distance);
    let straddles = |line: [Vec3; 2], ends: [Vec3; 2]| {
        let [here, there] = ends.map(|end| distance_left_of(line, end));
        here.min(there) < -reach && here.max(there) > reach
    };
    let crossings = |ends: [TilePoint; 2]| {
        let own = ends.map(TilePoint::to_vec3);
        let triangles = surface.iter().map(|triangle| triangle.map(|vertex| frame.local(vertex)));
        let edges = triangles.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        edges.filter(|&edge| straddles(own, edge) && straddles(edge, own)).count()
    };
    // Each flip lowers the sum of the crossings, so this ends.
    let mut has_flipped = true;
    while core::mem::take(&mut has_flipped) {
        for diagonal in 0..mesh.len() {
            let twin = mesh[diagonal].twin;
            if twin == NO_EDGE || twin < diagonal {
                continue;
            }
            let [from, to] = [diagonal, twin].map(|half| mesh[half].position);
            let [left, right] = [diagonal, twin].map(|half| mesh.before(half));
            let is_convex = orient_2d(from, right, left) > 0 && orient_2d(to, left, right) > 0;
            if is_convex && crossings([left, right]) < crossings([from, to]) {
                mesh.flip(diagonal);
                has_flipped = true;
            }
        }
    }
}

/// How far inside an edge a local point is, in subcells.
fn depth(edge: &PolygonEdge, point: Vec3) -> f32 {
    distance_left_of([edge.from, edge.to].map(TilePoint::to_vec3), point)
}

/// On the ground plane. It is NaN for a line of no length, which so is crossed by nothing.
fn distance_left_of([from, to]: [Vec3; 2], point: Vec3) -> f32 {
    let along = to - from;
    along.cross(point - from).y / square_root(along.x * along.x + along.z * along.z)
}

/// Where an edge of the surface starts on a polygon's edge or crosses it, away from the corners.
fn point_on_edge(
    edge: &PolygonEdge,
    [from, to]: [Vec3; 2],
    frame: &TileFrame,
) -> Option<TilePoint> {
    let reach = f32::from(frame.weld_distance);
    let [here, there] = [depth(edge, from), depth(edge, to)];
    let is_crossing = here > reach && there < -reach;
    let is_crossing_back = here < -reach && there > reach;
    let point = match here.abs() <= reach {
        true => from,
        false if is_crossing => from.lerp(to, here / (here - there)),
        false if is_crossing_back => to.lerp(from, there / (there - here)),
        false => return None,
    };
    // The point steps along the edge's longer axis, and is rounded outwards on the other.
    let [x, z] = edge.from.to(edge.to);
    let offset = point - edge.from.to_vec3();
    let steps = x.abs().max(z.abs());
    let fraction = (offset.x * x as f32 + offset.z * z as f32) / (x * x + z * z) as f32;
    let taken = (fraction * steps as f32 + 0.5) as i64;
    let margin = 4 * i64::from(frame.weld_distance);
    (margin < taken && taken < steps - margin).then_some(())?;
    let moved = |start: u16, total: i64, is_outward_up: bool| {
        let bias = if is_outward_up { steps - 1 } else { 0 };
        (i64::from(start) + (total * taken + bias).div_euclid(steps)) as u16
    };
    Some(TilePoint {
        x: moved(edge.from.x, x, z < 0),
        y: frame.round(point).y,
        z: moved(edge.from.z, z, x > 0),
    })
}

/// The first edge of each triangle.
fn triangles_of<'a>(mesh: &'a HalfEdgeMesh<'_>) -> impl Iterator<Item = u16> + 'a {
    (0..mesh.len()).filter(|&edge| edge < mesh[edge].next && edge < mesh[edge].previous)
}

/// The triangle that holds a point, unless the point is a vertex already.
fn triangle_to_split(mesh: &HalfEdgeMesh<'_>, point: TilePoint) -> Option<u16> {
    triangles_of(mesh).find(|&first| {
        mesh.face(first).all(|edge| {
            let side = orient_2d(mesh[edge].position, mesh.end(edge), point);
            (side > 0 || (side == 0 && mesh[edge].twin != NO_EDGE))
                && mesh[edge].position.key_2d() != point.key_2d()
        })
    })
}
