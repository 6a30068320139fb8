"""Prints src/python/stdlib_names.txt, by asking each Python what its standard library holds.

Usage: stdlib_names.py PYTHON3.6 PYTHON3.7 ...   (one interpreter a release, oldest first)
"""

import json
import re
import subprocess
import sys
from typing import Any

# Modules whose names depend on the release alone, not on the platform or the build.
MODULES = """
abc argparse array ast asyncio base64 binascii bisect builtins calendar cmath codecs collections
collections.abc compileall concurrent concurrent.futures configparser contextlib copy csv
dataclasses datetime decimal enum fnmatch fractions functools gettext glob graphlib
gzip hashlib heapq html http http.server importlib importlib.abc importlib.machinery importlib.metadata
importlib.resources importlib.util inspect io ipaddress itertools json keyword logging math
mimetypes operator os.path pathlib pkgutil platform queue random re shlex shutil statistics string
sys sysconfig tempfile textwrap threading tomllib traceback types typing unittest unittest.mock
urllib.parse urllib.request uuid warnings weakref wsgiref zipfile zoneinfo
""".split()

# Added in patch releases, or leaked from another module.
PASSED_OVER = re.compile(
    r"os\.path\.ALLOW_MISSING|sys\.[gs]et_int_max_str_digits|pathlib\.E[A-Z0-9]+"
)

# Runs on the oldest Python too.
PROBE = """
import importlib, json, pkgutil, sys, types
found = {}
for name in sys.argv[1:]:
    try:
        module = importlib.import_module(name)
    except ImportError:
        continue
    names = {}
    for key in set(dir(module)) | set(getattr(module, "__all__", [])):
        value = getattr(module, key, None)
        home = str(getattr(value, "__module__", name)).lstrip("_").split(".")[0]
        own = not isinstance(value, types.ModuleType) and home == name.split(".")[0]
        names[key] = own or name == "builtins" or key in getattr(module, "__all__", [])
    names.update((sub.name, True) for sub in pkgutil.iter_modules(getattr(module, "__path__", [])))
    found[name] = (names, "__getattr__" in vars(module))
print(json.dumps([sys.version_info[1], found]))
"""

# A name that a module serves through `__getattr__`, deprecated but present, is not in `dir`.
CONFIRM = """
import importlib, sys
for dotted in sys.argv[1:]:
    module, name = dotted.rsplit(".", 1)
    if hasattr(importlib.import_module(module), name):
        print(dotted)
"""


def run(python: str, code: str, arguments: list[str]) -> str:
    command = [python, "-I", "-W", "ignore", "-c", code, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def survey(python: str) -> tuple[str, int, dict[str, Any]]:
    minor, found = json.loads(run(python, PROBE, MODULES))
    return python, minor, found


def main() -> None:
    surveys = [survey(python) for python in sys.argv[1:]]
    public = {
        f"{module}.{name}"
        for _, _, found in surveys
        for module, (names, _) in found.items()
        for name, own in names.items()
        if own and not name.startswith("_")
    }
    minors: dict[str, list[int]] = {dotted: [] for dotted in sorted(public)}
    for python, minor, found in surveys:
        present = {f"{module}.{name}" for module, (names, _) in found.items() for name in names}
        lazy = [dotted for dotted in public if found.get(dotted.rsplit(".", 1)[0], [0, 0])[1]]
        for dotted in public & (present | set(run(python, CONFIRM, lazy).split())):
            minors[dotted].append(minor)
    oldest, newest = surveys[0][1], surveys[-1][1]
    for dotted, present_in in minors.items():
        first, last = present_in[0], present_in[-1]
        # A gap means that the name came with a patch release, or went and came back.
        unbroken = len(present_in) == last - first + 1
        if unbroken and (first, last) != (oldest, newest) and not PASSED_OVER.fullmatch(dotted):
            print(dotted, first if first > oldest else "-", last + 1 if last < newest else "-")


if __name__ == "__main__":
    main()
