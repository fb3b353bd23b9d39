//! What the viewer shows.

use anyhow::Result;
use trailcast::{
    Hit, HitBuffer, Query, Ray,
    draw::{Agent, Boxes, Extract, NavMeshView, SceneView, Transformed, VolumeView},
};

use super::{Options, Orbit, Viewer, keys::HELP, live::REBAKED};
use crate::{
    bake::markup::VolumeSpec,
    draw::render::{Caption, Image},
    draw::show::{Exhibit, Shot, Trip, stage_title},
};

impl Viewer<'_> {
    /// Rebakes a tile if one is due, and makes the next picture.
    pub fn draw(&mut self) -> Result<&Image> {
        if let Err(error) = self.catch_up() {
            self.fault = Some(format!("{error:#}"));
        }
        let options = self.options;
        let navmesh = &self.live.navmesh;
        let grid = navmesh.grid();
        let mut trip = self.goal.map(|goal| Trip::new(navmesh, [self.agent, goal])).transpose()?;

        let eye = self.agent + grid.up().vector() * (0.85 * grid.agent_height());
        let ray = self.aim.and_then(|aim| Ray::new(eye, aim - eye, f32::INFINITY).ok());
        let query = Query::new();
        let mut hits = HitBuffer::new(Vec::<Hit>::new());
        if let Some(ray) = &ray {
            self.scene.raycast(ray, &query, &mut hits);
        }
        let shot = ray.as_ref().map(|ray| Shot::new(self.site.level, ray.into(), &hits));

        self.status = self.title([
            trip.as_ref().map(|trip| trip.journey.to_string()),
            shot.as_ref().map(ToString::to_string),
        ]);
        let volumes: Vec<_> = self.site.markup.volumes.iter().map(VolumeSpec::volume).collect();
        let mut exhibit = Exhibit::new(self.caption())?;
        exhibit.add(SceneView::new(&self.scene))?;
        if let Some(recording) = self.recording.as_ref() {
            exhibit.add(recording.view())?;
        } else {
            exhibit.add(NavMeshView::new(navmesh).with_tile_borders(options.has_tile_borders))?;
            exhibit.add::<&dyn Extract>(&self.live)?;
        }
        trip.iter_mut().try_for_each(|trip| trip.show(&mut exhibit, options.has_search))?;
        exhibit.add(VolumeView::new(&volumes, grid.up()))?;
        exhibit.add(VolumeView::of(&self.live.streamer))?;
        exhibit.add(Transformed::new(self.agent, Agent::of(grid)))?;
        let boxes = Boxes::at_depth(options.tree_depth)
            .with_parents(options.has_parents)
            .with_faces(options.has_faces);
        exhibit.add_all(self.mesh.as_ref().map(|mesh| boxes.of_mesh(mesh)))?;
        if let Some(shot) = &shot {
            shot.show(&mut exhibit, (&self.scene, &query), options.has_search)?;
        }

        exhibit.render_from(
            self.orbit.map(|orbit| orbit.camera(&self.view)),
            &mut self.renderer,
            &self.view,
        )?;
        self.orbit = self.orbit.or(self.renderer.camera().as_ref().map(Orbit::like));
        Ok(self.renderer.image())
    }

    fn title(&self, answers: [Option<String>; 2]) -> String {
        let Options { stage, tree_depth, .. } = self.options;
        let settings = &self.live.settings;
        let rebaked = self.live.rebaked().count();
        let parts = [
            self.fault.clone(),
            Some(format!("click: {:?}", self.tool).to_lowercase()),
            Some(format!(
                "agent: radius {:.2}, height {:.2}",
                settings.agent_radius, settings.agent_height
            )),
            self.live.navmesh.tiles().next().is_none().then(|| "nothing is walkable".into()),
            stage.map(stage_title),
            (tree_depth > 0).then(|| format!("boxes at depth {tree_depth}")),
            (rebaked > 0).then(|| format!("tiles rebaked: {rebaked}")),
            self.live.due.filter(|&due| due > 0).map(|due| format!("tiles due: {due}")),
        ];
        parts.into_iter().chain(answers).flatten().collect::<Vec<_>>().join(" | ")
    }

    fn caption(&self) -> Caption {
        let notes = if self.options.is_help_hidden { &["h  keys"] } else { HELP };
        let notes = notes.iter().map(ToString::to_string).collect();
        Caption { title: self.status.clone(), notes, colors: vec![(REBAKED, "rebaked tile")] }
    }
}
