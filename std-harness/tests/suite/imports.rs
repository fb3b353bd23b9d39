//! The core's files import each other one way, as docs/architecture.md says.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{ItemMod, ItemUse, UseTree, Visibility, visit::Visit};

/// A path such as `nav::tiles::links`, by its segments.
type Segments = Vec<String>;

/// The modules that each module imports from.
type Graph = BTreeMap<Segments, BTreeSet<Segments>>;

/// What one file names outside its tests.
#[derive(Default)]
struct Names {
    children: Vec<String>,
    /// The path behind each name that a `use` brings in.
    in_scope: BTreeMap<String, Segments>,
    /// The paths that it imports or spells out. A re-export only passes a name on, so isn't one.
    used: Vec<Segments>,
}

impl Names {
    fn add(&mut self, prefix: &[String], tree: &UseTree, is_used: bool) {
        let extended = |ident: &syn::Ident| [prefix, &[ident.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(path) => return self.add(&extended(&path.ident), &path.tree, is_used),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add(prefix, tree, is_used));
            }
            UseTree::Name(name) if name.ident == "self" => (prefix.last().cloned(), prefix.into()),
            UseTree::Name(name) => (Some(name.ident.to_string()), extended(&name.ident)),
            UseTree::Rename(name) => (Some(name.rename.to_string()), extended(&name.ident)),
            UseTree::Glob(_) => (None, prefix.into()),
        };
        self.in_scope.extend(name.map(|name| (name, path.clone())));
        self.used.extend(is_used.then_some(path));
    }
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add(&[], &item.tree, matches!(item.vis, Visibility::Inherited));
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        let is_test = |attribute: &syn::Attribute| {
            attribute.meta.require_list().is_ok_and(|list| list.tokens.to_string() == "test")
        };
        if item.content.is_none() && !item.attrs.iter().any(is_test) {
            self.children.push(item.ident.to_string());
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}

fn read_core() -> BTreeMap<Segments, Names> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src");
    let mut files = BTreeMap::new();
    let mut unread = vec![Segments::new()];
    while let Some(module) = unread.pop() {
        let stem = source.join(module.join("/"));
        let candidates = [stem.with_extension("rs"), stem.join("mod.rs"), stem.join("lib.rs")];
        let text = candidates.iter().find_map(|file| fs::read_to_string(file).ok());
        let mut names = Names::default();
        names.visit_file(&syn::parse_file(&text.expect("a file for each module")).unwrap());
        unread.extend(names.children.iter().map(|child| inside(&module, child)));
        files.insert(module, names);
    }
    files
}

fn inside(module: &[String], child: &str) -> Segments {
    [module, &[child.into()]].concat()
}

/// The module that defines what `path` names in `from`, or `None` for another crate's.
fn resolve(
    files: &BTreeMap<Segments, Names>,
    from: &[String],
    path: &[String],
) -> Option<Segments> {
    let mut module = from.to_vec();
    for (index, segment) in path.iter().enumerate() {
        let import = files[&module].in_scope.get(segment).filter(|path| path[0] != *segment);
        match segment.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            child if files.contains_key(&inside(&module, child)) => module.push(child.into()),
            _ => match import {
                Some(to) => return resolve(files, &module, &[to, &path[index + 1..]].concat()),
                None => return (index > 0).then_some(module),
            },
        }
    }
    Some(module)
}

fn imports() -> Graph {
    let files = read_core();
    let imports_of = |module: &Segments| {
        let targets = files[module].used.iter().filter_map(|path| resolve(&files, module, path));
        (module.clone(), targets.filter(|target| target != module).collect())
    };
    let graph: Graph = files.keys().map(imports_of).collect();
    assert!(graph.values().flatten().count() > 3 * graph.len(), "most imports were not found");
    graph
}

/// Under `parent`, a module imports only from itself and from the rows before its own.
fn assert_layers(parent: &[&str], rows: &[&[&str]]) {
    let layer = |module: &Segments| {
        let name = module.get(parent.len()).filter(|_| module[..parent.len()] == *parent)?;
        let row = rows.iter().position(|row| row.contains(&name.as_str()));
        Some((row.unwrap_or_else(|| panic!("{module:?} is in no layer")), name.clone()))
    };
    for (module, targets) in imports() {
        for target in targets {
            if let (Some(from), Some(to)) = (layer(&module), layer(&target)) {
                assert!(to.0 < from.0 || to == from, "{module:?} imports {target:?}");
            }
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    // Only circles are left once no file remains that imports nothing, or that nothing imports.
    let mut graph = imports();
    loop {
        let before = graph.clone();
        graph.retain(|module, targets| {
            targets.iter().any(|target| before.contains_key(target))
                && before.values().any(|targets| targets.contains(module))
        });
        if graph.len() == before.len() {
            break;
        }
    }
    assert!(graph.is_empty(), "{:?}", graph.keys());
}

#[test]
fn each_layer_builds_only_on_those_before_it() {
    let rows: &[&[&str]] = &[
        &["log"],
        &["error"],
        &["memory", "math"],
        &["geometry"],
        &["bvh"],
        &["scene", "tile"],
        &["bake", "nav"],
        &["jump"],
        &["stream", "crowd"],
        &["draw", "defmt_format", "prelude"],
    ];
    assert_layers(&[], rows);
}

#[test]
fn each_part_of_nav_builds_only_on_those_before_it() {
    let rows = [
        "tiles",
        "filter",
        "navigator",
        "route",
        "search",
        "path",
        "query",
        "corridor",
        "follower",
    ];
    assert_layers(&["nav"], &rows.each_ref().map(std::slice::from_ref));
}
