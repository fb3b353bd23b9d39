//! Any bytes are either a valid config or refused, and CRLF line endings change nothing.
#![no_main]

use trailcast_harness::cli::check_config;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let check = |bytes: &[u8]| check_config(bytes).map_err(|error| format!("{error:#}"));
    let first = check(bytes);
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains(['\r', '\0'])) {
        assert_eq!(check(text.replace('\n', "\r\n").as_bytes()), first);
    }
});
