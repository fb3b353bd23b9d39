//! Triangles, settings and casts, chosen by dice.

use trailcast::{Aabb, Area, BakeSettings, Cast, Convex, Ray, Sweep, Transform, Triangle, Vec3};
use trailcast_harness::level::{Level, Object};

use crate::Dice;

/// Floors, ramps, boxes and loose triangles within `reach` of the origin, until the dice are spent.
pub fn triangles(dice: &mut Dice<'_>, most_parts: usize, reach: f32) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    for _ in 0..most_parts {
        if dice.is_spent() {
            break;
        }
        let kind = dice.below(5);
        let is_solid = dice.below(8) == 1;
        let area =
            Area::new(dice.byte() % 3).ok().filter(|_| dice.byte() < 240).unwrap_or(Area::BLOCKED);
        let part = match kind {
            0 => sheet(&dice.bounds(reach), 0.0),
            1 => sheet(&dice.bounds(reach), dice.within(0.5 * reach)),
            2 => block(&dice.bounds(reach)),
            3 => block(&Aabb::centered(
                dice.point(reach),
                [dice.up_to(0.1 * reach), reach, dice.up_to(0.1 * reach)],
            )),
            _ => vec![[(); 3].map(|()| dice.point(reach))],
        };
        triangles.extend(
            part.into_iter().map(|it| Triangle::new(it).with_area(area).with_solid(is_solid)),
        );
    }
    triangles
}

/// The floor of a box, facing up, and rising so far along x.
pub fn sheet(&Aabb { min, max }: &Aabb, rise: f32) -> Vec<[Vec3; 3]> {
    let [a, b] = [min.z, max.z].map(|z| Vec3::new(min.x, min.y, z));
    let [c, d] = [max.z, min.z].map(|z| Vec3::new(max.x, min.y + rise, z));
    vec![[a, b, c], [a, c, d]]
}

pub fn block(&Aabb { min, max }: &Aabb) -> Vec<[Vec3; 3]> {
    let corner = |bits: usize| {
        Vec3::new(
            [min.x, max.x][bits >> 2],
            [min.y, max.y][bits >> 1 & 1],
            [min.z, max.z][bits & 1],
        )
    };
    let faces =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    faces
        .into_iter()
        .map(|face| face.map(corner))
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
        .collect()
}

pub fn level(triangles: &[Triangle]) -> Level {
    let vertices = triangles.iter().flat_map(|it| it.corners.map(Vec3::to_array)).collect();
    let triangles =
        (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect();
    Level { vertices, objects: vec![Object { triangles, ..Object::default() }], ..Level::default() }
}

/// Sound settings, whose tile (0, 0) starts at -3.2 on both level axes.
pub fn settings(dice: &mut Dice<'_>) -> BakeSettings {
    let height = dice.pick(&[1.8, 0.1, 0.5, 1.0]);
    let mut settings =
        BakeSettings::for_agent(dice.pick(&[0.0, 0.2, 0.4, 0.7]), height, dice.up_to(height));
    (settings.cell_size, settings.cell_height) = (Some(0.2), Some(dice.pick(&[0.1, 0.02, 0.5])));
    settings.origin = Vec3::new(-3.2, 0.0, -3.2);
    settings.tile_cells = dice.pick(&[32, 16, 24, 7, 2, 1]);
    settings.max_slope_degrees = 90.0 - dice.up_to(90.0);
    settings.strict_clearance = dice.flip();
    settings.max_edge_length = dice.flip().then(|| dice.up_to(3.2));
    settings.max_edge_error_cells = dice.pick(&[1.3, 0.0, 0.6, 3.0, 20.0]);
    settings.min_region_cells = dice.pick(&[0, 4, 64]);
    settings.merge_region_cells = dice.pick(&[400, 0, 20, u32::MAX]);
    settings.max_polygon_corners = dice.pick(&[6, 5, 4, 3]);
    settings.detail_spacing_cells = dice.pick(&[6, 0, 1, 2, 3, u32::MAX]);
    settings.detail_error_cells = dice.pick(&[1.0, 0.0, 0.3, 5.0]);
    settings
}

/// Calls `ask` with a ray, a sweep or an overlap near a point, unless the dice give an unsound one.
pub fn with_cast(
    dice: &mut Dice<'_>,
    (middle, reach): (Vec3, f32),
    ask: impl FnOnce(Cast<'_>),
) -> Option<()> {
    let start = middle + dice.point(reach);
    let direction = dice.point(1.0);
    let size = dice.point(0.25 * reach).abs();
    let range = dice.up_to(4.0 * reach);
    let start = dice.or_wild_point(start);
    let range = dice.or_wild(range);
    let solid = match dice.below(4) {
        0 => Convex::sphere(start, size.x),
        1 => Convex::capsule(start, start + dice.point(0.25 * reach), size.x),
        2 => Convex::cuboid(Transform::at(start).with_rotation(dice.rotation()), size),
        _ => Convex::triangle([start, start + size, start + dice.point(0.25 * reach)]),
    };
    match dice.below(3) {
        0 => ask(Cast::Ray(&Ray::new(start, direction, range).ok()?)),
        1 => ask(Cast::Sweep(&Sweep::new(solid.ok()?, direction, range).ok()?)),
        _ => ask(Cast::Overlap(&solid.ok()?)),
    }
    Some(())
}
