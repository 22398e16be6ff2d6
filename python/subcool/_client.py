from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from subcool import _frames
from subcool._command import Data, Launcher
from subcool._fleet import Fleet
from subcool._frames import Frame
from subcool._options import Location, Option
from subcool._results import Augmentation, Detection, Diagnosis, Embedding, Model, Status, Training


class Client:
    """Where the work is done, and where models are kept.

    With an `endpoint`, such as `https://subcool.example:50051`, that gateway computes and keeps the models. Otherwise
    this machine does, in `store`: a path, or an `s3://`, `gs://` or `az://` URL. `settings` are the other options that
    every command takes, such as `tls_ca`, `token_file`, `timeout` and `seed`.

    Every method takes its command's options as keywords, and raises `InputError` or `SubcoolError`.
    """

    def __init__(
        self,
        endpoint: str | None = None,
        *,
        token: str | None = None,
        store: Location | None = None,
        **settings: Option,
    ) -> None:
        self._launcher = Launcher({"endpoint": endpoint, "store": store, **settings}, token)

    def detect(
        self,
        data: Data,
        *,
        model: str | Model | None = None,
        profile: Location | Mapping[str, Any] | None = None,
        expected: bool = True,
        **options: Option,
    ) -> Detection:
        """Finds and names faults, against the baseline `model` or else against physics, like units and its own past.

        `profile` is a file, or the same keys in a dict. `expected=False` leaves the sensors out of `rows`.
        """
        with self._launcher.command() as command:
            rows, incidents = command.folder / "rows.parquet", command.folder / "incidents.parquet"
            own = {"model": model, "profile": profile, "expected": expected, "out": rows, "incidents": incidents}
            summary = command.run("detect", command.files(data), **own, **options)
            units = _frames.from_records(summary["units"], ["unit", "status", "reason", "judged_share"], _first(data))
            status = min((unit["status"] for unit in summary["units"]), key=get_args(Status).index)
            found = _frames.read(incidents, _first(data))
            return Detection(summary, command.notes, status, units, found, _rows(rows, data))

    def baseline(self, data: Data, *, model: str, **options: Option) -> Model:
        """Learns a healthy unit, and stores it as the next version of `model`."""
        with self._launcher.command() as command:
            summary = command.run("baseline", command.files(data), model=model, **options)
            return Model(summary, command.notes, summary["reference"])

    def train(
        self,
        data: Data,
        *,
        model: str,
        label: str | None = None,
        labels: Frame | Location | None = None,
        **options: Option,
    ) -> Training:
        """Learns to name faults, and stores the classifier as the next version of `model`.

        The classes are in the column `label`, or in `labels`, a table of `unit`, `from`, `to` and `fault`.
        """
        with self._launcher.command() as command:
            summary = command.run("train", command.files(data), model=model, label=label, labels=labels, **options)
            report = summary["report"]
            columns = ["name", "settings", "mean_recall", "log_loss", "weight", "reason"]
            candidates = _frames.from_records(report["candidates"], columns, _first(data))
            return Training(summary, command.notes, summary["model"]["reference"], report["mean_recall"], candidates)

    def diagnose(self, data: Data, *, model: str | Model, **options: Option) -> Diagnosis:
        """Names each row's fault with the classifier `model`."""
        return Diagnosis(*self._with_rows("diagnose", data, model=model, **options))

    def evaluate(self, data: Data, *, model: str | Model | None = None, **options: Option) -> dict[str, Any]:
        """Scores the classifier `model`, or else a method, on labelled rows that it was not fitted on."""
        with self._launcher.command() as command:
            return command.run("evaluate", command.files(data), model=model, **options)

    def embed(self, data: Data, *, label: str | None = None, **options: Option) -> Embedding:
        """Maps rows to a few dimensions, where similar rows lie together."""
        return Embedding(*self._with_rows("embed", data, label=label, **options), label)

    def augment(self, data: Data = (), *, label: str | None = None, **options: Option) -> Augmentation:
        """Generates more rows of each fault in the column `label`. With no `data`, draws from a stored `model`."""
        with self._launcher.command() as command:
            out = command.folder / "rows.parquet"
            summary = command.run("augment", command.files(data), label=label, out=out, **options)
            return Augmentation(summary, command.notes, _frames.read(out, _first(data)), label)

    def models(self) -> Frame:
        """The current version of every stored model."""
        with self._launcher.command() as command:
            columns = ["name", "version", "kind", "method", "row_count", "create_time"]
            return _frames.from_records(command.run("models list")["models"], columns)

    def fleet(self, manifest: Location) -> Fleet:
        """The fleet whose manifest is at this path or URL. All but `run` can also go by its name."""
        return Fleet(self._launcher, manifest)

    def _with_rows(self, name: str, data: Data, /, **options: object) -> tuple[dict[str, Any], list[str], Frame]:
        with self._launcher.command() as command:
            out = command.folder / "rows.parquet"
            return command.run(name, command.files(data), out=out, **options), command.notes, _rows(out, data)


def _first(data: Data) -> object:
    return next(iter(data.values()), None) if isinstance(data, Mapping) else data


def _rows(file: Path, data: Data) -> Frame:
    return _frames.read(file, _first(data)) if isinstance(data, Mapping) else _frames.read_aligned(file, data)
