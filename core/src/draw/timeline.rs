//! Timelines: a time in, a whole frame out. Nothing is kept from one time to the next, so times can
//! be sampled in any order.

use super::{Frame, Holds, Id, Registry, containers::for_tuples};
use crate::{
    error::{Result, require},
    math::{clamp, max},
};

/// A [`Clip`], or a slice, an array, an `Option` or a tuple of timelines that run side by side.
pub trait Timeline {
    /// The time at which the last clip ends, in seconds.
    fn end(&self) -> f32;
}

/// A timeline whose items a [`Frame<R>`] can hold. See [`Frame::evaluate`].
pub trait Evaluate<R>: Timeline {
    /// Writes every clip to the sampler. An inactive clip writes no items, but takes its number.
    #[doc(hidden)]
    fn evaluate(&self, sampler: &mut Sampler<'_, R>) -> Result<()>;
}

/// A frame that is being filled for one time.
pub struct Sampler<'a, R> {
    frame: &'a mut Frame<R>,
    seconds: f32,
    is_at_end: bool,
    animation: u32,
}

impl<R: Registry> Sampler<'_, R> {
    /// Whether the time is in `start..end`. The next clip takes over at `end`, so `end` is included
    /// only if the whole timeline ends there.
    fn is_between(&self, start: f32, end: f32) -> bool {
        start <= self.seconds && (self.seconds < end || (self.is_at_end && self.seconds == end))
    }

    /// Writes all the items of the next animation. An item's id is the animation's number and the
    /// item's index.
    fn write<T>(&mut self, parts: impl IntoIterator<Item = T>) -> Result<()>
    where
        R: Holds<T>,
    {
        let animation = self.animation;
        self.animation = animation.wrapping_add(1);
        (0..)
            .zip(parts)
            .try_for_each(|(part, value)| self.frame.push(Id::new(animation, part), value))
    }
}

impl<R: Registry> Frame<R> {
    /// Replaces the frame's items with a timeline's items at the time `seconds`.
    ///
    /// # Errors
    /// The time is NaN, and the frame is unchanged. Or a batch is full, and the frame holds the
    /// items that were written before it overflowed.
    pub fn evaluate(&mut self, timeline: &(impl Evaluate<R> + ?Sized), seconds: f32) -> Result<()> {
        require(!seconds.is_nan(), "a time", "a number")?;
        self.clear();
        let is_at_end = seconds == timeline.end();
        timeline.evaluate(&mut Sampler { frame: self, seconds, is_at_end, animation: 0 })
    }
}

/// An animation clip in three sections: a wait, a run and a hold. Any of them may take no time.
///
/// `Parts` is what the clip shows at one time: an array or other list of items of one type. A
/// duration that is negative or NaN counts as zero.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Clip<Parts, F = fn(f32) -> Parts> {
    start: f32,
    wait: Option<(f32, Parts)>,
    run: Option<(f32, F)>,
    hold: Option<(f32, Parts)>,
}

impl<Parts> Clip<Parts> {
    /// A clip that shows `parts` for `seconds`, from time 0.
    pub fn still(seconds: f32, parts: Parts) -> Self {
        Self { start: 0.0, wait: None, run: None, hold: Some((max(seconds, 0.0), parts)) }
    }
}

impl<Parts, F: Fn(f32) -> Parts> Clip<Parts, F> {
    /// A clip that runs for `seconds`, from time 0. `animate` is given the progress, from 0 to 1.
    pub fn new(seconds: f32, animate: F) -> Self {
        Self { start: 0.0, wait: None, run: Some((max(seconds, 0.0), animate)), hold: None }
    }

    /// Moves the clip's start to `seconds`, such as another clip's [end](Timeline::end). The clip
    /// shows nothing before its start.
    pub fn starting_at(self, seconds: f32) -> Self {
        Self { start: seconds, ..self }
    }

    /// Captures the clip's first value, and shows it for `seconds` more before the run.
    pub fn lagged(self, seconds: f32) -> Self
    where
        Parts: Clone,
    {
        let seconds = duration_of(&self.wait) + max(seconds, 0.0);
        Self { wait: self.capture(0.0).map(|first| (seconds, first)), ..self }
    }

    /// Captures the clip's last value, and shows it for `seconds` more after the run.
    pub fn held(self, seconds: f32) -> Self
    where
        Parts: Clone,
    {
        let seconds = duration_of(&self.hold) + max(seconds, 0.0);
        Self { hold: self.capture(1.0).map(|last| (seconds, last)), ..self }
    }

    fn capture(&self, progress: f32) -> Option<Parts>
    where
        Parts: Clone,
    {
        let held = || self.hold.as_ref().map(|(_, parts)| parts.clone());
        self.run.as_ref().map(|(_, animate)| animate(progress)).or_else(held)
    }
}

impl<Parts, F> Clip<Parts, F> {
    /// The times at which the wait, the run and the hold end.
    fn ends(&self) -> [f32; 3] {
        let wait_end = self.start + duration_of(&self.wait);
        let run = wait_end + duration_of(&self.run);
        [wait_end, run, run + duration_of(&self.hold)]
    }
}

fn duration_of<T>(section: &Option<(f32, T)>) -> f32 {
    section.as_ref().map_or(0.0, |(seconds, _)| *seconds)
}

impl<Parts, F> Timeline for Clip<Parts, F> {
    fn end(&self) -> f32 {
        let [.., end] = self.ends();
        end
    }
}

impl<R, Parts, F> Evaluate<R> for Clip<Parts, F>
where
    R: Holds<Parts::Item>,
    Parts: IntoIterator + Clone,
    F: Fn(f32) -> Parts,
{
    fn evaluate(&self, sampler: &mut Sampler<'_, R>) -> Result<()> {
        let now = sampler.seconds;
        let [wait_end, run, end] = self.ends();
        let parts = match (&self.wait, &self.run, &self.hold) {
            _ if !sampler.is_between(self.start, end) => None,
            (Some((_, first)), ..) if now < wait_end => Some(first.clone()),
            (.., Some((_, last))) if now >= run => Some(last.clone()),
            (_, Some((seconds, animate)), _) => Some(animate(if now < run {
                clamp((now - wait_end) / seconds, 0.0, 1.0)
            } else {
                1.0
            })),
            _ => None,
        };
        sampler.write(parts.into_iter().flatten())
    }
}

impl<T: Timeline> Timeline for [T] {
    fn end(&self) -> f32 {
        self.iter().fold(0.0, |latest, member| max(member.end(), latest))
    }
}

impl<R, T: Evaluate<R>> Evaluate<R> for [T] {
    fn evaluate(&self, sampler: &mut Sampler<'_, R>) -> Result<()> {
        self.iter().try_for_each(|member| member.evaluate(sampler))
    }
}

/// Implements the timeline traits for a type that `$inner` converts to another timeline.
macro_rules! delegate {
    ([$($parameter:tt)*] $type:ty, $inner:expr) => {
        impl<$($parameter)*> Timeline for $type where T: Timeline {
            fn end(&self) -> f32 {
                $inner(self).end()
            }
        }

        impl<R, $($parameter)*> Evaluate<R> for $type where T: Evaluate<R> {
            fn evaluate(&self, sampler: &mut Sampler<'_, R>) -> Result<()> {
                $inner(self).evaluate(sampler)
            }
        }
    };
}

delegate!([T: ?Sized] &T, core::ops::Deref::deref);
delegate!([T, const LEN: usize] [T; LEN], Self::as_slice);

impl<T: Timeline> Timeline for Option<T> {
    fn end(&self) -> f32 {
        self.as_slice().end()
    }
}

/// `None` takes one animation number, as a clip does, so that omitting a clip renumbers no other.
impl<R, T: Evaluate<R>> Evaluate<R> for Option<T> {
    fn evaluate(&self, sampler: &mut Sampler<'_, R>) -> Result<()> {
        match self {
            Some(timeline) => timeline.evaluate(sampler)?,
            None => sampler.animation = sampler.animation.wrapping_add(1),
        }
        Ok(())
    }
}

macro_rules! timeline_tuple {
    ($($member:ident $index:tt),+) => {
        impl<$($member: Timeline),+> Timeline for ($($member,)+) {
            fn end(&self) -> f32 {
                <[&dyn Timeline]>::end(&[$(&self.$index),+])
            }
        }

        impl<R, $($member: Evaluate<R>),+> Evaluate<R> for ($($member,)+) {
            fn evaluate(&self, sampler: &mut Sampler<'_, R>) -> Result<()> {
                <[&dyn Evaluate<R>]>::evaluate(&[$(&self.$index),+], sampler)
            }
        }
    };
}

for_tuples!(timeline_tuple);
