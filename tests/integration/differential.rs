//! Holds the readers against Python's `email` and `packaging`, on generated input.
//!
//! wheelgate follows `packaging` 26. The one that answers may be as old as 21.3, so each known
//! change between them is named where it is passed over.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde::Deserialize;
use wheelgate::packaging::{
    Headers, Metadata, ProjectName, Requirement, Specifiers, Tag, Version, normalize,
};
use wheelgate::targets::{Platform, Python, Targets};

use crate::oracle::{ask, draw};

/// One choice from each list, joined.
fn joined(slots: &[&'static [&'static str]]) -> impl Strategy<Value = String> + use<> {
    let slots: Vec<_> = slots.iter().map(|&choices| select(choices)).collect();
    slots.prop_map(|parts| parts.concat())
}

fn assert_none(disagreements: &[String]) {
    let shown = &disagreements[..disagreements.len().min(20)];
    assert!(shown.is_empty(), "{} disagreements:\n{}", disagreements.len(), shown.join("\n"));
}

/// Guards against a generator that only ever draws one kind of input.
fn assert_mixed<T>(answers: &[Option<T>]) {
    let valid = answers.iter().flatten().count();
    let share = 100 * valid / answers.len();
    assert!((10..=97).contains(&share), "{share}% of the inputs are valid");
}

#[test]
fn headers_are_read_as_the_email_parser_reads_them() {
    #[derive(Debug, Deserialize, PartialEq)]
    struct Message {
        fields: Vec<(String, String)>,
        body: String,
    }
    let line = joined(&[
        &[
            "Name:",
            "name: ",
            "Requires-Dist: ",
            "Summary:\t",
            "License:  ",
            "A:",
            "Dynamic: ",
            " ",
            "\t",
            "       |",
            "",
            "Bad Key: ",
            "Name : ",
            ":",
            "From ",
            "\u{feff}B: ",
            "é: ",
        ],
        &["", "a", "a>=1 ", "Zoë", "=?utf-8?q?x?=", "a: b", "\u{c}", "a\u{2028}b", "a\u{85}", "\0"],
        &["\n", "\n", "\n", "\r\n", "\r\n", "\r", ""],
    ]);
    let texts = draw(6000, vec(line, 0..8).prop_map(|lines| lines.concat()));
    let reply = ask::<Message>("headers", &texts);
    let mut disagreements = Vec::new();
    for (text, expected) in texts.iter().zip(reply.answers) {
        let headers = Headers::parse(text);
        let fields = headers.fields.into_iter().map(|field| (field.name, field.value)).collect();
        // Python moves a `From ` line that ends the headers into the body; here it is dropped.
        let has_envelope =
            expected.body.starts_with("From ") && expected.body.ends_with(headers.body);
        let body = if has_envelope { &expected.body } else { headers.body };
        let read = Message { fields, body: body.into() };
        if read != expected {
            disagreements.push(format!("{text:?}: {read:?}, not {expected:?}"));
        }
        if !text.starts_with('\u{feff}') {
            let (metadata, _) = Metadata::parse("METADATA", text.as_bytes());
            assert_eq!(metadata.fields().len(), expected.fields.len(), "{text:?}");
        }
    }
    assert_none(&disagreements);
}

#[test]
fn versions_parse_print_and_sort_alike() {
    let version = || {
        joined(&[
            &["", "", "", "", "", "v", " ", "0!", "1!", "V"],
            &[
                "1",
                "1.0",
                "1.0.0",
                "01.0",
                "1.1",
                "1.0.0.0.1",
                "1.256",
                "1.18446744073709551616",
                "1.",
            ],
            &["", "", "", "a", "a1", ".b2", "-RC_1", "c1", "pre0", "alpha.", "a1048576", "x"],
            &["", "", "", ".post1", "-1", "rev", "_r.2", ".post0"],
            &["", "", "", ".dev0", "dev", "-DEV-3", ".dev20240101120000123456"],
            &["", "", "", "", "", "+a", "+1", "+A-01.b", "+1.a", "+", " "],
        ])
    };
    let pairs = draw(8000, (version(), version()));
    let reply = ask::<Option<(String, i8)>>("versions", &pairs);
    assert_mixed(&reply.answers);
    let mut disagreements = Vec::new();
    for ((left, right), expected) in pairs.iter().zip(reply.answers) {
        let both = left.parse::<Version>().ok().zip(right.parse::<Version>().ok());
        let read = both.map(|(left, right)| (left.to_string(), left.cmp(&right) as i8));
        if read != expected {
            disagreements.push(format!("{left:?} and {right:?}: {read:?}, not {expected:?}"));
        }
    }
    assert_none(&disagreements);
}

#[test]
fn specifiers_admit_the_same_versions() {
    const RELEASES: &[&str] = &["1", "1.0", "1.0.0", "1.1", "1.0.1", "2", "1!1.0"];
    const SUFFIXES: &[&str] = &[
        "",
        "",
        "",
        "",
        "a1",
        "rc1",
        ".post1",
        ".post2",
        ".dev1",
        "a1.post1",
        ".post1.dev1",
        "+x",
        ".post1+x",
    ];
    let operators = &["==", "!=", "<", "<=", ">", ">=", "~=", "===", ">= ", "=", ""];
    let specifier = joined(&[operators, RELEASES, SUFFIXES, &["", "", "", "", ".*"]]);
    let pairs = draw(12000, (specifier, joined(&[RELEASES, SUFFIXES])));
    let reply = ask::<Option<bool>>("specifiers", &pairs);
    assert_mixed(&reply.answers);
    let mut disagreements = Vec::new();
    for ((specifier, version), expected) in pairs.iter().zip(reply.answers) {
        let has_suffix = specifier.contains(|c: char| c.is_ascii_lowercase());
        let is_wildcard = specifier.ends_with(".*");
        // Before 26.1, `<` and `>` excluded every pre- or post-release with the same release
        // numbers, and not just those of the version that is named.
        let is_exclusive = specifier.starts_with(['<', '>']) && !specifier.contains('=');
        let old_exclusion = reply.packaging < (26, 1) && is_exclusive && has_suffix;
        // Before 23.2, `.*` could follow a suffix, and prefixes were compared as text, so that
        // padding and epochs went wrong.
        let is_prefix = is_wildcard || specifier.starts_with('~');
        let is_plain = |text: &str| !text.contains(|c: char| c.is_ascii_lowercase() || c == '!');
        let old_prefix = reply.packaging < (23, 2)
            && is_prefix
            && !(is_plain(&specifier[1..])
                && is_plain(version)
                && version.matches('.').count() == 2);
        let admits = |set: Specifiers| set.admits(&version.parse().expect("candidates are valid"));
        let read = specifier.parse().ok().map(admits);
        if read != expected && !old_exclusion && !old_prefix {
            disagreements
                .push(format!("{version} against {specifier}: {read:?}, not {expected:?}"));
        }
    }
    assert_none(&disagreements);
}

#[test]
fn the_same_requirements_are_valid() {
    let texts = draw(
        4000,
        joined(&[
            &["a", "a", "A.b-c", "foo.zip", " a ", "1", "a_", "-a", "é"],
            &["", "", "", "", "[x]", "[ X_y , z ]", "[]", " [x] ", "[x,]", "[x y]", "[x"],
            &[
                "",
                "",
                "",
                ">=1",
                " >= 1.0 , <2",
                " (==1.*)",
                "~=1.2",
                "===foo",
                " @ https://example.org/a ",
                ">=1,",
                "()",
                ">=1.*",
                ">=1<2",
                " 1",
                "(>=1",
                ",>=1",
                "~=1",
                " @ ",
            ],
            &[
                "",
                "",
                "",
                ";os_name=='a'",
                " ; 'a' in sys.platform ",
                ";(extra==\"x\")or(os_name!='b')",
                "; python_version not  in '2.7'",
                ";",
                ";os_name",
                ";os=='a'",
                ";os_name=a",
                ";os_name=='a",
                ";(os_name=='a'",
                ";os_name=='a' and",
                ";os_name=='a' # b",
                ";os_name notin 'a'",
            ],
        ]),
    );
    let reply = ask::<Option<(String, Vec<String>, Option<String>)>>("requirements", &texts);
    assert_mixed(&reply.answers);
    let mut disagreements = Vec::new();
    for (text, answer) in texts.iter().zip(reply.answers) {
        // Before 22, another parser took any text as a version, refused a trailing comma, and
        // wanted exactly one space in `not in`.
        let changed = [">=1,", ">=1.*", ">=1<2", "~=1", "===", "()", "not  in"];
        let old_grammar =
            reply.packaging < (22, 0) && changed.iter().any(|part| text.contains(part));
        // Before 23.2, a URL's form was checked, and 22 refused a space after it.
        let old_url = reply.packaging < (23, 2) && text.contains('@');
        // The specification wants a name to end with a letter or a digit; `packaging` allows `_`.
        let loose_name = text.starts_with("a_");
        let read = Requirement::parse(text).ok().map(|read| (read.name, read.extras, read.url));
        let expected = answer.map(|(name, extras, url)| {
            (ProjectName::new(&name), extras.iter().map(|extra| normalize(extra)).collect(), url)
        });
        if read != expected && !old_grammar && !old_url && !loose_name {
            disagreements.push(format!("{text:?}: {read:?}, not {expected:?}"));
        }
    }
    assert_none(&disagreements);
}

#[test]
fn a_tag_is_impossible_exactly_where_no_python_lists_it() {
    let mut tags = Vec::new();
    for python in "py2 py3 py38 cp27 cp37 cp38 cp312 cp313".split(' ') {
        for abi in "none abi3 cp27mu cp37m cp37mu cp38 cp38m cp312 cp312m cp312t cp313t".split(' ')
        {
            let platforms = "any win_amd64 macosx_9_0_x86_64 macosx_10_9_x86_64 macosx_10_9_arm64 \
                macosx_10_9_universal2 macosx_10_17_x86_64 macosx_11_0_arm64 macosx_12_3_arm64 \
                macosx_16_0_arm64";
            tags.extend(platforms.split(' ').map(|platform| [python, abi, platform]));
        }
    }
    let reply = ask::<bool>("tags", &Vec::from_iter(tags.iter().map(|parts| parts.join("-"))));
    let disagreements = tags.iter().zip(reply.answers).filter_map(|(parts, is_listed)| {
        let [python, abi, platform] = parts.map(str::to_owned);
        let tag = Tag { python, abi, platform };
        (tag.impossibility().is_none() != is_listed).then(|| format!("{tag}: {is_listed}"))
    });
    assert_none(&Vec::from_iter(disagreements));
}

fn marker() -> impl Strategy<Value = String> {
    const ORDERS: &[&str] = &[" == ", "!=", " < ", " <= ", ">", " >= "];
    const TESTS: &[&str] = &[" == ", " != ", " in ", " not in "];
    const VERSIONS: &[&str] = &["python_version", "python_full_version", "implementation_version"];
    const NUMBERS: &[&str] = &["'3'", "'3.9'", "'3.10'", "'3.9.0'", "\"3.9.2\"", "'2.7'"];
    const SYSTEMS: &[&str] = &["sys_platform", "os.name", "platform_system", "implementation_name"];
    const NAMES: &[&str] = &["'win32'", "'win'", "'nt'", "'Darwin'", "'linux darwin'", "'cpython'"];
    let comparison = prop_oneof![
        joined(&[VERSIONS, ORDERS, NUMBERS]),
        joined(&[NUMBERS, ORDERS, VERSIONS]),
        joined(&[VERSIONS, &[" == '3.9.*'", " != '3.*'", " ~= '3.9'", " ~= '3.9.1'"]]),
        joined(&[&["python_version"], &[" in ", " not in "], &["'2.7 3.9'", "'3.10'"]]),
        joined(&[SYSTEMS, TESTS, NAMES]),
        joined(&[NAMES, TESTS, SYSTEMS]),
        joined(&[&["extra"], &[" == ", " != "], &["'x'", "'y'"]]),
    ];
    comparison.prop_recursive(3, 6, 2, |inner| {
        (inner.clone(), select(&[" and ", " or "][..]), inner, any::<bool>()).prop_map(
            |(left, joiner, right, grouped)| match grouped {
                true => format!("({left}{joiner}{right})"),
                false => format!("{left}{joiner}{right}"),
            },
        )
    })
}

#[test]
fn a_marker_that_is_decided_is_decided_rightly() {
    let pythons = [(2, 7, 18), (3, 1, 0), (3, 9, 0), (3, 9, 2), (3, 9, 20), (3, 10, 0), (3, 13, 5)];
    let case = (marker(), select(&["", "x"][..]));
    let cases =
        draw(500, case.prop_map(|(marker, extra)| (format!("a; {marker}"), extra, pythons)));
    let reply = ask::<Vec<bool>>("markers", &cases);
    let targets = pythons.map(|(major, minor, _)| {
        let python = Targets::python(Python::new(major, minor).expect("a known Python"));
        [Platform::Linux, Platform::MacOs, Platform::Windows]
            .map(|on| python & Targets::platform(on))
    });
    let (mut disagreements, mut undecided) = (Vec::new(), 0);
    for ((text, extra, _), answers) in cases.iter().zip(reply.answers) {
        let truth =
            Requirement::parse(text).expect("markers are valid").active(&[extra.to_string()]);
        for (&target, holds) in targets.as_flattened().iter().zip(answers) {
            let (certain, possible) =
                (truth.certain.contains(target), truth.possible.contains(target));
            if certain != possible {
                undecided += 1;
            } else if certain != holds {
                let place = target.describe_within(Targets::ALL);
                disagreements.push(format!("{text} with {extra:?}, {place}: {certain}"));
            }
        }
    }
    assert_none(&disagreements);
    assert!(10 * undecided < cases.len() * targets.as_flattened().len(), "{undecided} undecided");
}
