//! An sdist's layout: its top folder and its PKG-INFO.

use super::name::escape;
use super::spec::Source;
use super::{Metadata, Spec, clip, egg_info, metadata};
use crate::findings::Problem;

const PKG_INFO: &str = "PKG-INFO";

pub(super) fn is_document(path: &str) -> bool {
    path == PKG_INFO
        || egg_info::is_document(path)
        || (!path.contains('/') && metadata::is_license_text(path))
}

pub(super) fn read(spec: &mut Spec, source: &Source, top_folder: Option<&str>) {
    // Without pyproject.toml an sdist is in the legacy format, of which little is specified.
    let is_legacy = source.members.find("pyproject.toml").is_none();
    if let Some(bytes) = source.documents.get(PKG_INFO) {
        let (metadata, problems) = Metadata::parse(PKG_INFO, bytes);
        // Installers build such an sdist to learn its metadata, and never read this copy.
        let is_unread = is_legacy && metadata.spec_version() < (2, 2);
        spec.problems.extend(problems.into_iter().map(|problem| {
            let is_layout = problem.subject == PKG_INFO || problem.subject == "Summary";
            problem.doubtful_if(is_unread && is_layout)
        }));
        spec.problems.extend(metadata::license_file_faults(&metadata, "", source));
        spec.adopt(metadata, &source.file);
    }
    let help = "build it with `python -m build --sdist`, not by archiving a checkout";
    match top_folder {
        None => {
            let problem =
                Problem::new("top folder", "the sdist's files are not all in one top folder");
            spec.problems.push(problem.help(help));
        }
        Some(_) if source.members.find(PKG_INFO).is_none() => {
            spec.problems.push(Problem::new(PKG_INFO, "the sdist has no `PKG-INFO`").help(help));
        }
        Some(top) => {
            let misnamed = spec.misnamed(top, "", &source.file);
            spec.problems.extend(misnamed.map(|problem| problem.doubtful_if(is_legacy)));
        }
    }
    if source.file.is_valid() && spec.is_spelled_by(source.file.stem) {
        spec.refusals.extend(name_refusal(spec, source.file.whole));
    }
    if let Some(metadata) = &mut spec.metadata {
        let is_silent =
            metadata.spec_version() < (2, 2) && metadata.field("Requires-Dist").is_none();
        metadata.requires_known &= !is_silent && !metadata.is_dynamic("Requires-Dist");
    }
    egg_info::supplement(spec, source);
}

fn name_refusal(spec: &Spec, file_name: &str) -> Option<Problem> {
    let version = spec.version.parsed()?;
    let stem = format!("{}-{version}", escape(&spec.name));
    (file_name.strip_suffix(".tar.gz") != Some(&stem)).then(|| {
        let stem = clip(&stem);
        Problem::new(&stem, format!("PyPI refuses this sdist under any name but `{stem}.tar.gz`"))
            .help("build a `.tar.gz` with a current build backend (setuptools 69.3 or later)")
    })
}
