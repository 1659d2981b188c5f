"""The columns of data frames, and of other values that are tables."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

# Only so many of a column's values are Python objects at once.
_CHUNK_ROWS = 1 << 16


@dataclass(frozen=True)
class Column:
    """One that has no name is known by its place."""

    name: str
    values: Callable[[], Iterable[Any]]
    holds_integers: bool = False


def is_a(value: object, module: str, *classes: str) -> bool:
    """`isinstance` that imports nothing: whoever has the value has imported its module."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def of_list(name: str, values: Sequence[Any]) -> Column:
    return Column(name, lambda: values)


def of_rows(rows: Sequence[Sequence[Any]], names: Sequence[str] = ()) -> list[Column]:
    """A short row lacks its last cells."""
    width = max(map(len, rows), default=len(names))
    return [
        of_list(names[at] if names else "", [row[at] if at < len(row) else None for row in rows])
        for at in range(width)
    ]


def of_frame(frame: Any, index_names_rows: bool) -> list[Column] | None:
    """The columns of a frame of pandas, Polars or pyarrow, or of an array of objects or records.

    An index of pandas comes first if it has a name. One with none may be what filtering left of the
    row numbers, and counts only if `index_names_rows`.
    """
    if is_a(frame, "pandas", "Series") and frame.index.nlevels > 1:
        # What `groupby([user, item]).size()` gives.
        frame = frame.rename(frame.name or "weight").reset_index()
    if is_a(frame, "pandas", "DataFrame"):
        index = frame.index
        is_default = index.nlevels == 1 and index.equals(
            sys.modules["pandas"].RangeIndex(len(index))
        )
        levels = [
            _of_pandas("" if name is None else name, index.get_level_values(at).to_series())
            for at, name in enumerate(index.names)
            if name not in frame.columns
            and (name is not None or (index_names_rows and not is_default))
        ]
        return levels + [_of_pandas(name, series) for name, series in frame.items()]
    if is_a(frame, "polars", "DataFrame", "LazyFrame"):
        return [own for series in frame.lazy().collect() for own in _of_polars(series.name, series)]
    if is_a(frame, "pyarrow", "Table", "RecordBatch"):
        table = sys.modules["pyarrow"].table(frame).flatten()
        return list(map(_of_arrow, table.column_names, table.columns))
    if isinstance(frame, np.ndarray) and frame.dtype.names:
        return [_of_array(name, frame[name]) for name in frame.dtype.names]
    if isinstance(frame, np.ndarray) and frame.dtype == object and frame.ndim in (1, 2):
        return [_of_array("", column) for column in np.atleast_2d(frame.T)]
    return None


def _in_chunks(length: int, chunk: Callable[[slice], Iterable[Any]]) -> Callable[[], Iterator[Any]]:
    starts = range(0, length, _CHUNK_ROWS)
    return lambda: chain.from_iterable(chunk(slice(at, at + _CHUNK_ROWS)) for at in starts)


def _of_array(name: str, array: np.ndarray[Any, Any]) -> Column:
    def chunk(rows: slice) -> Iterable[Any]:
        own = array[rows]
        if own.dtype.kind == "M":
            own = np.where(np.isnat(own), "", np.datetime_as_string(own))
        values: list[Any] = own.tolist()
        return values

    return Column(name, _in_chunks(len(array), chunk), array.dtype.kind in "iu")


def _of_pandas(name: object, series: Any) -> Column:
    if getattr(series.dtype, "tz", None) is not None:
        series = series.dt.tz_convert(None)
    if isinstance(series.dtype, np.dtype):
        return _of_array(str(name).strip(), series.to_numpy())
    values = _in_chunks(len(series), lambda rows: series.iloc[rows].tolist())
    return Column(str(name).strip(), values)


def _of_polars(name: str, series: Any) -> list[Column]:
    """A struct has a column for each field, as in Parquet."""
    if series.dtype == sys.modules["polars"].Struct:
        fields = series.struct.unnest()
        return [own for field in fields for own in _of_polars(f"{name}.{field.name}", field)]
    if series.dtype == sys.modules["polars"].Datetime:
        return [_of_array(name.strip(), series.to_numpy())]
    values = _in_chunks(len(series), lambda rows: series[rows].to_list())
    return [Column(name.strip(), values, series.dtype.is_integer())]


def _of_arrow(name: str, array: Any) -> Column:
    if is_a(array.type, "pyarrow", "TimestampType"):
        return _of_array(name.strip(), array.to_numpy(zero_copy_only=False))
    return Column(name.strip(), _in_chunks(len(array), lambda rows: array[rows].to_pylist()))
