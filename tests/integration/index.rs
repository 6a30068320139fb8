//! The client of the simple API, against an index on a local port.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::index::{LocalIndex, Request, Response, isolated};
use crate::support::{Ran, Workspace, builder};

/// Only its wheel says that `gears` provides `cog`.
const FILES: &str = "\
=== acme-1.0-py3-none-any.whl
Requires-Dist: gears>=1
--- acme/__init__.py
from cog import turn
=== index/gears-1.0-py3-none-any.whl
--- cog/__init__.py
def turn(): ...
def creak(): ...
=== index/gears-2.0-py3-none-any.whl
--- cog/__init__.py
def turn(): ...
=== index/gears-3.0rc1-py3-none-any.whl
--- cog/__init__.py
";

const CHECK: &str = "check --online --format json";
const PASSWORD: &str = "hunter2hunter2";
/// `ann:hunter2hunter2`.
const AUTHORIZATION: &str = "Basic YW5uOmh1bnRlcjJodW50ZXIy";

#[track_caller]
fn assert_clean(ran: &Ran) {
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{}", ran.stdout);
    assert_eq!(ran.findings(), [""; 0]);
}

#[track_caller]
fn assert_stops(ran: &Ran, reason: &str) {
    assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{}", ran.stderr);
    assert!(ran.stderr.contains(reason), "{}", ran.stderr);
}

/// `gears` 2.0 alone, with bytes that do not compress on both sides of its module.
fn with_large_wheel() -> Workspace {
    let workspace = Workspace::new(FILES.split("=== index/").next().unwrap());
    let mut files =
        builder::wheel("gears-2.0-py3-none-any", "--- cog/__init__.py\ndef turn(): ...\n");
    let mut state = 1_u64;
    let mut next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 56) as u8
    };
    for (at, name) in [(0, "cog/a.bin"), (2, "cog/z.bin")] {
        files.insert(at, (name.into(), (0..3 << 19).map(|_| next()).collect()));
    }
    workspace.write("index/gears-2.0-py3-none-any.whl", builder::zip(&files));
    workspace
}

#[test]
fn only_online_asks_the_index_and_learns_what_a_requirement_provides() {
    let workspace = Workspace::new(FILES);
    let index = LocalIndex::new(&workspace);
    let offline = index.run(&workspace, "check --format json");
    assert!(offline.findings().iter().any(|it| it.contains("undeclared-import cog")));
    assert!(index.take_requests().is_empty() && !workspace.path("cache").exists());
    assert_clean(&index.run(&workspace, CHECK));
}

#[test]
fn reads_html_that_is_compressed_and_behind_a_redirect() {
    let workspace = Workspace::new(FILES);
    let index = LocalIndex::altered(&workspace, |request, sound| match request.path.as_str() {
        "/simple/gears/" => Response::status(301).with("Location", "/moved/deeper/gears/"),
        "/moved/deeper/gears/" => {
            let html = b"<html><a href='../../files/gears-2.0-py3-none-any.whl'>x</a></html>";
            Response { body: builder::gzip(html), ..sound }.with("Content-Encoding", "gzip")
        }
        _ => sound,
    });
    assert_clean(&index.run(&workspace, CHECK));
    assert!(index.take_requests().iter().any(|it| it.path.starts_with("/moved/files/gears-2.0")));
}

#[test]
fn a_folder_serves_as_an_index() {
    let workspace = Workspace::new(&FILES.replace("=== index/", "=== index/gears/"));
    assert_clean(&Ran::of(isolated(&workspace, CHECK).args(["--index-url", "index"])));
    assert_stops(
        &Ran::of(isolated(&workspace, CHECK).args(["--index-url", "idnex"])),
        "nor a folder",
    );
}

#[test]
fn a_release_is_named_by_version_or_as_the_latest() {
    let workspace = Workspace::new(FILES);
    let index = LocalIndex::new(&workspace);
    let ran = index.run(&workspace, "diff Gears==1 gears@latest --fail-on removed-api");
    assert!(
        ran.code == 1 && ran.stdout.contains("creak") && !ran.stdout.contains("turn"),
        "{}",
        ran.stdout
    );
    assert_stops(&index.run(&workspace, "inspect gears==7"), "no version 7 on 127.0.0.1");
    assert_stops(&index.run(&workspace, "inspect cogs@latest"), "no release of `cogs`");

    index.take_requests();
    std::fs::rename(workspace.path("dist"), workspace.path("gears==1")).unwrap();
    assert_eq!(
        index.run(&workspace, "check gears==1 --format json").json()["artifacts"][0]["name"],
        "acme"
    );
    assert!(index.take_requests().is_empty());
}

#[test]
fn each_failure_of_the_index_stops_the_run() {
    type Fault = fn(Response) -> Response;
    let halved: Fault = |sound| Response {
        length: Some(sound.body.len()),
        body: sound.body[..sound.body.len() / 2].to_vec(),
        ..sound
    };
    let stalled: Fault =
        |sound| Response { length: Some(sound.body.len() + 1), stalls: true, ..sound };
    let faults: [(bool, Fault, &str); 13] = [
        (false, |_| Response::status(401), "401 Unauthorized; check the login"),
        (
            false,
            |_| Response::status(429).with("Retry-After", "0"),
            "429 Too Many Requests (tried 3 times)",
        ),
        (false, |_| Response::status(429).with("Retry-After", "3600"), "429 Too Many Requests\n"),
        (false, |_| Response::status(503), "503 Service Unavailable"),
        (false, |_| Response::status(302).with("Location", "."), "redirects more than"),
        (false, |_| Response::status(302).with("Location", "file:///"), "neither HTTP nor HTTPS"),
        (false, |sound| Response { body: b"busy".into(), ..sound }, "neither JSON nor HTML"),
        (
            false,
            |sound| sound.edit_files(|it| it["url"] = "file:///a.whl".into()),
            "invalid address",
        ),
        (false, halved, "ended early"),
        (true, halved, "ended early"),
        (true, stalled, "stopped answering"),
        (true, |_| Response::status(404), "404 Not Found"),
        (
            true,
            |sound| Response { body: vec![0; sound.body.len()], ..sound },
            "SHA-256 is not the one",
        ),
    ];
    std::thread::scope(|scope| {
        for (of_files, fault, reason) in faults {
            scope.spawn(move || {
                let workspace = Workspace::new(FILES);
                let index = LocalIndex::altered(&workspace, move |request, sound| {
                    if request.is_for_file() == of_files { fault(sound) } else { sound }
                });
                let mut command = isolated(&workspace, CHECK);
                command.envs(reason.contains("stopped").then_some(("WHEELGATE_HTTP_TIMEOUT", "1")));
                assert_stops(&Ran::of(command.args(["--index-url", &index.url()])), reason);
                // Nothing of the failure is kept.
                assert_clean(&LocalIndex::new(&workspace).run(&workspace, CHECK));
            });
        }
    });
}

#[test]
fn a_passing_failure_is_tried_again() {
    let workspace = Workspace::new(FILES);
    let count = AtomicUsize::new(0);
    let index = LocalIndex::altered(&workspace, move |_, sound| {
        match count.fetch_add(1, Ordering::Relaxed) {
            0 | 1 => Response::status(502).with("Retry-After", "0"),
            _ => sound,
        }
    });
    assert_clean(&index.run(&workspace, CHECK));
}

#[test]
fn a_warm_cache_spares_requests_and_a_damaged_one_is_refilled() {
    let workspace = Workspace::new(FILES);
    let index =
        LocalIndex::altered(&workspace, |_, sound| sound.with("Cache-Control", "max-age=600"));
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| assert_clean(&index.run(&workspace, CHECK)))));
    });
    index.take_requests();
    assert_clean(&index.run(&workspace, CHECK));
    assert!(index.take_requests().is_empty());

    let entries = walkdir::WalkDir::new(workspace.path("cache")).into_iter().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        let mut bytes = std::fs::read(entry.path()).unwrap();
        bytes[40] ^= 1;
        std::fs::write(entry.path(), bytes).unwrap();
    }
    assert_clean(&index.run(&workspace, CHECK));
    assert_eq!(index.take_requests().len(), 3);

    // A kept page does not hide a version that has come out since.
    workspace.write(
        "index/gears-4-py3-none-any.whl",
        builder::artifact("gears-4-py3-none-any.whl", "--- cog.py\n").unwrap(),
    );
    assert_eq!(index.run(&workspace, "inspect gears==4").code, 0);
}

#[test]
fn an_unchanged_page_is_not_sent_twice() {
    let workspace = Workspace::new(FILES);
    let index =
        LocalIndex::altered(&workspace, |request, sound| match request.header("if-none-match") {
            Some("\"1\"") => Response::status(304),
            _ => sound.with("ETag", "\"1\""),
        });
    assert_clean(&index.run(&workspace, CHECK));
    index.take_requests();
    assert_clean(&index.run(&workspace, CHECK));
    assert_eq!(Vec::from_iter(index.take_requests().iter().map(|it| it.sent)), [0]);
}

#[test]
fn a_large_wheel_is_read_by_ranges() {
    let workspace = with_large_wheel();
    let index = LocalIndex::new(&workspace);
    assert_clean(&index.run(&workspace, CHECK));
    assert!(index.take_requests().iter().map(|it| it.sent).sum::<usize>() < 400_000);
    assert_clean(&index.run(&workspace, CHECK));
    assert!(!index.take_requests().iter().any(Request::is_for_file));
}

#[test]
fn a_bad_range_stops_the_run_and_is_not_kept() {
    let workspace = with_large_wheel();
    let zeroed = LocalIndex::altered(&workspace, |request, sound| match request.is_for_file() {
        true => Response { body: vec![0; sound.body.len()], ..sound },
        false => sound,
    });
    assert_stops(
        &zeroed.run(&workspace, CHECK),
        "cannot read `gears-2.0-py3-none-any.whl` from the index",
    );
    let failing = LocalIndex::altered(&workspace, |request, sound| match request.is_for_file() {
        true => Response::status(403),
        false => sound,
    });
    assert_stops(&failing.run(&workspace, CHECK), "403 Forbidden");
    assert_clean(&LocalIndex::new(&workspace).run(&workspace, CHECK));
}

#[test]
fn without_ranges_a_wheel_is_downloaded_whole() {
    let workspace = with_large_wheel();
    let body = std::fs::read(workspace.path("index/gears-2.0-py3-none-any.whl")).unwrap();
    let index =
        LocalIndex::altered(&workspace, move |request, sound| match request.is_for_file() {
            true => Response { body: body.clone(), ..Response::status(200) },
            false => sound,
        });
    assert_clean(&index.run(&workspace, CHECK));
}

#[test]
fn a_login_goes_to_its_own_server_and_is_never_printed() {
    let workspace = Workspace::new(FILES);
    let storage = LocalIndex::new(&workspace);
    let elsewhere = storage.server.clone();
    let index = LocalIndex::altered(&workspace, move |request, sound| {
        match request.header("authorization") {
            Some(AUTHORIZATION) if request.is_for_file() => Response::status(302)
                .with("Location", format!("http://{elsewhere}{}", request.path)),
            Some(AUTHORIZATION) => sound,
            _ => Response::status(401),
        }
    });
    let run = |login: &str, server: &str| {
        let url = format!("http://{login}{server}/t0ken/simple");
        let ran = Ran::of(isolated(&workspace, CHECK).args(["--index-url", &url]));
        let printed = format!("{}{}", ran.stdout, ran.stderr);
        assert!(!printed.contains("hunter2") && !printed.contains("t0ken"), "{printed}");
        std::fs::remove_dir_all(workspace.path("cache")).unwrap();
        ran
    };
    assert_stops(&run(&format!("bob:{PASSWORD}@"), &index.server), "401");
    assert_stops(&run(&format!("ann:{PASSWORD}@"), "127.0.0.1:port"), "--index-url is neither");
    assert_clean(&run(&format!("ann:{PASSWORD}@"), &index.server));
    workspace.write("home/.netrc", format!("default login ann password {PASSWORD}"));
    assert_clean(&run("", &index.server));
    let forwarded = storage.take_requests();
    assert!(
        !forwarded.is_empty() && forwarded.iter().all(|it| it.header("authorization").is_none())
    );

    workspace.write("home/.netrc", format!("machine 127.0.0.1 login ann password {PASSWORD}"));
    assert_clean(&run("", &index.server));
}

#[test]
fn the_index_is_the_installers_or_must_be_named() {
    let workspace = Workspace::new(FILES);
    let (index, public) = (LocalIndex::new(&workspace), LocalIndex::new(&workspace));
    assert_stops(&Ran::of(&mut isolated(&workspace, CHECK)), "name one with --index-url");
    for variable in ["PIP_INDEX_URL", "UV_DEFAULT_INDEX"] {
        assert_clean(&Ran::of(isolated(&workspace, CHECK).env(variable, index.url())));
    }
    let pinned = "[tool.uv.sources]\ngears = { index = 'own' }\n[[tool.uv.index]]\nname = 'own'\nexplicit = true";
    workspace.write("pyproject.toml", format!("{pinned}\nurl = '{}'", index.url()));
    assert_clean(&Ran::of(isolated(&workspace, CHECK).env("PIP_INDEX_URL", public.url())));
    assert!(public.take_requests().is_empty());
}

#[cfg(unix)]
#[test]
fn the_installer_is_asked_for_its_default_once() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = Workspace::new(FILES);
    let index = LocalIndex::new(&workspace);
    let help = format!("--default-index <URL> (by default: <{}>)", index.url());
    workspace.write("home/uv", format!("#!/bin/sh\necho >> asked\necho '{help}'"));
    std::fs::set_permissions(workspace.path("home/uv"), PermissionsExt::from_mode(0o755)).unwrap();
    (0..2).for_each(|_| assert_clean(&Ran::of(&mut isolated(&workspace, CHECK))));
    assert_eq!(std::fs::read(workspace.path("asked")).unwrap(), b"\n");
}

#[test]
fn a_proxy_is_used_for_its_scheme_unless_the_host_is_exempt() {
    let workspace = Workspace::new(FILES);
    let (index, proxy) = (LocalIndex::new(&workspace), LocalIndex::new(&workspace));
    for (variable, exempt, is_used) in
        [("http_proxy", "", true), ("http_proxy", "127.0.0.1", false), ("https_proxy", "", false)]
    {
        let mut command = isolated(&workspace, CHECK);
        command.env(variable, format!("http://{}", proxy.server)).env("no_proxy", exempt);
        assert_clean(&Ran::of(command.args(["--index-url", &index.url()])));
        assert_eq!(
            [proxy.take_requests().is_empty(), index.take_requests().is_empty()],
            [!is_used, is_used]
        );
    }
}

#[test]
fn smoke_installs_from_the_named_index_alone() {
    let workspace = Workspace::new(&FILES.replace("=== index/", "=== index/gears/"));
    workspace.write(
        "index/gears/index.html",
        "<a href='gears-2.0-py3-none-any.whl'>gears-2.0-py3-none-any.whl</a>",
    );
    let other = LocalIndex::new(&workspace);
    let mut command = workspace.command();
    command.envs(["PIP_EXTRA_INDEX_URL", "UV_INDEX"].map(|name| (name, other.url())));
    command.env("UV_CACHE_DIR", workspace.path("cache"));
    let ran = Ran::of(command.args(["smoke", "--index-url", "index"]));
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    assert!(other.take_requests().is_empty());
}
