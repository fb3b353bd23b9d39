//! The navmesh keeps 95% of the agent's radius from walls and obstacles, or all of it with strict
//! clearance.

use fastrand::Rng;
use trailcast::{BakeSettings, Obstacle, Vec3, WithVolumes};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

use super::{
    LARGE, PERSON,
    placement::{Footprint, Placement},
};
use crate::support::{
    flat_level::{distance_to_polygon, to_2d},
    *,
};

const BOX: Footprint = Footprint::Rectangle { x: [-3.0, 3.0], z: [-1.0, 1.0] };

/// Shapes with a sharp tip, with no thickness to speak of, and round ones over and under a cell.
const OTHER_SHAPES: [Footprint; 4] = [
    Footprint::Wedge { length: 3.0, width: 1.0 },
    Footprint::Rectangle { x: [-2.0, 2.0], z: [0.0, 0.01] },
    Footprint::Circle { center: Vec3::ZERO, radius: 1.1 },
    Footprint::Circle { center: Vec3::ZERO, radius: 0.04 },
];

/// The least 2D distance between some convex outlines and the navmesh's polygons on the floor at
/// `floor_y`. It is zero if they overlap.
pub(super) fn clearance_from(
    navmesh: &LoadedNavMesh,
    outlines: &[Vec<[f64; 2]>],
    floor_y: f32,
) -> f64 {
    let polygons = navmesh
        .tiles()
        .flat_map(|tile| tile.polygons())
        .filter(|polygon| polygon.corners().all(|corner| corner.y < floor_y + 1.0));
    let gaps = polygons.flat_map(|polygon| {
        let corners: Vec<_> = polygon.corners().map(to_2d).collect();
        outlines.iter().map(move |outline| distance_between(&corners, outline))
    });
    gaps.fold(f64::MAX, f64::min)
}

/// The distance between two convex polygons that are wound as the navmesh's are.
fn distance_between(first: &[[f64; 2]], second: &[[f64; 2]]) -> f64 {
    let orders = [(first, second), (second, first)];
    let is_separated = orders.iter().any(|(polygon, other)| {
        polygon.iter().zip(polygon.iter().cycle().skip(1)).any(|(a, b)| {
            other.iter().all(|[x, z]| (b[1] - a[1]) * (x - a[0]) < (b[0] - a[0]) * (z - a[1]))
        })
    });
    let distances = orders
        .iter()
        .flat_map(|(polygon, other)| other.iter().map(|&at| distance_to_polygon(polygon, at)));
    if is_separated { distances.fold(f64::MAX, f64::min) } else { 0.0 }
}

#[derive(Clone, Copy, Debug)]
enum Made {
    OfWalls,
    AsObstacle,
}

/// The nearest that the navmesh comes to a shape at any placement, in radii.
fn nearest_in_radii(shape: Footprint, made: Made, settings: &BakeSettings, count: u64) -> f64 {
    let mut triangles = floor([-5.0, 5.0], 0.0, [-3.0, 3.0]);
    let mut obstacles = Vec::new();
    match made {
        // The lid leaves no headroom on the floor inside.
        Made::OfWalls => triangles.extend([shape.walls(), shape.lid(1.2)].concat()),
        Made::AsObstacle => obstacles.push(shape),
    }
    let gaps = seeds(count).map(|seed| {
        let placement = Placement::new(seed);
        let navmesh = placement.bake(&triangles, &obstacles, settings);
        let outline = shape.outline().iter().map(|&at| to_2d(placement.to_world(at))).collect();
        clearance_from(&navmesh, &[outline], placement.to_world(Vec3::ZERO).y)
    });
    gaps.fold(f64::MAX, f64::min) / f64::from(settings.agent_radius)
}

/// Asserts that the navmesh keeps `radii` from each shape, and somewhere not much more.
#[track_caller]
fn assert_clearance(shapes: &[Footprint], settings: &BakeSettings, count: u64, radii: f64) {
    let mut is_kept = true;
    for &shape in shapes {
        for made in [Made::OfWalls, Made::AsObstacle] {
            let nearest = nearest_in_radii(shape, made, settings, count);
            let BakeSettings { agent_radius, strict_clearance, .. } = settings;
            println!(
                "{nearest:.3} radii of {agent_radius} from {shape:?} {made:?}, strict: {strict_clearance}"
            );
            is_kept &= (radii..radii + 0.3).contains(&nearest);
        }
    }
    assert!(is_kept, "the navmesh doesn't keep {radii} radii");
}

#[test]
fn the_navmesh_keeps_nearly_the_radius_from_a_turned_box() {
    assert_clearance(&[BOX], &PERSON, 200, 0.95);
}

#[test]
fn the_navmesh_keeps_nearly_the_radius_from_tips_sheets_and_cylinders() {
    assert_clearance(&OTHER_SHAPES, &PERSON, 24, 0.95);
    assert_clearance(&OTHER_SHAPES, &LARGE, 12, 0.95);
}

#[test]
fn the_navmesh_keeps_nearly_the_radius_whatever_the_cells() {
    for cell_size in [0.07, 0.15, 0.3, 0.4, 0.6] {
        let mut settings = PERSON;
        settings.cell_size = Some(cell_size);
        settings.min_region_cells = 0;
        let nearest = [Made::OfWalls, Made::AsObstacle]
            .map(|made| nearest_in_radii(OTHER_SHAPES[0], made, &settings, 12));
        println!("{nearest:.3?} radii in cells of {cell_size}");
        assert!(nearest.iter().all(|radii| (0.95..2.0).contains(radii)), "{nearest:?}");
    }
}

#[test]
fn strict_clearance_keeps_the_whole_radius_from_every_shape() {
    let mut settings = PERSON;
    settings.strict_clearance = true;
    assert_clearance(&[BOX], &settings, 40, 1.0);
    assert_clearance(&OTHER_SHAPES, &settings, 16, 1.0);
}

#[test]
fn strict_clearance_keeps_the_whole_radius_from_a_pillar() {
    let triangles =
        [floor([0.0, 6.0], 0.0, [0.0, 6.0]), closed_box([2.9, 3.1], [0.0, 3.0], [2.9, 3.1])]
            .concat();
    let pillar = [vec![[2.9, 2.9], [2.9, 3.1], [3.1, 3.1], [3.1, 2.9]]];
    let mut settings = person_settings();
    settings.cell_size = Some(0.02);
    settings.agent_radius = 1.0;
    assert!(clearance_from(&navmesh(&triangles, &settings), &pillar, 0.0) >= 0.95);
    settings.strict_clearance = true;
    for settings in [settings, untiled(&triangles, settings)] {
        let navmesh = navmesh(&triangles, &settings);
        let gap = clearance_from(&navmesh, &pillar, 0.0);
        // At most the radius, a mover's skin and a cell.
        assert!(
            (0.9999..1.045).contains(&gap) && walkable_area(&navmesh) >= 11.0,
            "{gap}, {}",
            walkable_area(&navmesh)
        );
    }
}

#[test]
fn strict_clearance_holds_for_any_pillars_obstacles_and_settings() {
    for mut rng in seeds(30).map(Rng::with_seed) {
        let mut settings = random::settings(&mut rng);
        settings.agent_radius = 0.1 * f32::from(rng.u8(1..12));
        settings.strict_clearance = true;
        let triangles = flat_level::triangles(&mut rng);
        let roofs = triangles.iter().filter(|triangle| triangle.bounds().min.y > 1.0);
        let mut outlines: Vec<Vec<_>> =
            roofs.map(|triangle| triangle.corners.map(to_2d).into()).collect();
        let at = random::point(&mut rng, 9.0) + 13.0;
        let wedge = [at, at + Vec3::new(0.3, 0.0, 3.0), at + Vec3::new(2.0, 0.0, 0.7)];
        outlines.push(wedge.map(to_2d).into());
        let obstacles = [Obstacle::prism(&wedge, 0.0, 1.0).into()];
        let navmesh = load_all(bake_within(
            &WithVolumes::new(&triangles[..], &obstacles),
            &bounds(&triangles),
            &settings,
        ))
        .unwrap();
        let gap = clearance_from(&navmesh, &outlines, 0.0) - f64::from(settings.agent_radius);
        assert!((-1e-3..0.25).contains(&gap), "{gap} more than the radius with {settings:?}");
    }
}
