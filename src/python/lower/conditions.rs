//! Evaluates a test to the targets on which it holds.

use std::cmp::Ordering;

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{BoolOp, CmpOp, Expr, ExprCall, ExprCompare, UnaryOp};

use super::scope::{Meaning, Scope};
use crate::python::guesses;
use crate::targets::{PlatformNames, Python, Targets, Truth};

/// A test's truth for each way in which a module is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Condition {
    pub imported: Truth,
    pub run_as_main: Truth,
    pub type_checked: Truth,
}

impl Condition {
    pub const TRUE: Self = Self::always(Truth::TRUE);
    pub const UNKNOWN: Self = Self::always(Truth::UNKNOWN);
    const TYPE_CHECKING: Self = Self { type_checked: Truth::TRUE, ..Self::always(Truth::FALSE) };
    const MAIN: Self = Self { run_as_main: Truth::TRUE, ..Self::always(Truth::FALSE) };

    pub const fn always(truth: Truth) -> Self {
        Self { imported: truth, run_as_main: truth, type_checked: truth }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            imported: self.imported & other.imported,
            run_as_main: self.run_as_main & other.run_as_main,
            type_checked: self.type_checked & other.type_checked,
        }
    }

    pub fn negated(self) -> Self {
        Self {
            imported: !self.imported,
            run_as_main: !self.run_as_main,
            type_checked: !self.type_checked,
        }
    }

    fn or(self, other: Self) -> Self {
        self.negated().and(other.negated()).negated()
    }
}

pub fn evaluate(test: &Expr, scope: &Scope<'_>) -> Condition {
    let known = match test {
        Expr::BoolOp(operation) => {
            let combine = if operation.op == BoolOp::And { Condition::and } else { Condition::or };
            operation.values.iter().map(|value| evaluate(value, scope)).reduce(combine)
        }
        Expr::UnaryOp(operation) if operation.op == UnaryOp::Not => {
            Some(evaluate(&operation.operand, scope).negated())
        }
        // `if False:` is how old code hides imports from all but a type checker.
        Expr::BooleanLiteral(literal) => {
            Some(if literal.value { Condition::TRUE } else { Condition::TYPE_CHECKING })
        }
        Expr::NumberLiteral(_) => integer(test)
            .map(|value| if value == 0 { Condition::TYPE_CHECKING } else { Condition::TRUE }),
        Expr::Name(_) | Expr::Attribute(_) => flag(test, scope),
        Expr::Compare(compare) => Some(comparisons(compare, scope)),
        Expr::Call(call) => platform_prefix(call, scope).map(Condition::always),
        _ => None,
    };
    known.unwrap_or(Condition::UNKNOWN)
}

/// Whether a test asks if some module is there: `find_spec("x")`, `HAS_X`, `is_x_available()`.
pub fn asks_for_presence(test: &Expr, scope: &Scope<'_>) -> bool {
    any_over_expr(test, |part: &Expr| {
        let Some(name) = last_name(part) else { return false };
        guesses::asks_for_presence(name) || (name == "modules" && scope.is(part, "sys.modules"))
    })
}

pub fn last_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => None,
    }
}

pub fn string(expr: &Expr) -> Option<&str> {
    expr.as_string_literal_expr().map(|literal| literal.value.to_str())
}

pub fn integer(expr: &Expr) -> Option<u64> {
    expr.as_number_literal_expr()?.value.as_int()?.as_u64()
}

/// The elements of a tuple, list or set display.
pub fn elements(expr: &Expr) -> Option<&[Expr]> {
    match expr {
        Expr::Tuple(tuple) => Some(&tuple.elts),
        Expr::List(list) => Some(&list.elts),
        Expr::Set(set) => Some(&set.elts),
        _ => None,
    }
}

fn flag(expr: &Expr, scope: &Scope<'_>) -> Option<Condition> {
    let name = last_name(expr)?;
    if guesses::is_type_checking_flag(name) {
        return Some(Condition::TYPE_CHECKING);
    }
    if let (Expr::Name(_), Some(Meaning::Flag(condition))) = (expr, scope.meaning(name)) {
        return Some(*condition);
    }
    let python_2 = Condition::always(Truth::exactly(Targets::python(Python::TWO)));
    match scope.watched(expr)?.as_str() {
        "typing.TYPE_CHECKING" | "typing_extensions.TYPE_CHECKING" => {
            Some(Condition::TYPE_CHECKING)
        }
        "six.PY2" => Some(python_2),
        "six.PY3" => Some(python_2.negated()),
        _ => None,
    }
}

fn comparisons(compare: &ExprCompare, scope: &Scope<'_>) -> Condition {
    let lefts = std::iter::once(&*compare.left).chain(&compare.comparators);
    let links = lefts.zip(&compare.ops).zip(&compare.comparators).map(|((left, &op), right)| {
        let mirrored = match op {
            CmpOp::Lt => CmpOp::Gt,
            CmpOp::LtE => CmpOp::GtE,
            CmpOp::Gt => CmpOp::Lt,
            CmpOp::GtE => CmpOp::LtE,
            other => other,
        };
        let either_way = || {
            comparison(left, op, right, scope).or_else(|| comparison(right, mirrored, left, scope))
        };
        match op {
            CmpOp::In => membership(left, right, scope),
            CmpOp::NotIn => membership(left, right, scope).map(Condition::negated),
            _ => either_way(),
        }
    });
    links.map(|link| link.unwrap_or(Condition::UNKNOWN)).fold(Condition::TRUE, Condition::and)
}

fn membership(item: &Expr, container: &Expr, scope: &Scope<'_>) -> Option<Condition> {
    if let Some(part) = string(item) {
        return platform_test(container, scope, |value| value.contains(part))
            .map(Condition::always);
    }
    let equals = |option| comparison(item, CmpOp::Eq, option, scope);
    elements(container)?
        .iter()
        .try_fold(Condition::TRUE.negated(), |any, option| Some(any.or(equals(option)?)))
}

fn comparison(subject: &Expr, op: CmpOp, constant: &Expr, scope: &Scope<'_>) -> Option<Condition> {
    let Some(text) = string(constant) else {
        return version_comparison(subject, op, constant, scope).map(Condition::always);
    };
    let equal = match subject {
        Expr::Name(name) if name.id == "__name__" && text == "__main__" => Condition::MAIN,
        _ => Condition::always(platform_test(subject, scope, |value| value == text)?),
    };
    match op {
        CmpOp::Eq => Some(equal),
        CmpOp::NotEq => Some(equal.negated()),
        _ => None,
    }
}

fn platform_prefix(call: &ExprCall, scope: &Scope<'_>) -> Option<Truth> {
    let method = call.func.as_attribute_expr().filter(|method| &method.attr == "startswith")?;
    let argument = call.arguments.args.first()?;
    let options = elements(argument).unwrap_or(std::slice::from_ref(argument));
    let prefixes: Vec<&str> = options.iter().map(string).collect::<Option<_>>()?;
    platform_test(&method.value, scope, |value| {
        prefixes.iter().any(|prefix| value.starts_with(prefix))
    })
}

fn platform_test(subject: &Expr, scope: &Scope<'_>, test: impl Fn(&str) -> bool) -> Option<Truth> {
    let called = subject.as_call_expr().map(|call| &*call.func);
    let lowered = called.and_then(Expr::as_attribute_expr).filter(|method| &method.attr == "lower");
    let subject = lowered.map_or(subject, |method| &method.value);
    let name = scope.watched(subject.as_call_expr().map_or(subject, |call| &call.func))?;
    let pick: fn(PlatformNames) -> &'static str = match name.as_str() {
        "sys.platform" => |names| names.sys_platform,
        "os.name" => |names| names.os_name,
        "platform.system" => |names| names.system,
        _ => return None,
    };
    let holds =
        |value: &str| if lowered.is_some() { test(&value.to_lowercase()) } else { test(value) };
    Some(Truth::by_platform(|names| Some(holds(pick(names)))))
}

/// `sys.version_info`, or a slice, item or field of it, against integers.
fn version_comparison(
    subject: &Expr,
    op: CmpOp,
    constant: &Expr,
    scope: &Scope<'_>,
) -> Option<Truth> {
    let (start, end) = version_fields(subject, scope)?;
    let parts = elements(constant).unwrap_or(std::slice::from_ref(constant));
    let numbers: Vec<u64> = parts.iter().map_while(integer).collect();
    if numbers.len() < parts.len().min(3) {
        return None;
    }
    let holds = |python: Python, micro: u64| {
        let (major, minor) = python.pair();
        let version = [major, minor, micro, u64::MAX, 0];
        let ordering = version.get(start..end.min(version.len()))?.cmp(&numbers);
        Some(match op {
            CmpOp::Lt => ordering == Ordering::Less,
            CmpOp::LtE => ordering != Ordering::Greater,
            CmpOp::Gt => ordering == Ordering::Greater,
            CmpOp::GtE => ordering != Ordering::Less,
            CmpOp::Eq => ordering == Ordering::Equal,
            CmpOp::NotEq => ordering != Ordering::Equal,
            _ => return None,
        })
    };
    // A test that differs between the patch releases of one Python is unknown there.
    let micros = [0, numbers.last().copied().unwrap_or(0), u64::MAX];
    Some(Truth::by_python(|python| {
        let [first, rest @ ..] = micros.map(|micro| holds(python, micro));
        first.filter(|_| rest.iter().all(|&other| other == first))
    }))
}

fn version_fields(subject: &Expr, scope: &Scope<'_>) -> Option<(usize, usize)> {
    let index = |expr: &Expr| integer(expr).map(|value| value.min(5) as usize);
    if let Expr::Tuple(tuple) = subject {
        let mut fields = tuple.elts.iter().map(|field| version_fields(field, scope));
        let first = fields.next()??;
        return fields.try_fold(first, |(start, end), next| {
            next.filter(|next| next.0 == end).map(|next| (start, next.1))
        });
    }
    if let Expr::Subscript(subscript) = subject {
        return match &*subscript.slice {
            _ if !scope.is(&subscript.value, "sys.version_info") => None,
            Expr::Slice(slice) if slice.step.is_none() => Some((
                slice.lower.as_deref().map_or(Some(0), index)?,
                slice.upper.as_deref().map_or(Some(5), index)?,
            )),
            item => index(item).map(|at| (at, at + 1)),
        };
    }
    match scope.watched(subject)?.as_str() {
        "sys.version_info" => Some((0, 5)),
        "sys.version_info.major" => Some((0, 1)),
        "sys.version_info.minor" => Some((1, 2)),
        _ => None,
    }
}
