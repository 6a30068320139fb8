use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

/// A file of zeros with little-endian values, each an offset, a width and the value, put into it.
fn image(size: usize, fields: &[(usize, usize, u64)], strings: &[(usize, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; size];
    for (offset, width, value) in fields {
        bytes[*offset..][..*width].copy_from_slice(&value.to_le_bytes()[..*width]);
    }
    for (offset, string) in strings {
        bytes[*offset..][..string.len()].copy_from_slice(string);
    }
    bytes
}

/// An x86-64 library whose tables all lie past the head. It needs the name at `needed` in its
/// string table, and has 9000 bytes of debug information.
fn elf(needed: u64, dynamic_flags: u64) -> Vec<u8> {
    let header = [
        (16, 2, 3),
        (18, 2, 62),
        (32, 8, 64),
        (40, 8, 22_000),
        (54, 2, 56),
        (56, 2, 2),
        (60, 2, 2),
    ];
    let load = [(64, 4, 1), (80, 8, 0x10000), (96, 8, 22_000)];
    let dynamic = [(120, 4, 2), (128, 8, 21_000), (152, 8, 48)];
    let entries =
        [(21_000, 8, 1), (21_008, 8, needed), (21_016, 8, 5), (21_024, 8, 0x10000 + 20_000)];
    let flags = [(21_032, 8, 0x6fff_fffb), (21_040, 8, dynamic_flags)];
    let sections =
        [(22_004, 4, 1), (22_008, 8, 2), (22_032, 8, 5000), (22_068, 4, 1), (22_096, 8, 9000)];
    let names = b"\0libc.so.6\0libc.musl-x86_64.so.1\0PyInit_a\0";
    let fields = [&header[..], &load, &dynamic, &entries, &flags, &sections].concat();
    image(22_128, &fields, &[(0, b"\x7fELF\x02\x01\x01"), (20_000, names)])
}

fn mach_o(cpu: u64, file_type: u64) -> Vec<u8> {
    let header = [(0, 4, 0xfeed_facf), (4, 4, cpu), (12, 4, file_type), (16, 4, 1), (20, 4, 72)];
    let segment = [(32, 4, 0x19), (36, 4, 72), (80, 8, 50)];
    image(200, &[&header[..], &segment].concat(), &[(40, b"__DWARF")])
}

fn universal() -> Vec<u8> {
    let table = [0xcafe_babe, 2, 0x0100_0007, 0, 1000, 200, 0, 0x0100_000c, 0, 20_000, 200, 0];
    let table = table.map(u32::to_be_bytes).concat();
    let slices = [mach_o(0x0100_0007, 8), mach_o(0x0100_000c, 8)];
    image(20_200, &[], &[(0, &table), (1000, &slices[0]), (20_000, &slices[1])])
}

fn pe(machine: u64, flags: u64, runtime_size: u64) -> Vec<u8> {
    let header = [(60, 4, 64), (68, 2, machine), (70, 2, 1), (84, 2, 224), (86, 2, flags)];
    let rest = [(300, 4, runtime_size), (328, 4, 70), (348, 4, 0x0200_0000)];
    image(400, &[&header[..], &rest].concat(), &[(0, b"MZ"), (64, b"PE"), (312, b"/4")])
}

fn probe(bytes: &[u8], chunk_size: usize) -> Option<Native> {
    let mut probe = NativeProbe::new(bytes.len() as u64);
    bytes.chunks(chunk_size).for_each(|chunk| probe.feed(chunk));
    probe.finish()
}

#[test]
fn binaries_are_described_whatever_the_chunks() {
    let big_endian = image(64, &[], &[(0, b"\x7fELF\x02\x02\x01"), (16, &[0, 2, 0, 22])]);
    let narrow = image(52, &[(16, 2, 1), (18, 2, 40)], &[(0, b"\x7fELF\x01\x01\x01")]);
    for (bytes, description, libc, debug_size) in [
        (elf(1, 0), "ELF x86-64 shared library", Some(Libc::Glibc), 9000),
        (elf(11, 0), "ELF x86-64 shared library", Some(Libc::Musl), 9000),
        (elf(0, 0x0800_0000), "ELF x86-64 executable", None, 9000),
        (big_endian, "ELF s390x executable", None, 0),
        (narrow, "ELF ARM object file", None, 0),
        (mach_o(0x0100_000c, 2), "Mach-O ARM64 executable", None, 50),
        (universal(), "Mach-O x86-64+ARM64 shared library", None, 100),
        (pe(0x8664, 0x2000, 0), "PE x86-64 shared library", None, 70),
        (pe(0x14c, 0, 0), "PE x86 executable", None, 70),
        (pe(0x14c, 0x2000, 72), "PE other-architecture shared library", None, 70),
    ] {
        for chunk_size in [1, 3, 7, 13, 25, 20_005, usize::MAX] {
            let native = probe(&bytes, chunk_size).unwrap();
            assert_eq!(
                (&*native.to_string(), native.libc, native.debug_size),
                (description, libc, debug_size)
            );
            assert_eq!(native.names_module_hook, description.starts_with("ELF x86-64"));
        }
    }
}

#[test]
fn lookalikes_are_not_binaries() {
    let java_class = image(2000, &[], &[(0, b"\xca\xfe\xba\xbe\0\0\0\x34")]);
    for bytes in
        [&b""[..], b"MZ", b"\x7fELF", b"import os\n", &b"MZ,Mozambique\n".repeat(9), &java_class]
    {
        assert_eq!(probe(bytes, usize::MAX), None);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_headers_read_the_same_in_any_chunks(
        changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0xff)]), 1..12),
        chunk_size in 500..9000_usize,
    ) {
        for mut bytes in [elf(1, 0), mach_o(7, 6), universal(), pe(0x14c, 0, 0)] {
            for (index, byte) in &changes {
                *index.get_mut(&mut bytes[4..180]) = *byte;
            }
            prop_assert_eq!(probe(&bytes, chunk_size), probe(&bytes, usize::MAX));
        }
    }
}
