"""Training and diagnosis beside scikit-learn, and feature selection beside XGBoost."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..case import Case, Comparison, Size
from ..labelled_readings import LABELS, Classes, Rows, balanced_classes, readings, table
from ..product import TOPOLOGIES, Product
from ..rpc import Client
from ..timing import Timing, timed

MODEL = "faults"
SENSORS = 20
TEST_ROWS = 4_000
COSTS, GAMMAS, FOLDS = [10, 1000, 30_000], [0.003, 0.03, 0.3], 3
# Two searches may settle on different settings that are about as good.
TOLERANCE = 0.005
SCALE = {"small": 0.1, "usual": 1, "large": 10}


def noisy_rows(count: int, sensors: int, seed: int, class_count: int = len(LABELS)) -> tuple[Rows, Classes]:
    """With enough noise that a few rows in a hundred are named wrongly, as in measured data."""
    classes = balanced_classes(count) % class_count
    return readings(classes, sensors, seed) + np.random.default_rng(seed + 1).normal(0, 0.15, (count, sensors)), classes


def svm_pipeline(**settings: float) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    return make_pipeline(StandardScaler(), SVC(class_weight="balanced", cache_size=1000, **settings))


def svm_options(costs: list[int], gammas: list[float]) -> list[str]:
    grid = f"--costs={','.join(map(str, costs))}", f"--gammas={','.join(map(str, gammas))}"
    return ["--method=svm", f"--search-folds={FOLDS}", *grid]


def train_command(product: Product, options: Sequence[str]) -> str:
    return product.run("train", "train.parquet", "--label=label", f"--model={MODEL}", *options)


def write_split(product: Product, count: int) -> tuple[Rows, Classes]:
    """Writes the first `count` rows as train.parquet, and the rest as test.parquet."""
    rows, classes = noisy_rows(count + TEST_ROWS, SENSORS, product.seed)
    pq.write_table(table(rows[:count], classes[:count]), product.folder / "train.parquet")
    pq.write_table(table(rows[count:], classes[count:]), product.folder / "test.parquet")
    return rows, classes


def accuracy(product: Product) -> float:
    scored = product.run("evaluate", "test.parquet", "--label=label", f"--model={MODEL}", "--json")
    return float(json.loads(scored)["evaluation"]["accuracy"])


def peer_search(rows: Rows, classes: Classes, count: int) -> tuple[Timing, float]:
    """The time of a grid search on the first `count` rows, and its accuracy on the rest."""
    from joblib import parallel_config
    from sklearn.model_selection import GridSearchCV

    grid = {"svc__C": COSTS, "svc__gamma": [gamma / SENSORS for gamma in GAMMAS]}
    search = GridSearchCV(svm_pipeline(), grid, cv=FOLDS, n_jobs=-1)
    # LIBSVM releases the interpreter's lock, so threads use every core and start at once.
    with parallel_config("threading"):
        timing, _ = timed(lambda: search.fit(rows[:count], classes[:count]))
    return timing, search.score(rows[count:], classes[count:])


def training(
    product: Product, size: Size, usual_rows: int, options: Sequence[str], settings: dict[str, Any]
) -> Iterator[Comparison | str]:
    """`options` for the command line and `settings` for gRPC ask for the same training."""
    count = int(usual_rows * SCALE[size])
    rows, classes = write_split(product, count)
    results = {"command line": (timed(partial(train_command, product, options))[0], accuracy(product))}
    if size == "large":
        ours, score = results["command line"]
        yield f"{count:,} × {SENSORS} takes {ours.seconds:.3g} s and scores {score:.1%}; no peer, as folds are thinned"
        return
    known, labelling = table(rows[:count], classes[:count]), {"label_column": "label"}
    for topology in TOPOLOGIES:
        with product.gateway(topology) as address:
            job = partial(Client(address).job, "ClassificationService.Train", known)
            timing, _ = timed(partial(job, model=MODEL, settings=settings, labelling=labelling))
            results[f"gRPC, {topology}"] = timing, accuracy(product)

    peer, peer_score = peer_search(rows, classes, count)
    # With few rows, the choice of settings is itself a matter of chance.
    least = peer_score - TOLERANCE / SCALE[size] ** 0.5
    for interface, (ours, score) in results.items():
        evidence = f"accuracy on new rows: {score:.1%} against {peer_score:.1%}"
        yield Comparison(f"{count:,} × {SENSORS}", interface, ours, peer, score > least, evidence)


def grid_search(product: Product, size: Size) -> Iterator[Comparison | str]:
    settings = {"method": "CLASSIFIER_METHOD_SVM", "folds": FOLDS, "grid": {"costs": COSTS, "gammas": GAMMAS}}
    return training(product, size, 8_000, svm_options(COSTS, GAMMAS), settings)


def auto_training(product: Product, size: Size) -> Iterator[Comparison | str]:
    return training(product, size, 5_000, [], {})


def diagnosis(product: Product, size: Size) -> Iterator[Comparison]:
    from joblib import Parallel, cpu_count, delayed

    count, cost, gamma = int(100_000 * SCALE[size]), 10, 0.3
    rows, classes = noisy_rows(8_000 + count, SENSORS, product.seed)
    pq.write_table(table(rows[:8_000], classes[:8_000]), product.folder / "train.parquet")
    new = table(rows[8_000:], classes[8_000:]).drop_columns("label")
    pq.write_table(new, product.folder / "new.parquet")
    train_command(product, svm_options([cost], [gamma]))

    svm, part = svm_pipeline(C=cost, gamma=gamma / SENSORS).fit(rows[:8_000], classes[:8_000]), rows[8_000:108_000]
    parallel = Parallel(n_jobs=-1, prefer="threads")
    peer, named = timed(
        lambda: np.concatenate(parallel(delayed(svm.predict)(one) for one in np.array_split(part, cpu_count())))
    )

    def compare(interface: str, ours: Timing, result: pa.Table) -> Comparison:
        same = float(np.mean(np.array(result["diagnosis"][: len(part)].to_pylist()) == LABELS[named]))
        evidence = f"the same class in {same:.2%} of rows" + ("; peer scaled from a tenth" if len(part) < count else "")
        return Comparison(f"{count:,} rows", interface, ours, peer.scaled(count / len(part)), same > 0.995, evidence)

    ours, _ = timed(lambda: product.run("diagnose", "new.parquet", f"--model={MODEL}", "--out=out.parquet"))
    yield compare("command line", ours, pq.read_table(product.folder / "out.parquet"))
    for topology in TOPOLOGIES:
        with product.gateway(topology) as address:
            ours, (_, result) = timed(partial(Client(address).job, "ClassificationService.Diagnose", new, model=MODEL))
            yield compare(f"gRPC, {topology}", ours, result)


def feature_selection(product: Product, size: Size) -> Iterator[Comparison]:
    from ..peers.feature_selection import select

    count = int(30_000 * SCALE[size])
    rows, classes = noisy_rows(count, 18, product.seed, class_count=3)
    sent = table(rows, classes)
    pq.write_table(sent, product.folder / "rows.parquet")
    peer, (peer_chosen, peer_score) = timed(lambda: select(rows, classes))

    def compare(interface: str, ours: Timing, chosen: list[str], curve: list[float]) -> Comparison:
        score = curve[len(chosen) - 1]
        evidence = f"{len(chosen)} sensors score {score:.1%}, against {len(peer_chosen)} and {peer_score:.1%}"
        return Comparison(f"{count:,} × 18", interface, ours, peer, score > peer_score - 0.03, evidence)

    ours, printed = timed(lambda: product.run("select-features", "rows.parquet", "--label=label", "--json"))
    found = json.loads(printed)["selection"]
    yield compare("command line", ours, found["chosen"], found["rankings"][0]["xgboost_accuracy"])
    for topology in TOPOLOGIES:
        with product.gateway(topology) as address:
            job = partial(Client(address).job, "ClassificationService.SelectFeatures", sent)
            ours, (reply, _) = timed(partial(job, labelling={"label_column": "label"}))
            yield compare(
                f"gRPC, {topology}", ours, reply.selection.chosen, reply.selection.rankings[0].xgboost_accuracy
            )


CASES = [
    Case("svm-search", "scikit-learn", 2, grid_search),
    Case("auto-training", "scikit-learn's SVM grid search", 1, auto_training),
    Case("svm-diagnosis", "scikit-learn", 5, diagnosis),
    Case("feature-selection", "the same procedure on XGBoost", 1, feature_selection),
]
