//! Calls that reach outside the interpreter, noted for whoever reviews a release.

use serde::Serialize;

use super::arguments::Arguments;
use super::values::{Symbol, Value};
use super::{Executor, Inspector};
use crate::dotted;
use crate::model::{Form, ModuleId};
use crate::python::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EffectKind {
    Process,
    Socket,
    Exec,
    FileWrite,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SideEffect {
    pub module: ModuleId,
    pub call: Name,
    pub line: u32,
    pub kind: EffectKind,
}

/// By the dotted name of a function of the standard library or of another project.
fn of_function(name: &str) -> Option<EffectKind> {
    let function = dotted::last(name);
    let is_any = |names: &str| names.split_whitespace().any(|it| it == function);
    let starts = |starts: &[&str]| starts.iter().any(|it| function.starts_with(it));
    Some(match dotted::top_level(name) {
        "subprocess"
            if is_any("run call check_call check_output Popen getoutput getstatusoutput") =>
        {
            EffectKind::Process
        }
        "os" | "pty"
            if starts(&[
                "system",
                "popen",
                "exec",
                "spawn",
                "posix_spawn",
                "fork",
                "startfile",
            ]) =>
        {
            EffectKind::Process
        }
        "multiprocessing" if is_any("Process Pool") => EffectKind::Process,
        "socket" if is_any("socket create_connection create_server getaddrinfo gethostbyname") => {
            EffectKind::Socket
        }
        "urllib" | "http" | "ftplib" | "smtplib"
            if is_any("urlopen urlretrieve HTTPConnection HTTPSConnection FTP SMTP SMTP_SSL") =>
        {
            EffectKind::Socket
        }
        "requests" | "httpx" | "urllib3" if is_any("request get post put patch delete head") => {
            EffectKind::Socket
        }
        "builtins" | "runpy" if is_any("exec eval run_path run_module") => EffectKind::Exec,
        "os" if is_any("mkdir makedirs remove unlink rename symlink chmod write") => {
            EffectKind::FileWrite
        }
        "shutil" if starts(&["copy", "move", "rmtree", "unpack_archive"]) => EffectKind::FileWrite,
        "tempfile" if is_any("mkstemp mkdtemp NamedTemporaryFile") => EffectKind::FileWrite,
        _ => return None,
    })
}

impl Executor<'_> {
    /// `called` is the name or attribute by which the callee was reached.
    pub(super) fn note_side_effect(
        &mut self,
        callee: Value,
        arguments: &Arguments,
        called: Option<Symbol>,
    ) {
        if self.side_effects.is_none() || self.frame.flow.is_never() {
            return;
        }
        let (name, is_function) = match (callee, called) {
            (Value::Stdlib(name) | Value::Outside(name), _) => (self.heap.text(name), true),
            (Value::Unknown | Value::Method(_), Some(name)) => (self.heap.text(name), false),
            _ => return,
        };
        let is_mode = |mode: &str| {
            mode.contains(['w', 'a', 'x', '+']) && mode.chars().all(|it| "rwaxbt+".contains(it))
        };
        let writes = match dotted::last(name) {
            "open" => {
                let mode = self.argument(arguments, usize::from(is_function), "mode");
                matches!(mode, Some(Value::Text(mode)) if is_mode(self.heap.text(mode)))
            }
            method => matches!(method, "write_text" | "write_bytes" | "touch" | "mkdir" | "unlink"),
        };
        let kind = writes.then_some(EffectKind::FileWrite).or_else(|| of_function(name));
        let Some(kind) = kind else { return };
        let call = name.trim_start_matches("builtins.").into();
        let effect = SideEffect { module: self.frame.module, call, line: self.frame.line, kind };
        self.side_effects.iter_mut().for_each(|all| _ = all.insert(effect.clone()));
    }
}

impl Inspector<'_> {
    /// What importing each runtime module may do, sorted.
    pub fn side_effects(&mut self) -> Vec<SideEffect> {
        let dist = self.0.dist;
        for id in dist.modules.ids().filter(|&id| dist.is_runtime(id)) {
            let module = &dist.modules[id];
            if module.form == Form::Source && dotted::last(&module.name) != "__main__" {
                self.import(id);
            }
        }
        self.0.side_effects.iter().flatten().cloned().collect()
    }
}
