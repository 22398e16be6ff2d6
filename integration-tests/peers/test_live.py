"""Pushed readings, from InfluxData's own client and over gRPC, to servers that are killed."""

import base64
import itertools
import json
import random
import threading
import time

import pandas as pd
import pyarrow as pa
import pytest
import urllib3
from influxdb_client import InfluxDBClient, Point
from influxdb_client.client.write_api import SYNCHRONOUS
from influxdb_client.rest import ApiException
from support.processes import free_port, until
from support.product import url_of

TOKEN, OTHERS_TOKEN, READ_TOKEN = (f"dummy-token-{name}-0123456789" for name in ["north", "south", "reader"])
START = 1_783_900_800


@pytest.fixture
def serve(subcool, tmp_path):
    (tmp_path / "fleet.toml").write_text('name = "north"\n[[group]]\nname = "rtus"\nlive = true\n')
    (tmp_path / "write").write_text(f"{TOKEN}\n{OTHERS_TOKEN} fleets=south\n")
    (tmp_path / "read").write_text(READ_TOKEN)
    options = ["--fleet=fleet.toml", "--write-token-file=write", "--read-token-file=read"]
    return lambda *more, port=0: subcool.serve(*options, f"--http=127.0.0.1:{port}", *more)


def writer(url, token=TOKEN, **options):
    return InfluxDBClient(url=url, token=token, org="any", **options).write_api(write_options=SYNCHRONOUS)


def objects(tmp_path):
    return list(tmp_path.glob("store/fleets/north/live/rtus/*/*.parquet"))


def stored(tmp_path):
    """Every reading in the store, as any Parquet reader sees it."""
    readings = pd.concat(map(pd.read_parquet, objects(tmp_path)))
    return readings.astype({"unit": str, "point": str}).drop_duplicates(["unit", "point", "time"])


def test_the_client_writes_in_each_precision_with_and_without_gzip(serve, tmp_path):
    url = url_of(serve(), "console")
    precisions = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
    for (precision, parts), gzip in itertools.product(precisions.items(), [False, True]):
        point = Point("rtus").tag("unit", f"{precision} {gzip}").field("Suction Temp (°F)", 50).field("mode", "cool")
        writer(url, enable_gzip=gzip).write("north", record=point.time(START * parts, precision))
    readings = stored(tmp_path)
    assert len(readings) == 16 and set(readings["time"]) == {pd.Timestamp(START, unit="s", tz="UTC")}
    assert set(readings["point"]) == {"Suction Temp (°F)", "mode"}


def test_the_client_understands_each_refusal(serve, tmp_path):
    url, line = url_of(serve(), "console"), f"rtus,unit=a power=1 {START}"
    for token, bucket, record, status, words in [
        ("dummy-token-wrong-0123456789", "north", line, 401, "token"),
        (READ_TOKEN, "north", line, 403, "token"),
        (OTHERS_TOKEN, "north", line, 403, "north"),
        (TOKEN, "south", line, 404, "south"),
        (TOKEN, "north", [f"rtus,unit=b power=2 {START}", "rtus,unit=b power=oops"], 400, "line 2"),
    ]:
        with pytest.raises(ApiException) as refusal:
            writer(url, token).write(bucket, record=record, write_precision="s")
        assert (refusal.value.status, words in refusal.value.message) == (status, True), refusal.value
    assert stored(tmp_path)[["unit", "value"]].values.tolist() == [["b", 2]]


def test_two_servers_and_both_protocols_give_what_the_file_gives(serve, subcool, processes, fleet, tmp_path):
    rows = pd.read_parquet(fleet.leaking_file)
    early, late = rows[: len(rows) // 3], rows[len(rows) // 4 :]
    first, second = serve(), serve()
    options = {"data_frame_measurement_name": "rtus", "data_frame_tag_columns": ["unit"]}
    writer(url_of(first, "console")).write("north", record=late.assign(unit="u").set_index("time"), **options)

    table, sink = pa.Table.from_pandas(early), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    request = {"fleet": "north", "unit": "u", "rows": base64.b64encode(sink.getvalue()).decode()}
    (tmp_path / "request.json").write_text(json.dumps(request))
    call = (
        'grpcurl -plaintext -H "authorization: Bearer $1" -d @ "$2" subcool.v1.LiveService/PushReadings < request.json'
    )
    answer = processes.run("sh", "-c", call, "sh", TOKEN, url_of(second).removeprefix("http://"))
    assert int(json.loads(answer)["storedReadings"]) == early.drop(columns="time").count().sum()

    rows.to_csv(tmp_path / "u.csv", index=False)
    (tmp_path / "files.toml").write_text('name = "files"\n[[group]]\nname = "rtus"\ndata = "u.csv"\n')
    for name in ["fleet", "files"]:
        subcool.run("fleet", "run", f"{name}.toml", f"--out={name}")
    pushed, filed = (pd.read_csv(tmp_path / name / "incidents.csv").drop(columns="id") for name in ["fleet", "files"])
    assert len(filed) > 0
    pd.testing.assert_frame_equal(pushed, filed)


def test_nothing_acknowledged_is_lost_across_fifty_kills(serve, tmp_path):
    ports, dice = [free_port(), free_port()], random.Random(1)
    servers, acknowledged, numbers, done = [serve(port=port) for port in ports], [], itertools.count(), False

    def keep_writing(port):
        client = writer(f"http://127.0.0.1:{port}")
        while not done:
            number = next(numbers)
            lines = [f"rtus,unit=u{unit} power={number} {START * 1000 + number}" for unit in range(3)]
            try:
                client.write("north", record=lines, write_precision="ms")
                acknowledged.append(number)
            except urllib3.exceptions.HTTPError:
                pass
            time.sleep(0.01)

    threads = [threading.Thread(target=keep_writing, args=[port], daemon=True) for port in ports * 2]
    for thread in threads:
        thread.start()
    try:
        for _ in range(50):
            before, server = len(acknowledged), dice.choice(servers)
            until(lambda before=before: len(acknowledged) > before + 5, "more writes")
            time.sleep(dice.random() / 5)
            server.kill()
            server.start()
            url_of(server)
    finally:
        done = True
        for thread in threads:
            thread.join()
    until(lambda: len(objects(tmp_path)) < 16, "merged objects")
    for server in servers:
        server.kill()
    readings = stored(tmp_path)
    assert set(itertools.product(["u0", "u1", "u2"], acknowledged)) <= set(zip(readings["unit"], readings["value"]))
