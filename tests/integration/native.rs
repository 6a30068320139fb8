//! The readers of binaries, and the views of what they read. The rules' cases are in `tests/cases`.

use std::cell::Cell;
use std::io::Read;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use wheelgate::native::{self, Condition, Native, Slice, SystemVersion, Window};

use crate::support::Workspace;
use crate::support::binaries::build;

const SYMBOLS: &str =
    "imports PyList_New malloc\nweak PyWeak\nexports PyInit_a helper\ndebug 9000\n";
const FORMATS: [&str; 5] = [
    "elf x86-64 library\nneeds liba.so\nname libb.so\nrpath $ORIGIN:/opt\nversion libc.so.6 GLIBC_2.3 libm.so.6 GLIBC_2.29\n",
    "elf arm64 program\nneeds liba.so\nhash sysv\n",
    "mach-o arm64 library\nneeds liba.so\noptional libc.so\nrpath @loader_path\nmacos 12.3\n",
    "pe x86-64 library\nneeds liba.so python3.dll\noptional libc.so\n",
    "pe x86 program\nneeds liba.so python3.dll\n",
];

fn whole(bytes: &[u8]) -> Option<Native> {
    native::read(Window::whole(bytes))
}

/// With how many times the stream was opened again.
fn streamed(bytes: &[u8]) -> (Option<Native>, usize) {
    let reopened = Cell::new(0);
    let reopen = || -> Box<dyn Read> {
        reopened.set(reopened.get() + 1);
        Box::new(bytes)
    };
    let native = native::read(Window::streamed(bytes.len() as u64, bytes, reopen));
    (native, reopened.get())
}

fn slice(text: &str) -> Slice {
    whole(&build(text)).unwrap().slices.remove(0)
}

#[test]
fn each_format_gives_its_libraries_and_pythons_symbols() {
    for format in FORMATS {
        let slice = slice(&format!("{format}{SYMBOLS}"));
        assert_eq!(slice.condition, Condition::Sound, "{format}");
        assert_eq!(
            slice.required().filter(|name| name.starts_with("lib")).collect::<Vec<_>>(),
            ["liba.so"],
            "{format}"
        );
        assert_eq!(slice.python_imports, ["PyList_New"], "{format}");
        assert_eq!(slice.python_exports, ["PyInit_a"], "{format}");
        assert_eq!(slice.debug_size, 9000, "{format}");
    }
    let elf = slice(FORMATS[0]);
    assert_eq!(elf.own_name.as_deref(), Some("libb.so"));
    assert_eq!(elf.search_paths, ["$ORIGIN", "/opt"]);
    let versions = elf.symbol_versions.iter().map(|each| format!("{} {}", each.library, each.name));
    assert_eq!(versions.collect::<Vec<_>>(), ["libc.so.6 GLIBC_2.3", "libm.so.6 GLIBC_2.29"]);
    assert_eq!(slice(FORMATS[2]).minimum_macos, Some(SystemVersion(12, 3)));
}

#[test]
fn headers_give_the_format_the_architectures_and_the_role() {
    let header = |start: &[u8], kind: &[u8]| [start, &[0; 9], kind, &[0; 44]].concat();
    for (bytes, description) in [
        (header(b"\x7fELF\x02\x02\x01", &[0, 2, 0, 22]), "ELF s390x executable"),
        (header(b"\x7fELF\x01\x01\x01", &[1, 0, 40, 0]), "ELF ARM object file"),
        (
            build("mach-o x86-64 library\nmach-o arm64 library"),
            "Mach-O x86-64+ARM64 shared library",
        ),
        (build("pe x86 program"), "PE x86 executable"),
        (build("pe x86 library\nruntime .NET"), "PE other-architecture shared library"),
    ] {
        assert_eq!(whole(&bytes).unwrap().to_string(), description);
    }
}

#[test]
fn lookalikes_are_not_binaries() {
    let java_class = [&b"\xca\xfe\xba\xbe\0\0\0\x34"[..], &[0; 2000]].concat();
    for bytes in
        [&b""[..], b"MZ", b"\x7fELF", b"import os\n", &b"MZ,Mozambique\n".repeat(9), &java_class]
    {
        assert_eq!(whole(bytes), None);
    }
}

#[test]
fn tables_that_lie_far_apart_read_the_same_from_a_stream() {
    // The first padding puts a table across the edge of a block.
    for (padding, format) in [(128 << 10) - 430, 3 << 20]
        .into_iter()
        .flat_map(|padding| FORMATS.map(|format| (padding, format)))
    {
        let bytes = build(&format!("{format}{SYMBOLS}padding {padding}"));
        let (native, reopened) = streamed(&bytes);
        assert_eq!(native.unwrap().slices, [slice(&format!("{format}{SYMBOLS}"))], "{format}");
        assert!(reopened <= usize::from(padding > 1 << 20), "{format}");
    }
}

#[test]
fn a_large_member_is_read_again_from_its_archive() {
    let workspace = Workspace::new(
        "=== acme-1.0-py3-none-manylinux_2_28_x86_64.whl\n--- acme/__init__.py\n--- acme/bin/acme (binary)\n\
         elf x86-64 program\nneeds libfar.so\nversion libc.so.6 GLIBC_2.34\npadding 3000000\n",
    );
    let findings = workspace.run("check --format json").findings();
    assert_eq!(
        findings,
        [
            "error missing-library libfar.so acme/bin/acme",
            "error tag-mismatch acme/bin/acme acme/bin/acme"
        ]
    );
}

#[test]
fn no_binary_that_is_cut_short_seems_sound() {
    for format in FORMATS.into_iter().chain(["mach-o x86-64 library\nmach-o arm64 library"]) {
        let bytes = build(format);
        for size in 0..bytes.len() {
            let is_cut = |native: Native| {
                native.slices.iter().any(|slice| slice.condition == Condition::Truncated)
            };
            assert!(whole(&bytes[..size]).is_none_or(is_cut), "{format} at {size}");
        }
    }
}

/// `MUTATIONS=1000000` makes a fuzzer of it.
#[test]
fn damaged_binaries_read_the_same_whole_and_streamed() {
    let cases = std::env::var("MUTATIONS").map_or(500, |cases| cases.parse().unwrap());
    let byte = prop_oneof![any::<u8>(), Just(0), Just(0x7f), Just(0xff)];
    let changes = prop::collection::vec((any::<Index>(), byte, 1..=8_usize), 1..8);
    let universal = format!("mach-o x86-64 program\n{}", FORMATS[2]);
    for format in FORMATS.into_iter().chain([universal.as_str()]) {
        let sound = build(&format!("{format}imports PyList_New\nexports PyInit_a PyInit_b"));
        let config = Config {
            cases,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let survived = TestRunner::new(config).run(&changes, |changes| {
            let mut bytes = sound.clone();
            for (index, byte, width) in changes {
                bytes[index.index(sound.len())..]
                    .iter_mut()
                    .take(width)
                    .for_each(|old| *old = byte);
            }
            prop_assert_eq!(whole(&bytes), streamed(&bytes).0);
            Ok(())
        });
        assert_eq!(survived.map_err(|failure| failure.to_string()), Ok(()), "{format}");
    }
}

const TWO_RELEASES: &str = "\
=== old/acme-1.0-py3-none-linux_x86_64.whl
--- acme/lib/libcore.so (binary)
elf x86-64 library
needs libc.so.6
version libc.so.6 GLIBC_2.14
=== new/acme-1.1-py3-none-linux_x86_64.whl
--- acme/lib/libcore.so (binary)
elf x86-64 library
needs libc.so.6 libgomp.so.1
version libc.so.6 GLIBC_2.29
";

#[test]
fn inspect_shows_a_binarys_folder_needs_and_minimum_system() {
    let workspace = Workspace::new(TWO_RELEASES);
    let text = workspace.run("inspect new").stdout;
    for line in [
        "acme/lib/libcore.so  ELF x86-64",
        "needs manylinux_2_31, libc.so.6, libgomp.so.1",
        "manylinux_2_31 or later",
    ] {
        assert!(text.contains(line), "{line}\n{text}");
    }
    let report = workspace.run("inspect new --format json").json();
    let binary = &report["artifacts"][0]["native"][0];
    assert_eq!(binary["folder"], "acme/lib");
    assert_eq!(binary["needs"], serde_json::json!(["libc.so.6", "libgomp.so.1"]));
    assert_eq!(binary["minimum_system"], "manylinux_2_31");
}

#[test]
fn diff_shows_a_new_need_and_a_higher_minimum() {
    let text = Workspace::new(TWO_RELEASES).run("diff old new").stdout;
    for words in
        ["+ acme/lib/libcore.so needs libgomp.so.1", "for manylinux_2_17", "for manylinux_2_31"]
    {
        assert!(text.contains(words), "{words}\n{text}");
    }
    assert!(!text.contains("needs libc.so.6"), "{text}");
}

/// glibc's loader is the judge, of binaries that a real linker made.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn verdicts_agree_with_the_systems_loader() {
    use std::process::Command;

    use crate::support::builder;

    const RPATH: &str = "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../acme.libs";
    const RUNPATH: &str = "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../acme.libs";
    const FILES: [&str; 3] =
        ["acme.libs/libinner.so", "acme.libs/libouter.so", "acme/_speed.abi3.so"];
    let mut verdicts = Vec::new();
    for (outer_flags, module_flags) in [
        ("", RPATH),
        ("", RUNPATH),
        ("-Wl,-rpath,$ORIGIN", RUNPATH),
        ("-Wl,--enable-new-dtags,-rpath,/nowhere", RPATH),
        ("", &format!("{RUNPATH} -Wl,--no-as-needed,--hash-style=sysv -linner")),
        ("", ""),
        ("", &format!("{RPATH} -fvisibility=hidden")),
    ] {
        let workspace = Workspace::new("");
        workspace.write("acme/__init__.py", "from . import _speed\n");
        workspace.write("acme.libs/inner.c", "int inner(void) { return 1; }");
        workspace.write("outer.c", "int inner(void); int outer(void) { return inner(); }");
        workspace.write("speed.c", "int outer(void); int PyInit__speed(void) { return outer(); }");
        workspace.write(
            "load.c",
            "#include <dlfcn.h>\nint main(int count, char **paths) {\n\
             void *module = dlopen(paths[1], RTLD_NOW); return !(module && dlsym(module, \"PyInit__speed\")); }",
        );
        let shared = "-shared -fPIC -Lacme.libs -o";
        for arguments in [
            format!("{shared} {} acme.libs/inner.c", FILES[0]),
            format!("{shared} {} outer.c -linner {outer_flags}", FILES[1]),
            format!("{shared} {} speed.c -louter {module_flags}", FILES[2]),
            "-o load load.c -ldl".to_owned(),
        ] {
            let compiled = Command::new("cc")
                .args(arguments.split_whitespace())
                .current_dir(workspace.path(""))
                .status();
            assert!(compiled.unwrap().success(), "{arguments}");
        }
        let loads = Command::new(workspace.path("load"))
            .arg(workspace.path(FILES[2]))
            .status()
            .unwrap()
            .success();

        let stem = format!("acme-1.0-cp39-abi3-manylinux_2_41_{}", std::env::consts::ARCH);
        let mut files = builder::wheel(&stem, "--- acme/__init__.py\nfrom . import _speed\n");
        files.extend(
            FILES.map(|path| (path.to_owned(), std::fs::read(workspace.path(path)).unwrap())),
        );
        workspace.write(&format!("dist/{stem}.whl"), builder::zip(&files));
        let ran = workspace.run("check --select missing-library,broken-extension");
        assert_eq!(ran.code == 0, loads, "{outer_flags} {module_flags}\n{}", ran.stdout);
        verdicts.push(loads);
    }
    assert_eq!(verdicts, [true, false, true, false, true, false, false]);
}
