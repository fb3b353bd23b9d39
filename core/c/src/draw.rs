//! Debug drawing
//!
//! Each function sends lines and triangles in world space to your renderer, and keeps nothing.

use core::ffi::c_void;

use bytemuck::cast_slice;
use trailcast::{
    Vec3,
    draw::{
        Color, CorridorView, CrowdView, Extract, PathView, Sink, Style, VolumeView, immediately,
    },
};

use crate::{
    corridor::tc_corridor,
    crowd::tc_crowd,
    ffi::{Def, Definition, Failure, In, Ref, Result},
    math::tc_vec3,
    mesh::tc_mesh,
    navmesh::tc_navmesh,
    scene::tc_scene,
    status::{call, tc_status},
    streamer::tc_streamer,
};

/// Draws a line, `width` pixels wide. A point has equal ends. The colour is 0xRRGGBBAA.
pub type tc_line_fn =
    Option<extern "C" fn(from: tc_vec3, to: tc_vec3, color: u32, width: f32, context: *mut c_void)>;

/// Draws a triangle, which is anticlockwise from its front.
pub type tc_triangle_fn =
    Option<extern "C" fn(a: tc_vec3, b: tc_vec3, c: tc_vec3, color: u32, context: *mut c_void)>;

/// Your renderer.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_drawer {
    /// Set by the default.
    pub size: u32,
    /// It is needed.
    pub line: tc_line_fn,
    /// With NULL, a triangle is drawn as three lines.
    pub triangle: tc_triangle_fn,
    /// For both.
    pub context: *mut c_void,
}

impl Definition for tc_drawer {}

/// A renderer of lines alone.
#[unsafe(no_mangle)]
pub extern "C" fn tc_drawer_default(line: tc_line_fn, context: *mut c_void) -> tc_drawer {
    tc_drawer { size: tc_drawer::SIZE, line, triangle: None, context }
}

/// Draws a mesh's triangles.
#[unsafe(no_mangle)]
pub extern "C" fn tc_draw_mesh(drawer: Def<tc_drawer>, mesh: Ref<tc_mesh>) -> tc_status {
    call(|| drawer.get()?.draw(&mesh.get()?.0))
}

/// Draws a scene's shapes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_draw_scene(drawer: Def<tc_drawer>, scene: Ref<tc_scene>) -> tc_status {
    call(|| drawer.get()?.draw(&scene.get()?.scene))
}

/// Draws a navmesh's areas, doors and links.
#[unsafe(no_mangle)]
pub extern "C" fn tc_draw_navmesh(drawer: Def<tc_drawer>, navmesh: Ref<tc_navmesh>) -> tc_status {
    call(|| drawer.get()?.draw(&navmesh.get()?.0))
}

/// Draws a streamer's obstacles.
#[unsafe(no_mangle)]
pub extern "C" fn tc_draw_obstacles(
    drawer: Def<tc_drawer>,
    streamer: Ref<tc_streamer>,
) -> tc_status {
    call(|| drawer.get()?.draw(&VolumeView::of(&streamer.get()?.0)))
}

/// Draws a path's points, just above its navmesh.
#[unsafe(no_mangle)]
pub extern "C" fn tc_draw_path(
    drawer: Def<tc_drawer>,
    navmesh: Ref<tc_navmesh>,
    points: In<tc_vec3>,
    count: usize,
) -> tc_status {
    call(|| {
        // SAFETY: it is the caller's count of them.
        let points = unsafe { points.slice(count) }?;
        points.iter().try_for_each(|point| point.checked().map(drop))?;
        drawer.get()?.draw(&PathView::new(cast_slice(points), navmesh.get()?.0.grid()))
    })
}

/// Draws the polygons of a corridor's route.
#[unsafe(no_mangle)]
pub extern "C" fn tc_draw_corridor(
    drawer: Def<tc_drawer>,
    navmesh: Ref<tc_navmesh>,
    corridor: Ref<tc_corridor>,
) -> tc_status {
    call(|| {
        drawer
            .get()?
            .draw(&CorridorView::new(&navmesh.get()?.0, corridor.get()?.0.route().polygons))
    })
}

/// Draws a crowd's agents.
#[unsafe(no_mangle)]
pub extern "C" fn tc_draw_crowd(drawer: Def<tc_drawer>, crowd: Ref<tc_crowd>) -> tc_status {
    call(|| drawer.get()?.draw(&CrowdView::new(&crowd.get()?.0)))
}

impl tc_drawer {
    fn draw(mut self, subject: &dyn Extract) -> Result {
        self.line.ok_or(Failure::Null("tc_line_fn"))?;
        Ok(immediately(subject, &mut self)?)
    }
}

impl Sink for tc_drawer {
    fn line(&mut self, [from, to]: [Vec3; 2], Color(color): Color, style: Style) {
        if let Some(line) = self.line {
            line(from.into(), to.into(), u32::from_be_bytes(color), style.width, self.context);
        }
    }

    fn triangle(&mut self, [a, b, c]: [Vec3; 3], color: Color) {
        match self.triangle {
            Some(triangle) => {
                triangle(a.into(), b.into(), c.into(), u32::from_be_bytes(color.0), self.context);
            }
            None => [[a, b], [b, c], [c, a]]
                .into_iter()
                .for_each(|ends| self.line(ends, color, Style::THIN)),
        }
    }
}
