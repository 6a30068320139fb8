"""Prints src/python/stdlib_names.txt, by asking each Python what its standard library holds.

Usage: stdlib_names.py PYTHON3.6 PYTHON3.7 ...   (one interpreter a release, oldest first)
Needs `typeshed-client`. An interpreter knows only its own platform and build, so outside the modules
that are the same everywhere, typeshed must say the same of a name for Linux, macOS and Windows.
"""

import functools
import json
import re
import subprocess
import sys
from typing import Any

import typeshed_client  # type: ignore[import-not-found, unused-ignore]

# Modules whose names depend on the release alone, not on the platform or the build.
PORTABLE = """
abc argparse array ast asyncio base64 binascii bisect builtins calendar cmath codecs collections
collections.abc compileall concurrent concurrent.futures configparser contextlib copy csv
dataclasses datetime decimal enum fnmatch fractions functools gettext glob graphlib
gzip hashlib heapq html http http.server importlib importlib.abc importlib.machinery importlib.metadata
importlib.resources importlib.util inspect io ipaddress itertools json keyword logging math
mimetypes operator os.path pathlib pkgutil platform queue random re shlex shutil statistics string
sys sysconfig tempfile textwrap threading tomllib traceback types typing unittest unittest.mock
urllib.parse urllib.request uuid warnings weakref wsgiref zipfile zoneinfo
""".split()

# The first two act when they are imported, and the rest come from elsewhere.
NOT_SURVEYED = {"antigravity", "this", "distutils", "typing_extensions", "xxlimited"}

PASSED_OVER = re.compile(
    r"""
    # Added in patch releases, or leaked from another module.
    os\.path\.ALLOW_MISSING | sys\.[gs]et_int_max_str_digits | pathlib\.E[A-Z0-9]+
    | tarfile\.(\w+_filter|\w+Error) | multiprocessing\.util\.\w*abstract_socket\w*
    | tkinter\.(\w*dialog|tix)\.\w+
    # Earlier or later on some systems, or only with a recent library.
    | os\.path\.isdevdrive | time\.thread_time\w* | ctypes\.util\.dllist | curses\..*
    # Constants from the headers that Python was built with.
    | (errno|locale|mmap|os|pyexpat|select|signal|socket|ssl|time|zlib)\.[A-Z0-9]+(_\w+)?
    | sqlite3\.(dbapi2\.)?SQLITE_\w+ | (pyexpat|xml\.parsers\.expat)\.errors\.\w+
    """,
    re.VERBOSE,
)

# typeshed no longer tells older releases apart.
OLDEST_IN_STUBS = 10
PLATFORMS = ["linux", "darwin", "win32"]

# Runs on the oldest Python too.
PROBE = """
import importlib, json, pkgutil, sys, types
found = {}
for name in sys.argv[1:]:
    try:
        module = importlib.import_module(name)
    except Exception:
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


def survey(python: str, modules: list[str]) -> tuple[str, int, dict[str, Any]]:
    minor, found = json.loads(run(python, PROBE, modules))
    return python, minor, found


@functools.cache
def stubs(minor: int, platform: str) -> Any:
    return typeshed_client.get_search_context(version=(3, minor), platform=platform, search_path=[])


def modules_in_stubs() -> list[str]:
    """The public modules that have not been removed."""
    names = (name for name, _ in typeshed_client.get_all_stub_files(stubs(99, "linux")))
    public = (name for name in names if not re.search(r"(^|\.)_", name))
    return sorted(name for name in public if name.split(".")[0] not in NOT_SURVEYED)


@functools.cache
def names_in_stub(module: str, minor: int, platform: str) -> set[str]:
    names = typeshed_client.get_stub_names(module, search_context=stubs(minor, platform)) or {}
    return {name for name, info in names.items() if info.is_exported}


def is_in_stubs(dotted: str, minor: int, platform: str) -> bool:
    module, name = dotted.rsplit(".", 1)
    submodule = typeshed_client.get_stub_file(dotted, search_context=stubs(minor, platform))
    return submodule is not None or name in names_in_stub(module, minor, platform)


def stubs_agree(dotted: str, present_in: list[int], newest: int) -> bool:
    return all(
        is_in_stubs(dotted, minor, platform) == (minor in present_in)
        for minor in range(OLDEST_IN_STUBS, newest + 1)
        for platform in PLATFORMS
    )


def main() -> None:
    modules = sorted({*PORTABLE, *modules_in_stubs()})
    surveys = [survey(python, modules) for python in sys.argv[1:]]
    seen = [
        (f"{module}.{name}", own)
        for _, _, found in surveys
        for module, (names, _) in found.items()
        for name, own in names.items()
        if not name.startswith("_")
    ]
    public = {dotted for dotted, _ in seen}
    owned = {dotted for dotted, own in seen if own}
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
        if not unbroken or (first, last) == (oldest, newest) or PASSED_OVER.fullmatch(dotted):
            continue
        module = dotted.rsplit(".", 1)[0]
        is_portable = module in PORTABLE and dotted in owned
        # The module's own row covers a name that came with it.
        is_news = present_in != [minor for _, minor, found in surveys if module in found]
        is_meant = dotted in owned or last >= OLDEST_IN_STUBS
        if is_portable or (is_news and is_meant and stubs_agree(dotted, present_in, newest)):
            print(dotted, first if first > oldest else "-", last + 1 if last < newest else "-")


if __name__ == "__main__":
    main()
