//! The fields that core metadata defines.

/// The newest version of core metadata that is known here.
pub const NEWEST: (u32, u32) = (2, 6);
/// The fields that every file has, and that are never dynamic.
pub const REQUIRED: [&str; 3] = ["Metadata-Version", "Name", "Version"];

pub struct Definition {
    pub name: &'static str,
    pub since: (u32, u32),
    pub repeats: bool,
}

const fn once(name: &'static str, since: (u32, u32)) -> Definition {
    Definition { name, since, repeats: false }
}

const fn many(name: &'static str, since: (u32, u32)) -> Definition {
    Definition { name, since, repeats: true }
}

static FIELDS: [Definition; 32] = [
    once("Metadata-Version", (1, 0)),
    once("Name", (1, 0)),
    once("Version", (1, 0)),
    once("Summary", (1, 0)),
    once("Description", (1, 0)),
    once("Keywords", (1, 0)),
    once("Home-page", (1, 0)),
    once("Author", (1, 0)),
    once("Author-email", (1, 0)),
    once("License", (1, 0)),
    many("Platform", (1, 0)),
    once("Download-URL", (1, 1)),
    many("Classifier", (1, 1)),
    many("Supported-Platform", (1, 1)),
    many("Requires", (1, 1)),
    many("Provides", (1, 1)),
    many("Obsoletes", (1, 1)),
    once("Maintainer", (1, 2)),
    once("Maintainer-email", (1, 2)),
    once("Requires-Python", (1, 2)),
    many("Project-URL", (1, 2)),
    many("Requires-External", (1, 2)),
    many("Requires-Dist", (1, 2)),
    many("Provides-Dist", (1, 2)),
    many("Obsoletes-Dist", (1, 2)),
    once("Description-Content-Type", (2, 1)),
    many("Provides-Extra", (2, 1)),
    many("Dynamic", (2, 2)),
    once("License-Expression", (2, 4)),
    many("License-File", (2, 4)),
    many("Import-Name", (2, 5)),
    many("Import-Namespace", (2, 5)),
];

pub fn find(name: &str) -> Option<&'static Definition> {
    FIELDS.iter().find(|field| field.name.eq_ignore_ascii_case(name))
}
