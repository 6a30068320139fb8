use super::table::{PROJECTS, Row, folded};
use super::*;

fn is_dotted(name: &str) -> bool {
    let is_word = |word: &str| word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    name.split('.').all(|word| !word.is_empty() && is_word(word))
}

#[test]
fn the_files_are_sorted_without_repeats() {
    let names = PROJECTS.lines().map(|line| folded(Row::parse(line).project).collect::<Vec<_>>());
    for pair in names.collect::<Vec<_>>().windows(2) {
        assert!(pair[0] < pair[1], "{} is out of order", String::from_utf8_lossy(&pair[1]));
    }
    for list in [NAMESPACES, unimported::UNIMPORTED] {
        for (word, next) in list.lines().zip(list.lines().skip(1)) {
            assert!(word < next, "{next} is out of order");
        }
        assert!(list.lines().all(|word| table::lists(list, word)));
    }
}

#[test]
fn every_row_is_well_formed_and_found_from_both_ends() {
    for row in PROJECTS.lines().map(Row::parse) {
        assert!(is_dotted(&row.project.replace('-', ".")), "{}", row.project);
        let name: String = folded(row.project).map(char::from).collect();
        assert_eq!(modules_of(&name), Some(row.modules().collect()));
        for module in row.modules() {
            assert!(is_dotted(module), "{module}");
            let (prefix, projects) = projects_for(module).unwrap();
            assert!(prefix == module && projects.contains(&row.project), "{module}");
        }
    }
}

#[test]
fn namespaces_nest_and_no_project_owns_an_outermost_one() {
    for namespace in NAMESPACES.lines() {
        assert!(is_dotted(namespace), "{namespace}");
        match namespace.rsplit_once('.') {
            Some((parent, _)) => assert!(is_namespace(parent), "{namespace}"),
            // Its collections are installed with another tool, or all together.
            None if namespace == "ansible_collections" => {}
            None => assert_eq!(projects_for(namespace), None),
        }
    }
}

#[test]
fn the_longest_prefix_decides() {
    let best = |module| projects_for(module).map(|(prefix, projects)| (prefix, projects[0]));
    assert_eq!(best("google.protobuf.message"), Some(("google.protobuf", "protobuf")));
    assert_eq!(best("google.api_core.retry"), Some(("google.api_core", "google-api-core")));
    assert_eq!(best("paste.deploy.loadwsgi"), Some(("paste.deploy", "PasteDeploy")));
    assert_eq!(best("yaml.a.b.c.d.e.f.g.h"), Some(("yaml", "PyYAML")));
    for unknown in ["", ".", "é", "yam", "PyYAML", "opentelemetry.instrumentation.acme", "-"] {
        assert_eq!(best(unknown), None, "{unknown}");
    }
}

#[test]
fn the_usual_provider_comes_first() {
    for (module, project) in
        [("cv2", "opencv-python"), ("jwt", "PyJWT"), ("bson", "pymongo"), ("py", "py")]
    {
        assert_eq!(projects_for(module).unwrap().1[0], project);
    }
}

#[test]
fn a_metapackage_installs_nothing_and_has_parts() {
    assert_eq!(modules_of("bs4"), Some(vec![]));
    assert_eq!(bundled_by("bs4"), ["beautifulsoup4"]);
    assert_eq!(modules_of("acme"), None);
}

#[test]
fn conventions_reach_the_module() {
    for (project, module) in [
        ("python-acme", "acme"),
        ("pyacme", "acme"),
        ("acme-python-sdk", "acme"),
        ("django-acme-tools", "acme_tools"),
        ("acme-binary", "acme"),
        ("acme-kernel", "acme.kernel"),
        ("google-cloud-video-intelligence", "google.cloud.videointelligence_v1"),
        ("azure-mgmt-dns", "azure.mgmt.dns"),
        ("opentelemetry-instrumentation-aio-pika", "opentelemetry.instrumentation.aio_pika"),
        ("apache-airflow-providers-apache-spark", "airflow.providers.apache.spark"),
        ("scikit-acme", "skacme"),
    ] {
        assert!(guess_modules(project).iter().any(|guess| guess == module), "{project}");
    }
    assert_eq!(guess_modules("acme-kernel")[0], "acme_kernel");
    assert_eq!(guess_modules("zope-acme")[0], "zope.acme");
    assert!(!guess_modules("azure-sdk").contains(&"azure".to_owned()));
}

#[test]
fn stubs_and_tools_are_told_from_libraries() {
    assert_eq!(stubs_target("types-requests").as_deref(), Some("requests"));
    assert_eq!(stubs_target("pandas-stubs").as_deref(), Some("pandas"));
    assert_eq!(stubs_target("annotated-types"), None);
    assert!(needs_no_import("tzdata") && needs_no_import("pytest-cov"));
    assert!(!needs_no_import("referencing"));
}
