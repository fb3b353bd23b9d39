//! Walks a glTF's scene, and gives each use of a mesh its place and its names.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, DMat4, DQuat, DVec4};
use gltf::json::Index;

use super::{
    accessor::Accessor,
    buffers::Buffers,
    document::{InstanceAttributes, Mesh, Node, item},
};
use crate::{level::Group, limits, read::text::shorten};

/// One use of a mesh.
pub(super) struct Placement {
    pub(super) mesh: Index<Mesh>,
    pub(super) matrix: DAffine3,
    /// Its node's name, or else its mesh's.
    pub(super) name: Arc<str>,
    /// Its mesh's name, and those of the nodes above it.
    pub(super) group: Option<Arc<Group>>,
    pub(super) is_skinned: bool,
}

pub(super) fn walk(
    buffers: &Buffers<'_>,
    visit: &mut dyn FnMut(Placement) -> Result<()>,
) -> Result<()> {
    let document = buffers.document;
    let shared = |name: &Option<String>| name.as_deref().filter(|it| !it.is_empty()).map(Arc::from);
    let mut walk = Walk {
        buffers,
        visit,
        node_names: document.nodes.iter().map(|node| shared(&node.name)).collect(),
        mesh_names: document.meshes.iter().map(|mesh| shared(&mesh.name)).collect(),
        is_above: vec![false; document.nodes.len()],
        placements: 0,
    };
    let top = Above { matrix: DAffine3::IDENTITY, group: None, depth: 0 };
    document.roots()?.into_iter().try_for_each(|root| walk.enter(root, &top))
}

struct Walk<'a> {
    buffers: &'a Buffers<'a>,
    visit: &'a mut dyn FnMut(Placement) -> Result<()>,
    node_names: Vec<Option<Arc<str>>>,
    mesh_names: Vec<Option<Arc<str>>>,
    /// For each node, whether the walk is now below it.
    is_above: Vec<bool>,
    placements: usize,
}

/// What a node takes from those above it.
struct Above {
    matrix: DAffine3,
    group: Option<Arc<Group>>,
    depth: usize,
}

impl Walk<'_> {
    fn enter(&mut self, index: Index<Node>, above: &Above) -> Result<()> {
        let node = item(&self.buffers.document.nodes, index, "node")?;
        ensure!(!self.is_above[index.value()], "its nodes form a cycle through node {index}");
        let most = limits::NODE_DEPTH;
        ensure!(above.depth <= most, "its nodes are nested over {most} deep; flatten them");
        self.count(1)?;

        let matrix = above.matrix * own_matrix(node);
        let name = self.node_names[index.value()].clone();
        self.place(index, &matrix, above).with_context(|| match &name {
            Some(name) => format!("node \"{}\"", shorten(name)),
            None => format!("node {index}"),
        })?;
        let here = Above { matrix, group: grouped(above, name), depth: above.depth + 1 };
        self.is_above[index.value()] = true;
        node.children.iter().try_for_each(|&child| self.enter(child, &here))?;
        self.is_above[index.value()] = false;
        Ok(())
    }

    /// Kept out of `enter`, whose frame is on the stack once for each level.
    #[inline(never)]
    fn place(&mut self, index: Index<Node>, matrix: &DAffine3, above: &Above) -> Result<()> {
        let node = &self.buffers.document.nodes[index.value()];
        let Some(mesh) = node.mesh else { return Ok(()) };
        let mesh_name = item(&self.mesh_names, mesh, "mesh")?.clone();
        let name = self.node_names[index.value()].clone().or(mesh_name.clone());
        let name = name.unwrap_or_else(|| format!("node {index}").into());
        let group = grouped(above, mesh_name);
        let is_skinned = node.skin.is_some();
        let instances = Instances::of(node, self.buffers)?;
        self.count(instances.count.saturating_sub(1))?;
        (0..instances.count).try_for_each(|instance| {
            let matrix = *matrix * instances.matrix(instance);
            let name = name.clone();
            (self.visit)(Placement { mesh, matrix, name, group: group.clone(), is_skinned })
        })
    }

    fn count(&mut self, more: usize) -> Result<()> {
        let most = limits::PLACEMENTS;
        self.placements = self.placements.saturating_add(more);
        ensure!(self.placements <= most, "its scene has over {most} nodes and instances; split it");
        Ok(())
    }
}

fn grouped(above: &Above, name: Option<Arc<str>>) -> Option<Arc<Group>> {
    name.map(|name| Group::within(above.group.clone(), name)).or_else(|| above.group.clone())
}

fn own_matrix(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    // A rotation that was rounded to a few digits would stretch the mesh.
    let rotation = rotation.and_then(|parts| DVec4::from(parts).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.unwrap_or([1.0; 3]).into(),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.unwrap_or_default().into(),
    )
}

/// The copies of a node's mesh: one, or those of `EXT_mesh_gpu_instancing`.
struct Instances<'a> {
    count: usize,
    translations: Option<Accessor<'a, 3>>,
    rotations: Option<Accessor<'a, 4>>,
    scales: Option<Accessor<'a, 3>>,
}

impl<'a> Instances<'a> {
    fn of(node: &Node, buffers: &'a Buffers<'_>) -> Result<Self> {
        let InstanceAttributes { translation, rotation, scale } =
            node.extensions.instancing.attributes;
        let translations = translation.map(|index| Accessor::new(buffers, index)).transpose()?;
        let rotations = rotation.map(|index| Accessor::new(buffers, index)).transpose()?;
        let scales = scale.map(|index| Accessor::new(buffers, index)).transpose()?;
        let counts = [
            translations.as_ref().map(|list| list.count),
            rotations.as_ref().map(|list| list.count),
            scales.as_ref().map(|list| list.count),
        ];
        let mut counts = counts.into_iter().flatten();
        let count = counts.next().unwrap_or(1);
        ensure!(counts.all(|other| other == count), "its instances' lists differ in length");
        Ok(Self { count, translations, rotations, scales })
    }

    fn matrix(&self, instance: usize) -> DAffine3 {
        compose(
            self.translations.as_ref().map(|list| list.get(instance)),
            self.rotations.as_ref().map(|list| list.get(instance)),
            self.scales.as_ref().map(|list| list.get(instance)),
        )
    }
}
