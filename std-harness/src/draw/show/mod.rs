//! What the command line's pictures show: a frame of the core's views, with a caption.

mod films;
mod shot;
mod stages;
mod trip;
mod walk;

pub(crate) use films::{Backdrop, bake_film, walk_film};
pub(crate) use shot::Shot;
pub(crate) use stages::{record, stage_title};
pub(crate) use trip::Trip;

use anyhow::Result;
use trailcast::{
    Aabb, PathStatus, Vec3,
    draw::{
        Camera, Color, Extract, Frame, Holds, Id, Label, Sink, Style, {self},
    },
};

use crate::{
    draw::render::{Caption, Image, Renderer, View},
    level::Level,
    navmesh::Journey,
};

/// A shape that queries pass through.
pub(crate) const SEE_THROUGH: Color = Color([120, 215, 190, 120]);

draw::frame! {
    /// The types that a picture can have.
    pub struct Shown<'a> {
        labels: [&'a [Label<'a>]; 2],
        others: [&'a dyn Extract; 1],
        ..views[2]
    }
    undrawn {
        captions: [Caption; 1],
    }
}

/// The subject of one picture.
#[derive(Default)]
pub(crate) struct Exhibit<'a>(Frame<Shown<'a>>);

impl<'a> Exhibit<'a> {
    /// Nothing but its caption.
    pub(crate) fn new(mut caption: Caption) -> Result<Self> {
        let mut exhibit = Self::default();
        caption.colors.push((SEE_THROUGH, "shape that touches"));
        exhibit.add(caption).map(|()| exhibit)
    }

    /// Adds something over all that it has. It is known by its type and by how many of those came
    /// before it.
    pub(crate) fn add<T>(&mut self, value: T) -> Result<()>
    where
        Shown<'a>: Holds<T>,
    {
        Ok(self.0.push(Id::new(0, self.0.items::<T>().len() as u64), value)?)
    }

    /// Adds each of some things, of which there may be none.
    pub(crate) fn add_all<T>(&mut self, values: impl IntoIterator<Item = T>) -> Result<()>
    where
        Shown<'a>: Holds<T>,
    {
        values.into_iter().try_for_each(|value| self.add(value))
    }

    /// Makes its picture.
    pub(crate) fn render<'r>(&self, renderer: &'r mut Renderer, view: &View) -> Result<&'r Image> {
        self.render_from(None, renderer, view)
    }

    /// The same, from a camera that isn't its own.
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

/// The box around all that something draws.
pub(crate) fn bounds_of(subject: &impl Extract) -> Result<Aabb> {
    struct Bounds(Aabb);

    impl Sink for Bounds {
        fn line(&mut self, ends: [Vec3; 2], _: Color, _: Style) {
            self.0 = self.0.union(&Aabb::around(ends));
        }
    }

    let mut bounds = Bounds(Aabb::EMPTY);
    draw::immediately(subject, &mut bounds)?;
    Ok(bounds.0)
}

/// Crops a view to a subject and a margin, unless that would leave most of the level anyway.
pub(crate) fn close_up(view: View, subject: &Aabb, margin: f32, level: &Aabb) -> View {
    let kept =
        Aabb::new((subject.min - margin).max(level.min), (subject.max + margin).min(level.max));
    let footprint = |bounds: &Aabb| {
        let size = view.up.to_y_up(bounds.size().max(Vec3::ZERO)).abs();
        size.x * size.z
    };
    let is_small = footprint(&kept) < 0.35 * footprint(level) && footprint(&kept) > 0.0;
    if is_small { view.around(subject, margin) } else { view }.near(level)
}

/// Each object's name, on the triangle that is nearest to its middle.
pub(crate) fn names(level: &Level) -> Vec<Label<'_>> {
    let labels = level.objects.iter().filter_map(|object| {
        let corners =
            |triangle: &[u32; 3]| triangle.map(|it| Vec3::from(level.vertices[it as usize]));
        let middle = Aabb::around(object.triangles.iter().flat_map(corners)).center();
        let centers = object.triangles.iter().map(corners).map(|[a, b, c]| (a + b + c) / 3.0);
        let nearest = centers
            .min_by(|left, right| left.distance(middle).total_cmp(&right.distance(middle)))?;
        Some(Label::new(nearest, &object.name))
    });
    labels.collect()
}

/// The ends that were asked for, if the path doesn't show them.
pub(crate) fn unreached_ends(journey: &Journey, [from, to]: [Vec3; 2]) -> Vec<Label<'static>> {
    let ends = [
        (from, "from", journey.points.is_empty()),
        (to, "to", journey.status != PathStatus::Complete),
    ];
    ends.into_iter().filter(|end| end.2).map(|(at, text, _)| Label::new(at, text)).collect()
}
