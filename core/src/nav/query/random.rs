//! Random points, spread evenly by area on the ground plane. A seed always gives the same point.

use crate::{
    error::Result,
    math::Vec2,
    memory::{aligned, hash_u64},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        search::NodeTable,
        tiles::{Anchor, NavPoint, PolygonView},
    },
    tile::{MAX_POLYGON_VERTICES, TilePoint},
};

/// The most points that rejection sampling draws from the square round a circle, to find one in the
/// circle.
const ATTEMPTS: usize = 64;

struct Rng(u64);

impl Rng {
    fn next_u32(&mut self) -> u32 {
        self.0 = hash_u64(self.0.wrapping_add(0x632b_e59b_d9b4_e019));
        (self.0 >> 32) as u32
    }

    /// A uniform number from zero to just under one.
    fn fraction(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// One of the items, with a chance in proportion to its weight.
    fn choose<T>(&mut self, mut items: impl Iterator<Item = (T, u64)> + Clone) -> Option<T> {
        let total = items.clone().fold(0_u64, |total, (_, weight)| total.saturating_add(weight));
        let mut remaining = ((u128::from(total) * u128::from(self.next_u32())) >> 32) as u64;
        items.find_map(|(item, weight)| {
            remaining.checked_sub(weight).map(|rest| remaining = rest).map_or(Some(item), |()| None)
        })
    }

    fn point_in(&mut self, outline: &ClippedPolygon) -> Option<Vec2> {
        let [a, b, c] = self.choose(outline.triangles())?;
        let u = self.fraction();
        let v = self.fraction();
        // The far half of the parallelogram folds back onto the triangle.
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        Some(a + (b - a) * u + (c - a) * v)
    }
}

/// A polygon in the units of its tile, perhaps cut by the four sides of a square.
#[derive(Clone)]
struct ClippedPolygon(heapless::Vec<Vec2, { MAX_POLYGON_VERTICES + 4 }>);

impl ClippedPolygon {
    fn of(view: &PolygonView<'_>) -> Self {
        let mut vertices = heapless::Vec::new();
        view.stored
            .vertices()
            .iter()
            .copied()
            .map(TilePoint::to_vec2)
            .for_each(|vertex| _ = vertices.push(vertex));
        Self(vertices)
    }

    /// The part within `radius` of a centre on each axis, by Sutherland-Hodgman clipping.
    fn clipped_to_square(self, center: Vec2, radius: f32) -> Self {
        [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].into_iter().fold(
            self,
            |Self(old), [x, z]| {
                let mut new = heapless::Vec::new();
                for (&from, &to) in old.iter().zip(old.iter().cycle().skip(1)) {
                    let [before, after] =
                        [from, to].map(|end| (end - center).dot(Vec2 { x, z }) - radius);
                    let cut = ((before <= 0.0) != (after <= 0.0))
                        .then(|| from.lerp(to, before / (before - after)));
                    (before <= 0.0)
                        .then_some(from)
                        .into_iter()
                        .chain(cut)
                        .for_each(|vertex| _ = new.push(vertex));
                }
                Self(new)
            },
        )
    }

    /// The polygon as a fan of triangles, each with twice its area.
    fn triangles(&self) -> impl Iterator<Item = ([Vec2; 3], u64)> + Clone {
        let first = self.0.first().copied().unwrap_or_default();
        let edges = self.0.iter().zip(self.0.iter().skip(1)).skip(1);
        edges.map(move |(&from, &to)| ([first, from, to], (from - first).cross(to - first) as u64))
    }

    fn weight(&self) -> u64 {
        self.triangles().map(|(_, weight)| weight).sum()
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// A point of the loaded ground that the agent may stand on, if there is any. It looks at every
    /// polygon.
    pub fn random_point(&self, seed: u64) -> Option<NavPoint> {
        let views = self.tiles.order().iter().flat_map(|&slot| self.tiles.polygons_in(slot));
        let weight = |view: &PolygonView<'_>| view.stored.double_area().max(0) as u64;
        let mut rng = Rng(seed);
        let view = rng.choose(
            views
                .filter(|view| self.can_enter_polygon(view.index, view.stored))
                .map(|view| (view, weight(&view))),
        )?;
        Some(
            self.tiles.point(&Anchor::nearest_in(&view, rng.point_in(&ClippedPolygon::of(&view))?)),
        )
    }

    /// A point within `radius` of a centre on the ground plane, in a polygon that can be walked to
    /// without leaving that circle. If the circle holds next to no ground, it is the centre.
    /// The radius may be infinite, for any ground that can be walked to.
    ///
    /// # Errors
    /// As [`Self::nearest_wall`].
    pub fn random_point_near(
        &self,
        center: &NavPoint,
        radius: f32,
        seed: u64,
        scratch: &mut [u8],
    ) -> Result<NavPoint> {
        let tiles = &self.tiles;
        let anchor = tiles.anchor(center)?;
        let radius_units = tiles.checked_radius(radius)?;
        let mut nodes = NodeTable::new(aligned(scratch))?;
        self.for_each_polygon_around(&anchor, radius_units, &mut nodes, |_, _, _| true)?;
        let pieces =
            nodes.all().iter().filter_map(|node| tiles.polygon(node.polygon)).map(|view| {
                let outline = ClippedPolygon::of(&view).clipped_to_square(
                    anchor.local_2d() + tiles.tile_offset(anchor.polygon, view.index),
                    radius_units,
                );
                let weight = outline.weight();
                ((view, outline), weight)
            });
        let mut rng = Rng(seed);
        let mut draw = |_| {
            let (view, outline) = rng.choose(pieces.clone())?;
            let point = Anchor::nearest_in(&view, rng.point_in(&outline)?);
            (Vec2::from_xz(point.position).distance(Vec2::from_xz(anchor.position)) < radius)
                .then_some(point)
        };
        Ok((0..ATTEMPTS).find_map(&mut draw).map_or(*center, |point| tiles.point(&point)))
    }
}
