"""Frames to Parquet files and back. What the columns mean is for the binary to say."""

from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

Frame: TypeAlias = Any
"""A pandas or Polars `DataFrame`, or an Arrow table."""

# The binary reads a large file one group at a time.
_ROWS_IN_A_GROUP = 65_536


def is_frame(value: object) -> bool:
    return isinstance(value, pd.DataFrame) or hasattr(value, "__arrow_c_stream__") or _is_polars(value)


def write(frame: Frame, file: Path) -> None:
    if isinstance(frame, pd.DataFrame):
        table = _from_pandas(frame)
    elif _is_polars(frame):
        table = frame.lazy().collect().to_arrow()
    else:
        table = pa.table(frame)
    pq.write_table(table, file, row_group_size=_ROWS_IN_A_GROUP, compression="none")


def read(file: Path, like: object = None) -> Frame:
    """The table in `file`: for Polars if `like` is a Polars frame, and otherwise for pandas."""
    with file.open("rb") as source:
        table = pq.ParquetFile(source).read()
    texts = [column.cast(pa.string()) if pa.types.is_dictionary(column.type) else column for column in table.columns]
    return _convert(pa.table(texts, names=table.column_names), like)


def read_aligned(file: Path, source: object) -> Frame:
    """As `read`, for a result with one row for each of `source`, whose pandas index it then shares."""
    frame = read(file, like=source)
    if isinstance(source, pd.DataFrame) and len(frame) == len(source):
        # A name would clash with the result's own `time` or `unit`.
        frame.index = source.index.set_names([None] * source.index.nlevels)
    return frame


def from_records(records: list[dict[str, Any]], columns: list[str], like: object = None) -> Frame:
    return _convert(pa.table({column: [record.get(column) for record in records] for column in columns}), like)


def _convert(table: pa.Table, like: object = None) -> Frame:
    if _is_polars(like):
        import polars

        return polars.from_arrow(table)
    return table.to_pandas()


def to_pandas(frame: Frame) -> pd.DataFrame:
    return frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()


def _is_polars(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "polars" and hasattr(value, "lazy")


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    columns = [(_header(name), frame.iloc[:, position]) for position, name in enumerate(frame.columns)]
    headers = {header for header, _ in columns}
    for level in reversed(range(frame.index.nlevels)):
        values = frame.index.get_level_values(level)
        if isinstance(values, pd.PeriodIndex):
            values = values.to_timestamp()
        # Times are readings, and so is a named level of text. Row numbers are not.
        if isinstance(values, pd.DatetimeIndex) or not (values.name is None or pd.api.types.is_integer_dtype(values)):
            header = "time" if values.name is None else str(values.name)
            if header not in headers:
                columns.insert(0, (header, values.to_series()))
    return pa.table([_array(column) for _, column in columns], names=[header for header, _ in columns])


def _header(name: object) -> str:
    """Several rows of headers, such as a name above its unit, become one."""
    return " ".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name)


def _array(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        # Numbers among words such as "Comm Fail" go as text, as they would be in a CSV file.
        return pa.array(column.astype("string"), from_pandas=True)
