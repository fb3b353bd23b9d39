//! What is baked

use bytemuck::{cast, cast_slice};
use trailcast::{
    Aabb, Area, AreaRules, Chunk, Cursor, Geometry, Motion, Selection, Source, Supply, Triangle,
    UpAxis, Volume, WithVolumes,
};

use crate::{
    ffi::{Bool, Definition, In, Ref, Result, invalid, require},
    math::{TC_AREA_BLOCKED, TC_AREA_UNCHANGED, area, tc_aabb, tc_area, tc_vec3},
    mesh::tc_mesh,
    scene::tc_scene,
};

/// The shape of a volume, and the fields that it reads.
pub type tc_volume_shape = u32;
/// `bounds`
pub const TC_VOLUME_BOX: tc_volume_shape = 0;
/// `base`, `radius` and `height`: upright
pub const TC_VOLUME_CYLINDER: tc_volume_shape = 1;
/// `outline`, `corners`, `bottom` and `top`
pub const TC_VOLUME_PRISM: tc_volume_shape = 2;

/// Gives the ground within it an area or a tag: an obstacle, water, a doorway.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_volume {
    /// Set by the default.
    pub size: u32,
    /// Which of the next eight fields count.
    pub shape: tc_volume_shape,
    /// Of a box.
    pub bounds: tc_aabb,
    /// The centre of a cylinder's base.
    pub base: tc_vec3,
    /// Of a cylinder.
    pub radius: f32,
    /// Of a cylinder.
    pub height: f32,
    /// Convex. The points' heights don't matter.
    pub outline: In<tc_vec3>,
    /// From 3 to 32.
    pub corners: usize,
    /// A prism's lowest height.
    pub bottom: f32,
    /// Its highest.
    pub top: f32,
    /// Blocked by default.
    pub area: tc_area,
    /// For `tc_navmesh_set_flags`, or 0.
    pub tag: u32,
    /// Whether it is grown by the agent's size: yes.
    pub is_grown: Bool,
}

impl Definition for tc_volume {}

/// The geometry of a level: a mesh, or a scene.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_source {
    /// Set by the default.
    pub size: u32,
    /// NULL if there is a scene.
    pub mesh: Ref<tc_mesh>,
    /// NULL if there is a mesh.
    pub scene: Ref<tc_scene>,
    /// The scene's layers that are baked: all.
    pub layers: u32,
    /// Whether dynamic shapes are baked too: no.
    pub with_dynamic: Bool,
    /// The area of each material from 0. What has no material keeps its own area.
    pub areas: In<u8>,
    /// How many areas there are.
    pub area_count: usize,
    /// A tile set stores them, and the areas.
    pub volumes: In<tc_volume>,
    /// How many volumes there are.
    pub volume_count: usize,
}

impl Definition for tc_source {}

/// An obstacle from which agents keep their radius. Set the fields of its shape.
#[unsafe(no_mangle)]
pub extern "C" fn tc_volume_default(shape: tc_volume_shape) -> tc_volume {
    tc_volume {
        size: tc_volume::SIZE,
        shape,
        bounds: tc_aabb::default(),
        base: tc_vec3::default(),
        radius: 0.0,
        height: 0.0,
        outline: In::NULL,
        corners: 0,
        bottom: 0.0,
        top: 0.0,
        area: TC_AREA_BLOCKED,
        tag: 0,
        is_grown: true.into(),
    }
}

/// All of a mesh, or else a scene's static shapes, wherever they are when the source is used. One
/// of the two must be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_source_default(mesh: Ref<tc_mesh>, scene: Ref<tc_scene>) -> tc_source {
    tc_source {
        size: tc_source::SIZE,
        mesh,
        scene,
        layers: u32::MAX,
        with_dynamic: false.into(),
        areas: In::NULL,
        area_count: 0,
        volumes: In::NULL,
        volume_count: 0,
    }
}

impl tc_volume {
    pub(crate) fn volume(&self) -> Result<Volume<'_>> {
        let volume = match self.shape {
            TC_VOLUME_BOX => Volume::cuboid(cast(self.bounds)),
            TC_VOLUME_CYLINDER => Volume::cylinder(self.base, self.radius, self.height),
            TC_VOLUME_PRISM => {
                // SAFETY: it is the caller's count of them.
                let outline = unsafe { self.outline.slice(self.corners) }?;
                Volume::prism(cast_slice(outline), self.bottom, self.top)
            }
            _ => return Err(invalid("a volume's shape", "one of tc_volume_shape's")),
        };
        let volume = if self.is_grown.get() { volume.grown() } else { volume }.with_tag(self.tag);
        Ok(if self.area == TC_AREA_UNCHANGED { volume } else { volume.with_area(area(self.area)?) })
    }
}

impl tc_source {
    /// The box around what is baked, but for planes.
    pub(crate) fn bounds(&self) -> Result<Aabb> {
        let Some(tc_scene { scene, .. }) = self.scene.optional()? else {
            return Ok(self.mesh.get()?.0.bounds());
        };
        let mut baked = scene.shapes().filter(|(_, shape)| {
            shape.layers & self.layers != 0
                && (shape.motion == Motion::Static || self.with_dynamic.get())
                && !matches!(shape.geometry, Geometry::Plane { .. })
        });
        baked.try_fold(Aabb::EMPTY, |all, (shape, _)| Ok(all.union(&scene.shape_bounds(shape)?)))
    }

    /// Lends the checked source to `work`. Volumes are checked for a world with this up axis.
    pub(crate) fn lend<T>(
        &self,
        up: UpAxis,
        work: impl FnOnce(&Level<'_>) -> Result<T>,
    ) -> Result<T> {
        // SAFETY: each is the caller's count of them.
        let (areas, volumes) = unsafe {
            (self.areas.slice(self.area_count)?, self.volumes.definitions(self.volume_count)?)
        };
        areas.iter().try_for_each(|&id| area(id.into()).map(drop))?;
        // SAFETY: an `Area` is a transparent `u8`, and each of these is a valid one.
        let areas =
            unsafe { core::slice::from_raw_parts(areas.as_ptr().cast::<Area>(), areas.len()) };
        let mut volumes_hash = 0_u64;
        for volume in volumes {
            let volume = [volume.volume()?];
            volume[0].validate(up)?;
            let hash = WithVolumes::new(&[] as &[Triangle], &volume).revision();
            volumes_hash = (volumes_hash.rotate_left(5) ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        if let Some(tc_scene { scene, .. }) = self.scene.optional()? {
            require(self.mesh.optional()?.is_none(), "a source", "a mesh or a scene, not both")?;
            let shapes = Selection::of(scene).with_areas(areas).layers(self.layers);
            let shapes = if self.with_dynamic.get() { shapes } else { shapes.only(Motion::Static) };
            return work(&Level { triangles: &shapes, volumes, volumes_hash });
        }
        let tc_mesh(mesh) = self.mesh.get()?;
        let triangles = Selection::of(mesh).with_areas(areas);
        work(&Level { triangles: &triangles, volumes, volumes_hash })
    }
}

/// A source with C's volumes, which are converted as they are asked for.
pub(crate) struct Level<'a> {
    triangles: &'a dyn Source,
    volumes: &'a [tc_volume],
    volumes_hash: u64,
}

impl Source for Level<'_> {
    fn pull(
        &self,
        bounds: &Aabb,
        cursor: &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        self.triangles.pull(bounds, cursor, chunk)
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        self.volumes.get(index as usize)?.volume().ok()
    }

    fn area_rules(&self) -> AreaRules<'_> {
        self.triangles.area_rules()
    }

    fn extent(&self) -> Option<Aabb> {
        self.triangles.extent()
    }

    fn revision(&self) -> u64 {
        self.triangles.revision() ^ self.volumes_hash
    }

    fn fingerprint(&self, bounds: &Aabb) -> u64 {
        self.triangles.fingerprint(bounds)
    }

    fn has_stable_cursors(&self) -> bool {
        self.triangles.has_stable_cursors()
    }
}
