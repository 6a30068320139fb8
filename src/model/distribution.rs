//! An artifact as it would be installed.

use super::conventions::name_spells;
use super::layout::Layout;
use super::modules::{Form, ModuleId, Modules, module_file};
use super::namespaces::Namespaces;
use crate::findings::Problem;
use crate::imports::{Catalog, ImportModel};
use crate::known::Role;
use crate::load::Artifact;
use crate::member::{Kind, file_name};
use crate::packaging::{EntryPoint, Field, Metadata, Requirement, StatedVersion};
use crate::policy::{PathPatterns, Policy};
use crate::python::{Site, Source};
use crate::targets::{Platform, Python, Targets};

pub struct Distribution {
    pub artifact: Artifact,
    pub layout: Layout,
    pub modules: Modules,
    /// The Pythons and platforms that it admits.
    pub targets: Targets,
    /// `Requires-Python` or a tag sets an oldest Python.
    pub has_floor: bool,
    pub requires: Vec<Requirement>,
    /// If not, there may be more than `requires`.
    pub requires_known: bool,
    pub entry_points: Vec<EntryPoint>,
    /// What its `owns` lists, or else the packages that its name spells; only those it ships.
    pub claims: Vec<ModuleId>,
    /// The folders that it ships and that are shared namespaces.
    pub namespaces: Vec<ModuleId>,
    pub imports: ImportModel,
    /// In the order of `modules`.
    pub(super) roles: Vec<Role>,
}

/// What an sdist learns from a wheel of its release.
pub struct Inherited {
    layout: Layout,
    requires: (Vec<Requirement>, bool),
    targets: (Targets, bool),
}

impl Inherited {
    pub fn of(artifact: &Artifact, wheel: Option<&Artifact>, policy: &Policy) -> Self {
        let declared = |artifact: &Artifact| {
            artifact
                .spec
                .metadata
                .as_ref()
                .map(|metadata| (metadata.requires.clone(), metadata.requires_known))
        };
        let requires = match declared(artifact) {
            Some((requires, true)) => (requires, true),
            partial => {
                let configured = artifact.recipe.requires.clone().map(|requires| (requires, true));
                wheel.and_then(declared).or(configured).or(partial).unwrap_or_default()
            }
        };
        let states_python = artifact
            .spec
            .metadata
            .as_ref()
            .is_some_and(|metadata| metadata.requires_python.is_some());
        let targets =
            targets(if states_python { artifact } else { wheel.unwrap_or(artifact) }, policy);
        Self { layout: Layout::of(artifact, wheel), requires, targets }
    }
}

impl Distribution {
    pub fn new(artifact: Artifact, inherited: Inherited, policy: &Policy) -> Self {
        let Inherited {
            layout,
            requires: (requires, requires_known),
            targets: (targets, has_floor),
        } = inherited;
        let source = |member: usize| artifact.contents[member].source.as_ref();
        let shipped = layout
            .library
            .iter()
            .map(|file| (file.path.as_str(), Some(file.member), source(file.member)));
        let generated = layout.generated.iter().map(|path| (path.as_str(), None, None));
        let mut modules = Modules::new(shipped.chain(generated), &layout.search_folders);
        for script in layout.elsewhere.iter().filter(|file| file.path.starts_with("scripts/")) {
            source(script.member).into_iter().for_each(|source| {
                modules.add_script(file_name(&script.path), script.member, source)
            });
        }
        let name = &artifact.spec.name;
        let claims = match &policy.of(name).owns {
            Some(owns) => owns.iter().filter_map(|module| modules.find(module)).collect(),
            None => modules
                .ids()
                .filter(|&id| {
                    name_spells(name, &modules[id].name)
                        && modules.find(&modules[id].name) == Some(id)
                })
                .collect(),
        };
        // The build reads its configuration, not an egg-info folder that an earlier build left.
        let configured = &artifact.recipe.entry_points;
        let entry_points =
            if configured.is_empty() { &artifact.spec.entry_points } else { configured }.clone();
        let (namespaces, imports, roles) = Default::default();
        let mut dist = Self {
            artifact,
            layout,
            modules,
            targets,
            has_floor,
            requires,
            requires_known,
            entry_points,
            claims,
            namespaces,
            imports,
            roles,
        };
        dist.roles = dist.classify();
        dist
    }

    /// A version of a requirement, which has no policy and no other artifact beside it.
    pub fn alone(artifact: Artifact) -> Self {
        let policy = Policy::default();
        let inherited = Inherited::of(&artifact, None, &policy);
        let mut dist = Self::new(artifact, inherited, &policy);
        let namespaces = Namespaces::of(std::slice::from_ref(&dist), &policy);
        dist.namespaces = namespaces.shipped_by(&dist);
        dist.imports = ImportModel::unstarted(&dist, &Catalog::default(), &namespaces);
        dist
    }

    /// Normalized.
    pub fn name(&self) -> &str {
        &self.artifact.spec.name
    }

    pub fn version(&self) -> &StatedVersion {
        &self.artifact.spec.version
    }

    pub fn kind(&self) -> Kind {
        self.artifact.kind
    }

    pub fn metadata(&self) -> Option<&Metadata> {
        self.artifact.spec.metadata.as_ref()
    }

    pub fn member_path(&self, member: usize) -> &str {
        &self.artifact.members[member].path
    }

    /// Where a member lands, for the usual layouts: those that only drop leading folders.
    pub fn installed_path<'m>(&self, member: &'m str) -> Option<&'m str> {
        let mut endings =
            [member].into_iter().chain(member.match_indices('/').map(|(at, _)| &member[at + 1..]));
        endings.find(|path| {
            self.layout.find(path).is_some_and(|file| self.member_path(file.member) == member)
        })
    }

    /// A pattern for a path as it is installed serves for the sdist's copy too.
    pub fn member_matches(&self, member: &str, patterns: &PathPatterns) -> bool {
        patterns.matches(member)
            || self.installed_path(member).is_some_and(|path| patterns.matches(path))
    }

    /// The member that a module comes from.
    pub fn file_of(&self, module: ModuleId) -> Option<&str> {
        self.modules[module].member.map(|member| self.member_path(member))
    }

    /// Whether an extension lies beside a module's source, and so is what Python loads.
    pub fn has_compiled_copy(&self, module: ModuleId) -> bool {
        let stem = self.modules[module].name.replace('.', "/");
        let beside = self.layout.starting_with(&format!("{stem}.")).iter();
        beside
            .filter_map(|file| module_file(file_name(&file.path)))
            .any(|(_, form)| form == Form::Extension)
    }

    /// The requirements of a plain install, on some target.
    pub fn required(&self) -> impl Iterator<Item = &Requirement> {
        self.requires.iter().filter(|requirement| self.is_required(requirement))
    }

    pub fn is_required(&self, requirement: &Requirement) -> bool {
        requirement.active(&[]).possible.intersects(self.targets)
    }

    pub fn is_namespace(&self, module: ModuleId) -> bool {
        self.namespaces.binary_search(&module).is_ok()
    }

    /// The facts of the modules that are there for its users.
    pub fn runtime_sources(&self) -> impl Iterator<Item = &Source> {
        let runtime = self.modules.ids().filter(|&id| self.is_runtime(id));
        runtime.filter_map(|id| self.modules[id].source.as_deref())
    }

    /// The short string literals of runtime modules, each with its module and line.
    pub fn strings(&self) -> impl Iterator<Item = (&str, ModuleId, u32)> {
        let runtime = self.modules.ids().filter(|&id| self.is_runtime(id));
        let programs =
            runtime.filter_map(|id| Some((id, &self.modules[id].source.as_ref()?.program)));
        programs
            .flat_map(|(id, program)| program.literals().map(move |(text, line)| (text, id, line)))
    }

    /// Whether runtime code has this name, attribute or string anywhere.
    pub fn mentions(&self, name: &str) -> bool {
        self.runtime_sources().any(|source| source.program.mentions(name))
    }

    /// Points a problem at a module's file.
    pub fn in_module(&self, problem: Problem, module: ModuleId) -> Problem {
        Problem { member: self.file_of(module).map(str::to_owned), ..problem }
    }

    /// Points a problem at a line of a module.
    pub fn at(&self, problem: Problem, module: ModuleId, site: Site) -> Problem {
        let excerpt =
            self.modules[module].source.as_ref().map_or("", |source| source.excerpt(site));
        self.in_module(problem, module).line(site.line, excerpt)
    }

    /// The same, for a line whose text may not have been kept.
    pub fn at_line(&self, problem: Problem, module: ModuleId, line: u32) -> Problem {
        let excerpt = self.step_at(module, line).excerpt.unwrap_or_default();
        Problem { shows_source: true, ..self.in_module(problem, module).line(line, excerpt) }
    }

    /// Points a problem at the line that declares a requirement.
    pub fn at_requirement(&self, problem: Problem, requirement: &Requirement) -> Problem {
        let Some(metadata) = self.metadata() else { return problem };
        let declares = |field: &&Field| field.line == requirement.line && field.is("Requires-Dist");
        match metadata.fields().iter().find(declares) {
            Some(field) => problem
                .member(&metadata.member)
                .line(field.line, format!("{}: {}", field.name, field.value)),
            None => problem.member(&metadata.requires_member),
        }
    }
}

fn targets(artifact: &Artifact, policy: &Policy) -> (Targets, bool) {
    let metadata = artifact.spec.metadata.as_ref();
    let declared = metadata
        .and_then(|metadata| metadata.requires_python.as_ref())
        .map_or(Targets::ALL, |python| python.targets);
    let classified =
        metadata.map_or(Targets::ALL, |metadata| classified_platforms(&metadata.classifiers));
    let newest = policy.max_python.map_or(Python::NEWEST_KNOWN, |max| max.0);
    // Each bound narrows the set only if something is left: other rules report a contradiction.
    let narrowed = |targets: Targets, bound: Targets| {
        if targets.intersects(bound) { targets & bound } else { targets }
    };
    let admitted = [declared, classified].into_iter().fold(artifact.spec.tag_targets(), narrowed);
    let first_3 = Targets::python(Python::three(0));
    let has_floor =
        !admitted.intersects(first_3) || !declared.intersects(Targets::python(Python::TWO));
    let floor = if admitted.intersects(first_3) {
        Targets::since(Python::OLDEST_KNOWN)
    } else {
        Targets::ALL
    };
    ([floor, Targets::through(newest)].into_iter().fold(admitted, narrowed), has_floor)
}

/// A wheel for `any` platform has only its classifiers to say that it is for one system.
fn classified_platforms(classifiers: &[String]) -> Targets {
    let platform = |system: &str| match system {
        _ if system.starts_with("Microsoft") => Targets::platform(Platform::Windows),
        _ if system.starts_with("MacOS") => Targets::platform(Platform::MacOs),
        _ if system.starts_with("POSIX :: Linux") => Targets::platform(Platform::Linux),
        _ if system.starts_with("POSIX") || system == "Unix" => {
            !Targets::platform(Platform::Windows)
        }
        _ => Targets::ALL,
    };
    classifiers
        .iter()
        .filter_map(|classifier| classifier.strip_prefix("Operating System :: "))
        .map(platform)
        .collect()
}
