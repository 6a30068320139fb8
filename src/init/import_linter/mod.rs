//! Translates import-linter's contracts to boundaries.

mod config;
mod contract;

use std::collections::BTreeSet;

pub use self::config::Config;
use self::contract::{Contract, Project, Translation};
use super::{PolicyTester, list};
use crate::report::escape::plain;
use crate::words::counted;

pub struct Translated {
    /// The whole policy.
    pub text: String,
    /// For the user: how much was translated, then all that was not.
    pub notes: Vec<String>,
    /// Whether `check` fails under it.
    pub fails: bool,
}

/// Adds the contracts to a new policy.
pub fn translate(
    config: Config,
    policy: &str,
    tester: &PolicyTester,
) -> anyhow::Result<Translated> {
    let Config { file, mut session, contracts } = config;
    let project = Project {
        run: tester.run,
        roots: [session.take("root_package"), session.take("root_packages")].concat(),
        type_checking: session.flag("exclude_type_checking_imports") != Some(true),
    };
    // Other projects' modules always count, and a contract of a custom type is listed by itself.
    let is_moot = |key: &&String| matches!(&***key, "include_external_packages" | "contract_types");
    let unknown = session.0.keys().filter(|key| !is_moot(key));
    let mut left_out: Vec<String> = unknown.map(|key| format!("the option `{key}`")).collect();

    let total = contracts.len();
    let mut translations = Vec::new();
    for options in contracts {
        let mut contract = Contract::new(&project, options);
        let translation = contract.translate().and_then(|translation| {
            let text = with_boundaries("", file, &[&translation], 0, &BTreeSet::new());
            let refusal = |error: anyhow::Error| {
                let cause = error.root_cause().to_string();
                let line = cause.lines().next().unwrap_or_default();
                line.split_once(": ").map_or(line, |(_place, why)| why).to_owned()
            };
            tester.parse(&text).map(|_| translation).map_err(refusal)
        });
        let name = &contract.name;
        match translation {
            Ok(translation) => {
                left_out
                    .extend(contract.left_out.iter().map(|what| format!("in \"{name}\", {what}")));
                translations.push(translation);
            }
            Err(why) => left_out.push(format!("\"{name}\": {why}")),
        }
    }

    // import-linter asks only that an ignored import exists, and not that a contract needs it.
    let translations = Vec::from_iter(&translations);
    let first = tester.parse(policy)?.allow.len();
    let text = |optional| with_boundaries(policy, file, &translations, first, optional);
    let none = BTreeSet::new();
    let trial = tester.try_policy(&text(&none))?;
    let mut text = text(&trial.stale);

    let done =
        format!("  {file}: translated {} of {}", translations.len(), counted(total, "contract"));
    let left_out =
        Vec::from_iter(left_out.iter().map(|what| format!("not translated: {}", plain(what))));
    text += if left_out.is_empty() { "" } else { "\n" };
    text.extend(left_out.iter().map(|note| format!("# From {file}, {note}\n")));
    let notes = [done].into_iter().chain(left_out.iter().map(|note| format!("  {note}"))).collect();
    Ok(Translated { text, notes, fails: !trial.defects.is_empty() })
}

/// `optional` has places in the policy's `allow`, of which `policy` itself has `first`.
fn with_boundaries(
    policy: &str,
    file: &str,
    translations: &[&Translation],
    first: usize,
    optional: &BTreeSet<usize>,
) -> String {
    let (keys, tables) = policy.split_at(policy.find("\n[").unwrap_or(policy.len()));
    let private = BTreeSet::from_iter(translations.iter().flat_map(|it| &it.private_modules));
    let mut text = keys.to_owned();
    if !private.is_empty() {
        text += &format!("\n# From {file}.\n{}", list("private-modules", private));
    }
    text += tables;
    if translations.iter().any(|it| !it.tables.is_empty() || !it.allow.is_empty()) {
        text += &format!("\n# The contracts of {file}.\n");
    }
    let mut places = first..;
    for Translation { tables, allow, .. } in translations {
        text += tables;
        for (entry, place) in allow.iter().zip(&mut places) {
            let is_optional = entry.is_optional || optional.contains(&place);
            let optional = if is_optional { "optional = true\n" } else { "" };
            text += &format!("\n[[allow]]\n{}{optional}", entry.keys);
        }
    }
    text
}
