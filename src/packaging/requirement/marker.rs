//! Environment markers: their and/or structure, and where they hold.

use std::collections::BTreeSet;

use super::comparison::{Comparison, Flaw, Operand};
use super::pep508::Variable;
use super::{BLANKS, expected};
use crate::packaging::name::is_word;
use crate::packaging::{clip, normalize};
use crate::targets::Truth;

/// The nesting at which `packaging` gives up too.
const DEEPEST: usize = 200;
/// A marker is evaluated once for each extra that it names. Past this many, it is unknown.
const MOST_EXTRAS: usize = 256;
/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 8] = ["===", "==", "~=", "!=", "<=", ">=", "<", ">"];

#[derive(Clone, Debug)]
pub struct Marker {
    root: Node,
    /// The normalized extras that it names, sorted.
    pub extras: Vec<String>,
    /// It can hold for an extra that it does not name, as `extra != "a"` does.
    open_to_any_extra: bool,
    /// The worst of its senseless comparisons, as written.
    pub flaw: Option<(Flaw, String)>,
}

#[derive(Clone, Debug)]
enum Node {
    Any(Vec<Node>),
    All(Vec<Node>),
    /// With its truth where no extra is being installed.
    Test(Comparison, Truth),
    Unknown(String),
}

impl Marker {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser { rest: text, ..Parser::default() };
        let root = parser.any(0)?;
        if !parser.skip_blanks().is_empty() {
            return Err(expected("`and`, `or` or the end of the marker", parser.rest));
        }
        let Parser { extras, open_to_any_extra, flaw, .. } = parser;
        Ok(Self { root, extras: Vec::from_iter(extras), open_to_any_extra, flaw })
    }

    /// Stands in for a marker that does not parse: unknown, but tied to the extra that it names.
    pub fn salvage(text: &str) -> Self {
        let unknown = Node::Unknown(text.trim().into());
        let named = text.split_once("extra").and_then(|(_, rest)| {
            let name = rest.trim_start_matches([' ', '=', '\'', '"']);
            let name = normalize(name.split([' ', '\'', '"', ')']).next()?);
            Self::parse(&format!("extra == '{name}'")).ok()
        });
        match named {
            Some(named) => Self { root: Node::All(vec![named.root, unknown]), ..named },
            None => {
                Self { root: unknown, extras: Vec::new(), open_to_any_extra: false, flaw: None }
            }
        }
    }

    /// As in pip, a marker is evaluated without an extra and then for each extra in turn.
    pub fn truth(&self, extras_on: &[String]) -> Truth {
        let plain = self.root.truth("");
        if self.extras.is_empty() && !self.open_to_any_extra {
            return plain;
        }
        let matters =
            |extra: &&String| self.open_to_any_extra || self.extras.binary_search(extra).is_ok();
        let mut extras = extras_on.iter().filter(matters);
        let known =
            extras.by_ref().take(MOST_EXTRAS).fold(plain, |sum, on| sum | self.root.truth(on));
        if extras.next().is_some() { known | Truth::UNKNOWN } else { known }
    }

    pub fn canonical(&self) -> String {
        self.root.canonical()
    }
}

impl Node {
    fn truth(&self, extra: &str) -> Truth {
        match self {
            Self::Any(nodes) => {
                nodes.iter().fold(Truth::FALSE, |sum, node| sum | node.truth(extra))
            }
            Self::All(nodes) => nodes.iter().fold(Truth::TRUE, |sum, node| sum & node.truth(extra)),
            Self::Test(comparison, _) if comparison.extra().is_some() => comparison.truth(extra),
            Self::Test(_, truth) => *truth,
            Self::Unknown(_) => Truth::UNKNOWN,
        }
    }

    fn canonical(&self) -> String {
        let (nodes, joiner) = match self {
            Self::Any(nodes) => (nodes, " or "),
            Self::All(nodes) => (nodes, " and "),
            Self::Test(comparison, _) => return comparison.canonical(),
            Self::Unknown(text) => return text.replace('\'', "\"").replace(BLANKS, ""),
        };
        let parts: BTreeSet<String> = nodes.iter().map(Self::canonical).collect();
        match Vec::from_iter(parts).as_slice() {
            [only] => only.clone(),
            parts => format!("({})", parts.join(joiner)),
        }
    }

    /// A group of one is that one, so that redundant parentheses leave no trace.
    fn group(nodes: Vec<Self>, kind: fn(Vec<Self>) -> Self) -> Self {
        <[Self; 1]>::try_from(nodes).map_or_else(kind, |[only]| only)
    }
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    extras: BTreeSet<String>,
    open_to_any_extra: bool,
    flaw: Option<(Flaw, String)>,
}

impl<'a> Parser<'a> {
    fn any(&mut self, depth: usize) -> Result<Node, String> {
        let mut nodes = Vec::new();
        while nodes.is_empty() || self.eat_word("or") {
            match self.all(depth)? {
                Node::Any(inner) => nodes.extend(inner),
                node => nodes.push(node),
            }
        }
        Ok(Node::group(nodes, Node::Any))
    }

    fn all(&mut self, depth: usize) -> Result<Node, String> {
        let mut nodes = Vec::new();
        while nodes.is_empty() || self.eat_word("and") {
            match self.atom(depth)? {
                Node::All(inner) => nodes.extend(inner),
                node => nodes.push(node),
            }
        }
        Ok(Node::group(nodes, Node::All))
    }

    fn atom(&mut self, depth: usize) -> Result<Node, String> {
        if !self.eat("(") {
            return self.comparison();
        }
        if depth >= DEEPEST {
            return Err(format!("the marker is nested more than {DEEPEST} deep"));
        }
        let node = self.any(depth + 1)?;
        if self.eat(")") { Ok(node) } else { Err(expected("`)`", self.rest)) }
    }

    fn comparison(&mut self) -> Result<Node, String> {
        let start = self.skip_blanks();
        let comparison = Comparison::new(self.operand()?, self.operator()?, self.operand()?);
        let text = &start[..start.len() - self.rest.len()];
        let flaw = comparison.as_ref().map_or_else(|flaw| Some(*flaw), |test| test.flaw(text));
        if flaw > self.flaw.as_ref().map(|(worst, _)| *worst) {
            self.flaw = flaw.map(|flaw| (flaw, clip(text)));
        }
        let Ok(comparison) = comparison else { return Ok(Node::Unknown(text.into())) };
        if let Some(extra) = comparison.extra() {
            self.open_to_any_extra |= !comparison.is_equality();
            self.extras.extend((!extra.is_empty()).then(|| extra.to_owned()));
        }
        let truth = if flaw.is_some() { Truth::UNKNOWN } else { comparison.truth("") };
        Ok(Node::Test(comparison, truth))
    }

    fn operand(&mut self) -> Result<Operand<'a>, String> {
        let start = self.skip_blanks();
        if let Some(quote) = start.chars().next().filter(|c| matches!(c, '"' | '\'')) {
            let (text, rest) = start[1..].split_once(quote).ok_or("a quote is not closed")?;
            self.rest = rest;
            return Ok(Operand::Constant(text));
        }
        let end = start.find(|c| !is_word(c) && c != '.').unwrap_or(start.len());
        self.rest = &start[end..];
        let variable = Variable::from_word(&start[..end]).map(Operand::Variable);
        variable.ok_or_else(|| expected("a marker variable or a quoted string", start))
    }

    fn operator(&mut self) -> Result<&'static str, String> {
        let start = self.skip_blanks();
        if self.eat_word("in") {
            return Ok("in");
        }
        let operator = if self.eat_word("not") {
            self.eat_word("in").then_some("not in")
        } else {
            SYMBOLS.into_iter().find(|symbol| self.eat(symbol))
        };
        operator.ok_or_else(|| expected("an operator such as `==`", start))
    }

    fn skip_blanks(&mut self) -> &'a str {
        self.rest = self.rest.trim_start_matches(BLANKS);
        self.rest
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.skip_blanks().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let rest = self.skip_blanks().strip_prefix(word);
        rest.is_some_and(|rest| !rest.starts_with(is_word)) && self.eat(word)
    }
}
