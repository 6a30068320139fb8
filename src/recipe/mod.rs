//! What an sdist's build configuration says, read without running it.
