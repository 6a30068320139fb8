"""Describes the running interpreter, as one line of JSON."""

import glob
import json
import os
import platform
import struct
import sys
import sysconfig


def bundled_pip() -> "str | None":
    """The wheel that ensurepip would install."""
    own = os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    for folder in filter(None, [sysconfig.get_config_var("WHEEL_PKG_DIR"), own]):
        wheels = glob.glob(os.path.join(glob.escape(folder), "pip-*.whl"))
        if wheels:
            return str(max(wheels))
    return None


def system() -> "tuple[str, str, str]":
    """The family of platform tags that it takes, the system's version, and the machine."""
    name = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    family, _, machine = name.partition("_")
    if family == "macosx":
        version, _, machine = platform.mac_ver()
        return family, version, machine
    if family != "linux":
        return name, "", ""
    if struct.calcsize("P") == 4:
        machine = {"x86_64": "i686", "aarch64": "armv7l"}.get(machine, machine)
    library, version = platform.libc_ver()
    return ("manylinux" if library == "glibc" else "musllinux"), version, machine


family, system_version, machine = system()
description = {
    "executable": sys.executable,
    "implementation": sys.implementation.name,
    "version": sys.version_info[:3],
    "free_threaded": bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
    "extension_suffix": sysconfig.get_config_var("EXT_SUFFIX") or "",
    "family": family,
    "system_version": [int(part) for part in system_version.split(".")[:2] if part.isdigit()],
    "machine": machine,
    "pip": bundled_pip(),
}
print(json.dumps(description))
