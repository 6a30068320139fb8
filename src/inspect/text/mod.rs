//! The views of `inspect` for a terminal.

mod dependencies;
mod profile;
mod why;

use std::io::{self, Write};

use tabwriter::TabWriter;

pub use self::profile::{Detail, write_profiles, write_verdict};
pub use self::why::write_answers;
use crate::api::Inventory;
use crate::report::escape::plain;
use crate::report::style::DIM;

/// The columns that prose is wrapped to.
const WIDTH: usize = 100;

/// Aligns the cells that `write` ends with tabs. Escaped text has none.
pub fn aligned(
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut text = Vec::new();
    let mut table = TabWriter::new(&mut text).minwidth(0).ansi(true);
    write(&mut table)?;
    table.flush()?;
    String::from_utf8_lossy(&text).lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}

/// Escaped, and without its middle if it is longer than `most` characters.
pub fn short(text: &str, most: usize) -> String {
    let text = &*crate::credentials::mask(text);
    let length = text.chars().count();
    if length <= most {
        return plain(text).into_owned();
    }
    let (head, tail) = (text.chars().take(most / 2), text.chars().skip(length - (most - 1) / 2));
    plain(&head.chain(['…']).chain(tail).collect::<String>()).into_owned()
}

/// Escaped, and without its start if it is longer than `most` characters.
fn short_path(path: &str, most: usize) -> String {
    let path = &*crate::credentials::mask(path);
    let Some((cut, _)) = path.char_indices().nth_back(most) else {
        return plain(path).into_owned();
    };
    let tail = &path[cut..];
    let folder = tail.trim_end_matches('/').match_indices('/').find(|(at, _)| *at > 0);
    format!("…{}", plain(&tail[folder.map_or(0, |(at, _)| at)..]))
}

/// `a, b +3`, escaped.
fn some_of(names: impl IntoIterator<Item = impl AsRef<str>>, shown: usize) -> String {
    let mut names = names.into_iter();
    let first: Vec<String> =
        names.by_ref().take(shown).map(|name| short(name.as_ref(), 60)).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} +{more}", first.join(", ")),
    }
}

/// The last line of a list that is cut short.
pub fn more(count: usize) -> String {
    format!("{DIM}and {count} more; --all shows them{DIM:#}")
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// One item a line, with no version, path or colour, so that two releases can be compared.
pub fn write_inventories(inventories: &[Inventory], out: &mut dyn Write) -> io::Result<()> {
    for Inventory { name, items } in inventories {
        writeln!(out, "# {}", plain(name))?;
        for item in items {
            let partial = if item.partial { " (may have more names)" } else { "" };
            writeln!(out, "{:8} {}{partial}", item.kind.word(), plain(&item.name))?;
        }
    }
    Ok(())
}
