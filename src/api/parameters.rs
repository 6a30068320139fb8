//! The changes of a signature that break a call which used to work.

use super::changes::BreakKind;
use crate::imports::Parameter;
use crate::python::program::ParameterKind::{
    self, KeywordOnly, OtherKeywords, OtherPositional, PositionalOnly, PositionalOrKeyword,
};

pub struct ParameterBreak {
    pub kind: BreakKind,
    pub parameter: String,
    pub what: String,
    pub is_certain: bool,
}

#[derive(Clone, Copy)]
struct Parameters<'a>(&'a [Parameter]);

impl<'a> Parameters<'a> {
    fn has(self, kind: ParameterKind) -> bool {
        self.0.iter().any(|it| it.kind == kind)
    }

    fn at(self, position: usize) -> Option<&'a Parameter> {
        self.0.get(position).filter(|it| it.kind <= PositionalOrKeyword)
    }

    fn named(self, name: &str) -> Option<(usize, &'a Parameter)> {
        self.0.iter().enumerate().find(|(_, it)| it.name == name && !is_variadic(it))
    }
}

fn is_variadic(parameter: &Parameter) -> bool {
    matches!(parameter.kind, OtherPositional | OtherKeywords)
}

/// Callers do not use its name: it is before a `/`, or marked as private.
fn is_nameless(parameter: &Parameter) -> bool {
    parameter.kind == PositionalOnly || parameter.name.starts_with('_')
}

pub fn breaks(old: &[Parameter], new: &[Parameter]) -> Vec<ParameterBreak> {
    // Python itself takes no more from a call without `*`; the search below is quadratic.
    const MOST: usize = 255;
    if old == new || old.len().max(new.len()) > MOST {
        return Vec::new();
    }
    let mut change = Change { old: Parameters(old), new: Parameters(new), breaks: Vec::new() };
    let successors: Vec<&Parameter> =
        old.iter().enumerate().filter_map(|(at, it)| change.follow(at, it)).collect();
    let is_added = |it: &&Parameter| !is_variadic(it) && !successors.contains(it);
    let added: Vec<&Parameter> = new.iter().filter(is_added).collect();
    for (kind, stars) in [(OtherPositional, "*"), (OtherKeywords, "**")] {
        if let Some(gone) = old.iter().find(|it| it.kind == kind && !change.new.has(kind)) {
            let name = format!("{stars}{}", gone.name);
            // The new parameters may spell out all that it ever took.
            change.add(BreakKind::ParameterRemoved, &name, "was removed").is_certain =
                added.is_empty();
        }
    }
    for required in added.into_iter().filter(|it| !it.has_default) {
        change
            .add(BreakKind::ParameterRequired, &required.name, "is new and required")
            .is_certain = !old.iter().any(is_variadic);
    }
    change.breaks
}

struct Change<'a> {
    old: Parameters<'a>,
    new: Parameters<'a>,
    breaks: Vec<ParameterBreak>,
}

impl<'a> Change<'a> {
    fn add(&mut self, kind: BreakKind, name: &str, what: &str) -> &mut ParameterBreak {
        let what = format!("parameter `{name}` {what}");
        self.breaks.push_mut(ParameterBreak {
            kind,
            parameter: name.into(),
            what,
            is_certain: true,
        })
    }

    /// Notes what became of a parameter, and gives the one that now takes its argument.
    fn follow(&mut self, at: usize, old: &Parameter) -> Option<&'a Parameter> {
        let successor = match old.kind {
            OtherPositional | OtherKeywords => return None,
            KeywordOnly if is_nameless(old) => return self.new.named(&old.name).map(|it| it.1),
            _ if is_nameless(old) => self.by_position(at, old),
            _ => self.by_name(at, old),
        };
        if old.has_default && successor.is_some_and(|it| !it.has_default) {
            self.add(BreakKind::ParameterRequired, &old.name, "is now required");
        }
        successor
    }

    fn by_position(&mut self, at: usize, old: &Parameter) -> Option<&'a Parameter> {
        let is_private = old.kind != PositionalOnly && old.has_default;
        if self.new.at(at).is_none() && !self.new.has(OtherPositional) && !is_private {
            self.add(BreakKind::ParameterRemoved, &old.name, "was removed");
        }
        self.new.at(at).filter(|_| !is_private).or(self.new.named(&old.name).map(|it| it.1))
    }

    fn by_name(&mut self, at: usize, old: &Parameter) -> Option<&'a Parameter> {
        let (name, is_positional) = (old.name.as_str(), old.kind != KeywordOnly);
        // `*args` and `**kwargs` are how an old way to call is kept alive.
        let keeps_position =
            !is_positional || (self.new.at(at).is_none() && self.new.has(OtherPositional));
        let keeps_name = self.new.has(OtherKeywords);
        let Some((now_at, new)) = self.new.named(name) else {
            let heir =
                self.new.at(at).filter(|it| is_positional && self.old.named(&it.name).is_none());
            match heir {
                Some(heir) if keeps_name && heir.has_default => {}
                Some(heir) => {
                    let what = format!("was renamed to `{}`", heir.name);
                    self.add(BreakKind::ParameterRenamed, name, &what);
                }
                None if !keeps_name => {
                    _ = self.add(BreakKind::ParameterRemoved, name, "was removed")
                }
                None if keeps_position => {}
                None => {
                    let what = "can no longer be passed by position";
                    self.add(BreakKind::ParameterKeywordOnly, name, what);
                }
            }
            return heir;
        };
        if new.kind == PositionalOnly && !(keeps_name && new.has_default) {
            self.add(BreakKind::ParameterPositionalOnly, name, "is now positional-only");
        } else if new.kind == KeywordOnly && !keeps_position {
            self.add(BreakKind::ParameterKeywordOnly, name, "is now keyword-only");
        } else if new.kind != KeywordOnly && is_positional && now_at != at {
            let what = format!("moved from position {} to {}", at + 1, now_at + 1);
            self.add(BreakKind::ParameterMoved, name, &what);
        }
        Some(new)
    }
}
