//! Follows a module's name through re-exports to what it is.

use super::absolute_name;
use crate::dotted;
use crate::model::{Form, ModuleId, Modules};
use crate::python::Value;

/// Longer than any real chain of re-exports, and the end of any circle of them.
const MOST_HOPS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// A function, class or value that this module defines.
    Defined(ModuleId, Value),
    /// One of the distribution's modules.
    Module(ModuleId),
    /// It comes from outside, or from names that cannot be listed.
    Unknown,
    /// This module, the last in the chain, does not have it.
    Absent(ModuleId),
}

/// What `from module import name` gives at run time.
pub fn define(modules: &Modules, mut id: ModuleId, name: &str) -> Definition {
    let mut name = name;
    for _ in 0..MOST_HOPS {
        let module = &modules[id];
        let submodule = || modules.find(&dotted::join(&module.name, name)).map(Definition::Module);
        let Some(source) = &module.source else {
            return submodule().unwrap_or(if module.form == Form::Folder {
                Definition::Absent(id)
            } else {
                Definition::Unknown
            });
        };
        let unbound = || {
            if source.open_namespace {
                Definition::Unknown
            } else {
                submodule().unwrap_or(Definition::Absent(id))
            }
        };
        let Some(binding) = source.binding(name).filter(|binding| !binding.typing_only) else {
            return unbound();
        };
        match binding.value {
            Value::Module { import, aliased } => {
                let imported = &source.imports[import as usize].module;
                let meant = if aliased { imported } else { dotted::top_level(imported) };
                return modules.find(meant).map_or(Definition::Unknown, Definition::Module);
            }
            Value::Imported { import, name: index } => {
                let import = &source.imports[import as usize];
                let Some(from) = absolute_name(module, import).and_then(|from| modules.find(&from))
                else {
                    return Definition::Unknown;
                };
                let taken = import.names[index as usize].as_str();
                if (from, taken) == (id, name) {
                    return submodule().unwrap_or_else(unbound);
                }
                (id, name) = (from, taken);
            }
            value => return Definition::Defined(id, value),
        }
    }
    Definition::Unknown
}
