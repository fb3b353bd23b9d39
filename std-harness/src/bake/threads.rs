//! Runs one job on several threads, of which the caller's is one.
//!
//! A small level bakes in less time than a pool takes to start and stop.

use std::{panic, thread};

/// The threads to use when so many are asked for. Zero is one for each core.
pub(crate) fn thread_count(asked: usize) -> usize {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    (if asked == 0 { cores() } else { asked }).min(256)
}

/// What `job` gives for each number under `threads`, and for 0 in any case.
pub(crate) fn on_threads<T: Send>(threads: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let job = &job;
        let helpers: Vec<_> = (1..threads).map(|number| scope.spawn(move || job(number))).collect();
        let own = job(0);
        let others = helpers
            .into_iter()
            .map(|helper| helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        [own].into_iter().chain(others).collect()
    })
}
