"""XGBoost itself loads the stored trees and agrees with `diagnose`."""

import numpy as np
import pandas as pd
import pytest
import xgboost


@pytest.mark.parametrize("classes", [2, 3])
def test_xgboost_loads_the_stored_trees_and_agrees(subcool, tmp_path, classes):
    random = np.random.default_rng(0)
    codes = np.arange(600) % classes
    rows = pd.DataFrame(random.normal(size=(600, 4)) + 2 * np.eye(4)[codes], columns=list("abcd"))
    labels = np.array(["normal", "leak", "fouling"])[codes]
    rows.assign(label=labels).head(400).to_csv(tmp_path / "train.csv", index=False)
    rows.tail(200).to_csv(tmp_path / "test.csv", index=False)

    options = "--label=label", "--model=trees", "--method=xgboost", "--search-folds=2", "--export-trees=trees.json"
    model = subcool.json("train", "train.csv", *options)["model"]
    subcool.run("diagnose", "test.csv", "--model=trees", "--out=out.csv")

    booster = xgboost.Booster(model_file=tmp_path / "trees.json")
    margins = booster.inplace_predict(rows.tail(200)[model["sensors"]].to_numpy(), predict_type="margin")
    logs = np.log(pd.read_csv(tmp_path / "out.csv")[[f"probability_{name}" for name in model["classes"]]].to_numpy())
    # Calibration multiplies every margin by one number.
    theirs, ours = margins - margins[:, :1], logs - logs[:, :1]
    sharpness = (theirs * ours).sum() / (theirs**2).sum()
    assert sharpness > 0
    np.testing.assert_allclose(ours, sharpness * theirs, atol=1e-4)
