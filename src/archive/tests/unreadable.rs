use std::fs::File;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::Format::{TarGz, Zip};
use super::tar_builder::{END, file, gzip, pax, symlink, tar_gz};
use super::zip_builder::{deflated, stored, with_end64, zip};
use super::*;

const TEXT: &[u8] = b"import os\nimport os\nimport os\n";

fn sample_zip() -> Vec<u8> {
    with_end64(&zip(&[deflated("p/a", TEXT).descriptor(b"", 4), stored("p/b", TEXT)]), 2, b"")
}

fn sample_tar() -> Vec<u8> {
    [pax(b'x', &["path=p/a"]), file("cut", TEXT), symlink("p/b", "a"), END.to_vec()].concat()
}

#[test]
fn a_file_of_another_kind_is_called_what_it_is() {
    for (bytes, expected) in [
        (&b""[..], "the file is empty"),
        (b"\n<!DOCTYPE html><title>404</title>", "it is an HTML or XML page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "it is a Git LFS pointer"),
        (b"Not Found\n", "it is text"),
        (b"BZh91AY", "it is a bzip2 file"),
        (&noise(99), "it is data in an unknown format"),
        (&sample_tar(), "it is an uncompressed tar archive"),
    ] {
        assert_fatal(Zip, bytes, expected);
        assert_fatal(TarGz, bytes, expected);
    }
    assert_fatal(Zip, &gzip(&sample_tar()), "not a zip archive: it is a gzip file");
    assert_fatal(TarGz, &sample_zip(), "not a gzipped tar archive: it is a zip archive");
}

#[test]
fn a_missing_file_or_a_folder_cannot_be_read() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path(), &folder.path().join("absent")] {
        let problem = worded(read(path, Zip, &Keep(Want::Any)).unwrap_err());
        assert!(problem.message.starts_with("the file cannot be read: "), "{problem:?}");
    }
}

#[test]
fn every_truncation_is_called_one() {
    for (format, bytes) in [(Zip, sample_zip()), (TarGz, gzip(&sample_tar()))] {
        for size in 4..bytes.len() {
            assert_fatal(format, &bytes[..size], "truncated");
        }
    }
}

struct Resize<'a>(&'a Path, u64);

impl Visitor for Resize<'_> {
    type Facts = ();

    fn want(&self, _: &Entry) -> Want {
        File::options().write(true).open(self.0).unwrap().set_len(self.1).unwrap();
        Want::Any
    }

    fn visit(&self, _: &Entry, _: Contents<'_>) {}
}

#[test]
fn a_file_that_shrinks_or_grows_meanwhile_is_said_to_have_changed() {
    let data = noise(300_000);
    for (format, bytes) in [(Zip, zip(&[stored("a", &data)])), (TarGz, tar_gz(&[file("a", &data)]))]
    {
        for new_size in [100, 900_000] {
            let file = on_disk(&bytes);
            let problem = read(file.path(), format, &Resize(file.path(), new_size)).unwrap_err();
            assert_eq!(worded(problem).message, "the file changed while it was being read");
        }
    }
}

fn damage(mut bytes: Vec<u8>, changes: &[(Index, u8)]) -> Vec<u8> {
    for (index, byte) in changes {
        *index.get_mut(&mut bytes) = *byte;
    }
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_never_panics_and_never_passes_other_contents(
        changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0xff)]), 1..5),
    ) {
        for (format, bytes) in [(Zip, sample_zip()), (TarGz, gzip(&sample_tar()))] {
            if let Ok(listing) = read_with(format, &damage(bytes, &changes), &Keep(Want::Any)) {
                for (_, facts) in &listing.files {
                    match facts {
                        Some(contents) => prop_assert_eq!(contents, TEXT),
                        None => prop_assert!(!listing.defects.is_empty()),
                    }
                }
            }
        }
        if let Ok(listing) = read_with(TarGz, &gzip(&damage(sample_tar(), &changes)), &Keep(Want::Any)) {
            prop_assert!(listing.files.iter().all(|(entry, _)| entry.size == TEXT.len() as u64));
        }
    }
}
