//! One GET, with its redirects, retries, proxy, certificates and login.

use std::io;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base64::Engine;
use ureq::http::StatusCode;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};
use url::Url;

use super::error::{IndexError, Result};
use crate::installer_settings::{Index as Address, InstallerSettings, Login, Proxies};

const TIMEOUT_SECONDS: u32 = 20;
const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A server that asks for a longer pause is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const REDIRECTS: usize = 10;
/// It ends a response that trickles in, which no limit on silence does.
const LONGEST_REQUEST: Duration = Duration::from_secs(30 * 60);
pub const CONNECTIONS: usize = 16;

pub struct Http {
    pub settings: InstallerSettings,
    /// How long a server may stay silent.
    timeout: Duration,
    /// Reading the certificates takes time that a run from the cache need not spend.
    agent: OnceLock<Agent>,
}

pub struct Response {
    /// Where the redirects ended, without a login.
    pub url: Url,
    inner: ureq::http::Response<ureq::Body>,
}

/// Why one attempt failed.
pub enum Failure {
    /// Another attempt may succeed, after the pause that the server asks for, if any.
    Passing(String, Option<Duration>),
    Lasting(String),
    /// It is not the server's doing, and has its whole message.
    Other(IndexError),
}

impl Http {
    pub fn new(settings: InstallerSettings) -> Result<Self> {
        let seconds = match std::env::var("WHEELGATE_HTTP_TIMEOUT") {
            Ok(text) if !text.is_empty() => text
                .parse::<NonZeroU32>()
                .map_err(|_| {
                    IndexError::Failed(
                        "WHEELGATE_HTTP_TIMEOUT is not a whole number of seconds".into(),
                    )
                })?
                .get(),
            _ => TIMEOUT_SECONDS,
        };
        Ok(Self { settings, timeout: Duration::from_secs(seconds.into()), agent: OnceLock::new() })
    }

    /// Fetches `what` and has `read` take the response, again if either fails in passing.
    pub fn get<T>(
        &self,
        what: &str,
        url: &Url,
        headers: &[(&str, &str)],
        read: impl Fn(Response) -> std::result::Result<T, Failure>,
    ) -> Result<T> {
        let mut attempt = 1;
        loop {
            let reason = match self.follow(url, headers).and_then(&read) {
                Ok(value) => return Ok(value),
                Err(Failure::Other(error)) => return Err(error),
                Err(Failure::Passing(_, asked))
                    if attempt < ATTEMPTS && asked <= Some(LONGEST_PAUSE) =>
                {
                    std::thread::sleep(asked.unwrap_or(FIRST_PAUSE * attempt * attempt));
                    attempt += 1;
                    continue;
                }
                Err(Failure::Passing(reason, _)) if attempt > 1 => {
                    format!("{reason} (tried {attempt} times)")
                }
                Err(Failure::Passing(reason, _) | Failure::Lasting(reason)) => reason,
            };
            return Err(IndexError::Failed(format!(
                "cannot get {what} from {}: {reason}",
                server(url)
            )));
        }
    }

    /// Redirects are followed here, so that each server gets its own login and proxy.
    fn follow(
        &self,
        start: &Url,
        headers: &[(&str, &str)],
    ) -> std::result::Result<Response, Failure> {
        let mut url = start.clone();
        for _ in 0..=REDIRECTS {
            if !matches!(url.scheme(), "http" | "https") {
                return Err(Failure::Lasting("the address is neither HTTP nor HTTPS".into()));
            }
            let response = self.send(&url, headers)?;
            let is_redirect = matches!(response.status(), 301..=303 | 307 | 308);
            let Some(location) = response.header("location").filter(|_| is_redirect) else {
                return Ok(response);
            };
            let next = url.join(location);
            let next =
                next.map_err(|_| Failure::Lasting("it redirects to an invalid address".into()))?;
            if url.scheme() == "https" && next.scheme() != "https" {
                return Err(Failure::Lasting(
                    "it redirects from HTTPS to an unencrypted address".into(),
                ));
            }
            url = next;
        }
        Err(Failure::Lasting(format!("it redirects more than {REDIRECTS} times")))
    }

    fn send(&self, url: &Url, headers: &[(&str, &str)]) -> std::result::Result<Response, Failure> {
        let has_login = !url.username().is_empty() || url.password().is_some();
        let split = has_login.then(|| Address::parse(url.as_str(), Path::new(""))).flatten();
        let (mut bare, login) = split.map_or_else(|| (url.clone(), None), |it| (it.url, it.login));
        bare.set_fragment(None);
        let agent = self.agent.get_or_init(|| self.new_agent());
        let proxy = proxy_for(&bare, &self.settings.proxies)?;
        let mut request = agent.get(bare.as_str()).config().proxy(proxy).build();
        let login =
            login.or_else(|| self.settings.login_for(&bare)).map(|Login { user, password }| {
                format!(
                    "Basic {}",
                    base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}"))
                )
            });
        for (name, value) in
            headers.iter().copied().chain(login.as_deref().map(|it| ("authorization", it)))
        {
            request = request.header(name, value);
        }
        Ok(Response { inner: request.call()?, url: bare })
    }

    #[expect(deprecated, reason = "the other provider, aws-lc, takes minutes to compile")]
    fn new_agent(&self) -> Agent {
        let mut found = rustls_native_certs::load_native_certs().certs;
        let bundle = self.settings.ca_bundle.as_deref();
        let (file, folder) = (bundle.filter(|it| !it.is_dir()), bundle.filter(|it| it.is_dir()));
        found.extend(rustls_native_certs::load_certs_from_paths(file, folder).certs);
        let roots = found.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::Specific(Arc::new(roots)))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("wheelgate/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(2 * CONNECTIONS)
            .max_idle_connections_per_host(CONNECTIONS)
            .timeout_resolve(Some(self.timeout))
            .timeout_connect(Some(self.timeout))
            .timeout_per_read(Some(self.timeout))
            .timeout_per_write(Some(self.timeout))
            .timeout_global(Some(LONGEST_REQUEST))
            .build()
            .new_agent()
    }
}

/// The crate's own reading of the variables takes one proxy for both schemes.
fn proxy_for(url: &Url, proxies: &Proxies) -> std::result::Result<Option<Proxy>, Failure> {
    let covers = |entry: &String| {
        let domain = entry.trim_start_matches(['*', '.']);
        let is_within = |name: &str| {
            let name = name.trim_matches(['[', ']']);
            name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        entry == "*" || is_within(url.host_str().unwrap_or_default()) || is_within(&server(url))
    };
    let stated = if url.scheme() == "https" { &proxies.https } else { &proxies.http };
    let proxy = stated.as_deref().filter(|_| !proxies.except.iter().any(covers)).map(Proxy::new);
    proxy.transpose().map_err(|_| Failure::Lasting("the proxy's address is invalid".into()))
}

/// All of an address that is safe to show.
pub fn server(url: &Url) -> String {
    let host = url.host_str().unwrap_or("the local folder");
    url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}

impl Response {
    pub fn status(&self) -> u16 {
        self.inner.status().as_u16()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.inner.headers().get(name)?.to_str().ok()
    }

    pub fn length(&self) -> Option<u64> {
        self.inner.body().content_length()
    }

    pub fn into_body(self) -> impl io::Read {
        self.inner.into_body().into_reader()
    }

    /// What to make of a status that the caller has no use for.
    pub fn refusal(&self) -> Failure {
        let status = self.inner.status();
        let reason = format!(
            "it answered {} {}",
            status.as_u16(),
            status.canonical_reason().unwrap_or_default()
        );
        let reason = reason.trim_end().to_owned();
        match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Failure::Lasting(format!(
                "{reason}; check the login in the index's address or in netrc"
            )),
            _ if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                let seconds = self.header("retry-after").and_then(|text| text.parse().ok());
                Failure::Passing(reason, seconds.map(Duration::from_secs))
            }
            _ => Failure::Lasting(reason),
        }
    }
}

impl Failure {
    pub fn passing(reason: impl Into<String>) -> Self {
        Self::Passing(reason.into(), None)
    }

    pub fn cut_short() -> Self {
        Self::passing("the response ended early")
    }
}

impl From<IndexError> for Failure {
    fn from(error: IndexError) -> Self {
        Self::Other(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        ureq::Error::from(error).into()
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error;
        match error {
            Error::Timeout(_) => Self::passing(
                "it stopped answering; WHEELGATE_HTTP_TIMEOUT sets the seconds to wait",
            ),
            Error::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => Self::cut_short(),
            Error::Io(error) if error.get_ref().is_some_and(|it| it.is::<rustls::Error>()) => {
                Self::Lasting(format!("{error}; SSL_CERT_FILE names the certificates to trust"))
            }
            Error::Io(error) => Self::passing(error.to_string()),
            // Their messages quote the address.
            Error::BadUri(_) | Error::Http(_) => Self::Lasting("the address is invalid".into()),
            other => Self::passing(other.to_string()),
        }
    }
}
