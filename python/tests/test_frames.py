"""Frames give what the command gives for the same readings in a file."""

import io
from datetime import timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pytest
import subcool

PROFILE = {"refrigerant": "R-410A"}


def draw(figure):
    figure.savefig(io.BytesIO(), dpi=30)
    return figure


def test_detect_gives_the_commands_rows_and_incidents(leaking, manifest, command):
    command("detect", next(manifest.parent.rglob("*.parquet")), "--out=rows.csv", "--incidents=incidents.csv")
    result = subcool.detect(leaking, profile=PROFILE)
    assert result.status == "faulty"
    assert list(result.rows["state"]) == list(pd.read_csv("rows.csv")["state"])
    assert list(result.incidents["fault"]) == list(pd.read_csv("incidents.csv")["fault"]) == ["refrigerant_leak"]
    assert "refrigerant leak" in draw(result.plot()).get_suptitle()
    assert len(draw(result.plot(["subcooling"])).axes) == 2


def test_polars_goes_in_and_comes_out(leaking):
    frame = pl.from_pandas(leaking).with_columns(unit=pl.lit("RTU 1"))
    for data in [frame, frame.lazy()]:
        result = subcool.detect(data, profile=PROFILE)
        assert isinstance(result.rows, pl.DataFrame) and result.rows.height == frame.height
        assert result.incidents.select("unit", "fault").rows() == [("RTU 1", "refrigerant_leak")]
    draw(result.plot())


def test_a_vendors_frame_is_read_by_the_commands_reader(leaking):
    expected = subcool.detect(leaking, profile=PROFILE).incidents
    export = leaking.set_index("time").tz_convert("America/Chicago").tz_localize(None).rename_axis(None)
    export["Outdoor Air Temp (°F)"] = export.pop("outdoor_temp") * 1.8 + 32
    export["power"] = export["power"].astype(object)
    export.iloc[3, export.columns.get_loc("power")] = "Comm Fail"
    export = export.iloc[::-1]
    options = {"timezone": ZoneInfo("America/Chicago"), "hold_limit": timedelta(minutes=2)}
    with pytest.warns(subcool.SubcoolWarning, match="power"):
        result = subcool.detect(export, profile=PROFILE, **options)
    assert result.incidents[["fault", "start"]].equals(expected[["fault", "start"]])
    assert result.rows.index.equals(export.index)
    assert result.rows["time"].iloc[0] == leaking["time"].iloc[-1]


def test_several_units_are_healthy_only_if_all_are(leaking):
    model = subcool.baseline(leaking.iloc[:4000], model="rtu", profile=PROFILE)
    assert list(subcool.models()["name"]) == ["rtu"] and str(model) == "rtu@1"
    units = {"sound.1": leaking.iloc[:4000], "brief": leaking.iloc[:5], "leaking": leaking}
    result = subcool.detect(units, model=model, profile=PROFILE)
    statuses = dict(zip(result.units["unit"], result.units["status"], strict=True))
    assert statuses == {"sound.1": "healthy", "brief": "not_judged", "leaking": "faulty"}
    assert result.status == "faulty" and draw(result.plot()).get_suptitle().startswith("leaking")
    del units["leaking"]
    assert subcool.detect(units, model=model, profile=PROFILE).status == "not_judged"


def test_a_classifier_names_rows_that_it_has_not_seen(labelled):
    model = subcool.train(labelled.iloc[:120], label="fault", model="faults", method="svm", costs=[1, 10])
    held_out = labelled.iloc[120:]
    result = subcool.diagnose(held_out.drop(columns="fault"), model=model)
    assert (result.rows["diagnosis"] == held_out["fault"]).mean() > 0.9
    assert subcool.evaluate(held_out, label="fault", model=model)["evaluation"]["accuracy"] > 0.9
    draw(model.plot())
    draw(result.plot())


def test_embed_and_augment(labelled):
    embedding = subcool.embed(labelled, label="fault", method="pca")
    assert embedding.rows["fault"].equals(labelled["fault"])
    assert embedding.rows.groupby("fault")["x1"].std().max() < embedding.rows["x1"].std() / 2
    draw(embedding.plot())

    more = subcool.augment(labelled, label="fault", per_class=50, iterations=300)
    generated = more.rows[more.rows["origin"] == "generated"]
    assert generated["fault"].value_counts().to_dict() == {"leak": 50, "$fouled$ {": 50}
    draw(more.plot())


def test_mistakes_are_named(leaking):
    for options, cause in [
        ({"timezon": "UTC"}, "--timezone"),
        ({"timezone": "Mars"}, "not a time zone"),
        ({"model": "absent"}, "no model `absent`"),
        ({"profile": {"refrigrant": "R-22"}}, "refrigerant"),
    ]:
        with pytest.raises(subcool.InputError, match=cause):
            subcool.detect(leaking, **options)
    with pytest.raises(subcool.InputError, match="cannot name a frame"):
        subcool.detect({"../outside": leaking})
    with pytest.raises(subcool.InputError, match=r"^unit"):
        subcool.detect(leaking.iloc[:0])
    with pytest.raises(TypeError):
        subcool.detect(leaking.to_numpy())
