//! The tables that restrict imports.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::{ModuleName, ModulePattern, PathPatterns};

/// What an allow entry's `boundary` calls the imports that `works-without` rules out.
pub const WORKS_WITHOUT: &str = "works-without";

/// No chain of imports leads from `from` to `to`, unless it goes by way of `through`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Forbid {
    /// Shown in each finding, and what an allow entry's `boundary` names.
    pub name: Option<String>,
    /// The importers.
    #[schemars(with = "Vec<ModulePattern>")]
    pub from: Spanned<Vec<ModulePattern>>,
    /// Modules within `from` that are exempt. Chains are still followed through them.
    #[serde(default)]
    pub except: Vec<ModulePattern>,
    /// What they must not reach: the run's own modules, or third-party ones.
    pub to: Vec<ModulePattern>,
    /// The permitted route.
    #[serde(default)]
    pub through: Vec<ModulePattern>,
    /// Count only imports that run when their module is imported.
    #[serde(default)]
    pub import_time_only: bool,
    /// Do not follow chains.
    #[serde(default)]
    pub direct_only: bool,
    /// Count imports under `TYPE_CHECKING`.
    #[serde(default = "yes")]
    pub type_checking: bool,
}

/// No chain of imports leads from a layer to a higher one, or between independent siblings.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Layers {
    /// Shown in each finding, and what an allow entry's `boundary` names.
    pub name: Option<String>,
    /// Highest first.
    #[schemars(with = "Vec<Layer>")]
    pub order: Spanned<Vec<Layer>>,
    /// Packages that each hold these layers. The layers' names are then relative to them.
    #[serde(default)]
    pub containers: Vec<ModulePattern>,
    /// Every child of a container must be in a layer.
    #[serde(default)]
    pub exhaustive: bool,
    /// Count only imports that run when their module is imported.
    #[serde(default)]
    pub import_time_only: bool,
    /// Count imports under `TYPE_CHECKING`.
    #[serde(default = "yes")]
    pub type_checking: bool,
}

/// "a", or "a | b" for siblings that must not import each other, or "a : b" for siblings that
/// may. All that one wildcard matches are siblings of the first sort. "(a)" may be absent.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Spanned<String>")]
#[schemars(with = "String", !try_from)]
pub struct Layer {
    /// Each with whether it is optional.
    pub members: Vec<(ModulePattern, bool)>,
    pub independent: bool,
}

impl TryFrom<Spanned<String>> for Layer {
    type Error = String;

    fn try_from(text: Spanned<String>) -> Result<Self, String> {
        let (span, text) = (text.span(), text.into_inner());
        if text.contains('|') && text.contains(':') {
            return Err(format!("the layer `{text}` mixes `|` and `:`"));
        }
        let member = |written: &str| {
            let optional = written.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            let name = Spanned::new(span.clone(), optional.unwrap_or(written).trim().to_owned());
            Ok((name.try_into()?, optional.is_some()))
        };
        let members =
            text.split(['|', ':']).map(str::trim).map(member).collect::<Result<_, String>>()?;
        Ok(Self { members, independent: !text.contains(':') })
    }
}

/// The children of these packages do not import each other in a circle, nor do their children.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Acyclic {
    /// Shown in each finding, and what an allow entry's `boundary` names.
    pub name: Option<String>,
    #[schemars(with = "Vec<ModulePattern>")]
    pub packages: Spanned<Vec<ModulePattern>>,
    /// Packages below those that are not looked into.
    #[serde(default)]
    pub except: Vec<ModulePattern>,
    /// How many levels below the children to look; all, if absent.
    pub depth: Option<usize>,
    /// Count only imports that run when their module is imported.
    #[serde(default)]
    pub import_time_only: bool,
    /// Count imports under `TYPE_CHECKING`.
    #[serde(default = "yes")]
    pub type_checking: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SysModules {
    /// These names, and all below them.
    pub protect: Vec<ModuleName>,
    /// The files that may write them.
    #[serde(default)]
    pub writers: PathPatterns,
}

impl Forbid {
    /// What an allow entry's `boundary` calls it.
    pub fn label(&self) -> String {
        let unnamed = || format!("{} -> {}", joined(self.from.get_ref()), joined(&self.to));
        self.name.clone().unwrap_or_else(unnamed)
    }
}

impl Layers {
    pub fn label(&self) -> String {
        let layer = |layer: &Layer| joined(layer.members.iter().map(|(member, _)| member));
        let order = || Vec::from_iter(self.order.get_ref().iter().map(layer)).join(" > ");
        self.name.clone().unwrap_or_else(|| match &self.containers[..] {
            [] => order(),
            containers => format!("{}: {}", joined(containers), order()),
        })
    }
}

impl Acyclic {
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| joined(self.packages.get_ref()))
    }
}

fn joined<'p>(patterns: impl IntoIterator<Item = &'p ModulePattern>) -> String {
    Vec::from_iter(patterns.into_iter().map(ModulePattern::to_string)).join(", ")
}

fn yes() -> bool {
    true
}
