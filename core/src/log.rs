//! Logging through defmt. Without the feature a call leaves nothing behind, not even its arguments.
//!
//! Nothing is logged as an error, since the caller is handed each one and may have expected it.

/// `log!(debug, "format", arguments)`, at `warn`, `debug` or `trace`.
macro_rules! log {
    ($level:ident, $format:literal $(, $argument:expr)* $(,)?) => {{
        #[cfg(feature = "defmt")]
        defmt::$level!($format $(, $argument)*);
        #[cfg(not(feature = "defmt"))]
        if false {
            let _ = ($(&$argument,)*);
        }
    }};
}

pub(crate) use log;
