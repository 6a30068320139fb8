use unicode_normalization::UnicodeNormalization;

use super::{about_file, by_cause};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::{Kind, components};
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};
use crate::targets::{Platform, Targets};
use crate::{dotted, split};

pub const RULE: Rule = Rule {
    name: "unportable-path",
    default: Level::Warning,
    summary: "Paths that collide or are refused on some file system",
    explanation: "\
Two paths differ only in case or in Unicode normalization, so one replaces the other on macOS and \
Windows. Or Windows refuses a name: a device name such as `aux` or `nul`, one of `<>:\"|?*\\`, a \
control character, or a final dot or space. Or a path is too long: over 200 characters, which \
leaves too few of Windows' 260 for the environment's own path, or over 255 bytes in one name.

Only the systems that the artifact supports count, so a Linux wheel may use any name that Linux takes.

Rename the file, or leave it out.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

const LONGEST_NAME: usize = 255;
const LONGEST_WINDOWS_PATH: usize = 200;

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let admits = |platform| dist.targets.intersects(Targets::platform(platform));
    let on_windows = admits(Platform::Windows);
    let paths = || dist.artifact.members.iter().map(|member| member.path.as_str());
    if on_windows || admits(Platform::MacOs) {
        report.extend(collisions(paths()));
    }
    let refused = paths().filter_map(|path| {
        let complaint = if path.len() > LONGEST_NAME
            && components(path).any(|name| name.len() > LONGEST_NAME)
        {
            format!("has a name of over {LONGEST_NAME} bytes, which most file systems refuse")
        } else if on_windows {
            windows_complaint(path, dist.kind())?
        } else {
            return None;
        };
        Some(about_file(path, &complaint).help("rename it, or leave it out"))
    });
    report.extend(by_cause(refused));
}

fn windows_complaint(path: &str, kind: Kind) -> Option<String> {
    // `invalid-archive` reports a wheel's backslashes, and `..` in either kind.
    let is_refused = |c: &char| {
        matches!(c, '<' | '>' | ':' | '"' | '|' | '?' | '*' | '\x01'..='\x1f')
            || (*c == '\\' && kind == Kind::Sdist)
    };
    let names = || components(path).filter(|name| *name != "..");
    Some(if let Some(character) = path.chars().find(is_refused) {
        format!("has the character `{character}`, which Windows refuses")
    } else if let Some(device) = names().find_map(device_name) {
        format!("has the name `{device}`, which Windows reserves for a device")
    } else if names().any(|name| name.ends_with(['.', ' '])) {
        "has a name that ends in a dot or a space, which Windows drops".to_owned()
    } else if path.len() > LONGEST_WINDOWS_PATH
        && path.encode_utf16().count() > LONGEST_WINDOWS_PATH
    {
        format!(
            "is over {LONGEST_WINDOWS_PATH} characters long, so Windows may refuse it once installed"
        )
    } else {
        return None;
    })
}

/// Before Windows 11, an extension does not make a device's name an ordinary one.
fn device_name(name: &str) -> Option<&str> {
    let stem = dotted::top_level(name).trim_end();
    let is_one_of =
        |word: &[u8], names: &[&[u8; 3]]| names.iter().any(|name| word.eq_ignore_ascii_case(*name));
    let is_device = match stem.as_bytes() {
        [word @ .., b'1'..=b'9'] => is_one_of(word, &[b"com", b"lpt"]),
        word => is_one_of(word, &[b"con", b"prn", b"aux", b"nul"]),
    };
    is_device.then_some(stem)
}

/// Sorted by what a forgiving file system sees, the spellings of one file or folder are neighbours.
fn collisions<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<Problem> {
    // NUL sorts first, which keeps a file next to the contents of a folder of the same name.
    let mut paths: Vec<_> = paths.map(|path| (fold(path).replace('/', "\0"), path)).collect();
    paths.sort_unstable();
    let collision = |pair: &[(String, &str)]| {
        let [(first_key, first), (second_key, second)] = pair else { return None };
        let shared = split::parts(first_key, 0)
            .zip(split::parts(second_key, 0))
            .take_while(|(a, b)| a == b)
            .count();
        let depth =
            components(first).zip(components(second)).take(shared).position(|(a, b)| a != b)?;
        let mut spellings = [first, second]
            .map(|path| path.split('/').take(depth + 1).collect::<Vec<_>>().join("/"));
        spellings.sort();
        let [one, other] = spellings;
        let (difference, systems) = match one.nfc().eq(other.nfc()) {
            true => ("Unicode normalization", "macOS"),
            false => ("case", "macOS and Windows"),
        };
        let message = format!(
            "`{one}` and `{other}` differ only in {difference}, so they are one path on {systems}"
        );
        Some(Problem::new(one, message).member(*first).help("rename or remove one of the two"))
    };
    paths.windows(2).filter_map(collision).collect()
}

fn fold(path: &str) -> String {
    if path.is_ascii() {
        path.to_ascii_lowercase()
    } else {
        path.nfd().flat_map(char::to_lowercase).collect()
    }
}
