//! The manual's programs, as doctests.

macro_rules! pages {
    ($($module:ident: $file:literal,)+) => {$(
        #[doc = include_str!(concat!("../../docs/", $file))]
        mod $module {}
    )+};
}

pages! {
    architecture: "architecture.md",
    baking: "baking.md",
    command_line: "command-line.md",
    crowds: "crowds.md",
    drawing: "drawing.md",
    embedded: "embedded.md",
    formats: "formats.md",
    jumps: "jumps.md",
    memory: "memory.md",
    navigation: "navigation.md",
    performance: "performance.md",
    queries: "queries.md",
    streaming: "streaming.md",
}
