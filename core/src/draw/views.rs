//! The things that can be drawn.

use super::{Color, Sink, Style};
use crate::{
    geometry::Ray,
    math::Vec3,
    memory::Storage,
    nav::{NavMesh, Path},
    scene::{Hit, HitBuffer, Scene, Shape},
    tile::{Grid, Tile},
};

/// Draws triangles in one colour.
pub fn triangles(
    triangles: impl IntoIterator<Item = [Vec3; 3]>,
    color: Color,
    sink: &mut impl Sink,
) {
    triangles.into_iter().for_each(|corners| sink.triangle(corners, color));
}

/// Draws each shape of a scene in the colour that `color_of` gives it, if any.
pub fn scene(
    scene: &Scene<impl Storage, impl Storage>,
    color_of: impl Fn(&Shape) -> Option<Color>,
    sink: &mut impl Sink,
) {
    for (handle, shape) in scene.shapes() {
        if let (Some(color), Ok(corners)) = (color_of(&shape), scene.triangles(handle)) {
            triangles(corners, color, sink);
        }
    }
}

/// So many cell heights upwards. The surface may be a cell height under the ground that it stands
/// for, so it is drawn above itself.
fn lift(grid: &Grid, cells: f32) -> Vec3 {
    grid.up().to_world(Vec3::new(0.0, cells * grid.cell_height(), 0.0))
}

/// Draws a tile's surface by area, and its polygons' edges along that surface.
pub fn tile(tile: &Tile<'_>, sink: &mut impl Sink) {
    let lift = lift(tile.grid(), 1.0);
    for polygon in tile.polygons() {
        let surface = polygon.surface().map(|corners| corners.map(|corner| corner + lift));
        triangles(surface, Color::of_area(polygon.area()), sink);
        for (ends, is_wall) in polygon.outline() {
            let style = if is_wall {
                Style::new(Color::WALL_EDGE, 1.8)
            } else {
                Style::new(Color::INNER_EDGE, 0.8)
            };
            sink.line(ends.map(|end| end + lift), style);
        }
    }
}

/// Draws every loaded tile.
pub fn navmesh(navmesh: &NavMesh<impl Storage, impl Storage>, sink: &mut impl Sink) {
    navmesh.tiles().for_each(|loaded| tile(&loaded, sink));
}

/// Draws a path a little above the ground, with a mark at each point.
pub fn path(path: &Path<'_>, grid: &Grid, sink: &mut impl Sink) {
    let (lift, style) = (lift(grid, 2.5), Style::new(Color::PATH, 3.5).showing_through());
    for (index, &point) in path.points.iter().enumerate() {
        let next = path.points.get(index + 1);
        if let Some(&next) = next {
            sink.line([point + lift, next + lift], style);
        }
        let is_end = index == 0 || next.is_none();
        sink.point(point + lift, grid.agent_height() * if is_end { 0.2 } else { 0.08 }, style);
    }
}

/// Draws a ray as far as its block, or else its range or `length` if that is less. Hits are marked,
/// and the block has its normal.
pub fn raycast<Slots>(ray: &Ray, hits: &HitBuffer<Slots>, length: f32, sink: &mut impl Sink)
where
    Slots: AsRef<[Hit]> + AsMut<[Hit]>,
{
    let distance =
        hits.block().map_or(crate::math::min(length, ray.max_distance()), |block| block.distance);
    let (radius, style) = (0.015 * distance, Style::new(Color::RAY, 2.5).showing_through());
    sink.line([ray.origin(), ray.at(distance)], style);
    for touch in hits.touches() {
        sink.point(touch.position, radius, Style { color: Color::TOUCH, ..style });
    }
    if let Some(block) = hits.block() {
        sink.point(block.position, radius, style);
        sink.line([block.position, block.position + block.normal * (4.0 * radius)], style);
    }
}
