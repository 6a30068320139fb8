"""Every other command and format, on small and large inputs."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measure import Command, Cost, measure, table, wheels

PROJECTS = ["requests", "numpy", "transformers"]
COMMANDS = [
    "check {}",
    *(f"check --format {name} {{}}" for name in ["json", "sarif", "junit", "github", "markdown"]),
    "inspect {}",
    "inspect --files {}",
    "inspect --format json {}",
    "inspect --why os {}",
    "inspect --graph dot {}",
    "inspect --api {}",
    "inspect --html page.html {}",
    "diff {} {}",
    "init --force --baseline --config new.toml {}",
    "release --no-smoke {}",
]
PURE_PROJECTS = ["requests", "networkx", "sympy"]


def column(commands: list[tuple[str, Path]], runs: int) -> list[Cost]:
    """Times commands on their files in turns, so that a busy moment slows them all alike."""
    lines: list[Command] = [
        ["wheelgate", *(file if word == "{}" else word for word in command.split())]
        for command, file in commands
    ]
    with tempfile.TemporaryDirectory() as folder:
        return measure(*lines, folder=Path(folder), runs=runs)


def main(work: Path) -> None:
    wheel = wheels(work / "wheels")
    names = [
        f"`{command.replace(' {}', '').replace(' --config new.toml', '')}`" for command in COMMANDS
    ]
    columns = [column([(each, wheel[name]) for each in COMMANDS], 11) for name in PROJECTS]
    table("Milliseconds", ["Command", *PROJECTS], zip(names, *columns, strict=True))

    sdist = {name: next((work / "sdists").glob(f"{name}-*")) for name in PURE_PROJECTS}
    rows: list[Sequence[object]] = []
    for command, runs in [("check", 11), ("smoke", 3)]:
        line = command + " {}"
        columns = [column([(line, wheel[name]), (line, sdist[name])], runs) for name in sdist]
        rows += zip([f"`{command}`, wheel", f"`{command}`, sdist"], *columns, strict=True)
    table("Wheels and sdists, in milliseconds", ["Command", *PURE_PROJECTS], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
