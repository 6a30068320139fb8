//! Deletes stale allow entries from a policy's text, and leaves every other byte as it is.

use std::ops::Range;

use anyhow::Context;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::PolicyTester;

/// The policy without the entries that `check` calls stale, and the rule of each of those.
/// `table` is where its entries are, such as `tool.wheelgate.allow`.
pub fn prune(
    policy: &str,
    table: &str,
    tester: &PolicyTester,
) -> anyhow::Result<(String, Vec<String>)> {
    let stale = tester.stale_entries(policy)?;
    let allow = tester.parse(policy)?.allow;
    let rules = stale.iter().map(|&place| allow[place].rule.to_string()).collect();
    let text = without(policy, table, stale)?;
    // What is left must open, and must still be the policy in force.
    let is_gone = tester.parse(&text)?.origin.is_none();
    let newline = if policy.contains("\r\n") { "\r\n" } else { "\n" };
    let emptied = || format!("{}{newline}{newline}[tool.wheelgate]{newline}", text.trim_end());
    Ok((if is_gone { emptied().trim_start().to_owned() } else { text }, rules))
}

/// `places` are in order.
fn without(
    text: &str,
    table: &str,
    places: impl IntoIterator<Item = usize>,
) -> anyhow::Result<String> {
    let document = Spanned::new(0..0, DeValue::Table(DeTable::parse(text)?.into_inner()));
    let entries = table.split('.').try_fold(&document, |value, key| value.get_ref().get(key));
    let (mut kept, mut copied) = (String::new(), 0);
    for place in places {
        let entry = entries.and_then(|all| all.get_ref().get(place)).context("no such entry")?;
        let cut = extent(text, entry);
        kept += &text[copied..cut.start.max(copied)];
        copied = cut.end;
        // One blank line is enough where two meet, and none at either end.
        if text[..cut.end].ends_with('\n') || cut.end == text.len() {
            let blank = ["\r\n", "\n"].into_iter().find(|blank| {
                kept.strip_suffix(blank).is_some_and(|before| before.ends_with('\n'))
            });
            match leading_break(&text[copied..]) {
                Some(length) if blank.is_some() || kept.is_empty() => copied += length,
                None if copied == text.len() => {
                    kept.truncate(kept.len() - blank.map_or(0, str::len))
                }
                _ => {}
            }
        }
    }
    Ok(kept + &text[copied..])
}

/// An entry, as whole lines if it has them to itself.
fn extent(text: &str, entry: &Spanned<DeValue<'_>>) -> Range<usize> {
    let values = entry.get_ref().as_table().into_iter().flat_map(|table| table.values());
    let Range { start, end } = entry.span();
    let end = values.map(|value| value.span().end).fold(end, usize::max);
    let mut rest = text[end..].trim_start_matches([' ', '\t']);
    if text[start..].starts_with('{') {
        let comma = skip_comments(rest).strip_prefix(',');
        rest = comma.unwrap_or(rest).trim_start_matches([' ', '\t']);
    }
    let before = text[..start].trim_end_matches([' ', '\t']);
    let starts_line = before.trim_start_matches('\u{feff}').is_empty() || before.ends_with('\n');
    let ends_line = rest.is_empty() || rest.starts_with(['#', '\r', '\n']);
    match starts_line && ends_line {
        true => before.len()..text.len() - rest.split_once('\n').map_or(0, |(_, next)| next.len()),
        false => start..text.len() - rest.len(),
    }
}

fn skip_comments(mut text: &str) -> &str {
    while let Some(comment) = text.trim_start().strip_prefix('#') {
        text = comment.split_once('\n').map_or("", |(_, next)| next);
    }
    text.trim_start()
}

fn leading_break(text: &str) -> Option<usize> {
    ["\r\n", "\n"].into_iter().find(|ending| text.starts_with(ending)).map(str::len)
}

#[cfg(test)]
mod tests {
    use super::without;

    #[test]
    fn only_the_entries_go() {
        let tables = "# top\n\n[[allow]]\na = 1\n\n# second\n  [[allow]] # why\n  a = [\n 2,\n] # two\n\n\
                      [other]\nb   = 'x'\n\n[[allow]]\na = '''\n[[allow]]\n'''";
        let lines = "allow = [\n  { a = 1 }, # one\n  # second\n  { a = 2 }\n  , { a = 3 }\n]\n";
        for (text, places, expected) in [
            (tables, &[0, 1, 2][..], "# top\n\n# second\n\n[other]\nb   = 'x'\n"),
            (tables, &[], tables),
            ("[[allow]]\na = 1\n\n[[allow]]\na = 2\n", &[0], "[[allow]]\na = 2\n"),
            ("[[allow]]\na = 1\n\n[[allow]]\na = 2\n", &[1], "[[allow]]\na = 1\n"),
            ("x = 1\n\n[[allow]]\n\n[[allow]]\n", &[0, 1], "x = 1\n"),
            ("\u{feff}[[allow]]\na = 1\n[b]\n", &[0], "\u{feff}[b]\n"),
            ("allow = [{ a = 1 }, { a = 2 }] # all\n", &[0], "allow = [{ a = 2 }] # all\n"),
            ("allow = [{ a = 1 }, { a = 2 }]\n", &[0, 1], "allow = []\n"),
            (lines, &[0, 1], "allow = [\n  # second\n  { a = 3 }\n]\n"),
        ] {
            for newline in ["\n", "\r\n"] {
                let pruned = without(&text.replace('\n', newline), "allow", places.to_vec());
                assert_eq!(pruned.unwrap(), expected.replace('\n', newline), "{text} {places:?}");
            }
        }
    }
}
