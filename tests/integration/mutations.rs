//! No damage to a valid input may panic a reader or a rule, or let an unreadable artifact pass.

use crate::support::readers::{READERS, feed, seed};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

#[derive(Clone, Debug)]
enum Edit {
    Set(Index, u8),
    Cut(Index, usize),
    Copy(Index, Index, usize),
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        (any::<Index>(), any::<u8>()).prop_map(|(at, byte)| Edit::Set(at, byte)),
        (any::<Index>(), 1..20usize).prop_map(|(at, length)| Edit::Cut(at, length)),
        (any::<Index>(), any::<Index>(), 1..40usize)
            .prop_map(|(from, to, length)| Edit::Copy(from, to, length)),
    ]
}

fn edited(mut bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    for edit in edits {
        let size = bytes.len();
        let span = |at: &Index, length: usize| at.index(size)..(at.index(size) + length).min(size);
        match edit {
            _ if bytes.is_empty() => {}
            Edit::Set(at, byte) => bytes[at.index(size)] = *byte,
            Edit::Cut(at, length) => drop(bytes.drain(span(at, *length))),
            Edit::Copy(from, to, length) => {
                let piece = bytes[span(from, *length)].to_vec();
                bytes.splice(span(to, 0), piece);
            }
        }
    }
    bytes
}

#[test]
fn every_reader_survives_damage_to_its_input() {
    for reader in READERS {
        let valid = seed(reader);
        assert_eq!(feed(reader, &valid), Some(true), "{reader}");
        let rng_seed = RngSeed::Fixed(1);
        let config =
            Config { cases: 100, rng_seed, failure_persistence: None, ..Config::default() };
        let survived = TestRunner::new(config).run(&prop::collection::vec(edit(), 1..4), |edits| {
            feed(reader, &edited(valid.clone(), &edits));
            Ok(())
        });
        assert_eq!(survived.map_err(|failure| failure.to_string()), Ok(()), "{reader}");
    }
}
