//! One comparison of a marker, and where it holds.

use std::slice;

use super::pep508::{self, Variable};
use crate::packaging::specifier::{Specifier, telling_releases};
use crate::packaging::{Version, normalize};
use crate::targets::{Python, Truth};

#[derive(Clone, Copy, Debug)]
pub enum Operand<'a> {
    Variable(Variable),
    Constant(&'a str),
}

/// A comparison that the grammar allows and that makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    /// Installers, or versions of one installer, give different answers.
    Ambiguous,
    /// Evaluating it raises an exception in pip.
    Undefined,
}

/// A variable against a constant.
#[derive(Clone, Debug)]
pub struct Comparison {
    variable: Variable,
    operator: &'static str,
    constant: String,
    /// The constant is on the left.
    reversed: bool,
}

impl Comparison {
    pub fn new(left: Operand, operator: &'static str, right: Operand) -> Result<Self, Flaw> {
        let (variable, constant, reversed) = match (left, right) {
            (Operand::Variable(Variable::LockFile), _)
            | (_, Operand::Variable(Variable::LockFile))
            | (Operand::Constant(_), Operand::Constant(_)) => return Err(Flaw::Undefined),
            (Operand::Variable(_), Operand::Variable(_)) => return Err(Flaw::Ambiguous),
            (Operand::Variable(variable), Operand::Constant(text)) => (variable, text, false),
            (Operand::Constant(text), Operand::Variable(variable)) => (variable, text, true),
        };
        let constant =
            if variable == Variable::Extra { normalize(constant) } else { constant.into() };
        Ok(Self { variable, operator, constant, reversed })
    }

    /// The normalized extra that this compares with, if it is about extras.
    pub fn extra(&self) -> Option<&str> {
        (self.variable == Variable::Extra).then_some(&self.constant)
    }

    pub fn is_equality(&self) -> bool {
        self.operator == "=="
    }

    /// `text` is the comparison as written.
    pub fn flaw(&self, text: &str) -> Option<Flaw> {
        let is_release = self.variable == Variable::PlatformRelease;
        let takes_versions = is_release || self.variable.holds_version();
        let is_version_test = takes_versions && (self.reversed || self.specifier().is_some());
        match self.operator {
            "~=" | "===" if !is_version_test => Some(Flaw::Undefined),
            "<" | "<=" | ">" | ">=" if !is_version_test => Some(Flaw::Ambiguous),
            _ if !is_release && pep508::is_dropped(text) => Some(Flaw::Ambiguous),
            _ => None,
        }
    }

    /// Where this holds on CPython, while `extra` is the extra being installed.
    pub fn truth(&self, extra: &str) -> Truth {
        let everywhere = |value| match self.holds_for_text(value) {
            Some(true) => Truth::TRUE,
            Some(false) => Truth::FALSE,
            None => Truth::UNKNOWN,
        };
        match self.variable {
            Variable::Extra => everywhere(extra),
            Variable::ImplementationName => everywhere("cpython"),
            Variable::PlatformPythonImplementation => everywhere("CPython"),
            Variable::OsName => Truth::by_platform(|on| self.holds_for_text(on.os_name)),
            Variable::SysPlatform => Truth::by_platform(|on| self.holds_for_text(on.sys_platform)),
            Variable::PlatformSystem => Truth::by_platform(|on| self.holds_for_text(on.system)),
            Variable::PythonVersion if self.operator.ends_with("in") => {
                Truth::by_python(|python| self.holds_for_text(&python.to_string()))
            }
            variable if variable.holds_version() => self.version_truth(),
            _ => Truth::UNKNOWN,
        }
    }

    fn holds_for_text(&self, value: &str) -> Option<bool> {
        let constant = self.constant.as_str();
        let (left, right) = if self.reversed { (constant, value) } else { (value, constant) };
        match self.operator {
            "==" => Some(left == right),
            "!=" => Some(left != right),
            "in" => Some(right.contains(left)),
            "not in" => Some(!right.contains(left)),
            _ => None,
        }
    }

    fn version_truth(&self) -> Truth {
        let Some(specifier) = self.specifier() else { return Truth::UNKNOWN };
        Truth::by_python(|python: Python| {
            if self.variable == Variable::PythonVersion {
                return Some(specifier.admits(&Version::final_release(python.pair().into())));
            }
            let releases = telling_releases(python, slice::from_ref(&specifier));
            let mut answers = releases.map(|release| specifier.admits(&release));
            let first = answers.next()?;
            answers.all(|answer| answer == first).then_some(first)
        })
    }

    /// The same test with the variable on the left.
    fn specifier(&self) -> Option<Specifier> {
        let specifier = [self.forward_operator()?, &self.constant].concat().parse().ok()?;
        // On the left a constant is a version, never a pattern, and only a final one mirrors.
        let is_final = || self.constant.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
        (!self.reversed || is_final()).then_some(specifier)
    }

    fn forward_operator(&self) -> Option<&'static str> {
        match (self.reversed, self.operator) {
            (false, operator) | (true, operator @ ("==" | "!=")) => Some(operator),
            (true, "<") => Some(">"),
            (true, "<=") => Some(">="),
            (true, ">") => Some("<"),
            (true, ">=") => Some("<="),
            (true, _) => None,
        }
    }

    /// Equal for two spellings of one comparison.
    pub fn canonical(&self) -> String {
        let Self { variable, operator, constant, .. } = self;
        match self.forward_operator() {
            Some(operator) => format!("{variable:?} {operator} {constant:?}"),
            None => format!("{constant:?} {operator} {variable:?}"),
        }
    }
}
