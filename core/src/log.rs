//! Logging through defmt. Without the feature, a call compiles to nothing and its arguments aren't
//! evaluated.
//!
//! Nothing is logged at the `error` level, since every error is returned to the caller, who may
//! have expected it.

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
