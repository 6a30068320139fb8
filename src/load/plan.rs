//! Which members a run must inflate.

use std::ops::BitOr;

/// What a rule or command needs beyond an artifact's listing and metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReadPlan(u16);

impl ReadPlan {
    pub const LISTING: Self = Self(0);
    /// The facts of each module, and the import model.
    pub const SOURCE: Self = Self(1);
    /// The SHA-256 of each member of a wheel, and of each module of an sdist.
    pub const DIGESTS: Self = Self(2);
    pub const NATIVE: Self = Self(4);
    pub const SECRETS: Self = Self(8);
    /// Modules reached as attributes of their parents.
    pub const ATTRIBUTES: Self = Self(16);
    /// The facts of an sdist's tests, docs and examples too.
    pub const ALL_SOURCE: Self = Self(32);
    /// Every member of a wheel inflated and held against its CRC.
    pub const INTEGRITY: Self = Self(64);
    /// The facts of initializers alone.
    pub const INITIALIZERS: Self = Self(128);

    /// A zip's local headers, and all else that no reading of a member depends on.
    pub const STRUCTURE: Self = Self(256);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether any of `others` is needed.
    pub fn any(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for ReadPlan {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.and(other)
    }
}
