//! The children of one node that a traversal has reached, and has yet to visit.
//!
//! They wait together, as one entry of the stack. So no branch depends on how many they are, which
//! can't be predicted, and one comparison drops them all once a nearer hit is found.

use bytemuck::cast;
use wide::{f32x8, i32x4, i32x8};

use crate::{
    geometry::Reach,
    math::{
        batch::HAS_SIMD,
        lanes::{Lanes, lane},
    },
};

/// The last bits of a distance, which give way to its lane.
const LANE_BITS: i32 = 7;

/// A child's lane, and a distance that nothing in it comes before.
#[derive(Clone, Copy)]
pub(crate) struct Next {
    pub(super) lane: usize,
    pub(super) distance: f32,
}

pub(crate) trait Frontier: Copy {
    fn new(reach: &Reach) -> Self;

    /// Takes the next child out. There must be one.
    fn take(&mut self) -> Next;

    /// Whether any child is left within a [widened](widen) cutoff.
    fn has_more(&self, cutoff: f32) -> bool;
}

/// The farthest distance that the loss of its last bits leaves within `cutoff`.
#[inline(always)]
pub(super) fn widen(cutoff: f32) -> f32 {
    f32::from_bits(cutoff.abs().to_bits() | LANE_BITS as u32)
}

/// A distance as a frontier gives it.
#[inline(always)]
pub(super) fn truncate(distance: f32) -> f32 {
    f32::from_bits(distance.abs().to_bits() & !LANE_BITS as u32)
}

/// For each child, the bits of its distance and then its lane. Distances order as their bits do, so
/// the least key names the nearest child. A child that doesn't wait has the greatest key of all.
#[derive(Clone, Copy)]
pub(crate) struct Keys<const IN_LANES: bool>([i32; 8]);

pub(crate) type NearestFirst = Keys<HAS_SIMD>;

impl Next {
    #[inline(always)]
    fn of(key: i32) -> Self {
        Self { lane: (key & LANE_BITS) as usize, distance: truncate(f32::from_bits(key as u32)) }
    }
}

/// With SIMD, each key stays in its lane.
impl Frontier for Keys<true> {
    #[inline(always)]
    fn new(reach: &Reach) -> Self {
        const LANES: i32x8 = i32x8::from_array([0, 1, 2, 3, 4, 5, 6, 7]);
        let [distances, misses] = [reach.distances, reach.misses.mask()].map(cast::<f32x8, i32x8>);
        // The sign of a zero depends on the CPU, so that bit goes too.
        Self(((distances & !LANE_BITS | LANES | misses) & i32::MAX).to_array())
    }

    #[inline(always)]
    fn take(&mut self) -> Next {
        let keys = i32x8::from_array(self.0);
        let least = least(keys);
        self.0 = (keys | keys.simd_eq(least) & i32::MAX).to_array();
        Next::of(least)
    }

    #[inline(always)]
    fn has_more(&self, cutoff: f32) -> bool {
        !i32x8::from_array(self.0).simd_gt(cutoff.to_bits() as i32).all()
    }
}

#[inline(always)]
fn least(keys: i32x8) -> i32 {
    let [low, high]: [i32x4; 2] = cast(keys);
    let four = low.min(high);
    let [a, b, c, d] = four.to_array();
    let two = four.min(i32x4::from_array([c, d, a, b]));
    let [a, b, c, d] = two.to_array();
    two.min(i32x4::from_array([b, a, d, c])).to_array()[0]
}

/// Without, the few that wait are sorted.
impl Frontier for Keys<false> {
    #[inline(always)]
    fn new(reach: &Reach) -> Self {
        let mut keys = [i32::MAX; 8];
        for index in Lanes(reach.lanes()) {
            let mut key =
                truncate(lane(reach.distances.as_array(), index)).to_bits() as i32 | index as i32;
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
    fn take(&mut self) -> Next {
        let [least, a, b, c, d, e, f, g] = self.0;
        self.0 = [a, b, c, d, e, f, g, i32::MAX];
        Next::of(least)
    }

    #[inline(always)]
    fn has_more(&self, cutoff: f32) -> bool {
        self.0[0] <= cutoff.to_bits() as i32
    }
}

/// A bit for each child, for a query to which distances are of no use.
#[derive(Clone, Copy)]
pub(crate) struct AnyOrder(u32);

impl Frontier for AnyOrder {
    #[inline(always)]
    fn new(reach: &Reach) -> Self {
        Self(reach.lanes())
    }

    #[inline(always)]
    fn take(&mut self) -> Next {
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0.wrapping_sub(1);
        Next { lane, distance: 0.0 }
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
        check_order::<Keys<true>>();
        check_order::<Keys<false>>();
    }

    fn check_order<Order: Frontier>() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let distances =
                [(); 8].map(|()| [0.0, -0.0, 0.7, f32::MAX, random.f32()][random.usize(..5)]);
            let misses = random.u32(..256);
            let cutoff = distances[random.usize(..8)];
            let reach = Reach {
                misses: LaneSet::from_bits(misses),
                distances: f32x8::from_array(distances),
            };
            let mut lanes = [0, 1, 2, 3, 4, 5, 6, 7];
            lanes.sort_unstable_by_key(|&lane| (distances[lane].abs().to_bits(), lane));
            let mut frontier = Order::new(&reach);
            for lane in lanes
                .into_iter()
                .filter(|&lane| misses >> lane & 1 == 0 && distances[lane] <= cutoff)
            {
                assert!(frontier.has_more(widen(cutoff)));
                let next = frontier.take();
                assert!(next.lane == lane && next.distance <= distances[lane]);
            }
            assert!(!frontier.has_more(widen(cutoff)));
        }
    }
}
