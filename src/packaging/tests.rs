//! What `Spec` takes from a whole artifact. Its findings are tested in `tests/cases`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::defect::{MetadataFault, TextFault, ValueFault, Violation};
use super::*;
use crate::member::{Kind, Member, Members};
use crate::targets::{Python, Targets, Truth};

const OLD: &str = "Metadata-Version: 2.1\nName: Acme.Kernel\nVersion: 1.0\n";
const NEW: &str = "Metadata-Version: 2.4\nName: Acme.Kernel\nVersion: 1.0\n";
const REQUIRES: &str = "src/Acme.Kernel.egg-info/requires.txt";

fn read(kind: Kind, file_name: &str, files: &[(&str, &str)]) -> Spec {
    let member = |(path, _): &(&str, &str)| Member { path: path.to_string(), ..Member::default() };
    let members = Members::new(files.iter().map(member).collect());
    let documents = files.iter().filter(|(path, _)| is_document(kind, path));
    let documents = documents.map(|(path, text)| (path.to_string(), text.as_bytes().to_vec()));
    Spec::read(kind, file_name, Some("acme_kernel-1.0"), &members, &documents.collect())
}

fn sdist(files: &[(&str, &str)]) -> Spec {
    read(Kind::Sdist, "acme_kernel-1.0.tar.gz", files)
}

#[test]
fn finds_a_wheels_own_folders_in_any_spelling() {
    let spec = read(
        Kind::Wheel,
        "acme_kernel-1.0-py3-none-any.whl",
        &[
            ("Acme.Kernel-1.0.dist-info/METADATA", OLD),
            ("Acme.Kernel-1.0.data/scripts/acme", ""),
            ("acme/_vendor/six-1.0.dist-info/METADATA", "Name: six"),
        ],
    );
    assert_eq!((spec.name.as_str(), spec.display_name.as_str()), ("acme-kernel", "Acme.Kernel"));
    assert_eq!(spec.dist_info.unwrap(), "Acme.Kernel-1.0.dist-info");
    assert_eq!(spec.data_dir.unwrap(), "Acme.Kernel-1.0.data");
}

#[test]
fn an_unreadable_archive_is_named_by_its_file() {
    let spec = Spec::from_file_name(Kind::Wheel, "Acme_Kernel-1.0-py2.py3-none-any.whl");
    assert_eq!((spec.name.as_str(), &*spec.version), ("acme-kernel", "1.0"));
    assert_eq!(spec.tag_targets(), Targets::DESKTOP);
}

#[test]
fn old_metadata_is_completed_from_the_projects_own_egg_info() {
    let spec = sdist(&[
        ("PKG-INFO", OLD),
        (REQUIRES, "a>=1\n\n[:python_version < \"3.11\"]\nb\n\n[Fast_io:os_name=='nt']\nc\n"),
        ("src/Acme.Kernel.egg-info/entry_points.txt", "[console_scripts]\nacme = acme:main\n"),
        ("other.egg-info/requires.txt", "d\n"),
    ]);
    assert_eq!(spec.entry_points[0].name, "acme");
    let metadata = spec.metadata.unwrap();
    let [a, b, c] = &metadata.requires[..] else { panic!("{:?}", metadata.requires) };
    assert!(metadata.requires_known && metadata.requires_member == REQUIRES);
    assert_eq!(a.active(&[]), Truth::TRUE);
    assert_eq!(b.active(&[]).certain, Targets::before(Python::three(11)));
    assert_eq!((c.for_extras(), c.line), (&metadata.extras[..], 7));
}

#[test]
fn an_sdists_requirements_are_unknown_unless_something_states_them() {
    let dynamic = format!("{NEW}Dynamic: requires-dist\n");
    let listed = format!("{OLD}Requires-Dist: a\n");
    for (files, known, count) in [
        (&[("PKG-INFO", OLD)][..], false, 0),
        (&[("PKG-INFO", OLD), ("Acme.Kernel.egg-info/SOURCES.txt", "")], true, 0),
        (&[("PKG-INFO", &listed)], true, 1),
        (&[("PKG-INFO", NEW), (REQUIRES, "a\n")], true, 0),
        (&[("PKG-INFO", &dynamic), (REQUIRES, "a\n")], false, 1),
    ] {
        let metadata = sdist(files).metadata.unwrap();
        assert_eq!((metadata.requires_known, metadata.requires.len()), (known, count), "{files:?}");
    }
}

#[test]
fn requirements_that_python_never_sees_are_reported_and_unknown() {
    for (cut, line) in [("License: one\ntwo\n", 5), ("Summary: one\n\n", 6)] {
        let text = format!("{NEW}{cut}Requires-Dist: a\n");
        let (metadata, problems) = Metadata::parse("METADATA", text.as_bytes());
        assert!(metadata.requires.is_empty() && !metadata.requires_known);
        let [only] = &problems[..] else { panic!("{problems:?}") };
        let fault =
            MetadataFault::EndsEarly { at_stray_line: line == 5, hidden: Some("Requires-Dist") };
        assert_eq!(only.defect, Violation::Metadata(fault));
        assert_eq!(only.line.as_ref().unwrap().0, line);
    }
}

#[test]
fn an_empty_import_name_says_that_there_is_nothing_to_import() {
    let names =
        |line: &str| Metadata::parse("METADATA", format!("{NEW}{line}").as_bytes()).0.import_names;
    assert_eq!(names(""), None);
    assert_eq!(names("Import-Name:\r\n"), Some(Vec::new()));
    let private = ImportName { name: "a._b".into(), private: true, line: 4 };
    assert_eq!(names("Import-Name: a._b ; private\n"), Some(vec![private]));
}

#[test]
fn a_trailing_space_makes_a_name_invalid() {
    let (_, problems) = Metadata::parse("METADATA", NEW.replace("Kernel", "Kernel ").as_bytes());
    let fault = MetadataFault::Value {
        field: "Name",
        value: "Acme.Kernel ".into(),
        fault: ValueFault::Name,
    };
    assert!(matches!(&problems[..], [only] if only.defect == Violation::Metadata(fault)));
}

#[test]
fn only_the_description_may_be_endless() {
    let problems = |text: String| Metadata::parse("METADATA", text.as_bytes()).1;
    assert_eq!(problems(format!("{NEW}\n{}", "a,\n".repeat(text::MOST_ITEMS))), []);
    let endless = problems(format!("{NEW}Requires-Dist: a{}", ">=1,".repeat(text::MOST_ITEMS)));
    assert!(
        matches!(&endless[..], [only] if only.defect == Violation::Text(TextFault::TooLong(text::MOST_ITEMS)))
    );
    let endless = problems(format!("{NEW}Requires-Python: {}", ">=3,".repeat(2000)));
    assert!(
        matches!(&endless[..], [only] if only.defect == Violation::Metadata(MetadataFault::LongRequiresPython(4096)))
    );
}

/// Fragments of every grammar that is read here, to be thrown together.
fn soup() -> impl Strategy<Value = String> {
    let fragments = concat!(
        "\nRequires-Dist: |\nRequires-Dist: a;|\nRequires-Python: |\nLicense-Expression: |",
        "\nLicense-File: |\nProject-URL: |\nImport-Name: |\nAuthor-email: |\nTag: |\n|\r|\u{feff}|",
        " |\t|é|a|1|0|.|.*|-|_|+|!|,|;|:|@|/|\\|(|)|[|]|'|\"|=|==|===|~=|<|>=| in | not | and | or |",
        "extra|os_name|python_version|python_full_version|'3.9'|18446744073709551615|sha256=|cp3",
    );
    vec(select(fragments.split('|').collect::<Vec<_>>()), 0..24).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_and_each_finding_has_a_fix(name in soup(), text in soup()) {
        let metadata = format!("{NEW}{}", text.trim_start());
        let wheel = read(Kind::Wheel, &format!("a-1-{name}.whl"), &[
            ("a-1.dist-info/METADATA", &metadata),
            ("a-1.dist-info/WHEEL", &text),
            ("a-1.dist-info/RECORD", &text),
            ("a-1.dist-info/entry_points.txt", &text),
        ]);
        let sdist = read(Kind::Sdist, &name, &[("PKG-INFO", OLD), (REQUIRES, &text)]);
        for problem in [&wheel, &sdist].into_iter().flat_map(crate::rules::worded_defects) {
            prop_assert!(problem.help.is_some(), "{problem:?}");
        }
    }
}
