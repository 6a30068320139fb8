"""Starts the `wheelgate` program that was installed with this package."""

import os
import signal
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path


def find_program() -> Path:
    """The installer's record says where it went, in an environment or under `--user` or `--prefix`."""
    name = "wheelgate.exe" if sys.platform == "win32" else "wheelgate"
    library = Path(__file__).parent.parent
    installed = distributions(name="wheelgate", path=[str(library)])
    recorded = [library / file for each in installed for file in each.files or ()]
    # `pip install --target` moves the program after it has written the record, and a system's
    # package may have no record.
    places = [library / "bin" / name, *recorded, Path(sys.executable).with_name(name)]
    for place in places:
        if place.name == name and place.is_file():
            return place
    print("error: the `wheelgate` program is missing; install wheelgate again", file=sys.stderr)
    sys.exit(2)


def main() -> None:
    command = [str(find_program()), *sys.argv[1:]]
    if sys.platform == "win32":
        # There `exec` would not wait. The program gets Ctrl-C too, and cleans up before it ends.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
