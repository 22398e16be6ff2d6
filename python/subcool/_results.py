"""What the functions return. Frames are Polars' where the input was, and otherwise pandas'."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from subcool import _plots
from subcool._frames import Frame, to_pandas

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Status: TypeAlias = Literal["faulty", "not_judged", "healthy"]


@dataclass(frozen=True, eq=False)
class _Result:
    summary: dict[str, Any] = field(repr=False)
    """All that the command prints under `--json`."""
    notes: list[str] = field(repr=False)
    """What was assumed or left out. Each was also given as a warning."""


@dataclass(frozen=True, eq=False)
class Model(_Result):
    """A stored model. It can be passed wherever a model's name can."""

    reference: str
    """`NAME@VERSION`."""

    def __str__(self) -> str:
        return self.reference


@dataclass(frozen=True, eq=False)
class Training(Model):
    """A stored classifier, and how it was chosen."""

    mean_recall: float
    """On the held-out folds, which also chose its settings."""
    candidates: Frame = field(repr=False)

    def plot(self) -> Figure:
        """The mean recall of each candidate."""
        return _plots.training(to_pandas(self.candidates))


@dataclass(frozen=True, eq=False)
class Detection(_Result):
    status: Status
    """With several units: `faulty` if any is, and `healthy` only if all are."""
    units: Frame = field(repr=False)
    """Each unit's `status`, its `reason`, and the share of its time that was judged."""
    incidents: Frame = field(repr=False)
    rows: Frame = field(repr=False)
    """Each row's state and beliefs, and each sensor's reading and expected value, in SI units."""

    def plot(self, sensors: list[str] | None = None, *, unit: str | None = None) -> Figure:
        """A unit's sensors against what was expected, its belief in a fault, and its incidents.

        By default it shows the first unit with an incident, and the sensors of that unit's symptoms.
        """
        return _plots.detection(to_pandas(self.rows), self.summary["units"], sensors, unit)


@dataclass(frozen=True, eq=False)
class Diagnosis(_Result):
    rows: Frame = field(repr=False)
    """Each row's `diagnosis`, `confidence` and probabilities."""

    def plot(self) -> Figure:
        """Each row's diagnosis and confidence."""
        return _plots.diagnosis(to_pandas(self.rows))


@dataclass(frozen=True, eq=False)
class Embedding(_Result):
    rows: Frame = field(repr=False)
    """Each row's place: `x1`, `x2` and so on."""
    label: str | None

    def plot(self) -> Figure:
        """The first two dimensions, coloured by label."""
        return _plots.embedding(to_pandas(self.rows), self.label)


@dataclass(frozen=True, eq=False)
class Augmentation(_Result):
    rows: Frame = field(repr=False)
    """The real and the generated rows, told apart by `origin`."""
    label: str | None

    def plot(self, x: str | None = None, y: str | None = None) -> Figure:
        """Real and generated rows on two sensors, by default the first two."""
        return _plots.augmentation(to_pandas(self.rows), self.label, x, y)
