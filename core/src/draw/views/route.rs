//! The steps of finding a path: the search's nodes, the corridor, and the string-pulled path.

use super::{AnyNavMesh, lift, tessellation::link_arc};
use crate::{
    draw::{Color, Extract, Extractor, Style},
    math::{UpAxis, Vec3},
    memory::Storage,
    nav::{Explored, Ground, NavMesh, PolygonRef},
    tile::{Grid, Link},
};

/// A search's nodes: a point in each polygon, and a line to its parent node.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SearchView<'a>(Explored<'a>);

impl<'a> SearchView<'a> {
    /// The nodes of a search for a path, sliced or not, or of a flood.
    pub const fn new(explored: Explored<'a>) -> Self {
        Self(explored)
    }
}

impl Extract for SearchView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let grid = self.0.grid();
        let center = |ground: &Ground<'_>| {
            let of_link = ground.link().map_or(Vec3::ZERO, |link| link_arc(&link, grid.up())[6]);
            ground.polygon().map_or(of_link, |polygon| {
                polygon.corners().fold(Vec3::ZERO, |sum, vertex| sum + vertex)
                    / polygon.corners().len() as f32
            })
        };
        out.with_transform(lift(grid, 2.0), |out| {
            out.lines(Style::new(1.3).showing_through(), |writer| {
                let steps = self.0.nodes().filter_map(|node| Some([node.parent?, node.ground]));
                steps.for_each(|ends| writer.add(ends.each_ref().map(center), Color::SEARCHED));
            });
            out.points(Style::new(7.0).showing_through(), |writer| {
                for node in self.0.nodes() {
                    let color = if node.is_open { Color::OPEN_NODE } else { Color::SEARCHED };
                    writer.add([center(&node.ground)], color);
                }
            });
        });
    }
}

/// The polygons of a route. Stale references are skipped.
#[derive(Clone, Copy)]
#[must_use]
pub struct CorridorView<'a> {
    navmesh: &'a dyn AnyNavMesh,
    polygons: &'a [PolygonRef],
}

impl<'a> CorridorView<'a> {
    /// The [polygons](crate::Route::polygons) of a route, such as a
    /// [corridor's](crate::Corridor::route).
    pub fn new(
        navmesh: &'a NavMesh<impl Storage, impl Storage>,
        polygons: &'a [PolygonRef],
    ) -> Self {
        Self { navmesh, polygons }
    }
}

impl Extract for CorridorView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let navmesh = self.navmesh.get();
        let polygons = || self.polygons.iter().filter_map(|&polygon| navmesh.polygon(polygon).ok());
        // The corridor is coplanar with the navmesh, so it shows only if it is later in scene
        // order.
        out.with_transform(lift(navmesh.grid(), 1.0), |out| {
            out.triangles(|writer| {
                let triangles = polygons().flat_map(|polygon| polygon.surface());
                triangles.for_each(|vertices| writer.add(vertices, Color::CORRIDOR));
            });
        });
    }
}

/// A path, a little above the ground, with a dot at each of its points.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct PathView<'a> {
    points: &'a [Vec3],
    links: &'a [(usize, Link)],
    up: UpAxis,
    lift: Vec3,
}

impl<'a> PathView<'a> {
    /// The [points](crate::Path::points) of a path on tiles of this grid.
    pub fn new(points: &'a [Vec3], grid: &Grid) -> Self {
        Self { points, links: &[], up: grid.up(), lift: lift(grid, 2.5) }
    }

    /// Draws the links that the path takes as arcs. Each comes with the index of the point at which it
    /// starts, and they are in the path's order.
    pub const fn with_links(self, links: &'a [(usize, Link)]) -> Self {
        Self { links, ..self }
    }

    /// The points, with those within each link's arc.
    fn line(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.points.iter().enumerate().flat_map(|(index, &point)| {
            let found = self.links.binary_search_by_key(&index, |(start, _)| *start).ok();
            let arc = found.and_then(|found| self.links.get(found)).map(|(_, link)| {
                let mut arc = link_arc(link, self.up);
                if point.distance(link.ends[1]) < point.distance(link.ends[0]) {
                    arc.reverse();
                }
                arc.into_iter().skip(1).take(arc.len() - 2)
            });
            core::iter::once(point).chain(arc.into_iter().flatten())
        })
    }
}

impl Extract for PathView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let [line, vertex, end] = [3.5, 7.0, 13.0].map(|width| Style::new(width).showing_through());
        out.with_transform(self.lift, |out| {
            out.lines(line, |writer| writer.add_strip(self.line(), Color::PATH));
            out.points(vertex, |writer| {
                self.points.iter().for_each(|&point| writer.add([point], Color::PATH));
            });
            out.points(end, |writer| {
                self.points.last().into_iter().for_each(|&last| writer.add([last], Color::PATH));
                self.points
                    .first()
                    .into_iter()
                    .for_each(|&first| writer.add([first], Color::START));
            });
        });
    }
}
