//! Where each system's loader finds the libraries that a binary needs, among a set of files.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Role, Slice};
use crate::member::{file_name, parent};

/// The most places to look in for one set of files.
const MOST_STEPS: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Glibc,
    Musl,
    MacOs,
    Windows,
}

impl System {
    /// A path or a name, as the system compares it.
    pub fn fold(self, path: &str) -> String {
        match self {
            Self::Glibc | Self::Musl => path.to_owned(),
            Self::MacOs | Self::Windows => path.to_ascii_lowercase(),
        }
    }
}

/// A binary, with its path from the root of the environment that it is installed in.
pub struct Image<'a> {
    pub path: String,
    pub slice: &'a Slice,
}

/// What comes of loading one binary. The numbers are places among the loader's images.
pub struct Load<'a> {
    /// The binary itself, then what it brings in, each with the place here of what needed it.
    pub images: Vec<(usize, Option<usize>)>,
    /// The names that are left for the system to find, each with the image that needs it.
    pub unresolved: Vec<(usize, &'a str)>,
}

pub struct Loader<'a> {
    system: System,
    images: Vec<Image<'a>>,
    by_path: FxHashMap<String, usize>,
    /// Those given to `os.add_dll_directory`.
    added_folders: Vec<String>,
    spare_steps: Cell<usize>,
}

impl<'a> Loader<'a> {
    pub fn new(system: System, images: Vec<Image<'a>>, added_folders: Vec<String>) -> Self {
        let paths = images.iter().enumerate();
        let by_path = paths
            .filter_map(|(index, image)| Some((normalize(system, &image.path)?, index)))
            .collect();
        Self { system, images, by_path, added_folders, spare_steps: Cell::new(MOST_STEPS) }
    }

    pub fn slice(&self, image: usize) -> &'a Slice {
        self.images[image].slice
    }

    /// Breadth first, as the loaders go. `None` past the limit.
    pub fn load(&self, root: usize) -> Option<Load<'a>> {
        let mut load = Load { images: vec![(root, None)], unresolved: Vec::new() };
        let mut seen = FxHashSet::from_iter([root]);
        let mut loaded_names = FxHashSet::from_iter(self.name_once_loaded(root));
        let mut next = 0;
        while let Some(&(image, _)) = load.images.get(next) {
            for name in self.slice(image).required() {
                self.step()?;
                if loaded_names.contains(&self.system.fold(name)) {
                    continue;
                }
                let Some(found) = self.find(name, &load, next)? else {
                    load.unresolved.push((image, name));
                    continue;
                };
                if self.system != System::MacOs {
                    loaded_names.insert(self.system.fold(name));
                }
                if seen.insert(found) {
                    loaded_names.extend(self.name_once_loaded(found));
                    load.images.push((found, Some(next)));
                }
            }
            next += 1;
        }
        Some(load)
    }

    /// What other binaries may call an image and be given it, with no search, once it is loaded.
    pub fn name_once_loaded(&self, image: usize) -> Option<String> {
        let Image { path, slice } = &self.images[image];
        let name = if self.system == System::Windows {
            file_name(path)
        } else {
            slice.own_name.as_ref()?
        };
        Some(self.system.fold(name))
    }

    /// The folders of the environment that an image's own search paths lead to.
    pub fn search_folders(&self, image: usize) -> impl Iterator<Item = String> {
        let paths = self.slice(image).search_paths.iter();
        paths.filter_map(move |path| normalize(self.system, &self.expand(path, image, image)?))
    }

    fn step(&self) -> Option<()> {
        self.spare_steps.get().checked_sub(1).map(|spare| self.spare_steps.set(spare))
    }

    /// The image that a name leads to from the one at `place` in a load. `None` past the limit.
    fn find(&self, name: &str, load: &Load<'a>, place: usize) -> Option<Option<usize>> {
        let (root, image) = (load.images[0].0, load.images[place].0);
        let at = |path: &str| self.by_path.get(&normalize(self.system, path)?).copied();
        let searched = match name.strip_prefix("@rpath/") {
            Some(rest) => rest,
            None if name.contains('/') => {
                return Some(self.expand(name, image, root).and_then(|path| at(&path)));
            }
            None => name,
        };
        let in_folder = |folder: &str| at(&format!("{folder}/{searched}"));
        if self.system == System::Windows {
            let beside = [root, image].map(|image| parent(&self.images[image].path));
            for folder in beside.into_iter().chain(self.added_folders.iter().map(String::as_str)) {
                self.step()?;
                if let found @ Some(_) = in_folder(folder) {
                    return Some(found);
                }
            }
            return Some(None);
        }

        // The search paths of whatever led here count too, except for glibc's `RUNPATH`.
        let is_private = |image| self.system == System::Glibc && self.slice(image).has_runpath;
        let chain = std::iter::successors(Some(place), |place| load.images[*place].1);
        for owner in chain.map(|place| load.images[place].0).take(if is_private(image) {
            1
        } else {
            usize::MAX
        }) {
            self.step()?;
            for path in self
                .slice(owner)
                .search_paths
                .iter()
                .filter(|_| owner == image || !is_private(owner))
            {
                self.step()?;
                if let found @ Some(_) =
                    self.expand(path, owner, root).and_then(|folder| in_folder(&folder))
                {
                    return Some(found);
                }
            }
        }
        Some(None)
    }

    /// `None` for a path that does not start from a binary's own folder.
    fn expand(&self, path: &str, owner: usize, root: usize) -> Option<String> {
        let folder = |image: usize| parent(&self.images[image].path);
        let program = if self.slice(root).role == Role::Executable { folder(root) } else { "bin" };
        let starts = [
            ("$ORIGIN", folder(owner)),
            ("${ORIGIN}", folder(owner)),
            ("@loader_path", folder(owner)),
            ("@executable_path", program),
        ];
        let (rest, folder) =
            starts.iter().find_map(|(start, folder)| Some((path.strip_prefix(start)?, folder)))?;
        Some(format!("{folder}{}", rest.replace("${LIB}", "lib").replace("$LIB", "lib")))
    }
}

/// Without `.` and `..`, and the same for every Python. `None` if it leaves the environment.
pub fn normalize(system: System, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            "lib64" if parts.is_empty() => parts.push("lib"),
            _ if parts == ["lib"] && part.starts_with("python3") => parts.push("python3"),
            _ => parts.push(part),
        }
    }
    Some(system.fold(&parts.join("/")))
}
