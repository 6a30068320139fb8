//! pip's settings: `pip.conf` files and `PIP_*` variables.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{anyhow, bail};

use super::{Handover, InstallerSettings, Machine, Proxies, is_true, text_of};

/// The settings that are passed on.
const WANTED: [&str; 14] = [
    "cache-dir",
    "cert",
    "client-cert",
    "extra-index-url",
    "find-links",
    "index-url",
    "keyring-provider",
    "no-cache-dir",
    "no-index",
    "proxy",
    "retries",
    "timeout",
    "trusted-host",
    "uploaded-prior-to",
];

/// The value of `PIP_CONFIG_FILE` that turns every file off.
const NO_FILE: &str = if cfg!(windows) { "nul" } else { "/dev/null" };

/// By section and name.
type Entries = BTreeMap<(String, String), String>;

pub fn read(machine: &Machine) -> anyhow::Result<InstallerSettings> {
    let mut entries = Entries::new();
    for file in files(machine) {
        let text = text_of(&file)?.unwrap_or_default();
        parse(&text, &mut entries)
            .map_err(|why| anyhow!("pip cannot read {}: {why}", file.display()))?;
    }
    let in_section = |wanted: &'static str| {
        let entries = entries.iter().filter(move |((section, _), _)| section == wanted);
        entries.map(|((_, name), value)| (name.clone(), value.as_str()))
    };
    let variables = machine.variables.iter().filter_map(|(name, value)| {
        Some((setting_name(name.strip_prefix("PIP_")?), value.as_str()))
    });
    // Later ones win.
    let values: BTreeMap<String, &str> = in_section("global")
        .chain(in_section("install"))
        .chain(variables)
        .filter(|(name, value)| WANTED.contains(&name.as_str()) && !value.is_empty())
        .collect();

    let text = |name| values.get(name).map(|value| value.trim().to_owned());
    let list = |name| values.get(name).into_iter().flat_map(|value| value.split_whitespace());
    let place = |place: &str| machine.anchored(place, &machine.folder);
    let path = |name| text(name).map(|path| PathBuf::from(place(&path)));
    let extra = list("extra-index-url").map(|url| machine.index(url, "pip's `extra-index-url`"));
    let variables = values.iter().map(|(name, value)| {
        (format!("PIP_{}", name.to_uppercase().replace('-', "_")), (*value).to_owned())
    });
    let variables = variables.chain([no_files()]).collect();
    Ok(InstallerSettings {
        default_index: text("index-url")
            .map(|url| machine.index(&url, "pip's `index-url`"))
            .transpose()?,
        extra_indexes: extra.collect::<anyhow::Result<_>>()?,
        find_links: list("find-links").map(place).collect(),
        no_index: list("no-index").any(is_true),
        ca_bundle: ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"]
            .iter()
            .fold(path("cert"), |found, name| found.or_else(|| machine.path(name))),
        client_certificate: path("client-cert"),
        insecure_hosts: list("trusted-host").map(str::to_owned).collect(),
        proxies: Proxies { http: text("proxy"), https: text("proxy"), except: Vec::new() },
        uses_keyring: list("keyring-provider").any(|it| matches!(it, "import" | "subprocess")),
        cache_dir: path("cache-dir"),
        exclude_newer: text("uploaded-prior-to"),
        handover: Handover { variables, ..Handover::default() },
        ..InstallerSettings::default()
    })
}

/// The variable with which pip reads no file of settings.
pub fn no_files() -> (String, String) {
    ("PIP_CONFIG_FILE".into(), NO_FILE.into())
}

/// Later ones win.
fn files(machine: &Machine) -> Vec<PathBuf> {
    if machine.variable("PIP_CONFIG_FILE") == Some(NO_FILE) {
        return Vec::new();
    }
    let named = machine.path("PIP_CONFIG_FILE");
    let on_macos = |folder: Option<PathBuf>| {
        folder
            .filter(|_| cfg!(target_os = "macos"))
            .map(|it| it.join("Library/Application Support"))
    };
    let system = machine.system_folders().into_iter().chain(on_macos(Some(machine.root.clone())));
    let mut folders: Vec<PathBuf> = system.map(|folder| folder.join("pip")).collect();
    folders.push(machine.root.join("etc"));
    if !named.as_ref().is_some_and(|file| file.exists()) {
        folders.extend(machine.in_home(if cfg!(windows) { "pip" } else { ".pip" }));
        let user = machine.user_folder().into_iter().chain(on_macos(machine.home.clone()));
        folders.extend(user.map(|folder| folder.join("pip")));
    }
    folders.extend(machine.path("VIRTUAL_ENV").or_else(|| machine.path("CONDA_PREFIX")));
    let name = if cfg!(windows) { "pip.ini" } else { "pip.conf" };
    folders.iter().map(|folder| folder.join(name)).chain(named).collect()
}

/// Follows `configparser`: a line that is indented more deeply than its name continues the value.
fn parse(text: &str, entries: &mut Entries) -> anyhow::Result<()> {
    let mut section = None;
    let mut open: Option<(usize, (String, String))> = None;
    for (raw, number) in text.lines().zip(1..) {
        let (line, indent) = (raw.trim(), raw.len() - raw.trim_start().len());
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        if let Some((_, key)) = open.as_ref().filter(|(depth, _)| indent > *depth) {
            entries.entry(key.clone()).or_default().extend(["\n", line]);
        } else if let Some((name, _)) = line.strip_prefix('[').and_then(|it| it.rsplit_once(']')) {
            (section, open) = (Some(name), None);
        } else if let (Some(section), Some((name, value))) = (section, line.split_once(['=', ':']))
        {
            let key = (section.to_owned(), setting_name(name));
            entries.insert(key.clone(), value.trim().to_owned());
            open = Some((indent, key));
        } else {
            bail!("line {number} is not a `name = value` under a `[section]`");
        }
    }
    Ok(())
}

fn setting_name(written: &str) -> String {
    match written.trim().to_lowercase().replace('_', "-").trim_start_matches("--") {
        "default-timeout" => "timeout".to_owned(),
        "pypi-url" => "index-url".to_owned(),
        name => name.to_owned(),
    }
}
