//! The children of one node that a traversal has hit and has yet to visit.
//!
//! They form one entry of the traversal stack. So no branch depends on their number, which can't be
//! predicted, and one comparison drops them all once a nearer hit is found.

use bytemuck::cast;
use wide::{f32x8, i32x4, i32x8};

use crate::{
    geometry::BoxHits,
    math::{
        batch::HAS_SIMD,
        lanes::{LaneIndices, lane},
    },
};

/// The low bits of a distance, which a key replaces with the lane.
const LANE_BITS: i32 = 7;

/// A child's lane, and a lower bound on the distance to anything in the child.
#[derive(Clone, Copy)]
pub(crate) struct NextChild {
    pub(super) lane: usize,
    pub(super) distance: f32,
}

/// A set of pending children, and the order in which they are visited.
pub(crate) trait Frontier: Copy {
    fn new(hits: &BoxHits) -> Self;

    /// Removes and returns the next child. The frontier must not be empty.
    fn pop(&mut self) -> NextChild;

    /// Whether any child is left within `cutoff`, which comes from [`round_up_cutoff`].
    fn has_more(&self, cutoff: f32) -> bool;
}

/// The largest distance that is within `cutoff` once its lane bits are cleared.
#[inline(always)]
pub(super) fn round_up_cutoff(cutoff: f32) -> f32 {
    f32::from_bits(cutoff.abs().to_bits() | LANE_BITS as u32)
}

/// A distance with its sign and lane bits cleared, as a frontier returns it.
#[inline(always)]
pub(super) fn round_down_distance(distance: f32) -> f32 {
    f32::from_bits(distance.abs().to_bits() & !LANE_BITS as u32)
}

/// A sort key for each child: the bits of its distance, with its lane in the lowest. Distances
/// order as their bits do, so the smallest key is the nearest child's. A child that isn't pending
/// has `i32::MAX`.
#[derive(Clone, Copy)]
pub(crate) struct ChildKeys<const IN_LANES: bool>(pub(super) [i32; 8]);

pub(crate) type NearestFirst = ChildKeys<HAS_SIMD>;

impl NextChild {
    #[inline(always)]
    fn from_key(key: i32) -> Self {
        Self {
            lane: (key & LANE_BITS) as usize,
            distance: round_down_distance(f32::from_bits(key as u32)),
        }
    }
}

/// With SIMD, each key stays in its lane.
impl Frontier for ChildKeys<true> {
    #[inline(always)]
    fn new(hits: &BoxHits) -> Self {
        const LANES: i32x8 = i32x8::from_array([0, 1, 2, 3, 4, 5, 6, 7]);
        let [distances, misses] = [hits.distances, hits.misses.mask()].map(cast::<f32x8, i32x8>);
        // The sign of a zero depends on the CPU, so the sign bit is cleared too.
        Self(((distances & !LANE_BITS | LANES | misses) & i32::MAX).to_array())
    }

    #[inline(always)]
    fn pop(&mut self) -> NextChild {
        let keys = i32x8::from_array(self.0);
        let nearest = min_key(keys);
        self.0 = (keys | keys.simd_eq(nearest) & i32::MAX).to_array();
        NextChild::from_key(nearest)
    }

    #[inline(always)]
    fn has_more(&self, cutoff: f32) -> bool {
        !i32x8::from_array(self.0).simd_gt(cutoff.to_bits() as i32).all()
    }
}

#[inline(always)]
fn min_key(keys: i32x8) -> i32 {
    let [low, high]: [i32x4; 2] = cast(keys);
    let four = low.min(high);
    let [a, b, c, d] = four.to_array();
    let two = four.min(i32x4::from_array([c, d, a, b]));
    let [a, b, c, d] = two.to_array();
    two.min(i32x4::from_array([b, a, d, c])).to_array()[0]
}

/// Without SIMD, the few pending keys are insertion-sorted.
impl Frontier for ChildKeys<false> {
    #[inline(always)]
    fn new(hits: &BoxHits) -> Self {
        let mut keys = [i32::MAX; 8];
        for index in LaneIndices(hits.lanes()) {
            let mut key = round_down_distance(lane(hits.distances.as_array(), index)).to_bits()
                as i32
                | index as i32;
            for slot in &mut keys {
                (*slot, key) = (key.min(*slot), key.max(*slot));
                if key == i32::MAX {
                    break;
                }
            }
        }
        Self(keys)
    }

    #[inline(always)]
    fn pop(&mut self) -> NextChild {
        let [nearest, a, b, c, d, e, f, g] = self.0;
        self.0 = [a, b, c, d, e, f, g, i32::MAX];
        NextChild::from_key(nearest)
    }

    #[inline(always)]
    fn has_more(&self, cutoff: f32) -> bool {
        self.0[0] <= cutoff.to_bits() as i32
    }
}

/// A bit for each pending child, for a query that has no use for distances.
#[derive(Clone, Copy)]
pub(crate) struct AnyOrder(u32);

impl Frontier for AnyOrder {
    #[inline(always)]
    fn new(hits: &BoxHits) -> Self {
        Self(hits.lanes())
    }

    #[inline(always)]
    fn pop(&mut self) -> NextChild {
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0.wrapping_sub(1);
        NextChild { lane, distance: 0.0 }
    }

    #[inline(always)]
    fn has_more(&self, _cutoff: f32) -> bool {
        self.0 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::batch::LaneSet;

    #[test]
    fn children_come_nearest_first_and_one_at_the_cutoff_is_kept() {
        check_order::<ChildKeys<true>>();
        check_order::<ChildKeys<false>>();
    }

    fn check_order<Order: Frontier>() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let distances = [(); 8].map(|()| [0.0, -0.0, 0.7, f32::MAX, rng.f32()][rng.usize(..5)]);
            let misses = rng.u32(..256);
            let cutoff = distances[rng.usize(..8)];
            let hits = BoxHits {
                misses: LaneSet::from_bits(misses),
                distances: f32x8::from_array(distances),
            };
            let mut lanes = [0, 1, 2, 3, 4, 5, 6, 7];
            lanes.sort_unstable_by_key(|&lane| (distances[lane].abs().to_bits(), lane));
            let mut frontier = Order::new(&hits);
            for lane in lanes
                .into_iter()
                .filter(|&lane| misses >> lane & 1 == 0 && distances[lane] <= cutoff)
            {
                assert!(frontier.has_more(round_up_cutoff(cutoff)));
                let next = frontier.pop();
                assert!(next.lane == lane && next.distance <= distances[lane]);
            }
            assert!(!frontier.has_more(round_up_cutoff(cutoff)));
        }
    }
}
