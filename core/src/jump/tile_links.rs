//! The generated links of one tile, and putting them into a navmesh in place of its old ones.

use core::iter::successors;

use bytemuck::{Pod, Zeroable};

use crate::{
    error::{Buffer, Result},
    memory::{Storage, StorageMut},
    nav::{Anchor, LoadedTiles, NavMesh, PolygonIndex},
    tile::{Link, StoredLink, TileCoord, TileRange},
};

/// A link that has passed, with the points of the navmesh that it joins.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct KeptLink {
    pub(super) link: StoredLink,
    pub(super) anchors: [Anchor; 2],
}

/// The links that start in one tile, in a [`LinkGenerator`](super::LinkGenerator)'s scratch.
#[derive(Clone, Copy, Debug)]
pub struct GeneratedLinks<'a> {
    pub(super) tile: TileCoord,
    pub(super) kept: &'a [KeptLink],
}

impl<'a> GeneratedLinks<'a> {
    /// The links, for [`TileSetData::with_links`](crate::TileSetData::with_links).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Link> + use<'a> {
        self.kept.iter().map(|kept| kept.link.unpack())
    }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Replaces the generated links that start in one tile. One that is unchanged keeps its flags,
    /// and routes over it stay valid. One that lands in a missing tile stays too, since nothing is
    /// known against it.
    ///
    /// # Errors
    /// There are too few slots for links. The old ones stay.
    pub fn set_generated_links(&mut self, links: &GeneratedLinks<'_>) -> Result<()> {
        let GeneratedLinks { tile, kept } = *links;
        let is_new = |tiles: &LoadedTiles<'_>, new: &KeptLink| {
            let ids = successors(Some(new.link.id), |&id| Some(Link::next_id(id)));
            let mut holders = ids.map_while(|id| tiles.link_by_id(id, 0));
            !holders.any(|(_, old)| new.link.has_way_of(&old.link))
        };
        let is_outdated = |tiles: &LoadedTiles<'_>, old: &StoredLink| {
            let landing = tiles.grid().tile_at(old.ends[1]);
            let is_kept = kept.iter().any(|new| new.link.has_way_of(old) && !is_new(tiles, new));
            let awaits_landing = tiles.is_missing(landing) && tiles.is_listed(landing);
            !is_kept && !awaits_landing
        };
        let tiles = &self.loaded_tiles();
        let removed =
            generated_in(tiles, tile, None).filter(|(_, old)| is_outdated(tiles, old)).count();
        let added = kept.iter().filter(|new| is_new(tiles, new)).count();
        let slots = self.usage().links;
        Buffer::Links.check(slots.capacity, slots.used - removed + added)?;

        self.remove_generated_links(tile, &is_outdated);
        for new in kept {
            if is_new(&self.loaded_tiles(), new) {
                self.add_with_free_id(new.link.unpack())?;
            }
        }
        Ok(())
    }

    /// Removes those of the generated links that start in a tile which `is_unwanted` picks.
    pub(crate) fn remove_generated_links(
        &mut self,
        tile: TileCoord,
        is_unwanted: &dyn Fn(&LoadedTiles<'_>, &StoredLink) -> bool,
    ) {
        let mut last_kept = None;
        loop {
            let tiles = self.loaded_tiles();
            let Some((index, &link)) = generated_in(&tiles, tile, last_kept).next() else { return };
            if is_unwanted(&tiles, &link) {
                self.remove_link(link.id);
            } else {
                last_kept = Some(index);
            }
        }
    }
}

/// The generated links after `last` that start in a tile, whether it is loaded or not.
fn generated_in<'a>(
    tiles: &LoadedTiles<'a>,
    tile: TileCoord,
    last: Option<PolygonIndex>,
) -> impl Iterator<Item = (PolygonIndex, &'a StoredLink)> {
    tiles.links_near(TileRange::of(tile), last).filter_map(move |index| {
        let (slot, end) = tiles.link_at(index)?;
        let link = &slot.link;
        (end == 0 && link.is_generated() && tiles.grid().tile_at(link.ends[0]) == tile)
            .then_some((index, link))
    })
}
