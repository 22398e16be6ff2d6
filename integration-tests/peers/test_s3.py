"""Models, inputs and results on a real S3 server."""

import csv

from support.product import RESULT_FILES


def test_a_model_on_s3_judges_input_on_s3_as_a_local_one_does(subcool, bucket, fleet, tmp_path):
    remote = subcool.using(**bucket.env)
    bucket.write("in/healthy.parquet", fleet.healthy_file.read_bytes())
    bucket.write("in/leaking.parquet", fleet.leaking_file.read_bytes())
    remote.run("baseline", f"{bucket.url}/in/healthy.parquet", "--model=unit")
    remote.run("detect", f"{bucket.url}/in/leak*.parquet", "--model=unit", "--out=remote.csv")
    subcool.run("baseline", fleet.healthy_file, "--model=unit")
    subcool.run("detect", fleet.leaking_file, "--model=unit", "--out=local.csv")

    rows = (tmp_path / "remote.csv").read_text()
    assert rows == (tmp_path / "local.csv").read_text()
    assert ",fault," in rows


def test_racing_publishers_get_distinct_versions_and_promotion_rolls_back(subcool, bucket, fleet):
    remote = subcool.using(**bucket.env)
    for publisher in [remote.start("baseline", fleet.healthy_file, "--model=unit") for _ in range(8)]:
        publisher.finish()
    shown = remote.json("models", "show", "unit")
    assert (shown["versions"], shown["current_version"]) == (list(range(1, 9)), 8)

    for version in [5, 2]:
        remote.run("models", "promote", f"unit@{version}")
        assert remote.json("models", "show", "unit")["model"]["reference"] == f"unit@{version}"


def test_a_damaged_artifact_is_refused_until_it_is_restored(subcool, bucket, fleet):
    remote = subcool.using(**bucket.env)
    remote.run("baseline", fleet.healthy_file, "--model=unit")
    artifacts = bucket.keys("store/artifacts/")
    assert artifacts
    for key in artifacts:
        whole = bucket.read(key)
        middle = len(whole) // 2
        bucket.write(key, whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :])
        message = remote.run("detect", fleet.leaking_file, "--model=unit", exit_code=1)
        assert "digest" in message and key.removeprefix("store/") in message
        bucket.write(key, whole)
    remote.run("detect", fleet.leaking_file, "--model=unit")


def test_names_cannot_leave_the_stores_prefix(subcool, bucket, fleet):
    remote = subcool.using(**bucket.env)
    for name in ["../outside", "..", "/outside", "a/../../outside"]:
        remote.run("baseline", fleet.healthy_file, f"--model={name}", exit_code=2)
        remote.run("fleet", "run", fleet.folder / "fleet.toml", f"--run-id={name}", exit_code=2)
    assert bucket.keys() == []
    remote.run("baseline", fleet.healthy_file, "--model=%2e%2e%2foutside")
    assert bucket.keys() == bucket.keys("store/") != []


def test_keys_are_taken_letter_for_letter(subcool, bucket, fleet):
    places = ["plant#1", "plant#2", "a%20b", "why?"]
    for index, place in enumerate(places):
        bucket.write(f"{place}/in%41#.parquet", fleet.healthy_file.read_bytes())
        remote = subcool.using(**bucket.env).using(SUBCOOL_STORE=f"{bucket.url}/{place}")
        remote.run("baseline", f"{bucket.url}/{place}/in%41#.parquet", f"--model=unit-{index}")
        assert [model["name"] for model in remote.json("models", "list")["models"]] == [f"unit-{index}"]
        assert bucket.keys(f"{place}/models/unit-{index}/")


def test_shards_merge_into_one_processs_result_and_a_missing_one_is_named(subcool, bucket, fleet, undisturbed):
    remote = subcool.using(**bucket.env)
    bucket.upload(fleet.folder, "in")
    run = [f"{bucket.url}/in/fleet.toml", "--run-id=night"]
    for shard in ["0/3", "2/3"]:
        remote.run("fleet", "run", *run, f"--shard={shard}")

    assert "1/3" in remote.run("fleet", "merge", *run, f"--out={bucket.url}/early", exit_code=1)
    units = list(csv.DictReader(bucket.read("early/units.csv").decode("utf-8-sig").splitlines()))
    # Each of the fleet's three groups is one cohort, and so one shard's.
    assert {unit["group"] for unit in units if unit["status"] == "failed"} == {"vrf"}

    remote.run("fleet", "run", *run, "--shard=1/3")
    remote.run("fleet", "merge", *run, f"--out={bucket.url}/out")
    assert {name: bucket.read(f"out/{name}") for name in RESULT_FILES} == undisturbed
    assert b"<html" in bucket.read("out/report.html")
