//! The `trailcast` command.

fn main() -> std::process::ExitCode {
    trailcast_harness::cli::main()
}
