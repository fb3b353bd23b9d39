//! Versions and errors

use core::{
    any::type_name,
    ffi::{CStr, c_char, c_void},
    fmt::{self, Write},
    hint::black_box,
    mem::transmute,
    ptr::null_mut,
    sync::atomic::{AtomicPtr, Ordering},
};

use trailcast::{BakeError, Error};

use crate::ffi::{Failure, Result};

/// The version of this header: 10000 times the major one, 100 times the minor one, and the patch.
pub const TC_VERSION: u32 = 100;

/// Memory and scratch must start at a multiple of this, as `malloc`'s does. Stored data needs 4.
pub const TC_ALIGNMENT: u32 = 8;

/// How a call ended. The numbers never change.
pub type tc_status = u32;
/// Success.
pub const TC_OK: tc_status = 0;
/// A pointer that is needed is null.
pub const TC_ERROR_NULL: tc_status = 1;
/// A pointer is misaligned.
pub const TC_ERROR_MISALIGNED: tc_status = 2;
/// A struct's `size` is unknown to this library.
pub const TC_ERROR_STRUCT_SIZE: tc_status = 3;
/// A pointer is to no object of its type.
pub const TC_ERROR_NOT_AN_OBJECT: tc_status = 4;
/// A number is NaN or out of range.
pub const TC_ERROR_INVALID: tc_status = 5;
/// Memory, scratch or a table is too small.
pub const TC_ERROR_FULL: tc_status = 6;
/// The input exceeds a fixed limit.
pub const TC_ERROR_LIMIT: tc_status = 7;
/// An id is null, or its object is gone.
pub const TC_ERROR_STALE_ID: tc_status = 8;
/// Another shape or link has that number.
pub const TC_ERROR_DUPLICATE: tc_status = 9;
/// Shapes still use the mesh or hull.
pub const TC_ERROR_IN_USE: tc_status = 10;
/// Stored data is damaged, or of another kind.
pub const TC_ERROR_DAMAGED: tc_status = 11;
/// Stored data is from a later release.
pub const TC_ERROR_VERSION: tc_status = 12;
/// Tiles were baked with other settings.
pub const TC_ERROR_OTHER_SETTINGS: tc_status = 13;
/// A fault in Trailcast. Please report it.
pub const TC_ERROR_INTERNAL: tc_status = 14;
/// Such a fault, after which the program traps.
pub const TC_ERROR_FATAL: tc_status = 15;

/// A failure, as the error handler gets it. It lasts until the handler returns.
#[repr(C)]
pub struct tc_error {
    /// What the function returns.
    pub status: tc_status,
    /// The function and the cause, in UTF-8.
    pub message: *const c_char,
    /// With `TC_ERROR_FULL`, the bytes or slots that the call needed so far.
    pub needed: usize,
}

/// Hears of a failure, on the thread of the call that failed. It must not call Trailcast.
pub type tc_error_fn = Option<extern "C" fn(error: &tc_error, context: *mut c_void)>;

/// The version of the library, as `TC_VERSION` counts it.
#[unsafe(no_mangle)]
pub extern "C" fn tc_version() -> u32 {
    TC_VERSION
}

/// What a status means. The string is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_status_message(status: tc_status) -> *const c_char {
    let message: &CStr = match status {
        TC_OK => c"success",
        TC_ERROR_NULL => c"a pointer is null",
        TC_ERROR_MISALIGNED => c"a pointer is misaligned",
        TC_ERROR_STRUCT_SIZE => c"a struct has an unknown size",
        TC_ERROR_NOT_AN_OBJECT => c"a pointer is to no object of its type",
        TC_ERROR_INVALID => c"an argument is NaN or out of range",
        TC_ERROR_FULL => c"a buffer or a table is too small",
        TC_ERROR_LIMIT => c"the input exceeds a fixed limit",
        TC_ERROR_STALE_ID => c"an id is null, or its object is gone",
        TC_ERROR_DUPLICATE => c"another shape or link has that number",
        TC_ERROR_IN_USE => c"shapes still use the mesh or hull",
        TC_ERROR_DAMAGED => c"the stored data is damaged, or of another kind",
        TC_ERROR_VERSION => c"the stored data is from a later release",
        TC_ERROR_OTHER_SETTINGS => c"the tiles were baked with other settings",
        TC_ERROR_INTERNAL | TC_ERROR_FATAL => c"a fault in Trailcast; please report it",
        _ => c"an unknown status",
    };
    message.as_ptr()
}

/// Gives every failure to `handler`, with a message that names its cause. NULL removes the handler.
/// It is the library's only global state, so set it before other threads call Trailcast. A program
/// that sets none links no code for messages.
#[unsafe(no_mangle)]
pub extern "C" fn tc_set_error_handler(handler: tc_error_fn, context: *mut c_void) {
    // Seeing only this value stored, the optimiser would have every failure call it directly.
    let reporter: Reporter = black_box(format_and_report);
    HANDLER.store(handler.map_or(null_mut(), |handler| handler as *mut ()), Ordering::Relaxed);
    CONTEXT.store(context, Ordering::Relaxed);
    REPORTER.store(reporter as *mut (), Ordering::Release);
}

/// Takes the path of the function that failed, and what to say of it.
type Reporter = fn(&str, Cause<'_>);

static HANDLER: AtomicPtr<()> = AtomicPtr::new(null_mut());
static CONTEXT: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
/// Only `tc_set_error_handler` names the reporter, so the linker can drop all formatting.
static REPORTER: AtomicPtr<()> = AtomicPtr::new(null_mut());

#[derive(Clone, Copy)]
enum Cause<'a> {
    Failure(&'a Failure),
    #[cfg(feature = "panic-handler")]
    Panic(&'a core::panic::Location<'a>),
}

/// Runs the body of a function of the API, and turns its failure into a status.
#[inline(always)]
pub(crate) fn call<Body: FnOnce() -> Result>(body: Body) -> tc_status {
    // A closure's type is named for the function that it is in.
    body().map_or_else(|failure| fail(type_name::<Body>(), &failure), |()| TC_OK)
}

/// As [`call`], for a function that gives a size, or zero if it fails.
#[inline(always)]
pub(crate) fn measure<Body: FnOnce() -> Result<usize>>(body: Body) -> usize {
    body().unwrap_or_else(|failure| {
        fail(type_name::<Body>(), &failure);
        0
    })
}

#[cold]
#[inline(never)]
fn fail(function: &str, failure: &Failure) -> tc_status {
    report(function, Cause::Failure(failure));
    status_and_need(failure).0
}

#[cfg(feature = "panic-handler")]
pub(crate) fn report_panic(location: &core::panic::Location<'_>) {
    report("a fault in Trailcast", Cause::Panic(location));
}

fn report(function: &str, cause: Cause<'_>) {
    // SAFETY: only a `Reporter` is stored there, and null is `None`.
    let reporter =
        unsafe { transmute::<*mut (), Option<Reporter>>(REPORTER.load(Ordering::Acquire)) };
    if let Some(reporter) = reporter {
        reporter(function, cause);
    }
}

fn format_and_report(function: &str, cause: Cause<'_>) {
    // SAFETY: only a `tc_error_fn` is stored there, and null is `None`.
    let handler = unsafe { transmute::<*mut (), tc_error_fn>(HANDLER.load(Ordering::Relaxed)) };
    let Some(handler) = handler else { return };
    let ((status, needed), text): (_, &dyn fmt::Display) = match cause {
        Cause::Failure(failure) => (status_and_need(failure), failure),
        #[cfg(feature = "panic-handler")]
        Cause::Panic(location) => ((TC_ERROR_FATAL, 0), location),
    };
    let mut message = heapless::Vec::<u8, 400>::new();
    _ = write!(message, "{}: {text}", Failure::c_name(function).unwrap_or(function));
    message.truncate(message.capacity() - 1);
    message.extend([0]);
    let error = tc_error { status, message: message.as_ptr().cast(), needed };
    handler(&error, CONTEXT.load(Ordering::Relaxed));
}

fn status_and_need(failure: &Failure) -> (tc_status, usize) {
    let status = match *failure {
        Failure::Null(_) => TC_ERROR_NULL,
        Failure::Misaligned(_) => TC_ERROR_MISALIGNED,
        Failure::StructSize(..) => TC_ERROR_STRUCT_SIZE,
        Failure::NotAnObject(_) => TC_ERROR_NOT_AN_OBJECT,
        Failure::TooSmall { needed, .. } | Failure::TooFew { needed, .. } => {
            return (TC_ERROR_FULL, needed);
        }
        Failure::Core(cause) | Failure::Bake(BakeError { cause, .. }) => match cause {
            Error::Full { needed, .. } => return (TC_ERROR_FULL, needed),
            Error::Limit(_) => TC_ERROR_LIMIT,
            Error::Invalid { .. } | Error::BadIndex { .. } => TC_ERROR_INVALID,
            Error::StaleHandle => TC_ERROR_STALE_ID,
            Error::DuplicateId(_) => TC_ERROR_DUPLICATE,
            Error::MeshInUse => TC_ERROR_IN_USE,
            Error::Misaligned => TC_ERROR_MISALIGNED,
            Error::Damaged(_) => TC_ERROR_DAMAGED,
            Error::Version(_) | Error::UnknownSection(_) => TC_ERROR_VERSION,
            Error::OtherSetting(_) | Error::OtherSettings => TC_ERROR_OTHER_SETTINGS,
            _ => TC_ERROR_INTERNAL,
        },
    };
    (status, 0)
}
