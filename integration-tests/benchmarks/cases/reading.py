"""Reading a trend export with text timestamps, beside pandas and pyarrow."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..case import Case, Comparison, Size
from ..product import Product
from ..timing import timed

SENSORS = 20
ROWS_PER_MEGABYTE = 7_400
TIME_FORMATS = {"ISO": "%Y-%m-%d %H:%M:%S", "US": "%m/%d/%Y %I:%M:%S %p"}

# The count of rows, the last time, and each sensor's highest reading.
Digest = tuple[int, str, list[float]]


def write_export(path: Path, megabytes: int, time_format: str, seed: int) -> None:
    """A row a minute, of readings with two decimals. Every megabyte repeats the same readings."""
    noise = np.random.default_rng(seed).normal(50, 10, (SENSORS, ROWS_PER_MEGABYTE)).round(2)
    sensors = {f"Point {index + 1} (°F)": values for index, values in enumerate(noise)}
    with path.open("wb") as file:
        file.write(",".join(["Timestamp", *sensors]).encode() + b"\n")
        for part in np.arange(megabytes * ROWS_PER_MEGABYTE).reshape(megabytes, -1):
            times = pc.strftime(pa.array(np.datetime64("2010-01-10", "s") + 60 * part), time_format)
            options = csv.WriteOptions(include_header=False, quoting_style="none")
            csv.write_csv(pa.table({"Timestamp": times, **sensors}), file, options)


def with_pandas(path: Path, time_format: str) -> Digest:
    rows = pd.read_csv(path, parse_dates=["Timestamp"], date_format=time_format, index_col="Timestamp")
    return len(rows), f"{rows.index[-1]:%FT%TZ}", rows.max().tolist()


def with_pyarrow(path: Path, time_format: str) -> Digest:
    parser = csv.ISO8601 if time_format == TIME_FORMATS["ISO"] else time_format
    rows = csv.read_csv(path, convert_options=csv.ConvertOptions(timestamp_parsers=[parser]))
    return len(rows), f"{rows[0][-1].as_py():%FT%TZ}", [pc.max(column).as_py() for column in rows.columns[1:]]


def with_subcool(product: Product, path: Path) -> Digest:
    unit = json.loads(product.run("inspect", path, "--json"))["units"][0]
    return unit["rows"], unit["end"], [sensor["highest"] for sensor in unit["sensors"]]


def reading(product: Product, size: Size) -> Iterator[Comparison | str]:
    megabytes = {"small": 10, "usual": 100, "large": 1_000}[size]
    path = product.folder / "export.csv"
    # pandas takes minutes over the large file's US times.
    for style in ["ISO"] if size == "large" else TIME_FORMATS:
        write_export(path, megabytes, TIME_FORMATS[style], product.seed)
        ours, found = timed(partial(with_subcool, product, path))
        peer, expected = timed(partial(with_pandas, path, TIME_FORMATS[style]))
        arrow, by_arrow = timed(partial(with_pyarrow, path, TIME_FORMATS[style]))
        given = f"{path.stat().st_size / 1e6:,.0f} MB, {found[0]:,} rows × {SENSORS}, {style} times"
        evidence = "count of rows, last time and each sensor's highest reading"
        yield Comparison(given, "command line", ours, peer, found == expected == by_arrow, evidence)
        yield f"{given}: pyarrow takes {arrow.seconds:.2f} s ({arrow.cpu_seconds:.2f} s of CPU), with its format given."


CASES = [Case("reading", "pandas", 2, reading)]
