//! Where code runs: on which Pythons and platforms, and with what installed.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Sub};

use crate::targets::{Targets, Truth};

/// A set of environments. Every target is there twice, so that one run tells what no install can
/// cure from what only a plain install lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Envs {
    /// With the distribution's requirements, and nothing else.
    pub plain: Targets,
    /// With every third-party module that it imports.
    pub full: Targets,
}

impl Envs {
    pub const NONE: Self = Self::both(Targets::NONE);
    pub const ALL: Self = Self::both(Targets::ALL);

    pub const fn both(targets: Targets) -> Self {
        Self { plain: targets, full: targets }
    }

    pub const fn plain(targets: Targets) -> Self {
        Self { plain: targets, full: Targets::NONE }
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

    /// The targets that it has whatever is installed.
    pub fn always(self) -> Targets {
        self.plain & self.full
    }
}

impl BitAnd for Envs {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self { plain: self.plain & other.plain, full: self.full & other.full }
    }
}

impl BitOr for Envs {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self { plain: self.plain | other.plain, full: self.full | other.full }
    }
}

impl BitOrAssign for Envs {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for Envs {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { plain: self.plain - other.plain, full: self.full - other.full }
    }
}

/// As [`Truth`], over environments: where something is so for certain, and where it may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    pub certain: Envs,
    pub possible: Envs,
}

impl Flow {
    pub const ALWAYS: Self = Self::exactly(Envs::ALL);
    pub const NEVER: Self = Self::exactly(Envs::NONE);
    pub const MAYBE: Self = Self::at_most(Envs::ALL);

    pub const fn exactly(envs: Envs) -> Self {
        Self { certain: envs, possible: envs }
    }

    pub const fn at_most(envs: Envs) -> Self {
        Self { certain: Envs::NONE, possible: envs }
    }

    pub fn is_never(self) -> bool {
        self.possible.is_empty()
    }

    pub fn only(self, envs: Envs) -> Self {
        self & Self::exactly(envs)
    }

    pub fn without(self, envs: Envs) -> Self {
        Self { certain: self.certain - envs, possible: self.possible - envs }
    }

    /// The targets on which it is so with everything installed, unless a plain install avoids it.
    pub fn incurable(self) -> Targets {
        self.certain.full & self.possible.plain
    }
}

impl From<bool> for Flow {
    fn from(holds: bool) -> Self {
        if holds { Self::ALWAYS } else { Self::NEVER }
    }
}

impl From<Truth> for Flow {
    fn from(truth: Truth) -> Self {
        Self { certain: Envs::both(truth.certain), possible: Envs::both(truth.possible) }
    }
}

impl BitAnd for Flow {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self { certain: self.certain & other.certain, possible: self.possible & other.possible }
    }
}

impl BitOr for Flow {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self { certain: self.certain | other.certain, possible: self.possible | other.possible }
    }
}

impl Not for Flow {
    type Output = Self;
    fn not(self) -> Self {
        Self { certain: Envs::ALL - self.possible, possible: Envs::ALL - self.certain }
    }
}
