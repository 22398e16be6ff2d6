"""Python values as the words of a command line."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta, tzinfo
from typing import Any, TypeAlias

Location: TypeAlias = str | os.PathLike[str]
Option: TypeAlias = Location | float | bool | date | timedelta | tzinfo | Sequence[Any] | Mapping[str, Any] | None
"""`True` is a flag, `False` and `None` leave the option out, and a list or a mapping repeats it."""


def words(keyword: str, value: object) -> Iterator[str]:
    # `from_` stands for `--from`, which Python reserves.
    option = "--" + keyword.rstrip("_").replace("_", "-")
    if value is True:
        yield option
    elif isinstance(value, Mapping):
        yield from (f"{option}={key}={_text(item)}" for key, item in value.items())
    elif isinstance(value, list | tuple | set):
        yield from (f"{option}={_text(item)}" for item in value)
    elif value is not None and value is not False:
        yield f"{option}={_text(value)}"


def as_toml(settings: Mapping[str, Any]) -> str:
    return "".join(f"{entry}\n" for entry in _entries(settings))


def _text(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{round(value.total_seconds() * 1000)}ms"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _entries(table: Mapping[Any, Any]) -> Iterator[str]:
    return (f"{_toml_value(str(key))} = {_toml_value(value)}" for key, value in table.items() if value is not None)


def _toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(_entries(value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=_text)
