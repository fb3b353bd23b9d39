//! Finds the volumes that touch no ground, and so do nothing.

use std::collections::BTreeMap;

use trailcast::{Aabb, Convex, Grid, TileCoord, Triangle, Vec3};

use super::{bins::TileBin, source::LevelSource};
use crate::annotations::VolumeSpec;

/// The most volumes that are named.
const MAX_LISTED: usize = 10;

/// A warning for each volume whose box meets no triangle that faces up.
pub(super) fn warnings(source: &LevelSource<'_>, bins: &[TileBin<'_>], grid: &Grid) -> Vec<String> {
    let volumes = &source.annotations.volumes;
    if volumes.is_empty() {
        return Vec::new();
    }
    let bins: BTreeMap<TileCoord, &TileBin<'_>> = bins.iter().map(|bin| (bin.coord, bin)).collect();
    let is_idle = |&(_, volume): &(usize, &VolumeSpec)| {
        let reach = reach_of(volume, grid);
        let tiles = grid.tiles_in(&reach);
        let columns = bins.range(tiles.first..).take_while(|(coord, _)| **coord <= tiles.last);
        let near = columns.filter(|(coord, _)| tiles.contains(**coord));
        !near
            .flat_map(|(_, bin)| bin.triangles())
            .any(|triangle| is_ground_in(&triangle, &reach, grid))
    };
    let mut idle = (1..).zip(volumes).filter(is_idle);
    let mut warnings: Vec<String> = (idle.by_ref().take(MAX_LISTED))
        .map(|(number, _)| format!("volume {number} touches no ground, so it changes nothing; check its place and its heights"))
        .collect();
    warnings
        .extend(idle.next().map(|_| format!("{} more volumes touch no ground", 1 + idle.count())));
    warnings
}

/// A box round all the ground that a volume may mark.
fn reach_of(volume: &VolumeSpec, grid: &Grid) -> Aabb {
    let up = grid.up();
    let Aabb { min, max } = volume.bounds(up);
    let [radius, height] = match volume.volume().is_grown() {
        true => [grid.agent_radius(), grid.agent_height()],
        false => [0.0; 2],
    };
    let margin = up.to_world(Vec3::new(radius, grid.cell_height(), radius)).abs();
    Aabb::new(min - margin - up.vector() * height, max + margin)
}

fn is_ground_in(triangle: &Triangle, bounds: &Aabb, grid: &Grid) -> bool {
    let [a, b, c] = triangle.corners;
    let overlaps = || {
        let solid = Convex::cuboid(bounds.center(), bounds.size() * 0.5)?;
        trailcast::Result::<bool>::Ok(solid.overlaps(&Convex::triangle(triangle.corners)?))
    };
    triangle.bounds().overlaps(bounds)
        && (b - a).cross(c - a).dot(grid.up().vector()) > 0.0
        && overlaps() != Ok(false)
}
