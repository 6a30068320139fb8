//! Finds the name that a finding is about in the text of its line. Programs keep no columns.

use std::ops::Range;

use super::Problem;
use crate::dotted;

impl Problem {
    /// Sets [`Problem::span`], once the excerpt is there.
    pub fn find_span(&mut self) {
        let Some(line) = &self.excerpt else { return };
        let quoted: Vec<&str> = self.message.split('`').skip(1).step_by(2).collect();
        let mut names = [self.subject.as_str()].into_iter().chain(quoted.into_iter().rev());
        let file = self.member.as_deref().unwrap_or_default();
        self.span = names.find_map(|name| {
            tails(name).filter(|_| !is_module_of(file, name)).find_map(|it| find_word(line, it))
        });
    }

    /// Where that name starts, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        Some(self.excerpt.as_ref()?.get(..self.span.as_ref()?.start)?.chars().count() + 1)
    }
}

/// `a.b.c`, `b.c` and `c`: a relative or a `from` import writes only the end of a name.
fn tails(name: &str) -> impl Iterator<Item = &str> {
    let dots = name.match_indices('.').filter(move |_| dotted::is_valid(name));
    [name].into_iter().chain(dots.map(|(at, _)| &name[at + 1..])).filter(|it| !it.is_empty())
}

/// A message names the module that fails, too, which is not what to look for in it.
fn is_module_of(file: &str, name: &str) -> bool {
    let stem = file.strip_suffix("/__init__.py").or_else(|| file.strip_suffix(".py"));
    stem.and_then(|stem| stem.strip_suffix(&name.replace('.', "/")))
        .is_some_and(|above| above.is_empty() || (above.ends_with('/') && name.contains('.')))
}

/// As it is written, or else as a project's name may be: in any case, and with `_` for `-`.
fn find_word(line: &str, word: &str) -> Option<Range<usize>> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |span: &Range<usize>| {
        let joins_left = word.starts_with(is_letter) && line[..span.start].ends_with(is_letter);
        let joins_right = word.ends_with(is_letter) && line[span.end..].starts_with(is_letter);
        !joins_left && !joins_right
    };
    let find = |line: &str, word: &str| {
        line.match_indices(word).map(|(at, _)| at..at + word.len()).find(stands_alone)
    };
    let folded = |text: &str| text.to_ascii_lowercase().replace('_', "-");
    find(line, word).or_else(|| find(&folded(line), &folded(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_column_is_that_of_the_name() {
        for (subject, message, line, column) in [
            ("yaml", "", "import ruyaml, yaml", Some(16)),
            ("acme.io.text", "", "from .io import text", Some(17)),
            ("pyyaml", "", "Requires-Dist: PyYAML>=6", Some(16)),
            ("acme.core", "`list[int]` needs Python 3.9", "core: list[int]", Some(7)),
            ("x", "", "é = x", Some(5)),
            ("yaml", "`acme.core` fails", "core()", None),
        ] {
            let mut problem = Problem::new(subject, message).member("acme/core.py").line(1, line);
            problem.find_span();
            assert_eq!(problem.column(), column, "{line}");
        }
    }
}
