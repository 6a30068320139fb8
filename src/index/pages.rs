//! Fetches a project's page, or takes it from the cache for as long as its server allows.

use std::io::Read;
use std::time::{Duration, SystemTime};

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Index;
use super::error::{IndexError, Result};
use super::http::{Failure, Response};
use super::page::{self, Link};
use super::project::identify;
use crate::archive::limits::{MIB, show_size};
use crate::installer_settings::Index as Address;

const SECTION: &str = "pages";
const PAGE_SIZE: u64 = 128 * MIB;
/// However long a server would have its page kept, a new release shows after this.
const LONGEST_FRESHNESS: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// A page may come from the cache while the server's `Cache-Control` allows it.
    Recent,
    /// The server is asked.
    Current,
}

/// The first line of an entry, which the page follows.
#[derive(Serialize, Deserialize)]
struct Stamp {
    url: String,
    etag: Option<String>,
    fresh_until: SystemTime,
}

pub struct Page {
    /// Where it is, after redirects.
    pub url: Url,
    pub links: Vec<Link>,
    pub freshness: Freshness,
}

impl Page {
    fn current(url: Url, links: Vec<Link>) -> Self {
        Self { url, links, freshness: Freshness::Current }
    }

    pub fn lists(&self, project: &str) -> bool {
        self.links.iter().any(|link| identify(project, &link.filename).is_some())
    }
}

impl Index {
    /// `None` if this index has no such project.
    pub(super) fn page(
        &self,
        index: &Address,
        project: &str,
        freshness: Freshness,
    ) -> Result<Option<Page>> {
        let mut url = index.url.clone();
        if let (Ok(mut path), false) = (url.path_segments_mut(), index.is_flat) {
            path.pop_if_empty().extend([project, ""]);
        }
        if url.scheme() == "file" {
            return local_page(&url, project, index.is_flat);
        }
        // What one login was shown says nothing of what another may see.
        let login = self.http.settings.login_for(&url).unwrap_or_default();
        let key = format!("{url} {} {}", login.user, login.password);
        let entry = self.cache.get(SECTION, &key);
        let kept = entry.as_deref().and_then(|entry| {
            let (stamp, body) = entry.split_at(memchr::memchr(b'\n', entry)? + 1);
            Some((serde_json::from_slice::<Stamp>(stamp).ok()?, body))
        });
        if let Some((stamp, body)) = &kept
            && freshness == Freshness::Recent
            && stamp
                .fresh_until
                .duration_since(SystemTime::now())
                .is_ok_and(|left| left <= LONGEST_FRESHNESS)
            && let (Ok(url), Ok(links)) = (stamp.url.parse(), page::parse(body))
        {
            return Ok(Some(Page { url, links, freshness }));
        }

        let etag = kept.as_ref().and_then(|(stamp, _)| stamp.etag.as_deref());
        let mut headers = vec![("accept", page::ACCEPTED_TYPES), ("accept-encoding", "gzip")];
        headers.extend(etag.map(|etag| ("if-none-match", etag)));
        headers.extend((freshness == Freshness::Current).then_some(("cache-control", "max-age=0")));
        self.http.get(&format!("the files of `{project}`"), &url, &headers, |response| {
            let found_at = response.url.clone();
            let lifetime = lifetime(response.header("cache-control").unwrap_or_default());
            let new_etag = response.header("etag").map(str::to_owned);
            let (body, etag) = match (response.status(), &kept) {
                (404 | 410, _) => return Ok(None),
                (304, Some((stamp, body))) => (body.to_vec(), stamp.etag.clone()),
                (200, _) => (read_body(response)?, new_etag),
                _ => return Err(response.refusal()),
            };
            let links = page::parse(&body).map_err(Failure::Lasting)?;
            if etag.is_some() || !lifetime.is_zero() {
                let stamp = Stamp {
                    url: found_at.to_string(),
                    etag,
                    fresh_until: SystemTime::now() + lifetime,
                };
                let stamp = serde_json::to_vec(&stamp).unwrap_or_default();
                self.cache.put(SECTION, &key, &[&stamp, &b"\n"[..], &body].concat())?;
            }
            Ok(Some(Page::current(found_at, links)))
        })
    }
}

fn read_body(response: Response) -> std::result::Result<Vec<u8>, Failure> {
    let is_packed =
        response.header("content-encoding").is_some_and(|it| it.eq_ignore_ascii_case("gzip"));
    let body = response.into_body();
    let reader: Box<dyn Read> =
        if is_packed { Box::new(MultiGzDecoder::new(body)) } else { Box::new(body) };
    let mut bytes = Vec::new();
    if reader.take(PAGE_SIZE + 1).read_to_end(&mut bytes)? as u64 > PAGE_SIZE {
        return Err(Failure::Lasting(format!(
            "the page is past the limit of {}",
            show_size(PAGE_SIZE)
        )));
    }
    Ok(bytes)
}

fn lifetime(cache_control: &str) -> Duration {
    let mut directives = cache_control.split(',').map(str::trim);
    if directives.clone().any(|directive| matches!(directive, "no-cache" | "no-store")) {
        return Duration::ZERO;
    }
    let seconds = directives.find_map(|directive| directive.strip_prefix("max-age=")?.parse().ok());
    Duration::from_secs(seconds.unwrap_or(0)).min(LONGEST_FRESHNESS)
}

/// An HTML file, or a folder with an `index.html` or just the files.
fn local_page(url: &Url, project: &str, is_flat: bool) -> Result<Option<Page>> {
    let failed = |reason: &dyn std::fmt::Display| {
        IndexError::Failed(format!("cannot read `{project}` in the index's folder: {reason}"))
    };
    let no_path = |()| failed(&"its address is no path");
    let path = url.to_file_path().map_err(no_path)?;
    if !path.exists() {
        let is_only_absent = is_flat || path.parent().is_some_and(|index| index.is_dir());
        return if is_only_absent { Ok(None) } else { Err(failed(&"that folder does not exist")) };
    }
    let listing = if path.is_dir() { path.join("index.html") } else { path.clone() };
    let links = match std::fs::read(&listing) {
        Ok(bytes) => page::parse(&bytes).map_err(|reason| failed(&reason))?,
        Err(_) => {
            let entries = std::fs::read_dir(path).map_err(|error| failed(&error))?.flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            names.map(Link::beside_page).collect()
        }
    };
    Ok(Some(Page::current(Url::from_file_path(listing).map_err(no_path)?, links)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_kept_as_long_as_its_server_says_and_ten_minutes_at_most() {
        for (header, seconds) in [
            ("", 0),
            ("public, max-age=60", 60),
            ("max-age=86400", 600),
            ("max-age=60, no-cache", 0),
        ] {
            assert_eq!(lifetime(header).as_secs(), seconds, "{header}");
        }
    }
}
