use super::*;
use crate::targets::{Platform, Python, Targets};

fn parse(text: &str) -> Requirement {
    Requirement::parse(text).unwrap_or_else(|reason| panic!("{text}: {reason}"))
}

fn truth(marker: &str) -> Truth {
    parse(&format!("a; {marker}")).active(&[])
}

fn fault(text: &str) -> RequirementFault {
    match Requirement::read(text, 1).1 {
        Some(Violation::Requirement { fault, .. }) => fault,
        other => panic!("{text}: {other:?}"),
    }
}

fn is_ambiguous(text: &str) -> bool {
    matches!(fault(text), RequirementFault::AmbiguousMarker(_))
}

fn before(minor: u8) -> Truth {
    Truth::exactly(Targets::before(Python::three(minor)))
}

#[test]
fn refuses_without_a_panic_what_panics_the_crate() {
    for text in ["a_>=1", "a[b-]", "a;os_name==\"x\" andé", "a[b é]", "é", "", "a[,]", "[b]"] {
        assert!(Requirement::parse(text).is_err(), "{text}");
    }
}

#[test]
fn input_that_would_poison_the_crates_lock_leaves_later_markers_readable() {
    assert!(!is_ambiguous("a;\"x\"~=os_name"));
    assert_eq!(truth("python_version > '3.18446744073709551615'"), Truth::FALSE);
    assert_eq!(truth("python_full_version ~= '18446744073709551615.0'"), Truth::FALSE);
    assert_eq!(truth("os_name == 'é'").certain, Targets::NONE);
    assert_eq!(truth("python_version < '3.11'"), before(11));
}

#[test]
fn deep_nesting_is_an_error_and_not_an_overflow() {
    let nested = |depth| format!("a;{}os_name=='x'{}", "(".repeat(depth), ")".repeat(depth));
    assert!(Requirement::parse(&nested(200)).is_ok());
    assert!(Requirement::parse(&nested(100_000)).unwrap_err().contains("nested"));
}

#[test]
fn a_long_marker_is_evaluated_without_blowing_up() {
    let pair = |n| format!("('a{n}' in platform_version and 'b{n}' in platform_machine)");
    assert_eq!(truth(&(0..2000).map(pair).collect::<Vec<_>>().join(" or ")), Truth::UNKNOWN);
}

#[test]
fn accepts_valid_input_that_the_crate_refuses() {
    for text in [
        "a>=1,",
        "a()",
        "a[]",
        "a===foo",
        "a (>=1.0)",
        "foo.zip",
        "a; python_version === '3.9'",
        "a;(os_name=='a')or(os_name=='b')",
        "a @ odd+scheme://host/a",
    ] {
        assert_eq!(Requirement::read(text, 1).1, None, "{text}");
    }
}

#[test]
fn an_invalid_requirement_keeps_its_name_and_marker() {
    for text in ["Click>=1.0.*", "click (>=2.7.*)", "click (>=7.0<=8.0)", "click 1.0", "click>=1+x"]
    {
        let (kept, problem) = Requirement::read(&format!("{text}; python_version < '3.9'"), 7);
        let (kept, problem) = (kept.unwrap(), problem.unwrap());
        assert_eq!((kept.name.as_str(), kept.line, kept.active(&[])), ("click", 7, before(9)));
        assert!(matches!(
            problem,
            Violation::Requirement { fault: RequirementFault::Syntax(_), .. }
        ));
    }
    let kept = Requirement::read("a; extra == 'X' and nonsense", 1).0.unwrap();
    assert_eq!((kept.active(&[]), kept.active(&["x".into()])), (Truth::FALSE, Truth::UNKNOWN));
    assert!(Requirement::read("git+https://example.org/a", 1).0.is_none());
}

#[test]
fn comparisons_that_installers_read_differently_are_unknown_and_reported() {
    for marker in [
        "python_version < '3.x'",
        "python_version in '2.6, 2.7'",
        "python_version >= '3.6.*'",
        "sys_platform > 'a'",
        "os_name == sys_platform",
    ] {
        assert_eq!(truth(marker), Truth::UNKNOWN, "{marker}");
        assert!(is_ambiguous(&format!("a; {marker}")), "{marker}");
    }
    assert!(is_ambiguous("a; extra in 'x y'"));
}

#[test]
fn comparisons_that_pip_cannot_evaluate_are_errors() {
    for marker in [
        "'x' in extras",
        "'x' in dependency_groups",
        "os_name === 'nt'",
        "'a' == 'b'",
        "python_version ~= '3'",
    ] {
        assert!(!is_ambiguous(&format!("a; {marker}")), "{marker}");
    }
}

#[test]
fn urls_are_kept_as_written() {
    assert_eq!(parse("a @ file:///${HOME}/a ; os_name == 'nt'").url.unwrap(), "file:///${HOME}/a");
    let joined = parse("a @ https://example.org/a;os_name=='nt'");
    assert_eq!(joined.active(&[]), Truth::TRUE);
}

#[test]
fn the_systems_release_and_machine_are_unknown() {
    for marker in [
        "platform_release >= '9'",
        "platform_release >= '20.0' and platform_release < '100'",
        "platform_machine == 'arm64'",
    ] {
        let (requirement, problem) = Requirement::read(&format!("a; {marker}"), 1);
        assert_eq!((requirement.unwrap().active(&[]), problem), (Truth::UNKNOWN, None));
    }
}

#[test]
fn python_versions_are_decided_for_each_minor() {
    assert_eq!(truth("python_version < '3.8'"), before(8));
    assert_eq!(truth("'3.8' >= python_version"), before(9));
    assert_eq!(truth("python_full_version < '3.11.0a7'"), before(11));
    let split = truth("python_full_version < '3.11.3'");
    assert_eq!((split.certain, split.possible), (before(11).certain, before(12).certain));
    assert_eq!(
        truth("python_full_version ~= '3.12.0rc1'").certain,
        Targets::python(Python::three(12))
    );
}

#[test]
fn the_platform_variables_describe_one_real_system() {
    let never = truth("sys_platform == 'win32' and platform_system == 'Linux'");
    assert!(!never.possible.intersects(Targets::DESKTOP));
    assert_eq!(truth("sys.platform == 'win32'").certain, Targets::platform(Platform::Windows));
}

#[test]
fn an_extra_is_off_unless_it_is_asked_for() {
    let requirement = parse("a; extra == 'Foo_Bar' or 'b' == extra");
    assert_eq!(requirement.for_extras(), ["b", "foo-bar"]);
    assert_eq!(requirement.active(&[]), Truth::FALSE);
    assert_eq!(requirement.active(&["other".into()]), Truth::FALSE);
    assert_eq!(requirement.active(&["other".into(), "foo-bar".into()]), Truth::TRUE);
}

#[test]
fn spellings_of_one_requirement_have_one_canonical_form() {
    let one =
        parse("A.b[y,X] (<2.0,>=1) ; (os.name=='nt' and '3.9'<python_version) and extra=='T_t'");
    let other = parse(
        "a-b[x,y]>=1.0,<2; extra == \"t-t\" and python_version > \"3.9\" and os_name == \"nt\"",
    );
    assert_eq!(one.canonical(), other.canonical());
    assert_ne!(parse("a~=1.0").canonical(), parse("a~=1.0.0").canonical());
    assert_ne!(parse("a; python_version >= '0'").canonical(), parse("a").canonical());
}

#[test]
fn crossed_bounds_are_an_error() {
    assert_eq!(fault("a>=2,<1"), RequirementFault::BoundsCross);
}

#[test]
fn a_new_bound_replaces_the_one_on_its_side() {
    for (text, bound, expected) in [
        ("Gears", Bound::AtLeast, "Gears>=2"),
        ("gears[x] (<3, >1) ; os_name == 'nt'", Bound::AtLeast, "gears[x]>=2,<3; os_name == 'nt'"),
        ("gears~=1.0,<=3; extra == 'a'", Bound::Below, "gears~=1.0,<2"),
        (
            "gears>=1; os_name == 'nt' and extra == 'a'",
            Bound::AtMost,
            "gears>=1,<=2; os_name == 'nt'",
        ),
    ] {
        let line = Requirement::parse(text).unwrap();
        assert_eq!(line.with_bound(bound, &"2".parse().unwrap()), expected);
    }
}
