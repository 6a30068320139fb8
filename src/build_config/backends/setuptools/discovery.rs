//! setuptools refuses to discover packages in a project's top folder when it finds several.

use std::collections::BTreeSet;

use crate::build_config::build::Build;
use crate::build_config::environment::lists;
use crate::build_config::node::Place;
use crate::dotted::is_identifier;
use crate::findings::Problem;
use crate::packaging::clip;
use crate::words::listed;

/// The names that it passes over, as it spells them.
const RESERVED_FOLDERS: &str = "benchmark benchmarks bin build changelog ci debian dist doc docs \
    documentation env example examples exercise exercises fabfile htmlcov manpages news \
    newsfragments python requirements scripts site_scons tasks test tests tools unit_test \
    unit_tests util utils venv";
const RESERVED_MODULES: &str = "SConstruct Sconstruct benchmark benchmarks build conanfile conftest \
    dodo example examples exercise exercises fabfile manage noxfile pavement sConstruct sconstruct \
    setup tasks test tests toxfile";

/// Any folder counts as a package, whether or not it holds Python.
pub fn refuse_several(build: &mut Build<'_>, is_sure: bool) {
    if build.has_folder("src") {
        return;
    }
    let paths = || build.members.iter().map(|member| member.path.as_str());
    let is_found = |name: &str, reserved| {
        is_identifier(name) && !name.starts_with('_') && !lists(reserved, name)
    };
    let folders = paths().filter_map(|path| Some(path.split_once('/')?.0));
    let packages: BTreeSet<&str> = folders.filter(|it| is_found(it, RESERVED_FOLDERS)).collect();
    let (kind, option, names) = if packages.is_empty() {
        let modules = paths().filter_map(|path| path.strip_suffix(".py"));
        ("modules", "py-modules", modules.filter(|it| is_found(it, RESERVED_MODULES)).collect())
    } else {
        ("packages", "packages", packages)
    };
    if names.len() > 1 {
        let message = format!(
            "setuptools finds several top-level {kind}, {}, and {} to build the sdist",
            listed(names.iter().map(|name| clip(name))),
            if is_sure { "refuses" } else { "may refuse" }
        );
        let help = format!("list those to install in `{option}` under [tool.setuptools]");
        let problem = Problem::new(option, message).help(help).doubtful_if(!is_sure);
        build.report(problem, &Place::default());
    }
}
