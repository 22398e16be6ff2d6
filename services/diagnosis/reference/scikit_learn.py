"""Writes scikit_learn.json: what scikit-learn gives on made-up rows of three overlapping classes of unequal size."""

import json
from pathlib import Path

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import balanced_accuracy_score, precision_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

random = np.random.default_rng(0)
classes = np.repeat([0, 1, 2], [120, 60, 30])
# Rounding leaves fewer distinct values than Subcool's trees have bins, so both see the same splits.
rows = (random.normal(size=(len(classes), 3)) + 1.5 * np.eye(3)[classes]).round(1)
queries = (random.normal(size=(12, 3)) + 0.5).round(1)
weights = compute_sample_weight("balanced", classes)
scaler = StandardScaler().fit(rows)
points, asked = scaler.transform(rows), scaler.transform(queries)


def decisions(cost: float, gamma: float) -> dict[str, object]:
    svm = SVC(C=cost, gamma=gamma, tol=1e-6, decision_function_shape="ovo")
    pairs = svm.fit(points, classes, weights).decision_function(asked)
    rest = np.transpose([svm.fit(points, classes == one, weights).decision_function(asked) for one in range(3)])
    return {"cost": cost, "gamma": gamma, "pairs": pairs.round(4).tolist(), "rest": rest.round(4).tolist()}


boosted = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=10, random_state=0)
named = boosted.fit(rows, classes, weights).predict(rows)
reference = {
    "rows": rows.tolist(),
    "classes": classes.tolist(),
    "queries": queries.tolist(),
    "svm": [decisions(1, 0.3), decisions(100, 1), decisions(10_000, 0.001)],
    "adaboost_weights": boosted.estimator_weights_.tolist(),
    "adaboost_classes": named.tolist(),
    "mean_recall": balanced_accuracy_score(classes, named),
    "precisions": precision_score(classes, named, average=None).tolist(),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
