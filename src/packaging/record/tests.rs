use super::*;
use crate::member::{Member, Members};
use crate::packaging::defect::{Mismatch, TextFault};

const RECORD: &str = "a-1.dist-info/RECORD";
/// The SHA-256 of no bytes.
const EMPTY: &str = "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU";

/// The defects of a RECORD with these rows and its own, in a wheel of empty files.
fn verify(rows: &str, files: &[&str]) -> Vec<Located<RecordDefect>> {
    let record =
        Record::parse(RECORD, format!("{}{RECORD},,\n", rows.replace('#', EMPTY)).as_bytes());
    let digest = |algorithm: Algorithm| algorithm.digest(&mut std::io::empty()).unwrap();
    let sha256 = digest(Algorithm::Sha256).try_into().ok();
    let member = |path: &&str| Member { path: path.to_string(), sha256, ..Member::default() };
    let members = Members::new(files.iter().chain([&RECORD]).map(member).collect());
    let others = record.other_algorithms().into_iter().map(|(path, how)| (path, digest(how)));
    record.verify(&members, &others.collect())
}

#[test]
fn accepts_quotes_crlf_folders_blank_lines_and_unlisted_signatures() {
    let rows = "\"a,b.py\",#,0\r\n\r\npkg/,,\r\nc.py,#,\r\nc.pyc,,\r\n";
    assert_eq!(verify(rows, &["a,b.py", "c.py", "a-1.dist-info/RECORD.jws"]), []);
}

#[test]
fn verifies_stronger_algorithms() {
    let right = "a,sha384=OLBgp1GsljhM2TJ-sbHjaiH9txEUvgdDTAzHv2P24donTt6_529l-9Ua0vFImLlb,0\n";
    assert_eq!(verify(right, &["a"]), []);
    assert_eq!(
        verify(&right.replace("OLB", "XLB"), &["a"])[0].defect,
        RecordDefect::File { mismatch: Mismatch::Hash, path: "a".into(), is_one_of_many: false }
    );
}

#[test]
fn right_digests_in_the_wrong_spelling_are_one_error() {
    for (digest, how) in [
        ("e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", RowFault::Hexadecimal),
        ("47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU=", RowFault::PaddedBase64),
        ("47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU", RowFault::StandardBase64),
    ] {
        let defects = verify(&format!("a,sha256={digest},0\nb,sha256={digest},0\n"), &["a", "b"]);
        assert!(matches!(&defects[..], [only] if only.defect == RecordDefect::Row(how)));
    }
}

#[test]
fn a_malformed_row_still_lists_its_file() {
    for row in [
        "a\n",
        "a,#\n",
        "a,#,x\n",
        "a,md5=1B2M2Y8AsgTpgAmY7PhCfg,0\n",
        "a,sha256=AA,0\n",
        "a,x,0\n",
    ] {
        assert_eq!(verify(row, &["a"]).len(), 1, "{row}");
    }
    assert_eq!(verify("a,b,#,0\n", &["a,b"]).len(), 1);
}

#[test]
fn line_numbers_survive_crlf_and_blank_lines() {
    let defects = verify("a,#,0\r\n\r\n\nx\ngone,#,0\r\n", &["a", "x"]);
    assert_eq!(
        defects.iter().map(|defect| Some(defect.line.as_ref()?.0)).collect::<Vec<_>>(),
        [Some(4), Some(5)]
    );
}

#[test]
fn a_record_past_the_limit_is_one_error() {
    let defects = verify(&",".repeat(MOST_ITEMS), &["a"]);
    assert!(
        matches!(&defects[..], [only] if only.defect == RecordDefect::Text(TextFault::TooLong(MOST_ITEMS)))
    );
}

#[test]
fn many_files_with_one_mismatch_share_a_cause() {
    let defects = verify("", &["a", "b", "c", "d", "e", "f"]);
    assert_eq!(defects.len(), 6);
    assert!(
        defects
            .iter()
            .all(|defect| matches!(defect.defect, RecordDefect::File { is_one_of_many: true, .. }))
    );
}
