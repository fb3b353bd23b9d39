//! A tile's own units, and the tolerances of given polygons in them.

use super::TileData;
use crate::{
    math::{UpAxis, Vec3, clamp, floor},
    tile::{Side, TileCoord, TilePoint, TileTransform},
};

#[derive(Clone, Copy, Debug)]
pub(super) struct TileFrame {
    up: UpAxis,
    transform: TileTransform,
    /// The tile's width and depth in subcells.
    pub(super) size: [u16; 2],
    /// In subcells.
    pub(super) weld_distance: u16,
    /// In cell heights. It is even, and at least two, since heights are rounded.
    pub(super) step: u16,
}

impl TileFrame {
    /// The frame of a tile whose y = 0 lies `base` cells above the grid's origin.
    pub(super) fn new(data: &TileData<'_>, coord: TileCoord, base: i32) -> Self {
        let grid = data.grid;
        let weld_distance = clamp(data.weld_distance / grid.subcell_size(), 2.0, 1024.0);
        let half_step = clamp(0.5 * data.step / grid.cell_height + 0.5, 1.0, 16_000.0);
        Self {
            up: grid.up(),
            transform: grid.tile_transform(coord, base),
            size: grid.tile_subcells(),
            weld_distance: weld_distance as u16,
            step: 2 * half_step as u16,
        }
    }

    /// A point in the tile's units, moved onto any border that it is within the weld distance of.
    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        self.snapped(self.transform.local_position(self.up.to_y_up(point)))
    }

    /// The stored point that is nearest to a local one.
    pub(super) fn round(&self, point: Vec3) -> TilePoint {
        let round = |value: f32, most: u16| floor(clamp(value, 0.0, most.into()) + 0.5) as u16;
        TilePoint {
            x: round(point.x, self.size[0]),
            y: round(point.y, u16::MAX),
            z: round(point.z, self.size[1]),
        }
    }

    pub(super) fn snapped(&self, point: Vec3) -> Vec3 {
        // Half a unit more, so that no point is rounded to within the weld distance afterwards.
        let reach = f32::from(self.weld_distance) + 0.5;
        let snap = |value: f32, side: u16| {
            let is_near = |border: &f32| (value - border).abs() <= reach;
            [0.0, side.into()].into_iter().find(is_near).unwrap_or(value)
        };
        Vec3 { x: snap(point.x, self.size[0]), z: snap(point.z, self.size[1]), ..point }
    }

    /// The side of the tile that an edge lies on, if any.
    pub(super) fn border_under(&self, from: TilePoint, to: TilePoint) -> Option<Side> {
        let holds = |side: &Side| side.contains(from, self.size) && side.contains(to, self.size);
        Side::ALL.into_iter().find(holds)
    }
}
