//! A pointer to the code of an optional table, so that only a program which asks for that table
//! links the code.

use core::hash::{Hash, Hasher};

/// Each table has one body of code, so two of these are equal if both have it or both lack it.
#[derive(Clone, Copy)]
pub(crate) struct OptionalCode<T>(pub(crate) Option<T>);

impl<T> PartialEq for OptionalCode<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_some() == other.0.is_some()
    }
}

impl<T> Eq for OptionalCode<T> {}

impl<T> Hash for OptionalCode<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.is_some().hash(state);
    }
}

impl<T> core::fmt::Debug for OptionalCode<T> {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.is_some().fmt(out)
    }
}

#[cfg(feature = "defmt")]
impl<T> defmt::Format for OptionalCode<T> {
    fn format(&self, out: defmt::Formatter<'_>) {
        self.0.is_some().format(out);
    }
}
