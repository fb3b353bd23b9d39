//! Which polygons are joined at all, so that a goal on another island is refused without a search.
//!
//! It is a union-find, in which the lower number is always the root. Number 0 stands for all the
//! tiles that are missing, and whatever leads into one is joined to it. So two polygons are on
//! different islands only if no loading can join them.

use super::{NavMesh, PolygonRef, map::Map, place::Place};
use crate::{
    error::{Buffer, Result},
    memory::{Extent, Layout, Split, Storage, StorageMut, Usage},
    tile::TileSet,
};

/// The island of everything that leads into a missing tile.
const BEYOND: u32 = 0;

/// Its tables lie at the very end of the storage, so they can be written while the rest is read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Islands {
    /// The number of each slot's first polygon.
    firsts: Extent<u32>,
    /// By number, from 1.
    parents: Extent<u32>,
    polygons: u32,
    high_water: u32,
    phase: Phase,
}

/// Each goes through the tiles in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Number { tile: usize, next: u32 },
    Join { tile: usize },
    Flatten { next: u32 },
    Current,
}

impl Islands {
    pub(super) const fn new(layout: &mut Layout, tiles: usize, polygons: usize) -> Self {
        let parents = layout.take_back(polygons);
        let firsts = layout.take_back(if polygons > 0 { tiles } else { 0 });
        Self { firsts, parents, polygons: 0, high_water: 0, phase: Phase::Current }
    }

    pub(super) fn usage(&self) -> Usage {
        let used = self.polygons as usize;
        let high_water = self.high_water as usize;
        Usage { used, high_water, capacity: self.parents.len() }
    }

    pub(super) fn forget(&mut self) {
        self.phase = Phase::Number { tile: 0, next: 1 };
    }

    /// Notes that a tile has come or gone.
    pub(super) fn count(&mut self, added: usize, removed: usize) {
        self.polygons = self.polygons.wrapping_add(added as u32).wrapping_sub(removed as u32);
        self.high_water = self.high_water.max(self.polygons);
        self.forget();
    }
}

struct Forest<'a> {
    firsts: &'a mut [u32],
    parents: &'a mut [u32],
}

impl Forest<'_> {
    fn number(&self, polygon: Place) -> u32 {
        self.firsts
            .get(polygon.slot() as usize)
            .map_or(BEYOND, |first| first + polygon.polygon() as u32)
    }

    fn parent(&self, number: u32) -> u32 {
        self.parents.get((number as usize).wrapping_sub(1)).map_or(BEYOND, |&parent| parent)
    }

    fn set_parent(&mut self, number: u32, parent: u32) {
        if let Some(slot) = self.parents.get_mut((number as usize).wrapping_sub(1)) {
            *slot = parent;
        }
    }

    fn root(&mut self, mut number: u32) -> u32 {
        while self.parent(number) < number {
            let grandparent = self.parent(self.parent(number));
            self.set_parent(number, grandparent);
            number = grandparent;
        }
        number
    }

    /// [`Place::NONE`] stands for a missing tile.
    fn join(&mut self, first: Place, second: Place) {
        let [first, second] = [first, second].map(|polygon| self.root(self.number(polygon)));
        self.set_parent(first.max(second), first.min(second));
    }

    /// Does one tile's worth. Returns the next phase and the work done.
    fn advance(&mut self, map: &Map<'_>, phase: Phase) -> (Phase, usize) {
        let slot_of = |tile: usize| map.order().get(tile).copied();
        match phase {
            Phase::Number { tile, next } => {
                let Some(slot) = slot_of(tile) else { return (Phase::Join { tile: 0 }, 1) };
                let end = next + map.tile(slot).map_or(0, |tile| tile.header.polygons);
                self.firsts.get_mut(slot as usize).into_iter().for_each(|first| *first = next);
                (next..end).for_each(|number| self.set_parent(number, number));
                (Phase::Number { tile: tile + 1, next: end }, 4 + (end - next) as usize)
            }
            Phase::Join { tile } => {
                let Some(slot) = slot_of(tile) else { return (Phase::Flatten { next: 1 }, 1) };
                let mut work = 4;
                for face in map.faces(slot) {
                    if map.for_each_crossing(&face, |crossing| self.join(face.place, crossing.into))
                    {
                        self.join(face.place, Place::NONE);
                    }
                    for (link, end) in
                        map.attachments(face.place).iter().filter_map(|it| map.link_at(it.link))
                    {
                        let [_, far] = link.ends_from(end);
                        if far.anchor.place != Place::NONE || far.is_waiting != 0 {
                            self.join(face.place, far.anchor.place);
                        }
                    }
                    work += 32;
                }
                (Phase::Join { tile: tile + 1 }, work)
            }
            Phase::Flatten { next } if next <= map.tables.islands.polygons => {
                // A parent's number is lower, so it already points at its root.
                let end = map.tables.islands.polygons.min(next + 255) + 1;
                (next..end)
                    .for_each(|number| self.set_parent(number, self.parent(self.parent(number))));
                (Phase::Flatten { next: end }, 256)
            }
            Phase::Flatten { .. } | Phase::Current => (Phase::Current, 0),
        }
    }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Works out the islands, for about `budget` units of work, and returns whether it has
    /// finished. A polygon takes about 34 units.
    ///
    /// Any change of tiles or links makes the islands stale, and paths do without them until then.
    ///
    /// # Errors
    /// More polygons are loaded than the [size](super::NavMeshSize::with_islands) has room for.
    pub fn update_islands(&mut self, budget: u32) -> Result<bool> {
        self.spend_on_islands(budget).map(|_| self.has_islands())
    }

    /// As [`Self::update_islands`], but returns the work done.
    pub(crate) fn spend_on_islands(&mut self, budget: u32) -> Result<u32> {
        let Usage { used: needed, capacity: had, .. } = self.usage().islands;
        Buffer::Islands.check(had, needed)?;
        let Islands { firsts, parents, mut phase, .. } = self.tables.islands;
        let (rest, own) =
            self.storage.bytes_mut().split_at_mut_checked(firsts.offset()).unwrap_or_default();
        let own_extents = (
            Extent::new(0, firsts.len()),
            Extent::new(parents.offset() - firsts.offset(), parents.len()),
        );
        let (firsts, parents) = own_extents.split(own);
        let map = Map::new(&self.tables, rest, self.set.as_ref().map(TileSet::directory));
        let mut forest = Forest { firsts, parents };
        let mut work = 0_u32;
        while phase != Phase::Current && (work < budget.max(1) || budget == u32::MAX) {
            let (next, spent) = forest.advance(&map, phase);
            (phase, work) = (next, work.saturating_add(spent as u32));
        }
        self.tables.islands.phase = phase;
        Ok(work)
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Whether the islands are [up to date](Self::update_islands).
    pub fn has_islands(&self) -> bool {
        self.tables.islands.phase == Phase::Current
    }

    /// The number of a polygon's island, unless the islands or the reference are stale.
    ///
    /// No path joins two islands, whatever the filter and whatever is loaded later. One may not
    /// join two polygons of an island either: islands ignore filters and the direction of links,
    /// and all ground that leads into a missing tile is island 0.
    pub fn island(&self, polygon: PolygonRef) -> Option<u32> {
        let map = self.map();
        map.island(map.checked_face(polygon).ok()?.place)
    }

    pub(crate) fn has_room_for_islands(&self) -> bool {
        let Usage { used, capacity, .. } = self.tables.islands.usage();
        used <= capacity
    }
}

impl Map<'_> {
    /// Whether two polygons are known to be on different islands.
    pub(super) fn are_apart(&self, first: Place, second: Place) -> bool {
        self.island(first) != self.island(second)
    }

    /// Of all the loaded tiles.
    pub(super) fn polygon_count(&self) -> usize {
        self.tables.islands.polygons as usize
    }

    fn island(&self, polygon: Place) -> Option<u32> {
        let islands =
            Some(&self.tables.islands).filter(|islands| islands.phase == Phase::Current)?;
        let first = *islands.firsts.of(self.bytes).get(polygon.slot() as usize)?;
        islands
            .parents
            .of(self.bytes)
            .get((first as usize + polygon.polygon()).wrapping_sub(1))
            .copied()
    }
}
