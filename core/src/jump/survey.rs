//! Proves a link on the level's own triangles, in one pass over those near it.
//!
//! The capsule goes straight up, across, and straight down. Each of the three sweeps fills a convex
//! shape, so a triangle blocks one range of heights for it, and two vertical casts find that range.
//! The survey gathers the ranges in any order, and then chooses the lowest way that is clear.

use core::ops::ControlFlow;

use super::{config::JumpConfig, floor_profile::FloorProfile, ladder::Ladder};
use crate::{
    bake::{Source, for_each_triangle, volumes_near},
    error::Result,
    geometry::{Area, Convex, ConvexCore, ConvexPair},
    math::{Aabb, Vec2, Vec3, max, min},
    tile::{Flight, Grid, LinkKind},
};

/// The work of placing one triangle, of one cast, and of looking at one volume.
const TRIANGLE_WORK: u32 = 4;
const CAST_WORK: u32 = 24;
const VOLUME_WORK: u32 = 4;

/// A link that has been proved.
#[derive(Clone, Copy, Debug)]
pub(super) struct ClearWay {
    /// Where the capsule's foot rests at each end, with y up.
    pub(super) ends: [Vec3; 2],
    pub(super) flight: Flight,
}

/// What stands over one end of a link. Heights are those of the capsule's foot.
#[derive(Clone, Copy, Debug)]
struct Column {
    /// The point of the navmesh.
    ground: Vec3,
    /// The height at which the capsule rests, and the lowest over that at which it is blocked.
    rest: f32,
    ceiling: f32,
    profile: FloorProfile,
}

/// Its frame has the start's point of the navmesh at the origin, y up, and the link along +x.
pub(super) struct Survey<'a> {
    config: &'a JumpConfig,
    /// The link's ends on the navmesh, in the world with y up.
    ends: [Vec3; 2],
    heading: Vec2,
    columns: [Column; 2],
    ladder: Ladder,
    /// Round all that the capsule may touch.
    bounds: Aabb,
    pub(super) work: u32,
}

impl<'a> Survey<'a> {
    /// Returns `None` if one end is straight over the other.
    pub(super) fn new(config: &'a JumpConfig, ends @ [start, end]: [Vec3; 2]) -> Option<Self> {
        let offset = Vec2::from_xz(end - start);
        let length = Some(offset.length()).filter(|&length| length > 0.0)?;
        let rise = end.y - start.y;
        let column = |ground: Vec3| Column {
            ground,
            rest: f32::NEG_INFINITY,
            ceiling: f32::INFINITY,
            profile: FloorProfile::new(config),
        };
        let higher = max(rise, 0.0);
        let top = max(config.rise_range()[1], higher + config.climb) + config.surface_error();
        let radius = config.swept_radius();
        let low = Vec3::new(
            -radius,
            min(rise, 0.0) - config.footing_range() - config.edge_margin(),
            -radius,
        );
        let high = Vec3::new(length + radius, top + config.head_center() + radius, radius);
        Some(Self {
            config,
            ends,
            heading: offset * (1.0 / length),
            columns: [Vec3::ZERO, Vec3::new(length, rise, 0.0)].map(column),
            ladder: Ladder::new(higher - config.surface_error(), top),
            bounds: Aabb::new(low, high),
            work: 0,
        })
    }

    /// Reads the source's triangles and volumes, and returns the link if it passes.
    ///
    /// A blocked volume is solid. So is a tagged one, since it may be a shut door, unless an end has
    /// one of `own_tags` and so is shut with it.
    pub(super) fn run(
        &mut self,
        source: &dyn Source,
        grid: &Grid,
        own_tags: [u32; 2],
    ) -> Result<Option<ClearWay>> {
        let up = grid.up();
        let [start, end] = self.ends;
        let near = Aabb::around([start, end]);
        let margin = 1.01 * self.config.swept_radius();
        let low = Vec3 { y: start.y + self.bounds.min.y, ..near.min - margin };
        let high = Vec3 { y: start.y + self.bounds.max.y, ..near.max + margin };
        let bounds = Aabb::around([low, high].map(|corner| up.to_world(corner))).padded();

        let pulling = for_each_triangle(source, &bounds, &mut |triangle| {
            let corners = triangle.corners.map(|corner| up.to_y_up(corner) - start);
            self.add(corners, triangle.area != Area::BLOCKED);
            if self.is_hopeless() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        self.work = self.work.saturating_add(pulling);
        if self.is_hopeless() {
            return Ok(None);
        }
        for volume in volumes_near(source, &bounds) {
            self.work = self.work.saturating_add(VOLUME_WORK);
            let is_door = volume.tag() != 0 && !own_tags.contains(&volume.tag());
            if is_door || volume.area() == Some(Area::BLOCKED) {
                let near = up.box_to_y_up(&bounds);
                volume
                    .for_each_face_near(&near, (start, grid), &mut |face| self.add(face, false))?;
            }
        }
        Ok(self.choose_way())
    }

    /// Whether nothing but a ceiling over the lower end is known to be in the way, as when that end is
    /// still under the ledge.
    pub(super) fn is_lower_end_covered(&self) -> bool {
        let lowest_way = self.ladder.free_heights_over(self.higher_end().rest).next();
        let [start, end] = &self.columns;
        let lower = if end.ground.y < 0.0 { end } else { start };
        !self.is_hopeless()
            && lowest_way.is_some_and(|way| lower.ceiling <= way && way < self.higher_end().ceiling)
    }

    fn higher_end(&self) -> &Column {
        let [start, end] = &self.columns;
        if end.ground.y < 0.0 { start } else { end }
    }

    fn is_hopeless(&self) -> bool {
        self.ladder.is_blocked() || self.higher_end().ceiling < self.ladder.bottom
    }

    /// Adds a triangle whose corners are relative to the start, with y up.
    fn add(&mut self, corners: [Vec3; 3], may_be_floor: bool) {
        self.work = self.work.saturating_add(TRIANGLE_WORK);
        let Vec2 { x: cosine, z: sine } = self.heading;
        let corners = corners
            .map(|Vec3 { x, y, z }| Vec3::new(x * cosine + z * sine, y, z * cosine - x * sine));
        let bounds = Aabb::around(corners);
        if !bounds.overlaps(&self.bounds) {
            return;
        }
        let config = self.config;
        let mut obstacle = Obstruction { config, corners, bounds, casts: 0 };
        let length = self.columns[1].ground.x;
        if self.ladder.has_room_in(obstacle.loose_range())
            && let Some(highest) = obstacle.highest([0.0, length])
        {
            // Whatever blocks the foot at one height blocks it for a body's length below that.
            let reaches_bottom =
                highest - config.head_center() - config.radius <= self.ladder.bottom;
            let lowest =
                if reaches_bottom { f32::NEG_INFINITY } else { obstacle.lowest([0.0, length]) };
            self.ladder.block([lowest, highest]);
        }
        for column in &mut self.columns {
            column.add(&mut obstacle);
        }
        self.work = self.work.saturating_add(CAST_WORK * obstacle.casts);

        // Most links are so short that the gap is within the limit wherever the floors end.
        if length - 2.0 * self.columns[0].profile.least_extent(config) > config.max_gap()
            && let Some(cut) = cut_by_plane(corners)
        {
            let [a, b, c] = corners;
            let normal = (b - a).cross(c - a).normalized().unwrap_or_default();
            let is_floor =
                may_be_floor && normal.y > 0.0 && normal.y * normal.y > config.slope_cosine_squared;
            for (column, inwards) in self.columns.iter_mut().zip([1.0, -1.0]) {
                let from_end = |point: Vec3| Vec2 {
                    x: (point.x - column.ground.x) * inwards,
                    z: point.y - column.ground.y,
                };
                column.profile.add(cut.map(from_end), is_floor);
            }
        }
    }

    fn choose_way(&self) -> Option<ClearWay> {
        let config = self.config;
        let [start, end] = &self.columns;
        let has_footing = |it: &Column| it.rest >= it.ground.y - config.footing_range();
        let rise = end.rest - start.rest;
        let [least_rise, most_rise] = config.rise_range();
        let [near, far] = [start, end].map(|column| column.profile.extent(config));
        let gap = end.ground.x - near.0 - far.0;
        let (_, lower_floor_meets_wall) = if rise < 0.0 { far } else { near };
        let max_gap =
            if lower_floor_meets_wall { config.max_solid_gap() } else { config.max_gap() };
        let kind = if rise < -config.climb { LinkKind::Drop } else { LinkKind::Jump };
        let may_jump = config.max_length > 0.0 || config.max_height > 0.0;
        let is_within_limits = self.columns.iter().all(has_footing)
            && (least_rise..=most_rise).contains(&rise)
            && gap <= max_gap
            && (kind == LinkKind::Drop || may_jump);
        is_within_limits.then_some(())?;

        // A kerb is stepped over even where the agent can't jump.
        let higher = max(start.rest, end.rest);
        let limit = max(start.rest + most_rise, higher + config.climb);
        let limit = min(limit, min(start.ceiling, end.ceiling));
        let lowest_over = |least_lift: f32| {
            let heights = self.ladder.free_heights_over(higher + least_lift);
            heights
                .map(|height| Flight::new(kind, height - higher))
                .take_while(|flight| higher + flight.lift() < limit)
                .find(|flight| self.ladder.has_room_in([higher + flight.lift(); 2]))
        };
        // A mover that only skims the floor counts as on it, and would follow it over the edge.
        let flight = lowest_over(0.1 * config.radius).or_else(|| lowest_over(0.0))?;
        let [from, to] = self.ends;
        let ends = [Vec3 { y: from.y + start.rest, ..from }, Vec3 { y: from.y + end.rest, ..to }];
        Some(ClearWay { ends, flight })
    }
}

impl Column {
    fn add(&mut self, obstacle: &mut Obstruction<'_>) {
        let [low, high] = obstacle.loose_range();
        let here = [self.ground.x; 2];
        let highest_rest = self.ground.y + obstacle.config.footing_range();
        if high > self.rest
            && (low < self.ceiling || low <= highest_rest)
            && let Some(highest) = obstacle.highest(here)
        {
            if highest <= highest_rest {
                self.rest = max(self.rest, highest);
            } else {
                self.ceiling = min(self.ceiling, obstacle.lowest(here));
            }
        }
    }
}

/// A triangle in a survey's frame. Its methods give the heights of the capsule's foot at which the
/// capsule touches it, somewhere on a level `stretch` of the x axis.
struct Obstruction<'a> {
    config: &'a JumpConfig,
    corners: [Vec3; 3],
    bounds: Aabb,
    casts: u32,
}

impl Obstruction<'_> {
    /// Bounds on [`Self::lowest`] and [`Self::highest`]. Those keep within them to the last bit, so
    /// skipping a triangle by these can't make the result depend on the order.
    fn loose_range(&self) -> [f32; 2] {
        let config = self.config;
        let reach = config.swept_radius();
        [
            self.bounds.min.y - reach - config.head_center(),
            self.bounds.max.y + reach - config.radius,
        ]
    }

    /// Returns `None` if the capsule passes it by at any height.
    fn highest(&mut self, stretch: [f32; 2]) -> Option<f32> {
        let center = self.cast(stretch, self.bounds.max.y, -1.0)?;
        Some(min(center - self.config.radius, self.loose_range()[1]))
    }

    fn lowest(&mut self, stretch: [f32; 2]) -> f32 {
        let [least, _] = self.loose_range();
        let center = self.cast(stretch, self.bounds.min.y, 1.0);
        center.map_or(least, |center| max(center - self.config.head_center(), least))
    }

    /// Casts a sphere's whole track along the stretch up or down, from just beyond `extreme`. Returns
    /// the height of its centre at the contact.
    fn cast(&mut self, [from, to]: [f32; 2], extreme: f32, direction: f32) -> Option<f32> {
        let radius = self.config.swept_radius();
        (self.bounds.min.x <= to + radius && self.bounds.max.x >= from - radius).then_some(())?;
        match self.footprint([from, to]) {
            Footprint::Clear => return None,
            Footprint::Under if self.bounds.min.y == self.bounds.max.y => {
                return Some(extreme - direction * radius);
            }
            _ => self.casts += 1,
        }
        let half = 0.5 * (to - from);
        let track = Convex {
            center: Vec3::new(from + half, extreme - direction * 1.5 * radius, 0.0),
            core: if half > 0.0 {
                ConvexCore::Segment(Vec3::new(half, 0.0, 0.0))
            } else {
                ConvexCore::Point
            },
            radius,
        };
        let triangle = Convex::triangle_from(self.bounds.center(), self.corners);
        let pair = ConvexPair::new(&track, &triangle);
        let contact = pair.cast(Vec3::new(0.0, direction, 0.0), f32::INFINITY)?;
        Some(track.center.y + direction * contact.distance)
    }

    /// How a stretch lies to the triangle's edges in 2D, which spares most casts.
    fn footprint(&self, stretch: [f32; 2]) -> Footprint {
        let radius = 1.01 * self.config.swept_radius();
        let [a, b, c] = self.corners.map(Vec2::from_xz);
        let double_area = (b - a).cross(c - a);
        let mut is_inside = [true; 2];
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let along = to - from;
            let sides = stretch.map(|x| along.cross(Vec2 { x, z: 0.0 } - from));
            // Along the edge's normal, the triangle spans from zero to its double area.
            let gap = max(
                min(sides[0], sides[1]) - max(double_area, 0.0),
                min(double_area, 0.0) - max(sides[0], sides[1]),
            );
            if gap > 0.0 && gap * gap > radius * radius * along.length_squared() {
                return Footprint::Clear;
            }
            is_inside = [
                is_inside[0] & (sides[0] * double_area > 0.0),
                is_inside[1] & (sides[1] * double_area > 0.0),
            ];
        }
        if is_inside.contains(&true) { Footprint::Under } else { Footprint::Unknown }
    }
}

enum Footprint {
    /// The capsule passes the triangle by at any height.
    Clear,
    /// An end of the stretch is straight over or under it.
    Under,
    Unknown,
}

/// The segment in which a triangle crosses the plane z = 0, if it does.
fn cut_by_plane([a, b, c]: [Vec3; 3]) -> Option<[Vec3; 2]> {
    let crosses = |[from, to]: &[Vec3; 2]| (from.z > 0.0) != (to.z > 0.0);
    let crossing = |[from, to]: [Vec3; 2]| from.lerp(to, from.z / (from.z - to.z));
    let mut crossings = [[a, b], [b, c], [c, a]].into_iter().filter(crosses).map(crossing);
    Some([crossings.next()?, crossings.next()?])
}
