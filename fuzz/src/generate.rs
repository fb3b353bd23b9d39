//! Generates triangles, bake settings, filters and casts from the fuzzer's input.

use trailcast::{
    Aabb, Area, AreaFilter, BakeSettings, Cast, Convex, Link, Ray, Sweep, Transform, Triangle, Vec3,
};
use trailcast_std::{Level, level::Object};

use crate::FuzzInput;

/// Floors, ramps, boxes, pillars and loose triangles around the origin, until the input runs out.
pub fn triangles(input: &mut FuzzInput<'_>, max_parts: usize, half_extent: f32) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    for _ in 0..max_parts {
        if input.is_exhausted() {
            break;
        }
        let kind = input.below(5);
        let is_solid = input.below(8) == 1;
        let area = Area::new(input.byte() % 3)
            .ok()
            .filter(|_| input.byte() < 240)
            .unwrap_or(Area::BLOCKED);
        let part = match kind {
            0 => floor_quad(&input.bounds(half_extent), 0.0),
            1 => floor_quad(&input.bounds(half_extent), input.within(0.5 * half_extent)),
            2 => box_triangles(&input.bounds(half_extent)),
            3 => box_triangles(&Aabb::centered(
                input.point(half_extent),
                [input.up_to(0.1 * half_extent), half_extent, input.up_to(0.1 * half_extent)],
            )),
            _ => vec![[(); 3].map(|()| input.point(half_extent))],
        };
        triangles.extend(
            part.into_iter().map(|it| Triangle::new(it).with_area(area).with_solid(is_solid)),
        );
    }
    triangles
}

/// The bottom face of a box, facing up, and sloped to climb by `rise` along x.
pub fn floor_quad(&Aabb { min, max }: &Aabb, rise: f32) -> Vec<[Vec3; 3]> {
    let [a, b] = [min.z, max.z].map(|z| Vec3::new(min.x, min.y, z));
    let [c, d] = [max.z, min.z].map(|z| Vec3::new(max.x, min.y + rise, z));
    vec![[a, b, c], [a, c, d]]
}

/// The twelve triangles of a box.
pub fn box_triangles(&Aabb { min, max }: &Aabb) -> Vec<[Vec3; 3]> {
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

/// A level of one object, whose triangles share no vertices.
pub fn level(triangles: &[Triangle]) -> Level {
    let vertices = triangles.iter().flat_map(|it| it.corners.map(Vec3::to_array)).collect();
    let triangles =
        (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect();
    Level { vertices, objects: vec![Object { triangles, ..Object::default() }], ..Level::default() }
}

/// Valid settings, whose tile (0, 0) starts at -3.2 on both horizontal axes.
pub fn settings(input: &mut FuzzInput<'_>) -> BakeSettings {
    let height = input.pick(&[1.8, 0.1, 0.5, 1.0]);
    let mut settings =
        BakeSettings::for_agent(input.pick(&[0.0, 0.2, 0.4, 0.7]), height, input.up_to(height));
    settings.cell_size = Some(0.2);
    settings.cell_height = Some(input.pick(&[0.1, 0.02, 0.5]));
    settings.origin = Vec3::new(-3.2, 0.0, -3.2);
    settings.tile_cells = input.pick(&[32, 16, 24, 7, 2, 1]);
    settings.max_slope_degrees = 90.0 - input.up_to(90.0);
    settings.strict_clearance = input.boolean();
    settings.max_edge_length = input.boolean().then(|| input.up_to(3.2));
    settings.max_edge_error_cells = input.pick(&[1.3, 0.0, 0.6, 3.0, 20.0]);
    settings.min_region_cells = input.pick(&[0, 4, 64]);
    settings.merge_region_cells = input.pick(&[400, 0, 20, u32::MAX]);
    settings.max_polygon_corners = input.pick(&[6, 5, 4, 3]);
    settings.detail_spacing_cells = input.pick(&[6, 0, 1, 2, 3, u32::MAX]);
    settings.detail_error_cells = input.pick(&[1.0, 0.0, 0.3, 5.0]);
    settings
}

/// What an [`AreaFilter`] is made from: the costs of the areas 0 to 2, and the flags to exclude.
pub struct FilterRules {
    costs: [f32; 3],
    excluded: u32,
}

impl FilterRules {
    /// Reads one byte, of which 0 gives the default filter.
    pub fn new(input: &mut FuzzInput<'_>) -> Self {
        const COSTS: [[f32; 4]; 3] =
            [[1.0, 1.0, 3.0, 0.0], [1.0, 0.1, 10.0, f32::INFINITY], [1.0, 1.5, 0.0, 1e9]];
        let bits = usize::from(input.byte());
        let costs = [0, 1, 2].map(|id| COSTS[id][bits >> (2 * id) & 3]);
        Self { costs, excluded: [0, 0, 8, 2][bits >> 6] }
    }

    pub fn filter(&self) -> AreaFilter {
        (0..).zip(self.costs).fold(
            AreaFilter::new().excluding(self.excluded),
            |filter, (id, cost)| {
                filter.with_cost(Area::new(id).expect("an area"), cost).expect("a cost")
            },
        )
    }

    pub fn allows(&self, link: &Link) -> bool {
        let cost = self.costs[usize::from(link.area.id())];
        link.flags != 0 && link.flags & self.excluded == 0 && cost.is_finite()
    }
}

/// Calls `run` with a ray, a sweep or an overlap near `center`, unless the input gives an invalid
/// one.
pub fn with_cast(
    input: &mut FuzzInput<'_>,
    (center, half_extent): (Vec3, f32),
    run: impl FnOnce(Cast<'_>),
) -> Option<()> {
    let start = center + input.point(half_extent);
    let direction = input.point(1.0);
    let size = input.point(0.25 * half_extent).abs();
    let range = input.up_to(4.0 * half_extent);
    let start = input.or_extreme_point(start);
    let range = input.or_extreme(range);
    let solid = match input.below(5) {
        4 => Convex::cylinder(Transform::at(start).with_rotation(input.rotation()), size.x, size.y),
        0 => Convex::sphere(start, size.x),
        1 => Convex::capsule(start, start + input.point(0.25 * half_extent), size.x),
        2 => Convex::cuboid(Transform::at(start).with_rotation(input.rotation()), size),
        _ => Convex::triangle([start, start + size, start + input.point(0.25 * half_extent)]),
    };
    match input.below(5) {
        3 => run(Cast::Ray(&Ray::new(start, direction, range).ok()?.starting_at(size.x).ok()?)),
        4 => run(Cast::Sweep(&Sweep::by(solid.ok()?, Vec3::ZERO).ok()?)),
        0 => run(Cast::Ray(&Ray::new(start, direction, range).ok()?)),
        1 => run(Cast::Sweep(&Sweep::new(solid.ok()?, direction, range).ok()?)),
        _ => run(Cast::Overlap(&solid.ok()?)),
    }
    Some(())
}
