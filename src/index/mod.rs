//! A client of the simple repository API. No other module opens a socket.

mod cache;
mod download;
mod error;
mod http;
mod location;
mod page;
mod pages;
mod project;
mod remote;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use self::cache::Cache;
pub use self::cache::hex;
pub use self::error::IndexError;
use self::error::Result;
pub use self::http::CONNECTIONS;
use self::http::Http;
use self::location::Location;
use self::pages::Freshness;
pub use self::project::{File, Project, Release};
pub use self::remote::{Opened, RemoteFile};

pub struct Index {
    location: Location,
    http: Http,
    cache: Cache,
    traffic: Traffic,
}

/// The bytes of files received so far, for a progress bar.
#[derive(Default)]
struct Traffic(AtomicU64);

impl Traffic {
    fn add(&self, bytes: usize) {
        self.0.fetch_add(bytes as u64, Ordering::Relaxed);
    }
}

impl Index {
    /// The index at this address, or else those that the user's installer would ask.
    pub fn new(index_url: Option<&str>) -> Result<Arc<Self>> {
        let cache = Cache::of_user()?;
        let (location, settings) = Location::find(index_url, &cache)?;
        Ok(Arc::new(Self {
            location,
            http: Http::new(settings)?,
            cache,
            traffic: Traffic::default(),
        }))
    }

    /// What is published of a normalized project at this moment. An unknown one has no releases.
    pub fn project(&self, name: &str) -> Result<Project> {
        self.read(name, Freshness::Current).map(|(project, _)| project)
    }

    /// The same, but pages from the last few minutes will do if they have what is wanted.
    pub fn recent_project(
        &self,
        name: &str,
        suffices: impl Fn(&Project) -> bool,
    ) -> Result<Project> {
        match self.read(name, Freshness::Recent)? {
            (project, Freshness::Recent) if !suffices(&project) => self.project(name),
            (project, _) => Ok(project),
        }
    }

    /// The servers that are asked for a project, as they may be shown.
    pub fn servers(&self, project: &str) -> String {
        let indexes = self.location.indexes(&self.http.settings, project);
        let mut servers: Vec<String> =
            indexes.iter().map(|index| http::server(&index.url)).collect();
        servers.dedup();
        servers.join(" or ")
    }

    pub fn bytes_received(&self) -> u64 {
        self.traffic.0.load(Ordering::Relaxed)
    }

    fn read(&self, name: &str, wanted: Freshness) -> Result<(Project, Freshness)> {
        let mut pages = Vec::new();
        for index in self.location.indexes(&self.http.settings, name) {
            pages.extend(self.page(index, name, wanted)?);
            if self.location.stops_at_first && pages.iter().any(|page| page.lists(name)) {
                break;
            }
        }
        for list in self.location.find_links() {
            pages.extend(self.page(list, name, wanted)?);
        }
        let is_kept = pages.iter().any(|page| page.freshness == Freshness::Recent);
        let project =
            Project::new(name, pages.into_iter().map(|page| (page.url, page.links)).collect());
        Ok((project, if is_kept { Freshness::Recent } else { Freshness::Current }))
    }
}
