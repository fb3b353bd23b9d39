//! A navmesh: each tile's surface by area, its edges, and the links.

use super::{AnyNavMesh, figures::arc, lift, revision_of};
use crate::{
    draw::{Color, Extract, Extractor, Pen, Style, extract::mix},
    math::{UpAxis, Vec3},
    memory::Storage,
    nav::NavMesh,
    tile::{Link, Neighbor, Polygon, Tile, TileCoord},
};

/// The loaded tiles of a navmesh, and its links. Polygons and links that have no flags are shut.
///
/// A tile is looked at again only when its bytes or its doors have changed.
#[derive(Clone, Copy)]
#[must_use]
pub struct NavMeshView<'a> {
    navmesh: &'a dyn AnyNavMesh,
    only: Option<TileCoord>,
    look: Look,
}

#[derive(Clone, Copy, Default)]
struct Look {
    is_opaque: bool,
    has_tile_borders: bool,
}

impl<'a> NavMeshView<'a> {
    /// All of it, to lie over its level.
    pub fn new(navmesh: &'a NavMesh<impl Storage, impl Storage>) -> Self {
        Self { navmesh, only: None, look: Look::default() }
    }

    /// One tile, and the links that have an end in it.
    pub const fn only(self, tile: TileCoord) -> Self {
        Self { only: Some(tile), ..self }
    }

    /// Opaque, so that with no level each storey hides the one below; or translucent.
    pub const fn opaque(mut self, on: bool) -> Self {
        self.look.is_opaque = on;
        self
    }

    /// With the edges on tile borders in a colour of their own, or without.
    pub const fn with_tile_borders(mut self, on: bool) -> Self {
        self.look.has_tile_borders = on;
        self
    }

    fn shows(&self, tile: TileCoord) -> bool {
        self.only.is_none_or(|only| only == tile)
    }
}

impl Extract for NavMeshView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let navmesh = self.navmesh.get();
        let grid = navmesh.grid();
        let is_shut = |polygon: &Polygon<'_>| navmesh.flags(polygon.tag()) == 0;
        let tiles = navmesh.tiles().filter(|tile| self.shows(tile.coord()));
        out.group(tiles.map(|tile| (tile.coord().key(), tile)), |out, tile| {
            self.look.draw(out, &tile, is_shut);
        });

        let links = navmesh
            .links()
            .filter(|link| link.ends.iter().any(|&end| self.shows(grid.tile_at(end))));
        out.group(links.map(|link| (link.id.into(), link)), |out, link| {
            let color = match navmesh.link_ends(link.id) {
                _ if link.flags == 0 => Color::SHUT,
                [Some(_), Some(_)] => Color::LINK,
                _ => Color::LOOSE_LINK,
            };
            out.with_transform(lift(grid, 1.0), |out| {
                out.lines(Style::new(2.5).showing_through(), |pen| {
                    arrow(pen, &link, grid.up(), color);
                });
            });
        });
    }
}

impl Look {
    fn draw(
        self,
        out: &mut Extractor<'_>,
        tile: &Tile<'_>,
        is_shut: impl Fn(&Polygon<'_>) -> bool,
    ) {
        let look = u64::from(self.is_opaque) << 1 | u64::from(self.has_tile_borders);
        let shut = (0..).zip(tile.polygons()).filter(|(_, polygon)| is_shut(polygon));
        let revision =
            shut.fold(mix(revision_of(tile.as_bytes()), look), |sum, (index, _)| mix(sum, index));
        let edges = |pen: &mut Pen<'_, 2>, color_of: &dyn Fn(Neighbor) -> Option<Color>| {
            for (ends, beyond) in tile.polygons().flat_map(|polygon| polygon.rim()) {
                color_of(beyond).into_iter().for_each(|color| pen.add(ends, color));
            }
        };
        let draw = |out: &mut Extractor<'_>| {
            out.triangles(|pen| {
                for polygon in tile.polygons() {
                    let color = if is_shut(&polygon) {
                        Color::SHUT
                    } else {
                        Color::of_area(polygon.area())
                    };
                    let color = if self.is_opaque { color.with_opacity(255) } else { color };
                    polygon.surface().for_each(|corners| pen.add(corners, color));
                }
            });
            out.lines(Style::new(0.8), |pen| {
                edges(pen, &|beyond| match beyond {
                    Neighbor::Wall => None,
                    Neighbor::Border(_) if self.has_tile_borders => Some(Color::TILE_BORDER),
                    _ => Some(Color::INNER_EDGE),
                });
            });
            out.lines(Style::new(1.7), |pen| {
                edges(pen, &|beyond| (beyond == Neighbor::Wall).then_some(Color::WALL_EDGE));
            });
        };
        out.with_transform(lift(tile.grid(), 1.0), |out| out.with_revision(revision, draw));
    }
}

/// An arc, with a head at each end that it leads to.
fn arrow(pen: &mut Pen<'_, 2>, link: &Link, up: UpAxis, color: Color) {
    let points @ [start, _, after_start, .., before_end, _, end] = arc(link.ends, up);
    pen.add_strip(points, color);
    let heads = [Some([before_end, end]), link.is_two_way.then_some([after_start, start])];
    for [from, tip] in heads.into_iter().flatten() {
        let side = (tip - from).cross(up.vector()).normalized().unwrap_or(Vec3::new(1.0, 0.0, 0.0));
        let barb = side * (0.35 * from.distance(tip));
        pen.add_strip([from - barb, tip, from + barb], color);
    }
}

impl<S: Storage, R: Storage> Extract for NavMesh<S, R> {
    fn extract(&self, out: &mut Extractor<'_>) {
        NavMeshView::new(self).extract(out);
    }
}

impl Extract for Tile<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        Look::default().draw(out, self, |_| false);
    }
}
