"""Renders an artifact's reStructuredText description as the index does, and exits 3 if it fails.

Usage: description.py ARTIFACT METADATA_MEMBER
"""

from __future__ import annotations

import email
import importlib
import inspect
import posixpath
import sys
import tarfile
import zipfile


def read_member(artifact: str, member: str) -> bytes:
    def is_wanted(name: str) -> bool:
        return member in (name, posixpath.normpath(name).partition("/")[2])

    if not artifact.endswith(".tar.gz"):
        with zipfile.ZipFile(artifact) as zipped:
            return zipped.read(next(filter(is_wanted, zipped.namelist())))
    with tarfile.open(artifact) as tar:
        file = tar.extractfile(next(filter(is_wanted, tar.getnames())))
        return file.read() if file else b""


def main(artifact: str, member: str) -> int:
    metadata = email.message_from_string(read_member(artifact, member).decode("utf-8", "replace"))
    folded = metadata.get("Description", "").replace("\n       |", "\n        ")
    description = inspect.cleandoc(folded) or metadata.get_payload()
    rendered = importlib.import_module("readme_renderer.rst").render(description, stream=sys.stdout)
    return 3 if rendered is None else 0


sys.exit(main(*sys.argv[1:]))
