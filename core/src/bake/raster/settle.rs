//! Sorts and merges a strip's columns, once all its triangles are in.
//!
//! Afterwards a column's spans rise from layer to layer, with the empty ones last. Where spans
//! touch, each has taken in those before it, so the last of them is the whole solid. The others
//! stay as parts of it, which is quicker than closing the gaps. Each keeps its own winding.

use wide::i16x8;

use super::{
    heightfield::{Block, Layer, LayerId, NO_LAYER, layer, layer_mut},
    solid_span::NOTHING,
    surface::WINDING_MASK,
};
use crate::bake::context::WorkMeter;

/// The position of the work, and what it has found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settler {
    block: usize,
    /// The last of that block's layers that are sorted.
    last_sorted: LayerId,
    /// The greatest depth and the greatest top so far, in each lane.
    extremes: [[i16; 8]; 2],
}

impl Settler {
    pub(super) const START: Self =
        Self { block: 0, last_sorted: NO_LAYER, extremes: [[NOTHING; 8]; 2] };

    /// Goes on to the next strip.
    pub(super) fn rewind(&mut self) {
        self.block = 0;
    }

    /// The lowest bottom and the highest top in all the strips so far.
    pub(super) fn heights(&self) -> [i16; 2] {
        let [depth, top] = self.extremes.map(|lanes| lanes.into_iter().fold(NOTHING, i16::max));
        [!depth, top]
    }

    /// Works for one batch, and returns whether the strip is finished.
    pub(super) fn advance(
        &mut self,
        blocks: &mut [Block],
        layers: &mut [Layer],
        meter: &mut WorkMeter,
    ) -> bool {
        while let Some(block) = blocks.get_mut(self.block) {
            if self.last_sorted == NO_LAYER {
                self.last_sorted = block.first;
            }
            while meter.has_room() && !self.sort_next(block, layers, meter) {}
            if !meter.has_room() {
                return false;
            }
            self.merge(block, layers);
            meter.charge(1 + usize::from(block.len));
            self.block += 1;
            self.last_sorted = NO_LAYER;
        }
        true
    }

    /// A step of insertion sort, in all sixteen columns at once. Returns whether none was left.
    #[inline(always)]
    fn sort_next(
        &mut self,
        block: &mut Block,
        layers: &mut [Layer],
        meter: &mut WorkMeter,
    ) -> bool {
        let Some(last) = layer(layers, self.last_sorted) else { return true };
        let id = last.next;
        let Some(next) = layer(layers, id) else { return true };
        if !any(is_lower(next, last)) {
            self.last_sorted = id;
            return false;
        }

        let mut before = NO_LAYER;
        let mut sorted_id = block.first;
        let mut visited = 0;
        while let Some([next, sorted]) = two_layers(layers, [id, sorted_id]) {
            visited += 1;
            let masks = is_lower(next, sorted);
            if any(masks) {
                if !any(is_lower(sorted, next)) {
                    // A whole storey goes in here, and no span need move.
                    let after = core::mem::replace(&mut next.next, sorted_id);
                    set_next(block, layers, before, id);
                    set_next(block, layers, self.last_sorted, after);
                    meter.charge(1 + visited / 4);
                    return false;
                }
                for (row, mask) in masks.into_iter().enumerate() {
                    sorted.rows[row].swap_where(&mut next.rows[row], mask);
                }
            }
            before = core::mem::replace(&mut sorted_id, sorted.next);
        }
        meter.charge(visited);
        self.last_sorted = id;
        false
    }

    /// Merges each of a sorted block's spans into the next, if the two touch.
    #[inline(always)]
    fn merge(&mut self, block: &Block, layers: &mut [Layer]) {
        let [mut depths, mut tops] = self.extremes.map(i16x8::from_array);
        let mut id = block.first;
        while let Some(lower) = layer(layers, id) {
            let rows = [lower.rows[0].load(), lower.rows[1].load()];
            depths = depths.max(rows[0].depth.max(rows[1].depth));
            tops = tops.max(rows[0].top.max(rows[1].top));
            id = lower.next;
            let Some(upper) = layer_mut(layers, id) else { break };
            for (upper, mut lower) in upper.rows.iter_mut().zip(rows) {
                let touches = !upper.load().bottom().simd_gt(lower.top);
                lower.surface &= i16x8::splat(!WINDING_MASK);
                upper.merge_extents(&lower, touches);
                upper.merge_floors(&lower, touches);
            }
        }
        self.extremes = [depths, tops].map(i16x8::to_array);
    }
}

/// The columns in which one layer's span starts below another's. An empty span is the highest.
#[inline(always)]
fn is_lower(layer: &Layer, other: &Layer) -> [i16x8; 2] {
    let in_row = |row: usize| layer.rows[row].load().depth.simd_gt(other.rows[row].load().depth);
    [in_row(0), in_row(1)]
}

#[inline(always)]
fn any([first, second]: [i16x8; 2]) -> bool {
    (first | second).any()
}

/// Both layers, unless they are the same.
#[inline(always)]
fn two_layers(layers: &mut [Layer], [first, second]: [LayerId; 2]) -> Option<[&mut Layer; 2]> {
    let len = layers.len();
    layers.get_disjoint_mut([len - usize::from(first), len - usize::from(second)]).ok()
}

/// Makes `next` follow the layer `id`, or come first in the block if that is [`NO_LAYER`].
fn set_next(block: &mut Block, layers: &mut [Layer], id: LayerId, next: LayerId) {
    *layer_mut(layers, id).map_or(&mut block.first, |layer| &mut layer.next) = next;
}
