//! The observer of a bake, and the events that it gets: each stage's output, and why each span was
//! dropped.

use core::fmt;

use crate::{
    geometry::Area,
    math::Vec3,
    tile::{Polygon, TileCoord},
};

/// A stage of a tile's bake. The stages run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Stage {
    /// Triangles are rasterised into a heightfield: columns of solid spans.
    Rasterize,
    /// Solid spans are filtered, and their walkable tops become the open spans of a compact
    /// heightfield. This stage alternates with `Rasterize`, a strip of rows at a time.
    Filter,
    /// Open spans are connected to the neighbours that an agent can step to. A doubtful step is
    /// measured on the triangles.
    Link,
    /// Walls are measured within their cells, and the ground within the agent's radius of a wall or
    /// a ledge is cut away.
    Erode,
    /// Volumes give spans their areas.
    Mark,
    /// A distance field is built: each span's distance from the edge of its area.
    Distance,
    /// Spans are partitioned into regions, by watershed.
    Regions,
    /// The regions' raw contours are traced.
    Trace,
    /// The raw contours are simplified.
    Simplify,
    /// Contours are cut into convex polygons: the poly mesh.
    Polygons,
    /// Polygon edges on the tile's border become border portals.
    Portals,
    /// Polygons gain a detail mesh: triangles that follow the ground's height.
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
    /// The surface is too steep, faces down, or is of [`Area::BLOCKED`].
    Unwalkable,
    /// The surface is inside a closed solid.
    InsideSolid,
    /// The clearance above the span, given here in world units, is less than the agent's height.
    Headroom(f32),
    /// The drop to a neighbouring column is more than the agent's climb.
    Ledge,
    /// The agent's head would meet the ceiling here while its feet were on higher ground nearby.
    Lintel,
    /// The span is in the outermost ring of the tile's border, where its neighbours are unknown.
    Rim,
    /// All of the span's cell is within the agent's radius of a wall, a ledge or an obstacle.
    Eroded,
    /// The span is in a volume of [`Area::BLOCKED`].
    Blocked,
    /// The span's island has fewer cells than
    /// [`min_region_cells`](crate::BakeSettings::min_region_cells).
    SmallIsland,
}

/// Something that the baker made or did. Positions are in world space, and a span's is at the
/// centre of its cell. Spans in the tile's border are included.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event<'a> {
    /// A tile's bake began, or began again: after an edit, or with coarser heights if it is very
    /// tall.
    Started(TileCoord),
    /// A solid span.
    #[non_exhaustive]
    Solid {
        /// The span's lower end.
        bottom: Vec3,
        /// The span's upper end.
        top: Vec3,
        /// The area of the span's top before filtering: [`Area::BLOCKED`] if it isn't walkable.
        area: Area,
    },
    /// A span that won't be walked on.
    #[non_exhaustive]
    Dropped {
        /// The span's top.
        position: Vec3,
        /// Why the span was dropped.
        reason: DropReason,
    },
    /// An open span, as it stands at the end of each stage from `Link` to `Regions`.
    #[non_exhaustive]
    Open {
        /// The span's floor.
        position: Vec3,
        /// The span's area.
        area: Area,
        /// How many of the span's four neighbours an agent can step to.
        links: u8,
        /// The span's distance from an edge, in world units. It is zero before `Distance`.
        distance: f32,
        /// The span's region, after `Regions`, if the span isn't in the tile's border.
        region: Option<u16>,
    },
    /// An edge of a region's contour: raw after `Trace`, simplified after `Simplify`.
    #[non_exhaustive]
    Edge {
        /// The edge's start. The region is on the left, seen from above.
        from: Vec3,
        /// The edge's end.
        to: Vec3,
        /// The region that the contour bounds.
        region: u16,
    },
    /// A polygon: flat after `Polygons`, with its detail mesh after `Detail`.
    Polygon(Polygon<'a>),
    /// A stage has ended. The events since the previous `Finished` were that stage's.
    Finished(Stage),
}

/// Receives the baker's [`Event`]s. Any closure that takes an event is an observer, and `()` is an
/// observer that costs nothing.
///
/// Reporting is not counted against a step's budget.
pub trait Observer {
    /// Whether the baker reports spans, edges and polygons. If not, the code that does so is
    /// compiled out.
    const ACTIVE: bool = true;

    /// Receives one event.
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
