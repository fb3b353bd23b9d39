//! Timelines: a time in, a whole frame out. Nothing is kept from one time to the next, so times can
//! be sampled in any order.

use super::{Frame, Holds, Id, Registry, containers::for_tuples};
use crate::{
    error::{Result, require},
    math::{clamp, max},
};

/// A [`Clip`], or a slice, an array, an `Option` or a tuple of timelines that run side by side.
pub trait Timeline {
    /// When the last of it ends, in seconds.
    fn end(&self) -> f32;
}

/// A timeline whose items a frame of type `R` takes.
pub trait Evaluate<R>: Timeline {
    /// Writes each of its animations, active or not, so that they keep their numbers.
    ///
    /// # Errors
    /// As [`Sampler::write`].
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
    /// The time.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// Whether the time is from `start` up to `end`. At `end` itself the next clip has taken over,
    /// unless the whole timeline ends there.
    pub fn is_between(&self, start: f32, end: f32) -> bool {
        start <= self.seconds && (self.seconds < end || (self.is_at_end && self.seconds == end))
    }

    /// Writes the whole output of the next animation. Each item's id is that animation's number and
    /// its own place.
    ///
    /// # Errors
    /// The batch is full.
    pub fn write<T>(&mut self, parts: impl IntoIterator<Item = T>) -> Result<()>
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
    /// Replaces what it holds with a timeline's items at one time.
    ///
    /// # Errors
    /// The time is NaN, and the frame is as it was. Or a batch is full, and the frame has what came
    /// before that.
    pub fn evaluate(&mut self, timeline: &(impl Evaluate<R> + ?Sized), seconds: f32) -> Result<()> {
        require(!seconds.is_nan(), "a time", "a number")?;
        self.clear();
        let is_at_end = seconds == timeline.end();
        timeline.evaluate(&mut Sampler { frame: self, seconds, is_at_end, animation: 0 })
    }
}

/// One animation: a wait, a run and a hold, of which any may take no time.
///
/// `Parts` is what it shows at one time: an array or other list of items of one type. A length of
/// time that is negative or NaN counts as none.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Clip<Parts, F = fn(f32) -> Parts> {
    start: f32,
    wait: Option<(f32, Parts)>,
    run: Option<(f32, F)>,
    hold: Option<(f32, Parts)>,
}

impl<Parts> Clip<Parts> {
    /// A clip that shows the same for so long, from time 0.
    pub fn still(seconds: f32, parts: Parts) -> Self {
        Self { start: 0.0, wait: None, run: None, hold: Some((max(seconds, 0.0), parts)) }
    }
}

impl<Parts, F: Fn(f32) -> Parts> Clip<Parts, F> {
    /// A clip that runs for so long, from time 0. `animate` is given its progress, from 0 to 1.
    pub fn new(seconds: f32, animate: F) -> Self {
        Self { start: 0.0, wait: None, run: Some((max(seconds, 0.0), animate)), hold: None }
    }

    /// The same clip from another time, such as another's [end](Timeline::end). Before that it
    /// shows nothing.
    pub fn starting_at(self, seconds: f32) -> Self {
        Self { start: seconds, ..self }
    }

    /// The same clip, with its first value captured now and shown for so long before it runs.
    pub fn lagged(self, seconds: f32) -> Self
    where
        Parts: Clone,
    {
        let seconds = length_of(&self.wait) + max(seconds, 0.0);
        Self { wait: self.capture(0.0).map(|first| (seconds, first)), ..self }
    }

    /// The same clip, with its last value captured now and shown for so long after it has run.
    pub fn held(self, seconds: f32) -> Self
    where
        Parts: Clone,
    {
        let seconds = length_of(&self.hold) + max(seconds, 0.0);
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
    /// When its wait, its run and its hold end.
    fn ends(&self) -> [f32; 3] {
        let waited = self.start + length_of(&self.wait);
        let run = waited + length_of(&self.run);
        [waited, run, run + length_of(&self.hold)]
    }
}

fn length_of<T>(stretch: &Option<(f32, T)>) -> f32 {
    stretch.as_ref().map_or(0.0, |(seconds, _)| *seconds)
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
        let now = sampler.seconds();
        let [waited, run, end] = self.ends();
        let parts = match (&self.wait, &self.run, &self.hold) {
            _ if !sampler.is_between(self.start, end) => None,
            (Some((_, first)), ..) if now < waited => Some(first.clone()),
            (.., Some((_, last))) if now >= run => Some(last.clone()),
            (_, Some((seconds, animate)), _) => Some(animate(if now < run {
                clamp((now - waited) / seconds, 0.0, 1.0)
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

/// Makes a timeline of what can be seen as another.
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

/// `None` takes one number, as a clip does, so that leaving a clip out renumbers no other.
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
    ($($member:ident $place:tt),+) => {
        impl<$($member: Timeline),+> Timeline for ($($member,)+) {
            fn end(&self) -> f32 {
                <[&dyn Timeline]>::end(&[$(&self.$place),+])
            }
        }

        impl<R, $($member: Evaluate<R>),+> Evaluate<R> for ($($member,)+) {
            fn evaluate(&self, sampler: &mut Sampler<'_, R>) -> Result<()> {
                <[&dyn Evaluate<R>]>::evaluate(&[$(&self.$place),+], sampler)
            }
        }
    };
}

for_tuples!(timeline_tuple);
