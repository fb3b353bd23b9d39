//! A view of a tile's bytes in place, and the load check that makes the view safe to query.
#![deny(clippy::indexing_slicing)]

use core::ops::Range;

use super::{
    BorderPortal, DigestSection, EmptyTile, GROUP_SIZE, Grid, MAX_POLYGON_VERTICES, Neighbor,
    Polygon, PolygonBounds, Side, StoredPolygon, TILE_FORMAT, TileCoord, TileDigest, TileHeader,
    TilePoint, TileTransform,
};
use crate::{
    error::{Error, Limit, Result, require_intact},
    geometry::Area,
    memory::{Envelope, SectionReader, TaggedSections},
};

/// One square of a navmesh, in one run of bytes that is never written.
#[derive(Clone, Copy, Debug)]
pub struct Tile<'a> {
    /// The bytes from the tile's start, which may run on past its end.
    bytes: &'a [u8],
    pub(crate) header: &'a TileHeader,
    pub(crate) polygons: &'a [StoredPolygon],
}

impl<'a> Tile<'a> {
    /// Checks the tile at the start of `bytes`, in linear time. No query on a tile that passes can
    /// panic or loop. [`Self::validate`] checks the geometry too.
    ///
    /// # Errors
    /// The bytes are misaligned, cut short, damaged, of another kind or version, or need a section
    /// that this release doesn't know.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let tile = Self::view(TILE_FORMAT.open(bytes)?);
        let (tile, (_, _, tagged)) = tile
            .and_then(|tile| Some((tile, tile.sections()?)))
            .ok_or(Error::Damaged("its sections don't fit in it"))?;
        let TileHeader { envelope, grid, coord, portal_ends, .. } = tile.header;
        grid.check()?;
        require_intact(grid.range.contains(*coord), "it lies outside its grid")?;
        let polygon_count = tile.polygons.len();
        require_intact(
            [polygon_count, tile.portals().len()]
                .iter()
                .all(|&count| count <= Limit::TilePolygons.maximum()),
            "it is too large",
        )?;
        // Detail entries have six bytes, so an odd count would misalign what follows the tile.
        require_intact(tile.details().len().is_multiple_of(2), "its detail isn't padded")?;
        envelope.check_sections(TaggedSections(tagged))?;
        require_intact(portal_ends.is_sorted(), "its portals are out of order")?;
        for side in Side::ALL {
            let is_valid = |portal: &BorderPortal| {
                portal.side == side as u16 && usize::from(portal.polygon) < polygon_count
            };
            require_intact(tile.portals_on(side).iter().all(is_valid), "a portal is out of range")?;
        }
        let mut details_seen = 0;
        for polygon in tile.polygons {
            tile.check_polygon(polygon)?;
            // If polygons could share their detail meshes, this check would not be linear.
            details_seen +=
                usize::from(polygon.detail_vertices) + usize::from(polygon.detail_triangles);
            require_intact(details_seen <= tile.details().len(), "its polygons share detail")?;
        }
        Ok(tile)
    }

    fn check_polygon(&self, polygon: &StoredPolygon) -> Result<()> {
        let [width, depth] = self.header.grid.tile_subcells();
        let inside = |point: &TilePoint| point.x <= width && point.z <= depth;
        let len = usize::from(polygon.len);
        let mut unused = polygon.corners.iter().skip(len);
        let is_padded = (3..=MAX_POLYGON_VERTICES).contains(&len)
            && unused.all(|&vertex| vertex == polygon.corners[0]);
        require_intact(
            is_padded && polygon.corners.iter().all(inside),
            "a polygon's corners are out of range",
        )?;
        require_intact(polygon.area < Area::COUNT, "a polygon's area is out of range")?;

        let exists = |neighbor: Neighbor| match neighbor {
            Neighbor::Wall => true,
            Neighbor::Polygon(index) => usize::from(index) < self.polygons.len(),
            Neighbor::Border(portal) => usize::from(portal) < self.portals().len(),
        };
        require_intact(
            polygon.edges().all(|edge| exists(edge.neighbor)),
            "a neighbour is out of range",
        )?;

        let is_valid = polygon.detail(self.details()).is_some_and(|(vertices, triangles)| {
            let exists = |&vertex: &u16| usize::from(vertex) < len + vertices.len();
            vertices.iter().all(inside) && triangles.as_flattened().iter().all(exists)
        });
        require_intact(is_valid, "a polygon's detail is out of range")
    }

    /// Views a tile that has been checked, or that came from the baker. Searches do this at every
    /// step, so the sections after the polygons are located only on demand.
    #[inline(always)]
    pub(crate) fn view(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = SectionReader(bytes);
        let header: &TileHeader = reader.read()?;
        Some(Self { bytes, header, polygons: reader.read_slice(header.polygons)? })
    }

    #[inline(always)]
    fn after_polygons(&self) -> SectionReader<'a> {
        SectionReader(
            self.bytes
                .get(size_of::<TileHeader>() + size_of_val(self.polygons)..)
                .unwrap_or_default(),
        )
    }

    /// The detail section, the groups, and all the bytes after those.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sections(&self) -> Option<(&'a [TilePoint], &'a [PolygonBounds], &'a [u8])> {
        let header = self.header;
        let mut reader = self.after_polygons();
        reader.read_slice::<BorderPortal>(header.portal_ends[3].into())?;
        let details = reader.read_slice(header.details)?;
        Some((details, reader.read_slice(header.polygons.div_ceil(GROUP_SIZE as u32))?, reader.0))
    }

    /// All the tile's border portals, sorted by side.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn portals(&self) -> &'a [BorderPortal] {
        self.after_polygons().read_slice(self.header.portal_ends[3].into()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn details(&self) -> &'a [TilePoint] {
        self.sections().unwrap_or_default().0
    }

    #[inline]
    pub(crate) fn groups(&self) -> &'a [PolygonBounds] {
        self.sections().unwrap_or_default().1
    }

    /// Each group's bounding box, and the group's polygons with their indices.
    #[inline]
    pub(crate) fn grouped(
        &self,
    ) -> impl Iterator<Item = (&'a PolygonBounds, impl Iterator<Item = (&'a StoredPolygon, u16)>)>
    {
        self.groups().iter().enumerate().map(|(index, group)| {
            let first = index * GROUP_SIZE;
            let members = self.polygons.get(first..).unwrap_or_default().iter().take(GROUP_SIZE);
            (group, members.zip(first as u16..))
        })
    }

    /// The tile as bytes, to store.
    pub fn as_bytes(&self) -> &'a [u8] {
        Envelope::covered(self.bytes)
    }

    /// The bytes between the envelope and the tagged sections: all that queries read.
    pub(crate) fn untagged_bytes(&self) -> &'a [u8] {
        let after = self.sections().unwrap_or_default().2;
        self.bytes.get(size_of::<Envelope>()..self.bytes.len() - after.len()).unwrap_or_default()
    }

    /// Copies the tile to the start of `room`, and returns its length.
    pub(crate) fn copy_to(&self, room: &mut [u8]) -> usize {
        room.iter_mut().zip(self.as_bytes()).for_each(|(copy, byte)| *copy = *byte);
        self.as_bytes().len()
    }

    /// The digest of what the tile was baked from. A tile of format version 1 has none.
    pub(crate) fn digest(&self) -> Option<TileDigest> {
        let (_, _, tagged) = Self { bytes: self.as_bytes(), ..*self }.sections()?;
        let contents = TaggedSections(tagged).find(DigestSection::TAG)?;
        Some(bytemuck::try_from_bytes(contents).map_or(TileDigest::STALE, |digest| *digest))
    }

    /// What a set keeps of this tile if it keeps none of its polygons.
    pub(crate) fn as_empty(&self) -> EmptyTile {
        EmptyTile { coord: self.coord(), digest: self.digest().unwrap_or(TileDigest::STALE) }
    }

    /// How many times over the polygons cover the tile's square, rounded up.
    pub(crate) fn floors(&self) -> u32 {
        let [width, depth] = self.grid().tile_subcells().map(u64::from);
        let double_area = self.polygons.iter().map(StoredPolygon::double_area).sum::<i64>();
        double_area.unsigned_abs().div_ceil((2 * width * depth).max(1)) as u32
    }

    /// The tile's coordinates in the grid.
    pub fn coord(&self) -> TileCoord {
        self.header.coord
    }

    /// The grid that the tile was baked on.
    pub fn grid(&self) -> &'a Grid {
        &self.header.grid
    }

    /// Whether the tile has no polygons.
    pub fn is_empty(&self) -> bool {
        self.polygons.is_empty()
    }

    /// The tile's polygons, in order of index.
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = Polygon<'a>> + use<'a> {
        let tile = *self;
        tile.polygons.iter().map(move |stored| tile.polygon(stored))
    }

    /// The total area of the tile's polygons, projected onto the ground plane.
    pub fn walkable_area(&self) -> f32 {
        let scale = self.transform().scale();
        self.polygons.iter().map(StoredPolygon::double_area).sum::<i64>() as f32
            * scale.x
            * scale.z
            * 0.5
    }

    #[inline]
    pub(crate) fn polygon(&self, stored: &'a StoredPolygon) -> Polygon<'a> {
        Polygon::new(self.header, stored, self.details())
    }

    #[inline]
    pub(crate) fn transform(&self) -> TileTransform {
        self.header.transform()
    }

    /// This tile's origin, in the local units of another tile of the same grid.
    #[inline]
    pub(crate) fn origin_relative_to(&self, other: &Self) -> [i64; 3] {
        let [width, depth] = self.grid().tile_subcells();
        let own = self.header;
        let other = other.header;
        let difference = |own: i32, other: i32| i64::from(own) - i64::from(other);
        [
            difference(own.coord.x, other.coord.x) * i64::from(width),
            difference(own.base, other.base),
            difference(own.coord.z, other.coord.z) * i64::from(depth),
        ]
    }

    /// The border portals on one side of the tile.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn portals_on(&self, side: Side) -> &'a [BorderPortal] {
        self.portals().get(self.portal_range(side)).unwrap_or_default()
    }

    /// The indices of one side's border portals among all the tile's.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn portal_range(&self, side: Side) -> Range<usize> {
        let [west, north, east, south] = self.header.portal_ends;
        let ends = [0, west, north, east, south];
        let end_of = |index: usize| ends.get(index).map_or(0, |&end| end.into());
        end_of(side as usize)..end_of(side as usize + 1)
    }

    /// The border portals of one polygon edge, given the index of the first.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn edge_portals(&self, first: u16) -> &'a [BorderPortal] {
        let portals = self.portals().get(first.into()..).unwrap_or_default();
        let [first, rest @ ..] = portals else { return portals };
        let same_edge =
            |portal: &&BorderPortal| (portal.polygon, portal.side) == (first.polygon, first.side);
        portals.get(..=rest.iter().take_while(same_edge).count()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        math::Vec3,
        tile::fixtures::{TILE_SIDE, two_halves},
    };

    #[test]
    fn a_tile_reads_back_what_was_written_and_ignores_the_bytes_after_it() {
        let bytes = two_halves(TileCoord::new(1, 0), |_| {});
        let padded = [&bytes[..], &[0xff; 8]].concat();
        let tile = Tile::from_bytes(&padded).unwrap();
        assert_eq!(tile.as_bytes(), bytes);
        assert_eq!(tile.walkable_area(), 64.0);
        assert_eq!(Side::ALL.map(|side| tile.portals_on(side).len()), [1, 0, 1, 0]);
        let ramp = tile.polygons().last().unwrap();
        let expected = [[13., 0., 2.], [13., 0., 10.], [17., 2., 10.], [17., 2., 2.]];
        assert!(ramp.corners().eq(expected.map(Vec3::from)));
        assert!(ramp.outline().filter(|&(_, is_wall)| is_wall).count() == 2);
        assert_eq!(ramp.height_at(Vec3::new(0.625 * f32::from(TILE_SIDE), 0.0, 4096.0)), 2.0);
    }

    #[test]
    fn the_load_check_refuses_an_odd_number_of_detail_entries() {
        let with_details = |count: usize| {
            let mut bytes = two_halves(TileCoord::new(0, 0), |_| {});
            let count_offset = core::mem::offset_of!(TileHeader, details);
            bytes[count_offset] = count as u8;
            bytes.resize((bytes.len() + count * size_of::<TilePoint>()).next_multiple_of(4), 0);
            TILE_FORMAT.seal(&mut bytes);
            Tile::from_bytes(&bytes).map(|tile| tile.details().len())
        };
        assert_eq!(with_details(2), Ok(2));
        assert_eq!(with_details(1), Err(Error::Damaged("its detail isn't padded")));
    }

    #[test]
    fn the_load_check_refuses_whatever_is_out_of_range() {
        let faults: [fn(&mut [StoredPolygon; 2]); 6] = [
            |[west, _]| west.len = 7,
            |[west, _]| west.corners[1].z = TILE_SIDE + 1,
            |[west, _]| west.area = Area::COUNT,
            |[west, _]| west.neighbors[1] = Neighbor::Polygon(2).pack(),
            |[west, _]| west.neighbors[1] = Neighbor::Border(2).pack(),
            |[west, _]| west.detail_triangles = 1,
        ];
        for fault in faults {
            let bytes = two_halves(TileCoord::new(0, 0), fault);
            assert!(matches!(Tile::from_bytes(&bytes), Err(Error::Damaged(_))));
        }
        assert!(Tile::from_bytes(&two_halves(TileCoord::new(10, 0), |_| {})).is_err());
    }
}
