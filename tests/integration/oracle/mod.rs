//! Asks Python, in one process a test, about inputs drawn from a fixed seed.

use std::ffi::OsString;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Reply<T> {
    /// The major and minor version of the `packaging` that answered.
    pub packaging: (u32, u32),
    pub answers: Vec<T>,
}

pub fn draw<S: Strategy>(count: usize, strategy: S) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    let mut one = || strategy.new_tree(&mut runner).expect("nothing is filtered out").current();
    (0..count).map(|_| one()).collect()
}

/// Fails, and never skips, where there is no Python.
pub fn ask<T: DeserializeOwned>(question: &str, inputs: &[impl Serialize]) -> Reply<T> {
    let python = std::env::var_os("WHEELGATE_TEST_PYTHON").unwrap_or(OsString::from("python3"));
    let output = assert_cmd::Command::new(python)
        .args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/integration/oracle/oracle.py"),
            question,
        ])
        .write_stdin(serde_json::to_vec(inputs).expect("inputs are plain data"))
        .output()
        .expect("these tests need `python3`, or WHEELGATE_TEST_PYTHON, with pip or packaging");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let reply: Reply<T> = serde_json::from_slice(&output.stdout).expect("the oracle writes JSON");
    assert_eq!(reply.answers.len(), inputs.len());
    reply
}
