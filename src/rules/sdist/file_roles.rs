//! What a file in a package is for, as far as its path tells.

use crate::known;
use crate::member::{file_name, is_python_file};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Module,
    /// Of a kind that programs load when they run.
    Data,
    /// Perhaps data, perhaps notes.
    Unclear,
    /// Tests, documents, and the inputs and outputs of compilers: nobody misses them.
    Incidental,
}

const DATA: &str = "avsc bin cfg conf crt csv css dat db gif graphql gz htm html ico ini j2 jinja \
    jinja2 jpeg jpg js json jsonl lark mako mjs mo mustache npy npz onnx otf parquet pem pickle pkl \
    png pyi qml qss sql sqlite svg tcss tmpl toml tpl tsv ttf txt typed ui wasm wav woff woff2 xml \
    xsd xsl xslt yaml yml";

const INCIDENTAL: &str = "a am bak build c cc cmake cpp cu cuh cxx dll dylib exe f f90 go h hh hpp i \
    in ipynb jsx less lib lock log m map mk o orig po pot proto pxd pxi pyc pyd pyf pyo pyx rs rst \
    sass scss so src swp tp ts tsx vue";

/// The starts of the names of documents and of other tools' files, in lower case.
const INCIDENTAL_NAMES: &str = "agents. authors cargo. change claude. cmakelists contributing \
    copying dockerfile history licence license makefile meson notice package-lock. package. \
    pyproject. readme requirements ruff. todo tox. tsconfig";

pub fn role(installed: &str) -> Role {
    let name = file_name(installed).to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_extension = |list: &str| list.split(' ').any(|listed| listed == extension);
    if known::role_of_installed(installed).is_for_development() || name.starts_with('.') {
        Role::Incidental
    } else if is_python_file(installed) {
        Role::Module
    } else if has_extension(INCIDENTAL)
        || !installed.contains('/')
        || name.contains(".so.")
        || INCIDENTAL_NAMES.split(' ').any(|start| name.starts_with(start))
    {
        Role::Incidental
    } else if has_extension(DATA) {
        Role::Data
    } else {
        Role::Unclear
    }
}

/// A module that release tools write or rewrite. Only a build can explain a plain `version.py`.
pub fn is_version_file(installed: &str, has_build_code: bool) -> bool {
    let name = file_name(installed);
    name.contains("version")
        && (name.starts_with('_') || has_build_code && name == "version.py")
        && name.len() <= "_static_version.py".len()
}
