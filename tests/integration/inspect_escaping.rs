//! Text from an artifact stays text in every view of `inspect`.

use crate::support::{Ran, Workspace, builder};
use serde_json::Value;

/// A module whose name, and whose project's summary, are markup in every language.
fn hostile(name: &str) -> Workspace {
    let workspace = Workspace::new("");
    let body = format!(
        "Summary: {name}\n--- acme/__init__.py\nimport yaml # {name}\n--- acme/{name}.py\nimport yaml\n--- a.pth\nimport {name}\n"
    );
    workspace.write(
        "dist/acme-1.0-py3-none-any.whl",
        builder::zip(&builder::wheel("acme-1.0-py3-none-any", &body)),
    );
    workspace
}

#[test]
fn no_escape_sequence_reaches_the_terminal() {
    let workspace = hostile("a\x1b]0;x\x07\u{9b}2J\u{202e}##[error]");
    for view in
        ["--files", "--format json", "--why yaml", "--api", "--graph dot", "--graph mermaid"]
    {
        let Ran { stdout, stderr, .. } = workspace.run(&format!("inspect --color always {view}"));
        let all = stdout + &stderr;
        assert!(all.contains("acme"), "{view}: {all}");
        for active in ["\x1b]", "\x07", "\u{9b}", "\u{202e}", "##["] {
            assert!(!all.contains(active), "{view}: {all:?}");
        }
    }
}

#[test]
fn nothing_breaks_out_of_a_label() {
    let workspace = hostile("a\"]; <b>&lt;`%%{x}");
    let dot = workspace.run("inspect --graph dot").stdout;
    assert!(dot.contains(r#"[label="acme.a\"]; <b>&amp;lt;`%%{x}", shape"#), "{dot}");
    let mermaid = workspace.run("inspect --graph mermaid").stdout;
    let label = "[\"acme.a#34;#93;#59;#32;#60;b#62;#38;lt#59;#96;#37;#37;#123;x#125;\"]";
    assert!(mermaid.contains(label), "{mermaid}");
}

#[test]
fn the_page_holds_an_artifacts_text_only_as_data() {
    let name = "<!--<script>{{script}}</script>";
    let workspace = hostile(name);
    assert!(workspace.run("inspect --html page.html").stdout.contains("failed"));
    let page = std::fs::read_to_string(workspace.path("page.html")).unwrap();
    assert_eq!(["<script", "</script", "<!--"].map(|tag| page.matches(tag).count()), [2, 2, 0]);
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    let data: Value = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
    assert_eq!(data["artifacts"][0]["summary"], name);
}
