//! The arguments of a call, and how they meet a function's parameters.

use super::Executor;
use super::merge::Holder;
use super::step::{Operand, Role};
use super::values::{CollectionKind, Function, FunctionId, Origin, ScopeId, Symbol, Value};
use crate::imports::failure::Misuse;
use crate::imports::flow::{Envs, Flow};
use crate::python::program::ParameterKind;

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub keywords: Vec<(Symbol, Value)>,
    /// There may be more of each.
    pub has_more_positional: bool,
    pub has_more_keywords: bool,
    /// The call is a statement, made for its effect.
    pub is_statement: bool,
    /// The executor itself calls, for an answer.
    pub is_question: bool,
    /// Something between the caller and the function may change them.
    pub may_differ: bool,
}

impl Arguments {
    pub fn positional(values: impl IntoIterator<Item = Value>) -> Self {
        Self { positional: values.into_iter().collect(), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self { has_more_positional: true, has_more_keywords: true, ..Self::default() }
    }

    pub fn after(mut self, first: Value) -> Self {
        self.positional.insert(0, first);
        self
    }

    /// Unknown if it is not given.
    pub fn at(&self, index: usize) -> Value {
        self.positional.get(index).copied().unwrap_or_default()
    }

    /// How many there are by position, if there are no others.
    pub fn count(&self) -> Option<usize> {
        let is_plain =
            self.keywords.is_empty() && !self.has_more_positional && !self.has_more_keywords;
        is_plain.then_some(self.positional.len())
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.positional.iter().copied().chain(self.keywords.iter().map(|(_, value)| *value))
    }
}

impl Executor<'_> {
    pub(super) fn arguments(&mut self, count: usize) -> Arguments {
        let mut arguments = Arguments::default();
        for Operand { value, role } in self.pop_many(count) {
            match role {
                Role::Keyword(name) => arguments.keywords.push((name, value)),
                Role::DoubleStar => match self.keywords_of(value) {
                    Some(keywords) => arguments.keywords.extend(keywords),
                    None => arguments.has_more_keywords = true,
                },
                _ if arguments.has_more_positional => self.escape(value, Holder::Foreign),
                Role::Star => match self.exact_values(value) {
                    Some(values) => arguments.positional.extend(values),
                    None => arguments.has_more_positional = true,
                },
                _ => arguments.positional.push(value),
            }
        }
        arguments
    }

    /// An argument by position or by name; `None` only if it is certainly not given.
    pub(super) fn argument(
        &self,
        arguments: &Arguments,
        index: usize,
        name: &str,
    ) -> Option<Value> {
        let by_name = arguments.keywords.iter().find(|(it, _)| self.heap.text(*it) == name);
        let given = arguments.positional.get(index).or(by_name.map(|(_, value)| value)).copied();
        given.or(arguments.has_more_positional.then_some(Value::Unknown))
    }

    /// Why a function cannot take these arguments.
    pub(super) fn mismatch(&self, id: FunctionId, arguments: &Arguments) -> Option<Misuse> {
        let program = self.program_of(self.heap[id].module);
        let parameters = program.parameters_of(self.heap[id].definition);
        let has = |kind| parameters.iter().any(|parameter| parameter.kind == kind);
        let by_position =
            parameters.iter().filter(|it| it.kind <= ParameterKind::PositionalOrKeyword).count();
        if arguments.positional.len() > by_position && !has(ParameterKind::OtherPositional) {
            return Some(Misuse::TooManyArguments);
        }
        let mut keywords = arguments.keywords.iter().map(|(name, _)| self.heap.text(*name));
        let is_named =
            |name: &str| parameters.iter().any(|it| program.string(it.name).ends_with(name));
        if !has(ParameterKind::OtherKeywords)
            && let Some(name) = keywords.clone().find(|name| !is_named(name))
        {
            return Some(Misuse::UnknownKeyword(name.into()));
        }
        if arguments.has_more_positional || arguments.has_more_keywords {
            return None;
        }
        let unfilled = parameters.iter().skip(arguments.positional.len().min(by_position));
        let required = unfilled.filter(|it| {
            !it.has_default
                && !matches!(it.kind, ParameterKind::OtherPositional | ParameterKind::OtherKeywords)
        });
        let given: Vec<&str> = keywords.by_ref().collect();
        let mut names = required.map(|parameter| program.string(parameter.name));
        names
            .find(|name| !given.iter().any(|it| name.ends_with(it)))
            .map(|name| Misuse::MissingArgument(name.into()))
    }

    pub(super) fn pass(&mut self, id: FunctionId, arguments: Arguments, scope: ScopeId) {
        let Function { definition, module, is_altered, .. } = self.heap[id];
        let program = self.program_of(module);
        let Arguments { positional, mut keywords, has_more_positional, has_more_keywords, .. } =
            arguments;
        let is_exact = !(has_more_positional || has_more_keywords || is_altered);
        let (mut positional, mut defaults) = (positional.into_iter(), 0);
        for parameter in program.parameters_of(definition) {
            let name = self.symbol_in(module, program, parameter.name);
            let default =
                self.heap[id].defaults.get(defaults).copied().filter(|_| parameter.has_default);
            defaults += usize::from(parameter.has_default);
            let mut by_name = || {
                let at = keywords.iter().position(|(it, _)| *it == name)?;
                Some(keywords.remove(at).1)
            };
            let given = match parameter.kind {
                ParameterKind::PositionalOnly => positional.next(),
                ParameterKind::PositionalOrKeyword => positional.next().or_else(by_name),
                ParameterKind::KeywordOnly => by_name(),
                ParameterKind::OtherPositional => {
                    let rest = positional.by_ref().map(|value| (Value::Unknown, value));
                    Some(self.collection_of(CollectionKind::Tuple, rest, has_more_positional))
                }
                ParameterKind::OtherKeywords => {
                    let rest = keywords.drain(..).map(|(name, value)| (Value::Text(name), value));
                    Some(self.collection_of(CollectionKind::Dict, rest, has_more_keywords))
                }
            };
            let mut value = given.or(default.filter(|_| is_exact)).unwrap_or_default();
            if program.volatile.binary_search(&parameter.name).is_ok() {
                self.lose(value);
                value = Value::Unknown;
            }
            self.steps += 1;
            self.bind_under(scope, name, (value, Origin::Assigned), Flow::ALWAYS, Envs::ALL);
        }
    }
}
