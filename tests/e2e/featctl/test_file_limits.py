"""featctl's own limits, each at its value and just past it."""

import json

import pytest

ROW_BYTES = 8 << 20
CELLS = 16_384


def padded(start, end, size):
    return start + "x" * (size - len(start) - len(end)) + end


def long_line(ending):
    return lambda size: "key,n,other" + ending + padded("k,1,", "", size) + ending


def long_row_of_many_lines(size):
    return "key,n,other\n" + padded('k,1,"' + "line\n" * 1000, '"', size) + "\n"


def long_object(size):
    return padded('{"key": "k", "n": 1, "other": "', '"}', size) + "\n"


def wide_csv(count):
    return "key,n" + ",other" * (count - 2) + "\nk,1" + "," * (count - 2) + "\n"


def wide_object(count):
    return json.dumps({"key": "k", "n": 1} | dict.fromkeys(range(count - 2)))


def header_on_row(row):
    return "A title\n" * (row - 1) + "key,n\nk,1\n"


def long_time(size):
    return "key,n,seen\nk,1," + "1970-01-01T00:00:00.".ljust(size, "0") + "\n"


def long_numeral(size):
    return "key;n\nk;" + "1,".ljust(size, "0") + "\n"


# What makes a file of the row k from a number, the greatest that loads, and the next one's refusal.
FILES = {
    "line": (long_line("\n"), ROW_BYTES, "line 2 is longer than 8 MiB"),
    "line with CRLF": (long_line("\r\n"), ROW_BYTES, "line 2 is longer than 8 MiB"),
    "row of many lines": (long_row_of_many_lines, ROW_BYTES, ":2: the row is longer than 8 MiB"),
    "line of JSON": (long_object, ROW_BYTES, "line 1 is longer than 8 MiB"),
    "cells": (wide_csv, CELLS, "the row has over 16384 cells"),
    "members": (wide_object, CELLS, "the object has over 16384 members"),
    "rows to the header": (header_on_row, 100, "none of the first 100 rows"),
    "time": (long_time, 127, "is not a time"),
    "number with a decimal comma": (long_numeral, 64, "is not a number"),
}


@pytest.mark.parametrize("limit", FILES)
def test_a_file_loads_up_to_its_limit(client, featctl, limit):
    make, most, refusal = FILES[limit]
    table = client.create({"n": "int64", "seen": "timestamp"})
    command = "load", table.name, "-", "--ignore-extra-columns"
    done = featctl(*command, input=make(most + 1).encode(), check=False)
    assert (done.returncode, table.get("k")) == (1, None)
    assert refusal in done.stderr.decode()
    featctl(*command, input=make(most).encode())
    assert table.get("k")["n"] == 1


def test_a_table_is_inferred_from_4096_columns(featctl):
    def infer(count, **options):
        header = ",".join(f"c{n}" for n in range(count))
        return featctl("infer", "-", "--json", input=header + "\n", **options)

    assert len(json.loads(infer(4096).stdout)["fields"]) == 4095
    assert "there are over 4096 columns" in infer(4097, check=False).stderr


def test_a_file_of_definitions_may_have_16_mib(client, featctl):
    name = client.create({"n": "int64"}).name
    start = featctl("describe", name, "--json").stdout + "# "
    assert "unchanged" in featctl("apply", "-", input=padded(start, "\n", 16 << 20)).stdout
    done = featctl("apply", "-", input=padded(start, "\n", (16 << 20) + 1), check=False)
    assert "it is larger than 16 MiB" in done.stderr


def test_a_definition_is_read_to_a_depth_of_16(featctl):
    def refusal(depth):
        return featctl("apply", "-", input="[" * depth + "]" * depth, check=False).stderr

    assert "expected a Table" in refusal(16)
    assert "nested over 16 deep" in refusal(17)


@pytest.mark.parametrize(
    ("line", "most"), [("sequence TABLE k --limit {0}", 10_000), ("scan TABLE --part {0}/{0}", 256)]
)
def test_a_count_is_taken_up_to_its_limit(client, featctl, line, most):
    line = line.replace("TABLE", client.create_sequence().name)
    featctl(*line.format(most).split())
    done = featctl(*line.format(most + 1).split(), check=False)
    assert done.returncode == 2
    assert f"to {most}, not" in done.stderr
