use super::Format::{TarGz, Zip};
use super::tar_builder::{file, hard_link, header, pax, symlink, tar_gz};
use super::zip_builder::{Member, deflated, extra, stored, with_end64, zip};
use super::*;
use crate::archive::limits::*;

/// Limits go by declared sizes, so the member need not really be this large.
fn declaring(size: u64) -> Member {
    deflated("zeros", b"").both(|header| {
        header.size = u32::MAX;
        header.extras = extra(1, &size.to_le_bytes());
    })
}

#[test]
fn sizes_are_limited_before_anything_is_inflated() {
    for (size, expected) in [
        (UNPACKED_SIZE + 1, "past the limit of 32 GiB unpacked"),
        (u64::MAX / 2, "past the limit of 32 GiB unpacked"),
        (EXPANSION_ALLOWANCE + 1, "3 GiB unpacked at an expansion ratio over 100"),
    ] {
        assert_fatal(Zip, &zip(&[declaring(size)]), expected);
        assert_fatal(TarGz, &tar_gz(&[header(b'0', b"zeros", "", size)]), expected);
    }
    let huge = pax(b'x', &[&format!("size={TAR_MEMBER_SIZE}")]);
    assert_fatal(TarGz, &tar_gz(&[huge, file("a", b"")]), "8 GiB in one tar member");
}

#[test]
fn what_is_parsed_may_expand_less_and_links_count_as_copies() {
    let mut members = vec![file("a.py", &vec![b'#'; 4 << 20])];
    members.extend((0..64).map(|index| hard_link(&format!("{index}.py"), "a.py")));
    let bombs =
        [(Zip, zip(&[declaring(PARSED_EXPANSION_ALLOWANCE + 1)])), (TarGz, tar_gz(&members))];
    for (format, bytes) in bombs {
        let message = read_with(format, &bytes, &Keep(Want::Whole)).unwrap_err().message;
        assert!(message.contains("256 MiB of source and metadata"), "{message}");
    }
}

#[test]
fn a_file_of_zeros_passes_until_the_index_would_refuse_it() {
    list(Zip, &zip(&[deflated("zeros", &vec![0; 3 << 20])])).assert_faults(&[]);
    let large = deflated("zeros", b"").both(|header| header.size = 65 << 20);
    read_with(Zip, &zip(&[large]), &Keep(Want::Skip))
        .unwrap()
        .assert_faults(&["refusal: bomb: 65 MiB from"]);
}

#[test]
fn a_file_past_the_size_that_the_index_takes_is_a_refusal() {
    let refusals = |size| crate::archive::faults::Report::default().finish(size).1;
    assert_eq!(refusals(100 * MIB), []);
    assert!(refusals(150 * MIB)[0].to_string().ends_with("150 MiB, against 100 MiB"));
}

#[test]
fn members_are_counted() {
    assert_fatal(Zip, &with_end64(&zip(&[]), MEMBERS + 1, b""), "limit of 250000 members");
    let mut tally = Tally::new(0);
    assert_eq!((0..).take_while(|_| tally.add_member("a").is_ok()).count() as u64, MEMBERS);
}

#[test]
fn paths_are_limited() {
    let deepest = vec!["a"; PATH_DEPTH].join("/");
    list(Zip, &zip(&[stored(&deepest, b""), stored("b".repeat(PATH_LENGTH), b"")]))
        .assert_faults(&[]);
    for (path, expected) in [
        (deepest + "/a", "256 levels in one path"),
        ("a".repeat(PATH_LENGTH + 1), "4096 bytes in one path"),
    ] {
        assert_fatal(Zip, &zip(&[stored(&path, b"")]), expected);
        assert_fatal(
            TarGz,
            &tar_gz(&[pax(b'x', &[&format!("path={path}")]), file("a", b"")]),
            expected,
        );
    }
    let (mut tally, path) = (Tally::new(0), "a".repeat(PATH_DEPTH));
    let problem = (0..).find_map(|_| tally.add_path(&path).err()).unwrap();
    assert!(worded(problem).message.contains("32 MiB of paths"));
}

#[test]
fn the_folders_that_paths_imply_are_limited() {
    for (rest, expected) in [("a/", "100000 folders"), ("abcdefghijklmn/", "16 MiB of folders")] {
        let (mut tally, rest) = (Tally::new(0), rest.repeat(100));
        let problem = (0..).find_map(|top| tally.add_member(&format!("{top}/{rest}a.py")).err());
        assert!(worded(problem.unwrap()).message.contains(expected));
    }
}

#[test]
fn tar_extension_headers_are_limited() {
    assert_fatal(TarGz, &tar_gz(&[header(b'L', b"name", "", 30 * MIB)]), "1 MiB in one tar header");
    assert_fatal(TarGz, &tar_gz(&vec![pax(b'x', &["a=b"]); 17]), "16 extension headers");
}

#[test]
fn resolving_links_is_limited() {
    let detour = format!("linkpath={}{}/../maze", "a".repeat(3000), "/.".repeat(250));
    let mut members = vec![pax(b'x', &[&detour]), symlink("maze", "")];
    members.extend((0..20).map(|index| symlink(&index.to_string(), "maze")));
    assert_fatal(TarGz, &tar_gz(&members), "of paths to resolve links");
}

#[test]
fn sizes_are_shown_in_binary_units() {
    assert_eq!([0, 1000, 1536, 10 * MIB].map(show_size), ["0 B", "1000 B", "1.5 KiB", "10 MiB"]);
}
