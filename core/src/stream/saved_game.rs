//! Saves a live navmesh and its streamer as a tile set, and restores the obstacles of such a set.

use super::{Streamer, state::ChangedTiles, tile_table::held};
use crate::{
    bake::{StoredSettings, VolumeList},
    error::{Buffer, Error, Result},
    memory::{Arena, Held, SLACK, Storage, StorageMut, TaggedSections, TaggedWriter, with_slack},
    nav::NavMesh,
    tile::{
        EmptyTile, EmptyTiles, SetWriter, Tile, TileCoord, TileDigest, TileRange, TileSet, tag,
    },
};

impl<S: StorageMut, B: StorageMut> Streamer<S, B> {
    /// The bytes that [`Self::save`] takes.
    pub fn save_bytes(&self, navmesh: &NavMesh<impl Storage, impl Storage>) -> usize {
        let sections = |writer: &mut TaggedWriter<'_>| self.write_sections(writer, navmesh, 0);
        with_slack(SetWriter::bytes_for(
            saved_tiles(navmesh),
            navmesh.usage().links.used,
            &sections,
        ))
    }

    /// Writes a game's navigation as a tile set: the loaded tiles, the rest of the navmesh's own
    /// set, the links, the flags, the guide and the obstacles. [`TileSet::into_live`] brings it all
    /// back.
    ///
    /// The streamer needn't be settled, since a tile's digest shows whether it is out of date.
    /// The source isn't saved, nor any volumes that it has of its own.
    ///
    /// # Errors
    /// The storage is too small or misaligned, the navmesh's tiles have other settings, or its set
    /// is damaged.
    pub fn save<T: StorageMut>(
        &self,
        navmesh: &NavMesh<impl Storage, impl Storage>,
        storage: T,
    ) -> Result<TileSet<T>> {
        let mut storage = Held::new(storage);
        self.check_settings(navmesh)?;
        Arena::new(Buffer::TileSet, storage.bytes())?
            .check_room(self.save_bytes(navmesh) - SLACK)?;
        let set = navmesh.tile_set();
        let mut floors = navmesh.tiles().map(|tile| tile.floors()).max().unwrap_or(0);
        if let Some(set) = set {
            floors = floors.max(StoredSettings::of(set)?.map_or(0, |stored| stored.floors));
            let mut unloaded = set.coords().filter(|&coord| !navmesh.is_loaded(coord));
            unloaded.try_for_each(|coord| set.tile(coord).map(drop))?;
        }
        let coords = saved_tiles(navmesh).map(|tile| (0, tile.coord()));
        SetWriter::new(storage.bytes_mut(), coords, navmesh.links())?.finish(
            self.grid(),
            &|writer| self.write_sections(writer, navmesh, floors),
            |_, coord, room| {
                let tile = navmesh.tile(coord).or_else(|| set?.directory().peek(coord));
                Ok(tile.ok_or(Error::Misaligned)?.copy_to(room))
            },
        )?;
        TileSet::open(storage)
    }

    /// Adds the obstacles of a set that [`Self::save`] wrote, under their old handles.
    /// [`TileSet::into_live`] calls this.
    ///
    /// # Errors
    /// The streamer has had obstacles already, it has too little room, or the set is damaged. It is
    /// then unchanged.
    pub fn restore_obstacles(&mut self, saved: &TileSet<impl Storage>) -> Result<()> {
        let saved = VolumeList::read(saved.sections(), tag::OBSTACLES)?.checked()?;
        let Self { obstacles, storage, baker, .. } = self;
        obstacles.restore(storage.bytes_mut(), saved, |volume| {
            volume.validate(baker.grid().up())?;
            baker.tiles_reached_by(volume)
        })?;
        self.mark_edited(self.grid().range);
        Ok(())
    }

    fn write_sections(
        &self,
        writer: &mut TaggedWriter<'_>,
        navmesh: &NavMesh<impl Storage, impl Storage>,
        floors: u32,
    ) {
        let set = navmesh.tile_set();
        let stored = set.map_or_else(TaggedSections::default, TileSet::sections);
        StoredSettings::write(writer, self.baker.settings(), floors);
        if self.adds_set_volumes {
            writer.copy(tag::VOLUMES, stored);
        }
        writer.copy(tag::MATERIAL_AREAS, stored);
        writer.copy(tag::TRIANGLE_RULES, stored);
        let mut changed =
            self.changed.and_saved(stored).unwrap_or(ChangedTiles::all(navmesh.extent()));
        if set.is_none() {
            // A tile that isn't loaded was never known to be empty.
            changed.new_ground = navmesh.extent();
        }
        if set.is_none() || EmptyTiles::read(stored).is_some() {
            EmptyTiles::write(writer, self.empty_tiles(navmesh, stored));
        } else {
            // Such a set has nowhere to say why a tile is empty, so one that was emptied is in
            // doubt.
            let emptied = navmesh.coords().filter(|&coord| navmesh.tile(coord).is_none());
            changed =
                emptied.fold(changed, |all, tile| all.and(&ChangedTiles::all(TileRange::of(tile))));
        }
        navmesh.write_flags(writer);
        navmesh.write_guide(writer);
        if let Some(links) = self.links {
            links.write(writer, set.map(TileSet::sections), navmesh.extent());
        }
        self.obstacles.write(writer, self.storage.bytes());
        if changed != ChangedTiles::NONE {
            writer.add(tag::CHANGED, 1).fill(changed);
        }
    }

    /// Each tile that is saved with no polygons, and the digest for which that is right.
    fn empty_tiles<'a>(
        &'a self,
        navmesh: &'a NavMesh<impl Storage, impl Storage>,
        stored: TaggedSections<'a>,
    ) -> impl Iterator<Item = EmptyTile> + Clone {
        let bytes = self.storage.bytes();
        let is_tracked = move |coord: TileCoord| {
            self.tile_table.get(bytes, coord).is_some_and(|entry| entry.held == held::NO_POLYGONS)
        };
        let tracked =
            self.tile_table.entries(bytes).iter().filter(|entry| entry.held == held::NO_POLYGONS);
        let tracked = tracked.map(|entry| EmptyTile { coord: entry.coord, digest: entry.digest });
        let added = navmesh.coords().filter(move |&coord| !is_tracked(coord));
        let added = added.map(|coord| EmptyTile { coord, digest: TileDigest::STALE });
        let stored = EmptyTiles::read(stored).map_or(&[][..], |tiles| tiles.0).iter().copied();
        let stored = stored.filter(move |it| !is_tracked(it.coord) && !navmesh.is_loaded(it.coord));
        tracked.chain(added).chain(stored).filter(|it| navmesh.tile(it.coord).is_none())
    }
}

/// The loaded tiles, and then those of the navmesh's set in whose place nothing is loaded.
fn saved_tiles(
    navmesh: &NavMesh<impl Storage, impl Storage>,
) -> impl Iterator<Item = Tile<'_>> + Clone {
    let stored = navmesh.tile_set().map(TileSet::directory).into_iter().flat_map(move |set| {
        let unloaded = set.coords().filter(|&coord| !navmesh.is_loaded(coord));
        unloaded.filter_map(move |coord| set.peek(coord))
    });
    navmesh.tiles().chain(stored).filter(|tile| !tile.is_empty())
}
