//! The graph of a distribution's imports: each module that each statement loads.

use super::{Resolution, Resolutions, Target};
use crate::dotted;
use crate::model::{Distribution, Module, ModuleId};
use crate::python::{Import, Name};

/// One module that one import statement or call loads.
#[derive(Clone, Debug)]
pub struct Link {
    pub importer: ModuleId,
    /// Its place in the importer's imports.
    pub import: usize,
    pub target: Target,
}

impl Link {
    pub fn import<'d>(&self, dist: &'d Distribution) -> &'d Import {
        &imports(&dist.modules[self.importer])[self.import]
    }
}

fn imports(module: &Module) -> &[Import] {
    module.source.as_ref().map_or(&[], |source| &source.imports)
}

/// What `from module import name` gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taken {
    Name,
    Submodule(ModuleId),
    /// A package has neither, and could have it only as a submodule.
    NoModule,
    NoName,
}

/// Knows what the distribution's packages hold.
pub trait Packages {
    fn taken(&mut self, package: ModuleId, name: &str) -> Taken;
    /// The names in its `__all__`.
    fn exported(&self, package: ModuleId) -> Vec<Name>;
}

/// Before anything has run, a name is a submodule if there is one.
impl Packages for &Distribution {
    fn taken(&mut self, package: ModuleId, name: &str) -> Taken {
        let child = self.modules.find(&dotted::join(&self.modules[package].name, name));
        child.map_or(Taken::Name, Taken::Submodule)
    }

    fn exported(&self, _: ModuleId) -> Vec<Name> {
        Vec::new()
    }
}

#[derive(Default)]
pub struct ResolvedImports {
    /// By importer, then in the order of its imports.
    all: Vec<Link>,
    /// Where each importer's links end.
    ends: Vec<usize>,
}

impl ResolvedImports {
    pub(super) fn new(
        dist: &Distribution,
        resolutions: &Resolutions,
        packages: &mut impl Packages,
    ) -> Self {
        let (mut links, mut targets) = (Self::default(), Vec::new());
        for importer in dist.modules.ids() {
            let statements = imports(&dist.modules[importer]).iter().zip(resolutions.of(importer));
            for (index, (import, resolution)) in statements.enumerate() {
                loaded(dist, import, resolution, packages, &mut targets);
                links.all.extend(targets.drain(..).map(|target| Link {
                    importer,
                    import: index,
                    target,
                }));
            }
            links.ends.push(links.all.len());
        }
        links
    }

    pub fn from(&self, importer: ModuleId) -> &[Link] {
        let start = importer.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.all[start..self.ends[importer]]
    }
}

/// The package itself counts only if something is taken from it that is not a submodule.
fn loaded(
    dist: &Distribution,
    import: &Import,
    resolution: &Resolution,
    packages: &mut impl Packages,
    targets: &mut Vec<Target>,
) {
    let mut takes_a_name = import.is_star();
    if let Some(id) =
        resolution.own.filter(|&id| resolution.is_exact && dist.modules[id].is_package)
    {
        let exported = if import.is_star() { packages.exported(id) } else { Vec::new() };
        for name in if import.is_star() { &exported[..] } else { &import.names } {
            match packages.taken(id, name) {
                Taken::Submodule(child) => targets.push(Target::Own(child)),
                Taken::NoModule if !import.is_star() && resolution.others.is_empty() => {
                    let name = dotted::join(&dist.modules[id].name, name).into();
                    targets.push(Target::Missing { name, parent: Some(id) });
                }
                _ => takes_a_name = true,
            }
        }
    }
    if takes_a_name || !targets.iter().any(|target| matches!(target, Target::Own(_))) {
        targets.splice(0..0, resolution.own.map(Target::Own));
    }
    targets.extend(resolution.others.iter().cloned());
    targets.dedup();
}

impl std::ops::Deref for ResolvedImports {
    type Target = [Link];

    fn deref(&self) -> &[Link] {
        &self.all
    }
}
