"""Subcool's feature selection on XGBoost, with the same samples, grid and bins.

It leaves out the AdaBoost curves, which scikit-learn would make the slowest part.
"""

from functools import cache
from itertools import product

import numpy as np
import xgboost
from joblib import Parallel, delayed

from ..labelled_readings import Classes, Rows

FIT_ROWS = 3_000
RESAMPLE_ROWS = 30_000
CURVE_ROWS = 10_000
ROUNDS = (25, 50, 100)
TOLERANCE = 0.005

Boosting = tuple[int, float, int]


def fit(rows: Rows, classes: Classes, boosting: Boosting) -> xgboost.Booster:
    depth, rate, rounds = boosting
    settings = {"objective": "multi:softprob", "num_class": classes.max() + 1, "max_bin": 64, "nthread": 1}
    data = xgboost.QuantileDMatrix(rows, classes, max_bin=64, nthread=1)
    return xgboost.train({**settings, "max_depth": depth, "eta": rate}, data, rounds)


def select(rows: Rows, classes: Classes) -> tuple[list[int], float]:
    """The chosen sensors and their accuracy. Fits run side by side, which at these sizes beats threads in each."""
    random, parallel = np.random.default_rng(0), Parallel(n_jobs=-1, prefer="threads")
    other, ranking = np.split(random.permutation(len(rows)), [len(rows) // 3])
    other, sample = other[:CURVE_ROWS], ranking[:FIT_ROWS]

    def losses(depth: int, rate: float, held_out: Classes) -> list[float]:
        fitted = np.setdiff1d(sample, held_out)
        trees = fit(rows[fitted], classes[fitted], (depth, rate, ROUNDS[-1]))
        staged = (trees.inplace_predict(rows[held_out], iteration_range=(0, rounds)) for rounds in ROUNDS)
        return [-np.log(chances[np.arange(len(held_out)), classes[held_out]]).mean() for chances in staged]

    shapes = list(product((2, 4, 6), (0.1, 0.3)))
    found = parallel(delayed(losses)(*shape, fold) for shape in shapes for fold in np.array_split(sample, 10))
    shape, step = divmod(int(np.reshape(found, (len(shapes), 10, -1)).mean(axis=1).argmin()), len(ROUNDS))
    boosting = (*shapes[shape], ROUNDS[step])

    def rank(drawn: Classes) -> list[int]:
        gains = fit(rows[drawn], classes[drawn], boosting).get_score(importance_type="total_gain")
        return sorted(range(rows.shape[1]), key=lambda sensor: gains.get(f"f{sensor}", 0), reverse=True)

    def accuracy(sensors: frozenset[int], fitted: Classes, scored: Classes) -> float:
        columns = rows[:, sorted(sensors)]
        trees = fit(columns[fitted], classes[fitted], boosting)
        return float((trees.inplace_predict(columns[scored]).argmax(axis=1) == classes[scored]).mean())

    orders = parallel(delayed(rank)(random.choice(ranking, min(len(ranking), RESAMPLE_ROWS))) for _ in range(5))
    merged: list[int] = []
    halves = [(sample[::2], sample[1::2]), (sample[1::2], sample[::2])]
    while len(merged) < rows.shape[1]:
        candidates = sorted({next(sensor for sensor in order if sensor not in merged) for order in orders})
        tried = [frozenset([*merged, one]) for one in candidates if len(candidates) > 1]
        found = parallel(delayed(accuracy)(sensors, *half) for sensors in tried for half in halves)
        merged.append(candidates[int(np.reshape(found, (-1, 2)).sum(axis=1).argmax()) if tried else 0])

    on_other_rows = cache(lambda sensors: accuracy(sensors, sample, other))
    leading = [[frozenset(order[: count + 1]) for count in range(len(order))] for order in [merged, *orders]]
    parallel(delayed(on_other_rows)(sensors) for sensors in set().union(*leading))
    curve = np.array([on_other_rows(sensors) for sensors in leading[0]])
    count = int(np.argmax(curve >= curve.max() - TOLERANCE)) + 1
    return merged[:count], float(curve[count - 1])
