//! A query comes in; its ends are snapped, a route is searched for and tightened, and it goes out.

use core::cell::Cell;

use super::{
    NavFilter, Navigator, PathQuery, PathStatus, PolygonRef, Route,
    navigator::{Anchor, BROKEN},
    nodes::{FIRST_NODE, Nodes},
    quest::{Aim, Outcome, Quest},
    route::{KnownOpening, Trail},
    tighten::MAX_FAN,
};
use crate::{
    error::{Error, Result},
    math::{Vec2, Vec3},
    memory::{Extent, Split},
};

/// A search for a path, once both ends are on the mesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Errand {
    pub(super) quest: Quest,
    pub(super) goal: Anchor,
}

/// A route that lies at the start of a search's scratch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finding {
    pub(super) status: PathStatus,
    pub(super) start: Anchor,
    pub(super) end: Anchor,
    pub(super) polygons: Extent<PolygonRef>,
    pub(super) memo: Extent<KnownOpening>,
    pub(super) nodes: usize,
}

impl<F: NavFilter> Navigator<'_, F> {
    pub(super) fn route<'s>(&self, finding: &Finding, scratch: &'s [u8]) -> Route<'s> {
        let [start, end] = [finding.start, finding.end].map(|end| self.map.point(&end));
        Route {
            status: finding.status,
            start,
            end,
            polygons: finding.polygons.of(scratch),
            nodes: finding.nodes,
        }
    }

    pub(super) fn search(
        &self,
        query: &PathQuery,
        scratch: &mut [u8],
    ) -> Result<Result<Finding, PathStatus>> {
        Nodes::resume(scratch, &self.map, Default::default())?;
        let mut errand = match self.prepare(query)? {
            Ok(errand) => errand,
            Err(status) => return Ok(Err(status)),
        };
        let mut nodes = Nodes::new(scratch, &self.map)?;
        let outcome = self.run_to_end(&mut errand.quest, &mut nodes)?;
        let finding = self.conclude(&errand, outcome, nodes)?;
        self.polish(finding, scratch).map(Ok)
    }

    #[inline(always)]
    pub(super) fn run_to_end(&self, quest: &mut Quest, nodes: &mut Nodes<'_>) -> Result<Outcome> {
        self.open(quest, nodes).and_then(|()| self.run(quest, nodes, u32::MAX)).ok_or(BROKEN)
    }

    /// Snaps both ends, or gives the status of a query that needs no search.
    #[inline(never)]
    pub(super) fn prepare(&self, query: &PathQuery) -> Result<Result<Errand, PathStatus>> {
        let map = &self.map;
        let from = map.checked_point(query.from)?;
        let to = map.checked_point(query.to)?;
        let reach = query
            .reach
            .map_or(Ok(map.grid().snap_reach_y_up()), |reach| map.checked_reach(reach))?;
        let snap = |point: Vec3, off_mesh: PathStatus| {
            let found = if map.is_missing(map.grid().tile_at_y_up(point)) {
                None
            } else {
                self.snap(point, reach)
            };
            found.ok_or_else(|| {
                if map.is_missing_near(point, reach) { PathStatus::TileNotLoaded } else { off_mesh }
            })
        };
        Ok(snap(from, PathStatus::StartOffMesh).and_then(|start| {
            let goal = snap(to, PathStatus::EndOffMesh)?;
            let is_refused = !query.always_searches && map.are_apart(start.place, goal.place);
            let errand = Errand { quest: Quest::new(start, Aim::Goal(goal)), goal };
            if is_refused { Err(PathStatus::Unreachable) } else { Ok(errand) }
        }))
    }

    /// Ends a search, with the route to the goal or else to the nearest point that it reached.
    #[inline(never)]
    pub(super) fn conclude(
        &self,
        errand: &Errand,
        outcome: Outcome,
        nodes: Nodes<'_>,
    ) -> Result<Finding> {
        let Errand { quest, goal } = errand;
        let status = match outcome {
            Outcome::Found(_) => PathStatus::Complete,
            Outcome::OutOfBudget => PathStatus::Stopped,
            _ if self.map.are_apart(quest.start.place, goal.place) => PathStatus::Unreachable,
            Outcome::Ended => quest.shortfall().unwrap_or(PathStatus::Unreachable),
        };
        let (end, last) = match outcome {
            Outcome::Found(last) => (*goal, last),
            _ => self.nearest_reached(goal, &nodes).unwrap_or((quest.start, FIRST_NODE)),
        };
        let reached = nodes.all().len();
        let polygons = Extent::new(0, nodes.into_route(last));
        Ok(Finding {
            status,
            start: quest.start,
            end,
            polygons,
            memo: Extent::default(),
            nodes: reached,
        })
    }

    /// Tightens a route, in the scratch that its search no longer needs.
    #[inline(never)]
    pub(super) fn polish(&self, mut finding: Finding, scratch: &mut [u8]) -> Result<Finding> {
        // The memo takes the end of the scratch: at most half of what the route is unlikely to need.
        let bytes = scratch.len().min(u32::MAX as usize) & !3;
        let len = finding.polygons.len();
        let ample_room = (2 * len + 128) * size_of::<PolygonRef>();
        let spare = bytes.saturating_sub(ample_room) / 2;
        let memo_len = (len + MAX_FAN).min(spare / size_of::<KnownOpening>());
        finding.memo = Extent::new(bytes - memo_len * size_of::<KnownOpening>(), memo_len);
        let room = Extent::new(0, finding.memo.offset() / size_of::<PolygonRef>());
        let (room, memo) = (room, finding.memo).split(scratch);
        memo.fill(KnownOpening::NONE);
        let mut trail = Trail { room, len, memo: Cell::from_mut(memo).as_slice_of_cells() };
        match self.tighten(finding.start, &mut trail, &finding.end) {
            Ok(()) => {}
            Err(Error::Full { .. }) => finding.status = PathStatus::OutOfNodes,
            Err(_) => return Err(BROKEN),
        }
        Ok(Finding { polygons: finding.polygons.with_len(trail.len), ..finding })
    }

    /// Of all the polygons that a search reached, the point nearest to the goal, and its node.
    fn nearest_reached(&self, goal: &Anchor, nodes: &Nodes<'_>) -> Option<(Anchor, u16)> {
        let goal_tile = self.map.tile(goal.place.slot())?;
        let mut nearest = None;
        let mut least = f32::INFINITY;
        let scale = goal_tile.placement().scale();
        let squared = |offset: Vec3| (offset * scale).squared();
        // A search heads for the goal, so its last nodes are likely to rule most others out.
        for (index, node) in nodes.all().iter().enumerate().rev() {
            let Some(face) = self.map.face(node.place) else { continue };
            let target = goal.local
                + Vec3::from(goal_tile.corner_from(&face.tile).map(|units| units as f32));
            if squared(face.stored.bounds().gap_to(target)) <= least {
                let anchor = Anchor::nearest_in(&face, Vec2::of(target));
                if squared(anchor.local - target) <= least {
                    (nearest, least) =
                        (Some((anchor, index as u16)), squared(anchor.local - target));
                }
            }
        }
        nearest
    }
}
