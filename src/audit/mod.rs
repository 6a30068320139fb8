//! `inspect` and `diff`.
