//! Measures what is drawn, and crops a view to it.

use anyhow::Result;
use trailcast::{
    Aabb, Vec3,
    draw::{self, Color, Extract, Sink, Style},
};

use crate::draw::render::View;

/// The bounding box of everything that `subject` draws.
pub(crate) fn bounds_of(subject: &impl Extract) -> Result<Aabb> {
    struct BoundsSink(Aabb);

    impl Sink for BoundsSink {
        fn line(&mut self, ends: [Vec3; 2], _: Color, _: Style) {
            self.0 = self.0.union(&Aabb::around(ends));
        }
    }

    let mut bounds = BoundsSink(Aabb::EMPTY);
    draw::immediately(subject, &mut bounds)?;
    Ok(bounds.0)
}

/// Crops a view to a subject and a margin, unless that would keep over a third of the level.
pub(crate) fn crop_to_subject(view: View, subject: &Aabb, margin: f32, level: &Aabb) -> View {
    let kept =
        Aabb::new((subject.min - margin).max(level.min), (subject.max + margin).min(level.max));
    let footprint = |bounds: &Aabb| {
        let size = view.up.to_y_up(bounds.size().max(Vec3::ZERO)).abs();
        size.x * size.z
    };
    let is_small = footprint(&kept) < 0.35 * footprint(level) && footprint(&kept) > 0.0;
    if is_small { view.around(subject, margin) } else { view }.near(level)
}
