//! Parses a glTF's JSON. Only the parts that hold geometry are read, so that nothing in an image, a
//! texture or an animation can stop a level from loading.
//!
//! The `gltf` crate's validation is not used, since it panics on some faults and refuses many
//! harmless files. Instead [`item`] checks every index where it is followed.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gltf::json::{Accessor, Buffer, Index, buffer::View, mesh::Primitive};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::container::split_glb;
use crate::{
    memory,
    read::text::{self, shorten},
};

/// Extensions without which the geometry can't be read.
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

/// How the names start of the extensions that are read, or that can't change any geometry.
const KNOWN_EXTENSIONS: [&str; 7] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_",
    "KHR_animation_",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_texture_",
];

/// The keys of [`Document`], and that of its [`Asset`].
const PARTS: [&str; 11] = [
    "asset",
    "extensionsRequired",
    "scene",
    "scenes",
    "nodes",
    "meshes",
    "skins",
    "materials",
    "accessors",
    "bufferViews",
    "buffers",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    extensions_required: Vec<String>,
    scene: Option<Index<Scene>>,
    scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) skins: Vec<Skin>,
    pub(super) materials: Vec<Material>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<View>,
    pub(super) buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asset {
    version: Option<Value>,
    min_version: Option<Value>,
}

#[derive(Deserialize)]
struct Scene {
    name: Option<String>,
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
    pub(super) skin: Option<Index<Skin>>,
    /// The weights of its mesh's morph targets, in place of the mesh's own.
    pub(super) weights: Option<Vec<f64>>,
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
    #[serde(default)]
    pub(super) weights: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Vec<Index<Node>>,
    pub(super) inverse_bind_matrices: Option<Index<Accessor>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Material {
    pub(super) name: Option<String>,
    #[serde(default)]
    pub(super) double_sided: bool,
}

impl Document {
    /// Parses a glTF or a GLB. Also returns a GLB's binary chunk.
    pub(super) fn open(bytes: &[u8]) -> Result<(Self, Option<&[u8]>)> {
        let (json, embedded) =
            if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let json = text::decode(json);
        let parts: HashMap<String, &RawValue> =
            serde_json::from_str(json.trim_end_matches('\0')).map_err(unsound)?;
        let mut tree = serde_json::Map::new();
        for (key, raw) in PARTS.into_iter().filter_map(|key| Some((key, parts.get(key)?.get()))) {
            let values = raw.bytes().filter(|&byte| byte == b',').count();
            memory::check(values, 400, "read its JSON; split the scene")?;
            tree.insert(key.into(), normalized(serde_json::from_str(raw).map_err(unsound)?));
        }
        // Another version may lay everything out differently.
        if let Some(asset) = tree.get("asset") {
            Asset::deserialize(asset).map_err(unsound)?.check()?;
        }
        let document: Self =
            serde_path_to_error::deserialize(Value::Object(tree)).map_err(unsound)?;
        let required = |name: &&&str| document.extensions_required.iter().any(|it| it == *name);
        if let Some(name) = COMPRESSIONS.iter().find(required) {
            bail!("it needs the extension {name}; export it without compression");
        }
        Ok((document, embedded))
    }

    /// A warning that names the required extensions which aren't understood, if there are any.
    pub(super) fn unknown_extensions(&self) -> Option<String> {
        let is_unknown = |name: &&String| !KNOWN_EXTENSIONS.iter().any(|it| name.starts_with(it));
        let names: Vec<String> = self
            .extensions_required
            .iter()
            .filter(is_unknown)
            .take(16)
            .map(|it| shorten(it))
            .collect();
        let names = names.join(", ");
        (!names.is_empty())
            .then(|| format!("it requires {names}, and is read without; its geometry may be wrong"))
    }

    /// Why the level is empty. It names another scene that has nodes, if there is one.
    pub(super) fn emptiness(&self) -> String {
        let filled = || (0..).zip(&self.scenes).filter(|(_, scene)| !scene.nodes.is_empty());
        let read = self.scene.map(|scene| scene.value()).or(filled().next().map(|it| it.0));
        match filled().find(|&(index, _)| Some(index) != read) {
            Some((index, Scene { name, .. })) => format!(
                "its default scene has no triangles; if the level is scene {index}{}, make that the \
                 default and export it again",
                name.as_ref().map_or_else(String::new, |name| format!(", \"{}\"", shorten(name)))
            ),
            None => "its scene has no triangles".into(),
        }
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

impl Asset {
    fn check(&self) -> Result<()> {
        let parse = |version: &Value| {
            let text = version.as_str().map_or_else(|| version.to_string(), Into::into);
            let mut parts = text.split('.').map(|part| part.trim().parse().unwrap_or(u32::MAX));
            ([parts.next(), parts.next()].map(Option::unwrap_or_default), shorten(&text))
        };
        if let Some(([major, _], text)) = self.version.as_ref().map(parse) {
            ensure!(major == 2, "its version is {text}; export it as glTF 2.0");
        }
        if let Some((least, text)) = self.min_version.as_ref().map(parse) {
            ensure!(least <= [2, 0], "its minVersion is {text}; export it as glTF 2.0");
        }
        Ok(())
    }
}

fn unsound(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("it is not sound glTF 2.0: {error}; export it again")
}

/// The JSON without its `extras`, which may be anything, and with `4.0` as the integer that it is.
/// A `Value` has already kept only the last of any repeated key.
fn normalized(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(normalized).collect(),
        Value::Object(fields) => {
            let kept =
                fields.into_iter().filter(|(key, value)| key != "extras" && !value.is_null());
            kept.map(|(key, value)| (key, normalized(value))).collect()
        }
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) if float == f64::from(float as u32) => (float as u32).into(),
            _ => number.into(),
        },
        other => other,
    }
}

/// Follows an index into one of the document's lists. `kind` names the list in the error.
pub(super) fn item<'a, T, U>(list: &'a [T], index: Index<U>, kind: &str) -> Result<&'a T> {
    let index = index.value();
    let count = list.len();
    list.get(index).with_context(|| format!("there is no {kind} {index}; the file has {count}"))
}
