//! Parses a glTF's JSON. Only the parts that hold geometry are read, so that nothing in an image, a
//! texture or an animation can stop a level from loading.
//!
//! The `gltf` crate's validation is not used, since it panics on some faults and refuses many
//! harmless files. Instead [`item`] checks every index where it is followed.

use anyhow::{Context, Result, anyhow, bail, ensure};
use gltf::json::{Accessor, Buffer, Index, buffer::View, mesh::Primitive};
use serde::Deserialize;

use crate::read::text;

/// Extensions without which the geometry can't be read.
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    extensions_required: Vec<String>,
    scene: Option<Index<Scene>>,
    scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) materials: Vec<Material>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<View>,
    pub(super) buffers: Vec<Buffer>,
}

#[derive(Deserialize)]
struct Scene {
    #[serde(default)]
    nodes: Vec<Index<Node>>,
}

/// A node with its transform in `f64`. The `gltf` crate's node uses `f32`, which rounds an
/// Earth-centred position to half a metre.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: Option<String>,
    pub(super) children: Vec<Index<Node>>,
    pub(super) mesh: Option<Index<Mesh>>,
    pub(super) skin: Option<u32>,
    pub(super) matrix: Option<[f64; 16]>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(default, rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Instancing,
}

#[derive(Default, Deserialize)]
pub(super) struct Instancing {
    pub(super) attributes: InstanceAttributes,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct InstanceAttributes {
    pub(super) translation: Option<Index<Accessor>>,
    pub(super) rotation: Option<Index<Accessor>>,
    pub(super) scale: Option<Index<Accessor>>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub(super) name: Option<String>,
    #[serde(default)]
    pub(super) primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
pub(super) struct Material {
    pub(super) name: Option<String>,
}

impl Document {
    /// Parses a glTF or a GLB. Also returns a GLB's binary chunk.
    pub(super) fn open(bytes: &[u8]) -> Result<(Self, Option<&[u8]>)> {
        let (json, embedded) =
            if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let json = text::decode(json);
        let json = json.trim_end_matches('\0');
        let document: Self = serde_json::from_str(json)
            .map_err(|error| anyhow!("it is not sound glTF 2.0: {error}; export it again"))?;
        let required = |name: &&&str| document.extensions_required.iter().any(|it| it == *name);
        if let Some(name) = COMPRESSIONS.iter().find(required) {
            bail!("it needs the extension {name}; export it without compression");
        }
        Ok((document, embedded))
    }

    /// The root nodes of the default scene, or else of the first scene that has any. Failing that,
    /// every node that has no parent.
    pub(super) fn roots(&self) -> Result<Vec<Index<Node>>> {
        let scene = self.scene.map(|scene| item(&self.scenes, scene, "scene")).transpose()?;
        if let Some(scene) = scene.or(self.scenes.iter().find(|scene| !scene.nodes.is_empty())) {
            return Ok(scene.nodes.clone());
        }
        let mut is_root = vec![true; self.nodes.len()];
        for &child in self.nodes.iter().flat_map(|node| &node.children) {
            item(&self.nodes, child, "node")?;
            is_root[child.value()] = false;
        }
        ensure!(is_root.is_empty() || is_root.contains(&true), "its nodes form a cycle");
        Ok((0..)
            .zip(is_root)
            .filter(|&(_, is_root)| is_root)
            .map(|(at, _)| Index::new(at))
            .collect())
    }
}

/// Splits a GLB into its JSON chunk and its binary chunk.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let stated = bytes.get(8..).and_then(<[u8]>::first_chunk);
    let stated = u32::from_le_bytes(*stated.context("it is cut short within its header")?) as usize;
    ensure!(
        (12..=bytes.len()).contains(&stated),
        "its header gives a length of {stated} bytes, and it has {}; is it cut short?",
        bytes.len()
    );
    let glb = gltf::Glb::from_slice(&bytes[..stated])
        .map_err(|error| anyhow!("it is not a sound GLB: {error}; export it again as glTF 2.0"))?;
    // The chunks follow the 12-byte file header, each with an 8-byte header of its own.
    let (json, rest) = bytes[12 + 8..].split_at(glb.json.len());
    Ok((json, glb.bin.map(|bin| &rest[8..][..bin.len()])))
}

/// Follows an index into one of the document's lists. `kind` names the list in the error.
pub(super) fn item<'a, T, U>(list: &'a [T], index: Index<U>, kind: &str) -> Result<&'a T> {
    let index = index.value();
    let count = list.len();
    list.get(index).with_context(|| format!("there is no {kind} {index}; the file has {count}"))
}
