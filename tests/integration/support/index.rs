//! An index on a local port, which serves the artifacts of a folder and misbehaves on request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sha2::Digest;

use super::{Ran, Workspace};

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    headers: Vec<(String, String)>,
    /// The size of the body that it was answered with.
    pub sent: usize,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn is_for_file(&self) -> bool {
        self.path.contains("/files/")
    }
}

#[derive(Default)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// What `Content-Length` says, if not the truth.
    pub length: Option<usize>,
    /// The connection stays open and silent after the body.
    pub stalls: bool,
}

impl Response {
    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Changes each file's entry, if this is a page.
    pub fn edit_files(mut self, edit: impl Fn(&mut Value)) -> Self {
        if let Ok(mut page) = serde_json::from_slice::<Value>(&self.body) {
            page["files"].as_array_mut().unwrap().iter_mut().for_each(edit);
            self.body = page.to_string().into_bytes();
        }
        self
    }
}

pub struct LocalIndex {
    /// Its host and port.
    pub server: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl LocalIndex {
    /// Serves the workspace's `index` folder.
    pub fn new(workspace: &Workspace) -> Self {
        Self::altered(workspace, |_, response| response)
    }

    /// `alter` is given each request, and the answer that a sound index would give.
    pub fn altered(
        workspace: &Workspace,
        alter: impl Fn(&Request, Response) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let index =
            Self { server: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let shared = Arc::new((workspace.path("index"), alter, index.requests.clone()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || {
                    let (folder, alter, requests) = &*shared;
                    let request = read_request(&stream);
                    let response = alter(&request, answer(folder, &request));
                    requests.lock().unwrap().push(Request { sent: response.body.len(), ..request });
                    // The client may hang up on what it does not want.
                    let _ = write_response(&stream, &response);
                });
            }
        });
        index
    }

    pub fn url(&self) -> String {
        format!("http://{}/simple", self.server)
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// Runs the binary with this as its `--index-url`.
    pub fn run(&self, workspace: &Workspace, arguments: &str) -> Ran {
        Ran::of(isolated(workspace, arguments).args(["--index-url", &self.url()]))
    }
}

/// The binary with no installer, none of this machine's settings, and a cache of its own.
pub fn isolated(workspace: &Workspace, arguments: &str) -> Command {
    let mut command = workspace.command();
    command.env_clear().args(arguments.split_whitespace());
    command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    command.envs([
        ("PIP_CONFIG_FILE", if cfg!(windows) { "nul" } else { "/dev/null" }),
        ("UV_NO_SYSTEM_CONFIG", "1"),
    ]);
    command.envs(["HOME", "PATH"].map(|name| (name, workspace.path("home"))));
    command.env("WHEELGATE_CACHE_DIR", workspace.path("cache"));
    command
}

fn read_request(stream: &TcpStream) -> Request {
    let mut lines =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let path = lines.next().unwrap_or_default().split(' ').nth(1).unwrap_or_default().to_owned();
    let header =
        |line: String| line.split_once(": ").map(|(name, it)| (name.to_lowercase(), it.to_owned()));
    Request { path, headers: lines.filter_map(header).collect(), sent: 0 }
}

fn write_response(mut stream: &TcpStream, response: &Response) -> std::io::Result<()> {
    let length = response.length.unwrap_or(response.body.len());
    let headers: String =
        response.headers.iter().map(|(name, it)| format!("{name}: {it}\r\n")).collect();
    let head = format!(
        "HTTP/1.1 {} X\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n",
        response.status
    );
    stream.write_all(&[head.as_bytes(), &response.body].concat())?;
    if response.stalls {
        stream.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}

fn answer(folder: &Path, request: &Request) -> Response {
    let name = request.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    if !request.is_for_file() {
        return page(folder, name);
    }
    let Ok(body) = std::fs::read(folder.join(name)) else { return Response::status(404) };
    let Some(span) = request.header("range").and_then(|range| range.strip_prefix("bytes=")) else {
        return Response { body, ..Response::status(200) };
    };
    let (first, last) = span.split_once('-').unwrap();
    let part = body[first.parse().unwrap()..=last.parse().unwrap()].to_vec();
    Response { body: part, ..Response::status(206) }
        .with("Content-Range", format!("bytes {span}/{}", body.len()))
}

fn page(folder: &Path, project: &str) -> Response {
    let entry = |path: PathBuf| {
        let name = path.file_name()?.to_str()?;
        (name.split('-').next()?.replace('_', "-") == project).then(|| {
            let bytes = std::fs::read(&path).unwrap();
            let digest: String = sha2::Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
            json!({"filename": name, "url": format!("../../files/{name}"), "hashes": {"sha256": digest}, "size": bytes.len()})
        })
    };
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files: Vec<Value> = paths.filter_map(entry).collect();
    if files.is_empty() {
        return Response::status(404);
    }
    Response { body: json!({"files": files}).to_string().into_bytes(), ..Response::status(200) }
}
