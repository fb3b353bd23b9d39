//! A window on the baker: each stage's output, and why each span was dropped.

use core::fmt;

use crate::{
    geometry::Area,
    math::Vec3,
    tile::{Polygon, TileCoord},
};

/// A stage of a tile's bake. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Stage {
    /// Triangles become columns of solid spans.
    Rasterize,
    /// The tops that can be stood on become open spans. It takes turns with `Rasterize`.
    Filter,
    /// Open spans find their neighbours.
    Link,
    /// Spans within the agent's radius of an edge are dropped.
    Erode,
    /// Volumes give spans their areas.
    Mark,
    /// Spans learn their distance from the edge of their area.
    Distance,
    /// Spans are gathered into regions.
    Regions,
    /// The regions' outlines are traced.
    Trace,
    /// Outlines are simplified into contours.
    Simplify,
    /// Contours are cut into convex polygons.
    Polygons,
    /// Edges on the tile's border become portals.
    Portals,
    /// Polygons gain triangles that follow the ground.
    Detail,
    /// The tile's bytes are finished.
    Seal,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: &[Self] = &[
        Self::Rasterize,
        Self::Filter,
        Self::Link,
        Self::Erode,
        Self::Mark,
        Self::Distance,
        Self::Regions,
        Self::Trace,
        Self::Simplify,
        Self::Polygons,
        Self::Portals,
        Self::Detail,
        Self::Seal,
    ];
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Rasterize => "rasterising",
            Self::Filter => "filtering spans",
            Self::Link => "linking spans",
            Self::Erode => "eroding",
            Self::Mark => "marking areas",
            Self::Distance => "measuring distances",
            Self::Regions => "growing regions",
            Self::Trace => "tracing outlines",
            Self::Simplify => "simplifying outlines",
            Self::Polygons => "building polygons",
            Self::Portals => "finding portals",
            Self::Detail => "adding detail heights",
            Self::Seal => "sealing the tile",
        })
    }
}

/// Why the top of a solid span didn't become navmesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DropReason {
    /// It is too steep, faces down, or is of [`Area::BLOCKED`].
    Unwalkable,
    /// It is inside a solid.
    InsideSolid,
    /// The room above it, given here, is less than the agent's height.
    Headroom(f32),
    /// The drop beside it is more than the agent's climb.
    Ledge,
    /// The ground around it differs by more than the agent's climb.
    Uneven,
    /// It is in the outermost ring of the tile's border, where its neighbours are unknown.
    Rim,
    /// It is within the agent's radius of an edge.
    Eroded,
    /// It is in a volume of [`Area::BLOCKED`].
    Blocked,
    /// Its island is under the smallest region's size.
    SmallIsland,
}

/// Something that the baker made or did. Positions are in the world; a span's is the middle of its
/// cell. Spans in the tile's border are included.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event<'a> {
    /// A tile's bake began, or began again after an edit.
    Started(TileCoord),
    /// A solid span.
    #[non_exhaustive]
    Solid {
        /// Its lower end.
        bottom: Vec3,
        /// Its upper end.
        top: Vec3,
        /// The area of its top, by slope alone.
        area: Area,
    },
    /// A span that won't be walked on.
    #[non_exhaustive]
    Dropped {
        /// Its top.
        position: Vec3,
        /// Why not.
        reason: DropReason,
    },
    /// An open span, as it stands at the end of each stage from `Link` to `Regions`.
    #[non_exhaustive]
    Open {
        /// Its floor.
        position: Vec3,
        /// Its area.
        area: Area,
        /// How many of its four neighbours an agent can step to.
        links: u8,
        /// How far it is from an edge; zero before `Erode`.
        distance: f32,
        /// Its region, after `Regions`, if it is inside the tile.
        region: Option<u16>,
    },
    /// An edge around a region: traced after `Trace`, simplified after `Simplify`.
    #[non_exhaustive]
    Edge {
        /// Its start. The region is on the left, seen from above.
        from: Vec3,
        /// Its end.
        to: Vec3,
        /// The region.
        region: u16,
    },
    /// A polygon: flat after `Polygons`, with its surface after `Detail`.
    Polygon(Polygon<'a>),
    /// The events since the last of these were this stage's.
    Finished(Stage),
}

/// Is told what the baker does. A closure over [`Event`] is one, and `()` is one that costs
/// nothing.
///
/// Reporting is not counted against a step's budget.
pub trait Observer {
    /// Whether events are made at all.
    const ACTIVE: bool = true;

    /// Takes one event.
    fn observe(&mut self, event: Event<'_>);
}

impl Observer for () {
    const ACTIVE: bool = false;

    fn observe(&mut self, _event: Event<'_>) {}
}

impl<F: FnMut(Event<'_>)> Observer for F {
    fn observe(&mut self, event: Event<'_>) {
        self(event);
    }
}
