//! The draw list of one image: a frame of the core's views, with a caption.

use std::path::Path;

use anyhow::Result;
use trailcast::draw::{self, Camera, Color, Evaluate, Extract, Frame, Holds, Id, Label};

use crate::{
    draw::render::{Caption, Image, Renderer, View},
    write,
};
use trailcast_std::read::has_extension;

/// The colour of a shape that queries touch and pass through.
pub(crate) const TOUCH_SHAPE_COLOR: Color = Color([120, 215, 190, 120]);

draw::frame! {
    /// The types that a draw list can hold.
    pub struct DrawListTypes<'a> {
        labels: [&'a [Label<'a>]; 2],
        others: [&'a dyn Extract; 1],
        ..views[2]
    }
    undrawn {
        captions: [Caption; 1],
    }
}

/// Everything that one image shows, in drawing order.
#[derive(Default)]
pub(crate) struct DrawList<'a>(Frame<DrawListTypes<'a>>);

impl<'a> DrawList<'a> {
    /// A list that holds only a caption.
    pub(crate) fn new(mut caption: Caption) -> Result<Self> {
        let mut list = Self::default();
        caption.colors.push((TOUCH_SHAPE_COLOR, "shape that touches"));
        list.add(caption).map(|()| list)
    }

    /// Appends an item. Its id is its index among the items of its type.
    pub(crate) fn add<T>(&mut self, value: T) -> Result<()>
    where
        DrawListTypes<'a>: Holds<T>,
    {
        Ok(self.0.push(Id::new(0, self.0.items::<T>().len() as u64), value)?)
    }

    /// Appends each of `values`, which is often an `Option`.
    pub(crate) fn add_all<T>(&mut self, values: impl IntoIterator<Item = T>) -> Result<()>
    where
        DrawListTypes<'a>: Holds<T>,
    {
        values.into_iter().try_for_each(|value| self.add(value))
    }

    /// Replaces the list with a timeline's items at the time `seconds`.
    pub(super) fn evaluate(
        &mut self,
        timeline: &impl Evaluate<DrawListTypes<'a>>,
        seconds: f32,
    ) -> Result<()> {
        Ok(self.0.evaluate(timeline, seconds)?)
    }

    /// Renders the list to a file: SVG if the extension says so, and otherwise PNG.
    pub(crate) fn save(&self, path: &Path, view: &View) -> Result<()> {
        write::file(path, &self.encode(is_svg(path), view)?)
    }

    /// Renders the list to the bytes of an SVG or a PNG file.
    pub(crate) fn encode(&self, as_svg: bool, view: &View) -> Result<Vec<u8>> {
        let mut renderer = Renderer::new()?;
        let image = self.render(&mut renderer, view)?;
        if as_svg { Ok(renderer.to_svg()?.into_bytes()) } else { image.to_png() }
    }

    /// Renders the list, with a camera that frames it.
    pub(crate) fn render<'r>(&self, renderer: &'r mut Renderer, view: &View) -> Result<&'r Image> {
        self.render_from(None, renderer, view)
    }

    /// Renders the list from `camera`, or frames it if that is `None`.
    pub(crate) fn render_from<'r>(
        &self,
        camera: Option<Camera>,
        renderer: &'r mut Renderer,
        view: &View,
    ) -> Result<&'r Image> {
        let none = Caption::default();
        let caption = self.0.items::<Caption>().first().map_or(&none, |item| &item.value);
        renderer.render(&(&self.0, camera), view, caption)
    }
}

pub(crate) fn is_svg(path: &Path) -> bool {
    has_extension(path, "svg")
}
