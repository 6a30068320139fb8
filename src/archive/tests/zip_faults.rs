use std::io::Write;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::zip_builder::*;
use super::{Format::Zip, assert_fatal, list};

const TEXT: &[u8] = b"import os\nimport os\nimport os\n";
const UTF8: u16 = 1 << 11;

fn module() -> Member {
    deflated("a.py", TEXT)
}

#[track_caller]
fn assert_faults(members: &[Member], expected: &[&str]) {
    list(Zip, &zip(members)).assert_faults(expected);
}

#[test]
fn what_real_writers_produce_passes() {
    let mut writer = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    writer.add_directory("acme", options).unwrap();
    for (name, options) in [("acme/é.py", options), ("acme/wide.py", options.large_file(true))] {
        writer.start_file(name, options).unwrap();
        writer.write_all(TEXT).unwrap();
    }
    writer.set_comment("built today").unwrap();
    let listing = list(Zip, writer.finish().unwrap().get_ref());
    listing.assert_faults(&[]);
    assert_eq!(listing.paths(), ["acme/é.py", "acme/wide.py"]);
    assert_eq!(listing.facts("acme/wide.py").unwrap(), TEXT);
}

#[test]
fn harmless_oddities_pass() {
    let members = [
        stored("./a//b.txt", TEXT),
        deflated("empty", b""),
        deflated("no-data", b"").data(Vec::new()),
        deflated("folder/", b""),
        // The `zip` crate rejects this malformed timestamp, and Python does not.
        module().both(|header| header.extras = extra(0x5455, &[7, 1])),
    ];
    let listing = list(Zip, &with_end64(&zip(&members), 5, b""));
    listing.assert_faults(&[]);
    assert_eq!(listing.paths(), ["a/b.txt", "empty", "no-data", "a.py"]);
    assert!(listing.files.iter().all(|(_, facts)| facts.is_some()));
    assert_faults(&[], &[]);
}

#[test]
fn data_descriptors_of_every_form_are_one_refusal() {
    let members = [
        deflated("a", TEXT).descriptor(b"PK\x07\x08", 4),
        deflated("b", b"").descriptor(b"PK\x07\x08", 8),
        deflated("c", TEXT).descriptor(b"", 4),
        stored("d", b"").descriptor(b"", 8),
        stored("e", b"").descriptor(b"PK\x07\x08", 4),
    ];
    assert_faults(&members, &["refusal: data descriptor, which PyPI refuses (and 4 more like it)"]);
    let wrong = module().descriptor(b"", 4).with(|member| member.after[0] ^= 1);
    assert_faults(
        &[wrong],
        &["error: descriptor that is missing or disagrees", "refusal: descriptor"],
    );
}

#[test]
fn duplicates_are_named() {
    let listing = list(Zip, &zip(&[module(), stored("b", b""), deflated("./a.py", b"later")]));
    listing.assert_faults(&["error: `a.py` is stored more than once"]);
    assert_eq!(listing.facts("a.py").unwrap(), b"later");
    assert_faults(
        &[stored(b"\x82", b""), stored("é", b"").both(|header| header.flags = UTF8)],
        &["error: `é` is stored more than once", "refusal: not stored as UTF-8"],
    );
    assert_faults(&[stored("a/", b""), stored("a/", b"")], &["refusal: stored twice"]);
}

#[test]
fn a_file_may_not_be_a_folder_too() {
    let members = ["a", "a.b", "a/b", "c", "c/", "d", "d-e/f"].map(|name| stored(name, b""));
    assert_faults(&members, &["error: `a` is both a folder", "error: `c` is both a folder"]);
}

#[test]
fn unsafe_names_are_errors() {
    for (name, expected) in [
        ("/a", "error: absolute"),
        ("C:/a", "error: absolute"),
        ("\\\\host\\a", "error: absolute"),
        ("p/../c", "error: `..` component"),
        ("..\\c", "error: `..` component"),
        ("p\\a.py", "error: backslash"),
        ("q\\", "error: backslash"),
        ("a.py\0.txt", "error: NUL"),
        ("", "error: no name"),
        ("q/", "error: holds data"),
        ("a\nb", "refusal: control character"),
    ] {
        assert_faults(&[stored(name, TEXT)], &[expected]);
    }
    assert_faults(&[stored("a..b/..c", TEXT)], &[]);
}

#[test]
fn a_dot_prefix_hides_the_metadata_of_a_wheel() {
    assert_faults(&[stored("./a-1.dist-info/METADATA", TEXT)], &["error: leading `./`"]);
}

#[test]
fn names_are_decoded_by_their_flag() {
    assert_faults(&[stored("é.py", b"")], &["error: unpacks it as another: `├⌐.py`"]);
    assert_faults(
        &[stored(b"\xff", b"").both(|h| h.flags = UTF8)],
        &["error: marked as UTF-8 and is not"],
    );
    assert_eq!(list(Zip, &zip(&[stored(b"\x80\xe1\xff", b"")])).paths(), ["Çß\u{a0}"]);
}

#[test]
fn a_unicode_path_field_may_not_rename() {
    let field = |of: &[u8], name: &[u8]| {
        extra(0x7075, &[&[1][..], &crc32fast::hash(of).to_le_bytes(), name].concat())
    };
    let with_central = |field| module().with(|member| member.central.extras = field);
    let renamed = list(Zip, &zip(&[with_central(field(b"a.py", b"z.py"))]));
    renamed.assert_faults(&["error: second name in a Unicode path field"]);
    assert_eq!(renamed.paths(), ["a.py"]);
    assert_faults(&[with_central(field(b"a.py", b"a.py"))], &[]);
    assert_faults(&[with_central(field(b"stale", b"z.py"))], &[]);
    assert_faults(&[with_central(field(b"a.py", b"a.py").repeat(2))], &["error: has two zip64 or"]);
    let local = module().with(|member| member.local.extras = field(b"a.py", b"z.py"));
    assert_faults(&[local], &["error: another name in its local header"]);
}

#[test]
fn links_and_devices_are_errors() {
    assert_faults(&[module().with(|member| member.mode = 0o120_777)], &["error: symbolic link"]);
    assert_faults(&[module().with(|member| member.mode = 0o020_644)], &["error: device"]);
    assert_faults(&[module().with(|member| member.mode = 0o100_755)], &[]);
}

#[test]
fn local_headers_must_agree_with_the_directory() {
    let check = |change: fn(&mut Header), expected| {
        assert_faults(&[module().with(|member| change(&mut member.local))], &[expected]);
    };
    check(|local| local.name = b"b.py".to_vec(), "error: another name");
    check(|local| local.size += 1, "error: another size");
    check(|local| local.compressed_size -= 1, "error: another size");
    check(|local| local.crc32 ^= 1, "error: another size or checksum");
    check(|local| local.method = 0, "error: another method");
    check(|local| local.extras = vec![9, 9, 9, 0], "refusal: extra field");
    check(|local| local.extras = extra(1, &[0; 16]).repeat(2), "refusal: extra field");
    check(|local| local.extras = extra(1, &[0; 12]), "refusal: extra field");
    check(|local| local.extras = extra(1, &[0; 8]), "refusal: extra field");
}

#[test]
fn damaged_contents_are_errors_and_give_no_facts() {
    let data = module().data;
    let trailer = [crc32fast::hash(TEXT), TEXT.len() as u32].map(u32::to_le_bytes).concat();
    for (member, expected) in [
        (module().both(|header| header.crc32 ^= 1), "error: CRC-32"),
        (stored("a.py", TEXT).both(|header| header.crc32 ^= 1), "error: CRC-32"),
        (module().both(|header| header.size = 99), "error: size that the zip declares"),
        (module().both(|header| header.size = 5), "error: size that the zip declares"),
        (stored("a.py", TEXT).both(|header| header.size = 5), "error: size that the zip declares"),
        (module().data(vec![0xff; 20]), "error: cannot be inflated"),
        (module().data(data[..data.len() - 3].to_vec()), "error: cannot be inflated"),
        (module().data([&data[..], b"junk"].concat()), "error: bytes after its compressed data"),
        (module().data([data, trailer].concat()), "error: bytes after its compressed data"),
        (module().both(|header| header.flags = 1), "error: encrypted"),
        (module().both(|header| header.flags = 1 << 5), "error: zip feature"),
        (module().both(|header| header.method = 12), "error: compression method: bzip2"),
    ] {
        let listing = list(Zip, &zip(&[member, stored("b", TEXT)]));
        listing.assert_faults(&[expected]);
        assert_eq!((listing.facts("a.py"), listing.facts("b").unwrap().as_slice()), (None, TEXT));
    }
}

#[test]
fn stray_bytes_are_refusals() {
    let plain = zip(&[module()]);
    for (bytes, expected) in [
        ([b"#!/bin/sh\n", &plain[..]].concat(), "refusal: precede"),
        ([b"#!/bin/sh\n", &with_end64(&plain, 1, b"")[..]].concat(), "refusal: precede"),
        (zip_after(b"#!/bin/sh\n".to_vec(), &[module()]), "refusal: precede"),
        ([&plain[..], b"junk"].concat(), "refusal: follow the zip's end record"),
        (zip(&[module().with(|member| member.after = vec![0; 9])]), "refusal: belong to no member"),
        (zip(&[module().with(|member| member.comment = b"hi".to_vec())]), "refusal: has a comment"),
        (patch_end(plain.clone(), 8, &[2]), "refusal: two different member counts"),
        (patch_end(plain.clone(), 20, &[5]), "refusal: comment is shorter"),
        (with_end64(&plain, 1, b"data"), "refusal: extensible data"),
    ] {
        let listing = list(Zip, &bytes);
        listing.assert_faults(&[expected]);
        assert_eq!(listing.facts("a.py").unwrap(), TEXT);
    }
}

#[test]
fn members_that_only_some_readers_find_are_errors() {
    let hidden = || stored("hidden.py", TEXT).with(|member| member.is_unlisted = true);
    assert_faults(&[module(), hidden()], &["error: `a.py` is followed by a member"]);
    assert_faults(&[hidden(), module()], &["error: starts with a member"]);
    let pair = zip(&[module(), stored("b", TEXT)]);
    list(Zip, &[zip(&[stored("c", TEXT)]), pair.clone()].concat())
        .assert_faults(&["error: starts with a member"]);

    let undercounted = list(Zip, &patch_end(pair.clone(), 8, &[1, 0, 1, 0]));
    undercounted.assert_faults(&["error: wrong member count"]);
    assert_eq!(undercounted.paths(), ["a.py", "b"]);
    let two_counts = patch_end(with_end64(&pair, 2, b""), 8, &[1, 0, 1, 0]);
    list(Zip, &two_counts).assert_faults(&["error: zip64 end record disagree"]);
}

#[test]
fn the_second_reader_catches_a_directory_that_python_passes_over() {
    // The end record's offset points at a directory in the prefix, and Python goes by its size.
    let decoy = zip(&[stored("a.py", b"decoy")]);
    let mut prefix = decoy[..decoy.len() - 22].to_vec();
    prefix[..4].fill(0);
    list(Zip, &[prefix, zip(&[stored("a.py", b"other")])].concat())
        .assert_faults(&["error: the zip is ambiguous", "refusal: precede"]);
}

#[test]
fn misplaced_and_overlapping_members_are_errors() {
    let at = |offset| stored("b", TEXT).with(|member| member.offset = Some(offset));
    for (members, expected) in [
        ([module(), at(0)], "`a.py` overlaps"),
        (
            [module().both(|header| header.compressed_size += 9), stored("b", b"")],
            "`a.py` overlaps",
        ),
        ([module(), at(1 << 30)], "`b` is corrupt: it is not where"),
    ] {
        let problems = list(Zip, &zip(&members)).defects;
        assert!(
            problems.iter().any(|problem| problem.to_string().contains(expected)),
            "{problems:#?}"
        );
    }
}

#[test]
fn a_damaged_directory_is_fatal() {
    let plain = zip(&[module()]);
    assert_fatal(Zip, &patch_end(plain.clone(), 12, &[49]), "central directory is damaged");
    assert_fatal(Zip, &patch_end(plain.clone(), 16, &[255]), "not where its end record says");
    let bad_extra = module().with(|member| member.central.extras = vec![9, 9, 9, 0]);
    assert_fatal(Zip, &zip(&[bad_extra]), "central directory is damaged");
    let mut no_end64 = with_end64(&plain, 1, b"");
    no_end64[plain.len() - 22] = 0;
    assert_fatal(Zip, &no_end64, "zip64 end record is missing");
}

#[test]
fn a_widespread_fault_names_some_members_and_counts_the_rest() {
    let members: Vec<_> = (0..50).map(|index| stored(format!("/{index}"), b"")).collect();
    let problems = list(Zip, &zip(&members)).defects;
    assert_eq!(problems.len(), 21);
    assert!(problems[20].to_string().starts_with("each of 30 more members is an absolute path"));
}
