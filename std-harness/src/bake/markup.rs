//! What a user adds to a level for baking: areas, solids, volumes and links, as a config spells
//! them.

use std::collections::HashSet;

use globset::{Glob, GlobMatcher};
use serde::Deserialize;
use trailcast::{
    Aabb, Area, BakeSettings, DEFAULT_FLAGS, Grid, Link, MAX_COORDINATE, Vec3, Volume,
};

/// All of it. The default adds nothing.
#[derive(Clone, Debug, Default)]
pub struct Markup {
    /// The objects inside which nothing walks.
    pub solids: Vec<Pattern>,
    /// Of those that match a triangle, the last counts.
    pub areas: Vec<AreaRule>,
    /// Volumes that mark the ground.
    pub volumes: Vec<VolumeSpec>,
    /// Off-mesh links.
    pub links: Vec<LinkSpec>,
    /// If there are any, only what can be reached from them is kept.
    pub keep_reachable: Vec<Vec3>,
}

impl Markup {
    /// Whether it changes the ground that is baked.
    pub(crate) fn marks_ground(&self) -> bool {
        !(self.areas.is_empty() && self.volumes.is_empty() && self.solids.is_empty())
    }

    /// Names the first volume or link that the core would refuse.
    pub(crate) fn check(&self, settings: &BakeSettings) -> Result<(), String> {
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

    /// By default a link's radius reaches from a ledge to the navmesh behind it.
    pub(crate) fn links_on(&self, grid: &Grid) -> Vec<Link> {
        let radius = grid.agent_radius() + 3.0 * grid.cell_size();
        (1..).zip(&self.links).map(|(number, spec)| spec.link(number, radius)).collect()
    }
}

/// A glob over names.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(GlobMatcher);

impl Pattern {
    /// Whether it matches a name.
    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.glob().fmt(out)
    }
}

impl std::str::FromStr for Pattern {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(Glob::new(text)?.compile_matcher()))
    }
}

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// An area's number, or `"blocked"`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct AreaName(pub Area);

impl TryFrom<toml::Value> for AreaName {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let numbered = value.as_integer().and_then(|id| Area::new(id.try_into().ok()?).ok());
        let blocked = (value.as_str() == Some("blocked")).then_some(Area::BLOCKED);
        numbered.or(blocked).map(Self).ok_or("an area is a number from 0 to 63, or \"blocked\"")
    }
}

/// A point that is within the core's range.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub struct Place(pub Vec3);

impl TryFrom<Vec<f32>> for Place {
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

/// Gives an area to the triangles of some objects, of some materials, or of both at once.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AreaRule {
    /// Without it, any object.
    pub object: Option<Pattern>,
    /// Without it, any material or none.
    pub material: Option<Pattern>,
    /// The area.
    pub area: AreaName,
}

/// A [`Volume`] that owns its outline.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "VolumeKeys")]
pub struct VolumeSpec {
    form: Form,
    area: Option<Area>,
    tag: u32,
    is_grown: bool,
}

#[derive(Clone, Debug)]
enum Form {
    Box(Aabb),
    Cylinder(Vec3, [f32; 2]),
    Prism(Vec<Vec3>, [f32; 2]),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct VolumeKeys {
    min: Option<Place>,
    max: Option<Place>,
    base: Option<Place>,
    radius: Option<f32>,
    height: Option<f32>,
    outline: Option<Vec<Place>>,
    bottom: Option<f32>,
    top: Option<f32>,
    area: Option<AreaName>,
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
        let form = match ((min, max), (base, radius, height), (outline, bottom, top)) {
            ((Some(min), Some(max)), (None, None, None), (None, None, None)) => {
                Form::Box(Aabb::around([min.0, max.0]))
            }
            ((None, None), (Some(base), Some(radius), Some(height)), (None, None, None)) => {
                Form::Cylinder(base.0, [radius, height])
            }
            ((None, None), (None, None, None), (Some(outline), Some(bottom), Some(top))) => {
                Form::Prism(outline.iter().map(|point| point.0).collect(), [bottom, top])
            }
            _ => {
                return Err(
                    "a volume has min and max; or base, radius and height; or outline, bottom and top",
                );
            }
        };
        Ok(Self { form, area: area.map(|name| name.0), tag, is_grown: grown })
    }
}

impl VolumeSpec {
    /// A box that only gives its tag.
    pub(crate) fn door(bounds: Aabb, tag: u32) -> Self {
        Self { form: Form::Box(bounds), area: None, tag, is_grown: false }
    }

    pub(crate) fn prism(outline: Vec<Vec3>, heights: [f32; 2], area: Area, tag: u32) -> Self {
        Self { form: Form::Prism(outline, heights), area: Some(area), tag, is_grown: false }
    }

    /// The same, but blocked if it has one of these tags.
    pub(crate) fn with_shut(&self, tags: &[u32]) -> Self {
        let area = if tags.contains(&self.tag) { Some(Area::BLOCKED) } else { self.area };
        Self { area, ..self.clone() }
    }

    /// As the baker takes it.
    pub fn volume(&self) -> Volume<'_> {
        let volume = match self.form {
            Form::Box(bounds) => Volume::cuboid(bounds),
            Form::Cylinder(base, [radius, height]) => Volume::cylinder(base, radius, height),
            Form::Prism(ref outline, [bottom, top]) => Volume::prism(outline, bottom, top),
        };
        let volume = self.area.map_or(volume, |area| volume.with_area(area));
        if self.is_grown { volume.grown() } else { volume }.with_tag(self.tag)
    }
}

/// A [`Link`], some of whose fields may be left to their defaults.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkSpec {
    id: Option<u32>,
    from: Place,
    to: Place,
    radius: Option<f32>,
    #[serde(default)]
    two_way: bool,
    #[serde(default)]
    area: AreaName,
    flags: Option<u32>,
}

impl From<Link> for LinkSpec {
    fn from(Link { id, ends, radius, is_two_way, area, flags, .. }: Link) -> Self {
        let [from, to] = ends.map(Place);
        let area = AreaName(area);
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
    fn link(&self, number: u32, usual_radius: f32) -> Link {
        let radius = self.radius.unwrap_or(usual_radius);
        let mut link = Link::one_way(self.id.unwrap_or(number), self.from.0, self.to.0, radius);
        link.is_two_way = self.two_way;
        link.with_area(self.area.0).with_flags(self.flags.unwrap_or(DEFAULT_FLAGS))
    }
}
