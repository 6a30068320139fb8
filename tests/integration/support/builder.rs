//! Builds wheels and sdists from the text that `tests/cases/README.md` describes. The same text
//! always gives the same bytes.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use base64::Engine;
use sha2::Digest;

/// Splits text at each line that starts with `marker`, into what comes before the first and the
/// rest of each such line with the text below it.
pub fn sections<'t>(text: &'t str, marker: &str) -> (String, Vec<(&'t str, String)>) {
    let mut before = String::new();
    let mut sections: Vec<(&str, String)> = Vec::new();
    for line in text.split_inclusive('\n') {
        match line.strip_prefix(marker) {
            Some(title) => sections.push((title.trim_end(), String::new())),
            None => sections.last_mut().map_or(&mut before, |(_, body)| body).push_str(line),
        }
    }
    (before, sections)
}

/// Writes each `=== NAME` section of `text` below `folder`.
pub fn build(text: &str, folder: &Path) {
    for (path, body) in sections(text, "=== ").1 {
        let name = path.rsplit('/').next().unwrap();
        let artifact = artifact(name, &body);
        let path =
            folder.join(if artifact.is_some() && name == path { "dist" } else { "" }).join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, artifact.unwrap_or(body.into_bytes())).unwrap();
    }
}

/// `None` if the name is not an artifact's.
pub fn artifact(name: &str, body: &str) -> Option<Vec<u8>> {
    let stem = |ending: &str| {
        name.to_lowercase().ends_with(ending).then(|| &name[..name.len() - ending.len()])
    };
    let wheel = stem(".whl").map(|stem| zip(&wheel(stem, body)));
    wheel
        .or_else(|| Some(tar_gz(&sdist(stem(".tar.gz")?, body))))
        .or_else(|| Some(zip(&sdist(stem(".zip")?, body))))
}

pub type Files = Vec<(String, Vec<u8>)>;

struct Member {
    path: String,
    flag: String,
    bytes: Vec<u8>,
}

/// The members that the text gives, then those of `generated` that it does not.
fn members(
    written: Vec<(&str, String)>,
    dist_info: &str,
    generated: [(String, String); 2],
) -> Vec<Member> {
    let member = |(title, text): (&str, String)| {
        let (path, flag) =
            title.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).unwrap_or((title, ""));
        let digits: Vec<u8> = text.bytes().filter(u8::is_ascii_hexdigit).collect();
        let from_hex = || {
            digits
                .chunks(2)
                .map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap())
                .collect()
        };
        let bytes = if flag == "hex" {
            from_hex()
        } else if flag == "binary" {
            super::binaries::build(&text)
        } else {
            text.trim_end_matches('\n')
                .bytes()
                .chain(text.starts_with(|c| c != '\n').then_some(b'\n'))
                .collect()
        };
        Member {
            path: path
                .strip_prefix("~/")
                .map_or(path.to_owned(), |name| format!("{dist_info}/{name}")),
            flag: flag.to_owned(),
            bytes,
        }
    };
    let mut members: Vec<Member> = written.into_iter().map(member).collect();
    for (path, text) in generated {
        if members.iter().all(|member| member.path != path) {
            members.push(Member { path, flag: String::new(), bytes: text.into_bytes() });
        }
    }
    members
}

fn metadata(name: &str, version: &str, lines: &str) -> String {
    let defaults = [
        ("Metadata-Version", "2.4"),
        ("Name", &name.replace('_', "-")),
        ("Version", version),
        ("Requires-Python", ">=3.9"),
    ];
    let is_given = |field: &str| lines.lines().any(|line| line.starts_with(&format!("{field}:")));
    let defaults = defaults
        .iter()
        .filter(|(field, _)| !is_given(field))
        .map(|(field, value)| format!("{field}: {value}\n"));
    let removes_default = |line: &str| {
        matches!(line, "Metadata-Version:" | "Name:" | "Version:" | "Requires-Python:")
    };
    defaults
        .chain(
            lines
                .trim_end()
                .lines()
                .filter(|line| !removes_default(line))
                .map(|line| format!("{line}\n")),
        )
        .collect()
}

pub fn wheel(stem: &str, body: &str) -> Files {
    let parts: Vec<&str> = stem.split('-').collect();
    let (name, version) = (parts[0], parts.get(1).copied().unwrap_or_default());
    let dist_info = format!("{name}-{version}.dist-info");
    let (fields, written) = sections(body, "--- ");
    let mut info = format!(
        "Wheel-Version: 1.0\nGenerator: wheelgate-tests\nRoot-Is-Purelib: {}\n",
        stem.ends_with("-any")
    );
    if let [_, _, build @ .., pythons, abis, platforms] = &parts[..] {
        info.extend(build.iter().map(|build| format!("Build: {build}\n")));
        for (python, abi) in
            pythons.split('.').flat_map(|python| abis.split('.').map(move |abi| (python, abi)))
        {
            info.extend(
                platforms.split('.').map(|platform| format!("Tag: {python}-{abi}-{platform}\n")),
            );
        }
    }
    let generated = [
        (format!("{dist_info}/METADATA"), metadata(name, version, &fields)),
        (format!("{dist_info}/WHEEL"), info),
    ];
    let mut members = members(written, &dist_info, generated);
    let record_path = format!("{dist_info}/RECORD");
    if members.iter().all(|member| member.path != record_path) {
        let mut record = csv::Writer::from_writer(Vec::new());
        for member in members.iter().filter(|member| {
            !matches!(&*member.flag, "absent" | "unrecorded") && !member.path.ends_with('/')
        }) {
            let digest = base64::engine::general_purpose::URL_SAFE_NO_PAD
                .encode(sha2::Sha256::digest(&member.bytes));
            record
                .write_record([
                    &member.path,
                    &format!("sha256={digest}"),
                    &member.bytes.len().to_string(),
                ])
                .unwrap();
        }
        record.write_record([&record_path, "", ""]).unwrap();
        members.push(Member {
            path: record_path,
            flag: String::new(),
            bytes: record.into_inner().unwrap(),
        });
    }
    members
        .into_iter()
        .filter(|member| member.flag != "absent")
        .map(|member| (member.path, member.bytes))
        .collect()
}

pub fn sdist(stem: &str, body: &str) -> Files {
    let (name, version) = stem.rsplit_once('-').unwrap_or((stem, ""));
    let (fields, written) = sections(body, "--- ");
    let project = format!(
        "[build-system]\nrequires = [\"setuptools\"]\nbuild-backend = \"setuptools.build_meta\"\n\n[project]\nname = \"{name}\"\nversion = \"{version}\"\n"
    );
    let generated = [
        ("PKG-INFO".to_owned(), metadata(name, version, &fields)),
        ("pyproject.toml".to_owned(), project),
    ];
    let present =
        members(written, "", generated).into_iter().filter(|member| member.flag != "absent");
    present.map(|member| (format!("{stem}/{}", member.path), member.bytes)).collect()
}

pub fn zip(files: &Files) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::DEFAULT
        .compression_method(zip::CompressionMethod::Deflated)
        .system(zip::System::Unix);
    for (path, bytes) in files {
        if path.ends_with('/') {
            writer.add_directory(path, options).unwrap();
        } else {
            let is_program = path.contains(".data/scripts/") || path.contains("/bin/");
            let mode = if is_program { 0o755 } else { 0o644 };
            writer.start_file(path, options.unix_permissions(mode)).unwrap();
            writer.write_all(bytes).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

pub fn tar_gz(files: &Files) -> Vec<u8> {
    gzip(&tar(files))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(files: &Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        // Installers put files in a zip, which has no dates before 1980.
        header.set_mtime(1_600_000_000);
        builder.append_data(&mut header, path, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}
