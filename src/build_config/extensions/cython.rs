//! The files that Cython reads: `include`, `cimport`, and a module's own `.pxd`.

use super::{Unit, Walk, outline};
use crate::build_config::environment::{Supply, lists};
use crate::build_config::node::Place;
use crate::build_config::paths::{clean, join};
use crate::dotted;
use crate::member::parent;

/// The declarations that come with Cython.
const BUNDLED: &str = "cpython cython libc libcpp numpy openmp posix python_ref stdio stdlib stl";

impl Walk<'_, '_> {
    /// `line` is of a Cython file's outline.
    pub(super) fn read_cython(&mut self, line: &str, place: &Place, unit: &mut Unit) {
        let code = line.split('#').next().unwrap_or_default();
        match code.split_once(' ') {
            Some(("cdef", _)) => self.need_header(code, place, unit),
            Some(("include", _)) => self.need_included(code, place, unit),
            Some(("cimport", modules)) => {
                for module in modules.split(',').filter_map(first_word) {
                    self.need_declarations(module, &[], place, unit);
                }
            }
            Some(("from", rest)) => {
                let Some((module, names)) = rest.split_once(" cimport ") else { return };
                let names = names.trim_start_matches(['(', ' ']).split(',');
                let names: Vec<&str> = names.filter_map(first_word).collect();
                self.need_declarations(module.trim(), &names, place, unit);
            }
            _ => {
                unit.links_elsewhere |= line.contains("libraries") || line.contains("link_args");
                unit.searches_elsewhere |= line.contains("include_dirs");
            }
        }
    }

    fn need_included(&mut self, code: &str, place: &Place, unit: &Unit) {
        let Some(name) = outline::quoted(code) else { return };
        let Some(beside) = clean(&join(parent(&place.member), name)) else { return };
        if !self.find(name, &place.member, unit) && !self.may_generate(name, unit) {
            self.lacks(&beside, place, "a Cython source includes", unit);
        }
    }

    /// Each of `names` may be a module of the package `module`.
    fn need_declarations(&mut self, module: &str, names: &[&str], place: &Place, unit: &Unit) {
        let absolute = module.trim_start_matches('.');
        let (levels, top) = (module.len() - absolute.len(), dotted::top_level(absolute));
        if !(absolute.is_empty() || dotted::is_valid(absolute))
            || (levels == 0 && lists(BUNDLED, top))
        {
            return;
        }
        let stem =
            format!("{}{}", "../".repeat(levels.saturating_sub(1)), absolute.replace('.', "/"));
        let stem = stem.trim_end_matches('/');
        let own_file = (!absolute.is_empty()).then(|| format!("{stem}.pxd"));
        let inside =
            ["__init__"].iter().chain(names).map(|name| join(stem, &format!("{name}.pxd")));
        let candidates: Vec<String> = own_file.into_iter().chain(inside).collect();
        let mut is_found = false;
        for file in &candidates {
            is_found |= self.find(file, &place.member, unit) || self.may_generate(file, unit);
        }
        let supply = self.toolchain.environment.supply(top);
        let homes = ["", "src", parent(&place.member)].map(|base| join(base, top));
        let is_own = levels > 0
            || homes.iter().any(|home| {
                self.build.has_folder(home) || self.build.has_file(&format!("{home}.pyx"))
            });
        let is_lost = match supply {
            Supply::Absent => true,
            Supply::Unrequired => is_own,
            Supply::Required | Supply::Possible => levels > 0,
        };
        if is_lost && !is_found {
            let file = &candidates[usize::from(absolute.is_empty()).min(candidates.len() - 1)];
            let is_packaged = levels == 0 && absolute.contains('.');
            let base = match is_packaged {
                true if self.build.has_folder(&homes[1]) => "src",
                true => "",
                false => parent(&place.member),
            };
            let path = clean(&join(base, file)).unwrap_or_default();
            self.lacks(&path, place, "a Cython source cimports", unit);
        }
    }
}

fn first_word(text: &str) -> Option<&str> {
    text.split([' ', '\t', ';', ')', '\\']).find(|word| !word.is_empty())
}
