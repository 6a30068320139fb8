"""Every other command and format, on a small, a native and a large wheel."""

import sys
import tempfile
from pathlib import Path

from measure import measure, table, wheels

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
    "init --force --baseline {}",
    "release --no-smoke {}",
]


def row(command: str, inputs: list[Path]) -> list[object]:
    costs = []
    for wheel in inputs:
        arguments = [wheel if word == "{}" else word for word in command.split()]
        with tempfile.TemporaryDirectory() as folder:
            costs += measure(["wheelgate", *arguments], folder=Path(folder), runs=7)
    return [f"`{command.replace(' {}', '')}`", *costs]


def main(work: Path) -> None:
    inputs = [wheels(work / "wheels")[project] for project in PROJECTS]
    table("Milliseconds", ["Command", *PROJECTS], (row(command, inputs) for command in COMMANDS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
