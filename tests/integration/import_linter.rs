//! `init` on a project that has contracts for import-linter.

use crate::support::{Workspace, builder};

const WHEEL: &str = "\
=== acme-1.0-py3-none-any.whl
Requires-Dist: requests
--- acme/__init__.py
--- acme/web/__init__.py
import acme.store.db
--- acme/web/_forms.py
--- acme/cli.py
import acme.secrets
--- acme/secrets.py
--- acme/store/__init__.py
--- acme/store/db.py
import requests.adapters
--- acme/store/cache.py
import typing
if typing.TYPE_CHECKING:
    import acme.web
--- acme/apps/__init__.py
--- acme/apps/shop/__init__.py
--- acme/apps/shop/views.py
--- acme/apps/shop/models.py
--- acme/apps/shop/admin.py
";

const INI: &str = "\
[importlinter]
root_packages =
    acme
    tests
include_external_packages = True
exclude_type_checking_imports = True

[importlinter:contract:1]
name = Layers, from the top
type = layers
layers =
    acme.devtools
    acme.web | acme.cli
    # the bottom
    acme.store

[importlinter:contract:2]
name = Offline
type = forbidden
source_modules =
    acme.store
    tests
forbidden_modules =
    requests
    acme.devtools
ignore_imports =
    acme.store.db -> requests
    acme.cli -> acme.secrets

[importlinter:contract:3]
name = Secrets
type = protected
protected_modules = acme.secrets
allowed_importers = acme.cli

[importlinter:contract:4]
name = Apps
type = layers
containers = acme.apps.*
layers =
    views
    models
exhaustive = true
exhaustive_ignores = admin

[importlinter:contract:5]
name = No circles
type = acyclic_siblings
ancestors = acme.store

[importlinter:contract:6]
name = Private
type = private_modules

[importlinter:contract:7]
name = Ours
type = single_import

[importlinter:contract:8]
name = Odd
type = forbidden
source_modules = acme.cli
forbidden_modules = not a module
";

const TOML: &str = r#"
[tool.importlinter]
root_package = "acme"

[[tool.importlinter.contracts]]
name = "Apart"
type = "independence"
modules = ["acme.cli", "acme.apps"]

[[tool.importlinter.contracts]]
name = "Both sides"
type = "forbidden"
source_modules = ["acme.store.db"]
forbidden_modules = ["acme.store.*"]
allow_indirect_imports = true
colour = "red"

[[tool.importlinter.contracts]]
name = "Light"
type = "forbidden"
source_modules = ["acme.web"]
forbidden_modules = ["acme.secrets"]
as_packages = false
"#;

/// What `check` finds once a module of the wheel starts with an import.
fn planted(workspace: &Workspace, module: &str, imported: &str) -> Vec<String> {
    let member = format!("--- acme/{module}.py\n");
    let text = match WHEEL.contains(&member) {
        true => WHEEL.replace(&member, &format!("{member}import {imported}\n")),
        false => format!("{WHEEL}{member}"),
    };
    builder::build(&text, &workspace.path(""));
    let findings = workspace.run("check --format json").findings();
    findings.iter().map(|finding| finding.split(' ').nth(1).unwrap().to_owned()).collect()
}

fn initialized(file: &str, config: &str) -> (Workspace, String) {
    let workspace = Workspace::new(WHEEL);
    workspace.write(file, config);
    let ran = workspace.run("init");
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    let checked = workspace.run("check --strict");
    assert_eq!(checked.code, 0, "{}", checked.stdout);
    (workspace, ran.stdout)
}

#[test]
fn each_type_of_contract_refuses_what_it_did() {
    let (workspace, said) = initialized(".importlinter", &INI.replace('\n', "\r\n"));
    for note in [
        ".importlinter: translated 6 of 8 contracts",
        "not translated: in \"Offline\", `tests`, which is not shipped",
        "not translated: \"Ours\": wheelgate has no boundary like the type `single_import`",
        "not translated: \"Odd\": `not a module` is not a dotted module name",
    ] {
        assert!(said.contains(note), "{said}");
    }
    for (module, imported, rule) in [
        ("cli", "acme.web", "layer-violation"),
        ("store/cache", "requests", "forbidden-import"),
        ("web/_forms", "acme.secrets", "forbidden-import"),
        ("apps/shop/models", "acme.apps.shop.views", "layer-violation"),
        ("apps/shop/forms", "", "layer-violation"),
        ("secrets", "acme.web._forms", "private-import"),
    ] {
        let rules = planted(&workspace, module, imported);
        assert!(rules.iter().any(|found| found == rule), "{module}: {rules:?}");
    }
}

#[test]
fn contracts_are_read_from_pyproject_too() {
    let (workspace, said) = initialized("pyproject.toml", TOML);
    assert!(said.contains("translated 3 of 3") && said.contains("the option `colour`"), "{said}");
    for (module, imported, rules) in [
        ("cli", "acme.apps.shop", &["layer-violation"][..]),
        ("store/db", "acme.store.cache", &["forbidden-import"]),
        ("web/__init__", "acme.secrets", &["forbidden-import"]),
        ("web/_forms", "acme.secrets", &[]),
    ] {
        assert_eq!(planted(&workspace, module, imported), rules, "{module}");
    }
}
