//! Reading the policy.

use std::collections::BTreeSet;

use crate::support::Workspace;
use serde_json::Value;
use wheelgate::policy::{self, Level, Policy};
use wheelgate::rules;

const VERSION_1: &str = include_str!("../policies/version-1.toml");
const WHEEL: &str = "=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\nimport yaml\n";

#[test]
fn a_policy_of_version_1_opens_whole() {
    let policy = Policy::parse("wheelgate.toml", VERSION_1.into(), &rules::names());
    let policy = policy.unwrap().unwrap();
    assert_eq!(policy.max_python.unwrap().0.pair(), (3, 14));
    assert_eq!(policy.rules["junk-file"], Level::Off);
    let sizes = [policy.wheel.max_size, policy.wheel.max_unpacked_size, policy.wheel.max_file_size];
    assert_eq!(sizes.map(|size| size.unwrap().0), [20_000_000, 3 << 29, 4096]);
    assert!(policy.wheel.forbid.matches("a/b.key") && !policy.wheel.forbid.matches("public.key"));
    assert_eq!(&*policy.provides["lava-nc"][0], "lava");
    assert_eq!(policy.of("acme-kernel").public.as_ref().unwrap()[1].extras, ["aws", "s3"]);
    assert!(policy.of("acme-kernel").sdist.require.matches("LICENSE"));
    assert!(policy.forbid[0].direct_only && !policy.forbid[0].type_checking);
    let independent = policy.layers[0].order.get_ref().iter().map(|layer| layer.independent);
    assert_eq!(Vec::from_iter(independent), [true, false, true]);
    assert_eq!(policy.acyclic[0].depth, Some(2));
    assert!(policy.sys_modules.unwrap().writers.matches("tests/conftest.py"));
    assert_eq!(
        Vec::from_iter(policy.allow.iter().map(|entry| entry.optional)),
        [true, false, false]
    );
}

/// The keys of each table in a document.
fn tables(value: &Value) -> Vec<BTreeSet<&String>> {
    match value {
        Value::Object(table) => {
            table.values().flat_map(tables).chain([table.keys().collect()]).collect()
        }
        Value::Array(items) => items.iter().flat_map(tables).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn the_frozen_policy_and_the_manual_have_every_key() {
    let frozen: Value = toml::from_str(VERSION_1).unwrap();
    let schema = policy::schema(&rules::names());
    let types = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let manual = include_str!("../../docs/policy.md");
    for properties in types.filter_map(|definition| definition["properties"].as_object()) {
        assert!(tables(&frozen).contains(&properties.keys().collect()), "{:?}", properties.keys());
        for key in properties.keys() {
            let forms = [format!("`{key}`"), format!("[{key}]"), format!("[{key}.")];
            assert!(forms.iter().any(|form| manual.contains(form)), "docs/policy.md lacks {key}");
        }
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let workspace = Workspace::new(WHEEL);
    for (text, complaint) in [
        ("\nnamespace = []", ":2: unknown key `namespace`; did you mean `namespaces`?"),
        ("[rules]\njunk-files = 'off'", ":2: unknown rule `junk-files`; did you mean `junk-file`?"),
        ("[rules]\njunk-file = 'warn'", ":2: unknown value `warn`; did you mean `warning`?"),
        ("max-python = 3.10", ":1: write the version in quotes"),
        ("max-python =\u{a0}'3.10'", "(the character there is U+00A0)"),
        ("max-python = \u{201c}3.10\u{201d}", "(the character there is U+201C)"),
        ("[wheel]\nforbid = ['a\\b']", "separate folders with `/`"),
        ("[[allow]]\nrule = 'junk-file'", ":1: missing key `reason`"),
        ("[release]\nnotes = 'x'", "`notes`; the keys here are `distributions`, `lockstep`"),
        ("[release]\ntag = 'v{major}'", ":2: `v{major}` needs one `{version}`"),
        ("[release]\nlockstep = ['a', 'b']", ":2: expected `true`, or groups"),
        ("[release]\nlockstep = [['a', 'b'], ['A']]", ":2: `a` is in `lockstep` twice"),
        (
            "[release]\ndistributions = ['a']\nlockstep = [['a', 'b']]",
            ":3: `b` is in `lockstep`, and",
        ),
        ("[rules]\nspelling = 'off'", "`spelling`; `wheelgate explain` lists them all"),
        ("namespaces = []\n[tool.wheelgate.rules]", ":1: `namespaces` is outside [tool.wheelgate]"),
        ("[wheelgate]\nnamespaces = []", ":1: [wheelgate] is not read as the policy"),
        ("[[acyclic]]\npackages = []", ":2: `packages` must name a package"),
        ("[[layers]]\norder = []", ":2: `order` must name a layer"),
        ("[distribution.acme]\nworks-without = ['torch>=2']", "give the name alone"),
        ("[[allow]]\nrule = 'junk-file'\nreason = 'x'\nimported = 'a'", ":4: `importer` and"),
        (
            "[[acyclic]]\nname = 'no circles'\npackages = ['acme']\n\
             [[allow]]\nrule = 'import-cycle'\nreason = 'x'\nboundary = 'no circle'",
            ":7: the policy has no `import-cycle` boundary named `no circle`; did you mean `no circles`?",
        ),
        ("[distribution.acne]", ":1: no distribution of this run is named `acne`"),
    ] {
        workspace.write("wheelgate.toml", text);
        let ran = workspace.run("check");
        assert!(ran.code == 2 && ran.stderr.contains(complaint), "{text}: {}", ran.stderr);
    }
    workspace.write("wheelgate.toml", b"\xff\xfe#\0");
    assert!(workspace.run("check").stderr.contains("save it as UTF-8"));
}

#[test]
fn the_nearest_policy_is_in_force_up_to_the_root() {
    let workspace = Workspace::new(&format!("{WHEEL}=== a/pyproject.toml\n=== b/.git/HEAD\n"));
    let text = "\u{feff}[tool.wheelgate.rules]\r\nundeclared-import = 'off'\r\n";
    workspace.write("pyproject.toml", text);
    let code = |folder: &str, arguments: &[&str]| {
        let mut command = workspace.command();
        command.current_dir(workspace.path(folder)).args(["check", "../dist"]).args(arguments);
        crate::support::Ran::of(&mut command).code
    };
    assert_eq!([code("a", &[]), code("a", &["--no-config"]), code("b", &[])], [0, 1, 1]);
}

#[test]
fn a_policy_that_would_be_overlooked_is_refused() {
    for (file, text, complaint) in [
        ("pyproject.toml", "[tool.Wheelgate]", ":1: [tool.Wheelgate] is not read"),
        ("pyproject.toml", "[tool.wheel-gate.rules]", "the table is [tool.wheelgate]"),
        ("pyproject.toml", "[tools.wheelgate]", "[tools.wheelgate] is not read"),
        ("pyproject.toml", "[tool.wheelgate]\n[[tool.weelgate.forbid]]", ":2: [tool.weelgate]"),
        (
            "pyproject.toml",
            "[tool.wheelgate]\n[[acyclic]]\npackages = ['acme']",
            ":2: `acyclic` is outside [tool.wheelgate], which holds this file's policy; write it as",
        ),
        ("Wheelgate.toml", "", "rename it to `wheelgate.toml`"),
        (".wheelgate.toml", "", "rename it to `wheelgate.toml`"),
        ("wheelgate.toml.txt", "", "rename it to `wheelgate.toml`"),
    ] {
        let workspace = Workspace::new(WHEEL);
        workspace.write(file, text);
        // Where the file system ignores case, that is the policy's name.
        if workspace.path("wheelgate.toml").exists() {
            continue;
        }
        let ran = workspace.run("check");
        assert!(ran.code == 2 && ran.stderr.contains(complaint), "{file} {text}: {}", ran.stderr);
        assert_eq!(workspace.run("check --no-config").code, 1);
    }
}

#[test]
fn the_files_and_tables_of_others_are_left_alone() {
    let off = "[tool.wheelgate.rules]\nundeclared-import = 'off'\n";
    for (file, text, code) in [
        ("pyproject.toml", &*format!("[wheel]\nuniversal = true\n[tool.ruff]\n{off}"), 0),
        ("wheelgate.toml", off, 0),
        ("pyproject.toml", "[dependency-groups]\nwheelgate = ['wheelgate']\n[tool.wheel]", 1),
        ("pyproject.toml", "not TOML", 1),
        ("wheelgate.toml~", "", 1),
        ("wheelgate2.toml", "", 1),
        ("wheelgate.schema.json", "", 1),
    ] {
        let workspace = Workspace::new(WHEEL);
        workspace.write(file, text);
        assert_eq!(workspace.run("check").code, code, "{file} {text}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_no_policy_is_refused() {
    let workspace = Workspace::new(WHEEL);
    std::os::unix::fs::symlink("gone.toml", workspace.path("wheelgate.toml")).unwrap();
    let ran = workspace.run("check");
    assert!(ran.code == 2 && ran.stderr.contains("a link to gone.toml"), "{}", ran.stderr);
}
