"""Learns a unit's first four days, and then judges the rest one day at a time, as a nightly job would.

    pip install grpcio grpcio-tools pyarrow
    subcool simulate --out fleet && subcool serve &
    python examples/detect.py fleet/data/dx/dx-0001.parquet 127.0.0.1:50051

For your own export, `subcool inspect EXPORT --out readings.parquet` writes the columns that the API expects.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

LEARNING_DAYS = 4

# grpcio-tools compiles the .proto files that it finds on the import path.
sys.path.append(str(Path(__file__).resolve().parents[1] / "proto"))
messages, services = grpc.protos_and_services("subcool/v1/detection.proto")


def days_of(readings: pa.Table) -> Iterator[pa.Table]:
    dates = pc.floor_temporal(readings["time"], unit="day")
    return (readings.filter(pc.equal(dates, date)) for date in pc.unique(dates))


def to_ipc(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def main(path: str, address: str) -> None:
    # For any server but a local one: grpc.secure_channel(address, grpc.ssl_channel_credentials(authority))
    detection = services.DetectionServiceStub(grpc.insecure_channel(address))
    token = os.environ.get("SUBCOOL_TOKEN")
    call = {"timeout": 60, "metadata": [("authorization", f"Bearer {token}")] if token else []}
    unit, days = Path(path).stem, list(days_of(pq.read_table(path)))

    # A job: the parameters go first, then the table in chunks. The last response holds the result.
    chunks = [messages.FitBaselineRequest(rows=to_ipc(day)) for day in days[:LEARNING_DAYS]]
    *_, fitted = detection.FitBaseline(iter([messages.FitBaselineRequest(model=unit), *chunks]), **call)

    # A step: the server keeps nothing, so each call hands back the state that the last one gave.
    state, incidents = b"", {}
    for day in days[LEARNING_DAYS:]:
        request = messages.DetectRequest(model=fitted.model.reference, unit=unit, rows=to_ipc(day), state_token=state)
        response = detection.Detect(request, **call)
        state = response.state_token
        incidents.update({incident.id: incident for incident in response.findings.incidents})
        states = pa.ipc.open_stream(response.rows).read_all()["state"].to_pylist()
        print(f"{day['time'][0].as_py():%Y-%m-%d}: {states.count('fault')} of {len(states)} rows in fault")

    for incident in incidents.values():
        print(f"{incident.fault} since {incident.start_time.ToJsonString()}: {incident.finding}")


if __name__ == "__main__":
    main(*sys.argv[1:])
