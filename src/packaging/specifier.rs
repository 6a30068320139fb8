//! Version specifiers (PEP 440), matched as `packaging` does with pre-releases allowed.
//!
//! `pep440_rs` has a matcher too, but it disagrees with `packaging` on wildcards and around
//! pre-releases, and it refuses `===text` and a trailing comma.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::{Version, clip};
use crate::targets::{Python, Targets};

/// The characters that operators are made of.
pub(super) const OPERATOR_CHARS: [char; 5] = ['<', '>', '=', '!', '~'];

#[derive(Clone, Debug)]
pub(super) enum Specifier {
    Compare(Operator, Version),
    /// `==1.2.*`, or `!=1.2.*` when `equal` is false.
    Prefix {
        equal: bool,
        prefix: Version,
    },
    /// `===text`, in lower case.
    Arbitrary(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    NotEqual,
    Compatible,
    AtMost,
    AtLeast,
    Below,
    Above,
}

impl Operator {
    /// Longer symbols come before their prefixes.
    const ALL: [Self; 7] = [
        Self::Equal,
        Self::NotEqual,
        Self::Compatible,
        Self::AtMost,
        Self::AtLeast,
        Self::Below,
        Self::Above,
    ];

    fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Compatible => "~=",
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Below => "<",
            Self::Above => ">",
        }
    }
}

impl FromStr for Specifier {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if let Some(rest) = text.strip_prefix("===").map(str::trim_start) {
            if rest.is_empty() || rest.contains(|c: char| c.is_whitespace() || ";)".contains(c)) {
                return Err("`===` takes one word".into());
            }
            return Ok(Self::Arbitrary(rest.to_lowercase()));
        }
        let (operator, rest) = Operator::ALL
            .into_iter()
            .find_map(|operator| Some((operator, text.strip_prefix(operator.symbol())?)))
            .ok_or_else(|| {
                format!("`{}` does not start with an operator such as `>=`", clip(text))
            })?;
        let rest = rest.trim_start();
        let stem = rest.strip_suffix(".*").filter(|stem| stem.trim_end() == *stem);
        let version: Version = stem.unwrap_or(rest).parse().map_err(|reason| {
            let runs_on =
                rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains(['<', '>', '=']);
            if runs_on { format!("a comma is missing in `{}`", clip(text)) } else { reason }
        })?;
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let fault = match stem {
            Some(_) if !is_equality => "`.*` goes only with `==` and `!=`",
            Some(_) if version.is_prerelease() || version.is_post() || version.is_local() => {
                "`.*` can follow only release numbers"
            }
            Some(_) => {
                return Ok(Self::Prefix { equal: operator == Operator::Equal, prefix: version });
            }
            None if version.is_local() && !is_equality => {
                "a local version goes only with `==` and `!=`"
            }
            None if operator == Operator::Compatible && version.release().len() < 2 => {
                "`~=` needs at least two release numbers"
            }
            None => return Ok(Self::Compare(operator, version)),
        };
        Err(fault.into())
    }
}

impl Specifier {
    pub(super) fn admits(&self, candidate: &Version) -> bool {
        let (operator, version) = match self {
            Self::Arbitrary(text) => return candidate.to_string() == *text,
            Self::Prefix { equal, prefix } => {
                return candidate.shares_prefix(prefix, prefix.release().len()) == *equal;
            }
            Self::Compare(operator, version) => (operator, version),
        };
        // A candidate's local part counts only against a specifier that has one.
        let public = (candidate.is_local() && !version.is_local()).then(|| candidate.public());
        let candidate = public.as_ref().unwrap_or(candidate);
        match operator {
            Operator::Equal => candidate == version,
            Operator::NotEqual => candidate != version,
            Operator::AtMost => candidate <= version,
            Operator::AtLeast => candidate >= version,
            Operator::Compatible => {
                candidate >= version
                    && candidate.shares_prefix(version, version.release().len() - 1)
            }
            // `<2` excludes the pre-releases of 2, and `>2` its post-releases.
            Operator::Below => {
                candidate < version
                    && (version.is_prerelease()
                        || !candidate.is_prerelease()
                        || *candidate < version.first_dev())
            }
            Operator::Above => {
                candidate > version && !(candidate.is_post() && candidate.before_post() == *version)
            }
        }
    }

    /// The micro releases of a Python at which this specifier's answer may change.
    fn turning_points(&self, python: Python) -> Option<[u64; 2]> {
        let version = match self {
            Self::Compare(_, version) | Self::Prefix { prefix: version, .. } => version,
            Self::Arbitrary(text) => &text.parse().ok()?,
        };
        match *version.release() {
            [major, minor, micro, ..] if (major, minor) == python.pair() => {
                Some([micro, micro + 1])
            }
            _ => None,
        }
    }

    fn canonical(&self) -> String {
        match self {
            Self::Arbitrary(text) => format!("==={text}"),
            Self::Prefix { equal, prefix } => {
                format!("{}={prefix}.*", if *equal { '=' } else { '!' })
            }
            Self::Compare(Operator::Compatible, version) => format!("~={version}"),
            Self::Compare(operator, version) => {
                format!("{}{}", operator.symbol(), version.shortest())
            }
        }
    }
}

/// Final releases of a Python that between them show every answer that the specifiers can give.
pub(super) fn telling_releases(
    python: Python,
    specifiers: &[Specifier],
) -> impl Iterator<Item = Version> {
    // Far more than any Python has had; it keeps a long list of specifiers from being quadratic.
    const MOST: usize = 128;
    let (major, minor) = python.pair();
    let turning = specifiers.iter().filter_map(move |specifier| specifier.turning_points(python));
    let micros = [0, 1].into_iter().chain(turning.flatten().take(MOST));
    micros.map(move |micro| Version::final_release([major, minor, micro]))
}

/// Specifiers that must all hold, such as `>=1.2, <2`.
#[derive(Clone, Debug, Default)]
pub struct Specifiers(Vec<Specifier>);

/// Reads a `Requires-Python` value, in which empty items are passed over.
impl FromStr for Specifiers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let items = text.split(',').filter(|item| !item.trim().is_empty());
        items.map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Specifiers {
    /// `None` for `===`, whose text the crate does not keep, and for a huge number.
    pub(super) fn from_parsed(parsed: &pep440_rs::VersionSpecifiers) -> Option<Self> {
        use pep440_rs::Operator as Parsed;
        let specifier = |parsed: &pep440_rs::VersionSpecifier| {
            let version = Version::from_parsed(parsed.version())?;
            let operator = match parsed.operator() {
                Parsed::Equal => Operator::Equal,
                Parsed::NotEqual => Operator::NotEqual,
                Parsed::TildeEqual => Operator::Compatible,
                Parsed::LessThanEqual => Operator::AtMost,
                Parsed::GreaterThanEqual => Operator::AtLeast,
                Parsed::LessThan => Operator::Below,
                Parsed::GreaterThan => Operator::Above,
                Parsed::ExactEqual => return None,
                star @ (Parsed::EqualStar | Parsed::NotEqualStar) => {
                    return Some(Specifier::Prefix {
                        equal: *star == Parsed::EqualStar,
                        prefix: version,
                    });
                }
            };
            Some(Specifier::Compare(operator, version))
        };
        parsed.iter().map(specifier).collect::<Option<_>>().map(Self)
    }

    /// What the author of an invalid value such as `>=3.6.*`, `3.8` or `>=3.6 <4` meant.
    pub(super) fn repair(text: &str) -> Self {
        let mut specifiers = Vec::new();
        let mut rest = text.split(';').next().unwrap_or_default();
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            let (before, after) = rest.split_at(start);
            let end = after.find(|c: char| !c.is_ascii_digit() && !".*".contains(c));
            let (number, after) = after.split_at(end.unwrap_or(after.len()));
            let operator = before.trim_matches(|c| !OPERATOR_CHARS.contains(&c));
            let stem = number.trim_end_matches(['.', '*']);
            let readings = [[operator, number], [operator, stem], [">=", stem]];
            specifiers.extend(readings.iter().find_map(|parts| parts.concat().parse().ok()));
            rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        }
        Self(specifiers)
    }

    pub fn admits(&self, version: &Version) -> bool {
        self.0.iter().all(|specifier| specifier.admits(version))
    }

    pub fn has_lower_bound(&self) -> bool {
        self.lower_bound().is_some() || self.is_pin()
    }

    pub fn has_upper_bound(&self) -> bool {
        let caps = |it: &Specifier| {
            use Operator::{AtMost, Below, Compatible};
            matches!(
                it,
                Specifier::Compare(AtMost | Below | Compatible, _)
                    | Specifier::Prefix { equal: true, .. }
            )
        };
        self.is_pin() || self.0.iter().any(caps)
    }

    /// Whether it names one version.
    pub fn is_pin(&self) -> bool {
        let pins = |it: &Specifier| {
            matches!(it, Specifier::Compare(Operator::Equal, _) | Specifier::Arbitrary(_))
        };
        self.0.iter().any(pins)
    }

    /// The version at which the range starts, unless it has no start or only one version.
    pub fn lower_bound(&self) -> Option<&Version> {
        use Operator::{Above, AtLeast, Compatible};
        let bounds = self.0.iter().filter_map(|specifier| match specifier {
            Specifier::Compare(AtLeast | Above | Compatible, version)
            | Specifier::Prefix { equal: true, prefix: version } => Some(version),
            _ => None,
        });
        bounds.max().filter(|version| version.release().iter().any(|&number| number != 0))
    }

    /// The Pythons of which some micro release is admitted.
    pub fn pythons(&self) -> Targets {
        let admitted =
            |&python: &Python| telling_releases(python, &self.0).any(|micro| self.admits(&micro));
        Python::all().filter(admitted).map(Targets::python).collect()
    }

    /// Whether every version that it admits comes before this one.
    pub fn stays_below(&self, version: &Version) -> bool {
        self.0.iter().any(|specifier| match specifier {
            Specifier::Compare(Operator::Below, bound) => bound <= version,
            Specifier::Compare(
                Operator::AtMost | Operator::Equal | Operator::Compatible,
                bound,
            )
            | Specifier::Prefix { equal: true, prefix: bound } => {
                bound < version && !specifier.admits(version)
            }
            Specifier::Arbitrary(text) => text.parse().is_ok_and(|it: Version| it < *version),
            _ => false,
        })
    }

    /// Whether a lower bound lies above an upper one. Subtler contradictions go unnoticed.
    pub fn bounds_cross(&self) -> bool {
        use Operator::{Above, AtLeast, AtMost, Below, Compatible, Equal};
        let bounds = |operators: &'static [Operator]| {
            self.0.iter().filter_map(move |specifier| match specifier {
                Specifier::Compare(operator, version) if operators.contains(operator) => {
                    Some((version.public(), *operator))
                }
                _ => None,
            })
        };
        let lower =
            bounds(&[Equal, Compatible, AtLeast, Above]).map(|(at, how)| (at, how == Above));
        let upper = bounds(&[Equal, AtMost, Below]).map(|(at, how)| (at, how != Below));
        match (lower.max(), upper.min()) {
            (Some((low, low_is_open)), Some((high, high_is_closed))) => {
                low > high || (low == high && (low_is_open || !high_is_closed))
            }
            _ => false,
        }
    }

    /// Equal for two spellings of one set.
    pub fn canonical(&self) -> String {
        let items: BTreeSet<String> = self.0.iter().map(Specifier::canonical).collect();
        Vec::from_iter(items).join(",")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str) -> Specifiers {
        text.parse().unwrap()
    }

    #[test]
    fn matches_as_packaging_does_where_the_crate_does_not() {
        for (specifiers, version, admitted) in [
            ("==1.1.*", "1", false),
            ("!=1.1.*", "1", true),
            ("==1.0.*", "1", true),
            ("<1.0rc1", "1.0a1", true),
            ("<1.0", "1.0a1", false),
            (">1.0a1", "1.0.post1", true),
            (">1.0", "1.0.post1", false),
            (">1.0", "1.0+local", false),
            (">=1", "2.0a1", true),
            ("~=1.4.2", "1.5", false),
            ("===1.0", "1.0.0", false),
            (">=3.6,", "3.7", true),
            ("<99999999999999999999999", "18446744073709551615", true),
        ] {
            let got = set(specifiers).admits(&version.parse().unwrap());
            assert_eq!(got, admitted, "{version} against {specifiers}");
        }
    }

    #[test]
    fn legacy_forms_are_invalid_and_repaired() {
        for (text, meant) in [
            (">=3.6.*", ">=3.6"),
            ("3.8", ">=3.8"),
            (">=3.6 <4", "<4,>=3.6"),
            ("~=3", ">=3"),
            (">=2.7,!=3.0.*!=3.1.*", "!=3.0.*,!=3.1.*,>=2.7"),
            (">=3.9; os_name == 'win32'", ">=3.9"),
        ] {
            assert!(text.parse::<Specifiers>().is_err(), "{text}");
            assert_eq!(Specifiers::repair(text).canonical(), meant);
        }
    }

    #[test]
    fn a_python_is_admitted_when_some_micro_release_is() {
        assert_eq!(set(">3.8,<3.11").pythons().describe_pythons(), "3.8 to 3.10");
        assert_eq!(set(">3.9.7,<=3.10").pythons().describe_pythons(), "3.9 to 3.10");
        assert_eq!(set(">=2.7,!=3.0.*,<3.2").pythons().describe_pythons(), "2.7, 3.1");
        assert_eq!(set("").pythons(), Targets::ALL);
    }

    #[test]
    fn notices_crossed_bounds() {
        for text in [">=3.8,<3.7", ">1,<=1", ">=1,<1", "==1,==2"] {
            assert!(set(text).bounds_cross(), "{text}");
        }
        for text in ["", ">=1,<=1", "==1,==1+local", "~=1.2,<1.3"] {
            assert!(!set(text).bounds_cross(), "{text}");
        }
    }
}
