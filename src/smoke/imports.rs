//! What is imported of a wheel, and what it means when that fails.

use std::collections::BTreeMap;

use super::installed::Installed;
use super::observer::Raised;
use super::process::useful_end;
use super::public::{self, Gravity};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::Origin;
use crate::member::file_name;
use crate::model::Distribution;
use crate::model::conventions::is_host;
use crate::packaging::clip;
use crate::policy::Policy;
use crate::python::stdlib;
use crate::targets::Targets;
use crate::words::counted;

pub struct Target {
    pub module: String,
    /// What entry points name in it.
    pub attributes: Vec<String>,
    /// Sorted.
    pub extras: Vec<String>,
    promise: Promise,
}

/// Why a module should import, weakest first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    /// The distribution chooses it by name or by a test, or imports it for itself.
    Optional,
    /// Its name is public, and no more.
    Public,
    /// It is a public child of a package whose initializer imports nothing of its own.
    Child,
    /// A host loads it, through this group of entry points.
    Plugin(String),
    Stated,
}

/// Parents come before their children.
pub fn targets(wheel: &Distribution, policy: &Policy) -> Vec<Target> {
    let mut targets: BTreeMap<(Vec<String>, String), Target> = BTreeMap::new();
    let mut add = |module: &str,
                   extras: &[String],
                   attribute: Option<&String>,
                   promise: Promise| {
        let mut extras = extras.to_vec();
        extras.sort();
        let target = targets.entry((extras.clone(), module.to_owned())).or_insert_with(|| Target {
            module: module.to_owned(),
            attributes: Vec::new(),
            extras,
            promise: Promise::Child,
        });
        target.attributes.extend(attribute.filter(|it| !target.attributes.contains(it)).cloned());
        target.promise = promise.max(target.promise.clone());
    };
    for root in &wheel.imports.roots {
        let promise = match root.origin {
            Origin::Package => Promise::Stated,
            Origin::Child => Promise::Child,
            // These are taken as they are written, so that one that is not shipped fails.
            Origin::Policy | Origin::Script(_) => continue,
        };
        add(&wheel.modules[root.module].name, &root.extras, None, promise);
    }
    for public in policy.of(wheel.name()).public.iter().flatten() {
        add(&public.module, &public.extras, None, Promise::Stated);
    }
    for entry in &wheel.entry_points {
        let Some(target) = &entry.target else { continue };
        let promise =
            if entry.is_script() { Promise::Stated } else { Promise::Plugin(entry.group.clone()) };
        add(&target.module, &target.extras, target.attribute.as_ref(), promise);
    }
    targets.into_values().collect()
}

impl Target {
    pub fn unpromised(module: &str, is_optional: bool) -> Self {
        Self {
            module: module.to_owned(),
            attributes: Vec::new(),
            extras: Vec::new(),
            promise: if is_optional { Promise::Optional } else { Promise::Public },
        }
    }

    /// Whether it is an error for it to hang, to crash or to end the process.
    pub fn is_promised(&self) -> bool {
        self.promise > Promise::Public
    }

    pub fn action(&self) -> String {
        match &self.attributes[..] {
            [] => format!("`import {}`", clip(&self.module)),
            [only] => format!("loading `{}:{}`", clip(&self.module), clip(only)),
            _ => format!("loading the entry points of `{}`", clip(&self.module)),
        }
    }

    pub fn failure(
        &self,
        doing: &str,
        raised: Raised,
        installed: &Installed<'_>,
    ) -> Option<Problem> {
        let excuse = match self.gravity(&raised, installed) {
            Gravity::Error => None,
            Gravity::Warning(why) => {
                Some(format!("{why}; to make this an error, list the module in `public`"))
            }
            Gravity::Nothing => return None,
        };
        let Raised { error, traceback, frames, .. } = raised;
        let raised_at = frames.last().map(|(file, line, _)| format!("{file}:{line}"));
        let mut problem = Problem::new(&self.module, format!("{doing} raised {}", clip(&error)))
            .cause(format!("{error} {}", raised_at.as_ref().unwrap_or(&self.module)))
            .doubtful_if(excuse.is_some());
        (problem.output, problem.help) = (useful_end(&traceback), excuse);
        let own = frames.into_iter().rev().find_map(|(file, line, text)| {
            let shipped =
                installed.shipped(&file).filter(|it| it.artifact == installed.artifact())?;
            Some((shipped.member, line, text))
        });
        Some(match own {
            Some((member, line, text)) => problem.member(member).line(line, clip(&text)),
            None => problem,
        })
    }

    fn gravity(&self, raised: &Raised, installed: &Installed<'_>) -> Gravity {
        let missing = raised.missing.as_deref().filter(|name| !installed.has_module(name));
        Gravity::Warning(match (&self.promise, missing) {
            (Promise::Stated, _) => return Gravity::Error,
            (Promise::Public, _) => return public::gravity(&self.module, raised, installed),
            (Promise::Optional, _) => match public::gravity(&self.module, raised, installed) {
                Gravity::Error => "the distribution may never import it this way".to_owned(),
                milder => return milder,
            },
            (Promise::Child, _) if raised.is_deliberate(installed) => {
                return public::gravity(&self.module, raised, installed);
            }
            (Promise::Plugin(group), Some(missing))
                if is_host(group, missing)
                    || public::is_provided_elsewhere(installed.wheel(), missing) =>
            {
                format!(
                    "whatever loads `{}` plugins probably brings `{}`",
                    clip(group),
                    clip(missing)
                )
            }
            (_, Some(missing)) if stdlib::platforms(dotted::top_level(missing)) != Targets::ALL => {
                "it is probably meant for another platform".to_owned()
            }
            // Such as a Django model without settings.
            _ if !raised.is_import_error && raised.is_inside_requirement(installed) => {
                "a requirement raised this, and may need to be set up first".to_owned()
            }
            _ => return Gravity::Error,
        })
    }
}

/// Python prints the failure of a `.pth` file each time that it starts, and goes on.
pub fn startup_failure(wheel: &Distribution, output: &str) -> Option<Problem> {
    let complaint = output.lines().find(|line| line.starts_with("Error processing line"))?;
    let mut files = wheel.artifact.path_files.iter().map(|(path, _)| path);
    let path = files.find(|path| complaint.ends_with(&format!(" {}:", file_name(path))))?;
    let problem =
        Problem::new(path, format!("`{}` raises each time that Python starts", clip(path)));
    Some(Problem { output: useful_end(output), ..problem.member(path).cause(path) })
}

/// An initializer that raises fails every import below it.
pub fn one_for_each_cause(mut failures: Vec<Problem>) -> Vec<Problem> {
    failures.sort_by_key(|problem| problem.doubtful);
    let mut distinct: Vec<(Problem, usize)> = Vec::new();
    for problem in failures {
        let same =
            distinct.iter_mut().find(|(it, _)| it.cause.is_some() && it.cause == problem.cause);
        match same {
            Some((_, more)) => *more += 1,
            None => distinct.push((problem, 0)),
        }
    }
    let with_count = |(mut problem, more): (Problem, usize)| {
        if more > 0 {
            problem.message += &format!(" (as did {})", counted(more, "more import"));
        }
        problem
    };
    distinct.into_iter().map(with_count).collect()
}
