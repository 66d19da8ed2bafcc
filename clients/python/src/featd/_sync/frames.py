"""A DataFrame of pandas, as record batches."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa

from featd._errors import BadValueError
from featd._plans import MAX_KEYS


def read_frame(frame: Any, columns: list[str] | None) -> Iterator[pa.RecordBatch]:
    """A named index counts as a column."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    indexes = [(name, frame.index.get_level_values(name).to_series()) for name in levels]
    named = [(str(name), values) for name, values in (*indexes, *frame.items())]
    chosen = [(name, values) for name, values in named if columns is None or name in columns]
    if not chosen:  # With no batch to check, it would pass for a source with no rows.
        yield pa.RecordBatch.from_arrays([], [])
    slices = [_slices(name, values) for name, values in chosen]
    for arrays in zip(*slices, strict=True):
        yield pa.RecordBatch.from_arrays(list(arrays), [name for name, _ in chosen])


def _slices(name: str, values: Any) -> Iterator[pa.Array]:
    try:
        type = _type_of_objects(values.to_numpy()) if values.dtype.name == "object" else None
        for start in range(0, max(len(values), 1), MAX_KEYS):
            array = pa.array(values.iloc[start : start + MAX_KEYS], type, from_pandas=True)
            yield array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except (pa.ArrowException, TypeError, OverflowError, UnicodeError) as error:
        raise BadValueError(f'column "{name}": {error}') from None


def _type_of_objects(objects: Any) -> pa.DataType:
    """From all of them, since the first slice alone might be nulls."""
    # Arrow goes by the first value that it sees, and would bend the others to fit.
    if len(kinds := _kinds_among(objects)) > 1:
        raise TypeError(f"it mixes {' and '.join(sorted(kinds))}")
    if not any(isinstance(each, dict) for each in objects):
        return pa.infer_type(objects, from_pandas=True)
    # Arrow would take them for structs, and give each row the keys of all the others.
    keys, values = {}, {}
    for entries in objects:
        if isinstance(entries, dict):
            keys.update({type(key): key for key in entries})
            values.update({type(value): value for value in entries.values()})
    key_type = pa.infer_type(list(keys.values())) if keys else pa.string()
    return pa.map_(key_type, pa.infer_type(list(values.values())) if values else pa.string())


def _kinds_among(values: Iterable[Any]) -> set[str]:
    """Looks inside containers too. NaN and NaT, which stand for nulls, differ from themselves."""
    kinds = set()
    for value in values:
        if isinstance(value, str | bytes):
            kinds.add("text" if isinstance(value, str) else "bytes")
        elif isinstance(value, bool | np.bool_):
            kinds.add("booleans")
        elif isinstance(value, int | float | np.number) and value == value:
            kinds.add("numbers")
        elif isinstance(value, datetime):
            if value == value:
                kinds.add("times with a zone" if value.tzinfo else "times without a zone")
        elif isinstance(value, date):
            kinds.add("dates")
        elif isinstance(value, np.ndarray):
            kinds |= _kinds_among(value.flat if value.dtype == object else value.flat[:1])
        elif isinstance(value, dict | list | tuple | set):
            inner = value.values() if isinstance(value, dict) else value
            is_vector = set(map(type, inner)) == {float}  # The usual case, and much quicker.
            kinds |= {"numbers"} if is_vector else _kinds_among(inner)
    return kinds
