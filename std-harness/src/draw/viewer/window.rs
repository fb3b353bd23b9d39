//! The viewer's window: events in, pixels out.

use std::{
    num::NonZeroU32,
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use softbuffer::Surface;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    keyboard::{Key, NamedKey},
    window::{Window, WindowId},
};

use super::{Input, Viewer};

/// A press that moves no farther than this, in pixels, is a click.
const SLIP: f32 = 4.0;

/// Tiles are rebaked this far apart, so that the eye can follow.
const REBAKE_PACE: Duration = Duration::from_millis(120);

/// Shows a viewer until its window is closed.
pub(crate) fn open(viewer: Viewer<'_>) -> Result<()> {
    let events = EventLoop::new().context("there is no display that a window can be opened on")?;
    let mut app = App {
        viewer,
        surface: None,
        pointer: [0.0; 2],
        press: None,
        is_shifted: false,
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

struct App<'a> {
    viewer: Viewer<'a>,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
    pointer: [f32; 2],
    /// The button that is down, and how far the pointer has gone since.
    press: Option<(MouseButton, f32)>,
    is_shifted: bool,
    outcome: Result<()>,
}

impl ApplicationHandler for App<'_> {
    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            self.ask_for_picture();
        }
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.create(events);
        self.end_if_failed(outcome, events);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => {
                let outcome = self.present();
                let next = Instant::now() + REBAKE_PACE;
                self.end_if_failed(outcome, events);
                events.set_control_flow(if self.viewer.is_busy() {
                    ControlFlow::WaitUntil(next)
                } else {
                    ControlFlow::Wait
                });
            }
            event => match self.translate(&event) {
                Some(Input::Key('q' | 'Q')) => events.exit(),
                Some(input) => {
                    self.viewer.handle(input);
                    self.ask_for_picture();
                }
                None => {}
            },
        }
    }
}

impl App<'_> {
    fn create(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = PhysicalSize::<u32>::from(self.viewer.size());
        let window = Rc::new(events.create_window(
            Window::default_attributes().with_title("trailcast").with_inner_size(size),
        )?);
        let context = softbuffer::Context::new(window.clone()).map_err(sendable)?;
        self.viewer.handle(Input::Resize(window.inner_size().into()));
        self.surface = Some(Surface::new(&context, window).map_err(sendable)?);
        Ok(())
    }

    fn end_if_failed(&mut self, outcome: Result<()>, events: &ActiveEventLoop) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }

    fn ask_for_picture(&self) {
        self.surface.iter().for_each(|surface| surface.window().request_redraw());
    }

    fn present(&mut self) -> Result<()> {
        let Some(surface) = &mut self.surface else { return Ok(()) };
        let image = self.viewer.draw()?;
        let [width, height] =
            image.size.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        surface.resize(width, height).map_err(sendable)?;
        let mut buffer = surface.buffer_mut().map_err(sendable)?;
        buffer.copy_from_slice(&image.pixels);
        buffer.present().map_err(sendable)?;
        let title = format!("trailcast | {}", self.viewer.status());
        surface.window().set_title(&title.replace(char::is_control, "?"));
        Ok(())
    }

    fn translate(&mut self, event: &WindowEvent) -> Option<Input> {
        match *event {
            WindowEvent::CloseRequested => Some(Input::Key('q')),
            WindowEvent::Resized(size) => Some(Input::Resize(size.into())),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.is_shifted = modifiers.state().shift_key();
                None
            }
            WindowEvent::CursorMoved { position, .. } => self.drag(position.into()),
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.press = Some((button, 0.0));
                None
            }
            WindowEvent::MouseInput { .. } => {
                match self.press.take().filter(|&(_, gone)| gone <= SLIP)? {
                    (MouseButton::Left, _) if !self.is_shifted => Some(Input::Click(self.pointer)),
                    _ => Some(Input::OtherClick(self.pointer)),
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                Some(Input::Zoom(notches, self.pointer))
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(moved), .. } => {
                Some(Input::Zoom(moved.y as f32 / 40.0, self.pointer))
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { state: ElementState::Pressed, ref logical_key, .. },
                is_synthetic: false,
                ..
            } => key(logical_key),
            _ => None,
        }
    }

    fn drag(&mut self, to @ [x, y]: [f32; 2]) -> Option<Input> {
        let [from_x, from_y] = std::mem::replace(&mut self.pointer, to);
        let moved = [x - from_x, y - from_y];
        let (button, gone) = self.press.as_mut()?;
        *gone += moved[0].hypot(moved[1]);
        let is_orbit = *button == MouseButton::Left && !self.is_shifted;
        (*gone > SLIP).then_some(if is_orbit { Input::Orbit(moved) } else { Input::Pan(moved) })
    }
}

fn key(key: &Key) -> Option<Input> {
    Some(match key {
        Key::Named(NamedKey::Escape) => Input::Key('q'),
        Key::Named(NamedKey::ArrowLeft) => Input::Orbit([30.0, 0.0]),
        Key::Named(NamedKey::ArrowRight) => Input::Orbit([-30.0, 0.0]),
        Key::Named(NamedKey::ArrowUp) => Input::Orbit([0.0, 20.0]),
        Key::Named(NamedKey::ArrowDown) => Input::Orbit([0.0, -20.0]),
        key => Input::Key(key.to_text()?.chars().next()?),
    })
}

/// Its errors can't cross threads, as anyhow's must.
fn sendable(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("can't draw to the window: {error}")
}
