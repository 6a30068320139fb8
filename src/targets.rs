//! The Pythons and platforms that code may run on, as a small bit set.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not, Sub};
use std::str::FromStr;

/// Python 2.7 takes slot 0 and 3.N takes slot N + 1.
const SLOTS: u8 = 32;

/// A feature release of Python: 2.7, or 3.0 to 3.30.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Python(u8);

impl Python {
    pub const TWO: Self = Self(0);
    /// The oldest release whose grammar and standard library are known.
    pub const OLDEST_KNOWN: Self = Self::three(7);
    /// The newest release whose grammar and standard library are known.
    pub const NEWEST_KNOWN: Self = Self::three(15);

    pub const fn three(minor: u8) -> Self {
        Self(minor + 1)
    }

    pub fn new(major: u64, minor: u64) -> Option<Self> {
        Self::all().find(|python| python.pair() == (major, minor))
    }

    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..SLOTS).map(Self)
    }

    /// The major and minor version.
    pub fn pair(self) -> (u64, u64) {
        match self.0 {
            0 => (2, 7),
            slot => (3, u64::from(slot - 1)),
        }
    }
}

impl fmt::Display for Python {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor) = self.pair();
        write!(f, "{major}.{minor}")
    }
}

impl FromStr for Python {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('.')
            .and_then(|(major, minor)| Self::new(major.parse().ok()?, minor.parse().ok()?))
            .ok_or_else(|| format!("`{text}` is not a Python version such as \"3.13\""))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Platform {
    Linux,
    MacOs,
    Windows,
    /// Any other system. Tests of the platform are never certain to name it.
    Other,
}

impl Platform {
    pub const ALL: [Self; 4] = [Self::Linux, Self::MacOs, Self::Windows, Self::Other];

    /// `sys.platform`, `os.name` and `platform.system()`.
    pub fn names(self) -> Option<PlatformNames> {
        let (sys_platform, os_name, system) = match self {
            Self::Linux => ("linux", "posix", "Linux"),
            Self::MacOs => ("darwin", "posix", "Darwin"),
            Self::Windows => ("win32", "nt", "Windows"),
            Self::Other => return None,
        };
        Some(PlatformNames { sys_platform, os_name, system })
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Linux => "Linux",
            Self::MacOs => "macOS",
            Self::Windows => "Windows",
            Self::Other => "other systems",
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PlatformNames {
    pub sys_platform: &'static str,
    pub os_name: &'static str,
    pub system: &'static str,
}

/// A set of (Python, platform) pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Targets([u32; Platform::ALL.len()]);

impl Targets {
    pub const NONE: Self = Self([0; 4]);
    pub const ALL: Self = Self([u32::MAX; 4]);
    /// Linux, macOS and Windows: what a wheel for `any` platform is held to.
    pub const DESKTOP: Self = Self([u32::MAX, u32::MAX, u32::MAX, 0]);

    /// This Python and all later ones, on every platform.
    pub const fn since(python: Python) -> Self {
        Self([u32::MAX << python.0; 4])
    }

    /// All Pythons older than this one, on every platform.
    pub const fn before(python: Python) -> Self {
        Self([!(u32::MAX << python.0); 4])
    }

    /// This Python and all older ones, on every platform.
    pub const fn through(python: Python) -> Self {
        Self([u32::MAX >> (SLOTS - 1 - python.0); 4])
    }

    pub const fn python(python: Python) -> Self {
        Self([1 << python.0; 4])
    }

    pub const fn platform(platform: Platform) -> Self {
        let mut slots = [0; 4];
        slots[platform as usize] = u32::MAX;
        Self(slots)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn contains(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    /// The Pythons present on some platform, oldest first.
    pub fn pythons(self) -> impl DoubleEndedIterator<Item = Python> {
        Python::all().filter(move |&python| self.intersects(Self::python(python)))
    }

    pub fn platforms(self) -> impl Iterator<Item = Platform> {
        let present = move |&platform: &Platform| self.intersects(Self::platform(platform));
        Platform::ALL.into_iter().filter(present)
    }

    /// The Pythons as ranges, such as `3.8 to 3.10, 3.13`.
    pub fn describe_pythons(self) -> String {
        let pythons: Vec<Python> = self.pythons().collect();
        let ranges = pythons.chunk_by(|a, b| *a != Python::TWO && a.0 + 1 == b.0);
        let ranges = ranges.map(|range| match range {
            [first, .., last] => format!("{first} to {last}"),
            _ => range[0].to_string(),
        });
        ranges.collect::<Vec<_>>().join(", ")
    }

    /// What sets these targets apart from `whole`, such as `Python 3.9 on Windows`.
    pub fn describe_within(self, whole: Self) -> String {
        let mut parts = Vec::new();
        let all_platforms = self.platforms().eq(whole.platforms());
        if all_platforms || !self.pythons().eq(whole.pythons()) {
            parts.push(format!("Python {}", self.describe_pythons()));
        }
        if !all_platforms {
            let names: Vec<String> = self.platforms().map(|name| name.to_string()).collect();
            parts.push(names.join(" and "));
        }
        parts.join(" on ")
    }

    fn zip(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self(std::array::from_fn(|i| combine(self.0[i], other.0[i])))
    }
}

impl BitAnd for Targets {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for Targets {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl Sub for Targets {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

impl Not for Targets {
    type Output = Self;
    fn not(self) -> Self {
        Self::ALL - self
    }
}

impl BitAndAssign for Targets {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Targets {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl FromIterator<Self> for Targets {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::NONE, Self::bitor)
    }
}

/// Where a condition holds. Outside `possible` it is false; between the two it is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Truth {
    pub certain: Targets,
    pub possible: Targets,
}

impl Truth {
    pub const TRUE: Self = Self::exactly(Targets::ALL);
    pub const FALSE: Self = Self::exactly(Targets::NONE);
    pub const UNKNOWN: Self = Self::at_most(Targets::ALL);

    pub const fn exactly(targets: Targets) -> Self {
        Self { certain: targets, possible: targets }
    }

    pub const fn at_most(targets: Targets) -> Self {
        Self { certain: Targets::NONE, possible: targets }
    }

    /// Evaluates a test on each Python; `None` means that it cannot be decided there.
    pub fn by_python(test: impl Fn(Python) -> Option<bool>) -> Self {
        Self::tabulate(Python::all().map(|python| (Targets::python(python), test(python))))
    }

    /// Evaluates a test on each platform; `None` means that it cannot be decided there.
    pub fn by_platform(test: impl Fn(PlatformNames) -> Option<bool>) -> Self {
        let row =
            |platform: Platform| (Targets::platform(platform), platform.names().and_then(&test));
        Self::tabulate(Platform::ALL.into_iter().map(row))
    }

    fn tabulate(rows: impl Iterator<Item = (Targets, Option<bool>)>) -> Self {
        rows.fold(Self::FALSE, |truth, (targets, holds)| match holds {
            Some(true) => truth | Self::exactly(targets),
            Some(false) => truth,
            None => truth | Self::at_most(targets),
        })
    }
}

impl BitAnd for Truth {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self { certain: self.certain & other.certain, possible: self.possible & other.possible }
    }
}

impl BitOr for Truth {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self { certain: self.certain | other.certain, possible: self.possible | other.possible }
    }
}

impl Not for Truth {
    type Output = Self;
    fn not(self) -> Self {
        Self { certain: !self.possible, possible: !self.certain }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn describes_only_what_differs_from_the_whole() {
        let whole = Targets::since(Python::three(9))
            & Targets::through(Python::three(13))
            & Targets::DESKTOP;
        let old = whole & Targets::before(Python::three(11));
        let windows = Targets::platform(Platform::Windows);
        assert_eq!(old.describe_within(whole), "Python 3.9 to 3.10");
        assert_eq!((whole & windows).describe_within(whole), "Windows");
        assert_eq!((old & windows).describe_within(whole), "Python 3.9 to 3.10 on Windows");
    }

    #[test]
    fn negation_keeps_the_unknown_unknown() {
        let windows = Truth::by_platform(|names| Some(names.os_name == "nt"));
        let other = Targets::platform(Platform::Other);
        assert!((!windows).possible.contains(other) && !(!windows).certain.intersects(other));
        assert!((!windows).certain.contains(Targets::platform(Platform::Linux)));
        assert_eq!(!Truth::UNKNOWN, Truth::UNKNOWN);
    }
}
