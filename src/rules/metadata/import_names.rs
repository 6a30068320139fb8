//! The part of `invalid-metadata` that holds `Import-Name` and `Import-Namespace` against the contents.

use crate::dotted;
use crate::findings::Problem;
use crate::member::Kind;
use crate::model::{Distribution, Form, Run};
use crate::packaging::{ImportName, Metadata};
use crate::rules::Report;

pub fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let Some(metadata) = dist.metadata().filter(|_| dist.layout.known) else { return };
    let names = metadata.import_names.iter().flatten().map(|name| ("Import-Name", name));
    let namespaces = metadata.import_namespaces.iter().map(|name| ("Import-Namespace", name));
    for (field, listed) in names.chain(namespaces) {
        report.extend(unshipped(run, dist, field, listed).map(|problem| {
            problem.member(&metadata.member).line(listed.line, format!("{field}: {}", listed.name))
        }));
    }
    report.extend(unlisted(dist, metadata).map(|problem| problem.member(&metadata.member)));
}

fn ships(dist: &Distribution, name: &str) -> bool {
    let stubs = dotted::top_level(name).to_owned() + "-stubs";
    dist.modules.find(name).or_else(|| dist.modules.find(&stubs)).is_some()
}

fn unshipped(run: &Run, dist: &Distribution, field: &str, listed: &ImportName) -> Option<Problem> {
    let name = listed.name.as_str();
    // A name need only be importable on some platform.
    let varies = dist.layout.open
        || dist.artifact.spec.tags.iter().any(|tag| tag.platform.as_str() != "any");
    if ships(dist, name) || (varies && run.release_of(dist).any(|other| ships(other, name))) {
        return None;
    }
    let message = format!("`{field}` lists `{name}`, which the {} lacks", dist.kind().name());
    let problem = Problem::new(name, message).cause("unshipped");
    Some(problem.help("ship it, or correct the name under [project]").doubtful_if(varies))
}

/// The specification only recommends a full list, but an empty one says that there is nothing.
fn unlisted(dist: &Distribution, metadata: &Metadata) -> impl Iterator<Item = Problem> {
    let listed = metadata.import_names.as_deref().filter(|_| dist.kind() == Kind::Wheel);
    let outermost = listed.map(|listed| {
        dist.modules.outermost(|package| {
            let is_above = |name: &ImportName| {
                name.name != package.name && dotted::is_within(&name.name, &package.name)
            };
            let is_shared = |name: &ImportName| name.name == package.name;
            listed.iter().any(is_above) || metadata.import_namespaces.iter().any(is_shared)
        })
    });
    let listed = listed.unwrap_or_default();
    outermost.into_iter().flatten().filter_map(move |id| {
        let name = dist.modules[id].name.as_str();
        let is_importable = dotted::is_valid(name)
            && (dist.modules[id].form != Form::Folder || dist.modules.holds_code(id));
        let is_listed = listed.iter().any(|listed| listed.name == name);
        (is_importable && !is_listed && dist.is_runtime(id)).then(|| {
            Problem::new(name, format!("the wheel installs `{name}`, which no `Import-Name` lists"))
                .help(format!("add \"{name}\" to `import-names` under [project]"))
                .doubtful_if(!listed.is_empty())
        })
    })
}
