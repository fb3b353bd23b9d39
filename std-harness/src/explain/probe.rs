//! Bakes a tile again under an observer, and keeps what became of each column. All has y up.

use std::collections::HashMap;

use anyhow::Result;
use trailcast::{BakeSettings, Baker, DropReason, Event, TileCoord, Vec3};

use crate::bake::site::Site;

/// A solid span, and what became of its top.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub(super) bottom: f32,
    /// In the middle of its cell.
    pub(super) top: Vec3,
    pub(super) dropped: Option<DropReason>,
}

/// By cell, a tile's border included.
type Columns = HashMap<[i32; 2], Vec<Solid>>;

pub(super) struct Probe<'a> {
    site: &'a Site<'a>,
    settings: BakeSettings,
    baker: Baker<Vec<u8>>,
    tiles: HashMap<TileCoord, Columns>,
}

impl<'a> Probe<'a> {
    pub(super) fn new(
        site: &'a Site<'a>,
        settings: &BakeSettings,
        scratch_bytes: usize,
    ) -> Result<Self> {
        let baker = Baker::new(settings, vec![0; scratch_bytes.max(settings.scratch_bytes(1))])?;
        Ok(Self { site, settings: *settings, baker, tiles: HashMap::new() })
    }

    /// The solids in a point's column, from the lowest.
    pub(super) fn column(&mut self, point: Vec3) -> Result<Vec<Solid>> {
        let cell = self.cell_of(point);
        Ok(self.tile(point)?.get(&cell).cloned().unwrap_or_default())
    }

    fn cell_of(&self, point: Vec3) -> [i32; 2] {
        let cells = (point - self.settings.up.to_y_up(self.settings.origin))
            / self.baker.grid().cell_size();
        [cells.x, cells.z].map(|cells| cells.floor() as i32)
    }

    fn tile(&mut self, point: Vec3) -> Result<&Columns> {
        let point = self.settings.up.to_world(point);
        let coord = self.baker.grid().tile_at(point);
        if !self.tiles.contains_key(&coord) {
            let is_baked =
                self.baker.grid().tiles_in(&trailcast::Aabb::new(point, point)).count() > 0;
            let columns = if is_baked { self.watch(coord)? } else { Columns::new() };
            self.tiles.insert(coord, columns);
        }
        Ok(&self.tiles[&coord])
    }

    fn watch(&mut self, coord: TileCoord) -> Result<Columns> {
        let up = self.settings.up;
        let mut solids = Vec::new();
        let mut drops = Vec::new();
        let mut observer = |event: Event<'_>| match event {
            Event::Solid { bottom, top, .. } => solids.push(Solid {
                bottom: up.to_y_up(bottom).y,
                top: up.to_y_up(top),
                dropped: None,
            }),
            Event::Dropped { position, reason, .. } => drops.push((up.to_y_up(position), reason)),
            _ => {}
        };
        self.baker.start(coord);
        while self.baker.step(self.site, u32::MAX, &mut observer)?.tile.is_none() {}

        let mut columns = Columns::new();
        for solid in solids {
            columns.entry(self.cell_of(solid.top)).or_default().push(solid);
        }
        for (top, reason) in drops {
            let column = columns.get_mut(&self.cell_of(top)).into_iter().flatten();
            column
                .filter(|solid| solid.top == top)
                .for_each(|solid| _ = solid.dropped.get_or_insert(reason));
        }
        Ok(columns)
    }
}
