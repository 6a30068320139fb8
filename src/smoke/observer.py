"""Records what really runs in a smoke environment. It judges nothing: wheelgate does.

A .pth file starts it in every Python of the environment. Each record is written at once and
nothing is raised, so no handler, worker thread or hard exit can hide one.
"""

from __future__ import annotations

import atexit
import builtins
import importlib
import json
import os
import sys
import threading

# A submodule loaded here would excuse code that forgets to import it, so few are.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    # A file, a line, and whether it is a module's body.
    Frame = tuple[str, int, bool]

SITE = os.path.dirname(os.path.realpath(__file__)) + os.sep
STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
INHERITED = "_wheelgate_inherited"
# After this long in a copy, an import is tried again in a process of its own.
COPY_SECONDS = 20
MAIN = vars(sys.modules["__main__"])

with open(SITE + "_wheelgate_plan.json", encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)

OWN = tuple(PLAN["own"])
places: dict[str, str] = {}
seen: set[object] = set()
wrappers: list[tuple[Any, str, object]] = []
pools: set[object] = set()
reloaded: set[int] = set()
submitting = threading.local()
writing = threading.RLock()
# Held from the start, since tests replace such things.
open_file, write_file, close_file, encode = os.open, os.write, os.close, json.dumps


def write(path: str, kind: str, **fields: object) -> None:
    line = encode({"kind": kind, **fields}) + "\n"
    with writing:
        descriptor = open_file(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        write_file(descriptor, line.encode("ascii"))
        close_file(descriptor)


def record(kind: str, **fields: object) -> None:
    write(f"{PLAN['records']}{os.sep}{os.getpid()}", kind, **fields)


def printable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def place(filename: str) -> str:
    """From site-packages if installed; empty for the standard library and generated code."""
    if filename not in places:
        path = os.path.realpath(filename)
        if filename.startswith("<") or filename == __file__:
            path = ""
        elif path.startswith(SITE):
            path = path[len(SITE) :].replace(os.sep, "/")
        elif path.startswith(STANDARD_LIBRARY):
            path = ""
        places[filename] = printable(path)
    return places[filename]


def stack() -> tuple[Frame, ...]:
    """The frames that lead here from the release's own code, outermost first, across threads."""
    frames: list[Frame] = []
    frame: Any = sys._getframe()
    while frame is not None:
        file = place(frame.f_code.co_filename)
        if frame.f_code.co_filename.startswith("<") and frame.f_globals is MAIN:
            file = "<command>"
        if file:
            frames.append((file, frame.f_lineno or 0, frame.f_code.co_name == "<module>"))
        frame = frame.f_back
    frames.extend(reversed(vars(threading.current_thread()).get(INHERITED, ())))
    # Only the innermost of equal frames matters, which bounds threads that start their successors.
    frames = list(dict.fromkeys(frames))
    while frames and not frames[-1][0].startswith(OWN):
        frames.pop()
    return tuple(reversed(frames))


def note_import(name: object, package: object, level: int, names: Iterable[object]) -> None:
    if not isinstance(name, str):
        return
    module = name
    if level and isinstance(package, str):
        module = ".".join(filter(None, [package.rsplit(".", level - 1)[0], name]))
    if "" not in PLAN["watched"] and module.partition(".")[0] not in PLAN["watched"]:
        return
    taken, frames = tuple(each for each in names if isinstance(each, str)), stack()
    if frames and (module, taken, frames) not in seen:
        seen.add((module, taken, frames))
        record("import", module=printable(module), names=[*map(printable, taken)], stack=frames)


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    setattr(owner, name, wrapper)
    wrappers.append((owner, name, wrapper))


def observing(real_import: Callable[..., Any]) -> Callable[..., Any]:
    def observed_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        scope = globals if isinstance(globals, dict) else {}
        file = scope.get("__file__")
        # What the standard library imports for itself is no part of any chain.
        if not isinstance(file, str) or place(file) or place(sys._getframe(1).f_code.co_filename):
            package = scope.get("__package__") or getattr(scope.get("__spec__"), "parent", None)
            names = fromlist if isinstance(fromlist, (list, tuple, set, frozenset, dict)) else ()
            note_import(name, package, level, names)
        module = real_import(name, globals, locals, fromlist, level)
        watch_pools()
        return module

    return observed_import


def watch_imports() -> None:
    real_import_module = importlib.import_module

    def import_module(name: str, package: str | None = None) -> Any:
        if isinstance(name, str):
            note_import(name.lstrip("."), package, len(name) - len(name.lstrip(".")), ())
        module = real_import_module(name, package)
        watch_pools()
        return module

    wrap(builtins, "__import__", observing(builtins.__import__))
    wrap(importlib, "__import__", observing(importlib.__import__))
    wrap(importlib, "import_module", import_module)


def watch_threads() -> None:
    real_start = threading.Thread.start

    def start(self: threading.Thread) -> None:
        # A pool's worker serves many callers, so it inherits from each task and not from the first.
        if not getattr(submitting, "now", False):
            vars(self)[INHERITED] = stack()
        real_start(self)

    wrap(threading.Thread, "start", start)


def watch_pools() -> None:
    """Wraps the executor once something else has loaded it."""
    pool = getattr(sys.modules.get("concurrent.futures.thread"), "ThreadPoolExecutor", None)
    if pool is None or pool in pools:
        return
    pools.add(pool)
    real_submit = pool.submit

    def submit(self: Any, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        inherited = stack()

        def task() -> Any:
            vars(threading.current_thread())[INHERITED] = inherited
            try:
                return fn(*args, **kwargs)
            finally:
                vars(threading.current_thread())[INHERITED] = ()

        submitting.now = True
        try:
            return real_submit(self, task)
        finally:
            submitting.now = False

    wrap(pool, "submit", submit)


def steer_search() -> None:
    """Hides the blocked modules, and finds the pinned ones only where they are installed."""
    from importlib.machinery import PathFinder

    finder: Any = PathFinder
    real_find_spec = finder.find_spec

    def find_spec(fullname: str, path: Any = None, target: Any = None) -> Any:
        if fullname in PLAN["blocked"]:
            return None
        if fullname in PLAN["pinned"]:
            path = [os.path.join(SITE, *fullname.split(".")[:-1])]
        return real_find_spec(fullname, path, target)

    finder.find_spec = staticmethod(find_spec)


def watch_reloads() -> None:
    real_reload = importlib.reload

    def reload(module: Any) -> Any:
        if was_imported(getattr(module, "__name__", ""), module):
            reloaded.add(id(module))
        return real_reload(module)

    importlib.reload = reload


def was_imported(name: str, module: object) -> bool:
    """Only the import system marks a spec as initializing; code that loads by hand does not."""
    spec = getattr(module, "__spec__", None)
    is_marked = isinstance(getattr(spec, "_initializing", None), bool) or id(module) in reloaded
    return is_marked and getattr(spec, "name", None) == name


def finish() -> None:
    for owner, name, wrapper in wrappers:
        if getattr(owner, name, None) is not wrapper:
            record("replaced", name=f"{owner.__name__}.{name}")
    protected = tuple(name + "." for name in PLAN["protected"])
    for name, module in list(sys.modules.items()):
        if f"{name}.".startswith(protected) and not was_imported(name, module):
            record("planted", name=printable(str(name)))


def renew_lock() -> None:
    global writing
    writing = threading.RLock()


def start() -> None:
    record("started")
    atexit.register(finish)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=renew_lock)
    if PLAN["blocked"] or PLAN["pinned"]:
        steer_search()
    if PLAN["protected"]:
        watch_reloads()
    if PLAN["watched"]:
        watch_threads()
        watch_imports()


def missing_module(error: BaseException | None) -> str | None:
    for _ in range(10):
        if error is None or isinstance(error, ModuleNotFoundError):
            break
        error = error.__cause__ or error.__context__
    return printable(error.name) if isinstance(error, ModuleNotFoundError) and error.name else None


def lacking_module(error: BaseException) -> str | None:
    """The module that is there, and lacks a name."""
    text = str(error)
    if isinstance(error, ImportError) and text.startswith("cannot import name"):
        return printable(error.name or "")
    if isinstance(error, AttributeError) and "module '" in text:
        return printable(text.partition("module '")[2].partition("'")[0])
    return None


def missing_file(error: BaseException) -> str | None:
    is_named = isinstance(error, FileNotFoundError) and isinstance(error.filename, str)
    return place(getattr(error, "filename", "")) if is_named else None


def describe(error: BaseException, answer: str) -> None:
    import traceback

    frames = [
        (place(frame.filename), frame.lineno or 0, frame.line or "")
        for frame in traceback.extract_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((place(error.filename), error.lineno or 0, (error.text or "").strip()))
    parts = traceback.format_exception(type(error), error, error.__traceback__)
    machinery = (__file__, "<frozen importlib", importlib.__file__)
    hidden = tuple(f'  File "{file}' for file in machinery)
    text = "".join(part for part in parts if not part.startswith(hidden))
    summary = ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])
    write(
        answer,
        "failed",
        error=printable(summary),
        traceback=printable(text),
        frames=[(file, line, printable(code)) for file, line, code in frames if file],
        missing=missing_module(error),
        lacking=lacking_module(error),
        missing_file=missing_file(error),
        is_import_error=isinstance(error, (ImportError, SyntaxError)),
        is_defect=isinstance(error, (NameError, SyntaxError)),
        is_exit=isinstance(error, SystemExit),
    )


def load(answer: str, module: str, *attributes: str) -> None:
    """Imports a module and looks up the attributes that entry points name."""
    try:
        loaded = importlib.import_module(module)
        for attribute in attributes:
            found = loaded
            for name in attribute.split("."):
                found = getattr(found, name)
    except BaseException as error:  # noqa: BLE001 (an import that calls sys.exit fails too)
        describe(error, answer)
    else:
        write(answer, "done", found=[])


def load_each(folder: str) -> None:
    """Imports the modules that `folder` lists, each as if it were the first import.

    One that hangs or crashes has no answer. Where a process cannot be copied, none has.
    """
    if hasattr(os, "fork"):
        with open(os.path.join(folder, "modules"), encoding="utf-8") as file:
            modules = enumerate(file.read().split())
        load_level(1, {module: os.path.join(folder, str(number)) for number, module in modules})


def load_level(depth: int, answers: dict[str, str]) -> None:
    """Any import runs its packages first, so a copy of the process that has those is as good."""
    groups: dict[str, dict[str, str]] = {}
    for module, answer in answers.items():
        groups.setdefault(".".join(module.split(".")[:depth]), {})[module] = answer
    for name, group in groups.items():
        if sys.modules.get(name) is not None:
            load_group(name, group)
        elif child := os.fork():
            os.waitpid(child, 0)
        else:
            try:
                load_group(name, group)
                finish()
            finally:
                os._exit(0)


def load_group(name: str, answers: dict[str, str]) -> None:
    """Imports a module, and then the wanted ones below it."""
    from signal import alarm

    alarm(COPY_SECONDS)
    try:
        importlib.import_module(name)
    except BaseException as error:  # noqa: BLE001 (an import that calls sys.exit fails too)
        for answer in answers.values():
            describe(error, answer)
        return
    finally:
        alarm(0)
    if name in answers:
        write(answers.pop(name), "done", found=[])
    load_level(name.count(".") + 2, answers)


def find(answer: str, *modules: str) -> None:
    """Says which of these modules can be found, and runs none of them."""
    from importlib.machinery import PathFinder

    def can_find(module: str) -> bool:
        path = None
        for name in module.split("."):
            spec = PathFinder.find_spec(name, path)
            if spec is None:
                return False
            path = list(spec.submodule_search_locations or ())
        return True

    write(answer, "done", found=list(filter(can_find, modules)))


start()
