//! A guided search from end to end: the gates, then the legs, and the gates again if a leg shows that
//! the guide was wrong.

use super::{
    block_graph::{ErasedFilter, Spot},
    gate_search::{GateOutcome, GateSearch, GuideContext},
    legs::{Legs, LegsOutcome},
    store::Guide,
};
use crate::{
    error::Result,
    nav::{
        filter::NavFilter,
        search::{budget::Budget, state::SearchState},
        tiles::{Anchor, LoadedTiles, SnapRegion},
    },
};

/// A search turns to the guide once it has taken this many nodes without it. It is a constant so
/// that the answer doesn't depend on the scratch.
pub(crate) const DIRECT_NODES: usize = 2048;

/// The most blocks that one search distrusts. Each costs it a new start.
const MAX_DISTRUSTED: usize = 24;

/// Stands among the distrusted blocks for a new start that no block is to blame for.
const NO_BLOCK: u16 = u16::MAX;

/// A guided search between its steps. It borrows nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GuidedSearch {
    goal: Spot,
    distrusted: [u16; MAX_DISTRUSTED],
    distrusted_count: usize,
    nodes_held: usize,
    /// The navmesh's revision at the last step.
    revision: u32,
    phase: GuidedPhase,
}

#[derive(Clone, Copy, Debug)]
enum GuidedPhase {
    Gates(GateSearch),
    Legs(Legs),
}

/// How a step of a guided search ended.
#[derive(Clone, Copy, Debug)]
pub(crate) enum GuidedOutcome {
    /// A route of `len` lies at the start of the scratch. If it isn't complete, it ends where the
    /// way leaves the loaded ground.
    Found {
        len: usize,
        end: Anchor,
        is_complete: bool,
        is_even: bool,
        nodes: usize,
    },
    /// The guide knows no way, which proves nothing.
    NoWay,
    OutOfNodes,
    OutOfBudget,
}

/// The arguments of one step: the tiles, the filter, the direct search that came to nothing, the
/// state between steps if there may be more, the scratch, and the budget.
type GuidedStep = fn(
    &LoadedTiles<'_>,
    &dyn NavFilter,
    &SearchState<Anchor>,
    Option<&mut Option<GuidedSearch>>,
    &mut [u8],
    &mut Budget,
) -> Result<GuidedOutcome>;

/// Gives the route that a search has in its scratch, as its length and its end.
type RouteSoFar = fn(&LoadedTiles<'_>, &GuidedSearch, &[u8]) -> Option<(usize, Anchor)>;

/// The way in to the guide's code. A navmesh holds it only if it uses a guide, so other programs
/// don't link that code.
#[derive(Debug)]
pub(crate) struct GuidePlanner {
    pub(crate) advance: GuidedStep,
    pub(crate) route_so_far: RouteSoFar,
}

impl GuidePlanner {
    pub(super) const NEW: Self = Self { advance, route_so_far };

    #[inline]
    pub(crate) fn of(tiles: &LoadedTiles<'_>) -> Option<&'static Self> {
        tiles.guide_planner()?.downcast_ref()
    }
}

fn advance(
    tiles: &LoadedTiles<'_>,
    filter: &dyn NavFilter,
    direct: &SearchState<Anchor>,
    resumed: Option<&mut Option<GuidedSearch>>,
    scratch: &mut [u8],
    budget: &mut Budget,
) -> Result<GuidedOutcome> {
    let mut own = None;
    let resumed = resumed.unwrap_or(&mut own);
    let Some(guide) = Guide::of(tiles) else { return Ok(GuidedOutcome::NoWay) };
    let Some(goal) = resumed.map(|search| search.goal).or_else(|| spot_of_goal(tiles, &direct.aim))
    else {
        return Ok(GuidedOutcome::NoWay);
    };
    let context =
        GuideContext { tiles, guide, filter: ErasedFilter::new(filter), goal, distrusted: &[] };
    let current = resumed.take().filter(|search| search.is_current(tiles, &guide, scratch));
    let search = resumed.insert(current.unwrap_or_else(|| GuidedSearch {
        goal,
        distrusted: [0; _],
        distrusted_count: 0,
        nodes_held: 0,
        revision: 0,
        phase: GuidedPhase::Gates(GateSearch::new(&context, &direct.start)),
    }));
    search.revision = tiles.revision();
    let len = scratch.len().min(1 << 30);
    search.advance(&context, direct, scratch.get_mut(..len).unwrap_or_default(), budget)
}

/// A goal that isn't on the ground is in a tile that isn't loaded.
fn spot_of_goal(tiles: &LoadedTiles<'_>, goal: &Anchor) -> Option<Spot> {
    if goal.is_on_ground() {
        return Some(Spot { tile: tiles.coord_of(goal.polygon), point: *goal });
    }
    let grid = tiles.grid();
    let regions = [SnapRegion::standard(grid), SnapRegion::vicinity(grid)];
    regions.into_iter().find_map(|region| tiles.spot(goal.position, region, grid.range))
}

fn route_so_far(
    tiles: &LoadedTiles<'_>,
    search: &GuidedSearch,
    scratch: &[u8],
) -> Option<(usize, Anchor)> {
    let GuidedPhase::Legs(legs) = &search.phase else { return None };
    let len = legs.route(scratch).len();
    (len > 0 && search.is_current(tiles, &Guide::of(tiles)?, scratch)).then(|| (len, legs.end()))
}

impl GuidedSearch {
    fn advance(
        &mut self,
        context: &GuideContext<'_>,
        direct: &SearchState<Anchor>,
        scratch: &mut [u8],
        budget: &mut Budget,
    ) -> Result<GuidedOutcome> {
        loop {
            let distrusted = self.distrusted.get(..self.distrusted_count).unwrap_or_default();
            let wary = GuideContext { distrusted, ..*context };
            let misleading_block = match &mut self.phase {
                GuidedPhase::Gates(gates) => {
                    let outcome = gates.advance(&wary, scratch, budget)?;
                    self.nodes_held = self.nodes_held.max(gates.nodes_held());
                    match outcome {
                        GateOutcome::Found(stages) => {
                            let legs = Legs::new(stages, direct.start, direct.is_thorough);
                            self.phase = GuidedPhase::Legs(legs);
                            continue;
                        }
                        GateOutcome::Outdated => NO_BLOCK,
                        GateOutcome::NoWay => return Ok(GuidedOutcome::NoWay),
                        GateOutcome::OutOfNodes => return Ok(GuidedOutcome::OutOfNodes),
                        GateOutcome::OutOfBudget => return Ok(GuidedOutcome::OutOfBudget),
                    }
                }
                GuidedPhase::Legs(legs) => {
                    let outcome = legs.advance(&wary, scratch, budget)?;
                    self.nodes_held = self.nodes_held.max(legs.nodes_held);
                    match outcome {
                        LegsOutcome::Found { len, end, is_complete } => {
                            let is_even = legs.is_even;
                            let nodes = self.nodes_held;
                            return Ok(GuidedOutcome::Found {
                                len,
                                end,
                                is_complete,
                                is_even,
                                nodes,
                            });
                        }
                        LegsOutcome::Misled(block) => block,
                        LegsOutcome::NoWay => return Ok(GuidedOutcome::NoWay),
                        LegsOutcome::OutOfNodes => return Ok(GuidedOutcome::OutOfNodes),
                        LegsOutcome::OutOfBudget => return Ok(GuidedOutcome::OutOfBudget),
                    }
                }
            };
            let Some(slot) = self.distrusted.get_mut(self.distrusted_count) else {
                return Ok(GuidedOutcome::NoWay);
            };
            *slot = misleading_block;
            self.distrusted_count += 1;
            self.phase = GuidedPhase::Gates(GateSearch::new(context, &direct.start));
        }
    }

    /// Whether the search can resume: nothing has changed in the tiles that it holds nodes or a
    /// route for.
    fn is_current(&self, tiles: &LoadedTiles<'_>, guide: &Guide<'_>, scratch: &[u8]) -> bool {
        let (range, route) = match &self.phase {
            GuidedPhase::Gates(gates) => (gates.range_in_use(guide), &[][..]),
            GuidedPhase::Legs(legs) => (legs.range_in_use(), legs.route(scratch)),
        };
        let in_route = route.iter().map(|polygon| polygon.index.slot());
        tiles.revision() == self.revision
            || !(in_route.chain(tiles.slots_ever_in(range.grown(1))))
                .any(|slot| tiles.has_changed_since(slot, self.revision))
    }
}
