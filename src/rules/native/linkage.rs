//! What a loader makes of a wheel's binaries on one machine, and how much rests on each.

use rustc_hash::FxHashSet;

use super::binaries::Binary;
use super::demands::{Demands, Machine};
use super::python_side::{PythonSide, Reliance};
use crate::dotted;
use crate::known::platforms::{self, Group, manylinux};
use crate::member::{file_name, parent};
use crate::model::{Distribution, ModuleId};
use crate::native::loader::{Image, Load, Loader, System};
use crate::native::{Role, Slice};

pub const TOO_TANGLED: &str = "its binaries need one another in more ways than the limit allows";

pub struct Linkage<'a> {
    pub system: System,
    pub machine: Machine,
    pub platform: &'a str,
    /// Those that fit the machine, in the order of the loader's images.
    pub binaries: Vec<Binary<'a>>,
    pub loader: Loader<'a>,
    /// Those that the most rests on come first.
    pub starts: Vec<Start<'a>>,
}

/// A binary that Python or a user may load, and not only another binary.
pub struct Start<'a> {
    pub module: Option<ModuleId>,
    pub reliance: Reliance,
    pub load: Load<'a>,
}

impl Start<'_> {
    pub fn root(&self) -> usize {
        self.load.images[0].0
    }

    pub fn images(&self) -> impl Iterator<Item = usize> {
        self.load.images.iter().map(|(image, _)| *image)
    }
}

impl<'a> Linkage<'a> {
    /// One for each machine with a loader that is known. `None` past the loader's limit.
    pub fn each(
        dist: &'a Distribution,
        demands: &Demands<'a>,
        all: &[Binary<'a>],
        python: &PythonSide<'_>,
    ) -> Option<Vec<Self>> {
        let known = demands
            .machines
            .iter()
            .filter_map(|&(machine, platform)| Some((system_of(platform)?, machine, platform)));
        let link = |(system, machine, platform)| {
            let fitting =
                all.iter().filter_map(|binary| Some((*binary, binary.slice_on(machine)?)));
            let (binaries, images): (Vec<Binary>, Vec<Image>) = fitting
                .map(|(binary, slice)| {
                    (binary, Image { path: binary.path_in_environment(), slice })
                })
                .unzip();
            let mut added: Vec<String> =
                images.iter().map(|image| parent(&image.path).to_owned()).collect();
            added.dedup();
            added.retain(|folder| {
                system == System::Windows && python.adds_dll_folder(file_name(folder))
            });
            let loader = Loader::new(system, images, added);
            let mut linkage =
                Self { system, machine, platform, binaries, loader, starts: Vec::new() };
            linkage.start(dist, demands, python)?;
            Some(linkage)
        };
        known.map(link).collect()
    }

    fn start(
        &mut self,
        dist: &Distribution,
        demands: &Demands<'_>,
        python: &PythonSide<'_>,
    ) -> Option<()> {
        let images = 0..self.binaries.len();
        let needed = images.clone().flat_map(|image| self.loader.slice(image).required());
        let needed: FxHashSet<String> =
            needed.map(|name| self.system.fold(file_name(name))).collect();
        for image in images.filter(|&image| !self.binaries[image].is_aside) {
            let (binary, slice) = (&self.binaries[image], self.loader.slice(image));
            let is_needed = needed.contains(&self.system.fold(binary.name()));
            let is_module = |&module: &ModuleId| {
                let name = dotted::last(&dist.modules[module].name);
                let is_unexplained = !is_needed
                    && !python.loads_libraries()
                    && binary.as_module().is_some()
                    && !name.starts_with('_');
                python.imports(module)
                    || slice.module_hooks().any(|(_, of)| of == name || !is_needed)
                    || is_unexplained
            };
            let module = binary.module_on(dist, demands, self.machine).filter(is_module);
            let reliance = match module {
                Some(module) => python.reliance_on(module),
                None if binary.is_script() && slice.role == Role::Executable => Reliance::Certain,
                None if is_needed => continue,
                None if python.loads(binary.name()) => Reliance::Possible,
                None => Reliance::Unknown,
            };
            self.starts.push(Start { module, reliance, load: self.loader.load(image)? });
        }
        // A wheel is made for its platform for the sake of its one module, program or library.
        if let [only] = &mut self.starts[..] {
            let is_used = match only.module {
                Some(_) => only.reliance == Reliance::Likely,
                None => {
                    self.loader.slice(only.root()).role == Role::Executable
                        || python.loads_libraries()
                }
            };
            only.reliance = if is_used { Reliance::Certain } else { only.reliance };
        }
        self.starts.sort_by_key(|start| start.reliance);
        Some(())
    }
}

/// A plain `linux` tag is taken for glibc's.
pub fn system_of(platform: &str) -> Option<System> {
    match platform.split('_').next()? {
        "win" | "win32" => Some(System::Windows),
        "macosx" => Some(System::MacOs),
        "musllinux" => Some(System::Musl),
        family => (family == "linux" || family.starts_with("manylinux")).then_some(System::Glibc),
    }
}

/// Whether every machine of a system has the library that a binary calls `name`.
pub fn is_of_the_system(system: System, name: &str, needer: &Slice) -> bool {
    let is_system_path =
        |path: &str| ["/usr/lib", "/System/"].iter().any(|start| path.starts_with(start));
    match system {
        System::Glibc => {
            manylinux::allows_library(name) || platforms::is_in(Group::Glibc, file_name(name))
        }
        System::Musl => platforms::musllinux_allows(file_name(name)),
        System::MacOs => {
            let searches_system = name.starts_with("@rpath/")
                && needer.search_paths.iter().any(|path| is_system_path(path));
            is_system_path(name)
                || (searches_system && platforms::is_in(Group::MacOs, file_name(name)))
        }
        System::Windows => {
            platforms::comes_with_windows(name) || platforms::is_in(Group::PythonOnWindows, name)
        }
    }
}
