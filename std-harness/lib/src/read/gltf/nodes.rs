//! Traverses a glTF's node hierarchy, and gives each use of a mesh its world transform and its
//! names.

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
pub(super) struct MeshInstance {
    pub(super) mesh: Index<Mesh>,
    pub(super) matrix: DAffine3,
    /// The node's name, or else the mesh's.
    pub(super) name: Arc<str>,
    /// The mesh's name, within the names of the node's ancestors.
    pub(super) group: Option<Arc<Group>>,
    pub(super) node: Index<Node>,
}

/// Calls `visit` for each use of a mesh, depth first.
pub(super) fn traverse(
    buffers: &Buffers<'_>,
    visit: &mut dyn FnMut(MeshInstance) -> Result<()>,
) -> Result<()> {
    let document = buffers.document;
    let shared = |name: &Option<String>| name.as_deref().filter(|it| !it.is_empty()).map(Arc::from);
    let mut traversal = NodeTraversal {
        buffers,
        visit,
        node_names: document.nodes.iter().map(|node| shared(&node.name)).collect(),
        mesh_names: document.meshes.iter().map(|mesh| shared(&mesh.name)).collect(),
        is_ancestor: vec![false; document.nodes.len()],
        instance_count: 0,
    };
    let top = Inherited { matrix: DAffine3::IDENTITY, group: None, depth: 0 };
    document.roots()?.into_iter().try_for_each(|root| traversal.enter(root, &top))
}

struct NodeTraversal<'a> {
    buffers: &'a Buffers<'a>,
    visit: &'a mut dyn FnMut(MeshInstance) -> Result<()>,
    node_names: Vec<Option<Arc<str>>>,
    mesh_names: Vec<Option<Arc<str>>>,
    /// For each node, whether it is an ancestor of the current node. Entering an ancestor means a
    /// cycle.
    is_ancestor: Vec<bool>,
    instance_count: usize,
}

/// What a node inherits from its ancestors.
struct Inherited {
    matrix: DAffine3,
    group: Option<Arc<Group>>,
    depth: usize,
}

impl NodeTraversal<'_> {
    fn enter(&mut self, index: Index<Node>, inherited: &Inherited) -> Result<()> {
        let node = item(&self.buffers.document.nodes, index, "node")?;
        ensure!(!self.is_ancestor[index.value()], "its nodes form a cycle through node {index}");
        let limit = limits::NODE_DEPTH;
        ensure!(inherited.depth <= limit, "its nodes are nested over {limit} deep; flatten them");
        self.count(1)?;

        let matrix = inherited.matrix * local_matrix(node);
        let name = self.node_names[index.value()].clone();
        self.visit_instances(index, &matrix, inherited).with_context(|| match &name {
            Some(name) => format!("node \"{}\"", shorten(name)),
            None => format!("node {index}"),
        })?;
        let here =
            Inherited { matrix, group: grouped(inherited, name), depth: inherited.depth + 1 };
        self.is_ancestor[index.value()] = true;
        node.children.iter().try_for_each(|&child| self.enter(child, &here))?;
        self.is_ancestor[index.value()] = false;
        Ok(())
    }

    /// Visits each instance of a node's mesh. It is not inlined, to keep the stack frame of the
    /// recursive `enter` small.
    #[inline(never)]
    fn visit_instances(
        &mut self,
        index: Index<Node>,
        matrix: &DAffine3,
        inherited: &Inherited,
    ) -> Result<()> {
        let node = &self.buffers.document.nodes[index.value()];
        let Some(mesh) = node.mesh else { return Ok(()) };
        let mesh_name = item(&self.mesh_names, mesh, "mesh")?.clone();
        let name = self.node_names[index.value()].clone().or(mesh_name.clone());
        let name = name.unwrap_or_else(|| format!("node {index}").into());
        let group = grouped(inherited, mesh_name);
        let instances = Instances::of(node, self.buffers)?;
        self.count(instances.count.saturating_sub(1))?;
        (0..instances.count).try_for_each(|instance| {
            let matrix = *matrix * instances.matrix(instance);
            let name = name.clone();
            (self.visit)(MeshInstance { mesh, matrix, name, group: group.clone(), node: index })
        })
    }

    fn count(&mut self, more: usize) -> Result<()> {
        let limit = limits::NODE_INSTANCES;
        self.instance_count = self.instance_count.saturating_add(more);
        ensure!(
            self.instance_count <= limit,
            "its scene has over {limit} nodes and instances; split it"
        );
        Ok(())
    }
}

fn grouped(inherited: &Inherited, name: Option<Arc<str>>) -> Option<Arc<Group>> {
    name.map(|name| Group::nested_in(inherited.group.clone(), name))
        .or_else(|| inherited.group.clone())
}

pub(super) fn local_matrix(node: &Node) -> DAffine3 {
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
    // Renormalise, since a quaternion that was rounded to a few digits would scale the mesh.
    let rotation = rotation.and_then(|xyzw| DVec4::from(xyzw).try_normalize());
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
