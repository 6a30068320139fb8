//! The JSON output.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::imports::Import;
use super::profile::Profile;
use crate::findings::Outcome;
use crate::policy::Level;
use crate::report::escape;

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    body: T,
}

#[derive(Serialize)]
struct Inspection<'a> {
    artifacts: Vec<Whole<'a>>,
    policy: Option<&'a str>,
    check: Tally,
}

#[derive(Serialize)]
struct Whole<'a> {
    #[serde(flatten)]
    profile: &'a Profile<'a>,
    files: Vec<File<'a>>,
    imports: Vec<Import<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    size: u64,
    compressed_size: Option<u64>,
}

#[derive(Serialize)]
struct Tally {
    passed: bool,
    errors: usize,
    warnings: usize,
    skipped: usize,
    allowed: usize,
}

pub fn write_profiles(
    profiles: &[Profile],
    outcome: &Outcome,
    out: &mut dyn Write,
) -> io::Result<()> {
    let artifacts = profiles.iter().map(|profile| {
        let files = profile.dist.artifact.members.iter().map(|member| File {
            path: &member.path,
            size: member.size,
            compressed_size: member.compressed_size,
        });
        Whole { profile, files: files.collect(), imports: Import::all(profile.dist).collect() }
    });
    let check = Tally {
        passed: outcome.passed(),
        errors: outcome.count(Level::Error),
        warnings: outcome.count(Level::Warning),
        skipped: outcome.skipped.len(),
        allowed: outcome.allowed,
    };
    let policy = outcome.policy.as_deref();
    write(Inspection { artifacts: artifacts.collect(), policy, check }, out)
}

/// Writes an object's fields, after the version of the format.
pub fn write(body: impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", escape::json(&Versioned { version: 1, body })?)
}

pub fn write_list(name: &str, items: &[impl Serialize], out: &mut dyn Write) -> io::Result<()> {
    write(BTreeMap::from([(name, items)]), out)
}
