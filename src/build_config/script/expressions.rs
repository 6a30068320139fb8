//! The values of expressions other than calls.

use ruff_python_ast::{
    self as ast, BoolOp, CmpOp, Comprehension, Expr, FStringPart, InterpolatedStringElement,
    Operator, UnaryOp,
};
use ruff_text_size::Ranged;

use super::objects::{Item, Object};
use super::{DEEPEST, Script};
use crate::python::paths;

impl<'a> Script<'a> {
    pub(super) fn evaluate(&mut self, expression: &'a Expr) -> Item<'a> {
        let offset = expression.start().into();
        if !self.spend(8) || self.depth > DEEPEST {
            return Object::Unknown.at(offset);
        }
        self.depth += 1;
        let mut item = match expression {
            Expr::Name(name) if self.spend(name.id.len() / 8) => {
                let builtin = || Object::Named(name.id.as_str().into()).at(offset);
                self.lookup(&name.id).unwrap_or_else(builtin)
            }
            _ => self.compute(expression).unwrap_or_default().at(offset),
        };
        self.depth -= 1;
        if let Object::Named(name) = item.object.clone() {
            item.object = self.world_value(&name).unwrap_or(item.object);
        }
        self.spend(item.object.weight());
        item
    }

    fn compute(&mut self, expression: &'a Expr) -> Option<Object<'a>> {
        Some(match expression {
            Expr::Call(call) => self.call(call),
            Expr::StringLiteral(literal) => Object::Text(literal.value.to_str().into()),
            Expr::FString(formatted) => Object::computed(self.interpolate(formatted)),
            Expr::BooleanLiteral(literal) => Object::Bool(literal.value),
            Expr::NumberLiteral(number) => Object::Bool(*number.value.as_int()? != 0),
            Expr::NoneLiteral(_) => Object::None,
            Expr::Lambda(lambda) => Object::Lambda(lambda, self.scope),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => self.sequence(elts),
            Expr::Dict(literal) => {
                let dict = self.allocate();
                for entry in &literal.items {
                    let key = entry.key.as_ref().map(|key| self.evaluate(key).object);
                    let value = self.evaluate(&entry.value);
                    match key {
                        Some(Object::Text(key)) => self.insert(dict, &key, value),
                        Some(_) => self.heap[dict].open = true,
                        None => self.extend(dict, &value.object),
                    }
                }
                Object::Dict(dict)
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(elt, generators)?
            }
            Expr::DictComp(comprehension) => {
                self.comprehension(&comprehension.value, &comprehension.generators);
                return None;
            }
            Expr::BinOp(binary) => {
                let (left, right) = (self.evaluate(&binary.left), self.evaluate(&binary.right));
                self.operate(&left.object, binary.op, &right.object)
            }
            Expr::UnaryOp(unary) => {
                let truth = self.decide(&unary.operand);
                Object::Bool(!truth.filter(|_| unary.op == UnaryOp::Not)?)
            }
            Expr::BoolOp(chain) => self.short_circuit(chain)?,
            Expr::If(choice) => match self.decide(&choice.test) {
                Some(truth) => {
                    self.evaluate(if truth { &choice.body } else { &choice.orelse }).object
                }
                None => self.evaluate_either(&choice.body, &choice.orelse),
            },
            Expr::Compare(comparison) => Object::Bool(self.compare(comparison)?),
            Expr::Attribute(attribute) => match self.evaluate(&attribute.value).object {
                Object::Dict(it) if self.extensions.contains_key(&it) => {
                    self.setting_of(it, &attribute.attr)
                }
                owner => attribute_of(&owner, &attribute.attr),
            },
            Expr::Subscript(subscript) => self.subscript(subscript)?,
            Expr::Named(named) => {
                let item = self.evaluate(&named.value);
                self.assign(&named.target, item.clone());
                item.object
            }
            Expr::Yield(_) | Expr::YieldFrom(_) => {
                self.scopes[self.scope].result = Some(Item::default());
                return None;
            }
            _ => return None,
        })
    }

    pub(super) fn sequence(&mut self, elements: &'a [Expr]) -> Object<'a> {
        let list = self.allocate();
        for element in elements {
            if let Expr::Starred(starred) = element {
                let inner = self.evaluate(&starred.value);
                self.extend(list, &inner.object);
            } else {
                let item = self.evaluate(element);
                self.insert(list, "", item);
            }
        }
        Object::List(list)
    }

    pub(super) fn operate(
        &mut self,
        left: &Object<'a>,
        op: Operator,
        right: &Object<'a>,
    ) -> Object<'a> {
        match (left, op, right) {
            (Object::Either(one, other), _, Object::Text(_)) => {
                let [one, other] =
                    [one, other].map(|it| self.operate(&Object::Text(it.clone()), op, right));
                Object::either(one, other)
            }
            (Object::Text(_), _, Object::Either(one, other)) => {
                let [one, other] =
                    [one, other].map(|it| self.operate(left, op, &Object::Text(it.clone())));
                Object::either(one, other)
            }
            (Object::Text(left), Operator::Add, Object::Text(right)) => {
                Object::computed(Some(format!("{left}{right}")))
            }
            (Object::Text(left), Operator::Div, Object::Text(right)) => {
                join_paths([&**left, right])
            }
            (Object::Text(template), Operator::Mod, Object::Text(value)) => {
                let is_simple = template.matches('%').count() == 1 && template.contains("%s");
                Object::computed(is_simple.then(|| template.replace("%s", value)))
            }
            (Object::List(_), Operator::Add, _) | (_, Operator::Add, Object::List(_)) => {
                let list = self.allocate();
                self.extend(list, left);
                self.extend(list, right);
                Object::List(list)
            }
            _ => Object::Unknown,
        }
    }

    fn interpolate(&mut self, formatted: &'a ast::ExprFString) -> Option<String> {
        let mut pieces: Vec<Object<'a>> = Vec::new();
        for part in formatted.value.iter() {
            match part {
                FStringPart::Literal(literal) => pieces.push(Object::Text((*literal.value).into())),
                FStringPart::FString(inner) => {
                    pieces.extend(inner.elements.iter().map(|element| match element {
                        InterpolatedStringElement::Literal(text) => {
                            Object::Text((*text.value).into())
                        }
                        InterpolatedStringElement::Interpolation(field) => {
                            let object = self.evaluate(&field.expression).object;
                            let is_plain =
                                field.format_spec.is_none() && field.conversion.is_none();
                            if is_plain { object } else { Object::Unknown }
                        }
                    }));
                }
            }
        }
        let size: usize = pieces.iter().filter_map(Object::text).map(str::len).sum();
        self.spend(size / 8).then(|| pieces.iter().map(Object::text).collect())?
    }

    fn comprehension(
        &mut self,
        element: &'a Expr,
        loops: &'a [Comprehension],
    ) -> Option<Object<'a>> {
        let [only] = loops else {
            self.evaluate(&loops.first()?.iter);
            return None;
        };
        let iterable = self.evaluate(&only.iter).object;
        let iterable = self.iterable(iterable);
        let mut results = Vec::new();
        for item in self.items(&iterable)? {
            self.within(self.scope, |script| {
                script.assign(&only.target, item);
                let tests = only.ifs.iter().map(|test| script.decide(test));
                match tests.collect::<Option<Vec<bool>>>() {
                    Some(tests) if tests.contains(&false) => {}
                    Some(_) => results.push(script.evaluate(element)),
                    None => results.push(Item::default()),
                }
            });
        }
        Some(self.new_list(results))
    }

    fn short_circuit(&mut self, chain: &'a ast::ExprBoolOp) -> Option<Object<'a>> {
        let (last, leading) = chain.values.split_last()?;
        for (index, operand) in leading.iter().enumerate() {
            let object = self.evaluate(operand).object;
            match object.truth() {
                Some(truth) if truth == (chain.op == BoolOp::Or) => return Some(object),
                Some(_) => {}
                None => {
                    self.maybe(|script| script.sequence(&chain.values[index + 1..]));
                    return None;
                }
            }
        }
        Some(self.evaluate(last).object)
    }

    fn compare(&mut self, comparison: &'a ast::ExprCompare) -> Option<bool> {
        if let Some(answer) = self.compare_version(comparison) {
            return Some(answer);
        }
        let left = self.evaluate(&comparison.left).object;
        let ([op], [right]) = (&*comparison.ops, &*comparison.comparators) else { return None };
        let right = self.evaluate(right).object;
        if matches!(op, CmpOp::In | CmpOp::NotIn) {
            return Some(self.contains(&right, left.text()?)? == (*op == CmpOp::In));
        }
        let equal = match (left, right) {
            (Object::Text(left), Object::Text(right)) => left == right,
            (Object::None, Object::None) => true,
            (Object::Text(_), Object::None) | (Object::None, Object::Text(_)) => false,
            _ => return None,
        };
        match op {
            CmpOp::Eq | CmpOp::Is => Some(equal),
            CmpOp::NotEq | CmpOp::IsNot => Some(!equal),
            _ => None,
        }
    }

    fn subscript(&mut self, subscript: &'a ast::ExprSubscript) -> Option<Object<'a>> {
        let index = subscript.slice.as_number_literal_expr();
        let index = index.and_then(|number| number.value.as_int()?.as_usize());
        if let (Expr::Attribute(attribute), Some(levels @ 0..8)) = (&*subscript.value, index)
            && attribute.attr.as_str() == "parents"
        {
            let path = self.evaluate(&attribute.value).object;
            return Some((0..=levels).fold(path, |path, _| attribute_of(&path, "parent")));
        }
        let (owner, key) = (self.evaluate(&subscript.value), self.evaluate(&subscript.slice));
        match owner.object {
            Object::Dict(dict) if !self.heap[dict].open => self.entry(dict, key.object.text()?),
            list => self.items(&list)?.into_iter().nth(index?),
        }
        .map(|item| item.object)
    }
}

pub fn attribute_of<'a>(owner: &Object<'a>, name: &str) -> Object<'a> {
    match (owner, name) {
        (Object::Named(module), _) if module.len() < 200 => match paths::constant(module, name) {
            Some(constant) => Object::Text(constant.into()),
            None => Object::Named(format!("{module}.{name}").into()),
        },
        (Object::Text(path), "parent") => Object::computed(paths::parent(path)),
        _ => Object::Unknown,
    }
}

/// Unknown if any part is absolute.
pub fn join_paths<'a, 'p>(parts: impl IntoIterator<Item = &'p str>) -> Object<'a> {
    Object::computed(paths::join(parts))
}
