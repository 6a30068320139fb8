//! The manifests that Cargo loads before it compiles anything. Optional dependencies and those of
//! other platforms count, since it resolves them all.

use std::collections::{BTreeMap, BTreeSet};

use super::build::{Absence, Build};
use super::node::{Node, Place};
use super::paths::{clean, folders, is_glob, join, within};
use crate::findings::Problem;
use crate::member::parent;
use crate::packaging::clip;

/// Only vendored registries have more, and their crates have no path dependencies.
const MOST_CRATES: usize = 2000;

/// Requires all that a crate needs to be loaded, given its manifest's member path.
pub fn need_crates(build: &mut Build<'_>, manifest: &str, absence: Absence) {
    if !build.has_file(manifest) {
        return;
    }
    let start = parent(manifest).to_owned();
    let mut walk = Walk {
        build,
        absence,
        manifests: BTreeMap::new(),
        seen: BTreeSet::from([start.clone()]),
        pending: vec![start.clone()],
    };
    let root = walk.workspace_root(&start);
    walk.need_workspace(root.as_deref().unwrap_or(&start));
    while let Some(folder) = walk.pending.pop() {
        // Cargo reads the tests' dependencies of the members of the workspace that it builds in.
        let is_member = folder == start || (root.is_some() && walk.workspace_root(&folder) == root);
        walk.need_dependencies(&folder, is_member);
        walk.need_targets(&folder);
    }
}

/// Crates go by their folders.
struct Walk<'b, 'a> {
    build: &'b mut Build<'a>,
    absence: Absence,
    manifests: BTreeMap<String, Node>,
    seen: BTreeSet<String>,
    pending: Vec<String>,
}

impl Walk<'_, '_> {
    fn manifest(&mut self, folder: &str) -> Node {
        let parse = || self.build.toml(&join(folder, "Cargo.toml"));
        self.manifests.entry(folder.to_owned()).or_insert_with(parse).clone()
    }

    fn workspace_root(&mut self, folder: &str) -> Option<String> {
        if let Some(stated) = self.manifest(folder).get("package.workspace").text() {
            return clean(&join(folder, stated));
        }
        let above: Vec<&str> = [""].into_iter().chain(folders(folder)).chain([folder]).collect();
        let is_root = |root: &&str| {
            let workspace = self.manifest(root).get("workspace");
            let excluded = workspace.get("exclude");
            let mut excluded = excluded.strings().filter_map(|path| clean(&join(root, path)));
            workspace.is_set() && !excluded.any(|path| within(folder, &path).is_some())
        };
        above.into_iter().rev().find(is_root).map(str::to_owned)
    }

    fn need_crate(&mut self, base: &str, path: &str, place: &Place, reader: &str) {
        let Some(folder) = clean(path).and_then(|path| clean(&join(base, &path))) else { return };
        if self.build.need(&join(&folder, "Cargo.toml"), place, reader, self.absence)
            && self.seen.len() < MOST_CRATES
            && self.seen.insert(folder.clone())
        {
            self.pending.push(folder);
        }
    }

    fn need_workspace(&mut self, root: &str) {
        let manifest = self.manifest(root);
        if manifest.get("package").is_set() {
            self.need_crate(root, ".", &manifest.place, "the Cargo workspace is at");
        }
        for (member, place) in manifest.get("workspace.members").texts() {
            if !is_glob(member) {
                self.need_crate(root, member, place, "the Cargo workspace has a member at");
            }
        }
        for (_, patch) in manifest.get("patch").entries().flat_map(|(_, table)| table.entries()) {
            for (path, place) in patch.get("path").texts() {
                self.need_crate(root, path, place, "a Rust dependency is patched with");
            }
        }
    }

    fn need_dependencies(&mut self, folder: &str, with_tests: bool) {
        let manifest = self.manifest(folder);
        let targets = manifest.get("target");
        let scopes = [&manifest].into_iter().chain(targets.entries().map(|(_, table)| table));
        let kinds = ["dependencies", "build-dependencies", "dev-dependencies"];
        let kinds = &kinds[..if with_tests { 3 } else { 2 }];
        let tables: Vec<Node> =
            scopes.flat_map(|scope| kinds.iter().map(|kind| scope.get(kind))).collect();
        let root = self.workspace_root(folder).filter(|root| self.manifest(root).is_set());
        let package = manifest.get("package");
        let mut settings = tables.iter().chain([&package]).flat_map(Node::entries);
        if let Some((name, heir)) = settings.find(|(_, it)| inherits(it)).filter(|_| root.is_none())
        {
            let message = format!(
                "`{}` comes from a Cargo workspace whose own `Cargo.toml` the sdist does not \
                 ship, so installing from it fails",
                clip(name)
            );
            let problem = Problem::new(join(folder, "Cargo.toml"), message)
                .help("add the workspace's manifest to the sdist, or state the value in the crate");
            let is_doubtful = self.absence != Absence::Fails || self.build.wrapped;
            self.build.report(problem.doubtful_if(is_doubtful), &heir.place);
        }
        for (name, dependency) in tables.iter().flat_map(Node::entries) {
            let (base, stated) = match &root {
                Some(root) if inherits(dependency) => {
                    (root.as_str(), self.manifest(root).get("workspace.dependencies").get(name))
                }
                _ => (folder, dependency.clone()),
            };
            for (path, place) in stated.get("path").texts() {
                self.need_crate(base, path, place, "a Rust dependency is at");
            }
        }
    }

    fn need_targets(&mut self, folder: &str) {
        let manifest = self.manifest(folder);
        let (package, library) = (manifest.get("package"), manifest.get("lib"));
        let mut source = library.get("path");
        let members = self.build.members.below(folder);
        let has_rust = || members.iter().any(|member| member.path.ends_with(".rs"));
        if package.is_set() && !manifest.get("bin").is_set() && (library.is_set() || !has_rust()) {
            // Crates of the first edition may keep their library under its own name.
            let named = library.get("name").text().map(|name| format!("src/{name}.rs"));
            if !named.is_some_and(|path| self.build.has_file(&join(folder, &path))) {
                source = source.or(library.or(package.clone()).place.text("src/lib.rs"));
            }
        }
        for (path, place) in source.texts().chain(package.get("build").texts()) {
            self.build.need(&join(folder, path), place, "a crate is compiled from", self.absence);
        }
    }
}

fn inherits(setting: &Node) -> bool {
    setting.get("workspace").flag() == Some(true)
}
