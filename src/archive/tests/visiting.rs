use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::Format::{TarGz, Zip};
use super::tar_builder::{file, tar_gz};
use super::zip_builder::{deflated, stored, with_end64, zip};
use super::*;

/// Reads one chunk of a stream and no more. Its facts say whether it was given a stream.
struct Glance(Want);

impl Visitor for Glance {
    type Facts = bool;

    fn want(&self, _: &Entry) -> Want {
        self.0
    }

    fn visit(&self, _: &Entry, contents: Contents<'_>) -> bool {
        assert!(rayon::current_thread_index().is_some(), "the pool's stacks are the deep ones");
        let Contents::Stream(stream, _) = contents else { return false };
        stream.fill_buf().is_ok()
    }
}

fn large() -> Vec<u8> {
    noise(1000).repeat(2200)
}

#[test]
fn large_members_are_streamed_unless_wanted_whole() {
    let data = large();
    for (format, bytes) in [
        (Zip, zip(&[deflated("large", &data), stored("small", b"x")])),
        (Zip, zip(&[stored("large", &data), stored("small", b"x")])),
        (TarGz, tar_gz(&[file("large", &data), file("small", b"x")])),
    ] {
        for (want, expected) in [
            (Want::Any, [Some(&true), Some(&false)]),
            (Want::Whole, [Some(&false), Some(&false)]),
            (Want::Skip, [None, None]),
        ] {
            let listing = read_with(format, &bytes, &Glance(want)).unwrap();
            listing.assert_faults(&[]);
            assert_eq!([listing.facts("large"), listing.facts("small")], expected);
            assert_eq!(listing.files[0].0.crc32, Some(crc32fast::hash(&data)));
        }
        assert!(list(format, &bytes).facts("large") == Some(&data));
    }
}

#[test]
fn a_stream_is_verified_to_its_end_and_a_skipped_member_is_not_inflated() {
    let bytes = zip(&[deflated("large", &large()).both(|header| header.crc32 ^= 1)]);
    let listing = read_with(Zip, &bytes, &Glance(Want::Any)).unwrap();
    listing.assert_faults(&["error: CRC-32"]);
    assert_eq!(listing.facts("large"), None);
    read_with(Zip, &bytes, &Glance(Want::Skip)).unwrap().assert_faults(&[]);
}

#[test]
fn more_members_than_sixteen_bits_count_are_listed() {
    let members: Vec<_> = (0..66_000).map(|index| stored(index.to_string(), b"")).collect();
    let bytes = zip_builder::patch_end(with_end64(&zip(&members), 66_000, b""), 8, &[0xff; 4]);
    let listing = read_with(Zip, &bytes, &Keep(Want::Skip)).unwrap();
    listing.assert_faults(&[]);
    assert_eq!(listing.files.len(), 66_000);
}

#[test]
fn any_number_of_threads_gives_the_same_listings_of_archives_read_together() {
    let contents: Vec<_> = (0..60).map(|index| noise(index * 97 % 5000 * 3)).collect();
    let numbered =
        || contents.iter().enumerate().map(|(index, bytes)| (format!("p/{index}"), bytes));
    let damaged = |(name, bytes): (String, &Vec<u8>)| {
        let flip = u32::from(name.ends_with('7'));
        deflated(name, bytes).both(|header| header.crc32 ^= flip)
    };
    let wheel = on_disk(&zip(&numbered().map(damaged).collect::<Vec<_>>()));
    let sdist =
        on_disk(&tar_gz(&numbered().map(|(name, bytes)| file(name, bytes)).collect::<Vec<_>>()));
    let archives = [(wheel.path(), Zip), (sdist.path(), TarGz)].repeat(4);

    let [alone, two, many] = [1, 2, 8].map(|threads| {
        ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let listings = archives
                .par_iter()
                .map(|(path, format)| read(path, *format, &Keep(Want::Any)).unwrap());
            listings.map(|listing| (listing.files, listing.defects)).collect::<Vec<_>>()
        })
    });
    assert!(alone == two && alone == many);
    assert_eq!(alone[0].1.len(), 6);
    assert!(alone[1].0.iter().map(|(_, facts)| facts.as_ref()).eq(contents.iter().map(Some)));
}
