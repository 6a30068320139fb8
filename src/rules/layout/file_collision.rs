use std::collections::BTreeMap;

use super::leaked_content;
use crate::findings::Problem;
use crate::imports::Evidence;
use crate::load::ReadPlan;
use crate::member::{Kind, file_name, parent};
use crate::model::conventions::name_spells;
use crate::model::{Distribution, Form, Installed, ModuleId, Run, module_file};
use crate::packaging::normalize;
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};
use crate::{dotted, known};

pub const RULE: Rule = Rule {
    name: "file-collision",
    default: Level::Error,
    summary: "Files, modules or scripts that another distribution installs too",
    explanation: "\
Installers do not notice when two distributions write one file. The later wins, and uninstalling \
either breaks the other.

It is an error when two distributions of the run install the same file, module or script, or when \
one puts modules directly in a package, not a shared namespace, that its own requirement installs. \
Other files inside a package known to be another project's are a warning. Several versions of one \
project, or its wheels for several platforms, are alternatives and never collide; an add-on may \
install a subpackage below a project that it requires.

Ship each file from one distribution, and require that one from the others.",
    needs: ReadPlan::INITIALIZERS,
    check: Check::Whole(check),
};

fn check(run: &Run, report: &mut Report) {
    // An sdist's wheel says best what it installs.
    let is_judged = |dist: &Distribution| {
        dist.kind() == Kind::Wheel || run.release_of(dist).all(|other| other.kind() == Kind::Sdist)
    };
    let judged: Vec<(usize, &Distribution)> =
        run.readable().filter(|(_, dist)| is_judged(dist)).collect();
    if judged.iter().any(|(_, dist)| dist.name() != judged[0].1.name()) {
        between_distributions(&judged, report);
    }
    for (index, dist) in judged {
        inside_other_projects(dist, report.about(index));
    }
}

/// Something that only one distribution may install.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot<'a> {
    Module(&'a str),
    File(&'a str),
    Script(&'a str),
    Elsewhere(&'a str),
}

#[derive(Clone, Copy)]
struct Holder<'a> {
    index: usize,
    dist: &'a Distribution,
    member: &'a str,
}

fn slots(dist: &Distribution) -> impl Iterator<Item = (Slot<'_>, &str)> {
    let modules = dist.modules.ids().filter(|&id| dist.modules[id].form != Form::Script);
    let modules =
        modules.filter_map(|id| Some((Slot::Module(&dist.modules[id].name), dist.file_of(id)?)));
    let is_module = |file: &&Installed| {
        module_file(file_name(&file.path)).is_some() && !parent(&file.path).contains('.')
    };
    let files = dist
        .layout
        .library
        .iter()
        .filter(move |file| !is_module(file))
        .map(|file| (Slot::File(&file.path), dist.member_path(file.member)));
    let elsewhere = dist.layout.elsewhere.iter().map(|file| {
        (
            file.path.strip_prefix("scripts/").map_or(Slot::Elsewhere(&file.path), Slot::Script),
            dist.member_path(file.member),
        )
    });
    let scripts = dist
        .entry_points
        .iter()
        .filter(|entry| entry.is_script())
        .map(|entry| (Slot::Script(&entry.name), entry.member.as_str()));
    modules.chain(files).chain(elsewhere).chain(scripts)
}

fn between_distributions(judged: &[(usize, &Distribution)], report: &mut Report) {
    let mut holders: Vec<(Slot<'_>, Holder<'_>)> = judged
        .iter()
        .flat_map(|&(index, dist)| {
            slots(dist).map(move |(slot, member)| (slot, Holder { index, dist, member }))
        })
        .collect();
    holders.sort_by_key(|(slot, _)| *slot);
    for rivals in holders.chunk_by(|a, b| a.0 == b.0).filter(|rivals| rivals.len() > 1) {
        let slot = rivals[0].0;
        let subject = subject(slot, rivals[0].1.dist);
        let has_claim = |holder: &&Holder<'_>| {
            holder
                .dist
                .claims
                .iter()
                .any(|&claim| dotted::is_within(&subject, &holder.dist.modules[claim].name))
        };
        let owner = rivals.iter().map(|(_, holder)| holder).find(has_claim).unwrap_or(&rivals[0].1);
        for (_, intruder) in rivals {
            let can_meet = intruder.dist.name() != owner.dist.name()
                && intruder.dist.targets.intersects(owner.dist.targets);
            if can_meet && !is_harmless(slot, *owner, *intruder) {
                report.about(intruder.index).add(collision(slot, &subject, *owner, *intruder));
            }
        }
    }
}

/// The outermost package, below any shared namespace, so that one package gives one finding.
fn subject(slot: Slot<'_>, dist: &Distribution) -> String {
    let name = match slot {
        Slot::Script(name) | Slot::Elsewhere(name) => return name.to_owned(),
        Slot::File(path)
            if dist
                .modules
                .find(&parent(path).replace('/', "."))
                .is_none_or(|folder| dist.is_namespace(folder)) =>
        {
            return path.to_owned();
        }
        Slot::File(path) => parent(path).replace('/', "."),
        Slot::Module(name) => name.to_owned(),
    };
    let is_shared =
        |prefix: &str| dist.modules.find(prefix).is_some_and(|id| dist.is_namespace(id));
    dotted::prefixes(&name).find(|prefix| !is_shared(prefix)).unwrap_or(&name).to_owned()
}

/// Markers that every portion of a namespace repeats. An initializer has a rule of its own.
fn is_harmless(slot: Slot<'_>, a: Holder<'_>, b: Holder<'_>) -> bool {
    let fingerprint = |holder: Holder<'_>| {
        holder.dist.artifact.members.find(holder.member).map(|member| (member.size, member.crc32))
    };
    let namespace = |holder: Holder<'_>, name: &str| {
        holder.dist.modules.find(name).filter(|&id| holder.dist.is_namespace(id))
    };
    let declares = |holder: Holder<'_>, name: &str| {
        namespace(holder, name).is_some_and(|id| holder.dist.modules[id].declares_namespace())
    };
    match slot {
        Slot::Module(name) => {
            namespace(a, name).is_some()
                && (fingerprint(a) == fingerprint(b) || (declares(a, name) && declares(b, name)))
        }
        Slot::File(path) => {
            matches!(file_name(path), "py.typed" | "__init__.pyi")
                && namespace(a, &parent(path).replace('/', ".")).is_some()
        }
        Slot::Script(_) | Slot::Elsewhere(_) => false,
    }
}

fn collision(slot: Slot<'_>, subject: &str, owner: Holder<'_>, intruder: Holder<'_>) -> Problem {
    let (ours, theirs) = (intruder.dist.name(), owner.dist.name());
    let what = match slot {
        Slot::Script(name) => format!("the script `{name}`"),
        Slot::Module(name) => format!("the module `{name}`"),
        Slot::File(path) | Slot::Elsewhere(path) => format!("`{path}`"),
    };
    let problem = Problem::new(subject, format!("`{ours}` and `{theirs}` both install {what}"))
        .member(intruder.member)
        .cause(theirs);
    let is_leak =
        !matches!(slot, Slot::Script(_)) && intruder.dist.is_leak(dotted::top_level(subject));
    problem
        .help("ship it from one of them only")
        .follows_from(is_leak.then_some(&leaked_content::RULE))
}

/// Another project that installs a package which this distribution has files in.
struct PackageOwner {
    project: String,
    is_required: bool,
    is_certain: bool,
}

fn package_owners(dist: &Distribution) -> BTreeMap<ModuleId, PackageOwner> {
    let mut found = BTreeMap::new();
    let is_shared = |name: &str| dist.modules.find(name).is_some_and(|id| dist.is_namespace(id));
    for id in dist
        .modules
        .outermost(|package| is_shared(&package.name))
        .into_iter()
        .filter(|id| !dist.claims.contains(id))
    {
        let name = dist.modules[id].name.as_str();
        let listed = known::projects_for(name).filter(|(prefix, projects)| {
            *prefix == name && projects.iter().all(|project| normalize(project) != dist.name())
        });
        let is_namesake = || known::guess_modules(dist.name()).contains(&name.to_lowercase());
        if let Some((_, projects)) = listed.filter(|_| !is_namesake()) {
            let project = normalize(projects[0]);
            let is_required = dist.required().any(|requirement| requirement.name == project);
            found.insert(id, PackageOwner { project, is_required, is_certain: true });
        }
    }
    for provision in &dist.imports.supply.provisions {
        let is_required =
            provision.requirements.iter().any(|&index| dist.is_required(&dist.requires[index]));
        let is_certain = provision.evidence != Evidence::Convention;
        let packages: Vec<ModuleId> = match is_certain {
            true => {
                provision.modules.iter().filter_map(|module| dist.modules.find(module)).collect()
            }
            false => dist
                .modules
                .top_level()
                .filter(|&id| name_spells(&provision.project, &dist.modules[id].name))
                .collect(),
        };
        // A metapackage's parts may include this very distribution.
        for id in packages
            .into_iter()
            .filter(|&id| is_required && !provision.bundles && !dist.is_namespace(id))
        {
            found.insert(
                id,
                PackageOwner { project: provision.project.clone(), is_required, is_certain },
            );
        }
    }
    found
}

fn inside_other_projects(dist: &Distribution, report: &mut Report) {
    for (id, PackageOwner { project, is_required, is_certain }) in package_owners(dist) {
        let module = &dist.modules[id];
        let (name, folder) = (module.name.as_str(), module.name.replace('.', "/"));
        let subject = subject(Slot::Module(name), dist);
        let relation = if is_required { "its requirement" } else { "the project" };
        let problem = |member: &str, what: &str| {
            let message = format!(
                "`{}` puts {what} in `{name}`, which {relation} `{project}` installs",
                dist.name()
            );
            Problem::new(&subject, message)
                .member(member)
                .cause(&project)
                .help(format!("leave `{folder}` out of the build, and rely on `{project}` for it"))
        };
        let direct = module
            .children
            .iter()
            .copied()
            .filter(|&child| !dist.modules[child].is_package)
            .chain([id]);
        report.extend(
            direct
                .filter_map(|id| dist.file_of(id))
                .map(|member| problem(member, "modules").doubtful_if(!is_required || !is_certain)),
        );

        let is_add_on = |file: &Installed| is_required && parent(&file.path) != folder;
        let others = dist
            .layout
            .starting_with(&format!("{folder}/"))
            .iter()
            .filter(|file| is_certain && !is_add_on(file));
        report
            .extend(others.map(|file| problem(dist.member_path(file.member), "files").doubtful()));
    }
}
