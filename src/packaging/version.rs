//! Versions (PEP 440). All that `pep440_rs` parses or compares goes through here.

use std::fmt;
use std::str::FromStr;

use super::clip;

/// Stands in for any number that the crate could not hold or could not add one to.
const HUGE: &str = "9999999999999999999";

/// A version, compared by value: `1.0` equals `1.0.0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    parsed: pep440_rs::Version,
    /// The numbers that `HUGE` replaced, each after its length so that they sort by value.
    huge: Vec<(usize, String)>,
}

/// Which number a version has raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bump {
    Patch,
    Minor,
    Major,
}

impl Bump {
    pub fn name(self) -> &'static str {
        match self {
            Self::Patch => "patch",
            Self::Minor => "minor",
            Self::Major => "major",
        }
    }
}

impl Version {
    /// A final release such as `3.13.1`. Takes at least one number.
    pub(super) fn final_release<const N: usize>(numbers: [u64; N]) -> Self {
        Self { parsed: pep440_rs::Version::new(numbers), huge: Vec::new() }
    }

    /// `None` where it has a number that only the parser here can hold.
    pub(super) fn from_parsed(parsed: &pep440_rs::Version) -> Option<Self> {
        let others =
            [Some(parsed.epoch()), parsed.pre().map(|pre| pre.number), parsed.post(), parsed.dev()];
        let mut numbers = parsed.release().iter().copied().chain(others.into_iter().flatten());
        let fits = numbers.all(|number| number < 10u64.pow(HUGE.len() as u32 - 1));
        fits.then(|| Self { parsed: parsed.clone(), huge: Vec::new() })
    }

    pub fn is_dev(&self) -> bool {
        self.parsed.is_dev()
    }

    pub fn is_local(&self) -> bool {
        self.parsed.is_local()
    }

    /// Development releases count too.
    pub fn is_prerelease(&self) -> bool {
        self.parsed.any_prerelease()
    }

    /// Below 1.0, the minor number counts as the major.
    pub fn bump_from(&self, earlier: &Self) -> Bump {
        if self.shares_prefix(earlier, 2) {
            Bump::Patch
        } else if self.shares_prefix(earlier, 1) && self.release().first() != Some(&0) {
            Bump::Minor
        } else {
            Bump::Major
        }
    }

    pub(super) fn is_post(&self) -> bool {
        self.parsed.is_post()
    }

    pub(super) fn release(&self) -> &[u64] {
        self.parsed.release()
    }

    /// Without the local part.
    pub fn public(&self) -> Self {
        self.map(pep440_rs::Version::without_local)
    }

    /// The version of which this is a post-release.
    pub(super) fn before_post(&self) -> Self {
        self.map(|parsed| parsed.without_local().with_dev(None).with_post(None))
    }

    /// The earliest development release that leads up to this version.
    pub(super) fn first_dev(&self) -> Self {
        self.map(|parsed| parsed.with_dev(Some(0)))
    }

    /// Whether the epoch and the first `count` release numbers agree, absent ones being zero.
    pub(super) fn shares_prefix(&self, other: &Self, count: usize) -> bool {
        let number = |version: &Self, index| version.release().get(index).copied().unwrap_or(0);
        self.parsed.epoch() == other.parsed.epoch()
            && (0..count).all(|index| number(self, index) == number(other, index))
    }

    /// Without trailing zeros, so that equal versions are spelled alike.
    pub(super) fn shortest(&self) -> Self {
        let count = self.release().iter().rposition(|&number| number != 0).unwrap_or(0) + 1;
        self.map(|parsed| parsed.with_release(&self.release()[..count]))
    }

    fn map(&self, change: impl FnOnce(pep440_rs::Version) -> pep440_rs::Version) -> Self {
        Self { parsed: change(self.parsed.clone()), huge: self.huge.clone() }
    }
}

/// A release's version as its files spell it, which may be no valid version.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StatedVersion {
    text: String,
    parsed: Option<Version>,
}

impl StatedVersion {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), parsed: text.parse().ok() }
    }

    pub fn parsed(&self) -> Option<&Version> {
        self.parsed.as_ref()
    }

    /// By value where both are valid. `==` compares spellings.
    pub fn is_same(&self, other: &Self) -> bool {
        self.text == other.text || (self.parsed.is_some() && self.parsed == other.parsed)
    }
}

impl std::ops::Deref for StatedVersion {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for StatedVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// Whether two texts name one version. Old tools wrote `_` for any punctuation in file names.
pub(super) fn same_version(a: &str, b: &str) -> bool {
    if let (Ok(a), Ok(b)) = (a.parse::<Version>(), b.parse::<Version>()) {
        return a == b;
    }
    let words = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_");
    words(a) == words(b)
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("`{}` is not a valid version", clip(text));
        let trimmed = text.trim();
        if !trimmed.is_ascii() {
            return Err(invalid());
        }
        let (public, local) = trimmed.split_at(trimmed.find('+').unwrap_or(trimmed.len()));
        let mut screened = String::with_capacity(trimmed.len());
        let mut huge = Vec::new();
        for piece in public.split_inclusive(|c: char| !c.is_ascii_digit()) {
            let digits = piece.trim_end_matches(|c: char| !c.is_ascii_digit());
            let number = digits.trim_start_matches('0');
            if number.len() >= HUGE.len() {
                huge.push((number.len(), number.to_owned()));
                screened.extend([HUGE, &piece[digits.len()..]]);
            } else {
                screened.push_str(piece);
            }
        }
        screened.push_str(local);
        Ok(Self { parsed: screened.parse().map_err(|_| invalid())?, huge })
    }
}

/// The normal form.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.parsed.to_string();
        let mut numbers = self.huge.iter().map(|(_, number)| number.as_str());
        let mut pieces = text.split(HUGE);
        f.write_str(pieces.next().unwrap_or_default())?;
        pieces.try_for_each(|piece| write!(f, "{}{piece}", numbers.next().unwrap_or(HUGE)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        text.parse().unwrap()
    }

    #[test]
    fn loose_spellings_are_equal_and_display_in_normal_form() {
        for (loose, normal) in
            [("v1.0", "1.0"), (" 1.0 ", "1.0"), ("01.02", "1.2"), ("1.0-RC_1", "1.0rc1")]
        {
            assert_eq!(version(loose).to_string(), normal);
            assert_eq!(version(loose), version(normal));
        }
        assert_eq!(version("1.0"), version("1.0.0"));
    }

    #[test]
    fn numbers_past_64_bits_are_valid() {
        let texts = ["1.18446744073709551615", "1.98446744073709551616", "1.100000000000000000000"];
        assert!(texts.map(version).is_sorted_by(|a, b| a < b));
        assert_eq!(texts.map(|text| version(text).to_string()), texts);
    }

    #[test]
    fn refuses_what_is_no_version() {
        for text in ["", "1.", "1.*", "one", "1.0+", "1.0é", "1 .0"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }

    #[test]
    fn old_escapes_name_the_same_version() {
        assert!(same_version("1.0_ubuntu1", "1.0+ubuntu1"));
        assert!(!same_version("1.0.1", "1.0-1"));
    }
}
