"""The native rules beside `auditwheel show` and abi3audit: their times, and whether they agree."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from measure import Command, measure, ratio, table, wheels

RULES = "tag-mismatch,missing-library,broken-extension"
CHECK = ["wheelgate", "check", "--no-config", "--select", RULES]


def output(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def report(command: Command) -> Any:
    return json.loads(output([*command, "--format", "json"]))


def lowest_tags(wheel: Path) -> list[str]:
    """wheelgate's, then auditwheel's."""
    profile = report(["wheelgate", "inspect", "--no-config", wheel])["artifacts"][0]
    shown = re.search(r'"(manylinux_\d+_\d+)_', output(["auditwheel", "show", wheel]))
    return [", ".join(profile["minimum_systems"]), shown[1] if shown else "none"]


def abi3_verdicts(wheel: Path) -> list[str]:
    """wheelgate's, then abi3audit's."""
    ours = any("stable ABI" in each["message"] for each in report([*CHECK, wheel])["findings"])
    theirs = subprocess.run(["abi3audit", wheel], capture_output=True, check=False).returncode
    return ["fails" if fails else "passes" for fails in (ours, theirs)]


def main(work: Path) -> None:
    by_auditwheel, by_abi3audit = [], []
    for project, wheel in wheels(work / "native").items():
        ours, theirs = measure([*CHECK, wheel], ["auditwheel", "show", wheel], runs=5)
        by_auditwheel.append([project, ours, theirs, ratio([theirs], ours), *lowest_tags(wheel)])
        if "-abi3-" in wheel.name:
            ours, theirs = measure([*CHECK, wheel], ["abi3audit", wheel], runs=5)
            row = [project, ours, theirs, ratio([theirs], ours), *abi3_verdicts(wheel)]
            by_abi3audit.append(row)
    for peer, answer, rows in [
        ("auditwheel show", "Lowest tag", by_auditwheel),
        ("abi3audit", "Verdict", by_abi3audit),
    ]:
        heading = ["Wheel", "wheelgate", peer, "Times as fast", answer, "Theirs"]
        table(f"Native rules against {peer}, in milliseconds", heading, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
