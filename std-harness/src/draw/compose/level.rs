//! Composes an image or an animation of a level, from a choice of layers.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use trailcast::{
    BakeSettings, Hit, HitBuffer, Query, Ray, Response, Scene, Shape, Stage, TileCoord, TileRange,
    UpAxis, Vec3, Volume,
    draw::{Boxes, Color, GuideView, Label, NavMeshView, Recording, SceneView, VolumeView},
};

use super::{
    DrawList, PathDrawing, QueryDrawing,
    animations::{self, NavMeshState},
    bounds_of,
    labels::object_labels,
    record_stage, stage_title,
};
use crate::draw::render::{AnimatedPng, Caption, View};
use trailcast_std::{Level, LoadedNavMesh, annotations::VolumeSpec, bake::source::LevelSource};

/// What to draw of a level.
#[derive(Clone, Copy)]
pub(crate) struct LevelLayers {
    pub(crate) has_level: bool,
    pub(crate) has_navmesh: bool,
    pub(crate) has_names: bool,
    pub(crate) has_tile_borders: bool,
    pub(crate) has_guide: bool,
    /// A bake stage to draw instead of the navmesh.
    pub(crate) stage: Option<Stage>,
    /// The only tile to draw.
    pub(crate) tile: Option<TileCoord>,
    pub(crate) tree: Option<TreeLayer>,
    pub(crate) path_ends: Option<[Vec3; 2]>,
    /// Whether the path's corridor and search nodes are drawn.
    pub(crate) has_search: bool,
    /// A ray's origin and direction.
    pub(crate) ray: Option<[Vec3; 2]>,
    /// Whether the tree nodes that the ray visited are drawn.
    pub(crate) has_ray_nodes: bool,
}

/// The bounding boxes to draw.
#[derive(Clone, Copy)]
pub(crate) struct TreeLayer {
    pub(crate) roots: TreeRoots,
    pub(crate) depth: u32,
    pub(crate) has_parents: bool,
    pub(crate) has_faces: bool,
}

/// Which trees to draw.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TreeRoots {
    /// One tree over all of the level's triangles.
    Level,
    /// Each object's own tree.
    Objects,
    /// The scene's tree, whose leaves are the objects.
    Scene,
}

/// A level, a navmesh or both, and the layers to draw of them.
pub(crate) struct LevelDrawing<'a> {
    pub(crate) layers: LevelLayers,
    pub(crate) source: Option<&'a LevelSource<'a>>,
    /// The navmesh, with the polygons of `shut_tags` already shut.
    pub(crate) navmesh: Option<&'a LoadedNavMesh>,
    /// The navmesh's islands, largest first, if it is coloured by them.
    pub(crate) islands: Option<&'a [u32]>,
    pub(crate) volumes: &'a [VolumeSpec],
    pub(crate) shut_tags: &'a [u32],
    /// The up axis of `volumes`.
    pub(crate) up: UpAxis,
    /// Gives the settings for recording a stage. It may fail, so it is called only for that.
    pub(crate) settings: &'a dyn Fn() -> Result<BakeSettings>,
}

impl LevelDrawing<'_> {
    /// Crops a view to the chosen tile, or else to the level and its surroundings.
    pub(crate) fn crop(&self, view: View) -> Result<View> {
        let whole =
            self.source.map_or_else(|| bounds_of(&self.navmesh), |source| Ok(source.bounds))?;
        let [low, high] = [whole.min, whole.max].map(|end| view.up.to_y_up(end).y);
        ensure!(
            whole.is_empty() || whole.overlaps(&view.crop),
            "nothing is within that --slice; the heights go from {low} to {high}"
        );
        let Some(tile) = self.layers.tile else { return Ok(view.near(&whole)) };
        let bounds = match (self.navmesh, self.layers.stage) {
            (Some(navmesh), None) => bounds_of(&navmesh.tile(tile))?,
            _ => bounds_of(&self.record(Stage::Rasterize)?)?,
        };
        ensure!(
            !bounds.is_empty(),
            "tile {tile} has nothing to show; --tile-borders numbers those that have"
        );
        let size = view.up.to_y_up(bounds.size()).abs();
        Ok(view.around(&bounds, 0.15 * size.x.max(size.z)))
    }

    /// Writes a still image. `response_of` is the ray's filter, and `color_of` colours the shapes.
    pub(crate) fn save_image(
        &self,
        path: &Path,
        view: &View,
        response_of: impl Fn(&Shape) -> Response,
        color_of: impl Fn(&Shape) -> Color,
    ) -> Result<()> {
        let layers = self.layers;
        let empty_level = Level::default();
        let level = self.source.map_or(&empty_level, |source| source.level);
        let scene = level.scene()?;
        let color_of = |shape: &Shape| Some(color_of(shape));
        let recording = layers.stage.map(|stage| self.record(stage)).transpose()?;
        let mesh = layers
            .tree
            .is_some_and(|tree| tree.roots == TreeRoots::Level)
            .then(|| level.mesh())
            .transpose()?;

        let ray = layers
            .ray
            .map(|[origin, direction]| Ray::new(origin, direction, f32::INFINITY))
            .transpose()?;
        let query = Query::new().filter(|shape: &Shape| response_of(shape));
        let mut hits = HitBuffer::new(vec![Hit::EMPTY; level.objects.len()]);
        if let Some(ray) = &ray {
            scene.raycast(ray, &query, &mut hits);
        }
        let query_drawing = ray.as_ref().map(|ray| QueryDrawing::new(level, ray.into(), &hits));

        let mut path_drawing = self
            .navmesh
            .zip(layers.path_ends)
            .map(|(navmesh, ends)| PathDrawing::new(navmesh, ends))
            .transpose()?;

        let specs = self.volumes(self.shut_tags);
        let numbers = self.tile_numbers()?;
        let volumes: Vec<Volume<'_>> = specs.iter().map(VolumeSpec::volume).collect();
        // Where labels overlap, the earlier ones are kept.
        let mut labels: Vec<Label<'_>> =
            path_drawing.iter().flat_map(PathDrawing::unreached_end_labels).collect();
        labels.extend(layers.has_names.then(|| object_labels(level)).into_iter().flatten());
        labels.extend(numbers.iter().map(|(position, text)| Label::new(*position, text)));

        let titles = [
            layers.tile.map(|tile| format!("tile {},{}", tile.x, tile.z)),
            layers.stage.map(stage_title),
            self.islands.map(|islands| match islands.len() {
                1 => "1 island".to_owned(),
                count => format!("{count} islands"),
            }),
            layers.tree.map(|tree| format!("boxes at depth {}", tree.depth)),
            path_drawing.as_ref().map(|path_drawing| path_drawing.journey.to_string()),
            query_drawing.as_ref().map(ToString::to_string),
        ];
        let mut list = DrawList::new(Caption::new(
            titles.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ))?;
        list.add_all(self.level_view(&scene).map(|view| view.with_colors(&color_of)))?;
        list.add_all(recording.as_ref().map(Recording::view))?;
        list.add_all(
            self.navmesh
                .filter(|_| layers.has_navmesh && recording.is_none())
                .map(|navmesh| self.navmesh_view(navmesh)),
        )?;
        list.add_all(self.navmesh.filter(|_| layers.has_guide).map(GuideView::new))?;
        list.add_all(layers.tree.map(|tree| {
            let boxes = Boxes::at_depth(tree.depth)
                .with_parents(tree.has_parents)
                .with_faces(tree.has_faces);
            match &mesh {
                Some(mesh) => boxes.of_mesh(mesh),
                None if tree.roots == TreeRoots::Scene => boxes.of_scene(&scene),
                None => boxes.of_shapes(&scene),
            }
        }))?;
        if let Some(path_drawing) = &mut path_drawing {
            path_drawing.add_to(&mut list, layers.has_search)?;
        }
        list.add(VolumeView::new(&volumes, self.up))?;
        if let Some(query_drawing) = &query_drawing {
            query_drawing.add_to(&mut list, (&scene, &query), layers.has_ray_nodes)?;
        }
        list.add(&labels[..])?;
        list.save(path, view)
    }

    /// Animates the bake, stage by stage.
    pub(crate) fn animate_bake(&self, view: &View) -> Result<AnimatedPng> {
        let stages = Stage::ALL.iter().map(|&stage| Ok((stage, self.record(stage)?)));
        animations::animate_bake(
            self.level_view(&self.scene()?),
            &stages.collect::<Result<Vec<_>>>()?,
            view,
        )
    }

    /// Animates an agent on its path. It starts on `open`, the navmesh before any door shuts.
    pub(crate) fn animate_walk(
        &self,
        open: Option<&LoadedNavMesh>,
        view: &View,
    ) -> Result<AnimatedPng> {
        let ((open, shut), ends) = open
            .zip(self.navmesh)
            .zip(self.layers.path_ends)
            .context("there is no navmesh to walk on")?;
        let specs = [self.volumes(&[]), self.volumes(self.shut_tags)];
        let [before, after]: [Vec<Volume<'_>>; 2] =
            specs.each_ref().map(|specs| specs.iter().map(VolumeSpec::volume).collect());
        let state = |navmesh, volumes| NavMeshState {
            navmesh,
            view: self.navmesh_view(navmesh),
            volumes: VolumeView::new(volumes, view.up),
        };
        let after_shutting = (!self.shut_tags.is_empty()).then(|| state(shut, &after));
        animations::animate_walk(
            self.level_view(&self.scene()?),
            state(open, &before),
            after_shutting,
            ends,
            view,
        )
    }

    fn scene(&self) -> Result<Scene<Vec<u8>>> {
        self.source.map_or_else(|| Level::default().scene(), |source| source.level.scene())
    }

    fn level_view<'a>(&self, scene: &'a Scene<Vec<u8>>) -> Option<SceneView<'a>> {
        self.layers.has_level.then(|| SceneView::new(scene))
    }

    fn navmesh_view<'a>(&'a self, navmesh: &'a LoadedNavMesh) -> NavMeshView<'a> {
        let view =
            NavMeshView::new(navmesh).opaque(self.source.is_none() || !self.layers.has_level);
        let view = view.with_tile_borders(self.layers.has_tile_borders);
        // More hues than these can't be told apart anyway.
        let largest = self.islands.map(|islands| &islands[..islands.len().min(24)]);
        let view = largest.map_or(view, |largest| view.with_island_colors(largest));
        self.layers.tile.map_or(view, |tile| view.only(tile))
    }

    fn record(&self, stage: Stage) -> Result<Recording<Vec<u8>>> {
        let tiles = self.layers.tile.map(|tile| TileRange { first: tile, last: tile });
        record_stage(
            self.source.context("a stage needs a level")?,
            &[],
            &(self.settings)()?,
            stage,
            tiles,
        )
    }

    fn volumes(&self, shut: &[u32]) -> Vec<VolumeSpec> {
        self.volumes.iter().map(|volume| volume.with_shut_tags(shut)).collect()
    }

    fn tile_numbers(&self) -> Result<Vec<(Vec3, String)>> {
        let tiles = self
            .navmesh
            .filter(|_| self.layers.has_tile_borders)
            .into_iter()
            .flat_map(LoadedNavMesh::tiles);
        let shown = tiles.filter(|tile| self.layers.tile.is_none_or(|only| only == tile.coord()));
        shown
            .map(|tile| {
                Ok((bounds_of(&tile)?.center(), format!("{},{}", tile.coord().x, tile.coord().z)))
            })
            .collect()
    }
}
