import asyncio
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest
from grpc import StatusCode as Code

import featd
from featd import BadValueError, Verdict, WriteError
from relay import after, lose_reply, refuse, withhold

NEVER = 3600  # A linger after which only size, or a flush, sends a batch.


def eventually(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def sent(relay):
    return [[int(row.key) for row in request.rows] for request in relay.requests["Write"]]


def failures_of(finish):
    with pytest.raises(WriteError) as caught:
        finish()
    return [(failure.key, failure.verdict) for failure in caught.value.failures]


@pytest.mark.parametrize("limit", [{"batch_rows": 2}, {"batch_bytes": 1500}])
def test_batches_are_cut_by_size(relay, relayed, users, limit):
    writer = relayed.writer(users, linger=NEVER, **limit)
    for key in range(5):
        writer.write(key, {"city": "x" * 1000})
    eventually(lambda: writer.counts[Verdict.APPLIED] == 4)
    writer.close()
    assert sent(relay) == [[0, 1], [2, 3], [4]]


def test_a_lone_row_is_sent_in_time(client, users):
    client.writer(users).write(1, {"age": 1})
    eventually(lambda: client.get(users, 1))


@pytest.mark.parametrize("limit", [{"max_rows": 2}, {"max_bytes": 1500}])
def test_a_full_writer_blocks(relay, relayed, users, limit):
    released = threading.Event()
    relay.faults["Write"].append(lambda request, forward, _: released.wait() and forward(request))
    writer = relayed.writer(users, linger=NEVER, **limit)
    for key in range(2):
        writer.write(key, {"city": "x" * 1000})
    with ThreadPoolExecutor() as pool:
        third = pool.submit(writer.write, 2, {})
        is_blocked = not wait([third], 0.2).done
        released.set()
        third.result()
    writer.close()
    assert is_blocked and writer.counts == {Verdict.APPLIED: 3}


def test_each_key_keeps_its_order_across_modes_deletes_and_retries(relay, relayed, name):
    relayed.create_table(featd.Table(name, ("id", "int64"), {"a": "int64", "b": "int64"}))
    chance = random.Random(1)
    full = refuse(Code.RESOURCE_EXHAUSTED, "the service's queue is full; try again later")
    for method in "Write", "Delete":
        relay.faults[method] += chance.choices([None, full], [5, 1], k=100)
    writer, expected = relayed.writer(name, batch_rows=100), {}
    for n in range(600):
        key, field = chance.randrange(60), chance.choice("ab")
        spelling, blank = chance.choice([key, f"0{key}"]), {"a": None, "b": None}
        if (action := chance.choice(["full", "partial", "partial", "delete"])) == "delete":
            writer.delete(spelling)
            expected.pop(key, None)
        else:
            writer.write(spelling, {field: n}, partial=action == "partial")
            expected[key] = (expected.get(key, blank) if action == "partial" else blank) | {
                field: n
            }
    writer.close()
    assert {row.key: row for row in relayed.scan(name)} == expected
    assert len(relay.requests["Write"]) < 150


def test_only_the_rows_that_were_not_written_are_sent_again(relay, relayed, users):
    relay.faults["Write"].append(withhold(Verdict.UNAVAILABLE, 1))
    writer = relayed.writer(users, linger=NEVER, batch_rows=3)
    for key, age in (1, 1), (2, 1), (3, 1), (2, 2):
        writer.write(key, {"age": age})
    writer.close()
    assert sent(relay) == [[1, 2, 3], [2], [2]] and relayed.get(users, 2)["age"] == 2


@pytest.mark.parametrize(
    "fault", [withhold(Verdict.UNKNOWN, 0, 1, 2), lose_reply, refuse(Code.CANCELLED)]
)
def test_a_row_in_doubt_is_sent_again_only_with_an_event_time(relay, relayed, users, fault):
    relay.faults["Write"].append(fault)
    writer = relayed.writer(users, linger=NEVER)
    for key, ts in (1, 5), (2, None), (3, 0):
        writer.write(key, {"ts": ts})
    assert failures_of(writer.flush) == [(2, Verdict.UNKNOWN), (3, Verdict.UNKNOWN)]
    assert sent(relay) == [[1, 2, 3], [1]]


def test_a_delete_in_doubt_is_sent_again_only_with_an_event_time(relay, relayed, users):
    relay.faults["Delete"] += [lose_reply, None, lose_reply]
    relayed.delete(users, [1], event_time=5)
    assert failures_of(lambda: relayed.delete(users, [2])) == [(2, Verdict.UNKNOWN)]


@pytest.mark.parametrize("same", [1, "+01.0"])
def test_a_retry_never_lands_on_top_of_a_later_row(relay, relayed, users, same):
    relay.faults["Write"].append(lose_reply)
    rows = [(1, {"ts": 5, "age": 1}), (-1, {"ts": 5}), (same, {"age": 2})]
    failures = failures_of(lambda: relayed.write(users, rows, partial=True))
    assert failures == [(1, Verdict.UNKNOWN), (same, Verdict.UNKNOWN)]
    assert relayed.get(users, 1)["age"] == 2


def test_a_row_stays_in_doubt_if_its_retry_is_refused(relay, relayed, users):
    relay.faults["Write"] += [lose_reply, refuse(Code.PERMISSION_DENIED)]
    assert failures_of(lambda: relayed.write(users, {1: {"ts": 5}})) == [(1, Verdict.UNKNOWN)]


def test_retries_end(connect, dead_address):
    writer = connect(dead_address).writer("t", linger=NEVER, retry_for=0.2)
    writer.write(1, {"age": 1})
    with pytest.raises(WriteError) as caught:
        writer.close()
    [failure] = caught.value.failures
    assert (failure.fields, failure.verdict) == ({"age": 1}, Verdict.UNAVAILABLE)
    assert isinstance(failure.cause, featd.UnavailableError)


def test_close_does_not_wait_for_each_call_to_a_silent_server(relay, relayed, users):
    relay.faults["Write"] += [refuse(Code.DEADLINE_EXCEEDED)] * 2
    writer = relayed.writer(users, linger=NEVER, retry_for=0)
    writer.write(1, {})
    writer.write(2, {}, partial=True)
    assert failures_of(writer.close) == [(1, Verdict.UNKNOWN), (2, Verdict.UNAVAILABLE)]
    assert sent(relay) == [[1]]


def test_close_goes_on_if_a_retry_was_answered(relay, relayed, users, monkeypatch):
    clock = SimpleNamespace(monotonic=time.monotonic)
    monkeypatch.setattr("featd._backlog.time", clock)

    def run_out_of_time():
        clock.monotonic = lambda: time.monotonic() + 2 * NEVER

    relay.faults["Write"] += [refuse(Code.DEADLINE_EXCEEDED), after(run_out_of_time)]
    writer = relayed.writer(users, linger=NEVER, retry_for=NEVER)
    writer.write(1, {})
    writer.write(2, {"ts": 1})
    writer.write(3, {}, partial=True)
    assert failures_of(writer.close) == [(1, Verdict.UNKNOWN)]
    assert sent(relay) == [[1, 2], [2], [3]]


def test_failures_are_reported_once_and_stale_rows_are_seen(client, users):
    failed, stale = [], []
    writer = client.writer(users, on_failure=failed.append, on_stale=stale.append)
    for key, fields in (1, {"ts": 2}), (1, {"ts": 1}), (2, {"age": "old"}), (3, {}):
        writer.write(key, fields)
    with pytest.raises(BadValueError, match='"age"'):
        writer.write(4, {"age": object()})
    assert failures_of(writer.flush) == [(2, Verdict.INVALID)]
    writer.close()
    assert [row.key for row in failed] == [2] and [row.fields for row in stale] == [{"ts": 1}]
    assert writer.counts == {Verdict.APPLIED: 2, Verdict.STALE: 1, Verdict.INVALID: 1}
    with pytest.raises(featd.FeatdError, match="closed"):
        writer.write(1, {})


def test_failures_that_pile_up_are_handed_over_by_the_next_write(client, users):
    writer = client.writer(users, linger=NEVER)
    for key in range(1000):
        writer.write(key, {"age": "old"})
    eventually(lambda: writer.counts[Verdict.INVALID] == 1000)
    assert len(failures_of(lambda: writer.write(1, {}))) == 1000
    writer.close()
    assert client.get(users, 1) is None


def test_with_a_callback_only_the_first_failures_are_kept(client, users):
    failed = []
    writer = client.writer(users, on_failure=failed.append)
    for key in range(1200):
        writer.write(key, {"age": "old"})
    with pytest.raises(WriteError) as caught:
        writer.close()
    assert (len(failed), caught.value.count, len(caught.value.failures)) == (1200, 1200, 1000)


def test_a_callback_that_exits_does_not_stop_the_writer(direct, users):
    writer = direct.writer(users, on_failure=sys.exit)
    writer.write(1, {"age": "old"})
    assert failures_of(writer.close) == [(1, Verdict.INVALID)]


def test_a_callback_that_would_never_be_awaited_is_refused(client, users):
    with pytest.raises(BadValueError, match="async"):
        client.writer(users, on_failure=asyncio.Queue().put)


def test_a_callback_that_raises_does_not_stop_the_writer(client, users):
    writer = client.writer(users, on_stale=lambda _: 1 / 0, batch_rows=1)
    for key, ts in (1, 2), (1, 1), (2, 1):
        writer.write(key, {"ts": ts})
    with pytest.raises(ZeroDivisionError):
        writer.close()
    assert writer.counts[Verdict.APPLIED] == 2


def test_closing_the_client_closes_its_writers(client, direct, users, name):
    client.writer(users, linger=NEVER).write(1, {})
    client.writer(name + "-absent", linger=NEVER).write(2, {})
    assert failures_of(client.close) == [(2, Verdict.INVALID)]
    assert direct.get(users, 1)


def test_the_client_waits_for_a_writer_whose_close_was_cancelled(address, direct, users):
    async def write():
        async with featd.AsyncClient(address, timeout=100) as client:
            writer = client.writer(users, batch_rows=1)
            for key in range(5):
                await writer.write(key, {"age": key})
            with pytest.raises(TimeoutError):
                async with asyncio.timeout(0):
                    await writer.close()

    asyncio.run(write())
    assert direct.batch_get(users, range(5)).column("age") == list(range(5))


def test_threads_share_a_writer(client, users):
    writer = client.writer(users, max_rows=50)

    def count_up(key):
        for age in range(200):
            writer.write(key, {"age": age})
        writer.flush()
        return client.get(users, key)["age"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_up, range(4))) == [199] * 4


def test_a_writer_that_is_left_open_is_flushed_at_exit(address, direct, users):
    writer = f"featd.Client({address!r}, timeout=100).writer({users!r}, linger={NEVER})"
    subprocess.run([sys.executable, "-c", f"import featd; {writer}.write(1, {{}})"], check=True)
    assert direct.get(users, 1)
