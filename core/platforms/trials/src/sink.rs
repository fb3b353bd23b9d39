//! Sinks for the trials' answers, and the sink that hashes them.

use core::fmt::{self, Debug, Write};

/// Receives every answer of a trial.
pub trait AnswerSink {
    /// Records an answer, or any part of one.
    fn record(&mut self, answer: &impl Debug);

    /// Counts a query and whether it found anything, so that a trial in which all miss is noticed.
    fn count_query(&mut self, is_found: bool);
}

/// An FNV-1a hash of answers as `Debug` prints them. The text covers every field, and tells any two
/// floats apart, signed zeros included. Only NaNs, whose bits no CPU promises, print alike.
pub(crate) struct Digest {
    hash: u32,
    queries: u32,
    found: u32,
}

impl Default for Digest {
    fn default() -> Self {
        Self { hash: 0x811c_9dc5, queries: 0, found: 0 }
    }
}

impl Digest {
    /// Runs a query with this digest as its sink. An error is hashed like any other answer.
    pub(crate) fn run_query(&mut self, query: impl FnOnce(&mut Self) -> trailcast::Result<()>) {
        if let Err(error) = query(self) {
            self.record(&error);
        }
    }

    /// Hashes the bytes of a mesh, hull or tile, and counts them as a query that found something
    /// unless they are empty.
    pub(crate) fn record_bytes(&mut self, bytes: &[u8]) {
        self.add(bytes);
        self.count_query(!bytes.is_empty());
    }

    fn add(&mut self, bytes: &[u8]) {
        let round = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        self.hash = bytes.iter().fold(self.hash, round);
    }
}

impl AnswerSink for Digest {
    fn record(&mut self, answer: &impl Debug) {
        let _ = writeln!(self, "{answer:?}");
    }

    fn count_query(&mut self, is_found: bool) {
        self.queries += 1;
        self.found += u32::from(is_found);
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add(text.as_bytes());
        Ok(())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {:08x}", self.queries, self.found, self.hash)
    }
}
