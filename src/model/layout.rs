//! Where an artifact's files land when it is installed.

use std::collections::{BTreeMap, BTreeSet};

use crate::load::Artifact;
use crate::member::{Kind, is_python_file, with_prefix};

#[derive(Clone, Debug)]
pub struct Installed {
    pub path: String,
    /// Its place among the artifact's members.
    pub member: usize,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// What lands in `site-packages`, less the `.dist-info` folder; sorted by path.
    pub library: Vec<Installed>,
    /// What lands elsewhere, as `scripts/NAME`, `data/PATH` or `headers/PATH`.
    pub elsewhere: Vec<Installed>,
    /// Folders of the library that a `.pth` file puts on `sys.path`.
    pub search_folders: Vec<String>,
    /// Paths that an sdist lacks and its build makes.
    pub generated: Vec<String>,
    /// Paths in an sdist's packages that its wheel leaves out.
    pub left_out: BTreeSet<String>,
    /// It rests on a wheel or on the build configuration, not on a guess.
    pub known: bool,
    /// A build may add modules that are not in `generated`.
    pub open: bool,
}

impl Layout {
    /// `wheel` is a wheel of the same release.
    pub fn of(artifact: &Artifact, wheel: Option<&Artifact>) -> Self {
        let mut layout = match (artifact.kind, wheel) {
            (Kind::Wheel, _) => Self::of_wheel(artifact),
            (Kind::Sdist, Some(wheel)) => Self::of_sdist_like(artifact, Self::of(wheel, None)),
            (Kind::Sdist, None) => Self::of_sdist(artifact),
        };
        layout.library.sort_by(|a, b| a.path.cmp(&b.path));
        layout.library.dedup_by(|a, b| a.path == b.path);
        layout
    }

    pub fn find(&self, path: &str) -> Option<&Installed> {
        let index = self.library.binary_search_by(|file| file.path.as_str().cmp(path));
        index.ok().map(|index| &self.library[index])
    }

    /// The library's files whose paths start with `prefix`.
    pub fn starting_with(&self, prefix: &str) -> &[Installed] {
        with_prefix(&self.library, prefix, |file| &file.path)
    }

    fn of_wheel(wheel: &Artifact) -> Self {
        let mut layout = Self { known: true, ..Self::default() };
        for (member, file) in wheel.members.iter().enumerate() {
            let installed = |path: &str| Installed { path: path.to_owned(), member };
            match file.path.split_once('/') {
                Some((top, _)) if top.ends_with(".dist-info") => {}
                Some((top, rest)) if Some(top) == wheel.spec.data_dir.as_deref() => {
                    match rest.split_once('/') {
                        Some(("purelib" | "platlib", path)) => layout.library.push(installed(path)),
                        _ => layout.elsewhere.push(installed(rest)),
                    }
                }
                _ => layout.library.push(installed(&file.path)),
            }
        }
        layout.search_folders =
            wheel.path_files.iter().flat_map(|(_, text)| search_folders(text)).collect();
        layout
    }

    fn of_sdist(sdist: &Artifact) -> Self {
        let recipe = &sdist.recipe;
        let installed = |(member, path): &(String, String)| {
            Some(Installed { path: path.clone(), member: sdist.members.position(member)? })
        };
        Self {
            library: recipe.installs.iter().filter_map(installed).collect(),
            generated: recipe.generated.clone(),
            known: recipe.layout_known,
            open: recipe.generates_code,
            ..Self::default()
        }
    }

    /// The wheel says best which packages the sdist installs.
    fn of_sdist_like(sdist: &Artifact, wheel: Self) -> Self {
        let configured = Self::of_sdist(sdist);
        let by_path: BTreeMap<&str, usize> =
            configured.library.iter().map(|file| (&*file.path, file.member)).collect();
        let mut layout =
            Self { known: true, search_folders: wheel.search_folders.clone(), ..Self::default() };
        for files in wheel.library.chunk_by(|a, b| top_level(&a.path) == top_level(&b.path)) {
            let base = source_folder(sdist, files);
            for Installed { path, .. } in files {
                let found = by_path
                    .get(path.as_str())
                    .copied()
                    .or_else(|| sdist.members.position(&format!("{}{path}", base?)));
                match found {
                    Some(member) => layout.library.push(Installed { path: path.clone(), member }),
                    None => layout.generated.push(path.clone()),
                }
            }
        }
        let packages: BTreeSet<&str> =
            wheel.library.iter().map(|file| top_level(&file.path)).collect();
        for file in configured
            .library
            .iter()
            .filter(|file| packages.is_empty() || packages.contains(top_level(&file.path)))
        {
            if wheel.find(&file.path).is_none() {
                layout.left_out.insert(file.path.clone());
                layout.library.push(file.clone());
            }
        }
        layout
    }
}

fn top_level(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

/// The folder of an sdist, with its `/`, that holds one of the wheel's top-level packages.
fn source_folder<'s>(sdist: &'s Artifact, package: &[Installed]) -> Option<&'s str> {
    let modules =
        || package.iter().map(|file| file.path.as_str()).filter(|path| is_python_file(path));
    let holds =
        |base: &&str| modules().any(|path| sdist.members.find(&format!("{base}{path}")).is_some());
    ["src/", "", "lib/", "python/"].into_iter().find(holds).or_else(|| {
        let sample = modules().next().filter(|path| path.contains('/'))?;
        let bases = sdist.members.iter().filter_map(|member| member.path.strip_suffix(sample));
        bases.filter(|base| base.ends_with('/')).min_by_key(|base| base.len())
    })
}

/// The lines of a `.pth` file that are neither comments nor code.
pub fn search_folders(text: &str) -> impl Iterator<Item = String> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    let folders = lines.filter(|line| !line.starts_with('#') && !is_startup_code(line));
    let folders = folders.map(|line| {
        line.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned()
    });
    folders.filter(|folder| !matches!(folder.as_str(), "" | "."))
}

/// Whether Python runs this line of a `.pth` file each time it starts.
pub fn is_startup_code(line: &str) -> bool {
    line.starts_with("import ") || line.starts_with("import\t")
}
