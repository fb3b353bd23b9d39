//! Pruning: writes a tile set with only the polygons and links that can be reached from some
//! points.

use crate::{
    error::{Buffer, Result, require},
    memory::{
        Arena, Extent, Held, Layout, SLACK, SplitBorrow, StorageMut, TaggedWriter, aligned,
        with_slack,
    },
    nav::{
        filter::{Ground, NavFilter},
        navigator::Navigator,
        tiles::{DAMAGED_TILE, LinkSlot, NavPoint, PolygonIndex},
    },
    tile::{EmptyTiles, LEFT_OUT, SetWriter, TileSet, tag},
};

/// The state of a depth-first search that marks the polygons to keep.
struct Reachability<'a> {
    /// For each tile slot, where the tile's polygons start in `numbers`.
    first_numbers: &'a mut [u32],
    /// For each polygon, [`LEFT_OUT`] or its index in the new tile.
    numbers: &'a mut [u16],
    /// Polygons that are kept, and whose neighbours have yet to be visited.
    stack: &'a mut [PolygonIndex],
    stack_len: usize,
}

impl Reachability<'_> {
    fn first(&self, slot: u32) -> usize {
        self.first_numbers.get(slot as usize).map_or(usize::MAX / 2, |&first| first as usize)
    }

    fn keep(&mut self, polygon: PolygonIndex) -> Option<()> {
        let index = self.first(polygon.slot()) + polygon.in_tile();
        *self.numbers.get_mut(index).filter(|number| **number == LEFT_OUT)? = 0;
        debug_assert!(self.stack_len < self.stack.len(), "each polygon is pushed once at most");
        *self.stack.get_mut(self.stack_len)? = polygon;
        self.stack_len += 1;
        Some(())
    }

    fn is_kept(&self, polygon: PolygonIndex) -> bool {
        self.numbers
            .get(self.first(polygon.slot()) + polygon.in_tile())
            .is_some_and(|&number| number != LEFT_OUT)
    }

    fn pop(&mut self) -> Option<PolygonIndex> {
        self.stack_len = self.stack_len.checked_sub(1)?;
        self.stack.get(self.stack_len).copied()
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The bytes of scratch that [`Self::write_reachable`] needs.
    pub fn reachable_scratch_bytes(&self) -> usize {
        let mut layout = Layout::MEASURE;
        self.lay_out_reachability(&mut layout);
        layout.bytes_with(0) + SLACK
    }

    /// The bytes of storage that [`Self::write_reachable`] needs: enough to keep everything.
    pub fn reachable_storage_bytes(&self) -> usize {
        with_slack(SetWriter::bytes_for(
            self.tiles.order().iter().filter_map(|&slot| self.tiles.tile(slot)),
            self.tiles.links().count(),
            &|writer| self.write_pruned_sections(writer, |_| true),
        ))
    }

    /// Writes a set of only those polygons and links that the agent can reach from the points. That
    /// does away with roofs, table tops and the insides of walls. If the navmesh has a set, the new
    /// one has its settings, volumes and rules.
    ///
    /// # Errors
    /// A point is stale, a buffer is too small or misaligned, or a reachable polygon leads into a
    /// tile that isn't loaded.
    pub fn write_reachable<S: StorageMut>(
        &self,
        from: &[NavPoint],
        storage: S,
        scratch: &mut [u8],
    ) -> Result<TileSet<S>> {
        let mut storage = Held::new(storage);
        let tiles = &self.tiles;
        let scratch = aligned(scratch);
        let mut layout =
            Layout::over(Buffer::SearchScratch, scratch, self.reachable_scratch_bytes() - SLACK)?;
        Arena::new(Buffer::TileSet, storage.bytes())?
            .check_room(self.reachable_storage_bytes() - SLACK)?;
        let (first_numbers, numbers, stack) = self.lay_out_reachability(&mut layout).split(scratch);
        let mut next = 0;
        for &slot in tiles.order() {
            *first_numbers.get_mut(slot as usize).ok_or(DAMAGED_TILE)? = next;
            next += tiles.tile(slot).map_or(0, |tile| tile.header.polygons);
        }
        numbers.fill(LEFT_OUT);
        let mut reachability = Reachability { first_numbers, numbers, stack, stack_len: 0 };
        for point in from {
            reachability.keep(tiles.anchor(point)?.polygon);
        }
        while let Some(polygon) = reachability.pop() {
            let is_all_loaded =
                self.keep_neighbors(polygon, &mut reachability).ok_or(DAMAGED_TILE)?;
            require(is_all_loaded, "every tile that can be reached", "loaded")?;
        }

        for &slot in tiles.order() {
            let first = reachability.first(slot);
            let len = tiles.polygons_in(slot).count();
            let kept = reachability
                .numbers
                .iter_mut()
                .skip(first)
                .take(len)
                .filter(|number| **number != LEFT_OUT);
            kept.zip(0..).for_each(|(number, index)| *number = index);
        }
        let keeps_any =
            |slot: u32| tiles.polygons_in(slot).any(|view| reachability.is_kept(view.index));
        let kept_tiles = tiles.order().iter().filter(|&&slot| keeps_any(slot));
        let kept_tiles = kept_tiles.filter_map(|&slot| Some((slot, tiles.slot(slot)?.coord)));
        let is_kept =
            |link: &&LinkSlot| link.anchors.iter().all(|end| reachability.is_kept(end.polygon));
        let links = tiles.links().filter(is_kept).map(|slot| slot.link.unpack());
        SetWriter::new(storage.bytes_mut(), kept_tiles, links)?.finish(
            tiles.grid(),
            &|writer| self.write_pruned_sections(writer, keeps_any),
            |slot, _, room| {
                let numbers =
                    reachability.numbers.get(reachability.first(slot)..).unwrap_or_default();
                tiles.tile(slot).ok_or(DAMAGED_TILE)?.write_subset(numbers, room)
            },
        )?;
        TileSet::open(storage)
    }

    /// Writes how the level is baked, and the digest of every tile of which nothing is kept, so
    /// that a streamer doesn't bring it back before an edit reaches it.
    fn write_pruned_sections(
        &self,
        writer: &mut TaggedWriter<'_>,
        keeps_any: impl Fn(u32) -> bool + Copy,
    ) {
        let tiles = &self.tiles;
        let pruned = tiles.order().iter().filter(move |&&slot| !keeps_any(slot));
        let pruned = pruned.filter_map(|&slot| Some(tiles.tile(slot)?.as_empty()));
        let Some(set) = tiles.set() else { return EmptyTiles::write(writer, pruned) };
        for tag in tag::RECIPE {
            writer.copy(tag, set.sections());
        }
        if let Some(EmptyTiles(empty)) = EmptyTiles::read(set.sections()) {
            let stored = set.coords().filter_map(move |coord| Some(set.peek(coord)?.as_empty()));
            let unloaded = stored.chain(empty.iter().copied());
            EmptyTiles::write(
                writer,
                pruned.chain(unloaded.filter(|it| tiles.find(it.coord).is_none())),
            );
        }
    }

    fn lay_out_reachability(
        &self,
        layout: &mut Layout,
    ) -> (Extent<u32>, Extent<u16>, Extent<PolygonIndex>) {
        let slots = self.tiles.slot_count();
        let polygons = self.tiles.polygon_count();
        (layout.take(slots), layout.take(polygons), layout.take(polygons))
    }

    /// Keeps every polygon that is one step from `polygon`. Returns `Some(false)` if a step leads
    /// into a missing tile.
    fn keep_neighbors(
        &self,
        polygon: PolygonIndex,
        reachability: &mut Reachability<'_>,
    ) -> Option<bool> {
        let tiles = &self.tiles;
        let view = tiles.polygon(polygon)?;
        let mut is_all_loaded = true;
        for edge in view.stored.edges() {
            is_all_loaded &= !self.for_each_passable_portal(&view, &edge, |portal| {
                _ = reachability.keep(portal.into);
            });
        }
        for link_index in tiles.links_from(polygon) {
            let (link, end) = tiles.link_at(link_index)?;
            let link_ground = Ground::at(tiles, link_index)?;
            if link.can_be_taken_from(end)
                && self.step_cost(&self.ground_of(polygon, view.stored), &link_ground).is_some()
            {
                let [_, far] = link.anchors_from(end);
                is_all_loaded &= !link.leads_to_missing_tile(end);
                if Ground::at(tiles, far.polygon)
                    .is_some_and(|landing| self.step_cost(&link_ground, &landing).is_some())
                {
                    reachability.keep(far.polygon);
                }
            }
        }
        Some(is_all_loaded)
    }
}
