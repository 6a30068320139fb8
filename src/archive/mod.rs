//! Zip and tar.gz files, read in memory and within limits.
