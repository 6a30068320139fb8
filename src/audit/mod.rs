//! `inspect` and `diff`.

pub mod api;
