//! `trailcast view` in a real window, on an X server of the test's own.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;
use trailcast::draw::Color;

/// A floor of 24 by 24, which fills the window from above.
const FLOOR: &str = "v 0 0 0\nv 0 0 24\nv 24 0 24\nv 24 0 0\nf 1 2 3 4\n";
const SIDE: usize = 500;

/// Kills a child process when the test ends, even by a panic.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

struct XServer {
    display: String,
    folder: TempDir,
    _server: ChildGuard,
}

impl XServer {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-nocursor",
            "-screen",
            "0",
        ]);
        server.arg(format!("{SIDE}x{SIDE}x24")).arg("-fbdir").arg(folder.path());
        let mut server = ChildGuard(server.stdout(Stdio::piped()).spawn().expect("Xvfb"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), folder, _server: server }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.folder).env("DISPLAY", &self.display);
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    fn xdotool(&self, actions: &str) {
        assert!(self.command("xdotool", actions).status().expect("xdotool").success());
    }

    /// Reads the server's framebuffer file, which ends with the pixels in BGRA order.
    fn has_pixel(&self, Color([red, green, blue, _]): Color, [x, y]: [usize; 2]) -> bool {
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        file[file.len() - 4 * SIDE * SIDE..][4 * (y * SIDE + x)..].starts_with(&[blue, green, red])
    }
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(30));
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_click_yields_a_path_on_screen() {
    let server = XServer::new();
    fs::write(server.folder.path().join("floor.obj"), FLOOR).unwrap();
    let call = format!("view floor.obj --top-down --no-legend --size {SIDE}x{SIDE}");
    let mut viewer =
        ChildGuard(server.command(env!("CARGO_BIN_EXE_trailcast"), &call).spawn().unwrap());
    wait_until(|| server.has_pixel(Color([250, 250, 248, 255]), [2, 2]));
    assert!(!server.has_pixel(Color::PATH, [250, 200]));

    server.xdotool("mousemove 100 200 click 3 mousemove 400 200 click 1");
    wait_until(|| (130..400).all(|x| server.has_pixel(Color::PATH, [x, 200])));

    // A drag pans, and doesn't count as a click.
    server.xdotool("mousemove 250 100 mousedown 3 mousemove 250 160 mouseup 3");
    wait_until(|| {
        server.has_pixel(Color::PATH, [250, 260]) && !server.has_pixel(Color::PATH, [250, 200])
    });

    // With no window manager, the test must give the window the keyboard focus.
    server.xdotool("search --name trailcast.*complete windowfocus --sync key c");
    wait_until(|| !server.has_pixel(Color::PATH, [250, 260]));
    server.xdotool("key q");
    wait_until(|| viewer.0.try_wait().unwrap().is_some());
    assert!(viewer.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs Xvfb"]
fn a_keyboard_library_that_cannot_be_loaded_is_named() {
    let server = XServer::new();
    fs::write(server.folder.path().join("floor.obj"), FLOOR).unwrap();
    for name in ["libxkbcommon-x11.so.0", "libxkbcommon-x11.so"] {
        fs::write(server.folder.path().join(name), "").unwrap();
    }
    let mut view = server.command(env!("CARGO_BIN_EXE_trailcast"), "view floor.obj");
    let output = view.env("LD_LIBRARY_PATH", server.folder.path()).output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && error.contains("needs libxkbcommon-x11"), "{error}");
}
