//! Why a call from C failed: the core's errors, and those that only C can make.

use core::fmt;

use trailcast::{BakeError, Error};

pub(crate) type Result<T = ()> = core::result::Result<T, Failure>;

/// A name in here is a Rust type's path, which ends in the name that C knows.
#[derive(Clone, Copy)]
pub(crate) enum Failure {
    Null(&'static str),
    Misaligned(&'static str),
    StructSize(&'static str, u32),
    NotAnObject(&'static str),
    TooSmall { had: usize, needed: usize },
    TooFew { had: usize, needed: usize },
    Core(Error),
    Bake(BakeError),
}

impl From<Error> for Failure {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

impl From<BakeError> for Failure {
    fn from(error: BakeError) -> Self {
        Self::Bake(error)
    }
}

pub(crate) fn invalid(what: &'static str, expected: &'static str) -> Failure {
    Failure::Core(Error::Invalid { what, expected })
}

#[inline]
pub(crate) fn require(condition: bool, what: &'static str, expected: &'static str) -> Result {
    if condition { Ok(()) } else { Err(invalid(what, expected)) }
}

impl Failure {
    /// The part of a Rust path that is a name of the C API, if any is.
    pub(crate) fn c_name(path: &str) -> Option<&str> {
        path.split([':', '<', '>']).find(|part| part.starts_with("tc_"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |path| Self::c_name(path).unwrap_or("a buffer or an output");
        match *self {
            Self::Null(path) => write!(out, "the pointer to {} is null", name(path)),
            Self::Misaligned(path) => write!(out, "the pointer to {} is misaligned", name(path)),
            Self::StructSize(path, size) => write!(
                out,
                "a {} has the unknown size {size}; start from the function that gives its default",
                name(path)
            ),
            Self::NotAnObject(path) => {
                write!(
                    out,
                    "the pointer is to no {}, or its memory was moved or reused",
                    name(path)
                )
            }
            Self::TooSmall { had, needed } => {
                write!(out, "the memory is too small: it has {had} bytes and needs {needed}")
            }
            Self::TooFew { had, needed } => {
                write!(out, "the array is too small: it has {had} items and needs {needed}")
            }
            Self::Core(error) => error.fmt(out),
            Self::Bake(error) => error.fmt(out),
        }
    }
}
