"""A fleet's runs, and the record of its incidents."""

import json
import os
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from subcool import _frames
from subcool._command import Launcher
from subcool._frames import Frame
from subcool._options import Location, Option


@dataclass(frozen=True, eq=False)
class FleetRun:
    summary: dict[str, Any]
    """The run in figures."""
    units: Frame = field(repr=False)
    """Every unit, the most urgent first. One whose files could not be used is `failed`, with its `reason`."""
    notes: list[str] = field(repr=False)


class Fleet:
    """What `Client.fleet` gives. Each action takes `by` and `note`, and gives the event that it recorded."""

    def __init__(self, launcher: Launcher, manifest: Location) -> None:
        self._launcher, self._manifest = launcher, os.fspath(manifest)

    def run(self, **options: Option) -> FleetRun:
        """Judges what is new since the last run."""
        with self._launcher.command() as command:
            outcome = command.run("fleet run", [self._manifest], **options)
            return FleetRun(outcome["summary"], _units(outcome), command.notes)

    def units(self, **options: Option) -> Frame:
        """Every unit as the last run left it, the most urgent first."""
        return self._table("fleet status", **options)

    def incidents(self, *, all: bool = False, **options: Option) -> Frame:
        """The open incidents or, with `all`, every one."""
        return self._table("incidents list", all=all, **options)

    def incident(self, id: str) -> dict[str, Any]:
        """One incident, and all that has happened to it."""
        return self._call("incidents show", id)

    def events(self, *, after: str | None = None) -> list[dict[str, Any]]:
        """The fleet's CloudEvents in order: all of them, or those `after` the one with this id."""
        with self._launcher.command() as command:
            lines = command.output("fleet events", [self._manifest], after=after)
            return [json.loads(line) for line in lines.split("\n") if line]

    def report(self, out: Location, *, from_: date | str, to: date | str, **options: Option) -> None:
        """Writes the page for a period."""
        with self._launcher.command() as command:
            command.output("fleet report", [self._manifest], out=out, from_=from_, to=to, **options)

    def acknowledge(self, id: str, **options: Option) -> dict[str, Any]:
        """Says that somebody knows of the incident."""
        return self._call("incidents acknowledge", id, **options)

    def shelve(self, id: str, *, until: date | str, **options: Option) -> dict[str, Any]:
        """Puts the incident off, unless it gets worse."""
        return self._call("incidents shelve", id, until=until, **options)

    def dismiss(self, id: str, **options: Option) -> dict[str, Any]:
        """Says that it is no fault."""
        return self._call("incidents dismiss", id, **options)

    def confirm(self, id: str, *, fault: str | None = None, **options: Option) -> dict[str, Any]:
        """Says that the fault is real, and perhaps what it is."""
        return self._call("incidents confirm", id, fault=fault, **options)

    def repaired(self, id: str, *, at: date | str, fault: str | None = None, **options: Option) -> dict[str, Any]:
        """Says when it was repaired. The readings that follow verify the repair."""
        return self._call("incidents repaired", id, at=at, fault=fault, **options)

    def note(self, id: str, note: str, **options: Option) -> dict[str, Any]:
        return self._call("incidents note", id, note=note, **options)

    def serviced(self, unit: str, *, at: date | str, **options: Option) -> dict[str, Any]:
        """Says when a unit was serviced."""
        return self._call("fleet serviced", unit, at=at, **options)

    def _table(self, name: str, /, **options: object) -> Frame:
        with self._launcher.command() as command:
            out = command.folder / "table.parquet"
            command.output(name, [self._manifest], out=out, **options)
            return _frames.read(out)

    def _call(self, name: str, subject: str, /, **options: object) -> dict[str, Any]:
        with self._launcher.command() as command:
            return command.run(name, [self._manifest, subject], **options)


def _units(outcome: dict[str, Any]) -> Frame:
    units = [{**unit, "status": unit["status"].removeprefix("UNIT_STATUS_").lower()} for unit in outcome["units"]]
    return _frames.from_records(units, ["unit", "group", "status", "reason", "new_rows"])
