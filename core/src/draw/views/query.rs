//! A ray, a sweep or an overlap: where it went, what it looked at, and what it hit.

use super::{
    AnyScene,
    figures::{BOX_EDGES, box_corners},
    scene::solid,
};
use crate::{
    draw::{Color, Extract, Extractor, Pen, Style},
    geometry::{Convex, Ray},
    math::{Vec3, max, min},
    memory::Storage,
    scene::{AnyFilter, Cast, Filter, Hit, HitBuffer, Query, Scene, Trace},
};

/// A query and its answer.
#[derive(Clone, Copy)]
#[must_use]
pub struct QueryView<'a> {
    cast: Cast<'a>,
    block: Option<&'a Hit>,
    touches: &'a [Hit],
    reach: f32,
    trace: Option<(&'a dyn AnyScene, Query<AnyFilter<'a>>)>,
    has_nodes: bool,
}

impl<'a> QueryView<'a> {
    /// Its way as far as its block, its touches, and its block with the normal.
    pub fn new<Slots>(cast: impl Into<Cast<'a>>, hits: &'a HitBuffer<Slots>) -> Self
    where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        let cast = cast.into();
        let block = hits.block();
        let touches = hits.touches();
        Self { cast, block, touches, reach: 100.0, trace: None, has_nodes: true }
    }

    /// How far to draw one that nothing blocks, if its range is longer. By default that is 100.
    pub const fn reaching(self, distance: f32) -> Self {
        Self { reach: distance, ..self }
    }

    /// Also the nodes that it visited, and the touches that it found but didn't keep. Drawing makes
    /// the query again for those.
    pub fn traced(
        self,
        scene: &'a Scene<impl Storage, impl Storage>,
        query: &'a Query<impl Filter>,
    ) -> Self {
        Self { trace: Some((scene, query.erased())), ..self }
    }

    /// With the nodes of that trace, as it is by default, or without.
    pub const fn with_nodes(self, on: bool) -> Self {
        Self { has_nodes: on, ..self }
    }

    fn replay(&self, observer: impl FnMut(Trace)) {
        if let Some((scene, query)) = &self.trace {
            scene.get().trace(self.cast, query, observer);
        }
    }

    fn nodes(&self, pen: &mut Pen<'_, 2>) {
        self.replay(|step| {
            if let Trace::Node { bounds, transform } = step {
                let corners = box_corners(&bounds).map(|corner| transform.apply(corner));
                pen.add_indexed(&corners, &BOX_EDGES, Color::VISITED);
            }
        });
    }

    fn each_purged(&self, mut each: impl FnMut(&Hit)) {
        self.replay(|step| match step {
            Trace::Touch(hit) if !self.touches.contains(&hit) => each(&hit),
            _ => {}
        });
    }

    fn length(&self, way: &Ray) -> f32 {
        let to_last_touch = self.touches.last().map_or(0.0, |touch| touch.distance);
        self.block
            .map_or(min(max(self.reach, to_last_touch), way.max_distance()), |block| block.distance)
    }

    /// A faint line goes on past the block, to the touches that were purged there.
    fn way(&self, pen: &mut Pen<'_, 2>, way: &Ray) {
        let length = self.length(way);
        let mut farthest = 0.0;
        pen.add([way.origin(), way.at(length)], Color::RAY);
        self.each_purged(|hit| farthest = max(hit.distance, farthest));
        if farthest > length {
            pen.add([way.at(length), way.at(farthest)], Color::PURGED.with_opacity(110));
        }
    }
}

impl Extract for QueryView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let (way, body) = match self.cast {
            Cast::Ray(ray) => (Some(ray), None),
            Cast::Sweep(sweep) => (Some(sweep.path()), Some(sweep.solid())),
            Cast::Overlap(solid) => (None, Some(solid)),
        };
        let travel = way.map(|way| way.direction() * self.length(way));
        let [line, dot] = [2.5, 11.0].map(|width| Style::new(width).showing_through());
        out.lines(Style::THIN.showing_through(), |pen| {
            if self.has_nodes {
                self.nodes(pen);
            }
        });
        let places = [Some(Vec3::ZERO), travel].into_iter().flatten();
        let bodies = places
            .filter_map(|offset| body.map(|body| Convex { center: body.center + offset, ..*body }));
        out.group((0..).zip(bodies), |out, body| solid(out, &body, Color::RAY.with_opacity(130)));
        out.lines(line, |pen| {
            if let Some(way) = way {
                self.way(pen, way);
            }
            let size = body.map_or(0.0, |body| body.bounds().size().max_element());
            let length = max(0.08 * travel.map_or(0.0, Vec3::length), 0.6 * size);
            let normal = |hit: &Hit| [hit.position, hit.position + hit.normal * length];
            if let Some(block) = self.block {
                pen.add(normal(block), Color::BLOCK);
            }
            for touch in self.touches.iter().filter(|touch| touch.depth > 0.0) {
                pen.add(normal(touch), Color::TOUCH);
            }
        });
        out.points(dot, |pen| {
            if let Some(way) = way {
                pen.add([way.origin()], Color::START);
            }
            self.each_purged(|hit| pen.add([hit.position], Color::PURGED));
            self.touches.iter().for_each(|touch| pen.add([touch.position], Color::TOUCH));
            if let Some(block) = self.block {
                pen.add([block.position], Color::BLOCK);
            }
        });
    }
}
