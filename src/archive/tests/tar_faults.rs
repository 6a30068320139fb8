use super::tar_builder::*;
use super::{Format::TarGz, assert_fatal, list, zip_builder};

const TEXT: &[u8] = b"import os\n";

fn module() -> Vec<u8> {
    file("p/a.py", TEXT)
}

#[track_caller]
fn assert_faults(members: &[Vec<u8>], expected: &[&str]) {
    list(TarGz, &tar_gz(members)).assert_faults(expected);
}

#[test]
fn what_real_writers_produce_passes() {
    let [gnu_name, pax_name] = ["g", "é"].map(|letter| format!("p/{}", letter.repeat(150)));
    let members = [
        pax(b'g', &["comment=0123abcd"]),
        member(b'5', "./", b""),
        member(b'5', "./p/", b""),
        member(0, "p/old-style/", b""),
        file("./p/a.py", TEXT),
        member(b'L', "././@LongLink", format!("{gnu_name}\0").as_bytes()),
        file("cut", TEXT),
        pax(b'x', &["mtime=1.5", "SCHILY.xattr.note=a\nb", &format!("path={pax_name}"), "size=10"]),
        file("cut", TEXT),
    ];
    // bsdtar pads the compressed stream with zeros.
    let listing = list(TarGz, &[tar_gz(&members), vec![0; 700]].concat());
    listing.assert_faults(&[]);
    assert_eq!(listing.paths(), ["p/a.py", &gnu_name, &pax_name]);
    assert_eq!(listing.facts(&pax_name).unwrap(), TEXT);
    assert_eq!(listing.files[0].0.crc32, Some(crc32fast::hash(TEXT)));
}

#[test]
fn a_second_gzip_member_is_read_and_reported() {
    let listing = list(TarGz, &[gzip(&module()), tar_gz(&[file("p/b.py", TEXT)])].concat());
    listing.assert_faults(&["error: second gzip member"]);
    assert_eq!(listing.paths(), ["p/a.py", "p/b.py"]);
    list(TarGz, &[gzip(&module()), gzip(&END), gzip(b"")].concat()).assert_faults(&[]);
}

#[test]
fn the_gzip_trailer_is_verified() {
    let mut bytes = tar_gz(&[module()]);
    let trailer = bytes.len() - 8;
    assert_fatal(TarGz, &bytes[..trailer], "truncated: its gzip data ends early");
    bytes[trailer] ^= 1;
    assert_fatal(TarGz, &bytes, "fails its checksum");
}

#[test]
fn what_follows_the_end_is_reported() {
    let followed_by = |bytes: &[u8]| list(TarGz, &[&tar_gz(&[module()]), bytes].concat());
    followed_by(b"junk").assert_faults(&["warning: follow the end of the gzip data"]);
    followed_by(&zip_builder::zip(&[])).assert_faults(&["refusal: both a tar and a zip"]);
    assert_faults(&[module(), END.to_vec(), file("p/hidden", TEXT)], &["error: end marker"]);
    list(TarGz, &gzip(&module())).assert_faults(&["warning: no end marker"]);
}

#[test]
fn a_damaged_tar_is_fatal() {
    let cut = [module(), file("p/b", &[1; 1000])[..515].to_vec()].concat();
    assert_fatal(TarGz, &gzip(&cut), "the tar ends inside `p/b`");
    assert_fatal(TarGz, &tar_gz(&[module(), vec![7; 512]]), "damaged or cut short after `p/a.py`");
    assert_fatal(TarGz, &tar_gz(&[module(), pax(b'x', &["path=p/b"])]), "member that is absent");
    assert_fatal(TarGz, &tar_gz(&[member(b'x', "x", b"99 path=a\n"), module()]), "pax header");
    assert_fatal(TarGz, &gzip(TEXT), "does not hold a tar archive");
    assert_fatal(TarGz, &gzip(b""), "gzip data is empty");
}

#[test]
fn headers_that_readers_apply_differently_are_errors() {
    assert_faults(&[pax(b'g', &["path=p/z.py"]), module()], &["error: global pax header"]);
    assert_faults(&[pax(b'x', &["path=p/y", "path=p/z"]), module()], &["error: `p/z` has two"]);
    let long_name = member(b'L', "././@LongLink", b"p/z\0");
    assert_faults(&[pax(b'x', &["path=p/y"]), long_name, module()], &["error: has two different"]);
    assert_faults(&[member(b'5', "p/d", &file("p/hidden", TEXT))], &["error: holds data"]);
    let hiding = [pax(b'x', &["comment=a\nb", "size=0"]), file("p/a", &file("p/hidden", TEXT))];
    assert_fatal(TarGz, &tar_gz(&hiding), "headers of `p/a` give different sizes");
}

#[test]
fn sparse_files_are_not_expanded() {
    assert_faults(
        &[member(b'S', "p/holes", TEXT)],
        &["error: `p/holes` is stored as a sparse file"],
    );
    let keys = pax(b'x', &["GNU.sparse.name=p/holes", "GNU.sparse.realsize=50000000"]);
    let listing = list(TarGz, &tar_gz(&[keys, file("p/GNUSparseFile.0/holes", TEXT)]));
    listing.assert_faults(&["error: `p/holes` is stored as a sparse file"]);
    assert_eq!(listing.facts("p/holes"), None);
}

#[test]
fn unsafe_members_are_errors_and_are_not_listed() {
    for (unsafe_member, expected) in [
        (file("/etc/a", TEXT), "error: absolute"),
        (file("p/../../a", TEXT), "error: `..` component"),
        (member(b'3', "p/tty", b""), "error: device"),
        (member(b'6', "p/pipe", b""), "error: pipe"),
        (symlink("p/l", "/etc/passwd"), "error: leads out of the archive"),
        (symlink("p/l", "../../x"), "error: leads out of the archive"),
        (symlink("p/l", "l"), "error: circle"),
        (symlink("p/l", "absent"), "warning: not in the archive: `absent`"),
        (hard_link("p/l", "../x"), "error: leads out of the archive"),
        (hard_link("p/l", "p/a.py"), "error: no earlier file"),
    ] {
        let listing = list(TarGz, &tar_gz(&[unsafe_member, module()]));
        listing.assert_faults(&[expected]);
        assert_eq!(listing.paths(), ["p/a.py"]);
    }
    assert_faults(&[file(b"p/\xe9", TEXT)], &["error: not UTF-8"]);
}

#[test]
fn links_cannot_escape_through_other_links() {
    assert_faults(
        &[symlink("p/up", ".."), symlink("p/l", "up/..")],
        &["error: `p/l` is a link that leads out"],
    );
    assert_faults(
        &[symlink("p/up", ".."), file("p/up/x", TEXT)],
        &["error: `p/up` is both a folder"],
    );
}

#[test]
fn links_inside_the_tree_stand_for_their_targets() {
    let members = [
        symlink("p/docs/early", "../a.py"),
        module(),
        hard_link("p/hard", "./p/a.py"),
        symlink("p/folder", "docs"),
        member(b'K', "././@LongLink", b"folder/early\0"),
        symlink("p/chained", "cut"),
        pax(b'x', &["linkpath=hard"]),
        symlink("p/to-hard", "cut"),
    ];
    let listing = list(TarGz, &tar_gz(&members));
    listing.assert_faults(&[]);
    assert_eq!(listing.paths(), ["p/docs/early", "p/a.py", "p/hard", "p/chained", "p/to-hard"]);
    for (entry, facts) in &listing.files {
        assert_eq!((entry.size, facts.as_deref()), (TEXT.len() as u64, Some(TEXT)));
    }
}

#[test]
fn duplicates_are_errors_unless_they_are_the_same() {
    assert_faults(&[module(), file("p/a.py", b"import re\n")], &["error: stored more than once"]);
    assert_faults(&[module(), module()], &["warning: with the same contents"]);
    assert_faults(&[module(), hard_link("p/a.py", "p/a.py")], &["warning: with the same contents"]);
    assert_faults(&[member(b'5', "p/", b""), member(b'5', "p/", b"")], &[]);
}
