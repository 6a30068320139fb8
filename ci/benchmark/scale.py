"""Time and memory on generated input, at a tenth of each size and at all of it."""

import base64
import hashlib
import multiprocessing
import random
import resource
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from measure import measure, ratio, table

Files = Iterable[tuple[str, bytes]]
BODY = "".join(f"def f{n}(a, b):\n    return [a + b, os.sep, {n}]\n" for n in range(10))


def write_wheel(
    folder: Path,
    name: str,
    files: Files,
    tag: str = "py3-none-any",
    version: str = "1.0",
    fields: str = "",
) -> None:
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\nRequires-Python: >=3.10\n"
    wheel = f"Wheel-Version: 1.0\nRoot-Is-Purelib: {str(tag.endswith('any')).lower()}\nTag: {tag}\n"
    described = [
        (f"{info}/METADATA", (metadata + fields).encode()),
        (f"{info}/WHEEL", wheel.encode()),
    ]
    rows = []
    with zipfile.ZipFile(
        folder / f"{name}-{version}-{tag}.whl", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for group in (files, described):
            for path, content in group:
                archive.writestr(path, content)
                digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
                rows.append(f"{path},sha256={digest.decode()},{len(content)}\n")
        archive.writestr(f"{info}/RECORD", "".join(rows) + f"{info}/RECORD,,\n")


def package(name: str, count: int, imports: Callable[[int], str]) -> Iterator[tuple[str, bytes]]:
    yield f"{name}/__init__.py", b"from . import m0\n"
    for n in range(count):
        yield f"{name}/m{n}.py", f"import os\n{imports(n)}\nID = '{name}{n}'\n{BODY}".encode()


def modules(folder: Path, count: int) -> None:
    write_wheel(folder, "acme", package("acme", count, lambda n: f"from . import m{n // 2}"))


def chain(folder: Path, count: int) -> None:
    def imports(n: int) -> str:
        return f"from . import m{n + 1}" if n + 1 < count else "import yaml"

    write_wheel(folder, "acme", package("acme", count, imports))


def cycles(folder: Path, count: int) -> None:
    choose = random.Random(0).randrange

    def imports(_: int) -> str:
        return "\n".join(f"import acme.m{choose(count)}" for _ in range(50))

    write_wheel(folder, "acme", package("acme", count, imports))
    (folder / "wheelgate.toml").write_text(
        '[[forbid]]\nfrom = ["acme.m1"]\nto = ["acme.m2"]\n'
        '[[layers]]\norder = ["acme.m3", "acme.m4 | acme.m5", "acme.m6"]\n'
        '[[acyclic]]\npackages = ["acme"]\n'
    )


def findings(folder: Path, count: int) -> None:
    def imports(n: int) -> str:
        return f"from . import m{min(n + 1, count - 1)}\nimport absent{n}"

    write_wheel(folder, "acme", package("acme", count, imports))


def many_wheels(folder: Path, count: int) -> None:
    for n in range(count):
        name = f"acme{n}"
        write_wheel(folder, name, package(name, 50, lambda m: f"from . import m{(m + 1) % 50}"))


def native(folder: Path, megabytes: int) -> None:
    header = b"\x7fELF\x02\x01\x01" + bytes(9) + b"\x03\x00\x3e\x00\x01"
    # Half of each block is noise, so that it deflates about as well as machine code.
    noise = random.Random(0).randbytes
    body = b"".join(noise(64) + bytes(64) for _ in range(100 * 8192))
    libraries = (
        (f"acme/lib{n}.so.1", header + bytes(n + 43) + body) for n in range(megabytes // 100)
    )
    write_wheel(folder, "acme", libraries, "py3-none-manylinux_2_28_x86_64")


def allow_entries(count: int, rule: str, keys: Callable[[int], str]) -> str:
    entries = (f'[[allow]]\nrule = "{rule}"\n{keys(n)}\nreason = "old"\n' for n in range(count))
    return "".join(entries)


def allowed_paths(folder: Path, count: int) -> None:
    leaked = ((f"docs/page{n}.md", b"") for n in range(count))
    write_wheel(folder, "acme", [("acme/__init__.py", b""), *leaked])
    entries = allow_entries(count, "leaked-content", lambda n: f'path = "/docs/page{n}.md"')
    (folder / "wheelgate.toml").write_text(entries)


def stale_entries(folder: Path, count: int) -> None:
    findings(folder, count)
    entries = allow_entries(count, "undeclared-import", lambda n: f'subject = "gone{n}"')
    (folder / "wheelgate.toml").write_text(entries)


def allowed_links(folder: Path, count: int) -> None:
    """Every module of `cli` may import one link of a chain that ends in the forbidden module."""

    def imports(n: int) -> str:
        return f"import acme.m{n + 1}" if n + 1 < count else "import sqlite3"

    cli = ((f"acme/cli/c{n}.py", f"import acme.m{n}\n".encode()) for n in range(count))
    write_wheel(
        folder, "acme", [*package("acme", count, imports), ("acme/cli/__init__.py", b""), *cli]
    )
    entries = allow_entries(
        count, "forbidden-import", lambda n: f'importer = "acme.cli.c{n}"\nimported = "acme.m{n}"'
    )
    forbid = '[[forbid]]\nfrom = ["acme.cli"]\nto = ["sqlite3"]\n'
    (folder / "wheelgate.toml").write_text(forbid + entries)


def many_packages(folder: Path, count: int) -> None:
    files = ((f"part{n}/__init__.py", f"import absent{n}\n".encode()) for n in range(count))
    write_wheel(folder, "acme", files)


def many_versions(folder: Path, count: int) -> None:
    for n in range(count):
        write_wheel(folder, "acme", package("acme", 2, lambda _: "import yaml"), version=f"1.{n}")


def many_extras(folder: Path, count: int) -> None:
    """One project is under every extra, and every module imports it."""
    extras = (
        f'Provides-Extra: e{n}\nRequires-Dist: pyyaml; extra == "e{n}"\n' for n in range(count)
    )
    files = package("acme", count, lambda _: "import yaml")
    write_wheel(folder, "acme", files, fields="".join(extras))


def broken_scripts(folder: Path, count: int) -> None:
    scripts = "".join(f"run{n} = acme.m{n}:gone\n" for n in range(count))
    entry_points = ("acme-1.0.dist-info/entry_points.txt", f"[console_scripts]\n{scripts}".encode())
    write_wheel(folder, "acme", [*package("acme", count, lambda _: ""), entry_points])


def large_modules(folder: Path, count: int) -> None:
    """Each has about 2,000,000 tokens."""
    files = ((f"acme/m{n}.py", f"ID = {n}\n{BODY * 9_000}".encode()) for n in range(count))
    write_wheel(folder, "acme", [("acme/__init__.py", b""), *files])


BASELINE = "init --baseline --force"
INPUTS: list[Any] = [
    ("modules in one wheel", modules, 50_000),
    ("modules in one import chain", chain, 10_000),
    ("modules with 50 random imports each, under three boundaries", cycles, 10_000),
    ("findings along one chain", findings, 10_000),
    ("wheels of 50 modules", many_wheels, 1_000),
    ("MB of native libraries", native, 2_000),
    ("modules of 4 MB", large_modules, 20),
    ("extras and modules that import one project", many_extras, 4_000),
    ("broken scripts", broken_scripts, 10_000),
    ("allow entries with a path", allowed_paths, 10_000),
    ("stale allow entries", stale_entries, 10_000),
    ("allowed links to a forbidden module", allowed_links, 10_000),
    ("subjects, in `init --baseline`", findings, 10_000, BASELINE),
    ("top-level packages, in `init --baseline`", many_packages, 10_000, BASELINE),
    ("versions, in `init --baseline`", many_versions, 1_000, BASELINE),
]


def row(
    work: Path, title: str, write: Callable[[Path, int], None], size: int, command: str = "check"
) -> list[object]:
    costs = []
    for count in (size // 10, size):
        with tempfile.TemporaryDirectory(dir=work) as name:
            folder = Path(name)
            (folder / "wheelgate.toml").touch()
            # A child inherits this process's peak memory, so the writing is done in another.
            writer = multiprocessing.Process(target=write, args=(folder, count))
            writer.start()
            writer.join()
            costs += measure(["wheelgate", *command.split(), "."], folder=folder, runs=3)
    tenth, whole = costs
    return [f"{size:,} {title}", tenth, whole, ratio([whole], tenth), f"{whole.megabytes:.0f}"]


def main(work: Path) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    heading = ["Input", "A tenth, ms", "All, ms", "Growth", "MB"]
    table("Scale", heading, (row(work, *each) for each in INPUTS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
