//! How projects that are not in the table tend to name their modules.

use super::is_namespace;

/// Families whose members install below a prefix that their name does not spell plainly.
const FAMILIES: &[(&str, &str)] = &[
    ("apache-airflow-providers-", "airflow.providers."),
    ("aws-cdk-", "aws_cdk."),
    ("dbt-", "dbt.adapters."),
    ("djangorestframework-", "rest_framework_"),
    ("drf-", "rest_framework_"),
    ("flask-", "flaskext."),
    ("google-cloud-", "google.cloud.devtools."),
    ("grpcio-", "grpc_"),
    ("hydra-", "hydra_plugins.hydra_"),
    ("odoo-addon-", "odoo.addons."),
    ("opentelemetry-propagator-", "opentelemetry.propagators."),
    ("scikit-", "sk"),
    ("sphinx-", "sphinxcontrib."),
    ("trytond-", "trytond.modules."),
    ("xstatic-", "xstatic.pkg."),
];

/// Words that say what a project is for or how it is built, and that its module leaves out.
const PREFIXES: &[&str] = &[
    "python-",
    "python3-",
    "py-",
    "py3-",
    "django-",
    "flask-",
    "pytest-",
    "sphinx-",
    "apache-",
    "standard-",
    "backports-",
    "pyobjc-framework-",
    "adafruit-circuitpython-",
    "robotframework-",
    "python",
    "py",
];
const SUFFIXES: &[&str] = &[
    "-python",
    "-python3",
    "-py",
    "-py3",
    "-binary",
    "-bin",
    "-wheel",
    "-wheels",
    "-cpu",
    "-gpu",
    "-cu11",
    "-cu12",
    "-cu13",
    "-cuda11x",
    "-cuda12x",
    "-headless",
    "-nightly",
    "-lite",
    "-slim",
    "-ng",
    "-lts",
    "-fork",
    "-core",
    "-base",
    "-lib",
    "-sdk",
    "-client",
    "-api",
    "-cli",
    "-framework",
    "py",
    "2",
    "3",
];

/// Google's generated clients ship one package for each version of the service.
const API_VERSIONS: &[&str] = &[
    "v1", "v2", "v3", "v4", "v1alpha", "v1alpha1", "v1beta", "v1beta1", "v1beta2", "v1beta3",
    "v2alpha", "v2beta", "v2beta1", "v2beta2", "v2beta3", "v3beta1",
];

/// Lower-case dotted prefixes that a project may install, likeliest first.
pub fn guess_modules(project: &str) -> Vec<String> {
    let mut guesses = spellings(project);
    for (family, prefix) in FAMILIES {
        if let Some(rest) = project.strip_prefix(family) {
            guesses.extend(spellings(rest).iter().map(|rest| format!("{prefix}{rest}")));
        }
    }
    if project.starts_with("google-") {
        let clients = guesses.iter().filter(|guess| guess.starts_with("google."));
        let versioned: Vec<String> = clients
            .flat_map(|client| API_VERSIONS.iter().map(move |api| format!("{client}_{api}")))
            .collect();
        guesses.extend(versioned);
    }
    if let Some(device) = project.strip_prefix("adafruit-circuitpython-") {
        guesses.push(format!("adafruit_{}", device.replace('-', "_")));
    }
    guesses.extend(stems(project).into_iter().flat_map(spellings));

    let mut seen = rustc_hash::FxHashSet::default();
    // A whole namespace would make the project the provider of all its neighbours.
    guesses.retain(|guess| !guess.is_empty() && !is_namespace(guess) && seen.insert(guess.clone()));
    guesses
}

/// The name without a conventional prefix, and without up to two conventional suffixes.
fn stems(project: &str) -> Vec<&str> {
    let mut stems = vec![project];
    stems.extend(PREFIXES.iter().find_map(|prefix| project.strip_prefix(prefix)));
    for mut stem in stems.clone() {
        for _ in 0..2 {
            if let Some(shorter) = SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix)) {
                stem = shorter;
                stems.push(stem);
            }
        }
    }
    stems.retain(|stem| stem.len() > 1 && !stem.starts_with('-') && !stem.ends_with('-'));
    stems
}

/// `a-b-c` as `a_b_c`, `a.b_c`, `a.b.c` and `abc`, with the dotted ones first in a namespace.
fn spellings(name: &str) -> Vec<String> {
    const MOST_DOTS: usize = 5;
    let mut found = Vec::new();
    for dots in 0..=name.matches('-').count().min(MOST_DOTS) {
        let dotted = name.replacen('-', ".", dots);
        found.push(dotted.replace('-', "_"));
        found.push(dotted.replace('-', ""));
    }
    let namespace_depth = |module: &String| {
        module.match_indices('.').filter(|(at, _)| is_namespace(&module[..*at])).count()
    };
    found.sort_by_cached_key(|module| std::cmp::Reverse(namespace_depth(module)));
    found
}
