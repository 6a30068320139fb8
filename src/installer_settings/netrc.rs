//! `.netrc`, where both installers look for a host's password.

use super::Login;
use crate::credentials;

/// The host's own entry, else the `default` one if it is an index that the user named. A page can
/// link to any host.
pub fn login(text: &str, host: &str, is_index: bool) -> Option<Login> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches('"'));
    let mut entries: Vec<(Option<&str>, Login)> = Vec::new();
    while let Some(word) = words.next() {
        match (word, entries.last_mut()) {
            ("machine", _) => entries.push((words.next(), Login::default())),
            ("default", _) => entries.push((None, Login::default())),
            ("login" | "user", Some((_, login))) => login.user = words.next()?.to_owned(),
            ("password", Some((_, login))) => login.password = words.next()?.to_owned(),
            _ => {}
        }
    }
    entries.retain(|(machine, _)| machine.map_or(is_index, |machine| machine == host));
    let (_, login) = entries.into_iter().min_by_key(|(machine, _)| machine.is_none())?;
    credentials::remember(&login.password);
    Some(login)
}
