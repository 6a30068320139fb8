"""wheelgate beside its peers and beside the floor, on real wheels."""

import email
import json
import sys
import tempfile
import zipfile
from pathlib import Path

from measure import measure, ratio, table, wheels

CHECK = ["wheelgate", "check", "--no-config"]
LISTING_RULES = (
    "leaked-content,missing-content,subtree-ownership,shadowed-module,"
    "junk-file,unportable-path,invalid-metadata"
)
BOUNDARY_RULES = "forbidden-import,layer-violation"

# Forbidden pairs, then layers from the highest down.
CONTRACTS = {
    "django": (
        [("django.utils", "django.db"), ("django.dispatch", "django.contrib")],
        ["django.contrib", "django.views", "django.db", "django.utils"],
    ),
    "sympy": (
        [("sympy.core", "sympy.physics"), ("sympy.multipledispatch", "sympy.core")],
        ["sympy.physics", "sympy.solvers", "sympy.polys", "sympy.core"],
    ),
}


def unpack(project: str, wheel: Path, folder: Path) -> None:
    """The wheel as a source tree, with what deptry, import-linter and wheelgate read there."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    metadata = email.message_from_bytes(next(folder.glob("*.dist-info/METADATA")).read_bytes())
    requires = json.dumps(metadata.get_all("Requires-Dist", []))
    (folder / "pyproject.toml").write_text(
        f'[project]\nname = "{project}"\nversion = "1"\ndependencies = {requires}\n'
    )
    forbidden, layers = CONTRACTS.get(project, ([(project, "antigravity")], []))
    theirs = f"[importlinter]\nroot_package = {project}\n"
    theirs += "" if project in CONTRACTS else "include_external_packages = True\n"
    ours = ""
    for source, target in forbidden:
        theirs += f"[importlinter:contract:{source}]\nname = {source}\ntype = forbidden\n"
        theirs += f"source_modules = {source}\nforbidden_modules = {target}\n"
        ours += f'[[forbid]]\nfrom = ["{source}"]\nto = ["{target}"]\n'
    if layers:
        theirs += "[importlinter:contract:layers]\nname = layers\ntype = layers\nlayers =\n"
        theirs += "".join(f"    {layer}\n" for layer in layers)
        ours += f"[[layers]]\norder = {json.dumps(layers)}\n"
    (folder / ".importlinter").write_text(theirs)
    (folder / "wheelgate.toml").write_text(ours)


def main(work: Path) -> None:
    times, ratios, boundaries = [], [], []
    for project, wheel in wheels(work / "wheels").items():
        with tempfile.TemporaryDirectory() as name:
            unpack(project, wheel, Path(name))
            full, listing, record, floor, *peers = measure(
                [*CHECK, wheel],
                [*CHECK, "--select", LISTING_RULES, wheel],
                [*CHECK, "--select", "record-mismatch", wheel],
                ["floor", wheel],
                ["deptry", project],
                ["check-wheel-contents", "--no-config", wheel],
                ["pydistcheck", wheel],
                ["twine", "check", wheel],
                ["wheeltruth", "check", wheel],
                ["lint-imports", "--no-cache"],
                folder=Path(name),
                runs=9,
            )
            if project in CONTRACTS:
                ours, linter = measure(
                    ["wheelgate", "check", "--select", BOUNDARY_RULES, wheel],
                    ["lint-imports", "--no-cache"],
                    folder=Path(name),
                    runs=31,
                )
                boundaries.append([project, ours, linter, ratio([linter], ours)])
        deptry, contents, distcheck, _, truth, _ = peers
        lister = min(contents, distcheck, key=lambda cost: (cost.crashed, cost.milliseconds))
        times.append([project, full, listing, record, floor, *peers])
        ratios.append(
            [
                project,
                ratio([deptry], full),
                ratio(peers, full),
                ratio([lister], listing),
                ratio([truth], record),
                ratio([full], floor),
                f"{full.megabytes:.0f}",
            ]
        )

    tools = ["deptry", "check-wheel-contents", "pydistcheck", "twine", "wheeltruth"]
    heading = ["Wheel", "`check`", "listing", "RECORD", "floor", *tools, "import-linter"]
    table("Milliseconds", heading, times)
    against = ["deptry", "all six", "listing", "RECORD", "Time over floor", "MB"]
    table("Times as fast", ["Wheel", *against], ratios)
    table("Boundaries", ["Wheel", "wheelgate", "import-linter", "Times as fast"], boundaries)

    platforms = sorted((work / "platforms").glob("*.whl"))
    full, floor = measure([*CHECK, *platforms], ["floor", *platforms], runs=5)
    row = [f"{len(platforms)} of numpy", full, floor, ratio([full], floor), f"{full.megabytes:.0f}"]
    table("Platform wheels", ["Wheels", "`check`", "floor", "Time over floor", "MB"], [row])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
