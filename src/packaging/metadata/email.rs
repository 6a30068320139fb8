//! `Author-email` and `Maintainer-email`, as PyPI reads them: it gives `email-validator` the one
//! address that `email.utils.parseaddr` finds, which is none if the field holds several.

/// Top-level domains that are reserved, so that no mail reaches them.
const SPECIAL_USE: [&str; 6] = ["arpa", "invalid", "local", "localhost", "onion", "test"];

pub fn is_refused(field: &str) -> bool {
    let bare = without_quotes_and_comments(field);
    if bare.contains([',', ';', '[']) || bare.matches('@').count() > 1 {
        return false;
    }
    let bracketed = bare.split_once('<').and_then(|(_, rest)| rest.split('>').next());
    let address = bracketed.unwrap_or(&bare).trim().trim_start_matches("mailto:");
    !address.is_empty() && !is_address(address)
}

fn without_quotes_and_comments(field: &str) -> String {
    let (mut quoted, mut comments) = (false, 0usize);
    let is_bare = |&c: &char| {
        let was_bare = !quoted && comments == 0;
        match c {
            '"' if comments == 0 => quoted = !quoted,
            '(' if !quoted => comments += 1,
            ')' if !quoted => comments = comments.saturating_sub(1),
            _ => {}
        }
        was_bare && !quoted && comments == 0
    };
    field.chars().filter(is_bare).collect()
}

fn is_address(address: &str) -> bool {
    let Some((user, host)) = address.split_once('@') else { return false };
    let is_made_of = |text: &str, marks: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
    };
    let is_label = |label: &str| is_made_of(label, "-") && label.trim_matches('-') == label;
    let host = host.trim().to_lowercase();
    user.trim().split('.').all(|atom| is_made_of(atom, "!#$%&'*+-/=?^_`{|}~"))
        && host.split('.').all(is_label)
        && host.ends_with(char::is_alphabetic)
        && host.rsplit_once('.').is_some_and(|(_, top)| !SPECIAL_USE.contains(&top))
}

#[cfg(test)]
mod tests {
    use super::is_refused;

    #[test]
    fn one_address_must_be_able_to_get_mail() {
        let refused = "me@my-laptop.local|\"Doe, Jo\" <me@a.test>|jo at example.org|Jo <jo>|None|\
            Jo me@b.org|a..b@c.org|a@b_c.org|a@1.2.3.4|a@b.org.|a@-b.org|a(at)b.org|a@b";
        refused.split('|').for_each(|field| assert!(is_refused(field), "{field}"));
        let accepted = "a+b@example.com|a@b.org (Jo, x)|Jo <>|é@é.org|mailto:a@b.org|Jo <a@b.org>";
        accepted.split('|').for_each(|field| assert!(!is_refused(field), "{field}"));
    }

    #[test]
    fn several_are_not_checked() {
        for field in ["Jo, Al <al@b.org>", "me@a.local, b@c.org", "a@b.org b@c.org"] {
            assert!(!is_refused(field), "{field}");
        }
    }
}
