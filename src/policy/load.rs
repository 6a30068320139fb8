//! Finds the policy, reads it, and says where it is wrong.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::Policy;
use crate::checkout;
use crate::findings::Problem;
use crate::packaging::{clip, normalize};

pub const FILE_NAME: &str = "wheelgate.toml";

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PolicyError(String);

/// The file that a policy came from.
#[derive(Debug)]
pub struct Origin {
    pub path: String,
    pub text: String,
    /// The policy is the file's `[tool.wheelgate]` table.
    pub is_nested: bool,
}

impl Origin {
    fn locate(&self, span: Range<usize>) -> (u32, &str) {
        let index = self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        (index as u32 + 1, self.text.lines().nth(index).unwrap_or_default())
    }

    fn error(&self, span: Option<Range<usize>>, message: &str) -> PolicyError {
        let Some(span) = span else { return PolicyError(format!("{}: {message}", self.path)) };
        // A no-break space or a curly quote, pasted from a page, looks like the real thing.
        let first = self.text.get(span.start..).and_then(|rest| rest.chars().next());
        let lookalike = first.filter(|c| !c.is_ascii() && !c.is_alphanumeric());
        let note = lookalike.map(|c| format!(" (the character there is U+{:04X})", u32::from(c)));
        let (line, text) = self.locate(span);
        let (path, note) = (&self.path, note.unwrap_or_default());
        PolicyError(format!("{path}:{line}: {message}{note}\n  {line} | {}", clip(text)))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PyProject {
    tool: Tools,
}

#[derive(Default, Deserialize)]
struct Tools {
    wheelgate: Option<Policy>,
}

impl Policy {
    /// The nearest policy from the working directory up to the repository's root.
    pub fn discover(rules: &[&str]) -> Result<Self, PolicyError> {
        let here = std::env::current_dir()
            .map_err(|error| PolicyError(format!("the working directory: {error}")))?;
        for (height, folder) in here.ancestors().enumerate() {
            let shown: PathBuf = std::iter::repeat_n("..", height).collect();
            for name in
                [FILE_NAME, "pyproject.toml"].into_iter().filter(|name| folder.join(name).exists())
            {
                if let Some(policy) = Self::read(&shown.join(name), rules)? {
                    return Ok(policy);
                }
            }
            if checkout::is_root(folder) {
                break;
            }
        }
        Ok(Self::default())
    }

    pub fn from_file(path: &Path, rules: &[&str]) -> Result<Self, PolicyError> {
        Self::read(path, rules)?.ok_or_else(|| {
            PolicyError(format!("{}: there is no [tool.wheelgate] table", path.display()))
        })
    }

    fn read(path: &Path, rules: &[&str]) -> Result<Option<Self>, PolicyError> {
        let text = std::fs::read_to_string(path).map_err(|error| {
            let is_encoding = error.kind() == std::io::ErrorKind::InvalidData;
            let reason = if is_encoding { "save it as UTF-8".into() } else { error.to_string() };
            PolicyError(format!("cannot read {}: {reason}", path.display()))
        })?;
        Self::parse(&path.to_string_lossy(), text, rules)
    }

    /// `None` for a `pyproject.toml` without the table.
    pub fn parse(path: &str, text: String, rules: &[&str]) -> Result<Option<Self>, PolicyError> {
        let mut origin = Origin { path: path.to_owned(), text, is_nested: true };
        let is_pyproject = path.ends_with("pyproject.toml");
        if is_pyproject && !origin.text.contains("wheelgate") {
            return Ok(None);
        }
        let parsed =
            match toml::from_str(&origin.text).map(|project: PyProject| project.tool.wheelgate) {
                Ok(None) if !is_pyproject => {
                    origin.is_nested = false;
                    toml::from_str(&origin.text).map(Some)
                }
                nested => nested,
            };
        let Some(mut policy): Option<Self> =
            parsed.map_err(|error| origin.error(error.span(), &reworded(error.message())))?
        else {
            return Ok(None);
        };
        policy.validate(rules).map_err(|(span, message)| origin.error(Some(span), &message))?;
        policy.origin = Some(origin);
        Ok(Some(policy))
    }

    fn validate(&mut self, rules: &[&str]) -> Result<(), (Range<usize>, String)> {
        for name in self.rules.keys().chain(self.allow.iter().map(|exception| &exception.rule)) {
            if !rules.contains(&name.get_ref().as_str()) {
                return Err((name.span(), unknown("rule", name.get_ref(), rules)));
            }
        }
        if let Some(exception) =
            self.allow.iter().find(|exception| exception.reason.trim().is_empty())
        {
            return Err((exception.rule.span(), "this exception's `reason` is empty".into()));
        }
        if let Some(forbid) = self
            .forbid
            .iter()
            .find(|forbid| forbid.from.get_ref().is_empty() || forbid.to.is_empty())
        {
            return Err((forbid.from.span(), "`from` and `to` must each name a module".into()));
        }
        if let Some(layers) =
            self.layers.iter().find(|layers| layers.exhaustive && layers.containers.is_empty())
        {
            return Err((layers.order.span(), "`exhaustive` needs `containers`".into()));
        }
        for (name, own) in std::mem::take(&mut self.distribution) {
            if self
                .distribution
                .insert(Spanned::new(name.span(), normalize(name.get_ref())), own)
                .is_some()
            {
                return Err((
                    name.span(),
                    format!("`{name}` has a table already, under another spelling"),
                ));
            }
        }
        Ok(())
    }

    /// Refuses a `[distribution.NAME]` that looks like a slip for a project of the run.
    pub fn refuse_misspelt_distributions(&self, projects: &[&str]) -> Result<(), PolicyError> {
        let Some(origin) = &self.origin else { return Ok(()) };
        let unlisted = |project: &&str| !self.distribution.contains_key(*project);
        for name in
            self.distribution.keys().filter(|name| !projects.contains(&name.get_ref().as_str()))
        {
            // Siblings often differ by a letter or two; a name that `[release]` repeats is meant.
            let is_released = self
                .release
                .distributions
                .iter()
                .flatten()
                .any(|project| **project == **name.get_ref());
            let slips = if name.get_ref().len() < 10 { 1 } else { 2 };
            let is_near = |project: &&str| strsim::osa_distance(project, name.get_ref()) <= slips;
            if let Some(meant) =
                projects.iter().copied().filter(unlisted).find(is_near).filter(|_| !is_released)
            {
                let message = format!(
                    "no distribution of this run is named `{name}`; did you mean `{meant}`?"
                );
                return Err(origin.error(Some(name.span()), &message));
            }
        }
        Ok(())
    }

    pub fn line_of(&self, span: Range<usize>) -> Option<u32> {
        self.origin.as_ref().map(|origin| origin.locate(span).0)
    }

    /// Points a problem at a line of the policy file.
    pub fn place(&self, problem: Problem, span: Range<usize>) -> Problem {
        let Some(origin) = &self.origin else { return problem };
        let (line, text) = origin.locate(span);
        problem.member(&origin.path).line(line, text)
    }
}

/// The candidate most like `name`.
pub fn nearest<'a>(name: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let likeness = |candidate: &str| {
        strsim::jaro_winkler(name, candidate)
            + strsim::normalized_damerau_levenshtein(name, candidate)
    };
    candidates.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

fn unknown(what: &str, name: &str, candidates: &[&str]) -> String {
    let hint = nearest(name, candidates).map(|meant| format!("; did you mean `{meant}`?"));
    format!("unknown {what} `{name}`{}", hint.unwrap_or_default())
}

/// Serde lists every valid name after an unknown one; the nearest is more use.
fn reworded(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (message.split(" `").next(), quoted.split_first()) {
        (Some("unknown field"), Some((name, valid))) => unknown("key", name, valid),
        (Some("unknown variant"), Some((name, valid))) => unknown("value", name, valid),
        _ => message.replace("missing field", "missing key"),
    }
}
