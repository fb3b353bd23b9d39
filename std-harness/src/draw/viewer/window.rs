//! The viewer's window: events in, pixels out.

use std::{
    env,
    num::NonZeroU32,
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use softbuffer::Surface;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    keyboard::{Key, NamedKey},
    window::{Window, WindowId},
};

use super::{Viewer, ViewerInput};

/// A press is a click, not a drag, if the pointer travels no farther than this.
const CLICK_TOLERANCE_PIXELS: f32 = 4.0;

/// The pause between rebaked tiles, so that the user can watch each one change.
const REBAKE_INTERVAL: Duration = Duration::from_millis(120);

/// Shows a viewer until its window is closed.
pub(crate) fn open(viewer: Viewer<'_>) -> Result<()> {
    check_keyboard_libraries()?;
    let events = EventLoop::new().context("there is no display that a window can be opened on")?;
    let mut app = WindowApp {
        viewer,
        surface: None,
        pointer: [0.0; 2],
        press: None,
        is_shift_down: false,
        result: Ok(()),
    };
    events.run_app(&mut app)?;
    app.result
}

/// On X11 and Wayland, winit panics if it can't load these.
fn check_keyboard_libraries() -> Result<()> {
    if cfg!(all(unix, not(target_os = "macos"))) {
        let is_wayland = ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .into_iter()
            .any(|name| env::var_os(name).is_some_and(|it| !it.is_empty()));
        ensure!(
            xkbcommon_dl::xkbcommon_option().is_some(),
            "a window needs libxkbcommon; install it"
        );
        ensure!(
            is_wayland || xkbcommon_dl::x11::xkbcommon_x11_option().is_some(),
            "a window on X11 needs libxkbcommon-x11; install it"
        );
    }
    Ok(())
}

struct WindowApp<'a> {
    viewer: Viewer<'a>,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
    pointer: [f32; 2],
    /// The button that is down, and how far the pointer has travelled since it was pressed.
    press: Option<(MouseButton, f32)>,
    is_shift_down: bool,
    result: Result<()>,
}

impl ApplicationHandler for WindowApp<'_> {
    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            self.request_redraw();
        }
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        let result = self.create(events);
        self.exit_on_error(result, events);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => {
                let result = self.present();
                let next = Instant::now() + REBAKE_INTERVAL;
                self.exit_on_error(result, events);
                events.set_control_flow(if self.viewer.is_busy() {
                    ControlFlow::WaitUntil(next)
                } else {
                    ControlFlow::Wait
                });
            }
            event => match self.translate(&event) {
                Some(ViewerInput::Key('q' | 'Q')) => events.exit(),
                Some(input) => {
                    self.viewer.handle(input);
                    self.request_redraw();
                }
                None => {}
            },
        }
    }
}

impl WindowApp<'_> {
    fn create(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = PhysicalSize::<u32>::from(self.viewer.size());
        let window = Rc::new(events.create_window(
            Window::default_attributes().with_title("trailcast").with_inner_size(size),
        )?);
        let context = softbuffer::Context::new(window.clone()).map_err(to_anyhow)?;
        self.viewer.handle(ViewerInput::Resize(window.inner_size().into()));
        self.surface = Some(Surface::new(&context, window).map_err(to_anyhow)?);
        Ok(())
    }

    fn exit_on_error(&mut self, result: Result<()>, events: &ActiveEventLoop) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }

    fn request_redraw(&self) {
        self.surface.iter().for_each(|surface| surface.window().request_redraw());
    }

    fn present(&mut self) -> Result<()> {
        let Some(surface) = &mut self.surface else { return Ok(()) };
        let image = self.viewer.draw()?;
        let [width, height] =
            image.size.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        surface.resize(width, height).map_err(to_anyhow)?;
        let mut buffer = surface.buffer_mut().map_err(to_anyhow)?;
        buffer.copy_from_slice(&image.pixels);
        buffer.present().map_err(to_anyhow)?;
        let title = format!("trailcast | {}", self.viewer.status());
        surface.window().set_title(&title.replace(char::is_control, "?"));
        Ok(())
    }

    fn translate(&mut self, event: &WindowEvent) -> Option<ViewerInput> {
        match *event {
            WindowEvent::CloseRequested => Some(ViewerInput::Key('q')),
            WindowEvent::Resized(size) => Some(ViewerInput::Resize(size.into())),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.is_shift_down = modifiers.state().shift_key();
                None
            }
            WindowEvent::CursorMoved { position, .. } => self.drag(position.into()),
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.press = Some((button, 0.0));
                None
            }
            WindowEvent::MouseInput { .. } => {
                match self.press.take().filter(|&(_, travel)| travel <= CLICK_TOLERANCE_PIXELS)? {
                    (MouseButton::Left, _) if !self.is_shift_down => {
                        Some(ViewerInput::Click(self.pointer))
                    }
                    _ => Some(ViewerInput::SecondaryClick(self.pointer)),
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                Some(ViewerInput::Zoom(notches, self.pointer))
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(moved), .. } => {
                Some(ViewerInput::Zoom(moved.y as f32 / 40.0, self.pointer))
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { state: ElementState::Pressed, ref logical_key, .. },
                is_synthetic: false,
                ..
            } => key(logical_key),
            _ => None,
        }
    }

    fn drag(&mut self, to @ [x, y]: [f32; 2]) -> Option<ViewerInput> {
        let [from_x, from_y] = std::mem::replace(&mut self.pointer, to);
        let moved = [x - from_x, y - from_y];
        let (button, travel) = self.press.as_mut()?;
        *travel += moved[0].hypot(moved[1]);
        let is_orbit = *button == MouseButton::Left && !self.is_shift_down;
        (*travel > CLICK_TOLERANCE_PIXELS).then_some(if is_orbit {
            ViewerInput::Orbit(moved)
        } else {
            ViewerInput::Pan(moved)
        })
    }
}

fn key(key: &Key) -> Option<ViewerInput> {
    Some(match key {
        Key::Named(NamedKey::Escape) => ViewerInput::Key('q'),
        Key::Named(NamedKey::ArrowLeft) => ViewerInput::Orbit([30.0, 0.0]),
        Key::Named(NamedKey::ArrowRight) => ViewerInput::Orbit([-30.0, 0.0]),
        Key::Named(NamedKey::ArrowUp) => ViewerInput::Orbit([0.0, 20.0]),
        Key::Named(NamedKey::ArrowDown) => ViewerInput::Orbit([0.0, -20.0]),
        key => ViewerInput::Key(key.to_text()?.chars().next()?),
    })
}

/// Converts by message, since softbuffer's errors aren't `Send` and anyhow's must be.
fn to_anyhow(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("can't draw to the window: {error}")
}
