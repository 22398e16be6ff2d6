"""Made-up readings with the shape of a fault test: sensors that follow a few conditions, and faults that nudge them."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Rows = NDArray[np.float64]
Classes = NDArray[np.int64]

LABELS = np.array(["normal", *(f"fault_{number}" for number in range(1, 8))])


def readings(classes: Classes, sensors: int, seed: int) -> Rows:
    random = np.random.default_rng(seed)
    conditions = random.integers(-1, 2, (len(classes), 3)) + random.normal(0, 0.15, (len(classes), 3))
    response = np.c_[conditions, 0.3 * conditions**2] @ random.normal(size=(6, sensors))
    effects = random.normal(0, 0.15, (len(LABELS), sensors))
    rows: Rows = 50 + response + effects[classes] + random.normal(0, 0.1, response.shape)
    return rows


def balanced_classes(rows: int) -> Classes:
    return np.arange(rows, dtype=np.int64) % len(LABELS)


def table(rows: Rows, classes: Classes) -> pa.Table:
    return pa.table({**{f"s{number}": column for number, column in enumerate(rows.T)}, "label": LABELS[classes]})


def numbers(result: pa.Table) -> Rows:
    return np.column_stack([column.to_numpy() for column in result.columns if pa.types.is_floating(column.type)])


def whitened(rows: Rows, by: Rows) -> Rows:
    """`rows` in the coordinates in which `by` has unit covariance."""
    variances, directions = np.linalg.eigh(np.cov(by.T))
    result: Rows = (rows - by.mean(axis=0)) @ (directions / np.sqrt(variances))[:, ::-1]
    return result
