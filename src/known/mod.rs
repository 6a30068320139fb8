//! Which modules well-known projects install.
