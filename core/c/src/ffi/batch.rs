//! Casts C's rays in batches, a chunk at a time, since the core has its own types of ray and hit.

use core::{mem::MaybeUninit, slice};

use trailcast::{Hit, Ray};

use super::{Failure, Result};

/// Long enough that the end of a chunk, when few rays are in flight, is a small part of it.
const MAX_CHUNK: usize = 512;

pub(crate) fn scratch_bytes(rays: usize) -> usize {
    let chunk = rays.clamp(1, MAX_CHUNK);
    let tables = chunk * (size_of::<Ray>() + size_of::<Option<Hit>>()) + 2 * align_of::<Ray>();
    tables + Ray::batch_scratch_bytes(chunk)
}

/// Fills `answers` from `rays`, or fails before it has written any. `cast` is the core's batch.
pub(crate) fn cast_all<Given, Answer>(
    (rays, to_ray): (&[Given], impl Fn(&Given) -> Result<Ray>),
    (answers, to_answer): (&mut [Answer], impl Fn(Option<&Hit>) -> Answer),
    scratch: &mut [u8],
    cast: impl Fn(&[Ray], &mut [Option<Hit>], &mut [u8]) -> trailcast::Result<()>,
) -> Result {
    let had = scratch.len();
    let too_small = Failure::TooSmall { had, needed: scratch_bytes(1) };
    let halves = (0..=MAX_CHUNK.ilog2()).map(|halvings| rays.len().clamp(1, MAX_CHUNK) >> halvings);
    let chunk = halves.map(|chunk| chunk.max(1)).find(|&chunk| scratch_bytes(chunk) <= had);
    let chunk = chunk.ok_or(too_small)?;
    let (own_rays, scratch) =
        take(scratch, chunk, Ray::between([0.0; 3], [0.0; 3])?).ok_or(too_small)?;
    let (hits, scratch) = take(scratch, chunk, None).ok_or(too_small)?;

    rays.iter().skip(chunk).try_for_each(|ray| to_ray(ray).map(drop))?;
    for (rays, answers) in rays.chunks(chunk).zip(answers.chunks_mut(chunk)) {
        for (own, ray) in own_rays.iter_mut().zip(rays) {
            *own = to_ray(ray)?;
        }
        cast(&own_rays[..rays.len()], &mut hits[..rays.len()], scratch)?;
        answers.iter_mut().zip(&*hits).for_each(|(answer, hit)| *answer = to_answer(hit.as_ref()));
    }
    Ok(())
}

/// Takes `len` copies of a value from the front of some bytes, and returns the rest too.
fn take<T: Copy>(bytes: &mut [u8], len: usize, value: T) -> Option<(&mut [T], &mut [u8])> {
    let padding = bytes.as_ptr().addr().wrapping_neg() % align_of::<T>();
    let (taken, rest) = bytes.get_mut(padding..)?.split_at_mut_checked(len * size_of::<T>())?;
    // SAFETY: the bytes are aligned, and are those of `len` values. The caller's scratch isn't read
    // as bytes again, so the values' padding does no harm.
    let values = unsafe { slice::from_raw_parts_mut(taken.as_mut_ptr().cast(), len) };
    values.fill(MaybeUninit::new(value));
    // SAFETY: each has just been written.
    Some((unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), len) }, rest))
}
