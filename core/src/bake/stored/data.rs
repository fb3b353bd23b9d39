//! Builds a tile set from tiles that were baked one by one, and stores how they were baked.

use core::iter::repeat;

use super::{settings::StoredSettings, volumes::VolumeList};
use crate::{
    bake::input::{BakeSettings, Source, volumes_of},
    error::Result,
    geometry::Area,
    memory::{StorageMut, TaggedWriter, sort_by, with_slack},
    tile::{EmptyTiles, Grid, Link, SetWriter, Tile, TileSet, tag},
};

/// Baked tiles, with the settings and the source that they came from: what [`TileSet::build`]
/// stores. The [`tile`](crate::tile) module has an example.
#[derive(Debug)]
#[must_use]
pub struct TileSetData<'a, W: ?Sized> {
    settings: &'a BakeSettings,
    source: &'a W,
    tiles: &'a [Tile<'a>],
    links: &'a [Link],
}

impl<'a, W: Source + ?Sized> TileSetData<'a, W> {
    /// Give the empty tiles too, or a streamer must bake each once more to learn that it is empty.
    /// Of the source, only the volumes and the [rules](Source::area_rules) are stored.
    pub const fn new(settings: &'a BakeSettings, source: &'a W, tiles: &'a [Tile<'a>]) -> Self {
        Self { settings, source, tiles, links: &[] }
    }

    /// With these off-mesh links.
    pub const fn with_links(self, links: &'a [Link]) -> Self {
        Self { links, ..self }
    }

    /// The bytes that the set takes.
    pub fn storage_bytes(&self) -> usize {
        let sections = |writer: &mut TaggedWriter<'_>| self.write_sections(writer, 0);
        with_slack(SetWriter::bytes_for(self.tiles.iter().copied(), self.links.len(), &sections))
    }

    fn write_sections(&self, writer: &mut TaggedWriter<'_>, floors: u32) {
        write_recipe(writer, self.settings, self.source, floors);
        EmptyTiles::write_among(writer, self.tiles);
    }
}

impl<S: StorageMut> TileSet<S> {
    /// Writes a set into `storage`. The order of tiles, links, volumes and rules doesn't change the
    /// bytes.
    ///
    /// # Errors
    /// A setting or a volume is out of range, or as [`TileSet::write`].
    pub fn build(data: &TileSetData<'_, impl Source + ?Sized>, storage: S) -> Result<Self> {
        let grid = data.settings.grid()?;
        check_volumes(data.source, data.settings)?;
        let floors = data.tiles.iter().map(Tile::floors).max().unwrap_or(0);
        let sections = |writer: &mut TaggedWriter<'_>| data.write_sections(writer, floors);
        Self::write_with_sections(&grid, data.tiles, data.links, &sections, storage)
    }
}

/// Refuses a volume that can't be stored, even if it reaches no tile.
pub(super) fn check_volumes(
    source: &(impl Source + ?Sized),
    settings: &BakeSettings,
) -> Result<()> {
    volumes_of(source).try_for_each(|volume| volume.bounds(settings.up).map(drop))
}

/// Writes the sections that say how a level is baked.
pub(super) fn write_recipe(
    writer: &mut TaggedWriter<'_>,
    settings: &BakeSettings,
    source: &(impl Source + ?Sized),
    floors: u32,
) {
    StoredSettings::write(writer, settings, floors);
    // Settings that give no grid are refused before anything is written.
    VolumeList::write_level(writer, &settings.grid().unwrap_or(Grid::NONE), source);
    let rules = source.area_rules();
    if !rules.materials.is_empty() {
        // Padding with zeros would give the next materials area 0.
        let padded = rules.materials.iter().copied().chain(repeat(Area::COUNT));
        writer.collect(tag::MATERIAL_AREAS, padded.take(rules.materials.len().next_multiple_of(4)));
    }
    if !rules.triangles.is_empty() {
        let stored = writer.collect(tag::TRIANGLE_RULES, rules.triangles.iter().copied());
        sort_by(stored, |left, right| left < right);
    }
}
