//! Composes and renders one frame of the viewer.

use anyhow::Result;
use trailcast::{
    Hit, HitBuffer, Query, Ray,
    draw::{Agent, Boxes, Extract, NavMeshView, SceneView, Transformed, VolumeView},
};

use super::{DisplayOptions, Orbit, Viewer, keys::HELP, streamed_navmesh::REBAKED};
use crate::draw::{
    compose::{DrawList, PathDrawing, QueryDrawing, stage_title},
    render::{Caption, Image},
};
use trailcast_std::annotations::VolumeSpec;

impl Viewer<'_> {
    /// Rebakes a tile if one is due, and renders the next frame.
    pub fn draw(&mut self) -> Result<&Image> {
        if let Err(error) = self.update() {
            self.error = Some(format!("{error:#}"));
        }
        let options = self.options;
        let navmesh = &self.streamed.navmesh;
        let grid = navmesh.grid();
        let mut path_drawing =
            self.goal.map(|goal| PathDrawing::new(navmesh, [self.agent, goal])).transpose()?;

        let eye = self.agent + grid.up().vector() * (0.85 * grid.agent_height());
        let ray = self.aim.and_then(|aim| Ray::new(eye, aim - eye, f32::INFINITY).ok());
        let query = Query::new();
        let mut hits = HitBuffer::new(Vec::<Hit>::new());
        if let Some(ray) = &ray {
            self.scene.raycast(ray, &query, &mut hits);
        }
        let query_drawing =
            ray.as_ref().map(|ray| QueryDrawing::new(self.source.level, ray.into(), &hits));

        self.status = self.title([
            path_drawing.as_ref().map(|path_drawing| path_drawing.journey.to_string()),
            query_drawing.as_ref().map(ToString::to_string),
        ]);
        let volumes: Vec<_> =
            self.source.annotations.volumes.iter().map(VolumeSpec::volume).collect();
        let mut list = DrawList::new(self.caption())?;
        list.add(SceneView::new(&self.scene))?;
        if let Some(recording) = self.recording.as_ref() {
            list.add(recording.view())?;
        } else {
            list.add(NavMeshView::new(navmesh).with_tile_borders(options.has_tile_borders))?;
            list.add::<&dyn Extract>(&self.streamed)?;
        }
        if let Some(path_drawing) = &mut path_drawing {
            path_drawing.add_to(&mut list, options.has_search)?;
        }
        list.add(VolumeView::new(&volumes, grid.up()))?;
        list.add(VolumeView::of(&self.streamed.streamer))?;
        list.add(Transformed::new(self.agent, Agent::of(grid)))?;
        let boxes = Boxes::at_depth(options.tree_depth)
            .with_parents(options.has_parents)
            .with_faces(options.has_faces);
        list.add_all(self.mesh.as_ref().map(|mesh| boxes.of_mesh(mesh)))?;
        if let Some(query_drawing) = &query_drawing {
            query_drawing.add_to(&mut list, (&self.scene, &query), options.has_search)?;
        }

        list.render_from(
            self.orbit.map(|orbit| orbit.camera(&self.view)),
            &mut self.renderer,
            &self.view,
        )?;
        self.orbit = self.orbit.or(self.renderer.camera().as_ref().map(Orbit::from_camera));
        Ok(self.renderer.image())
    }

    fn title(&self, answers: [Option<String>; 2]) -> String {
        let DisplayOptions { stage, tree_depth, .. } = self.options;
        let settings = &self.streamed.settings;
        let rebaked = self.streamed.rebaked().count();
        let parts = [
            self.error.clone(),
            Some(format!("click: {:?}", self.tool).to_lowercase()),
            Some(format!(
                "agent: radius {:.2}, height {:.2}",
                settings.agent_radius, settings.agent_height
            )),
            self.streamed.navmesh.tiles().next().is_none().then(|| "nothing is walkable".into()),
            stage.map(stage_title),
            (tree_depth > 0).then(|| format!("boxes at depth {tree_depth}")),
            (rebaked > 0).then(|| format!("tiles rebaked: {rebaked}")),
            self.streamed
                .due_tiles
                .filter(|&due_tiles| due_tiles > 0)
                .map(|due_tiles| format!("tiles due: {due_tiles}")),
        ];
        parts.into_iter().chain(answers).flatten().collect::<Vec<_>>().join(" | ")
    }

    fn caption(&self) -> Caption {
        let notes = if self.options.is_help_hidden { &["h  keys"] } else { HELP };
        let notes = notes.iter().map(ToString::to_string).collect();
        Caption { title: self.status.clone(), notes, colors: vec![(REBAKED, "rebaked tile")] }
    }
}
