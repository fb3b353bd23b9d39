//! The README's and the manual's programs, as doctests.

macro_rules! pages {
    ($($module:ident: $file:literal,)+) => {$(
        #[doc = include_str!(concat!("../../docs/", $file))]
        mod $module {}
    )+};
}

pages! {
    readme: "../README.md",
    architecture: "architecture.md",
    baking: "baking.md",
    c: "c.md",
    command_line: "command-line.md",
    crowds: "crowds.md",
    desktop: "desktop.md",
    drawing: "drawing.md",
    embedded: "embedded.md",
    engine: "engine.md",
    formats: "formats.md",
    imports: "imports.md",
    jumps: "jumps.md",
    memory: "memory.md",
    navigation: "navigation.md",
    performance: "performance.md",
    queries: "queries.md",
    robots: "robots.md",
    streaming: "streaming.md",
}
