"""Compares what `check` finds in pinned public releases with the snapshots beside this file.

Needs `unearth`. The files come from the index that pip is set to use, and are never built or run.
"""

import argparse
import difflib
import functools
import hashlib
import json
import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import unearth
from packaging.utils import parse_sdist_filename, parse_wheel_filename

HERE = Path(__file__).resolve().parent


@functools.cache
def finder() -> unearth.PackageFinder:
    asked = [sys.executable, "-m", "pip", "config", "get", "global.index-url"]
    configured = subprocess.run(asked, capture_output=True, text=True, check=False).stdout.strip()
    index = os.environ.get("PIP_INDEX_URL") or configured
    return unearth.PackageFinder(index_urls=[index] if index else [], ignore_compatibility=True)


def download(name: str) -> bytes:
    project = (parse_wheel_filename if name.endswith(".whl") else parse_sdist_filename)(name)[0]
    for package in finder().find_all_packages(project, allow_yanked=True):
        if package.link.filename == name:
            with finder().session.get_stream(package.link.url_without_fragment) as response:
                response.raise_for_status()
                return b"".join(response.iter_bytes())
    sys.exit(f"the index does not list {name}")


def fetch(path: Path, sha256: str) -> None:
    if not path.exists() or hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        content = download(path.name)
        if hashlib.sha256(content).hexdigest() != sha256:
            sys.exit(f"{path.name} does not have the pinned SHA-256")
        path.write_bytes(content)


def lines(report: dict[str, Any]) -> Iterator[str]:
    for found in report["findings"]:
        place = ":".join(str(found[key]) for key in ("artifact", "member", "line") if found[key])
        yield f"{found['level']} {found['rule']} {found['subject']}\n"
        yield f"  {place}\n"
        yield f"  {found['message']}\n"
    for skipped in report["skipped"]:
        yield f"skipped {skipped['rule']}: {skipped['reason']}\n"


def snapshot(wheelgate: Path, folder: Path, names: list[str]) -> str:
    command = [str(wheelgate), "check", "--no-config", "--format", "json", *names]
    ran = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    if ran.returncode not in (0, 1):
        sys.exit(f"check ended with {ran.returncode} on {' '.join(names)}")
    return "".join(lines(json.loads(ran.stdout))) + f"exit {ran.returncode}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheelgate", type=Path)
    parser.add_argument("--bless", action="store_true", help="rewrite the snapshots")
    args = parser.parse_args()
    folder = HERE.parents[1] / "target" / "releases"
    folder.mkdir(parents=True, exist_ok=True)

    releases = tomllib.loads((HERE / "releases.toml").read_text(encoding="utf-8"))
    changed = [path.stem for path in HERE.glob("*.txt") if path.stem not in releases]
    for release, files in releases.items():
        for name, sha256 in files.items():
            fetch(folder / name, sha256)
        path = HERE / f"{release}.txt"
        before = path.read_text(encoding="utf-8") if path.exists() else ""
        after = snapshot(args.wheelgate.resolve(), folder, list(files))
        difference = difflib.unified_diff(
            before.splitlines(keepends=True), after.splitlines(keepends=True), path.name, "now"
        )
        sys.stdout.writelines(difference)
        if args.bless:
            path.write_text(after, encoding="utf-8")
        elif before != after:
            changed.append(release)
    if changed:
        sys.exit(f"snapshots that differ or have no release: {', '.join(changed)}; see --bless")
    print(f"{len(releases)} releases match their snapshots")


if __name__ == "__main__":
    main()
