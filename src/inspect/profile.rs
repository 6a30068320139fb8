//! What `inspect` says of one artifact. Its fields are those of the JSON output.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::dependencies::{self, Dependency};
use super::is_passage;
use super::native::{self, Binary};
use super::sizes::{self, Part};
use crate::findings::{Finding, Outcome};
use crate::member::Kind;
use crate::model::{Distribution, Form, ModuleId, Run, is_startup_code};

#[derive(Serialize)]
pub struct Profile<'d> {
    pub path: &'d str,
    pub kind: Kind,
    pub name: &'d str,
    pub version: &'d str,
    /// If not, `problems` says why, and the lists are empty.
    pub readable: bool,
    /// What is wrong with it as an archive.
    pub problems: Vec<String>,
    pub blind_spots: Vec<String>,
    pub summary: Option<&'d str>,
    pub license: Option<&'d str>,
    pub tags: Vec<String>,
    pub requires_python: Option<&'d str>,
    pub pythons: Vec<String>,
    pub platforms: Vec<String>,
    pub file_size: u64,
    pub unpacked_size: u64,
    pub file_count: usize,
    pub largest: Vec<Part<'d>>,
    pub owns: Vec<Owned<'d>>,
    pub namespaces: Vec<Shared<'d>>,
    /// What it installs outside its packages, by top folder.
    pub also_installs: Vec<String>,
    pub entry_points: Vec<EntryPoint<'d>>,
    /// The largest first.
    pub native: Vec<Binary<'d>>,
    /// What its binaries need at least, whatever its tags say.
    pub minimum_systems: Vec<String>,
    pub startup: Vec<Startup<'d>>,
    pub extras: &'d [String],
    pub dependencies: Vec<Dependency<'d>>,
    #[serde(skip)]
    pub dist: &'d Distribution,
}

/// An outermost package or module.
#[derive(Serialize)]
pub struct Owned<'d> {
    pub name: &'d str,
    pub modules: usize,
}

/// A folder that other distributions may install into as well.
#[derive(Serialize)]
pub struct Shared<'d> {
    pub name: &'d str,
    pub initializer: bool,
}

#[derive(Serialize)]
pub struct EntryPoint<'d> {
    pub group: &'d str,
    pub name: &'d str,
    pub value: &'d str,
    pub script: bool,
}

/// Something that takes effect each time Python starts, with no import.
#[derive(Serialize)]
pub struct Startup<'d> {
    pub member: &'d str,
    pub line: Option<u32>,
    /// If not, it adds a folder to `sys.path`.
    pub runs: bool,
    pub text: &'d str,
}

impl<'d> Profile<'d> {
    /// In the order of the run.
    pub fn all(run: &'d Run, outcome: &'d Outcome) -> Vec<Self> {
        let mut findings: Vec<Vec<&Finding>> = vec![Vec::new(); run.distributions.len()];
        for finding in &outcome.findings {
            let places = finding.artifact.iter().chain(&finding.also_in);
            places.for_each(|&index| findings[index].push(finding));
        }
        let each = run.distributions.par_iter().zip(&outcome.artifacts).zip(findings);
        each.map(|((dist, summary), findings)| Self::new(dist, &summary.path, &findings)).collect()
    }

    /// `3.10 to 3.15 on Linux, macOS`.
    pub fn admits(&self) -> String {
        format!("{} on {}", self.dist.targets.describe_pythons(), self.platforms.join(", "))
    }

    fn new(dist: &'d Distribution, path: &'d str, findings: &[&Finding]) -> Self {
        let (artifact, spec, metadata) = (&dist.artifact, &dist.artifact.spec, dist.metadata());
        let field = |name| metadata.and_then(|metadata| metadata.value(name));
        let classified = metadata.into_iter().flat_map(|metadata| &metadata.classifiers);
        let mut classified = classified.filter(|classifier| classifier.starts_with("License ::"));
        let entry_points = dist.entry_points.iter().map(|entry| EntryPoint {
            group: &entry.group,
            name: &entry.name,
            value: &entry.value,
            script: entry.is_script(),
        });
        let binaries = native::binaries(dist);
        Self {
            path,
            kind: artifact.kind,
            name: &spec.display_name,
            version: &spec.version,
            readable: artifact.readable,
            problems: artifact.defects.iter().map(ToString::to_string).collect(),
            blind_spots: if artifact.readable { super::blind_spots(dist) } else { Vec::new() },
            summary: field("Summary"),
            // `License` often holds the whole text.
            license: field("License-Expression")
                .or_else(|| classified.next()?.rsplit(":: ").next())
                .or_else(|| field("License")?.lines().next()),
            tags: spec.tags.iter().map(ToString::to_string).collect(),
            requires_python: field("Requires-Python"),
            pythons: dist.targets.pythons().map(|python| python.to_string()).collect(),
            platforms: dist.targets.platforms().map(|platform| platform.to_string()).collect(),
            file_size: artifact.file_size,
            unpacked_size: sizes::total(&artifact.members),
            file_count: artifact.members.len(),
            largest: sizes::largest(&artifact.members),
            owns: owned(dist),
            namespaces: shared(dist),
            also_installs: also_installed(dist),
            entry_points: entry_points.collect(),
            minimum_systems: native::minimum_systems(&binaries),
            native: binaries,
            startup: startup(dist),
            extras: metadata.map_or(&[], |metadata| &metadata.extras),
            dependencies: dependencies::of(dist, findings),
            dist,
        }
    }
}

fn owned(dist: &Distribution) -> Vec<Owned<'_>> {
    fn count(dist: &Distribution, id: ModuleId) -> usize {
        let module = &dist.modules[id];
        let below: usize = module.children.iter().map(|&child| count(dist, child)).sum();
        below + usize::from(module.form != Form::Folder)
    }
    let outermost = dist.modules.outermost(|package| is_passage(dist, package)).into_iter();
    let owned =
        outermost.map(|id| Owned { name: &dist.modules[id].name, modules: count(dist, id) });
    let mut owned: Vec<Owned> = owned.filter(|owned| owned.modules > 0).collect();
    owned.sort_by_key(|owned| (Reverse(owned.modules), owned.name));
    owned
}

fn shared(dist: &Distribution) -> Vec<Shared<'_>> {
    let packages = dist.namespaces.iter().map(|&id| &dist.modules[id]);
    packages
        .map(|package| Shared { name: &package.name, initializer: package.has_initializer() })
        .collect()
}

fn also_installed(dist: &Distribution) -> Vec<String> {
    let (modules, layout) = (&dist.modules, &dist.layout);
    let is_code = |top: &str| {
        let name =
            crate::model::module_file(top).map_or(top.trim_end_matches('/'), |(name, _)| name);
        !name.contains('.') && modules.find(name).is_some_and(|id| modules.holds_code(id))
    };
    let mut tops: BTreeMap<&str, bool> = BTreeMap::new();
    for file in &layout.library {
        let top = file.path.split_inclusive('/').next().unwrap_or_default();
        tops.entry(top).or_insert_with(|| is_code(top));
    }
    let beside = tops.into_iter().filter(|(_, is_code)| !is_code).map(|(top, _)| top.to_owned());
    // As far as `scripts/NAME` or `data/share/`.
    let elsewhere = layout.elsewhere.iter().map(|file| file.path.split_inclusive('/').take(2));
    let mut all: Vec<String> = beside.chain(elsewhere.map(Iterator::collect)).collect();
    all.dedup();
    all
}

/// Code comes before additions to `sys.path`.
pub fn startup(dist: &Distribution) -> Vec<Startup<'_>> {
    let mut found = Vec::new();
    for (member, text) in &dist.artifact.path_files {
        // Python ends a line at a lone carriage return too.
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let lines = lines.flat_map(|(text, line)| text.split('\r').map(move |text| (text, line)));
        found.extend(
            lines.filter(|(text, _)| !text.starts_with('#') && !text.trim().is_empty()).map(
                |(text, line)| Startup {
                    member,
                    line: Some(line),
                    runs: is_startup_code(text),
                    text,
                },
            ),
        );
    }
    let whole = |member, text| Startup { member, line: None, runs: true, text };
    for name in ["sitecustomize", "usercustomize"] {
        let member = dist.modules.find(name).and_then(|id| dist.file_of(id));
        found.extend(member.map(|member| whole(member, "the whole module")));
    }
    if dist.kind() == Kind::Sdist {
        let unread = dist.layout.library.iter();
        let unread = unread.filter(|file| file.path.ends_with(".pth") && !file.path.contains('/'));
        found.extend(unread.map(|file| whole(dist.member_path(file.member), "any code in it")));
    }
    found.sort_by_key(|startup| !startup.runs);
    found
}
