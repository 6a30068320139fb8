"""Says what Python's own readers make of some inputs.

Usage: oracle.py QUESTION < inputs.json > answers.json
"""

from __future__ import annotations

import email.parser
import email.policy
import functools
import importlib
import json
import pathlib
import sys
import warnings

try:
    import packaging
    from packaging import requirements, specifiers, tags, version
except ImportError:
    from pip._vendor import packaging
    from pip._vendor.packaging import requirements, specifiers, tags, version

PLATFORMS = [
    {"sys_platform": "linux", "os_name": "posix", "platform_system": "Linux"},
    {"sys_platform": "darwin", "os_name": "posix", "platform_system": "Darwin"},
    {"sys_platform": "win32", "os_name": "nt", "platform_system": "Windows"},
]


def read_headers(text):
    parser = email.parser.Parser(policy=email.policy.compat32)
    message = parser.parsestr(text, headersonly=True)
    # Only newer Pythons drop a line break that comes before a value's first word.
    fields = [[name, value.lstrip(" \t\r\n")] for name, value in message.raw_items()]
    return {"fields": fields, "body": message.get_payload()}


def read_version(text):
    try:
        return version.Version(text)
    except version.InvalidVersion:
        return None


def compare_versions(pair):
    left, right = map(read_version, pair)
    if left is None or right is None:
        return None
    return [str(left), (left > right) - (left < right)]


def match_specifier(pair):
    try:
        # Unlike SpecifierSet, this never falls back on the legacy grammar.
        return specifiers.Specifier(pair[0]).contains(pair[1], prereleases=True)
    except specifiers.InvalidSpecifier:
        return None


def read_requirement(text):
    try:
        requirement = requirements.Requirement(text)
    except requirements.InvalidRequirement:
        return None
    return [requirement.name, sorted(requirement.extras), requirement.url]


def evaluate_marker(case):
    text, extra, pythons = case
    marker = requirements.Requirement(text).marker

    def holds(python, platform):
        environment = {
            "python_version": "{}.{}".format(*python),
            "python_full_version": "{}.{}.{}".format(*python),
            "implementation_version": "{}.{}.{}".format(*python),
            "implementation_name": "cpython",
            "platform_python_implementation": "CPython",
            **platform,
        }
        return any(marker.evaluate({**environment, "extra": on}) for on in {"", extra})

    return [holds(python, platform) for python in pythons for platform in PLATFORMS]


@functools.lru_cache(maxsize=None)
def supported_tags():
    """Those of each CPython's usual builds, on Windows and on both kinds of Mac."""
    platforms = ["win_amd64"]
    for system in [(10, 15), (26, 0)]:
        platforms += tags.mac_platforms(system, "x86_64")
    platforms += tags.mac_platforms((26, 0), "arm64")
    found = set()
    for python in [(2, 7), (3, 7), (3, 8), (3, 12), (3, 13)]:
        name = "cp{}{}".format(*python)
        builds = {(2, 7): ["m", "mu"], (3, 7): ["m"], (3, 13): ["t"]}.get(python, [])
        for flags in ["", *builds]:
            found.update(tags.cpython_tags(python, [name + flags], platforms))
        found.update(tags.compatible_tags(python, name, platforms))
    return {str(tag) for tag in found}


def failing_imports(folder):
    """The modules of a package that raise when each is the first import, with what they raise."""
    package, failing = pathlib.Path(folder), {}
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(package.parent))
    for path in package.glob("*.py"):
        module = package.name if path.stem == "__init__" else f"{package.name}.{path.stem}"
        for loaded in [name for name in sys.modules if name.split(".")[0] == package.name]:
            del sys.modules[loaded]
        try:
            importlib.import_module(module)
        except Exception as error:  # noqa: BLE001
            failing[module] = repr(error)
    del sys.path[0]
    return failing


QUESTIONS = {
    "imports": failing_imports,
    "tags": lambda tag: tag in supported_tags(),
    "headers": read_headers,
    "versions": compare_versions,
    "specifiers": match_specifier,
    "requirements": read_requirement,
    "markers": evaluate_marker,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)
    answer = QUESTIONS[sys.argv[1]]
    answers = [answer(case) for case in json.load(sys.stdin.buffer)]
    release = version.Version(packaging.__version__).release[:2]
    json.dump({"packaging": release, "answers": answers}, sys.stdout)
