//! The ways out of a polygon: across its edges, and through portals into the next tile.

use super::{
    map::{Face, Map},
    place::Place,
};
use crate::{
    math::{Vec2, lanes::Lanes},
    memory::NONE,
    tile::{Edge, Neighbor, Point, Portal, Side, StoredPolygon},
};

/// An opening into another polygon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing<'a> {
    pub(super) into: Place,
    pub(super) beyond: &'a StoredPolygon,
    /// Its right and left ends as seen on the way out, in the units of the tile that is left. Their
    /// heights mean nothing.
    pub(super) ends: [Point; 2],
}

impl Crossing<'_> {
    #[inline]
    pub(super) fn opening(&self) -> [Vec2; 2] {
        [self.ends[0].to_vec2(), self.ends[1].to_vec2()]
    }
}

impl<'a> Map<'a> {
    /// Calls `visit` with each way out of a polygon. Returns whether there is another way too, into
    /// a tile that isn't loaded.
    #[inline(always)]
    pub(super) fn for_each_crossing(
        &self,
        face: &Face<'a>,
        mut visit: impl FnMut(Crossing<'a>),
    ) -> bool {
        let mut meets_missing_tile = false;
        for index in Lanes(face.stored.open_edges()) {
            meets_missing_tile |= self.cross_edge(face, &face.stored.edge(index), &mut visit);
        }
        meets_missing_tile
    }

    /// As [`Self::for_each_crossing`], for one edge. On a tile's border it may have several.
    #[inline(always)]
    pub(super) fn cross_edge(
        &self,
        face: &Face<'a>,
        edge: &Edge,
        visit: &mut impl FnMut(Crossing<'a>),
    ) -> bool {
        let Face { place, tile, .. } = face;
        let portals = match edge.beyond {
            Neighbor::Wall => return false,
            Neighbor::Border(first) => tile.portals_from(first),
            Neighbor::Polygon(index) => {
                if let Some(beyond) = tile.polygons.get(usize::from(index)) {
                    (*visit)(Crossing {
                        into: Place::new(place.slot(), index),
                        beyond,
                        ends: [edge.from, edge.to],
                    });
                }
                return false;
            }
        };
        let Some(side) = portals.first().map(|own| own.side()) else { return false };
        let beside = self.slot(place.slot()).and_then(|slot| slot.beside.get(side as usize));
        let slot = beside.map_or(NONE, |&slot| slot);
        let Some(other) = self.tile(slot) else {
            return slot == NONE && self.is_missing(tile.coord().beside(side));
        };
        let rise = other.header.base.wrapping_sub(tile.header.base);
        let mut last = u16::MAX;
        for facing in other.portals_on(side.turned(2)) {
            if facing.polygon != last
                && portals.iter().any(|portal| portal.meets(facing, rise))
                && let Some(beyond) = other.polygons.get(usize::from(facing.polygon))
            {
                last = facing.polygon;
                let ends = clamp_along(side, edge, facing.edge);
                (*visit)(Crossing { into: Place::new(slot, last), beyond, ends });
            }
        }
        false
    }

    /// The right and left ends of the opening from a polygon into another, if there is one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn opening(&self, face: &Face<'a>, into: Place) -> Option<[Point; 2]> {
        if into.slot() == face.place.slot() {
            let index = face
                .stored
                .neighbors
                .iter()
                .position(|&packed| usize::from(packed) == into.polygon())?;
            let edge = face.stored.edge(index);
            return Some([edge.from, edge.to]);
        }
        let own = self.slot(face.place.slot())?;
        let other = self.tile(into.slot())?;
        let side = Side::West.turned(own.beside.iter().position(|&slot| slot == into.slot())?);
        let (edge, portals) = border_edge(face, side)?;
        let rise = other.header.base.wrapping_sub(face.tile.header.base);
        let leads_there = |facing: &&Portal| {
            usize::from(facing.polygon) == into.polygon()
                && portals.iter().any(|own| own.meets(facing, rise))
        };
        Some(clamp_along(
            side,
            &edge,
            other.portals_on(side.turned(2)).iter().find(leads_there)?.edge,
        ))
    }
}

/// A polygon's edge on one side of its tile, and that edge's portals.
#[inline(always)]
fn border_edge<'a>(face: &Face<'a>, side: Side) -> Option<(Edge, &'a [Portal])> {
    let on_side = face.tile.portal_range(side);
    let is_there = |&packed: &u16| on_side.contains(&usize::from(Neighbor::portal_in(packed)));
    let index = face
        .stored
        .neighbors
        .iter()
        .position(is_there)
        .filter(|&index| index < face.stored.len.into())?;
    let edge = face.stored.edge(index);
    let Neighbor::Border(first) = edge.beyond else { return None };
    Some((edge, face.tile.portals_from(first)))
}

/// The ends of an edge on the tile's border, moved along it until they are within `range`.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn clamp_along(side: Side, &Edge { from, to, .. }: &Edge, range: [u16; 2]) -> [Point; 2] {
    let within = |along: u16| along.max(range[0]).min(range[1]);
    if matches!(side, Side::West | Side::East) {
        [Point { z: within(from.z), ..from }, Point { z: within(to.z), ..to }]
    } else {
        [Point { x: within(from.x), ..from }, Point { x: within(to.x), ..to }]
    }
}
