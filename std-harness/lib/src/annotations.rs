//! The annotations that a user adds to a level for baking: areas, solids, volumes and off-mesh
//! links. They deserialise from the tables of a config file.

use std::collections::HashSet;

use globset::{Glob, GlobMatcher};
use serde::Deserialize;
use trailcast::{
    Aabb, Area, BakeSettings, DEFAULT_FLAGS, Grid, Limit, Link, MAX_COORDINATE, UpAxis, Vec3,
    Volume,
};

/// All of a level's annotations. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    /// Patterns for the names of solid objects, inside which nothing is walkable.
    pub solids: Vec<NamePattern>,
    /// Rules that give triangles their areas. The last rule that matches a triangle wins.
    pub areas: Vec<AreaRule>,
    /// Volumes that give the ground inside them an area or a tag.
    pub volumes: Vec<VolumeSpec>,
    /// Off-mesh links.
    pub links: Vec<LinkSpec>,
    /// Seed points. If there are any, only the polygons that are reachable from them are kept.
    pub keep_reachable: Vec<Vec3>,
    /// Whether the navmesh gets a guide for long paths.
    pub has_guide: bool,
}

impl Annotations {
    /// Whether any annotation changes the baked polygons: an area, a volume or a solid.
    pub fn affects_polygons(&self) -> bool {
        !(self.areas.is_empty() && self.volumes.is_empty() && self.solids.is_empty())
    }

    /// Fails with the number and the fault of the first volume or link that the core would refuse.
    pub fn check(&self, settings: &BakeSettings) -> Result<(), String> {
        let most = Limit::NavMeshLinks.maximum();
        if self.links.len() > most {
            return Err(format!("there are over {most} links"));
        }
        for (number, spec) in (1..).zip(&self.volumes) {
            spec.volume()
                .validate(settings.up)
                .map_err(|error| format!("volume {number}: {error}"))?;
        }
        let mut ids = HashSet::new();
        for (number, spec) in (1..).zip(&self.links) {
            let link = spec.link(number, 0.0);
            link.validate().map_err(|error| format!("link {number}: {error}"))?;
            if !ids.insert(link.id) {
                return Err(format!(
                    "link {number}: another has the id {}; without one, a link's id is its number",
                    link.id
                ));
            }
        }
        Ok(())
    }

    /// The links, with defaults filled in. The default radius reaches from a ledge to the eroded
    /// navmesh behind it.
    pub(crate) fn resolve_links(&self, grid: &Grid) -> Vec<Link> {
        let radius = grid.agent_radius() + 3.0 * grid.cell_size();
        (1..).zip(&self.links).map(|(number, spec)| spec.link(number, radius)).collect()
    }
}

/// A glob that matches the names of objects or materials.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct NamePattern(GlobMatcher);

impl NamePattern {
    /// Whether the glob matches `name`.
    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }

    pub(crate) fn glob(&self) -> &Glob {
        self.0.glob()
    }
}

impl std::fmt::Display for NamePattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.glob().fmt(out)
    }
}

impl std::str::FromStr for NamePattern {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(Glob::new(text)?.compile_matcher()))
    }
}

impl TryFrom<String> for NamePattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// An area as a config gives it: a number, or `"blocked"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct AreaValue(pub Area);

impl TryFrom<serde_json::Value> for AreaValue {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let numbered = value.as_u64().and_then(|id| Area::new(id.try_into().ok()?).ok());
        let blocked = (value.as_str() == Some("blocked")).then_some(Area::BLOCKED);
        numbered.or(blocked).map(Self).ok_or("an area is a number from 0 to 63, or \"blocked\"")
    }
}

/// A point from a config or a flag, checked to be within the core's coordinate range.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub struct CheckedPoint(pub Vec3);

impl TryFrom<Vec<f32>> for CheckedPoint {
    type Error = &'static str;

    fn try_from(numbers: Vec<f32>) -> Result<Self, Self::Error> {
        let point = <[f32; 3]>::try_from(numbers)
            .ok()
            .filter(|point| point.iter().all(|at| at.abs() <= MAX_COORDINATE));
        point
            .map(|point| Self(point.into()))
            .ok_or("a point is three numbers within 1e9, such as [1.5, 0, -2]")
    }
}

/// Gives an area to the triangles that match an object pattern, a material pattern, or both.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AreaRule {
    /// The objects to match. `None` matches every object.
    pub object: Option<NamePattern>,
    /// The materials to match. `None` matches every triangle, with a material or without.
    pub material: Option<NamePattern>,
    /// The area that matching triangles get.
    pub area: AreaValue,
}

/// A [`Volume`] that owns its outline.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "VolumeKeys")]
pub struct VolumeSpec {
    shape: VolumeShape,
    area: Option<Area>,
    tag: u32,
    is_grown: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum VolumeShape {
    Box(Aabb),
    /// The centre of the base, then the radius and the height.
    Cylinder(Vec3, [f32; 2]),
    /// The outline, then the heights of the bottom and the top.
    Prism(Vec<Vec3>, [f32; 2]),
}

/// A `[[volumes]]` table. Which keys it has decides the volume's shape.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct VolumeKeys {
    min: Option<CheckedPoint>,
    max: Option<CheckedPoint>,
    base: Option<CheckedPoint>,
    radius: Option<f32>,
    height: Option<f32>,
    outline: Option<Vec<CheckedPoint>>,
    bottom: Option<f32>,
    top: Option<f32>,
    area: Option<AreaValue>,
    #[serde(default)]
    tag: u32,
    #[serde(default)]
    grown: bool,
}

impl TryFrom<VolumeKeys> for VolumeSpec {
    type Error = &'static str;

    fn try_from(keys: VolumeKeys) -> Result<Self, Self::Error> {
        let VolumeKeys { min, max, base, radius, height, outline, bottom, top, area, tag, grown } =
            keys;
        let shape = match ((min, max), (base, radius, height), (outline, bottom, top)) {
            ((Some(min), Some(max)), (None, None, None), (None, None, None)) => {
                VolumeShape::Box(Aabb::around([min.0, max.0]))
            }
            ((None, None), (Some(base), Some(radius), Some(height)), (None, None, None)) => {
                VolumeShape::Cylinder(base.0, [radius, height])
            }
            ((None, None), (None, None, None), (Some(outline), Some(bottom), Some(top))) => {
                VolumeShape::Prism(outline.iter().map(|point| point.0).collect(), [bottom, top])
            }
            _ => {
                return Err(
                    "a volume has min and max; or base, radius and height; or outline, bottom and top",
                );
            }
        };
        Ok(Self { shape, area: area.map(|name| name.0), tag, is_grown: grown })
    }
}

impl From<Volume<'_>> for VolumeSpec {
    fn from(volume: Volume<'_>) -> Self {
        use trailcast::VolumeShape::{Box, Cylinder, Prism};
        let shape = match volume.shape() {
            Box(bounds) => VolumeShape::Box(bounds),
            Cylinder { base, radius, height } => VolumeShape::Cylinder(base, [radius, height]),
            Prism { outline, bottom, top } => VolumeShape::Prism(outline.into(), [bottom, top]),
            // A bake refuses an empty box, so no other shape is lost in silence.
            _ => VolumeShape::Box(Aabb::EMPTY),
        };
        Self { shape, area: volume.area(), tag: volume.tag(), is_grown: volume.is_grown() }
    }
}

impl VolumeSpec {
    /// A box around the volume, before any growth.
    pub(crate) fn bounds(&self, up: UpAxis) -> Aabb {
        let y_up = match &self.shape {
            VolumeShape::Box(bounds) => return *bounds,
            &VolumeShape::Cylinder(base, [radius, height]) => {
                let base = up.to_y_up(base);
                let low = base - Vec3::new(radius, 0.0, radius);
                Aabb::new(low, base + Vec3::new(radius, height, radius))
            }
            VolumeShape::Prism(outline, heights) => Aabb::around(
                outline.iter().flat_map(|&point| heights.map(|y| Vec3 { y, ..up.to_y_up(point) })),
            ),
        };
        Aabb::around([y_up.min, y_up.max].map(|corner| up.to_world(corner)))
    }

    /// A copy of this volume, whose area is blocked if its tag is in `tags`.
    #[must_use]
    pub fn with_shut_tags(&self, tags: &[u32]) -> Self {
        let area = if tags.contains(&self.tag) { Some(Area::BLOCKED) } else { self.area };
        Self { area, ..self.clone() }
    }

    /// The borrowed form that the baker takes.
    pub fn volume(&self) -> Volume<'_> {
        let volume = match self.shape {
            VolumeShape::Box(bounds) => Volume::cuboid(bounds),
            VolumeShape::Cylinder(base, [radius, height]) => Volume::cylinder(base, radius, height),
            VolumeShape::Prism(ref outline, [bottom, top]) => Volume::prism(outline, bottom, top),
        };
        let volume = self.area.map_or(volume, |area| volume.with_area(area));
        if self.is_grown { volume.grown() } else { volume }.with_tag(self.tag)
    }
}

/// A `[[links]]` table: a [`Link`] whose optional fields take defaults at bake time.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkSpec {
    id: Option<u32>,
    from: CheckedPoint,
    to: CheckedPoint,
    radius: Option<f32>,
    #[serde(default)]
    two_way: bool,
    #[serde(default)]
    area: AreaValue,
    flags: Option<u32>,
}

impl From<Link> for LinkSpec {
    fn from(Link { id, ends, radius, is_two_way, area, flags, .. }: Link) -> Self {
        let [from, to] = ends.map(CheckedPoint);
        let area = AreaValue(area);
        Self {
            id: Some(id),
            from,
            to,
            radius: Some(radius),
            two_way: is_two_way,
            area,
            flags: Some(flags),
        }
    }
}

impl LinkSpec {
    /// `number` is the link's position in the list, from 1, and is its default id.
    fn link(&self, number: u32, default_radius: f32) -> Link {
        let radius = self.radius.unwrap_or(default_radius);
        let mut link = Link::one_way(self.id.unwrap_or(number), self.from.0, self.to.0, radius);
        link.is_two_way = self.two_way;
        link.with_area(self.area.0).with_flags(self.flags.unwrap_or(DEFAULT_FLAGS))
    }
}
