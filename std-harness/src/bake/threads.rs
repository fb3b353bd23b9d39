//! Runs a closure on several scoped threads, one of which is the caller's.
//!
//! There is no thread pool, since a small level bakes in less time than a pool takes to start and
//! stop.

use std::{panic, thread};

/// The number of threads to use for a request, at most 256. Zero means one for each core.
pub(crate) fn thread_count(requested: usize) -> usize {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    (if requested == 0 { cores() } else { requested }).min(256)
}

/// Calls `task` with each thread number in `0..threads`, and returns the results in that order.
/// Number 0 always runs, on the caller's thread.
pub(crate) fn run_on_threads<T: Send>(threads: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let task = &task;
        let spawned: Vec<_> =
            (1..threads).map(|number| scope.spawn(move || task(number))).collect();
        let own = task(0);
        let others = spawned
            .into_iter()
            .map(|handle| handle.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        [own].into_iter().chain(others).collect()
    })
}
