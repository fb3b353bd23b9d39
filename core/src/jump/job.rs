//! The work on one tile's links, a probe at a time.
//!
//! A link belongs to the tile where it starts. The first pass probes from that tile's own wall edges
//! for places to land. The others probe from the edges of each tile in reach for places to take off
//! from, which finds the way up to an overhang and on to a small platform. The passes are then made again
//! from corners, for the ground that no edge faces.

use super::{
    config::JumpConfig,
    probe::{Probe, WantedFootholds},
    pruning::{Detours, WALK_NODES},
    survey::Survey,
    tile_links::{GeneratedLinks, KeptLink},
};
use crate::{
    bake::{BakeSettings, Source},
    error::{Buffer, Result},
    geometry::Area,
    math::{Aabb, Vec3},
    memory::{Arena, Extent, SLACK, SplitBorrow, hash_u64},
    nav::{Anchor, LoadedTiles, PathQuery, PolygonIndex, PolygonView, SnapRegion},
    tile::{Link, Neighbor, PolygonBounds, StoredLink, Tile, TileCoord, TileRange},
};

const WALK_BYTES: usize = PathQuery::scratch_bytes(WALK_NODES) - SLACK;

/// The work of making a probe, or of passing over an edge, a polygon or a tile.
const PROBE_WORK: u32 = 8;

/// The next probe to make.
#[derive(Clone, Copy, Debug, Default)]
struct ProbeCursor {
    is_at_corners: bool,
    pass: u32,
    polygon: u16,
    edge: u8,
    probe: u16,
}

/// It borrows nothing. Its scratch holds the nodes of a walk, and then the links so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkJob {
    pub(super) config: JumpConfig,
    tile: TileCoord,
    cursor: ProbeCursor,
    kept: usize,
    /// A hash of the tiles in reach, which the cursor and the links so far refer to.
    seen_tiles: Option<u64>,
}

impl LinkJob {
    pub(crate) const fn scratch_bytes(links: usize) -> usize {
        links.saturating_mul(size_of::<KeptLink>()).saturating_add(WALK_BYTES)
    }

    pub(crate) fn new(settings: &BakeSettings) -> Result<Self> {
        let config = JumpConfig::new(settings)?;
        let tile = TileCoord::default();
        Ok(Self { config, tile, cursor: ProbeCursor::default(), kept: 0, seen_tiles: None })
    }

    pub(crate) fn start(&mut self, tile: TileCoord) {
        *self = Self { tile, cursor: ProbeCursor::default(), kept: 0, seen_tiles: None, ..*self };
    }

    pub(crate) fn tile(&self) -> TileCoord {
        self.tile
    }

    /// The tiles whose links may change with any of these.
    pub(crate) fn tiles_affected(&self, tiles: TileRange) -> TileRange {
        tiles.grown(self.config.reach_tiles)
    }

    /// Whether no tile in reach has come or gone since the job's first step.
    pub(crate) fn is_current(&self, tiles: &LoadedTiles<'_>) -> bool {
        self.seen_tiles.is_none_or(|seen| seen == self.hash_of_tiles(tiles))
    }

    fn hash_of_tiles(&self, tiles: &LoadedTiles<'_>) -> u64 {
        let slots = tiles.slots_in(self.config.tiles_in_reach(self.tile));
        let references = slots.map(|slot| tiles.reference(PolygonIndex::new(slot, 0)));
        references.fold(0, |hash, reference| hash_u64(hash ^ reference.to_bits()))
    }

    /// The links, once the job has finished.
    pub(crate) fn links<'s>(&self, scratch: &'s [u8]) -> Option<GeneratedLinks<'s>> {
        let kept = Extent::new(WALK_BYTES, self.kept).slice(scratch);
        self.tile_of_pass().is_none().then_some(GeneratedLinks { tile: self.tile, kept })
    }

    /// The tile whose edges this pass probes from.
    fn tile_of_pass(&self) -> Option<TileCoord> {
        let in_reach = self.config.tiles_in_reach(self.tile);
        self.cursor.pass.checked_sub(1).map_or(Some(self.tile), |index| in_reach.nth(index.into()))
    }

    /// Makes probes until the budget is spent, and at least one. Returns the work done.
    pub(crate) fn advance(
        &mut self,
        tiles: &LoadedTiles<'_>,
        source: &dyn Source,
        scratch: &mut [u8],
        budget: u32,
    ) -> Result<u32> {
        Arena::new(Buffer::SearchScratch, scratch)?.check_room(WALK_BYTES)?;
        if self.seen_tiles.is_none() {
            self.seen_tiles = Some(self.hash_of_tiles(tiles));
        }
        let Some(own) = tiles.find(self.tile).and_then(|slot| tiles.tile(slot)) else {
            self.cursor.pass = u32::MAX;
            return Ok(PROBE_WORK);
        };
        let capacity = (scratch.len().min(1 << 30) - WALK_BYTES) / size_of::<KeptLink>();
        let (nodes, kept) =
            (Extent::<u8>::new(0, WALK_BYTES), Extent::new(WALK_BYTES, capacity)).split(scratch);
        let mut step = LinkSearch { tiles, source, nodes, kept, work: 0 };
        let ground =
            own.groups().iter().fold(Aabb::EMPTY, |all, it| all.union(&world_bounds(&own, it)));
        let [least_rise, most_rise] = self.rise_range_on_navmesh();
        let reach = self.config.probe_length();
        let near = Aabb::new(
            ground.min - Vec3::new(reach, -least_rise, reach),
            ground.max + Vec3::new(reach, most_rise, reach),
        );

        while step.work < budget.max(1)
            && let Some(coord) = self.tile_of_pass()
        {
            step.charge(PROBE_WORK);
            let index = tiles.find(coord).map(|slot| PolygonIndex::new(slot, self.cursor.polygon));
            match index.and_then(|index| tiles.polygon(index)) {
                Some(view) => self.probe_from(&view, [&ground, &near], &mut step, budget.max(1))?,
                None => self.end_pass(),
            }
        }
        Ok(step.work)
    }

    fn end_pass(&mut self) {
        let ProbeCursor { is_at_corners, pass, .. } = self.cursor;
        self.cursor = ProbeCursor { is_at_corners, pass: pass + 1, ..ProbeCursor::default() };
        if self.tile_of_pass().is_none() && !is_at_corners {
            self.cursor = ProbeCursor { is_at_corners: true, ..ProbeCursor::default() };
        }
    }

    /// The least and the most by which a link's end may be above its start, going by the navmesh.
    fn rise_range_on_navmesh(&self) -> [f32; 2] {
        let [least, most] = self.config.rise_range();
        [least - self.config.surface_error(), most + self.config.surface_error()]
    }

    /// Goes on along a polygon's edges, if it is `near` enough for a link to the tile's `ground`.
    fn probe_from(
        &mut self,
        view: &PolygonView<'_>,
        [ground, near]: [&Aabb; 2],
        search: &mut LinkSearch<'_>,
        budget: u32,
    ) -> Result<()> {
        let is_near = view.stored.is_walled()
            && world_bounds(&view.tile, &view.stored.bounds()).overlaps(near);
        while is_near && usize::from(self.cursor.edge) < view.stored.vertices().len() {
            if search.work >= budget && search.work > PROBE_WORK {
                return Ok(());
            }
            search.charge(PROBE_WORK);
            let edge = view.stored.edge(self.cursor.edge.into());
            let probe = match self.cursor {
                _ if edge.neighbor != Neighbor::Wall => None,
                ProbeCursor { is_at_corners: false, pass: 1.., probe: 0, .. }
                    if !Probe::may_reach(view, &edge, ground, &self.config) =>
                {
                    None
                }
                ProbeCursor { is_at_corners: false, probe, .. } => {
                    Probe::on_edge(view, &edge, probe, &self.config)
                }
                ProbeCursor { probe: 0, .. } => Probe::at_corner(view, &edge, &self.config),
                _ => None,
            };
            if let Some(probe) = probe {
                self.try_footholds(&probe, search)?;
                self.cursor.probe += 1;
            } else {
                self.cursor = ProbeCursor { edge: self.cursor.edge + 1, probe: 0, ..self.cursor };
            }
        }
        self.cursor = ProbeCursor { polygon: self.cursor.polygon + 1, edge: 0, ..self.cursor };
        Ok(())
    }

    fn try_footholds(&mut self, probe: &Probe, search: &mut LinkSearch<'_>) -> Result<()> {
        let takes_off = self.cursor.pass == 0;
        let rises @ [least, most] = self.rise_range_on_navmesh();
        let (tiles, rises) = if takes_off {
            (self.config.tiles_in_reach(self.tile), rises)
        } else {
            (TileRange::of(self.tile), [-most, -least])
        };
        let ledge_width = self.config.edge_margin();
        let mut wanted = WantedFootholds { tiles, rises, ledge_width, last: None };
        let mut may_be_more = true;
        while may_be_more {
            let footholds =
                probe.next_footholds(search.tiles, &wanted, &self.config, &mut search.work);
            may_be_more = footholds.is_full();
            for foothold in footholds {
                wanted.last = Some(foothold);
                let [edge, other] = [&probe.origin, &foothold.point];
                let anchors = if takes_off { [edge, other] } else { [other, edge] };
                match search.prove(self, anchors)? {
                    Proof::Passed(link) => {
                        Buffer::GeneratedLinks.check(search.kept.len(), self.kept + 1)?;
                        let kept = KeptLink {
                            link: StoredLink::new(&link),
                            anchors: anchors.map(|it| *it),
                        };
                        search.kept.get_mut(self.kept).into_iter().for_each(|slot| *slot = kept);
                        self.kept += 1;
                    }
                    Proof::LowerEndCovered if foothold.is_under_ledge => {
                        wanted.ledge_width = self.config.wider_ledge(wanted.ledge_width);
                        may_be_more = true;
                        break;
                    }
                    Proof::LowerEndCovered | Proof::Failed => {}
                }
            }
        }
        Ok(())
    }
}

/// A box of a tile's, in the world with y up.
fn world_bounds(tile: &Tile<'_>, bounds: &PolygonBounds) -> Aabb {
    let transform = tile.transform();
    Aabb::new(transform.point(bounds.low), transform.point(bounds.high))
}

/// Whether a polygon is an island of under half a cell, such as the tip of a tree.
fn is_speck(view: &PolygonView<'_>) -> bool {
    let cell_area = 1 << (2 * view.tile.grid().subcell_bits());
    view.stored.open_edges() == 0 && view.stored.double_area() < cell_area
}

enum Proof {
    Passed(Link),
    /// The lower end is under something, which it might clear if it were farther out.
    LowerEndCovered,
    Failed,
}

/// What one step of a job works with.
struct LinkSearch<'a> {
    tiles: &'a LoadedTiles<'a>,
    source: &'a dyn Source,
    nodes: &'a mut [u8],
    kept: &'a mut [KeptLink],
    work: u32,
}

impl LinkSearch<'_> {
    fn charge(&mut self, work: u32) {
        self.work = self.work.saturating_add(work);
    }

    /// Whether a link between two points of the navmesh is worth having, and the capsule passes.
    fn prove(&mut self, job: &LinkJob, anchors: [&Anchor; 2]) -> Result<Proof> {
        let tiles = self.tiles;
        let grid = tiles.grid();
        let config = &job.config;
        let [Some(start), Some(end)] = anchors.map(|anchor| tiles.polygon(anchor.polygon)) else {
            return Ok(Proof::Failed);
        };
        // A point on a border counts as in one tile, whichever polygon it is in.
        if grid.tile_at_y_up(anchors[0].position) != job.tile {
            return Ok(Proof::Failed);
        }
        if [&start, &end].into_iter().any(is_speck) {
            return Ok(Proof::Failed);
        }
        let tags = [start.stored.tag, end.stored.tag];
        if !config.is_exhaustive {
            let kept = self.kept.get(..job.kept).unwrap_or_default();
            let mut detours = Detours::new((tiles, config), anchors, tags, self.nodes);
            let is_needless = (job.cursor.is_at_corners && detours.any_alike(kept))
                || detours.any_by_link(kept)
                || detours.any_on_foot();
            self.work = self.work.saturating_add(detours.work);
            if is_needless {
                return Ok(Proof::Failed);
            }
        }

        let Some(mut survey) = Survey::new(config, anchors.map(|anchor| anchor.position)) else {
            return Ok(Proof::Failed);
        };
        let way = survey.run(self.source, grid, tags)?;
        self.charge(survey.work);
        let radius = config.link_radius();
        let region = SnapRegion::of_link(radius, grid);
        let attaches = |(&end, anchor): (&Vec3, &Anchor)| {
            tiles.snap_unfiltered(end, region).is_some_and(|found| {
                found.position.distance(anchor.position) <= 0.5 * config.cell_size
            })
        };
        Ok(match way {
            Some(way) if way.ends.iter().zip(anchors).all(attaches) => {
                let ends = way.ends.map(|end| grid.up().to_world(end));
                let link = Link::generated(ends, radius, way.flight);
                Proof::Passed(link.with_area(Area(start.stored.area)))
            }
            None if survey.is_lower_end_covered() => Proof::LowerEndCovered,
            _ => Proof::Failed,
        })
    }
}
