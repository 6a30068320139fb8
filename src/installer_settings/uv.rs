//! uv's settings: `uv.toml` files, `[tool.uv]` and `UV_*` variables.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use toml::{Table, Value};

use super::{
    Definition, Handover, Index, InstallerSettings, Login, Machine, Pin, Proxies, is_true, text_of,
};
use crate::packaging::normalize;

/// The settings that are passed on, from the top of a file and from its `pip` table.
const WANTED: [&str; 20] = [
    "allow-insecure-host",
    "cache-dir",
    "concurrent-downloads",
    "exclude-newer",
    "exclude-newer-package",
    "extra-index-url",
    "find-links",
    "http-proxy",
    "https-proxy",
    "index",
    "index-strategy",
    "index-url",
    "keyring-provider",
    "native-tls",
    "no-cache",
    "no-index",
    "no-proxy",
    "offline",
    "system-certs",
    "tls-ca-store",
];

/// The variables that are passed on beside those named for the settings above: how each starts,
/// after `UV_`. `INDEX_` has the logins of named indexes.
const WANTED_VARIABLES: [&str; 10] = [
    "AZURE_ENDPOINT_URL",
    "CREDENTIALS_DIR",
    "DEFAULT_INDEX",
    "GCS_ENDPOINT_URL",
    "HTTP_",
    "INDEX_",
    "INSECURE_HOST",
    "PROXY_INDEX",
    "REQUEST_TIMEOUT",
    "S3_ENDPOINT_URL",
];

/// The settings whose values may be relative paths.
const PLACES: [&str; 6] =
    ["cache-dir", "extra-index-url", "find-links", "index", "index-url", "url"];

pub fn read(machine: &Machine) -> anyhow::Result<InstallerSettings> {
    let start = machine.path("UV_PROJECT").unwrap_or_else(|| machine.folder.clone());
    let projects = match machine.variable("UV_NO_CONFIG").is_some_and(is_true) {
        true => None,
        false => Some(workspace(&start)?),
    };
    let mut table = Table::new();
    for file in files(machine, &start, projects.as_deref())? {
        merge(&mut table, wanted(&file.table, &file.folder, machine));
    }
    let sources = Sources { machine, table: &table };
    let (default_index, extra_indexes) = sources.indexes()?;
    let links = machine.variable("UV_FIND_LINKS").into_iter().flat_map(|it| it.split(','));
    let links = links.chain(sources.list("find-links"));
    let hosts = sources.words("UV_INSECURE_HOST").chain(sources.list("allow-insecure-host"));
    let variables = machine.variables.iter().filter(|(name, _)| is_wanted_variable(name));
    Ok(InstallerSettings {
        default_index,
        extra_indexes,
        pins: sources.pins(&projects.unwrap_or_default())?,
        find_links: links.map(|link| machine.anchored(link, &machine.folder)).collect(),
        no_index: ["no-index", "offline"]
            .iter()
            .any(|it| sources.text(it).is_some_and(|it| is_true(&it))),
        ca_bundle: machine.path("SSL_CERT_FILE").or_else(|| machine.path("SSL_CERT_DIR")),
        client_certificate: machine.path("SSL_CLIENT_CERT"),
        insecure_hosts: hosts.map(str::to_owned).collect(),
        proxies: Proxies {
            http: sources.text("http-proxy"),
            https: sources.text("https-proxy"),
            except: sources.list("no-proxy").map(str::to_owned).collect(),
        },
        uses_keyring: sources.text("keyring-provider").is_some_and(|it| it != "disabled"),
        cache_dir: sources.text("cache-dir").map(|folder| machine.folder.join(folder)),
        exclude_newer: sources.text("exclude-newer"),
        handover: Handover {
            variables: variables.map(|(name, value)| (name.clone(), value.clone())).collect(),
            uv_toml: table.clone(),
        },
        netrc: None,
    })
}

fn variable_for(setting: &str) -> String {
    format!("UV_{}", setting.to_uppercase().replace('-', "_"))
}

fn is_wanted_variable(name: &str) -> bool {
    let rest = name.strip_prefix("UV_").unwrap_or_default();
    WANTED_VARIABLES.iter().any(|start| rest.starts_with(start))
        || WANTED.iter().any(|setting| variable_for(setting) == name)
}

/// A `uv.toml`, or the `[tool.uv]` of a `pyproject.toml`.
struct File {
    folder: PathBuf,
    table: Table,
}

impl File {
    fn read(path: &Path) -> anyhow::Result<Option<Self>> {
        let Some(text) = text_of(path)? else { return Ok(None) };
        let is_project = path.ends_with("pyproject.toml");
        let table = match text.parse::<Table>() {
            Ok(table) if is_project => {
                table.get("tool").and_then(|tool| tool.get("uv")?.as_table().cloned())
            }
            Ok(table) => Some(table),
            Err(_) if is_project && !text.contains("tool.uv") => None,
            Err(error) => {
                let before = text.bytes().take(error.span().unwrap_or_default().start);
                let line = before.filter(|&byte| byte == b'\n').count() + 1;
                bail!("uv cannot read {}: line {line} is not valid TOML", path.display())
            }
        };
        Ok(table.map(|table| Self { folder: path.with_file_name(""), table }))
    }

    fn of_project(folder: &Path) -> anyhow::Result<Option<Self>> {
        Self::read(&folder.join("pyproject.toml"))
    }

    /// The folders of its workspace's members.
    fn members(&self) -> Vec<PathBuf> {
        let folders = |key| {
            let patterns = items(self.table.get("workspace").and_then(|it| it.get(key)));
            let base = PathBuf::from(glob::Pattern::escape(&self.folder.to_string_lossy()));
            let found =
                patterns.filter_map(|it| glob::glob(base.join(it.as_str()?).to_str()?).ok());
            Vec::from_iter(found.flatten().flatten())
        };
        let excluded = folders("exclude");
        folders("members").into_iter().filter(|folder| !excluded.contains(folder)).collect()
    }
}

/// The projects around `start` that have a `[tool.uv]`: the workspace's root, then its members.
fn workspace(start: &Path) -> anyhow::Result<Vec<File>> {
    let mut projects = start.ancestors().filter(|folder| folder.join("pyproject.toml").is_file());
    let Some(nearest) = projects.next() else { return Ok(Vec::new()) };
    let above = projects.next().map(File::of_project).transpose()?.flatten();
    let root = match above.filter(|root| root.members().iter().any(|member| member == nearest)) {
        Some(root) => Some(root),
        None => File::of_project(nearest)?,
    };
    let members = root.iter().flat_map(File::members).map(|folder| File::of_project(&folder));
    let members = members.collect::<anyhow::Result<Vec<_>>>()?;
    Ok(root.into_iter().chain(members.into_iter().flatten()).collect())
}

/// Earlier ones win. There are no `projects` when the user has turned the search for files off.
fn files(machine: &Machine, start: &Path, projects: Option<&[File]>) -> anyhow::Result<Vec<File>> {
    if let Some(named) = machine.path("UV_CONFIG_FILE") {
        let missing = || format!("UV_CONFIG_FILE names {}, which is no file", named.display());
        return Ok(vec![File::read(&named)?.with_context(missing)?]);
    }
    let Some(projects) = projects else { return Ok(Vec::new()) };
    let mut files = Vec::new();
    let root = projects.first().filter(|root| root.table.contains_key("workspace"));
    for folder in root.map_or(start, |root| &root.folder).ancestors() {
        files.extend(match File::read(&folder.join("uv.toml"))? {
            None => File::of_project(folder)?,
            own => own,
        });
        if !files.is_empty() {
            break;
        }
    }
    let in_folder = |folder: PathBuf| folder.join("uv/uv.toml");
    let system = machine.system_folders().into_iter().chain([machine.root.join("etc")]);
    let system = system.map(in_folder).find(|file| file.is_file());
    let system = system.filter(|_| !machine.variable("UV_NO_SYSTEM_CONFIG").is_some_and(is_true));
    for path in machine.user_folder().map(in_folder).into_iter().chain(system) {
        files.extend(File::read(&path)?);
    }
    Ok(files)
}

fn wanted(table: &Table, folder: &Path, machine: &Machine) -> Table {
    let kept = table.iter().filter_map(|(key, value)| match value {
        Value::Table(pip) if key == "pip" => {
            Some((key.clone(), wanted(pip, folder, machine).into()))
        }
        _ if WANTED.contains(&key.as_str()) => {
            Some((key.clone(), anchored(key, value, folder, machine)))
        }
        _ => None,
    });
    kept.collect()
}

/// A relative path is from the folder of the file that it was written in.
fn anchored(key: &str, value: &Value, folder: &Path, machine: &Machine) -> Value {
    let inner = |key: &str, value| anchored(key, value, folder, machine);
    match value {
        _ if !PLACES.contains(&key) => value.clone(),
        Value::String(place) if !place.starts_with("${") => machine.anchored(place, folder).into(),
        Value::Array(items) => Value::Array(items.iter().map(|it| inner(key, it)).collect()),
        Value::Table(index) => {
            Value::Table(index.iter().map(|(key, it)| (key.clone(), inner(key, it))).collect())
        }
        _ => value.clone(),
    }
}

/// Lists are joined, and otherwise what is there already wins.
fn merge(table: &mut Table, weaker: Table) {
    // One file may not have two indexes of one name, or two defaults.
    let replaces = |old: &Value, new: &Value| {
        (is_set(old, "default") && is_set(new, "default"))
            || (old.get("name").is_some() && old.get("name") == new.get("name"))
    };
    for (key, value) in weaker {
        match (table.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(weaker)) => merge(inner, weaker),
            (Some(Value::Array(items)), Value::Array(mut more)) => {
                more.retain(|new| !items.iter().any(|old| replaces(old, new)));
                items.extend(more);
            }
            (Some(_), _) => {}
            (None, value) => drop(table.insert(key, value)),
        }
    }
}

fn is_set(table: &Value, key: &str) -> bool {
    table.get(key).and_then(Value::as_bool) == Some(true)
}

/// The items of a list, or a lone value.
fn items(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.into_iter().flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice))
}

/// The variables, which win, and the merged files.
struct Sources<'a> {
    machine: &'a Machine,
    table: &'a Table,
}

impl Sources<'_> {
    /// That of the `pip` table first.
    fn values(&self, key: &str) -> impl Iterator<Item = &Value> {
        let for_pip = self.table.get("pip").and_then(|pip| pip.get(key));
        items(for_pip).chain(items(self.table.get(key)))
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.values(key).filter_map(Value::as_str)
    }

    fn words(&self, variable: &str) -> impl Iterator<Item = &str> {
        self.machine.variable(variable).into_iter().flat_map(str::split_whitespace)
    }

    fn text(&self, key: &str) -> Option<String> {
        let written =
            |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let variable = self.machine.variable(&variable_for(key));
        variable.map(str::to_owned).or_else(|| self.values(key).next().map(written))
    }

    /// The default index, and the others in uv's order.
    fn indexes(&self) -> anyhow::Result<(Option<Index>, Vec<Index>)> {
        let (mut defaults, mut others) = (Vec::new(), Vec::new());
        for (variable, is_default) in [
            ("UV_DEFAULT_INDEX", true),
            ("UV_INDEX", false),
            ("UV_EXTRA_INDEX_URL", false),
            ("UV_INDEX_URL", true),
        ] {
            for word in self.words(variable) {
                let named = word.split_once('=').filter(|(name, _)| !name.contains([':', '/']));
                let (name, url) = named.map_or((None, word), |(name, url)| (Some(name), url));
                let index = match self.defined(url) {
                    Some(definition) => self.in_table(definition)?,
                    None => self.named(name, self.machine.index(url, variable)?),
                };
                if is_default { &mut defaults } else { &mut others }.push(index);
            }
        }
        for definition in self.values("index").filter(|it| !is_set(it, "explicit")) {
            let list = if is_set(definition, "default") { &mut defaults } else { &mut others };
            list.push(self.in_table(definition)?);
        }
        for (key, list) in [("extra-index-url", &mut others), ("index-url", &mut defaults)] {
            for url in self.list(key) {
                list.push(self.machine.index(url, &format!("uv's `{key}`"))?);
            }
        }
        Ok((defaults.into_iter().next(), others))
    }

    fn defined(&self, name: &str) -> Option<&Value> {
        self.values("index").find(|index| has_name(index, name))
    }

    fn in_table(&self, definition: &Value) -> anyhow::Result<Index> {
        let text = |key| definition.get(key).and_then(Value::as_str);
        let url = text("url").context("one of uv's indexes has no `url`")?;
        let index = self.machine.index(url, "the `url` of one of uv's indexes")?;
        Ok(Index { is_flat: text("format") == Some("flat"), ..self.named(text("name"), index) })
    }

    fn named(&self, name: Option<&str>, index: Index) -> Index {
        let Some(name) = name else { return index };
        let stem = name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let [user, password] = ["USERNAME", "PASSWORD"].map(|part| {
            self.machine.variable(&format!("UV_INDEX_{stem}_{part}")).unwrap_or("").to_owned()
        });
        let login = Some(Login { user, password }).filter(|login| *login != Login::default());
        Index { name: Some(name.to_owned()), login: login.or(index.login), ..index }
    }

    fn pins(&self, projects: &[File]) -> anyhow::Result<Vec<Pin>> {
        let mut pins: Vec<Pin> = Vec::new();
        for file in projects {
            let sources = file.table.get("sources").and_then(Value::as_table).into_iter().flatten();
            for (project, source) in
                sources.flat_map(|(name, it)| items(Some(it)).map(move |it| (name, it)))
            {
                let Some(name) = source.get("index").and_then(Value::as_str) else { continue };
                let in_file = |file: &File| {
                    let found = items(file.table.get("index")).find(|it| has_name(it, name))?;
                    Some(anchored("index", found, &file.folder, self.machine))
                };
                let definition = in_file(file).or_else(|| in_file(projects.first()?));
                let definition =
                    definition.or_else(|| self.defined(name).cloned()).with_context(|| {
                        format!(
                            "`[tool.uv.sources]` takes `{project}` from `{name}`, which is no index"
                        )
                    })?;
                let project = normalize(project);
                let marker = source.get("marker").and_then(Value::as_str).map(str::to_owned);
                if pins.iter().all(|pin| (&pin.project, &pin.marker) != (&project, &marker)) {
                    let index = self.in_table(&definition)?;
                    let definition = Definition(definition.try_into()?);
                    pins.push(Pin { project, index, marker, definition });
                }
            }
        }
        Ok(pins)
    }
}

fn has_name(index: &Value, name: &str) -> bool {
    index.get("name").and_then(Value::as_str) == Some(name)
}
