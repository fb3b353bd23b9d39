//! Reads the records of a Detour tile set, as RecastDemo saves it, with references of 32 or 64 bits.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Pod;

use crate::detour::{
    DtBvNode, DtMeshHeader, DtOffMeshConnection, DtPoly, DtPolyDetail, LINK_BYTES, NavMeshSetHeader,
};

/// Detour's other files: the first bytes of each, and what to tell the user.
const UNSUPPORTED: [(&[u8], &str); 3] = [
    (
        b"TEST",
        "a tile cache, which holds no polygons; save the navmesh that it builds as a tile set",
    ),
    (b"MSET", "a big-endian tile set; save it on a little-endian machine"),
    (b"DNAV", "a big-endian tile; save it on a little-endian machine"),
];

/// Whether a file that starts with these bytes is one of Detour's.
pub(super) fn is_detour(head: &[u8]) -> bool {
    let magics = [&b"TESM"[..], b"VAND"].into_iter().chain(UNSUPPORTED.map(|it| it.0));
    magics.into_iter().any(|magic| head.starts_with(magic))
}

/// The arrays of one tile.
pub(super) struct DetourTile {
    pub(super) header: DtMeshHeader,
    pub(super) vertices: Vec<[f32; 3]>,
    pub(super) polygons: Vec<DtPoly>,
    pub(super) details: Vec<DtPolyDetail>,
    pub(super) detail_vertices: Vec<[f32; 3]>,
    pub(super) detail_triangles: Vec<[u8; 4]>,
    pub(super) connections: Vec<DtOffMeshConnection>,
}

/// Reads a tile set, or the data of a lone tile.
pub(super) fn parse(bytes: &[u8]) -> Result<Vec<DetourTile>> {
    if let Some((_, what)) = UNSUPPORTED.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        bail!("this is {what}");
    }
    if bytes.starts_with(b"VAND") {
        return Ok(vec![DetourTile::parse(bytes)?]);
    }
    let mut reader = Reader(bytes);
    let header: NavMeshSetHeader = reader.one()?;
    ensure!(header.magic == NavMeshSetHeader::MAGIC, "this is not a Detour tile set");
    ensure!(
        header.version == 1,
        "it is a tile set of version {}, and only 1 is known",
        header.version
    );
    // A tile follows its reference and its size. A reference of 64 bits has the size padded to match.
    let is_wide = reader.0.get(16..20) == Some(b"VAND") && reader.0.get(8..12) != Some(b"VAND");
    let mut read_tile = || {
        let words: Vec<u32> = reader.array(if is_wide { 4 } else { 2 })?;
        DetourTile::parse(reader.take(words[words.len() / 2] as usize)?)
    };
    let count = header.tiles;
    (1..=count)
        .map(|number| read_tile().with_context(|| format!("tile {number} of {count}")))
        .collect()
}

impl DetourTile {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let header: DtMeshHeader = reader.one()?;
        ensure!(
            header.magic == DtMeshHeader::MAGIC,
            "it is not a Detour tile; was it saved by a fork of Detour?"
        );
        ensure!(header.version == 7, "its version is {}, and only 7 is known", header.version);
        let vertices = reader.array(header.vertices)?;
        let polygons = reader.array(header.polygons)?;

        // A link is four bytes longer if references have 64 bits, which only the tile's size shows.
        let bytes_of = |count: u32, each: usize| u64::from(count) * each as u64;
        let after_links = bytes_of(header.details, size_of::<DtPolyDetail>())
            + bytes_of(header.detail_vertices, size_of::<[f32; 3]>())
            + bytes_of(header.detail_triangles, size_of::<[u8; 4]>())
            + bytes_of(header.nodes, size_of::<DtBvNode>())
            + bytes_of(header.connections, size_of::<DtOffMeshConnection>());
        let mut links =
            [LINK_BYTES, LINK_BYTES + 4].map(|each| bytes_of(header.max_links, each)).into_iter();
        let links = links.find(|links| links + after_links == reader.0.len() as u64).context(
            "its size is not what its header says; is it cut short, or was it saved by a fork of Detour?",
        )?;
        reader.take(links as usize)?;
        let details = reader.array(header.details)?;
        let detail_vertices = reader.array(header.detail_vertices)?;
        let detail_triangles = reader.array(header.detail_triangles)?;
        reader.take(header.nodes as usize * size_of::<DtBvNode>())?;
        let connections = reader.array(header.connections)?;
        Ok(Self {
            header,
            vertices,
            polygons,
            details,
            detail_vertices,
            detail_triangles,
            connections,
        })
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).context("it is cut short")
    }

    fn one<T: Pod>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    fn array<T: Pod>(&mut self, count: u32) -> Result<Vec<T>> {
        self.take((count as usize).saturating_mul(size_of::<T>())).map(bytemuck::pod_collect_to_vec)
    }
}
