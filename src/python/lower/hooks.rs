//! Code that changes how imports are found: `sys.path`, `__path__`, finders and `sys.modules`.

use ruff_python_ast::{
    Expr, ExprCall, ExprSubscript, FStringPart, InterpolatedStringElement, Operator,
};
use ruff_text_size::{Ranged, TextSize};

use super::Lowerer;
use super::conditions::{elements, last_name, string};
use crate::python::program::{Index, Op, Traits};
use crate::python::{Body, Hook, HookKind, Key, guesses};

impl Lowerer<'_> {
    fn hook(&mut self, kind: HookKind, start: TextSize) {
        let site = self.site(start);
        self.traits |= Traits::BINDS_GLOBALS;
        self.emit(Op::Hook(Index::new(self.source.hooks.len())));
        self.source.hooks.push(Hook { kind, timing: self.context.when.timing, site });
    }

    pub(super) fn note_finder_import(&mut self, module: &str, start: TextSize) {
        if guesses::installs_a_finder(crate::dotted::top_level(module)) {
            self.hook(HookKind::Finder, start);
        }
    }

    fn is_sys_modules(&self, expr: &Expr) -> bool {
        self.scope.is(expr, "sys.modules")
    }

    /// The hook that a change to this list would be.
    fn search_list(&self, expr: &Expr) -> Option<HookKind> {
        if last_name(expr)? == "__path__" {
            return Some(HookKind::PackagePath);
        }
        match self.scope.watched(expr)?.as_str() {
            "sys.path" | "os.sys.path" => Some(HookKind::SysPath),
            "sys.meta_path" | "sys.path_hooks" => Some(HookKind::Finder),
            _ => None,
        }
    }

    fn note_list_change(&mut self, list: &Expr) {
        if let Some(kind) = self.search_list(list) {
            self.hook(kind, list.start());
        }
    }

    /// `target = value`.
    pub(super) fn note_replacement(&mut self, target: &Expr, value: &Expr) {
        // Assigning to a bare alias rebinds the alias and changes nothing.
        if target.is_attribute_expr() || last_name(target) == Some("__path__") {
            self.note_extension(target, value);
        }
    }

    /// `target += value` and `target |= value`.
    pub(super) fn note_extension(&mut self, target: &Expr, value: &Expr) {
        self.note_list_change(target);
        if self.is_sys_modules(target) {
            self.note_mapping_write(value);
        }
    }

    /// `container[key] = ...`.
    pub(super) fn note_item_write(&mut self, subscript: &ExprSubscript) {
        self.note_list_change(&subscript.value);
        if self.is_sys_modules(&subscript.value) {
            self.note_write(key(&subscript.slice), subscript.start());
        }
    }

    pub(super) fn note_hook_call(&mut self, call: &ExprCall, callee: Option<&str>) {
        let arguments = &call.arguments;
        match callee {
            Some("sys.modules.setdefault" | "sys.modules.__setitem__") => {
                self.note_write(arguments.args.first().map(key).unwrap_or_default(), call.start());
            }
            Some("sys.modules.update" | "sys.modules.__ior__") => {
                arguments.args.iter().for_each(|mapping| self.note_mapping_write(mapping));
                for keyword in &arguments.keywords {
                    match &keyword.arg {
                        Some(name) => self.note_write(literal_key(name), keyword.start()),
                        None => self.note_mapping_write(&keyword.value),
                    }
                }
            }
            Some("operator.setitem") => {
                if let [container, item, ..] = &*arguments.args
                    && self.is_sys_modules(container)
                {
                    self.note_write(key(item), call.start());
                }
            }
            Some("site.addsitedir") => self.hook(HookKind::SysPath, call.start()),
            _ => match (last_name(&call.func), &*call.func) {
                (Some("extend_path" | "declare_namespace"), _) => {
                    self.source.body = Body::NamespaceDeclaration
                }
                (Some("append" | "insert" | "extend"), Expr::Attribute(method)) => {
                    self.note_list_change(&method.value)
                }
                _ => {}
            },
        }
    }

    /// A dict display or a list of pairs shows its keys; anything else may hold any.
    fn note_mapping_write(&mut self, mapping: &Expr) {
        let pair_key = |pair| elements(pair).and_then(<[Expr]>::first).map(key).unwrap_or_default();
        match (mapping, elements(mapping)) {
            (Expr::Dict(dict), _) => {
                for item in dict {
                    match &item.key {
                        Some(written) => self.note_write(key(written), written.start()),
                        None => self.note_mapping_write(&item.value),
                    }
                }
            }
            (Expr::DictComp(each), _) => {
                self.note_write(each.key.as_deref().map(key).unwrap_or_default(), each.start())
            }
            (_, Some(pairs)) => {
                pairs.iter().for_each(|pair| self.note_write(pair_key(pair), pair.start()))
            }
            (_, None) => self.note_write(Key::default(), mapping.start()),
        }
    }

    fn note_write(&mut self, key: Key, start: TextSize) {
        self.hook(HookKind::Alias(key), start);
    }
}

fn literal_key(text: &str) -> Key {
    Key { prefix: text.into(), complete: true, from_own_name: false }
}

fn concatenated(parts: impl Iterator<Item = Key>) -> Key {
    let mut whole = literal_key("");
    for part in parts {
        whole.from_own_name = part.from_own_name && whole.prefix.is_empty();
        whole.prefix.push_str(&part.prefix);
        whole.complete = part.complete;
        if !whole.complete {
            break;
        }
    }
    whole
}

fn key(expr: &Expr) -> Key {
    let template = |text: &str, field: char| Key {
        prefix: text.split(field).next().unwrap_or_default().into(),
        ..Key::default()
    };
    match expr {
        Expr::StringLiteral(literal) => literal_key(literal.value.to_str()),
        Expr::Name(name) => Key {
            from_own_name: matches!(name.id.as_str(), "__name__" | "__package__"),
            ..Key::default()
        },
        Expr::BinOp(sum) if sum.op == Operator::Add => {
            concatenated([&sum.left, &sum.right].into_iter().map(|side| key(side)))
        }
        Expr::BinOp(format) if format.op == Operator::Mod => {
            string(&format.left).map(|text| template(text, '%')).unwrap_or_default()
        }
        Expr::Call(call) => {
            let method = call.func.as_attribute_expr().filter(|method| &method.attr == "format");
            method
                .and_then(|method| string(&method.value))
                .map(|text| template(text, '{'))
                .unwrap_or_default()
        }
        Expr::FString(fstring) => concatenated(fstring.value.iter().map(|part| match part {
            FStringPart::Literal(literal) => literal_key(literal.as_str()),
            FStringPart::FString(part) => {
                concatenated(part.elements.iter().map(|element| match element {
                    InterpolatedStringElement::Literal(literal) => literal_key(&literal.value),
                    InterpolatedStringElement::Interpolation(field) => Key {
                        from_own_name: key(&field.expression).from_own_name,
                        ..Key::default()
                    },
                }))
            }
        })),
        _ => Key::default(),
    }
}
