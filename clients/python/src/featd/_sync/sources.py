"""Whatever a sync is given, as a stream of record batches."""

import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from featd._errors import BadValueError
from featd._plans import MAX_KEYS, MAX_REQUEST_BYTES
from featd._sync.files import find_files
from featd._sync.frames import read_frame


@dataclass
class Source:
    batches: Iterator[tuple[str, pa.RecordBatch]]
    """Each with the name of its file, or with ""."""
    row_count: int | None = None


def open_source(source: Any, columns: list[str] | None) -> Source:
    """`columns` lets a file or a frame leave the others unread."""
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(paths, list | tuple) and paths and isinstance(paths[0], str | os.PathLike):
        files = find_files([os.fspath(path) for path in paths])
        row_count = 0
        for path in files:
            with _open_parquet(path) as file:
                row_count += file.metadata.num_rows
        return Source(_read_files(files, columns), row_count)

    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(source, pandas.DataFrame):
        return Source(_unnamed(read_frame(source, columns)), len(source))
    if isinstance(source, pa.RecordBatch):
        return Source(_unnamed([source]), source.num_rows)
    if isinstance(source, pa.Table):
        return Source(_unnamed(_read_stream(source.to_reader())), source.num_rows)
    if hasattr(source, "scanner"):  # A dataset of pyarrow's.
        scanner = source.scanner(batch_size=MAX_KEYS, batch_readahead=1, fragment_readahead=1)
        source = scanner.to_reader()
    if isinstance(source, pa.RecordBatchReader):
        return Source(_unnamed(_read_stream(source)))
    if hasattr(source, "__arrow_c_stream__"):
        return Source(_unnamed(_read_stream(pa.RecordBatchReader.from_stream(source))))
    if isinstance(source, Iterable):
        return Source(_unnamed(source))
    raise BadValueError(f"a {type(source).__name__} is not Parquet, a DataFrame or Arrow data")


def _unnamed(items: Iterable[Any]) -> Iterator[tuple[str, pa.RecordBatch]]:
    for item in items:
        if not isinstance(item, pa.RecordBatch | pa.Table):
            raise BadValueError(f"the source gave a {type(item).__name__}, not an Arrow batch")
        for batch in item.to_batches() if isinstance(item, pa.Table) else [item]:
            yield "", batch


def _read_stream(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """Starts with no rows, so that even an empty source shows its schema."""
    return itertools.chain([_empty(reader.schema)], reader)


def _empty(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema.names)


def _open_parquet(path: Path) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(
            path,
            pre_buffer=False,  # With a buffer, it reads a page at a time and not a whole row group.
            buffer_size=1 << 16,
            page_checksum_verification=True,
            coerce_int96_timestamp_unit="us",  # As nanoseconds, Spark's year 9999 would wrap round.
        )
    except pa.ArrowInvalid:
        raise BadValueError(
            f"{path} is not a Parquet file, or is cut short. `featctl load` reads CSV and JSON"
        ) from None
    except (pa.ArrowException, OSError) as error:
        raise BadValueError(f"{path} cannot be read: {error}") from None


def _batch_rows(metadata: pq.FileMetaData) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    row_bytes = max((each.total_byte_size // max(each.num_rows, 1) for each in groups), default=0)
    return max(1, min(MAX_KEYS, MAX_REQUEST_BYTES // (row_bytes + 1)))


def _check_index(path: Path, schema: pa.Schema, columns: list[str] | None) -> None:
    """Of an index such as 1, 2, 3, pandas keeps only the bounds, which need not fit the rows."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        name = index.get("name") if isinstance(index, dict) else None
        if name is not None and name not in schema.names and (columns is None or name in columns):
            raise BadValueError(
                f'{path}: pandas did not store the index "{name}"; give to_parquet index=True'
            )


def _read_files(
    files: dict[Path, dict[str, str | None]], columns: list[str] | None
) -> Iterator[tuple[str, pa.RecordBatch]]:
    for path, partition in files.items():
        with _open_parquet(path) as file:
            schema = file.schema_arrow
            _check_index(path, schema, columns)
            # pandas stores an index that has no name under one like this.
            names = [name for name in schema.names if not name.startswith("__index_level_")]
            names = [name for name in names if columns is None or name in columns]
            if len(set(names)) < len(names):
                raise BadValueError(f"{path}: two columns have the same name")
            labels = {name: value for name, value in partition.items() if name not in names}
            # By row group, as one reader of them all keeps the buffers of each until its end.
            batch_rows = _batch_rows(file.metadata)
            groups = (
                file.iter_batches(batch_rows, [group], names, use_threads=False)
                for group in range(file.num_row_groups)
            )
            try:
                for batch in itertools.chain(
                    [_empty(schema)], itertools.chain.from_iterable(groups)
                ):
                    arrays = [batch.column(name) for name in names] + [
                        pa.repeat(pa.scalar(value, pa.string()), batch.num_rows)
                        for value in labels.values()
                    ]
                    yield str(path), pa.RecordBatch.from_arrays(arrays, [*names, *labels])
            except (pa.ArrowException, OSError) as error:
                raise BadValueError(f"{path} cannot be read: {error}") from None
