//! Finished tiles come in; a set goes out, with only what can be reached from some points.

use super::{
    Ground, NavFilter, NavPoint, Navigator, links::LinkSlot, navigator::BROKEN, place::Place,
};
use crate::{
    error::{Buffer, Result, require},
    memory::{Arena, Extent, Layout, Split, StorageMut},
    tile::{LEFT_OUT, SetWriter, TileSet},
};

struct Survey<'a> {
    /// Where each slot's polygons start among the numbers.
    firsts: &'a mut [u32],
    /// For each polygon, [`LEFT_OUT`] or its index in the new tile.
    numbers: &'a mut [u16],
    /// Polygons that are kept, and whose neighbours have yet to be.
    stack: &'a mut [Place],
    waiting: usize,
}

impl Survey<'_> {
    fn first(&self, slot: u32) -> usize {
        self.firsts.get(slot as usize).map_or(usize::MAX / 2, |&first| first as usize)
    }

    fn keep(&mut self, polygon: Place) -> Option<()> {
        let index = self.first(polygon.slot()) + polygon.polygon();
        *self.numbers.get_mut(index).filter(|number| **number == LEFT_OUT)? = 0;
        *self.stack.get_mut(self.waiting)? = polygon;
        self.waiting += 1;
        Some(())
    }

    fn is_kept(&self, polygon: Place) -> bool {
        self.numbers
            .get(self.first(polygon.slot()) + polygon.polygon())
            .is_some_and(|&number| number != LEFT_OUT)
    }

    fn next(&mut self) -> Option<Place> {
        self.waiting = self.waiting.checked_sub(1)?;
        self.stack.get(self.waiting).copied()
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The bytes of scratch that [`Self::write_reachable`] needs.
    pub fn reachable_scratch_bytes(&self) -> usize {
        let mut layout = Layout::MEASURE;
        self.lay_out_survey(&mut layout);
        layout.bytes_with(0)
    }

    /// The bytes of storage that it needs: enough to keep everything.
    pub fn reachable_storage_bytes(&self) -> usize {
        SetWriter::bytes_for(
            self.map.order().iter().filter_map(|&slot| self.map.tile(slot)),
            self.map.links().count(),
        )
    }

    /// Writes a set of only those polygons and links that the agent can reach from the points. That
    /// does away with roofs, table tops and the insides of walls.
    ///
    /// # Errors
    /// A point is stale, a buffer is too small or misaligned, or a way leads into a tile that isn't
    /// loaded.
    pub fn write_reachable<S: StorageMut>(
        &self,
        from: &[NavPoint],
        mut storage: S,
        scratch: &mut [u8],
    ) -> Result<TileSet<S>> {
        let map = &self.map;
        let mut layout =
            Layout::over(Buffer::SearchScratch, scratch, self.reachable_scratch_bytes())?;
        Arena::new(Buffer::TileSet, storage.bytes())?.check_room(self.reachable_storage_bytes())?;
        let (firsts, numbers, stack) = self.lay_out_survey(&mut layout).split(scratch);
        let mut next = 0;
        for &slot in map.order() {
            *firsts.get_mut(slot as usize).ok_or(BROKEN)? = next;
            next += map.tile(slot).map_or(0, |tile| tile.header.polygons);
        }
        numbers.fill(LEFT_OUT);
        let mut survey = Survey { firsts, numbers, stack, waiting: 0 };
        for point in from {
            survey.keep(map.anchor(point)?.place);
        }
        while let Some(polygon) = survey.next() {
            let is_whole = self.keep_neighbors(polygon, &mut survey).ok_or(BROKEN)?;
            require(is_whole, "every tile that can be reached", "loaded")?;
        }

        for &slot in map.order() {
            let first = survey.first(slot);
            let len = map.faces(slot).count();
            let kept = survey
                .numbers
                .iter_mut()
                .skip(first)
                .take(len)
                .filter(|number| **number != LEFT_OUT);
            kept.zip(0..).for_each(|(number, index)| *number = index);
        }
        let tiles = map
            .order()
            .iter()
            .filter(|&&slot| map.faces(slot).any(|face| survey.is_kept(face.place)));
        let tiles = tiles.filter_map(|&slot| Some((slot, map.slot(slot)?.coord)));
        let is_kept =
            |link: &&LinkSlot| link.ends.iter().all(|end| survey.is_kept(end.anchor.place));
        let links = map.links().filter(is_kept).map(|slot| slot.link.unpack());
        SetWriter::new(storage.bytes_mut(), tiles, links)?.finish(map.grid(), |slot, room| {
            let numbers = survey.numbers.get(survey.first(slot)..).unwrap_or_default();
            map.tile(slot).ok_or(BROKEN)?.write_subset(numbers, room)
        })?;
        TileSet::from_bytes(storage)
    }

    fn lay_out_survey(&self, layout: &mut Layout) -> (Extent<u32>, Extent<u16>, Extent<Place>) {
        let slots = self.map.tables.slots.usage().high_water;
        let polygons = self.map.polygon_count();
        (layout.take(slots), layout.take(polygons), layout.take(polygons))
    }

    /// Returns whether no way from the polygon leads into a missing tile.
    fn keep_neighbors(&self, polygon: Place, survey: &mut Survey<'_>) -> Option<bool> {
        let map = &self.map;
        let face = self.map.face(polygon)?;
        let mut is_whole = true;
        for edge in face.stored.edges() {
            is_whole &=
                !self.for_each_passage(&face, &edge, |crossing| _ = survey.keep(crossing.into));
        }
        for attachment in map.attachments(polygon) {
            let (link, end) = map.link_at(attachment.link)?;
            let ride = Ground::at(map, attachment.link)?;
            if link.can_be_taken_from(end)
                && self.fare(&self.ground_of(polygon, face.stored), &ride).is_some()
            {
                let [_, far] = link.ends_from(end);
                is_whole &= far.is_waiting == 0;
                if Ground::at(map, far.anchor.place)
                    .is_some_and(|landing| self.fare(&ride, &landing).is_some())
                {
                    survey.keep(far.anchor.place);
                }
            }
        }
        Some(is_whole)
    }
}
