//! For the tests that run Python. They use uv if it is on the PATH, and never an index.

use std::process::Command;

use super::{Ran, Workspace};

/// The members that make an sdist build offline.
pub const BACKEND: &str = concat!(
    "--- pyproject.toml\n[build-system]\nrequires = []\n",
    "build-backend = \"backend\"\nbackend-path = [\".\"]\n",
    "--- backend.py\n",
    include_str!("backend.py")
);

impl Workspace {
    /// `words` are the command and its options. `WHEELGATE_TEST_PYTHON` picks the Python.
    pub fn offline(&self, words: &str) -> Command {
        std::fs::create_dir_all(self.path("tmp")).unwrap();
        let mut words = words.split_whitespace();
        let mut command = self.command();
        command.args(words.next()).args(["--offline", "--format", "json"]);
        if let Ok(python) = std::env::var("WHEELGATE_TEST_PYTHON") {
            command.args(["--python", &python]);
        }
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.path("tmp"))));
        command.env("UV_CACHE_DIR", self.path("cache")).args(words);
        command
    }

    pub fn smoke(&self, options: &str) -> Ran {
        Ran::of(&mut self.offline(&format!("smoke {options}")))
    }

    /// Runs Python code as `smoke`'s command.
    pub fn smoke_with(&self, options: &str, code: &str) -> Ran {
        Ran::of(self.offline(&format!("smoke {options} -- python -c")).arg(code))
    }
}

impl Ran {
    /// Each item of the checklist as `STATUS NAME: DETAIL`.
    pub fn checklist(&self) -> Vec<String> {
        let line = |item: &serde_json::Value| {
            let [status, name, detail] =
                ["status", "name", "detail"].map(|key| item[key].as_str().unwrap());
            format!("{status} {name}: {detail}")
        };
        self.json()["checklist"].as_array().unwrap().iter().map(line).collect()
    }

    #[track_caller]
    pub fn expect(&self, code: i32, findings: &[&str]) -> &Self {
        assert_eq!(self.findings(), findings, "{}", self.stdout);
        assert_eq!(self.code, code, "{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "no {text:?} in {}", self.stdout);
        self
    }

    #[track_caller]
    pub fn is_wrong_run(&self, text: &str) {
        assert_eq!(self.code, 2, "{}", self.stdout);
        assert!(self.stderr.contains(text), "{}", self.stderr);
    }
}
