//! What `MANIFEST.in` leaves out on purpose.

use super::paths::{Patterns, clean, join};

/// As in gitignore, a later line overrides an earlier one.
pub fn exclusions(manifest: &[u8]) -> Patterns {
    let text = String::from_utf8_lossy(manifest);
    let lines = logical_lines(&text);
    let patterns = lines.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        let command = words.next()?;
        let (folder, suffix) = match command {
            "include" | "exclude" => (String::new(), ""),
            "graft" | "prune" => (String::new(), "**"),
            "global-include" | "global-exclude" => ("**".to_owned(), ""),
            "recursive-include" | "recursive-exclude" => (join(&clean(words.next()?)?, "**"), ""),
            _ => return None,
        };
        let sign = if command.ends_with("exclude") || command == "prune" { "" } else { "!" };
        let globs = words.filter_map(clean);
        Some(globs.map(move |glob| format!("{sign}/{}", join(&join(&folder, &glob), suffix))))
    });
    Patterns::gitignore(patterns.flatten())
}

/// Without comments, and with each line that ends in `\` joined to the next.
fn logical_lines(text: &str) -> String {
    let mut joined = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        let code = line.split('#').next().unwrap_or_default().trim_end();
        match code.strip_suffix('\\') {
            Some(start) => joined.push_str(start),
            None => joined.extend([code, "\n"]),
        }
    }
    joined
}
