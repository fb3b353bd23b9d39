//! Runs a closure on several scoped threads, one of which is the caller's.
//!
//! There is no thread pool, since a small level bakes in less time than a pool takes to start and
//! stop.

use std::{panic, thread};

/// The number of threads to use for a request. Zero means one for each core, and so does any number
/// above that, since more would only take memory.
pub(crate) fn thread_count(requested: usize) -> usize {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    match requested {
        0 => cores(),
        1 => 1,
        _ => requested.min(cores()),
    }
}

/// Calls `task` with each thread number in `0..threads`, and returns the results in that order.
/// Number 0 always runs on the caller's thread, and so does any that the system has no thread for.
pub(crate) fn run_on_threads<T: Send>(threads: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let task = &task;
        let spawn =
            |number| (number, thread::Builder::new().spawn_scoped(scope, move || task(number)));
        let spawned: Vec<_> = (1..threads).map(spawn).collect();
        let own = task(0);
        let others = spawned.into_iter().map(|(number, handle)| match handle {
            Ok(handle) => handle.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(_) => task(number),
        });
        [own].into_iter().chain(others).collect()
    })
}
