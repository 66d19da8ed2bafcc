"""Steady churn, under which nothing may keep growing. FEATD_TEST_SOAK_S sets for how long."""

import itertools
import os
import time
from collections import Counter
from contextlib import closing

import pytest

from harness.client import SECOND, Client, indexed, now_ms
from harness.cluster import eventually
from harness.programs import BIN
from harness.server import size_of
from races.crowd import ROUNDS, Caller, Crowd

DURATION_S = int(os.environ.get("FEATD_TEST_SOAK_S", 15))
# Caches take a minute to fill, and expired data half a minute to go, so a short run only counts
# descriptors. Sanitizers find its leaks.
LEVELS_OFF = DURATION_S >= 600
TICK_S, TTL_MS = 0.2, 20 * SECOND
MIB = 1 << 20

pytestmark = pytest.mark.timeout(DURATION_S + 300)


class Churn:
    """Rows, index entries, events and delete markers, all under keys that never come again."""

    def __init__(self, client):
        fields = {"n": "int64", "pad": "bytes"}
        self.rows = client.create_timed(fields, ttl_ms=TTL_MS, indexes=indexed("n"))
        self.events = client.create_sequence(fields, ttl_ms=TTL_MS)
        self.written_bytes = 0

    def step(self, tick):
        keys = [f"{tick}.{n}" for n in range(20)]
        row = {"ts": now_ms() + TTL_MS // 2, "n": tick}
        for table in (self.rows, self.events):
            table.write([(key, row | {"pad": os.urandom(3000)}) for key in keys])
            table.delete(keys[0], row["ts"])
        self.rows.batch_get([*keys, f"absent{tick}"])
        self.events.query(keys)
        self.written_bytes += 2 * len(keys) * 3000


def descriptor_count(servers):
    return sum(server.descriptor_count() for server in servers)


def measure(servers):
    return {
        "memory": sum(server.status_bytes("VmRSS") for server in servers) / MIB,
        "disk": sum(size_of(server.data) for server in servers) / MIB,
        "descriptors": descriptor_count(servers),
    }


def check_levels(samples):
    """What is stored follows the rate of writes, which on a busy machine may have been lower."""
    size = len(samples) // 3
    thirds = [samples[n * size : (n + 1) * size] for n in range(3)]
    rates = [max(Counter(sample["minute"] for sample in third).values()) for third in thirds]
    print("ticks a minute", *rates)
    grown = []
    for name in ("memory", "disk", "descriptors"):
        peaks = [max(sample[name] for sample in third) for third in thirds]
        print(name, *(round(peak) for peak in peaks))
        allowance = 1.15 * (max(1, rates[2] / rates[1]) if name == "disk" else 1)
        if peaks[2] > allowance * peaks[1] + 5:
            grown.append(name)
    assert not (LEVELS_OFF and grown), grown


def test_memory_disk_and_descriptors_level_off(make_deployment):
    with closing(make_deployment(cache_size="16M", log_retention="30s")) as deployment:
        servers = getattr(deployment, "running", [deployment])
        churn, crowd = Churn(deployment.client), Crowd(servers[0], servers)
        samples, start = [], time.monotonic()
        for tick in itertools.count():
            began = time.monotonic()
            churn.step(tick)
            with closing(Client(deployment.address)) as client:
                ROUNDS[tick % len(ROUNDS)](Caller(client, crowd))
            samples.append(measure(servers) | {"minute": (began - start) // 60})
            if tick >= 3 * len(ROUNDS) and time.monotonic() > start + DURATION_S:
                break
            # Lost time is not made up: a burst of writes would take more disk, as it should.
            time.sleep(max(0, began + TICK_S - time.monotonic()))

        # Each tick has a connection of its own, so a leak would show many times over.
        most = samples[0]["descriptors"] + 30 * len(servers)
        eventually(lambda: descriptor_count(servers) <= most, "descriptors to be closed")

    kind = f"{BIN.name} {type(deployment).__name__}"
    print(f"\n{kind}, {churn.written_bytes // MIB} MiB written. The peaks of each third:")
    check_levels(samples)
