"""The disk space of expired and dropped data comes back with no further calls."""

import random
import time
from contextlib import ExitStack, closing

import pytest

from harness.client import DAY, HOUR, SECOND, now_ms
from harness.clock import Clock
from harness.server import Server, size_of

pytestmark = pytest.mark.slow

WRITTEN_BYTES = 40_000_000
PATIENCE_S = 240  # The documented minute or two, on a busy machine.
LIFE = 10 * SECOND


def write_noise(table, time_ms=now_ms):
    rng = random.Random(1)
    for batch in range(WRITTEN_BYTES // 1_000_000):
        row = {"ts": time_ms(), "item": str(batch)}
        table.fill([(f"{batch}.{n}", row | {"blob": rng.randbytes(4000)}) for n in range(250)])
    return table


def row_table(server, **options):
    return server.client.create_timed({"item": "string", "blob": "bytes"}, **options)


def expired_rows(server):
    write_noise(row_table(server, ttl_ms=LIFE), time_ms=lambda: None)


def expired_events_after_a_crash(server):
    write_noise(server.client.create_sequence({"blob": "bytes"}, ttl_ms=LIFE))
    server.crash()


def expired_rows_after_the_clock_went_back(server):
    server.env = Clock(server.data.parent, now_ms() + 365 * DAY).env
    server.flags["log_size"] = "1M"  # What is logged a year from now will not age.
    server.restart()
    table = row_table(server, ttl_ms=LIFE)
    table.put("k", item="early")
    row_table(server)  # After a change to the catalog, the next second plans each table's sweep.
    time.sleep(3)
    server.env = None
    server.restart()
    write_noise(table, time_ms=lambda: None)


def lowered_ttl(server):
    table = write_noise(row_table(server), time_ms=lambda: now_ms() - 2 * HOUR)
    server.compact()
    assert size_of(server.data) > WRITTEN_BYTES
    table.alter(ttl_ms=HOUR, allow_data_loss=True)


def dropped_table(server):
    table = write_noise(row_table(server))
    assert size_of(server.data) > WRITTEN_BYTES
    table.drop()


def dropped_field(server):
    table = write_noise(row_table(server))
    server.compact()
    assert size_of(server.data) > WRITTEN_BYTES
    table.alter(fields={"ts": "timestamp", "item": "string"}, allow_data_loss=True)


def stage_noise(server):
    table = server.client.create({"blob": "bytes"}, kind="BATCH")
    rng, version = random.Random(1), table.call("BeginLoad", idle_timeout_ms=3 * LIFE).version
    for batch in range(WRITTEN_BYTES // 1_000_000):
        table.stage([(f"{batch}.{n}", {"blob": rng.randbytes(4000)}) for n in range(250)], version)
    assert size_of(server.data) > WRITTEN_BYTES
    return table, version


def abandoned_load(server):
    stage_noise(server)
    server.crash()


def superseded_load(server):
    table, version = stage_noise(server)
    table.call("PublishLoad", version=version)
    for _ in range(2):
        table.publish([("k", {})], force=True)


SCENARIOS = [
    abandoned_load,
    expired_rows,
    expired_events_after_a_crash,
    expired_rows_after_the_clock_went_back,
    lowered_ttl,
    dropped_table,
    dropped_field,
    superseded_load,
]


@pytest.fixture(scope="module")
def idle_servers(tmp_path_factory):
    """A server for each scenario, and a table of it that must stay. They all wait together."""
    with ExitStack() as stack:
        servers = {}
        for scenario in SCENARIOS:
            server = stack.enter_context(
                closing(Server(tmp_path_factory.mktemp("featd"), log_retention="1s"))
            )
            bystander = server.start().client.create({"n": "int64"})
            bystander.put("k", n=1)
            scenario(server)
            servers[scenario] = server, bystander
        yield servers


@pytest.mark.timeout(600)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_space_comes_back_by_itself(idle_servers, scenario):
    server, bystander = idle_servers[scenario]
    deadline = time.monotonic() + PATIENCE_S
    while size_of(server.data) > WRITTEN_BYTES // 10:
        assert time.monotonic() < deadline, f"{size_of(server.data)} bytes are still on disk"
        time.sleep(0.5)
    server.crash()
    assert bystander.get("k") == {"n": 1}
