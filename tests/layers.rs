//! Holds the source to its layers, so that no oracle can come to call the code that it judges.

mod common;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// What each module may use besides itself.
const MAY_USE: &[(&str, &str)] = &[
    ("space", ""),
    ("numeric", "space"),
    ("log", "space"),
    ("stage", "space numeric log"),
    ("admit", "space log stage"),
    ("invariant", "log stage"),
    ("pipeline", "space numeric log stage admit"),
    ("oracle", "space numeric log stage invariant"),
    ("reference", "stage pipeline oracle"),
    ("check", "space numeric log stage invariant oracle"),
    ("replay", "space numeric log stage admit pipeline reference check"),
    ("fault", "space numeric log stage admit pipeline reference"),
    ("remote", "space numeric log stage"),
    ("generate", "space numeric log stage admit"),
    ("shrink", "space numeric log stage pipeline check replay generate"),
    ("campaign", "space numeric log stage check replay generate shrink"),
    (
        "report",
        "space numeric log stage admit pipeline reference check replay fault generate shrink campaign",
    ),
    ("harness", "space numeric log stage pipeline check replay generate shrink campaign report fuzz_target"),
    (
        "cli",
        "space numeric log stage pipeline reference check replay fault remote generate shrink campaign report",
    ),
];

/// The modules that some code names after `crate::`, or after as many `super::` as reach the crate's root.
fn used(source: &str, depth: usize) -> BTreeSet<String> {
    let code: String =
        source.lines().map(|line| line.split("//").next().unwrap()).collect::<String>().replace(' ', "");
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let name = |path: &str| path.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect::<String>();
    let mut modules = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        modules.insert(name(path));
        let mut open = 0;
        for (at, c) in path.char_indices() {
            open += i32::from(c == '{') - i32::from(c == '}');
            match (open, c) {
                (0, _) => break,
                (1, '{' | ',') => _ = modules.insert(name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    // It is a method of a type of the stage layer, and gives the pipeline.
    modules.extend(code.contains("Engine::reference").then(|| "pipeline".to_owned()));
    modules.remove("");
    modules
}

fn visit(folder: &Path, depth: usize, allowed: &[&str]) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            visit(&path, depth + 1, allowed);
            continue;
        }
        for module in
            used(&fs::read_to_string(&path).unwrap(), depth + usize::from(!path.ends_with("mod.rs")))
        {
            assert!(allowed.contains(&module.as_str()), "{} uses {module}", path.display());
        }
    }
}

#[test]
fn every_module_keeps_to_its_layer() {
    for folder in fs::read_dir(common::root().join("src"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
    {
        let (own, others) =
            MAY_USE.iter().find(|(name, _)| folder.ends_with(name)).expect("a layer for each module");
        visit(&folder, 1, &others.split(' ').chain([*own]).collect::<Vec<_>>());
    }
}

#[test]
fn every_way_to_name_a_module_is_seen() {
    let source = "use crate::{\n a::{X, y::Z},\n b,\n}; // crate::no\n crate::c::f(); use super::super::d; use super::own;";
    assert_eq!(Vec::from_iter(used(source, 2)), ["a", "b", "c", "d"]);
}

type Name = Vec<String>;

fn names_in(tree: &syn::UseTree, prefix: &[String]) -> Vec<Name> {
    let with = |last: &syn::Ident| [prefix, &[last.to_string()]].concat();
    match tree {
        syn::UseTree::Path(path) => names_in(&path.tree, &with(&path.ident)),
        syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
            vec![with(ident)]
        }
        syn::UseTree::Glob(_) => vec![prefix.to_vec()],
        syn::UseTree::Group(group) => group.items.iter().flat_map(|item| names_in(item, prefix)).collect(),
    }
}

/// What a module's `use` items name, from the crate's root.
fn imports(module: &[String], source: &str) -> Vec<Name> {
    let from_root = |name: Name| {
        name.into_iter().fold(module.to_vec(), |mut path, part| {
            match part.as_str() {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" => {}
                _ => path.push(part),
            }
            path
        })
    };
    let items = syn::parse_file(source).unwrap().items.into_iter();
    let trees = items.filter_map(|item| if let syn::Item::Use(item) = item { Some(item.tree) } else { None });
    trees.flat_map(|tree| names_in(&tree, &[])).map(from_root).collect()
}

fn modules(folder: &Path, parent: &[String]) -> Vec<(Name, String)> {
    let of_entry = |path: std::path::PathBuf| {
        let stem = common::stem(&path).to_owned();
        let own = Vec::from_iter((!["mod", "lib", "main"].contains(&stem.as_str())).then_some(stem));
        let name = [parent, &own].concat();
        match path.extension() {
            _ if path.is_dir() => modules(&path, &name),
            Some(extension) if extension == "rs" => vec![(name, fs::read_to_string(&path).unwrap())],
            _ => Vec::new(),
        }
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| of_entry(entry.unwrap().path())).collect()
}

/// The module that defines something, through any that export it again.
fn home<'a>(name: &'a [String], imports: &'a BTreeMap<Name, Vec<Name>>) -> &'a [String] {
    let length = (0..=name.len()).rev().find(|length| imports.contains_key(&name[..*length])).unwrap();
    let module = &name[..length];
    let exported = imports[module].iter().find(|other| other.last() == name.get(length) && *other != name);
    exported.map_or(module, |other| home(other, imports))
}

/// The modules that come round to importing themselves. A module and its children may use each other.
fn in_circles(modules: Vec<(Name, String)>) -> Vec<String> {
    let all = BTreeMap::from_iter(modules.iter().map(|(name, source)| (name.clone(), imports(name, source))));
    let is_in_circle = |start: &&Name| {
        let (mut reached, mut next) = (BTreeSet::new(), vec![&start[..]]);
        while let Some(module) = next.pop() {
            let homes = all[module].iter().map(|name| home(name, &all));
            let others = homes.filter(|other| !other.starts_with(module) && !module.starts_with(other));
            next.extend(others.filter(|other| reached.insert(*other)));
        }
        reached.contains(&start[..])
    };
    all.keys().filter(is_in_circle).map(|name| name.join("::")).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for folder in ["src", "peers/src"] {
        assert_eq!(in_circles(modules(&common::root().join(folder), &[])), [""; 0], "in {folder}");
    }
}

#[test]
fn a_circle_is_seen_through_a_module_that_exports_again() {
    let files = [
        ("", ""),
        ("m", "pub use a::A;"),
        ("m a", "use super::b::{self, B};"),
        ("m b", "use crate::m::A;"),
        ("m c", "use super::A;"),
    ];
    let modules =
        files.map(|(name, source)| (name.split_whitespace().map(Into::into).collect(), source.into()));
    assert_eq!(in_circles(modules.to_vec()), ["m::a", "m::b"]);
}
