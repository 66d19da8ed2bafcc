"""A mirror of a table that changes, and how it shows that something is wrong."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import grpc
import pytest
from c_program import fails

from harness.client import DAY, HOUR, now_ms, sleep_past
from harness.cluster import eventually
from harness.etcd import own_host
from harness.server import PATIENCE_S
from harness.timing import before, retried_if_late

NOTES = {"n": "int64", "text": "string"}


def note(n, **more):
    """What the driver's readers expect."""
    return {"n": n, "text": chr(ord("a") + n % 26) * (n % 200)} | more


def blobs(count, fill=b"x"):
    return [(key, {"blob": fill * 1000}) for key in range(count)]


@pytest.fixture
def own_server(make_server):
    """It keeps its address when it is restarted."""
    return make_server(listen=f"{own_host()}:17460", log_retention="1s").start()


def test_follows_writes_and_deletes(c, client):
    table = client.create({"a": "int64", "b": "int64"})
    table.fill([("kept", {"a": 1}), ("patched", {"a": 2}), ("deleted", {"a": 3})])
    c.mirror(table)
    table.patch("patched", b=4)
    table.delete("deleted")
    table.put("new")
    c.catch_up()
    rows = [c.get(key) for key in ["kept", "patched", "deleted", "new"]]
    assert rows == [{"a": 1}, {"a": 2, "b": 4}, None, {}]
    status = c.status()
    assert (status.state, status.key_count, status.snapshot_count) == ("FOLLOWING", 3, 1)
    assert status.problem == {"code": 0, "message": ""}


@contextmanager
def relay(table, watch):
    """Gives the address of a server that has the table, and answers a Watch with `watch`."""
    definition = table.describe().SerializeToString()
    methods = {
        "Catalog": {"GetTable": grpc.unary_unary_rpc_method_handler(lambda *_: definition)},
        "Features": {"Watch": grpc.unary_stream_rpc_method_handler(watch)},
    }
    services = [grpc.method_handlers_generic_handler(f"featd.v1.{s}", methods[s]) for s in methods]
    server = grpc.server(ThreadPoolExecutor(), services)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(None).wait()


def test_gives_no_answer_until_it_is_whole_and_says_why_it_started_over(client, make_program):
    table = client.create({"n": "int64"})
    table.put("k", n=1)
    has_fallen_off, may_end = threading.Event(), threading.Event()

    def watch(_, context):
        if not has_fallen_off.is_set():
            has_fallen_off.set()
            context.abort(grpc.StatusCode.OUT_OF_RANGE, "off the log")
        for response in table.call("Watch", snapshot=True, layout="COLUMNS"):
            if response.snapshot_ends:
                may_end.wait(PATIENCE_S)
            yield response.SerializeToString()

    with relay(table, watch) as address:
        c = make_program(address)
        c.call("mirror", table=table.name, max_bytes=1 << 30, max_silence_ms=HOUR)
        eventually(lambda: c.status().bytes > 0, "the row")
        with fails("UNAVAILABLE", "whole table", "off the log"):
            c.get("k")
        may_end.set()
        c.await_status(state="FOLLOWING", problem={"code": 0, "message": ""})
        assert c.get("k") == {"n": 1}


def test_a_back_dated_write_arrives(c, client):
    table = client.create_timed()
    table.put("recent", ts=now_ms(), n=1)
    c.mirror(table)
    long_ago = now_ms() - 365 * DAY
    assert table.put("old", ts=long_ago, n=2) == "APPLIED"
    assert table.put("recent", ts=long_ago, n=3) == "STALE"
    c.catch_up()
    assert c.read(["old", "recent"]).columns["n"] == [2, 1]


def test_follows_fields_by_id(c, client):
    table = client.create({"a": "int64", "b": "int64", "c": "int64"})
    table.put("old", a=1, b=2, c=3)
    c.mirror(table, fields=["b", "c"])
    with fails("INVALID_ARGUMENT", '"a" is not among'):
        c.get("old", fields=["a"])

    table.alter({"a": "int64", "c": "int64"}, allow_data_loss=True)
    eventually(lambda: list(c.read(["old"]).columns) == ["c"], "the drop of a field")
    table.alter({"b": "string", "a": "int64", "c": "int64"})
    table.put("new", a=4, b="text", c=5)
    c.catch_up()
    assert [c.get("old"), c.get("new")] == [{"c": 3}, {"b": "text", "c": 5}]


def test_open_checks_its_options(c, client):
    table = client.create({"n": "int64"})
    with fails("NOT_FOUND", "test.absent"):
        c.mirror(SimpleNamespace(name="test.absent"))
    with fails("INVALID_ARGUMENT", 'unknown field "m"'):
        c.mirror(table, fields=["m"])
    with fails("INVALID_ARGUMENT", "max_bytes"):
        c.mirror(table, max_bytes=0)
    with fails("INVALID_ARGUMENT", "max_silence_ms"):
        c.mirror(table, max_silence_ms=999)


def test_a_child_of_fork_is_refused_and_leaves_its_parent_alone(c, client):
    table = client.create({"n": "int64"})
    c.mirror(table)
    c.call("fork")
    for call in (
        lambda: c.get("k"),
        c.catch_up,
        lambda: c.get("k", table),
        lambda: c.write(table, [("k", {"n": 1})]),
    ):
        with fails("FAILED_PRECONDITION", "fork"):
            call()
    assert c.status().state == "FAILED"
    assert c.call("exit") == 0

    c.write(table, [("k", {"n": 2})])
    c.catch_up()
    assert c.get("k") == {"n": 2}


@retried_if_late
def test_expires_as_the_server_does_when_the_ttl_changes(c, client):
    table = client.create_timed(ttl_ms=HOUR)
    c.mirror(table)
    ends = now_ms() + 1000
    with before(ends):
        table.put("soon", ts=ends - HOUR, n=1)
        table.put("later", ts=ends + 1500 - HOUR, n=2)
        eventually(lambda: c.get("later"), "the rows")
        assert c.get("soon")
    sleep_past(ends)
    assert c.get("soon") is None
    with before(ends + 1500):
        table.alter(ttl_ms=DAY)
    table.put("back-dated", ts=ends - 2 * HOUR, n=3)
    sleep_past(ends + 1500)
    c.catch_up()
    keys = ["soon", "later", "back-dated"]
    assert c.read(keys).columns["n"] == c.read(keys, table).columns["n"] == [None, 2, 3]

    table.alter(ttl_ms=HOUR + HOUR // 2, allow_data_loss=True)
    eventually(lambda: c.read(keys).columns["n"] == [None, 2, None], "the lower TTL")


@pytest.mark.parametrize("kind", ["rows", "events"])
def test_frees_what_has_expired(c, client, kind):
    create = client.create_timed if kind == "rows" else client.create_sequence
    table = create({"item": "string", "blob": "bytes"}, ttl_ms=DAY)
    old = {"ts": now_ms() - 2 * HOUR, "item": "old"}
    table.fill([(key, row | old) for key, row in blobs(2000)])
    table.put(0, ts=now_ms(), item="new")
    c.mirror(table)
    assert c.status().bytes > 2_000_000
    table.alter(ttl_ms=HOUR, allow_data_loss=True)
    assert c.await_status(key_count=1).bytes < 50_000
    assert c.read([0], events=kind == "events").columns["item"] == ["new"]


def test_keeps_to_the_cap_as_it_changes(c, client):
    table = client.create_sequence(max_events=4)
    start = now_ms()

    def add(key, kind, *numbers):
        table.write([(key, {"ts": start + n, "type": kind, "item": str(n)}) for n in numbers])

    def agreed(key):
        eventually(lambda: c.items(key) == table.items(key), lambda: c.items(key))
        return "".join(c.items(key))

    add("idle", "view", 1, 2, 3, 4, 5)
    c.mirror(table)
    add("busy", "view", 1, 2, 3, 4, 5)
    add("busy", None, 6, 7, 8)
    assert (agreed("idle"), agreed("busy")) == ("5432", "8765432")
    table.alter(max_events=2, allow_data_loss=True)
    assert (agreed("idle"), agreed("busy")) == ("54", "8754")
    table.alter(max_events=4)
    add("busy", "view", 0, 9)
    c.catch_up()
    assert (agreed("idle"), agreed("busy")) == ("54", "987540")
    assert c.items("idle", limit=3, event_type="view") == ["5", "4"]


def test_follows_publishes_and_rollbacks(c, client):
    table = client.create({"n": "int64"}, kind="BATCH")
    c.mirror(table)
    assert (c.read("ab").version, c.get("a")) == (0, None)
    table.publish([("a", {"n": 1})])
    table.publish([("b", {"n": 2})])
    table.stage([("a", {"n": 3})])
    c.await_status(version=2)
    assert (c.read("ab").version, c.read("ab").columns) == (2, {"n": [None, 2]})
    table.call("Rollback")
    c.await_status(version=1, state="FOLLOWING")
    assert c.read("ab") == c.read("ab", table)


def test_a_dropped_table_is_no_miss(c, client):
    table = client.create({"n": "int64"})
    table.put("k", n=1)
    c.mirror(table)
    table.drop()
    status = c.await_status(state="DROPPED", bytes=0)
    assert (status.complete_ms, status.lag_ms) == (0, 2**63 - 1)
    for call in (lambda: c.get("k"), c.catch_up):
        with fails("NOT_FOUND", table.name):
            call()

    client.create({"n": "string"}, name=table.name).put("other", n="anew")
    c.await_status(state="FOLLOWING")
    c.catch_up()
    assert c.read(["k", "other"]).columns == {"n": [None, "anew"]}


@pytest.mark.parametrize("when", ["filling", "following"])
def test_fails_at_its_memory_limit(c, client, when):
    table = client.create({"blob": "bytes"})
    table.fill(blobs(2000 if when == "filling" else 500))
    with fails("RESOURCE_EXHAUSTED", table.name, "max_bytes", "1000000"):
        c.mirror(table, max_bytes=1_000_000)
        assert c.get(0)
        table.fill(blobs(2000))
        c.catch_up()
    c.await_status(state="FAILED", bytes=0)
    with fails("RESOURCE_EXHAUSTED", "max_bytes"):
        c.get(0)


def test_a_version_that_fits_only_alone_is_taken(c, client):
    table = client.create({"blob": "bytes"}, kind="BATCH")
    table.publish(blobs(700))
    c.mirror(table, max_bytes=1_000_000)
    table.publish(blobs(700, b"y"))
    assert c.await_status(version=2).bytes <= 1_000_000
    assert c.get(699) == {"blob": b"y" * 1000}


def test_serves_through_an_outage_and_says_how_far_behind_it_is(make_program, make_server):
    server = make_server(listen=f"{own_host()}:17460").start()
    table = server.client.create({"n": "int64"})
    table.put("k", n=1)
    c = make_program(server.address)
    c.mirror(table)
    assert c.get("k", max_lag_ms=HOUR) == {"n": 1}

    server.kill()
    status = c.await_status(state="BEHIND")
    assert status.problem["message"]
    sleep_past(status.complete_ms + 100)
    assert c.get("k") == {"n": 1}
    assert c.status().lag_ms > 100
    with fails("UNAVAILABLE", "ms behind", "max_lag_ms is 100"):
        c.get("k", max_lag_ms=100)
    with fails("DEADLINE_EXCEEDED", "did not catch up"):
        c.call("wait", time_ms=now_ms(), timeout_ms=10)

    server.start()
    table.put("k", n=2)
    c.catch_up()
    assert (c.get("k"), c.status().snapshot_count) == ({"n": 2}, 1)


def test_leaves_a_server_that_has_fallen_silent(make_program, own_server):
    table = own_server.client.create({"n": "int64"})
    c = make_program(own_server.address)
    c.mirror(table, max_silence_ms=1000)
    own_server.pause()
    try:
        eventually(lambda: "sent nothing" in c.status().problem["message"], c.status)
    finally:
        own_server.resume()
    table.put("k", n=1)
    c.catch_up()
    assert c.get("k") == {"n": 1}


def away_from_mirrors(server):
    """Restarts it at another address. Returns a function that brings it back."""
    home = server.flags["listen"]

    def move(address):
        server.flags["listen"] = address
        server.restart()

    move(f"{own_host()}:17460")
    return lambda: move(home)


def test_takes_a_new_snapshot_after_missing_too_much(make_program, own_server):
    rows, remade = (own_server.client.create({"n": "int64"}) for _ in range(2))
    programs = [make_program(own_server.address) for _ in range(2)]
    for c, table in zip(programs, (rows, remade), strict=True):
        table.fill([("deleted", {"n": 1}), ("kept", {"n": 2})])
        c.mirror(table)
    cursor = next(rows.call("Watch")).cursor

    come_back = away_from_mirrors(own_server)
    rows.delete("deleted")
    remade.drop()
    own_server.client.create({"n": "int64"}, name=remade.name).put("deleted", n=3)
    eventually(lambda: is_off_the_log(rows, cursor), "the log's trimming")
    assert [c.get("deleted") for c in programs] == [{"n": 1}] * 2
    come_back()

    for c, numbers in zip(programs, ([None, 2], [3, None]), strict=True):
        c.await_status(snapshot_count=2)
        assert c.read(["deleted", "kept"]).columns["n"] == numbers


def is_off_the_log(table, cursor):
    stream = table.call("Watch", cursor=cursor)
    try:
        next(response for response in stream if response.complete_ms)
    except grpc.RpcError as error:
        assert error.code() == grpc.StatusCode.OUT_OF_RANGE
        return True
    stream.cancel()
    return False


@retried_if_late
def test_keeps_rows_whose_ttl_was_raised_while_it_was_cut_off(make_program, make_server):
    server = make_server(listen=f"{own_host()}:17460").start()
    table = server.client.create_timed(ttl_ms=HOUR)
    c = make_program(server.address)
    c.mirror(table)
    ends = now_ms() + 5000
    with before(ends):
        table.put("k", ts=ends - HOUR, n=1)
        c.catch_up()
        come_back = away_from_mirrors(server)
        table.alter(ttl_ms=DAY)
    sleep_past(ends + 1200)
    come_back()
    c.catch_up()
    assert (c.get("k")["n"], c.status().snapshot_count) == (1, 1)


@pytest.mark.parametrize("kind", ["STREAM", "BATCH", "SEQUENCE"])
def test_readers_see_only_whole_rows_while_it_changes(c, client, kind):
    """Passing keys make its index grow and shrink around those that are read."""
    if kind == "SEQUENCE":
        table = client.create_sequence(NOTES, max_events=3)
    else:
        table = client.create(NOTES, kind=kind)
    keys = [str(key) for key in range(200)]
    start = now_ms()

    def change(n):
        row = note(n, ts=start + n, item=str(n)) if kind == "SEQUENCE" else note(n)
        passing = [f"{n}-{key}" for key in range(1500 if n % 4 == 2 else 0)]
        rows = [(key, row) for key in keys + passing]
        if kind == "BATCH":
            table.publish(rows, force=True)
        else:
            table.fill(rows)
            table.call("Delete", keys=passing)

    change(1)
    c.mirror(table)
    c.call("start_readers", keys=keys, events=kind == "SEQUENCE")
    fields = {field.name: field.type for field in table.describe().fields}
    for n in range(2, 6):
        change(n)
        table.alter(fields | {f"extra{n}": "bool"}, allow_data_loss=True)
    c.catch_up()
    outcome = c.call("stop_readers")
    assert outcome["faults"] == []
    assert outcome["rises"] > 0
