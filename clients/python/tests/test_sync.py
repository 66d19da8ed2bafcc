import os
import signal
import subprocess
import sys
import threading
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from grpc import StatusCode as Code

import featd
from featd import BadValueError, Kind, Table, sync
from featd.v1 import featd_pb2 as pb
from relay import lose_reply, refuse
from vectors import Vectors

COMMAND = Path(sys.executable).with_name("featd-sync")
SCORES = pa.table({"id": [1, 2**53 + 1, -1], "score": [0.5, None, 2.0]})


def contents(client, name):
    return {row.key: dict(row) for row in client.scan(name)}


def column_after_sync(client, name, values, **options):
    source = pa.table({"id": range(len(values)), "x": values})
    sync(client, name, source, key="id", **options)
    return client.get_table(name).fields["x"], client.batch_get(name, range(len(values))).column(
        "x"
    )


@pytest.fixture
def live(direct, name):
    """A table with a version, which the test must leave as it is, with no load open."""
    sync(direct, name, SCORES, key="id")
    before = contents(direct, name)
    yield name
    assert contents(direct, name) == before
    assert [version.state for version in direct.table_status(name).versions] == ["LIVE"]


def write(table, path, **options):
    path.parent.mkdir(exist_ok=True, parents=True)
    pq.write_table(table, path, **options)
    return path


def spark_folder(folder):
    for n in range(3):
        write(SCORES.slice(n, 1).select(["score", "id"][:: 1 if n else -1]), folder / f"part-{n}")
    (folder / "_SUCCESS").touch()
    (folder / ".part-0.crc").touch()
    return folder


SOURCES = {
    "file": lambda folder: write(SCORES, folder / "a [1].parquet"),
    "folder": spark_folder,
    "pattern": lambda folder: f"{spark_folder(folder)}/part-*",
    "all in a folder": lambda folder: f"{spark_folder(folder)}/*",
    "files": lambda folder: sorted(spark_folder(folder).glob("part-*")),
    "file from pandas": lambda folder: write(
        pa.Table.from_pandas(SCORES.to_pandas().set_axis([7, 3, 4])), folder / "a"
    ),
    "dataset": lambda folder: pyarrow.dataset.dataset(spark_folder(folder)),
    "frame": lambda _: SCORES.to_pandas(),
    "frame with an index": lambda _: SCORES.to_pandas().set_index("id"),
    "table": lambda _: SCORES,
    "batch": lambda _: SCORES.to_batches()[0],
    "reader": lambda _: SCORES.to_reader(1),
    "iterator": lambda _: iter(SCORES.to_batches(2)),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_each_kind_of_source(direct, name, tmp_path, kind):
    version = sync(direct, name, SOURCES[kind](tmp_path), key="id")
    assert (version.number, version.state, version.row_count) == (1, "LIVE", 3)
    assert direct.get_table(name) == Table(
        name, ("id", "int64"), {"score": "double"}, kind=Kind.BATCH
    )
    assert contents(direct, name) == {
        1: {"score": 0.5},
        2**53 + 1: {"score": None},
        -1: {"score": 2},
    }


def test_a_duckdb_query(direct, name):
    duckdb = pytest.importorskip("duckdb")
    query = """SELECT i AS id, sum(i) AS total, 1.25 AS price, MAP {'a': i} AS m
               FROM range(3) t(i) GROUP BY i"""
    sync(direct, name, duckdb.connect().sql(query), key="id")
    assert direct.get(name, 2) == {"total": 2, "price": 1.25, "m": {"a": 2}}


@pytest.mark.parametrize("form", ["slices", "parquet", "pandas"])
def test_every_type_is_derived_and_loaded(direct, name, tmp_path, form):
    vectors = Vectors(os.environ["FEATD_TEST_VECTORS"])
    direct.create_table(vectors.table(name + "-from"))
    direct.write(name + "-from", vectors.rows(datetimes=False))
    rows = direct.batch_get(name + "-from", vectors.keys)
    table = rows.to_arrow().drop_columns("@status")
    source = {
        "slices": lambda: table.to_reader(2),
        "parquet": lambda: write(table, tmp_path / "all"),
        "pandas": lambda: rows.to_pandas().drop(columns="@status"),
    }[form]()
    sync(direct, name, source, key="key")
    assert direct.get_table(name) == vectors.table(name, Kind.BATCH)
    vectors.check(direct.batch_get(name, [*vectors.keys, "absent"]))


@pytest.mark.parametrize(
    ("values", "type", "expected"),
    [
        (pa.array([255, None], pa.uint8()), "int32", [255, None]),
        (pa.array([2**32 - 1], pa.uint32()), "int64", [2**32 - 1]),
        (pa.array(np.array([0.5], np.float16)), "float", [0.5]),
        (pa.array([Decimal("19.99"), None]), "double", [19.99, None]),
        (pa.array([Decimal(2**53 + 1)]), "int64", [2**53 + 1]),
        (pa.array([date(1970, 1, 2), None]), "timestamp", [86_400_000, None]),
        (pa.array([1, None], pa.timestamp("s", "Asia/Tokyo")), "timestamp", [1000, None]),
        (pa.array([10**6, None], pa.timestamp("ns", "UTC")), "timestamp", [1, None]),
        (pa.array(["a", None, "a"]).dictionary_encode(), "string", ["a", None, "a"]),
        (pa.array(["a", None], pa.large_string()), "string", ["a", None]),
        (pa.array(["a", None], pa.string_view()), "string", ["a", None]),
        (pa.array([b"ab", None], pa.binary(2)), "bytes", [b"ab", None]),
        (pa.array([None, [1, 2]], pa.list_(pa.float32(), 2)), "array<float>", [None, [1, 2]]),
        (pa.array([[], None, [1]], pa.large_list(pa.int8())), "array<int32>", [[], None, [1]]),
    ],
    ids=lambda each: str(getattr(each, "type", "")),
)
def test_other_arrow_types(direct, name, values, type, expected):
    assert column_after_sync(direct, name, values) == (type, expected)


def test_nullable_integers_long_keys_and_time_zones_survive_pandas(direct, name):
    times = pd.to_datetime(["2024-10-27 00:30", "2024-10-27 01:30", None], utc=True)
    frame = pd.DataFrame(
        {
            "id": [2**53, 2**53 + 1, -(2**63)],
            "n": pd.array([2**53 + 1, None, 0], "Int64"),
            "boxed": pd.Series([None, 2**53 + 1, 0], dtype=object),
            "at": times.tz_convert("Europe/Oslo"),
            "city": pd.Categorical(["Oslo", None, "Lima"]),
            "counts": [{"a": 1}, None, {"b": 2}],
        }
    )
    sync(direct, name, frame, key="id")
    rows = direct.batch_get(name, frame["id"])
    back = rows.to_pandas()
    for column in "id", "n":
        assert back[column].tolist() == frame[column].tolist()
    assert back["at"].tolist() == [times[0], times[1], pd.NA]
    assert rows.column("boxed") == [None, 2**53 + 1, 0]
    assert rows.column("city") == ["Oslo", None, "Lima"]
    assert rows.column("counts") == [{"a": 1}, None, {"b": 2}]


def test_a_column_of_a_frame_may_start_with_many_nulls(direct, name):
    frame = pd.DataFrame({"id": range(10_001), "x": [None] * 10_000 + [["last"]]})
    assert sync(direct, name, frame, key="id").row_count == 10_001
    assert direct.get(name, 10_000) == {"x": ["last"]}


@pytest.mark.parametrize(
    "values",
    [
        [1, "a"],
        [2**64, 1],
        [0.5, 2**53 + 1],
        [datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 1)],
        [date(2024, 1, 1), datetime(2024, 1, 1, 12)],
        [{"a": 1}, {"a": "b"}],
        [date(2024, 1, 1), 5],
        [0.5, True],
        ["a", b"b"],
        [{"a": 0.5}, {"a": True}],
        [np.array([0.5]), [True]],
        [[datetime(2024, 1, 1, tzinfo=UTC)], [datetime(2024, 1, 1)]],
        [[date(2024, 1, 1)], [datetime(2024, 1, 1, 12)]],
    ],
    ids=str,
)
def test_objects_that_do_not_agree_are_refused(direct, name, values):
    frame = pd.DataFrame({"id": [1, 2], "x": pd.Series(values, dtype=object)})
    with pytest.raises(BadValueError, match='column "x"'):
        sync(direct, name, frame, key="id", timezone="UTC")


def test_the_nulls_of_pandas_agree_with_any_object(direct, name):
    columns = {"a": [True, np.nan], "b": [date(1970, 1, 2), pd.NaT], "c": [["x"], pd.NA]}
    sync(direct, name, pd.DataFrame({"id": [1, 2], **columns}, dtype=object), key="id")
    assert contents(direct, name) == {
        1: {"a": True, "b": 86_400_000, "c": ["x"]},
        2: dict.fromkeys("abc"),
    }


def test_an_index_that_pandas_did_not_store_is_not_lost_in_silence(direct, name, tmp_path):
    frame = pd.DataFrame({"id": [7, 3]}, index=pd.RangeIndex(1, 3, name="rank"))
    frame.to_parquet(tmp_path / "a")
    with pytest.raises(BadValueError, match=r'"rank".*index=True'):
        sync(direct, name, tmp_path / "a", key="id")
    frame.to_parquet(tmp_path / "a", index=True)
    sync(direct, name, tmp_path / "a", key="id")
    assert contents(direct, name) == {7: {"rank": 1}, 3: {"rank": 2}}


def test_the_old_timestamps_of_spark_do_not_wrap_round(direct, name, tmp_path):
    table = pa.table({"id": [1], "until": [datetime(9999, 12, 31)]})
    path = write(table, tmp_path / "a", use_deprecated_int96_timestamps=True)
    sync(direct, name, path, key="id", timezone="UTC")
    assert direct.batch_get(name, [1]).column("until", datetime) == [
        datetime(9999, 12, 31, tzinfo=UTC)
    ]


def test_partition_folders_are_columns(direct, name, tmp_path):
    for n, label in enumerate(["007", "a%2Fb", "__HIVE_DEFAULT_PARTITION__"]):
        write(pa.table({"id": [n]}), tmp_path / f"shop={label}" / "part")
    sync(direct, name, tmp_path, key="id")
    assert direct.batch_get(name, range(3)).column("shop") == ["007", "a/b", None]


@pytest.mark.parametrize(
    ("values", "type", "cause"),
    [
        (pa.array([2**63], pa.uint64()), None, "int64 cannot hold"),
        (pa.array([Decimal("0.12345678901234567891")]), None, "more digits"),
        (pa.array([1], pa.timestamp("ms")), None, "no time zone"),
        (pa.array([1], pa.timestamp("us", "UTC")), None, "finer than a millisecond"),
        (pa.array([[1, None]]), None, "null inside"),
        (
            pa.ListArray.from_arrays([0, 1], pa.DictionaryArray.from_arrays([1], ["a", None])),
            None,
            "null inside",
        ),
        (pa.array([[("a", None)]], pa.map_(pa.string(), pa.int32())), None, "null inside"),
        (pa.array([[("a", 1), ("a", 2)]], pa.map_(pa.string(), pa.int32())), None, "INVALID"),
        (pa.array([[[0.1]]]), None, "no type"),
        (pa.array([{"a": 1}]), None, "no type"),
        (pa.array([1], pa.duration("s")), None, "no type"),
        (pa.nulls(1), None, "no values"),
        (pa.array([b"\xff"]).view(pa.string()), None, "utf-8"),
        (pa.array([2**31]), "int32", "int32 cannot hold"),
        (pa.array([1.5]), "int64", "int64 cannot hold"),
        (pa.array([2.0**53]), "int64", "may have rounded"),
        (pa.array([2**53 + 1]), "double", "double cannot hold"),
        (pa.array([1e300]), "float", "does not fit"),
        (pa.array(["many"]), "int64", "many"),
        (pa.array([1]), "string", "type int64"),
        (pa.array([1]), "bool", "type int64"),
        (pa.array([1_700_000_000]), "timestamp", "type int64"),
        (pa.array([1]), "array<int64>", "type int64"),
        (pa.array([[1]]), "int64", "type list"),
    ],
    ids=lambda each: str(getattr(each, "type", each)),
)
def test_a_column_that_would_lose_data_is_refused(direct, name, values, type, cause):
    if type:
        direct.create_table(Table(name, ("id", "int64"), {"x": type}, kind=Kind.BATCH))
    with pytest.raises(BadValueError, match=cause) as caught:
        column_after_sync(direct, name, values)
    assert '"x"' in str(caught.value)
    assert (name in [table.name for table in direct.list_tables()]) == bool(type)


@pytest.mark.parametrize(
    ("values", "type", "expected"),
    [
        (pa.array([1.0, None]), "int32", [1, None]),
        (pa.array(["17", None]), "int64", [17, None]),
        (pa.array([0.1]), "float", [float(np.float32(0.1))]),
        (pa.array([Decimal("0.12345678901234567891")]), "string", ["0.12345678901234567891"]),
        (pa.array([[[0.5], []]]), "array<array<float>>", [[[0.5], []]]),
        (pa.array([[]]), "array<array<float>>", [[]]),
        (pa.nulls(1), "timestamp", [None]),
        (pa.nulls(1), "map<string,float>", [None]),
    ],
    ids=lambda each: str(getattr(each, "type", "")),
)
def test_a_column_is_converted_to_its_field(direct, name, values, type, expected):
    direct.create_table(Table(name, ("id", "int64"), {"x": type}, kind=Kind.BATCH))
    assert column_after_sync(direct, name, values) == (type, expected)


def test_options_settle_doubtful_times(direct, name):
    times = pa.array(
        [datetime(1970, 1, 1, 9, 0, 0, 1999), datetime(1970, 1, 1, 8, 59, 59, 999_999)]
    )
    loaded = column_after_sync(direct, name, times, timezone="Asia/Tokyo", truncate_times=True)
    assert loaded == ("timestamp", [1, -1])
    for zone, cause in ("Europe/Oslo", "ambiguous"), ("Europe/Olso", "Olso"):
        with pytest.raises(BadValueError, match=cause):
            column_after_sync(direct, name, [datetime(2024, 10, 27, 2, 30)], timezone=zone)


def test_summer_time_goes_on_after_2037(direct, name):
    noons = [datetime(year, 7, 1, 12) for year in (2040, 2024, 9999, 2040)]
    _, loaded = column_after_sync(direct, name, [None, *noons], timezone="Europe/Oslo")
    assert loaded == [None, *(t.replace(hour=10, tzinfo=UTC).timestamp() * 1000 for t in noons)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (SCORES.append_column("extra", [[1, 2, 3]]), r"no field for the columns \['extra'\]"),
        (SCORES.append_column("score", [[1, 2, 3]]), 'two columns named "score"'),
        (SCORES.select(["id"]), r"no column for the fields \['score'\]"),
        (SCORES.select(["score"]), 'no column "id"'),
        (SCORES.set_column(0, "id", [[1.0, 2.0, 3.0]]), "may have rounded"),
        (SCORES.set_column(0, "id", [[1, None, 3]]), "has nulls"),
        (SCORES.set_column(0, "id", [["1", "two", "3"]]), "two"),
        (SCORES.set_column(0, "id", [["1", "01", "3"]]), "3 rows but only 2 distinct keys"),
        (SCORES.slice(0, 1), "force"),
        (SCORES.slice(0, 0), "force"),
        ([], "force"),
        ([{"id": 1}], "not an Arrow batch"),
        (17, "not Parquet"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_source_changes_nothing(direct, live, source, cause):
    with pytest.raises(featd.FeatdError, match=cause):
        sync(direct, live, source)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("id,score\n1,2\n"), "last is not a Parquet file"),
        (lambda path: path.touch(), "last is not a Parquet file"),
        (lambda path: path.write_bytes(write(SCORES, path).read_bytes()[:-9]), "cut short"),
        (
            lambda path: path.write_bytes(bytes(60) + write(SCORES, path).read_bytes()[60:]),
            "last cannot",
        ),
        (lambda path: path.write_bytes(b"PAR1\xff\xff\2\0\0\0PAR1"), "last cannot be read"),
        (lambda path: write(SCORES.append_column("new", [[1, 2, 3]]), path), "last: .*'new'"),
        (lambda path: path.with_name("_temporary").mkdir(), "has not finished"),
        (lambda path: path.with_name("_delta_log").mkdir(), "_delta_log"),
    ],
)
def test_one_bad_file_changes_nothing(direct, live, tmp_path, spoil, cause):
    spoil(spark_folder(tmp_path) / "part-last")
    with pytest.raises(BadValueError, match=cause):
        sync(direct, live, tmp_path)


@pytest.mark.parametrize(
    ("beside", "patterns"),
    [
        ("_temporary", ["*", "**/part", "day=*/part", "day=1/part day=2/part", "_temporary/*"]),
        ("day=2/_temporary", ["day=2/part", "day=*/part"]),
        ("_delta_log", ["day=*/part", "day=1", "day=1/part"]),
    ],
)
def test_a_pattern_does_not_get_past_what_a_folder_would_show(
    direct, live, tmp_path, beside, patterns
):
    for folder in "day=1", "day=2", beside:
        write(SCORES, tmp_path / folder / "part")
    for words in patterns:
        with pytest.raises(BadValueError, match=r"has not finished|knows its files"):
            sync(direct, live, [tmp_path / word for word in words.split()])


def test_a_finished_partition_loads_while_another_is_written(direct, name, tmp_path):
    (tmp_path / "_temporary").mkdir()
    assert sync(direct, name, spark_folder(tmp_path / "day=1"), key="id").row_count == 3


def test_a_frame_with_none_of_the_columns_is_not_an_empty_source(direct, live):
    with pytest.raises(BadValueError, match='no column "id"'):
        sync(direct, live, pd.DataFrame({"ID": [1]}), columns=["score"], force=True)


@pytest.mark.parametrize("error", [ConnectionError, KeyboardInterrupt])
def test_a_stream_that_breaks_changes_nothing(direct, live, error):
    def batches():
        yield pa.table({"id": range(10), "score": range(10)})
        raise error

    with pytest.raises(error):
        sync(direct, live, batches())


def test_the_table_must_suit(direct, live):
    direct.create_table(Table(live + "-stream", ("id", "int64"), {"score": "double"}))
    with pytest.raises(BadValueError, match="needs a BATCH"):
        sync(direct, live + "-stream", SCORES)
    with pytest.raises(BadValueError, match='is "id", not "score"'):
        sync(direct, live, SCORES, key="score")
    with pytest.raises(featd.NotFoundError, match="name the key"):
        sync(direct, live + "-absent", SCORES)


def test_options_allow_what_is_otherwise_refused(direct, name):
    sync(direct, name, SCORES, key="id")
    batches = [pa.table({"id": [7], "score": [n], "junk": [{"a": 1}]}) for n in range(30)]
    version = sync(direct, name, batches, columns=["score"], allow_repeated_keys=True, force=True)
    assert (version.number, contents(direct, name)) == (2, {7: {"score": 29}})


def test_rows_that_are_large_once_spelt_out_are_split(direct, name):
    texts = pa.DictionaryArray.from_arrays([0] * 40, ["x" * 500_000])
    assert column_after_sync(direct, name, texts)[1] == texts.to_pylist()


def test_an_outage_is_ridden_out(relay, direct, name):
    def unknown(request, forward, context):
        return pb.WriteResponse(verdicts=[pb.WriteResponse.UNKNOWN] * len(request.keys))

    relay.faults["LoadRows"] += [refuse(Code.UNAVAILABLE), unknown, lose_reply]
    relay.faults["PublishLoad"].append(lose_reply)
    for method in "LoadRows", "PublishLoad":
        relay.faults[method] += [refuse(Code.INTERNAL), refuse(Code.UNKNOWN)]
    with featd.Client(relay.address, timeout=100) as client:
        assert sync(client, name, SCORES, key="id").row_count == 3
    assert len(contents(direct, name)) == 3


def run_command(address, *words):
    command = [COMMAND, "--addr", address, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_command_publishes_with_tls_and_a_token(name, tmp_path, monkeypatch):
    monkeypatch.setenv("FEATD_TLS_CA", os.environ["FEATD_TEST_TLS_CA"])
    monkeypatch.setenv("FEATD_TOKEN", os.environ["FEATD_TEST_TLS_TOKEN"] + "\n")
    words = name, spark_folder(tmp_path), "--key", "id", "--progress"
    done = run_command(os.environ["FEATD_TEST_TLS_ADDRESS"], *words)
    assert (done.returncode, done.stdout) == (0, f"{name}: version 1 is live, with 3 rows\n")
    assert "100%" in done.stderr


def test_the_command_fails_with_a_status_and_one_line(address, dead_address, live, tmp_path):
    path = write(pa.concat_tables([SCORES, SCORES]), tmp_path / "twice")
    for words, status, cause in [
        ((address, live, path), 1, "--allow-repeated-keys"),
        ((address, live, tmp_path / "absent"), 1, "no such file"),
        ((dead_address, live, path, "--retry-for", "200ms"), 3, ""),
    ]:
        done = run_command(*words)
        [line] = done.stderr.splitlines()
        assert (done.returncode, done.stdout) == (status, "") and cause in line


@pytest.mark.parametrize(("span", "status"), [("1h30m", 0), ("60", 2), ("0s", 2), ("1.5s", 2)])
def test_the_command_takes_a_span_as_featctl_does(address, name, tmp_path, span, status):
    path = write(SCORES, tmp_path / "scores")
    done = run_command(address, name, path, "--key", "id", "--retry-for", span)
    assert done.returncode == status, done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_changes_nothing(relay, live, tmp_path, number):
    arrived, released = threading.Event(), threading.Event()
    relay.faults["LoadRows"].append(lambda *_: arrived.set() or released.wait())
    path = write(pa.table({"id": range(9), "score": range(9)}), tmp_path / "next")
    with subprocess.Popen([COMMAND, "--addr", relay.address, live, path]) as process:
        assert arrived.wait(100)
        process.send_signal(number)
    released.set()
    assert process.returncode == 128 + number and relay.headers["featd-traffic"] == "offline"


def test_memory_does_not_grow_with_the_file(relay, direct, name, tmp_path):
    """The relay swallows the rows, which a sanitized server would be slow to store."""

    def swallow(request, forward, context):
        relay.requests.clear()
        return pb.WriteResponse(verdicts=[pb.WriteResponse.APPLIED] * len(request.keys))

    def peak_mib(file_mib):
        count = file_mib << 10
        data = pa.py_buffer(np.random.default_rng(1).bytes(count << 10))
        blobs = pa.FixedSizeBinaryArray.from_buffers(pa.binary(1024), count, [None, data])
        table = pa.table({"id": range(count), "blob": blobs})
        path = write(table, tmp_path / "one-row-group", compression="none", use_dictionary=False)
        # The child's own figure: getrusage would count this process's, from before the exec.
        script = (
            "from featd._sync.command import main; assert main() == 0;"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        flags = ["--addr", relay.address, "--key", "id", "--force", "--allow-repeated-keys"]
        output = subprocess.check_output([sys.executable, "-c", script, name, path, *flags])
        return int(output.split()[-1]) >> 10

    relay.faults["LoadRows"] += [swallow] * 1000
    assert peak_mib(400) < peak_mib(80) + 150
