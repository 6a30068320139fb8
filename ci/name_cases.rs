//! The build script. It writes a `#[test]` for each case in `tests/cases`, which
//! `tests/integration/cases.rs` includes. The product uses nothing from it.
#![allow(clippy::print_stdout)]

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

const CASES: &str = "tests/cases";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=ci/name_cases.rs");
    // An edited case is no reason to link a release again, and a package has no cases.
    if Path::new(CASES).is_dir() && env::var("PROFILE").is_ok_and(|profile| profile == "debug") {
        println!("cargo::rerun-if-changed={CASES}");
    }
    let entries = fs::read_dir(CASES).into_iter().flatten();
    let paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<BTreeSet<_>>>()?;
    let (mut code, mut count) = (String::new(), 0);
    for path in paths.iter().filter(|path| path.extension().is_some_and(|ending| ending == "txt")) {
        let file = path.file_stem().unwrap_or_default().to_string_lossy();
        let text = fs::read_to_string(path)?;
        let mut taken = BTreeSet::new();
        code += &format!("mod r#{} {{\n", identifier(&file));
        for (index, title) in text.lines().filter_map(|line| line.strip_prefix("### ")).enumerate()
        {
            let mut name = identifier(title);
            while !taken.insert(name.clone()) {
                name += "_again";
            }
            code += &format!("#[test] fn r#{name}() {{ super::run({file:?}, {index}) }}\n");
            count += 1;
        }
        code += "}\n";
    }
    code += &format!("const NAMED: usize = {count};\n");
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("cases.rs"), code)
}

fn identifier(title: &str) -> String {
    let title = title.to_ascii_lowercase().replace('\'', "");
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("case_{name}") }
}
