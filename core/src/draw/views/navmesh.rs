//! A navmesh: each tile's surface by area, its edges, and the links.

use super::{AnyNavMesh, lift, revision_of, tessellation::link_arc};
use crate::{
    draw::{Color, Extract, Extractor, PrimitiveWriter, Style, extract::hash_pair},
    math::{UpAxis, Vec3},
    memory::Storage,
    nav::NavMesh,
    tile::{Link, LinkKind, Neighbor, Polygon, Tile, TileCoord},
};

/// The loaded tiles of a navmesh, and its links. Polygons and links with no flags are drawn as
/// shut.
///
/// A tile's outputs are rebuilt only when its bytes or its polygons' colours change.
#[derive(Clone, Copy)]
#[must_use]
pub struct NavMeshView<'a> {
    navmesh: &'a dyn AnyNavMesh,
    only: Option<TileCoord>,
    /// `None` colours polygons by their area.
    foremost_islands: Option<&'a [u32]>,
    style: TileStyle,
}

#[derive(Clone, Copy, Default)]
struct TileStyle {
    is_opaque: bool,
    has_tile_borders: bool,
}

impl<'a> NavMeshView<'a> {
    /// Every tile and link, translucent so that the level shows beneath.
    pub fn new(navmesh: &'a NavMesh<impl Storage, impl Storage>) -> Self {
        Self { navmesh, only: None, foremost_islands: None, style: TileStyle::default() }
    }

    /// Draws only one tile, and the links that have an end in it.
    pub const fn only(self, tile: TileCoord) -> Self {
        Self { only: Some(tile), ..self }
    }

    /// Sets whether polygons are opaque, so that each storey hides the one below without a level.
    pub const fn opaque(mut self, on: bool) -> Self {
        self.style.is_opaque = on;
        self
    }

    /// Sets whether edges on tile borders have their own colour.
    pub const fn with_tile_borders(mut self, on: bool) -> Self {
        self.style.has_tile_borders = on;
        self
    }

    /// Colours polygons by their [island](NavMesh::island) in place of their area, for as long as
    /// the islands are up to date. The few that are `foremost`, such as the largest, get hues that
    /// are far apart; two others may look alike.
    pub const fn with_island_colors(self, foremost: &'a [u32]) -> Self {
        Self { foremost_islands: Some(foremost), ..self }
    }

    fn island_color(
        &self,
        navmesh: &NavMesh<&[u8], &[u8]>,
        tile: TileCoord,
        polygon: u16,
    ) -> Option<Color> {
        let foremost = self.foremost_islands?;
        let island = navmesh.island_in(tile, polygon)?;
        let rank = foremost.iter().position(|&other| other == island);
        Some(Color::of_number(rank.unwrap_or(foremost.len() + island as usize) as u32 + 1))
    }

    fn includes(&self, tile: TileCoord) -> bool {
        self.only.is_none_or(|only| only == tile)
    }
}

impl Extract for NavMeshView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let navmesh = self.navmesh.get();
        let grid = navmesh.grid();
        let tiles = navmesh.tiles().filter(|tile| self.includes(tile.coord()));
        out.group(tiles.map(|tile| (tile.coord().key(), tile)), |out, tile| {
            self.style.draw(out, &tile, |index, polygon| {
                let by_area = Color::of_area(polygon.area());
                match self.island_color(&navmesh, tile.coord(), index) {
                    _ if navmesh.flags(polygon.tag()) == 0 => Color::SHUT,
                    Some(by_island) => by_island.with_opacity(by_area.0[3]),
                    None => by_area,
                }
            });
        });

        let links = navmesh
            .links()
            .filter(|link| link.ends.iter().any(|&end| self.includes(grid.tile_at(end))));
        out.group(links.map(|link| (link.id.into(), link)), |out, link| {
            let color = match navmesh.link_ends(link.id) {
                _ if link.flags == 0 => Color::SHUT,
                [Some(_), Some(_)] => match link.kind() {
                    LinkKind::Custom => Color::LINK,
                    LinkKind::Drop => Color::DROP,
                    LinkKind::Jump => Color::JUMP,
                },
                _ => Color::LOOSE_LINK,
            };
            out.with_transform(lift(grid, 1.0), |out| {
                out.lines(Style::new(2.5).showing_through(), |writer| {
                    arrow(writer, &link, grid.up(), color);
                });
            });
        });
    }
}

impl TileStyle {
    fn draw(
        self,
        out: &mut Extractor<'_>,
        tile: &Tile<'_>,
        color_of: impl Fn(u16, &Polygon<'_>) -> Color,
    ) {
        let style = u64::from(self.is_opaque) << 1 | u64::from(self.has_tile_borders);
        let colored = || (0..).zip(tile.polygons()).map(|(index, it)| (color_of(index, &it), it));
        let revision = colored()
            .fold(hash_pair(revision_of(tile.as_bytes()), style), |sum, (color, _)| {
                hash_pair(sum, u32::from_le_bytes(color.0).into())
            });
        let edges = |writer: &mut PrimitiveWriter<'_, 2>,
                     color_of: &dyn Fn(Neighbor) -> Option<Color>| {
            for (ends, neighbor) in
                tile.polygons().flat_map(|polygon| polygon.outline_with_neighbors())
            {
                color_of(neighbor).into_iter().for_each(|color| writer.add(ends, color));
            }
        };
        let draw = |out: &mut Extractor<'_>| {
            out.triangles(|writer| {
                for (color, polygon) in colored() {
                    let color = if self.is_opaque { color.with_opacity(255) } else { color };
                    polygon.surface().for_each(|vertices| writer.add(vertices, color));
                }
            });
            out.lines(Style::new(0.8), |writer| {
                edges(writer, &|neighbor| match neighbor {
                    Neighbor::Wall => None,
                    Neighbor::Border(_) if self.has_tile_borders => Some(Color::TILE_BORDER),
                    _ => Some(Color::INNER_EDGE),
                });
            });
            out.lines(Style::new(1.7), |writer| {
                edges(writer, &|neighbor| (neighbor == Neighbor::Wall).then_some(Color::WALL_EDGE));
            });
        };
        out.with_transform(lift(tile.grid(), 1.0), |out| out.with_revision(revision, draw));
    }
}

/// Draws a link as an arc, with an arrowhead at each end that it leads to.
fn arrow(writer: &mut PrimitiveWriter<'_, 2>, link: &Link, up: UpAxis, color: Color) {
    let points @ [start, _, after_start, .., before_end, _, end] = link_arc(link, up);
    writer.add_strip(points, color);
    let heads = [Some([before_end, end]), link.is_two_way.then_some([after_start, start])];
    for [from, tip] in heads.into_iter().flatten() {
        let side = (tip - from).cross(up.vector()).normalized().unwrap_or(Vec3::new(1.0, 0.0, 0.0));
        let barb = side * (0.35 * from.distance(tip));
        writer.add_strip([from - barb, tip, from + barb], color);
    }
}

impl<S: Storage, R: Storage> Extract for NavMesh<S, R> {
    fn extract(&self, out: &mut Extractor<'_>) {
        NavMeshView::new(self).extract(out);
    }
}

impl Extract for Tile<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        TileStyle::default().draw(out, self, |_, polygon| Color::of_area(polygon.area()));
    }
}
