"""The console's requests, and the Python package beside the command that it runs."""

import gzip
import http.client
import json
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import pyarrow.parquet as pq

from ..case import Case, Size
from ..labelled_readings import balanced_classes, readings, table
from ..product import Product
from ..timing import timed
from .fleet import Site

PACKAGE = Path(__file__).parents[3] / "python"
DAYS, DAY_MILLIS = 10, 86_400_000
REQUESTS = 15


def ask(connection: http.client.HTTPConnection, path: str, action: dict[str, str] | None = None) -> Any:
    headers = {"Accept-Encoding": "gzip", "Content-Type": "application/json"}
    connection.request("POST" if action else "GET", path, json.dumps(action) if action else None, headers)
    answer = connection.getresponse()
    body = answer.read()
    if answer.status != 200:
        raise RuntimeError(f"{path} gave {answer.status}: {body!r}")
    return gzip.decompress(body) if answer.getheader("Content-Encoding") else body


def median_millis(request: Callable[[int], object]) -> str:
    seconds = []
    for number in range(REQUESTS):
        start = time.perf_counter()
        request(number)
        seconds.append(time.perf_counter() - start)
    return f"{1000 * statistics.median(seconds):.0f} ms"


def console(product: Product, size: Size) -> Iterator[str]:
    site = Site(product, {"small": 500, "usual": 5_000, "large": 20_000}[size])
    site.simulate(DAYS)
    manifest = site.inbox / "fleet.toml"
    manifest.write_text(manifest.read_text().replace("baseline =", "# baseline ="))
    site.deliver(DAYS)
    site.run_command()
    incidents = pd.read_csv(product.folder / "results" / "incidents.csv").head(REQUESTS)
    ids, units = incidents["id"].tolist(), incidents["unit"].tolist()
    last_day = int(pd.Timestamp(max(site.inbox.glob("data/*/0+*/*")).stem, tz="UTC").timestamp()) * 1000

    with product.start("serve", "--listen=127.0.0.1:0", "--http=127.0.0.1:0", f"--fleet={manifest}") as server:
        try:
            url = next(line for line in server.stdout or [] if line.startswith("console on ")).split()[-1]
            send = partial(ask, http.client.HTTPConnection(url.removeprefix("http://")))

            def day(number: int) -> Any:
                period = {"name": units[number], "from": last_day, "to": last_day + DAY_MILLIS}
                return send(f"/api/detail?{urlencode(period)}")

            def note(number: int) -> Any:
                return send("/api/actions", {"action": "note", "id": ids[number], "note": "seen"})

            # The server finds the files after it has started.
            while json.loads(day(0))["note"]:
                time.sleep(0.1)
            requests: dict[str, Callable[[int], object]] = {
                "the work list": lambda _: send("/api/fleet"),
                "a unit": lambda number: send(f"/api/unit?{urlencode({'name': units[number]})}"),
                "a day of readings": day,
                "an action": note,
                "an action and the changed list": lambda number: (note(number), send("/api/fleet")),
            }
            yield f"{site.units:,} units: " + "; ".join(f"{it} {median_millis(requests[it])}" for it in requests)
        finally:
            server.kill()


def python(product: Product, size: Size) -> Iterator[str]:
    sys.path.insert(0, str(PACKAGE))
    os.environ["SUBCOOL_BIN"] = str(product.binary)
    import subcool

    warnings.simplefilter("ignore", subcool.SubcoolWarning)
    client = subcool.Client(store=product.folder / "store")
    days, count = {"small": (14, 1_000), "usual": (120, 10_000), "large": (1_000, 100_000)}[size]
    product.run(*f"simulate --out=unit --units=1 --kind=chiller --days={days} --seed={product.seed}".split())
    path = next((product.folder / "unit").rglob("*.parquet"))
    classes = balanced_classes(count)
    labelled = table(readings(classes, 20, product.seed), classes)
    pq.write_table(labelled, product.folder / "labelled.parquet")
    minutes, rows = pd.read_parquet(path), labelled.to_pandas()
    client.train(rows.sample(1_000, random_state=0), label="label", model="faults")

    works: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        f"detect, {len(minutes):,} rows": (
            partial(client.detect, minutes),
            partial(product.run, "detect", path, "--expected", "--out=rows.parquet"),
        ),
        f"diagnose, {count:,} rows": (
            partial(client.diagnose, rows, model="faults"),
            partial(product.run, "diagnose", "labelled.parquet", "--model=faults", "--out=rows.parquet"),
        ),
    }
    for work, calls in works.items():
        on_frame, on_file = (timed(call)[0].seconds for call in calls)
        yield f"{work}: {on_frame:.3g} s on a pandas frame, {on_file:.3g} s by the command line"


CASES = [Case("console", "none", 0, console), Case("python", "none", 0, python)]
