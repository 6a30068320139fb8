"""Every other command and format, on small and large inputs."""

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


PURE_PROJECTS = ["requests", "networkx", "sympy"]


def row(command: str, inputs: list[Path], runs: int = 7) -> list[object]:
    costs = []
    for wheel in inputs:
        arguments = [wheel if word == "{}" else word for word in command.split()]
        with tempfile.TemporaryDirectory() as folder:
            costs += measure(["wheelgate", *arguments], folder=Path(folder), runs=runs)
    return [f"`{command.replace(' {}', '')}`", *costs]


def main(work: Path) -> None:
    inputs = [wheels(work / "wheels")[project] for project in PROJECTS]
    table("Milliseconds", ["Command", *PROJECTS], (row(command, inputs) for command in COMMANDS))

    pure = [wheels(work / "wheels")[project] for project in PURE_PROJECTS]
    sdists = [next((work / "sdists").glob(f"{project}-*")) for project in PURE_PROJECTS]
    rows = [
        [kind, *row(command, files, runs)]
        for command, runs in [("check {}", 7), ("smoke {}", 1)]
        for kind, files in [("wheel", pure), ("sdist", sdists)]
    ]
    table("Wheels and sdists, in milliseconds", ["Input", "Command", *PURE_PROJECTS], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
