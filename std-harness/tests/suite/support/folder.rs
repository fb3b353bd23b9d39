//! Runs the `trailcast` command, as a user does.

use std::{fs, process::Command};

use serde_json::Value;
use tempfile::TempDir;
use trailcast::Triangle;
use trailcast_harness::level::sample;

use super::level;

/// A folder to work in, with the sample level as `level.obj`.
pub(crate) struct Folder(pub(crate) TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("level.obj", sample::to_obj(&sample::level()));
        folder
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub(crate) fn write_level(&self, name: &str, triangles: &[Triangle]) {
        self.write(name, sample::to_obj(&level(triangles)));
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    #[track_caller]
    pub(crate) fn run(&self, call: &str, code: i32) -> [String; 2] {
        self.run_words(&call.split(' ').collect::<Vec<_>>(), code)
    }

    #[track_caller]
    pub(crate) fn run_words(&self, call: &[&str], code: i32) -> [String; 2] {
        let output = Command::new(env!("CARGO_BIN_EXE_trailcast"))
            .args(call)
            .current_dir(&self.0)
            .output()
            .unwrap();
        let streams = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{call:?}: {streams:?}");
        streams
    }

    /// Runs a script that calls `trailcast`, and returns what it prints to standard error.
    #[cfg(unix)]
    #[track_caller]
    pub(crate) fn shell(&self, script: &str, code: i32) -> String {
        let script = format!("trailcast() {{ \"$0\" \"$@\"; }}; {script}");
        let arguments = ["-c", &script, env!("CARGO_BIN_EXE_trailcast")];
        let output = Command::new("sh").args(arguments).current_dir(&self.0).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{script}: {stderr}");
        stderr
    }

    #[track_caller]
    pub(crate) fn json(&self, call: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{call} --json"), 0)[0]).unwrap()
    }

    /// Checks that a call prints nothing but an error with these words.
    #[track_caller]
    pub(crate) fn fails(&self, call: &str, code: i32, words: &str) {
        let [stdout, stderr] = self.run(call, code);
        assert!(stdout.is_empty() && stderr.contains(words), "{call}: {stderr}");
    }
}

pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
