//! Projects that are rightly required for something other than an import.

use super::table;

/// Tools, servers, database drivers, and engines that another library loads by name.
pub(super) const UNIMPORTED: &str = include_str!("unimported.txt");

/// Families of plugins, themes and runtime libraries.
const UNIMPORTED_PREFIXES: &[&str] = &[
    "flake8-",
    "hatch-",
    "intel-",
    "jupyter-",
    "jupyterlab-",
    "keyrings-",
    "mdformat-",
    "mkdocs-",
    "mkdocstrings-",
    "nvidia-",
    "opentelemetry-exporter-",
    "opentelemetry-instrumentation-",
    "poetry-plugin-",
    "pylint-",
    "pytest-",
    "setuptools-",
    "sphinx-",
    "sphinxcontrib-",
    "sphinxext-",
    "tox-",
    "xstatic-",
];
const UNIMPORTED_SUFFIXES: &[&str] = &["-bin", "-data", "-nspkg", "-plugin", "-theme"];

pub fn needs_no_import(project: &str) -> bool {
    table::lists(UNIMPORTED, project)
        || UNIMPORTED_PREFIXES.iter().any(|prefix| project.starts_with(prefix))
        || UNIMPORTED_SUFFIXES.iter().any(|suffix| project.ends_with(suffix))
}

/// The project that a stub package types.
pub fn stubs_target(project: &str) -> Option<String> {
    let target = if project.starts_with("mypy-boto3-") || project.starts_with("types-boto3-") {
        "boto3"
    } else if project.starts_with("types-aiobotocore-") {
        "aiobotocore"
    } else {
        project
            .strip_prefix("types-")
            .or_else(|| project.strip_suffix("-stubs"))
            .or_else(|| project.strip_suffix("-stubs-lite"))?
    };
    Some(target.to_owned())
}

/// The parts of a metapackage, which requiring it declares.
pub fn bundled_by(project: &str) -> &'static [&'static str] {
    match project {
        "ansible" => &["ansible-core"],
        "apache-airflow" => &[
            "apache-airflow-core",
            "apache-airflow-providers-common-compat",
            "apache-airflow-providers-common-sql",
            "apache-airflow-providers-standard",
            "apache-airflow-task-sdk",
        ],
        "azure-keyvault" => {
            &["azure-keyvault-certificates", "azure-keyvault-keys", "azure-keyvault-secrets"]
        }
        "bs4" => &["beautifulsoup4"],
        "cuda-python" => &["cuda-bindings", "cuda-pathfinder"],
        "dotenv" => &["python-dotenv"],
        "gitdb2" => &["gitdb"],
        "jupyter" => &[
            "ipykernel",
            "ipython",
            "ipywidgets",
            "jupyter-console",
            "jupyterlab",
            "nbconvert",
            "notebook",
        ],
        "llama-index" => &[
            "llama-index-core",
            "llama-index-embeddings-openai",
            "llama-index-llms-openai",
            "llama-index-readers-file",
        ],
        "opentelemetry-exporter-otlp" => {
            &["opentelemetry-exporter-otlp-proto-grpc", "opentelemetry-exporter-otlp-proto-http"]
        }
        "pydantic-ai" => &["pydantic-ai-slim", "pydantic-evals", "pydantic-graph"],
        "pyobjc" => &["pyobjc-core", "pyobjc-framework-cocoa", "pyobjc-framework-quartz"],
        "pypiwin32" => &["pywin32"],
        "pyqt5" => &["pyqt5-sip"],
        "pyqt6" => &["pyqt6-sip"],
        "pyside2" => &["shiboken2"],
        "pyside6" => &["pyside6-addons", "pyside6-essentials", "shiboken6"],
        "sklearn" => &["scikit-learn"],
        _ => &[],
    }
}
