//! Where a trial's answers go.

use core::fmt::{
    Debug, Write, {self},
};

/// Is shown every answer.
pub trait Witness {
    /// Takes an answer, or any part of one.
    fn see(&mut self, answer: &impl Debug);

    /// Counts a query, and whether it found anything, so that a trial of misses can't pass unseen.
    fn count(&mut self, is_found: bool);
}

/// An FNV-1a hash of answers as `Debug` prints them. That takes in every field, and tells any two
/// floats apart, zeros too. Only NaNs, whose bits no CPU promises, print alike.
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
    /// Asks a question. An error is an answer too.
    pub(crate) fn ask(&mut self, question: impl FnOnce(&mut Self) -> trailcast::Result<()>) {
        if let Err(error) = question(self) {
            self.see(&error);
        }
    }

    /// Takes something that was built or baked.
    pub(crate) fn see_product(&mut self, bytes: &[u8]) {
        self.add(bytes);
        self.count(!bytes.is_empty());
    }

    fn add(&mut self, bytes: &[u8]) {
        let round = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        self.hash = bytes.iter().fold(self.hash, round);
    }
}

impl Witness for Digest {
    fn see(&mut self, answer: &impl Debug) {
        let _ = writeln!(self, "{answer:?}");
    }

    fn count(&mut self, is_found: bool) {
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
