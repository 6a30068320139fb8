//! Trove classifiers, as of release 2026.9.21.13 of PyPA's `trove-classifiers`.

use trove_classifiers::Classifier;

use crate::packaging::defect::ClassifierFault;

/// Added since the crate's list, which is of 2024.10.16.
const ADDED: &[&str] = &[
    "Environment :: Cygwin (MS Windows)",
    "Environment :: GPU :: NVIDIA CUDA :: 12 :: 12.6",
    "Environment :: GPU :: NVIDIA CUDA :: 13",
    "Framework :: Django :: 6",
    "Framework :: Django :: 6.0",
    "Framework :: Django :: 6.1",
    "Framework :: Django CMS :: 5.0",
    "Framework :: Django CMS :: 5.1",
    "Framework :: InvenTree",
    "Framework :: Litestar",
    "Framework :: Litestar :: 1",
    "Framework :: Litestar :: 2",
    "Framework :: Litestar :: 3",
    "Framework :: Odoo :: 19.0",
    "Framework :: Odoo :: 20.0",
    "Framework :: Plone :: 6.2",
    "Framework :: Plone :: 6.3",
    "Framework :: Pyodide",
    "Framework :: Wagtail :: 7",
    "Framework :: Wagtail :: 8",
    "Framework :: Zope :: 6",
    "Natural Language :: Armenian",
    "Natural Language :: Estonian",
    "Natural Language :: Yiddish",
    "Programming Language :: Python :: 3.15",
    "Programming Language :: Python :: 3.16",
    "Programming Language :: Python :: Free Threading",
    "Programming Language :: Python :: Free Threading :: 1 - Unstable",
    "Programming Language :: Python :: Free Threading :: 2 - Beta",
    "Programming Language :: Python :: Free Threading :: 3 - Stable",
    "Programming Language :: Python :: Free Threading :: 4 - Resilient",
    "Programming Language :: Python :: Implementation :: GraalPy",
    "Programming Language :: Zig",
    "Topic :: Scientific/Engineering :: Instrument Drivers",
    "Topic :: Scientific/Engineering :: Instrument Drivers :: IVI Conformant",
    "Topic :: Scientific/Engineering :: Quantum Computing",
];

const DEPRECATED: &[&str] = &[
    "Framework :: Django CMS :: 4.2",
    "License :: OSI Approved :: Intel Open Source License",
    "License :: OSI Approved :: Jabber Open Source License",
    "License :: OSI Approved :: MITRE Collaborative Virtual Workspace License (CVW)",
    "License :: OSI Approved :: Sun Industry Standards Source License (SISSL)",
    "License :: OSI Approved :: X.Net License",
    "Natural Language :: Ukranian",
    "Topic :: Communications :: Chat :: AOL Instant Messenger",
];

fn is_known(classifier: &str) -> bool {
    classifier.parse::<Classifier>().is_ok() || ADDED.contains(&classifier)
}

pub fn fault(classifier: &str) -> Option<ClassifierFault> {
    let is_version = |(parent, last): (&str, &str)| {
        is_known(parent) && last.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit())
    };
    Some(match classifier {
        _ if DEPRECATED.contains(&classifier) => ClassifierFault::Deprecated,
        _ if is_known(classifier) => return None,
        _ if classifier.starts_with("Private ::") => ClassifierFault::Private,
        _ if classifier.rsplit_once(" :: ").is_some_and(is_version) => {
            ClassifierFault::UnknownVersion
        }
        _ => ClassifierFault::Unknown,
    })
}
