//! A ray, a sweep or an overlap: its path, the tree nodes that it visited, and its hits.

use super::{
    AnyScene,
    scene::solid,
    tessellation::{BOX_EDGES, box_vertices},
};
use crate::{
    draw::{Color, Extract, Extractor, PrimitiveWriter, Style},
    geometry::{Convex, Ray},
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Cast, ErasedFilter, Filter, Hit, HitBuffer, Query, Scene, Trace},
};

/// A query and its answer.
#[derive(Clone, Copy)]
#[must_use]
pub struct QueryView<'a> {
    cast: Cast<'a>,
    block: Option<&'a Hit>,
    touches: &'a [Hit],
    max_length: f32,
    trace: Option<(&'a dyn AnyScene, Query<ErasedFilter<'a>>)>,
    has_nodes: bool,
}

impl<'a> QueryView<'a> {
    /// Draws the cast up to its blocking hit, its touches, and the blocking hit's normal.
    pub fn new<Slots>(cast: impl Into<Cast<'a>>, hits: &'a HitBuffer<Slots>) -> Self
    where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        let cast = cast.into();
        let block = hits.block();
        let touches = hits.touches();
        Self { cast, block, touches, max_length: 100.0, trace: None, has_nodes: true }
    }

    /// Limits the drawn length of a cast that nothing blocks. The default is 100.
    pub const fn with_max_length(self, distance: f32) -> Self {
        Self { max_length: distance, ..self }
    }

    /// Also draws the nodes that the query visited, and the touches that it found but didn't keep.
    /// Drawing repeats the query to find them.
    pub fn traced(
        self,
        scene: &'a Scene<impl Storage, impl Storage>,
        query: &'a Query<impl Filter>,
    ) -> Self {
        Self { trace: Some((scene, query.erased())), ..self }
    }

    /// Sets whether a [traced](Self::traced) view draws the visited nodes. By default it does.
    pub const fn with_nodes(self, on: bool) -> Self {
        Self { has_nodes: on, ..self }
    }

    fn replay(&self, observer: impl FnMut(Trace)) {
        if let Some((scene, query)) = &self.trace {
            scene.get().trace(self.cast, query, observer);
        }
    }

    fn write_nodes(&self, writer: &mut PrimitiveWriter<'_, 2>) {
        self.replay(|step| {
            if let Trace::Node { bounds, transform } = step {
                let vertices = box_vertices(&bounds).map(|vertex| transform.apply(vertex));
                writer.add_indexed(&vertices, &BOX_EDGES, Color::VISITED);
            }
        });
    }

    fn for_each_purged(&self, mut each: impl FnMut(&Hit)) {
        self.replay(|step| match step {
            Trace::Touch(hit) if !self.touches.contains(&hit) => each(&hit),
            _ => {}
        });
    }

    fn length(&self, ray: &Ray) -> f32 {
        let to_last_touch = self.touches.last().map_or(0.0, |touch| touch.distance);
        self.block.map_or(min(max(self.max_length, to_last_touch), ray.max_distance()), |block| {
            block.distance
        })
    }

    /// Draws the cast's line, and a faint continuation past the blocking hit to any purged touches.
    fn write_ray(&self, writer: &mut PrimitiveWriter<'_, 2>, ray: &Ray) {
        let length = self.length(ray);
        let mut farthest = 0.0;
        writer.add([ray.at(min(ray.min_distance(), length)), ray.at(length)], Color::RAY);
        self.for_each_purged(|hit| farthest = max(hit.distance, farthest));
        if farthest > length {
            writer.add([ray.at(length), ray.at(farthest)], Color::PURGED.with_opacity(110));
        }
    }
}

impl Extract for QueryView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let (ray, body) = match self.cast {
            Cast::Ray(ray) => (Some(ray), None),
            Cast::Sweep(sweep) => (Some(sweep.path()), Some(sweep.solid())),
            Cast::Overlap(solid) => (None, Some(solid)),
        };
        let travel = ray.map(|ray| ray.direction() * self.length(ray));
        let [line, point] = [2.5, 11.0].map(|width| Style::new(width).showing_through());
        out.lines(Style::THIN.showing_through(), |writer| {
            if self.has_nodes {
                self.write_nodes(writer);
            }
        });
        let offsets = [Some(Vec3::ZERO), travel].into_iter().flatten();
        let bodies = offsets
            .filter_map(|offset| body.map(|body| Convex { center: body.center + offset, ..*body }));
        out.group((0..).zip(bodies), |out, body| solid(out, &body, Color::RAY.with_opacity(130)));
        out.lines(line, |writer| {
            if let Some(ray) = ray {
                self.write_ray(writer, ray);
            }
            let size = body.map_or(0.0, |body| body.bounds().size().max_element());
            let length = max(0.08 * travel.map_or(0.0, Vec3::length), 0.6 * size);
            let normal = |hit: &Hit| [hit.position, hit.position + hit.normal * length];
            if let Some(block) = self.block {
                writer.add(normal(block), Color::BLOCK);
            }
            for touch in self.touches.iter().filter(|touch| touch.depth > 0.0) {
                writer.add(normal(touch), Color::TOUCH);
            }
        });
        out.points(point, |writer| {
            if let Some(ray) = ray {
                writer.add([ray.origin()], Color::START);
            }
            self.for_each_purged(|hit| writer.add([hit.position], Color::PURGED));
            self.touches.iter().for_each(|touch| writer.add([touch.position], Color::TOUCH));
            if let Some(block) = self.block {
                writer.add([block.position], Color::BLOCK);
            }
        });
    }
}
