//! The parameters that `dataclass` makes of a class's fields.

use ruff_python_ast::{Arguments, Expr, Stmt, StmtAnnAssign, StmtClassDef};

use super::Lowerer;
use crate::python::program::{Dataclass, Parameter, ParameterKind};

/// `ClassVar` for `typing.ClassVar[int]`, and `field` for `dataclasses.field()`.
fn head(expr: &Expr) -> &str {
    match expr {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Subscript(subscript) if !subscript.value.is_subscript_expr() => {
            head(&subscript.value)
        }
        Expr::Call(call) if !call.func.is_call_expr() => head(&call.func),
        Expr::StringLiteral(text) if text.value.to_str().contains("ClassVar") => "ClassVar",
        _ => "",
    }
}

/// `None` unless it is a literal or is not given.
fn flag(arguments: Option<&Arguments>, name: &str, default: bool) -> Option<bool> {
    let mut keywords = arguments.into_iter().flat_map(|it| &it.keywords);
    match keywords.find(|it| it.arg.as_ref().is_none_or(|arg| arg == name)) {
        Some(keyword) => Some(keyword.value.as_boolean_literal_expr()?.value),
        None => Some(default),
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn note_dataclass(&mut self, class: &'a StmtClassDef) {
        let mut decorators = class.decorator_list.iter().map(|it| &it.expression);
        let Some(decorator) = decorators.find(|it| head(it) == "dataclass") else { return };
        let options = decorator.as_call_expr().map(|call| &call.arguments);
        let (name, fields) = (self.string(&class.name), self.fields(class, options));
        self.source.program.dataclasses.push(Dataclass { name, fields });
    }

    fn fields(
        &mut self,
        class: &'a StmtClassDef,
        options: Option<&Arguments>,
    ) -> Option<Box<[(Parameter, bool)]>> {
        flag(options, "init", true).filter(|&makes_init| makes_init)?;
        let (mut is_keyword_only, mut fields) = (flag(options, "kw_only", false)?, Vec::new());
        for statement in &class.body {
            let StmtAnnAssign { target, annotation, value, .. } = match statement {
                Stmt::AnnAssign(field) => field,
                Stmt::If(_) | Stmt::Try(_) => return None,
                _ => continue,
            };
            is_keyword_only |= head(annotation) == "KW_ONLY";
            if matches!(head(annotation), "KW_ONLY" | "ClassVar") {
                continue;
            }
            let call = value.as_deref().and_then(Expr::as_call_expr);
            let options = match call {
                Some(call) if head(&call.func) == "field" => Some(&call.arguments),
                // It may well call `field`.
                Some(call) if head(&call.func).contains("field") => return None,
                _ => None,
            };
            let has_default = options.map_or(value.is_some(), |options| {
                ["default", "default_factory"].iter().any(|it| options.find_keyword(it).is_some())
            });
            let kind = match flag(options, "kw_only", is_keyword_only)? {
                true => ParameterKind::KeywordOnly,
                false => ParameterKind::PositionalOrKeyword,
            };
            let name = self.name(&target.as_name_expr()?.id);
            fields.push((Parameter { name, kind, has_default }, flag(options, "init", true)?));
        }
        Some(fields.into())
    }
}
