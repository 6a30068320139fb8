//! The files that the packaging specifications define.
