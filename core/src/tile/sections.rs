//! The tags of a tile set's sections, and the digests that a set holds.

use super::{EmptyTile, Tile, TileCoord, TileDigest};
use crate::memory::{SectionTag, TaggedSections, TaggedWriter, sort_by};

/// The tags of a set's sections. The layer that writes a section defines its records.
pub(crate) mod tag {
    use super::SectionTag;

    /// The bake's settings.
    pub(crate) const SETTINGS: SectionTag = *b"sett";
    /// The settings for generated links, if there are any.
    pub(crate) const JUMPS: SectionTag = *b"jump";
    /// The volumes that the source gave.
    pub(crate) const VOLUMES: SectionTag = *b"vols";
    /// The area of each material.
    pub(crate) const MATERIAL_AREAS: SectionTag = *b"mats";
    /// The areas and the solidity of single triangles.
    pub(crate) const TRIANGLE_RULES: SectionTag = *b"tris";
    /// The digests of the tiles that have triangles but no polygons.
    pub(crate) const EMPTY_TILES: SectionTag = *b"empt";
    /// The guide for long paths.
    pub(crate) const GUIDE: SectionTag = *b"guid";
    /// A saved game's flags of tags.
    pub(crate) const FLAGS: SectionTag = *b"flag";
    /// A saved game's obstacles.
    pub(crate) const OBSTACLES: SectionTag = *b"obst";
    /// The tiles in which a saved game's world may differ from the set.
    pub(crate) const CHANGED: SectionTag = *b"edit";
    /// The tiles in which a saved game's generated links may be out of date.
    pub(crate) const LINK_DOUBTS: SectionTag = *b"relk";

    /// The sections that say how the level is baked, which stay true of a pruned set.
    pub(crate) const RECIPE: [SectionTag; 5] =
        [SETTINGS, JUMPS, VOLUMES, MATERIAL_AREAS, TRIANGLE_RULES];
}

/// A set's empty tiles, sorted by coordinate. A set that has this section vouches that every tile
/// which it lists nowhere was void.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EmptyTiles<'a>(pub(crate) &'a [EmptyTile]);

impl<'a> EmptyTiles<'a> {
    /// The section, unless the set has none. A damaged one reads as listing no tile, so that those
    /// tiles are baked again.
    pub(crate) fn read(sections: TaggedSections<'a>) -> Option<Self> {
        let contents = sections.find(tag::EMPTY_TILES)?;
        Some(Self(bytemuck::try_cast_slice(contents).unwrap_or_default()))
    }

    /// Writes the section, leaving out void tiles.
    pub(crate) fn write(
        writer: &mut TaggedWriter<'_>,
        tiles: impl Iterator<Item = EmptyTile> + Clone,
    ) {
        let tiles = tiles.filter(|tile| tile.digest != TileDigest::VOID);
        sort_by(writer.collect(tag::EMPTY_TILES, tiles), |left, right| left.coord < right.coord);
    }

    /// Writes the section for those of `tiles` that are empty, if every one of `tiles` has a
    /// digest.
    pub(crate) fn write_among(writer: &mut TaggedWriter<'_>, tiles: &[Tile<'_>]) {
        if tiles.iter().all(|tile| tile.digest().is_some()) {
            Self::write(writer, tiles.iter().filter(|tile| tile.is_empty()).map(Tile::as_empty));
        }
    }

    /// The digest of a tile that isn't in the set's directory.
    pub(crate) fn digest(&self, coord: TileCoord) -> TileDigest {
        let index = self.0.binary_search_by_key(&coord, |tile| tile.coord).ok();
        index.and_then(|index| self.0.get(index)).map_or(TileDigest::VOID, |tile| tile.digest)
    }
}
