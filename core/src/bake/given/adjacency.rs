//! Joins a tile's polygons to each other, and makes the border portals that join them to other tiles.
//!
//! Until then, every edge that isn't a wall has the neighbour [`UNMATCHED`].

use bytemuck::{Pod, Zeroable};

use super::frame::TileFrame;
use crate::{
    error::{Limit, Result},
    memory::{SliceVec, sort_by},
    tile::{BorderPortal, Neighbor, PolygonEdge, Side, StoredPolygon},
};

/// No tile has a polygon of this index.
pub(super) const UNMATCHED: Neighbor = Neighbor::Polygon(Limit::TilePolygons.maximum() as u16);

/// An edge, under a key that it shares with any edge between the same two places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct KeyedEdge {
    ends: [u32; 2],
    polygon: u16,
    index: u16,
}

/// Joins each edge to the one that runs the other way and is nearest in height, within a step.
/// `edges` has room for all of them.
pub(super) fn join_polygons(
    polygons: &mut [StoredPolygon],
    edges: &mut [KeyedEdge],
    frame: &TileFrame,
) {
    let all = (0..).zip(&*polygons).flat_map(|(polygon, stored)| {
        (0..).zip(stored.edges()).map(move |(index, edge)| {
            let [from, to] = [edge.from.key_2d(), edge.to.key_2d()];
            KeyedEdge { ends: [from.min(to), from.max(to)], polygon, index }
        })
    });
    edges.iter_mut().zip(all).for_each(|(slot, edge)| *slot = edge);
    sort_by(edges, |left, right| left < right);

    // Edges that meet exactly go first, so that a step can't take the place of level ground.
    for step in [0, frame.step] {
        for stacked in edges.chunk_by(|left, right| left.ends == right.ends) {
            for own in stacked {
                let Some(edge) = unmatched(polygons, own) else { continue };
                let rises = stacked.iter().filter_map(|other| {
                    let back = unmatched(polygons, other)?;
                    let rise = edge.from.y.abs_diff(back.to.y).max(edge.to.y.abs_diff(back.from.y));
                    (back.from.key_2d() == edge.to.key_2d() && rise <= step)
                        .then_some((rise, other))
                });
                if let Some((_, other)) = rises.min() {
                    for (from, to) in [(own, other), (other, own)] {
                        polygons[usize::from(from.polygon)].neighbors[usize::from(from.index)] =
                            Neighbor::Polygon(to.polygon).pack();
                    }
                }
            }
        }
    }
}

fn unmatched(polygons: &[StoredPolygon], edge: &KeyedEdge) -> Option<PolygonEdge> {
    let edge = polygons[usize::from(edge.polygon)].edge(edge.index.into());
    (edge.neighbor == UNMATCHED).then_some(edge)
}

/// Gives portals to the unmatched edges on the tile's border, and makes the rest walls. Returns where
/// each side's portals end.
pub(super) fn make_portals(
    polygons: &mut [StoredPolygon],
    frame: &TileFrame,
    portals: &mut SliceVec<'_, BorderPortal>,
) -> Result<[u16; 4]> {
    let mut ends = [0; 4];
    for (side, end) in Side::ALL.into_iter().zip(&mut ends) {
        for (index, polygon) in (0..).zip(&mut *polygons) {
            let is_on_side = |(_, edge): &(usize, PolygonEdge)| {
                edge.neighbor == UNMATCHED && frame.border_under(edge.from, edge.to) == Some(side)
            };
            let Some((slot, edge)) = polygon.edges().enumerate().find(is_on_side) else { continue };
            polygon.neighbors[slot] = Neighbor::Border(portals.len() as u16).pack();
            for portal in portals_along(&edge, index, side, frame.step / 2) {
                Limit::TilePolygons.check(portals.push(portal)? + 1)?;
            }
        }
        *end = portals.len() as u16;
    }
    let neighbors = polygons.iter_mut().flat_map(|polygon| &mut polygon.neighbors);
    neighbors.filter(|it| **it == UNMATCHED.pack()).for_each(|it| *it = Neighbor::Wall.pack());
    Ok(ends)
}

/// A portal's heights are those within `reach` of all of its interval, so two that share a height are
/// at most a step apart. A sloping edge has a portal for each rise of a quarter of the reach.
fn portals_along(
    edge: &PolygonEdge,
    polygon: u16,
    side: Side,
    reach: u16,
) -> impl Iterator<Item = BorderPortal> {
    let is_ascending = side.along(edge.from) < side.along(edge.to);
    let [from, to] = if is_ascending { [edge.from, edge.to] } else { [edge.to, edge.from] };
    let edge = [side.along(from), side.along(to)];
    let count = from.y.abs_diff(to.y).div_ceil((reach / 4).max(1)).clamp(1, edge[1] - edge[0]);
    let between = move |[first, last]: [u16; 2], index: u16| {
        let [count, index] = [count, index].map(u32::from);
        ((u32::from(first) * (count - index) + u32::from(last) * index) / count) as u16
    };
    (0..count).map(move |index| {
        let [first, last] = [index, index + 1].map(|index| between([from.y, to.y], index));
        let low = first.max(last).saturating_sub(reach);
        let high = first.min(last).saturating_add(reach);
        BorderPortal {
            polygon,
            side: side as u16,
            edge,
            interval: [index, index + 1].map(|index| between(edge, index)),
            heights: [low.min(high), low.max(high)],
        }
    })
}
