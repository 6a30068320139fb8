//! Which members a run must inflate.

bitflags::bitflags! {
    /// What a rule or command needs beyond an artifact's listing and metadata.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ReadPlan: u16 {
        /// The facts of each module, and the import model.
        const SOURCE = 1;
        /// The SHA-256 of each member of a wheel, and of each module of an sdist.
        const DIGESTS = 1 << 1;
        const NATIVE = 1 << 2;
        const SECRETS = 1 << 3;
        /// Modules reached as attributes of their parents.
        const ATTRIBUTES = 1 << 4;
        /// The facts of an sdist's tests, docs and examples too.
        const ALL_SOURCE = 1 << 5;
        /// Every member of a wheel inflated and held against its CRC.
        const INTEGRITY = 1 << 6;
        /// The facts of `__init__.py` files alone.
        const INITIALIZERS = 1 << 7;
        /// A zip's local headers, and all else that no reading of a member depends on.
        const STRUCTURE = 1 << 8;
        /// The programs of a wheel's `tests/test_*.py` too, on which no rule rests.
        const TESTS = 1 << 9;
        /// Which small members are Git LFS pointers.
        const POINTERS = 1 << 12;
        /// The lines of an sdist's C and Cython files that name other files.
        const INCLUDES = 1 << 13;
        /// The checkout that the command runs in, if no source tree is named.
        const CHECKOUT = 1 << 14;
        /// The modules of the requirements, at the versions that they allow.
        const REQUIREMENTS = 1 << 15;
    }
}

impl ReadPlan {
    pub const LISTING: Self = Self::empty();
}
