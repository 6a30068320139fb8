"""Times whole processes, and prints Markdown tables."""

import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    megabytes: float
    crashed: bool

    def __str__(self) -> str:
        if self.crashed:
            return "crashed"
        return f"{self.milliseconds:,.{1 if self.milliseconds < 100 else 0}f}"


def once(command: Command, folder: Path | None) -> Cost:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        # Exit 1 is a verdict, unless it comes with a traceback.
        crashed = process.returncode not in (0, 1) or b"Traceback" in errors.read()
    return Cost(elapsed * 1000, usage.ru_maxrss / 1024, crashed)


def measure(*commands: Command, folder: Path | None = None, runs: int = 15) -> list[Cost]:
    """The median time and the peak memory of each command. They take turns, after one warm-up."""
    # What ran just before changes a short time, so the order differs in each round.
    shuffled = random.Random(0).sample
    rounds = []
    for _ in range(runs + 1):
        order = shuffled(range(len(commands)), len(commands))
        taken = {index: once(commands[index], folder) for index in order}
        rounds.append([taken[index] for index in range(len(commands))])
    return [
        Cost(
            statistics.median(cost.milliseconds for cost in costs),
            max(cost.megabytes for cost in costs),
            any(cost.crashed for cost in costs),
        )
        for costs in zip(*rounds[1:], strict=True)
    ]


def ratio(others: Iterable[Cost], ours: Cost) -> str:
    """How many times as long the others take together, leaving out any that crashed."""
    total = sum(cost.milliseconds for cost in others if not cost.crashed)
    if ours.crashed or not total:
        return "-"
    times = total / ours.milliseconds
    return f"{times:.{2 if times < 3 else 1 if times < 20 else 0}f}x"


def table(title: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(heading)} |\n|---|{'--:|' * (len(heading) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def wheels(folder: Path) -> dict[str, Path]:
    """By project, smallest first."""
    by_size = sorted(folder.glob("*.whl"), key=lambda wheel: wheel.stat().st_size)
    return {wheel.name.split("-")[0].lower(): wheel for wheel in by_size}
