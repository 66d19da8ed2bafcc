"""--salvage loses the rows of a published load, which the catalog still shows."""

import shutil

import grpc
import pytest

from harness.api import pb
from harness.client import refused
from harness.cluster import eventually


def rows_of(n):
    return {str(key): {"n": n} for key in range(100)}


@pytest.fixture(params=["single process", "only replica"])
def only_copy(request, server, make_cluster):
    """A deployment, and the process that has its data."""
    if request.param == "single process":
        return server.start(), server
    cluster = make_cluster(nodes=1, service_flags={"replicas": 1}).start()
    return cluster, cluster.nodes[0]


def publish_and_lose(deployment, node, table, rows, spare):
    """RocksDB's files go back, as if its write-ahead log were lost before any checkpoint."""
    store = node.data / "rocksdb"
    node.stop()
    shutil.copytree(store, spare)
    deployment.start()
    table.publish(rows.items())
    node.stop()
    shutil.copy(store / "SYNCS", spare)
    shutil.rmtree(store)
    spare.rename(store)


def failure_of_get(table):
    # A cluster tries again until the deadline, so that is short, and a stall may pass it.
    with pytest.raises(grpc.RpcError) as caught:
        table.client.features.BatchGet(pb.BatchGetRequest(table=table.name, keys=["0"]), 0.3)
    return caught.value.code().name == "UNAVAILABLE" and caught.value.details()


def check_refused(table, node):
    loss = f'table "{table.name}": version 2 has lost rows; roll the table back, or load it again'
    eventually(lambda: failure_of_get(table) == loss, lambda: failure_of_get(table))
    assert loss in node.log
    if node.role is None:
        with refused("UNAVAILABLE", loss):
            table.scan()


def test_lost_version_is_an_error_until_it_is_rolled_back_or_replaced(only_copy, tmp_path):
    deployment, node = only_copy
    table = deployment.client.create({"n": "int64"}, kind="BATCH")
    table.publish(rows_of(1).items())
    publish_and_lose(deployment, node, table, rows_of(2), tmp_path / "spare")
    node.flags["salvage"] = True
    deployment.start()
    assert "some recent writes are gone" in node.log
    check_refused(table, node)
    del node.flags["salvage"]
    node.restart()
    check_refused(table, node)

    deployment.client.call("Rollback", table=table.name)
    assert dict(table.scan()) == rows_of(1)
    table.publish(rows_of(3).items())
    node.crash()  # The seals are logged, but not yet known to be committed.
    assert dict(table.scan()) == rows_of(3)
    assert "lost rows" not in node.log
