//! Who else may provide a library that the loader's search does not find in the wheel.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::known;
use crate::known::platforms::{self, Group, is_in};
use crate::member::{file_name, parent};
use crate::model::{Distribution, Run};
use crate::native::loader::{System, normalize};
use crate::packaging::Requirement;
use crate::rules::native::binaries::Binary;
use crate::rules::native::linkage::Linkage;
use crate::rules::native::python_side::PythonSide;

pub struct Verdict {
    /// Continues "needs the library, which".
    pub complaint: String,
    pub help: String,
    /// Why it may load after all.
    pub doubt: Option<&'static str>,
    pub is_shipped: bool,
    /// The wheel has it for another architecture.
    pub is_misfit: bool,
}

pub struct Providers<'a> {
    dist: &'a Distribution,
    linkage: &'a Linkage<'a>,
    python: &'a PythonSide<'a>,
    /// The images, by the names of their files.
    shipped: FxHashMap<String, usize>,
    /// The names of the libraries that are shipped for another architecture alone.
    misfits: FxHashSet<String>,
    /// The names under which a library is known once something else in the wheel has been loaded.
    loaded: FxHashSet<String>,
    /// The names of the binaries in those of its requirements' wheels that are checked too.
    of_requirements: FxHashSet<String>,
    /// Those that hold its images.
    folders: FxHashSet<String>,
}

impl<'a> Providers<'a> {
    pub fn new(
        run: &'a Run,
        dist: &'a Distribution,
        linkage: &'a Linkage<'a>,
        all: &[Binary<'_>],
        python: &'a PythonSide<'a>,
    ) -> Self {
        let Linkage { system, machine, binaries, loader, starts, .. } = linkage;
        let name = |binary: &Binary<'_>| system.fold(binary.name());
        let misfits = all.iter().filter(|binary| {
            binary.native.is_some_and(|native| machine.format == Some(native.format))
        });
        let mut loaded = FxHashSet::default();
        for &(image, needer) in starts.iter().flat_map(|start| &start.load.images) {
            loaded.extend(loader.name_once_loaded(image));
            loaded.extend(
                needer.filter(|_| *system != System::MacOs).map(|_| name(&binaries[image])),
            );
        }
        let required: FxHashSet<&str> = dist.requires.iter().map(|each| &*each.name).collect();
        let others = required
            .into_iter()
            .filter(|project| *project != dist.name())
            .flat_map(|project| run.of_project(project));
        let natives = others
            .flat_map(|other| other.artifact.files())
            .filter(|(_, content)| content.native.is_some());
        let folder =
            |binary: &Binary<'_>| normalize(*system, parent(&binary.path_in_environment()));
        Self {
            dist,
            linkage,
            python,
            shipped: binaries
                .iter()
                .enumerate()
                .map(|(image, binary)| (name(binary), image))
                .collect(),
            misfits: misfits
                .filter(|binary| binary.slice_on(*machine).is_none())
                .map(name)
                .collect(),
            loaded,
            of_requirements: natives
                .map(|(member, _)| system.fold(file_name(&member.path)))
                .collect(),
            folders: binaries.iter().filter_map(folder).collect(),
        }
    }

    /// `None` if it is provided.
    pub fn judge(&self, needer: usize, name: &str) -> Option<Verdict> {
        let library = file_name(name);
        let key = self.linkage.system.fold(library);
        if is_in(Group::Driver, library) || self.is_from_requirement(library) {
            return None;
        }
        match self.shipped.get(&key) {
            Some(&image) => self.out_of_reach(name, image),
            None if self.linkage.platform.starts_with("linux") => None,
            None => Some(self.absent(needer, name)),
        }
    }

    fn out_of_reach(&self, name: &str, image: usize) -> Option<Verdict> {
        let (linkage, python) = (self.linkage, self.python);
        let is_windows = linkage.system == System::Windows;
        // Loading a library first helps only if it then goes by the name that is asked for.
        let wanted = linkage.system.fold(name);
        let may_be_preloaded = python.loads_libraries()
            && linkage.loader.name_once_loaded(image).as_ref() == Some(&wanted);
        if may_be_preloaded && python.names(file_name(name)) {
            return None;
        }
        let doubt = if may_be_preloaded || self.loaded.contains(&wanted) {
            Some("it loads only if something else has loaded that library first")
        } else if is_windows && python.may_add_dll_folders() {
            Some("the package may add that folder to the search")
        } else if linkage.platform.starts_with("linux") {
            Some("the system may have its own")
        } else {
            self.usual_elsewhere(name)
        };
        let help = match linkage.system {
            System::Glibc | System::Musl => {
                "give the binary an `RPATH` that leads from `$ORIGIN` to that folder"
            }
            System::MacOs => "have the binary name the library by its path from `@loader_path`",
            System::Windows => {
                "put the DLL beside the module, or pass its folder to `os.add_dll_directory` before the import"
            }
        };
        let complaint = format!(
            "is shipped as `{}`, where the loader does not look",
            linkage.binaries[image].path()
        );
        Some(Verdict {
            complaint,
            help: help.to_owned(),
            doubt,
            is_shipped: true,
            is_misfit: false,
        })
    }

    fn absent(&self, needer: usize, name: &str) -> Verdict {
        let Linkage { system, platform, .. } = self.linkage;
        let repair = match system {
            System::Glibc | System::Musl => "auditwheel repair",
            System::MacOs => "delocate-wheel",
            System::Windows => "delvewheel repair",
        };
        let help = match is_python(name) {
            true => "do not link an extension module against Python's own library".to_owned(),
            false => format!(
                "bundle it with `{repair}`; if users are meant to install it, add an allow entry"
            ),
        };
        let doubt = self.usual_elsewhere(name).or_else(|| self.guess_provider(needer, name));
        let complaint = format!("the wheel does not ship and `{platform}` does not provide");
        let is_misfit = self.misfits.contains(&system.fold(file_name(name)));
        Verdict { complaint, help, doubt, is_shipped: false, is_misfit }
    }

    fn usual_elsewhere(&self, name: &str) -> Option<&'static str> {
        let library = file_name(name);
        let is_common = match self.linkage.system {
            System::Glibc => is_in(Group::CommonOnLinux, library),
            System::Musl => false,
            System::MacOs => !name.starts_with('/') && is_in(Group::MacOs, library),
            System::Windows => is_in(Group::CommonOnWindows, library),
        };
        if is_common || is_python(name) {
            Some("many machines have it, but not all")
        } else {
            (is_in(Group::Separate, library) && !is_renamed_by_repair(library))
                .then_some("its users may install it themselves")
        }
    }

    fn guess_provider(&self, needer: usize, name: &str) -> Option<&'static str> {
        let (dist, python, library) = (self.dist, self.python, file_name(name));
        // Only this wheel can have been meant to hold a copy that was renamed for it.
        let is_shared = !is_renamed_by_repair(library) && !name.starts_with('/');
        let is_unknown = |requirement: &Requirement| known::modules_of(&requirement.name).is_none();
        let is_foreign =
            |folder: String| !self.folders.contains(&folder) && !folder.ends_with("libs");
        let searches_elsewhere = || self.linkage.loader.search_folders(needer).any(is_foreign);
        if dist.requires.iter().any(|requirement| is_named_for(library, &requirement.name))
            || (is_shared && dist.required().any(is_unknown))
            || (is_shared && dist.required().next().is_some() && searches_elsewhere())
        {
            Some("a requirement may ship it")
        } else if !is_shared {
            None
        } else if platforms::projects_shipping(library)
            .any(|project| python.mentions(project.as_str()))
        {
            Some("a project that the package uses without requiring it ships it")
        } else {
            let adds_foreign_folder = self.linkage.system == System::Windows
                && python.adds_dll_folders()
                && !self.folders.iter().any(|folder| folder.ends_with(".libs"));
            (adds_foreign_folder || python.seeks(library))
                .then_some("the package may find it by itself")
        }
    }

    fn is_from_requirement(&self, library: &str) -> bool {
        let is_required = |project: &glob::Pattern| {
            self.dist.requires.iter().any(|each| project.matches(&each.name))
        };
        self.of_requirements.contains(&self.linkage.system.fold(library))
            || (!is_renamed_by_repair(library)
                && platforms::projects_shipping(library).any(is_required))
    }
}

fn is_python(name: &str) -> bool {
    let stem = platforms::stem(file_name(name));
    stem == "python" || stem.starts_with("python3")
}

/// auditwheel and delvewheel put a digest in the name of each library that they bundle.
fn is_renamed_by_repair(library: &str) -> bool {
    let is_digest = |part: &str| {
        matches!(part.len(), 8 | 32) && part.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    library.split(['-', '.']).skip(1).any(is_digest)
}

/// As `libarrow_flight.so` is for `pyarrow`.
fn is_named_for(library: &str, project: &str) -> bool {
    let first_word =
        |text: &str| text.chars().take_while(char::is_ascii_alphabetic).collect::<String>();
    let wanted = first_word(&platforms::stem(library));
    let is_it = |word: String| {
        ["", "py", "lib"].iter().any(|start| word.strip_prefix(start) == Some(&wanted))
    };
    wanted.len() > 1 && project.split('-').map(first_word).any(is_it)
}
