//! What a release no longer ships, other than its API.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::wheels;
use crate::dotted;
use crate::known;
use crate::member::{Kind, file_name, folders, parent};
use crate::model::{Distribution, Form, module_file};
use crate::packaging::{Tag, clip};
use crate::rules::file_roles::{Role, role};
use crate::targets::Targets;
use crate::words::{counted, listed};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LossKind {
    NativeCode,
    Wheel,
    Script,
    Plugin,
    Extra,
    Data,
}

#[derive(Serialize)]
pub struct Loss<'d> {
    pub project: &'d str,
    pub kind: LossKind,
    pub subject: String,
    pub description: String,
    /// If not, it may only have been renamed, or never have been needed.
    pub certain: bool,
    /// The new artifact that lacks it.
    #[serde(skip)]
    pub dist: &'d Distribution,
}

/// One project's readable artifacts at two versions.
pub struct Releases<'a, 'd> {
    pub old: &'a [&'d Distribution],
    pub new: &'a [&'d Distribution],
    /// The old release's tags that `old` may lack, each with the Pythons that it was for.
    pub old_tags: &'a [(Tag, Targets)],
    /// Those of the new release's wheels that are published already.
    pub new_tags: &'a [Tag],
}

fn tags(dist: &Distribution) -> &[Tag] {
    &dist.artifact.spec.tags
}

fn supported(dist: &Distribution) -> Targets {
    dist.metadata().and_then(|it| it.requires_python.as_ref()).map_or(Targets::ALL, |it| it.targets)
}

fn loss<'d>(dist: &'d Distribution, kind: LossKind, subject: &str, what: String) -> Loss<'d> {
    let (project, subject) = (dist.name(), subject.to_owned());
    Loss { project, kind, subject, description: what, certain: true, dist }
}

impl<'d> Releases<'_, 'd> {
    /// Wheels for one platform if there are such, since another's may hold other modules.
    pub fn most_alike(&self) -> Option<(&'d Distribution, &'d Distribution)> {
        let tells = |dist: &&&Distribution| dist.kind() == Kind::Wheel || !dist.modules.is_empty();
        let (old, new) = (self.old.iter().filter(tells), self.new.iter().filter(tells));
        let pairs = old.flat_map(|&old| new.clone().map(move |&new| (old, new)));
        pairs.max_by_key(|(old, new)| {
            let wheels = [old, new].iter().filter(|it| it.kind() == Kind::Wheel).count();
            (wheels, wheels::shared(tags(old), tags(new)), old.targets == new.targets)
        })
    }

    pub fn losses(&self) -> Vec<Loss<'d>> {
        let is_wheel = |dist: &&Distribution| dist.kind() == Kind::Wheel;
        let old: Vec<_> = self.old.iter().copied().filter(is_wheel).collect();
        let new: Vec<_> = self.new.iter().copied().filter(is_wheel).collect();
        let is_pure =
            new.iter().all(|it| wheels::is_pure(tags(it))) && wheels::is_pure(self.new_tags);
        let mut losses = Vec::new();
        for &wheel in &new {
            // A pure wheel beside platform wheels is a fallback by design.
            let counterparts =
                old.iter().filter(|it| is_pure || wheels::shared(tags(it), tags(wheel)).platform);
            let nearest = counterparts.max_by_key(|it| {
                (is_pure && !native_code(it).is_empty(), wheels::shared(tags(it), tags(wheel)))
            });
            losses.extend(nearest.into_iter().flat_map(|old| lost_native_code(old, wheel)));
        }
        // A pure wheel serves every platform, and any loss is that of the native code.
        losses.extend(
            self.lost_wheels(&old, &new).into_iter().filter(|it| !is_pure || it.subject == "any"),
        );
        // What only a build would tell cannot be missed in an sdist.
        if let Some((old, new)) = self.most_alike().filter(|(_, new)| is_wheel(new)) {
            losses.extend(lost_entry_points(old, new));
            losses.extend(lost_extras(old, new));
            losses.extend(is_wheel(&old).then(|| lost_data(old, new)).into_iter().flatten());
        }
        losses
    }

    fn lost_wheels(&self, old: &[&'d Distribution], new: &[&'d Distribution]) -> Vec<Loss<'d>> {
        let Some(&first) = new.first() else { return Vec::new() };
        let still: Targets = new.iter().map(|it| supported(it)).collect();
        let read = old.iter().flat_map(|it| tags(it).iter().map(|tag| (tag, supported(it))));
        let listed = self.old_tags.iter().map(|(tag, pythons)| (tag, *pythons));
        let before = read.chain(listed).map(|(tag, pythons)| (tag, pythons & still));
        let now: Vec<&Tag> = new.iter().flat_map(|it| tags(it)).chain(self.new_tags).collect();
        let lost = wheels::lost(before, &now).into_iter().map(|(platform, pythons)| {
            let what = format!("there is no wheel for `{platform}` on {pythons}");
            loss(first, LossKind::Wheel, &platform, what)
        });
        lost.collect()
    }
}

/// Extension modules by dotted name, and libraries by path, less those of other projects.
fn native_code(wheel: &Distribution) -> BTreeSet<String> {
    let name = |path: &str| {
        let is_bundled = folders(path).any(|it| it.ends_with(".libs") || it.ends_with(".dylibs"));
        if is_bundled || known::role_of_member(wheel.name(), path).is_for_development() {
            return None;
        }
        if let Some((stem, Form::Extension)) = module_file(file_name(path)) {
            return Some(dotted::join(&parent(path).replace('/', "."), stem));
        }
        let is_library =
            path.contains(".so.") || [".so", ".dll", ".dylib"].iter().any(|it| path.ends_with(it));
        is_library.then(|| path.to_owned())
    };
    wheel.layout.library.iter().filter_map(|file| name(&file.path)).collect()
}

fn lost_native_code<'d>(old: &Distribution, new: &'d Distribution) -> Vec<Loss<'d>> {
    let (before, after) = (native_code(old), native_code(new));
    // New native code may be the old under another name, unless Python source has taken its place.
    let has_successor = !after.is_subset(&before);
    let is_lost = |name: &&String| !has_successor || new.modules.find(name).is_some();
    let lost: Vec<&String> = before.difference(&after).filter(is_lost).collect();
    // Source says more than a generated helper's name does.
    let Some(first) = lost.iter().min_by_key(|it| !it.contains('.')) else { return Vec::new() };
    let what = format!("the native code of {} is gone", listed(lost.iter().map(|it| clip(it))));
    vec![loss(new, LossKind::NativeCode, first, what)]
}

/// Each by its group and name. A script has no group, since it is run alike however it is declared.
fn entry_points(dist: &Distribution) -> BTreeSet<(Option<&str>, &str)> {
    let declared = dist.entry_points.iter();
    let declared =
        declared.map(|it| ((!it.is_script()).then_some(it.group.as_str()), it.name.as_str()));
    let files = dist.layout.elsewhere.iter().filter_map(|it| it.path.strip_prefix("scripts/"));
    declared.chain(files.map(|name| (None, name.trim_end_matches(".exe")))).collect()
}

fn lost_entry_points<'d>(old: &Distribution, new: &'d Distribution) -> Vec<Loss<'d>> {
    let (before, after) = (entry_points(old), entry_points(new));
    // Such as `pip3.12`, where the two wheels are not for one Python.
    let python =
        old.targets.pythons().next().filter(|_| !wheels::shared(tags(old), tags(new)).python);
    let is_for_other_python = |name: &str| python.is_some_and(|it| name.ends_with(&it.to_string()));
    let lost = before.difference(&after).filter(|(_, name)| !is_for_other_python(name));
    let lost = lost.map(|&(group, name)| match group {
        None => loss(new, LossKind::Script, name, format!("the script `{}` is gone", clip(name))),
        Some(group) => {
            let what = format!("the plugin `{}` of `{}` is gone", clip(name), clip(group));
            loss(new, LossKind::Plugin, name, what)
        }
    });
    lost.collect()
}

fn lost_extras<'d>(old: &Distribution, new: &'d Distribution) -> Vec<Loss<'d>> {
    let (Some(before), Some(after)) = (old.metadata(), new.metadata()) else { return Vec::new() };
    let lost = before.extras.iter().filter(|it| after.extras.binary_search(it).is_err());
    lost.map(|it| loss(new, LossKind::Extra, it, format!("the extra `{}` is gone", clip(it))))
        .collect()
}

/// One loss for each folder.
fn lost_data<'d>(old: &Distribution, new: &'d Distribution) -> Vec<Loss<'d>> {
    fn only_in<'a>(one: &'a Distribution, other: &Distribution) -> impl Iterator<Item = &'a str> {
        let paths = one.layout.library.iter().map(|file| file.path.as_str());
        paths.filter(|path| other.layout.find(path).is_none())
    }
    fn sort_of(path: &str) -> (&str, &str) {
        (parent(path), dotted::last(file_name(path)))
    }
    let moved: BTreeSet<&str> = only_in(new, old).map(file_name).collect();
    let renewed: BTreeSet<_> = only_in(new, old).map(sort_of).collect();
    // The data of a package that is gone, and the stub of a module that is, go with it.
    let has_owner = |path: &str| {
        let stubbed = path.strip_suffix(".pyi").map(|it| it.trim_end_matches("/__init__"));
        let names = stubbed.into_iter().chain(folders(path).rev()).map(|it| it.replace('/', "."));
        let mut owners =
            names.filter(|it| old.modules.find(it).is_some_and(|id| old.modules.holds_code(id)));
        owners.next().is_none_or(|owner| new.modules.find(&owner).is_some())
    };
    let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in only_in(old, new).filter(|it| matches!(role(it), Role::Data | Role::Unclear)) {
        if !moved.contains(file_name(path)) && has_owner(path) {
            by_folder.entry(parent(path)).or_default().push(path);
        }
    }
    let lost = by_folder.into_iter().map(|(folder, paths)| {
        let (subject, what) = match paths[..] {
            [path] => (path, format!("the data file `{}` is gone", clip(path))),
            _ => {
                let names = listed(paths.iter().map(|it| clip(file_name(it))));
                let count = counted(paths.len(), "data file");
                (folder, format!("{count} of `{}` are gone: {names}", clip(folder)))
            }
        };
        // Bundlers put a hash in each name.
        let certain =
            paths.iter().any(|it| role(it) == Role::Data && !renewed.contains(&sort_of(it)));
        Loss { certain, ..loss(new, LossKind::Data, subject, what) }
    });
    lost.collect()
}
