//! Poses a glTF's vertices as they are at rest: by the default weights of their morph targets, and
//! then by their skin's joints or else their node.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, DMat4, DVec3};
use gltf::json::{Index, mesh::Semantic, validation::Checked};

use super::{
    accessor::Accessor,
    buffers::Buffers,
    document::{Skin, item},
    mesh::DecodedPrimitive,
    nodes::{MeshInstance, local_matrix},
};
use crate::limits;

pub(super) struct Poser<'a> {
    buffers: &'a Buffers<'a>,
    parents: HashMap<usize, usize>,
    /// For each skin so far, the matrices that take its mesh into the world, one for each joint.
    skins: HashMap<usize, Vec<DAffine3>>,
}

impl<'a> Poser<'a> {
    pub(super) fn new(buffers: &'a Buffers<'a>) -> Self {
        let nodes = buffers.document.nodes.iter().enumerate();
        let parents =
            nodes.flat_map(|(at, node)| node.children.iter().map(move |it| (it.value(), at)));
        Self { buffers, parents: parents.collect(), skins: HashMap::new() }
    }

    /// A primitive's vertices in the world, and whether they are mirrored there.
    pub(super) fn pose(
        &mut self,
        instance: &MeshInstance,
        primitive: &DecodedPrimitive<'_>,
    ) -> Result<(Vec<DVec3>, bool)> {
        let document = self.buffers.document;
        let node = &document.nodes[instance.node.value()];
        let weights =
            node.weights.as_ref().unwrap_or(&document.meshes[instance.mesh.value()].weights);
        let mut vertices = self.morphed(primitive, weights)?;
        let matrix = match node.skin {
            // A skinned mesh ignores its own node.
            Some(skin) => {
                self.skin(skin, primitive, &mut vertices).with_context(|| format!("skin {skin}"))?
            }
            None => {
                vertices.iter_mut().for_each(|it| *it = instance.matrix.transform_point3(*it));
                instance.matrix
            }
        };
        Ok((vertices, matrix.matrix3.determinant() < 0.0))
    }

    fn morphed(&self, primitive: &DecodedPrimitive<'_>, weights: &[f64]) -> Result<Vec<DVec3>> {
        let mut vertices = primitive.vertices.clone();
        for (target, &weight) in primitive.source.targets.iter().flatten().zip(weights) {
            let Some(offsets) = target.positions.filter(|_| weight != 0.0) else { continue };
            let offsets = Accessor::<3>::for_each_of(elements(primitive), self.buffers, offsets)?;
            for (vertex, &index) in vertices.iter_mut().zip(&primitive.used) {
                *vertex += weight * DVec3::from(offsets.get(index));
            }
        }
        Ok(vertices)
    }

    /// Moves each vertex by its joints. Returns the matrix of one of them.
    fn skin(
        &mut self,
        skin: Index<Skin>,
        primitive: &DecodedPrimitive<'_>,
        vertices: &mut [DVec3],
    ) -> Result<DAffine3> {
        if !self.skins.contains_key(&skin.value()) {
            let matrices =
                self.joint_matrices(item(&self.buffers.document.skins, skin, "skin")?)?;
            self.skins.insert(skin.value(), matrices);
        }
        let matrices = &self.skins[&skin.value()];
        let attribute =
            |semantic| primitive.source.attributes.get(&Checked::Valid(semantic)).copied();
        let sets = (0..).map_while(|set| {
            attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set)))
        });
        let open = |index| Accessor::<4>::for_each_of(elements(primitive), self.buffers, index);
        let sets = sets.map(|(joints, weights)| Ok((open(joints)?, open(weights)?)));
        let sets = sets.collect::<Result<Vec<_>>>()?;

        let mut last_matrix = DAffine3::IDENTITY;
        for (vertex, &index) in vertices.iter_mut().zip(&primitive.used) {
            let influences = sets.iter().flat_map(|(joints, weights)| {
                joints.get(index).into_iter().zip(weights.get(index))
            });
            let mut sum = DVec3::ZERO;
            let mut total = 0.0;
            for (joint, weight) in influences.filter(|&(_, weight)| weight > 0.0) {
                last_matrix = *matrices
                    .get(joint as usize)
                    .with_context(|| format!("it has no joint {joint}"))?;
                sum += weight * last_matrix.transform_point3(*vertex);
                total += weight;
            }
            *vertex = if total > 0.0 { sum / total } else { *vertex };
        }
        Ok(last_matrix)
    }

    fn joint_matrices(&self, skin: &Skin) -> Result<Vec<DAffine3>> {
        let nodes = &self.buffers.document.nodes;
        let open = |index| Accessor::<16>::for_each_of(skin.joints.len(), self.buffers, index);
        let inverse_binds = skin.inverse_bind_matrices.map(open).transpose()?;
        let matrix_of = |(number, &joint): (usize, &Index<_>)| {
            item(nodes, joint, "node")?;
            let inverse_bind =
                inverse_binds.as_ref().map(|it| DMat4::from_cols_array(&it.get(number)));
            let mut matrix = inverse_bind.map_or(DAffine3::IDENTITY, DAffine3::from_mat4);
            let upwards =
                std::iter::successors(Some(joint.value()), |node| self.parents.get(node).copied());
            for (depth, node) in upwards.enumerate() {
                let limit = limits::NODE_DEPTH;
                ensure!(depth <= limit, "its joints form a cycle, or are nested over {limit} deep");
                matrix = local_matrix(&nodes[node]) * matrix;
            }
            Ok(matrix)
        };
        skin.joints.iter().enumerate().map(matrix_of).collect()
    }
}

/// How many elements an attribute of a primitive needs.
fn elements(primitive: &DecodedPrimitive<'_>) -> usize {
    primitive.used.iter().max().map_or(0, |last| last + 1)
}
