"""CLCGAN's training beside the same training in PyTorch."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow.parquet as pq

from ..case import Case, Comparison, Size
from ..labelled_readings import LABELS, Rows, numbers, readings, table
from ..product import TOPOLOGIES, Product
from ..rpc import Client
from ..timing import timed

HEALTHY_ROWS, ROWS_PER_FAULT, PER_CLASS, UNSEEN_PER_FAULT = 1550, 50, 1500, 500
FAULTS = np.arange(1, len(LABELS))


def energy_distance(generated: Rows, unseen: Rows) -> float:
    """The mean over the faults of Székely's energy distance, which is 0 between samples of one distribution."""
    from scipy.spatial.distance import cdist

    pairs = zip(np.split(generated, len(FAULTS)), np.split(unseen, len(FAULTS)), strict=True)
    return float(np.mean([2 * cdist(a, b).mean() - cdist(a, a).mean() - cdist(b, b).mean() for a, b in pairs]))


def training(product: Product, size: Size) -> Iterator[Comparison]:
    from ..peers.clcgan import generate

    iterations = {"small": 200, "usual": 2_000, "large": 20_000}[size]
    classes = np.r_[np.zeros(HEALTHY_ROWS, dtype=np.int64), FAULTS.repeat(ROWS_PER_FAULT)]
    rows, unseen = np.split(readings(np.r_[classes, FAULTS.repeat(UNSEEN_PER_FAULT)], 64, product.seed), [len(classes)])
    peer, peer_rows = timed(lambda: generate(rows, classes, iterations, PER_CLASS))
    peer_distance = energy_distance(peer_rows, unseen)

    pq.write_table(table(rows, classes), product.folder / "rows.parquet")
    words = "augment", "rows.parquet", "--label=label", "--out=more.parquet", f"--iterations={iterations}"
    results = {"command line": (timed(lambda: product.run(*words))[0], pq.read_table(product.folder / "more.parquet"))}
    for topology in TOPOLOGIES if size != "large" else ():
        with product.gateway(topology) as address:
            call = partial(Client(address).job, "ExplorationService.Augment", table(rows, classes))
            timing, (_, result) = timed(partial(call, settings={"label_column": "label", "iterations": iterations}))
            results[f"gRPC, {topology}"] = timing, result

    for interface, (ours, result) in results.items():
        distance = energy_distance(numbers(result)[-len(FAULTS) * PER_CLASS :], unseen)
        evidence = f"energy distance to unseen rows: {distance:.2f} against {peer_distance:.2f}"
        given = f"{iterations:,} iterations, 7 faults × {ROWS_PER_FAULT} rows × 64"
        yield Comparison(given, interface, ours, peer, distance < 1.25 * peer_distance, evidence)


CASES = [Case("clcgan", "PyTorch", 2, training)]
