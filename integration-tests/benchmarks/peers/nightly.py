"""A nightly fleet job in pyarrow, NumPy and numba, with one worker process for each core.

It has the default detector's core (gates, a ridge quadratic healthy model, smoothed residuals, fused beliefs and
incident delays) and keeps each unit's state in a file. It derives no sensors, names no fault and writes no report.

    python nightly.py DATA STATE OUT.csv
"""

import csv
import pickle
import sys
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numba
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

CHILLER_DRIVERS = ["chw_entering_temp", "chw_leaving_temp", "cw_entering_temp"]
AIR_DRIVERS = ["outdoor_temp", "return_air_temp", "compressor_speed"]
SETTLING_ROWS = 8
SMOOTHING = 0.05
DELAY_ROWS = 60
STRENGTH = 0.9


@dataclass
class UnitState:
    drivers: list[str]
    sensors: list[str]
    centre: Floats
    spread: Floats
    coefficients: Floats
    scale: Floats
    smoothed: Floats
    # Rows since the last start, rows that speak against the present verdict, and whether an incident is open.
    counters: NDArray[np.int64] = field(default_factory=lambda: np.zeros(3, np.int64))
    last_file: str = ""


@numba.njit(cache=True)
def settled_rows(running: Flags, counters: NDArray[np.int64]) -> Flags:
    settled = np.empty(len(running), np.bool_)
    for row in range(len(running)):
        counters[0] = counters[0] + 1 if running[row] else 0
        settled[row] = counters[0] > SETTLING_ROWS
    return settled


@numba.njit(cache=True)
def judge(deviations: Floats, smoothed: Floats, counters: NDArray[np.int64]) -> None:
    sensors = len(smoothed)
    for row in deviations:
        fault = normal = either = 1.0
        for sensor in range(sensors):
            if not np.isnan(row[sensor]):
                smoothed[sensor] += SMOOTHING * (row[sensor] - smoothed[sensor])
            belief = min(max((abs(smoothed[sensor]) - 3.0) / 3.0, 0.0), 1.0)
            quiet = (1.0 - belief) / sensors
            held = STRENGTH * (1.0 - belief - quiet) + 1.0 - STRENGTH
            fault *= STRENGTH * belief + held
            normal *= STRENGTH * quiet + held
            either *= held
        counters[1] = counters[1] + 1 if (fault - either > normal - either) != counters[2] else 0
        if counters[1] > DELAY_ROWS:
            counters[1], counters[2] = 0, 1 - counters[2]


def matrix(table: pa.Table, names: list[str]) -> Floats:
    return np.column_stack([table[name].to_numpy() for name in names])


def quadratic(drivers: Floats) -> Floats:
    left, right = np.triu_indices(drivers.shape[1])
    return np.column_stack([np.ones(len(drivers)), drivers, drivers[:, left] * drivers[:, right]])


def learn(table: pa.Table) -> UnitState:
    names = table.column_names
    drivers = [name for name in (CHILLER_DRIVERS if "cw_flow" in names else AIR_DRIVERS) if name in names]
    sensors = [name for name in names if name not in ("time", "run_status", *drivers)]
    x, y = matrix(table, drivers), matrix(table, sensors)
    usable = settled_rows(table["run_status"].to_numpy() > 0, np.zeros(3, np.int64))
    usable &= np.isfinite(x).all(axis=1) & np.isfinite(y).all(axis=1)
    x, y = x[usable], y[usable]
    centre, spread = x.mean(axis=0), x.std(axis=0) + 1e-9
    terms = quadratic((x - centre) / spread)
    coefficients = np.linalg.solve(terms.T @ terms + 1e-3 * np.eye(terms.shape[1]), terms.T @ y)
    scale = (y - terms @ coefficients).std(axis=0) + 1e-9
    return UnitState(drivers, sensors, centre, spread, coefficients, scale, np.zeros(len(sensors)))


def update(states: Path, folder: Path) -> tuple[str, str]:
    """Learns from a unit's files the first time, and judges the new ones from then on."""
    saved = states / folder.name
    state: UnitState | None = pickle.loads(saved.read_bytes()) if saved.exists() else None
    files = sorted(file for file in folder.iterdir() if state is None or file.name > state.last_file)
    table = pa.concat_tables(pq.ParquetFile(file).read(use_threads=False) for file in files)
    if state is None:
        state = learn(table)
    else:
        drivers = (matrix(table, state.drivers) - state.centre) / state.spread
        usable = settled_rows(table["run_status"].to_numpy() > 0, state.counters) & (abs(drivers) < 3).all(axis=1)
        residuals = matrix(table, state.sensors)[usable] - quadratic(drivers[usable]) @ state.coefficients
        judge(residuals / state.scale, state.smoothed, state.counters)
    state.last_file = files[-1].name
    staged = saved.with_suffix(".new")
    staged.write_bytes(pickle.dumps(state))
    staged.replace(saved)
    return folder.name, "faulty" if state.counters[2] else "healthy"


def main() -> None:
    data, states, out = map(Path, sys.argv[1:])
    states.mkdir(exist_ok=True)
    with Pool() as workers, out.open("w", newline="") as file:
        outcomes = workers.map(partial(update, states), sorted(data.glob("*/*")), chunksize=32)
        csv.writer(file).writerows([("unit", "status"), *outcomes])


if __name__ == "__main__":
    main()
