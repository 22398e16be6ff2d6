"""Fluctuation features and their fusion by ERr-DE, in numba, for evenly spaced rows with no gaps.

It has the method's default settings. It screens no readings, gates no rows and raises no incidents.
"""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

# Readings and features have one row for each sensor.
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

WINDOW, SMOOTHING, DRIFT, PERIODS, PERIOD = 10, 0.2, 2, 5, 1440
FIRST_ROW = 2 * WINDOW
PARAMETER_WINDOW = 240
FIRST_RELIABILITY, MAX_RELIABILITY, MAX_SAY = 0.4, 0.99, 0.9


@dataclass(frozen=True)
class Baseline:
    caps: Floats
    normal_references: Floats


@numba.njit(fastmath=True)
def local_fluctuation(values: Floats) -> Floats:
    weights = (1 - SMOOTHING) ** np.arange(WINDOW)
    weights /= weights.sum()
    errors, widening = np.zeros(len(values)), np.zeros(len(values))
    total = squares = 0.0
    for row in range(WINDOW, len(values)):
        error = values[row]
        for age in range(WINDOW):
            error -= weights[age] * values[row - 1 - age]
        errors[row] = error
        before = squares / WINDOW - (total / WINDOW) ** 2
        total, squares = total + error, squares + error * error
        after = squares / (WINDOW + 1) - (total / (WINDOW + 1)) ** 2
        if row >= FIRST_ROW and after > before:
            widening[row] = np.sqrt(after) - np.sqrt(max(before, 0.0))
        total, squares = total - errors[row - WINDOW], squares - errors[row - WINDOW] ** 2
    return widening


@numba.njit(fastmath=True)
def features(values: Floats, cap: float) -> Floats:
    widening = local_fluctuation(values)
    maxima, excess = np.zeros(len(values)), np.zeros(len(values))
    for row in range(DRIFT, len(values) - DRIFT):
        for near in range(row - DRIFT, row + DRIFT + 1):
            maxima[row] = max(maxima[row], min(widening[near], cap))
    for row in range(len(values)):
        excused = 0.0
        for back in range(1, min(PERIODS, row // PERIOD + 1)):
            excused = max(excused, maxima[row - back * PERIOD])
        excess[row] = max(widening[row] - excused, 0.0)
    return excess


@numba.njit(fastmath=True)
def distance_covariance(x: Floats, y: Floats, x_order: Indices, y_ranks: Indices, sums: tuple[Floats, Floats]) -> float:
    """Squared, of two centred series. `sums` are their distance matrices' row sums."""
    count = len(x)
    tree, discordant = np.zeros((count + 1, 4)), 0.0
    for row in x_order:
        a, b, node = x[row], y[row], count - y_ranks[row]
        while node > 0:
            discordant += tree[node, 0] * a * b - tree[node, 1] * b - tree[node, 2] * a + tree[node, 3]
            node &= node - 1
        node = count - y_ranks[row]
        while node <= count:
            tree[node, 0] += 1.0
            tree[node, 1] += a
            tree[node, 2] += b
            tree[node, 3] += a * b
            node += node & -node
    return covariance(count * np.dot(x, y) - 2 * discordant, sums[0], sums[1])


@numba.njit(fastmath=True)
def covariance(products: float, x_sums: Floats, y_sums: Floats) -> float:
    count = len(x_sums)
    return (2 * products - 2 * np.dot(x_sums, y_sums) / count + x_sums.sum() * y_sums.sum() / count**2) / count**2


@numba.njit(fastmath=True)
def discounts(weights: Floats, reliabilities: Floats, dependences: Floats) -> Floats:
    committed = dependences * weights / (1 + weights - reliabilities)
    strongest = committed.argmax()
    others = 1 - np.prod(1 - committed) / (1 - committed[strongest])
    committed[strongest] = min(committed[strongest], MAX_SAY * others)
    return committed


@numba.njit(fastmath=True)
def measure(window: Floats) -> Floats:
    sensors, count = window.shape
    centred, sums = np.empty((sensors, count)), np.empty((sensors, count))
    orders, ranks = np.empty((sensors, count), np.int64), np.empty((sensors, count), np.int64)
    variations, reliabilities, variances = np.empty(sensors), np.empty(sensors), np.empty(sensors)
    for sensor in range(sensors):
        mean, below = window[sensor].mean(), 0.0
        centred[sensor] = window[sensor] - mean
        orders[sensor] = np.argsort(centred[sensor])
        for rank, row in enumerate(orders[sensor]):
            ranks[sensor, row] = rank
            sums[sensor, row] = (2 * rank - count) * centred[sensor, row] - 2 * below
            below += centred[sensor, row]
        squares = np.dot(centred[sensor], centred[sensor])
        variations[sensor] = np.sqrt(squares / count) / abs(mean)
        reliabilities[sensor] = min(sums[sensor].mean() / sums[sensor].max(), MAX_RELIABILITY)
        variances[sensor] = covariance(count * squares, sums[sensor], sums[sensor])
    shared = np.zeros(sensors)
    for i in range(sensors):
        for j in range(i):
            squared = distance_covariance(centred[i], centred[j], orders[i], ranks[j], (sums[i], sums[j]))
            correlation = np.sqrt(max(squared, 0.0) / np.sqrt(variances[i] * variances[j]))
            shared[j if reliabilities[i] > reliabilities[j] else i] += correlation
    return discounts(variations / variations.sum(), reliabilities, 1 / (1 + shared))


@numba.njit(fastmath=True)
def fuse(readings: Floats, beliefs: Floats) -> Floats:
    sensors, count = readings.shape
    committed = discounts(np.full(sensors, 1 / sensors), np.full(sensors, FIRST_RELIABILITY), np.ones(sensors))
    fused = np.zeros(count)
    for start in range(FIRST_ROW, count, PARAMETER_WINDOW):
        end, withheld = min(start + PARAMETER_WINDOW, count), np.prod(1 - committed)
        for row in range(start, end):
            fault = normal = 1.0
            for sensor in range(sensors):
                fault *= 1 - committed[sensor] * (1 - beliefs[sensor, row])
                normal *= 1 - committed[sensor] * beliefs[sensor, row]
            fused[row] = (fault - withheld) / (fault + normal - 2 * withheld)
        if end < count:
            committed = measure(readings[:, start:end])
    return fused


def learn(healthy: Floats) -> Baseline:
    caps = np.array([local_fluctuation(values).max() for values in healthy])
    found = np.array([features(values, cap)[FIRST_ROW:] for values, cap in zip(healthy, caps, strict=True)])
    return Baseline(caps, np.quantile(found, 0.99, axis=1, method="nearest"))


def judge(baseline: Baseline, readings: Floats) -> tuple[Floats, Floats]:
    """The fused belief in a fault, and each sensor's."""
    beliefs = np.empty_like(readings)
    for sensor, values in enumerate(readings):
        scaled = features(values, baseline.caps[sensor]) / baseline.normal_references[sensor]
        np.clip(scaled - 1, 0, 1, out=beliefs[sensor])
    return fuse(readings, beliefs), beliefs
