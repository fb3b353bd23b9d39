//! An upright volume that gives the ground inside it an area and a tag.

use core::f32::consts::FRAC_1_SQRT_2;

use super::{config::BakeConfig, footprint::clip_to_square};
use crate::{
    error::{Result, require},
    geometry::Area,
    math::{Aabb, DIRECTIONS, IntoVec3, MAX_COORDINATE, UpAxis, Vec2, Vec3, max, min, square_root},
    tile::{Grid, LooseCell, TileRange},
};

const MAX_PRISM_POINTS: usize = 32;

/// A box, cylinder or convex prism that gives ground an area or a tag: water, a road, a doorway.
///
/// A volume marks the cells whose centres are inside it, after erosion by the agent's radius. A
/// volume that is thinner than a cell is widened to one cell, so that no door leaks, and a blocked
/// one takes every cell that it touches, so that no path enters it. Where volumes
/// overlap, the area and the tag are chosen separately, and the highest of each wins;
/// [`Area::BLOCKED`] is the highest area. A volume's area overrides a triangle's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Volume<'a> {
    pub(crate) shape: VolumeShape<'a>,
    pub(crate) area: Option<Area>,
    pub(crate) tag: u32,
    pub(crate) is_grown: bool,
}

/// The shape of a [`Volume`], as its constructor was given it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum VolumeShape<'a> {
    /// Marks nothing. It fills a free slot in a list, so that the other volumes keep their indices.
    #[doc(hidden)]
    Nothing,
    /// An axis-aligned box.
    Box(Aabb),
    /// An upright cylinder.
    Cylinder {
        /// The centre of its base.
        base: Vec3,
        /// Its radius.
        radius: f32,
        /// Its height.
        height: f32,
    },
    /// An upright convex prism.
    Prism {
        /// The points of its outline.
        outline: &'a [Vec3],
        /// The height of its bottom.
        bottom: f32,
        /// The height of its top.
        top: f32,
    },
}

impl<'a> Volume<'a> {
    pub(crate) const NOTHING: Self =
        Self { shape: VolumeShape::Nothing, area: None, tag: 0, is_grown: false };

    /// An axis-aligned box.
    pub const fn cuboid(bounds: Aabb) -> Self {
        Self { shape: VolumeShape::Box(bounds), ..Self::NOTHING }
    }

    /// An upright cylinder, from the centre of its base.
    pub fn cylinder(base: impl IntoVec3, radius: f32, height: f32) -> Self {
        Self {
            shape: VolumeShape::Cylinder { base: base.into_vec3(), radius, height },
            ..Self::NOTHING
        }
    }

    /// A convex outline of 3 to 32 points, wound either way, between two heights. The points' own
    /// heights don't matter.
    pub const fn prism(outline: &'a [Vec3], bottom: f32, top: f32) -> Self {
        Self { shape: VolumeShape::Prism { outline, bottom, top }, ..Self::NOTHING }
    }

    /// The same volume with an area. A volume without an area leaves the ground's area as it is.
    #[must_use]
    pub const fn with_area(self, area: Area) -> Self {
        Self { area: Some(area), ..self }
    }

    /// The same volume with a tag: a number of the caller's, which the polygons inside the volume
    /// carry.
    #[must_use]
    pub const fn with_tag(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// The same volume, grown to mark all ground on which the agent would touch it: outwards by the
    /// agent's radius, and downwards by the agent's height.
    #[must_use]
    pub const fn grown(self) -> Self {
        Self { is_grown: true, ..self }
    }

    /// The volume's shape.
    pub const fn shape(&self) -> VolumeShape<'a> {
        self.shape
    }

    /// The area that the volume gives, if any.
    pub const fn area(&self) -> Option<Area> {
        self.area
    }

    /// The tag that the volume gives, or 0.
    pub const fn tag(&self) -> u32 {
        self.tag
    }

    /// Whether the volume is [grown](Self::grown).
    pub const fn is_grown(&self) -> bool {
        self.is_grown
    }

    /// A prism's outline. Other shapes have none.
    pub(crate) const fn outline(&self) -> &'a [Vec3] {
        if let VolumeShape::Prism { outline, .. } = self.shape { outline } else { &[] }
    }

    /// Checks that a baker with this up axis would accept the volume.
    ///
    /// # Errors
    /// The volume isn't finite, a size is negative, or a prism's outline isn't convex with 3 to 32
    /// points.
    pub fn validate(&self, up: UpAxis) -> Result<()> {
        self.bounds(up)?;
        let VolumeShape::Prism { outline, .. } = self.shape else { return Ok(()) };
        let bounds = Aabb::around(outline.iter().copied());
        // Points that are meant to be collinear may be slightly off their line.
        let tolerance = 1e-3 * bounds.size().max_element() + 4.0 * f32::EPSILON * bounds.max_abs();
        let faces_inwards = |winding: f32| {
            edges(outline_2d(outline, up)).all(|[from, to]| {
                outline_2d(outline, up).all(|point| {
                    winding * (to - from).cross(point - from) >= -tolerance * from.distance(to)
                })
            })
        };
        require(
            faces_inwards(1.0) || faces_inwards(-1.0),
            "a prism's outline",
            "convex; cut it into several",
        )
    }

    pub(in crate::bake) fn is_blocked(&self) -> bool {
        self.area == Some(Area::BLOCKED)
    }

    /// Whether the volume is a wall to the agent. Erosion then does the growing.
    pub(in crate::bake) fn is_obstacle(&self) -> bool {
        self.is_blocked() && self.is_grown
    }

    /// How far outside the volume's outline a cell's centre may be and still be marked.
    pub(in crate::bake) fn margin(&self, config: &BakeConfig) -> f32 {
        let up = config.grid.up();
        let cell = config.grid.cell_size;
        let width = match self.shape {
            VolumeShape::Nothing => 0.0,
            VolumeShape::Box(bounds) => {
                let size = up.to_y_up(bounds.size()).abs();
                min(size.x, size.z)
            }
            VolumeShape::Cylinder { radius, .. } => 2.0 * radius,
            VolumeShape::Prism { outline, .. } => {
                let across = |[from, to]: [Vec2; 2]| {
                    let depths =
                        outline_2d(outline, up).map(|point| (to - from).cross(point - from).abs());
                    depths.fold(0.0, max) / from.distance(to)
                };
                edges(outline_2d(outline, up))
                    .map(across)
                    .fold(cell, |least, width| min(width, least))
            }
        };
        self.margin_for_width(width, config)
    }

    fn margin_for_width(&self, width: f32, config: &BakeConfig) -> f32 {
        let cell = config.grid.cell_size;
        let to_cell_edge = if config.strict_clearance { FRAC_1_SQRT_2 } else { 0.5 };
        // The thousandths of a cell keep rounding from deciding a centre that is exactly on the
        // margin.
        let growth = if self.is_grown && !self.is_blocked() {
            config.grid.agent_radius + (to_cell_edge - 1e-3) * cell
        } else {
            0.0
        };
        max(growth, 0.5 * (cell - width) + 1e-3 * cell)
    }

    /// Checks the volume's numbers, and returns a box with y up outside which nothing is marked.
    pub(in crate::bake) fn marked_bounds(&self, config: &BakeConfig) -> Result<Option<Aabb>> {
        let Some(Aabb { min, max }) = self.bounds(config.grid.up())? else { return Ok(None) };
        let margin = Vec3::new(1.0, 0.0, 1.0) * self.margin_for_width(0.0, config);
        let depth = if self.is_grown {
            (config.height_cells - 1) as f32 * config.grid.cell_height
        } else {
            0.0
        };
        Ok(Some(Aabb::new(min - Vec3 { y: depth, ..margin }, max + margin)))
    }

    /// Checks the volume's numbers, and returns the tiles that it can affect.
    pub(in crate::bake) fn tiles_reached(&self, config: &BakeConfig) -> Result<TileRange> {
        let bounds = self.marked_bounds(config)?;
        Ok(bounds.map_or(TileRange::EMPTY, |bounds| config.tiles_affected(&bounds)))
    }

    /// Where an index files the volume. One whose numbers are wrong is filed near every tile, so
    /// that baking any of them reports it.
    pub(in crate::bake) fn loose_cell(&self, grid: &Grid) -> LooseCell {
        self.bounds(grid.up()).map_or(LooseCell::EVERYWHERE, |bounds| {
            let cell_of = |bounds: Aabb| LooseCell::of(grid.tiles_under_y_up(&bounds.padded()));
            bounds.map_or(LooseCell::FIRST, cell_of)
        })
    }

    pub(in crate::bake) fn bounds(&self, up: UpAxis) -> Result<Option<Aabb>> {
        let checked_box = |low: Vec3, high: Vec3| {
            let in_range =
                [low, high].iter().all(|corner| corner.all_within(Vec3::splat(MAX_COORDINATE)));
            let bounds = Aabb::new(low, high);
            require(in_range && !bounds.is_empty(), "a volume", "finite, with no negative size")
                .map(|()| Some(bounds))
        };
        match self.shape {
            VolumeShape::Nothing => Ok(None),
            VolumeShape::Box(bounds) => {
                Ok(checked_box(bounds.min, bounds.max)?.map(|bounds| up.box_to_y_up(&bounds)))
            }
            VolumeShape::Cylinder { base, radius, height } => {
                let base = up.to_y_up(base);
                checked_box(
                    base - Vec3::new(radius, 0.0, radius),
                    base + Vec3::new(radius, height, radius),
                )
            }
            VolumeShape::Prism { outline, bottom, top } => {
                let usable = (3..=MAX_PRISM_POINTS).contains(&outline.len())
                    && outline.iter().all(|point| point.is_finite());
                require(usable, "a prism's outline", "3 to 32 finite points")?;
                let bounds = Aabb::around(outline.iter().map(|&point| up.to_y_up(point)));
                checked_box(Vec3 { y: bottom, ..bounds.min }, Vec3 { y: top, ..bounds.max })
            }
        }
    }

    /// Whether the volume marks the cell with this centre, with y up. `margin` is [`Self::margin`].
    pub(in crate::bake) fn marks_cell(
        &self,
        center: Vec3,
        margin: f32,
        config: &BakeConfig,
    ) -> bool {
        let grid = &config.grid;
        let mut is_marked = self.covers_2d(center, margin, grid.up());
        if !is_marked
            && self.is_blocked()
            && self.covers_2d(center, FRAC_1_SQRT_2 * grid.cell_size, grid.up())
        {
            // A volume that ends on a cell's side doesn't take that cell.
            let outline = self.outline_around(center, grid);
            clip_to_square(&outline, Vec2::default(), 0.5 - 1.0 / 256.0, |_| is_marked = true);
        }
        is_marked
    }

    /// The volume's outline, in cells from a point with y up. A cylinder's has sixteen sides, of
    /// which one faces the point, so it is all but exact there.
    pub(in crate::bake) fn outline_around(
        &self,
        point: Vec3,
        grid: &Grid,
    ) -> heapless::Vec<Vec2, MAX_PRISM_POINTS> {
        let up = grid.up();
        let cells_per_unit = 1.0 / grid.cell_size;
        let in_cells = |vertex: Vec3| Vec2::from_xz(up.to_y_up(vertex) - point) * cells_per_unit;
        match self.shape {
            VolumeShape::Nothing => heapless::Vec::new(),
            VolumeShape::Box(bounds) => {
                let [from, to] = [bounds.min, bounds.max].map(in_cells);
                [from, Vec2 { z: to.z, ..from }, to, Vec2 { z: from.z, ..to }].into_iter().collect()
            }
            VolumeShape::Cylinder { base, radius, .. } => {
                let center = in_cells(base);
                let distance = square_root(center.length_squared());
                let facing =
                    if distance > 1e-6 { center * (1.0 / distance) } else { DIRECTIONS[0] };
                let across = Vec2 { x: -facing.z, z: facing.x };
                // Two adjacent tangents meet at this multiple of the sum of their directions.
                let reach = radius * cells_per_unit / (1.0 + DIRECTIONS[1].x);
                let vertex = |index: usize| {
                    let Vec2 { x, z } = DIRECTIONS[index] + DIRECTIONS[(index + 1) % 16];
                    center + (facing * x + across * z) * reach
                };
                (0..16).map(vertex).collect()
            }
            VolumeShape::Prism { outline, .. } => {
                outline.iter().take(MAX_PRISM_POINTS).map(|&vertex| in_cells(vertex)).collect()
            }
        }
    }

    /// Whether a point with y up is within `margin` of the volume in 2D.
    fn covers_2d(&self, point: Vec3, margin: f32, up: UpAxis) -> bool {
        let origin = Vec2::default();
        let from_point = |other: Vec3| Vec2::from_xz(up.to_y_up(other) - point);
        match self.shape {
            VolumeShape::Nothing => false,
            VolumeShape::Box(bounds) => {
                let Aabb { min, max } = up.box_to_y_up(&bounds);
                Vec2::from_xz(point.max(min).min(max) - point).distance(origin) <= margin
            }
            VolumeShape::Cylinder { base, radius, .. } => {
                from_point(base).distance(origin) <= radius + margin
            }
            VolumeShape::Prism { outline, .. } => {
                let mut edges = edges(outline.iter().map(|&vertex| from_point(vertex)));
                let mut turns = edges.clone().map(|[from, to]| from.cross(to));
                turns.clone().all(|turn| turn >= 0.0)
                    || turns.all(|turn| turn <= 0.0)
                    || (margin > 0.0
                        && edges
                            .any(|edge| origin.closest_on_segment(edge).distance(origin) <= margin))
            }
        }
    }

    /// The units of work in one call of [`Self::marks_cell`].
    pub(in crate::bake) fn cover_test_work(&self) -> usize {
        let sides =
            if let VolumeShape::Prism { outline, .. } = self.shape { outline.len() } else { 1 };
        // A blocked volume's outline is also clipped to the cells that it may touch.
        if self.is_blocked() { sides + 4 } else { sides }
    }
}

fn outline_2d(outline: &[Vec3], up: UpAxis) -> impl Iterator<Item = Vec2> + Clone {
    outline.iter().map(move |&point| Vec2::from_xz(up.to_y_up(point)))
}

fn edges(vertices: impl Iterator<Item = Vec2> + Clone) -> impl Iterator<Item = [Vec2; 2]> + Clone {
    vertices.clone().zip(vertices.cycle().skip(1)).map(Into::into)
}

/// Something that agents walk round, at their radius: a [grown](Volume::grown) volume of
/// [`Area::BLOCKED`]. The navmesh keeps away from it just as from a wall, but an obstacle blocks
/// however low it is, and can't be stood on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Obstacle<'a>(Volume<'a>);

impl<'a> Obstacle<'a> {
    /// An axis-aligned box.
    pub const fn cuboid(bounds: Aabb) -> Self {
        Self(Volume::cuboid(bounds))
    }

    /// An upright cylinder, from the centre of its base.
    pub fn cylinder(base: impl IntoVec3, radius: f32, height: f32) -> Self {
        Self(Volume::cylinder(base, radius, height))
    }

    /// A convex outline between two heights, as in [`Volume::prism`]. Use this for a rotated box.
    pub const fn prism(outline: &'a [Vec3], bottom: f32, top: f32) -> Self {
        Self(Volume::prism(outline, bottom, top))
    }
}

impl<'a> From<Obstacle<'a>> for Volume<'a> {
    fn from(Obstacle(volume): Obstacle<'a>) -> Self {
        volume.with_area(Area::BLOCKED).grown()
    }
}
