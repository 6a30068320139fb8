//! The package graph for Graphviz and Mermaid. Names appear only in labels, never as identifiers.

use std::io::{self, Write};

use super::Stage;
use super::packages::{Node, Packages, Role};
use crate::report::escape::plain;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    Dot,
    Mermaid,
}

const LEGEND: &str = "Bold: on import of the package. Solid: at import time. Dashed: as labelled.";
const ROLES: [Role; 4] = [Role::Package, Role::Required, Role::Optional, Role::Unmatched];

pub fn write(graph: &Packages, language: Language, out: &mut dyn Write) -> io::Result<()> {
    match language {
        Language::Dot => dot(graph, out),
        Language::Mermaid => mermaid(graph, out),
    }
}

/// A role's name, fill and outline.
fn look(role: Role) -> (&'static str, &'static str, &'static str) {
    match role {
        Role::Package => ("package", "#dbeafe", "#2563eb"),
        Role::Required => ("required", "#dcfce7", "#16a34a"),
        Role::Optional => ("optional", "#f3f4f6", "#6b7280"),
        Role::Unmatched => ("unmatched", "#fef3c7", "#d97706"),
    }
}

/// The nodes of each project, and then of each other role, with the place of the first.
/// A project's have its name where there are several projects.
fn clusters<'g>(graph: &'g Packages) -> Vec<(Option<&'g str>, usize, &'g [Node<'g>])> {
    let groups = || graph.nodes.chunk_by(|a, b| a.project == b.project);
    let has_several = groups().filter(|nodes| nodes[0].project.is_some()).count() > 1;
    let placed = groups().scan(0, |next, nodes| {
        let first = std::mem::replace(next, *next + nodes.len());
        Some((nodes[0].project.filter(|_| has_several), first, nodes))
    });
    placed.collect()
}

fn dot(graph: &Packages, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph imports {{\n  // {LEGEND}\n  rankdir=LR")?;
    writeln!(out, "  graph [fontname=Helvetica, style=rounded, color=gray]")?;
    writeln!(out, "  node [fontname=Helvetica, style=filled]")?;
    writeln!(out, "  edge [fontname=Helvetica, fontsize=10]")?;
    for (project, first, nodes) in clusters(graph) {
        if let Some(project) = project {
            writeln!(out, "  subgraph cluster_{first} {{\n    label=\"{}\"", dot_label(project))?;
        }
        let indent = if project.is_some() { "    " } else { "  " };
        for (index, node) in (first..).zip(nodes) {
            let (_, fill, outline) = look(node.role);
            let shape = if node.role == Role::Package { "box" } else { "ellipse" };
            writeln!(
                out,
                "{indent}n{index} [label=\"{}\", shape={shape}, fillcolor=\"{fill}\", color=\"{outline}\"]",
                dot_label(node.name)
            )?;
        }
        if project.is_some() {
            writeln!(out, "  }}")?;
        }
    }
    for edge in &graph.edges {
        let style = match edge.when {
            Stage::ImportPath => " [style=bold]".to_owned(),
            Stage::ImportTime => String::new(),
            other => format!(" [style=dashed, label=\"{}\"]", other.words()),
        };
        writeln!(out, "  n{} -> n{}{style}", edge.from, edge.to)?;
    }
    writeln!(out, "}}")
}

fn dot_label(text: &str) -> String {
    plain(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

fn mermaid(graph: &Packages, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "flowchart LR\n  %% {LEGEND}")?;
    for (project, first, nodes) in clusters(graph) {
        if let Some(project) = project {
            writeln!(out, "  subgraph p{first} [\"{}\"]", mermaid_label(project))?;
        }
        let indent = if project.is_some() { "    " } else { "  " };
        for (index, node) in (first..).zip(nodes) {
            let (open, close) = if node.role == Role::Package { ("[", "]") } else { ("([", "])") };
            let (label, class) = (mermaid_label(node.name), look(node.role).0);
            writeln!(out, "{indent}n{index}{open}\"{label}\"{close}:::{class}")?;
        }
        if project.is_some() {
            writeln!(out, "  end")?;
        }
    }
    for edge in &graph.edges {
        let arrow = match edge.when {
            Stage::ImportPath => "==>".to_owned(),
            Stage::ImportTime => "-->".to_owned(),
            other => format!("-.->|{}|", other.words()),
        };
        writeln!(out, "  n{} {arrow} n{}", edge.from, edge.to)?;
    }
    ROLES.map(look).iter().try_for_each(|(class, fill, outline)| {
        writeln!(out, "  classDef {class} fill:{fill},stroke:{outline},color:#111827")
    })
}

/// Mermaid reads HTML, Markdown and directives in a label, so all but a name's usual characters
/// become entities.
fn mermaid_label(text: &str) -> String {
    let mut label = String::new();
    for c in plain(text).chars() {
        let is_in_word = c == '_' && label.ends_with(char::is_alphanumeric);
        match c.is_alphanumeric() || matches!(c, '.' | '-') || is_in_word {
            true => label.push(c),
            false => label.push_str(&format!("#{};", u32::from(c))),
        }
    }
    label
}
