//! A wide floor with scattered boxes, which long walls divide into five strips.
//!
//! Each wall runs along z and has two places for a pass, one near each end. By default they are
//! open at alternate ends, so the way across is a serpentine.

use fastrand::Rng;
use trailcast::{
    Aabb, BakeSettings, NavMesh, NavMeshSize, NavPoint, Path, PathQuery, PathStatus, Rotation,
    TileSet, Triangle, Vec3,
};
use trailcast_std::{LoadedNavMesh, navmesh::with_guide};

use super::{bake_within, closed_box, floor, length_2d, level, random, solid, transformed};

pub(crate) const WALLS: usize = 4;

#[derive(Clone)]
pub(crate) struct OpenWorld {
    pub(crate) side: f32,
    boxes: Vec<Triangle>,
    /// Whether each wall's pass at low z is open, and its pass at high z.
    pub(crate) passes: [[bool; 2]; WALLS],
}

impl OpenWorld {
    /// There is a box for each `spacing` squared of ground.
    pub(crate) fn new(seed: u64, side: f32, spacing: f32) -> Self {
        let passes = std::array::from_fn(|wall| [wall % 2 == 0, wall % 2 == 1]);
        let mut world = Self { side, boxes: Vec::new(), passes };
        let mut rng = Rng::with_seed(seed);
        for _ in 0..(side / spacing).powi(2) as usize {
            let center = Vec3::new(rng.f32(), 0.0, rng.f32()) * side;
            let [x, z] = [(); 2].map(|()| random::between(&mut rng, 0.5, 3.0));
            let turn = Rotation::about([0.0, 1.0, 0.0], 3.0 * rng.f32());
            let passes = (0..2 * WALLS).map(|index| world.pass(index / 2, index % 2).center());
            if passes.into_iter().all(|pass| pass.distance(center) > 12.0) {
                let upright = closed_box([-x, x], [-1.0, 3.0], [-z, z]);
                world.boxes.extend(solid(transformed(upright, |corner| center + turn * corner)));
            }
        }
        world
    }

    /// The box of a pass, whether it is open or not.
    pub(crate) fn pass(&self, wall: usize, end: usize) -> Aabb {
        let center = Vec3::new((wall + 1) as f32 / (WALLS + 1) as f32, 0.0, [0.1, 0.9][end]);
        Aabb::centered(center * self.side, [0.5, 3.0, 3.0])
    }

    pub(crate) fn triangles(&self) -> Vec<Triangle> {
        let mut triangles =
            [floor([0.0, self.side], 0.0, [0.0, self.side]), self.boxes.clone()].concat();
        for (wall, open) in self.passes.iter().enumerate() {
            let [low, high] = [0, 1].map(|end| self.pass(wall, end));
            let cuts = [-1.0, low.min.z, low.max.z, high.min.z, high.max.z, self.side + 1.0];
            for (z, is_open) in cuts.windows(2).zip([false, open[0], false, open[1], false]) {
                if !is_open {
                    triangles.extend(closed_box([low.min.x, low.max.x], [-1.0, 3.0], [z[0], z[1]]));
                }
            }
        }
        triangles
    }

    /// The tiles, with a guide.
    pub(crate) fn bake(&self) -> TileSet<Vec<u8>> {
        let level = level(&self.triangles());
        let baked =
            trailcast_std::bake::bake(&level, &BakeSettings::default(), &Default::default());
        with_guide(&baked.unwrap().set).unwrap()
    }

    /// Opens or shuts a pass, and gives the navmesh the tiles round it.
    pub(crate) fn set_pass(
        &mut self,
        navmesh: &mut LoadedNavMesh,
        [wall, end]: [usize; 2],
        is_open: bool,
    ) {
        self.passes[wall][end] = is_open;
        let around = Aabb::centered(self.pass(wall, end).center(), [3.0, 3.0, 6.0]);
        for tile in bake_within(&self.triangles()[..], &around, &BakeSettings::default()).tiles() {
            navmesh.add_tile(&tile.unwrap()).unwrap();
        }
    }
}

/// A navmesh with no tile loaded yet, and with room for edits.
pub(crate) fn unloaded(set: &TileSet<Vec<u8>>, uses_guide: bool) -> LoadedNavMesh {
    let size = NavMeshSize::of(set).and_tiles(64, 200_000).with_links(set.links().len() + 8);
    let size = size.with_guide(if uses_guide { set.guide_bytes() } else { 0 });
    NavMesh::with_tile_set(set.clone(), &size, vec![0xa5; size.storage_bytes()]).unwrap()
}

pub(crate) fn loaded(set: &TileSet<Vec<u8>>, uses_guide: bool) -> LoadedNavMesh {
    let mut navmesh = unloaded(set, uses_guide);
    navmesh.load_all().unwrap();
    navmesh
}

/// Random pairs of points on the floor, with a clear circle round each.
pub(crate) fn pairs(navmesh: &LoadedNavMesh, side: f32, count: usize) -> Vec<[Vec3; 2]> {
    let mut rng = Rng::with_seed(7);
    let mut scratch = vec![0; PathQuery::scratch_bytes(256)];
    let navigator = navmesh.navigator();
    let mut is_clear =
        |point: &NavPoint| navigator.nearest_wall(point, 3.5, &mut scratch).unwrap().is_none();
    let points = std::iter::repeat_with(|| Vec3::new(rng.f32(), 0.0, rng.f32()) * side);
    let points =
        points.filter_map(|point| navigator.snap_point(point).unwrap()).filter(|it| is_clear(it));
    let points: Vec<Vec3> = points.take(2 * count).map(|point| point.position).collect();
    points.as_chunks().0.to_vec()
}

/// A path that owns its points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LongPath {
    pub(crate) status: PathStatus,
    pub(crate) points: Vec<Vec3>,
    pub(crate) length: f64,
    pub(crate) cost: f64,
    pub(crate) nodes: usize,
}

/// Finds a path in scratch for so many nodes. Asserts that its route leads over open ground only.
pub(crate) fn long_path(
    navmesh: &LoadedNavMesh,
    filter: &dyn trailcast::NavFilter,
    query: &PathQuery,
    nodes: usize,
) -> LongPath {
    let navigator = navmesh.navigator_with(filter);
    let mut scratch = vec![0xa5; PathQuery::scratch_bytes(nodes)];
    let mut points = vec![Vec3::ZERO; 4096];
    let Path { status, points, cost, nodes, .. } =
        navigator.find_path(query, &mut scratch, &mut points).unwrap();
    let route = navigator.find_route(query, &mut scratch).unwrap();
    assert!(route.polygons.iter().all(|&polygon| navigator.can_enter(polygon)));
    // Measuring a route fails unless each polygon leads to the next.
    super::assert_near(navigator.route_cost(&route).unwrap(), cost.into(), 1e-4 * f64::from(cost));
    LongPath {
        status,
        points: points.to_vec(),
        length: length_2d(points),
        cost: cost.into(),
        nodes,
    }
}
