//! Finds dead ends: parts of the navmesh that one portal alone joins to the rest.
//!
//! Those portals are the bridges of the polygon graph, which Tarjan's depth-first walk finds. The
//! polygons beyond a bridge get consecutive numbers, so two comparisons say whether the goal is
//! among them. A link may lead anywhere, so no part with an end of one counts as a dead end.
//!
//! The walk keeps no stack, and so can stop at any polygon. While a polygon is being walked, its
//! `last` is the lowest number that its descendants lead to, and its portal back to its parent is
//! marked.

use super::{adjacency::ListedPortal, portal_table::ListedPolygon, reference::PolygonIndex};

const TO_PARENT: u16 = u16::MAX;

/// The arrays of a portal table, borrowed for rebuilding.
pub(super) struct PortalArrays<'a> {
    pub(super) first_polygons: &'a mut [u32],
    pub(super) polygons: &'a mut [ListedPolygon],
    pub(super) portals: &'a mut [ListedPortal],
}

impl PortalArrays<'_> {
    fn polygon(&mut self, index: PolygonIndex) -> Option<&mut ListedPolygon> {
        let first = *self.first_polygons.get(index.slot() as usize)?;
        self.polygons.get_mut(first as usize + index.in_tile())
    }

    fn portal(
        &mut self,
        from: PolygonIndex,
        is_wanted: impl Fn(&ListedPortal) -> bool,
    ) -> Option<&mut ListedPortal> {
        let range = self.polygon(from)?.portal_range();
        self.portals.get_mut(range)?.iter_mut().find(|portal| is_wanted(portal))
    }

    /// Gives a polygon the next number, unless it has one.
    pub(super) fn enter(&mut self, index: PolygonIndex, numbered: &mut u32) -> Option<()> {
        let polygon = self.polygon(index).filter(|polygon| polygon.order == 0)?;
        *numbered += 1;
        polygon.order = *numbered;
        polygon.last = if polygon.has(ListedPolygon::HAS_LINKS) { 0 } else { *numbered };
        Some(())
    }

    /// Takes one step of the walk: down to a new neighbour, or else back to the parent. Returns
    /// where the walk then is, or `None` once it has left its root.
    pub(super) fn walk_on(&mut self, at: PolygonIndex, numbered: &mut u32) -> Option<PolygonIndex> {
        let ListedPolygon { order, last: mut lowest, .. } = *self.polygon(at)?;
        for position in self.polygon(at)?.portal_range() {
            let ListedPortal { into, mouth, .. } = *self.portals.get(position)?;
            let neighbor_order = self.polygon(into)?.order;
            // Only damaged tiles have a portal with none back. It counts as leading anywhere.
            if neighbor_order == 0
                && let Some(back) = self.portal(into, |portal| portal.into == at)
            {
                back.mouth = TO_PARENT;
                self.enter(into, numbered)?;
                return Some(into);
            } else if mouth != TO_PARENT {
                lowest = lowest.min(neighbor_order);
            }
        }
        self.polygon(at)?.last = *numbered;

        let is_dead_end = lowest == order;
        let back = self.portal(at, |portal| portal.mouth == TO_PARENT)?;
        back.mouth = if is_dead_end { ListedPortal::OUT_OF_DEAD_END } else { 0 };
        let parent = back.into;
        if is_dead_end {
            self.portal(parent, |portal| portal.into == at)?.mouth = ListedPortal::INTO_DEAD_END;
        }
        let parent_lowest = &mut self.polygon(parent)?.last;
        *parent_lowest = lowest.min(*parent_lowest);
        Some(parent)
    }
}
