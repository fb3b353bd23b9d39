//! The flags that say what `render` shows.

use clap::{
    Args, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use trailcast::{Aabb, Stage, TileCoord, Vec3};

use crate::{
    cli::flags,
    draw::compose::{LevelLayers, TreeLayer, TreeRoots},
};
use trailcast_std::{
    annotations::NamePattern,
    bake::{stage_name, stage_named},
};

#[derive(Args)]
#[command(next_help_heading = "What to show")]
pub(super) struct SubjectFlags {
    /// Leave the navmesh out
    #[arg(long, conflicts_with_all = ["nav", "stage", "animate", "tile_borders"])]
    pub(super) no_navmesh: bool,
    /// Leave the level's triangles out
    #[arg(long)]
    no_level: bool,
    /// Write each object's name on it
    #[arg(long)]
    names: bool,
    /// Show a stage of the bake in place of the navmesh
    #[arg(long, ignore_case = true, value_parser = stages(), conflicts_with = "nav")]
    pub(super) stage: Option<Stage>,
    /// Show one tile, and the level around it
    #[arg(long, value_name = "X,Z", value_parser = tile, allow_hyphen_values = true)]
    tile: Option<TileCoord>,
    /// Mark the borders of the navmesh's tiles, and number them
    #[arg(long)]
    pub(super) tile_borders: bool,
    /// Colour the navmesh by its islands, which no path joins, in place of its areas
    #[arg(long, conflicts_with_all = ["no_navmesh", "stage"])]
    pub(super) islands: bool,
    /// Show the guide's blocks and gates, and the ways between those
    #[arg(long, conflicts_with_all = ["no_navmesh", "stage", "animate"])]
    pub(super) gates: bool,
    /// Show the tree's boxes at this depth, where 1 is the root, and the navmesh only for a path
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) tree_depth: Option<u32>,
    /// Show the boxes above that depth too
    #[arg(long, requires = "tree_depth")]
    tree_parents: bool,
    /// Show the boxes' faces in place of their edges
    #[arg(long, requires = "tree_depth")]
    tree_faces: bool,
    /// Which trees those are
    #[arg(long, value_name = "WHICH", default_value = "level", requires = "tree_depth")]
    tree_of: TreeFlag,
    /// Show a path from here, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, requires = "to")]
    from: Option<Vec3>,
    /// The path's end
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, requires = "from")]
    to: Option<Vec3>,
    /// Show the nodes of the path's search, and its corridor
    #[arg(long, requires = "from")]
    search: bool,
    /// Shut the polygons that have this tag; can be repeated
    #[arg(long, value_name = "TAG")]
    pub(super) shut: Vec<u32>,
    /// Shut a door, which is the box between two corners; can be repeated
    #[arg(long, value_name = "P:P", value_parser = flags::corners, allow_hyphen_values = true, conflicts_with = "nav")]
    pub(super) door: Vec<Aabb>,
    /// Show a ray, from an origin and in a direction
    #[arg(long, value_name = "P:V", value_parser = ray, allow_hyphen_values = true)]
    ray: Option<[Vec3; 2]>,
    /// Shapes and materials whose names match are see-through, and the ray touches them; can be
    /// repeated
    #[arg(long, value_name = "GLOB")]
    pub(super) touch: Vec<NamePattern>,
    /// Show the nodes that the ray visited
    #[arg(long, requires = "ray")]
    nodes: bool,
    /// Write an animated PNG
    #[arg(long, value_name = "WHAT", requires_if("path", "from"))]
    #[arg(conflicts_with_all = ["stage", "tree_depth", "ray", "names", "search"])]
    pub(super) animate: Option<AnimationKind>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum TreeFlag {
    /// One tree over all the triangles, as `inspect` describes it
    Level,
    /// The tree of each object
    Objects,
    /// The scene's tree, whose leaves are the objects
    Scene,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum AnimationKind {
    /// The bake, stage by stage
    Bake,
    /// An agent that walks the path, and finds another as the doors shut
    Path,
}

impl SubjectFlags {
    pub(super) fn layers(&self) -> LevelLayers {
        let roots = match self.tree_of {
            TreeFlag::Level => TreeRoots::Level,
            TreeFlag::Objects => TreeRoots::Objects,
            TreeFlag::Scene => TreeRoots::Scene,
        };
        LevelLayers {
            has_level: !self.no_level,
            has_navmesh: !self.no_navmesh,
            has_names: self.names,
            has_tile_borders: self.tile_borders,
            has_guide: self.gates,
            stage: self.stage,
            tile: self.tile,
            tree: self.tree_depth.map(|depth| TreeLayer {
                roots,
                depth,
                has_parents: self.tree_parents,
                has_faces: self.tree_faces,
            }),
            path_ends: self.ends(),
            has_search: self.search,
            ray: self.ray,
            has_ray_nodes: self.nodes,
        }
    }

    pub(super) fn ends(&self) -> Option<[Vec3; 2]> {
        self.from.zip(self.to).map(Into::into)
    }

    /// The first flag that was given which needs a level, not only a navmesh.
    pub(super) fn flag_needing_level(&self) -> Option<&'static str> {
        let needs = [
            (self.stage.is_some(), "--stage"),
            (self.tree_depth.is_some(), "--tree-depth"),
            (self.ray.is_some(), "--ray"),
            (self.names, "--names"),
            (self.no_navmesh, "--no-navmesh"),
            (!self.door.is_empty(), "--door"),
            (self.animate == Some(AnimationKind::Bake), "--animate bake"),
        ];
        needs.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag))
    }
}

fn stages() -> impl TypedValueParser<Value = Stage> {
    let names = Stage::ALL.iter().map(|&stage| &*stage_name(stage).leak());
    PossibleValuesParser::new(names).try_map(|name| stage_named(&name).ok_or("no such stage"))
}

fn tile(text: &str) -> Result<TileCoord, &'static str> {
    let coord = text
        .split_once(',')
        .and_then(|(x, z)| Some(TileCoord::new(x.trim().parse().ok()?, z.trim().parse().ok()?)));
    coord.ok_or("expected a tile's column and row, such as 1,-2; --tile-borders shows them")
}

fn ray(text: &str) -> Result<[Vec3; 2], &'static str> {
    let (origin, direction) =
        text.split_once(':').ok_or("expected an origin and a direction, such as 4,2,9:1,0,0")?;
    Ok([flags::point(origin)?, flags::direction(direction)?])
}
