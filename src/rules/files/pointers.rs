//! Git LFS pointers that stand where their files should be.

use std::collections::BTreeMap;

use crate::findings::Problem;
use crate::known;
use crate::member::{Kind, parent};
use crate::model::{Distribution, Installed};
use crate::packaging::clip;

/// Those in one folder are one finding.
pub fn problems(dist: &Distribution) -> Vec<Problem> {
    let mut by_folder: BTreeMap<&str, Vec<&Installed>> = BTreeMap::new();
    let files = dist.layout.library.iter().chain(&dist.layout.elsewhere);
    for file in files.filter(|file| dist.artifact.contents[file.member].is_lfs_pointer) {
        by_folder.entry(parent(&file.path)).or_default().push(file);
    }
    let mut problems = Vec::new();
    for (folder, files) in by_folder {
        for Installed { path, member } in &files {
            let is_aside = known::role_of_member(dist.name(), path).is_for_development();
            if is_aside && dist.kind() == Kind::Sdist {
                continue;
            }
            let (subject, fact) = match files.len() > 1 && !folder.is_empty() {
                true => (folder, "holds Git LFS pointers in place of its files"),
                false => (path.as_str(), "is a Git LFS pointer, and not the file itself"),
            };
            let problem = Problem::new(subject, format!("`{}` {fact}", clip(subject)))
                .member(dist.member_path(*member))
                .help("run `git lfs pull` before you build; `actions/checkout` needs `lfs: true`");
            problems.push(problem.doubtful_if(is_aside));
        }
    }
    problems
}
