"""A build backend for the tests' sdists, which needs nothing installed. It ships `src/`."""

import pathlib
import zipfile


def build_wheel(wheel_directory: str, *_: object, **__: object) -> str:
    metadata = pathlib.Path("PKG-INFO").read_text(encoding="utf-8")
    fields = dict(line.split(": ", 1) for line in metadata.splitlines())
    stem = f"{fields['Name'].replace('-', '_')}-{fields['Version']}"
    sources = pathlib.Path("src").rglob("*.*")
    files = {path.relative_to("src").as_posix(): path.read_bytes() for path in sources}
    tags = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{stem}.dist-info/METADATA"] = metadata.encode()
    files[f"{stem}.dist-info/WHEEL"] = tags
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join(f"{path},,\n" for path in [*files, record]).encode()
    name = f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(pathlib.Path(wheel_directory, name), "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return name
