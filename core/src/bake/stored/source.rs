//! A source with a tile set's volumes and rules added.

use super::volumes::VolumeList;
use crate::{
    bake::input::{
        AreaRules, Chunk, Cursor, Source, Supply, Volume, next_volume_after, volumes_of,
    },
    error::Result,
    math::Aabb,
    memory::{Storage, TaggedSections},
    tile::{Grid, TileSet, tag},
};

/// A level's bare triangles, with the volumes and rules that a tile set was baked with.
/// [`TileSet::source`] makes one.
#[derive(Debug)]
pub struct TileSetSource<'a, W: ?Sized> {
    source: &'a W,
    grid: &'a Grid,
    volumes: VolumeList<'a>,
    /// The set's rules, less the kinds that the source has of its own.
    rules: AreaRules<'a>,
}

impl<S: Storage> TileSet<S> {
    /// The rules for areas and solids that the set was baked with.
    ///
    /// # Errors
    /// The stored rules are damaged.
    pub fn area_rules(&self) -> Result<AreaRules<'_>> {
        read_rules(self.sections())
    }

    /// Adds the set's volumes and rules to a source, so that a [`Baker`](crate::Baker) can rebake a
    /// tile beside the stored ones. A [`Streamer`](crate::Streamer) does this by itself.
    ///
    /// A source that has any of the set's volumes is taken to have the whole list, and gets none.
    /// In the same way, its own table of areas, or its own rules for triangles, replace the set's.
    ///
    /// # Errors
    /// The stored volumes or rules are damaged.
    pub fn source<'a, W: Source + ?Sized>(&'a self, source: &'a W) -> Result<TileSetSource<'a, W>> {
        TileSetSource::new(source, self.grid(), self.sections(), !self.shares_volumes_with(source)?)
    }

    /// Checks the set's volumes, and returns whether the source has any of them.
    pub(crate) fn shares_volumes_with(&self, source: &(impl Source + ?Sized)) -> Result<bool> {
        let stored = VolumeList::read(self.sections(), tag::VOLUMES)?.checked()?;
        Ok(volumes_of(source).any(|own| stored.contains(&own, self.grid())))
    }
}

fn read_rules(sections: TaggedSections<'_>) -> Result<AreaRules<'_>> {
    let materials = sections.array(tag::MATERIAL_AREAS)?;
    Ok(AreaRules { materials, triangles: sections.array(tag::TRIANGLE_RULES)? })
}

impl<'a, W: Source + ?Sized> TileSetSource<'a, W> {
    pub(crate) fn new(
        source: &'a W,
        grid: &'a Grid,
        sections: TaggedSections<'a>,
        adds_volumes: bool,
    ) -> Result<Self> {
        let volumes = VolumeList::read(sections, tag::VOLUMES)?;
        let own = source.area_rules();
        let stored = read_rules(sections)?;
        let rules = AreaRules {
            materials: if own.materials.is_empty() { stored.materials } else { &[] },
            triangles: if own.triangles.is_empty() { stored.triangles } else { &[] },
        };
        Ok(Self {
            source,
            grid,
            volumes: if adds_volumes { volumes } else { VolumeList::default() },
            rules,
        })
    }
}

impl<W: Source + ?Sized> Source for TileSetSource<'_, W> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        let first = chunk.triangles.len();
        let supply = self.source.pull(bounds, cursor, chunk)?;
        if !self.rules.is_empty() {
            chunk.triangles.iter_mut().skip(first).for_each(|triangle| self.rules.apply(triangle));
            chunk.charge(3 * chunk.triangles.len() as u32);
        }
        Ok(supply)
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        match index.checked_sub(self.volumes.len() as u32) {
            Some(own_index) => self.source.volume(own_index),
            None => self.volumes.get(index as usize),
        }
    }

    fn next_volume(&self, first: u32, bounds: &Aabb) -> u32 {
        let first = self.volumes.next_near(first, self.grid.tiles_under(bounds));
        next_volume_after(self.volumes.len(), self.source, first, bounds)
    }

    fn area_rules(&self) -> AreaRules<'_> {
        let own = self.source.area_rules();
        AreaRules {
            materials: if own.materials.is_empty() { self.rules.materials } else { own.materials },
            triangles: if own.triangles.is_empty() { self.rules.triangles } else { own.triangles },
        }
    }

    fn extent(&self) -> Option<Aabb> {
        self.source.extent()
    }

    fn revision(&self) -> u64 {
        self.source.revision()
    }

    fn fingerprint(&self, bounds: &Aabb) -> u64 {
        self.source.fingerprint(bounds)
    }

    fn has_stable_cursors(&self) -> bool {
        self.source.has_stable_cursors()
    }
}
