"""Another program takes every byte of one storage node's disk."""

import os

import grpc
from small_disk import MIB, disk_of, give_back, give_small_disk, take_all_but, take_every_byte

from harness.cluster import eventually
from harness.web import Scrape


def stock_up_and_fill_disk(cluster, row_bytes):
    """Returns the first node, whose disk it is, a table, and its rows."""
    node = cluster.nodes[0]
    give_small_disk(node)
    node.flags["log_retention"] = "1s"
    table = cluster.start().client.create({"blob": "bytes"})
    rows = {str(key): {"blob": os.urandom(row_bytes)} for key in range(1000)}
    table.fill(rows.items())
    node.compact()
    eventually(lambda: Scrape(node)("featd_log_bytes") == 0, "the log to be trimmed")
    eventually(lambda: Scrape(node)("featd_rocksdb_running_compactions") == 0, "its compaction")
    take_every_byte(disk_of(node), upkeep_s=1)
    eventually(lambda: "the disk is full" in node.log, "the node to notice")
    return node, table, rows


def is_written(table, keys):
    try:
        return all(table.put(key, blob=b"new") == "APPLIED" for key in keys)
    except grpc.RpcError:
        return False


def test_node_serves_reads_while_another_stops_and_catches_up_once_it_has_room(make_cluster):
    cluster = make_cluster()
    node, table, rows = stock_up_and_fill_disk(cluster, row_bytes=100)
    other = cluster.nodes[1]

    def follows_nothing():
        status = cluster.status_of(node)
        return (
            status and status.health == status.UP and 0 < status.primaries == status.in_sync_slots
        )

    eventually(follows_nothing, "the others to go on without it")
    other.process.terminate()
    eventually(lambda: cluster.status_of(other).primaries == 0, "the handover")
    assert dict(table.scan()) == rows

    give_back(disk_of(node))
    other.await_exit(0)
    eventually(lambda: is_written(table, range(30)), "writes")  # Each needs both that are left.
    assert dict(table.scan()) == rows | {str(key): {"blob": b"new"} for key in range(30)}


def test_node_that_loses_its_lease_joins_again_once_it_has_room(make_cluster):
    cluster = make_cluster()
    node, table, rows = stock_up_and_fill_disk(cluster, row_bytes=100)
    node.pause()
    eventually(lambda: (s := cluster.status_of(node)) and s.health == s.DOWN, "its lease to end")
    node.resume()
    eventually(lambda: "cannot save the node's identity" in node.log, "it to try to join")
    give_back(disk_of(node))
    cluster.settle()
    assert dict(table.scan()) == rows


def test_node_is_drained_and_frees_its_space_as_it_gets_room(make_cluster):
    cluster = make_cluster(nodes=2, service_flags={"replicas": 1})
    # With many more bytes, RocksDB would compact the deletions by itself.
    node, table, rows = stock_up_and_fill_disk(cluster, row_bytes=5000)
    disk = disk_of(node)

    def data_bytes():
        return Scrape(node)("featd_rocksdb_file_bytes", family="data")

    cluster.admin("Drain", node=node.address)
    eventually(lambda: cluster.status_of(node).in_sync_slots == 0, "the slots to move")
    assert dict(table.scan()) == rows

    take_all_but(disk, 2 * MIB)  # Room to log that the slots are void, but not to wipe them.
    eventually(lambda: Scrape(node)("featd_log_bytes") > 0, "the slots to be given up")
    eventually(lambda: cluster.status_of(node).held_slots > 0, "the status to show their data")
    take_all_but(disk, 5 * MIB)  # Room to wipe them, but not to compact.
    eventually(lambda: cluster.status_of(node).held_slots == 0, "the wipes")
    eventually(lambda: "too full for a compaction" in node.log, "the refusal to compact")
    assert data_bytes() > MIB
    give_back(disk)
    eventually(lambda: data_bytes() < MIB // 4, "the slots' space")
