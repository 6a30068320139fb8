//! Reads a policy's text, and says where it is wrong.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, Deserializer, ValueDeserializer};

use super::origin::{Mistake, Origin};
use super::spelling::{nearest, resembles};
use super::{AllowIndex, FILE_NAME, Policy, PolicyError};
use crate::findings::Problem;

/// The tables of `pyproject.toml` that the standards define.
const PYPROJECT_TABLES: [&str; 4] = ["tool", "project", "build-system", "dependency-groups"];

impl Policy {
    /// `None` for a `pyproject.toml` without the table.
    pub fn parse(path: &str, text: String, rules: &[&str]) -> Result<Option<Self>, PolicyError> {
        let mut origin = Origin::new(path, text);
        let parsed = deserialize(path, &origin.text).map_err(|mistake| origin.error(mistake))?;
        let Some((mut policy, is_nested)) = parsed else { return Ok(None) };
        policy.validate(rules).map_err(|mistake| origin.error(mistake))?;
        policy.allow_index = AllowIndex::new(&policy.allow);
        origin.is_nested = is_nested;
        policy.origin = Some(origin);
        Ok(Some(policy))
    }

    /// Points a problem at a line of the policy file.
    pub fn place(&self, problem: Problem, span: Range<usize>) -> Problem {
        let Some(origin) = &self.origin else { return problem };
        let (line, text) = origin.locate(span);
        problem.member(&origin.path).line(line, text)
    }
}

/// The policy, and whether it is the text's `[tool.wheelgate]` table.
fn deserialize(path: &str, text: &str) -> Result<Option<(Policy, bool)>, Mistake> {
    let is_pyproject = path.ends_with("pyproject.toml");
    let mistake =
        |error: toml::de::Error| (error.span().unwrap_or_default(), reworded(error.message()));
    let document = match DeTable::parse(text) {
        // A file that is broken and never mentions wheelgate is for other tools to refuse.
        Err(_) if is_pyproject && !text.to_lowercase().contains("wheelgate") => return Ok(None),
        parsed => parsed.map_err(mistake)?,
    };
    refuse_misnamed_table(document.get_ref())?;
    let nested = document.get_ref().get("tool").and_then(|tool| tool.get_ref().get("wheelgate"));
    let Some(nested) = nested else {
        let whole = (!is_pyproject).then(|| Policy::deserialize(Deserializer::from(document)));
        return Ok(whole.transpose().map_err(mistake)?.map(|policy| (policy, false)));
    };

    let is_lost = |(key, value): &(&Spanned<DeString<'_>>, &Spanned<DeValue<'_>>)| {
        !PYPROJECT_TABLES.contains(&&**key.get_ref())
            && (path.ends_with(FILE_NAME) || is_policy_key(key, value))
    };
    if let Some((key, _)) = document.get_ref().iter().find(is_lost) {
        let fix = match is_pyproject {
            true => format!("write it as `tool.wheelgate.{key}`"),
            false => "drop `tool.wheelgate.` from the names of the other tables".to_owned(),
        };
        let message =
            format!("`{key}` is outside [tool.wheelgate], which holds this file's policy; {fix}");
        return Err((key.span(), message));
    }
    let policy = Policy::deserialize(ValueDeserializer::from(nested.clone()));
    Ok(Some((policy.map_err(mistake)?, true)))
}

fn is_policy_key(key: &Spanned<DeString<'_>>, value: &Spanned<DeValue<'_>>) -> bool {
    let alone = DeTable::from_iter([(key.clone(), value.clone())]);
    Policy::deserialize(Deserializer::from(Spanned::new(key.span(), alone))).is_ok()
}

/// `[tool.Wheelgate]`, `[tools.wheelgate]` or `[wheelgate]`.
fn refuse_misnamed_table(document: &DeTable<'_>) -> Result<(), Mistake> {
    let misnamed = |span, name: String| {
        let fix =
            "the table is [tool.wheelgate] in `pyproject.toml`, and `wheelgate.toml` needs none";
        Err((span, format!("[{name}] is not read as the policy: {fix}")))
    };
    for (outer, value) in document {
        if ["wheelgate", "tool.wheelgate"].iter().any(|meant| resembles(outer.get_ref(), meant)) {
            return misnamed(outer.span(), outer.to_string());
        }
        let tools = value.get_ref().as_table().filter(|_| resembles(outer.get_ref(), "tool"));
        for (tool, _) in tools.into_iter().flatten() {
            let name = format!("{outer}.{tool}");
            if resembles(tool.get_ref(), "wheelgate") && name != "tool.wheelgate" {
                return misnamed(tool.span(), name);
            }
        }
    }
    Ok(())
}

pub(super) fn unknown(what: &str, name: &str, candidates: &[&str]) -> String {
    let hint = match nearest(name, candidates) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if what == "rule" => "`wheelgate explain` lists them all".to_owned(),
        None => format!("the {what}s here are `{}`", candidates.join("`, `")),
    };
    format!("unknown {what} `{name}`; {hint}")
}

/// Serde lists every valid name after an unknown one; a near miss is more use.
fn reworded(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (message.split(" `").next(), quoted.split_first()) {
        (Some("unknown field"), Some((name, valid))) => unknown("key", name, valid),
        (Some("unknown variant"), Some((name, valid))) => unknown("value", name, valid),
        _ => message.replace("missing field", "missing key"),
    }
}
