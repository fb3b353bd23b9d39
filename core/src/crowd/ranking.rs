//! Finds each body's contacts, and puts the bodies that have any in order of their right of way.

use super::{
    body::{AgentBody, Role},
    grid::{CONTACT_RANGE, unless_piled},
    substep::Substep,
    tables::CrowdTables,
};
use crate::memory::sort_by;

/// Up to so many bodies, a comparison sort takes less than the radix sort's counters.
const FEW: usize = 48;

/// How far apart two bodies' feet can be in height, for them to heed each other.
#[inline]
fn heeded_height(first: &AgentBody, second: &AgentBody, substep: &Substep) -> f32 {
    if first.wary_thinks | second.wary_thinks == 0 { substep.storey } else { 1.5 * substep.storey }
}

impl CrowdTables<'_> {
    /// Leaves the bodies with contacts at the start of the queue, in order, and returns their number.
    pub(super) fn find_contacts_and_rank(&mut self, substep: &Substep) -> usize {
        let Self { bodies, contacts, queues, grid, .. } = self;
        let (ranked, spare) = queues.split_at_mut(bodies.len());
        let mut count = 0;
        for ((body, contacts), slot) in bodies.iter().zip(&mut **contacts).zip(0..) {
            if body.role == Role::FREE {
                continue;
            }
            contacts.clear();
            let range = |radius: f32, its_move: f32| {
                CONTACT_RANGE * (body.radius + radius)
                    + body.speed * substep.reaction_seconds
                    + its_move
            };
            let gap_to = |other: u32| {
                bodies
                    .get(other as usize)
                    .map_or(0.0, |it| it.center().distance(body.center()) - it.radius)
            };
            let mut found = 0;
            grid.for_each_near(
                body.center(),
                range(substep.widest_radius, substep.longest_move),
                |other| {
                    if let Some(it) = bodies.get(other as usize).filter(|_| other != slot)
                        && let range = range(it.radius, it.speed * substep.reaction_seconds)
                        && (it.center() - body.center()).length_squared() <= range * range
                    {
                        if (it.position.y - body.position.y).abs()
                            < heeded_height(body, it, substep)
                        {
                            contacts.add(other, gap_to);
                            found += 1;
                        } else {
                            contacts.is_partial = 1;
                        }
                    }
                    unless_piled(found)
                },
            );
            if !contacts.slots().is_empty()
                && let Some(entry) = ranked.get_mut(count)
            {
                *entry = [body.rank, slot];
                count += 1;
            }
        }
        let ranked = ranked.get_mut(..count).unwrap_or_default();
        if count <= FEW {
            sort_by(ranked, |left, right| left < right);
        } else {
            radix_sort(ranked, spare.get_mut(..count).unwrap_or_default());
        }
        count
    }
}

/// Sorts by rank, and keeps the order of ties.
fn radix_sort<'a>(mut from: &'a mut [[u32; 2]], mut to: &'a mut [[u32; 2]]) {
    for shift in [0, 8, 16, 24] {
        let digit = |entry: &[u32; 2]| usize::from((entry[0] >> shift) as u8);
        let mut starts = [0_u32; 256];
        from.iter()
            .for_each(|entry| starts.get_mut(digit(entry)).into_iter().for_each(|it| *it += 1));
        starts.iter_mut().fold(0, |total, start| total + core::mem::replace(start, total));
        for entry in &*from {
            if let Some(start) = starts.get_mut(digit(entry)) {
                to.get_mut(*start as usize).into_iter().for_each(|it| *it = *entry);
                *start += 1;
            }
        }
        core::mem::swap(&mut from, &mut to);
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    #[test]
    fn the_radix_sort_agrees_with_a_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut ours: Vec<[u32; 2]> =
            (0..500).map(|slot| [rng.u32(..) >> rng.u32(..32), slot]).collect();
        let mut theirs = ours.clone();
        super::radix_sort(&mut ours, &mut theirs.clone());
        theirs.sort_by_key(|entry| entry[0]);
        assert_eq!(ours, theirs);
    }
}
