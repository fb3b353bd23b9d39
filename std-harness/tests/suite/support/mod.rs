//! Test geometry, and shorthands that build, bake and search it. The submodules hold the random
//! generators and the independent `f64` references.

pub(crate) mod cheapest_paths;
pub(crate) mod crowd_scenarios;
pub(crate) mod data;
pub(crate) mod flat_level;
pub(crate) mod folder;
pub(crate) mod meshes;
pub(crate) mod mover_driver;
pub(crate) mod open_world;
pub(crate) mod pictures;
pub(crate) mod placement;
pub(crate) mod random;
pub(crate) mod reference;
pub(crate) mod separating_axes;
pub(crate) mod shapes;
pub(crate) mod shortest_paths;
pub(crate) mod stored_level;
pub(crate) mod streaming;
pub(crate) mod synthetic_tiles;

use trailcast::{
    Aabb, BakeSettings, Baker, Event, IntoVec3, Markers, Mesh, MeshData, NavFilter, NavMesh,
    PathQuery, PathStatus, PolygonRef, Scene, SceneSize, Shape, Source, Storage, Tile, TileSet,
    TileSetData, Triangle, Vec3, Waypoint,
};
use trailcast_std::{
    Level, LoadedNavMesh,
    level::{Object, build_mesh},
    navmesh::load_all,
};

/// The bytes that each size has to spare, which an aligned buffer can do without.
pub(crate) const SLACK: usize = 4;

pub(crate) const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

/// How far a [person's](person_settings) navmesh keeps from a wall along the grid: the radius of
/// 0.4 and a mover's skin of 0.01, rounded up to 64ths of a cell.
pub(crate) const WALL_MARGIN: f64 = 0.4125;

/// The same for a ledge: the cell at its edge, the radius, and a 64th of a cell.
pub(crate) const LEDGE_MARGIN: f64 = 0.2 + 0.4 + 0.2 / 64.0;

/// What is left of a floor's side, between two ledges.
pub(crate) fn between_ledges(side: f64) -> f64 {
    side - 2.0 * LEDGE_MARGIN
}

#[track_caller]
pub(crate) fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

pub(crate) fn quad([a, b, c, d]: [[f32; 3]; 4]) -> Vec<Triangle> {
    vec![Triangle::new([a, b, c]), Triangle::new([a, c, d])]
}

/// A horizontal rectangle that faces up.
pub(crate) fn floor(x: [f32; 2], y: f32, z: [f32; 2]) -> Vec<Triangle> {
    slope(x, [y, y], z)
}

/// A floor of `side` by `side` unit squares at y = 0.
pub(crate) fn tiled_floor(side: u16) -> Vec<Triangle> {
    let span = |from: u16| [f32::from(from), f32::from(from + 1)];
    (0..side * side).flat_map(|index| floor(span(index % side), 0.0, span(index / side))).collect()
}

/// A rectangle that faces up, and rises along x from `y[0]` to `y[1]`.
pub(crate) fn slope(x: [f32; 2], y: [f32; 2], z: [f32; 2]) -> Vec<Triangle> {
    quad([[x[0], y[0], z[0]], [x[0], y[0], z[1]], [x[1], y[1], z[1]], [x[1], y[1], z[0]]])
}

/// A closed box, facing out.
pub(crate) fn closed_box(x: [f32; 2], y: [f32; 2], z: [f32; 2]) -> Vec<Triangle> {
    let faces =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let corner = |bits: usize| [x[bits >> 2], y[bits >> 1 & 1], z[bits & 1]];
    faces.into_iter().flat_map(|face| quad(face.map(corner))).collect()
}

pub(crate) fn transformed(
    mut triangles: Vec<Triangle>,
    transform: impl Fn(Vec3) -> Vec3,
) -> Vec<Triangle> {
    triangles.iter_mut().for_each(|triangle| triangle.corners = triangle.corners.map(&transform));
    triangles
}

pub(crate) fn solid(triangles: Vec<Triangle>) -> Vec<Triangle> {
    triangles.into_iter().map(|triangle| triangle.with_solid(true)).collect()
}

pub(crate) fn bounds(triangles: &[Triangle]) -> Aabb {
    Aabb::around(triangles.iter().flat_map(|triangle| triangle.corners))
}

pub(crate) fn level(triangles: &[Triangle]) -> Level {
    let vertices =
        triangles.iter().flat_map(|triangle| triangle.corners.map(Vec3::to_array)).collect();
    let triangles = (0..triangles.len() as u32)
        .map(|index| [0, 1, 2].map(|corner| 3 * index + corner))
        .collect();
    Level {
        vertices,
        objects: vec![Object { name: "level".into(), triangles, ..Object::default() }],
        ..Level::default()
    }
}

pub(crate) fn mesh(triangles: &[Triangle]) -> Mesh<Vec<u8>> {
    let level = level(triangles);
    build_mesh(&MeshData::new(&level.vertices, &level.objects[0].triangles)).unwrap()
}

/// A shape for each id and list of triangles, added in this order.
pub(crate) fn scene(shapes: &[(u32, Vec<Triangle>)]) -> Scene<Vec<u8>> {
    let meshes: Vec<_> = shapes.iter().map(|(_, triangles)| mesh(triangles)).collect();
    let size = SceneSize::of(&meshes);
    let mut scene = Scene::new(&size, vec![0xa5; size.storage_bytes()]).unwrap();
    for ((id, _), mesh) in shapes.iter().zip(&meshes) {
        let mesh = scene.add_mesh(mesh).unwrap();
        scene.add_shape(&Shape::new(*id, mesh)).unwrap();
    }
    scene
}

/// The bake settings for a person, in cells 0.2 wide and 0.1 high.
pub(crate) fn person_settings() -> BakeSettings {
    let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    settings.cell_size = Some(0.2);
    settings.cell_height = Some(0.1);
    settings
}

/// A baker whose scratch is ample, and full of garbage.
pub(crate) fn baker(settings: &BakeSettings) -> Baker<Vec<u8>> {
    Baker::new(settings, vec![0xa5; settings.scratch_bytes(12)]).unwrap()
}

/// Bakes and validates every tile within `bounds`.
pub(crate) fn bake_within(
    source: &(impl Source + ?Sized),
    bounds: &Aabb,
    settings: &BakeSettings,
) -> TileSet<Vec<u8>> {
    let mut baker = baker(settings);
    let grid = *baker.grid();
    let bake_tile = |coord| {
        let tile = baker.bake(coord, source).unwrap();
        tile.validate().unwrap_or_else(|fault| panic!("tile {coord}: {fault}"));
        tile.as_bytes().to_vec()
    };
    let stored: Vec<Vec<u8>> = grid.tiles_in(bounds).iter().map(bake_tile).collect();
    let tiles: Vec<Tile<'_>> =
        stored.iter().map(|bytes| Tile::from_bytes(bytes).unwrap()).collect();
    let data = TileSetData::new(settings, source, &tiles);
    TileSet::build(&data, vec![0xa5; data.storage_bytes()]).unwrap()
}

pub(crate) fn bake(triangles: &[Triangle], settings: &BakeSettings) -> TileSet<Vec<u8>> {
    bake_within(triangles, &bounds(triangles), settings)
}

pub(crate) fn navmesh(triangles: &[Triangle], settings: &BakeSettings) -> LoadedNavMesh {
    load_all(bake(triangles, settings)).unwrap()
}

/// The settings for baking some triangles as one tile.
pub(crate) fn untiled(triangles: &[Triangle], mut settings: BakeSettings) -> BakeSettings {
    settings.tile_cells = 0;
    settings.bounds = Some(bounds(triangles));
    settings
}

/// Bakes tile (0, 0) under an observer.
pub(crate) fn observe(
    source: &(impl Source + ?Sized),
    settings: &BakeSettings,
    mut observer: impl FnMut(Event<'_>),
) {
    assert!(baker(settings).step(source, u32::MAX, &mut observer).unwrap().tile.is_some());
}

/// Whether the tile stored in `bytes` has any polygon.
pub(crate) fn has_polygons(bytes: &[u8]) -> bool {
    !Tile::from_bytes(bytes).unwrap().is_empty()
}

pub(crate) fn walkable_area(navmesh: &LoadedNavMesh) -> f32 {
    navmesh.tiles().map(|tile| tile.walkable_area()).sum()
}

/// Search scratch for 2,048 nodes, full of garbage.
pub(crate) fn search_scratch() -> Vec<u8> {
    vec![0xa5; PathQuery::scratch_bytes(2048)]
}

/// The navmesh's height straight above or below a point, within half a metre.
pub(crate) fn height(
    navmesh: &NavMesh<Vec<u8>, impl Storage>,
    point: impl IntoVec3,
) -> Option<f32> {
    navmesh.nearest(point, [0.0, 0.5, 0.0]).unwrap().map(|found| found.position.y)
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FoundPath {
    pub(crate) status: PathStatus,
    pub(crate) points: Vec<Vec3>,
    pub(crate) length: f32,
}

pub(crate) fn find_path(
    navmesh: &NavMesh<Vec<u8>, impl Storage>,
    from: impl IntoVec3,
    to: impl IntoVec3,
) -> FoundPath {
    find_path_with(navmesh, &(), from, to)
}

/// Finds a path under a filter. If `to` is unreachable, the path ends at the nearest reachable
/// point.
pub(crate) fn find_path_with(
    navmesh: &NavMesh<Vec<u8>, impl Storage>,
    filter: &dyn NavFilter,
    from: impl IntoVec3,
    to: impl IntoVec3,
) -> FoundPath {
    let mut scratch = vec![0xa5; PathQuery::scratch_bytes(4096)];
    let mut points = [Vec3::ZERO; 256];
    let query = PathQuery::new(from, to).or_nearest();
    let path = navmesh.navigator_with(filter).find_path(&query, &mut scratch, &mut points).unwrap();
    FoundPath { status: path.status, points: path.points.to_vec(), length: path.length() }
}

pub(crate) fn waypoints_with(
    navmesh: &LoadedNavMesh,
    filter: &dyn NavFilter,
    markers: Markers,
    from: impl IntoVec3,
    to: impl IntoVec3,
) -> Vec<Waypoint> {
    let navigator = navmesh.navigator_with(filter);
    let mut scratch = vec![0xa5; PathQuery::scratch_bytes(4096)];
    let route = navigator.find_route(&PathQuery::new(from, to), &mut scratch).unwrap();
    navigator.waypoints(&route, markers, &mut [Waypoint::default(); 256]).unwrap().found().to_vec()
}

/// The value below which this percentage of some figures lies.
pub(crate) fn percentile(figures: &[f64], percent: usize) -> f64 {
    let mut sorted = figures.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) * percent / 100]
}

/// The 2D length of a path, ignoring heights.
pub(crate) fn length_2d(points: &[Vec3]) -> f64 {
    let step =
        |ends: &[Vec3]| f64::from(ends[1].x - ends[0].x).hypot(f64::from(ends[1].z - ends[0].z));
    points.windows(2).map(step).sum()
}

/// Every polygon that the default filter passes, which is each with any flag set.
pub(crate) fn all_polygons(navmesh: &LoadedNavMesh) -> Vec<PolygonRef> {
    let mut polygons = vec![PolygonRef::NONE; navmesh.polygons().count()];
    let everywhere = Aabb::new([-1e6; 3], [1e6; 3]);
    navmesh.navigator().polygons_in_box(&everywhere, &mut polygons).unwrap().found().to_vec()
}

/// Bakes a level for the default agent.
pub(crate) fn bake_level(level: &Level, tile_cells: u32) -> trailcast_std::bake::BakedLevel {
    let mut settings = BakeSettings::default();
    settings.tile_cells = tile_cells;
    trailcast_std::bake::bake(level, &settings, &Default::default()).unwrap()
}

/// Bakes a real level with the default settings, checks its scratch and its tiles, and loads them.
pub(crate) fn bake_and_validate(level: &Level, tile_cells: u32) -> LoadedNavMesh {
    let baked = bake_level(level, tile_cells);
    assert!(
        tile_cells == 0 || baked.scratch_peak_bytes <= 65_536,
        "{} bytes of scratch",
        baked.scratch_peak_bytes
    );
    baked.set.tiles().for_each(|tile| tile.unwrap().validate().unwrap());
    load_all(baked.set).unwrap()
}

/// Every order of some items.
pub(crate) fn permutations<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    items.iter().fold(vec![Vec::new()], |orders, item| {
        let inserted = |order: &Vec<T>, at: usize| {
            [&order[..at], std::slice::from_ref(item), &order[at..]].concat()
        };
        orders
            .iter()
            .flat_map(|order| (0..=order.len()).map(move |at| inserted(order, at)))
            .collect()
    })
}

/// The seeds `0..usual`, or `0..TRAILCAST_SEEDS` if that variable is set.
pub(crate) fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("TRAILCAST_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Recomputes the checksum of stored data, by the formula in docs/formats.md.
pub(crate) fn reseal(mut bytes: Vec<u8>) -> Vec<u8> {
    let words = bytes[16..].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    const MIXER: u32 = 0x9e37_79b1;
    let term = |(offset, word): (u32, u32)| {
        (offset.wrapping_mul(MIXER) ^ word).wrapping_mul(MIXER).rotate_left(15).wrapping_mul(MIXER)
    };
    let sum = match bytes.starts_with(b"TCMS\x02") {
        true => (16..).step_by(4).zip(words).map(term).fold(0, u32::wrapping_add),
        false => {
            words.fold(0x811c_9dc5, |sum, word| (sum ^ word).wrapping_mul(MIXER).rotate_left(15))
        }
    };
    bytes[12..16].copy_from_slice(&sum.to_le_bytes());
    bytes
}
