"""The files that paths and patterns stand for, in folders such as Spark and Hive write."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from featd._errors import BadValueError

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def find_files(patterns: list[str]) -> dict[Path, dict[str, str | None]]:
    """Each file, with the NAME=VALUE folders between it and the folder that was named."""
    files = dict(file for pattern in patterns for file in _match(pattern))
    if not files:
        raise BadValueError(f"{patterns[0]}: there are no files of data")
    # A pattern, ours or the shell's, picks files without a look at what lies beside them.
    named = [Path(pattern).absolute() for pattern in patterns]
    top = os.path.commonpath([*named, *(path.parent for path in files)])
    for folder in sorted({folder for path in files for folder in path.parents}):
        if folder.is_relative_to(top) or folder.name == "_temporary":
            _check_folder(folder)
    return files


def _check_folder(folder: Path) -> None:
    for path in folder, folder / "_temporary":
        if path.name == "_temporary" and path.exists():
            raise BadValueError(f"{path}: the job that writes this folder has not finished")
    while True:  # Up from a partition, to its table.
        for log in "_delta_log", ".hoodie":
            if (folder / log).exists():
                raise BadValueError(f"{folder}: only {log} knows its files; pass an Arrow reader")
        if "=" not in folder.name:
            return
        folder = folder.parent


def _match(pattern: str) -> Iterator[tuple[Path, dict[str, str | None]]]:
    matches = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
    if not matches:
        raise BadValueError(f"{pattern}: there is no such file or folder")
    for root in (Path(match).absolute() for match in matches):
        if root.is_dir():
            if not (found := list(_walk(root, {}))):
                raise BadValueError(f"{root}: the folder has no files")
            yield from found
        elif root.name != "_SUCCESS":
            yield root, {}


def _walk(
    folder: Path, partition: dict[str, str | None]
) -> Iterator[tuple[Path, dict[str, str | None]]]:
    _check_folder(folder)
    for path in sorted(folder.iterdir()):
        name, is_partition, value = path.name.partition("=")
        if path.is_dir() and is_partition:
            label = None if value == _HIVE_NULL else unquote(value)
            yield from _walk(path, partition | {unquote(name): label})
        elif path.name.startswith((".", "_")):
            continue  # Such as _SUCCESS, and checksums.
        elif path.is_dir():
            yield from _walk(path, partition)
        else:
            yield path, partition
