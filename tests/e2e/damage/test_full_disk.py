"""A disk of the server's own, filled by featd itself and by another program."""

import os
import shutil
import signal
import time

import grpc
import pytest
from small_disk import MIB, disk_of, give_back, give_small_disk, take_all_but, take_every_byte

from harness.client import refused
from harness.cluster import eventually


@pytest.fixture
def disk(server):
    give_small_disk(server)
    return disk_of(server.start())


def is_written(table, key, blob=b""):
    try:
        assert table.put(key, blob=blob) == "APPLIED"
        return True
    except grpc.RpcError as error:
        assert error.code().name == "RESOURCE_EXHAUSTED" and "disk" in error.details(), error
        return False


def test_disk_that_featd_filled_serves_reads_and_recovers_when_a_table_is_dropped(server, disk):
    kept, large = (server.client.create({"blob": "bytes"}) for _ in range(2))
    kept.put("k", blob=b"kept")
    blob, count = os.urandom(MIB // 2), 0
    full_since, least_free = time.monotonic(), shutil.disk_usage(disk).free
    # Trimming the log makes room at first.
    while count * len(blob) < 100 * MIB or time.monotonic() < full_since + 4:
        if is_written(large, count, blob):
            count, full_since = count + 1, time.monotonic()
        else:
            time.sleep(0.1)
        least_free = min(least_free, shutil.disk_usage(disk).free)
    print(f"{count * len(blob) // MIB} MiB stored, and never under {least_free // MIB} MiB free")
    assert all(large.get(n) == {"blob": blob} for n in range(count))

    large.drop()
    eventually(lambda: shutil.disk_usage(disk).free > 200 * MIB, "the table's space")
    assert is_written(kept, "new")
    assert kept.get("k") == {"blob": b"kept"}


def test_disk_with_no_byte_left_serves_reads_and_recovers(server, disk):
    table = server.client.create({"blob": "bytes"})
    table.put("k", blob=b"kept")
    take_all_but(disk, 2 * MIB)
    assert not is_written(table, "k")
    time.sleep(3)  # For any upkeep that had begun.
    take_all_but(disk, 0)

    server.process.send_signal(signal.SIGUSR1)
    eventually(lambda: "too full for a compaction" in server.log, "the refusal to compact")
    time.sleep(3)  # A checkpoint and a trim fall due.
    assert not is_written(table, "k")
    with refused("RESOURCE_EXHAUSTED", "space"):
        server.client.create({"n": "int64"})
    assert table.get("k") == {"blob": b"kept"}
    assert table.scan() == [("k", {"blob": b"kept"})]

    give_back(disk)
    assert is_written(table, "k", b"new")
    server.compact()
    assert table.get("k") == {"blob": b"new"}


def test_server_stops_cleanly_on_a_full_disk(server, disk):
    server.client.create({"blob": "bytes"}).put("k", blob=os.urandom(MIB // 2))
    take_every_byte(disk)
    server.stop()
