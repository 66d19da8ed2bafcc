"""What an overloaded server keeps to. How fast it is meanwhile is featbench's to say."""

import os
import resource
import socket
from collections import Counter
from contextlib import ExitStack, closing

import grpc
import pytest

from harness.api import pb, services
from harness.client import CHANNEL_OPTIONS, DEADLINE_S, aggregate
from harness.cluster import eventually
from harness.web import Scrape

MIB = 1 << 20
# Well above the calls' 512 MiB and the sanitizer's overhead, and below what each test asks for.
MOST_GROWTH = 1500 * MIB
BLOB = os.urandom(MIB // 4)


@pytest.fixture
def blobs(server):
    """A table of 16 MiB. The server must not grow by much, and must end with no call in flight."""
    table = server.start().client.create({"blob": "bytes"})
    for first in range(0, 64, 16):
        table.fill((key, {"blob": BLOB}) for key in range(first, first + 16))
    before = server.status_bytes("VmHWM")
    yield table
    eventually(lambda: queue(server, "length", "calls") == 0, "the calls to end")
    assert server.status_bytes("VmHWM") - before < MOST_GROWTH


@pytest.fixture
def stalled(server, blobs):
    """A channel that takes little more of a reply than its caller has asked for."""
    options = [*CHANNEL_OPTIONS, ("grpc.http2.bdp_probe", 0)]
    with grpc.insecure_channel(server.address, options) as channel:
        yield channel


def queue(server, figure, name):
    return Scrape(server)(f"featd_queue_{figure}", queue=name)


def succeeds(call):
    try:
        return call()
    except grpc.RpcError as error:
        assert error.code().name == "RESOURCE_EXHAUSTED" and "later" in error.details(), error
        return False


def test_stalled_scans_neither_fill_the_memory_nor_shut_out_reads(server, blobs, stalled):
    request = pb.ScanRequest(table=blobs.name)
    scans = [services.FeaturesStub(stalled).Scan(request) for _ in range(3000)]
    while not queue(server, "refusals_total", "calls") or queue(server, "length", "scans"):
        assert blobs.get(0) == {"blob": BLOB}
    assert blobs.get(1) == {"blob": BLOB}
    assert len(eventually(lambda: succeeds(blobs.scan), "room for a scan")) == 64
    for scan in scans:
        scan.cancel()


def test_replies_that_are_never_read_are_cut_off_to_make_room(server, blobs, stalled):
    request = pb.BatchGetRequest(table=blobs.name, keys=map(str, range(64))).SerializeToString()
    read_lazily = stalled.unary_stream("/featd.v1.Features/BatchGet")
    reads = [read_lazily(request) for _ in range(150)]
    eventually(lambda: queue(server, "refusals_total", "calls"), "a refusal")
    eventually(lambda: succeeds(lambda: blobs.get(0)), "room for a read")
    endings = set()
    for read in reads:
        try:
            list(read)
        except grpc.RpcError as error:
            endings.add(error.code().name)
    # The first, a refusal, would say of a write that it had no effect.
    assert endings == {"RESOURCE_EXHAUSTED", "UNAVAILABLE"}


def test_thousands_of_connections_and_cancelled_calls_leave_nothing_behind(server, blobs):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    before = server.descriptor_count()
    host, port = server.address.rsplit(":", 1)
    request = pb.BatchGetRequest(table=blobs.name, keys=["0"])
    with ExitStack() as connections:
        for _ in range(1000):
            connections.enter_context(closing(socket.create_connection((host, int(port)))))
            channel = grpc.insecure_channel(server.address, CHANNEL_OPTIONS)
            stub = services.FeaturesStub(connections.enter_context(channel))
            assert stub.BatchGet(request, timeout=DEADLINE_S).statuses == [pb.FOUND]
            stub.Scan(pb.ScanRequest(table=blobs.name)).cancel()
        assert server.descriptor_count() > 1000
    eventually(lambda: server.descriptor_count() < before + 50, "the connections to close")


def test_calls_that_cannot_be_served_in_time_are_refused_or_dropped(server):
    table = server.start().client.create_sequence({"n": "int64"})
    table.fill(("k", {"ts": ts, "item": str(ts), "n": 1}) for ts in range(1, 5001))
    request = pb.QuerySequenceRequest(
        table=table.name, keys=["k"] * 100, aggregates=[aggregate("COUNT_DISTINCT", "item")]
    )
    query = server.client.features.QuerySequence
    calls, burst = [], 10 * len(os.sched_getaffinity(0))
    while not queue(server, "refusals_total", "sequence_reads"):
        calls += [query.future(request, timeout=2) for _ in range(burst)]
    calls += [query.future(request, timeout=2) for _ in range(2 * len(calls))]
    outcomes = Counter(call.code().name for call in calls)
    assert set(outcomes) <= {"OK", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED"}

    eventually(lambda: queue(server, "length", "calls") == 0, "the calls to end")
    scrape = Scrape(server)
    ended = scrape("featd_calls_total", method="QuerySequence")
    assert ended - scrape("featd_call_errors_total") < outcomes.total() / 2
    assert query(request, timeout=DEADLINE_S).sequences[0].aggregates
