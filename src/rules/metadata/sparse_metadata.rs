use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::packaging::{Metadata, Version};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "sparse-metadata",
    default: Level::Off,
    summary: "Valid metadata that leaves out what a published release should say",
    explanation: "\
The release has no summary, no description, no content type for its description, no licence or no \
`Requires-Python`; an sdist ships no licence text; the version is a development one; or the \
metadata's format is old. Old means before 2.1 in a wheel, and before 2.2 in an sdist, where \
installers cannot trust it and must build the project to learn its requirements.

None of this breaks an install, so the rule is off unless it is selected. A field that an sdist \
marks `Dynamic` passes. Each finding's subject is the field, so an allow entry can name it.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

const LICENSE_FIELDS: [&str; 3] = ["License-Expression", "License", "License-File"];

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let Some(metadata) = dist.metadata() else { return report.skip("it has no metadata") };
    let is_sdist = dist.kind() == Kind::Sdist;
    let is_left_to_build = |field| is_sdist && metadata.is_dynamic(field);
    let states = |field| metadata.value(field).is_some() || is_left_to_build(field);
    let has_license = LICENSE_FIELDS.into_iter().any(states)
        || metadata.classifiers.iter().any(|classifier| classifier.starts_with("License ::"));
    let is_described = metadata.has_description();
    let fields = [
        ("Summary", states("Summary"), "no summary", "description"),
        (
            "Description",
            is_described || is_left_to_build("Description"),
            "no description",
            "readme",
        ),
        (
            "Description-Content-Type",
            !is_described || states("Description-Content-Type"),
            "no content type, so its description is shown as reStructuredText",
            "readme",
        ),
        ("License", has_license, "no licence", "license"),
        ("Requires-Python", states("Requires-Python"), "no oldest Python", "requires-python"),
    ];
    report.extend(fields.into_iter().filter(|(_, is_stated, ..)| !is_stated).map(
        |(field, _, what, key)| {
            Problem::new(field, format!("the metadata states {what}"))
                .help(format!("set `{key}` in [project]"))
                .member(&metadata.member)
        },
    ));
    if is_sdist && has_license && !ships_license_text(dist, metadata) {
        let problem = Problem::new("License-File", "the sdist ships no licence text");
        report.add(problem.help("add the file, and name it in `license-files`"));
    }
    report.extend(development_version(metadata));
    report.extend(old_format(metadata, if is_sdist { (2, 2) } else { (2, 1) }));
}

fn ships_license_text(dist: &Distribution, metadata: &Metadata) -> bool {
    let is_named_so = |path: &str| {
        let path = path.to_ascii_uppercase();
        ["LICENSE", "LICENCE", "UNLICENSE", "COPYING"].iter().any(|stem| path.starts_with(stem))
    };
    metadata.value("License-File").is_some()
        || dist.artifact.members.iter().any(|member| is_named_so(&member.path))
}

fn development_version(metadata: &Metadata) -> Option<Problem> {
    let version = metadata.version().parse::<Version>().ok().filter(Version::is_dev)?;
    let problem = Problem::new("Version", format!("`{version}` is a development version"));
    Some(
        metadata
            .locate("Version", problem.help("build from a tagged commit, or drop `.dev`"))
            .into(),
    )
}

fn old_format(metadata: &Metadata, oldest: (u32, u32)) -> Option<Problem> {
    const FIELD: &str = "Metadata-Version";
    let (major, minor) = oldest;
    (metadata.spec_version() < oldest).then(|| {
        let problem =
            Problem::new(FIELD, format!("the metadata's format is older than {major}.{minor}"));
        metadata.locate(FIELD, problem.help("upgrade the build backend").cause("old")).into()
    })
}
