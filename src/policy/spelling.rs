//! When one name was probably meant as another.

/// The candidate that `name` is a near miss of, if any: a slip of a letter or two, the start of the
/// candidate, or some of its words.
pub fn nearest<'a>(name: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let name = name.to_lowercase().replace(['_', '.'], "-");
    let length = name.chars().count();
    let rank = |candidate: &str| {
        let candidate = candidate.to_lowercase().replace(['_', '.'], "-");
        let distance = strsim::osa_distance(&name, &candidate);
        let is_slip = distance <= (length / 3).min(3);
        let is_part = |part: &str, whole: &str| {
            part.len() >= 3
                && (whole.starts_with(part) || format!("-{whole}-").contains(&format!("-{part}-")))
        };
        (is_slip || is_part(&name, &candidate) || is_part(&candidate, &name))
            .then_some((!is_slip, distance))
    };
    let ranked = candidates.iter().filter_map(|candidate| Some((rank(candidate)?, *candidate)));
    ranked.min().map(|(_, candidate)| candidate)
}

/// Whether one key was hit wrongly. Real modules often differ by a first or last letter or by a
/// digit (`json` and `ujson`, `torch` and `torchx`, `v1` and `v2`), so those are no slips.
pub fn is_slip(written: &str, meant: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_extended = written.strip_prefix(meant).is_some_and(|added| added != "s");
    written.len().abs_diff(meant.len()) <= 1
        && written.len().max(meant.len()) >= 3
        && written.chars().next() == meant.chars().next()
        && !is_extended
        && letters(written) != letters(meant)
        && strsim::osa_distance(written, meant) == 1
}

/// Whether a name is `meant` but for its case, its punctuation and one letter.
pub(super) fn resembles(name: &str, meant: &str) -> bool {
    let folded = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let (name, meant) = (folded(name), folded(meant));
    name.len().abs_diff(meant.len()) <= 1
        && !name.contains(|c: char| c.is_ascii_digit())
        && strsim::osa_distance(&name, &meant) <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_miss_gets_a_suggestion() {
        let keys = ["distributions", "lockstep", "max-size", "max-file-size", "warning"];
        for (name, meant) in [
            ("lock_step", Some("lockstep")),
            ("Distribution", Some("distributions")),
            ("max-szie", Some("max-size")),
            ("warn", Some("warning")),
            ("changelog", None),
            ("x", None),
            ("", None),
        ] {
            assert_eq!(nearest(name, &keys), meant, "{name}");
        }
    }

    #[test]
    fn modules_that_are_named_alike_are_no_slips() {
        for (written, meant) in [("cor", "core"), ("lbi", "lib"), ("models", "model")] {
            assert!(is_slip(written, meant), "{written}");
        }
        for (written, meant) in
            [("ujson", "json"), ("torchx", "torch"), ("boto", "boto3"), ("db", "dx")]
        {
            assert!(!is_slip(written, meant), "{written}");
        }
    }
}
