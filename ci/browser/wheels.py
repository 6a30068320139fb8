"""Writes the wheels that ci/page inspects, in one folder for each page."""

import base64
import hashlib
import sys
import textwrap
import zipfile
from pathlib import Path

MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"


def write_wheel(
    folder: Path, name: str, fields: list[str], files: dict[str, str], version: str = "1.4.0"
) -> None:
    stem = f"{name.replace('-', '_')}-{version}"
    info = f"{stem}.dist-info"
    header = [
        "Metadata-Version: 2.4",
        f"Name: {name}",
        f"Version: {version}",
        "Requires-Python: >=3.11",
    ]
    files = {path.replace("~", info): text for path, text in files.items()} | {
        f"{info}/METADATA": "\n".join(header + fields) + "\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = [f"{info}/RECORD,,"]
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, text in files.items():
            data = text.encode()
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record.append(f"{path},sha256={digest},{len(data)}")
            wheel.writestr(path, data)
        wheel.writestr(f"{info}/RECORD", "\n".join(record) + "\n")


def module(kib: int, *lines: str) -> str:
    """Some lines of code, padded to about this size."""
    return "\n".join(lines) + "\n" + "".join(f"# {line:061}\n" for line in range(16 * kib))


def acme(folder: Path) -> None:
    """Two projects in one namespace, with one undeclared import and one unused requirement."""
    fields = [
        "Summary: Loads, checks and stores Acme's records",
        "License-Expression: MIT",
        "Requires-Dist: httpx>=0.27",
        "Requires-Dist: pydantic>=2",
        "Requires-Dist: requests",
        "Provides-Extra: s3",
        "Requires-Dist: boto3; extra == 's3'",
    ]
    files = {
        "__init__.py": module(2, "from .client import Client", "from .config import load"),
        "client.py": module(38, "import httpx", "from .models import Record", "class Client: ..."),
        "config.py": module(14, "import yaml", "def load(): ..."),
        "models/__init__.py": module(3, "from .record import Record"),
        "models/record.py": module(31, "import pydantic", "class Record: ..."),
        "models/record.pyi": module(12),
        "models/query.py": module(22, "import pydantic"),
        "storage/__init__.py": module(4, "from .. import models"),
        "storage/local.py": module(17),
        "storage/s3.py": module(21, "def connect():", "    import boto3"),
        "schemas/record.json": " " * 46_000,
        "schemas/query.json": " " * 19_000,
        "py.typed": "",
    }
    kernel = {f"acme/kernel/{path}": text for path, text in files.items()}
    write_wheel(folder, "acme-kernel", fields, kernel)
    tools = {
        "acme/tools/__init__.py": module(9, "import click, acme.kernel", "def main(): ..."),
        "~/entry_points.txt": "[console_scripts]\nacme = acme.tools:main\n",
    }
    write_wheel(folder, "acme-tools", ["Requires-Dist: acme-kernel", "Requires-Dist: click"], tools)


def hostile(folder: Path) -> None:
    """Markup in every place that the page shows."""
    files = {
        "evil/__init__.py": f"import yaml  # {MARKUP}\n",
        "evil/<img src=x onerror=ran=1>.py": module(9, "import yaml"),
        f"evil/{MARKUP}.txt": " " * 9_000,
        "evil/__proto__/a\u202eb.txt": " " * 9_000,
        "evil.pth": f"import os  # {MARKUP}\n",
        "~/entry_points.txt": "[<b>group</b>]\n<!--<script> = evil\n",
    }
    write_wheel(folder, "evil", [f"Summary: {MARKUP}"], files)


def large(folder: Path) -> None:
    """More findings, tiles and edges than the page shows at once."""
    count = 600
    files = {"large/__init__.py": "".join(f"import large.part{n}\n" for n in range(count))}
    for n in range(count):
        imports = f"import outside{n}", f"import large.part{n * 7 % count}"
        files[f"large/part{n}/__init__.py"] = module(1 + n % 5, *imports)
    write_wheel(folder, "large", [], files)


def timing(folder: Path) -> None:
    """One requirement, imported at every time and with every certainty."""
    guarded = "try:\n    import sklearn\nexcept ImportError:\n    pass\n"
    conditional = "import os\nif os.getenv('FIT'):\n    import sklearn\n"

    def deferred(code: str) -> str:
        return "def fit():\n" + textwrap.indent(code, "    ")

    modules = {
        "__init__": "import sklearn\n",
        "_plain": "import sklearn\nimport sklearn.svm\n",
        "_guarded": guarded,
        "_guarded_too": guarded,
        "_conditional": conditional,
        "_deferred": deferred("import sklearn\n"),
        "_deferred_guarded": deferred(guarded),
        "_deferred_conditional": deferred(conditional),
        "_main": "if __name__ == '__main__':\n    import sklearn\n",
        "_typing": "import typing\nif typing.TYPE_CHECKING:\n    import sklearn\n",
        "_a/__init__": "",
        "_a/b/__init__": "",
        "_a/b/c/__init__": "",
        "_a/b/c/needle": "",
    }
    files = {f"learn/{name}.py": code for name, code in modules.items()}
    write_wheel(folder, "learn", ["Requires-Dist: scikit-learn"], files)


def versions(folder: Path) -> None:
    """Two versions of one project, with no package or requirement in common."""
    for version, package, required in [("1.0", "shop", "flask"), ("2.0", "store", "django")]:
        files = {f"{package}/__init__.py": f"import {required}\n"}
        write_wheel(folder, "shop", [f"Requires-Dist: {required}"], files, version)


def damaged(folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "broken-1.0-py3-none-any.whl").write_text("not a zip")


if __name__ == "__main__":
    for build in (acme, hostile, large, timing, versions, damaged):
        build(Path(sys.argv[1], build.__name__))
