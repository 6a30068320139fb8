//! Which indexes are asked. No address is built in, so a private name goes only where the user's
//! installer would send it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::cache::Cache;
use super::error::{IndexError, Result};
use crate::installer_settings::{Index as Address, InstallerKind, InstallerSettings};

const ASK_FOR_ONE: &str = "name one with --index-url";

pub struct Location {
    /// The installer's own default, unless a setting replaces it.
    fallback: Option<Address>,
    find_links: Vec<Address>,
    /// uv stops at the first index that has a project, and pip takes the files of all.
    pub stops_at_first: bool,
}

impl Location {
    pub fn find(index_url: Option<&str>, cache: &Cache) -> Result<(Self, InstallerSettings)> {
        let uv = which::which("uv").ok();
        let (installer, mut settings) = settings(uv.is_some())?;
        if let Some(place) = index_url {
            settings.use_only(place).map_err(|error| IndexError::Failed(error.to_string()))?;
        }
        if settings.no_index {
            return Err(IndexError::Failed(format!(
                "the installer is set to use no index; {ASK_FOR_ONE}"
            )));
        }
        let flat = |place: &String| {
            Some(Address { is_flat: true, ..Address::parse(place, Path::new(""))? })
        };
        let location = Self {
            fallback: settings
                .default_index
                .is_none()
                .then(|| installers_default(uv, cache))
                .transpose()?,
            find_links: settings.find_links.iter().filter_map(flat).collect(),
            stops_at_first: installer == InstallerKind::Uv,
        };
        Ok((location, settings))
    }

    /// The indexes for a normalized project, in order.
    pub fn indexes<'a>(
        &'a self,
        settings: &'a InstallerSettings,
        project: &str,
    ) -> Vec<&'a Address> {
        let indexes = settings.indexes_for(project).into_iter();
        indexes.filter_map(|index| index.or(self.fallback.as_ref())).collect()
    }

    /// Lists of files that add to whatever the indexes have.
    pub fn find_links(&self) -> &[Address] {
        &self.find_links
    }
}

/// Those of the installer that has been told of an index. The other's fill the gaps, so that a
/// mirror which only one of them knows of is still not passed over for a public index.
fn settings(has_uv: bool) -> Result<(InstallerKind, InstallerSettings)> {
    let read = |kind| match InstallerSettings::read(kind) {
        Ok(settings) => Ok((kind, settings)),
        Err(error) => Err(IndexError::Failed(format!("{error:#}"))),
    };
    let (uv, pip) = (read(InstallerKind::Uv)?, read(InstallerKind::Pip)?);
    let is_told = |it: &InstallerSettings| {
        it.default_index.is_some() || !it.extra_indexes.is_empty() || it.no_index
    };
    let prefers_uv = if is_told(&uv.1) == is_told(&pip.1) { has_uv } else { is_told(&uv.1) };
    let ((kind, mut chosen), (_, other)) = if prefers_uv { (uv, pip) } else { (pip, uv) };
    chosen.default_index = chosen.default_index.or(other.default_index);
    chosen.ca_bundle = chosen.ca_bundle.or(other.ca_bundle);
    chosen.proxies.http = chosen.proxies.http.or(other.proxies.http);
    chosen.proxies.https = chosen.proxies.https.or(other.proxies.https);
    chosen.pins.extend(other.pins);
    Ok((kind, chosen))
}

/// Each installer states its default in its help.
fn installers_default(uv: Option<PathBuf>, cache: &Cache) -> Result<Address> {
    const SECTION: &str = "default-index";
    let uv = uv.map(|uv| (uv, &["pip", "install", "--help"][..], "--default-index <"));
    let pythons = ["python3", "python"].into_iter().filter_map(|name| which::which(name).ok());
    // With `-I`, a `pip.py` in the working directory is not run.
    let pip_arguments = &["-I", "-m", "pip", "--isolated", "install", "--help"][..];
    let pips = pythons.map(|python| (python, pip_arguments, "--index-url <"));
    for (program, arguments, option) in uv.into_iter().chain(pips) {
        let key = format!(
            "{} {:?}",
            program.display(),
            program.metadata().and_then(|it| it.modified()).ok()
        );
        let parse =
            |text: &str| Address::parse(text, Path::new("")).filter(|it| it.login.is_none());
        if let Some(remembered) =
            cache.get(SECTION, &key).and_then(|it| parse(str::from_utf8(&it).ok()?))
        {
            return Ok(remembered);
        }
        let mut command = Command::new(program);
        command.args(arguments).env("COLUMNS", "500").env("NO_COLOR", "1").stdin(Stdio::null());
        let help = command.output().map(|output| output.stdout).unwrap_or_default();
        if let Some(found) = default_in(&String::from_utf8_lossy(&help), option).and_then(parse) {
            cache.put(SECTION, &key, found.url.as_str().as_bytes())?;
            return Ok(found);
        }
    }
    Err(IndexError::Failed(format!(
        "no setting names an index, and there is no uv or pip to ask for its default; {ASK_FOR_ONE}"
    )))
}

/// The address in the description of one option.
fn default_in<'h>(help: &'h str, option: &str) -> Option<&'h str> {
    let (_, rest) = help.split_once(option)?;
    let words = rest.split_whitespace().take_while(|word| !word.starts_with('-'));
    words
        .map(|word| word.trim_matches(['<', '>', '(', ')', '.', ',']))
        .find(|word| word.starts_with("https://") || word.starts_with("http://"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_default_from_the_options_own_description() {
        let uv =
            "--default-index <INDEX>\n  An index (by default: <https://a.test/simple>) [env: X]";
        let pip = "-i, --index-url <url>  An index (default\n  https://a.test/simple). More";
        assert_eq!(default_in(uv, "--default-index <"), Some("https://a.test/simple"));
        assert_eq!(default_in(pip, "--index-url <"), Some("https://a.test/simple"));
        assert_eq!(
            default_in("--index-url <url> One\n--proxy <p> https://b.test", "--index-url <"),
            None
        );
    }
}
