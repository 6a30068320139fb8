//! The rules. Each is a function of facts and policy, in a file with its explanation.

pub(crate) mod boundaries;
mod contents;
pub(crate) mod exceptions;
pub(crate) mod files;
mod imports;
pub(crate) mod invalid_archive;
mod layout;
mod metadata;
mod native;
pub(crate) mod policy_names;
pub mod release;
mod requirements;
mod sdist;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

pub use self::boundaries::forbidden_import::{RULE as FORBIDDEN_IMPORT, matched};
pub use self::boundaries::sys_modules_write::RULE as SYS_MODULES_WRITE;
pub use self::contents::oversized::RULE as OVERSIZED;
pub use self::contents::secret_file::RULE as SECRET_FILE;
pub use self::exceptions::is_allowed_import;
pub use self::imports::integrations::is_integration;
pub use self::layout::subtree_ownership::RULE as SUBTREE_OWNERSHIP;
pub use self::metadata::index_refusal::RULE as INDEX_REFUSAL;
pub use self::sdist::file_roles;
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::Level;

/// Every rule, in the order of the docs.
const RULES: &[&Rule] = &[
    &invalid_archive::RULE,
    &layout::subtree_ownership::RULE,
    &layout::namespace_initializer::RULE,
    &layout::missing_initializer::RULE,
    &layout::implicit_subpackage::RULE,
    &layout::file_collision::RULE,
    &layout::leaked_content::RULE,
    &layout::missing_content::RULE,
    &layout::shadowed_module::RULE,
    &imports::undeclared_import::RULE,
    &imports::undeclared_optional_import::RULE,
    &imports::undeclared_guarded_import::RULE,
    &imports::unused_requirement::RULE,
    &requirements::requirement_range::RULE,
    &imports::missing_module::RULE,
    &imports::missing_name::RULE,
    &imports::import_failure::RULE,
    &files::RULE,
    &imports::python_incompatible::RULE,
    &imports::broken_entry_point::RULE,
    &metadata::invalid_metadata::RULE,
    &metadata::record_mismatch::RULE,
    &metadata::index_refusal::RULE,
    &metadata::sparse_metadata::RULE,
    &metadata::typing_mismatch::RULE,
    &native::tag_mismatch::RULE,
    &native::missing_library::RULE,
    &native::broken_extension::RULE,
    &contents::secret_file::RULE,
    &contents::junk_file::RULE,
    &contents::unportable_path::RULE,
    &contents::oversized::RULE,
    &contents::debug_symbols::RULE,
    &contents::duplicate_file::RULE,
    &contents::untidy_path::RULE,
    &sdist::sdist_incomplete::RULE,
    &sdist::sdist_mismatch::RULE,
    &sdist::source_mismatch::RULE,
    &boundaries::forbidden_requirement::RULE,
    &boundaries::forbidden_import::RULE,
    &boundaries::private_import::RULE,
    &boundaries::layer_violation::RULE,
    &boundaries::import_cycle::RULE,
    &boundaries::sys_modules_write::RULE,
    &release::wheel_mismatch::RULE,
    &release::release_set::RULE,
    &release::version_mismatch::RULE,
    &release::regression::RULE,
    &release::smoke_failure::RULE,
    &exceptions::RULE,
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied()
}

/// What the rules say of all that the readers found in an artifact's specified files.
#[cfg(test)]
pub fn worded_defects(spec: &crate::packaging::Spec) -> impl Iterator<Item = Problem> {
    metadata::invalid_metadata::problems(spec).chain(metadata::index_refusal::problems(spec))
}

pub fn names() -> Vec<&'static str> {
    all().map(|rule| rule.name).collect()
}

pub fn find(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}

pub struct Rule {
    pub name: &'static str,
    pub default: Level,
    /// What it finds, as one phrase with no final stop.
    pub summary: &'static str,
    /// Markdown paragraphs: what it finds, why that matters, what passes, and how to fix it.
    pub explanation: &'static str,
    pub needs: ReadPlan,
    pub check: Check,
}

impl Rule {
    /// The kind of artifact that an allow entry for it is about, unless the entry says.
    pub fn usual_kind(&self) -> Kind {
        let of_sdists = [&sdist::sdist_incomplete::RULE, &sdist::sdist_mismatch::RULE];
        if of_sdists.contains(&self) { Kind::Sdist } else { Kind::Wheel }
    }
}

/// Rules are constants, which have no one address, so their names tell them apart.
impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Rule {}

impl Ord for Rule {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(other.name)
    }
}

impl PartialOrd for Rule {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub enum Check {
    /// Called for each readable artifact.
    Each(fn(&Run, &Distribution, &mut Report)),
    /// Called once, and says which artifact each problem is in.
    Whole(fn(&Run, &mut Report)),
    /// Its problems come from outside `check`'s pass over the rules.
    Elsewhere,
}

/// What one rule has to say.
#[derive(Default)]
pub struct Report {
    /// The artifact being judged, by its place in the run.
    current: Option<usize>,
    pub(crate) problems: Vec<(Option<usize>, Problem)>,
    pub(crate) skipped: Vec<(Option<usize>, String)>,
    pub(crate) inapplicable: bool,
}

impl Report {
    /// Makes what follows be about an artifact, by its place in the run, or about none.
    pub fn about(&mut self, artifact: impl Into<Option<usize>>) -> &mut Self {
        self.current = artifact.into();
        self
    }

    /// Give the most telling occurrence of a cause first: it is the one shown.
    pub fn add(&mut self, problem: Problem) {
        self.problems.push((self.current, problem));
    }

    pub fn extend(&mut self, problems: impl IntoIterator<Item = Problem>) {
        problems.into_iter().for_each(|problem| self.add(problem));
    }

    /// The rule should have judged this artifact and could not. `--strict` fails on it.
    pub fn skip(&mut self, reason: impl Into<String>) {
        self.skipped.push((self.current, reason.into()));
    }

    /// There is nothing here for the rule to judge, so its exceptions are not stale.
    pub fn inapplicable(&mut self) {
        self.inapplicable = true;
    }
}
