//! One rule both merges links and prunes them: a link is needless if a short walk does as well, by
//! itself or by way of a link that the tile already has.

use super::{config::JumpConfig, tile_links::KeptLink};
use crate::{
    math::{Vec2, max, min},
    nav::{Anchor, Ground, LoadedTiles, NavFilter},
    tile::TileRange,
};

/// The nodes after which a walk is given up. It is a constant so that no link depends on the scratch.
pub(super) const WALK_NODES: usize = 256;

/// The work of starting a walk's search, and of each of its nodes.
const NODE_WORK: u32 = 24;

/// The ground that a walk may use. Any door may be shut, except one that shuts the link too.
#[derive(Clone, Copy)]
struct SureGround {
    tiles: TileRange,
    own_tags: [u32; 2],
}

impl NavFilter for SureGround {
    fn passes(&self, ground: &Ground<'_>) -> bool {
        let tag = ground.tag();
        ground.tile().is_some_and(|tile| self.tiles.contains(tile))
            && (tag == 0 || self.own_tags.contains(&tag))
    }

    fn is_uniform(&self) -> bool {
        true
    }
}

/// The search for a way that would make one candidate needless.
pub(super) struct Detours<'a> {
    tiles: &'a LoadedTiles<'a>,
    ground: SureGround,
    ends: [&'a Anchor; 2],
    /// The length of the longest way that does as well as the link.
    allowance: f32,
    climb: f32,
    scratch: &'a mut [u8],
    pub(super) work: u32,
}

impl<'a> Detours<'a> {
    pub(super) fn new(
        (tiles, config): (&'a LoadedTiles<'a>, &JumpConfig),
        ends @ [start, end]: [&'a Anchor; 2],
        own_tags: [u32; 2],
        scratch: &'a mut [u8],
    ) -> Self {
        let ground =
            SureGround { tiles: config.tiles_in_reach(tiles.coord_of(start.polygon)), own_tags };
        // However long a fall is, only the ground near it is worth searching.
        let length =
            min(start.position.distance(end.position), distance_2d(ends) + 4.0 * config.height);
        let allowance = 2.0 * length + 10.0 * max(config.radius, config.cell_size);
        Self { tiles, ground, ends, allowance, climb: config.climb, scratch, work: 0 }
    }

    pub(super) fn any_by_link(&mut self, kept: &[KeptLink]) -> bool {
        let [start, end] = self.ends;
        // A tile's links are never far apart, so a longer way round costs little and saves many.
        let allowance = 2.0 * self.allowance;
        let lowest_rise = min(rise(self.ends), 0.0) - self.climb;
        self.work = self.work.saturating_add(kept.len() as u32);
        let is_near = |link: &&KeptLink| {
            let way = Vec2::from_xz(link.anchors[0].position - start.position);
            way.length_squared() < allowance * allowance
        };
        // A filter may exclude drops, so they don't stand in for a jump. The latest links are the nearest.
        let is_drop = rise(self.ends) < -self.climb;
        let stands_in = |link: &&KeptLink| is_drop || rise(link.anchors.each_ref()) >= lowest_rise;
        kept.iter().rev().filter(is_near).filter(stands_in).any(
            |KeptLink { anchors: [from, to], .. }| {
                let on_foot = allowance - from.position.distance(to.position);
                let before = self.walk([start, from], on_foot - distance_2d([to, end]));
                before.is_some_and(|before| self.walk([to, end], on_foot - before).is_some())
            },
        )
    }

    /// Whether a link of the same kind leaves the ground nearby in much the same direction, wherever it
    /// lands.
    pub(super) fn any_alike(&mut self, kept: &[KeptLink]) -> bool {
        let heading =
            |[from, to]: [&Anchor; 2]| Vec2::from_xz(to.position - from.position).direction();
        let Self { ends, allowance, climb, .. } = *self;
        kept.iter().rev().any(|KeptLink { anchors, .. }| {
            (rise(anchors.each_ref()) < -climb) == (rise(ends) < -climb)
                && heading(anchors.each_ref()).dot(heading(ends)) > 0.5
                && self.walk([ends[0], &anchors[0]], 0.5 * allowance).is_some()
        })
    }

    pub(super) fn any_on_foot(&mut self) -> bool {
        self.walk(self.ends, self.allowance).is_some()
    }

    /// The length of a walk between two points, if it is under `limit`.
    fn walk(&mut self, ends: [&Anchor; 2], limit: f32) -> Option<f32> {
        (distance_2d(ends) < limit).then_some(())?;
        let (length, nodes) = self.tiles.short_walk(self.ground, ends, limit, self.scratch);
        self.work = self.work.saturating_add(NODE_WORK * (1 + nodes as u32));
        length
    }
}

fn distance_2d([from, to]: [&Anchor; 2]) -> f32 {
    Vec2::from_xz(from.position).distance(Vec2::from_xz(to.position))
}

fn rise([from, to]: [&Anchor; 2]) -> f32 {
    to.position.y - from.position.y
}
