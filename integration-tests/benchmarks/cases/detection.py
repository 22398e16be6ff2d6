"""The fluctuation method beside numba and the streaming step's latency."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..case import Case, Comparison, Size
from ..labelled_readings import Rows, balanced_classes, readings, table
from ..product import TOPOLOGIES, Product
from ..rpc import Client, chunks, from_ipc, to_ipc
from ..timing import timed

SENSORS = ["a", "b", "c", "d"]
DAY_ROWS = 1440
HEALTHY_ROWS = 7 * DAY_ROWS
# Subcool starts a series from the baseline's history, and the peer from none, so they agree once both have their own.
OWN_HISTORY_ROWS = 5 * DAY_ROWS
TOLERANCE = 1e-6
SCALE = {"small": 0.1, "usual": 1, "large": 10}


def swinging_readings(count: int, seed: int) -> pa.Table:
    """A row a minute, with a daily cycle and partly shared noise that grows once the healthy rows are over."""
    random, minutes = np.random.default_rng(seed), np.arange(count)
    growth = 1 + np.clip((minutes - HEALTHY_ROWS) / (count - HEALTHY_ROWS), 0, None)
    noise = growth * (random.normal(size=(len(SENSORS), count)) + random.normal(size=count))
    levels = np.array([[280.0], [350.0], [900.0], [2800.0]])
    values = levels * (1 + 0.02 * np.sin(2 * np.pi * minutes / DAY_ROWS) + 0.001 * noise)
    times = pa.array(60_000 * (minutes + 20_000 * DAY_ROWS), pa.timestamp("ms", "UTC"))
    return pa.table({"time": times, **dict(zip(SENSORS, values, strict=True))})


def by_sensor(rows: pa.Table) -> Rows:
    return np.array([rows[sensor].to_numpy() for sensor in SENSORS])


def fit_baseline(client: Client, healthy: pa.Table, method: str) -> str:
    return str(client.job("DetectionService.FitBaseline", healthy, method=method)[0].model.reference)


def detect_stream(client: Client, model: str, rows: pa.Table) -> pa.Table:
    requests = ({"model": model, "rows": to_ipc(chunk)} for chunk in chunks(rows))
    return pa.concat_tables(from_ipc(reply.rows) for reply in client.stream("DetectionService.DetectStream", requests))


def fluctuation(product: Product, size: Size) -> Iterator[Comparison]:
    from ..peers import fluctuation as peer

    everything = swinging_readings(HEALTHY_ROWS + int(1_000_000 * SCALE[size]), product.seed)
    healthy, rows = everything.slice(0, HEALTHY_ROWS), everything.slice(HEALTHY_ROWS)
    baseline = peer.learn(by_sensor(healthy))
    # This also compiles the peer, which is not timed.
    expected, _ = peer.judge(baseline, by_sensor(rows))

    def peer_on_files() -> None:
        read = pq.read_table(product.folder / "rows.parquet")
        fused, beliefs = peer.judge(baseline, by_sensor(read))
        columns = {"time": read["time"], "fault": fused, **dict(zip(SENSORS, beliefs, strict=True))}
        pq.write_table(pa.table(columns), product.folder / "peer.parquet")

    def agreement(found: pa.Table) -> tuple[bool, str]:
        difference = np.abs(found["belief_fault"].to_numpy() - expected)[OWN_HISTORY_ROWS:].max()
        return bool(difference < TOLERANCE), f"fused beliefs differ by at most {difference:.0e}"

    shape = f"{rows.num_rows:,} × {len(SENSORS)}"
    pq.write_table(healthy, product.folder / "healthy.parquet")
    pq.write_table(rows, product.folder / "rows.parquet")
    product.run("baseline", "healthy.parquet", "--model=unit", "--method=fluctuation")
    ours, _ = timed(partial(product.run, "detect", "rows.parquet", "--model=unit", "--out=found.parquet"))
    found = pq.read_table(product.folder / "found.parquet")
    yield Comparison(shape, "command line", ours, timed(peer_on_files)[0], *agreement(found))
    in_memory, _ = timed(partial(peer.judge, baseline, by_sensor(rows)))
    for topology in TOPOLOGIES:
        with product.gateway(topology) as address:
            ours, found = timed(partial(detect_stream, Client(address), "unit", rows))
        yield Comparison(shape, f"gRPC, {topology}", ours, in_memory, *agreement(found))


def step_latency(client: Client, model: str, history: pa.Table, rows: pa.Table) -> str:
    """Of one call for each of `rows`, with the token that `history` has filled."""
    step = partial(client.call, "DetectionService.Detect", model=model)
    token, seconds = step(rows=to_ipc(history)).state_token, []
    for row in [to_ipc(rows.slice(index, 1)) for index in range(rows.num_rows)]:
        start = time.perf_counter()
        token = step(rows=row, state_token=token).state_token
        seconds.append(time.perf_counter() - start)
    median, slow = 1000 * np.percentile(seconds, [50, 99])
    return f"median {median:.2f} ms, 99th percentile {slow:.2f} ms, token {len(token) / 1024:.1f} KiB"


def streaming(product: Product, size: Size) -> Iterator[str]:
    product.run(*f"simulate --out=unit --units=1 --kind=chiller --days=20 --healthy --seed={product.seed}".split())
    chiller = pq.read_table(next((product.folder / "unit").rglob("*.parquet")))
    steps = {"small": 300, "usual": 3000, "large": 10_000}[size]
    units = {"auto": chiller, "fluctuation": swinging_readings(chiller.num_rows, product.seed)}
    classes = balanced_classes(40_000)
    pq.write_table(table(readings(classes, 20, product.seed), classes), product.folder / "train.parquet")
    # Far more work than the steps take, so that it lasts until it is stopped.
    train = "augment", "train.parquet", "--label=label", "--iterations=100000", "--out=generated.parquet"

    for topology in TOPOLOGIES:
        with product.gateway(topology) as address:
            client = Client(address)
            for method, rows in units.items():
                model = fit_baseline(client, rows.slice(0, HEALTHY_ROWS), method)
                history = rows.slice(HEALTHY_ROWS, OWN_HISTORY_ROWS)
                new_rows = rows.slice(HEALTHY_ROWS + OWN_HISTORY_ROWS, steps)
                work = f"one row of {rows.num_columns - 1} sensors, {method}, {topology}"
                yield f"{work}: {step_latency(client, model, history, new_rows)}"
                with product.start(*train, f"--endpoint=http://{address}") as training:
                    # The rows must be uploaded before the training starts.
                    time.sleep(1)
                    latency, has_lasted = step_latency(client, model, history, new_rows), training.poll() is None
                    training.kill()
                if not has_lasted:
                    raise RuntimeError("the training ended before the steps did")
                yield f"{work}, while a GAN trains: {latency}"


CASES = [
    Case("fluctuation", "numba", 2, fluctuation),
    Case("streaming", "none", 0, streaming),
]
