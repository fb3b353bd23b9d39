//! Every call that `--help` or the manual gives is run. The manual's programs are doctests.

use std::{fs, path::Path};

use crate::support::folder::Folder;

/// The name and the text of each page of the manual.
fn pages() -> Vec<(String, String)> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs")).unwrap();
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.is_file());
    let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
    paths.map(|path| (name(&path), fs::read_to_string(path).unwrap())).collect()
}

fn after_the_demo() -> Folder {
    let folder = Folder::new();
    folder.run("demo --out demo", 0);
    folder
}

/// Runs a line as a shell would, up to a redirection or a comment. `view` would wait for its window
/// to be closed, so it is only parsed.
fn run(folder: &Folder, line: &str) {
    let words = shlex::split(line).unwrap();
    let mut call: Vec<&str> =
        words[1..].iter().map(String::as_str).take_while(|&word| word != ">").collect();
    call.extend((call[0] == "view").then_some("--help"));
    let [stdout, stderr] = folder.run_words(&call, 0);
    assert!(!stdout.is_empty() && stderr.is_empty(), "{line}: {stderr}");
}

fn commands(folder: &Folder) -> Vec<String> {
    let [help, _] = folder.run("--help", 0);
    let rows = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = rows.map_while(|row| row.split_whitespace().next());
    names.filter(|&name| name != "help").map(Into::into).collect()
}

#[test]
fn each_commands_help_ends_in_an_example_that_works() {
    let folder = after_the_demo();
    let commands = commands(&folder);
    assert!(commands.len() >= 14, "{commands:?}");
    for command in commands {
        let [help, _] = folder.run(&format!("{command} --help"), 0);
        let example = help.lines().last().unwrap().trim();
        assert!(example.starts_with(&format!("trailcast {command} ")), "{example}");
        run(&folder, example);
    }
}

#[test]
fn the_manuals_calls_and_its_config_work() {
    let folder = after_the_demo();
    let mut calls = 0;
    let mut configs = 0;
    for (_, page) in pages() {
        for block in page.split("```").skip(1).step_by(2) {
            if let Some(config) = block.strip_prefix("toml\nagent") {
                folder.write("manual.toml", format!("agent{config}"));
                run(&folder, "trailcast bake demo/level.obj --config manual.toml -o manual.nav");
                configs += 1;
            }
            for line in block.lines().filter(|line| line.starts_with("trailcast ")) {
                run(&folder, line);
                calls += 1;
            }
        }
    }
    assert!(calls >= 15 && configs == 1, "{calls} calls and {configs} configs");
}

#[test]
fn each_page_opens_with_code_that_is_run() {
    let doctests = include_str!("../../../src/manual.rs");
    for (name, page) in pages() {
        let (introduction, code) = page.split_once("```").unwrap();
        assert!(!introduction.contains("\n## ") && !introduction.contains("\n|"), "{name}");
        // The C API's own tests run its page's program.
        let is_c = name == "c.md" && code.starts_with("c\n");
        assert!(is_c || code.starts_with("rust\n") || code.starts_with("sh\ntrailcast "), "{name}");
        assert!(doctests.contains(&format!("\"{name}\"")), "{name} isn't among the doctests");
    }
}

#[test]
fn each_shell_is_told_of_every_command_and_of_flags() {
    let folder = Folder::new();
    let words = [commands(&folder), vec!["agent-radius".into()]].concat();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let [script, _] = folder.run(&format!("completions {shell}"), 0);
        assert!(words.iter().all(|word| script.contains(word)), "{shell}");
    }
}
