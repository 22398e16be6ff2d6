"""One run of the binary, with a scratch folder for the files that go in and come out."""

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

from subcool import _frames
from subcool._errors import InputError, SubcoolError, SubcoolWarning
from subcool._options import Location, as_toml, words

Data: TypeAlias = _frames.Frame | Mapping[str, _frames.Frame] | Location | Sequence[Location]
"""A frame; frames by the name of their unit; or the paths, globs or URLs of files."""

_BAD_INPUT = 2


@cache
def binary() -> str:
    """The binary that this package's wheel installed, unless `SUBCOOL_BIN` names another."""
    if chosen := os.environ.get("SUBCOOL_BIN"):
        return chosen
    try:
        files = metadata.files("subcool") or []
    except metadata.PackageNotFoundError:
        files = []
    for file in (file for file in files if file.name in ("subcool", "subcool.exe")):
        # `pip install --target` moves the scripts after it has recorded them.
        for place in (Path(file.locate()), Path(__file__).parents[1] / "bin" / file.name):
            if place.is_file():
                return str(place)
    raise SubcoolError("the subcool binary is missing: install the package with pip, or set SUBCOOL_BIN")


class Command:
    def __init__(self, folder: Path, settings: Mapping[str, object], environment: Mapping[str, str]) -> None:
        self.folder, self._settings, self._environment = folder, settings, environment
        self.notes: list[str] = []

    def files(self, data: Data) -> list[str]:
        """The files that hold `data`. A frame becomes one, whose name the binary takes for its unit's."""
        if _frames.is_frame(data):
            data = {"unit": data}
        if isinstance(data, Mapping):
            return [self._write(frame, "in", str(name)) for name, frame in data.items()]
        paths: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise TypeError("give a data frame, a dict of frames by unit, or paths of files")
        return [os.fspath(path) for path in paths]

    def run(self, command: str, arguments: Sequence[str] = (), /, **options: object) -> Any:
        """Runs `command`, and gives the JSON that it printed."""
        return json.loads(self.output(command, arguments, **options))

    def output(self, command: str, arguments: Sequence[str] = (), /, **options: object) -> str:
        given = {**self._settings, **options, "json": True}
        flags = [word for keyword, value in given.items() for word in words(keyword, self._filed(keyword, value))]
        finished = subprocess.run(
            [binary(), *command.split(), *flags, "--", *arguments],
            env={**os.environ, **self._environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        said = finished.stderr.replace(f"{self.folder / 'in'}{os.sep}", "")
        notes, _, cause = f"\n{said}".partition("\nerror: ")
        self.notes = [line.removeprefix("note: ") for line in notes.splitlines() if line.strip()]
        # A fleet run prints its result before it reports that some units failed.
        has_result = finished.returncode == 0 or (finished.returncode == 1 and finished.stdout)
        if has_result and cause:
            self.notes.append(cause.strip())
        for note in self.notes:
            warnings.warn(note, SubcoolWarning, stacklevel=4)
        if not has_result:
            message = cause.partition("\n\nUsage:")[0].strip() or f"subcool ended with status {finished.returncode}"
            raise (InputError if finished.returncode == _BAD_INPUT else SubcoolError)(message)
        return finished.stdout

    def _filed(self, keyword: str, value: object) -> object:
        """An option's value, or the file that it was put in."""
        if _frames.is_frame(value):
            return self._write(value, "options", keyword)
        if keyword == "profile" and isinstance(value, Mapping):
            (file := self.folder / "profile.toml").write_text(as_toml(value), encoding="utf-8")
            return file
        return value

    def _write(self, frame: _frames.Frame, subfolder: str, name: str) -> str:
        if not _frames.is_frame(frame):
            raise TypeError(f"{name!r} must be a data frame, not a {type(frame).__name__}")
        file = self.folder / subfolder / f"{name}.parquet"
        if file.stem != name or file.exists():
            raise InputError(f"{name!r} cannot name a frame; put such names in a `unit` column")
        file.parent.mkdir(exist_ok=True)
        _frames.write(frame, file)
        return str(file)


class Launcher:
    """Starts commands that share their settings."""

    def __init__(self, settings: Mapping[str, object], token: str | None) -> None:
        # Other users of a machine can read a command line, so a token goes in the environment.
        self._settings, self._environment = settings, {} if token is None else {"SUBCOOL_TOKEN": token}

    @contextmanager
    def command(self) -> Iterator[Command]:
        with tempfile.TemporaryDirectory(prefix="subcool-") as folder:
            yield Command(Path(folder), self._settings, self._environment)
