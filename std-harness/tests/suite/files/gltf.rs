//! glTF and GLB files.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use trailcast::{Aabb, Vec3};
use trailcast_std::{Level, read::gltf};

use super::assert_fails;
use crate::support::{assert_near, folder::Folder};

const FLOAT: u32 = 5126;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const FLOOR: [[f32; 3]; 4] = [[0., 0., 0.], [0., 0., 6.], [6., 0., 6.], [6., 0., 0.]];

/// A glTF file under construction.
#[derive(Clone)]
struct GltfBuilder {
    json: Value,
    buffer: Vec<u8>,
}

impl GltfBuilder {
    /// One node, with a floor of 6 by 6.
    fn floor() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [], "bufferViews": [],
        });
        let mut model = Self { json, buffer: Vec::new() };
        model.accessor(&FLOOR, FLOAT, "VEC3");
        model.accessor(&[0_u16, 1, 2, 0, 2, 3], UNSIGNED_SHORT, "SCALAR");
        model
    }

    /// Adds an accessor and a buffer view for it, and returns the index that they share.
    fn accessor(&mut self, elements: &[impl bytemuck::Pod], component: u32, kind: &str) -> usize {
        let bytes = bytemuck::cast_slice(elements);
        let number = self.json["accessors"].as_array().unwrap().len();
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        let accessor = json!({"bufferView": number, "componentType": component, "type": kind, "count": elements.len()});
        self.json["bufferViews"].as_array_mut().unwrap().push(view);
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        number
    }

    /// Sets the value at a JSON pointer.
    fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(parent).unwrap()[key] = value;
        self
    }

    fn text(&self, uri: Option<&str>) -> String {
        self.clone()
            .with("/buffers", json!([{"byteLength": self.buffer.len(), "uri": uri}]))
            .json
            .to_string()
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.text(None);
        text += &" ".repeat(text.len().wrapping_neg() % 4);
        let chunk =
            |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let chunks = [chunk(b"JSON", text.as_bytes()), chunk(b"BIN\0", &self.buffer)].concat();
        [&b"glTF\x02\0\0\0"[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
    }

    fn read(&self) -> anyhow::Result<Level> {
        gltf::parse(&self.glb(), None, 1.0)
    }
}

#[track_caller]
fn assert_floor(level: &Level, area: f64, [min, max]: [[f32; 3]; 2]) {
    assert_near(level.surface_area(), area, 1e-3);
    let Aabb { min: low, max: high } = level.bounds();
    assert!(low.distance(min.into()) + high.distance(max.into()) < 1e-3, "{low:?} to {high:?}");
    assert!(level.triangles().all(|[a, b, c]| (b - a).cross(c - a).y > 0.0));
}

const FLOOR_BOUNDS: [[f32; 3]; 2] = [[0.0; 3], [6.0, 0.0, 6.0]];

#[test]
fn a_mirrored_floor_is_walkable_and_twice_mirrored_is_as_it_was() {
    let folder = Folder::new();
    let mirrored = GltfBuilder::floor().with("/nodes/0/scale", json!([-1, 1, 1]));
    folder.write("mirrored.glb", mirrored.glb());
    let report = folder.json("bake mirrored.glb -o a.nav");
    assert!(
        report["walkable_area"].as_f64() > Some(15.0)
            && report["bounds"]["max"][0].as_f64() < Some(0.0)
    );
    let nodes = json!([{"scale": [-1, 1, 1], "children": [1]}, {"scale": [-1, 1, 1], "mesh": 0}]);
    assert_floor(&GltfBuilder::floor().with("/nodes", nodes).read().unwrap(), 36.0, FLOOR_BOUNDS);
}

#[test]
fn a_tree_of_nodes_places_and_names_each_use_of_a_mesh() {
    // A quarter turn about y, to four digits, takes +x to -z.
    let nodes = json!([
        {"name": "yard", "translation": [100, 2, 0], "rotation": [0, 0.707, 0, 0.707], "children": [1, 2]},
        {"name": "near", "mesh": 0, "scale": [2, 1, 1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 20, 0, 0, 1]},
        {"name": "in no scene", "mesh": 0},
    ]);
    let model = GltfBuilder::floor().with("/nodes", nodes).with("/meshes/0/name", json!("slab"));
    let model = model
        .with("/materials", json!([{"name": "water"}]))
        .with("/meshes/0/primitives/0/material", json!(0));
    let level = model.read().unwrap();
    assert_floor(&level, 108.0, [[100.0, 2.0, -26.0], [106.0, 2.0, 0.0]]);
    assert!(
        level.objects[0].names().eq(["near", "slab", "yard"]) && &*level.objects[1].name == "slab"
    );

    let folder = Folder::new();
    folder.write("yard.glb", model.glb());
    for glob in ["near", "yard", "slab", "water"] {
        let answer =
            folder.json(&format!("raycast yard.glb --from 103,9,-3 --dir 0,-1,0 --touch {glob}"));
        assert!(answer["block"].is_null() && answer["touches"][0]["name"] == "near", "{answer}");
    }
    folder.write("areas.toml", "[[areas]]\nmaterial = 'water'\narea = 5");
    folder.json("bake yard.glb -o a.nav --config areas.toml");
    folder.json("export a.nav -o a.obj");
    assert_eq!(folder.json("inspect a.obj")["shapes"], json!(["area_5"]));
    let sceneless = model.with("/scenes", json!([])).with("/scene", Value::Null);
    assert_eq!(sceneless.read().unwrap().objects.len(), 3);
}

#[test]
fn far_translations_that_cancel_lose_nothing() {
    let nodes = json!([{"translation": [-4_500_000, 0, 0], "children": [1]}, {"translation": [4_500_000.23, 0, 0], "mesh": 0}]);
    assert_floor(
        &GltfBuilder::floor().with("/nodes", nodes).read().unwrap(),
        36.0,
        [[0.23, 0.0, 0.0], [6.23, 0.0, 6.0]],
    );
}

#[test]
fn instances_of_one_node_are_each_placed() {
    let mut model = GltfBuilder::floor();
    let translations = model.accessor(&[[0.0_f32; 3], [20.0, 0.0, 0.0]], FLOAT, "VEC3");
    let scales = model.accessor(&[[1.0_f32; 3], [-2.0, 1.0, 1.0]], FLOAT, "VEC3");
    let extension = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": translations, "SCALE": scales}}});
    assert_floor(
        &model.with("/nodes/0/extensions", extension).read().unwrap(),
        108.0,
        [[0.0; 3], [20.0, 0.0, 6.0]],
    );
}

#[test]
fn strips_and_fans_keep_their_winding_and_lines_are_skipped() {
    let mut model = GltfBuilder::floor();
    let strip = model.accessor(&[0_u8, 1, 3, 2], 5121, "SCALAR");
    for primitive in [json!({"mode": 6}), json!({"mode": 5, "indices": strip})] {
        let lines = json!({"mode": 1, "attributes": {"POSITION": 0}});
        let model = model.clone().with("/meshes/0/primitives", json!([primitive, lines]));
        let model =
            model.with("/meshes/0/primitives/0/attributes", json!({"POSITION": 0, "_BATCH": 9}));
        assert_floor(&model.read().unwrap(), 36.0, FLOOR_BOUNDS);
    }
}

#[test]
fn quantised_positions_are_read_as_integers_or_as_fractions() {
    let mut model = GltfBuilder::floor();
    let positions = model.accessor(&[[0_i16; 4], [0, 0, 400, 0], [400, 0, 0, 0]], SHORT, "VEC3");
    let model = model
        .with("/bufferViews/2/byteStride", json!(8))
        .with("/meshes/0/primitives", json!([{"attributes": {"POSITION": positions}}]))
        .with("/extensionsRequired", json!(["KHR_mesh_quantization"]));
    let bounds = [[0.0; 3], [4.0, 0.0, 4.0]];
    assert_floor(
        &model.clone().with("/nodes/0/scale", json!([0.01, 0.01, 0.01])).read().unwrap(),
        8.0,
        bounds,
    );
    let model = model.with("/accessors/2/normalized", json!(true));
    assert_floor(
        &model.with("/nodes/0/scale", json!([327.67, 1, 327.67])).read().unwrap(),
        8.0,
        bounds,
    );
}

#[test]
fn sparse_values_replace_those_of_a_view_or_of_zeros() {
    let mut model = GltfBuilder::floor();
    let index_view = model.accessor(&[1_u16, 2, 3], UNSIGNED_SHORT, "SCALAR");
    let values = model.accessor(
        &[FLOOR[1], FLOOR[2], FLOOR[3]].map(|at| (Vec3::from(at) * 2.0).to_array()),
        FLOAT,
        "VEC3",
    );
    let indices = json!({"bufferView": index_view, "componentType": UNSIGNED_SHORT});
    let model = model.with(
        "/accessors/0/sparse",
        json!({"count": 3, "indices": indices, "values": {"bufferView": values}}),
    );
    for model in [model.clone(), model.clone().with("/accessors/0/bufferView", Value::Null)] {
        assert_floor(&model.read().unwrap(), 144.0, [[0.0; 3], [12.0, 0.0, 12.0]]);
    }
    assert_fails(
        model
            .with("/accessors/0/sparse/indices/bufferView", json!(1))
            .with("/accessors/0/count", json!(2))
            .read(),
        "out of order or range",
    );
}

#[test]
fn images_and_their_extensions_are_not_needed_but_compression_is_refused_by_name() {
    let model = GltfBuilder::floor()
        .with("/extensionsRequired", json!(["KHR_texture_basisu", "KHR_materials_unlit"]))
        .with("/images", json!([{"uri": "lost.ktx2"}]))
        .with("/textures", json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]))
        .with("/animations", json!([{"channels": [{"target": {"path": "pointer"}}]}]))
        .with("/scenes", json!([{"nodes": [0]}, {"name": "empty"}]));
    assert_floor(&model.read().unwrap(), 36.0, FLOOR_BOUNDS);
    for name in ["KHR_draco_mesh_compression", "EXT_meshopt_compression"] {
        assert_fails(model.clone().with("/extensionsRequired", json!([name])).read(), name);
    }
}

#[test]
fn buffers_come_from_the_file_itself_or_from_under_its_folder() {
    let folder = Folder::new();
    let model = GltfBuilder::floor();
    fs::create_dir_all(folder.0.path().join("model/data")).unwrap();
    ["outside.bin", "model/data/my floor.bin", "model/100%25.bin"]
        .iter()
        .for_each(|name| folder.write(name, &model.buffer));
    let embedded =
        format!("data:application/gltf-buffer;base64,{}", BASE64_STANDARD.encode(&model.buffer));
    for uri in [&*embedded, "data/my%20floor.bin", ".\\data\\my floor.bin", "100%25.bin"] {
        folder.write("model/a.gltf", format!("\u{feff}{}", model.text(Some(uri))));
        assert_eq!(folder.json("inspect model/a.gltf")["surface_area"], 36.0);
    }

    let outside = folder.0.path().join("outside.bin").display().to_string();
    let mut uris = vec![
        format!("file://{outside}"),
        outside.clone(),
        "../outside.bin".into(),
        "data/%2e%2e/%2e%2e/outside.bin".into(),
    ];
    #[cfg(unix)]
    uris.push(
        std::os::unix::fs::symlink(&outside, folder.0.path().join("model/link.bin"))
            .map(|()| "link.bin".into())
            .unwrap(),
    );
    for uri in uris {
        folder.write("model/a.gltf", model.text(Some(&uri)));
        folder.fails("inspect model/a.gltf", 1, "only files under the glTF's own folder");
    }
    folder.write("model/a.gltf", model.text(Some("100%25.bin")));
    folder.fails("mesh model/a.gltf -o model/100%25.bin", 1, "is an input");
    folder.write("model/a.gltf", model.text(Some("lost.bin")));
    folder.fails("inspect model/a.gltf", 1, "\"lost.bin\": there is no such file");
}

#[test]
fn a_fault_in_a_gltf_is_named() {
    let faults = [
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "no accessor 9"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(1), "should have 3"),
        ("/meshes/0/primitives/0/mode", json!(9), "mode"),
        ("/accessors/0/count", json!(3), "uses vertex 3, and has 3"),
        ("/accessors/0/count", json!(u64::MAX), "its view holds 4"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "its view holds 0"),
        ("/accessors/0/bufferView", Value::Null, "the file holds 0"),
        ("/accessors/1/count", json!(0), "no triangles"),
        ("/bufferViews/0/byteStride", json!(4), "only 4 apart"),
        ("/bufferViews/1/byteLength", json!(4000), "its buffer has only 60"),
        ("/nodes/0/children", json!([0]), "cycle through node 0"),
        ("/nodes/0/mesh", json!(1), "no mesh 1"),
        ("/nodes/0/translation", json!([1e30, 0, 0]), "node 0: the coordinate 1.000e30"),
        ("/nodes", json!({"version": 1}), "not sound glTF 2.0"),
        ("/scene", json!(4), "no scene 4"),
    ];
    for (pointer, value, message_part) in faults {
        assert_fails(GltfBuilder::floor().with(pointer, value).read(), message_part);
    }
    let whole = GltfBuilder::floor().glb();
    assert!((0..whole.len()).all(|len| gltf::parse(&whole[..len], None, 1.0).is_err()));
    assert_fails(
        gltf::parse(&[&whole[..8], &[0; 4], &whole[12..]].concat(), None, 1.0),
        "a length of 0",
    );
}

#[test]
fn nesting_and_instancing_have_limits() {
    let chain = |depth: usize, branches: usize| {
        let nodes = (1..=depth).map(|next| json!({"name": "n", "children": vec![next; branches]}));
        GltfBuilder::floor().with("/nodes", nodes.chain([json!({"mesh": 0})]).collect())
    };
    assert_floor(&chain(1000, 1).read().unwrap(), 36.0, FLOOR_BOUNDS);
    assert_eq!(chain(10, 2).read().unwrap().objects.len(), 1024);
    assert_fails(chain(1001, 1).read(), "nested over 1000 deep");
    assert_fails(chain(60, 2).read(), "over 1048576 nodes and instances");

    let mut model = chain(12, 2);
    let indices = model.accessor(&[0_u8; 30_000], 5121, "SCALAR");
    assert_fails(
        model.with("/meshes/0/primitives/0/indices", json!(indices)).read(),
        "over 33554432 triangles",
    );
}

#[test]
fn a_mesh_is_read_in_the_pose_that_a_viewer_shows() {
    let mut model = GltfBuilder::floor();
    let target = model.accessor(&[[0.0_f32, 5.0, 0.0]; 4], FLOAT, "VEC3");
    let morphed = model.with("/meshes/0/primitives/0/targets", json!([{"POSITION": target}]));
    let at_height = |y: f32| [[0.0, y, 0.0], [6.0, y, 6.0]];
    assert_floor(&morphed.read().unwrap(), 36.0, at_height(0.0));
    let morphed = morphed.with("/meshes/0/weights", json!([1]));
    assert_floor(&morphed.read().unwrap(), 36.0, at_height(5.0));
    assert_floor(
        &morphed.with("/nodes/0/weights", json!([0.5])).read().unwrap(),
        36.0,
        at_height(2.5),
    );

    let mut model = GltfBuilder::floor();
    let joints = model.accessor(&[[0_u16; 4]; 4], UNSIGNED_SHORT, "VEC4");
    let weights = model.accessor(&[[1.0_f32, 0.0, 0.0, 0.0]; 4], FLOAT, "VEC4");
    let nodes = json!([{"translation": [100, 0, 0], "children": [1]}, {"mesh": 0, "skin": 0}, {}]);
    let skinned = (model.with("/nodes", nodes).with("/scenes/0/nodes", json!([0, 2])))
        .with("/skins", json!([{"joints": [2]}]))
        .with(
            "/meshes/0/primitives/0/attributes",
            json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights}),
        );
    assert_floor(&skinned.read().unwrap(), 36.0, at_height(0.0));
    assert_floor(
        &skinned.with("/nodes/2/translation", json!([0, 3, 0])).read().unwrap(),
        36.0,
        at_height(3.0),
    );
}

#[test]
fn versions_extensions_and_chunks_that_are_unknown_are_treated_as_the_spec_says() {
    let model = GltfBuilder::floor;
    assert_fails(model().with("/asset/version", json!("3.0")).read(), "3.0");
    assert_fails(model().with("/asset/minVersion", json!("2.1")).read(), "2.1");
    assert_floor(&model().with("/asset/version", json!("2.7")).read().unwrap(), 36.0, FLOOR_BOUNDS);
    let level = model().with("/extensionsRequired", json!(["ACME_warp"])).read().unwrap();
    assert!(level.warnings.concat().contains("ACME_warp"));

    let text =
        model().text(Some(&format!("data:;base64,{}", BASE64_STANDARD.encode(model().buffer))));
    let text = format!("{text:0$}", text.len().next_multiple_of(4));
    let chunks =
        [&(text.len() as u32).to_le_bytes(), &b"JSON"[..], text.as_bytes(), b"\x04\0\0\0NOTEtext"]
            .concat();
    let glb = [&b"glTF\x02\0\0\0"[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat();
    assert_floor(&gltf::parse(&glb, None, 1.0).unwrap(), 36.0, FLOOR_BOUNDS);
}

#[test]
fn all_that_the_spec_allows_is_read() {
    let model = GltfBuilder::floor;
    let odd = (model().with("/meshes/0/primitives/0/extras", json!("note")))
        .with("/accessors/0/extras", json!([1]))
        .with("/accessors/0/count", json!(4.0));
    assert_floor(&odd.read().unwrap(), 36.0, FLOOR_BOUNDS);

    let folder = Folder::new();
    folder.write("lvl 12:30.bin", model().buffer);
    folder.write(
        "a.gltf",
        model().text(Some("lvl%2012%3A30.bin")).replace("\"mesh\":0", "\"mesh\":7,\"mesh\":0"),
    );
    assert_eq!(folder.json("inspect a.gltf")["surface_area"], 36.0);
    folder.fails("mesh a.gltf -o a.gltf", 1, "is an input");

    let scenes = json!([{"name": "Scene"}, {"name": "Castle", "nodes": [0]}]);
    assert_fails(model().with("/scenes", scenes).read(), "Castle");

    let mut downwards = model();
    let indices = downwards.accessor(&[0_u16, 2, 1, 0, 3, 2], UNSIGNED_SHORT, "SCALAR");
    let primitive = json!([{"attributes": {"POSITION": 0}, "indices": indices, "material": 0}]);
    let downwards = downwards.with("/meshes/0/primitives", primitive);
    folder.write("a.glb", downwards.with("/materials", json!([{"doubleSided": true}])).glb());
    folder.write("b.glb", model().glb());
    let [flipped, clean] = ["a", "b"].map(|name| folder.json(&format!("bake {name}.glb -o a.nav")));
    assert_eq!(flipped["walkable_area"], clean["walkable_area"]);
}

#[cfg(target_os = "linux")]
#[test]
fn thirty_million_instanced_triangles_are_refused_under_a_cap_on_memory() {
    let mut model = GltfBuilder::floor();
    let indices = model.accessor(&[0_u16, 1, 2].repeat(10_000), UNSIGNED_SHORT, "SCALAR");
    let nodes: Vec<Value> =
        (0..3000).map(|x| json!({"mesh": 0, "translation": [x, 0, 0]})).collect();
    let model = (model.with("/meshes/0/primitives/0/indices", json!(indices)))
        .with("/nodes", nodes.into())
        .with("/scenes/0/nodes", (0..3000).collect());
    let folder = Folder::new();
    folder.write("a.glb", model.glb());
    for call in
        ["inspect a.glb", "raycast a.glb --from 1,1,1 --dir 0,-1,0", "import a.glb -o a.nav"]
    {
        let error = folder.shell(&format!("ulimit -v 2000000; trailcast {call}"), 1);
        assert!(error.contains("not enough memory"), "{call}: {error}");
    }
}
