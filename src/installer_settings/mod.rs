//! What the user has told uv or pip about reaching an index, from their variables and files.
//!
//! Only the settings on the lists in `uv.rs` and `pip.rs` are read. The rest, such as `target` or
//! `no-deps`, would change what an install does. Each credential that is read is masked from then on.

mod netrc;
mod pip;
#[cfg(test)]
mod tests;
mod uv;

use std::collections::BTreeMap;
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::credentials;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstallerKind {
    Uv,
    Pip,
}

#[derive(Debug, Default)]
pub struct InstallerSettings {
    /// `None` leaves it to the installer's own default.
    pub default_index: Option<Index>,
    /// uv asks these first, in order. pip asks them and the default alike.
    pub extra_indexes: Vec<Index>,
    /// From `[tool.uv.sources]`.
    pub pins: Vec<Pin>,
    /// URLs and absolute paths.
    pub find_links: Vec<String>,
    /// `no-index` or `offline`: the installer asks no index.
    pub no_index: bool,
    /// The certificates to trust, as a PEM file or a folder of them.
    pub ca_bundle: Option<PathBuf>,
    /// A PEM file with a certificate and its key.
    pub client_certificate: Option<PathBuf>,
    /// Hosts whose certificates are not checked, each perhaps with a scheme or a port.
    pub insecure_hosts: Vec<String>,
    pub proxies: Proxies,
    /// The installer may ask `keyring` for credentials.
    pub uses_keyring: bool,
    pub cache_dir: Option<PathBuf>,
    /// A date, a time or a duration, as the user wrote it.
    pub exclude_newer: Option<String>,
    /// The same settings, for an installer that is started with no others.
    pub handover: Handover,
    netrc: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    pub name: Option<String>,
    /// With no user or password. A folder is a `file:` URL.
    pub url: Url,
    /// From the URL as it was written, or from `UV_INDEX_{NAME}_USERNAME` and `_PASSWORD`.
    pub login: Option<Login>,
    /// A list of files, as `find-links` takes, and not the simple API.
    pub is_flat: bool,
}

/// A project that is taken from one index and no other.
#[derive(Debug)]
pub struct Pin {
    /// Normalized.
    pub project: String,
    pub index: Index,
    /// The environment marker under which that holds.
    pub marker: Option<String>,
    /// The index's table as uv takes it.
    pub definition: Definition,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Login {
    pub user: String,
    pub password: String,
}

#[derive(Default)]
pub struct Proxies {
    pub http: Option<String>,
    pub https: Option<String>,
    /// The hosts that are reached directly.
    pub except: Vec<String>,
}

#[derive(Default)]
pub struct Handover {
    /// All of the installer's own variables that it is to see.
    pub variables: BTreeMap<String, String>,
    /// The content of a `uv.toml`.
    pub uv_toml: toml::Table,
}

pub struct Definition(pub toml::Table);

/// These hold credentials, so a panic's message shows only their names.
macro_rules! opaque_debug {
    ($($name:ident),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
opaque_debug!(Login, Proxies, Handover, Definition);

impl InstallerSettings {
    /// What the installer would find if it were started in the working directory. An error names
    /// the file or the setting, and never quotes it.
    pub fn read(installer: InstallerKind) -> anyhow::Result<Self> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let machine = Machine {
            variables: std::env::vars_os().filter_map(text).collect(),
            folder: std::env::current_dir().context("cannot find the working directory")?,
            home: std::env::home_dir(),
            root: "/".into(),
        };
        machine.settings(installer)
    }

    /// For an installer that is to ask no index: only where it keeps its cache.
    pub fn offline() -> Self {
        let names = ["UV_CACHE_DIR", "UV_NO_CACHE", "PIP_CACHE_DIR", "PIP_NO_CACHE_DIR"];
        let set = names.iter().filter_map(|&name| Some((name.into(), std::env::var(name).ok()?)));
        let variables = set.chain([pip::no_files()]).collect();
        Self {
            no_index: true,
            handover: Handover { variables, ..Handover::default() },
            ..Self::default()
        }
    }

    /// Puts the index of `--index-url` in place of all that the settings name.
    pub fn use_only(&mut self, place: &str) -> anyhow::Result<()> {
        const PLACES: [&str; 8] = [
            "default-index",
            "extra-index-url",
            "find-links",
            "index",
            "index-url",
            "no-index",
            "offline",
            "proxy-index",
        ];
        let is_usable = |index: &Index| match index.url.scheme() {
            "file" => index.url.to_file_path().is_ok_and(|path| path.is_dir()),
            scheme => matches!(scheme, "http" | "https"),
        };
        let index = Index::parse(place, &std::env::current_dir()?).filter(is_usable);
        let mut index =
            index.context("--index-url is neither an HTTP or HTTPS address nor a folder")?;
        index.login = index.login.or_else(|| self.login_for(&index.url));

        let Handover { variables, uv_toml } = &mut self.handover;
        uv_toml.retain(|key, _| !PLACES.contains(&key));
        if let Some(toml::Value::Table(for_pip)) = uv_toml.get_mut("pip") {
            for_pip.retain(|key, _| !PLACES.contains(&key));
        }
        let setting = |name: &str| Some(name.split_once('_')?.1.to_lowercase().replace('_', "-"));
        variables.retain(|name, _| setting(name).is_none_or(|it| !PLACES.contains(&it.as_str())));
        let address = if is_url(place) { place } else { index.url.as_str() };
        variables.extend(
            ["UV_DEFAULT_INDEX", "PIP_INDEX_URL"].map(|name| (name.into(), address.into())),
        );
        (self.extra_indexes, self.pins, self.find_links, self.no_index) = Default::default();
        self.default_index = Some(index);
        Ok(())
    }

    /// The indexes that the installer asks for this normalized project, in order. The last is
    /// `None` where that is the installer's own default.
    pub fn indexes_for(&self, project: &str) -> Vec<Option<&Index>> {
        match self.pins.iter().find(|pin| pin.project == project) {
            Some(pin) => vec![Some(&pin.index)],
            None => {
                self.extra_indexes.iter().map(Some).chain([self.default_index.as_ref()]).collect()
            }
        }
    }

    /// The login of an index on the same scheme, host and port, else that of `.netrc`.
    pub fn login_for(&self, url: &Url) -> Option<Login> {
        let pinned = self.pins.iter().map(|pin| &pin.index);
        let indexes = self.extra_indexes.iter().chain(&self.default_index).chain(pinned);
        let on_server = indexes.filter(|index| index.url.origin() == url.origin());
        let is_index = on_server.clone().next().is_some();
        let near = on_server.filter(|index| index.login.is_some());
        match near.min_by_key(|index| !url.path().starts_with(index.url.path())) {
            Some(index) => index.login.clone(),
            None => netrc::login(
                &std::fs::read_to_string(self.netrc.as_ref()?).ok()?,
                url.host_str()?,
                is_index,
            ),
        }
    }
}

impl Index {
    /// `text` is a URL, or a path from `folder`. `None` if it is a malformed URL.
    pub fn parse(text: &str, folder: &Path) -> Option<Self> {
        credentials::remember_url(text);
        let mut url = match is_url(text) {
            true => Url::parse(text).ok()?,
            false => Url::from_file_path(folder.join(text)).ok()?,
        };
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = Login {
            user: decoded(url.username()),
            password: decoded(url.password().unwrap_or("")),
        };
        let login = Some(login).filter(|login| *login != Login::default());
        if login.is_some() {
            url.set_username("").and_then(|()| url.set_password(None)).ok()?;
        }
        Some(Self { name: None, url, login, is_flat: false })
    }
}

fn is_url(text: &str) -> bool {
    text.contains("://") || text.starts_with("file:")
}

/// Where settings are looked for.
struct Machine {
    variables: BTreeMap<String, String>,
    folder: PathBuf,
    home: Option<PathBuf>,
    /// The folder that holds `etc`.
    root: PathBuf,
}

impl Machine {
    fn settings(&self, installer: InstallerKind) -> anyhow::Result<InstallerSettings> {
        let mut settings = match installer {
            InstallerKind::Uv => uv::read(self)?,
            InstallerKind::Pip => pip::read(self)?,
        };
        let either_case = |name: &str| self.variable(&name.to_lowercase()).or(self.variable(name));
        let Proxies { http, https, except } = &mut settings.proxies;
        for (proxy, name) in [(http, "HTTP_PROXY"), (https, "HTTPS_PROXY")] {
            let inherited = either_case(name).or(either_case("ALL_PROXY"));
            *proxy = proxy.take().or(inherited.map(str::to_owned));
            proxy.iter().for_each(|url| credentials::remember_url(url));
        }
        if except.is_empty() {
            let hosts = either_case("NO_PROXY").into_iter().flat_map(|hosts| hosts.split(','));
            except.extend(hosts.map(|host| host.trim().to_owned()));
        }
        settings.find_links.iter().for_each(|link| credentials::remember_url(link));
        let mut in_home = [".netrc", "_netrc"].into_iter().filter_map(|name| self.in_home(name));
        settings.netrc = self.path("NETRC").or_else(|| in_home.find(|file| file.is_file()));
        Ok(settings)
    }

    /// An empty variable is not set.
    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn path(&self, variable: &str) -> Option<PathBuf> {
        self.variable(variable).map(|path| self.folder.join(path))
    }

    fn in_home(&self, path: &str) -> Option<PathBuf> {
        self.home.as_ref().map(|home| home.join(path))
    }

    /// Where programs keep one user's settings.
    fn user_folder(&self) -> Option<PathBuf> {
        match cfg!(windows) {
            true => self.path("APPDATA"),
            false => self.path("XDG_CONFIG_HOME").or_else(|| self.in_home(".config")),
        }
    }

    /// Where they keep those of all users.
    fn system_folders(&self) -> Vec<PathBuf> {
        match self.variable(if cfg!(windows) { "ProgramData" } else { "XDG_CONFIG_DIRS" }) {
            Some(folders) => std::env::split_paths(folders).collect(),
            None => vec![self.root.join("etc/xdg")],
        }
    }

    /// A URL as it is, and a path made absolute.
    fn anchored(&self, place: &str, folder: &Path) -> String {
        let in_home = place.strip_prefix("~/").and_then(|path| self.in_home(path));
        match is_url(place) {
            true => place.to_owned(),
            false => in_home.unwrap_or_else(|| folder.join(place)).display().to_string(),
        }
    }

    fn index(&self, place: &str, setting: &str) -> anyhow::Result<Index> {
        // With an `@` in it, a path that does not exist is a URL whose scheme was mistyped.
        let is_mistyped =
            !is_url(place) && place.contains('@') && !self.folder.join(place).exists();
        let index = Index::parse(place, &self.folder).filter(|_| !is_mistyped);
        index.with_context(|| format!("{setting} is not a valid URL"))
    }
}

/// `None` if there is no such file.
fn text_of(file: &Path) -> anyhow::Result<Option<String>> {
    match std::fs::read(file) {
        Ok(bytes) => {
            Ok(Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()))
        }
        Err(error) if error.kind() == ErrorKind::NotFound || !file.is_file() => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", file.display())),
    }
}

fn is_true(value: &str) -> bool {
    ["1", "true", "yes", "on", "y", "t"].iter().any(|word| value.eq_ignore_ascii_case(word))
}
