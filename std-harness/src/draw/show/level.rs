//! Turns `render`'s flags into views.

use anyhow::{Context, Result, ensure};
use trailcast::{
    Hit, HitBuffer, Query, Ray, Scene, Shape, Stage, TileRange, Vec3, Volume,
    draw::{Label, NavMeshView, Recording, SceneView, VolumeView},
};

use super::subject::{Subject, Trees};
use crate::{
    bake::{markup::VolumeSpec, site::Site},
    cli::{settings::Plan, touches::Touches},
    draw::render::{Caption, Film, View},
    draw::show::{
        Backdrop, Exhibit, Shot, Trip, bounds_of, stage_title, {self},
    },
    level::Level,
    navmesh::LoadedNavMesh,
};

/// All that has been read and baked.
pub(super) struct Studio<'a> {
    pub(super) subject: &'a Subject,
    pub(super) plan: &'a Plan,
    pub(super) site: Option<&'a Site<'a>>,
    /// With its doors shut.
    pub(super) navmesh: Option<&'a LoadedNavMesh>,
    pub(super) tags: &'a [u32],
}

impl Studio<'_> {
    /// Crops a view to the chosen tile, or else to the level and its surroundings.
    pub(super) fn focus(&self, view: View) -> Result<View> {
        let whole = self.site.map_or_else(|| bounds_of(&self.navmesh), |site| Ok(site.bounds))?;
        let [low, high] = [whole.min, whole.max].map(|end| view.up.to_y_up(end).y);
        ensure!(
            whole.is_empty() || whole.overlaps(&view.crop),
            "nothing is within that --slice; the heights go from {low} to {high}"
        );
        let Some(tile) = self.subject.tile else { return Ok(view.near(&whole)) };
        let bounds = match (self.navmesh, self.subject.stage) {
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

    /// Gives `save` the one picture's subject.
    pub(super) fn still(&self, save: impl FnOnce(&Exhibit<'_>) -> Result<()>) -> Result<()> {
        let subject = self.subject;
        let nothing = Level::default();
        let level = self.site.map_or(&nothing, |site| site.level);
        let scene = level.scene()?;
        let touches = Touches::new(&subject.touch, level);
        let color_of = |shape: &Shape| Some(touches.color(shape));
        let recording = subject.stage.map(|stage| self.record(stage)).transpose()?;
        let mesh = (subject.tree_depth.is_some() && subject.tree_of == Trees::Level)
            .then(|| level.mesh())
            .transpose()?;

        let ray = subject
            .ray
            .map(|[origin, direction]| Ray::new(origin, direction, f32::INFINITY))
            .transpose()?;
        let query = Query::new().filter(|shape: &Shape| touches.response(shape));
        let mut hits = HitBuffer::new(vec![Hit::EMPTY; level.objects.len()]);
        if let Some(ray) = &ray {
            scene.raycast(ray, &query, &mut hits);
        }
        let shot = ray.as_ref().map(|ray| Shot::new(level, ray.into(), &hits));

        let mut trip = self
            .navmesh
            .zip(subject.ends())
            .map(|(navmesh, ends)| Trip::new(navmesh, ends))
            .transpose()?;

        let specs = self.volumes(self.tags);
        let numbers = self.tile_numbers()?;
        let volumes: Vec<Volume<'_>> = specs.iter().map(VolumeSpec::volume).collect();
        // Where they are crowded, the first are kept.
        let mut labels: Vec<Label<'_>> = trip.iter().flat_map(Trip::unreached_ends).collect();
        labels.extend(subject.names.then(|| show::names(level)).into_iter().flatten());
        labels.extend(numbers.iter().map(|(at, text)| Label::new(*at, text)));

        let titles = [
            subject.tile.map(|tile| format!("tile {},{}", tile.x, tile.z)),
            subject.stage.map(stage_title),
            subject.tree_depth.map(|depth| format!("boxes at depth {depth}")),
            trip.as_ref().map(|trip| trip.journey.to_string()),
            shot.as_ref().map(ToString::to_string),
        ];
        let mut exhibit = Exhibit::new(Caption::new(
            titles.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ))?;
        exhibit.add_all(self.level_view(&scene).map(|view| view.with_colors(&color_of)))?;
        exhibit.add_all(recording.as_ref().map(Recording::view))?;
        exhibit.add_all(
            self.navmesh
                .filter(|_| !subject.no_navmesh && recording.is_none())
                .map(|it| self.navmesh_view(it)),
        )?;
        exhibit.add_all(subject.boxes().map(|boxes| match &mesh {
            Some(mesh) => boxes.of_mesh(mesh),
            None if subject.tree_of == Trees::Scene => boxes.of_scene(&scene),
            None => boxes.of_shapes(&scene),
        }))?;
        trip.iter_mut().try_for_each(|trip| trip.show(&mut exhibit, subject.search))?;
        exhibit.add(VolumeView::new(&volumes, self.plan.agents[0].1.up))?;
        if let Some(shot) = &shot {
            shot.show(&mut exhibit, (&scene, &query), subject.nodes)?;
        }
        exhibit.add(&labels[..])?;
        save(&exhibit)
    }

    pub(super) fn bake_film(&self, view: &View) -> Result<Film> {
        let stages = Stage::ALL.iter().map(|&stage| Ok((stage, self.record(stage)?)));
        show::bake_film(self.level_view(&self.scene()?), &stages.collect::<Result<Vec<_>>>()?, view)
    }

    pub(super) fn walk_film(&self, open: Option<&LoadedNavMesh>, view: &View) -> Result<Film> {
        let ((open, shut), ends) = open
            .zip(self.navmesh)
            .zip(self.subject.ends())
            .context("there is no navmesh to walk on")?;
        let specs = [self.volumes(&[]), self.volumes(self.tags)];
        let [before, after]: [Vec<Volume<'_>>; 2] =
            specs.each_ref().map(|specs| specs.iter().map(VolumeSpec::volume).collect());
        let backdrop = |navmesh, volumes| Backdrop {
            navmesh,
            view: self.navmesh_view(navmesh),
            volumes: VolumeView::new(volumes, view.up),
        };
        let later = (!self.tags.is_empty()).then(|| backdrop(shut, &after));
        show::walk_film(self.level_view(&self.scene()?), backdrop(open, &before), later, ends, view)
    }

    fn scene(&self) -> Result<Scene<Vec<u8>>> {
        self.site.map_or_else(|| Level::default().scene(), |site| site.level.scene())
    }

    fn level_view<'a>(&self, scene: &'a Scene<Vec<u8>>) -> Option<SceneView<'a>> {
        (!self.subject.no_level).then(|| SceneView::new(scene))
    }

    fn navmesh_view<'a>(&self, navmesh: &'a LoadedNavMesh) -> NavMeshView<'a> {
        let view = NavMeshView::new(navmesh).opaque(self.site.is_none() || self.subject.no_level);
        let view = view.with_tile_borders(self.subject.tile_borders);
        self.subject.tile.map_or(view, |tile| view.only(tile))
    }

    fn record(&self, stage: Stage) -> Result<Recording<Vec<u8>>> {
        let tiles = self.subject.tile.map(|tile| TileRange { first: tile, last: tile });
        show::record(
            self.site.context("a stage needs a level")?,
            &[],
            self.plan.one_agent()?,
            stage,
            tiles,
        )
    }

    fn volumes(&self, shut: &[u32]) -> Vec<VolumeSpec> {
        self.plan.markup.volumes.iter().map(|volume| volume.with_shut(shut)).collect()
    }

    fn tile_numbers(&self) -> Result<Vec<(Vec3, String)>> {
        let tiles = self
            .navmesh
            .filter(|_| self.subject.tile_borders)
            .into_iter()
            .flat_map(LoadedNavMesh::tiles);
        let shown = tiles.filter(|tile| self.subject.tile.is_none_or(|only| only == tile.coord()));
        shown
            .map(|tile| {
                Ok((bounds_of(&tile)?.center(), format!("{},{}", tile.coord().x, tile.coord().z)))
            })
            .collect()
    }
}
